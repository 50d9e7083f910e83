"""Which statement, entry or declaration a line belongs to."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice, takewhile
from typing import Literal

from tree_sitter import Node

from lore_ls.syntax.outline import Outline, Symbol
from lore_ls.syntax.roles import Roles
from lore_ls.syntax.tokens import placed, sole_string

# An entry of a literal with this many lines is judged alone. Fewer would miss edits to the small structure that a note
# is about; more would let a note on one row of a table be disturbed by the other rows.
LARGE_LITERAL_LINES = 8
# How much of a line is looked at, which bounds the cost of a minified file.
MAX_NODES_ON_A_LINE = 500

_CONTROL = {
    keyword: kind
    for kind, keywords in {
        "if": "if elif elsif elseif unless",
        "else": "else",
        "case": "case default when switch match select",
        "loop": "for foreach while until loop repeat do",
        "try": "try begin",
        "catch": "catch except rescue",
        "finally": "finally ensure",
        "with": "with using lock synchronized",
    }.items()
    for keyword in keywords.split()
}
_LONG_LIST = 64
# Fields of a block that hold its heading, not a statement.
_HEADING_FIELDS = ("name", "condition", "value", "pattern", "parameters", "type")
# A style without semicolons puts one before a statement that starts with a bracket.
_SEPARATOR = re.compile(rb";\s*(?=[(\[`])")
_CLOSING = re.compile(rb"[\s)\]},;]*")


@dataclass(frozen=True, slots=True)
class NodePath:
    """A node and the way to it. tree-sitter finds a node's parent or sibling by searching again from the root."""

    node: Node
    parent: "NodePath | None" = None
    index: int = 0
    in_signature: bool = False

    def outward(self) -> "Iterator[NodePath]":
        spot: NodePath | None = self
        while spot:
            yield spot
            spot = spot.parent


@dataclass(frozen=True)
class Unit:
    """Code that a note can be about: one statement or entry, or several that share a line."""

    spots: tuple[NodePath, ...]
    form: Literal["statements", "function", "class"] = "statements"


class Units:
    """The units of one parsed file."""

    def __init__(self, root: Node, data: bytes, roles: Roles, outline: Outline) -> None:
        self._root = NodePath(root)
        self._data = data
        self.roles = roles
        self._outline = outline

    def noted(self, line: int, most: int) -> Unit | None:
        """What a note on `line` is about. None if the parser made nothing of it, or it has over `most` statements."""
        leaf = self._first_token(line)
        for spot in leaf.outward():
            if spot.node.is_error:
                return None
            statement = self._is_statement(spot)
            if statement or self._is_entry(spot):
                symbol = self.declared(spot)
                if symbol and symbol.kind in ("function", "class") and not self._shares_line(spot, line):
                    return Unit((spot,), "function" if symbol.kind == "function" else "class")
                if statement:
                    after = takewhile(lambda other: other.node.start_point.row < line, self._neighbours(spot, 1))
                    run = (spot, *islice(after, most))
                    return Unit(run) if len(run) <= most else None
                if self._stands_alone(spot):
                    return Unit((spot,))
        return None

    def touching(self, line: int, count: int) -> Iterator[tuple[NodePath, ...]]:
        """Every run of `count` statements or entries that `line` has a part of. Those that start on it come first."""
        start, end = self._line_range(line)
        spots: list[NodePath] = []
        pending = [self._root]
        on_the_line = 0
        while pending and on_the_line < MAX_NODES_ON_A_LINE:
            spots.append(spot := pending.pop())
            on_the_line += spot.node.start_byte >= start
            children = spot.node.children
            first = bisect_right(children, start, key=_end_byte)
            last = min(bisect_left(children, end, key=_start_byte), first + MAX_NODES_ON_A_LINE)
            pending += (self._child(spot, index) for index in reversed(range(first, last)))
        spots.sort(key=lambda spot: max(0, start - spot.node.start_byte))
        for spot in map(self._decorated, spots):
            if self._is_statement(spot) or self._is_entry(spot):
                before = reversed(list(islice(self._neighbours(spot, -1), count - 1)))
                row = (*before, spot, *islice(self._neighbours(spot, 1), count - 1))
                yield from (row[index : index + count] for index in range(len(row) - count + 1))

    def nodes(self, spots: tuple[NodePath, ...]) -> list[Node]:
        """The nodes of a run, with the decorators before it and whatever else belongs to it."""
        first, last = spots[0], spots[-1]
        if first.parent is None:
            return [first.node]
        siblings, roles = first.parent.node.children, self.roles
        start, end = first.index, last.index + 1
        for index in range(start - 1, -1, -1):
            if siblings[index].type in roles.decorators:
                start = index
            elif siblings[index].type not in roles.comments:
                break
        if last.node.type == "else" and not last.node.is_named:
            end = len(siblings)
        while end < len(siblings) and siblings[end].type in roles.trailers:
            end += 1
        return siblings[start:end]

    def context(self, spot: NodePath) -> list[str]:
        """The kinds of control block between a statement and its function, and of literal around an entry."""
        kinds, level_named = [], False
        for inner in spot.outward():
            if inner.parent is None or (outer := inner.parent.node).type in self.roles.scopes:
                break
            if outer.type in self.roles.collections:
                kinds.append("entry")
                continue
            # Only the innermost keyword of a level counts, so a branch keeps its kind when `else if` ones are added.
            if outer.type in self.roles.blocks and not self._has_optional_braces(inner.parent):
                level_named = False
            if not level_named and (kind := self._keyword_before(inner.parent, inner.index)):
                kinds.append(kind)
                level_named = True
        return kinds

    def declared(self, spot: NodePath) -> Symbol | None:
        """The symbol that this statement or entry declares, as opposed to one further inside it."""
        symbols = self._symbols
        index = bisect_left(symbols, spot.node.start_byte, key=lambda symbol: symbol.name_byte)
        if index == len(symbols) or symbols[index].name_byte >= spot.node.end_byte:
            return None
        around = self._leaf_at(symbols[index].name_byte).outward()
        holder = next((outer for outer in around if self._is_statement(outer) or self._is_entry(outer)), None)
        return symbols[index] if holder and holder.node == spot.node else None

    def members(self, spot: NodePath) -> tuple[Node, list[str]] | None:
        """The body of the class that this statement declares, and its members' names. None without members."""
        symbol = self.declared(spot)
        members = self._members.get(symbol) if symbol and symbol.kind == "class" else None
        body = None
        for outer in self._leaf_at(members[-1].name_byte).outward() if members else ():
            if outer.node == spot.node:
                break
            if outer.node.type in self.roles.blocks:
                body = outer.node
        return (body, sorted(member.name for member in members)) if body and members else None

    def in_docstring(self, line: int) -> bool:
        for spot in self._leaf_at(self._line_range(line)[0]).outward():
            if spot.parent and placed(spot.node.type, spot.parent.node.type, self.roles.docstrings):
                return sole_string(spot.node, self.roles) is not None
        return False

    def is_broken(self, line: int) -> bool:
        """Whether there is a syntax error in the line's statement or function, or right beside a node that holds it."""
        innermost = True
        for spot in self._first_token(line).outward():
            node = spot.node
            if node.is_error or (node.child_count and node.children[-1].is_missing):
                return True
            if spot.parent is None or not spot.parent.node.has_error:
                continue
            if any(other.is_error for other in spot.parent.node.children[max(0, spot.index - 1) : spot.index + 2]):
                return True
            if self._is_statement(spot):
                symbol = self.declared(spot)
                if node.has_error and (innermost or (symbol and symbol.kind == "function")):
                    return True
                innermost = False
        return False

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._data.split(b"\n"))]

    @cached_property
    def _symbols(self) -> list[Symbol]:
        return sorted(self._outline.symbols, key=lambda symbol: symbol.name_byte)

    @cached_property
    def _members(self) -> dict[Symbol | None, list[Symbol]]:
        members: dict[Symbol | None, list[Symbol]] = {}
        for symbol in self._symbols:
            members.setdefault(symbol.parent, []).append(symbol)
        return members

    def _line_range(self, line: int) -> tuple[int, int]:
        """The line's bytes, less its indentation."""
        start, end = self._line_starts[line - 1], self._line_starts[line] - 1
        return end - len(self._data[start:end].lstrip()), end

    def _first_token(self, line: int) -> NodePath:
        """Past comments, and past closing brackets when a clause follows them, as in `} else {`."""
        start, end = self._line_range(line)
        if separator := _SEPARATOR.match(self._data, start, end):
            start = separator.end()
        spot = self._leaf_at(start)
        while spot.node.type in self.roles.comments and spot.node.end_byte < end:
            start = end - len(self._data[spot.node.end_byte : end].lstrip())
            spot = self._leaf_at(start)
        closing = _CLOSING.match(self._data, start, end)
        if closing and start < closing.end() < end and (after := self._leaf_at(closing.end())).node.type in _CONTROL:
            return after
        return next((owner for outer in spot.outward() if (owner := self._decorated(outer)) is not outer), spot)

    def _leaf_at(self, byte: int) -> NodePath:
        spot = self._root
        while spot.node.type not in self.roles.comments:
            children = spot.node.children
            index = bisect_right(children, byte, key=_end_byte)
            if index == len(children) or children[index].start_byte > byte:
                break
            spot = self._child(spot, index)
        return spot

    def _child(self, spot: NodePath, index: int) -> NodePath:
        in_signature = spot.in_signature or spot.node.type in self.roles.signatures
        return NodePath(spot.node.children[index], spot, index, in_signature)

    def _neighbours(self, spot: NodePath, step: int) -> Iterator[NodePath]:
        """The statements or entries after `spot` in its parent, or with a `step` of -1 those before it."""
        if parent := spot.parent:
            for index in range(spot.index + step, parent.node.child_count if step > 0 else -1, step):
                if self._is_statement(other := self._child(parent, index)) or self._is_entry(other):
                    yield other

    def _is_statement(self, spot: NodePath) -> bool:
        node, roles = spot.node, self.roles
        if spot.parent is None or spot.in_signature:
            return False
        kind, outer = node.type, spot.parent.node
        if not node.is_named:
            # Some grammars give `else` no node of its own.
            return kind == "else" and 0 < spot.index < outer.child_count - 1 and outer.type not in roles.operators
        if self._data[node.start_byte : node.start_byte + 1] == b";":
            return False
        if kind in roles.statements:
            return True
        if kind in roles.blocks or kind in roles.comments or kind in roles.decorators or kind in roles.trailers:
            return False
        if not self._is_block(spot.parent):
            return False
        if outer.named_child_count == 1 and self._has_optional_braces(spot.parent):
            return False
        return all(outer.child_by_field_name(field) != node for field in _HEADING_FIELDS) or "enum" in outer.type

    def _is_entry(self, spot: NodePath) -> bool:
        if spot.parent is None or spot.in_signature or spot.parent.node.type not in self.roles.collections:
            return False
        return spot.node.is_named and spot.node.type not in self.roles.comments

    def _decorated(self, spot: NodePath) -> NodePath:
        """The statement after a decorator that stands among statements. Any other spot is itself."""
        if spot.node.type in self.roles.decorators and spot.parent and self._is_block(spot.parent):
            return next(self._neighbours(spot, 1), spot)
        return spot

    def _is_block(self, spot: NodePath) -> bool:
        return spot.parent is None or spot.node.type in self.roles.blocks

    def _has_optional_braces(self, spot: NodePath) -> bool:
        return bool(spot.parent and placed(spot.node.type, spot.parent.node.type, self.roles.optional_braces))

    def _shares_line(self, spot: NodePath, line: int) -> bool:
        after = next(self._neighbours(spot, 1), None)
        return after is not None and after.node.start_point.row < line

    def _stands_alone(self, entry: NodePath) -> bool:
        """Whether this entry has lines of its own in a large literal."""
        literal = entry.parent.node if entry.parent else entry.node
        first, last = entry.node.start_point.row, entry.node.end_point.row
        before = next(self._neighbours(entry, -1), None)
        return (
            literal.end_point.row - literal.start_point.row + 1 >= LARGE_LITERAL_LINES
            and first > (before.node.end_point.row if before else literal.start_point.row)
            and not self._shares_line(entry, last + 1)
        )

    def _keyword_before(self, parent: NodePath, index: int) -> str | None:
        # If a block or a long list has a keyword, that is its first token. This saves a search through the rest.
        last = min(index, 1) if self._is_block(parent) or index > _LONG_LIST else index
        before = (child for child in reversed(parent.node.children[:last]) if not child.child_count)
        return next((_CONTROL[child.type] for child in before if child.type in _CONTROL), None)


def _start_byte(node: Node) -> int:
    return node.start_byte


def _end_byte(node: Node) -> int:
    return node.end_byte
