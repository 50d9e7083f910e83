"""Puts stored text into Markdown for a code host, so that it stays text.

A backslash is not enough: hosts look for mentions, issue numbers and addresses in the rendered text, and skip only
code. So each word that could be markup, or any of those, becomes a code span.
"""

import re
from collections.abc import Iterable

from lore_ls.render.common import flatten, strip_controls

_WORD = re.compile(r"(?:`[^`]+`|\S)+")
_OPENING, _CLOSING = "(\"'“‘", ".,;:!?)\"'”’…"
# ASCII punctuation but for `'`, `,` and `-`; a ticket's key; a commit's id.
_NOT_PLAIN = re.compile(r"[!-&(-+./:-@\[-`{-~]|[A-Za-z]-[0-9]|[0-9A-Fa-f]{7}")
_LIST_MARK = re.compile(r"^([0-9]+(?=[.)])|(?=-))")
_HAS_LAYOUT = re.compile(r"(?m)^(?:```|~~~|    |\t|\|)")


def format_span(text: str, limit: int = 400) -> str:
    """Formats the text as one line of code."""
    text = flatten(text, limit)
    return enclose_span(text) if text else ""


def format_inline(text: str, limit: int) -> str:
    """Formats the text as one line of prose."""
    return _LIST_MARK.sub(r"\1\\", _WORD.sub(lambda word: _format_word(word[0]), flatten(text, limit)))


def format_block(lines: Iterable[str], language: str = "text") -> str:
    text = strip_controls("\n".join(lines))
    fence = choose_fence(text)
    return f"{fence}{language}\n{text}\n{fence}" if text.strip() else ""


def format_quote(text: str, limit: int) -> str:
    """Formats a note's body as a quotation or, if it has code or a table, as it was typed."""
    text = strip_controls(text).strip("\n")
    text = text if len(text) <= limit else f"{text[: limit - 1]}…"
    if _HAS_LAYOUT.search(text):
        return format_block([text])
    # A line that starts a list's item keeps its own paragraph, and others are joined as Markdown would.
    paragraphs = re.split(r"\n\s*\n|\n(?=\s*(?:[-*+]|[0-9]+[.)]) )", text)
    return "\n>\n".join(f"> {format_inline(one, limit)}" for one in paragraphs if one.strip())


def enclose_span(code: str) -> str:
    """Puts backticks around one line of code, which may hold backticks of its own."""
    ticks, space = "`" * (_count_backticks(code) + 1), " " * ("`" in code)
    return f"{ticks}{space}{code}{space}{ticks}"


def choose_fence(code: str) -> str:
    """Returns a fence that nothing in the code can close."""
    return "`" * max(3, _count_backticks(code) + 1)


def _format_word(word: str) -> str:
    rest = word.lstrip(_OPENING)
    core = rest.rstrip(_CLOSING)
    # A call keeps its closing bracket.
    core = rest[: len(core) + 1] if core.count("(") > core.count(")") and rest[len(core) :][:1] == ")" else core
    if not _NOT_PLAIN.search(core):
        return word
    inner = core[1:-1] if re.fullmatch(r"`[^`]*[^`\s][^`]*`", core) else core
    return word[: len(word) - len(rest)] + format_span(inner, len(inner)) + rest[len(core) :]


def _count_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
