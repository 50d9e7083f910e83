"""Splits a message's prose into sentences, and compares sentences by their words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

# A longer "sentence" is pasted data. Sentences are quoted whole or not at all, since half of one can say the opposite.
_MAX_CHARACTERS = 400
_PARAGRAPH_CHARACTERS, _LIST_CHARACTERS = 2000, 270

_FENCE = re.compile(r"\s*(?:```|~~~)")
_NOT_PROSE = re.compile(
    r"\s*(?:[|>${}<\[]|[-=*_]{3,}|\d{4}-\d\d-\d\d|(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FAILED|E)\b"
    r"|Traceback \(|File \"|at \S+ \()"
    r"|\s*[\w.]*(?:Error|Exception|Warning):|\s*(?://|/\*|def |class |import )|.*[;{}]\s*\Z"
)
_HEADING = re.compile(r"\s*(?:#{1,6} +(.{1,80})|\*\*([^*.?!]{1,60})\*\*:?|([^.?!]{1,40}):)\s*\Z")
_BULLET = re.compile(r"\s*(?:[-*•+]|(?:\*\*)?\(?(\d{1,2}|[A-Da-d])[.)])\s+(?:\[[ x]\] )?")
# An option as a heading, a paragraph or a table's row.
_OPTION = re.compile(
    r"[\s#*|-]{0,9}(?:Option|Approach) ([1-9A-D])\b(?: \([^()]{1,30}\))?\**(?:[:.)]| [-—–|])[\s*]*"
    r"|(?:\| |#{2,4} )\**([A-D])(?:[.):]|\** \|)\** "
)
_LINE_KINDS = ((_OPTION, "item"), (_BULLET, "item"), (_NOT_PROSE, "code"), (_HEADING, "heading"))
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
    # The heading above it, in lowercase.
    heading: str = ""
    # The number or letter of its list item or option.
    item: str = ""
    # 0 outside a list, and more the further in its item is.
    depth: int = 0
    follows_code: bool = False
    # Sentences of one paragraph or list item have the same number.
    paragraph: int = 0

    @property
    def is_listed(self) -> bool:
        return self.depth > 0


def split_sentences(message: str) -> list[Sentence]:
    return [
        replace(paragraph, text=text, paragraph=number)
        for number, paragraph in enumerate(_split_paragraphs(message.replace("’", "'")))
        for text in _split(_LINK.sub(r"\1", paragraph.text).replace("**", "").replace("✅", "").replace("✓", ""))
        if len(text) <= _MAX_CHARACTERS and _WORD.search(text)
    ]


def _split_paragraphs(message: str) -> list[Sentence]:
    """Returns paragraphs and list items, with wrapped lines joined."""
    found: list[Sentence] = []
    heading, before = "", "blank"
    # A heading that is only a bold or a colon-ended line covers just the list or paragraph under it.
    is_label, has_content = False, False
    has_options = follows_code = False
    for line, kind in _classify_lines(message):
        if kind == "text" and before in ("text", "item") and (joined := _continue_paragraph(found[-1], line.strip())):
            found[-1] = joined
            continue
        before = kind
        if kind == "item" and (bullet := (option := _OPTION.match(line)) or _BULLET.match(line)):
            text = line[bullet.end() :].strip(" |")
            text = text.replace(" | ", ": ", 1).replace(" | ", ". ") if option else text
            # Numbered lines under an option are its steps, and no options.
            label = "" if has_options and not option else (bullet[bullet.lastindex or 1] or "").lower()
            found.append(Sentence(text, heading, label, 1 + len(line) - len(line.lstrip()), follows_code))
            has_content, has_options = True, has_options or bool(option)
        elif kind == "heading" and (title := _HEADING.match(line)):
            heading, is_label, has_content = title[title.lastindex or 0].lower(), not title[1], False
            found += [Sentence(line.strip())] if title[3] and len(title[3].split()) > 3 else []
        elif kind == "text" and not line.startswith(("    ", "\t")):
            heading = "" if is_label and has_content else heading
            found.append(Sentence(line.strip(), heading))
            has_content = True
        elif kind == "text":
            before = "code"
        follows_code = kind == "code" or (follows_code and kind == "blank")
    return found


def _classify_lines(message: str) -> Iterator[tuple[str, str]]:
    """Yields each line with its kind: blank, code (or any other line that is not prose), item, heading or text."""
    fenced = False
    for line in message.splitlines():
        fenced ^= bool(fence := _FENCE.match(line))
        if fenced or fence or not line.strip():
            yield line, "code" if line.strip() else "blank"
        else:
            yield line, next((kind for pattern, kind in _LINE_KINDS if pattern.match(line)), "text")


def _continue_paragraph(held: Sentence, line: str) -> Sentence | None:
    """Joins a wrapped line to its paragraph, and the line under a numbered item's name to that name."""
    if len(held.text) > _PARAGRAPH_CHARACTERS:
        return None
    if len(held.text) > 60 and line[0].islower():
        return replace(held, text=f"{held.text} {line}")
    if held.item and held.text.endswith("**"):
        return replace(held, text=f"{held.text.rstrip('*:')}: {line}")
    return None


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


def complete(said: list[Sentence], index: int) -> str:
    """Returns a sentence's text. One that ends in a colon takes in the first items of the list that it introduces."""
    sentence, items = said[index], dict[int, str]()
    if not sentence.text.endswith(":"):
        return sentence.text
    for one in said[index + 1 : index + 9]:
        if (
            one.depth <= sentence.depth
            or one.follows_code
            or len(sentence.text + one.text + "".join(items.values())) > _LIST_CHARACTERS
        ):
            break
        items.setdefault(one.paragraph, one.text.rstrip(".:"))
    return f"{sentence.text} {'; '.join(items.values())}".rstrip()


def join_sentences(texts: Iterable[str], limit: int) -> str:
    """Joins the first text and each later one that fits and adds a word, and gives each a full stop."""
    joined = ""
    for text in filter(None, texts):
        ended = text if text.rstrip("\"')")[-1:] in ".!?。！？" else f"{text.rstrip(':,;')}."
        if not joined or (len(joined) + len(ended) < limit and not _adds_nothing(text, joined)):
            joined = f"{joined} {ended}".lstrip()
    return joined


def _adds_nothing(text: str, earlier: str) -> bool:
    return bool(stem_words(text)) and stem_words(text) <= stem_words(earlier)


def is_unspaced(text: str) -> bool:
    """Returns whether it is in a script without spaces, whose words cannot be counted."""
    return not (text.isascii() or " " in text)


@lru_cache(2048)
def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))
