"""What was said and done in captured sessions: scrubbed, trimmed, and kept after the agent deletes its transcript.

An event's number and text never change, so a citation may rely on them. They go only when their session is deleted.

A rewind takes back all from `back_to` up to itself. One that is found only after the turns that followed it were stored
is *late*: it has no `back_to`, which would take those too, and its text is the range of numbers, such as `3-8`.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from itertools import zip_longest

from lore_ls.sessions import session_rows, times
from lore_ls.sessions.store import Store, Transaction, from_json, to_json
from lore_ls.sessions.transcripts.model import FileEdit, SessionEvent

_DETAILS = ("tool", "files", "edits", "target", "ok", "back_to")


def list_events(store: Store, id: str, after: int = 0, limit: int | None = None) -> list[SessionEvent]:
    """Returns the session's events with a number above `after`, as `replay_events` orders them."""
    with store.reading() as db:
        return list(replay_events(db, session_rows.find(db, id), after, limit))


def replay_events(db: Transaction, session: int, after: int = 0, limit: int | None = None) -> Iterator[SessionEvent]:
    """Yields the events in the order in which they happened, with each late rewind in its place."""
    late = db.column("SELECT text FROM events WHERE session = ? AND kind = 'rewind' AND text != ''", session)
    back_to = {int(last): int(first) for first, last in (text.split("-") for text in late)}
    query = "SELECT * FROM events WHERE session = ? AND number > ? ORDER BY number LIMIT ?"
    for event in map(_from_row, db.run(query, session, after, -1 if limit is None else limit)):
        if event.kind != "rewind" or not event.text:
            yield event
        if event.number in back_to:
            yield SessionEvent("user", "rewind", number=event.number, back_to=back_to[event.number])


def last_number(db: Transaction, session: int) -> int:
    return int(db.value("SELECT max(number) FROM events WHERE session = ?", session) or 0)


def append(db: Transaction, session: int, events: Sequence[SessionEvent]) -> int:
    """Stores the events that the session does not have yet, and returns their count."""
    number = before = last_number(db, session)
    for found, following in zip_longest(events, events[1:]):
        if _find_number(db, session, found.ref):
            continue
        number += 1
        event = _resolve_rewind(db, session, found, following) if found.kind == "rewind" else found
        fields = asdict(event)
        detail = to_json({key: fields[key] for key in _DETAILS if fields[key] not in ("", (), None)})
        db.run(
            "INSERT INTO events (session, number, ref, kind, role, time, text, detail) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(session, number, event.ref, event.kind, event.role, event.time and times.to_timestamp(event.time)),
            *(event.text, detail),
        )
    return number - before


def _resolve_rewind(db: Transaction, session: int, rewind: SessionEvent, after: SessionEvent | None) -> SessionEvent:
    first = _find_number(db, session, rewind.target)
    resumed = _find_number(db, session, after.ref) if after else None
    if first and resumed and resumed > first:
        return replace(rewind, text=f"{first}-{resumed - 1}")
    return replace(rewind, back_to=first)


def _find_number(db: Transaction, session: int, ref: str) -> int | None:
    number: int | None = db.value("SELECT number FROM events WHERE session = ? AND ref = ?", session, ref)
    return number


def _from_row(row: sqlite3.Row) -> SessionEvent:
    detail = from_json(row["detail"])
    detail["files"] = tuple(detail.get("files", ()))
    detail["edits"] = tuple(FileEdit(**edit) for edit in detail.get("edits", ()))
    time = datetime.fromisoformat(row["time"]) if row["time"] else None
    return SessionEvent(row["role"], row["kind"], row["text"], row["ref"], row["number"], time, **detail)
