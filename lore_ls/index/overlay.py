"""Places notes in the editor's unsaved text."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from lore_ls.anchor.freshness import is_settled_by_part
from lore_ls.anchor.gains import has_gained_text, make_search_text
from lore_ls.anchor.model import Anchor, Origin, Placed
from lore_ls.anchor.ranges import check_range
from lore_ls.anchor.resolve import place_on_line
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.history import anchor_of
from lore_ls.index.placer import place_in
from lore_ls.index.snapshot import Buffer, Index, Snapshot
from lore_ls.index.verdicts import find_verdict, judge_tracked, locate, stamp_dependencies
from lore_ls.syntax.source import Source

_HOW = "followed through your edits"

# Placements by piece of a buffer, then by fingerprint and line in the piece. None where the whole file is needed.
_placed_in_piece: WeakKeyDictionary[Source, dict[tuple[str | None, int], Placed | None]] = WeakKeyDictionary()
# The placement of each note that depends on unsaved text, after the states of the note and of that text.
_dependents: WeakKeyDictionary[Index, dict[object, tuple[object, object, Placed]]] = WeakKeyDictionary()


def find_movable_notes(snap: Snapshot) -> list[NoteEntry]:
    """Returns the notes that unsaved text may place elsewhere, without loading every lost note."""
    found = snap.catalogue.entries_at_paths(snap.unsaved) + snap.catalogue.entries_depending_on(snap.unsaved)
    for number, wanted in snap.catalogue.sought_texts():
        if _is_newly_typed(snap, wanted):
            found += snap.catalogue.entries_by_number(number)
    tracked = {name for buffer in snap.buffers.values() for name in buffer.tracked}
    others = {file for file, _ in tracked.difference(map(snap.place_key, found))}
    return [*found, *(entry for file in others for entry in snap.catalogue.places_in_file(snap.roots.root / file))]


def place_in_buffers(snap: Snapshot, entry: NoteEntry) -> Placed:
    placed = entry.placed or place_in(snap, snap.files, entry)
    if not snap.buffers:
        return placed
    name = snap.place_key(entry)
    for buffer in snap.buffers.values():
        if name in buffer.tracked:
            return _place_tracked(snap, entry, buffer, *buffer.tracked[name])
    if not _may_differ(snap, entry, placed):
        return placed
    if not placed.looked_elsewhere and placed.path not in snap.unsaved and entry.stored_path == placed.path:
        return _place_dependent(snap, entry, placed)
    known = snap.buffers[entry.stored_path].placed if entry.stored_path in snap.buffers else {}
    placed = known.get((entry.file, entry.content_hash, entry.index)) or place_in(snap, snap.files, entry)
    if not placed.looked_elsewhere and not placed.depends_on:
        known[entry.file, entry.content_hash, entry.index] = placed
    return placed


def _may_differ(snap: Snapshot, entry: NoteEntry, placed: Placed) -> bool:
    """Returns whether unsaved text could place the note differently than the disk does."""
    if entry.stored_path in snap.unsaved or not snap.unsaved.isdisjoint((placed.path, *placed.depends_on)):
        return True
    if placed.placement == "line" or not placed.looked_elsewhere:
        return False
    return _is_newly_typed(snap, make_search_text(entry.place.snippet, entry.place.symbol))


def _is_newly_typed(snap: Snapshot, wanted: str) -> bool:
    return any(has_gained_text(wanted, snap.disk.source(path), snap.buffers[path].source) for path in snap.unsaved)


def _place_tracked(snap: Snapshot, entry: NoteEntry, buffer: Buffer, line: int, end_line: int | None) -> Placed:
    anchor = load_anchor(snap, entry, buffer)
    placed = _place_on_line(snap, entry, anchor, buffer, line)
    # A range that has shrunk to one line is still judged as a range.
    end_line = (end_line or line) if anchor.end_line else None
    site = locate(buffer, line, end_line)
    if end_line:
        known = find_verdict(snap, entry)
        if known and known.site == site:
            freshness = known.unjudged.freshness
        else:
            freshness = check_range(anchor.range_fingerprint, buffer.source, line, end_line)
        placed = replace(placed, end_line=end_line, freshness=freshness)
    return judge_tracked(snap, entry, anchor, placed, site)


def _place_dependent(snap: Snapshot, entry: NoteEntry, placed: Placed) -> Placed:
    """Places a note whose own file is saved, and whose freshness depends on one that is not."""
    cached, key = _dependents.setdefault(snap.index, {}), (entry.file, entry.index)
    state = (entry.content_hash, placed, snap.disk.version(placed.path), snap.listing.history_key)
    if key not in cached or cached[key][:2] != (state, stamp_dependencies(snap, cached[key][2])):
        found = place_in(snap, snap.files, entry)
        cached[key] = state, stamp_dependencies(snap, found), found
    return cached[key][2]


def _place_on_line(snap: Snapshot, entry: NoteEntry, anchor: Anchor, buffer: Buffer, line: int) -> Placed:
    piece, above = buffer.pieces.at(line)
    if piece is not buffer.source and (placed := _place_in_piece(anchor, piece, line - above)):
        return replace(placed, line=line)
    # The origin costs a call of git, and matters only beside a syntax error.
    origin = Origin()
    if buffer.source.has_error:
        origin = snap.history.find_origin(entry, anchor_of(entry))[1]
    return place_on_line(anchor, origin, buffer.source, line, _HOW)


def _place_in_piece(anchor: Anchor, piece: Source, line: int) -> Placed | None:
    cached, key = _placed_in_piece.setdefault(piece, {}), (anchor.fingerprint, line)
    if key not in cached:
        placed = place_on_line(anchor, Origin(), piece, line, _HOW)
        cached[key] = placed if is_settled_by_part(anchor.fingerprint, placed.freshness, piece, line) else None
    return cached[key]


def load_anchor(snap: Snapshot, entry: NoteEntry, buffer: Buffer) -> Anchor:
    """Returns the note's anchor with its fingerprint, which for another tool's note takes a search of the history."""
    own = (entry.file, entry.content_hash, entry.index, None)
    if own not in buffer.anchors:
        buffer.anchors[own] = anchor_of(entry)
    if (anchor := buffer.anchors[own]).fingerprint or anchor.blob:
        return anchor
    recovered = (entry.file, entry.content_hash, entry.index, snap.listing.history_key)
    if recovered not in buffer.anchors:
        buffer.anchors[recovered] = snap.history.find_origin(entry, anchor)[0]
    return buffer.anchors[recovered]
