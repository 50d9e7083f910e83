"""Finds the slips in notes that are served all the same: those in a file's keys, and places that the code lacks.

`list` loads this module, and few notes have a slip, so what only a slip needs is imported late.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from lore_ls.anchor.model import Placed
from lore_ls.index.catalogue import LoadError, NoteEntry
from lore_ls.index.placements import attach_placements, notes_applying_to, refresh
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.names import derive_id
from lore_ls.workspace.reads import locate_filter, locate_note_file, parse_file_again
from lore_ls.workspace.records import InvalidFile
from lore_ls.workspace.workspace import operation

_NAMED_COPIES = 3


@operation
def list_for_path(snap: Snapshot, path: str | Path | None = None) -> list[InvalidFile]:
    """Returns the slips in the notes that `list_records` gives for the path."""
    targets = locate_filter(snap, snap.roots.root if path is None else path)
    return _for_display(snap, find_remarks(snap, notes_applying_to(snap, targets, and_inside=True)))


@operation
def list_for_note(snap: Snapshot, file: str | Path) -> list[InvalidFile]:
    refresh(snap)
    entries = snap.catalogue.places_in_file(locate_note_file(snap, str(file)))
    return _for_display(snap, find_remarks(snap, attach_placements(snap, entries)))


def find_remarks(snap: Snapshot, found: Iterable[tuple[NoteEntry, Placed]]) -> list[LoadError]:
    """Returns the slips in these places, and in the files of their notes."""
    files, remarks = set(), []
    for entry, placed in found:
        files.add(entry.file)
        for key, text in _find_missing(snap, entry, placed) if entry.note.status == "open" else ():
            remarks.append(LoadError(entry.file, entry.scope, _find_key_line(entry, key), text))
    remarks += [one for one in (*snap.catalogue.remarks(), *_find_shared_ids(snap)) if one.file in files]
    return sorted(remarks, key=lambda one: (one.file, one.line))


def _find_shared_ids(snap: Snapshot) -> Iterator[LoadError]:
    by_id: dict[str, list[NoteEntry]] = {}
    for entry in snap.catalogue.entries_sharing_ids():
        by_id.setdefault(entry.note.id, []).append(entry)
    for id, entries in by_id.items():
        for entry in entries:
            others = (one for one in entries if _is_copy(entry, one))
            if files := ", ".join(sorted(snap.roots.display_file(one.file) for one in others)[:_NAMED_COPIES]):
                fix = "delete one of the files or, if they are different notes, give one another id"
                yield LoadError(
                    entry.file, entry.scope, _find_key_line(entry, "id"), f"{files} has the id {id} too; {fix}"
                )


def _is_copy(one: NoteEntry, other: NoteEntry) -> bool:
    """A note without a stored id takes one from its file's name, which a note in another package may well have."""
    is_namesake = one.base != other.base and one.note.id == derive_id(one.file.name) and one.note != other.note
    return one.file != other.file and not (is_namesake or one.is_crewlore or other.is_crewlore)


def _find_missing(snap: Snapshot, entry: NoteEntry, placed: Placed) -> Iterator[tuple[str, str]]:
    """Yields each key of a place that names something which is not there, with what is wrong."""
    place = entry.place if entry.index else entry.note.place
    if place.is_glob and entry.scope != "user":
        if not placed.is_glob:
            path = snap.roots.display_path(placed.path)
            yield "match", f"a glob starts at a folder, and {path} is a file; correct 'path', or remove the glob"
        elif not any(map(placed.glob_covers, snap.listing.files)):
            from lore_ls.workspace.places import describe_empty_glob

            yield "match", describe_empty_glob(snap, placed.bare())
    source = snap.files.source(entry.stored_path) if place.end_line and not place.end_snippet else None
    if source and place.end_line and place.end_line > len(source.lines):
        from lore_ls.index.history import anchor_of

        # The range is as it was typed, but the file may have been longer then.
        then = snap.history.find_origin(entry, anchor_of(entry))[1].source or source
        if place.end_line > len(then.lines):
            path, lines = snap.roots.display_path(entry.stored_path), f"{place.line or ''}-{place.end_line}"
            yield "end_line", f"the range {lines} goes past the end of {path}; end it by line {len(source.lines)}"


def _find_key_line(entry: NoteEntry, key: str) -> int:
    with suppress(IndexError):  # the file may have been changed meanwhile
        if file := parse_file_again(entry):
            return file.find_line(key, file.find_item(entry.index))
    return 1


def _for_display(snap: Snapshot, remarks: Iterable[LoadError]) -> list[InvalidFile]:
    return [InvalidFile(snap.roots.display_file(one.file), one.scope, one.line, one.cause) for one in remarks]
