"""The symbols that a file declares, found by its language's `symbols.scm`.

| Capture | Meaning |
|---|---|
| `@function`, `@class`, `@value`, `@section` | The declaration. Of several with one name, the first listed here wins. |
| `@prototype` | A function without a body. At file level it is dropped if the same file has the definition. |
| `@overload` | A signature that stands before the function's body, and is a symbol even beside it. |
| `@name` | Its name. Several, or one with several parts (see `split_name`), are joined with dots. |
| `@same` | A second name for this declaration, which is not a symbol: `g` in `f = function g() {}`. |
| `@local` | A region whose variables are not symbols, as in a function. |
| `(#set! level N)` | A heading: it lasts until the next one of its level or a lower one. |

`language.toml` may list `wrappers` (parents that belong to the declaration, like `export`), `decorators` (siblings
before it that do) and `unnamed` (parts that a dotted name leaves out, like `prototype`), and give `name_noise`
(a regular expression for text that is no part of a name).
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from tree_sitter import Node, Query, QueryCursor, Tree

from lore_ls import deadline
from lore_ls.syntax.languages import Language

SymbolKind = Literal["function", "class", "value", "section"]
"""`class` is anything with named members: also a struct, enum, interface, trait, impl block, module or table.
`value` is a constant or variable of a file or class. `section` is a heading, a configuration key or a style rule."""

# Nodes nested deeper are not searched. Only generated files go there, and the cost grows with the square of the depth.
MAX_DEPTH = 400

_KINDS: dict[str, SymbolKind] = {
    "overload": "function",
    "function": "function",
    "prototype": "function",
    "class": "class",
    "value": "value",
    "section": "section",
}
_RANKS = {capture: rank for rank, capture in enumerate([*_KINDS, "local"])}
_NEVER_LOCAL = ("value", "prototype")
_QUOTES = "\"'`"


@dataclass(frozen=True, eq=False)
class Symbol:
    name: str
    qualified: str
    """The dotted name, from the outermost symbol: `Payments.charge`."""
    kind: SymbolKind
    line: int
    """The line of its name, from 1."""
    start: int
    """Its first line, decorators included."""
    end: int
    node: Node = field(repr=False)
    """The whole declaration, or just the heading where the grammar has no node for a section."""
    parent: "Symbol | None" = field(default=None, repr=False)
    name_byte: int = field(default=0, repr=False)
    """The byte offset of its name in the file."""
    prototype: bool = field(default=False, repr=False)
    """Whether it only declares a function whose body is elsewhere."""


@dataclass(frozen=True)
class Outline:
    symbols: tuple[Symbol, ...] = ()
    """All symbols in file order, each before those nested in it."""

    def symbol_at(self, line: int) -> Symbol | None:
        """Returns the innermost symbol that spans `line`, or the first whose name is on that line."""
        return self._by_line[line] if 0 <= line < len(self._by_line) else None

    def name_at(self, line: int) -> str | None:
        """Returns the qualified name of `symbol_at`."""
        return symbol.qualified if (symbol := self.symbol_at(line)) else None

    def find_exact(self, qualified: str) -> list[Symbol]:
        return list(self._by_qualified.get(qualified, []))

    def find(self, name: str) -> list[Symbol]:
        """Returns the symbols with this qualified name, or else those whose qualified name ends with it."""
        return self.find_exact(name) or list(self._by_ending.get(name, []))

    @cached_property
    def _by_line(self) -> list[Symbol | None]:
        table: list[Symbol | None] = [None] * (max((symbol.end for symbol in self.symbols), default=0) + 1)
        for symbol in self.symbols:
            table[symbol.start : symbol.end + 1] = [symbol] * (symbol.end + 1 - symbol.start)
        for symbol in reversed(self.symbols):
            if symbol.start <= symbol.line <= symbol.end:
                table[symbol.line] = symbol
        return table

    @cached_property
    def _by_qualified(self) -> dict[str, list[Symbol]]:
        table = defaultdict(list)
        for symbol in self.symbols:
            table[symbol.qualified].append(symbol)
        return table

    @cached_property
    def _by_ending(self) -> dict[str, list[Symbol]]:
        table = defaultdict(list)
        for symbol in self.symbols:
            ending = symbol.qualified
            while ending := ending.partition(".")[2]:
                table[ending].append(symbol)
        return table


@dataclass(slots=True)
class _Match:
    capture: str
    node: Node
    names: list[Node]
    same: list[Node]
    level: int
    start_byte: int
    end_byte: int


def build_outline(language: Language, tree: Tree) -> Outline:
    query = language.query("symbols")
    if query is None:
        return Outline()
    root, data = tree.root_node, read_data(tree)
    symbols: list[Symbol] = []
    droppable: set[Symbol] = set()
    taken_nodes: set[int] = set()
    # For each enclosing match: the parent of the symbols inside it, and whether its variables are local.
    stack: list[tuple[_Match, Symbol | None, bool]] = []
    for match in _find_matches(query, root):
        deadline.check()
        while stack and not _contains(stack[-1][0], match):
            stack.pop()
        _, parent, local = stack[-1] if stack else (None, None, False)
        if match.capture == "local":
            stack.append((match, parent, True))
            continue
        if (local and match.capture in _NEVER_LOCAL) or match.node.id in taken_nodes:
            continue
        if parent and parent.kind == "value" and match.capture == "class" and match.start_byte < parent.name_byte:
            parent = parent.parent  # In `struct point {...} origin`, the variable does not own its type.
        symbol = _build_symbol(language, match, parent, data)
        if symbol is None:
            continue
        symbols.append(symbol)
        if match.capture == "prototype" and parent is None:
            droppable.add(symbol)
        taken_nodes.update(node.id for node in match.same)
        stack.append((match, symbol, symbol.kind == "function"))
    dropped = droppable.difference(prefer_definitions(symbols))
    return Outline(tuple(symbol for symbol in symbols if symbol not in dropped))


def prefer_definitions(symbols: Sequence[Symbol]) -> list[Symbol]:
    """Returns the symbols without the prototypes and overload signatures whose definition is among them."""
    defined = {symbol.qualified for symbol in symbols if symbol.kind == "function" and not symbol.prototype}
    return [symbol for symbol in symbols if not symbol.prototype or symbol.qualified not in defined]


def split_name(node: Node, table: dict[str, list[str | int]]) -> list[Node]:
    """Returns the nodes that make up a name, outermost first: `A<T>::b` is `A` and `b`, and `*f(void)` is `f`.

    The `name_parts` table of `language.toml` says where a type of node keeps them: in fields, or in its named
    children (`*` for all, a number for one). Any other node is a part itself.
    """
    if node.type not in table:
        return [node]
    parts, pending = [], [node]
    while pending:
        node = pending.pop()
        selectors = table.get(node.type)
        if selectors is None:
            parts.append(node)
        else:
            pending.extend(
                child for selector in reversed(selectors) for child in reversed(_children_at(node, selector))
            )
    return parts


def find_last_line(node: Node) -> int:
    """Returns the last line, from 1, on which the node has anything but a line break."""
    return node.end_point.row + bool(node.end_point.column)


def read_data(tree: Tree) -> bytes:
    """Returns the bytes that the tree's offsets count in. A slice of them costs a tenth of a node's `text`."""
    return b" " * tree.root_node.start_byte + (tree.root_node.text or b"")


def read_name(node: Node, data: bytes | None = None) -> str:
    """Returns the node's text on one line, without the quotes around it. `data` is from `read_data`."""
    raw = node.text if data is None else data[node.start_byte : node.end_byte]
    text = " ".join((raw or b"").decode(errors="replace").split())
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in _QUOTES else text


def _find_matches(query: Query, root: Node) -> list[_Match]:
    """Returns one match for each declared name or local region, in file order, each before those nested in it."""
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(MAX_DEPTH)
    levels = [int(query.pattern_settings(pattern).get("level") or 0) for pattern in range(query.pattern_count)]
    matches = [
        _Match(capture, node, captures.get("name", []), captures.get("same", []), levels[pattern], *node.byte_range)
        for pattern, captures in cursor.matches(root)
        for capture, nodes in captures.items()
        if capture in _RANKS
        for node in nodes
    ]
    matches.sort(key=lambda match: (match.start_byte, -match.end_byte, _RANKS[match.capture]))
    by_name: dict[tuple[int, bool], _Match] = {}
    headings: list[_Match] = []
    for match in matches:
        key = (match.names[-1].id, True) if match.names else (match.node.id, False)
        if by_name.setdefault(key, match) is match and match.level:
            while headings and headings[-1].level >= match.level:
                headings.pop().end_byte = match.start_byte
            match.end_byte = root.end_byte
            headings.append(match)
    return list(by_name.values())


def _contains(outer: _Match, inner: _Match) -> bool:
    """Whether `inner` is nested in `outer`. Names that share a declaration, as in `int a, b`, are not nested."""
    return inner.end_byte <= outer.end_byte and (inner.node != outer.node or inner.capture == "local")


def _build_symbol(language: Language, match: _Match, parent: Symbol | None, data: bytes) -> Symbol | None:
    table = language.description.get("name_parts", {})
    parts = [(part, read_name(part, data)) for name in match.names for part in split_name(name, table)]
    unnamed = language.description.get("unnamed", ()) if len(parts) > 1 else ()
    parts = [(part, text) for part, text in parts if text and text not in unnamed]
    if not parts:
        return None
    if noise := language.description.get("name_noise"):
        parts = [(part, re.sub(noise, "", text)) for part, text in parts]
    name_node, name = parts[-1]
    qualified = ".".join(text for _, text in parts)
    node = _include_wrappers(language, match.node)
    line = name_node.start_point.row + 1
    end_byte = match.end_byte if match.level else node.end_byte
    return Symbol(
        name=name,
        qualified=f"{parent.qualified}.{qualified}" if parent else qualified,
        kind=_KINDS[match.capture],
        line=line,
        start=_find_first_line(language, node),
        end=line + data.count(b"\n", name_node.start_byte, _trim_end(match, data, end_byte)),
        node=node,
        parent=parent,
        name_byte=name_node.start_byte,
        prototype=match.capture in ("prototype", "overload"),
    )


def _include_wrappers(language: Language, node: Node) -> Node:
    """Returns the outermost wrapper of `node`, stopping below one that also wraps a sibling of the same type."""
    wrappers = language.description.get("wrappers")
    while wrappers and (parent := node.parent) and parent.type in wrappers:
        if any(other and other.type == node.type for other in (node.prev_named_sibling, node.next_named_sibling)):
            break
        node = parent
    return node


def _find_first_line(language: Language, node: Node) -> int:
    decorators = language.description.get("decorators")
    while decorators and (before := node.prev_named_sibling) and before.type in decorators:
        node = before
    return node.start_point.row + 1


def _trim_end(match: _Match, data: bytes, end: int) -> int:
    """Moves `end` back past the blank lines that some grammars include, and the comments that head the next section."""
    while True:
        while end > match.start_byte and data[end - 1 : end].isspace():
            end -= 1
        if match.capture != "section" or match.level:
            return end
        last = match.node.descendant_for_byte_range(end - 1, end)
        if last is None or not last.is_extra or last.start_byte <= match.start_byte:
            return end
        end = last.start_byte


def _children_at(node: Node, selector: str | int) -> list[Node]:
    if isinstance(selector, str) and selector != "*":
        return [child for child in node.children_by_field_name(selector) if child.type != "."]
    children = [child for child in node.named_children if not child.is_extra]
    return children if isinstance(selector, str) else children[selector:][:1]
