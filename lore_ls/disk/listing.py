"""The list of a repository's files and folders. It is valid until a folder, a `.gitignore` or git's state changes."""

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
        empty: Collection[RepoPath],
        excluded: Collection[RepoPath],
        bases: Collection[RepoPath],
        ignore_files: dict[RepoPath, str | None],
        git_state: StatKeys,
        head: str | None,
        history_key: str,
        encoding: str,
        omitted_key: str,
        git_failure: str | None,
    ) -> None:
        self._load_files = load_files
        self.folders = folders
        """The folders that git does not ignore, with their stat keys."""
        self.empty = set(empty)
        """The folders with none of `files` in or under them."""
        self.excluded = set(excluded)
        """What the scan met and did not enter: ignored folders, other repositories and symlinks."""
        self.bases = set(bases)
        """The folders that hold a `.lore/`."""
        self.ignore_files = ignore_files
        """The stat keys of the `.gitignore` files."""
        self.git_state = git_state
        """The stat keys of git's own files that decide what it lists and which commit is checked out."""
        self.head = head
        self.history_key = history_key
        """A cache key that changes when git may have other history, as after a commit or a deeper fetch."""
        self.encoding = encoding
        """The encoding of the files that are not Unicode. `git_state` covers the files that may set it."""
        self.omitted_key = omitted_key
        """A hash of the paths that a sparse checkout leaves out. Empty if there are none."""
        self.git_failure = git_failure
        """Why git could not list the files, with the fix. Ignored files may then be among them."""

    @cached_property
    def files(self) -> Paths:
        """The files in order, without notes. Most operations never need them, so they are loaded on first use."""
        return Paths(self._load_files())

    def is_current(self, top: str) -> bool:
        return self.has_same_rules(top) and _are_current(self.folders, f"{top}/")

    def has_same_rules(self, top: str) -> bool:
        """Whether git would list the same files, given the same names in the folders."""
        return self.has_same_git_state() and _are_current(self.ignore_files, f"{top}/")

    def has_same_git_state(self) -> bool:
        return _are_current(self.git_state)

    def has_files_in(self, path: RepoPath) -> bool:
        return path in self.folders and path not in self.empty

    def covers(self, path: RepoPath) -> bool:
        """Returns whether every change to the path would show as an event in one of `folders`."""
        if parent(path) in self.folders:
            return path not in self.excluded and (path not in self.empty or path == ROOT)
        return self.excluded.isdisjoint(lineage(path))


def _are_current(stat_keys: StatKeys | dict[RepoPath, str | None], prefix: str = "") -> bool:
    return all(key and key == stat_key_of(prefix + path) for path, key in stat_keys.items())
