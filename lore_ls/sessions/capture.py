"""Captures one transcript as one session.

Events are stored in batches and each only once, and the bookmark moves last, together with the summary. So a capture
that is killed loses nothing, and two at once store nothing twice.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from lore_ls.sessions import events, session_rows, times, validation, writes
from lore_ls.sessions.edited_symbols import EditLocator
from lore_ls.sessions.records import Draft, Session
from lore_ls.sessions.store import Store, Transaction, from_json, to_json
from lore_ls.sessions.transcripts.model import Facts, SessionEvent, Transcript
from lore_ls.sessions.transcripts.reader import TranscriptReader
from lore_ls.sessions.transcripts.summary import Summariser

CaptureStatus = Literal["added", "updated", "unchanged", "empty", "deleted"]
"""`empty`: nothing has been said yet. `deleted`: the user deleted the session, so it stays out."""

# A larger batch needs fewer commits, but more memory, and keeps other writers waiting longer.
_BATCH_EVENTS = 500


@dataclass(frozen=True)
class CaptureResult:
    status: CaptureStatus
    session: Session | None = None
    new_events: int = 0
    unreadable: int = 0
    """How many broken records were skipped."""


@dataclass(frozen=True)
class Bookmark:
    position: Mapping[str, Any] = field(default_factory=dict)
    """Where reading stopped: `TranscriptReader.position`, which only the reader interprets."""
    summarised: int = 0
    """The number of the last event that the session's summary and edits cover."""


def capture(root: Path, transcript: Transcript) -> CaptureResult:
    """Stores the transcript's new events and updates its session. A new session joins the project at `root`."""
    store, id = Store(root), validation.clean_field("id", transcript.session_id)
    with store.reading() as db:
        known = session_rows.find_exact(db, id)
        if not known and session_rows.was_deleted(db, id):
            return CaptureResult("deleted")
        before = _load_bookmark(db, known, transcript.path)
    reader, added = TranscriptReader(transcript, before.position), 0
    for batch in _split_batches(reader):
        with store.writing() as db:
            if not (number := session_rows.find_exact(db, id) or _create_session(db, id, transcript, batch[0])):
                return CaptureResult("deleted")
            added += events.append(db, number, batch)
    with store.reading() as db:
        if not (number := session_rows.find_exact(db, id)):
            return CaptureResult("empty", unreadable=reader.unreadable)
        session, reached = session_rows.load(db, number), Bookmark(reader.position, events.last_number(db, number))
        if reached == before:
            return CaptureResult("unchanged", session)
        locator = EditLocator(root, transcript.folder)
        changes = _summarise(events.load_events(db, number), before.summarised, locator, transcript, reader.facts)
    with store.writing() as db:
        if session_rows.find_exact(db, id) != number:
            return CaptureResult("deleted")
        # Otherwise another capture has read further, and its summary is the one to keep.
        if events.last_number(db, number) == reached.summarised:
            writes.apply(db, number, session_rows.load(db, number), changes, "capture")
            _save_bookmark(db, number, transcript.path, reached)
        after = session_rows.load(db, number)
    status: CaptureStatus = "updated" if added or after.title != session.title else "unchanged"
    return CaptureResult(status if known else "added", after, added, reader.unreadable)


def _split_batches(found: Iterable[SessionEvent]) -> Iterator[list[SessionEvent]]:
    remaining = iter(found)
    while batch := list(islice(remaining, _BATCH_EVENTS)):
        yield batch


def _create_session(db: Transaction, id: str, transcript: Transcript, first: SessionEvent) -> int | None:
    if session_rows.was_deleted(db, id):
        return None
    started = times.to_timestamp(first.time) if first.time else db.timestamp
    session = Session(id=id, title=_default_title(transcript), started=started, created=db.timestamp, source="captured")
    return writes.apply(db, None, session, {"agent": transcript.agent, "surface": "code"}, "capture")


def _summarise(
    stored: Iterable[SessionEvent], summarised: int, locator: EditLocator, transcript: Transcript, facts: Facts
) -> dict[str, Any]:
    summariser = Summariser()
    for event in stored:
        for edit in summariser.add(event):
            locator.add(edit, is_new=event.number > summarised)
    summary = summariser.summarise(facts, locator.files)
    draft = Draft(
        title=summary.title or _default_title(transcript),
        summary=summary.summary,
        decisions=summary.decisions,
        open_questions=summary.open_questions,
        artifacts=summary.artifacts,
        skills=summary.skills,
        edits=list(locator.edited_code),
        agent=transcript.agent,
        branch=facts.branch or None,
        started=times.to_timestamp(summary.started) if summary.started else None,
        ended=times.to_timestamp(summary.ended) if summary.ended else None,
    )
    return writes.clean_draft(draft)


def _default_title(transcript: Transcript) -> str:
    return f"Untitled {transcript.agent} session"


def _load_bookmark(db: Transaction, session: int | None, transcript: Path) -> Bookmark:
    query = "SELECT position, summarised FROM bookmarks WHERE session = ? AND transcript = ?"
    found = db.run(query, session, _path_key(transcript)).fetchone()
    return Bookmark(from_json(found[0]), found[1]) if found else Bookmark()


def _save_bookmark(db: Transaction, session: int, transcript: Path, bookmark: Bookmark) -> None:
    query = "REPLACE INTO bookmarks (session, transcript, position, summarised) VALUES (?, ?, ?, ?)"
    db.run(query, session, _path_key(transcript), to_json(bookmark.position), bookmark.summarised)


def _path_key(transcript: Path) -> str:
    return os.path.normcase(os.path.realpath(transcript)).encode(errors="backslashreplace").decode()
