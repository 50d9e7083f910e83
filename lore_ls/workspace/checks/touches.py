"""Finds the notes that a change touches: those whose code it edited, moved or deleted, and those that it wrote."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.placements import notes_applying_to, one_per_note
from lore_ls.index.snapshot import Snapshot
from lore_ls.workspace.check_records import Touch
from lore_ls.workspace.checks.base import find_base, read_notes_at
from lore_ls.workspace.checks.code_changes import Comparison
from lore_ls.workspace.checks.note_changes import find_successors, list_edits, pair_places
from lore_ls.workspace.reads import locate_filter, make_record, sort_key
from lore_ls.workspace.workspace import operation


@operation
def list_touched(snap: Snapshot, since: str, paths: Sequence[str | Path] = ()) -> list[Touch]:
    """Returns the notes at the paths that the changes since a revision touch, in the order of `list_records`.

    A harmless change counts, and so does one that the note was verified for. A resolved note and one on the whole
    repository count only if they were themselves changed.
    """
    if base := find_base(snap, since):
        return find_touches(snap, Comparison(snap, base), read_notes_at(snap, base), paths)
    return find_touches(snap, None, {}, paths)


def find_touches(
    snap: Snapshot, comparison: Comparison | None, then: Mapping[str, NoteEntry], paths: Sequence[str | Path]
) -> list[Touch]:
    """Like `list_touched`, given the base's team notes. Without `comparison` there is no base, and all is new."""
    targets = [one for path in paths or [snap.roots.root] for one in locate_filter(snap, path)]
    wanted = PathFilter(targets, and_inside=True)
    found = one_per_note(notes_applying_to(snap, targets, and_inside=True, and_moved_away=True))
    earlier = {after.file: before for before, after in find_successors(snap, then.values()) if after}
    touches = []
    for entry, placed in found:
        if entry.scope == "user":
            continue
        before = earlier.get(entry.file)
        pairs = pair_places(snap, before, entry)
        edits = tuple(list_edits(snap, before.note, entry.note, pairs)) if before else ()
        note_change: Literal["added", "edited"] | None = "edited" if edits else None
        if comparison is None or (before is None and entry.scope == "team" and not entry.is_crewlore):
            note_change = "added"
        changed = [
            (pair, change)
            for pair in pairs
            if comparison and (note_change or entry.note.status == "open")
            if (change := comparison.compare(pair.old or pair.new or entry, pair.placed, wanted.matches))
        ]
        places = [(pair.new, pair.placed) for pair, _ in changed if pair.new and wanted.matches(pair.placed.path)]
        if changed or note_change:
            shown = places[0] if places else (entry, placed)
            touch = Touch(make_record(snap, *shown), tuple(change for _, change in changed), note_change, edits)
            touches.append((sort_key(*shown), touch))
    return [touch for _, touch in sorted(touches, key=lambda pair: pair[0])]
