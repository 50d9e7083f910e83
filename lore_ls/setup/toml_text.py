"""Edits TOML. tomlkit sees one section at a time: given a whole file, it moves `[[tables]]` that lie apart."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import tomlkit
from rapidfuzz.distance import Prefix

from lore_ls.setup.syntax import KeyPath, Syntax, append_block, detect_newline, line_start, remove_block, value_at

_HEADER = re.compile(r"^[ \t]*\[.*\n?", re.MULTILINE)
_COMMENT_OR_BLANK = re.compile(r"[ \t]*(#.*)?\r?\n?")
_TRAILING_COMMA = re.compile(r",\s*(#.*\n\s*)*\]\Z")
# One object for every `nan`, so that a table that holds one equals itself.
_float = cache(float)


@dataclass(frozen=True)
class _Section:
    keys: KeyPath
    start: int
    body: int
    end: int
    """The offset after its last value. The comments that follow are about the next section."""


def _parse(text: str) -> dict[str, Any]:
    return tomllib.loads(text, parse_float=_float)


def _put(text: str, keys: KeyPath, value: Any) -> str:
    sections = _split_sections(text)
    owner = _find_owner(sections, keys)
    if _is_table(value) or (isinstance(value, list) and value and all(map(_is_table, value))):
        # Only the last of an array's tables can be added to from the end of the file.
        is_in_array = any(isinstance(key, int) for key in keys[:-1])
        longer = append_block(text, _format_sections(keys, value))
        if not is_in_array and _is_valid(longer):
            return longer
    if len(owner.keys) < len(keys) - 1 and not _has_key(text[owner.body : owner.end], keys[len(owner.keys)]):
        # The table is there only because the header of one inside it names it.
        return append_block(text, _format_sections(keys[:-1], {keys[-1]: value}))
    body = text[owner.body : owner.end]
    inner = keys[len(owner.keys) :]
    if len(inner) == 1 and not _has_key(body, inner[0]):
        return _insert_line(text, owner.end, _format_assignment(str(inner[0]), value))
    parsed = tomlkit.parse(body)
    parent = value_at(parsed, inner[:-1])
    if isinstance(parent, list) and inner[-1] == len(parent):
        parent.append(_to_inline(value))
    else:
        parent[inner[-1]] = _to_inline(value)
    return _replace_body(text, owner, parsed.as_string())


def _drop(text: str, keys: KeyPath) -> str:
    sections = _split_sections(text)
    owner = _find_owner(sections, keys)
    for section in reversed(sections):
        if section.keys[: len(keys)] == keys:
            lines = text[section.start : section.end].splitlines(keepends=True)
            if comments := "".join(line for line in lines if line.lstrip().startswith("#")):
                text = text[: section.start] + comments + text[section.end :]
            else:
                text = remove_block(text, section.start, section.end)
        elif section is owner:
            with suppress(LookupError):
                text = _replace_body(
                    text, owner, _remove_from_body(text[owner.body : owner.end], keys[len(owner.keys) :])
                )
    return text


def _remove_from_body(body: str, keys: KeyPath) -> str:
    parsed = tomlkit.parse(body)
    parent = value_at(parsed, keys[:-1])
    old = parent.as_string() if isinstance(keys[-1], int) else ""
    del parent[keys[-1]]
    edited = parsed.as_string()
    if old and not _TRAILING_COMMA.search(old) and (comma := _TRAILING_COMMA.search(new := parent.as_string())):
        # tomlkit leaves the comma that stood before an array's last value.
        unchanged = Prefix.similarity(body, edited)
        at = edited.rfind(new, 0, unchanged + len(new)) + comma.start()
        return edited[:at] + edited[at + 1 :]
    return edited


def _split_sections(text: str) -> list[_Section]:
    """Splits the text at its headers. The first section is what stands before any header."""
    sections: list[_Section] = []
    counts: dict[KeyPath, int] = {}
    keys: KeyPath = ()
    start = body = 0
    for header in _HEADER.finditer(text):
        # Otherwise the line lies inside a string or an array.
        if _is_valid(text[body : header.start()]):
            sections.append(_Section(keys, start, body, _find_content_end(text, body, header.start())))
            keys, start, body = _parse_header(header[0], counts), header.start(), header.end()
    return [*sections, _Section(keys, start, body, _find_content_end(text, body, len(text)))]


def _parse_header(header: str, counts: dict[KeyPath, int]) -> KeyPath:
    """Returns a header's key path. Updates `counts`, which holds how many tables each array has had so far."""
    keys: KeyPath = ()
    table = _parse(header)
    while isinstance(table, dict) and table:
        [(name, table)] = table.items()
        keys += (name,)
        if isinstance(table, list):
            counts[keys] = counts.get(keys, 0) + 1
        if keys in counts:
            keys += (counts[keys] - 1,)
    return keys


def _find_content_end(text: str, body: int, end: int) -> int:
    while end > body:
        start = max(line_start(text, end - 1), body)
        if not _COMMENT_OR_BLANK.fullmatch(text, start, end) or not _is_valid(text[body:start]):
            break
        end = start
    return end


def _find_owner(sections: list[_Section], keys: KeyPath) -> _Section:
    """Returns the innermost section around the value."""
    around = [one for one in sections if len(one.keys) < len(keys) and keys[: len(one.keys)] == one.keys]
    return max(around, key=lambda one: len(one.keys))


def _insert_line(text: str, at: int, line: str) -> str:
    newline = detect_newline(text)
    is_line_start = at == line_start(text, at)
    return text[:at] + (line + newline if is_line_start else newline + line) + text[at:]


def _replace_body(text: str, section: _Section, body: str) -> str:
    old = text[section.body : section.end]
    if "\r\n" in old and not re.search(r"(?<!\r)\n", old):
        body = re.sub(r"\r?\n", "\r\n", body)
    edited = text[: section.body] + body + text[section.end :]
    return edited if text.endswith("\n") else re.sub(r"\r?\n\Z", "", edited)


def _format_sections(keys: KeyPath, value: Any) -> list[str]:
    if isinstance(value, list):
        return [line for index, one in enumerate(value) for line in ("", *_format_sections((*keys, index), one))][1:]
    if len(value) == 1 and all(map(_is_table, value.values())) and isinstance(keys[-1], str):
        [(name, inner)] = value.items()
        return _format_sections((*keys, name), inner)
    name = ".".join(tomlkit.key(key).as_string() for key in keys if isinstance(key, str))
    header = f"[[{name}]]" if isinstance(keys[-1], int) else f"[{name}]"
    return [header, *(_format_assignment(key, inner) for key, inner in value.items())]


def _format_assignment(key: str, value: Any) -> str:
    return f"{tomlkit.key(key).as_string()} = {_to_inline(value).as_string()}"


def _to_inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _to_inline(inner) for key, inner in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_to_inline, value))
        return array
    return tomlkit.item(value)


def _has_key(body: str, key: str | int) -> bool:
    return key in _parse(body)


def _is_table(value: Any) -> bool:
    return isinstance(value, dict)


def _is_valid(text: str) -> bool:
    try:
        _parse(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


TOML = Syntax("TOML", _parse, _put, _drop)
