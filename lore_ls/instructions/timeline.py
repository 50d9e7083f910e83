"""What happened to a repository's files, from the working files back to before it had any instructions.

The changes that are not committed count as one more commit, `WORKING`. All that lies before the oldest commit that was
read counts as one too, `EARLIER`: the first commit, the edge of a shallow clone, or the base of a change.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from lore_ls.disk.files import DiskFiles
from lore_ls.git.changes import FileChange, list_commits, read_changes
from lore_ls.git.checkout import Checkout
from lore_ls.git.commands import Git
from lore_ls.instructions.names import is_instruction_file
from lore_ls.syntax.source import Source
from lore_ls.text.encoding import decode_source
from lore_ls.text.paths import RepoPath, folders_above

WORKING, EARLIER = "working", "earlier"
MAX_COMMITS = 10_000
"""How far back a reference is followed."""
_COMMITS_AT_ONCE = 1000
_BLOBS_AT_ONCE = 500
_CACHED_SOURCES = 200
# Stands for the id of a working file's content, before its path.
_ON_DISK = "/"

Gap = Literal["shallow", "limit", "failed"]


class Break(NamedTuple):
    """How a reference came to name nothing."""

    commits: tuple[str, ...]
    """Those that removed what it named, the latest first."""
    replacement: str | None = None
    """The text to write in place of `part`."""
    part: tuple[int, int] | None = None
    """The columns, within the reference, of the one name in it that is gone. None for all of it."""


class Timeline:
    def __init__(
        self, git: Git, checkout: Checkout, disk: DiskFiles, stop: str | None, documents: Collection[RepoPath]
    ) -> None:
        """Reads back to the commit `stop`, or else to before the `documents` and their forerunners were written."""
        assert git.head
        self._git, self._checkout, self._disk = git, checkout, disk
        self.committed = {path: entry.id for path, entry in git.files_at(git.head).items()}
        self.gap: Gap | None = None
        """Why it does not reach as far back as it should."""
        self.missing: set[str] = set()
        """The contents that were asked for, and that this clone does not have."""
        self.changes = self._read_working_changes(git.head)
        """The latest first, as in the lists of `by_path`."""
        self._parents = {WORKING: [git.head]}
        self._read_commits(git.head, stop, documents)
        self.order = {commit: index for index, commit in enumerate([*self._parents, EARLIER])}
        self.by_path: dict[RepoPath, list[FileChange]] = defaultdict(list)
        self.by_commit: dict[str, list[FileChange]] = defaultdict(list)
        for change in self.changes:
            self.by_path[change.path].append(change)
            self.by_commit[change.commit].append(change)
        self.source = lru_cache(_CACHED_SOURCES)(self._read_source)

    def leads_to(self, commit: str, later: str) -> bool:
        """Whether `later` is the commit or descends from it."""
        return commit == EARLIER or bool(self._ancestors.get(later, 0) >> self.order[commit] & 1)

    def read(self, id: str | None) -> bytes | None:
        if id is None:
            return None
        if id.startswith(_ON_DISK):
            return self._disk.read(RepoPath(id[1:]))
        data = self._git.read_blob(id) if self._local is None or id in self._local else None
        if data is None:
            self.missing.add(id)
        return data

    def read_many(self, ids: Iterable[str | None]) -> Iterator[tuple[str, bytes]]:
        """Yields each content that this clone has, once."""
        wanted = [id for id in dict.fromkeys(ids) if id]
        for start in range(0, len(wanted), _BLOBS_AT_ONCE):
            some = wanted[start : start + _BLOBS_AT_ONCE]
            stored = [id for id in some if not id.startswith(_ON_DISK) and (self._local is None or id in self._local)]
            found = self._git.read_blobs(stored)
            yield from ((id, data) for id in some if (data := found.get(id) or self.read(id)) is not None)

    def _read_source(self, path: RepoPath, id: str | None) -> Source | None:
        data = self.read(id)
        text = None if data is None else decode_source(data)
        return None if text is None else Source(path, text)

    def _read_working_changes(self, head: str) -> list[FileChange]:
        changed = {*self._git.changed_since(head, unless=self._disk.has_blob), *self._git.untracked}
        # A new spelling that git has not noticed is no rename: a commit will keep the old one.
        real_paths = {path: self._disk.respell(path) for path in sorted(changed - self._git.flags.omitted)}
        return [
            FileChange(WORKING, path, self.committed.get(path), _ON_DISK + real if self._disk.kind(real) else None)
            for path, real in real_paths.items()
        ]

    def _read_commits(self, head: str, stop: str | None, documents: Collection[RepoPath]) -> None:
        listed = list_commits(self._git, head, stop, MAX_COMMITS + 1)
        commits, unborn = list(listed or ())[:MAX_COMMITS], self.committed.keys() & documents
        for start in range(0, len(commits), _COMMITS_AT_ONCE):
            some = commits[start : start + _COMMITS_AT_ONCE]
            if listed is None or (changes := read_changes(self._git, some)) is None:
                self.gap = "failed"
                return
            self.changes += changes
            self._parents |= {commit: listed[commit] for commit in some}
            unborn -= {change.path for change in changes if change.old is None}
            if not (stop or unborn or any(map(is_instruction_file, self._git.files_at(some[-1])))):
                return
        if listed is None or len(listed) > MAX_COMMITS:
            self.gap = "failed" if listed is None else "limit"
        elif not self._parents.keys().isdisjoint(self._checkout.shallow_boundary()):
            self.gap = "shallow"

    @cached_property
    def _ancestors(self) -> dict[str, int]:
        """For each commit, a bit for itself and for each that it descends from."""
        found: dict[str, int] = {}
        for commit, parents in reversed(self._parents.items()):
            found[commit] = 1 << self.order[commit]
            for parent in parents:
                found[commit] |= found.get(parent, 0)
        return found

    @cached_property
    def _local(self) -> set[str] | None:
        return self._git.list_local_objects() if self._checkout.is_partial() else None

    def latest_first(self, commits: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(set(commits), key=self.order.__getitem__))


class DeletedOrAddedFiles:
    """The files that one commit deleted, or those that it added, as the resolver reads files."""

    def __init__(self, timeline: Timeline, blobs: Mapping[RepoPath, str]) -> None:
        self._timeline, self._blobs, self._folders = timeline, blobs, folders_above(blobs)

    def paths(self) -> Collection[RepoPath]:
        return self._blobs

    changed = paths

    def kind(self, path: RepoPath) -> Literal["file", "folder"] | None:
        return "file" if path in self._blobs else "folder" if path in self._folders else None

    def has_files_in(self, path: RepoPath) -> bool:
        return path in self._folders

    def source(self, path: RepoPath) -> Source | None:
        return self._timeline.source(path, self._blobs.get(path))

    def blob(self, path: RepoPath) -> str | None:
        return self._blobs.get(path)

    version = blob
