"""Captures one transcript as one session.

Events are stored in batches and each only once, and the bookmark moves last, together with the summary. So a capture
that is killed loses nothing, and two at once store nothing twice.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from lore_ls.sessions import bookmarks, conversations, events, session_rows, times, validation, writes
from lore_ls.sessions.bookmarks import Bookmark
from lore_ls.sessions.conversations import MarkCollector
from lore_ls.sessions.edited_symbols import EditLocator
from lore_ls.sessions.records import Session
from lore_ls.sessions.resummarising import mend_paths, to_draft
from lore_ls.sessions.store import Store, Transaction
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


def capture(root: Path, transcript: Transcript) -> CaptureResult:
    """Stores the transcript's new events and updates its session. A new session joins the project at `root`."""
    store, id = Store(root), validation.clean_field("id", transcript.session_id)
    with store.reading() as db:
        known = session_rows.find_exact(db, id)
        if not known and session_rows.was_deleted(db, id):
            return CaptureResult("deleted")
        before = bookmarks.load(db, known, transcript.path)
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
        marks = MarkCollector(id, transcript.agent)
        changes = _summarise(events.replay_events(db, number), before.summarised, locator, marks, reader.facts)
    with store.writing() as db:
        if session_rows.find_exact(db, id) != number:
            return CaptureResult("deleted")
        # Otherwise another capture has read further, and its summary is the one to keep.
        if events.last_number(db, number) == reached.summarised:
            changes |= {"agent": transcript.agent, "title": changes["title"] or _default_title(transcript.agent)}
            stored = session_rows.load(db, number)
            writes.apply(
                db,
                number,
                stored if before.version >= reached.version else mend_paths(stored, root),
                changes,
                "capture",
            )
            conversations.link_parts(db, number, marks.list_marks(reader.facts))
            bookmarks.save(db, number, transcript.path, reached)
        after = session_rows.load(db, number)
    status: CaptureStatus = "updated" if added or _get_summary(after) != _get_summary(session) else "unchanged"
    return CaptureResult(status if known else "added", after, added, reader.unreadable)


def _split_batches(found: Iterable[SessionEvent]) -> Iterator[list[SessionEvent]]:
    batch = []
    for event in found:
        batch.append(event)
        # What a rewind takes back depends on the event that follows it.
        if len(batch) >= _BATCH_EVENTS and event.kind != "rewind":
            yield batch
            batch = []
    if batch:
        yield batch


def _create_session(db: Transaction, id: str, transcript: Transcript, first: SessionEvent) -> int | None:
    if session_rows.was_deleted(db, id):
        return None
    started = times.to_timestamp(first.time) if first.time else db.timestamp
    session = Session(
        id=id, title=_default_title(transcript.agent), started=started, created=db.timestamp, source="captured"
    )
    return writes.apply(db, None, session, {"agent": transcript.agent, "surface": "code"}, "capture")


def _summarise(
    stored: Iterable[SessionEvent], summarised: int, locator: EditLocator, marks: MarkCollector, facts: Facts
) -> dict[str, Any]:
    summariser = Summariser()
    for event in stored:
        marks.add(event)
        for edit in summariser.add(event):
            locator.add(edit, is_new=event.number > summarised)
    summary = summariser.summarise(facts, locator.files)
    draft = replace(
        to_draft(summary),
        edits=list(locator.edited_code),
        branch=facts.branch or None,
        started=times.to_timestamp(summary.started) if summary.started else None,
        ended=times.to_timestamp(summary.ended) if summary.ended else None,
    )
    return writes.clean_draft(draft)


def _get_summary(session: Session) -> tuple[object, ...]:
    return session.title, session.summary, session.decisions, session.open_questions


def _default_title(agent: str) -> str:
    return f"Untitled {agent} session"
