"""What was said and done in captured sessions: scrubbed, trimmed, and kept after the agent deletes its transcript.

An event's number and text never change, so a citation may rely on them. They go only when their session is deleted.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import datetime

from lore_ls.sessions import session_rows, times
from lore_ls.sessions.store import Store, Transaction, from_json, to_json
from lore_ls.sessions.transcripts.model import FileEdit, SessionEvent

_DETAILS = ("tool", "files", "edits", "target", "ok", "back_to")


def list_events(store: Store, id: str, after: int = 0, limit: int | None = None) -> list[SessionEvent]:
    """Returns the session's events with a number above `after`, in order."""
    with store.reading() as db:
        return list(load_events(db, session_rows.find(db, id), after, limit))


def load_events(db: Transaction, session: int, after: int = 0, limit: int | None = None) -> Iterator[SessionEvent]:
    query = "SELECT * FROM events WHERE session = ? AND number > ? ORDER BY number LIMIT ?"
    return map(_from_row, db.run(query, session, after, -1 if limit is None else limit))


def last_number(db: Transaction, session: int) -> int:
    return int(db.value("SELECT max(number) FROM events WHERE session = ?", session) or 0)


def append(db: Transaction, session: int, events: Iterable[SessionEvent]) -> int:
    """Stores the events that the session does not have yet, and returns their count."""
    number = before = last_number(db, session)
    for event in events:
        if _find_number(db, session, event.ref):
            continue
        number += 1
        fields = asdict(event) | {
            "back_to": _find_number(db, session, event.target) if event.kind == "rewind" else None
        }
        detail = to_json({key: fields[key] for key in _DETAILS if fields[key] not in ("", (), None)})
        db.run(
            "INSERT INTO events (session, number, ref, kind, role, time, text, detail) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(session, number, event.ref, event.kind, event.role, event.time and times.to_timestamp(event.time)),
            *(event.text, detail),
        )
    return number - before


def _find_number(db: Transaction, session: int, ref: str) -> int | None:
    number: int | None = db.value("SELECT number FROM events WHERE session = ? AND ref = ?", session, ref)
    return number


def _from_row(row: sqlite3.Row) -> SessionEvent:
    detail = from_json(row["detail"])
    detail["files"] = tuple(detail.get("files", ()))
    detail["edits"] = tuple(FileEdit(**edit) for edit in detail.get("edits", ()))
    time = datetime.fromisoformat(row["time"]) if row["time"] else None
    return SessionEvent(row["role"], row["kind"], row["text"], row["ref"], row["number"], time, **detail)
