"""Running the resolver on the notes whose placements are out of date."""

import textwrap
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from lore_ls.anchor.freshness import fingerprint, noted_lines
from lore_ls.anchor.model import Files, Origin, Placed
from lore_ls.anchor.resolve import Resolver, is_untouched, sought
from lore_ls.index import search_deps
from lore_ls.index.catalogue import BATCH, Entry, NotedCode, Resolution
from lore_ls.index.history import anchor_of
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.model import BINDING_TYPES
from lore_ls.text.paths import RepoPath

# difflib's time grows with the square of this.
_KEPT_LINES = 1000


class Found(NamedTuple):
    placed: Placed
    origin: Origin
    is_final: bool
    """No other history could improve on it."""


def place_in(snap: Snapshot, files: Files, entry: Entry) -> Placed:
    """The note's place among some files, with no cache."""
    return replace(_find(snap, files, entry).placed, shortlist=None)


def find_pending(snap: Snapshot) -> None:
    """Adds the notes that other files than their own, or other history, may now place otherwise."""
    snap.catalogue.file_states.outdate_history(snap.listing.history)
    search_deps.revise(snap)


def resolve_pending(snap: Snapshot, homes: Collection[RepoPath], batch_size: int = BATCH) -> Iterator[int]:
    """Yields the size of each batch once it is stored."""
    revision = snap.catalogue.file_states.revision()
    batch: list[Resolution] = []
    for home in homes:
        batch += [_outcome(snap, entry) for entry in snap.catalogue.pending_at(home)]
        if len(batch) >= batch_size:
            yield _store(snap, batch, revision)
            batch = []
    if batch:
        yield _store(snap, batch, revision)


def code_at(files: Files, placed: Placed) -> NotedCode | None:
    source = files.source(placed.path) if placed.placement == "line" else None
    if source is None or not placed.line:
        return None
    first, last = noted_lines(source, placed.line)
    text = textwrap.dedent("\n".join(source.lines[first - 1 : last][:_KEPT_LINES]))
    return NotedCode(source.blob, fingerprint(source, placed.line), text)


def _find(snap: Snapshot, files: Files, entry: Entry) -> Found:
    anchor, origin, is_final = anchor_of(entry.note, entry.base), Origin(), True
    if not is_untouched(anchor, files):
        anchor, origin, is_final = snap.history.origin(entry, anchor)
    return Found(Resolver(files, snap.index.vocabulary).place(anchor, origin), origin, is_final)


def _outcome(snap: Snapshot, entry: Entry) -> Resolution:
    placed, origin, is_final = _find(snap, snap.disk, entry)
    deps = search_deps.search_deps_of(snap, entry, placed, origin) if placed.looked_elsewhere else None
    code = code_at(snap.disk, placed) if entry.note.type in BINDING_TYPES else None
    missed = "" if placed.placement == "line" else sought(entry.note.place.snippet, entry.note.place.symbol)
    return Resolution(entry, placed, None if is_final else snap.listing.history, deps, missed, code)


def _store(snap: Snapshot, batch: list[Resolution], revision: int) -> int:
    if any(outcome.deps for outcome in batch):
        snap.index.changes.track_all(snap.disk)
    homes = [snap.disk.state(home) for home in {outcome.entry.home for outcome in batch}]
    with snap.catalogue.transaction():
        snap.catalogue.file_states.record(homes)
        snap.catalogue.store(batch, revision)
    snap.index.resolved_count += len(batch)
    return len(batch)
