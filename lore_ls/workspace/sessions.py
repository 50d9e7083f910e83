"""The operations on sessions that need a repository's notes, files or git. The others take only the session store."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lore_ls import settings
from lore_ls.detached import start_in_background
from lore_ls.errors import LoreError
from lore_ls.git.identity import identify
from lore_ls.index.snapshot import Snapshot
from lore_ls.sessions import briefing, links, memory_file, reads, replaced_values, search, writes
from lore_ls.sessions.database import DatabaseProblem
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.named_agents import build_agent_context
from lore_ls.sessions.records import HERE, Draft, EditedCode, LinkType, Session, format_markdown
from lore_ls.sessions.search import find_context
from lore_ls.sessions.session_rows import NoSuchSession
from lore_ls.sessions.store import Store
from lore_ls.text.paths import RepoPath
from lore_ls.workspace import details
from lore_ls.workspace.reads import NoSuchNote, get
from lore_ls.workspace.records import Detail, Hits, LinkedSession, Recall, Record
from lore_ls.workspace.workspace import Workspace, operation

_MEMORY_FILE = "MEMORY.md"
_ARTIFACT = re.compile(r"(?P<path>.+?)(?:(?:::?|#)(?P<within>[^\s/\\]+))?")

# Where a branch may have begun, the likeliest first.
_BASE_BRANCHES = ("origin/HEAD", "main", "master")
# More sessions than the largest briefing has room to name.
_RECALLED_SESSIONS = 12


def open_store(workspace: Workspace) -> Store:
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
    """Saves and links a session in one transaction. `id` names one to change or, with `may_create`, a new one."""
    if draft.artifacts is not None:
        draft = replace(draft, edits=_parse_artifacts(workspace, draft.artifacts))
    records = [get(workspace, note) for note in notes]
    sessions = open_store(workspace)
    with sessions.writing(create=bool(draft.title)):
        if id is not None and not may_create:
            id = reads.get(sessions, id).session.id
        session = (replaced_values.save if workspace.actor.is_restricted else writes.save)(sessions, draft, id)
        if continues:
            links.link(sessions, session.id, continues, "continues")
        if supersedes:
            links.link(sessions, session.id, supersedes, "supersedes")
        for record in records:
            _link_record(sessions, session.id, record)
    return session


def get_session(workspace: Workspace, id: str) -> LinkedSession:
    detail = reads.get(open_store(workspace), id)
    found = {}
    for link in detail.records:
        with suppress(LoreError):
            found[link.id] = get(workspace, link.id)
    absent = tuple(link.id for link in detail.records if link.id not in found)
    return LinkedSession(detail.session, detail.links, tuple(found.values()), absent, detail.transcripts)


def get_note_or_session(workspace: Workspace, reference: str | Path) -> Detail | LinkedSession:
    try:
        return details.explain(workspace, reference)
    except NoSuchNote as no_note:
        try:
            return get_session(workspace, str(reference).encode(errors="replace").decode())
        except NoSuchSession:
            raise NoSuchNote(
                f"no note or session has the id or file {str(reference)!r}; list or search to find its id"
            ) from None
        except DatabaseProblem as problem:
            raise LoreError(f"{no_note}. If it is a session's: {problem}") from problem


def link(workspace: Workspace, id: str, other: str, type: LinkType = "continues") -> links.SessionLink | Record:
    """Links the session to another session or else to a note, in which case `type` is ignored."""
    sessions = open_store(workspace)
    id = reads.get(sessions, id).session.id
    try:
        return links.link(sessions, id, other, type)
    except NoSuchSession:
        try:
            record = get(workspace, other)
        except NoSuchNote:
            raise LoreError(f"no session or note has the id {other!r}; search to find its id") from None
    _link_record(sessions, id, record)
    return record


def unlink(workspace: Workspace, id: str, other: str) -> None:
    """Removes the link to another session or to a note."""
    sessions = open_store(workspace)
    linked = [link.id for link in reads.get(sessions, id).records if other and link.id.startswith(other)]
    if not (links.unlink_record(sessions, id, linked[0]) if len(linked) == 1 else links.unlink(sessions, id, other)):
        raise LoreError(f"{id!r} and {other!r} are not linked; `lore-ls session show {id}` lists its links")


def list_linked_to(workspace: Workspace, record: Record) -> tuple[Session, ...]:
    """Returns the sessions that link to the note, or none if the database cannot be read."""
    try:
        return reads.list_recent(open_store(workspace), Filter(record=record.id)).sessions
    except DatabaseProblem:
        return ()


def read_memory_file(workspace: Workspace) -> None:
    """Indexes MEMORY.md as it is now for a search, but only if there is a database: reading creates none."""
    sessions = open_store(workspace)
    if os.path.exists(sessions.file):
        # A file that cannot be indexed must not stop the search. `reindex` says what is wrong with it.
        with suppress(LoreError):
            memory_file.index_memory_file(sessions, workspace.roots.top / _MEMORY_FILE)


def reindex(workspace: Workspace) -> int:
    """Reads MEMORY.md and rebuilds the full-text index. Returns how many records it holds."""
    memory_file.index_memory_file(open_store(workspace), workspace.roots.top / _MEMORY_FILE)
    return search.rebuild_index(open_store(workspace))


def to_record(sessions: Store, session: Session) -> Record:
    """Converts a session to a record, for lists that it shares with notes."""
    return Record(
        id=session.id,
        kind="session",
        title=session.title,
        body=format_markdown(session),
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


def recall(snap: Snapshot, topics: Sequence[str], agent: str | None, per_topic: int) -> Recall:
    """Gathers the past sessions for a briefing: on this branch, on each topic and on the agent's stored topics."""
    sessions = Store(snap.roots.top)
    found = {}
    try:
        with sessions.reading():
            branch = identify(snap.roots.top).branch
            past = briefing.build_briefing(sessions, branch, _list_branch_files(snap), _RECALLED_SESSIONS)
            for topic in topics:
                hits = find_context(sessions, topic, Filter(project=HERE), per_topic)
                found[topic] = Hits(tuple(to_record(sessions, hit.session) for hit in hits.hits), hits.total)
            context = build_agent_context(sessions, agent) if agent else None
    except DatabaseProblem as problem:
        return Recall(problem=str(problem))
    if past.is_outdated:
        _start_resummarising()
    if not context or not context.has_config:
        return Recall(past, found)
    for topic in context.topics_searched:
        records = tuple(to_record(sessions, one.hit.session) for one in context.hits if one.topic == topic)
        found.setdefault(topic, Hits(records, len(records)))
    return Recall(past, found, context)


def _start_resummarising() -> None:
    """Starts a process that renews the summaries of an older release."""
    with suppress(OSError):
        start_in_background("lore_ls.sessions.resummarising", settings.sessions_file().parent)


def _link_record(sessions: Store, id: str, record: Record) -> None:
    links.link_record(sessions, id, record.id, "claim" if record.kind == "claim" else "note")


@operation
def _parse_artifacts(snap: Snapshot, artifacts: Sequence[str]) -> list[EditedCode]:
    """Returns the artifacts that name a file here, as `PATH`, `PATH:LINE` or `PATH:SYMBOL`."""
    edits = []
    for found in filter(None, (_ARTIFACT.fullmatch(artifact.strip()) for artifact in artifacts)):
        with suppress(LoreError, OSError):
            path, symbol = snap.roots.locate(found["path"]), found["within"]
            if symbol and symbol.isdecimal():
                source = snap.files.source(path)
                around = source.outline.symbol_at(int(symbol[:9])) if source else None
                symbol = around.qualified if around else None
            if snap.files.kind(path) == "file":
                edits.append(EditedCode(path, symbol))
    return edits


def _list_branch_files(snap: Snapshot) -> list[RepoPath]:
    """Returns the files that this branch and its uncommitted work have touched."""
    if not snap.git.head:
        return snap.git.untracked
    base = next(filter(snap.git.resolve_commit, _BASE_BRANCHES), None)
    start = base and snap.git.merge_base(base, snap.git.head)
    return [*snap.git.changed_since(start or snap.git.head), *snap.git.untracked]
