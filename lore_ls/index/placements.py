"""Where each note is today: from the cache while what it rests on is unchanged, else from the resolver."""

from collections.abc import Collection, Iterable

from lore_ls.anchor.model import Placed
from lore_ls.index.catalogue import Entry
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import RepoPath


def refresh(snap: Snapshot, paths: Collection[RepoPath] = ()) -> None:
    """Brings the stored placements up to date with the disk; in a workspace that is behind, those that name `paths`."""
    if snap.is_refreshed:
        return
    file_states, is_indexing = snap.catalogue.file_states, snap.index.is_indexing
    snap.index.changes.record_changes(snap.listing, lambda: snap.disk, paths)
    if file_states.has_work(snap.listing.history):
        # Imported here, so that a hook does not pay for it while nothing changes.
        from lore_ls.index.resolution import find_pending, resolve_pending

        if not is_indexing:
            find_pending(snap)
        sum(resolve_pending(snap, file_states.pending_homes(paths if is_indexing else None)))
    snap.is_refreshed = not is_indexing


def notes_applying_to(
    snap: Snapshot,
    paths: Collection[RepoPath],
    *,
    and_inside: bool = False,
    and_moved_away: bool = False,
    but: Collection[str] = (),
) -> list[tuple[Entry, Placed]]:
    """Returns the notes that apply to any of the paths today, inherited ones and those that moved there included.

    `and_inside` adds the notes on what the paths hold, and `and_moved_away` those whose code has left them. `but`
    leaves out the records with these files.
    """
    wanted = PathFilter(paths, and_inside)
    refresh(snap, wanted.at_or_above)
    entries = with_unsaved(snap, snap.catalogue.matching(wanted))
    found = with_places(snap, (one for one in entries if not but or snap.roots.display_file(one.file) not in but))
    return [
        (one, placed)
        for one, placed in found
        if wanted.matches(placed.path) or (and_moved_away and wanted.matches(one.home))
    ]


def with_unsaved(snap: Snapshot, entries: list[Entry]) -> list[Entry]:
    """The entries, and the notes that unsaved text may take anywhere."""
    if not snap.unsaved:
        return entries
    from lore_ls.index.overlay import movable_notes

    return list({entry.number: entry for entry in (*entries, *movable_notes(snap))}.values())


def with_places(snap: Snapshot, entries: Iterable[Entry]) -> list[tuple[Entry, Placed]]:
    """Each note with its place in the editor's text. The entries were read after `settle`."""
    is_edited = snap.buffers and (snap.unsaved or any(buffer.tracked for buffer in snap.buffers.values()))
    return [(entry, entry.placed if entry.placed and not is_edited else _anew(snap, entry)) for entry in entries]


def _anew(snap: Snapshot, entry: Entry) -> Placed:
    from lore_ls.index.overlay import place_in_buffers

    return place_in_buffers(snap, entry)
