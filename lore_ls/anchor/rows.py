"""The lines of a file that the resolver compares, and their words as one stream."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from weakref import WeakKeyDictionary

from lore_ls.anchor.words import squashed, words
from lore_ls.syntax.comments import comment_spans, is_prose
from lore_ls.syntax.languages import Language
from lore_ls.syntax.source import Source

# Longer lines are minified code or data. Their start identifies them well enough.
MAX_LINE_CHARACTERS = 400
# Two versions of a file share most rows, and an editor makes a version at each keystroke.
_KEPT_ROWS = 20_000

_rows: WeakKeyDictionary[Source, dict[bool, "Rows"]] = WeakKeyDictionary()
_squashed: WeakKeyDictionary[Source, str] = WeakKeyDictionary()


class Rows:
    """Blank lines are never rows. Comments are rows only when the note is itself on a comment or on prose."""

    def __init__(self, source: Source, with_comments: bool) -> None:
        skipped = set() if with_comments else _comment_lines(source)
        self.lines = [number for number, text in enumerate(source.lines, 1) if text.strip() and number not in skipped]
        self._file_lines = source.lines
        rows = [_row(source.language, snippet_of(source.lines[number - 1]), with_comments) for number in self.lines]
        self.texts, self.keys, hashed = ([row[part] for row in rows] for part in range(3))
        self.stream = "".join(hashed)
        self.starts = [0, *accumulate(map(len, hashed))]
        """Where each row's words start in the stream, and after the last row its length."""

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.keys)

    @cached_property
    def _word_counts(self) -> Counter[str]:
        return Counter(self.stream)

    def rarity(self, hashes: Iterable[str]) -> float:
        """The sum over the words of how rare each is in this file: 1 for a word that stands once or not at all."""
        counts = self._word_counts
        return sum(1 / math.sqrt(counts[hashed] or 1) for hashed in hashes)

    def indent(self, row: int) -> int:
        text = self._file_lines[self.lines[row] - 1] if 0 <= row < len(self.lines) else ""
        return len(text) - len(text.lstrip())

    def at_line(self, line: int) -> int | None:
        row = bisect_left(self.lines, line)
        return row if row < len(self.lines) and self.lines[row] == line else None

    def at_word(self, position: int) -> int:
        return min(bisect_right(self.starts, position), len(self.lines)) - 1

    def between(self, first_line: int, last_line: int) -> range:
        return range(bisect_left(self.lines, first_line), bisect_right(self.lines, last_line))

    def words_of(self, rows: range) -> str:
        return self.stream[self.starts[rows.start] : self.starts[rows.stop]]


def rows_of(source: Source, with_comments: bool) -> Rows:
    known = _rows.setdefault(source, {})
    with_comments = with_comments or is_prose(source)
    if with_comments not in known:
        known[with_comments] = Rows(source, with_comments)
    return known[with_comments]


def squashed_text(source: Source) -> str:
    if source not in _squashed:
        _squashed[source] = squashed(source.text)
    return _squashed[source]


def row_text(source: Source, line: str, with_comments: bool) -> str:
    """The part of a line that is compared. It needs no tree, so a stored snippet is cut just as a file's line is."""
    return _row(source.language, snippet_of(line), with_comments)[0]


def snippet_of(line: str) -> str:
    return line.strip()[:MAX_LINE_CHARACTERS].rstrip()


def key_of(text: str) -> str:
    return squashed(text) or text


@lru_cache(_KEPT_ROWS)
def _row(language: Language | None, text: str, with_comments: bool) -> tuple[str, str, str]:
    """Its text, key and words."""
    marker, code = _patterns(language)
    if not with_comments and marker.search(text, 1) and (before_comment := code.match(text)):
        text = before_comment[1].rstrip()
    return text, key_of(text), words(text)


def _comment_lines(source: Source) -> set[int]:
    """The lines that hold a comment and no code."""
    data, kept, position = source.data, [], 0
    for start, end in comment_spans(source):
        kept += [data[position:start], b"\n" * data.count(b"\n", start, end)]
        position = end
    code = b"".join([*kept, data[position:]]).split(b"\n")
    return {number for number, rest in enumerate(code, 1) if not rest.strip()}


@cache
def _patterns(language: Language | None) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For a comment's marker, and for the code before a comment that ends the line."""
    markers = "|".join(map(re.escape, language.line_comment if language else ())) or "(?!)"
    code = rf"""((?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|[^"'])+?)\s(?:{markers})"""
    return re.compile(markers), re.compile(code)
