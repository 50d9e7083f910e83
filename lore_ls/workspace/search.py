"""Searches notes, claims and sessions together, and finds those related to one."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

from lore_ls.errors import LoreError
from lore_ls.index.corpus import build_note_corpus
from lore_ls.index.load import make_document
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.placements import attach_placements, every_place, refresh
from lore_ls.index.snapshot import Snapshot
from lore_ls.search.documents import Document
from lore_ls.search.query import Query, parse
from lore_ls.search.ranking import Embedder, RankedRecord, rank
from lore_ls.search.relations import find_relations
from lore_ls.sessions import search as session_search
from lore_ls.sessions import session_rows, times
from lore_ls.sessions.database import DatabaseProblem
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.project_lookup import find_project
from lore_ls.sessions.projects import require_project
from lore_ls.sessions.records import HERE, Session
from lore_ls.sessions.store import Store, Transaction
from lore_ls.text.paths import ROOT
from lore_ls.workspace import embeddings, sessions
from lore_ls.workspace.past_work import find_ids_on
from lore_ls.workspace.reads import KINDS, locate_filter, locate_note_file, make_record, read
from lore_ls.workspace.records import Hits, LinkedSession, Record, RecordContext
from lore_ls.workspace.standing import boost_by_standing
from lore_ls.workspace.workspace import Workspace, operation

T = TypeVar("T")

THIS_PROJECT = Filter(project=HERE)
_RELATED = 5


@dataclass(frozen=True)
class _Request:
    query: Query
    kind: str | None
    around: str | Path | None
    only: Filter
    limit: int
    model: Embedder | None


def search(
    workspace: Workspace,
    query: str,
    kind: str | None = None,
    path: str | Path | None = None,
    limit: int = 10,
    only: Filter = THIS_PROJECT,
) -> Hits:
    """Returns the matches, best first. `path` keeps the notes that `list_records` gives for it, and its sessions.

    `only` filters the sessions. Its dates apply to notes too, and a filter that only sessions have leaves notes out.
    """
    asked, remarks = _build_request(workspace, query, kind, path, only, limit, may_download=True)
    has_sessions = kind in (None, "session") and os.path.exists(sessions.open_store(workspace).file)
    try:
        if has_sessions:
            sessions.read_memory_file(workspace)
        if has_sessions and path is not None and workspace.roots.locate(path) != ROOT:
            asked = replace(asked, only=replace(only, ids=find_ids_on(workspace, path)))
        with_sessions = has_sessions or only.project not in (None, HERE)
        hits = _retry_after_cache_repair(partial(_search, workspace, asked), with_sessions)
    except DatabaseProblem as problem:
        if kind == "session":
            raise
        hits = replace(_search(workspace, asked, False), problem=str(problem))
    return replace(hits, remarks=(*remarks, *hits.remarks))


def search_notes(workspace: Workspace, query: str, path: str | Path | None = None, limit: int = 10) -> Hits:
    """Searches for an editor, which cannot show a session and whose hovers must not wait for a model's download."""
    asked, _ = _build_request(workspace, query, None, path, THIS_PROJECT, limit, may_download=False)
    return _search(workspace, asked, False)


def search_sessions(workspace: Workspace, query: str, only: Filter, limit: int | None) -> session_search.SessionHits:
    """Searches sessions only, and returns them whole, with their scores."""
    sessions.read_memory_file(workspace)
    return session_search.search(
        sessions.open_store(workspace), query, only, limit, embeddings.prepare_model(workspace)[0]
    )


def find_related_sessions(
    workspace: Workspace, id: str, limit: int, min_shared_terms: int | None = None
) -> tuple[session_search.RelatedSession, ...]:
    model, _ = embeddings.prepare_model(workspace, may_download=False)
    return session_search.find_related(sessions.open_store(workspace), id, limit, min_shared_terms, model)


def get_with_related(workspace: Workspace, reference: str | Path, with_neighbours: bool = False) -> RecordContext:
    """Gets one note or session. `with_neighbours` adds a note's sessions and the other notes on its path."""
    subject = sessions.get_note_or_session(workspace, reference)
    if isinstance(subject, LinkedSession):
        return RecordContext(subject, find_related(workspace, subject.session, [one.id for one in subject.records]))
    if not with_neighbours:
        return RecordContext(subject, find_related(workspace, subject.record))
    record, file = subject.record, workspace.root / subject.record.path
    # A lost note's path may have become a symlink that leads outside.
    neighbours = read(workspace, file) if workspace.roots.repo_path(file) else []
    linking = sessions.list_linked_to(workspace, record)
    shown = [*(one.id for one in linking), *(one.id for one in neighbours if one.path == record.path)]
    return RecordContext(subject, find_related(workspace, record, shown), neighbours, linking)


def find_related(workspace: Workspace, subject: Record | Session, shown: Sequence[str] = ()) -> tuple[Record, ...]:
    """Returns this project's few notes and sessions on the same subject, closest first, without the ids in `shown`."""
    model, _ = embeddings.prepare_model(workspace, may_download=False)
    with suppress(DatabaseProblem):
        has_sessions = os.path.exists(sessions.open_store(workspace).file)
        return _retry_after_cache_repair(partial(_find_related, workspace, subject, shown, model), has_sessions)
    return _find_related(workspace, subject, shown, model, False)


def _retry_after_cache_repair(run: Callable[[bool], T], with_sessions: bool) -> T:
    """Runs a search, and again after a repair: SQLite's errors name no file, so the cache may be what is broken."""
    try:
        return run(with_sessions)
    except DatabaseProblem:
        run(False)  # this rebuilds the cache if it is broken
        return run(with_sessions)


def _build_request(
    workspace: Workspace,
    text: str,
    kind: str | None,
    path: str | Path | None,
    only: Filter,
    limit: int,
    may_download: bool,
) -> tuple[_Request, tuple[str, ...]]:
    if kind is not None and kind not in KINDS:
        raise LoreError(f"there is no kind {kind!r}; use one of {', '.join(KINDS)}")
    if limit < 1:
        raise LoreError(f"the limit is {limit}; give 1 or more")
    query = parse(text)
    since, before = only.since and times.parse(only.since, "since"), only.before and times.parse(only.before, "before")
    model, remarks = embeddings.prepare_model(workspace, may_download)
    return _Request(query, kind, path, replace(only, since=since, before=before), min(limit, 2**31), model), remarks


@operation
def _search(snap: Snapshot, asked: _Request, with_sessions: bool) -> Hits:
    store, only = Store(snap.roots.top), asked.only
    with store.reading() if with_sessions else nullcontext() as db:
        has_notes = asked.kind != "session" and not (only.tags or only.skills or only.persona)
        if db and only.project not in (None, HERE):
            require_project(db, only.project)
            has_notes &= find_project(db, only.project) == find_project(db, HERE)
        corpora = []
        paths = [ROOT] if asked.around is None else locate_filter(snap, asked.around)
        around = PathFilter(paths, and_inside=True, folders=snap.listing.folders)
        if has_notes:
            refresh(snap)
            notes = build_note_corpus(snap.catalogue, around, asked.kind, only.since, only.before)
            corpora.append(boost_by_standing(snap, notes))
        past = session_rows.build_corpus(db, only) if db and asked.kind in (None, "session") else None
        ranking = rank([*corpora, *filter(None, [past])], asked.query, asked.limit, date.today(), asked.model)
        return Hits(
            tuple(_to_records(snap, store, db, ranking.matches, around)),
            total=sum(ranking.totals.values()),
            sessions=ranking.totals[past] if past else 0,
            remarks=ranking.remarks,
            partial=sum(ranking.partial.values()),
            partial_sessions=ranking.partial[past] if past else 0,
        )


@operation
def _find_related(
    snap: Snapshot, subject: Record | Session, shown: Sequence[str], model: Embedder | None, with_sessions: bool
) -> tuple[Record, ...]:
    store = Store(snap.roots.top)
    if isinstance(subject, Session):
        text = session_rows.to_document(subject)
    else:
        entry = snap.catalogue.entry_at_file(locate_note_file(snap, subject.file))
        text = make_document(entry.note) if entry else Document(subject.title, subject.body)
    refresh(snap)
    with store.reading() if with_sessions else nullcontext() as db:
        corpora = [build_note_corpus(snap.catalogue)]
        if db:
            corpora.append(session_rows.build_corpus(db, replace(THIS_PROJECT, superseded=False)))
        relations = find_relations(corpora, text, model)
        found = [RankedRecord(*which, one.score) for which, one in relations.items() if one.is_confident]
        found.sort(key=lambda match: (-match.score, match.number))
        others = (one for one in _to_records(snap, store, db, found) if one.id not in (subject.id, *shown))
        return tuple(islice(others, _RELATED))


def _to_records(
    snap: Snapshot,
    store: Store,
    db: Transaction | None,
    matches: Sequence[RankedRecord],
    around: PathFilter | None = None,
) -> Iterator[Record]:
    for match in matches:
        if db and match.corpus.db is db.connection:
            yield sessions.to_record(store, session_rows.load(db, match.number))
        else:
            for first in attach_placements(snap, snap.catalogue.entries_by_number(match.number)):
                applying = (one for one in every_place(snap, *first) if around and around.matches_place(one[1]))
                yield make_record(snap, *next(applying, first))
