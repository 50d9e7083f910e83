"""Formats values as lines of YAML that every 1.1 and 1.2 parser reads back as the same text."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from lore_ls.notes.keys import Value

Writable: TypeAlias = str | int | Mapping[str, "Writable | None"] | Sequence["Writable | None"]

_PLAIN_START = re.compile(r"[^\W\d]|[./$(]")
_NOT_PLAIN = re.compile(r": | #|[: ]$")
# What some parser takes for a boolean, a null or a number, though it starts as a word may.
_NOT_TEXT = re.compile(r"y|n|yes|no|on|off|true|false|null|\.inf|\.nan|[\d_.e+-]+", re.IGNORECASE)
_BLOCK_LINE = re.compile(
    r"(?:  ([a-z_]{1,99}):|    -)(?: ([\w./$(](?:[^#:]++|:(?=[^ ])|(?<! )#)*+)(?<! )| '((?:[^']++|'')*+)')?"
)
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}


def format_entry(key: str, value: Writable, *, quote: bool = False) -> list[str]:
    """Returns a value's lines. The first is what follows the key's colon, and the others come indented."""
    if isinstance(value, str):
        return [f" {_quote(value) if quote or key == 'id' else format_scalar(value)}"]
    return _format_nested(value)


def _format_nested(value: "Writable | None") -> list[str]:
    if isinstance(value, int):
        return [f" {str(value).lower()}"]
    if value is None or isinstance(value, str):
        return [f" {format_scalar(value or '')}"]
    if not value:
        return [" {}" if isinstance(value, Mapping) else " []"]
    lines = []
    if not isinstance(value, Mapping):
        for item in value:
            first, *others = _format_nested(item)
            lines += [f"-{first}"] if first else [f"-{others[0][1:]}", *others[1:]]
    else:
        for name, part in value.items():
            first, *others = _format_nested(part)
            lines += [f"{format_scalar(name)}:{first}", *others]
    return ["", *(f"  {line}" for line in lines)]


def parse_own_mapping(lines: list[str]) -> Value:
    """Parses a mapping as `format_entry` writes it, much faster than a YAML parser. Returns None for other forms."""
    mapping: dict[str, Value] = {}
    items: list[Value] | None = None
    for line in lines:
        found = _BLOCK_LINE.fullmatch(line)
        if not found or not line.isprintable():
            return None
        name, plain, in_quotes = found.groups()
        text = plain if in_quotes is None else in_quotes.replace("''", "'")
        if name and name not in mapping and items != []:
            items = [] if text is None else None
            mapping[name] = items if text is None else text
        elif not name and items is not None and text is not None:
            items.append(text)
        else:
            return None
    return None if items == [] else mapping


def format_scalar(text: str) -> str:
    is_plain = _PLAIN_START.match(text) and not _NOT_PLAIN.search(text) and not _NOT_TEXT.fullmatch(text)
    return text if is_plain and text.isprintable() else _quote(text)


def _quote(text: str) -> str:
    if text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return '"' + "".join(map(_escape, text)) + '"'


def _escape(character: str) -> str:
    if character in _ESCAPES or character.isprintable():
        return _ESCAPES.get(character, character)
    code = ord(character)
    return f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}"
