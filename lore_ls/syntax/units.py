"""Finds the statement, entry (an item of a list, map or other literal) or declaration that a line belongs to."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice, takewhile
from operator import attrgetter
from typing import Literal, NamedTuple

from tree_sitter import Node

from lore_ls.syntax.outline import Outline, Symbol
from lore_ls.syntax.roles import Roles
from lore_ls.syntax.tokens import find_sole_string, has_role

# An entry of a literal with this many lines is its own unit. Fewer would miss edits to the small structure that a note
# is about; more would let a note on one row of a table go stale when other rows change.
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
BLOCK_KINDS = tuple(dict.fromkeys(_CONTROL.values()))
_LONG_LIST = 64
# Fields of a block that hold its heading, not a statement.
_HEADING_FIELDS = ("name", "condition", "value", "pattern", "parameters", "type")
# A style without semicolons puts one before a statement that starts with a bracket.
_SEPARATOR = re.compile(rb";\s*(?=[(\[`])")
_CLOSING = re.compile(rb"[\s)\]},;]*")
_START_BYTE, _END_BYTE = attrgetter("start_byte"), attrgetter("end_byte")


@dataclass(slots=True)
class NodePath:
    """A node with its ancestors, kept because tree-sitter searches from the root for each parent or sibling."""

    node: Node
    parent: "NodePath | None" = None
    index: int = 0
    in_signature: bool = False

    def walk_up(self) -> "Iterator[NodePath]":
        path: NodePath | None = self
        while path:
            yield path
            path = path.parent


@dataclass(slots=True)
class Unit:
    """Code that a note can be about: one statement or entry, or a run of adjacent ones that share a line."""

    run: tuple[NodePath, ...]
    form: Literal["statements", "function", "class"] = "statements"


class Block(NamedTuple):
    """A control block or literal around some code."""

    kind: str
    line: int
    """The line of its keyword."""


class Units:
    """The units of one parsed file."""

    def __init__(self, root: Node, data: bytes, roles: Roles, outline: Outline) -> None:
        self._root = NodePath(root)
        self._data = data
        self.roles = roles
        self._outline = outline
        self._found: dict[tuple[int, int], Unit | None] = {}

    def find_unit(self, line: int, limit: int) -> Unit | None:
        """Returns the unit that a note on `line` is about. None if it did not parse or has over `limit` statements."""
        if (line, limit) not in self._found:
            self._found[line, limit] = self._find_unit(line, limit)
        return self._found[line, limit]

    def _find_unit(self, line: int, limit: int) -> Unit | None:
        leaf = self._find_first_token(line)
        for path in leaf.walk_up():
            if path.node.is_error:
                return None
            statement = self._is_statement(path)
            if statement or self._is_entry(path):
                symbol = self.find_declared(path)
                if symbol and symbol.kind in ("function", "class") and not self._has_sibling_on_line(path, line):
                    return Unit((path,), "function" if symbol.kind == "function" else "class")
                if statement:
                    after = takewhile(lambda other: other.node.start_point.row < line, self._iter_siblings(path, 1))
                    run = (path, *islice(after, limit))
                    return Unit(run) if len(run) <= limit else None
                if self._is_standalone(path):
                    return Unit((path,))
        return None

    def find_runs(self, line: int, count: int) -> Iterator[tuple[NodePath, ...]]:
        """Yields every run of `count` statements or entries that overlaps `line`, first those that start on it."""
        start, end = self._line_range(line)
        paths: list[NodePath] = []
        pending = [self._root]
        on_the_line = 0
        while pending and on_the_line < MAX_NODES_ON_A_LINE:
            paths.append(path := pending.pop())
            on_the_line += path.node.start_byte >= start
            children = path.node.children
            first = bisect_right(children, start, key=_END_BYTE)
            last = min(bisect_left(children, end, key=_START_BYTE), first + MAX_NODES_ON_A_LINE)
            pending += (self._child(path, index) for index in reversed(range(first, last)))
        paths.sort(key=lambda path: max(0, start - path.node.start_byte))
        for path in map(self._skip_decorator, paths):
            if self._is_statement(path) or self._is_entry(path):
                before = reversed(list(islice(self._iter_siblings(path, -1), count - 1)))
                row = (*before, path, *islice(self._iter_siblings(path, 1), count - 1))
                yield from (row[index : index + count] for index in range(len(row) - count + 1))

    def collect_nodes(self, paths: tuple[NodePath, ...]) -> list[Node]:
        """Returns the nodes of a run, with the decorators before it and the trailing nodes that belong to it."""
        first, last = paths[0], paths[-1]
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

    def enclosing_kinds(self, path: NodePath) -> list[str]:
        """Returns the kinds of control block and literal between a statement or entry and its function."""
        return [block.kind for block in self.enclosing_blocks(path)]

    def enclosing_blocks(self, path: NodePath) -> list[Block]:
        """Returns those blocks and literals, the innermost first."""
        blocks, level_named = [], False
        for inner in path.walk_up():
            if inner.parent is None or (outer := inner.parent.node).type in self.roles.scopes:
                break
            if outer.type in self.roles.collections:
                blocks.append(Block("entry", outer.start_point.row + 1))
                continue
            # Only the innermost keyword of a level counts, so a branch keeps its kind when `else if` ones are added.
            if outer.type in self.roles.blocks and not self._has_optional_braces(inner.parent):
                level_named = False
            if not level_named and (keyword := self._keyword_before(inner.parent, inner.index)):
                blocks.append(Block(_CONTROL[keyword.type], keyword.start_point.row + 1))
                level_named = True
        return blocks

    def find_declared(self, path: NodePath) -> Symbol | None:
        """Returns the symbol that this statement or entry itself declares, not one nested inside it."""
        symbols = self._symbols
        index = bisect_left(symbols, path.node.start_byte, key=lambda symbol: symbol.name_byte)
        if index == len(symbols) or symbols[index].name_byte >= path.node.end_byte:
            return None
        around = self._leaf_at(symbols[index].name_byte).walk_up()
        holder = next((outer for outer in around if self._is_statement(outer) or self._is_entry(outer)), None)
        return symbols[index] if holder and holder.node == path.node else None

    def find_members(self, path: NodePath) -> tuple[Node, list[str]] | None:
        """Returns the body and member names of the class that this statement declares, or None if it has no members."""
        symbol = self.find_declared(path)
        members = self._members.get(symbol) if symbol and symbol.kind == "class" else None
        body = None
        for outer in self._leaf_at(members[-1].name_byte).walk_up() if members else ():
            if outer.node == path.node:
                break
            if outer.node.type in self.roles.blocks:
                body = outer.node
        return (body, sorted(member.name for member in members)) if body and members else None

    def is_in_docstring(self, line: int) -> bool:
        for path in self._leaf_at(self._line_range(line)[0]).walk_up() if self.roles.docstrings else ():
            if path.parent and has_role(path.node.type, path.parent.node.type, self.roles.docstrings):
                return find_sole_string(path.node, self.roles) is not None
        return False

    def has_error_near(self, line: int) -> bool:
        """Whether there is a syntax error in the line's statement or function, or right beside a node that holds it."""
        innermost = True
        for path in self._find_first_token(line).walk_up():
            node = path.node
            if node.is_error or (node.child_count and node.children[-1].is_missing):
                return True
            if path.parent is None or not path.parent.node.has_error:
                continue
            if any(other.is_error for other in path.parent.node.children[max(0, path.index - 1) : path.index + 2]):
                return True
            if self._is_statement(path):
                symbol = self.find_declared(path)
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
        """Returns the line's byte range, without its indentation."""
        start, end = self._line_starts[line - 1], self._line_starts[line] - 1
        return end - len(self._data[start:end].lstrip()), end

    def _find_first_token(self, line: int) -> NodePath:
        """Returns the line's first token, skipping comments, and closing brackets before a clause as in `} else {`."""
        start, end = self._line_range(line)
        if separator := _SEPARATOR.match(self._data, start, end):
            start = separator.end()
        path = self._leaf_at(start)
        while path.node.type in self.roles.comments and path.node.end_byte < end:
            start = end - len(self._data[path.node.end_byte : end].lstrip())
            path = self._leaf_at(start)
        closing = _CLOSING.match(self._data, start, end)
        if closing and start < closing.end() < end and (after := self._leaf_at(closing.end())).node.type in _CONTROL:
            return after
        return next((owner for outer in path.walk_up() if (owner := self._skip_decorator(outer)) is not outer), path)

    def _leaf_at(self, byte: int) -> NodePath:
        path = self._root
        while path.node.type not in self.roles.comments:
            children = path.node.children
            index = bisect_right(children, byte, key=_END_BYTE)
            if index == len(children) or children[index].start_byte > byte:
                break
            path = self._child(path, index)
        return path

    def _child(self, path: NodePath, index: int) -> NodePath:
        in_signature = path.in_signature or path.node.type in self.roles.signatures
        return NodePath(path.node.children[index], path, index, in_signature)

    def _iter_siblings(self, path: NodePath, step: int) -> Iterator[NodePath]:
        """Yields the statements or entries after `path` in its parent or, with a `step` of -1, those before it."""
        if parent := path.parent:
            for index in range(path.index + step, parent.node.child_count if step > 0 else -1, step):
                if self._is_statement(other := self._child(parent, index)) or self._is_entry(other):
                    yield other

    def _is_statement(self, path: NodePath) -> bool:
        node, roles = path.node, self.roles
        if path.parent is None or path.in_signature:
            return False
        kind, outer = node.type, path.parent.node
        if not node.is_named:
            # Some grammars give `else` no node of its own.
            return kind == "else" and 0 < path.index < outer.child_count - 1 and outer.type not in roles.operators
        if self._data[node.start_byte : node.start_byte + 1] == b";":
            return False
        if kind in roles.statements:
            return True
        if kind in roles.blocks or kind in roles.comments or kind in roles.decorators or kind in roles.trailers:
            return False
        if not self._is_block(path.parent):
            return False
        if outer.named_child_count == 1 and self._has_optional_braces(path.parent):
            return False
        return all(outer.child_by_field_name(field) != node for field in _HEADING_FIELDS) or "enum" in outer.type

    def _is_entry(self, path: NodePath) -> bool:
        if path.parent is None or path.in_signature or path.parent.node.type not in self.roles.collections:
            return False
        return path.node.is_named and path.node.type not in self.roles.comments

    def _skip_decorator(self, path: NodePath) -> NodePath:
        """Returns the decorated statement if `path` is a decorator among statements, and otherwise `path`."""
        if path.node.type in self.roles.decorators and path.parent and self._is_block(path.parent):
            return next(self._iter_siblings(path, 1), path)
        return path

    def _is_block(self, path: NodePath) -> bool:
        return path.parent is None or path.node.type in self.roles.blocks

    def _has_optional_braces(self, path: NodePath) -> bool:
        return bool(path.parent and has_role(path.node.type, path.parent.node.type, self.roles.optional_braces))

    def _has_sibling_on_line(self, path: NodePath, line: int) -> bool:
        after = next(self._iter_siblings(path, 1), None)
        return after is not None and after.node.start_point.row < line

    def _is_standalone(self, entry: NodePath) -> bool:
        """Whether this entry has lines of its own in a large literal."""
        literal = entry.parent.node if entry.parent else entry.node
        first, last = entry.node.start_point.row, entry.node.end_point.row
        before = next(self._iter_siblings(entry, -1), None)
        return (
            literal.end_point.row - literal.start_point.row + 1 >= LARGE_LITERAL_LINES
            and first > (before.node.end_point.row if before else literal.start_point.row)
            and not self._has_sibling_on_line(entry, last + 1)
        )

    def _keyword_before(self, parent: NodePath, index: int) -> Node | None:
        # If a block or a long list has a keyword, that is its first token. This saves a search through the rest.
        last = min(index, 1) if self._is_block(parent) or index > _LONG_LIST else index
        before = (child for child in reversed(parent.node.children[:last]) if not child.child_count)
        return next((child for child in before if child.type in _CONTROL), None)
