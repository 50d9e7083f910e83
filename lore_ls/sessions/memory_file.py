"""A project's MEMORY.md as one record that search finds."""

import os
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.sessions import session_rows, times, validation
from lore_ls.sessions.project_lookup import ensure_project, find_project
from lore_ls.sessions.records import HERE, Session
from lore_ls.sessions.store import Store, Transaction
from lore_ls.sessions.writes import apply
from lore_ls.text.encoding import decode_source
from lore_ls.text.lines import normalize_newlines

# In any encoding this holds more characters than a record may have, so a longer file is refused and not cut.
_MAX_BYTES = 4 * (validation.MAX_CHARACTERS + 2)


def index_memory_file(store: Store, file: Path) -> Session | None:
    """Brings the record of the current project's file up to date. Returns None if the file is missing or empty.

    A file inside the checkout has one record for all worktrees and clones, and a deleted record stays deleted.
    """
    with store.reading() as db:
        place = _place(db, file)
        text, changed = _read(file)
        number = _find(db, place)
        stored = session_rows.load(db, number) if number else None
        if (stored.summary if stored else "") == text:
            return stored
        project = find_project(db, HERE)
        if project and session_rows.was_deleted(db, _id(db, project, place)):
            return None
    with store.writing() as db:
        project = ensure_project(db, HERE)
        number = _find(db, place)
        new = Session(id=_id(db, project, place), title=validation.clean_line(file.name, "the name"), started=changed)
        new = replace(new, source="memory-file", origin=place, tags=("memory_md",), created=db.timestamp)
        session = session_rows.load(db, number) if number else new
        if text:
            return session_rows.load(db, apply(db, number, session, {"summary": text, "ended": changed}, "capture"))
        if number and not session.authors:
            db.run("DELETE FROM sessions WHERE number = ?", number)
        return None


def _read(file: Path) -> tuple[str, str]:
    """Returns the file's scrubbed text, and when that was written."""
    if not os.path.isfile(file):
        return "", ""
    try:
        with open(file, "rb") as stream:
            data = stream.read(_MAX_BYTES)
        text = validation.clean_text(normalize_newlines(decode_source(data) or ""), str(file)).strip()
        return text, times.to_timestamp(datetime.fromtimestamp(file.stat().st_mtime, UTC))
    except OSError as error:
        raise LoreError(f"cannot read {file} ({error.strerror}); check its permissions") from error


def _place(db: Transaction, file: Path) -> str:
    """Returns the file's path, from the checkout's root if it lies inside."""
    place = Path(os.path.realpath(file.parent), file.name)
    if db.identity and place.is_relative_to(db.identity.root):
        if not Path(os.path.realpath(file)).is_relative_to(db.identity.root):
            raise LoreError(f"{file} is a link that leads out of the repository; replace it with the file itself")
        place = place.relative_to(db.identity.root)
    return validation.clean_line(place.as_posix(), "the path")


def _find(db: Transaction, place: str) -> int | None:
    number: int | None = db.value(
        "SELECT number FROM sessions WHERE project = ? AND source = 'memory-file' AND origin = ?",
        *(find_project(db, HERE), place),
    )
    return number


def _id(db: Transaction, project: int, place: str) -> str:
    name = db.value("SELECT folded_name FROM projects WHERE number = ?", project)
    return session_rows.hash_id(f"{name}\n{place}")[:12]
