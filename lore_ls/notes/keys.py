"""The frontmatter keys that lore-ls knows, in the order it writes them, and the parsers of their values."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from lore_ls.errors import LoreError
from lore_ls.notes.model import NOTE_TYPES, STATUSES, StoredAnchor
from lore_ls.text.paths import ROOT, RepoPath, repo_path

Value: TypeAlias = "str | list[Value] | dict[str, Value] | None"
"""A YAML value, with each scalar as the text that was typed."""

_LINE_NUMBER = re.compile(r"\s*\+?([0-9]{1,9})(?:\.0+)?\s*")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[Tt ]\d\d?:\d\d")
_INVISIBLE = " \u00a0\u200b\u3000"
_CONTROL = re.compile(r"[\x00-\x1f]")
# Takes `forbidden` for `forbid`, but leaves `requirements` to the tool whose key it is.
_NEAR = 0.8
_RULE_SYNONYMS = {
    **dict.fromkeys(("ban", "banned", "deny", "disallow", "disallowed", "prohibit", "prohibited"), "forbid"),
    **dict.fromkeys(("must", "rule", "rules"), "require"),
}


def _parse_path(value: Value) -> tuple[RepoPath, bool]:
    """Returns the path, and whether it is written as a folder. A bad one raises: a default would widen the note."""
    if isinstance(value, list | dict):
        raise LoreError("'path' must be one file or folder, not several; keep the first, and list the rest in 'also'")
    if value is None or not value.strip():
        raise LoreError("'path' is empty; name a file or folder, or write '.' for the whole repository")
    if _CONTROL.search(value):
        raise LoreError(f"the path {value!r} holds a control character; write it on one line with forward slashes")
    path = repo_path(value)
    return path, path != ROOT and value.rstrip().endswith(("/", "\\"))


def _parse_text(value: Value) -> str | None:
    return value if isinstance(value, str) and value else None


def to_list(value: Value) -> list[Value]:
    """Takes one value where several may be given."""
    return value if isinstance(value, list) else [value] if value else []


def _parse_items(value: Value) -> list[Value] | None:
    return to_list(value) or None


def _parse_texts(value: Value) -> tuple[str, ...] | None:
    return tuple(filter(None, map(_parse_text, to_list(value)))) or None


def _parse_match(value: Value) -> str | None:
    """Takes a list of globs as the one glob that offers them all."""
    globs = _parse_texts(value) or ()
    return f"{{{','.join(globs)}}}" if len(globs) > 1 else next(iter(globs), None)


def _parse_line(value: Value) -> int | None:
    number = _LINE_NUMBER.fullmatch(value) if isinstance(value, str) else None
    return (int(number[1]) or None) if number else None


def _parse_flag(value: Value) -> bool | None:
    return {"true": True, "false": False}.get(value.strip().lower()) if isinstance(value, str) else None


def _make_choice_parser(choices: tuple[str, ...]) -> Callable[[Value], str | None]:
    def parse(value: Value) -> str | None:
        word = value.strip().lower().replace("_", "-").replace(" ", "-") if isinstance(value, str) else None
        return word if word in choices else None

    return parse


def _parse_date(value: Value) -> str | None:
    """Cuts a timestamp to its date, since js-yaml writes back a date that it has read as a whole timestamp."""
    text = _parse_text(value)
    return text[:10] if text and _TIMESTAMP.match(text) else text


def _parse_anchor(value: Value) -> StoredAnchor | None:
    if not isinstance(value, dict):
        return None
    anchor: dict[str, str | list[str]] = {}
    for name, part in value.items():
        if isinstance(part, str):
            anchor[name] = part
        elif isinstance(part, list) and len(texts := [text for text in part if isinstance(text, str)]) == len(part):
            anchor[name] = texts
        else:
            return None
    return anchor or None


KEY_PARSERS: Mapping[str, Callable[[Value], Any]] = {
    "path": _parse_path,
    "symbol": _parse_text,
    "line": _parse_line,
    "snippet": _parse_text,
    "end_line": _parse_line,
    "end_snippet": _parse_text,
    "match": _parse_match,
    "exclude": _parse_texts,
    "type": _make_choice_parser(NOTE_TYPES),
    "status": _make_choice_parser(STATUSES),
    "require": _parse_items,
    "forbid": _parse_items,
    "advisory": _parse_flag,
    "author": _parse_text,
    "created": _parse_date,
    "id": _parse_text,
    "verified": _parse_text,
    "verified_reason": _parse_text,
    "edited": _parse_text,
    "anchor": _parse_anchor,
    "range_anchor": _parse_text,
    "also": _parse_items,
}
"""The parser of each key. It returns None for a value of the wrong type, so that the key takes its default."""


def normalize_key(spelling: str) -> str:
    """Returns one of our own keys in lower case. Another tool's key keeps its case, as YAML has it."""
    lower = spelling.strip(_INVISIBLE).lower().replace("-", "_")
    return lower if lower in KEY_PARSERS else spelling


def find_meant_rule_key(key: str) -> str | None:
    """Returns the key about rules that an unknown one was likely meant to be."""
    if key in KEY_PARSERS:
        return None
    return _RULE_SYNONYMS.get(key.lower()) or find_nearest(key.lower(), ("require", "forbid", "advisory"))


@lru_cache
def find_nearest(word: str, choices: tuple[str, ...]) -> str | None:
    import difflib  # slow to import, and most notes have only keys that are known

    return next(iter(difflib.get_close_matches(word, choices, 1, _NEAR)), None)
