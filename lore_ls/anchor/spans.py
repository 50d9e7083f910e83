"""Finds the spans of one file that are worth scoring as candidates for the noted line."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from lore_ls.anchor.line_profile import LineProfile
from lore_ls.anchor.line_table import LineTable
from lore_ls.syntax.source import Source

# More find a little more, and each costs about 30 microseconds.
_MOST_SIMILAR = 12
_MOST_SIMILAR_IN_SCOPE = 6
_MOST_OCCURRENCES = 2000
_LEAST_LIKENESS = 0.35
# This many words of context mark where the line was, however it reads now; more than a few such places mark nothing.
_LANDMARK_WORDS = 3
_MOST_LANDMARKS = 6
_MOST_WRAPPED_ROWS = 40


class WordSpan(NamedTuple):
    """Words that may be the noted line: a row, the rows it was wrapped over, or part of a row it was joined to."""

    row: int
    start: int
    end: int
    text: str
    is_part: bool = False


def find_spans(noted: LineProfile, source: Source, table: LineTable) -> Iterator[WordSpan]:
    if not table.lines:
        return
    whole = set(_find_similar(noted, table, range(len(table.keys)), _MOST_SIMILAR))
    for symbol in source.outline.find(noted.scope.rpartition(".")[2])[:_MOST_LANDMARKS] if noted.scope else ():
        whole.update(_find_similar(noted, table, table.between(symbol.start, symbol.end), _MOST_SIMILAR_IN_SCOPE))
        whole.update(table.between(symbol.line, symbol.line))
    if table.counts[noted.key] > 1:
        whole.update(_find_identical(noted, table))

    size = len(noted.words)
    starts = set(islice(_find_all(table.stream, noted.words), _MOST_OCCURRENCES if size else 0))
    beside = {*_find_landmarks(table, noted.before[-_LANDMARK_WORDS:], len(noted.before[-_LANDMARK_WORDS:]))}
    whole.update(map(table.row_at_word, beside))
    ends = set(_find_landmarks(table, noted.after[:_LANDMARK_WORDS], 0))
    whole.update(table.row_at_word(end - 1) for end in ends if end)
    if size > 1:
        whole.update(map(table.row_at_word, _find_landmarks(table, noted.words[:2], 0)))
    if noted.is_words and size > 1:
        # Prose is re-flowed as it is edited, so the noted line may start anywhere in a row.
        starts.update(beside, (max(0, end - size) for end in ends))
        if window := fuzz.partial_ratio_alignment(noted.words, table.stream, score_cutoff=50):
            starts.add(window.dest_start)

    for row in whole:
        yield from _make_row_spans(noted, table, row)
    for start in starts:
        if start < len(table.stream):
            yield _make_span(noted, table, start, min(start + size, len(table.stream)))


def _find_similar(noted: LineProfile, table: LineTable, among: range, limit: int) -> list[int]:
    keys = table.keys if len(among) == len(table.keys) else table.keys[among.start : among.stop]
    found = process.extract(
        noted.key, keys, scorer=Indel.normalized_similarity, score_cutoff=_LEAST_LIKENESS, limit=limit
    )
    return [among.start + index for _, _, index in found]


def _find_identical(noted: LineProfile, table: LineTable) -> Iterator[int]:
    row = -1
    for _ in range(min(table.counts[noted.key], _MOST_OCCURRENCES)):
        row = table.keys.index(noted.key, row + 1)
        yield row


def _find_all(stream: str, wanted: str) -> Iterator[int]:
    position = stream.find(wanted)
    while position >= 0:
        yield position
        position = stream.find(wanted, position + 1)


def _find_landmarks(table: LineTable, wanted: str, offset: int) -> list[int]:
    found = list(islice(_find_all(table.stream, wanted), _MOST_LANDMARKS + 1)) if wanted else []
    return [position + offset for position in found] if len(found) <= _MOST_LANDMARKS else []


def _make_row_spans(noted: LineProfile, table: LineTable, row: int) -> Iterator[WordSpan]:
    start, key = table.starts[row], table.keys[row]
    yield WordSpan(row, start, table.starts[row + 1], table.texts[row])
    if table.starts[row + 1] == start or key == noted.key:
        return
    if len(key) > len(noted.key) and noted.words and not _is_balanced(noted.text):
        # The noted line was the first line of something that now fits on one.
        end = min(start + len(noted.words), table.starts[row + 1])
        yield WordSpan(row, start, end, table.texts[row][: len(noted.text)], is_part=True)
    best, last, text = Indel.normalized_similarity(noted.key, key), row, table.texts[row]
    for following in range(row + 1, min(row + _MOST_WRAPPED_ROWS, len(table.keys))):
        if len(key) > 2 * len(noted.key) or not _is_continued(noted, text, table.texts[following]):
            break
        key, text = key + table.keys[following], f"{text} {table.texts[following]}"
        if (likeness := Indel.normalized_similarity(noted.key, key)) > best:
            best, last = likeness, following
    if last > row:
        yield WordSpan(row, start, table.starts[last + 1], " ".join(table.texts[row : last + 1]))


def _make_span(noted: LineProfile, table: LineTable, start: int, end: int) -> WordSpan:
    first, last = table.row_at_word(start), table.row_at_word(end - 1)
    text = " ".join(table.texts[first : last + 1])
    is_part = (start, end) != (table.starts[first], table.starts[last + 1])
    if is_part and (window := fuzz.partial_ratio_alignment(noted.text, text)):
        text = text[window.dest_start : window.dest_end]
    if noted.is_words:
        first = max(
            range(first, last + 1), key=lambda row: min(end, table.starts[row + 1]) - max(start, table.starts[row])
        )
    return WordSpan(first, start, end, text, is_part)


def _is_balanced(text: str) -> bool:
    return not text.endswith((",", "=", "=>")) and sum(map(text.count, "([{")) == sum(map(text.count, ")]}"))


def _is_continued(noted: LineProfile, text: str, following: str) -> bool:
    """Whether a statement that starts with `text` goes on in the next row."""
    return (
        sum(map(text.count, "([")) > sum(map(text.count, ")]"))
        or text.endswith((",", "=", "=>", "\\", "&&", "||", "+", "."))
        or (text.endswith("{") and "{" in noted.text[:-1])
        or following.startswith((".", "?", ":", "&&", "||", "+"))
    )
