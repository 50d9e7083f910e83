"""Text as lines, the same way in every front end."""

import hashlib
import re

SURROGATE = re.compile("[\ud800-\udfff]")
"""Matches a lone surrogate, which UTF-8 cannot encode."""
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def with_newlines(text: str) -> str:
    """Converts every line ending to LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def lines_with_endings(text: str) -> list[str]:
    """Splits like `str.splitlines(True)`, but not at a form feed or U+2028: editors and git do not count them."""
    return _LINE.findall(text)


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def blob_id(data: bytes) -> str:
    """Returns the id that git gives to a file with this content."""
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
