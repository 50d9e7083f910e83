"""How well a record's terms answer a query's. Rarity is counted over all corpora, so their scores compare."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import compress

from lore_ls.search.corpus import LAST_CHARACTER, Corpus, Shortlisted
from lore_ls.search.query import Query
from lore_ls.search.tables import WEIGHTS
from lore_ls.search.terms import is_unspaced, term

# BM25's usual constants: how soon repeating a word stops counting, and how much a record's length counts against it.
_SATURATION, _LENGTH_SHARE = 1.2, 0.75
# Words that stand together say more than the same words far apart. A passage is about two sentences.
_PASSAGE_TERMS, _PASSAGE_SATURATION = 30, 0.5
# What two words add when they stand side by side as in the query, as a share of the commoner one's rarity.
_PAIR_SHARE = 0.5
# What a longer word (`config` for `configuration`) or a near spelling counts for, against the word itself.
_VARIANT_SHARE = 0.3
# Shorter words begin, and are one slip away from, too many others.
_MIN_START, _MIN_MISSPELT = 4, 5
# How many of the commonest longer words are tried: unasked, and for a word that ends with `*`.
_MAX_VARIANTS, _MAX_COMPLETIONS = 12, 200
# A longer query was pasted, so it is spelt as the records are, and has words enough.
_MAX_WORDS_TO_VARY = 16
# Once a query's rarer words are in this many records, one that has only its commoner words is not worth ranking.
_ENOUGH_RECORDS = 300
# Nor is it once they fill the shortlist, and the next word is in this many times as many.
_FAR_COMMONER = 4


def rarity(frequency: float, total: int) -> float:
    return math.log(1 + max(0.5, total - frequency + 0.5) / (frequency + 0.5))


class Keywords:
    def __init__(self, query: Query, corpora: Sequence[Corpus]) -> None:
        self._corpora = corpora
        self.total = sum(corpus.size() for corpus in corpora)
        self.rarities: dict[str, float] = {}
        """By the query's word."""
        self._frequencies: dict[str, int] = {}
        self._found: set[str] = set()
        """The words that some record has as they are."""
        self._stands_for: defaultdict[str, dict[str, float]] = defaultdict(dict)
        """For a term of the index, the query's words that it answers, and how fully."""
        words = {term(word): word for word in query.words}
        joined: defaultdict[str, list[str]] = defaultdict(list)
        for first, second in query.pairs:
            # `health check` also means `healthcheck`.
            if (whole := term(first + second)) not in words and not is_unspaced(first):
                joined[term(first)].append(whole)
                joined[term(second)].append(whole)
        for own, word in words.items():
            self._add(word, joined[own], word in query.starts, len(words) <= _MAX_WORDS_TO_VARY)
        self._pairs = {
            f" {term(first)} {term(second)} ": min(self.rarities[words[term(word)]] for word in (first, second))
            for first, second in query.pairs
        }
        self.ideal = 2 * sum(self.rarities.values()) or 1.0
        """The score of a record of usual length that has each word once, all in one passage."""

    @property
    def match(self) -> str | None:
        """An FTS5 expression for the records that have any of the terms. None if there are none."""
        return self._any_of(self.rarities)

    def leading_match(self, enough: int) -> str | None:
        """The same for those that are likely to rank best, which are fewer.

        They have one of the rarest words, and the word itself if `enough` records do: SQLite would take a rare
        variant for a rare word.
        """
        words = sorted(self._frequencies, key=self._frequencies.__getitem__)
        count = total = 0
        for frequency in map(self._frequencies.__getitem__, words):
            if total >= _ENOUGH_RECORDS or (total >= enough and frequency >= _FAR_COMMONER * total):
                break
            count, total = count + 1, total + frequency
        plain = self._plain(enough)
        rare, every = self._any_of(words[:count], plain), self._any_of(words, plain)
        return f"({rare}) AND ({every})" if rare and rare != every else every

    def full_match(self, enough: int) -> str | None:
        """The same for the records that have every word which any has, if there are several."""
        parts = [f"({match})" for word in self.rarities if (match := self._any_of([word], self._plain(enough)))]
        return " AND ".join(parts) if len(parts) > 1 else None

    def scores(self, candidates: Sequence[Shortlisted]) -> list[float]:
        lengths = [sum(cell.count(" ") + 1 for cell in candidate.cells) for candidate in candidates]
        usual = sum(lengths) / max(1, len(lengths))
        return [self._score(one.cells, length / usual) for one, length in zip(candidates, lengths, strict=True)]

    def _plain(self, enough: int) -> set[str]:
        return {word for word in self._found if self._frequencies[word] >= enough}

    def _any_of(self, words: Collection[str], plain: Collection[str] = ()) -> str | None:
        """Without the variants of the `plain` words."""
        terms = (
            one
            for one, some in self._stands_for.items()
            if any(word in words and (share == 1 or word not in plain) for word, share in some.items())
        )
        return " OR ".join(f'"{one}"' for one in terms) or None

    def _score(self, cells: Sequence[str], length: float) -> float:
        counts: defaultdict[str, float] = defaultdict(float)
        found: list[tuple[int, str, float]] = []
        known, start = self._stands_for, 0
        for cell, weight in zip(cells, WEIGHTS.values(), strict=True):
            terms = cell.split()
            for position in compress(range(len(terms)), map(known.__contains__, terms)):
                for word, share in known[terms[position]].items():
                    counts[word] += weight * share
                    found.append((start + position, word, share))
            start += len(terms)
        saturation = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * length)
        whole = sum(self.rarities[word] * n * (_SATURATION + 1) / (n + saturation) for word, n in counts.items())
        text = f" {'  '.join(cells)} " if len(counts) > 1 else ""
        pairs = sum(worth for pair, worth in self._pairs.items() if pair in text) if text else 0
        return whole + self._best_passage(found) + _PAIR_SHARE * pairs

    def _best_passage(self, found: list[tuple[int, str, float]]) -> float:
        counts: defaultdict[str, float] = defaultdict(float)

        def count(word: str, change: float) -> float:
            before, after = counts[word], counts[word] + change
            counts[word] = after
            gain = after / (after + _PASSAGE_SATURATION) - before / (before + _PASSAGE_SATURATION)
            return self.rarities[word] * gain * (_PASSAGE_SATURATION + 1)

        best = score = 0.0
        oldest = 0
        for position, word, share in found:
            while position - found[oldest][0] >= _PASSAGE_TERMS:
                score += count(found[oldest][1], -found[oldest][2])
                oldest += 1
            score += count(word, share)
            best = max(best, score)
        return best

    def _add(self, word: str, joined: list[str], is_start: bool, may_vary: bool) -> None:
        own = term(word)
        is_varied = not is_start and may_vary and len(own) >= _MIN_START and not own.isdigit()
        variants = self._starting(own) if is_varied else {}
        exact = {one: frequency for one in (own, *joined) if (frequency := self._frequency(one, variants))}
        if is_start:
            exact |= self._starting(own, _MAX_COMPLETIONS) | self._starting(word, _MAX_COMPLETIONS)
        elif is_varied and not variants and not exact:
            variants = self._resembling(word)
        self._frequencies[word] = sum((exact or variants).values())
        self.rarities[word] = rarity(self._frequencies[word], self.total)
        for one, frequency in variants.items():
            self._stands_for[one][word] = _VARIANT_SHARE * min(1, rarity(frequency, self.total) / self.rarities[word])
        for one in exact:
            self._found.add(word)
            self._stands_for[one][word] = 1

    def _frequency(self, one: str, known: Mapping[str, int]) -> int:
        return known.get(one) or sum(corpus.frequency(one) for corpus in self._corpora)

    def _starting(self, start: str, most: int | None = _MAX_VARIANTS) -> dict[str, int]:
        found: Counter[str] = Counter()
        for corpus in self._corpora:
            found.update(corpus.terms_between(start, start + LAST_CHARACTER))
        return dict(found.most_common(most))

    def _resembling(self, word: str) -> dict[str, int]:
        """For a word that no record has: those that it begins with, or is one slip away from."""
        if len(word) < _MIN_MISSPELT or not word.isalpha():
            return {}
        from rapidfuzz.distance import OSA

        def is_near(other: str) -> bool:
            # The stemmer turns a final `y` into `i`.
            spellings = {other, re.sub("i$", "y", other)}
            return any(OSA.distance(one, own) <= 1 for one in spellings for own in (word, term(word)))

        return {
            other: frequency
            for other, frequency in self._starting(word[:2], None).items()
            if len(other) >= _MIN_MISSPELT and (word.startswith(other) or is_near(other))
        }
