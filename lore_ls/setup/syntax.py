"""The interface of a file format that `SettingsDocument` can edit, and the text edits that formats share."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

KeyPath = tuple[str | int, ...]
"""The path to a value: a name for each table and an index for each list."""


@dataclass(frozen=True)
class Syntax:
    """A file format. Its edits change only the characters that they must, and keep every whole-line comment."""

    name: str
    parse: Callable[[str], Any]
    """Raises ValueError, whose message gives the line and quotes no value: the file may hold secrets."""
    put: Callable[[str, KeyPath, Any], str]
    """Replaces a value, or adds it to a table or list that exists."""
    drop: Callable[[str, KeyPath], str]


def value_at(value: Any, keys: KeyPath) -> Any:
    for key in keys:
        value = value[key]
    return value


def detect_newline(text: str) -> str:
    found = re.search(r"\r?\n", text)
    return found[0] if found else "\n"


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    """Returns the offset just before the line's break."""
    found = re.compile(r"\r?\n").search(text, offset)
    return found.start() if found else len(text)


def append_block(text: str, lines: list[str]) -> str:
    """Adds lines after a blank one. The text ends as it did, with or without a line break."""
    newline = detect_newline(text)
    block = newline.join(lines)
    if not text:
        return block + newline
    return text + newline + block + newline if text.endswith("\n") else text + 2 * newline + block


def remove_block(text: str, start: int, end: int) -> str:
    """Removes whole lines and the blank one before them: the reverse of `append_block`."""
    before = re.sub(r"(?<=\n)\r?\n\Z|\A\r?\n\Z", "", text[:start])
    if not text[:end].endswith("\n"):
        before = re.sub(r"\r?\n\Z", "", before)
    return before + text[end:]
