"""How far each transcript has been read, and which version of the summary its session has."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lore_ls.sessions.store import Transaction, from_json, to_json, to_path_key

SUMMARY_VERSION = 2
"""Raise it when the same events give a better summary, and stored sessions are summarised again."""

# The version lies inside the position, so an older release that writes its own summary takes it away.
_VERSION_KEY = "summary"
_IS_OUTDATED = f"coalesce(json_extract(position, '$.{_VERSION_KEY}'), 1) < {SUMMARY_VERSION}"


@dataclass(frozen=True)
class Bookmark:
    position: Mapping[str, Any] = field(default_factory=dict)
    """Where reading stopped: `TranscriptReader.position`, which only the reader interprets."""
    summarised: int = 0
    """The number of the last event that the session's summary and edits cover."""
    version: int = SUMMARY_VERSION


def load(db: Transaction, session: int | None, transcript: Path) -> Bookmark:
    query = "SELECT position, summarised FROM bookmarks WHERE session = ? AND transcript = ?"
    found = db.run(query, session, _path_key(transcript)).fetchone()
    return _parse(*found) if found else Bookmark()


def load_furthest(db: Transaction, session: int) -> Bookmark:
    query = "SELECT position, summarised FROM bookmarks WHERE session = ? ORDER BY summarised DESC"
    found = db.run(query, session).fetchone()
    return _parse(*found) if found else Bookmark()


def save(db: Transaction, session: int, transcript: Path, bookmark: Bookmark) -> None:
    query = "REPLACE INTO bookmarks (session, transcript, position, summarised) VALUES (?, ?, ?, ?)"
    db.run(query, session, _path_key(transcript), to_json(bookmark.position), bookmark.summarised)
    mark_current(db, session)


def mark_current(db: Transaction, session: int) -> None:
    update = f"UPDATE bookmarks SET position = json_set(position, '$.{_VERSION_KEY}', ?) WHERE session = ?"
    db.run(update, SUMMARY_VERSION, session)


def list_outdated(db: Transaction) -> list[int]:
    """Returns the sessions that an older release summarised, the latest first."""
    return db.column(f"SELECT DISTINCT session FROM bookmarks WHERE {_IS_OUTDATED} ORDER BY session DESC")


def is_outdated(db: Transaction, session: int) -> bool:
    return bool(db.value(f"SELECT 1 FROM bookmarks WHERE session = ? AND {_IS_OUTDATED}", session))


def _parse(cell: str, summarised: int) -> Bookmark:
    position = from_json(cell)
    version = position.pop(_VERSION_KEY, 1)
    return Bookmark(position, summarised, version)


def _path_key(transcript: Path) -> str:
    return to_path_key(os.path.realpath(transcript))
