"""What a file's text says for and against a spot being the subject. `weights.py` says how much each kind counts."""

import heapq
import math
from typing import NamedTuple

from rapidfuzz.distance import Indel, LCSseq, Prefix

from lore_ls.anchor.rows import Rows, key_of
from lore_ls.anchor.spots import Spot, spots_for
from lore_ls.anchor.subject import CONTEXT_WORDS, Subject, role_at, scope_at
from lore_ls.anchor.words import overlap, pieces
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.source import Source

Evidence = dict[str, float]
"""Each value lies between 0 and 1, or for a lead between -1 and 1."""

# Context is compared at three distances: about the next line, the next few, and the next dozen.
_NEAR, _MIDDLE, _FAR = 5, 16, CONTEXT_WORDS
# A line of so many words, or of so many rare ones, says all that a line can say for itself.
_TELLING_WORDS = 8
_TELLING_RARE_WORDS = 3
# Two lines that both stand at the start or end of their file agree on that side, but less than on real words.
_AT_THE_EDGE = 0.5

# How alike two lines are in their settings, whatever else is known. It ranks spots; it does not decide.
_LIKENESS = {
    "like pieces": 4.0,
    "like words": 2.0,
    "same text": 1.0,
    "near": 3.0,
    "middle on one side": 2.0,
    "unbroken": 3.0,
    "far": 2.0,
    "like path": 2.5,
    "like body": 1.0,
    "declares a like body": 6.0,
    "its scope is elsewhere": -1.0,
    "part of a line": -1.0,
    "other role": -1.0,
}


class Scored(NamedTuple):
    likeness: float
    spot: Spot
    evidence: Evidence


def likeliest(subject: Subject, source: Source, rows: Rows, count: int) -> list[Scored]:
    """The spots that are most like the subject, at most one in a row."""
    witness = _Features(subject, source, rows)
    best: dict[int, Scored] = {}
    for spot in heapq.nlargest(2 * count, sorted(set(spots_for(subject, source, rows))), key=witness.glance):
        evidence = witness.about(spot)
        likeness = weighed(evidence, _LIKENESS)
        if spot.row not in best or likeness > best[spot.row].likeness:
            best[spot.row] = Scored(likeness, spot, evidence)
    for hearing in best.values():
        others = (other.evidence["like letters"] for other in best.values() if other is not hearing)
        hearing.evidence["stands out"] = max(0.0, hearing.evidence["like letters"] - max(others, default=0))
        hearing.evidence["a part, though a whole line fits"] = hearing.spot.is_part and any(
            not other.spot.is_part and other.evidence["like words"] == 1 and other.evidence["same scope"]
            for other in best.values()
        )
    return heapq.nlargest(count, best.values(), key=lambda hearing: hearing.likeness)


def weighed(evidence: Evidence, weights: dict[str, float]) -> float:
    return sum(weight * evidence.get(kind, 0) for kind, weight in weights.items())


class _Features:
    def __init__(self, subject: Subject, source: Source, rows: Rows) -> None:
        self._subject, self._source, self._rows = subject, source, rows
        self._length = min(1.0, len(subject.words) / _TELLING_WORDS)
        self._close = subject.before[-_MIDDLE:], subject.after[:_MIDDLE]
        self._by_scope: dict[Symbol | None, Evidence] = {}
        self._like_paths: dict[Symbol | None, float] = {}

    def glance(self, spot: Spot) -> float:
        """A quick likeness, to choose the spots that get a full hearing."""
        stream, reach = self._rows.stream, _MIDDLE + _MIDDLE // 2
        context = LCSseq.similarity(self._close[0], stream[max(0, spot.start - reach) : spot.start])
        context += LCSseq.similarity(self._close[1], stream[spot.end : spot.end + reach])
        letters = Indel.normalized_similarity(self._subject.key, key_of(spot.text))
        scope = self._like_path(scope_at(self._source, self._rows.lines[spot.row]))
        return letters + context / (2 * _MIDDLE) + 0.4 * scope - 0.1 * spot.is_part

    def about(self, spot: Spot) -> Evidence:
        subject, line = self._subject, self._rows.lines[spot.row]
        scope = scope_at(self._source, line)
        if scope not in self._by_scope:
            self._by_scope[scope] = self._of_scope(scope)
        evidence = self._of_text(spot) | self._of_context(spot) | self._by_scope[scope]
        declares = not subject.is_words and role_at(self._source, line) == "declaration"
        is_first_in_block = self._rows.indent(spot.row - 1) < self._rows.indent(spot.row)
        at_home = max(
            evidence["same scope"],
            evidence["same name"],
            evidence["like rest of body"],
            evidence["both outside any scope"],
        )
        return evidence | {
            "a consistent rename": self._is_rename(spot),
            "other role": declares != (subject.role == "declaration"),
            "declares a like body": evidence["like body"] * (declares and subject.role == "declaration"),
            "edited among strangers": (1 - evidence["like pieces"]) * (1 - evidence.get("near on one side", 1)),
            "a stranger's short line": evidence["same text"] * (1 - self._length) * (1 - at_home),
            "a short line under another header": (1 - self._length)
            * is_first_in_block
            * (1 - evidence.get("near before", 1)),
        }

    def _is_rename(self, spot: Spot) -> bool:
        """Whether the line differs only in names that were replaced around it too."""
        subject, stream = self._subject, self._rows.stream
        its_words = stream[spot.start : spot.end]
        if len(its_words) != len(subject.words):
            return False
        swaps = {pair for pair in zip(subject.words, its_words, strict=True) if pair[0] != pair[1]}
        was = "".join(self._close)
        now = stream[max(0, spot.start - _MIDDLE) : spot.start] + stream[spot.end : spot.end + _MIDDLE]
        is_replaced = (old in was and new in now and old not in now and new not in was for old, new in swaps)
        return 0 < 2 * len(swaps) <= len(its_words) and all(is_replaced)

    def _of_text(self, spot: Spot) -> Evidence:
        subject, rows, key = self._subject, self._rows, key_of(spot.text)
        its_words, its_pieces = rows.stream[spot.start : spot.end], pieces(spot.text)
        is_same = key == subject.key or (spot.is_part and its_words == subject.words)
        shared = LCSseq.similarity(subject.pieces, its_pieces)
        ours, theirs = set(subject.words), set(its_words)
        return {
            "same text": is_same,
            "like letters": 1.0 if is_same else Indel.normalized_similarity(subject.key, key),
            "like words": Indel.normalized_similarity(subject.words, its_words),
            "like pieces": 1.0 if is_same else Indel.normalized_similarity(subject.pieces, its_pieces),
            "holds its pieces": shared / max(1, min(len(subject.pieces), len(its_pieces))),
            "keeps rare words": min(1.0, rows.rarity(ours & theirs) / _TELLING_RARE_WORDS),
            "loses rare words": min(1.0, rows.rarity(ours - theirs) / _TELLING_RARE_WORDS),
            "same first word": its_words[:1] == subject.words[:1],
            "length": self._length,
            "fewer copies": is_same and subject.copies > max(1, rows.counts[key]),
            "part of a line": spot.is_part,
            "part of a short line": spot.is_part * (1 - self._length),
        }

    def _of_context(self, spot: Spot) -> Evidence:
        stream, subject = self._rows.stream, self._subject
        if not subject.copies:
            return {}
        before, after = stream[max(0, spot.start - 2 * _FAR) : spot.start], stream[spot.end : spot.end + 2 * _FAR]
        sides = [(subject.before[::-1], before[::-1]), (subject.after, after)]
        near, middle, far = ([_share(old, new, size) for old, new in sides] for size in (_NEAR, _MIDDLE, _FAR))
        neighbours = set("".join(self._close))
        still_there = neighbours.intersection(before[-_FAR:] + after[:_FAR])
        return {
            "near": sum(near) / 2,
            "near before": near[0],
            "near on one side": max(near),
            "middle on one side": max(middle),
            "far": sum(far) / 2,
            "unbroken": sum(_unbroken(old, new) for old, new in sides) / 2,
            "neighbours in any order": len(still_there) / len(neighbours) if neighbours else _AT_THE_EDGE,
        }

    def _of_scope(self, scope: Symbol | None) -> Evidence:
        subject, rows, wanted = self._subject, self._rows, self._subject.scope
        is_same = bool(scope and wanted and f"{scope.qualified}.".startswith(f"{wanted}."))
        body = rows.words_of(rows.between(scope.start, scope.end)) if scope else ""
        return {
            # A note with only Lore's keys may simply not name its symbol.
            "both outside any scope": wanted is None and (scope is None or not subject.copies),
            "same scope": is_same,
            "like path": self._like_path(scope),
            "like body": overlap(subject.body, body, subject.sample_size),
            "like rest of body": overlap(subject.body, body, subject.sample_size, ignored=subject.words),
            "same name": bool(scope and wanted and f".{wanted}".endswith(f".{scope.name}")),
            "its scope is elsewhere": bool(wanted and not is_same and self._source.outline.find_exact(wanted)),
        }

    def _like_path(self, scope: Symbol | None) -> float:
        if scope not in self._like_paths:
            names = (self._subject.scope, scope.qualified if scope else None)
            ours, theirs = (pieces((name or "").replace(".", " ")) for name in names)
            self._like_paths[scope] = Indel.normalized_similarity(ours, theirs) if ours else 0.0
        return self._like_paths[scope]


def _share(old: str, new: str, size: int) -> float:
    """How much of the first `size` old words is in the new ones, in order, leaving room for half as many again."""
    if not old:
        return 0.0 if new else _AT_THE_EDGE
    return LCSseq.similarity(old[:size], new[: size + size // 2]) / min(size, len(old))


def _unbroken(old: str, new: str) -> float:
    """How far the two agree word for word. The first words count most."""
    return max(_AT_THE_EDGE * (old == new), math.log1p(Prefix.similarity(old, new)) / math.log1p(_FAR))
