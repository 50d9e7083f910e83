"""Edits JSON that may hold comments and trailing commas."""

import json
import re
from dataclasses import dataclass
from typing import Any, NoReturn

from lore_ls.setup.syntax import KeyPath, Syntax, detect_newline, line_end, line_start

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*[\s\S]*?\*/)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{,]\s*,|(,)(?=\s*[\]}}])")
_SPACE = re.compile(r"\s*")
_INDENT = re.compile(r"[ \t]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    key: str | int
    start: int
    value: int
    end: int
    comma: int | None


def _parse(text: str) -> Any:
    plain = _to_strict_json(text)
    try:
        return json.loads(plain, parse_constant=_reject_constant) if plain.strip() else {}
    except json.JSONDecodeError as error:
        raise ValueError(f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}") from None


def _reject_constant(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON value")


def _put(text: str, keys: KeyPath, value: Any) -> str:
    newline = detect_newline(text)
    if not _to_strict_json(text).strip():
        text += f"{newline if text and not text.endswith(chr(10)) else ''}{{}}{newline}"
    opening, members, closing = _find_container(text, keys[:-1])
    if old := _find_member(members, keys[-1]):
        return text[: old.value] + _format_value(text, value, _indent_at(text, old.start)) + text[old.end :]
    name = "" if isinstance(keys[-1], int) else f"{json.dumps(keys[-1], ensure_ascii=False)}: "
    last = members[-1] if members else None
    if last and "\n" not in text[opening:closing]:
        return f"{text[: last.end]}, {name}{json.dumps(value, ensure_ascii=False)}{text[last.end :]}"
    outer = _indent_at(text, opening)
    indent = _indent_at(text, last.start) if last else outer + _detect_indent(text)
    # Insert after any comments, which are about the members before them.
    at = len(text[:closing].rstrip())
    at = min(line_end(text, at), closing)
    added = newline + indent + name + _format_value(text, value, indent)
    if last is None:
        return text[:at] + added + (newline + outer if at == closing else "") + text[at:]
    if last.comma is not None:
        return f"{text[:at]}{added},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{added}{text[at:]}"


def _drop(text: str, keys: KeyPath) -> str:
    opening, members, closing = _find_container(text, keys[:-1])
    member = _find_member(members, keys[-1])
    assert member
    start, end = member.start, member.end if member.comma is None else member.comma + 1
    newline, indent = detect_newline(text), _indent_at(text, start)
    comments = "".join(found[1] + newline + indent for found in _COMMENT.finditer(text, start, end) if found[1])
    before, after = text[:start], text[end:]
    if comments:
        before += comments
    elif len(members) == 1 and not (text[opening + 1 : start] + text[end:closing]).strip():
        return text[: opening + 1] + text[closing:]
    elif text[line_start(text, start) : start].strip():
        before = before.rstrip(" \t")
    elif not text[end : line_end(text, end)].strip():
        before, after = re.sub(r"\r?\n[ \t]*\Z", "", before), text[line_end(text, end) :]
    if member.comma is None and len(members) > 1 and (comma := members[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    return before + after


def _blank_out(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0], text)


def _to_strict_json(text: str) -> str:
    """Blanks out comments and trailing commas, which keeps everything else at its offset."""
    return _blank_out(_TRAILING_COMMA, _blank_out(_COMMENT, text))


def _find_container(text: str, keys: KeyPath) -> tuple[int, list[_Member], int]:
    """Returns the offset of an object's or array's opening bracket, its members, and that of its closing bracket."""
    bare = _blank_out(_COMMENT, text)
    plain = _blank_out(_TRAILING_COMMA, bare)
    opening = _skip_space(bare, 0)
    for key in keys:
        member = _find_member(_parse_members(bare, plain, opening)[0], key)
        assert member
        opening = member.value
    return opening, *_parse_members(bare, plain, opening)


def _parse_members(bare: str, plain: str, opening: int) -> tuple[list[_Member], int]:
    members: list[_Member] = []
    at = _skip_space(bare, opening + 1)
    while bare[at] not in "]}":
        key, value = len(members), at
        if bare[opening] == "{":
            key, key_end = _DECODER.raw_decode(plain, at)
            value = _skip_space(bare, _skip_space(bare, key_end) + 1)
        end = _DECODER.raw_decode(plain, value)[1]
        following = _skip_space(bare, end)
        comma = following if bare[following] == "," else None
        members.append(_Member(key, at, value, end, comma))
        at = following if comma is None else _skip_space(bare, comma + 1)
    return members, at


def _find_member(members: list[_Member], key: str | int) -> _Member | None:
    """Returns the last member with this key, which is the one that counts if there are two."""
    return next((member for member in reversed(members) if member.key == key), None)


def _skip_space(text: str, offset: int) -> int:
    found = _SPACE.match(text, offset)
    return found.end() if found else offset


def _indent_at(text: str, offset: int) -> str:
    found = _INDENT.match(text, line_start(text, offset))
    return found[0] if found else ""


def _detect_indent(text: str) -> str:
    """Returns one level of the file's own indentation."""
    found = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return found[1] if found else "  "


def _format_value(text: str, value: Any, indent: str) -> str:
    return json.dumps(value, indent=_detect_indent(text), ensure_ascii=False).replace(
        "\n", detect_newline(text) + indent
    )


JSON = Syntax("JSON", _parse, _put, _drop)
