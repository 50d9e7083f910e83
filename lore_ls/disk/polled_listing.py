"""Keeps a listing current without events. Saving through a temporary file changes a folder's times, but no name."""

import os

from lore_ls.disk.folder_digest import lstat_within
from lore_ls.disk.listing import Listing
from lore_ls.disk.stat_keys import has_stat_key, stat_key_of
from lore_ls.text.paths import RepoPath


class PolledListing:
    def __init__(self, top: str, listing: Listing, before: "PolledListing | None") -> None:
        """Reads the folders, but for those that have not changed since `before` read them."""
        self._top, self.listing = top, listing
        self._keys = dict(listing.folders)
        self._entries: dict[RepoPath, int | None] = {}
        """A hash of the names that each folder had when it was listed. None if they are not known."""
        self.has_new_times = False
        """Whether the last `is_current` met a folder that had been written."""
        for folder, key in self._keys.items():
            if key and before and before._keys.get(folder) == key and before._entries[folder] is not None:
                entries = before._entries[folder]
            else:
                entries = _hash_entries(f"{top}/{folder}")
            self._entries[folder] = entries if key and key == stat_key_of(f"{top}/{folder}") else None

    def is_current(self) -> bool:
        with lstat_within(self._top) as lstat:
            written = [folder for folder, key in self._keys.items() if not has_stat_key(lstat, folder, key)]
        self.has_new_times = bool(written)
        for folder in written:
            key, entries = stat_key_of(f"{self._top}/{folder}"), _hash_entries(f"{self._top}/{folder}")
            if entries is None or entries != self._entries[folder]:
                return False
            self._keys[folder] = key
        return self.listing.has_same_rules(self._top)


def _hash_entries(folder: str) -> int | None:
    try:
        with os.scandir(folder) as found:
            return hash(
                frozenset(
                    (one.name, one.is_dir(), one.is_file(), one.is_symlink() and os.readlink(one)) for one in found
                )
            )
    except OSError:
        return None
