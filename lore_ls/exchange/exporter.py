"""Selects what an export holds, and writes its files."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lore_ls.errors import LoreError, cause_and_fix
from lore_ls.sessions import projects, reads
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.project_lookup import project_name
from lore_ls.sessions.records import HERE, Session
from lore_ls.workspace import search, sessions
from lore_ls.workspace.reads import KINDS, list_records
from lore_ls.workspace.records import LinkedSession, Record
from lore_ls.workspace.workspace import Workspace

# As much as is worth pasting into a chat.
_HITS = 5
_ALL = 2**31


@dataclass(frozen=True, kw_only=True)
class ExportRequest:
    format: str = "json"
    scopes: Sequence[str] = ()
    """By default team and personal. A project's sessions and settings count as personal."""
    kinds: Sequence[str] = ()
    """By default all, but for Markdown the last session."""
    sessions: Filter
    query: str = ""
    ids: Sequence[str] = ()
    """The notes and sessions to export. If any are given, the other fields are ignored."""
    limit: int | None = None
    """The most notes, and separately the most sessions."""

    @property
    def only_current(self) -> bool:
        """Whether to leave out what is resolved, lost, superseded, expired, external or withheld from agents."""
        return self.format != "json"


@dataclass(frozen=True)
class Selection:
    records: tuple[Record, ...]
    sessions: tuple[Session, ...]
    projects: tuple[str, ...] = ()
    """The projects whose settings are exported."""


def select(workspace: Workspace, request: ExportRequest) -> Selection:
    if request.ids:
        found = [sessions.get_note_or_session(workspace, id) for id in request.ids]
        return Selection(
            tuple({one.record.file: one.record for one in found if not isinstance(one, LinkedSession)}.values()),
            tuple({one.session.id: one.session for one in found if isinstance(one, LinkedSession)}.values()),
        )
    is_last_session = request.format == "markdown" and not (request.query or request.kinds or "team" in request.scopes)
    # Another project's notes are in its own repository.
    is_sessions_only = is_last_session or request.sessions.project not in (None, HERE)
    kinds = request.kinds or (("session",) if is_sessions_only else KINDS)
    request = replace(request, scopes=request.scopes or ("team", "personal"), kinds=kinds)
    limit = request.limit or (1 if is_last_session else _HITS if request.query else None)
    selection = Selection(_select_records(workspace, request)[:limit], ())
    if "session" in kinds:
        found_sessions = _select_sessions(workspace, request)[:limit]
        selection = Selection(selection.records, found_sessions, _select_projects(workspace, request))
    if request.only_current and not selection.records and not selection.sessions:
        raise LoreError("there is nothing to export; widen the search, or try --all-projects or --scope user")
    return selection


def write_file(file: Path, text: str, overwrite: bool) -> None:
    """Writes the file atomically, and readable only by its owner, as the sessions are."""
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
    # The Finder leaves this file in a folder that it has shown.
    is_usable = os.path.isdir(folder) and (overwrite or set(os.listdir(folder)) <= {".DS_Store"})
    if os.path.lexists(folder) and not is_usable:
        raise LoreError(f"{folder} exists; name a new folder, or write into a folder with --overwrite")
    for name, text in files.items():
        write_file(folder / name, text, overwrite)


def _select_records(workspace: Workspace, request: ExportRequest) -> tuple[Record, ...]:
    kinds = [kind for kind in request.kinds if kind != "session"]
    if not kinds:
        return ()
    if request.query:
        found = list(search.search_notes(workspace, request.query, limit=_ALL).records)
    else:
        found = list_records(workspace, workspace.roots.top)
    return tuple(
        record
        for record in found
        if record.kind in kinds and record.scope in request.scopes
        if not request.only_current or _is_current(record)
    )


def _is_current(record: Record) -> bool:
    is_placed = any(one.placement != "lost" for one in record.places)
    return record.status == "open" and is_placed and not (record.claim and record.claim.is_withheld)


def _select_sessions(workspace: Workspace, request: ExportRequest) -> tuple[Session, ...]:
    if not {"personal", "user"} & set(request.scopes):
        return ()
    everything = not request.only_current
    wanted = replace(request.sessions, expired=everything, external=everything, superseded=everything)
    if request.query:
        found = tuple(hit.session for hit in search.search_sessions(workspace, request.query, wanted, None).hits)
    elif everything:
        found = reads.inspect(sessions.open_store(workspace), wanted, limit=None).sessions
    else:
        found = reads.list_recent(sessions.open_store(workspace), wanted, None).sessions
    return tuple(
        session
        for session in found
        if ("user" if session.scope == "user" else "personal") in request.scopes
        # A MEMORY.md that we only indexed is in the repository already.
        if session.source != "memory-file" or session.authors
    )


def _select_projects(workspace: Workspace, request: ExportRequest) -> tuple[str, ...]:
    store = sessions.open_store(workspace)
    if request.query or "personal" not in request.scopes:
        return ()
    with store.reading() as db:
        if request.sessions.project:
            return (project_name(db, request.sessions.project),)
        return tuple(project.name for project in projects.list_projects(store))
