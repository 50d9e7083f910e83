"""The part of a record that shows why it was found."""

from collections import Counter
from functools import lru_cache
from itertools import islice

from lore_ls.search.documents import Document, split_sentences
from lore_ls.search.terms import iter_terms, telling_words, term

# Only this much of a long record is read for its best sentence.
_MAX_SENTENCES, _MAX_SENTENCE_CHARACTERS = 500, 2000
# A cut sentence starts this many words before the first query word.
_LEAD_WORDS = 4


def excerpt(document: Document, query: str, characters: int) -> str:
    """Returns a one-line excerpt, from the sentence with the most query words. Words in few sentences count most."""
    points = (f"{point}." if point[-1:].isalnum() else point for point in document.points)
    every = (sentence for text in (document.body, *points) for sentence in split_sentences(" ".join(text.split())))
    parts = [sentence[:_MAX_SENTENCE_CHARACTERS] for sentence in islice(every, _MAX_SENTENCES)]
    if len(whole := " ".join(parts)) <= characters:
        return whole
    terms = _query_terms(query)
    found = [terms.intersection(iter_terms(part)) for part in parts]
    spread = Counter(one for some in found for one in some)
    best = max(range(len(parts)), key=lambda index: sum(1 + 1 / spread[one] for one in sorted(found[index])))
    words = parts[best].split()
    start = 0
    if len(parts[best]) > characters:
        first = next((at for at, word in enumerate(words) if not terms.isdisjoint(iter_terms(word))), 0)
        start = max(0, first - _LEAD_WORDS)
    text = " ".join([*(["…"] if best or start else []), *words[start:], *parts[best + 1 :]])
    return text if len(text) <= characters else f"{text[: characters - 1].rstrip()}…"


@lru_cache(1)
def _query_terms(query: str) -> frozenset[str]:
    return frozenset(map(term, telling_words(query)))
