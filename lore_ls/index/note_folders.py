"""Keeps the `notes` table up to date with the note folders of each *base*, which is a folder that has a `.lore/`.

`poll` marks file names *dirty*, and `load_dirty` parses those files. The names come from inotify if it is watching, or
else from a *sweep*, which compares the folder's digest with the stored one and, if they differ, each file's stat key. A
folder is swept when its own stat key changes, as it does with every write by lore-ls. An edit in place leaves that key
alone, so a sweep is also *due* at intervals and after `expire`. Without inotify, a server with many notes takes the
digest for the timed sweep from `WatchedDigests`, which costs no stat.
"""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from lore_ls.disk.folder_digest import has_digest
from lore_ls.disk.listing import Listing
from lore_ls.disk.roots import NoteFolder, Roots
from lore_ls.disk.stat_keys import MISSING, read_inode, stat_key_of
from lore_ls.frozen import replace
from lore_ls.index.catalogue import Catalogue
from lore_ls.index.database import detect_damage
from lore_ls.text.paths import ROOT, RepoPath, lineage

if TYPE_CHECKING:
    from lore_ls.disk.late_events import WatchedDigests
    from lore_ls.index.load import Sweep

# Without inotify, a busy server looks for notes that were edited in place at most this often.
_SWEEP_SECONDS = 0.5
# The sweep of fewer notes takes about a millisecond, which is not worth a thread.
_LEAST_WATCHED_NOTES = 500
_CREWLORE_FILE = "claims/claims.jsonl"

ChangedNames = Mapping[str, Collection[str]]
"""The names that have changed in each folder whose changes are all known."""
ForgottenIds = Callable[[Sequence[NoteFolder]], Collection[str]]
"""Returns the ids of the forgotten claims, given the note folders."""


class NoteFolders:
    def __init__(self, roots: Roots, forgotten_ids: ForgottenIds) -> None:
        self._roots, self._forgotten_ids = roots, forgotten_ids
        self._set_bases({ROOT})
        self._listing: Listing | None = None
        self._stat_keys: dict[Path, str | None] = {}
        self._last_sweep: float | None = None
        self._is_expired = True
        self._watched: tuple[dict[Path, int], WatchedDigests] | None = None
        """The digests, after the inodes that their folders had when the watch began."""
        self._is_crewlore_dirty = False
        self._without_digest: dict[NoteFolder, Sweep | None] = {}
        """The folders whose digest is stored once their dirty files are loaded, each with its sweep if it had one."""
        self.dirty: dict[NoteFolder, dict[str, None]] = {}
        """The names whose rows are out of date, in the order in which they will be loaded."""
        self.peeked_paths: dict[NoteFolder, dict[str, RepoPath]] = {}
        """The path that each dirty note seems to name, as far as `catch_up` has peeked."""

    def all(self) -> list[NoteFolder]:
        return self._all

    def crewlore_folders(self) -> list[NoteFolder]:
        """Returns the folders in which crewlore keeps claims."""
        files = ((one, one.folder.parent / _CREWLORE_FILE) for one in self._all if one.scope == "team")
        return [replace(team, folder=file.parent) for team, file in files if os.path.lexists(file)]

    def expire(self) -> None:
        """Makes a sweep due at the next poll, and one that waits for no event."""
        self._last_sweep, self._is_expired = None, True

    def watch_digests(self, catalogue: Catalogue) -> None:
        """Starts a watch if there are many notes, and a new one if a folder has come or been replaced."""
        if self._watched or catalogue.count_notes() >= _LEAST_WATCHED_NOTES:
            inodes = {one.folder: inode for one in self._all if (inode := read_inode(str(one.folder))) is not None}
            if not self._watched or self._watched[0] != inodes:
                from lore_ls.disk.late_events import WatchedDigests  # slow to import

                self.close()
                self._watched = inodes, WatchedDigests(self._roots.top, inodes)

    def close(self) -> None:
        if self._watched:
            self._watched[1].close()
        self._watched = None

    def base_for(self, path: RepoPath) -> RepoPath:
        """Returns the nearest base at or above `path`, and includes its notes from now on."""
        base = next(filter(self._roots.has_notes_in, reversed(lineage(path))), ROOT)
        if base not in self._bases:
            self._set_bases({*self._bases, base})
        return base

    def find_bases(self, listing: Listing) -> None:
        if self._is_sweep_due() or listing is not self._listing:
            # A worktree also has the personal notes in the main checkout's folders.
            likely = listing.bases if self._roots.main == self._roots.top else listing.folders
            self._set_bases({ROOT, *filter(self._roots.has_notes_in, {*likely, *self._bases})})
            self._listing, self._last_sweep = listing, None

    def poll(self, catalogue: Catalogue, changed_names: ChangedNames, may_sweep: bool) -> bool:
        """Marks the changed files dirty and returns whether there were any. `may_sweep` allows the timed sweep."""
        is_due, has_grown = self._last_sweep is None or (may_sweep and self._is_sweep_due()), False
        is_expired, self._is_expired = self._is_expired, False
        if is_due:
            catalogue.drop_other_folders({str(folder.folder) for folder in (*self._all, *self.crewlore_folders())})
        for folder in self._all:
            key, names = stat_key_of(folder.folder), changed_names.get(str(folder.folder))
            if names is not None:
                names = [*names, *(catalogue.names_without_stat_key(folder) if is_due else ())]
            elif is_due or key is None or key != self._stat_keys.get(folder.folder):
                watched = self._watched[1].get(str(folder.folder)) if self._watched and not is_expired else None
                names = self._sweep(catalogue, folder, watched)
            if names:
                self.dirty[folder] = dict.fromkeys(names) | self.dirty.get(folder, {})
                has_grown = True
            self._stat_keys[folder.folder] = key
        self._is_crewlore_dirty |= is_due or has_grown
        if is_due:
            self._last_sweep = time.monotonic()
        return has_grown

    def load_dirty(self, catalogue: Catalogue, listing: Listing, batch_size: int) -> Iterator[int]:
        """Loads the dirty files, then crewlore's claims. Yields the size of each batch of files."""
        while self.dirty:
            folder = min(self.dirty, key=lambda one: len(self.dirty[one]))
            names = list(islice(self.dirty[folder], batch_size))
            self.load_now(catalogue, folder, names)
            yield len(names)
        while self._without_digest:
            self._store_digest(catalogue, *self._without_digest.popitem())
        for folder in self.crewlore_folders() if self._is_crewlore_dirty else ():
            from lore_ls.index.crewlore import sync_claims

            sync_claims(catalogue, folder, self._all, listing.files, lambda: self._forgotten_ids(self._all))
        self._is_crewlore_dirty = False

    def load_now(self, catalogue: Catalogue, folder: NoteFolder, names: Collection[str]) -> None:
        from lore_ls.index import load  # like `crewlore`, slow to import and unused while nothing changes

        load.load_files(catalogue, folder, names)
        for name in names:
            self.dirty.get(folder, {}).pop(name, None)
        if not self.dirty.get(folder):
            self.dirty.pop(folder, None)
            self.peeked_paths.pop(folder, None)

    def _sweep(self, catalogue: Catalogue, folder: NoteFolder, watched_digest: int | None = None) -> list[str]:
        if _has_stored_digest(catalogue, str(folder.folder), watched_digest):
            return []
        from lore_ls.index import load

        first = [] if folder.folder in self._stat_keys else load.list_if_new(catalogue, folder)
        dirty = self.dirty.get(folder, {})
        names, seen = (first, None) if first else load.sweep(catalogue, folder, dirty)
        # Otherwise a file was too new to have a stat key, and the next sweep loads it again anyway.
        if names and (seen or first or dirty):
            self._without_digest[folder] = seen
        return names

    def _store_digest(self, catalogue: Catalogue, folder: NoteFolder, seen: "Sweep | None") -> None:
        from lore_ls.index import load

        if seen:
            load.store_digest(catalogue, folder, seen)
        else:
            # The rows are up to date, so this finds nothing and stores the digest.
            load.sweep(catalogue, folder, ())

    def _is_sweep_due(self) -> bool:
        return self._last_sweep is None or time.monotonic() - self._last_sweep > _SWEEP_SECONDS

    def _set_bases(self, bases: Iterable[RepoPath]) -> None:
        self._bases = set(bases)
        self._all = self._roots.note_folders(self._bases)


def _has_stored_digest(catalogue: Catalogue, folder: str, watched_digest: int | None) -> bool:
    """Returns whether the folder still has the digest that was stored when its rows were up to date."""
    found = catalogue.db.execute("SELECT stat_key, digest FROM folder_digests WHERE folder = ?", [folder]).fetchone()
    if found is None or found[0] != stat_key_of(folder):
        return False
    with detect_damage():
        expected = int(found[1])
    return found[0] == MISSING or watched_digest == expected or has_digest(folder, expected)
