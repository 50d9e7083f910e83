"""Tells whether a place is changed or lost because of the changes since a base, or was so already."""

from lore_ls.anchor.model import Placed
from lore_ls.disk.files import CommitFiles, is_annotatable
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.model import Note


def is_new_trouble(
    snap: Snapshot, base: CommitFiles, then: dict[str, NoteEntry], entry: NoteEntry, placed: Placed
) -> bool:
    """Returns whether the note's trouble differs from what it already had in `base`."""
    if entry.scope == "team":
        before = then.get(entry.note.id)
        if before is None or _list_place_keys(entry.note)[entry.index] not in _list_place_keys(before.note):
            return True
        if not any(map(is_annotatable, base.changed())):
            return False
    # Slow to import, and old trouble in a tree without changes never needs it.
    from lore_ls.workspace.trouble_in_base import differs_from_base

    return differs_from_base(snap, base, entry, placed)


def _list_place_keys(note: Note) -> list[tuple[object, ...]]:
    return [(one.path, one.snippet, one.anchor, one.range_anchor, note.type, note.status) for one in note.places]
