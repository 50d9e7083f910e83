"""Computes the evidence, from one file's text, that a span is the noted line. `weights` says how much each counts."""

import heapq
import math
from typing import NamedTuple

from rapidfuzz.distance import Indel, LCSseq, Prefix

from lore_ls.anchor.line_profile import CONTEXT_WORDS, LineProfile, find_role, find_scope
from lore_ls.anchor.line_table import LineTable, to_key
from lore_ls.anchor.spans import WordSpan, find_spans
from lore_ls.anchor.words import estimate_overlap, hash_pieces
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.source import Source

Evidence = dict[str, float]
"""Features by name. Each lies between 0 and 1, except a lead, which lies between -1 and 1."""

# Context is compared at three distances: about the next line, the next few, and the next dozen.
_NEAR, _MIDDLE, _FAR = 5, 16, CONTEXT_WORDS
# A line with this many words, or this many rare ones, counts as fully distinctive.
_DISTINCT_WORDS = 8
_DISTINCT_RARE_WORDS = 3
# Two lines that both stand at the start or end of their file agree on that side, but less than on real words.
_AT_THE_EDGE = 0.5

# The weights of a span's likeness in text and context, whatever else is known. It only preselects the spans to score.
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


class ScoredSpan(NamedTuple):
    likeness: float
    span: WordSpan
    evidence: Evidence


def rank_spans(noted: LineProfile, source: Source, table: LineTable, count: int) -> list[ScoredSpan]:
    """Returns the `count` spans that are most like the noted line, at most one for each row."""
    features = _Features(noted, source, table)
    best: dict[int, ScoredSpan] = {}
    for span in heapq.nlargest(2 * count, sorted(set(find_spans(noted, source, table))), key=features.estimate):
        evidence = features.compute(span)
        likeness = weigh(evidence, _LIKENESS)
        if span.row not in best or likeness > best[span.row].likeness:
            best[span.row] = ScoredSpan(likeness, span, evidence)
    for scored in best.values():
        others = (other.evidence["like letters"] for other in best.values() if other is not scored)
        scored.evidence["stands out"] = max(0.0, scored.evidence["like letters"] - max(others, default=0))
        scored.evidence["a part, though a whole line fits"] = scored.span.is_part and any(
            not other.span.is_part and other.evidence["like words"] == 1 and other.evidence["same scope"]
            for other in best.values()
        )
    return heapq.nlargest(count, best.values(), key=lambda scored: scored.likeness)


def weigh(evidence: Evidence, weights: dict[str, float]) -> float:
    return sum(weight * evidence.get(kind, 0) for kind, weight in weights.items())


class _Features:
    def __init__(self, noted: LineProfile, source: Source, table: LineTable) -> None:
        self._noted, self._source, self._table = noted, source, table
        self._length = min(1.0, len(noted.words) / _DISTINCT_WORDS)
        self._rarity = table.sum_rarity(set(noted.words))
        self._close = noted.before[-_MIDDLE:], noted.after[:_MIDDLE]
        self._by_scope: dict[Symbol | None, Evidence] = {}
        self._by_path: dict[Symbol | None, float] = {}

    def estimate(self, span: WordSpan) -> float:
        """Estimates the likeness cheaply, to choose the spans whose full evidence is computed."""
        stream, reach = self._table.stream, _MIDDLE + _MIDDLE // 2
        context = LCSseq.similarity(self._close[0], stream[max(0, span.start - reach) : span.start])
        context += LCSseq.similarity(self._close[1], stream[span.end : span.end + reach])
        letters = Indel.normalized_similarity(self._noted.key, to_key(span.text))
        scope = self._compare_path(find_scope(self._source, self._table.lines[span.row]))
        return letters + context / (2 * _MIDDLE) + 0.4 * scope - 0.1 * span.is_part

    def compute(self, span: WordSpan) -> Evidence:
        noted, line = self._noted, self._table.lines[span.row]
        scope = find_scope(self._source, line)
        if scope not in self._by_scope:
            self._by_scope[scope] = self._compare_scope(scope)
        evidence = self._compare_text(span) | self._compare_context(span) | self._by_scope[scope]
        declares = not noted.is_words and find_role(self._source, line) == "declaration"
        is_first_in_block = self._table.indent(span.row - 1) < self._table.indent(span.row)
        signs_of_scope = ("same scope", "same name", "like rest of body", "both outside any scope")
        at_home = max(evidence[kind] for kind in signs_of_scope)
        return evidence | {
            "a consistent rename": self._is_rename(span),
            "nearly the same, in its scope": evidence["like letters"] ** 4 * evidence["same scope"],
            "long and nearly the same": evidence["like pieces"] ** 4 * self._length,
            "other role": declares != (noted.role == "declaration"),
            "declares a like body": evidence["like body"] * (declares and noted.role == "declaration"),
            "edited among strangers": (1 - evidence["like pieces"]) * (1 - evidence.get("near on one side", 1)),
            "a stranger's short line": evidence["same text"] * (1 - self._length) * (1 - at_home),
            "a short line under another header": (1 - self._length)
            * is_first_in_block
            * (1 - evidence.get("near before", 1)),
        }

    def _is_rename(self, span: WordSpan) -> bool:
        """Whether the line differs only in names that were replaced around it too."""
        noted, stream = self._noted, self._table.stream
        its_words = stream[span.start : span.end]
        if len(its_words) != len(noted.words):
            return False
        swaps = {pair for pair in zip(noted.words, its_words, strict=True) if pair[0] != pair[1]}
        was = "".join(self._close)
        now = stream[max(0, span.start - _MIDDLE) : span.start] + stream[span.end : span.end + _MIDDLE]
        is_replaced = (old in was and new in now and old not in now and new not in was for old, new in swaps)
        return 0 < 2 * len(swaps) <= len(its_words) and all(is_replaced)

    def _compare_text(self, span: WordSpan) -> Evidence:
        noted, table, key = self._noted, self._table, to_key(span.text)
        its_words, its_pieces = table.stream[span.start : span.end], hash_pieces(span.text)
        is_same = key == noted.key or (span.is_part and its_words == noted.words)
        shared = LCSseq.similarity(noted.pieces, its_pieces)
        ours, theirs = set(noted.words), set(its_words)
        kept = table.sum_rarity(ours & theirs)
        return {
            "same text": is_same,
            "like letters": 1.0 if is_same else Indel.normalized_similarity(noted.key, key),
            "like words": Indel.normalized_similarity(noted.words, its_words),
            "like pieces": 1.0 if is_same else Indel.normalized_similarity(noted.pieces, its_pieces),
            "holds its pieces": shared / max(1, min(len(noted.pieces), len(its_pieces))),
            "keeps rare words": min(1.0, kept / _DISTINCT_RARE_WORDS),
            "loses rare words": min(1.0, table.sum_rarity(ours - theirs) / _DISTINCT_RARE_WORDS),
            "keeps its rarest": kept / (self._rarity or 1),
            "same first word": its_words[:1] == noted.words[:1],
            "length": self._length,
            "fewer copies": is_same and noted.copies > max(1, table.counts[key]),
            "part of a line": span.is_part,
            "part of a short line": span.is_part * (1 - self._length),
        }

    def _compare_context(self, span: WordSpan) -> Evidence:
        stream, noted = self._table.stream, self._noted
        if not noted.copies:
            return {}
        before, after = stream[max(0, span.start - 2 * _FAR) : span.start], stream[span.end : span.end + 2 * _FAR]
        sides = [(noted.before[::-1], before[::-1]), (noted.after, after)]
        near, middle, far = ([_compare_start(old, new, size) for old, new in sides] for size in (_NEAR, _MIDDLE, _FAR))
        neighbours = set("".join(self._close))
        still_there = neighbours.intersection(before[-_FAR:] + after[:_FAR])
        return {
            "near": sum(near) / 2,
            "near before": near[0],
            "near on one side": max(near),
            "middle on one side": max(middle),
            "far": sum(far) / 2,
            "unbroken": sum(_score_prefix(old, new) for old, new in sides) / 2,
            "neighbours in any order": len(still_there) / len(neighbours) if neighbours else _AT_THE_EDGE,
        }

    def _compare_scope(self, scope: Symbol | None) -> Evidence:
        noted, table, wanted = self._noted, self._table, self._noted.scope
        is_same = bool(scope and wanted and f"{scope.qualified}.".startswith(f"{wanted}."))
        body = table.words_in(scope)
        return {
            # A note with only Lore's keys may simply not name its symbol.
            "both outside any scope": wanted is None and (scope is None or not noted.copies),
            "same scope": is_same,
            "like path": self._compare_path(scope),
            "like body": estimate_overlap(noted.body, body, noted.sample_size),
            "like rest of body": estimate_overlap(noted.body, body, noted.sample_size, ignored=noted.words),
            "same name": bool(scope and wanted and f".{wanted}".endswith(f".{scope.name}")),
            "its scope is elsewhere": bool(wanted and not is_same and self._source.outline.find_exact(wanted)),
        }

    def _compare_path(self, scope: Symbol | None) -> float:
        if scope not in self._by_path:
            names = (self._noted.scope, scope.qualified if scope else None)
            ours, theirs = (hash_pieces((name or "").replace(".", " ")) for name in names)
            self._by_path[scope] = Indel.normalized_similarity(ours, theirs) if ours else 0.0
        return self._by_path[scope]


def _compare_start(old: str, new: str, size: int) -> float:
    """Returns the share of the first `size` old words that are, in order, among half as many new words again."""
    if not old:
        return 0.0 if new else _AT_THE_EDGE
    return LCSseq.similarity(old[:size], new[: size + size // 2]) / min(size, len(old))


def _score_prefix(old: str, new: str) -> float:
    """Scores the length of the common prefix, from 0 to 1. The first words count most."""
    return max(_AT_THE_EDGE * (old == new), math.log1p(Prefix.similarity(old, new)) / math.log1p(_FAR))
