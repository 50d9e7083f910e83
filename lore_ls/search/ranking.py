"""Ranks the records of several corpora: a shortlist is taken from each, and all of them are scored together."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from heapq import nlargest
from typing import NamedTuple, Protocol

from lore_ls.errors import LoreError
from lore_ls.search.corpus import Corpus, ShortlistEntry
from lore_ls.search.documents import Document
from lore_ls.search.keywords import Keywords, compute_idf
from lore_ls.search.periods import Period, parse_period
from lore_ls.search.query import Query

# How many records each corpus offers, by keywords and again by similarity. More is slower and finds little more.
_SHORTLIST_SIZE = 40
# What a similarity of 1 adds, where a record that has all of the query's words scores about 1.
_SEMANTIC_WEIGHT = 2.0
# A record with none of the words is a hit from this similarity on.
_MIN_SIMILARITY = 0.15
# A date counts as this many words of the same IDF. People are seldom wrong about it.
_PERIOD_WORDS = 2
_RELAXED_REMARK = "Nothing has the quoted phrase or meets the AND, so these were taken as plain words"


Similarities = Mapping[Corpus, Mapping[int, float]]
"""Semantic similarity by corpus and record number, from about 0 for an unrelated record to 1."""


class Embedder(Protocol):
    """An embedding model. Its methods raise `LoreError` if it fails."""

    @property
    def key(self) -> str:
        """The model's identity. Vectors compare only if they were made under the same key."""

    def embed(self, documents: Sequence[Document]) -> list[bytes]: ...

    def compare_query(self, corpora: Sequence[Corpus], text: str, idfs: Mapping[str, float]) -> Similarities: ...

    def compare_document(self, corpora: Sequence[Corpus], document: Document) -> Similarities: ...


class RankedRecord(NamedTuple):
    corpus: Corpus
    number: int
    score: float
    """Higher is better. Scores compare only within one query."""


@dataclass(frozen=True)
class Ranking:
    matches: Sequence[RankedRecord]
    totals: Mapping[Corpus, int]
    """How many records of each corpus matched, those beyond the limit included."""
    remarks: tuple[str, ...] = ()
    """How the search differed from what was asked for."""


def rank(corpora: Sequence[Corpus], query: Query, limit: int, today: date, embedder: Embedder | None = None) -> Ranking:
    """Ranks records by keywords, date and, with an embedder, similarity. Relaxes a query that finds nothing."""
    keywords = Keywords(query, corpora)
    try:
        similarities = embedder.compare_query(corpora, query.text, keywords.idfs) if embedder and query.words else {}
    except LoreError as error:
        ranking = rank(corpora, query, limit, today)
        return replace(ranking, remarks=(format_fallback_remark(error), *ranking.remarks))
    period = parse_period(query.text, today)
    ranking = _rank_shortlists(corpora, keywords, query.required, period, similarities, limit)
    if any(ranking.totals.values()) or (query.required and query.is_strict):
        return ranking
    if query.required:
        # The quotes or the AND may belong to a pasted message.
        relaxed = _rank_shortlists(corpora, keywords, None, period, similarities, limit)
        return replace(relaxed, remarks=(_RELAXED_REMARK,))
    # The middle of a word, or punctuation alone, is found as a substring.
    found = {corpus: corpus.find_substring(query.text) if len(query.text.split()) == 1 else [] for corpus in corpora}
    matches = [RankedRecord(corpus, number, 1) for corpus, numbers in found.items() for number in numbers[:limit]]
    return Ranking(matches[:limit], {corpus: len(numbers) for corpus, numbers in found.items()})


def format_fallback_remark(error: LoreError) -> str:
    return f"Searched by keywords only: {error}"


def _rank_shortlists(
    corpora: Sequence[Corpus],
    keywords: Keywords,
    required: str | None,
    period: Period | None,
    similarities: Similarities,
    limit: int,
) -> Ranking:
    offered: list[tuple[Corpus, ShortlistEntry]] = []
    totals = {}
    for corpus in corpora:
        by_number = similarities.get(corpus, {})
        numbers, totals[corpus] = _build_shortlist(corpus, keywords, required, period, by_number, limit)
        offered += [(corpus, candidate) for candidate in corpus.load_entries(sorted(numbers))]
    offered.sort(key=lambda pair: pair[1].name)
    offered.sort(key=lambda pair: pair[1].time, reverse=True)
    candidates = [candidate for _, candidate in offered]
    nearness = [_nearness(period, candidate.time) for candidate in candidates]
    period_weight = 2 * _PERIOD_WORDS * compute_idf(sum(nearness), keywords.total)
    semantic_scores = [similarities.get(corpus, {}).get(candidate.number) for corpus, candidate in offered]
    # A record that waits to be embedded is neither favoured nor held back.
    known = [similarity for similarity in semantic_scores if similarity is not None]
    average = sum(known) / max(1, len(known))
    matches = []
    for (corpus, candidate), keyword_score, near, similarity in zip(
        offered, keywords.score_all(candidates), nearness, semantic_scores, strict=True
    ):
        score = (keyword_score + period_weight * near) / keywords.ideal_score
        score += _SEMANTIC_WEIGHT * max(0, average if similarity is None else similarity)
        matches.append(RankedRecord(corpus, candidate.number, round(score * candidate.boost, 9)))
    matches.sort(key=lambda match: -match.score)
    return Ranking(matches[:limit], totals)


def _build_shortlist(
    corpus: Corpus,
    keywords: Keywords,
    required: str | None,
    period: Period | None,
    similarities: Mapping[int, float],
    limit: int,
) -> tuple[set[int], int]:
    """Returns the numbers of the records to score, and how many match in all."""
    size = max(_SHORTLIST_SIZE, limit)
    match, rarest = keywords.match, keywords.match_rarest(size)
    if required:
        # The optional words must rank the records without being required.
        match = f"({required}) AND ({required} OR {match})" if match else required
        rarest = rarest and f"({required}) AND ({rarest})"
    best = set(corpus.find_best(rarest, size)) if rarest and rarest != match else set()
    if match and len(best) < size:
        best.update(corpus.find_best(match, size))
    total = corpus.count(match) if match and len(best) >= size else len(best)
    if total > size and (full := keywords.match_all(size)):
        # SQLite gives no weight at all to a word that half of the records have.
        full = f"({required}) AND {full}" if required else full
        few = corpus.find_any(full, size + 1)
        best.update(few if len(few) <= size else corpus.find_best(full, size))
    further: set[int] = set()
    if period and (further := corpus.find_in_period(period, required)):
        best.update(corpus.find_best(match, size, period) if match else (), corpus.find_best(required, size, period))
    if close := {number for number, similarity in similarities.items() if similarity >= _MIN_SIMILARITY}:
        close &= corpus.find(required)
        best.update(nlargest(size, close, key=similarities.__getitem__))
        further |= close
    return best, total + len(further - corpus.find(match) if further and match else further)


def _nearness(period: Period | None, time: str) -> float:
    if period:
        with suppress(ValueError):
            return period.nearness(date.fromisoformat(time[:10]))
    return 0
