"""Places notes in the editor's unsaved text."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from lore_ls.anchor.freshness import is_settled_by_part
from lore_ls.anchor.model import Anchor, Origin, Placed
from lore_ls.anchor.resolve import has_gained, make_search_text, place_on_line
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.history import anchor_of
from lore_ls.index.placer import place_in
from lore_ls.index.snapshot import Buffer, Snapshot
from lore_ls.syntax.source import Source

_HOW = "followed through your edits"

# Placements by piece of a buffer, then by fingerprint and line in the piece. None where the whole file is needed.
_placed_in_piece: WeakKeyDictionary[Source, dict[tuple[str | None, int], Placed | None]] = WeakKeyDictionary()


def find_movable_notes(snap: Snapshot) -> list[NoteEntry]:
    """Returns the notes that unsaved text may place elsewhere, without loading every lost note."""
    found = snap.catalogue.entries_at_paths(snap.unsaved)
    for number, wanted in snap.catalogue.sought_texts():
        if _is_newly_typed(snap, wanted):
            found += snap.catalogue.entries_by_number(number)
    tracked = {name for buffer in snap.buffers.values() for name in buffer.tracked}
    others = tracked.difference(snap.roots.display_file(entry.file) for entry in found)
    return [*found, *filter(None, (snap.catalogue.entry_at_file(snap.roots.root / name) for name in others))]


def place_in_buffers(snap: Snapshot, entry: NoteEntry) -> Placed:
    placed = entry.placed or place_in(snap, snap.files, entry)
    if not snap.buffers:
        return placed
    name = snap.roots.display_file(entry.file)
    for buffer in snap.buffers.values():
        if name in buffer.tracked:
            return _place_tracked(snap, entry, buffer, buffer.tracked[name])
    if not _may_differ(snap, entry, placed):
        return placed
    known = snap.buffers[entry.stored_path].placed if entry.stored_path in snap.buffers else {}
    placed = known.get((entry.file, entry.content_hash)) or place_in(snap, snap.files, entry)
    if not placed.looked_elsewhere:
        known[entry.file, entry.content_hash] = placed
    return placed


def _may_differ(snap: Snapshot, entry: NoteEntry, placed: Placed) -> bool:
    """Returns whether unsaved text could place the note differently than the disk does."""
    if entry.stored_path in snap.unsaved or placed.path in snap.unsaved:
        return True
    if placed.placement == "line" or not placed.looked_elsewhere:
        return False
    return _is_newly_typed(snap, make_search_text(entry.note.place.snippet, entry.note.place.symbol))


def _is_newly_typed(snap: Snapshot, wanted: str) -> bool:
    return any(has_gained(wanted, snap.disk.source(path), snap.buffers[path].source) for path in snap.unsaved)


def _place_tracked(snap: Snapshot, entry: NoteEntry, buffer: Buffer, line: int) -> Placed:
    anchor, (piece, above) = _load_anchor(snap, entry, buffer), buffer.pieces.at(line)
    if piece is not buffer.source and (placed := _place_in_piece(anchor, piece, line - above)):
        return replace(placed, line=line)
    # The origin costs a call of git, and matters only beside a syntax error.
    origin = Origin()
    if buffer.source.has_error:
        origin = snap.history.find_origin(entry, anchor_of(entry.note, entry.base))[1]
    return place_on_line(anchor, origin, buffer.source, line, _HOW)


def _place_in_piece(anchor: Anchor, piece: Source, line: int) -> Placed | None:
    cached, key = _placed_in_piece.setdefault(piece, {}), (anchor.fingerprint, line)
    if key not in cached:
        placed = place_on_line(anchor, Origin(), piece, line, _HOW)
        cached[key] = placed if is_settled_by_part(anchor.fingerprint, placed.freshness, piece, line) else None
    return cached[key]


def _load_anchor(snap: Snapshot, entry: NoteEntry, buffer: Buffer) -> Anchor:
    """Returns the note's anchor with its fingerprint, which for another tool's note takes a search of the history."""
    own = (entry.file, entry.content_hash, None)
    if own not in buffer.anchors:
        buffer.anchors[own] = anchor_of(entry.note, entry.base)
    if (anchor := buffer.anchors[own]).fingerprint or anchor.blob:
        return anchor
    recovered = (entry.file, entry.content_hash, snap.listing.history_key)
    if recovered not in buffer.anchors:
        buffer.anchors[recovered] = snap.history.find_origin(entry, anchor)[0]
    return buffer.anchors[recovered]
