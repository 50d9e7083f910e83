"""Splits a file between its top-level statements, so that an edit invalidates one piece and not the whole file.

A piece is a `Source` of its own. What is cached on it stays valid for as long as its text stays the same.
"""

from bisect import bisect_right
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from lore_ls.syntax.languages import Language
from lore_ls.syntax.roles import roles_of
from lore_ls.syntax.source import Source

# A file that is mostly one statement of this size, as a class, would be parsed and kept twice over.
_LARGE_BYTES = 20_000


class Piece(NamedTuple):
    source: Source
    above: int
    """How many of the file's lines come before it."""


class _Cut(NamedTuple):
    above: int
    data: bytes
    nodes: list[Node]


class Pieces:
    def __init__(self, source: Source, earlier: "Pieces | None" = None) -> None:
        self._whole = source
        self._parsed: dict[bytes, Source] = earlier._parsed if earlier else {}
        self._outdated: Source | None = None
        """A piece of the earlier text that is gone from this one, and so most likely the one that was edited."""
        self._pieces: dict[int, Piece] = {}

    def at(self, line: int) -> Piece:
        """Returns the piece that holds the line, or the whole file if that piece would parse differently alone."""
        if len(self._cuts) < 2 or not 1 <= line <= len(self._whole.lines):
            return Piece(self._whole, 0)
        cut = self._cuts[bisect_right(self._cuts, line - 1, key=lambda cut: cut.above) - 1]
        if cut.above not in self._pieces:
            self._pieces[cut.above] = self._parse_alone(cut) or Piece(self._whole, 0)
        return self._pieces[cut.above]

    def _parse_alone(self, cut: _Cut) -> Piece | None:
        if len(cut.data) > max(_LARGE_BYTES, len(self._whole.data) // 2) or any(node.has_error for node in cut.nodes):
            return None
        if cut.data not in self._parsed:
            self._parsed[cut.data] = Source(self._whole.path, cut.data.decode(), self._outdated, self._whole.encoding)
            self._parsed[cut.data].language = self._whole.language
        return Piece(self._parsed[cut.data], cut.above) if _is_same_parse(self._parsed[cut.data], cut.nodes) else None

    @cached_property
    def _cuts(self) -> list[_Cut]:
        language, tree, data = self._whole.language, self._whole.tree, self._whole.data
        if language is None or tree is None or self._whole.embedded or _has_headings(language):
            return []
        nodes = tree.root_node.children
        if not nodes or tree.root_node.is_error or nodes[-1].is_missing:
            return []
        roles = roles_of(language)
        leading = {*roles.comments, *roles.decorators, *language.description.get("decorators", ()), "ERROR"}
        trailing = {*roles.trailers, "ERROR"}
        starts = [(0, 0, 0)]
        for index, (before, after) in enumerate(pairwise(nodes), 1):
            line_end = data.find(b"\n", before.end_byte - 1, after.start_byte)
            if line_end >= 0 and before.type not in leading and after.type not in trailing:
                starts.append((before.end_point.row + (line_end >= before.end_byte), line_end + 1, index))
        cuts = [
            _Cut(above, data[start:end], nodes[first:last])
            for (above, start, first), (_, end, last) in pairwise([*starts, (0, len(data), len(nodes))])
        ]
        known = self._parsed
        self._parsed = {cut.data: known[cut.data] for cut in cuts if cut.data in known}
        self._outdated = next((piece for text, piece in known.items() if text not in self._parsed), None)
        return cuts


def _is_same_parse(piece: Source, nodes: list[Node]) -> bool:
    if piece.tree is None or piece.tree.root_node.has_error or _shape(piece.tree.root_node.children) != _shape(nodes):
        return False
    # Whether a prototype is a symbol depends on the definitions in the rest of the file.
    return not any(symbol.prototype and not symbol.parent for symbol in piece.outline.symbols)


def _shape(nodes: list[Node]) -> list[tuple[int, int, int]]:
    return [(node.kind_id, node.descendant_count, node.end_byte - node.start_byte) for node in nodes]


@cache
def _has_headings(language: Language) -> bool:
    """Whether the language has headings, whose sections would span several pieces."""
    query = language.query("symbols")
    return query is not None and any("level" in query.pattern_settings(one) for one in range(query.pattern_count))
