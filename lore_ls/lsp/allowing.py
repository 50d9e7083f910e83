"""Works out the edit that excuses a forbidden match with a comment `lore-ls: allow ID`.

A comment cannot go everywhere: not after a line's continuation, nor inside a string. So each way to write one is
tried on the text, and the first that excuses the match and harms nothing is taken.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from lore_ls.errors import LoreError
from lore_ls.rules.matching import find_matches
from lore_ls.syntax.comments import comment_on, comment_spans
from lore_ls.syntax.source import Source
from lore_ls.workspace.rule_records import Violation

# The programs that read these, or a Dockerfile, take no comment after code, though a grammar may.
_NO_TRAILING_COMMENT = (".json", ".ini", ".cfg", ".properties", ".env")
_END_IN_NOTEBOOK = re.compile(r'(?:\\r)?(?:\\n)?",?\s*$')
# Each try parses the file.
_MAX_LINES_TRIED = 3


class Insertion(NamedTuple):
    line: int
    """From 1."""
    column: int
    text: str


def find_allow_comment(source: Source, violation: Violation) -> Insertion | None:
    """Returns what to insert, or None if no comment can go on the match."""
    is_dockerfile = source.language is not None and source.language.name == "dockerfile"
    if violation.line is None or is_dockerfile or source.path.lower().endswith(_NO_TRAILING_COMMENT):
        return None
    words, lines = f"lore-ls: allow {violation.record.id}", range(violation.line, (violation.end_line or 0) + 1)
    tries = (
        _insert_at_end(source, line, form.replace("…", words))
        for line in dict.fromkeys([violation.line, *lines[::-1][: _MAX_LINES_TRIED - 1]])
        for form in _list_comment_forms(source, line)
    )
    return next((one for one in tries if one and _excuses(source, violation, one, words)), None)


def _list_comment_forms(source: Source, line: int) -> Iterator[str]:
    language = source.language
    if source.is_outside_code(line):
        yield "<!-- … -->"
    elif language:
        yield from (f"{mark} …" for mark in language.line_comment[:1])
        if language.block_comment:
            yield " … ".join(language.block_comment)
    else:
        # In an unknown language, the file's own comments show how to write one.
        for start, end in comment_spans(source)[:1]:
            mark = re.match(rb"/\*|//|--|.", source.data[start:end])
            yield "/* … */" if mark is None or mark[0] == b"/*" else f"{mark[0].decode()} …"
        if source.path.endswith((".html", ".htm", ".xml", ".svg")):
            yield "<!-- … -->"


def _insert_at_end(source: Source, line: int, comment: str) -> Insertion | None:
    text, gap = source.line(line), "  " if source.language and source.language.name == "python" else " "
    if source.has_quoted_code:
        end = _END_IN_NOTEBOOK.search(text)
        return Insertion(line, end.start(), json.dumps(gap + comment)[1:-1]) if end else None
    return None if text.rstrip().endswith("\\") else Insertion(line, len(text.rstrip()), gap + comment)


def _excuses(source: Source, violation: Violation, insertion: Insertion, words: str) -> bool:
    lines, index = source.text.split("\n"), insertion.line - 1
    lines[index] = lines[index][: insertion.column] + insertion.text + lines[index][insertion.column :]
    after = Source(source.path, "\n".join(lines))
    is_in_code = after.tree is not None and not insertion.text.endswith("-->")
    if (is_in_code and words not in comment_on(after, insertion.line)) or (after.has_error and not source.has_error):
        return False
    try:
        matches = find_matches(violation.rule, after)
    except LoreError:
        return False
    start = violation.line, violation.column
    return any((one.line, one.column) == start and violation.record.id in one.allowed_by for one in matches)
