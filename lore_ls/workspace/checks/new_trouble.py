"""Tells whether a place is changed or lost because of the changes since a base, or was so already."""

from lore_ls.anchor.model import Anchor, Placed
from lore_ls.disk.files import CommitFiles, is_annotatable
from lore_ls.frozen import replace
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.model import Note
from lore_ls.text.paths import lineage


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
    elif not base.changed() and _is_as_in_base(snap, base, entry, placed):
        return _is_younger(snap, base, entry)
    # Slow to import, and old trouble in a tree without changes never needs it.
    from lore_ls.workspace.checks.trouble_in_base import differs_from_base

    return differs_from_base(snap, base, entry, placed, lambda: _is_younger(snap, base, entry))


def _is_as_in_base(snap: Snapshot, base: CommitFiles, entry: NoteEntry, placed: Placed) -> bool:
    """A personal note may be on what no commit holds: an ignored file, or one in a submodule or in Git LFS."""
    paths = {entry.stored_path, placed.path}
    in_submodule = any(not snap.git.flags.submodules.isdisjoint(lineage(path)) for path in paths)
    return not (in_submodule or any(map(base.differs, paths)))


def _is_younger(snap: Snapshot, base: CommitFiles, entry: NoteEntry) -> bool:
    """Whether a personal note was written on `base` or later, so that a fault in that commit says nothing about it."""
    from lore_ls.anchor.stored import load_anchor  # slow to import, and the team's notes never need it

    anchor = load_anchor(replace(Anchor(**vars(entry.place.bare())), path=entry.stored_path), entry.place.anchor)
    written = snap.git.resolve_commit(anchor.commit or "HEAD")
    return written is not None and snap.git.merge_base(written, base.commit) == base.commit


def _list_place_keys(note: Note) -> list[tuple[object, ...]]:
    return [(one.path, one.snippet, one.anchor, one.range_anchor, note.type, note.status) for one in note.places]
