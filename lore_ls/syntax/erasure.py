"""Finds what can be erased from code without changing what it does, using its language's `meaning.scm`.

| Capture | Meaning |
|---|---|
| `@name` | A name that may be a variable. |
| `@member` | A name that is never a variable, such as a method's. It overrides `@name`. |
| `@label` | A name whose spelling counts, such as a keyword argument's. It overrides both. |
| `@shorthand` | A variable that is also a key, as in `{name}`. |
| `@template` | Text with variables in it. They are the first group of the pattern's `(#set! names REGEX)`. |
| `@function`, `@scope` | A function; a block in which variables end. Only a function has locals. |
| `@members` | A region whose variables and types are those of fields, apart from the functions in it. |
| `@local` | A pattern that declares variables, from there to the end of the scope. |
| `@local.block`, `.hoisted` | The same, for the whole of the scope; for the whole of the function. |
| `@outside` | With `@local`: a region in which the names still mean what they did before. |
| `@read` | A part of such a pattern that declares nothing. So is what `not_binding` lists for `references.scm`. |
| `@pinned` | A pattern whose variables cannot be renamed, such as parameters that can be passed by keyword. |
| `@dynamic` | Code that reaches variables by their names, as `eval` does. Its function has no locals. |
| `@type`, `@docstring` | A type annotation that does not run, with its punctuation; a function's docstring. |
| `@kept` | A region whose types may be read at run time. |

Every doubt is settled against a rename. Variables of one name in nested scopes count as one, and a name that also
occurs outside its variables' scopes is no local at all.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from lore_ls.syntax.bindings import find_bound_leaves
from lore_ls.syntax.languages import Language
from lore_ls.syntax.outline import MAX_DEPTH
from lore_ls.syntax.reads import Span

# An outer function with more nodes is not read. It is a module in all but name, and would be read at each keystroke.
_MAX_OUTER_NODES = 6000
# In rising order of precedence.
_MENTIONS = ("name", "shorthand", "member", "label")
_LOCALS = ("local", "local.block", "local.hoisted")


class Mention(NamedTuple):
    start: int
    end: int
    text: str
    capture: str


@dataclass(eq=False)
class Local:
    name: str
    scope: Span
    declared: Node
    """The name where it is first declared."""
    mentions: list[Mention] = field(default_factory=list)


class _Binding(NamedTuple):
    leaf: Node
    visible: Span
    outside: list[Node]


class Erasure:
    """The names, types and docstrings of the functions that overlap a span of a file."""

    def __init__(self, language: Language, query: Query, root: Node, data: bytes, span: Span) -> None:
        self._settings, self._data = language.description.get("references", {}), data
        self._nodes: dict[str, list[Node]] = defaultdict(list)
        self._patterns: list[tuple[str, Node, list[Node]]] = []
        found: list[Mention] = []
        self._extent = _widen(query, root, span)
        for pattern, captures in _open_cursor(query, self._extent).matches(root):
            for capture, nodes in captures.items():
                if capture in _LOCALS:
                    self._patterns += [(capture, node, captures.get("outside", [])) for node in nodes]
                elif capture == "template":
                    found += self._read_templates(nodes, _compile_names(query, pattern))
                else:
                    self._nodes[capture] += nodes
        self._scopes = [(node, kind) for kind in ("scope", "members", "function") for node in self._nodes[kind]]
        self._scopes.sort(key=lambda scope: scope[0].descendant_count)

        self.docstrings = _outermost(self._nodes["docstring"])
        self.types = _outermost(node for node in self._nodes["type"] if not self._is_kept(node))
        by_end = {
            node.end_byte: Mention(*node.byte_range, self._read(node), capture)
            for capture in _MENTIONS
            for node in self._nodes[capture]
            if node.end_byte > node.start_byte
        }
        self._variables = {end: one for end, one in by_end.items() if one.capture in ("name", "shorthand")}
        found += (one for one in by_end.values() if one.capture != "label")
        self._erased = {byte for node in self.types for byte in range(*node.byte_range)}
        self.mentions = sorted(
            one for one in found if contains(self._extent, one[:2]) and one.start not in self._erased
        )
        """The names that are not part of a type, in file order."""
        self.pinned = {"_", *(self._read_leaf(leaf) for node in self._nodes["pinned"] for leaf in self._leaves(node))}
        """The names of variables whose spelling may matter."""
        self.locals = self._find_locals()
        """The variables that can be renamed, by the start of each mention."""

    def _find_locals(self) -> dict[int, Local]:
        bindings = self._bind()
        if any(contains(self._extent, node.byte_range) for node in self._nodes["dynamic"]):
            self.pinned.update(bindings)
        found: dict[tuple[str, int], Local] = {}
        for mention in self.mentions:
            if mention.capture == "member" or mention.text in self.pinned or mention.text not in bindings:
                continue
            rivals = bindings[mention.text]
            own = next((one for one in rivals if _binds(one, mention)), None)
            if own is None:
                self.pinned.add(mention.text)
                continue
            first = next(one for one in rivals if contains(one.visible, own.visible))
            local = found.setdefault((mention.text, first.leaf.id), Local(mention.text, first.visible, first.leaf))
            local.mentions.append(mention)
        return {one.start: local for local in found.values() if local.name not in self.pinned for one in local.mentions}

    def _bind(self) -> dict[str, list[_Binding]]:
        """Returns the bindings of each name, the widest first."""
        bindings = defaultdict(list)
        for capture, pattern, outside in self._patterns:
            for leaf in self._leaves(pattern):
                is_variable = leaf.end_byte in self._variables and leaf.start_byte not in self._erased
                if not is_variable or not (owner := self._find_owner(leaf)):
                    continue
                if owner[1] == "members" or not contains(self._extent, owner[0].byte_range):
                    self.pinned.add(self._read_leaf(leaf))
                    continue
                scope = owner[0] if capture == "local.hoisted" else next(self._scopes_at(leaf))[0]
                body = scope.child_by_field_name("body")
                start, end = (body if body and contains(body.byte_range, leaf.byte_range) else scope).byte_range
                visible = (self._variables[leaf.end_byte].start if capture == "local" else start, end)
                bindings[self._read_leaf(leaf)].append(_Binding(leaf, visible, outside))
        for some in bindings.values():
            some.sort(key=lambda one: (one.visible[0] - one.visible[1], one.leaf.start_byte))
        return bindings

    def _leaves(self, pattern: Node) -> Iterator[Node]:
        read = [node.byte_range for node in self._nodes["read"] if contains(pattern.byte_range, node.byte_range)]
        leaves = find_bound_leaves(pattern, self._settings)
        return (leaf for leaf in leaves if not any(contains(span, leaf.byte_range) for span in read))

    def _scopes_at(self, node: Node) -> Iterator[tuple[Node, str]]:
        """Yields the scopes around the node with their captures, innermost first."""
        span = node.byte_range
        return (scope for scope in self._scopes if contains(scope[0].byte_range, span) and scope[0] != node)

    def _find_owner(self, node: Node) -> tuple[Node, str] | None:
        return next((scope for scope in self._scopes_at(node) if scope[1] != "scope"), None)

    def _is_kept(self, node: Node) -> bool:
        owner = self._find_owner(node)
        is_of_field = owner is not None and owner[1] == "members"
        return is_of_field or any(contains(kept.byte_range, node.byte_range) for kept in self._nodes["kept"])

    def _read_templates(self, nodes: list[Node], names: re.Pattern[bytes]) -> Iterator[Mention]:
        for node in nodes:
            for match in names.finditer(self._data, *node.byte_range):
                yield Mention(*match.span(1), match[1].decode(errors="replace"), "template")

    def _read_leaf(self, leaf: Node) -> str:
        """Returns the name that ends with this leaf, with its sigil if that is a node of its own."""
        return self._variables[leaf.end_byte].text if leaf.end_byte in self._variables else self._read(leaf)

    def _read(self, node: Node) -> str:
        return self._data[node.start_byte : node.end_byte].decode(errors="replace")


def contains(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _binds(binding: _Binding, mention: Mention) -> bool:
    span = mention.start, mention.end
    is_visible = contains(binding.visible, span) and not any(contains(one.byte_range, span) for one in binding.outside)
    return is_visible or binding.leaf.end_byte == mention.end


def _widen(query: Query, root: Node, span: Span) -> Span:
    """Returns the span together with the functions that overlap it."""
    functions = _open_cursor(query, span).captures(root).get("function", [])
    overlapping = [node for node in functions if node.start_byte < span[1] and span[0] < node.end_byte]
    around = sorted((node for node in overlapping if contains(node.byte_range, span)), key=lambda n: n.descendant_count)
    too_large = [node for node in around[1:] if node.descendant_count > _MAX_OUTER_NODES]
    spans = [span, *(node.byte_range for node in overlapping if node not in too_large)]
    return min(start for start, _ in spans), max(end for _, end in spans)


def _open_cursor(query: Query, span: Span) -> QueryCursor:
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(MAX_DEPTH)
    cursor.set_byte_range(*span)
    return cursor


def _outermost(nodes: Iterable[Node]) -> list[Node]:
    """Returns the nodes that are not inside another of them, in file order."""
    found: list[Node] = []
    for node in sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte)):
        if not found or node.start_byte >= found[-1].end_byte:
            found.append(node)
    return found


@cache
def _compile_names(query: Query, pattern: int) -> re.Pattern[bytes]:
    return re.compile((query.pattern_settings(pattern)["names"] or "").encode())
