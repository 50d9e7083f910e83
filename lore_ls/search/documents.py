"""The searchable text of a note, claim or session, and how it is split into passages and sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

# A passage ends with the first line that brings it to the minimum, or with the last sentence within the maximum.
_MIN_CHARACTERS, _MAX_CHARACTERS = 250, 500
# This bounds what one record costs to embed and to store. The rest of it is found by keywords.
_MAX_PASSAGES = 128
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=。)|(?<=！)|(?<=？)")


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
