"""The frontmatter keys of a claim. They mean something only beside `kind: claim`, so other tools may use the names."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from lore_ls.errors import LoreError
from lore_ls.notes.claim import ADOPTIONS, CATEGORIES, Citation, Claim, Correction, Provenance
from lore_ls.notes.frontmatter import FrontmatterEntry
from lore_ls.notes.keys import Value, to_list
from lore_ls.notes.model import InvalidNoteError

_ClaimPart = TypeVar("_ClaimPart", Citation, Correction, Provenance)


def _parse_text(value: Value) -> str | None:
    if isinstance(value, list | dict):
        raise LoreError("must be text; put it in single quotes")
    return value if value and value.strip() else None


def _parse_word(value: Value) -> str:
    return (_parse_text(value) or "").strip().lower().replace("-", "_").replace(" ", "_")


def _parse_category(value: Value) -> str | None:
    return _parse_word(value) if _parse_word(value) in CATEGORIES else None


def _parse_adoption(value: Value) -> str:
    """Rejects an unknown word, since a default could turn a declined approach into advice."""
    if _parse_word(value) not in ADOPTIONS:
        raise LoreError(f"must be {' or '.join(ADOPTIONS)}")
    return _parse_word(value)


def _parse_accepted(value: Value) -> str | None:
    return None if _parse_word(value) in ("no", "false", "null") else _parse_text(value)


def _parse_texts(value: Value) -> tuple[str, ...]:
    return tuple(filter(None, map(_parse_text, to_list(value))))


def _parse_part(kind: type[_ClaimPart], value: Value) -> _ClaimPart:
    fields = dataclasses.fields(kind)
    if isinstance(value, dict):
        given = {field.name: text for field in fields if (text := _parse_text(value.get(field.name)))}
        if fields[0].name in given or fields[0].default is None:
            return kind(**given)
    raise LoreError(f"has an entry without '{fields[0].name}:'; give it one, or remove the entry")


_PARSERS: Mapping[str, Callable[[Value], Any]] = {
    "category": _parse_category,
    "adoption": _parse_adoption,
    "action": _parse_text,
    "cues": _parse_texts,
    "accepted": _parse_accepted,
    "conflicts": _parse_texts,
    "supersedes": _parse_texts,
    "corrections": lambda value: tuple(_parse_part(Correction, item) for item in to_list(value)),
    "citations": lambda value: tuple(_parse_part(Citation, item) for item in to_list(value)),
    "provenance": lambda value: _parse_part(Provenance, value),
}


def read_claim(entries: Mapping[str, FrontmatterEntry]) -> Claim | None:
    if "kind" not in entries or entries["kind"].value != "claim":
        return None
    fields = {}
    for key, parser in _PARSERS.items():
        try:
            if key in entries and entries[key].value is not None and (value := parser(entries[key].value)):
                fields[key] = value
        except LoreError as error:
            raise InvalidNoteError(entries[key].lines.start + 1, f"{key!r} {error}") from None
    return Claim(**fields)


def dump_claim(claim: Claim, entries: Mapping[str, FrontmatterEntry] | None = None) -> dict[str, Value]:
    """Returns the keys to write so that a file with `entries` holds `claim`. Kept citations keep unknown keys."""
    old = read_claim(entries or {})
    keys: dict[str, Value] = {} if old else {"kind": "claim"}
    for key in _PARSERS:
        value = getattr(claim, key)
        if old and value == getattr(old, key):
            continue
        if key in ("citations", "corrections"):
            stored = to_list(entries[key].value) if old and entries and key in entries else []
            kept = dict(zip(getattr(old, key, ()), stored, strict=True))
            keys[key] = [kept.get(part) or _format_part(part) for part in value]
        elif isinstance(value, Provenance):
            keys[key] = _format_part(value)
        else:
            keys[key] = list(value) if isinstance(value, tuple) else value
    return keys


def _format_part(part: Citation | Correction | Provenance) -> dict[str, Value]:
    return {name: text for name, text in vars(part).items() if text}
