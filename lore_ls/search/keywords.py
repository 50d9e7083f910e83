"""Scores records against a query's words by BM25 and proximity. IDF is counted over all corpora, so scores compare."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import compress

from lore_ls.search.corpus import LAST_CHARACTER, Corpus, ShortlistEntry
from lore_ls.search.query import Query
from lore_ls.search.tables import WEIGHTS
from lore_ls.search.terms import is_unspaced, to_term

# BM25's usual constants: how soon repeating a word stops counting, and how much a record's length counts against it.
_SATURATION, _LENGTH_SHARE = 1.2, 0.75
# Words that stand together say more than the same words far apart. A passage is about two sentences.
_PASSAGE_TERMS, _PASSAGE_SATURATION = 30, 0.5
# What two words add when they stand side by side as in the query, as a share of the commoner one's IDF.
_PAIR_SHARE = 0.5
# What a longer word (`config` for `configuration`) or a near spelling counts for, against the word itself.
_VARIANT_SHARE = 0.3
# Shorter words are a prefix of, or one edit away from, too many others.
_MIN_PREFIX, _MIN_MISSPELT = 4, 5
# How many of the commonest longer words are tried: by default, and for a word that ends with `*`.
_MAX_VARIANTS, _MAX_COMPLETIONS = 12, 200
# A longer query was pasted, so it is spelt as the records are, and needs no variants.
_MAX_WORDS_TO_VARY = 16
_FIRST_CHARACTER = "\x01"
# Once a query's rarer words are in this many records, one that has only its commoner words is not worth ranking.
ENOUGH_RECORDS = 300
# The same holds once they fill the shortlist and the next word is in this many times as many records.
_FAR_COMMONER = 4
# A word that this share of the records has, and at least `ENOUGH_RECORDS`, is *ubiquitous*. It tells them apart no
# better than a stop word, and ranking all that have it is slow.
_UBIQUITOUS_SHARE = 0.5


def compute_idf(frequency: float, total: int) -> float:
    """Returns the inverse document frequency (IDF) of a term that is in `frequency` of `total` records."""
    return math.log(1 + max(0.5, total - frequency + 0.5) / (frequency + 0.5))


class Keywords:
    def __init__(self, query: Query, corpora: Sequence[Corpus], is_known_name: bool = False) -> None:
        """A name that some record has needs no variants, and no exact count of its common words, which are slow."""
        self._query, self._corpora = query, corpora
        self._most_counted = ENOUGH_RECORDS if is_known_name else None
        self.total = sum(corpus.size() for corpus in corpora)
        self.idfs: dict[str, float] = {}
        """The IDF of each word of the query."""
        self._frequencies: dict[str, int] = {}
        self._found: set[str] = set()
        """The query words that some record has exactly, not only as a variant."""
        self._term_weights: defaultdict[str, dict[str, float]] = defaultdict(dict)
        """For each term of the index, the query words that it matches and the weight of each match."""
        words = {to_term(word): word for word in query.words}
        joined: defaultdict[str, list[str]] = defaultdict(list)
        for first, second in query.pairs:
            # `health check` also means `healthcheck`.
            if (whole := to_term(first + second)) not in words and not is_unspaced(first):
                joined[to_term(first)].append(whole)
                joined[to_term(second)].append(whole)
        for own, word in words.items():
            self._add_word(
                word, joined[own], word in query.prefixes, not is_known_name and len(words) <= _MAX_WORDS_TO_VARY
            )
        self._pairs = {
            f" {to_term(first)} {to_term(second)} ": min(self.idfs[words[to_term(word)]] for word in (first, second))
            for first, second in query.pairs
        }
        self.ideal_score = 2 * sum(self.idfs.values()) or 1.0
        """The score of a record of usual length that has each word once, all in one passage."""

    def list_telling(self) -> list[str]:
        """Returns the words that are enough to find a record: all but the ubiquitous ones, if others are far rarer."""
        rarer = sum(count for count in self._frequencies.values() if not self._is_ubiquitous(count))
        return [
            word
            for word, count in self._frequencies.items()
            if not (rarer and self._is_ubiquitous(count) and count >= _FAR_COMMONER * rarer)
        ]

    def match_any(self, words: Collection[str], exact_only: Collection[str] = ()) -> str | None:
        """Returns an FTS5 expression for any of `words` or their variants, or None if no record has one.

        The words in `exact_only` go without their variants.
        """
        terms = (
            one
            for one, weights in self._term_weights.items()
            if any(word in words and (share == 1 or word not in exact_only) for word, share in weights.items())
        )
        return " OR ".join(f'"{one}"' for one in terms) or None

    def match_rare(self, most: int) -> str | None:
        """Returns an expression for any of the words that at most so many records have."""
        return self.match_any([word for word, count in self._frequencies.items() if count <= most])

    def match_in_full(self) -> str | None:
        """Returns an expression for the records that have all of the query. None if no record has one of its words."""
        query = self._query
        if not self._found.issuperset(query.plain_words):
            return None
        words = (f"({self.match_any([word])})" for word in query.plain_words)
        return " AND ".join((*(name.match for name in query.names), *words)) or None

    def match_rarest(self, among: Collection[str], enough: int) -> str | None:
        """Returns a narrower expression than `match_any`, for the records that are likely to rank best.

        They have one of the rarest words. A word's variants are left out if `enough` records have the word itself,
        since SQLite would score a rare variant as a rare word.
        """
        words = sorted(among, key=self._frequencies.__getitem__)
        count = total = 0
        for frequency in map(self._frequencies.__getitem__, words):
            if total >= ENOUGH_RECORDS or (total >= enough and frequency >= _FAR_COMMONER * total):
                break
            count, total = count + 1, total + frequency
        exact_only = self._common_words(enough)
        rare, every = self.match_any(words[:count], exact_only), self.match_any(words, exact_only)
        return f"({rare}) AND ({every})" if rare and rare != every else every

    def match_all(self, enough: int) -> str | None:
        """Returns an expression that requires every query word found in the index, or None for fewer than two."""
        parts = [f"({match})" for word in self.idfs if (match := self.match_any([word], self._common_words(enough)))]
        return " AND ".join(parts) if len(parts) > 1 else None

    def score_all(self, candidates: Sequence[ShortlistEntry]) -> list[float]:
        lengths = [sum(cell.count(" ") + 1 for cell in candidate.cells) for candidate in candidates]
        average = sum(lengths) / max(1, len(lengths))
        return [self._score(one.cells, length / average) for one, length in zip(candidates, lengths, strict=True)]

    def _is_ubiquitous(self, frequency: int) -> bool:
        return frequency >= max(ENOUGH_RECORDS, _UBIQUITOUS_SHARE * self.total)

    def _common_words(self, enough: int) -> set[str]:
        return {word for word in self._found if self._frequencies[word] >= enough}

    def _score(self, cells: Sequence[str], length: float) -> float:
        counts: defaultdict[str, float] = defaultdict(float)
        found: list[tuple[int, str, float]] = []
        known, start = self._term_weights, 0
        for cell, weight in zip(cells, WEIGHTS.values(), strict=True):
            terms = cell.split()
            for position in compress(range(len(terms)), map(known.__contains__, terms)):
                for word, share in known[terms[position]].items():
                    counts[word] += weight * share
                    found.append((start + position, word, share))
            start += len(terms)
        saturation = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * length)
        whole = sum(self.idfs[word] * n * (_SATURATION + 1) / (n + saturation) for word, n in counts.items())
        text = f" {'  '.join(cells)} " if len(counts) > 1 else ""
        pairs = sum(idf for pair, idf in self._pairs.items() if pair in text) if text else 0
        return whole + self._score_best_passage(found) + _PAIR_SHARE * pairs

    def _score_best_passage(self, found: list[tuple[int, str, float]]) -> float:
        counts: defaultdict[str, float] = defaultdict(float)

        def count(word: str, change: float) -> float:
            before, after = counts[word], counts[word] + change
            counts[word] = after
            gain = after / (after + _PASSAGE_SATURATION) - before / (before + _PASSAGE_SATURATION)
            return self.idfs[word] * gain * (_PASSAGE_SATURATION + 1)

        best = score = 0.0
        oldest = 0
        for position, word, share in found:
            while position - found[oldest][0] >= _PASSAGE_TERMS:
                score += count(found[oldest][1], -found[oldest][2])
                oldest += 1
            score += count(word, share)
            best = max(best, score)
        return best

    def _add_word(self, word: str, joined: list[str], is_prefix: bool, may_vary: bool) -> None:
        own = to_term(word)
        counts = {
            one: sum(corpus.count_with_term(one, self._most_counted) for corpus in self._corpora)
            for one in (own, *joined)
        }
        exact = {one: count for one, count in counts.items() if count}
        is_varied = not is_prefix and may_vary and len(own) >= _MIN_PREFIX and not own.isdigit()
        is_varied &= not self._is_ubiquitous(counts[own])
        variants = self._find_prefixed(own, only_longer=True) if is_varied else {}
        if is_prefix:
            exact |= self._find_prefixed(own, _MAX_COMPLETIONS) | self._find_prefixed(word, _MAX_COMPLETIONS)
        elif is_varied and not variants and not exact:
            variants = self._find_near_spellings(word)
        self._frequencies[word] = sum((exact or variants).values())
        self.idfs[word] = compute_idf(self._frequencies[word], self.total)
        for one, frequency in variants.items():
            self._term_weights[one][word] = _VARIANT_SHARE * min(
                1, compute_idf(frequency, self.total) / self.idfs[word]
            )
        for one in exact:
            self._found.add(word)
            self._term_weights[one][word] = 1

    def _find_prefixed(
        self, prefix: str, limit: int | None = _MAX_VARIANTS, only_longer: bool = False
    ) -> dict[str, int]:
        found: Counter[str] = Counter()
        for corpus in self._corpora:
            found.update(corpus.list_terms(prefix + _FIRST_CHARACTER * only_longer, prefix + LAST_CHARACTER))
        return dict(found.most_common(limit))

    def _find_near_spellings(self, word: str) -> dict[str, int]:
        """Returns the indexed terms that are a prefix of the word or one edit away from it, with their frequencies."""
        if len(word) < _MIN_MISSPELT or not word.isalpha():
            return {}
        from rapidfuzz.distance import OSA

        def is_near(other: str) -> bool:
            # The stemmer turns a final `y` into `i`.
            spellings = {other, re.sub("i$", "y", other)}
            return any(OSA.distance(one, own) <= 1 for one in spellings for own in (word, to_term(word)))

        return {
            other: frequency
            for other, frequency in self._find_prefixed(word[:2], None).items()
            if len(other) >= _MIN_MISSPELT and (word.startswith(other) or is_near(other))
        }
