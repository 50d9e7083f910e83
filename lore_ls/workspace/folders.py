"""Keeping the catalogue in step with the folders that hold notes."""

import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from lore_ls.frozen import replace
from lore_ls.index.catalogue import Catalogue, NoteFolder
from lore_ls.index.seals import is_sealed
from lore_ls.index.stamps import stamp_of
from lore_ls.text.paths import ROOT, RepoPath, lineage
from lore_ls.workspace.listing import Listing
from lore_ls.workspace.roots import Roots

# Every write of ours renames a file, which its folder's stamp shows at once. Only a note edited in place needs a
# sweep, where no events tell of it, and a busy server does one at most this often.
_SWEEP_SECONDS = 0.5
_CREWLORE = "claims/claims.jsonl"

Touched = Mapping[str, Collection[str]]
"""For each folder whose changes are all known, the names in it that have changed."""


class NoteFolders:
    def __init__(self, roots: Roots) -> None:
        self._roots = roots
        self._set_bases({ROOT})
        self._listing: Listing | None = None
        self._stamps: dict[Path, str | None] = {}
        self._swept: float | None = None
        self._are_rows_due = False
        self._unsealed: set[NoteFolder] = set()
        self.unread: dict[NoteFolder, dict[str, None]] = {}
        """The names whose rows are known to be out of date, in the order that they will be read."""
        self.peeked: dict[NoteFolder, dict[str, RepoPath]] = {}
        """The paths that some of them seem to name."""

    def all(self) -> list[NoteFolder]:
        return self._all

    def row_folders(self) -> list[NoteFolder]:
        """Those where crewlore keeps claims."""
        files = ((one, one.folder.parent / _CREWLORE) for one in self._all if one.scope == "team")
        return [replace(team, folder=file.parent) for team, file in files if os.path.lexists(file)]

    def expire(self) -> None:
        """Makes the next look a sweep."""
        self._swept = None

    def base_for(self, path: RepoPath) -> RepoPath:
        """The nearest folder at or above `path` that has a `.lore/`."""
        base = next(filter(self._roots.has_notes_in, reversed(lineage(path))), ROOT)
        if base not in self._bases:
            self._set_bases({*self._bases, base})
        return base

    def find_bases(self, listing: Listing) -> None:
        if self._is_due() or listing is not self._listing:
            # A worktree also has the personal notes in the main checkout's folders.
            likely = listing.bases if self._roots.main == self._roots.top else listing.folders
            self._set_bases({ROOT, *filter(self._roots.has_notes_in, {*likely, *self._bases})})
            self._listing, self._swept = listing, None

    def look(self, catalogue: Catalogue, touched: Touched, may_sweep: bool) -> bool:
        """Finds out what is `unread`, and returns whether that has grown. `may_sweep` is for changes in place."""
        is_due, has_grown = self._swept is None or (may_sweep and self._is_due()), False
        if is_due:
            catalogue.keep_only({str(folder.folder) for folder in (*self._all, *self.row_folders())})
        for folder in self._all:
            now, names = stamp_of(folder.folder), touched.get(str(folder.folder))
            if names is not None:
                names = [*names, *(catalogue.unstamped(folder) if is_due else ())]
            elif is_due or now is None or now != self._stamps.get(folder.folder):
                names = self._sweep(catalogue, folder)
            if names:
                self.unread[folder] = dict.fromkeys(names) | self.unread.get(folder, {})
                has_grown = True
            self._stamps[folder.folder] = now
        self._are_rows_due |= is_due or has_grown
        if is_due:
            self._swept = time.monotonic()
        return has_grown

    def read(self, catalogue: Catalogue, listing: Listing, batch_size: int) -> Iterator[int]:
        """Reads what is unread, and yields the size of each batch."""
        while self.unread:
            folder = min(self.unread, key=lambda one: len(self.unread[one]))
            names = list(islice(self.unread[folder], batch_size))
            self.read_now(catalogue, folder, names)
            yield len(names)
        for folder in list(self._unsealed):
            # Now that it finds nothing, a sweep seals the folder.
            self._sweep(catalogue, folder)
        self._unsealed = set()
        for folder in self.row_folders() if self._are_rows_due else ():
            from lore_ls.workspace.rows import sync_rows

            sync_rows(catalogue, self._roots, folder, self._all, listing.files)
        self._are_rows_due = False

    def read_now(self, catalogue: Catalogue, folder: NoteFolder, names: Collection[str]) -> None:
        from lore_ls.index import intake

        intake.read_files(catalogue, folder, names)
        for name in names:
            self.unread.get(folder, {}).pop(name, None)
        if not self.unread.get(folder):
            self.unread.pop(folder, None)
            self.peeked.pop(folder, None)

    def _sweep(self, catalogue: Catalogue, folder: NoteFolder) -> list[str]:
        if is_sealed(catalogue.connection, str(folder.folder)):
            return []
        # Imported here, so that a hook does not pay for it while nothing changes.
        from lore_ls.index import intake

        first = [] if folder.folder in self._stamps else intake.first_names(catalogue, folder)
        if names := first or intake.sweep(catalogue, folder, self.unread.get(folder, {})):
            self._unsealed.add(folder)
        return names

    def _is_due(self) -> bool:
        return self._swept is None or time.monotonic() - self._swept > _SWEEP_SECONDS

    def _set_bases(self, bases: Iterable[RepoPath]) -> None:
        self._bases = set(bases)
        self._all = self._roots.note_folders(self._bases)
