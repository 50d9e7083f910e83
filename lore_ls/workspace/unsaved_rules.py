"""Runs the rules of a note that is being typed, and is not saved yet."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from lore_ls.anchor.model import Placed
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.placements import attach_placements, refresh
from lore_ls.index.placer import place_in
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.model import Note
from lore_ls.workspace.rule_records import Trial
from lore_ls.workspace.violations import try_rules
from lore_ls.workspace.workspace import operation

# Each keystroke makes another rule, which no cache knows. Over more files than this, a rule is run once it is saved.
_MAX_FILES_WHILE_TYPING = 200


@operation
def try_note(snap: Snapshot, file: Path, note: Note) -> list[Trial]:
    """Runs each rule of a note, as it is typed in `file`, on that note's places."""
    refresh(snap)
    saved = snap.catalogue.places_in_file(file)
    if saved and _has_same_places(saved[0].note, note):
        places, saved_rules = [placed for _, placed in attach_placements(snap, saved)], saved[0].note.rules
    else:
        places, saved_rules = _place_unsaved(snap, file, note), ()
    places = [one for one in places if one.placement != "lost" and note.status == "open"]
    is_wide = not set(note.rules) <= set(saved_rules) and _covers_many_files(snap, places)
    put_off = [rule for rule in note.rules if is_wide and rule not in saved_rules]
    others = [rule for rule in note.rules if rule not in put_off]
    trials = {one.rule: one for one in (*try_rules(snap, put_off, []), *try_rules(snap, others, places))}
    return [trials[rule] for rule in note.rules]


def _has_same_places(saved: Note, typed: Note) -> bool:
    return [one.bare() for one in saved.places] == [one.bare() for one in typed.places]


def _place_unsaved(snap: Snapshot, file: Path, note: Note) -> list[Placed]:
    folder = next((one for one in snap.index.note_folders.all() if one.folder == file.parent), None)
    if folder is None:
        return []
    entry = (NoteEntry(file, folder.scope, folder.base, "", note, None, 0, index) for index in range(len(note.places)))
    # A path that is half typed names nothing, and the resolver would search the repository for its code.
    return [place_in(snap, snap.files, one) for one in entry if snap.files.kind(one.stored_path)]


def _covers_many_files(snap: Snapshot, places: Sequence[Placed]) -> bool:
    covered = (
        path
        for place in places
        if place.is_folder or place.is_glob
        for path in snap.listing.files
        if place.covers(path)
    )
    return any(islice(covered, _MAX_FILES_WHILE_TYPING, None))
