"""Finds the note files whose merge conflict is only in their anchors, and chooses a side for `verify`."""

import functools
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lore_ls.anchor.model import Placed
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.placer import place_in
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes import store
from lore_ls.notes.conflicts import describe_anchor_conflict, split_anchor_conflict
from lore_ls.notes.reader import read_note
from lore_ls.text.hashes import hash_content
from lore_ls.workspace.moves import Found
from lore_ls.workspace.reads import locate_note_file


def find_anchor_conflicts(snap: Snapshot) -> dict[Path, list[tuple[NoteEntry, bytes]]]:
    """Returns the note files whose merge conflict `verify` can end, each with both its versions."""
    folders = {folder.folder: folder for folder in snap.index.note_folders.all()}
    conflicts = {}
    for file in (problem.file for problem in snap.catalogue.load_errors() if problem.file.parent in folders):
        folder = folders[file.parent]
        with suppress(LoreError):
            data = store.read_file(file, folder.within)
            if versions := split_anchor_conflict(data, file.name):
                entry = functools.partial(NoteEntry, file, folder.scope, folder.base, hash_content(data))
                conflicts[file] = [(entry(read_note(one, file.name), None), one) for one in versions]
    return conflicts


def refuse_conflict(snap: Snapshot, entry: NoteEntry) -> None:
    """A note whose anchor is in a merge conflict is served, but only `verify` can write it."""
    if any(problem.file == entry.file for problem in snap.catalogue.load_errors()):
        raise LoreError(describe_anchor_conflict(entry.note.id))


def settle_conflict(snap: Snapshot, reference: str | Path) -> tuple[Found, bytes] | None:
    """If the note's anchors are in a merge conflict, returns the best placed side of each place, and the file."""
    text = str(reference).strip()
    matches = []
    for file, sides in find_anchor_conflicts(snap).items():
        is_named = file == locate_note_file(snap, text) or text in (file.name, file.stem)
        has_id = text and any(side.note.id.startswith(text) for side, _ in sides)
        if is_named or (has_id and all(one.file == file for one in snap.catalogue.entries_by_id_prefix(text))):
            matches.append(sides)
    if len(matches) != 1:
        return None

    def pick(index: int) -> tuple[NoteEntry, Placed]:
        entries = (replace(side, index=index) for side, _ in matches[0])
        return min(
            ((entry, place_in(snap, snap.files, entry)) for entry in entries),
            key=lambda pair: (pair[1].placement == "lost", pair[1].placement == "symbol", not pair[1].is_certain),
        )

    found = list(map(pick, range(len(matches[0][0][0].note.places))))
    return found, next(data for side, data in matches[0] if side.note is found[0][0].note)
