"""Making a listing: git says which files count, and a walk finds every folder where a new one could appear."""

import os
import time
from collections.abc import Collection
from contextlib import closing, suppress

from lore_ls.disk.files import SKIPPED_FOLDERS, DiskFiles, RecentSources, is_code
from lore_ls.disk.listing import Listing, StatKeys
from lore_ls.disk.roots import LORE, Roots
from lore_ls.disk.stat_keys import stat_key_of
from lore_ls.git.commands import Git
from lore_ls.text.paths import ROOT, Paths, RepoPath, join, lineage, parent

# Outside git no ignore file says what is the user's own, so the walk stops somewhere.
_MAX_WALKED_FILES = 50_000
_RULES = ".gitignore"


class _Walk:
    def __init__(self, top: str) -> None:
        self.top = top
        self.folders: list[RepoPath] = []
        self.files: set[RepoPath] = set()
        self.links: set[RepoPath] = set()
        self.passed: set[RepoPath] = set()
        """The folders that were not entered."""

    def enter(self, folder: RepoPath, unless_it_has: str | None) -> list[RepoPath]:
        """Returns its subfolders."""
        entries = []
        with suppress(OSError), os.scandir(f"{self.top}/{folder}") as found:
            entries = list(found)
        if folder != ROOT and any(entry.name == unless_it_has for entry in entries):
            return []
        self.passed.discard(folder)
        self.folders.append(folder)
        inner = []
        for entry in entries:
            path = join(folder, RepoPath(entry.name))
            if entry.is_symlink():
                self.links.add(path)
            elif entry.is_dir():
                inner.append(path)
            elif entry.is_file():
                self.files.add(path)
        self.passed.update(inner)
        return sorted(path for path in inner if path.rpartition("/")[2] not in (LORE, ".git"))


def scan(roots: Roots) -> Listing:
    with closing(Git(roots.top if roots.checkout else None)) as git:
        return _scan(roots, git)


def _scan(roots: Roots, git: Git) -> Listing:
    begun, walk, checkout = time.time_ns(), _Walk(str(roots.top)), roots.checkout
    disk = DiskFiles(roots.top, lambda: Paths([]), RecentSources())
    listed = git.list_files()
    is_by_git = listed is not None
    if listed is None:
        _walk_plainly(walk)
        listed = [path for path in walk.files | walk.links if not path.endswith(".DS_Store")]
    else:
        _walk_as_git(walk, git, _holders(listed))
    files = sorted(path for path in set(listed) if is_code(path) and (path in walk.files or disk.kind(path) == "file"))
    rules = (path for folder in walk.folders if (path := join(folder, RepoPath(_RULES))) in walk.files)
    state = [*checkout.state_files(), *git.user_config_files()] if checkout else []
    edge = checkout.shallow_boundary() if checkout else []
    head = git.head
    if checkout and not is_by_git:
        # Nothing shows when git can be asked again, so such a listing is never taken over.
        state_stat_keys: StatKeys = {str(checkout.git_folder): None}
    else:
        state_stat_keys = {str(file): stat_key_of(file, begun) for file in state}
    return Listing(
        lambda: files,
        folders={folder: stat_key_of(roots.top / folder, begun) for folder in walk.folders},
        bare=set(walk.folders) - _holders(files),
        outside=walk.passed | walk.links,
        bases=[parent(path) for path in walk.passed | walk.links if path.rpartition("/")[2] == LORE],
        rules={path: stat_key_of(roots.top / path, begun) for path in rules},
        git_state=state_stat_keys,
        head=head,
        history=f"{head}:{len(edge)}:{''.join(edge[:1])}",
    )


def _holders(files: Collection[RepoPath]) -> set[RepoPath]:
    return {folder for inner in set(map(parent, files)) for folder in lineage(inner)}


def _walk_as_git(walk: _Walk, git: Git, holders: set[RepoPath]) -> None:
    """Git lists no folder that is empty, or holds only ignored files, so it is asked about each of the others."""
    wanted = [ROOT]
    while wanted:
        doubtful: list[RepoPath] = []
        while wanted:
            folder = wanted.pop()
            for inner in walk.enter(folder, None if folder in holders else ".git"):
                (wanted if inner in holders else doubtful).append(inner)
        wanted = list(set(doubtful) - git.find_ignored(doubtful))


def _walk_plainly(walk: _Walk) -> None:
    wanted = [ROOT]
    while wanted and len(walk.files) < _MAX_WALKED_FILES:
        inner = walk.enter(wanted.pop(), "pyvenv.cfg")
        wanted += [path for path in reversed(inner) if path.rpartition("/")[2] not in SKIPPED_FOLDERS]
