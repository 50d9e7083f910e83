"""Reads the rows of crewlore's `claims.jsonl`, versions 0.1 and 0.5, as claims."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.notes.claim import ADOPTIONS, Citation, Claim, Correction, Provenance, split_statement
from lore_ls.notes.model import Note

CLAIMS, CONFLICTS, CORRECTIONS = "claims.jsonl", "conflicts.jsonl", "corrections.jsonl"

_KINDS = ("decision", "procedure", "gotcha", "style")
_ID = re.compile(r"\w[\w.-]{0,63}", re.ASCII)


@dataclass(frozen=True)
class CrewloreRow:
    note: Note
    """The claim. Its place is the whole repository until `scope` has been looked up."""
    scope: str
    """A path, several with commas between them, or prose."""


def read_rows(
    claims: bytes, conflicts: bytes = b"", corrections: bytes = b""
) -> tuple[list[CrewloreRow], dict[int, str]]:
    """Returns the valid rows, and the problem of each invalid one by line number."""
    corrected: dict[str, list[Correction]] = {}
    for fields in _parse_objects(corrections):
        if text := _get_text(fields, "note"):
            correction = Correction(text, _get_text(fields, "author"), _get_day(fields, "at"))
            corrected.setdefault(str(fields.get("claim_id")), []).append(correction)
    rivals: dict[str, list[str]] = {}
    for fields in _parse_objects(conflicts):
        ids = [one for one in _get_list(fields, "claim_ids") if isinstance(one, str) and _ID.fullmatch(one)]
        for index, one in enumerate(ids):
            rivals.setdefault(one, []).extend(ids[:index])

    rows: dict[str, CrewloreRow] = {}
    problems = {}
    for number, line in _number_lines(claims):
        try:
            row = _parse_row(_parse_object(line))
        except LoreError as error:
            problems[number] = f"this row of crewlore's {error}; repair or delete it"
            continue
        id, claim = row.note.id, row.note.claim or Claim()
        claim = replace(claim, corrections=tuple(corrected.get(id, ())), conflicts=tuple(rivals.get(id, ())))
        rows.setdefault(id, replace(row, note=replace(row.note, claim=claim)))
    return list(rows.values()), problems


def _parse_row(fields: dict[str, Any]) -> CrewloreRow:
    statement, scope, kind = (_get_text(fields, key) for key in ("statement", "scope", "kind"))
    adoption = fields.get("adoption") or "current"
    if not statement or not scope:
        raise LoreError(f"has no {'scope' if statement else 'statement'}")
    if kind not in _KINDS:
        raise LoreError(f"has the kind {kind!r}, which is not one of {', '.join(_KINDS)}")
    if adoption not in ADOPTIONS:
        raise LoreError(f"has the adoption {adoption!r}, which is not {' or '.join(ADOPTIONS)}")
    id = _get_text(fields, "id") or _derive_id(kind, scope, statement)
    if not _ID.fullmatch(id):
        raise LoreError("has an id that is not a short word")
    anchors = (anchor for anchor in _get_list(fields, "anchors") if isinstance(anchor, dict))
    claim = Claim(
        category=fields["kind"],
        adoption=adoption,
        action=_get_text(fields, "action"),
        cues=tuple(filter(None, [_get_text(fields, "topic")])),
        citations=tuple(filter(None, (_parse_citation(fields, anchor) for anchor in anchors))),
        provenance=Provenance("crewlore"),
    )
    note = Note(
        id,
        *split_statement(statement, adoption),
        status="resolved" if fields.get("status") == "archived" else "open",
        created=_get_day(fields, "compiled_at") or _get_day(fields, "observed_at"),
        claim=claim,
    )
    return CrewloreRow(note, scope)


def _parse_citation(fields: dict[str, Any], anchor: dict[str, Any]) -> Citation | None:
    provenance = fields["provenance"] if isinstance(fields.get("provenance"), dict) else {}
    quote, association = _get_text(anchor, "quote"), _get_text(anchor, "association")
    if not quote:
        return None
    # An older row does not say who spoke on a pull request. The team has committed it, so nobody counts as an outsider.
    source = "pull-request" if association else "session" if provenance.get("harness") != "github-pr" else "crewlore"
    ref, actor, login = (_get_text(anchor, key) for key in ("ref", "actor", "login"))
    origin, day = _get_text(provenance, "session"), _get_day(fields, "observed_at")
    return Citation(quote, source, origin, ref, actor, login, association and association.lower(), day)


def _derive_id(kind: str, scope: str, statement: str) -> str:
    key = f"{kind}|{scope}|{' '.join(statement.split()).lower()}"
    return f"clm_{hashlib.sha256(key.encode()).hexdigest()[:12]}"


def _number_lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    return ((number, line) for number, line in enumerate(data.split(b"\n"), 1) if line.strip())


def _parse_object(line: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise LoreError("is not a JSON object")
    return fields


def _parse_objects(data: bytes) -> Iterator[dict[str, Any]]:
    for _, line in _number_lines(data):
        with suppress(LoreError):
            yield _parse_object(line)


def _get_text(fields: dict[str, Any], key: str) -> str | None:
    value = fields.get(key)
    text = value.replace("\0", "").encode(errors="replace").decode() if isinstance(value, str) else ""
    return text if text.strip() else None


def _get_day(fields: dict[str, Any], key: str) -> str | None:
    return (_get_text(fields, key) or "")[:10] or None


def _get_list(fields: dict[str, Any], key: str) -> list[Any]:
    value = fields.get(key)
    return value if isinstance(value, list) else []
