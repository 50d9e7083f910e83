"""Pairs the matches of a rule before a change with those after it. A match that is left over was added.

Two matches are the same if their code is, however it is laid out and wherever it stands, or if one is the other edited
in its place. Each old match accounts for one new one, so a copy is new. Text is compared as hashed words.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import product
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

from lore_ls.anchor.model import Files
from lore_ls.anchor.words import hash_words
from lore_ls.index.rule_matches import Hit, Matcher
from lore_ls.rules.matching import Match
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath

_ALLOW = re.compile(r"lore-ls:\s*allow\b.*", re.IGNORECASE)
# How much is kept on each side of a match. It must hold the rest of a line that a formatter has wrapped.
_LINES, _WORDS, _CHARACTERS = 20, 40, 400
# So few words on each side of a line tell its place from the next but one.
_NEAR = 4


class Trace(NamedTuple):
    """What tells a match from the others. The hook stores it as a JSON array, so the order is fixed."""

    path: RepoPath
    symbol: str | None
    above: str
    left: str
    """The words before it on its line."""
    own: str
    right: str
    below: str
    is_bare_header: bool
    """Whether it is a whole line such as `except Exception:`, which says nothing of which block it opens."""
    is_unmatched_home: bool = False
    """Whether its symbol or file is missing on the other side of the change, as after a rename."""

    @property
    def before(self) -> str:
        return self.above + self.left

    @property
    def after(self) -> str:
        return self.right + self.below

    @property
    def home(self) -> Hashable:
        return None if self.is_unmatched_home else self.path, self.symbol

    @property
    def exact(self) -> Hashable:
        return self.home, self.before[-_WORDS:], self.own, self.after[:_WORDS]


def pair_hits(old: Sequence[Hit], before: Matcher, new: Sequence[Hit], after: Matcher) -> dict[Hit, Hit]:
    """Returns the old match that each new one is, if it is any."""
    if not (old and new):
        return {}
    olds = [_trace_against(hit, before, after) for hit in old]
    news = [_trace_against(hit, after, before) for hit in new]
    return {new[now]: old[was] for now, was in _pair(olds, news).items()}


def pair_with_remembered(old: Sequence[Trace], new: Sequence[Trace], today: Files) -> dict[int, int]:
    """Returns the index of the old match that each new one is, by its index, when the old text is gone."""
    homes = {(one.path, one.symbol) for one in old}
    news = [one._replace(is_unmatched_home=(one.path, one.symbol) not in homes) for one in new]
    return _pair([_mark_home(one, today) for one in old], news) if new else {}


def _pair(old: Sequence[Trace], new: Sequence[Trace]) -> dict[int, int]:
    olds, news = dict(enumerate(old)), dict(enumerate(new))
    pairs: dict[int, int] = {}

    def join(was: int, now: int) -> None:
        pairs[now] = was
        del olds[was], news[now]

    def join_best(candidates: Iterable[tuple[int, int]]) -> None:
        scored = [(-score, was, now) for was, now in candidates if (score := _score(olds[was], news[now]))]
        for _, was, now in sorted(scored):
            if was in olds and now in news:
                join(was, now)

    # Nearly all matches are untouched, and this finds their pairs without comparing each with each.
    untouched = defaultdict(list)
    for was, one in reversed(olds.items()):
        untouched[one.exact].append(was)
    for now, one in list(news.items()):
        if same := untouched[one.exact]:
            join(same.pop(), now)
    homes = defaultdict(list)
    for was, one in olds.items():
        homes[one.home].append(was)
    join_best([(was, now) for now, one in news.items() for was in homes[one.home]])
    join_best(product(olds, news))
    return pairs


def trace(path: RepoPath, match: Match, files: Files) -> Trace:
    source, (line, column, end_line, end_column, _) = files.source(path) or Source(path, ""), match
    symbol = source.outline.symbol_at(line)
    first, last = source.line(line), source.line(end_line)
    inner = "\n".join(source.lines[line - 1 : end_line])
    left, right = first[max(0, column - _CHARACTERS) : column], _ALLOW.sub("", last[end_column:][:_CHARACTERS])
    above = (one[-_CHARACTERS:] for one in source.lines[max(0, line - 1 - _LINES) : line - 1])
    below = (one[:_CHARACTERS] for one in source.lines[end_line : end_line + _LINES])
    return Trace(
        path,
        symbol.qualified if symbol else None,
        _hash("\n".join(above))[-_WORDS:],
        _hash(left),
        _hash(inner[column : len(inner) - len(last) + end_column]),
        _hash(right),
        _hash("\n".join(below))[:_WORDS],
        not _hash(left + " " + right) and _ALLOW.sub("", last).rstrip("#/ ").endswith((":", "{")),
    )


def _trace_against(hit: Hit, own: Matcher, other: Matcher) -> Trace:
    """Returns the trace, as it stands to the other side of the change. The first time, that parses both texts."""
    name = f"trace {hit.match[:4]} {other.files.version(hit.path)}"
    fields = own.remember(hit.path, name, lambda: _mark_home(trace(hit.path, hit.match, own.files), other.files))
    return Trace._make(fields or ())


def _mark_home(one: Trace, other: Files) -> Trace:
    there = other.source(one.path)
    return one._replace(is_unmatched_home=not there or bool(one.symbol and not there.outline.find_exact(one.symbol)))


def _hash(text: str) -> str:
    return hash_words(_ALLOW.sub("", text))


def _score(old: Trace, new: Trace) -> float:
    """Returns how alike two matches are, or 0 if they are not the same one."""
    is_same_file, are_unmatched = old.path == new.path, old.is_unmatched_home and new.is_unmatched_home
    is_same_name = (old.symbol or "").rpartition(".")[2] == (new.symbol or "").rpartition(".")[2]
    is_home = (is_same_file and old.symbol == new.symbol) or (
        are_unmatched and (is_same_file or (is_same_name and old.symbol is not None))
    )
    is_same_code = old.own == new.own and _is_within(old, new) and _is_within(new, old)
    up = Indel.normalized_similarity(old.above[-_NEAR:], new.above[-_NEAR:])
    down = Indel.normalized_similarity(old.below[:_NEAR], new.below[:_NEAR])
    rest = Indel.normalized_similarity(old.left + old.right, new.left + new.right)
    nearer, farther, is_long = max(up, down), min(up, down), len(old.left + old.right) >= _NEAR
    if is_same_code and old.is_bare_header:
        is_same = nearer >= 0.5 if is_home else nearer >= 0.75 and farther >= 0.5
    elif is_same_code:
        is_same = True
    elif is_home:
        keeps_a_side = (up == 1 and bool(old.above)) or (down == 1 and bool(old.below))
        is_same = keeps_a_side or farther >= 0.5 or (rest >= 0.5 and nearer >= 0.75) or (is_long and rest >= 0.7)
        is_same = is_same or _keeps_its_line(old, new)
    else:
        keeps_both_sides = farther == 1 and len(old.above[-_NEAR:] + old.below[:_NEAR]) == 2 * _NEAR
        is_same = keeps_both_sides or (rest >= 0.5 and farther >= 0.75) or (is_long and rest >= 0.75 and nearer >= 0.5)
    if not is_same:
        return 0
    wide = Indel.normalized_similarity(old.before + old.after, new.before + new.after)
    return 2 * is_home + is_same_code + is_same_file + up + down + rest + wide


def _keeps_its_line(old: Trace, new: Trace) -> bool:
    """Whether most of the old line still stands right around the match, as in a condition that has grown."""
    kept = Postfix.similarity(old.left, new.before) + Prefix.similarity(old.right, new.after)
    return kept >= max(2, len(old.left + old.right) / 2)


def _is_within(line: Trace, around: Trace) -> bool:
    """Whether the words of one match's line stand around the other match too, on its line or on those beside it."""
    return around.before.endswith(line.left) and around.after.startswith(line.right)
