"""Ranks the records of several corpora: a shortlist is taken from each, and all of them are scored together.

Any word of a query finds a record, so that a question works. A record that lacks some of the query is counted apart,
as a *partial* match. A query that is one name, which some record has, finds only the few others that come near it.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from heapq import nlargest
from typing import NamedTuple, Protocol

from lore_ls.errors import LoreError
from lore_ls.search.corpus import Corpus
from lore_ls.search.documents import Document
from lore_ls.search.keywords import ENOUGH_RECORDS, Keywords, compute_idf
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
_NEAREST_REMARK = "Nothing has exactly this name or word, so these are the nearest"
_INSIDE_REMARK = "Nothing has exactly this name or word; the matches have it within a longer one, or written apart"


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
    """How many records of each corpus were found, those beyond the limit included."""
    partial: Mapping[Corpus, int]
    """How many of those have only some of the query, or are only close in spelling or meaning."""
    remarks: tuple[str, ...] = ()
    """How the search differed from what was asked for."""


class _Shortlist(NamedTuple):
    numbers: set[int]
    """The records to score."""
    total: int
    partial: int
    leading: Collection[int] = ()
    """Those that come before all others, whatever their score."""


def rank(corpora: Sequence[Corpus], query: Query, limit: int, today: date, embedder: Embedder | None = None) -> Ranking:
    """Ranks records by keywords, date and, with an embedder, similarity. Relaxes a query that finds nothing."""
    period, name = parse_period(query.text, today), query.only_name
    if period and not any(map(str.isalpha, query.text)):
        name = None  # a date in numbers
    forms = (name.whole, name.match) if name else ()
    known = next((form for form in forms if any(corpus.find_any(form, 1) for corpus in corpora)), None)
    keywords = Keywords(query, corpora, is_known_name=bool(known))
    try:
        similarities = embedder.compare_query(corpora, query.text, keywords.idfs) if embedder and query.words else {}
    except LoreError as error:
        ranking = rank(corpora, query, limit, today)
        return replace(ranking, remarks=(format_fallback_remark(error), *ranking.remarks))
    size = max(_SHORTLIST_SIZE, limit)
    if name and known:
        shortlists = {corpus: _shortlist_name(corpus, keywords, known, name.match, size) for corpus in corpora}
        ranking = _rank_shortlists(shortlists, keywords, None, similarities, limit)
        return ranking if known == name.whole else replace(ranking, remarks=(_INSIDE_REMARK,))

    def rank_by(words: Collection[str], required: str | None) -> Ranking:
        # A record that meets a condition has all that was asked for.
        is_any_enough = bool(required) or query.has_choice
        shortlists = {
            one: _shortlist_words(
                one, keywords, words, required, is_any_enough, period, similarities.get(one, {}), size
            )
            for one in corpora
        }
        return _rank_shortlists(shortlists, keywords, period, similarities, limit)

    if query.required and ((ranking := rank_by(query.words, query.required)).matches or query.is_strict):
        return ranking
    telling = query.words if query.has_choice else keywords.list_telling()
    ranking = rank_by(telling, None)
    if not ranking.matches and len(telling) < len(query.words):
        # The rare words are only in records that the filter leaves out.
        ranking = rank_by(query.words, None)
    if query.required:
        # The quotes or the AND may belong to a pasted message.
        return replace(ranking, remarks=(_RELAXED_REMARK,))
    is_one_word = len(query.text.split()) == 1
    if ranking.matches:
        is_inexact = is_one_word and not period and ranking.partial == ranking.totals
        return replace(ranking, remarks=(_NEAREST_REMARK,)) if is_inexact else ranking
    # The middle of a word, or punctuation alone, is found as a substring.
    found = {corpus: corpus.find_substring(query.text) if is_one_word else [] for corpus in corpora}
    matches = [RankedRecord(corpus, number, 1) for corpus, numbers in found.items() for number in numbers[:limit]]
    totals = {corpus: len(numbers) for corpus, numbers in found.items()}
    remarks = (_INSIDE_REMARK,) if matches and query.words else ()
    return Ranking(matches[:limit], totals, dict.fromkeys(corpora, 0), remarks)


def format_fallback_remark(error: LoreError) -> str:
    return f"Searched by keywords only: {error}"


def _rank_shortlists(
    shortlists: Mapping[Corpus, _Shortlist],
    keywords: Keywords,
    period: Period | None,
    similarities: Similarities,
    limit: int,
) -> Ranking:
    offered = [
        (corpus, one) for corpus, listed in shortlists.items() for one in corpus.load_entries(sorted(listed.numbers))
    ]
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
    lead = max((match.score for match in matches), default=0)
    matches = [
        one._replace(score=one.score + lead) if one.number in shortlists[one.corpus].leading else one for one in matches
    ]
    matches.sort(key=lambda match: -match.score)
    totals = {corpus: listed.total for corpus, listed in shortlists.items()}
    return Ranking(matches[:limit], totals, {corpus: listed.partial for corpus, listed in shortlists.items()})


def _shortlist_name(corpus: Corpus, keywords: Keywords, exact: str, looser: str, size: int) -> _Shortlist:
    """Takes the records with a name, and after them those with a rare part of it or, unless many, a looser form."""
    leading = _find_best(corpus, exact, size)
    count = corpus.count(exact) if len(leading) >= size else len(leading)
    rare = keywords.match_rare(_SHORTLIST_SIZE)
    near = corpus.find(f"({rare}) NOT ({exact})") if rare else set()
    if looser != exact and len(alike := corpus.find_any(f"{looser} NOT ({exact})", ENOUGH_RECORDS)) < ENOUGH_RECORDS:
        near.update(alike)
    return _Shortlist(leading | near, count + len(near), len(near), leading)


def _shortlist_words(
    corpus: Corpus,
    keywords: Keywords,
    words: Collection[str],
    required: str | None,
    is_any_enough: bool,
    period: Period | None,
    similarities: Mapping[int, float],
    size: int,
) -> _Shortlist:
    """Takes the best records that have one of the words, are from the period, or are close in meaning."""
    match, rarest = keywords.match_any(words), keywords.match_rarest(words, size)
    if required:
        # The optional words must rank the records without being required.
        match = f"({required}) AND ({required} OR {match})" if match else required
        rarest = rarest and f"({required}) AND ({rarest})"
    best = _find_best(corpus, rarest, size) if rarest and rarest != match else set()
    if match and len(best) < size:
        best |= _find_best(corpus, match, size)
    total = corpus.count(match) if match and len(best) >= size else len(best)
    if total > size and (every := keywords.match_all(size)):
        # SQLite gives no weight at all to a word that half of the records have.
        best |= _find_best(corpus, f"({required}) AND {every}" if required else every, size)
    dated = corpus.find_in_period(period, required) if period else set()
    if dated:
        best.update(corpus.find_best(match, size, period) if match else (), corpus.find_best(required, size, period))
    if close := {number for number, similarity in similarities.items() if similarity >= _MIN_SIMILARITY}:
        close &= corpus.find(required)
        best.update(nlargest(size, close, key=similarities.__getitem__))
    in_full = match if is_any_enough else keywords.match_in_full()
    if dated:
        full = len(dated.union(corpus.find(in_full) if in_full else ()))
    else:
        full = 0 if not in_full else total if in_full in (match, f"({match})") else corpus.count(in_full)
    if further := dated | close:
        total += len(further - corpus.find(match) if match else further)
    return _Shortlist(best, total, max(0, total - full))


def _find_best(corpus: Corpus, match: str, size: int) -> set[int]:
    """To rank even one record, SQLite counts all that have each term. A few records need no ranking."""
    few = corpus.find_any(match, size + 1)
    return set(few if len(few) <= size else corpus.find_best(match, size))


def _nearness(period: Period | None, time: str) -> float:
    if period:
        with suppress(ValueError):
            return period.nearness(date.fromisoformat(time[:10]))
    return 0
