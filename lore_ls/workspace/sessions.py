"""Sessions as seen from one repository. What needs no repository is a function of `store(workspace)`."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.sessions import links, memory_file, reads, search, writes
from lore_ls.sessions.database import DatabaseProblem
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.records import Draft, EditedCode, LinkType, Session, session_markdown
from lore_ls.sessions.rows import NoSuchSession
from lore_ls.sessions.store import Store
from lore_ls.workspace import details, reading
from lore_ls.workspace.moment import Moment, operation
from lore_ls.workspace.records import Detail, Record
from lore_ls.workspace.workspace import Workspace

_MEMORY_FILE = "MEMORY.md"
_PLACE = re.compile(r"(?P<path>.+?)(?:(?:::?|#)(?P<within>[^\s/\\]+))?")


@dataclass(frozen=True)
class Whole:
    session: Session
    links: tuple[links.SessionLink, ...]
    records: tuple[Record, ...]
    """The linked notes that this checkout has."""
    absent_records: tuple[str, ...]
    """The ids of the others."""
    transcripts: tuple[str, ...]


def store(workspace: Workspace) -> Store:
    return Store(workspace.roots.top)


def save(
    workspace: Workspace,
    draft: Draft,
    id: str | None = None,
    *,
    continues: str | None = None,
    supersedes: str | None = None,
    notes: Sequence[str] = (),
    may_create: bool = False,
) -> Session:
    """All of it or nothing. `id` names a session to change; with `may_create` it may also be a new one's."""
    if draft.artifacts is not None:
        draft = replace(draft, edits=_edits(workspace, draft.artifacts))
    records = [reading.get(workspace, note) for note in notes]
    sessions = store(workspace)
    with sessions.writing(create=bool(draft.title)):
        if id is not None and not may_create:
            id = reads.get(sessions, id).session.id
        session = writes.save(sessions, draft, id)
        if continues:
            links.link(sessions, session.id, continues, "continues")
        if supersedes:
            links.link(sessions, session.id, supersedes, "supersedes")
        for record in records:
            _link_record(sessions, session.id, record)
    return session


def whole(workspace: Workspace, id: str) -> Whole:
    detail = reads.get(store(workspace), id)
    found = {}
    for link in detail.records:
        with suppress(LoreError):
            found[link.id] = reading.get(workspace, link.id)
    absent = tuple(link.id for link in detail.records if link.id not in found)
    return Whole(detail.session, detail.links, tuple(found.values()), absent, detail.transcripts)


def note_or_session(workspace: Workspace, reference: str | Path) -> Detail | Whole:
    try:
        return details.detail(workspace, reference)
    except reading.NoSuchNote as no_note:
        try:
            return whole(workspace, str(reference).encode(errors="replace").decode())
        except NoSuchSession:
            raise reading.NoSuchNote(
                f"no note or session has the id or file {str(reference)!r}; list or search to find its id"
            ) from None
        except DatabaseProblem as problem:
            raise LoreError(f"{no_note}. If it is a session's: {problem}") from problem


def link(workspace: Workspace, id: str, other: str, type: LinkType = "continues") -> links.SessionLink | Record:
    """To another session, or else to a note, for which the type means nothing."""
    sessions = store(workspace)
    id = reads.get(sessions, id).session.id
    try:
        return links.link(sessions, id, other, type)
    except NoSuchSession:
        try:
            record = reading.get(workspace, other)
        except reading.NoSuchNote:
            raise LoreError(f"no session or note has the id {other!r}; search to find its id") from None
    _link_record(sessions, id, record)
    return record


def unlink(workspace: Workspace, id: str, other: str) -> None:
    sessions = store(workspace)
    linked = [link.id for link in reads.get(sessions, id).records if other and link.id.startswith(other)]
    if not (links.unlink_record(sessions, id, linked[0]) if len(linked) == 1 else links.unlink(sessions, id, other)):
        raise LoreError(f"{id!r} and {other!r} are not linked; `lore-ls session show {id}` lists its links")


def linked_to(workspace: Workspace, record: Record) -> tuple[Session, ...]:
    """A note is served without them if the database cannot be read."""
    try:
        return reads.recent(store(workspace), Filter(record=record.id)).sessions
    except DatabaseProblem:
        return ()


def read_memory_file(workspace: Workspace) -> None:
    """Lets a search see MEMORY.md as it is now, once there is a database: reading creates none."""
    sessions = store(workspace)
    if os.path.exists(sessions.file):
        # A file that cannot be indexed must not stop the search. `reindex` says what is wrong with it.
        with suppress(LoreError):
            memory_file.index_memory_file(sessions, workspace.roots.top / _MEMORY_FILE)


def reindex(workspace: Workspace) -> int:
    """Reads MEMORY.md and rebuilds the full-text index. Returns how many records it holds."""
    memory_file.index_memory_file(store(workspace), workspace.roots.top / _MEMORY_FILE)
    return search.rebuild_index(store(workspace))


def as_record(sessions: Store, session: Session) -> Record:
    """For lists that it shares with notes."""
    return Record(
        id=session.id,
        kind="session",
        title=session.title,
        body=session_markdown(session),
        type="note",
        scope="user" if session.scope == "user" else "personal",
        status="resolved" if session.superseded else "open",
        file=sessions.file.as_posix(),
        path=".",
        line=None,
        symbol=None,
        placement="path",
        freshness="unknown",
        author=session.agent,
        created=session.active[:10],
        verified=None,
    )


def _link_record(sessions: Store, id: str, record: Record) -> None:
    links.link_record(sessions, id, record.id, "claim" if record.kind == "claim" else "note")


@operation
def _edits(now: Moment, artifacts: Sequence[str]) -> list[EditedCode]:
    """The artifacts that are files here: `PATH`, `PATH:LINE` or `PATH:SYMBOL`."""
    edits = []
    for found in filter(None, (_PLACE.fullmatch(artifact.strip()) for artifact in artifacts)):
        with suppress(LoreError, OSError):
            path, symbol = now.workspace.locate(found["path"]), found["within"]
            if symbol and symbol.isdecimal():
                source = now.files.source(path)
                around = source.outline.enclosing(int(symbol[:9])) if source else None
                symbol = around.qualified if around else None
            if now.files.kind(path) == "file":
                edits.append(EditedCode(path, symbol))
    return edits
