"""The work on one file that all rules share. It is done on first use, and kept for as long as the `Source` lives."""

import weakref
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from lore_ls.rules.dialects import find_dialect
from lore_ls.rules.masking import build_mask, is_notebook, list_outside_code
from lore_ls.rules.model import Match, RuleError, Span
from lore_ls.syntax.roles import roles_of
from lore_ls.syntax.source import Source


class FileText:
    def __init__(self, source: Source) -> None:
        self._source = weakref.ref(source)
        self.dialect = find_dialect(source)
        self.text = source.data.decode() if source.embedded else source.text
        """The file line for line, with a notebook's code out of its JSON quotes."""

    @property
    def source(self) -> Source:
        source = self._source()
        assert source is not None
        return source

    @cached_property
    def lowered(self) -> str:
        return self.text.lower()

    @cached_property
    def mask(self) -> str:
        return build_mask(self.source, self.dialect)

    @cached_property
    def unread_cells(self) -> str:
        """The text outside a notebook's parsed cells, if some of it is code that could not be read."""
        source = self.source
        if not (is_notebook(source) and source.embedded and source.embedded.obstacle):
            return ""
        return "".join(source.data[start:end].decode() for start, end in list_outside_code(source))

    def make_notebook_error(self) -> RuleError:
        source = self.source
        obstacle = source.embedded.obstacle if source.embedded else ""
        return RuleError(f"{source.path} {obstacle}; correct that, leave it out of the note's places, or use a /regex/")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def locate(self, span: Span) -> Match:
        """Returns where a span of `text` is in the real file."""
        return Match(*self._locate(span[0]), *self._locate(span[1]))

    def crosses_statements(self, span: Span) -> bool:
        """Whether the span starts in one statement and ends in another, on a later line."""
        source = self.source
        if self.text.find("\n", *span) < 0 or not (self.dialect.uses_tree and source.language and source.tree):
            return False
        start, end, roles = self._find_point(span[0]), self._find_point(span[1]), roles_of(source.language)
        node = source.tree.root_node.descendant_for_point_range(start, end)
        if node is None or node.is_error or not (node.type in roles.blocks or node.parent is None):
            return False
        token = node.descendant_for_point_range(start, start)
        first = node.child_with_descendant(token) if token and token != node else None
        return first is not None and first.is_named and not first.is_error and first.type not in roles.decorators

    def _find_point(self, offset: int) -> tuple[int, int]:
        """Returns the row and the byte in it, as the tree counts them."""
        row = bisect_right(self.line_starts, offset) - 1
        return row, len(self.text[self.line_starts[row] : offset].encode(errors="replace"))

    def _locate(self, offset: int) -> tuple[int, int]:
        row, source = bisect_right(self.line_starts, offset) - 1, self.source
        if source.embedded and source.has_quoted_code:
            return row + 1, source.find_column(*self._find_point(offset))
        return row + 1, offset - self.line_starts[row]


_known: weakref.WeakKeyDictionary[Source, FileText] = weakref.WeakKeyDictionary()


def read_file_text(source: Source) -> FileText:
    if (known := _known.get(source)) is None:
        known = _known[source] = FileText(source)
    return known
