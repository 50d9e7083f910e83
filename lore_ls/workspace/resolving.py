"""Running the resolver on the notes whose placements are out of date."""

import textwrap
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from lore_ls.anchor.freshness import fingerprint, noted_lines
from lore_ls.anchor.model import Files, Origin, Placed
from lore_ls.anchor.resolve import Resolver, is_untouched, sought
from lore_ls.index.catalogue import BATCH, Code, Entry, Outcome
from lore_ls.notes.model import BINDING_TYPES
from lore_ls.text.paths import RepoPath
from lore_ls.workspace import trails
from lore_ls.workspace.moment import Moment
from lore_ls.workspace.origins import anchor_of

# difflib's time grows with the square of this.
_KEPT_LINES = 1000


class Found(NamedTuple):
    placed: Placed
    origin: Origin
    is_final: bool
    """No other history could improve on it."""


def place_in(now: Moment, files: Files, entry: Entry) -> Placed:
    """The note's place among some files, with no cache."""
    return replace(_find(now, files, entry).placed, shortlist=None)


def find_pending(now: Moment) -> None:
    """Adds the notes that other files than their own, or other history, may now place otherwise."""
    now.catalogue.ledger.outdate_history(now.listing.history)
    trails.revise(now)


def resolve_pending(now: Moment, homes: Collection[RepoPath], batch_size: int = BATCH) -> Iterator[int]:
    """Yields the size of each batch once it is stored."""
    turn = now.catalogue.ledger.turn()
    batch: list[Outcome] = []
    for home in homes:
        batch += [_outcome(now, entry) for entry in now.catalogue.pending_at(home)]
        if len(batch) >= batch_size:
            yield _store(now, batch, turn)
            batch = []
    if batch:
        yield _store(now, batch, turn)


def code_at(files: Files, placed: Placed) -> Code | None:
    source = files.source(placed.path) if placed.placement == "line" else None
    if source is None or not placed.line:
        return None
    first, last = noted_lines(source, placed.line)
    text = textwrap.dedent("\n".join(source.lines[first - 1 : last][:_KEPT_LINES]))
    return Code(source.blob, fingerprint(source, placed.line), text)


def _find(now: Moment, files: Files, entry: Entry) -> Found:
    anchor, origin, is_final = anchor_of(entry.note, entry.base), Origin(), True
    if not is_untouched(anchor, files):
        anchor, origin, is_final = now.history.origin(entry, anchor)
    return Found(Resolver(files, now.workspace.vocabulary).place(anchor, origin), origin, is_final)


def _outcome(now: Moment, entry: Entry) -> Outcome:
    placed, origin, is_final = _find(now, now.disk, entry)
    trail = trails.trail_of(now, entry, placed, origin) if placed.looked_elsewhere else None
    code = code_at(now.disk, placed) if entry.note.type in BINDING_TYPES else None
    missed = "" if placed.placement == "line" else sought(entry.note.snippet, entry.note.symbol)
    return Outcome(entry, placed, None if is_final else now.listing.history, trail, missed, code)


def _store(now: Moment, batch: list[Outcome], turn: int) -> int:
    if any(outcome.trail for outcome in batch):
        now.workspace.lookout.follow_all(now)
    homes = [now.disk.sighting(home) for home in {outcome.entry.home for outcome in batch}]
    with now.catalogue.transaction():
        now.catalogue.ledger.see(homes)
        now.catalogue.store(batch, turn)
    now.workspace.resolved += len(batch)
    return len(batch)
