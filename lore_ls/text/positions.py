"""The one place that converts columns. Inside lore-ls a column counts code points, from 0."""

from typing import Literal

Encoding = Literal["utf-8", "utf-16", "utf-32"]

_CODECS: dict[str, tuple[str, int]] = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def to_units(line: str, column: int, encoding: Encoding) -> int:
    """Returns the number of code units in `line` before `column`."""
    codec, width = _CODECS[encoding]
    return len(line[:column].encode(codec, errors="replace")) // width


def to_column(line: str, units: int, encoding: Encoding) -> int:
    """Returns the column that lies `units` code units into `line`; inside a character, that character's column."""
    codec, width = _CODECS[encoding]
    return len(line.encode(codec, errors="replace")[: units * width].decode(codec, errors="ignore"))
