"""Getting and listing sessions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from lore_ls.sessions import session_rows
from lore_ls.sessions.filters import ANY, Filter
from lore_ls.sessions.links import RecordLink, SessionLink, load_links, load_record_links
from lore_ls.sessions.project_lookup import find_project
from lore_ls.sessions.records import HERE, EditedCode, Session
from lore_ls.sessions.search import rank_sessions
from lore_ls.sessions.store import Store, to_json
from lore_ls.text.paths import ROOT, RepoPath


@dataclass(frozen=True)
class SessionDetail:
    session: Session
    links: tuple[SessionLink, ...]
    records: tuple[RecordLink, ...]
    transcripts: tuple[str, ...]


@dataclass(frozen=True)
class SessionList:
    sessions: tuple[Session, ...]
    total: int
    """How many matched, those beyond the limit included."""


def get(store: Store, id: str) -> SessionDetail:
    """Returns the session with this id or prefix, even if it is expired or external."""
    with store.reading() as db:
        number = session_rows.find(db, id)
        files = tuple(db.column("SELECT transcript FROM bookmarks WHERE session = ? ORDER BY 1", number))
        return SessionDetail(
            session_rows.load(db, number), load_links(db, number), load_record_links(db, number), files
        )


def list_recent(store: Store, wanted: Filter = ANY, limit: int | None = 10) -> SessionList:
    """Returns the sessions that pass the filter, newest first, without MEMORY.md's record."""
    wanted = replace(wanted, memory_files=False)
    with store.reading() as db:
        numbers = session_rows.find_newest(db, wanted, limit)
        return SessionList(session_rows.load_all(db, numbers), session_rows.count(db, wanted))


def inspect(store: Store, wanted: Filter = ANY, query: str | None = None, limit: int | None = 20) -> SessionList:
    """Lists or searches what is stored, with the expired and external sessions that other lists leave out."""
    wanted = replace(wanted, expired=True, external=True)
    with store.reading() as db:
        if not query:
            numbers = session_rows.find_newest(db, wanted, limit)
            return SessionList(session_rows.load_all(db, numbers), session_rows.count(db, wanted))
        scores, total = rank_sessions(db, query, wanted, limit)
        return SessionList(session_rows.load_all(db, scores), total)


def list_edited_paths(store: Store) -> list[RepoPath]:
    with store.reading() as db:
        query = "SELECT DISTINCT path FROM sessions JOIN edits ON session = number WHERE project = ?"
        return db.column(query, find_project(db, HERE))


def list_edits(store: Store, folder: RepoPath, others: Iterable[str]) -> list[tuple[str, str, EditedCode]]:
    """Returns (session id, start, edit) for this project's edits at or under `folder`, or of a file in `others`."""
    with store.reading() as db:
        found = db.run(
            "SELECT id, started, path, symbol FROM sessions JOIN edits ON session = number WHERE project = ?"
            " AND (? OR instr(path || '/', ?) = 1 OR path IN (SELECT value FROM json_each(?)))",
            *(find_project(db, HERE), folder == ROOT, f"{folder}/", to_json(list(others))),
        )
        return [(id, started, EditedCode(path, symbol or None)) for id, started, path, symbol in found]
