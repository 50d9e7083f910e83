"""Choosing what an export holds, and writing its files."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lore_ls.errors import LoreError, cause_and_fix
from lore_ls.sessions import projects, reads
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.project_lookup import project_name
from lore_ls.sessions.records import Session
from lore_ls.workspace import search, sessions
from lore_ls.workspace.reads import list_records
from lore_ls.workspace.records import LinkedSession, Record
from lore_ls.workspace.workspace import Workspace

# As much as is worth pasting into a chat.
_HITS = 5
_ALL = 2**31


@dataclass(frozen=True, kw_only=True)
class ExportRequest:
    scopes: Sequence[str]
    """A project's sessions and settings count as personal."""
    kinds: Sequence[str]
    sessions: Filter
    query: str = ""
    ids: Sequence[str] = ()
    """With these, nothing else is looked at."""
    limit: int | None = None
    """For the notes, and for the sessions."""
    only_standing: bool = False
    """Without what is resolved, lost, superseded, expired, external or withheld from agents."""


@dataclass(frozen=True)
class Selection:
    records: tuple[Record, ...]
    sessions: tuple[Session, ...]
    projects: tuple[str, ...] = ()
    """Those whose settings go along."""


def select(workspace: Workspace, choice: ExportRequest) -> Selection:
    if choice.ids:
        found = [sessions.note_or_session(workspace, id) for id in choice.ids]
        return Selection(
            tuple({one.record.file: one.record for one in found if not isinstance(one, LinkedSession)}.values()),
            tuple({one.session.id: one.session for one in found if isinstance(one, LinkedSession)}.values()),
        )
    limit = choice.limit or (_HITS if choice.query else None)
    records = _records(workspace, choice)[:limit]
    if "session" not in choice.kinds:
        return Selection(records, ())
    return Selection(records, _sessions(workspace, choice)[:limit], _projects(workspace, choice))


def write_file(file: Path, text: str, overwrite: bool) -> None:
    """Whole or not at all, and readable only by its owner, as the sessions are."""
    if os.path.lexists(file) and not (overwrite and os.path.isfile(file)):
        raise LoreError(f"{file} exists; name a new file, or replace a file with --overwrite")
    target = Path(os.path.realpath(file))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as folder:
            staged = Path(folder, "export")
            with open(os.open(staged, os.O_CREAT | os.O_WRONLY, 0o600), "wb") as stream:
                stream.write(text.encode(errors="replace"))
                stream.flush()
                os.fsync(stream.fileno())
            staged.replace(target)
    except OSError as error:
        raise LoreError(f"cannot write {file}: {cause_and_fix(error)}") from error


def write_folder(folder: Path, files: Mapping[str, str], overwrite: bool) -> None:
    if os.path.lexists(folder) and not (os.path.isdir(folder) and (overwrite or not os.listdir(folder))):
        raise LoreError(f"{folder} exists; name a new folder, or write into a folder with --overwrite")
    for name, text in files.items():
        write_file(folder / name, text, overwrite)


def _records(workspace: Workspace, choice: ExportRequest) -> tuple[Record, ...]:
    kinds = [kind for kind in choice.kinds if kind != "session"]
    if not choice.query:
        found = list_records(workspace, workspace.roots.top) if kinds else []
    else:
        found = list(search.search_notes(workspace, choice.query, limit=_ALL).records) if kinds else []
    return tuple(
        record
        for record in found
        if record.kind in kinds and record.scope in choice.scopes
        if not choice.only_standing or _stands(record)
    )


def _stands(record: Record) -> bool:
    return record.status == "open" and record.placement != "lost" and not (record.claim and record.claim.is_withheld)


def _sessions(workspace: Workspace, choice: ExportRequest) -> tuple[Session, ...]:
    if not {"personal", "user"} & set(choice.scopes):
        return ()
    everything = not choice.only_standing
    wanted = replace(choice.sessions, expired=everything, external=everything, superseded=everything)
    if choice.query:
        found = tuple(hit.session for hit in search.search_sessions(workspace, choice.query, wanted, None).hits)
    elif everything:
        found = reads.inspect(sessions.store(workspace), wanted, limit=None).sessions
    else:
        found = reads.recent(sessions.store(workspace), wanted, None).sessions
    return tuple(
        session
        for session in found
        if ("user" if session.scope == "user" else "personal") in choice.scopes
        # A MEMORY.md that we only indexed is in the repository already.
        if session.source != "memory-file" or session.authors
    )


def _projects(workspace: Workspace, choice: ExportRequest) -> tuple[str, ...]:
    store = sessions.store(workspace)
    if choice.query or "personal" not in choice.scopes:
        return ()
    with store.reading() as db:
        if choice.sessions.project:
            return (project_name(db, choice.sessions.project),)
        return tuple(project.name for project in projects.list_projects(store))
