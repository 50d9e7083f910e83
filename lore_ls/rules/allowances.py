"""Reads the comments `lore-ls: allow ID`, and says which of them belong to a match."""

import re
from collections.abc import Iterator

from lore_ls.rules.file_text import FileText
from lore_ls.rules.model import Match
from lore_ls.text.lines import measure_indent

MARKER = "lore-ls:"
_ID = r"\w(?:[\w./-]*\w)?"
_ALLOWANCE = re.compile(rf"{MARKER}[ \t]*allow[ \t]+({_ID}(?:[ \t]*,[ \t]*{_ID})*)")
# How far below a match the end of its wrapped line is sought.
_MAX_WRAPPED_LINES = 30


def add_allowances(matches: list[Match], file: FileText) -> list[Match]:
    ids: dict[int, list[str]] = {}
    for comment in _ALLOWANCE.finditer(file.text):
        if file.mask[comment.start()] == " ":
            ids.setdefault(file.locate(comment.span()).line, []).extend(re.findall(_ID, comment[1]))
    if not ids:
        return matches
    code = ["", *file.mask.split("\n")]
    # A comment beside a match was written for that one.
    movable = ids.keys() - {match.line for match in matches}
    allowed = []
    for match in matches:
        lines = [*range(match.line, match.end_line + 1), *(one for one in _list_lines(match, code) if one in movable)]
        named = (one for line in lines for one in ids.get(line, ()))
        allowed.append(match._replace(allowed_by=tuple(dict.fromkeys(named))))
    return allowed


def _list_lines(match: Match, code: list[str]) -> Iterator[int]:
    """Yields the lines below a match to which a formatter moves a comment when it wraps the match's line."""
    below = list(enumerate(code[match.end_line + 1 : match.end_line + 1 + _MAX_WRAPPED_LINES], match.end_line + 1))
    if below and code[match.end_line].rstrip().endswith("{") and not below[0][1].strip():
        yield below[0][0]
    level, is_same_item = measure_indent(code[match.line]), True
    for number, line in below:
        first, indent = line.lstrip()[:1], measure_indent(line)
        if not first or (indent > level and first != "."):
            continue
        if first in ")]" and indent < level:
            level, is_same_item = indent, True
        elif indent < level:
            return
        elif first not in ")].":
            is_same_item = False
        if is_same_item and (indent == level or _continues_chain(code, match.line, number)):
            yield number


def _continues_chain(code: list[str], first: int, number: int) -> bool:
    return all(line.lstrip().startswith(".") for line in code[first + 1 : number])
