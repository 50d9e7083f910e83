"""Giving notes and sessions their vectors. No lock or transaction is held while the model runs."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lore_ls.errors import LoreError
from lore_ls.index.intake import document
from lore_ls.notes.model import note_from_json
from lore_ls.search import tables
from lore_ls.search.documents import Document
from lore_ls.search.ranking import Embedder, keywords_only
from lore_ls.sessions import documents, rows
from lore_ls.sessions.database import DatabaseProblem
from lore_ls.sessions.store import Store
from lore_ls.workspace import meaning
from lore_ls.workspace.moment import Moment, operation
from lore_ls.workspace.workspace import Workspace

# More records at a time save commits and requests; fewer let a search or an exit come sooner.
_BATCH = 8
# A search first embeds what is new for this long, so that a record can be found as soon as it is saved.
_CATCH_UP_SECONDS = 1.0


class _Waiting(NamedTuple):
    number: int
    digest: int
    document: Document


_Done = Sequence[tuple[_Waiting, bytes]]


def waiting(workspace: Workspace, model: Embedder | None) -> int:
    """How many records have no vectors from the model; with None, from any."""
    key = model.key if model else None
    notes = _count_notes(workspace, key)
    try:
        with Store().reading() as db:
            return notes + tables.count_unembedded(db.connection, key)
    except DatabaseProblem:
        return notes


def embed(workspace: Workspace, model: Embedder) -> Iterator[int]:
    """Yields the size of each batch once it is stored. Notes and sessions take turns, the latest of each first."""
    # Counted beforehand, so that a process with another model cannot keep this one busy for ever.
    left = waiting(workspace, model)
    while left > 0:
        before = left
        for fetch, keep in _SOURCES:
            if batch := fetch(workspace, model.key):
                vectors = model.vectors([one.document for one in batch])
                keep(workspace, model.key, list(zip(batch, vectors, strict=True)))
                left -= len(batch)
                yield len(batch)
        if left == before:
            return


def caught_up(workspace: Workspace, may_download: bool = True) -> tuple[Embedder | None, tuple[str, ...]]:
    """The model for a search, and what the search should say of it."""
    model = None
    try:
        if model := meaning.model(may_download):
            deadline = time.monotonic() + _CATCH_UP_SECONDS
            if any(time.monotonic() > deadline for _ in embed(workspace, model)) and (
                left := waiting(workspace, model)
            ):
                return model, (f"Not embedded yet, so found by keywords only: {left:,}; `lore-ls index` embeds them",)
    except DatabaseProblem as problem:
        return model, (f"New sessions are found by keywords only: {problem}",)
    except LoreError as error:
        return None, (keywords_only(error),)
    return model, ()


@operation
def _count_notes(now: Moment, key: str | None) -> int:
    return tables.count_unembedded(now.catalogue.connection, key)


@operation
def _fetch_notes(now: Moment, key: str) -> list[_Waiting]:
    # Not through `numbered`, which hides some claims from an agent: they would then wait for ever.
    db = now.catalogue.connection
    return [
        _Waiting(number, digest, document(note_from_json(note)))
        for number, digest in tables.unembedded(db, key, _BATCH).items()
        for (note,) in db.execute("SELECT note FROM notes WHERE number = ? AND note NOT NULL", [number])
    ]


@operation
def _keep_notes(now: Moment, key: str, done: _Done) -> None:
    with now.catalogue.connection as db:
        for one, data in done:
            tables.keep_vectors(db, one.number, one.digest, key, data)


def _fetch_sessions(workspace: Workspace, key: str) -> list[_Waiting]:
    """None if the database cannot be read: a search says so, and notes do not need it."""
    try:
        with Store().reading() as db:
            digests = tables.unembedded(db.connection, key, _BATCH)
            return [_Waiting(one, digest, documents.document(rows.load(db, one))) for one, digest in digests.items()]
    except DatabaseProblem:
        return []


def _keep_sessions(workspace: Workspace, key: str, done: _Done) -> None:
    with Store().writing(create=False) as db:
        for one, data in done:
            tables.keep_vectors(db.connection, one.number, one.digest, key, data)


_SOURCES: Sequence[tuple[Callable[[Workspace, str], list[_Waiting]], Callable[[Workspace, str, _Done], None]]] = (
    (_fetch_notes, _keep_notes),
    (_fetch_sessions, _keep_sessions),
)
