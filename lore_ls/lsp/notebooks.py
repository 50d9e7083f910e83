"""Maps a notebook editor's cells onto the lines of the notebook's file, which is what notes are on.

A `Notebook` has one document that the editor never sees: the saved JSON, with each open cell's text in place of its
source. A cell is paired with a saved one by its text, since its URI tells no position. A new cell has no lines in that
document, and so no notes, until the notebook is saved.
"""

import json
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import accumulate
from pathlib import Path

from lsprotocol import types

from lore_ls.lsp import edits
from lore_ls.lsp.edits import Lines
from lore_ls.lsp.open_repo import OpenDocument
from lore_ls.lsp.views import stat_signature
from lore_ls.syntax.embedded import list_cell_sources
from lore_ls.text.lines import Encoding, normalize_newlines


@dataclass(eq=False)
class Cell:
    uri: str
    version: int
    lines: Lines
    notebook: "Notebook"
    origin: str = ""
    """Its text when it was opened or the file last changed."""
    rows: range = range(0)
    """The lines of the notebook's document, from 0, that hold it."""
    is_pulled: bool = False
    """Whether the client has asked for its diagnostics."""

    @property
    def text(self) -> str:
        return normalize_newlines("".join(self.lines))

    def to_file(self, at: types.Position, encoding: Encoding) -> types.Position:
        """Converts a position in the cell, which must have rows."""
        index, column = edits.locate(self.lines, at, encoding)
        if index >= len(self.rows):
            index, column = len(self.rows) - 1, len(edits.line_at(self.lines, len(self.rows) - 1))
        columns = self._list_columns(index)
        return edits.position(self.notebook.document.lines, self.rows[index], columns[column], encoding)

    def from_file(self, at: types.Position, encoding: Encoding) -> types.Position:
        """Converts a position in the notebook's document. One outside the cell goes to its nearer end."""
        row, column = edits.locate(self.notebook.document.lines, at, encoding)
        if row not in self.rows:
            index, column = (0, 0) if row < self.rows.start else (len(self.lines) - 1, len(self.lines[-1]))
        else:
            columns = self._list_columns(index := row - self.rows.start)
            column = min(bisect_left(columns, column), len(columns) - 1)
        return edits.position(self.lines, index, column, encoding)

    def range_from_file(self, span: types.Range, encoding: Encoding) -> types.Range:
        return types.Range(self.from_file(span.start, encoding), self.from_file(span.end, encoding))

    def shows(self, row: int) -> bool:
        """Whether what is marked on this line of the file belongs here. The first cell has the whole file's notes."""
        return row in self.rows or (row == 0 and self is next((one for one in self.notebook.cells if one.rows), None))

    def find_line(self, line: int | None) -> int:
        """Converts a line of the file to the nearest of the cell's. Both count from 1."""
        return max(1, min((line or 1) - self.rows.start, len(self.rows)))

    def _list_columns(self, index: int) -> list[int]:
        """Returns where each character of a line, and its end, stand in the JSON that quotes it."""
        quoted = edits.line_at(self.notebook.document.lines, self.rows[index])
        widths = (len(json.dumps(one, ensure_ascii=quoted.isascii())) - 2 for one in edits.line_at(self.lines, index))
        return list(accumulate(widths, initial=quoted.find('"') + 1))


class Notebook:
    def __init__(self, document: OpenDocument) -> None:
        self.document = document
        self.cells: list[Cell] = []
        self._stat: object = ()
        self._saved: Lines = [""]
        self._sources: list[tuple[slice, str]] = []

    def build_text(self) -> str:
        """Returns the text that the document is to have, and gives each cell its rows in that text."""
        if (stat := stat_signature(self.document.file)) != self._stat:
            text = _read(self.document.file)
            self._stat, self._saved, self._sources = stat, edits.split(text), list_cell_sources(text)
            for cell in self.cells:
                cell.origin = cell.text
        lines: list[str] = []
        position = 0
        for index, cell in sorted(self._pair_cells().items()):
            rows, text = self._sources[index]
            own = self._saved[rows] if cell.text == text else _quote(cell.text, self._saved[rows.start])
            lines += self._saved[position : rows.start]
            cell.rows, position = range(len(lines), len(lines) + len(own)), rows.stop
            lines += own
        return "".join([*lines, *self._saved[position:]])

    def _pair_cells(self) -> dict[int, Cell]:
        """Pairs cells with the saved ones by index: those with the same text in order, then those that are alike."""
        free: dict[str, list[int]] = {}
        for index, (_, text) in enumerate(self._sources):
            free.setdefault(text, []).append(index)
        paired, edited = {}, []
        for cell in self.cells:
            cell.rows = range(0)
            if free.get(cell.origin):
                paired[free[cell.origin].pop(0)] = cell
            elif cell.origin.strip():
                edited.append(cell)
        for cell in edited:
            for text in get_close_matches(cell.origin, [text for text, left in free.items() if left], 1):
                paired[free[text].pop(0)] = cell
        return paired


def find_cell_at(notebooks: Iterable[Notebook], file: Path, line: int | None) -> Cell | None:
    cells = (cell for notebook in notebooks if notebook.document.file == file for cell in notebook.cells)
    return next((cell for cell in cells if cell.shows((line or 1) - 1)), None)


def _read(file: Path) -> str:
    with suppress(OSError):
        return normalize_newlines(file.read_text("utf-8-sig", "replace"))
    return ""


def _quote(text: str, like: str) -> list[str]:
    """Returns a source as Jupyter saves it, with the indentation of the line `like`."""
    indent = like[: like.find('"')]
    quoted = [indent + json.dumps(line, ensure_ascii=False) for line in edits.split(text) if line]
    return [f"{line}{',' * (number < len(quoted))}\n" for number, line in enumerate(quoted, 1)]
