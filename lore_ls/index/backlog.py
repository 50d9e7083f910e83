"""Indexes for a hook, which has a deadline. The *backlog* is the note files to load and the notes to place.

`do_first` takes the notes that apply to `Index.first`, and those with rules. `go_on` takes the others while there is
time. Both leave their progress in the cache. Until `go_on` gets to the end, `Index.is_indexing` stays set, and a note
whose stored placement may be out of date is *unplaced*: it is served on the path that it names, with no line.

The resolver is slow to import, and a call that only loads notes does not need it, so it is imported late.
"""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from lore_ls import deadline
from lore_ls.anchor.model import Placed
from lore_ls.disk.change_times import read_change_time
from lore_ls.disk.roots import NoteFolder
from lore_ls.disk.stat_keys import stat_key_of
from lore_ls.index.answers import Answers, prune_answers
from lore_ls.index.catalogue import BATCH, NoteEntry
from lore_ls.index.database import detect_damage
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.peek import may_have_rules, peek_at
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import RepoPath, basename

_READ_BATCH = 50
# Shares of the time. Git is asked which commits are new only early on, since placing those notes again does as well.
_ASKING_GIT = 0.5
# The rest is for explaining what was found, and a file that is begun later would seldom be finished.
_BEGINNING_FILES = 0.9
# The notes that the call is about may run over, since nothing else is then begun.
_OWN_NOTES = 1.3

_IS_UNPLACED = """(
    EXISTS (SELECT 1 FROM pending WHERE number = notes.number) OR EXISTS (
        SELECT 1 FROM search_deps WHERE number = notes.number AND revision < (SELECT max(revision) FROM files)
    )
)"""
_AMONG = "IN (SELECT value FROM json_each(?1))"


def do_first(snap: Snapshot) -> None:
    """Loads and places the notes that apply to `Index.first`, and then those with rules."""
    paths, db = PathFilter(snap.index.first or ()).at_or_above, snap.catalogue.db
    batches = [
        (folder, names[start : start + _READ_BATCH])
        for folder in snap.index.note_folders.dirty
        for names in [_choose_names(snap, folder, paths)]
        for start in range(0, len(names), _READ_BATCH)
    ]
    if db.execute("SELECT 1 FROM notes WHERE history_key != ?", [snap.listing.history_key]).fetchone():
        from lore_ls.index.search_deps import carry_past_commits

        with suppress(deadline.OutOfTime), deadline.interruptible(_ASKING_GIT):
            carry_past_commits(snap)
        snap.catalogue.file_states.invalidate_other_history(snap.listing.history_key)
    with suppress(deadline.OutOfTime), deadline.interruptible(_OWN_NOTES):
        for at, (folder, names) in enumerate(batches):
            # However late it is, the answer has the first of them.
            if at:
                deadline.check(1)
            _load(snap, folder, names)
        _place_notes(snap, f"path {_AMONG} OR stored_path {_AMONG}", [json.dumps([*paths])])
        with deadline.interruptible():
            _place_notes(snap, "has_rules", [])


def go_on(snap: Snapshot) -> None:
    """Works on the rest of the backlog, and ends the indexing if it gets through."""
    notes = snap.index.note_folders
    with suppress(deadline.OutOfTime), deadline.interruptible():
        for folder in list(notes.dirty):
            names = list(notes.dirty[folder])
            for start in range(0, len(names), _READ_BATCH):
                deadline.check()
                _load(snap, folder, names[start : start + _READ_BATCH])
        sum(notes.load_dirty(snap.catalogue, snap.listing, BATCH))
        # Each edit makes every search outdated again, so the notes that are known to be pending must not wait for them.
        _place(snap, _list_pending(snap))
        _revise(snap, None)
        _place(snap, _list_pending(snap))
        prune_answers(snap.catalogue)
        snap.index.is_indexing = False


def list_unplaced(snap: Snapshot) -> set[str]:
    """Returns the files of the notes that are not loaded yet, or that have an unplaced place."""
    rows = snap.catalogue.db.execute(f"SELECT folder, name FROM notes WHERE {_IS_UNPLACED}").fetchall()
    rows += [(folder.folder, name) for folder, names in snap.index.note_folders.dirty.items() for name in names]
    return {f"{folder}{os.sep}{name}" for folder, name in rows}


def has_unplaced_rules(snap: Snapshot) -> bool:
    """Whether a note with rules is unplaced, or one that may have some is not loaded."""
    for folder, names in snap.index.note_folders.dirty.items():
        if not names.keys().isdisjoint(snap.index.unloaded_rules.get(folder.folder, ())):
            return True
    return bool(snap.catalogue.db.execute(f"SELECT 1 FROM notes WHERE has_rules AND {_IS_UNPLACED}").fetchone())


def attach_known_placements(snap: Snapshot, entries: Sequence[NoteEntry]) -> list[tuple[NoteEntry, Placed]]:
    """Pairs each entry with its placement or, if it is unplaced, its path. Leaves out those whose file has changed."""
    query = f"SELECT number FROM notes WHERE number {_AMONG} AND {_IS_UNPLACED}"
    unplaced = {number for (number,) in snap.catalogue.db.execute(query, [json.dumps([one.number for one in entries])])}
    dirty = {folder.folder: names for folder, names in snap.index.note_folders.dirty.items()}
    return [
        (one, one.placed if one.placed and one.number not in unplaced else _place_on_path(snap, one))
        for one in entries
        if one.file.name not in dirty.get(one.file.parent, ())
    ]


def _place_on_path(snap: Snapshot, entry: NoteEntry) -> Placed:
    place, path = entry.place, entry.stored_path
    is_folder = place.is_folder or place.is_glob or path in snap.listing.folders
    return Placed(path, is_folder=is_folder, match=place.match, exclude=place.exclude, placement="path")


def _choose_names(snap: Snapshot, folder: NoteFolder, paths: Collection[RepoPath]) -> list[str]:
    """Returns the dirty notes that seem to name one of the paths, and then those that may have rules, or had some."""
    query = "SELECT name FROM notes WHERE has_rules AND +folder = ?"
    had_rules = {name for (name,) in snap.catalogue.db.execute(query, [str(folder.folder)])}
    files = [basename(path).encode(errors="replace") for path in snap.index.first or () if path in snap.listing.files]
    # Each call would otherwise peek at them all again. One that is edited in place meanwhile is loaded first anyway.
    version, dirty = stat_key_of(folder.folder), snap.index.note_folders.dirty[folder]
    answers, question = Answers(snap.catalogue), ("peeked", str(folder.folder))
    with detect_damage():
        stored_version, stored = answers.load(*question) or (None, {})
        plain: dict[str, RepoPath] = dict(stored) if stored_version == version else {}
    known, own, ruled = len(plain), [], set()
    for name, path, start in peek_at(folder, dirty.keys() - plain.keys()):
        has_places, has_rules = b"\nalso:" in start, name in had_rules or may_have_rules(start)
        if not (has_places or has_rules):
            plain[name] = path
        elif path in paths or (has_places and any(file in start for file in files)):
            own.append((path in snap.listing.folders, name))
        if has_rules:
            ruled.add(name)
    if version and len(plain) > known + _READ_BATCH:
        answers.store([version, plain], *question)
    own += [(path in snap.listing.folders, name) for name, path in plain.items() if path in paths and name in dirty]
    snap.index.unloaded_rules[folder.folder] = ruled
    return list(dict.fromkeys([*(name for _, name in sorted(own)), *sorted(ruled)]))


def _load(snap: Snapshot, folder: NoteFolder, names: Collection[str]) -> None:
    catalogue = snap.catalogue
    before = catalogue.count_notes(), catalogue.highest_number()
    snap.index.note_folders.load_now(catalogue, folder, names)
    # A symlink is read again by every call.
    if before != (catalogue.count_notes(), catalogue.highest_number()):
        deadline.advance()


def _place_notes(snap: Snapshot, condition: str, values: Sequence[str]) -> None:
    """Places the notes that have a place which meets the condition."""
    places = f"(folder, name) IN (SELECT folder, name FROM notes WHERE {condition})"
    query = f"SELECT number, stored_path FROM notes WHERE {places} AND {_IS_UNPLACED}"
    if unplaced := dict(snap.catalogue.db.execute(query, values)):
        _revise(snap, unplaced)
        # A folder's notes cost the least.
        _place(snap, sorted(set(unplaced.values()), key=lambda path: (len(path), path)))


def _revise(snap: Snapshot, only: Collection[int] | None) -> None:
    from lore_ls.index.search_deps import revise

    revise(snap, only)


def _place(snap: Snapshot, paths: Iterable[RepoPath]) -> None:
    from lore_ls.index.placer import place_pending

    sum(place_pending(snap, paths))


def _list_pending(snap: Snapshot) -> Iterator[RepoPath]:
    """Yields the paths that pending notes name: first those that can raise an alarm, the latest changed ahead."""
    query = "SELECT pending.stored_path, max(is_binding) FROM pending JOIN notes USING (number) GROUP BY 1"
    rows = snap.catalogue.db.execute(query).fetchall()
    binding = sorted(
        (path for path, is_binding in rows if is_binding), key=lambda path: -read_change_time(snap.roots.top / path)
    )
    for path in (*binding, *(path for path, is_binding in rows if not is_binding)):
        deadline.check(_BEGINNING_FILES)
        yield path
