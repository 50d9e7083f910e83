"""The commits between a note's own and HEAD, as `anchor.trail` reads them."""

from collections.abc import Callable, Collection
from functools import cache, cached_property, partial
from typing import Literal

from lore_ls.disk.files import CommitFiles, DiskFiles, SourceCache
from lore_ls.git.commands import Git
from lore_ls.index.history_cache import HistoryCache
from lore_ls.text.paths import RepoPath

# Only the latest commits are looked at, and of those only the latest that change a note's file are read.
MAX_COMMITS = 2000
MAX_VERSIONS = 200
# A line of more commits than this is not stored. Each note may start at a commit of its own.
_MOST_STORED_COMMITS = 200
# Asking git about this many paths costs less than listing the files of a small commit.
_PATHS_ASKED_SINGLY = 16

FilesAt = Callable[[str], CommitFiles]


class StepFiles(CommitFiles):
    """The files of a commit in a note's history. Most are asked about a few paths, so they are not listed for that."""

    def kind(self, path: RepoPath) -> Literal["file", "folder"] | None:
        if path not in self._kinds and len(self._kinds) < _PATHS_ASKED_SINGLY:
            self._kinds[path] = self._git.kind_at(self.commit, path)
        return self._kinds[path] if path in self._kinds else super().kind(path)

    @cached_property
    def _kinds(self) -> dict[RepoPath, Literal["file", "folder"] | None]:
        return {}


class HistoryFiles(StepFiles):
    """A commit that is compared with today's files."""

    def __init__(
        self,
        git: Git,
        commit: str,
        sources: SourceCache,
        today: DiskFiles,
        unsaved: Collection[RepoPath],
        stored: HistoryCache,
    ) -> None:
        super().__init__(git, commit, sources, today, ())
        self._in_buffers, self._stored = unsaved, stored

    def changed(self) -> Collection[RepoPath]:
        return self._changed_or_unsaved

    def _read(self, path: RepoPath) -> bytes | None:
        # An anchor's blob id is that of a text in a checkout, so it takes no process to learn that no filter applies.
        return self._git.read_file(self.commit, path, partial(self._stored.is_anchored_on, path))

    @cached_property
    def _changed_or_unsaved(self) -> set[RepoPath]:
        return self._stored.load_changed(self, lambda: self._changed).union(self._in_buffers)


class _Compared(StepFiles):
    later: CommitFiles

    def changed(self) -> Collection[RepoPath]:
        return self._differing

    @cached_property
    def _differing(self) -> set[RepoPath]:
        return {path for path in (*self.paths(), *self.later.paths()) if self.blob(path) != self.later.blob(path)}


class Descent:
    """One line of commits from `start` to HEAD. Through a merge it takes the first parent that comes from `start`."""

    def __init__(
        self, git: Git, start: str, sources: SourceCache, today: DiskFiles, files_at: FilesAt, stored: HistoryCache
    ) -> None:
        self._git, self._sources, self._today, self._files_at = git, sources, today, files_at
        self.commits = _load_line(git, start, stored)
        """Oldest first. Empty unless HEAD comes from `start`."""
        self._positions = {commit: position for position, commit in enumerate(self.commits)}
        self._changing = cache(lambda path: git.commits_changing(self.commits, path)[-MAX_VERSIONS:])
        self.compare = cache(self._compare)

    def list_changes(self, path: RepoPath, since: CommitFiles) -> list[tuple[CommitFiles, CommitFiles]]:
        positions = [self._positions[commit] for commit in self._changing(path)]
        later = [position for position in positions if position > self._positions.get(since.commit, 0)]
        return [(self._files_at(self.commits[one - 1]), self._files_at(self.commits[one])) for one in later]

    def is_one_jump(self, path: RepoPath, start: CommitFiles) -> bool:
        """Whether all code has changed in the last commit alone, so that following it would show nothing new."""
        if self._changing(path) != self.commits[-1:]:
            return False
        before, head = map(self._files_at, self.commits[-2:])
        return not head.changed() and not self.compare(start, before).changed()

    def _compare(self, past: CommitFiles, later: CommitFiles) -> CommitFiles:
        compared = _Compared(self._git, past.commit, self._sources, self._today, ())
        compared.later = later
        return compared


def _load_line(git: Git, start: str, stored: HistoryCache) -> list[str]:
    if (known := stored.load("descent", start)) is not None:
        return list(known)
    if len(commits := git.line_of_descent(start, MAX_COMMITS)) <= _MOST_STORED_COMMITS:
        stored.store(commits, "descent", start)
    return commits
