"""Splits a message's prose into sentences, and compares sentences by their words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

# A longer "sentence" is pasted data. Sentences are quoted whole or not at all, since half of one can say the opposite.
_MAX_CHARACTERS = 400

_FENCE = re.compile(r"\s*(?:```|~~~)")
_NOT_PROSE = re.compile(
    r"\s*(?:[|>${}<\[]|[-=*_]{3,}|\d{4}-\d\d-\d\d|(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FAILED|E)\b"
    r"|Traceback \(|File \"|at \S+ \()"
    r"|\s*[\w.]*(?:Error|Exception|Warning):|\s*(?://|/\*|def |class |import )|.*[;{}]\s*\Z"
)
_HEADING = re.compile(r"\s*(?:#{1,6} +(.{1,80})|\*\*([^*.?!]{1,60})\*\*:?|([^.?!]{1,40}):)\s*\Z")
_BULLET = re.compile(r"\s*(?:[-*•+]|(?:\*\*)?\(?(\d{1,2}|[A-Da-d])[.)])\s+(?:\[[ x]\] )?")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_END = re.compile(r"`[^`]{1,200}`|\b(?:e\.g|i\.e|etc|vs|cf|approx)\.|([.!?][\"')]?\s+|[。！？])", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ies|ied|ed|es|s|e|y)\Z")
_STEM_LETTERS = 6
_NEGATION = re.compile(r"\b(?:not|no|never|without|avoid|drop|stop|declined|cannot|dont)\b|n't\b", re.IGNORECASE)
_FILLER = """
a about actually after again all also always am an and any are as at be because been before being both but by can
could d decide decided decision did do does doing don dont for from get go going good had has have here hmm how i if
in instead into is it its just keep kept know let lets like ll m make may me might more much must my need needs never
no not now of ok okay on one only open or our out over please question rather re really s shall should since so still
sure t than thanks that the their them then there these they thing think this those to too up us use used using ve
want was way we went were what when where whether which while who why will with won would yes yet you your
"""
_STOP_WORDS = frozenset(_FILLER.split())


@dataclass(frozen=True)
class Sentence:
    text: str
    # For the first sentence of a list item, the list's heading in lowercase; and the item's number or letter.
    heading: str = ""
    item: str = ""
    is_listed: bool = False


def split_sentences(message: str) -> list[Sentence]:
    found = []
    for line in _split_paragraphs(message.replace("’", "'")):
        for index, text in enumerate(_split(_LINK.sub(r"\1", line.text).replace("**", ""))):
            if len(text) <= _MAX_CHARACTERS and _WORD.search(text):
                found.append(replace(line, text=text, heading="" if index else line.heading))
    return found


def _split_paragraphs(message: str) -> Iterator[Sentence]:
    """Yields paragraphs and list items, with wrapped lines joined."""
    heading, fenced, listed = "", False, False
    held: Sentence | None = None
    for line in message.splitlines():
        bullet = _BULLET.match(line)
        fenced ^= bool(fence := _FENCE.match(line))
        prose = line.strip() and not (fenced or fence or (not bullet and _NOT_PROSE.match(line)))
        if held and prose and not bullet and len(held.text) > 60 and line.lstrip()[0].islower():
            held = replace(held, text=f"{held.text} {line.strip()}")
            continue
        if held:
            yield held
        held = None
        if not prose:
            continue
        if bullet:
            held, listed = Sentence(line[bullet.end() :].strip(), heading, (bullet[1] or "").lower(), True), True
        elif title := _HEADING.match(line):
            heading, listed = title[title.lastindex or 0].lower(), False
            held = Sentence(line.strip()) if title[3] and len(title[3].split()) > 3 else None
        elif not line.startswith(("    ", "\t")):
            heading = "" if listed else heading
            held, listed = Sentence(line.strip(), heading), True
    if held:
        yield held


def _split(line: str) -> Iterator[str]:
    start = 0
    for end in _END.finditer(line):
        if end[1]:
            yield " ".join(line[start : end.end()].split())
            start = end.end()
    yield " ".join(line[start:].split())


@lru_cache(maxsize=1024)
def stem_words(text: str) -> frozenset[str]:
    """Returns the stems of the words that say what a text is about."""
    found = (word for word in _WORD.findall(text.lower()) if word not in _STOP_WORDS)
    return frozenset(_ENDING.sub("", word)[:_STEM_LETTERS] for word in found)


def measure_overlap(one: str, other: str) -> float:
    """Returns the share of the shorter text's words that the longer has too."""
    first, second = stem_words(one), stem_words(other)
    return len(first & second) / max(1, min(len(first), len(second)))


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))
