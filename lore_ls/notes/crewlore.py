"""The rows of crewlore's `claims.jsonl`, of 0.1 and of 0.5, as claims."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.notes.claim import ADOPTIONS, Citation, Claim, Correction, Provenance, title_and_body
from lore_ls.notes.model import Note

CLAIMS, CONFLICTS, CORRECTIONS = "claims.jsonl", "conflicts.jsonl", "corrections.jsonl"

_KINDS = ("decision", "procedure", "gotcha", "style")
_ID = re.compile(r"\w[\w.-]{0,63}", re.ASCII)


@dataclass(frozen=True)
class CrewloreRow:
    note: Note
    """On the whole repository, until its scope has been looked up there."""
    scope: str
    """A path, several with commas between them, or prose."""


def read_rows(
    claims: bytes, conflicts: bytes = b"", corrections: bytes = b""
) -> tuple[list[CrewloreRow], dict[int, str]]:
    """The rows that can be read, and by line what is wrong with each other."""
    corrected: dict[str, list[Correction]] = {}
    for fields in _objects(corrections):
        if text := _text(fields, "note"):
            correction = Correction(text, _text(fields, "author"), _day(fields, "at"))
            corrected.setdefault(str(fields.get("claim_id")), []).append(correction)
    rivals: dict[str, list[str]] = {}
    for fields in _objects(conflicts):
        ids = [one for one in _list(fields, "claim_ids") if isinstance(one, str) and _ID.fullmatch(one)]
        for index, one in enumerate(ids):
            rivals.setdefault(one, []).extend(ids[:index])

    rows: dict[str, CrewloreRow] = {}
    problems = {}
    for number, line in _lines(claims):
        try:
            row = _row(_object(line))
        except LoreError as error:
            problems[number] = f"this row of crewlore's {error}; repair or delete it"
            continue
        id, claim = row.note.id, row.note.claim or Claim()
        claim = replace(claim, corrections=tuple(corrected.get(id, ())), conflicts=tuple(rivals.get(id, ())))
        rows.setdefault(id, replace(row, note=replace(row.note, claim=claim)))
    return list(rows.values()), problems


def _row(fields: dict[str, Any]) -> CrewloreRow:
    statement, scope, kind = (_text(fields, key) for key in ("statement", "scope", "kind"))
    adoption = fields.get("adoption") or "current"
    if not statement or not scope:
        raise LoreError(f"has no {'scope' if statement else 'statement'}")
    if kind not in _KINDS:
        raise LoreError(f"has the kind {kind!r}, which is not one of {', '.join(_KINDS)}")
    if adoption not in ADOPTIONS:
        raise LoreError(f"has the adoption {adoption!r}, which is not {' or '.join(ADOPTIONS)}")
    id = _text(fields, "id") or _derived_id(kind, scope, statement)
    if not _ID.fullmatch(id):
        raise LoreError("has an id that is not a short word")
    anchors = (anchor for anchor in _list(fields, "anchors") if isinstance(anchor, dict))
    claim = Claim(
        category=fields["kind"],
        adoption=adoption,
        action=_text(fields, "action"),
        cues=tuple(filter(None, [_text(fields, "topic")])),
        citations=tuple(filter(None, (_citation(fields, anchor) for anchor in anchors))),
        provenance=Provenance("crewlore"),
    )
    note = Note(
        id,
        *title_and_body(statement, adoption),
        status="resolved" if fields.get("status") == "archived" else "open",
        created=_day(fields, "compiled_at") or _day(fields, "observed_at"),
        claim=claim,
    )
    return CrewloreRow(note, scope)


def _citation(fields: dict[str, Any], anchor: dict[str, Any]) -> Citation | None:
    provenance = fields["provenance"] if isinstance(fields.get("provenance"), dict) else {}
    quote, association = _text(anchor, "quote"), _text(anchor, "association")
    if not quote:
        return None
    # An older row does not say who spoke on a pull request. The team has committed it, so nobody counts as an outsider.
    source = "pull-request" if association else "session" if provenance.get("harness") != "github-pr" else "crewlore"
    ref, actor, login = (_text(anchor, key) for key in ("ref", "actor", "login"))
    origin, day = _text(provenance, "session"), _day(fields, "observed_at")
    return Citation(quote, source, origin, ref, actor, login, association and association.lower(), day)


def _derived_id(kind: str, scope: str, statement: str) -> str:
    key = f"{kind}|{scope}|{' '.join(statement.split()).lower()}"
    return f"clm_{hashlib.sha256(key.encode()).hexdigest()[:12]}"


def _lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    return ((number, line) for number, line in enumerate(data.split(b"\n"), 1) if line.strip())


def _object(line: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise LoreError("is not a JSON object")
    return fields


def _objects(data: bytes) -> Iterator[dict[str, Any]]:
    for _, line in _lines(data):
        try:
            yield _object(line)
        except LoreError:
            continue


def _text(fields: dict[str, Any], key: str) -> str | None:
    value = fields.get(key)
    text = value.replace("\0", "").encode(errors="replace").decode() if isinstance(value, str) else ""
    return text if text.strip() else None


def _day(fields: dict[str, Any], key: str) -> str | None:
    return (_text(fields, key) or "")[:10] or None


def _list(fields: dict[str, Any], key: str) -> list[Any]:
    value = fields.get(key)
    return value if isinstance(value, list) else []
