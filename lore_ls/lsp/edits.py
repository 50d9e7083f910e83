"""Applies an editor's changes to its text. pygls is not used: it also ends a line at a form feed or U+2028."""

from collections.abc import Sequence
from dataclasses import dataclass

from lsprotocol import types

from lore_ls.text.lines import Encoding, split_with_endings, to_column, to_units

Lines = Sequence[str]
"""A text's lines with their endings. The last has none, and is empty in a text that ends with a line break."""


@dataclass(frozen=True)
class LineEdit:
    """One change, as the whole lines that it touched, without their endings."""

    line: int
    """The first touched line, from 0."""
    old: list[str]
    new: list[str]
    start: int
    """The column in the first old line where the change starts."""
    end: int
    """The column in the last old line where it ends."""


def split(text: str) -> list[str]:
    lines = split_with_endings(text)
    return [*lines, ""] if not lines or lines[-1].endswith(("\r", "\n")) else lines


def line_at(lines: Lines, index: int) -> str:
    return lines[index].rstrip("\r\n") if 0 <= index < len(lines) else ""


def position(lines: Lines, index: int, column: int, encoding: Encoding) -> types.Position:
    return types.Position(index, to_units(line_at(lines, index), column, encoding))


def source_position(lines: Lines, line: int, column: int, encoding: Encoding) -> types.Position:
    """Converts a line, from 1, and a column of a `Source`, which leaves out the byte order mark that an editor sent."""
    return position(lines, line - 1, column + (line == 1 and lines[0].startswith("\ufeff")), encoding)


def text_range(lines: Lines, index: int, encoding: Encoding) -> types.Range:
    """Returns the range of a line without the space around it."""
    text = line_at(lines, index).rstrip()
    start = len(text) - len(text.lstrip())
    return types.Range(*(types.Position(index, to_units(text, column, encoding)) for column in (start, len(text))))


def locate(lines: Lines, at: types.Position, encoding: Encoding) -> tuple[int, int]:
    """Returns the line and column of a position. One beyond its line, or beyond the text, means the end."""
    if at.line >= len(lines):
        return len(lines) - 1, len(lines[-1])
    return at.line, to_column(line_at(lines, at.line), at.character, encoding)


def apply(lines: Lines, replaced: types.Range | None, text: str, encoding: Encoding) -> tuple[Lines, LineEdit]:
    """Returns the new lines and the edit that made them. With no range, `text` is the whole document."""
    if replaced is None:
        replaced = types.Range(types.Position(0, 0), types.Position(len(lines), 0))
    (first, start), (last, end) = sorted(locate(lines, at, encoding) for at in (replaced.start, replaced.end))
    if first and not start and lines[first - 1].endswith("\r") and (text + lines[last][end:]).startswith("\n"):
        # A lone CR and the LF that now follows it are one line ending.
        first, start, text = first - 1, len(lines[first - 1]) - 1, f"\r{text}"
    new = split(lines[first][:start] + text + lines[last][end:])
    if last < len(lines) - 1:
        new.pop()
    old = lines[first : last + 1]
    edit = LineEdit(first, [line.rstrip("\r\n") for line in old], [line.rstrip("\r\n") for line in new], start, end)
    return [*lines[:first], *new, *lines[last + 1 :]], edit
