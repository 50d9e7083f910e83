"""Lines and columns, counted the same way in every front end. Inside lore-ls a column counts code points, from 0."""

import hashlib
import re
from collections.abc import Iterable
from itertools import takewhile
from typing import Literal

SURROGATE = re.compile("[\ud800-\udfff]")
"""Matches a lone surrogate, which UTF-8 cannot encode."""
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")

Encoding = Literal["utf-8", "utf-16", "utf-32"]

_CODECS: dict[str, tuple[str, int]] = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def normalize_newlines(text: str) -> str:
    """Converts every line ending to LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_with_endings(text: str) -> list[str]:
    """Splits like `str.splitlines(True)`, but not at a form feed or U+2028: editors and git do not count them."""
    return _LINE.findall(text)


def measure_indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def count_common_prefix(one: Iterable[object], other: Iterable[object]) -> int:
    """Counts the lines or characters that both start with."""
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def blank_out(data: bytes, spans: Iterable[tuple[int, int]]) -> list[bytes]:
    """Returns the lines without what the byte ranges hold. The ranges are in order."""
    kept, position = [], 0
    for start, end in spans:
        kept += [data[position:start], b"\n" * data.count(b"\n", start, end)]
        position = end
    return b"".join([*kept, data[position:]]).split(b"\n")


def hash_blob(data: bytes) -> str:
    """Returns the id that git gives to a file with this content."""
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


def to_units(line: str, column: int, encoding: Encoding) -> int:
    """Returns the number of code units in `line` before `column`."""
    codec, width = _CODECS[encoding]
    return len(line[:column].encode(codec, errors="replace")) // width


def to_column(line: str, units: int, encoding: Encoding) -> int:
    """Returns the column that lies `units` code units into `line`; inside a character, that character's column."""
    codec, width = _CODECS[encoding]
    return len(line.encode(codec, errors="replace")[: units * width].decode(codec, errors="ignore"))
