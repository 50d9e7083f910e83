"""The places in one file that are worth weighing for a subject."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from lore_ls.anchor.rows import Rows
from lore_ls.anchor.subject import Subject
from lore_ls.syntax.source import Source

# More find a little more, and each costs about 30 microseconds.
_MOST_SIMILAR = 12
_MOST_SIMILAR_IN_SCOPE = 6
_MOST_OCCURRENCES = 2000
_LEAST_LIKENESS = 0.35
# So many words of context mark where the line was, however it reads now; more than a few such places mark nothing.
_LANDMARK_WORDS = 3
_MOST_LANDMARKS = 6
_MOST_WRAPPED_ROWS = 40


class Spot(NamedTuple):
    """Words that may be the subject: a row, the rows it was wrapped over, or part of a row it was joined to."""

    row: int
    start: int
    end: int
    text: str
    is_part: bool = False


def spots_for(subject: Subject, source: Source, rows: Rows) -> Iterator[Spot]:
    if not rows.lines:
        return
    whole = set(_similar(subject, rows, range(len(rows.keys)), _MOST_SIMILAR))
    for symbol in source.outline.find(subject.scope.rpartition(".")[2])[:_MOST_LANDMARKS] if subject.scope else ():
        whole.update(_similar(subject, rows, rows.between(symbol.start, symbol.end), _MOST_SIMILAR_IN_SCOPE))
        whole.update(rows.between(symbol.line, symbol.line))
    if rows.counts[subject.key] > 1:
        whole.update(_same(subject, rows))

    size = len(subject.words)
    starts = set(islice(_occurrences(rows.stream, subject.words), _MOST_OCCURRENCES if size else 0))
    beside = {*_landmarks(rows, subject.before[-_LANDMARK_WORDS:], len(subject.before[-_LANDMARK_WORDS:]))}
    whole.update(map(rows.at_word, beside))
    ends = set(_landmarks(rows, subject.after[:_LANDMARK_WORDS], 0))
    whole.update(rows.at_word(end - 1) for end in ends if end)
    if size > 1:
        whole.update(map(rows.at_word, _landmarks(rows, subject.words[:2], 0)))
    if subject.is_words and size > 1:
        # Prose is re-flowed as it is edited, so the subject may start anywhere in a row.
        starts.update(beside, (max(0, end - size) for end in ends))
        if window := fuzz.partial_ratio_alignment(subject.words, rows.stream, score_cutoff=50):
            starts.add(window.dest_start)

    for row in whole:
        yield from _from_row(subject, rows, row)
    for start in starts:
        if start < len(rows.stream):
            yield _from_words(subject, rows, start, min(start + size, len(rows.stream)))


def _similar(subject: Subject, rows: Rows, among: range, limit: int) -> list[int]:
    keys = rows.keys if len(among) == len(rows.keys) else rows.keys[among.start : among.stop]
    found = process.extract(
        subject.key, keys, scorer=Indel.normalized_similarity, score_cutoff=_LEAST_LIKENESS, limit=limit
    )
    return [among.start + index for _, _, index in found]


def _same(subject: Subject, rows: Rows) -> Iterator[int]:
    row = -1
    for _ in range(min(rows.counts[subject.key], _MOST_OCCURRENCES)):
        row = rows.keys.index(subject.key, row + 1)
        yield row


def _occurrences(stream: str, wanted: str) -> Iterator[int]:
    position = stream.find(wanted)
    while position >= 0:
        yield position
        position = stream.find(wanted, position + 1)


def _landmarks(rows: Rows, wanted: str, offset: int) -> list[int]:
    found = list(islice(_occurrences(rows.stream, wanted), _MOST_LANDMARKS + 1)) if wanted else []
    return [position + offset for position in found] if len(found) <= _MOST_LANDMARKS else []


def _from_row(subject: Subject, rows: Rows, row: int) -> Iterator[Spot]:
    start, key = rows.starts[row], rows.keys[row]
    yield Spot(row, start, rows.starts[row + 1], rows.texts[row])
    if rows.starts[row + 1] == start or key == subject.key:
        return
    if len(key) > len(subject.key) and subject.words and not _is_balanced(subject.text):
        # The subject was the first line of something that now fits on one.
        end = min(start + len(subject.words), rows.starts[row + 1])
        yield Spot(row, start, end, rows.texts[row][: len(subject.text)], is_part=True)
    best, last, text = Indel.normalized_similarity(subject.key, key), row, rows.texts[row]
    for following in range(row + 1, min(row + _MOST_WRAPPED_ROWS, len(rows.keys))):
        if len(key) > 2 * len(subject.key) or not _continues(subject, text, rows.texts[following]):
            break
        key, text = key + rows.keys[following], f"{text} {rows.texts[following]}"
        if (likeness := Indel.normalized_similarity(subject.key, key)) > best:
            best, last = likeness, following
    if last > row:
        yield Spot(row, start, rows.starts[last + 1], " ".join(rows.texts[row : last + 1]))


def _from_words(subject: Subject, rows: Rows, start: int, end: int) -> Spot:
    first, last = rows.at_word(start), rows.at_word(end - 1)
    text = " ".join(rows.texts[first : last + 1])
    is_part = (start, end) != (rows.starts[first], rows.starts[last + 1])
    if is_part and (window := fuzz.partial_ratio_alignment(subject.text, text)):
        text = text[window.dest_start : window.dest_end]
    if subject.is_words:
        first = max(
            range(first, last + 1), key=lambda row: min(end, rows.starts[row + 1]) - max(start, rows.starts[row])
        )
    return Spot(first, start, end, text, is_part)


def _is_balanced(text: str) -> bool:
    return not text.endswith((",", "=", "=>")) and sum(map(text.count, "([{")) == sum(map(text.count, ")]}"))


def _continues(subject: Subject, text: str, following: str) -> bool:
    """Whether a statement that starts with `text` goes on in the next row."""
    return (
        sum(map(text.count, "([")) > sum(map(text.count, ")]"))
        or text.endswith((",", "=", "=>", "\\", "&&", "||", "+", "."))
        or (text.endswith("{") and "{" in subject.text[:-1])
        or following.startswith((".", "?", ":", "&&", "||", "+"))
    )
