"""One ranking of several corpora: each offers a shortlist, and all of those are scored together."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from heapq import nlargest
from typing import NamedTuple, Protocol

from lore_ls.errors import LoreError
from lore_ls.search.corpus import Corpus, Shortlisted
from lore_ls.search.documents import Document
from lore_ls.search.keywords import Keywords, rarity
from lore_ls.search.periods import Period, named_period
from lore_ls.search.query import Query

# How many records each corpus offers, by keywords and again by meaning. A longer list is slower and finds little more.
_SHORTLIST = 40
# What a likeness of 1 adds, where a record that has all of the query's words scores about 1.
_MEANING_WEIGHT = 2.0
# A record with none of the words is a hit from this likeness on.
_MIN_LIKENESS = 0.15
# A date counts as this many words that are as rare. People are seldom wrong about it.
_PERIOD_WORDS = 2
_LOOSENED = "Nothing has the quoted phrase or meets the AND, so these were taken as plain words"


Likenesses = Mapping[Corpus, Mapping[int, float]]
"""By record, from about 0 for an unrelated one to 1."""


class Embedder(Protocol):
    """An embedding model. Its methods raise `LoreError` if it fails."""

    @property
    def key(self) -> str:
        """Vectors compare only if they were made under the same key."""

    def vectors(self, documents: Sequence[Document]) -> list[bytes]: ...

    def like_query(self, corpora: Sequence[Corpus], text: str, rarities: Mapping[str, float]) -> Likenesses: ...

    def like_document(self, corpora: Sequence[Corpus], document: Document) -> Likenesses: ...


class Ranked(NamedTuple):
    corpus: Corpus
    number: int
    score: float
    """Higher is better. It compares hits of one query only."""


@dataclass(frozen=True)
class Ranking:
    matches: Sequence[Ranked]
    totals: Mapping[Corpus, int]
    """How many matched, those beyond the limit included."""
    remarks: tuple[str, ...] = ()
    """How the search differed from what was asked for."""


def rank(corpora: Sequence[Corpus], query: Query, limit: int, today: date, meaning: Embedder | None = None) -> Ranking:
    keywords = Keywords(query, corpora)
    try:
        alike = meaning.like_query(corpora, query.text, keywords.rarities) if meaning and query.words else {}
    except LoreError as error:
        ranking = rank(corpora, query, limit, today)
        return replace(ranking, remarks=(keywords_only(error), *ranking.remarks))
    period = named_period(query.text, today)
    ranking = _ranked(corpora, keywords, query.required, period, alike, limit)
    if any(ranking.totals.values()) or (query.required and query.is_strict):
        return ranking
    if query.required:
        # The quotes or the AND may belong to a pasted message.
        return replace(_ranked(corpora, keywords, None, period, alike, limit), remarks=(_LOOSENED,))
    # The middle of a word, or punctuation alone, is found as a substring.
    found = {corpus: corpus.containing(query.text) if len(query.text.split()) == 1 else [] for corpus in corpora}
    matches = [Ranked(corpus, number, 1) for corpus, numbers in found.items() for number in numbers[:limit]]
    return Ranking(matches[:limit], {corpus: len(numbers) for corpus, numbers in found.items()})


def keywords_only(error: LoreError) -> str:
    return f"Searched by keywords only: {error}"


def _ranked(
    corpora: Sequence[Corpus],
    keywords: Keywords,
    required: str | None,
    period: Period | None,
    alike: Likenesses,
    limit: int,
) -> Ranking:
    offered: list[tuple[Corpus, Shortlisted]] = []
    totals = {}
    for corpus in corpora:
        numbers, totals[corpus] = _shortlist(corpus, keywords, required, period, alike.get(corpus, {}), limit)
        offered += [(corpus, candidate) for candidate in corpus.candidates(sorted(numbers))]
    offered.sort(key=lambda pair: pair[1].name)
    offered.sort(key=lambda pair: pair[1].time, reverse=True)
    candidates = [candidate for _, candidate in offered]
    nearness = [_nearness(period, candidate.time) for candidate in candidates]
    period_worth = 2 * _PERIOD_WORDS * rarity(sum(nearness), keywords.total)
    likenesses = [alike.get(corpus, {}).get(candidate.number) for corpus, candidate in offered]
    # A record that waits to be embedded is neither favoured nor held back.
    known = [likeness for likeness in likenesses if likeness is not None]
    usual = sum(known) / max(1, len(known))
    matches = []
    for (corpus, candidate), by_words, near, likeness in zip(
        offered, keywords.scores(candidates), nearness, likenesses, strict=True
    ):
        score = (by_words + period_worth * near) / keywords.ideal
        score += _MEANING_WEIGHT * max(0, usual if likeness is None else likeness)
        matches.append(Ranked(corpus, candidate.number, round(score * candidate.boost, 9)))
    matches.sort(key=lambda match: -match.score)
    return Ranking(matches[:limit], totals)


def _shortlist(
    corpus: Corpus,
    keywords: Keywords,
    required: str | None,
    period: Period | None,
    alike: Mapping[int, float],
    limit: int,
) -> tuple[set[int], int]:
    """The records that are worth scoring, and how many match in all."""
    size = max(_SHORTLIST, limit)
    match, leading = keywords.match, keywords.leading_match(size)
    if required:
        # The loose words must rank the records without being required.
        match = f"({required}) AND ({required} OR {match})" if match else required
        leading = leading and f"({required}) AND ({leading})"
    best = set(corpus.best(leading, size)) if leading and leading != match else set()
    if match and len(best) < size:
        best.update(corpus.best(match, size))
    total = corpus.count(match) if match and len(best) >= size else len(best)
    if total > size and (full := keywords.full_match(size)):
        # SQLite gives no weight at all to a word that half of the records have.
        full = f"({required}) AND {full}" if required else full
        few = corpus.some(full, size + 1)
        best.update(few if len(few) <= size else corpus.best(full, size))
    further: set[int] = set()
    if period and (further := corpus.within(period, required)):
        best.update(corpus.best(match, size, period) if match else (), corpus.best(required, size, period))
    if close := {number for number, likeness in alike.items() if likeness >= _MIN_LIKENESS}:
        close &= corpus.matching(required)
        best.update(nlargest(size, close, key=alike.__getitem__))
        further |= close
    return best, total + len(further - corpus.matching(match) if further and match else further)


def _nearness(period: Period | None, time: str) -> float:
    if period:
        with suppress(ValueError):
            return period.nearness(date.fromisoformat(time[:10]))
    return 0
