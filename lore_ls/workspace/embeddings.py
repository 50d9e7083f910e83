"""Loads the embedding model and embeds notes and sessions. No lock or transaction is held while the model runs."""

import threading
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore_ls import settings
from lore_ls.errors import LoreError
from lore_ls.index.load import make_document
from lore_ls.index.snapshot import Snapshot
from lore_ls.search import tables
from lore_ls.search.documents import Document
from lore_ls.search.ranking import Embedder, format_fallback_remark
from lore_ls.sessions import session_rows
from lore_ls.sessions.database import DatabaseProblem
from lore_ls.sessions.store import Store
from lore_ls.workspace.workspace import Workspace, operation

# More records at a time save commits and requests; fewer let a search or an exit come sooner.
_BATCH = 8
# A search first embeds what is new for this long, so that a record can be found as soon as it is saved.
_CATCH_UP_SECONDS = 1.0

INSTALL_EXTRA = 'install lore-ls again with the `semantic` extra, as in `pipx install --force ".[semantic]"`'

# A search waits this long for another thread's download, and then goes by keywords.
_LOAD_WAIT_SECONDS = 15
# A download that failed is not tried again for every search.
_RETRY_SECONDS = 60

_loading = threading.Lock()
_loaded: dict[tuple[str, str], Embedder] = {}
_failed: dict[tuple[str, str, bool], tuple[float, str]] = {}


class _Unembedded(NamedTuple):
    number: int
    text_hash: int
    document: Document


_Embedded = Sequence[tuple[_Unembedded, bytes]]


def load_model(may_download: bool = True) -> Embedder | None:
    """Returns the model, or None if search is by keywords only. Raises `LoreError` if a wanted one cannot load."""
    if not settings.get(settings.SEMANTIC):
        return None
    choice = (settings.get(settings.EMBEDDING_MODEL), settings.get(settings.EMBEDDING_BASE_URL))
    if not _loading.acquire(timeout=_LOAD_WAIT_SECONDS):
        raise LoreError(f"{choice[0]} is still being loaded; search again in a while")
    try:
        if choice not in _loaded:
            until, cause = _failed.get((*choice, may_download), (0.0, ""))
            if time.monotonic() < until:
                raise LoreError(cause)
            try:
                _loaded[choice] = _load(*choice, may_download)
            except LoreError as error:
                _failed[*choice, may_download] = (time.monotonic() + _RETRY_SECONDS, str(error))
                raise
        return _loaded[choice]
    finally:
        _loading.release()


def is_loaded() -> bool:
    return bool(_loaded)


def prepare_model(workspace: Workspace, may_download: bool = True) -> tuple[Embedder | None, tuple[str, ...]]:
    """Loads the model for a search and briefly embeds new records. Also returns remarks on what went wrong."""
    model = None
    try:
        if model := load_model(may_download):
            deadline = time.monotonic() + _CATCH_UP_SECONDS
            is_cut_short = any(time.monotonic() > deadline for _ in embed(workspace, model))
            if is_cut_short and (left := count_unembedded(workspace, model)):
                return model, (f"Not embedded yet, so found by keywords only: {left:,}; `lore-ls index` embeds them",)
    except DatabaseProblem as problem:
        return model, (f"New sessions are found by keywords only: {problem}",)
    except LoreError as error:
        return None, (format_fallback_remark(error),)
    return model, ()


def count_unembedded(workspace: Workspace, model: Embedder | None) -> int:
    """Counts the records that have no vectors from the model or, for None, from any model."""
    key = model.key if model else None
    notes = _count_notes(workspace, key)
    try:
        with Store().reading() as db:
            return notes + tables.count_unembedded(db.connection, key)
    except DatabaseProblem:
        return notes


def embed(workspace: Workspace, model: Embedder) -> Iterator[int]:
    """Embeds notes and sessions in turn, the latest first. Yields the size of each batch once it is stored."""
    # Counted beforehand, so that a process with another model cannot keep this one busy for ever.
    left = count_unembedded(workspace, model)
    while left > 0:
        before = left
        for fetch, store in ((_fetch_notes, _store_note_vectors), (_fetch_sessions, _store_session_vectors)):
            if batch := fetch(workspace, model.key):
                vectors = model.embed([one.document for one in batch])
                store(workspace, model.key, list(zip(batch, vectors, strict=True)))
                left -= len(batch)
                yield len(batch)
        if left == before:
            return


@operation
def _count_notes(snap: Snapshot, key: str | None) -> int:
    return tables.count_unembedded(snap.catalogue.db, key)


@operation
def _fetch_notes(snap: Snapshot, key: str) -> list[_Unembedded]:
    hashes = tables.list_unembedded(snap.catalogue.db, key, _BATCH)
    notes = snap.catalogue.notes_to_embed(hashes)
    return [_Unembedded(number, hashes[number], make_document(notes[number])) for number in hashes if number in notes]


@operation
def _store_note_vectors(snap: Snapshot, key: str, done: _Embedded) -> None:
    with snap.catalogue.db as db:
        for one, data in done:
            tables.store_vectors(db, one.number, one.text_hash, key, data)


def _fetch_sessions(workspace: Workspace, key: str) -> list[_Unembedded]:
    """Returns no sessions if the database cannot be read: a search reports that, and notes do not need it."""
    try:
        with Store().reading() as db:
            hashes = tables.list_unembedded(db.connection, key, _BATCH)
            return [
                _Unembedded(one, hashes[one], session_rows.to_document(session_rows.load(db, one))) for one in hashes
            ]
    except DatabaseProblem:
        return []


def _store_session_vectors(workspace: Workspace, key: str, done: _Embedded) -> None:
    with Store().writing(create=False) as db:
        for one, data in done:
            tables.store_vectors(db.connection, one.number, one.text_hash, key, data)


def _load(name: str, base_url: str, may_download: bool) -> Embedder:
    # These imports are slow, and need the `semantic` extra.
    try:
        from lore_ls.search.embedding.similarity import ModelEmbedder

        if base_url:
            from lore_ls.search.embedding.endpoint import connect
            from lore_ls.text.scrub import scrub

            return ModelEmbedder(connect(name, base_url), scrub)
        from lore_ls.search.embedding.local import load

        return ModelEmbedder(load(name, may_download))
    except ImportError as error:
        raise LoreError(f"search by meaning needs a library that does not load ({error}); {INSTALL_EXTRA}") from error
