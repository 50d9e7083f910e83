"""Reads notes by place and by id, and builds their records. Nothing here writes a note."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from lore_ls.anchor.model import Placed
from lore_ls.disk.real_names import RealNames
from lore_ls.disk.roots import FORGOTTEN, LORE, NoteFolder, real_path
from lore_ls.errors import LoreError
from lore_ls.frozen import frozen
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.placements import (
    add_movable_notes,
    attach_placements,
    every_place,
    notes_applying_to,
    one_per_note,
    refresh,
)
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.claim import NOT_ADOPTED, label_title
from lore_ls.notes.model import SCOPES
from lore_ls.sessions.claim_usage import count_served
from lore_ls.text.paths import ROOT, RepoPath, join
from lore_ls.text.place import Place
from lore_ls.workspace.records import InvalidFile, PlaceState, Record, RecordKind
from lore_ls.workspace.standing import compute_standing
from lore_ls.workspace.workspace import Workspace, locate_place, operation

if TYPE_CHECKING:
    from lore_ls.notes.reader import NoteFile

KINDS: tuple[RecordKind, ...] = get_args(RecordKind)


class NoSuchNote(LoreError):
    """No note has this id or file."""


@frozen
class FolderLayout:
    folders: tuple[Path, ...]
    """The folders that git does not ignore, the shallowest first."""
    note_folders: tuple[NoteFolder, ...]
    """The note folders, including those that do not exist yet."""


@operation
def read(snap: Snapshot, path: str | Path, symbol: str | None = None, line: int | None = None) -> list[Record]:
    """Returns the notes that apply to a file or folder, which need not exist: inherited first, then its own by line.

    With `symbol` or `line`, the notes on the file's other code are left out. Lost notes that name the file stay.
    """
    target = snap.roots.locate(path)
    found = notes_applying_to(snap, [target])
    if (symbol or line is not None) and (source := snap.files.source(target)):
        from lore_ls.anchor.targets import find_line_ranges, touches_ranges  # slow to import, and a hook never needs it

        spans = find_line_ranges(source, symbol, line)
        found = [(entry, placed) for entry, placed in found if touches_ranges(source, placed, spans)]
    return _make_sorted_records(snap, found)


@operation
def list_records(snap: Snapshot, path: str | Path | None = None) -> list[Record]:
    """Returns every note at or under `path`, by default the root, with the inherited and the lost ones."""
    targets = locate_filter(snap, snap.roots.root if path is None else path)
    return _make_sorted_records(snap, notes_applying_to(snap, targets, and_inside=True))


@operation
def get(snap: Snapshot, reference: str | Path) -> Record:
    """Returns one note by its id, the start of its id, or its file."""
    return make_record(snap, *find_note(snap, reference))


def find_workspace(workspace: Workspace, id: str) -> Workspace:
    """Returns the repository inside this one that has a note with this whole id, unless this one has it."""
    for path in _list_inner_unless_found(workspace, id):
        inner = workspace.at(workspace.roots.top / path)
        if inner is not workspace and _has_id(holder := find_workspace(inner, id), id):
            return holder
    return workspace


@operation
def list_invalid_files(snap: Snapshot) -> list[InvalidFile]:
    return [
        InvalidFile(snap.roots.display_file(problem.file), problem.scope, problem.line, problem.cause)
        for problem in snap.catalogue.load_errors()
    ]


@operation
def count_inside(snap: Snapshot, folder: str | Path) -> int:
    """Counts the notes on files and folders inside the folder."""
    refresh(snap)
    return snap.catalogue.count_under(snap.roots.locate(folder))


@operation
def count_withheld(snap: Snapshot) -> int:
    """Counts the claims that are withheld from the workspace's actor."""
    return snap.catalogue.count_withheld()


def count_as_served(served: Iterable[Record], reply: str) -> str:
    """Counts the open claims among `served` that found room in the reply, and returns the reply."""
    if ids := {one.id for one in served if one.claim and one.status == "open" and one.id in reply}:
        count_served(ids)
    return reply


@operation
def list_folders(snap: Snapshot) -> FolderLayout:
    inner = (RepoPath(LORE), RepoPath(f"{LORE}/claims"), RepoPath(f"{LORE}/{FORGOTTEN}"))
    folders = {*snap.listing.folders, *(join(base, one) for base in snap.listing.bases for one in inner)}
    ordered = sorted(folders, key=lambda folder: (folder.count("/"), folder))
    return FolderLayout(tuple(snap.roots.top / one for one in ordered), tuple(snap.index.note_folders.all()))


@operation
def list_ids(snap: Snapshot) -> list[str]:
    return snap.catalogue.note_ids()


@operation
def list_with_sort_keys(snap: Snapshot, ids: Sequence[str]) -> list[tuple[tuple[object, ...], Record]]:
    """Returns the notes with these whole ids, each after the key that `list_records` would sort it by."""
    refresh(snap)
    found = attach_placements(snap, snap.catalogue.entries_by_ids(ids))
    return [(sort_key(*pair), make_record(snap, *pair)) for pair in found]


@operation
def list_lost(snap: Snapshot) -> list[Record]:
    """Returns the open notes that are lost, without loading the others."""
    refresh(snap)
    found = (*snap.catalogue.lost_entries(), *snap.catalogue.entries_at_paths(snap.unsaved))
    entries = sorted({entry.number: entry for entry in found}.values(), key=lambda entry: entry.file)
    lost = one_per_note(pair for pair in attach_placements(snap, entries) if pair[1].placement == "lost")
    return [one for pair in lost if (one := make_record(snap, *pair)).alarm == "lost"]


@operation
def find_by_title(snap: Snapshot, query: str, limit: int) -> list[Record]:
    """Returns the first open notes whose title has every word of the query, without loading the others."""
    refresh(snap)
    words, found = query.casefold().split(), []

    def matches(title: str) -> bool:
        return all(map(title.casefold().__contains__, words))

    for number, title, is_claim in snap.catalogue.open_titles():
        if matches(NOT_ADOPTED * is_claim + title):
            candidates = make_records(snap, snap.catalogue.entries_by_number(number))
            found += [one for one in candidates if one.status == "open" and matches(one.title)]
            if len(found) == limit:
                break
    return found


@operation
def compute_change_token(snap: Snapshot) -> int:
    """Returns a number that changes whenever `list_records` would. It loads only claims and what buffers can move."""
    refresh(snap)
    catalogue = snap.catalogue
    unsaved = attach_placements(snap, add_movable_notes(snap, []))
    moved = {(one.number, key) for one, placed in unsaved if (key := _state_key(placed)) != _state_key(one.placed)}
    claims = make_records(snap, catalogue.claim_entries())
    versions = catalogue.file_states.meta_values("cache_id", "placements_revision")
    return hash((*versions, catalogue.count_notes(), frozenset(moved), *claims))


@operation
def list_files(snap: Snapshot) -> list[RepoPath]:
    """Returns the files that a note can be about."""
    return list(snap.files.paths())


@operation
def list_symbols(snap: Snapshot, path: str | Path) -> list[tuple[str, int]]:
    """Returns the qualified name and the line of each symbol in a file."""
    source = snap.files.source(snap.roots.locate(path))
    return [(symbol.qualified, symbol.line) for symbol in source.outline.symbols] if source else []


@operation
def list_lines(snap: Snapshot, file: Path) -> Sequence[str]:
    source = snap.files.source(snap.roots.locate(file))
    return source.lines if source else ()


@operation
def place_at_cursor(snap: Snapshot, file: Path, line: int | None) -> Place:
    """Moves a cursor on a blank line to the nearest text, below it in a tie. In a blank file it means the file."""
    path = snap.roots.locate(file)
    # An editor has a line after the last line break.
    if line is None or (source := snap.files.source(path)) is None or not 1 <= line <= len(source.lines) + 1:
        return Place(path, line)
    filled = (number for number, text in enumerate(source.lines, 1) if text.strip())
    return Place(path, min(filled, key=lambda number: (abs(number - line), -number), default=None))


def find_note(snap: Snapshot, reference: str | Path) -> tuple[NoteEntry, Placed]:
    """Finds the note that `get` returns. The error says whether it is ambiguous, invalid or missing."""
    refresh(snap)
    text = str(reference).strip().encode(errors="replace").decode()
    file = locate_note_file(snap, text)
    if entry := snap.catalogue.entry_at_file(file):
        return attach_placements(snap, [entry])[0]
    found = (snap.catalogue.entries_by_id_prefix(text) or snap.catalogue.entries_by_name(text)) if text else []
    if len(found) == 1:
        return attach_placements(snap, found)[0]
    if found:
        choices = "; ".join(f"{entry.note.id} ({snap.roots.display_file(entry.file)})" for entry in found[:5])
        raise LoreError(f"{text!r} matches {len(found)} notes; give more of the id, or the file: {choices}")
    for problem in snap.catalogue.load_errors():
        if problem.file == file or text in (problem.file.name, problem.file.stem):
            raise LoreError(f"{snap.roots.display_file(problem.file)}:{problem.line} is invalid: {problem.cause}")
    raise NoSuchNote(f"no note has the id or file {text!r}; list or search the notes to find its id")


def locate_filter(snap: Snapshot, path: str | Path) -> list[RepoPath]:
    """Returns the paths that a filter names: its own or, for a glob that matches any, those files."""
    place = locate_place(snap.roots, path)
    return (list(filter(place.glob_covers, snap.listing.files)) if place.match else []) or [snap.roots.locate(path)]


def locate_note_file(snap: Snapshot, reference: str) -> Path:
    """Returns the file that a reference would name. A note may be a symlink, so only its folder is made real."""
    file = snap.roots.absolute(reference)
    folder = real_path(file.parent)
    return folder / RealNames().find(str(folder), file.name)


def parse_file_again(entry: NoteEntry) -> "NoteFile | None":
    """Returns the note's file with the line of each key, which the cache lacks. None if it no longer parses."""
    from lore_ls.notes.reader import parse_note_file  # slow to import
    from lore_ls.notes.store import read_file

    with suppress(LoreError):
        return parse_note_file(read_file(entry.file, Path(entry.file.anchor)), entry.file.name)
    return None


def make_record(snap: Snapshot, entry: NoteEntry, placed: Placed) -> Record:
    note = entry.note
    standing = compute_standing(snap, entry, note.claim) if note.claim else None
    places = tuple(make_place_state(snap, one) for _, one in every_place(snap, entry, placed))
    own, placements = places[entry.index], {one.placement for one in places}
    return Record(
        id=note.id,
        kind="claim" if note.claim else "note",
        title=label_title(note.title, note.claim.adoption) if note.claim else note.title,
        body=note.body,
        type=note.type,
        scope=entry.scope,
        status="resolved" if standing and standing.retired else note.status,
        file=snap.roots.display_file(entry.file),
        path=own.path,
        line=placed.line,
        symbol=placed.symbol,
        placement="lost" if "lost" in placements else "symbol" if "symbol" in placements else own.placement,
        freshness="changed" if any(one.freshness == "changed" for one in places) else own.freshness,
        author=note.author,
        created=note.created,
        verified=note.verified,
        claim=note.claim,
        standing=standing,
        end_line=placed.end_line,
        places=places,
        place=entry.index,
        rules=note.rules,
        advisory=note.advisory,
        verified_reason=note.verified_reason,
        edited=note.edited,
    )


def make_place_state(snap: Snapshot, placed: Placed) -> PlaceState:
    path = snap.roots.display_path(placed.path, placed.is_folder)
    match = placed.match or ("**" if placed.exclude else None)
    return PlaceState(
        path, placed.line, placed.end_line, placed.symbol, placed.placement, placed.freshness, match, placed.exclude
    )


def make_records(snap: Snapshot, entries: Iterable[NoteEntry]) -> list[Record]:
    return [make_record(snap, *pair) for pair in one_per_note(attach_placements(snap, entries))]


def sort_key(entry: NoteEntry, placed: Placed) -> tuple[object, ...]:
    """Orders notes from the broadest to the narrowest: the user's, then by path and line."""
    # NUL sorts before all else, so a folder's notes come before those of a neighbour with a longer name.
    folders = "" if placed.path == ROOT else placed.path.replace("/", "\0")
    is_lost = placed.placement == "lost"
    within = (is_lost, placed.match or "", placed.line or 0)
    return (entry.scope != "user", folders, *within, SCOPES.index(entry.scope), entry.file.name)


@operation
def _list_inner_unless_found(snap: Snapshot, id: str) -> Iterable[RepoPath]:
    return snap.git.inner_repositories() if id.isascii() and not snap.catalogue.entries_by_id_prefix(id) else []


@operation
def _has_id(snap: Snapshot, id: str) -> bool:
    return any(entry.note.id == id for entry in snap.catalogue.entries_by_id_prefix(id))


def _make_sorted_records(snap: Snapshot, found: Iterable[tuple[NoteEntry, Placed]]) -> list[Record]:
    return [make_record(snap, *pair) for pair in sorted(one_per_note(found), key=lambda pair: sort_key(*pair))]


def _state_key(placed: Placed | None) -> object:
    return placed and (placed.placement, placed.path, placed.line, placed.end_line, placed.symbol, placed.freshness)
