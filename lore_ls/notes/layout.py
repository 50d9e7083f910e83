"""Decodes a note file into lines, and finds the frontmatter among them."""

import re
from typing import NamedTuple

from lore_ls.notes.model import InvalidNoteError
from lore_ls.text.encoding import EncodingError, decode_document
from lore_ls.text.lines import normalize_newlines

# Hundreds of times a long note, yet small enough that a stray log file cannot stall every reader.
MAX_NOTE_BYTES = 1024 * 1024
TOO_LARGE = "the file is larger than 1 MiB, the limit for a note; shorten it, or move it out of the notes folder"

_OPENER = re.compile(r"([ \t]*+)---[ \t]*+([A-Za-z]\w*+)?\s*+")


class NoteLayout(NamedTuple):
    mark: bytes
    encoding: str
    text: str
    """The whole text, with the line endings that the file has."""
    lines: list[str]
    """The lines without their endings."""
    frontmatter: range | None
    """The indexes of the lines between the two `---`."""

    @property
    def markdown_start(self) -> int:
        return 0 if self.frontmatter is None else self.frontmatter.stop + 1

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding)


def read_layout(data: bytes) -> NoteLayout:
    if len(data) > MAX_NOTE_BYTES:
        raise InvalidNoteError(1, TOO_LARGE)
    try:
        mark, encoding, text = decode_document(data)
    except EncodingError as error:
        raise InvalidNoteError(error.line, str(error)) from None
    if "\0" in text:
        line = normalize_newlines(text.partition("\0")[0]).count("\n") + 1
        raise InvalidNoteError(line, "the file holds a NUL character, so it is not text; save it as UTF-8")
    lines = normalize_newlines(text).split("\n")
    return NoteLayout(mark, encoding, text, lines, _find_frontmatter(lines))


def _find_frontmatter(lines: list[str]) -> range | None:
    first = 0
    while first < len(lines) - 1 and not lines[first].strip():
        first += 1
    opener = _OPENER.fullmatch(lines[first])
    if not opener:
        return None
    indent, language = opener.groups()
    if language and language.lower() not in ("yaml", "yml"):
        raise InvalidNoteError(
            first + 1, f"frontmatter opened with '---{language}' is not read; open it with '---' and write YAML"
        )
    closers = ("---", f"{indent}---")
    for index in range(first + 1, len(lines)):
        if lines[index].rstrip() in closers:
            return range(first + 1, index)
    raise InvalidNoteError(first + 1, "the frontmatter is never closed; add a line '---' after its last key")
