"""A file or folder to import, read once for all the formats that look at it."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.text.encoding import decode_json

_SQLITE = b"SQLite format 3\0"


@dataclass(frozen=True)
class ImportSource:
    path: Path

    @cached_property
    def is_database(self) -> bool:
        if not os.path.isfile(self.path):
            return False
        with open(self.path, "rb") as stream:
            return stream.read(len(_SQLITE)) == _SQLITE

    @cached_property
    def document(self) -> Any:
        """The whole file as JSON, or None."""
        return _parse_json(self._text)

    @cached_property
    def rows(self) -> list[tuple[str, object]]:
        """The JSON lines, or a document's array, each with a label of where it is. A broken line is a `LoreError`."""
        if self.document is not None:
            return number_entries(self.document if isinstance(self.document, list) else [self.document], "entry")
        broken = LoreError("it is not valid JSON in UTF-8; mend the line, or export again")
        lines = ((number, line) for number, line in enumerate(self._text.split("\n"), 1) if line.strip())
        return [(f"line {number}", broken if (row := _parse_json(line)) is None else row) for number, line in lines]

    def find_syntax_error(self) -> str | None:
        """Returns where a file that is not JSON goes wrong."""
        try:
            json.loads(self._text)
        except json.JSONDecodeError as error:
            return f"line {error.lineno}, column {error.colno}: {error.msg}" if self._text.strip() else None
        except (ValueError, RecursionError):
            pass
        return None

    def has_row(self, fits: Callable[[dict[str, Any]], bool]) -> bool:
        return any(isinstance(row, dict) and fits(row) for _, row in self.rows)

    @cached_property
    def _text(self) -> str:
        if os.path.isdir(self.path) or self.is_database:
            return ""
        return decode_json(self.path.read_bytes())


def number_entries(entries: object, noun: str) -> list[tuple[str, object]]:
    if not isinstance(entries, list):
        return [(f"the {noun}s", LoreError("they are not a JSON array; export again"))]
    return [(f"{noun} {number}", entry) for number, entry in enumerate(entries, 1)]


def require_object(row: object) -> dict[str, Any]:
    if isinstance(row, LoreError):
        raise row
    if not isinstance(row, dict):
        raise LoreError("it is not a JSON object; remove it")
    return row


def _parse_json(text: str) -> Any:
    try:
        # Encoding fails on the bytes that were not UTF-8.
        return json.loads(text.encode())
    except (ValueError, RecursionError):
        return None
