"""Splits noted code into its shape, which a harmless change leaves alone, and the parts that such a change may touch.

The shape is a hash of the code's tokens without types, docstrings or names. It does say which mentions are of the same
local. The tokeniser is that of the fingerprints, so formatting counts as little here as there. It is given a tree
without the erased nodes, and a text in which each name is overwritten.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, cast

from tree_sitter import Node

from lore_ls.anchor.freshness import MAX_STATEMENTS
from lore_ls.anchor.hashes import hash_parts
from lore_ls.syntax.comments import comment_on
from lore_ls.syntax.erasure import Erasure, Local, Mention, contains
from lore_ls.syntax.outline import Outline
from lore_ls.syntax.reads import Span
from lore_ls.syntax.roles import Roles, roles_of
from lore_ls.syntax.source import Source
from lore_ls.syntax.tokens import tokenize
from lore_ls.syntax.units import Units

# Reading more takes longer than a keystroke may. A change to such code is never harmless.
_MAX_NODES = 30_000
# A name is overwritten with one of the first two and then the padding, which is removed from the tokens.
_NAME, _SHORTHAND, _PADDING = "\x01", "\x02", "\x03"
_RECEIVER = re.compile(rb"(\w*)\s*(?:[?&!]*\.\s*|\??->|::?|\$)\Z")
_OWN_RECEIVERS = frozenset({b"self", b"cls", b"this", b"Self", b"static"})
_MAX_RECEIVER_BYTES = 80
_CALL = re.compile(rb"\s*(?:(?:::)?<[^()\n]*>)?\(")
# What is left of a line without its types, if they are what the line is about: at most a parameter and its default.
_AROUND_TYPE = re.compile(r"[^\w(]*\w*[^\w(=]*(?:=.*,\s*)?")


class Name(NamedTuple):
    """A mention of a name that is no local."""

    text: str
    is_foreign: bool
    """Whether it is a member of something other than the function's own object."""
    is_called: bool
    start: int

    @property
    def key(self) -> tuple[str, bool]:
        """What the mentions that can only be renamed together have in common."""
        return self.text, self.is_foreign


class Form:
    """The form of some nodes, without the `erased` ones. A string among the `pieces` is a token of their structure."""

    def __init__(self, source: Source, erasure: Erasure, pieces: Sequence[Node | str], erased: Sequence[Node]) -> None:
        assert source.language
        self.source, self._erasure, self._roles = source, erasure, roles_of(source.language)
        nodes = [piece for piece in pieces if isinstance(piece, Node)]
        self.span = (nodes[0].start_byte, nodes[-1].end_byte)
        erased = [node for node in erased if contains(self.span, node.byte_range)]
        self.erased = sorted(node.byte_range for node in erased)
        self._declarations: dict[Local, str] = {}
        mentions = [one for one in erasure.mentions if contains(self.span, one[:2]) and self._is_masked(one)]

        self.locals = list(dict.fromkeys(filter(None, (erasure.locals.get(one.start) for one in mentions))))
        """The locals, in the order of their first mentions."""
        self.names = [self._to_name(one) for one in mentions if one.start not in erasure.locals]
        numbers = {local: str(number) for number, local in enumerate(self.locals)}
        slots = [numbers[local] if (local := erasure.locals.get(one.start)) else "" for one in mentions]
        self.is_empty = not _prune(nodes, self.erased)
        self.shape = hash_parts([*self._tokenize(pieces, mentions), "", *slots])

        first = bisect_left(erasure.mentions, self.span[:1])
        self.types: dict[int, list[str]] = {}
        """The tokens of the erased types, by how many names come before them."""
        self.docstrings: list[str] = []
        for node in erased:
            tokens = tokenize([node], source.data, self._roles)
            if node in erasure.docstrings:
                self.docstrings += tokens
            else:
                self.types.setdefault(bisect_left(erasure.mentions, (node.start_byte,)) - first, []).extend(tokens)

    def is_enclosed(self, local: Local) -> bool:
        """Whether all mentions of the local are in this code."""
        return all(contains(self.span, one[:2]) for one in local.mentions)

    def list_neighbours(self, local: Local) -> set[str]:
        """Returns the names in the local's scope that are, or may be, variables."""
        return {
            one.text for one in self._erasure.mentions if one.capture != "member" and contains(local.scope, one[:2])
        }

    def identify(self, local: Local) -> str:
        """Returns what tells a local from the others of its function, whatever their names: how it is declared."""
        if contains(self.span, local.declared.byte_range):
            return ""
        own = self._describe_declaration(local)
        earlier = {one for one in self._erasure.locals.values() if one.declared.start_byte < local.declared.start_byte}
        return f"{own}{sum(self._describe_declaration(one) == own for one in earlier)}"

    def _describe_declaration(self, local: Local) -> str:
        if local not in self._declarations:
            node, roles = local.declared, self._roles
            while node.type not in roles.signatures and (outer := node.parent):
                if outer.type in roles.blocks or outer.type in roles.scopes:
                    break
                node = outer
            bodies = [child for child in node.children if child.type in roles.blocks or child.type in roles.statements]
            head = node.children[: node.children.index(bodies[0])] if bodies else []
            form = Form(self.source, self._erasure, head or [node], self._erasure.types)
            self._declarations[local] = hash_parts([form.shape, *(name.text for name in form.names)])
        return self._declarations[local]

    def _is_masked(self, mention: Mention) -> bool:
        if mention.start in self._erasure.locals or mention.capture == "member":
            return True
        return mention.capture == "name" and mention.text not in self._erasure.pinned

    def _to_name(self, mention: Mention) -> Name:
        data, is_foreign = self.source.data, False
        if mention.capture == "member":
            receiver = _RECEIVER.search(data[max(0, mention.start - _MAX_RECEIVER_BYTES) : mention.start])
            is_foreign = receiver is not None and receiver[1] not in _OWN_RECEIVERS
        return Name(mention.text, is_foreign, bool(_CALL.match(data, mention.end)), mention.start)

    def _tokenize(self, pieces: Sequence[Node | str], mentions: list[Mention]) -> list[str]:
        masked = bytearray(self.source.data[: self.span[1]])
        for start, end in self.erased:
            masked[start:end] = b" " * (end - start)
        for start, end, _, capture in mentions:
            masked[start:end] = (_SHORTHAND if capture == "shorthand" else _NAME).ljust(end - start, _PADDING).encode()
        data, keys = bytes(masked), iter([one.text for one in mentions if one.capture == "shorthand"])
        tokens: list[str] = []
        for piece in pieces:
            if isinstance(piece, str):
                tokens.append(piece)
                continue
            for padded in tokenize(_prune([piece], self.erased), data, self._roles):
                token = padded.replace(_PADDING, "")
                tokens += [next(keys, ""), ":", _NAME] if token == _SHORTHAND else [token] if token else []
        return tokens


def read_noted_form(source: Source, line: int, end_line: int | None, is_function: bool) -> Form | None:
    """Returns the form of a line's or a range's noted code, or None if no change to it can be harmless."""
    numbers = range(line, (end_line or line) + 1)
    if not (source.language and source.language.query("meaning") and source.tree):
        return None
    if not 1 <= line < numbers.stop <= len(source.lines) + 1 or any(map(source.is_outside_code, numbers)):
        return None
    lines = _find_line_spans(source, numbers)
    pieces = _find_pieces(source, line, (lines[0][0], lines[-1][1]), bool(end_line), is_function)
    if not (erasure := _read_erasure(source, pieces)):
        return None
    ends = (lines[0], lines[-1]) if end_line else ()
    docstrings = [node for node in erasure.docstrings if not any(_overlaps(node.byte_range, end) for end in ends)]
    is_on_type = all(_is_about_type(source, number, span, erasure.types) for number, span in enumerate(lines, line))
    form = Form(source, erasure, pieces, docstrings if is_on_type else [*erasure.types, *docstrings])
    return None if form.is_empty else form


def read_form(source: Source, node: Node) -> Form | None:
    erasure = _read_erasure(source, [node])
    return Form(source, erasure, [node], [*erasure.types, *erasure.docstrings]) if erasure else None


def read_rows_without_types(source: Source, first: int, last: int) -> list[str]:
    """Returns the rows of the file's code, with the erasable types cut from those between `first` and `last`."""
    data, query = source.data, source.language and source.language.query("meaning")
    if source.language and query and source.tree and (lines := _find_line_spans(source, range(first, last + 1))):
        erasure = Erasure(source.language, query, source.tree.root_node, data, (lines[0][0], lines[-1][1]))
        for start, end in sorted((node.byte_range for node in erasure.types), reverse=True):
            data = data[:start].rstrip(b" ") + b"\n" * data.count(b"\n", start, end) + data[end:]
    return data.decode(errors="replace").split("\n")


def _read_erasure(source: Source, pieces: Sequence[Node | str]) -> Erasure | None:
    nodes = [piece for piece in pieces if isinstance(piece, Node)]
    query = source.language and source.language.query("meaning")
    if not (nodes and source.language and query and source.tree):
        return None
    if sum(node.descendant_count for node in nodes) > _MAX_NODES:
        return None
    return Erasure(
        source.language, query, source.tree.root_node, source.data, (nodes[0].start_byte, nodes[-1].end_byte)
    )


def _find_line_spans(source: Source, numbers: range) -> list[Span]:
    starts = list(accumulate((len(line) + 1 for line in source.data.split(b"\n", numbers.stop)), initial=0))
    return [(starts[number - 1], starts[number] - 1) for number in numbers if number < len(starts)]


def _find_pieces(source: Source, line: int, span: Span, is_range: bool, is_function: bool) -> list[Node | str]:
    """Returns the kinds of block around the noted code, and then its nodes."""
    assert source.language and source.tree
    root, roles = source.tree.root_node, roles_of(source.language)
    pieces = _cover(root, span, source.data, roles) if is_range else []
    if pieces and isinstance(pieces[0], Node):
        line = pieces[0].start_point.row + 1
    # The outline costs a query of the whole file. All that it adds here is a function that is an entry of a literal.
    node = root.descendant_for_byte_range(*span) if is_function else None
    while node and node.type not in roles.collections:
        node = node.parent
    units = Units(root, source.data, roles, source.outline if node else Outline())
    if (unit := units.find_unit(line, MAX_STATEMENTS)) is None:
        return pieces
    around = [] if is_function else units.enclosing_kinds(unit.run[0])
    return [*around, *(pieces if is_range else units.collect_nodes(unit.run))]


def _cover(root: Node, span: Span, data: bytes, roles: Roles) -> list[Node | str]:
    """Returns the largest nodes that make up a span, with a mark for each change of depth. None may cut a token."""
    pieces: list[Node | str] = []
    pending, last_depth = [(root, 0)], None
    while pending:
        node, depth = pending.pop()
        if node.type in roles.comments or not data[max(node.start_byte, span[0]) : min(node.end_byte, span[1])].strip():
            continue
        is_inside = span[0] <= node.start_byte and not data[span[1] : node.end_byte].strip()
        # A block is always opened, since whether it ends with the span depends on the code after that.
        if is_inside and node.type not in roles.blocks and node != root:
            pieces += [node] if last_depth in (None, depth) else [f"{depth - (last_depth or 0):+}", node]
            last_depth = depth
        elif node.type in roles.strings or not node.child_count:
            return []
        else:
            pending += ((child, depth + (node.type in roles.blocks)) for child in reversed(node.children))
    return pieces


def _is_about_type(source: Source, line: int, span: Span, types: list[Node]) -> bool:
    rest = bytearray(source.data[span[0] : span[1]])
    own = [node.byte_range for node in types if _overlaps(node.byte_range, span)]
    for start, end in own:
        cut = slice(max(0, start - span[0]), end - span[0])
        rest[cut] = b" " * len(rest[cut])
    text = rest.decode(errors="replace").rstrip().removesuffix(comment_on(source, line).strip())
    return bool(own or not text.strip()) and _AROUND_TYPE.fullmatch(text) is not None


def _overlaps(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _prune(nodes: Iterable[Node], erased: list[Span]) -> list[Node]:
    """Returns the nodes without the erased ones, at any depth."""
    kept = []
    for node in nodes:
        inside = erased[bisect_left(erased, (node.start_byte,)) : bisect_left(erased, (node.end_byte,))]
        if not inside or not contains(inside[0], node.byte_range):
            kept.append(cast("Node", _Pruned(node, inside)) if inside else node)
    return kept


class _Pruned:
    """Stands in for a node that has erased descendants."""

    def __init__(self, node: Node, erased: list[Span]) -> None:
        self._node, self._erased = node, erased

    @cached_property
    def children(self) -> list[Node]:
        return _prune(self._node.children, self._erased)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._node, name)
