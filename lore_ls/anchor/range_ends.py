"""Finds both ends of a range in a file, given where one of its rows is.

From that row outwards, the old rows are matched in order with the file's, so that they gain most for their words and
lose least for the lines that they skip. The rows that stood beside the range take part, and so mark where it must
stop. What is left at an end is then settled by rules: rows that were rewritten, punctuation, and open brackets.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel, LCSseq

from lore_ls.anchor.range_rows import (
    LEAST_LIKENESS,
    UNKNOWN,
    Balance,
    RangeProfile,
    Row,
    Rows,
    get_rows,
    measure_distances,
)
from lore_ls.syntax.source import Source

# A row weighs one more than it has words, up to this. A comment weighs less, so that a range goes with its code.
_MAX_WEIGHT = 8
_COMMENT_WEIGHT = 0.3
# What it costs each time that the number of new lines between two matches doubles. More lets go of an end sooner
# when much is added inside the range; less reaches further for a like line when the end was deleted.
_INSERTION_COST = 1.5
_DELETION_COST = 0.2
# Added lines that could be inside the range or beside it are beside it.
_BESIDE_DISCOUNT = 0.7
_OTHER_SCOPE_COST = 5.0
# The likeness of a row's words that are all there, but on a line with others.
_WHOLE_PART = 0.9
# Fewer words count as part of a line only if they go on from the match before.
_LEAST_PART_WORDS = 4
# Lines of code that have nothing to do with each other are about this much more alike in letters than in words.
_LETTERS_HANDICAP = 0.15
_FAINT_LIKENESS = 0.34
# The share of its difference that is forgiven a line which starts with the same word.
_SAME_HEAD = 0.4
# These bound the search: the rows around the best match so far, the matches for a row, and the chains to extend.
_ROWS_BEHIND, _ROWS_AHEAD = 30, 150
_MATCHES = 4
_CHAINS = 60
_SIDE_WORDS = 8


@dataclass(frozen=True)
class Fit:
    """Lines that may be the range."""

    source: Source
    first: int
    last: int
    weight: float
    """The weight of the range's rows that are on these lines."""
    kept: float
    """That weight as a share of all."""
    sides: tuple[float, float]
    """How much of what stood just before and just after the range stands there now."""
    scopes: frozenset[object]
    is_guess: bool
    """Whether an end is in doubt."""


class _Match(NamedTuple):
    """The words of the file that an old row may have become, and the rows that they start and end in."""

    start: int
    end: int
    first: int
    last: int
    likeness: float


class _Chain(NamedTuple):
    """The best series of matches that ends with this one."""

    score: float
    old: int
    match: _Match
    earlier: "_Chain | None"


class _End(NamedTuple):
    row: int
    limit: int | None
    """The first row that is known to be beside the range."""
    is_guess: bool


def weigh_row(row: Row) -> float:
    is_known = row.words not in ("", UNKNOWN)
    return is_known * min(1 + len(row.words), _MAX_WEIGHT) * (_COMMENT_WEIGHT if row.is_comment else 1)


def fit_range(profile: RangeProfile, pinned: int, source: Source, line: int) -> Fit:
    """Returns the lines of the range, if its row with the index `pinned`, which has words, is now on this line."""
    rows, own = get_rows(source), profile.own[pinned]
    index, size, count = rows.index_at_line(line), len(rows.stream), len(rows.all)
    exact = _find_exact(own, rows, max(0, rows.starts[index] - len(own.words) + 1), rows.starts[index + 1])
    edited = _match_rows(rows, index, index, max(LEAST_LIKENESS, _compare(own, rows.all[index])))
    pin = max(exact, key=lambda match: (match.likeness, match.first == index), default=edited)
    mirrored = _Match(size - pin.end, size - pin.start, count - 1 - pin.last, count - 1 - pin.first, pin.likeness)
    top = len(profile.own) - 1
    upwards = _find_best_chain(profile.mirror, top - pinned, rows.mirror, mirrored)
    downwards = _find_best_chain(profile, pinned, rows, pin)
    matched = {top - link.old: link.match for link in upwards} | {link.old: link.match for link in downwards}
    strays = [row for at, row in enumerate(profile.own) if at not in matched or matched[at].likeness < _WHOLE_PART]
    start = _settle_end(profile.mirror, rows.mirror, upwards, {row.words[::-1] for row in strays})
    end = _settle_end(profile, rows, downwards, {row.words for row in strays})
    last = _close_brackets(profile, rows, count - 1 - start.row, end, _ROWS_AHEAD)
    first = count - 1 - start.row
    # A formatter never moves the start of a line into brackets that open before it.
    if profile.own[0].words and profile.own[0] in strays:
        first = count - 1 - _close_brackets(profile.mirror, rows.mirror, count - 1 - last, start, _MATCHES)
    weight = sum(weigh_row(row) * matched[at].likeness for at, row in enumerate(profile.own) if at in matched)
    return Fit(
        source,
        rows.all[first].line,
        rows.all[last].line,
        weight,
        kept=weight / sum(map(weigh_row, profile.own)),
        sides=(_compare_side(profile.mirror, rows.mirror, count - 1 - first), _compare_side(profile, rows, last)),
        scopes=frozenset(row.scope for row in rows.all[first : last + 1]),
        is_guess=start.is_guess or end.is_guess,
    )


def _settle_end(profile: RangeProfile, rows: Rows, links: list[_Chain], strays: set[str]) -> _End:
    """Returns the end that the matches lead to. `strays` are the words of the rows that are not in them unchanged."""
    old, own_count = [*profile.own, *profile.after], len(profile.own)
    inside = [link for link in links if link.old < own_count]
    beside = links[len(inside)] if len(links) > len(inside) else None
    last, limit = inside[-1].match.last, beside.match.first if beside else None
    tail, passed = old[inside[-1].old + 1 : own_count], old[own_count : beside.old if beside else None]
    lost = [row for row in tail if row.words]

    # Rows that changed places with others of the range are out of order, so no chain has them all.
    stop = len(rows.all) if limit is None else limit
    while last + 1 < stop and (words := rows.all[last + 1].words) and words in strays:
        last, lost, strays = last + 1, [row for row in lost if row.words != words], strays - {words}

    # What stood beside the range is still there, even if that is the end of the file.
    is_closed = not any(row.words for row in passed) and (
        beside is not None or stop - last <= len(tail) + len(passed) + 1
    )
    free = list(_find_free_rows(rows, last, stop, any(row.mark for row in tail))) if lost else []
    rewritten = _count_rewritten(lost, [rows.all[first] for first, _ in free], passed, is_closed, beside is not None)
    last = free[rewritten - 1][1] if rewritten else last
    is_guess = bool(lost) and (bool(free) or not is_closed)

    # Of the punctuation before the next words, as much as stood after the range is not its own.
    if not is_closed:
        stop = next((index for index in range(last + 1, stop) if rows.all[index].words), stop)
    stop -= len(list(takewhile(lambda row: row.mark, profile.after)))
    for mark in reversed([row.mark for row in takewhile(lambda row: row.mark, reversed(tail))]):
        last = next((index for index in range(last + 1, stop) if rows.all[index].mark == mark), last)
    return _End(last, limit, is_guess)


def _find_best_chain(profile: RangeProfile, pinned: int, rows: Rows, pin: _Match) -> list[_Chain]:
    """Matches the old rows in order, from the pinned one to those that stood after the range."""
    old, own_count = [*profile.own, *profile.after], len(profile.own)
    distances = measure_distances(old)

    def extend(chain: _Chain, index: int, match: _Match) -> _Chain:
        skipped = max(0.0, rows.distances[match.first] - rows.distances[chain.match.last + 1])
        added = skipped - (distances[index] - distances[chain.old + 1])
        cost = (_INSERTION_COST if added > 0 else _DELETION_COST) * math.log2(1 + abs(added)) + skipped / _ROWS_AHEAD
        if index >= own_count:
            cost *= _BESIDE_DISCOUNT
        elif old[index].scope == old[chain.old].scope and (skipped or match.likeness < 1):
            cost += _OTHER_SCOPE_COST * (rows.all[match.first].scope != rows.all[chain.match.last].scope)
        return _Chain(chain.score + weigh_row(old[index]) * match.likeness**2 - cost, index, match, chain)

    chains = [best := _Chain(0, pinned, pin, None)]
    for index, row in enumerate(old):
        if index > pinned and weigh_row(row):
            earlier = [best, *chains[-_CHAINS:]]
            ahead = _ROWS_AHEAD + index - best.old
            for match in _find_matches(row, rows, best, [one for one in earlier if one.old == earlier[-1].old], ahead):
                if options := [extend(chain, index, match) for chain in earlier if chain.match.end <= match.start]:
                    chains.append(max(options, key=lambda chain: chain.score))
            best = max(best, *chains[-_CHAINS:], key=lambda chain: chain.score)
    links = [best]
    while links[-1].earlier:
        links.append(links[-1].earlier)
    return links[::-1]


def _find_matches(row: Row, rows: Rows, best: _Chain, latest: list[_Chain], ahead: int) -> list[_Match]:
    """Returns what the row may have become, near the end of the best chain so far."""
    ends = dict.fromkeys(chain.match.end for chain in (best, *latest))
    following = [match for end in ends for match in _find_exact(row, rows, end, end + 1)]
    if following and following[0].start == best.match.end and following[0].likeness == 1 and best in latest:
        return following
    low, high = max(0, best.match.last - _ROWS_BEHIND), min(best.match.last + ahead, len(rows.all))
    exact = _find_exact(row, rows, rows.starts[low], rows.starts[high])
    whole = (match for match in exact if match.likeness == 1 or len(row.words) >= _LEAST_PART_WORDS)
    found = following + sorted(whole, key=lambda match: abs(match.start - best.match.end))[:_MATCHES]
    low = max(low, best.match.last - _MATCHES)
    for wanted, choices, handicap in (
        (row.words, rows.words, 0.0),
        (row.words, rows.wrapped, 0.0),
        (row.key, rows.keys, _LETTERS_HANDICAP),
    ):
        least = LEAST_LIKENESS + handicap
        similar = process.extract(
            wanted, choices[low:high], scorer=Indel.normalized_similarity, score_cutoff=least, limit=_MATCHES
        )
        for _, likeness, offset in similar:
            last = rows.find_closing_row(low + offset) if choices is rows.wrapped else low + offset
            if rows.words_of(low + offset, last) and rows.all[low + offset].is_comment == row.is_comment:
                bonus = _SAME_HEAD * (rows.all[low + offset].head == row.head) * (1 - likeness)
                found.append(_match_rows(rows, low + offset, last, likeness - handicap + bonus))
    return list(dict.fromkeys(found))


def _find_exact(row: Row, rows: Rows, low: int, high: int) -> Iterator[_Match]:
    """Yields where the row's words start between two positions, whichever lines they are wrapped over or joined to."""
    size = len(row.words)
    while (low := rows.stream.find(row.words, low, high + size - 1)) >= 0:
        first, last = rows.index_at_word(low), rows.index_at_word(low + size - 1)
        is_whole = (low, low + size) == (rows.starts[first], rows.starts[last + 1])
        yield _Match(low, low + size, first, last, 1.0 if is_whole else _WHOLE_PART)
        low += 1


def _match_rows(rows: Rows, first: int, last: int, likeness: float) -> _Match:
    return _Match(rows.starts[first], rows.starts[last + 1], first, last, likeness)


def _compare(old: Row, new: Row) -> float:
    letters = Indel.normalized_similarity(old.key, new.key) - _LETTERS_HANDICAP
    return max(Indel.normalized_similarity(old.words, new.words), letters)


def _find_free_rows(rows: Rows, last: int, stop: int, may_pass_marks: bool) -> Iterator[tuple[int, int]]:
    """Yields the first and last row of each line, or wrapped statement, between the range and what stands beside it."""
    first, stop = last + 1, min(stop, last + _ROWS_AHEAD)
    while first < stop:
        end = closing if (closing := rows.find_closing_row(first)) < stop else first
        if rows.words_of(first, end):
            yield first, end
        elif not may_pass_marks:
            return
        first = end + 1


def _count_rewritten(lost: list[Row], free: list[Row], passed: list[Row], is_closed: bool, is_bounded: bool) -> int:
    """Returns how many of the new lines at an end are the range's lost rows, rewritten, and not added beside it."""
    if all(row.is_comment for row in lost) and not any(row.is_comment for row in passed):
        return len(list(takewhile(lambda row: row.is_comment, free)))
    if is_closed and len(free) <= len(lost):
        return len(free)
    if is_bounded and len(free) == len(lost) + sum(bool(row.words) for row in passed):
        return len(lost)
    return len(list(takewhile(lambda pair: _compare(*pair) >= _FAINT_LIKENESS, zip(lost, free, strict=False))))


def _close_brackets(profile: RangeProfile, rows: Rows, first: int, end: _End, reach: int) -> int:
    """Returns the nearest end that leaves no more brackets open than the range did, as a wrapped line would."""
    wanted, balance = profile.balance, Balance().add(rows.all[first : end.row])
    closes_outer = bool(profile.own[-1].mark)
    for index in range(end.row, min(end.row + reach, len(rows.all)) if end.limit is None else end.limit):
        balance = balance.add([rows.all[index]])
        if balance.unclosed <= wanted.unclosed and (not closes_outer or balance.unopened >= wanted.unopened):
            return index
    return end.row


def _compare_side(profile: RangeProfile, rows: Rows, last: int) -> float:
    old = "".join(row.words for row in profile.after)[:_SIDE_WORDS]
    new = rows.stream[rows.starts[last + 1] : rows.starts[last + 1] + _SIDE_WORDS + _SIDE_WORDS // 2]
    return LCSseq.similarity(old, new) / len(old) if old else float(not new)
