"""Finds the stored anchors that no longer describe the code, and stores new ones. That never changes freshness."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lore_ls.anchor.line_table import cut_snippet
from lore_ls.anchor.model import Placed
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.placements import every_place, notes_applying_to
from lore_ls.index.placer import place_in
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.place import Place
from lore_ls.workspace.edits import NoteRef, is_safe_to_store, recapture, rewrite
from lore_ls.workspace.moves import NewPlaces
from lore_ls.workspace.reads import find_note, locate_note_file, make_record
from lore_ls.workspace.records import Drift, DriftPlace
from lore_ls.workspace.workspace import Workspace, operation


def reanchor_certain(workspace: Workspace, write: bool) -> tuple[list[Drift], list[LoreError]]:
    """Finds the drifts, and with `write` stores those that are certain. Also returns why any could not be stored."""
    drifts, errors = _find_drifts(workspace), []
    moved: dict[str, Path] = {}
    for index, drift in enumerate(drifts):
        if write and drift.certain:
            file = drift.record.file
            try:
                # Storing one place can take the note to another package's `.lore/`.
                moved[file] = reanchor(workspace, moved.get(file, file), drift.place)
                drifts[index] = replace(drift, written=True)
            except LoreError as error:
                errors.append(LoreError(f"{file}: {error}"))
    return drifts, errors


@operation
def reanchor(snap: Snapshot, reference: NoteRef, place: int = 0) -> Path:
    """Stores where one place of the note was found, and returns the note's file."""
    entry, placed = every_place(snap, *find_note(snap, reference))[place]
    if placed.placement == "lost":
        raise LoreError(f"{entry.note.title!r} is lost, so it has no place to store; reattach it")
    return rewrite(snap, entry, {}, new_places=NewPlaces({place: recapture(snap, entry, placed)}))


@operation
def store_tracked(snap: Snapshot, file: Path) -> None:
    """Re-anchors, after a save, the notes that the editor followed to where their anchors would not find them."""
    path, checkout = snap.roots.locate(file), snap.roots.checkout
    if path not in snap.buffers or path in snap.unsaved or (checkout and checkout.is_merging()):
        return
    buffer = snap.buffers[path]
    for name in dict.fromkeys(name for name, _ in buffer.tracked):
        entries, anchors = snap.catalogue.places_in_file(locate_note_file(snap, name)), {}
        for entry in entries:
            line, end_line = buffer.tracked.get((name, entry.index), (0, None))
            if buffer.source.line(line).strip() and buffer.source.line(end_line or line).strip():
                tracked = Place(path, line, end_line=end_line)
                if not _is_found_at(place_in(snap, snap.disk, entry), tracked):
                    anchors[entry.index] = recapture(snap, entry, tracked)
        if anchors:
            # A note that cannot be rewritten just now is no worse off than before.
            with suppress(LoreError):
                rewrite(snap, entries[0], {}, new_places=NewPlaces(anchors))


@operation
def _find_drifts(snap: Snapshot) -> list[Drift]:
    """Finds the places whose path, symbol or snippets are out of date. A line number alone is not worth a rewrite."""
    found = []
    for entry, placed in notes_applying_to(snap, [snap.roots.locate(snap.roots.root)], and_inside=True):
        if entry.scope != "user" and not entry.is_crewlore and _has_drifted(snap, entry, placed):
            place, current = entry.place, make_record(snap, entry, placed)
            path = snap.roots.display_path(entry.stored_path, placed.is_folder)
            stored = DriftPlace(path, place.line, place.symbol, place.snippet or "", place.end_line, place.match)
            source = snap.files.source(placed.path) if placed.line else None
            text = cut_snippet(source.line(placed.line or 0)) if source else ""
            now = DriftPlace(current.path, current.line, current.symbol, text, current.end_line, placed.match)
            today = None if placed.placement == "lost" else now
            if today or current.status == "open":
                is_certain = is_safe_to_store(snap, placed)
                found.append(Drift(current, stored, today, is_certain, placed.how, place=entry.index))
    return sorted(found, key=lambda drift: (drift.record.path, drift.record.line or 0, drift.record.file))


def _is_found_at(placed: Placed, tracked: Place) -> bool:
    if placed.placement != "line" or placed.path != tracked.path or not placed.line or not tracked.line:
        return False
    last, tracked_last = placed.end_line or placed.line, tracked.end_line or tracked.line
    # A range whose last line was deleted and typed again is whole, although the editor has followed only the rest.
    is_whole = placed.end_line and placed.freshness == "fresh" and placed.line <= tracked_last and tracked.line <= last
    return bool(is_whole) or (placed.line, last) == (tracked.line, tracked_last)


def _has_drifted(snap: Snapshot, entry: NoteEntry, placed: Placed) -> bool:
    place = entry.place
    if placed.placement in ("lost", "symbol") or placed.path != entry.stored_path:
        return True
    source = snap.files.source(placed.path)
    if source is None or placed.line is None:
        return False
    for snippet, line in ((place.snippet, placed.line), (place.end_snippet, placed.end_line or placed.line)):
        if snippet and snippet.strip() not in (cut_snippet(source.line(line)), source.line(line).strip()):
            return True
    if place.anchor is not None and source.tree is not None:
        return place.symbol != placed.symbol
    # Other tools name symbols in their own way, so only a name that is no longer around the line counts.
    return bool(place.symbol and placed.symbol and place.symbol.split(".")[-1] not in placed.symbol.split("."))
