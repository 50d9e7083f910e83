"""The searchable text of a note, claim or session, and the passages and excerpts that are cut from it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from lore_ls.search.terms import extract_keywords, iter_terms, to_term

# A passage ends with the first line that brings it to the minimum, or with the last sentence within the maximum.
_MIN_CHARACTERS, _MAX_CHARACTERS = 250, 500
# This bounds what one record costs to embed and to store. The rest of it is found by keywords.
_MAX_PASSAGES = 128
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=。)|(?<=！)|(?<=？)")

# Only this much of a long record is read for its best sentence.
_MAX_SENTENCES, _MAX_SENTENCE_CHARACTERS = 500, 2000
# A cut sentence starts this many words before the first query word.
_LEAD_WORDS = 4


@dataclass(frozen=True)
class Document:
    title: str
    body: str = ""
    cues: Sequence[str] = ()
    """Phrases that someone might look for it by."""
    labels: Sequence[str] = ()
    """Tags and the like."""
    points: Sequence[str] = ()
    """Statements that stand alone, such as decisions."""
    places: Sequence[str] = ()
    """Paths, symbols and lines of code."""


def split_passages(document: Document) -> list[str]:
    """Returns the texts to embed. The body's first passage is prefixed with the title, for context."""
    body = list(_pack_passages(document.body))
    opening = [f"{document.title}\n{passage}" for passage in body[:1]]
    every = (document.title, *opening, *document.cues, *document.points, *body[1:])
    return list(dict.fromkeys(text.strip()[: 2 * _MAX_CHARACTERS] for text in every if text.strip()))[:_MAX_PASSAGES]


def split_sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence]


def make_excerpt(document: Document, query: str, characters: int) -> str:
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


def _pack_passages(text: str) -> Iterator[str]:
    passage = ""
    for line in text[: _MAX_PASSAGES * _MAX_CHARACTERS].split("\n"):
        for sentence in split_sentences(line):
            for start in range(0, len(sentence), _MAX_CHARACTERS):
                piece = sentence[start : start + _MAX_CHARACTERS]
                if passage and len(passage) + len(piece) > _MAX_CHARACTERS:
                    yield passage
                    passage = ""
                passage += f" {piece}"
        if len(passage) >= _MIN_CHARACTERS:
            yield passage
            passage = ""
    if passage:
        yield passage


@lru_cache(1)
def _query_terms(query: str) -> frozenset[str]:
    return frozenset(map(to_term, extract_keywords(query)))
