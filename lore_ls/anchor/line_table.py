"""The table of a file's lines that the resolver compares, and the diff of two such tables.

A *row* is an index into the table, from 0, and a *line* is a line number in the file, from 1. The *stream* is the
hashed words of all rows in one string.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rapidfuzz.distance import LCSseq

from lore_ls.anchor.words import hash_words, strip_layout
from lore_ls.syntax.comments import comment_spans, is_prose
from lore_ls.syntax.languages import Language
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.source import Source
from lore_ls.text.lines import blank_out, measure_indent

# Longer lines are minified code or data. Their start identifies them well enough.
MAX_LINE_CHARACTERS = 400
# Two versions of a file share most rows, and an editor makes a version at each keystroke.
_KEPT_ROWS = 20_000

# The diff takes a bit of memory for each pair of rows.
_MAX_PAIRS = 1_000_000_000


class LineTable:
    """Has a row for each line that is not blank. Comments get rows only if the note is on a comment or prose."""

    def __init__(self, source: Source, with_comments: bool) -> None:
        skipped = set() if with_comments else _find_comment_lines(source)
        self.lines = [number for number, text in enumerate(source.lines, 1) if text.strip() and number not in skipped]
        self._file_lines = source.lines
        rows = [
            _parse_row(source.language, cut_snippet(source.lines[number - 1]), with_comments) for number in self.lines
        ]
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

    def sum_rarity(self, hashes: Iterable[str]) -> float:
        """Sums how rare each word is in this file: 1 for a word that occurs once or not at all."""
        counts = self._word_counts
        return sum(1 / math.sqrt(counts[hashed] or 1) for hashed in hashes)

    def indent(self, row: int) -> int:
        return measure_indent(self._file_lines[self.lines[row] - 1]) if 0 <= row < len(self.lines) else 0

    def row_at_line(self, line: int) -> int | None:
        row = bisect_left(self.lines, line)
        return row if row < len(self.lines) and self.lines[row] == line else None

    def row_at_word(self, position: int) -> int:
        return min(bisect_right(self.starts, position), len(self.lines)) - 1

    def between(self, first_line: int, last_line: int) -> range:
        return range(bisect_left(self.lines, first_line), bisect_right(self.lines, last_line))

    def words_in(self, symbol: Symbol | None) -> str:
        return self.words_of(self.between(symbol.start, symbol.end)) if symbol else ""

    def words_of(self, rows: range) -> str:
        return self.stream[self.starts[rows.start] : self.starts[rows.stop]]


class _EqualRun(NamedTuple):
    """Consecutive rows that are the same in both versions."""

    old: int
    new: int
    size: int


class Alignment:
    """A diff between two versions of a file, row by row, that ignores layout."""

    def __init__(self, old: LineTable, new: LineTable) -> None:
        self._starts = new.starts
        numbers: dict[str, int] = {}
        ours, theirs = ([numbers.setdefault(key, len(numbers)) for key in table.keys] for table in (old, new))
        blocks = LCSseq.editops(ours, theirs).as_matching_blocks() if len(ours) * len(theirs) <= _MAX_PAIRS else []
        self._runs = [_EqualRun(block.a, block.b, block.size) for block in blocks if block.size]
        self._old_starts, self._new_starts = [run.old for run in self._runs], [run.new for run in self._runs]

    def to_new(self, old_row: int) -> tuple[int, int] | None:
        """Returns the row that an old row became, and the number of words in the unchanged run around it."""
        run = self._find_run(self._old_starts, old_row)
        return (run.new + old_row - run.old, self._count_words(run)) if old_row < run.old + run.size else None

    def to_old(self, new_row: int) -> tuple[int, int] | None:
        run = self._find_run(self._new_starts, new_row)
        return (run.old + new_row - run.new, self._count_words(run)) if new_row < run.new + run.size else None

    def find_gap(self, old_row: int) -> range:
        """Returns the new rows between the nearest rows above and below an old one that have not changed."""
        if kept := self.to_new(old_row):
            return range(kept[0], kept[0] + 1)
        above, below = self._find_run(self._old_starts, old_row), bisect_right(self._old_starts, old_row)
        return range(above.new + above.size, self._runs[below].new if below < len(self._runs) else len(self._starts))

    def _find_run(self, starts: list[int], row: int) -> _EqualRun:
        index = bisect_right(starts, row)
        return self._runs[index - 1] if index else _EqualRun(0, 0, 0)

    def _count_words(self, run: _EqualRun) -> int:
        return self._starts[run.new + run.size] - self._starts[run.new]


_tables: WeakKeyDictionary[Source, dict[bool, LineTable]] = WeakKeyDictionary()
_alignments: WeakKeyDictionary[LineTable, WeakKeyDictionary[LineTable, Alignment]] = WeakKeyDictionary()


def get_table(source: Source, with_comments: bool) -> LineTable:
    """Returns the file's table, which is cached for as long as the source lives."""
    known = _tables.setdefault(source, {})
    with_comments = with_comments or is_prose(source)
    if with_comments not in known:
        known[with_comments] = LineTable(source, with_comments)
    return known[with_comments]


def align(old: LineTable, new: LineTable) -> Alignment:
    """Returns the diff of two versions, which is cached for all the notes of a file."""
    known = _alignments.setdefault(new, WeakKeyDictionary())
    if old not in known:
        known[old] = Alignment(old, new)
    return known[old]


def cut_line(source: Source, line: str, with_comments: bool) -> str:
    """Returns the part of a line that is compared. It needs no tree, so a stored snippet is cut as a file's line is."""
    return _parse_row(source.language, cut_snippet(line), with_comments)[0]


def cut_snippet(line: str) -> str:
    return line.strip()[:MAX_LINE_CHARACTERS].rstrip()


def to_key(text: str) -> str:
    return strip_layout(text) or text


@lru_cache(_KEPT_ROWS)
def _parse_row(language: Language | None, text: str, with_comments: bool) -> tuple[str, str, str]:
    """Returns a line's compared text, its key and its hashed words."""
    marker, code = _compile_patterns(language)
    if not with_comments and marker.search(text, 1) and (before_comment := code.match(text)):
        text = before_comment[1].rstrip()
    return text, to_key(text), hash_words(text)


def _find_comment_lines(source: Source) -> set[int]:
    """Returns the numbers of the lines that hold no code."""
    code = blank_out(source.data, comment_spans(source))
    return {number for number, rest in enumerate(code, 1) if not rest.strip()}


@cache
def _compile_patterns(language: Language | None) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Returns the patterns of a comment marker, and of the code before a comment that ends the line."""
    markers = "|".join(map(re.escape, language.line_comment if language else ())) or "(?!)"
    code = rf"""((?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|[^"'])+?)\s(?:{markers})"""
    return re.compile(markers), re.compile(code)
