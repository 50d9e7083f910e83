"""Which files and folders a repository has. It is kept in the cache for as long as no folder or rule has changed."""

from collections.abc import Callable, Collection
from functools import cached_property

from lore_ls.disk.stat_keys import stat_key_of
from lore_ls.text.paths import ROOT, Paths, RepoPath, lineage, parent

StatKeys = dict[str, str | None]


class Listing:
    def __init__(
        self,
        load_files: Callable[[], list[RepoPath]],
        folders: dict[RepoPath, str | None],
        bare: Collection[RepoPath],
        outside: Collection[RepoPath],
        bases: Collection[RepoPath],
        rules: dict[RepoPath, str | None],
        git_state: StatKeys,
        head: str | None,
        history: str,
    ) -> None:
        self._load_files = load_files
        self.folders = folders
        """Those that git does not ignore, with their stat_keys."""
        self.bare = set(bare)
        """The folders with none of `files` in or under them."""
        self.outside = set(outside)
        """The ignored folders, other repositories and symlinks in them."""
        self.bases = set(bases)
        """The folders that hold a `.lore/`."""
        self.rules = rules
        """The stat_keys of the `.gitignore` files."""
        self.git_state = git_state
        """The stat_keys of git's own files that say what it lists and which commit is checked out."""
        self.head = head
        self.history = history
        """Changes when there may be other history to learn from."""

    @cached_property
    def files(self) -> Paths:
        """The files in order, without notes. Most operations never need them, so they are loaded on first use."""
        return Paths(self._load_files())

    def holds(self, top: str) -> bool:
        stat_keys = {**self.git_state, **{f"{top}/{path}": seen for path, seen in (self.folders | self.rules).items()}}
        return _hold(stat_keys)

    def has_same_git_state(self) -> bool:
        return _hold(self.git_state)

    def is_filled(self, path: RepoPath) -> bool:
        """Whether it is a folder with files in it."""
        return path in self.folders and path not in self.bare

    def covers(self, path: RepoPath) -> bool:
        """Whether any change to what is at the path shows as a change in one of the folders."""
        if parent(path) in self.folders:
            return path not in self.outside and (path not in self.bare or path == ROOT)
        return self.outside.isdisjoint(lineage(path))


def _hold(stat_keys: StatKeys) -> bool:
    return all(seen and seen == stat_key_of(path) for path, seen in stat_keys.items())
