"""The frontmatter keys of a claim. They mean something only beside `kind: claim`, so other tools may use the names."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from lore_ls.errors import LoreError
from lore_ls.notes.claim import ADOPTIONS, CATEGORIES, Citation, Claim, Correction, Provenance
from lore_ls.notes.frontmatter import FrontmatterEntry
from lore_ls.notes.keys import Value
from lore_ls.notes.model import InvalidNoteError

Part = TypeVar("Part", Citation, Correction, Provenance)


def _text(value: Value) -> str | None:
    if isinstance(value, list | dict):
        raise LoreError("must be text; put it in single quotes")
    return value if value and value.strip() else None


def _word(value: Value) -> str:
    return (_text(value) or "").strip().lower().replace("-", "_").replace(" ", "_")


def _category(value: Value) -> str | None:
    return _word(value) if _word(value) in CATEGORIES else None


def _adoption(value: Value) -> str:
    """It has no default for a word that is not known: that could turn a declined approach into advice."""
    if _word(value) not in ADOPTIONS:
        raise LoreError(f"must be {' or '.join(ADOPTIONS)}")
    return _word(value)


def _accepted(value: Value) -> str | None:
    return None if _word(value) in ("no", "false", "null") else _text(value)


def _items(value: Value) -> list[Value]:
    return value if isinstance(value, list) else [value] if value else []


def _texts(value: Value) -> tuple[str, ...]:
    return tuple(filter(None, map(_text, _items(value))))


def _part(kind: type[Part], value: Value) -> Part:
    fields = dataclasses.fields(kind)
    if isinstance(value, dict):
        given = {field.name: text for field in fields if (text := _text(value.get(field.name)))}
        if fields[0].name in given or fields[0].default is None:
            return kind(**given)
    raise LoreError(f"has an entry without '{fields[0].name}:'; give it one, or remove the entry")


_MEANINGS: Mapping[str, Callable[[Value], Any]] = {
    "category": _category,
    "adoption": _adoption,
    "action": _text,
    "cues": _texts,
    "accepted": _accepted,
    "conflicts": _texts,
    "supersedes": _texts,
    "corrections": lambda value: tuple(_part(Correction, item) for item in _items(value)),
    "citations": lambda value: tuple(_part(Citation, item) for item in _items(value)),
    "provenance": lambda value: _part(Provenance, value),
}


def read_claim(entries: Mapping[str, FrontmatterEntry]) -> Claim | None:
    if "kind" not in entries or entries["kind"].value != "claim":
        return None
    fields = {}
    for key, meaning in _MEANINGS.items():
        try:
            if key in entries and entries[key].value is not None and (value := meaning(entries[key].value)):
                fields[key] = value
        except LoreError as error:
            raise InvalidNoteError(entries[key].lines.start + 1, f"{key!r} {error}") from None
    return Claim(**fields)


def claim_keys(claim: Claim, entries: Mapping[str, FrontmatterEntry] | None = None) -> dict[str, Value]:
    """The keys that make a file with `entries` say `claim`. A citation that stays keeps any keys we do not know."""
    old = read_claim(entries or {})
    keys: dict[str, Value] = {} if old else {"kind": "claim"}
    for key in _MEANINGS:
        value = getattr(claim, key)
        if old and value == getattr(old, key):
            continue
        if key in ("citations", "corrections"):
            stored = _items(entries[key].value) if old and entries and key in entries else []
            kept = dict(zip(getattr(old, key, ()), stored, strict=True))
            keys[key] = [kept.get(part) or _given(part) for part in value]
        elif isinstance(value, Provenance):
            keys[key] = _given(value)
        else:
            keys[key] = list(value) if isinstance(value, tuple) else value
    return keys


def _given(part: Citation | Correction | Provenance) -> dict[str, Value]:
    return {name: text for name, text in vars(part).items() if text}
