"""Checks a model's quote against what was said. The citation's words and reference come from the source."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lore_ls.compiler.material import Remark
from lore_ls.notes.claim import Citation
from lore_ls.search import terms
from lore_ls.sessions.transcripts.sentences import stem_words

# Less stands in almost any text by chance.
_LEAST_WORDS, _LEAST_CHARACTERS = 2, 8
# A longer "sentence" is pasted data. It is not cut, since half of one can say the opposite.
_LONGEST = 1200
# A statement with this many words that only an outsider used rests on that outsider.
_BORROWED_WORDS = 2

_MARKS = "`*_"
_QUOTATION_MARKS = "'\"‘’“”"
_BULLET = r"[ \t]*(?:[-*•+]|\d{1,3}[.)])[ \t]"
_ITEM = re.compile(_BULLET)
_UNBROKEN = r"`[^`\n]{1,200}`|\b(?:e\.g|i\.e|etc|vs|cf|approx)\.|\.{2,}|(?m:^[ \t]*\d{1,3}\.)"
_STOP = r"[.!?][\"')*”’]*\s+|[。！？]\s*"
# Prose may be wrapped, so a line's end alone does not end a sentence.
_IN_PROSE = re.compile(rf"(?P<end>\n[ \t]*\n\s*|\n(?={_BULLET}|[#|]|```))|{_UNBROKEN}|(?P<stop>{_STOP})")
_IN_OUTPUT = re.compile(rf"(?P<end>\n)|{_UNBROKEN}|(?P<stop>{_STOP})")


class Cited(NamedTuple):
    citation: Citation
    remark: Remark


def cite(quote: str, remarks: Sequence[Remark]) -> Cited | None:
    """Cites the whole sentences around the quote, from the first of the remarks that contains all of it."""
    if not (pattern := _compile_quote(quote)):
        return None
    for remark in remarks:
        if remark.citation and (found := pattern.search(remark.text)):
            whole = _widen(remark, *found.span())
            if len(whole) <= _LONGEST:
                return Cited(replace(remark.citation, quote=whole), remark)
    return None


def cite_outsider(statement: str, remarks: Sequence[Remark]) -> Cited | None:
    """Cites an outsider's sentence that the statement draws on, since it may tell the model to cite someone else."""
    outsiders = [remark for remark in remarks if remark.citation and remark.citation.is_outsider]
    own = set(stem_words(statement)) if outsiders else set()
    for remark in remarks:
        own -= set() if remark in outsiders else stem_words(remark.text or remark.shown)
    spans = [(remark, remark.text[start:end]) for remark in outsiders for start, end in _split_sentences(remark)]
    source, text = max(spans, key=lambda span: len(own & stem_words(span[1])), default=(None, ""))
    if source and source.citation and len(own & stem_words(text)) >= _BORROWED_WORDS:
        return Cited(replace(source.citation, quote=text.strip()[:_LONGEST]), source)
    return None


def _compile_quote(quote: str) -> re.Pattern[str] | None:
    """Returns a pattern that allows only what models change in a quote: Markdown, case, spacing and quotation marks."""
    bare = "".join(letter for letter in quote if letter not in _MARKS).strip().strip(f"{_QUOTATION_MARKS} .…")
    if not _LEAST_CHARACTERS <= len(bare) <= _LONGEST or not _is_meaningful(quote):
        return None
    patterns = {" ": rf"\s[\s{_MARKS}]*+"} | dict.fromkeys(_QUOTATION_MARKS, f"[{_QUOTATION_MARKS}]")
    letters = (patterns.get(letter) or re.escape(letter) for letter in " ".join(bare.split()))
    return re.compile(f"[{_MARKS}]*+".join(letters), re.IGNORECASE)


def _is_meaningful(quote: str) -> bool:
    said = re.sub(r"\[REDACTED:[\w-]+\]", "", quote)
    return bool(stem_words(said)) and len(set(terms.split_words(said)) - {"a", "an", "the"}) >= _LEAST_WORDS


def _widen(remark: Remark, start: int, end: int) -> str:
    spans = [span for span in _split_sentences(remark) if span[0] < end and span[1] > start]
    start, end = spans[0][0], spans[-1][1]
    text, lead = remark.text, _find_lead_in(remark, start)
    if lead is None:
        return text[start:end].strip()
    if end - lead[0] <= _LONGEST // 2:
        return text[lead[0] : end].strip()
    return f"{text[lead[0] : lead[1]].strip()} […] {text[start:end].strip()}"


def _find_lead_in(remark: Remark, start: int) -> tuple[int, int] | None:
    """Returns the span of the heading, or of a line like `Never do these:`, above the list that the sentence is in."""
    text = remark.text

    def is_listed(at: int) -> bool:
        line = text.rfind("\n", 0, at) + 1
        return bool(_ITEM.match(text, line)) or text.startswith("  ", line)

    if is_listed(start):
        for begin, end in reversed([span for span in _split_sentences(remark) if span[1] <= start]):
            if not is_listed(begin):
                line = text[begin:end].strip()
                return (begin, end) if line.rstrip("*").endswith(":") or line.startswith(("#", "**")) else None
    return None


def _split_sentences(remark: Remark) -> Iterator[tuple[int, int]]:
    is_output = remark.citation is not None and remark.citation.actor == "tool"
    start = 0
    for found in (_IN_OUTPUT if is_output else _IN_PROSE).finditer(remark.text):
        if found.lastgroup:
            yield start, found.end()
            start = found.end()
    yield start, len(remark.text)
