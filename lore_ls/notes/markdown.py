"""Parses the Markdown part of a note into its title and body, and rejects conflict markers and stray keys."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lore_ls.notes.model import InvalidNoteError

# Drafts on disk are recognised by these very words.
DRAFT_HINT = "<!-- Type a title after the # and the note below it, then save. An empty note is not shown. -->"

CONFLICT = "the file holds git conflict markers; keep the right side and delete the marker lines"

_TITLE_CHARACTERS = 100
_SENTENCE_END = r"(?<!\b[a-z]\.[a-z])(?<!\bvs)(?<!\betc)\.(?: |$)|(?<=[!?]) |。|(?<=[！？])"

# A row of `=` is no proof of a conflict: it also underlines a heading.
_CONFLICT_MARKER = re.compile(r"(?:<{7,}|>{7,})(?: |$)")
_FENCE = re.compile(r" {0,3}(?:(?:[-*+]|\d{1,9}[.)]) {1,4})?(`{3,}+(?!.*`)|~{3,})")
_HEADING = re.compile(r" {0,3}#(?:\s|$)")
_UNDERLINE = re.compile(r" {0,3}={2,}\s*$")
_NOT_A_PARAGRAPH = re.compile(r" {4}|\t| *(?:[#>]|[-*+] |$)")
_PATH_KEY = re.compile(r"\s*path\s*[:=]", re.IGNORECASE)
_ANY_KEY = re.compile(r"\s*+[\w-]++\s*[:=]|\s+\S")
_DELIMITER = re.compile(r"\s*(?:[-–—]{2,}|[–—]|\+{3})\s*$")


class Markdown(NamedTuple):
    title: str
    """The first heading's text; empty if there is none."""
    heading: range | None
    """The indexes of the title's lines, or of an empty heading that waits for one."""
    body: str
    is_draft: bool
    awaits_title: bool = False
    """Whether it has a draft's empty heading or hint, so that its file's name says nothing of it."""

    @property
    def first_sentence(self) -> str:
        """The start of the body as a title: without markup that opens a block, and cut at a word if it is long."""
        prose = "\n".join(line for line in self.body.split("\n") if not _FENCE.match(line)).strip()
        paragraph = re.split(r"\n\s*(?:\n|[-*+] )", prose, maxsplit=1)[0][: 4 * _TITLE_CHARACTERS]
        text = " ".join(re.sub(r"^(?:[-*+>]|#+|\d+[.)]) ", "", paragraph).split())
        sentence = re.split(_SENTENCE_END, text, maxsplit=1)[0]
        if len(sentence) > _TITLE_CHARACTERS:
            return f"{sentence[:_TITLE_CHARACTERS].rsplit(' ', 1)[0]}…"
        return sentence


def read_markdown(lines: list[str], start: int) -> Markdown:
    title, heading, empty = "", None, None
    for index, line in _skip_code(lines, start):
        if line[0] in "<>" and _CONFLICT_MARKER.match(line):
            raise InvalidNoteError(index + 1, CONFLICT)
        if title:
            continue
        if _HEADING.match(line):
            title = _parse_heading(line)
            if title:
                heading = range(index, index + 1)
            else:
                empty = empty or range(index, index + 1)
        elif _UNDERLINE.match(line) and _is_lone_line(lines, index - 1, start):
            title, heading = lines[index - 1].strip(), range(index - 1, index + 1)

    pieces = []
    position = start
    for left_out in filter(None, (empty, heading)):
        pieces.append("\n".join(lines[position : left_out.start]))
        position = left_out.stop
    pieces.append("\n".join(lines[position:]))
    has_hint = any(DRAFT_HINT in piece for piece in pieces)
    if has_hint:
        pieces = [piece.replace(f"{DRAFT_HINT}\n\n", "").replace(DRAFT_HINT, "") for piece in pieces]
    body = "\n\n".join([piece.strip("\n") for piece in pieces if piece.strip()]).strip()
    is_draft = not title and not body and (has_hint or empty is not None or start == 0)
    return Markdown(title, heading or empty, body, is_draft, has_hint or empty is not None)


def format_heading(title: str) -> str:
    """Returns the heading that reads back as `title`."""
    line = f"# {title}"
    return line if _parse_heading(line) == title else f"{line} #"


def refuse_stray_frontmatter(lines: list[str]) -> None:
    """Raises if `path` was meant as frontmatter, since a note on one file would become one on the repository."""
    path_line = None
    after_delimiter = False
    # A whole note that was pasted from a chat comes wrapped in a code fence.
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    for index, line in _skip_code(lines, first + bool(_FENCE.match(lines[first]))):
        if _DELIMITER.match(line):
            after_delimiter = True
        elif _PATH_KEY.match(line):
            path_line = index
        elif not _ANY_KEY.match(line):
            path_line, after_delimiter = None, False
        if path_line is not None and after_delimiter:
            raise InvalidNoteError(
                path_line + 1, "'path' stands outside the frontmatter; start the file with '---', the keys and '---'"
            )


def _skip_code(lines: list[str], start: int) -> Iterator[tuple[int, str]]:
    """Yields each line that is not empty and not in a fenced code block, with its index."""
    fence = ""
    for index in range(start, len(lines)):
        line = lines[index]
        if fence:
            if fence in line and not line.strip().strip(fence[0]):
                fence = ""
        elif ("```" in line or "~~~" in line) and (opener := _FENCE.match(line)):
            fence = opener[1]
        elif line:
            yield index, line


def _parse_heading(line: str) -> str:
    text = line.replace(DRAFT_HINT, "").strip()[1:]
    unclosed = text.rstrip("#")
    return (unclosed if unclosed.endswith((" ", "\t")) else text).strip()


def _is_lone_line(lines: list[str], index: int, start: int) -> bool:
    if index < start or not lines[index].strip() or _NOT_A_PARAGRAPH.match(lines[index]):
        return False
    return index == start or not lines[index - 1].strip()
