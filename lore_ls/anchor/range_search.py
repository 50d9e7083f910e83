"""Decides which code, if any, a range has become.

The resolver says where single lines of the range went, with all its care for twins and copies, and `range_ends` grows
each answer into a range. Without the old text the resolver knows only the first line, so the rows of the clues are
sought too, and must match better than any other code did when they were stored.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any, NamedTuple, cast

from lore_ls.anchor.capture import capture_line
from lore_ls.anchor.file_kinds import is_among_copies
from lore_ls.anchor.line_profile import find_scope, profile_anchor
from lore_ls.anchor.line_table import cut_snippet, get_table
from lore_ls.anchor.model import Anchor, Candidate, Files, Origin, Placed
from lore_ls.anchor.range_ends import Fit, fit_range, weigh_row
from lore_ls.anchor.range_rows import RangeProfile, get_rows, is_rewritten
from lore_ls.anchor.resolve import Resolver
from lore_ls.anchor.search import LineSearch
from lore_ls.anchor.twins import hash_file_name
from lore_ls.anchor.vocabulary import Vocabulary, pick_best_files
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath

# How many of a range's most telling rows are sought. More find a little more, and each may find other code.
_SOUGHT_ROWS = 3
_OCCURRENCES = 8
# Lines with this share of the range are the range wherever they stand. With more, nothing else is looked for.
_MOST = 0.5
_ENOUGH = 0.7
# With this share of its old neighbours on one side, less of the range will do.
_BESIDE = 0.6
_SOME = 0.25
# What it adds to have stayed in the same symbol, so that an edited original wins over a copy of the old code.
_STAYING = 0.4
# Code that only the clues point to needs this lead over any other and, outside its symbol, this weight.
_LEAD = 0.1
_DISTINCT = 12
_OFFERED = 3
# An end is followed across this many new lines, unless one of this weight stood elsewhere in the file.
_MOST_ADDED = 30
_TELLING = 4


class _Option(NamedTuple):
    fit: Fit
    has_stayed: bool
    """Whether it is in the file and the symbol that the range was in."""
    is_credible: bool
    is_certain: bool

    @property
    def rank(self) -> float:
        return self.fit.kept + _STAYING * self.has_stayed + _LEAD * sum(self.fit.sides)


class _FewFiles:
    """Lists only some of the files, so that a range depends on no more of them than one line does."""

    def __init__(self, files: Files, paths: Collection[RepoPath]) -> None:
        self._files, self._paths = files, paths

    def paths(self) -> Collection[RepoPath]:
        return self._paths

    def __getattr__(self, name: str) -> Any:
        return getattr(self._files, name)


def follow_old_text(resolver: Resolver, anchor: Anchor, origin: Origin, profile: RangeProfile) -> Placed:
    """Places a range whose profile is from `origin.source`. The caller judges its freshness."""
    old, files = origin.source, resolver.files
    assert old
    table = get_table(old, with_comments=True)

    def measure_distinction(index: int) -> float:
        row = profile.own[index]
        return weigh_row(row) * table.sum_rarity(set(row.words)) / max(1, table.counts[row.key]) ** 2

    @cache
    def place_row(by: Resolver, index: int) -> Placed:
        line = profile.own[index].line
        probe = replace(capture_line(old, line), path=anchor.path, commit=anchor.commit, twin_files=anchor.twin_files)
        return by.place(probe, replace(origin, line=line))

    ranked = sorted((at for at, row in enumerate(profile.own) if row.words), key=measure_distinction, reverse=True)
    lead = place_row(resolver, ranked[0])
    sources = _list_searched(files, anchor, lead)
    nearby = Resolver(cast(Files, _FewFiles(files, [source.path for source in sources])), Vocabulary())
    surviving = (
        at for at in ranked[_SOUGHT_ROWS:] if any(profile.own[at].key in get_rows(one).keys for one in sources)
    )
    options = []
    for index in dict.fromkeys([*ranked[:_SOUGHT_ROWS], *islice(surviving, _SOUGHT_ROWS), min(ranked)]):
        placed = lead if index == ranked[0] else place_row(nearby, index)
        if option := _grow(files, anchor, profile, index, placed, profile.own[index].scope):
            options.append(option)
            if option.fit.kept >= _ENOUGH:
                break
    if best := max((option for option in options if option.is_credible), key=lambda option: option.rank, default=None):
        fit = best.fit
        if not math.isclose(fit.kept, 1) or fit.last - fit.first > 2 * len(profile.own):
            for index in (min(ranked), max(ranked)):
                fit = _correct_end(fit, profile, old, index, index == min(ranked), place_row(nearby, index))
        options = [best._replace(fit=fit, is_certain=best.is_certain and fit == best.fit)]
    return _choose(files, anchor, lead, options, profile.own[ranked[0]].scope, "by comparing with the old text")


def follow_clues(resolver: Resolver, anchor: Anchor, origin: Origin, profile: RangeProfile) -> Placed:
    """Places a range whose old text is not at hand. The caller judges its freshness."""
    files, lead = resolver.files, resolver.place(anchor, origin)
    scope = profile_anchor(anchor, origin, files.source(anchor.path)).scope
    index = (profile.find_like_row(anchor) or 0) if is_rewritten(anchor) else 0
    options = [option] if (option := _grow(files, anchor, profile, index, lead, scope)) else []
    if is_rewritten(anchor):
        # Someone may have chosen this line, so the range starts there or nowhere.
        options = [option._replace(fit=replace(option.fit, first=lead.line or 0)) for option in options]
    elif not option or option.fit.kept < _ENOUGH:
        fits = [fit for source in _list_searched(files, anchor, lead) for fit in find_fits(profile, source)]
        home = files.source(anchor.path)
        search = LineSearch(anchor, profile_anchor(anchor, origin, home), origin, home, files.kind)
        fits = [fit for fit in fits if not search.is_copy_of_original(fit.source, find_scope(fit.source, fit.first))]
        options += (_judge_alone(anchor, profile, fit, fits, scope) for fit in fits)
    return _choose(files, anchor, lead, options, scope, "by its stored context")


def find_fits(profile: RangeProfile, source: Source) -> Iterator[Fit]:
    """Yields the lines around each place where one of the range's most telling rows stands unchanged."""
    rows, found = get_rows(source), list[Fit]()
    beside = {row.words for row in (*profile.before, *profile.after)}
    telling = [index for index, row in enumerate(profile.own) if weigh_row(row) and row.words not in beside]
    for index in sorted(telling, key=lambda at: -weigh_row(profile.own[at]))[: 2 * _SOUGHT_ROWS]:
        position = -1
        for _ in range(_OCCURRENCES):
            if (position := rows.stream.find(profile.own[index].words, position + 1)) < 0:
                break
            line = rows.all[rows.index_at_word(position)].line
            if not any(fit.first <= line <= fit.last for fit in found):
                found.append(fit_range(profile, index, source, line))
                yield found[-1]


def measure_rivals(profile: RangeProfile, source: Source, first: int, last: int) -> tuple[float, float]:
    """Returns how much of the range on these lines other code matches, as `RangeProfile.rivals`."""
    rows = get_rows(source)
    scope = rows.all[rows.index_at_line(first)].scope
    others = [fit for fit in find_fits(profile, source) if fit.last < first or fit.first > last]
    near = max((fit.kept for fit in others if scope in fit.scopes), default=0.0)
    return near, max((fit.kept for fit in others), default=0.0)


def _list_searched(files: Files, anchor: Anchor, lead: Placed) -> list[Source]:
    paths = dict.fromkeys([anchor.path, lead.path, *(pick_best_files(lead.shortlist) if lead.shortlist else ())])
    return [source for path in paths if (source := files.source(path))]


def _grow(
    files: Files, anchor: Anchor, profile: RangeProfile, index: int, placed: Placed, scope: object
) -> _Option | None:
    """Returns the range around the line where the resolver placed one of its rows."""
    if placed.placement != "line" or not placed.line or not (source := files.source(placed.path)):
        return None
    rows = get_rows(source)
    at = rows.index_at_line(placed.line)
    # A row of punctuation is placed by the words after it.
    while index < len(profile.own) and at < len(rows.all) and not weigh_row(profile.own[index]):
        index, at = index + 1, at + 1
    if index == len(profile.own) or at == len(rows.all):
        return None
    fit = fit_range(profile, index, source, rows.all[at].line)
    has_stayed, is_beside = placed.path == anchor.path and scope in fit.scopes, max(fit.sides) >= _BESIDE
    is_credible = (
        fit.kept >= _MOST
        or (is_beside and (has_stayed or fit.kept >= _SOME))
        or (has_stayed and placed.is_certain and (scope is not None or fit.kept >= _SOME))
    )
    return _Option(fit, has_stayed, is_credible, placed.is_certain and fit.kept >= _MOST and not fit.is_guess)


def _correct_end(fit: Fit, profile: RangeProfile, old: Source, index: int, is_start: bool, placed: Placed) -> Fit:
    """Moves an end to where the resolver finds its row, which it can tell across more new code than a match can."""
    if placed.placement != "line" or placed.path != fit.source.path or not placed.line:
        return fit
    other = fit_range(profile, index, fit.source, placed.line)
    moved = replace(fit, first=other.first) if is_start else replace(fit, last=other.last)
    if moved.first > moved.last:
        return fit
    rows, table, own = get_rows(fit.source), get_table(old, with_comments=True), {row.key for row in profile.own}
    was, now = (set(rows.all[rows.index_at_line(one.first) : rows.index_at_line(one.last + 1)]) for one in (fit, moved))
    strangers = [row for row in was ^ now if row.words and row.key not in own]
    if now < was:
        # Rows of the range that only changed places stay in it.
        return moved if len(strangers) > max(len(was - now) / 2, _SOUGHT_ROWS) else fit
    # An end that has passed code which stood elsewhere has left the range.
    has_left = any(table.counts[row.key] == 1 and weigh_row(row) >= _TELLING for row in strangers)
    return fit if has_left or len(strangers) > _MOST_ADDED else moved


def _judge_alone(anchor: Anchor, profile: RangeProfile, fit: Fit, fits: list[Fit], scope: object) -> _Option:
    """Judges lines that the resolver has not vouched for."""
    path = fit.source.path
    has_stayed = path == anchor.path and scope in fit.scopes
    is_new = fit.kept >= profile.rivals[not has_stayed] + _LEAD
    if has_stayed:
        is_likely = max(fit.sides) >= _BESIDE or fit.kept >= _ENOUGH
        return _Option(fit, True, min(fit.sides) >= _BESIDE or (is_new and is_likely), False)
    apart = (one for one in fits if one.source is not fit.source or one.last < fit.first or one.first > fit.last)
    is_clear = fit.kept >= max(_ENOUGH, *(one.kept + _LEAD for one in apart), 0) and fit.weight >= _DISTINCT
    is_twin = path != anchor.path and (
        hash_file_name(path, anchor.path) in anchor.twin_files or is_among_copies(anchor.path, path)
    )
    return _Option(fit, False, is_new and is_clear and not is_twin, False)


def _choose(files: Files, anchor: Anchor, lead: Placed, options: list[_Option], scope: object, means: str) -> Placed:
    """Returns the best credible option. Failing that, the range is gone, as a deleted line is."""
    options.sort(key=lambda option: -option.rank)
    if best := next((option for option in options if option.is_credible), None):
        fit = best.fit
        how = "the same lines" if math.isclose(fit.kept, 1) else f"lines that keep {min(fit.kept, 0.99):.0%} of it"
        how += f", moved from {anchor.path}" * (fit.source.path != anchor.path) + f", found {means}"
        placed = place_on_lines(
            fit.source, fit.first, fit.last, how + "; an end is a guess" * fit.is_guess, best.is_certain
        )
        return replace(placed, looked_elsewhere=lead.looked_elsewhere, shortlist=lead.shortlist)
    offered = (_make_candidate(option.fit) for option in options if option.fit.kept >= _SOME)
    candidates = tuple(dict.fromkeys([*offered, *lead.candidates]))[:_OFFERED]
    if lead.placement != "line":
        return replace(lead, candidates=candidates)
    how = "too little of the range is left to be sure of"
    gone = replace(lead, path=anchor.path, freshness="unknown", is_certain=False, candidates=candidates)
    home = files.source(anchor.path)
    if home and isinstance(scope, str) and len(symbols := home.outline.find_exact(scope)) == 1:
        how += f", so the note is shown on {scope}, which held it"
        return replace(gone, line=symbols[0].line, symbol=scope, placement="symbol", how=how)
    return replace(gone, line=None, symbol=anchor.symbol, placement="lost", how=how)


def place_on_lines(source: Source, first: int, last: int, how: str, is_certain: bool) -> Placed:
    name = source.outline.name_at(first)
    return Placed(source.path, first, name, end_line=last, placement="line", how=how, is_certain=is_certain)


def _make_candidate(fit: Fit) -> Candidate:
    name = fit.source.outline.name_at(fit.first)
    return Candidate(fit.source.path, fit.first, name, cut_snippet(fit.source.line(fit.first)))
