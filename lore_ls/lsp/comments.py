"""Finds a `lore: ...` comment, and works out the text as it would be without it."""

import re
from dataclasses import dataclass

from lore_ls.lsp.edits import Lines, line_at
from lore_ls.lsp.open_repo import OpenDocument
from lore_ls.syntax.comments import comment_on, comment_spans
from lore_ls.syntax.source import Source

_OPENING = re.compile(r"(?P<marker>[^\w\s]+)(?P<gap>[\s*]*)lore:", re.IGNORECASE)
_CLOSERS = {"/*": "*/", "<!--": "-->", "(*": "*)", "{-": "-}", "--[[": "]]", "#=": "=#"}
_DECORATION = re.compile(r"^\s*\*(?:\s|$)")

LineColumn = tuple[int, int]
"""A line and a column, from 0."""


@dataclass(frozen=True)
class NoteComment:
    title: str
    body: str
    start: LineColumn
    end: LineColumn
    """With `start`, the range to remove: the comment's whole lines, or the comment and the space beside it."""
    line: int | None
    """The line that it is about once it is removed, from 1. None if there is no code."""
    remainder: str
    """The document's text without the comment."""


def may_be_note_comment(lines: Lines, index: int) -> bool:
    return "lore:" in line_at(lines, index).lower()


def comment_at(document: OpenDocument, index: int) -> NoteComment | None:
    """Returns the comment that says `lore:` on this line, if there is one."""
    path = document.repo.roots.repo_path(document.file)
    return _find_comment(Source(path, "".join(document.lines)), index) if path else None


def _find_comment(source: Source, index: int) -> NoteComment | None:
    text, spans = source.text, comment_spans(source)
    for start_byte, end_byte in spans:
        if b"lore:" not in source.data[start_byte:end_byte].lower():
            continue
        start, end = (len(source.data[:offset].decode(errors="replace")) for offset in (start_byte, end_byte))
        opening = _OPENING.match(text, start, end)
        if opening and text.count("\n", 0, opening.end()) == index:
            end, rows = _read_comment(text, opening, end)
            return _cut_out(source, start, end, rows) if rows else None
    return None


def _read_comment(text: str, opening: re.Match[str], end: int) -> tuple[int, list[str]]:
    """Returns the comment's end and its lines. A line comment goes on in those below it that are indented further."""
    marker, words = opening["marker"], text[opening.end() : end].rstrip()
    closer = next((closer for opener, closer in _CLOSERS.items() if marker.startswith(opener)), "")
    rows = [_DECORATION.sub("", row) for row in words.removesuffix(closer).split("\n")]
    continued = re.compile(rf"\n[ \t]*{re.escape(marker + opening['gap'])}[ \t]+(\S.*)")
    while not closer and (more := continued.match(text, end)):
        rows.append(more[1])
        end = more.end()
    return end, "\n".join(row.strip() for row in rows).strip().splitlines()


def _cut_out(source: Source, start: int, end: int, rows: list[str]) -> NoteComment:
    text = source.text
    before = text[text.rfind("\n", 0, start) + 1 : start]
    after = text[end:].partition("\n")[0]
    if before.strip():
        start -= len(before) - len(before.rstrip())
    elif after.strip():
        end += len(after) - len(after.lstrip())
    else:
        start, end = start - len(before), min(end + len(after) + 1, len(text))
    rest = Source(source.path, text[:start] + text[end:])
    first, count = text.count("\n", 0, start) + 1, len(rest.lines)
    nearest = (*range(first, count + 1), *range(min(first - 1, count), 0, -1))
    line = next((number for number in nearest if rest.line(number).split() != comment_on(rest, number).split()), None)
    return NoteComment(
        rows[0], "\n".join(rows[1:]).strip(), _line_column(text, start), _line_column(text, end), line, rest.text
    )


def _line_column(text: str, offset: int) -> LineColumn:
    return text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset) - 1
