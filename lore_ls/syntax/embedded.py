"""Finds the code inside a file of another kind: the scripts of a Vue or Svelte component, the cells of a notebook.

The grammar reads only those parts, and the other lines are plain text. Every line keeps its number.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from lore_ls.syntax.languages import Language, language_for, languages
from lore_ls.syntax.parser import parse_as
from lore_ls.text.lines import measure_indent

# A `<script` after other text on its line is more likely quoted in the template.
_SCRIPT = re.compile(
    rb"""<!--.*?(?:-->|\Z)|^[ \t]*+<script(?=[\s>])(?P<attributes>(?:"[^"]*+"|'[^']*+'|[^'"<>])*+)(?<!/)>"""
    rb"(?P<code>.*?)(?:</script|\Z)",
    re.DOTALL | re.MULTILINE,
)
_DIALECT = re.compile(rb"""\s(?:lang|type)\s*=\s*["']?(?:\w+/)?([\w+-]+)""")
# A script is read as the last of these that the component uses, since each takes the code of those before it.
_DIALECTS = {
    **dict.fromkeys((b"js", b"jsx", b"javascript", b"module", b"babel"), "javascript"),
    **dict.fromkeys((b"ts", b"typescript"), "typescript"),
    b"tsx": "tsx",
}

_CELLS = re.compile(r'^([ \t]+)"cells": \[ *$', re.MULTILINE)
# IPython's `%time f()`, `!pip install x`, `files = !ls` and `f?`.
_MAGIC = re.compile(r"^([ \t]*+(?:[\w., ]+=[ \t]*)?)((?:%%?[A-Za-z]|!(?!=)|\?).*|[\w.]+\?\??)$", re.MULTILINE)


class Embedded(NamedTuple):
    language: Language | None
    data: bytes
    """The file, line for line. In a notebook, code is without its JSON quoting and the rest of a cell is blank."""
    spans: list[tuple[int, int]]
    """The byte ranges of `data` that are code, in order."""
    obstacle: str = ""
    """Why some of the code is read as plain text, worded to follow the file's name."""


def find_embedded(path: str, text: str) -> Embedded | None:
    """Returns the code in the file, or None if it is not of a kind that holds any."""
    read = _READERS.get(path.rpartition(".")[2].lower()) if "." in path else None
    return read(text) if read else None


def list_cell_sources(text: str) -> list[tuple[slice, str]]:
    """Returns the rows and the text of each cell of a notebook whose source has one line to a row."""
    lines, opening, found = text.split("\n"), _CELLS.search(text), []
    for rows, _ in _find_sources(lines, _find_cell_rows(lines, opening), len(opening[1])) if opening else ():
        with suppress(ValueError, TypeError, RecursionError):
            source = "".join(json.loads(f"[{''.join(lines[rows])}]")).replace("\r\n", "\n")
            if len(source.removesuffix("\n").split("\n")) == len(lines[rows]):
                found.append((rows, source))
    return found


def _read_component(text: str) -> Embedded:
    data, spans, used, obstacle = text.encode(errors="replace"), [], {"javascript"}, ""
    for script in _SCRIPT.finditer(data):
        if script["code"] is None:
            continue
        stated = _DIALECT.search(script["attributes"])
        if dialect := _DIALECTS.get(stated[1].lower() if stated else b"js"):
            spans.append(script.span("code"))
            used.add(dialect)
        else:
            obstacle = "has a script that is neither JavaScript nor TypeScript"
    return Embedded(_language_named(max(used, key=list(_DIALECTS.values()).index)), data, spans, obstacle)


def _read_notebook(text: str) -> Embedded:
    """Goes by the layout that Jupyter saves, and not by a JSON parser, which tells no lines and stops at a conflict."""
    lines, opening = text.split("\n"), _CELLS.search(text)
    if opening is None:
        obstacle = "does not have each line of code on a line of its own, as it would if Jupyter saved it"
        return Embedded(_language_named("python"), text.encode(errors="replace"), [], obstacle)
    span = _find_cell_rows(lines, opening)
    indent, first, end = len(opening[1]), span.start, span.stop
    name, language = _find_kernel_language("\n".join(lines[:first] + lines[end:]))
    obstacle = "" if language and language.grammar else f"is a notebook in {name}, for which there is no grammar"
    kept, cells = [*lines[:first], *[""] * (end - first), *lines[end:]], []
    for rows, is_code in _find_sources(lines, span, indent):
        code = None
        if is_code and language and language.grammar:
            if code := _read_cell(lines[rows], language):
                cells.append(rows)
            else:
                obstacle = f"has a cell at line {rows.start + 1} that does not parse"
        kept[rows] = code or lines[rows]
    encoded = [line.encode(errors="replace") for line in kept]
    starts, data = [0, *accumulate(len(line) + 1 for line in encoded)], b"\n".join(encoded)
    return Embedded(language, data, [(starts[rows.start], starts[rows.stop]) for rows in cells], obstacle)


def _find_cell_rows(lines: list[str], opening: re.Match[str]) -> range:
    first = opening.string.count("\n", 0, opening.end()) + 1
    ends = (row for row in range(first, len(lines)) if lines[row].startswith(f"{opening[1]}]"))
    return range(first, next(ends, len(lines)))


def _find_sources(lines: list[str], cells: range, indent: int) -> Iterator[tuple[slice, bool]]:
    """Yields the rows of each cell's source, and whether it is code. A cell's keys may come in any order."""
    key, is_code, rows = "", False, []
    for row in cells:
        depth, text = measure_indent(lines[row]) // indent, lines[row].strip()
        if depth == 3:
            key = text
            is_code |= text.startswith('"cell_type": "code"')
        if key.startswith('"source":') and depth > 2 and text.rstrip(",") not in ('"source": [', '"source": []'):
            rows.append(row)
        if depth == 2:
            if rows:
                yield slice(rows[0], rows[-1] + 1), is_code
            key, is_code, rows = "", False, []


def _read_cell(lines: list[str], language: Language) -> list[str] | None:
    """Returns the cell's code, or None if it does not parse alone: its error would spread to the cells after it."""
    try:
        strings = json.loads(f"[{''.join(lines)}]")
        code = "".join(strings).replace("\r\n", "\n")
    except (ValueError, TypeError, RecursionError):
        return None
    if not len(strings) == len(lines) == len(code.split("\n")) - (code.endswith("\n") and strings[-1] != ""):
        return None
    # An indented start would continue the last block of the cell before.
    if re.match(r"(?:[ \t]*+\n)*+[ \t]+\S", code):
        return None
    # As a call, a magic parses, and a change to it still counts.
    for text in (code, _MAGIC.sub(lambda magic: f"{magic[1]}magic({json.dumps(magic[2])})", code)):
        tree = parse_as(language, f"{text}\n".encode(errors="replace"))
        if tree and not tree.root_node.has_error:
            return text.split("\n")[: len(lines)]
    return None


def _find_kernel_language(without_cells: str) -> tuple[str, Language | None]:
    """Returns the language that the notebook states, by name and as one of ours. Most that state none are Python."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        metadata = json.loads(without_cells)["metadata"]
        stated = metadata.get("language_info", {})
        name = stated.get("name") or metadata["kernelspec"]["language"]
        return name, _language_named(name.lower()) or language_for(f"cell{stated.get('file_extension', '')}")
    return "python", _language_named("python")


def _language_named(name: str) -> Language | None:
    return next((language for language in languages() if language.name == name), None)


_READERS: dict[str, Callable[[str], Embedded]] = {
    "vue": _read_component,
    "svelte": _read_component,
    "ipynb": _read_notebook,
}
