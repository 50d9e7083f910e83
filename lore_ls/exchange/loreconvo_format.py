"""LoreConvo's export format: versions 1.0 and 1.1, as one JSON document or as a session on each line."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.sessions import times
from lore_ls.sessions.records import Session

ENVELOPE = "loreconvo_export"
ANTI_PATTERN = "anti-pattern"
"""The tag that stands for LoreConvo's mark of that name."""
ITEM_LISTS = {"decision": "decisions", "open_question": "open_questions", "artifact": "artifacts"}
"""The types of LoreConvo's memory items, each with the session field that lists such items."""

_SAME = ("id", "title", "surface", "project", "summary", "decisions", "artifacts", "open_questions", "tags")
_FIELDS = {key: key for key in (*_SAME, "reasoning_notes", "previous_summary")} | {
    "start_date": "started",
    "end_date": "ended",
    "created_at": "created",
    "expires_at": "expires",
    "skills_used": "skills",
    "keep_forever": "pinned",
    "external_tool_session": "external",
}
_TIMES = ("start_date", "end_date", "created_at", "expires_at")


def dump_session(session: Session) -> dict[str, Any]:
    return {theirs: getattr(session, ours) for theirs, ours in _FIELDS.items()}


def format_export(sessions: Sequence[Session], filters: Mapping[str, object], as_lines: bool) -> str:
    entries = [dict(session.extra) | dump_session(session) for session in sessions]
    if as_lines:
        return "".join(f"{json.dumps(entry)}\n" for entry in entries)
    document = {"version": "1.1", "session_count": len(entries), "filters": filters, "sessions": entries}
    return json.dumps({ENVELOPE: document}, indent=2) + "\n"


def parse_session(entry: Mapping[str, Any]) -> Session:
    """Converts an exported entry to a session, whose values are not validated yet."""
    given = {key: value for key, value in entry.items() if value not in (None, "")}
    # LoreConvo stores any text as a date. Such a one stays in `extra`, under a name that no export reads as a date.
    for key in _TIMES:
        if key in given and not _is_time(given[key]):
            given[f"{key}_text"] = given.pop(key)
    given.setdefault("start_date", given.get("created_at") or given.get("end_date"))
    given.setdefault("created_at", given["start_date"])
    if missing := [key for key in ("id", "start_date") if not given.get(key)]:
        raise LoreError(f"it has no usable {' or '.join(missing)}; add what is missing")
    known: dict[str, Any] = {"title": "Untitled"} | {_FIELDS[key]: given[key] for key in given if key in _FIELDS}
    known["source"] = "memory-file" if given.get("source") == "file_memory" else "saved"
    extra = {key: value for key, value in given.items() if key not in _FIELDS and key != "export_version"}
    return Session(**known, origin="loreconvo", extra=extra)


def _is_time(value: Any) -> bool:
    try:
        return bool(times.parse(value, "the date"))
    except LoreError:
        return False
