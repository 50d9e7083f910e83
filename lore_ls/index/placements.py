"""Tells where each note is today: from the cache while its inputs are unchanged, else from the resolver.

`backlog`, `placer` and `overlay` are slow to import, and a hook needs none while nothing changes, so they come late.
"""

from collections.abc import Collection, Iterable

from lore_ls.anchor.model import Placed
from lore_ls.frozen import replace
from lore_ls.index.catalogue import BATCH, NoteEntry
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.snapshot import PlaceKey, Snapshot
from lore_ls.text.paths import RepoPath


def refresh(snap: Snapshot, paths: Collection[RepoPath] = ()) -> None:
    """Brings the stored placements up to date with the disk; while indexing, only for the notes that name `paths`."""
    if snap.is_refreshed:
        return
    if is_behind(snap):
        _refresh_first(snap)
        return
    file_states, is_indexing = snap.catalogue.file_states, snap.index.is_indexing
    snap.index.changes.record_changes(snap.listing, lambda: snap.disk, paths)
    if file_states.has_outdated_placements(snap.listing.history_key):
        from lore_ls.index.placer import invalidate_dependents, place_pending

        if not is_indexing:
            invalidate_dependents(snap)
        sum(place_pending(snap, file_states.pending_paths(paths if is_indexing else None)))
    snap.is_refreshed = not is_indexing


def is_behind(snap: Snapshot) -> bool:
    """Whether a hook answers from a cache that has a backlog."""
    return snap.index.first is not None and snap.index.is_indexing


def _refresh_first(snap: Snapshot) -> None:
    notes = snap.index.note_folders
    if not notes.dirty:
        sum(notes.load_dirty(snap.catalogue, snap.listing, BATCH))
    snap.index.changes.record_changes(snap.listing, lambda: snap.disk, snap.index.first or ())
    if notes.dirty or snap.catalogue.file_states.has_outdated_placements(snap.listing.history_key):
        from lore_ls.index.backlog import do_first

        do_first(snap)
    else:
        snap.index.is_indexing = False
    snap.is_refreshed = True


def notes_applying_to(
    snap: Snapshot,
    paths: Collection[RepoPath],
    *,
    and_inside: bool = False,
    and_moved_away: bool = False,
    but: Collection[PlaceKey] = (),
) -> list[tuple[NoteEntry, Placed]]:
    """Returns the places of notes that apply to any of the paths today, inherited ones and those that moved there too.

    `and_inside` adds the notes on what the paths hold, and `and_moved_away` those whose code has left them. `but`
    leaves out some places. A note comes once for each place that applies; `one_per_note` keeps the first.
    """
    wanted = PathFilter(paths, and_inside, snap.listing.folders)
    refresh(snap, wanted.at_or_above)
    entries = add_movable_notes(snap, snap.catalogue.entries_matching(wanted))
    found = attach_placements(snap, (one for one in entries if not but or snap.place_key(one) not in but))
    return [
        (one, placed)
        for one, placed in found
        if wanted.matches_place(placed)
        or (and_moved_away and wanted.matches_place(replace(placed, path=one.stored_path)))
    ]


def one_per_note(found: Iterable[tuple[NoteEntry, Placed]]) -> list[tuple[NoteEntry, Placed]]:
    """Keeps each note at the first of its places that was found."""
    kept: dict[int, tuple[NoteEntry, Placed]] = {}
    for entry, placed in found:
        if entry.index <= kept.setdefault(entry.number - entry.index, (entry, placed))[0].index:
            kept[entry.number - entry.index] = entry, placed
    return list(kept.values())


def every_place(snap: Snapshot, entry: NoteEntry, placed: Placed) -> list[tuple[NoteEntry, Placed]]:
    """Returns all places of the entry's note, in order, given the placement of this one."""
    others = (
        [one for one in snap.catalogue.places_in_file(entry.file) if one.index != entry.index]
        if entry.note.also
        else []
    )
    return sorted([(entry, placed), *attach_placements(snap, others)], key=lambda pair: pair[0].index)


def add_movable_notes(snap: Snapshot, entries: list[NoteEntry]) -> list[NoteEntry]:
    """Returns the entries together with the notes that unsaved text may place elsewhere."""
    if not snap.unsaved:
        return entries
    from lore_ls.index.overlay import find_movable_notes

    return list({entry.number: entry for entry in (*entries, *find_movable_notes(snap))}.values())


def attach_placements(snap: Snapshot, entries: Iterable[NoteEntry]) -> list[tuple[NoteEntry, Placed]]:
    """Pairs each entry with its placement, unsaved text included. The entries must have been read after `refresh`."""
    if is_behind(snap):
        from lore_ls.index.backlog import attach_known_placements

        return attach_known_placements(snap, list(entries))
    is_edited = snap.buffers and (snap.unsaved or any(buffer.tracked for buffer in snap.buffers.values()))
    return [(one, one.placed if one.placed and not is_edited else _overlay(snap, one)) for one in entries]


def _overlay(snap: Snapshot, entry: NoteEntry) -> Placed:
    from lore_ls.index.overlay import place_in_buffers

    return place_in_buffers(snap, entry)
