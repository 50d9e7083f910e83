"""Builds a `Listing`: git says which files count, and a walk finds every folder where a new one could appear."""

import os
import time
from contextlib import closing, suppress

from lore_ls import settings
from lore_ls.disk.decoding import read_encoding
from lore_ls.disk.files import SKIPPED_FOLDERS, DiskFiles, SourceCache, is_annotatable
from lore_ls.disk.listing import Listing, StatKeys
from lore_ls.disk.real_names import RealNames
from lore_ls.disk.roots import LORE, Roots
from lore_ls.disk.stat_keys import stat_key_of
from lore_ls.git.commands import Git
from lore_ls.text.hashes import hash_repr
from lore_ls.text.paths import ROOT, Paths, RepoPath, basename, compose, folders_above, join, parent

# Outside git there is no ignore file to keep a walk short, so it stops at this many files.
_MAX_WALKED_FILES = 50_000
_IGNORE_FILE = ".gitignore"


class _Walk:
    def __init__(self, top: str) -> None:
        self.top = top
        self.folders: list[RepoPath] = []
        self.files: set[RepoPath] = set()
        self.symlinks: set[RepoPath] = set()
        self.skipped: set[RepoPath] = set()
        """The folders that were seen and not entered."""

    def enter(self, folder: RepoPath, unless_it_has: str | None) -> list[RepoPath]:
        """Records the folder's entries and returns its subfolders. Skips it if it has an entry `unless_it_has`."""
        entries = []
        with suppress(OSError), os.scandir(f"{self.top}/{folder}") as found:
            entries = list(found)
        if folder != ROOT and any(entry.name == unless_it_has for entry in entries):
            return []
        self.skipped.discard(folder)
        self.folders.append(folder)
        inner, names = [], RealNames()
        for entry in entries:
            name = entry.name if compose(entry.name) == entry.name else names.find(f"{self.top}/{folder}", entry.name)
            path = join(folder, RepoPath(name))
            if entry.is_symlink():
                self.symlinks.add(path)
            elif entry.is_dir():
                inner.append(path)
            elif entry.is_file():
                self.files.add(path)
        self.skipped.update(inner)
        return sorted(path for path in inner if basename(path) not in (LORE, ".git"))


def scan(roots: Roots) -> Listing:
    with closing(Git(roots.top if roots.checkout else None, roots.checkout)) as git:
        return _scan(roots, git)


def _scan(roots: Roots, git: Git) -> Listing:
    started, walk, checkout = time.time_ns(), _Walk(str(roots.top)), roots.checkout
    disk = DiskFiles(roots.top, lambda: Paths([]), SourceCache())
    listed = git.list_files()
    if listed is None:
        _walk_without_git(walk)
        listed = [*walk.files, *walk.symlinks]
    else:
        _walk_with_git(walk, git, folders_above(listed))
    real = {path if path in walk.files else disk.respell(path) for path in listed}
    files = sorted(path for path in real if is_annotatable(path) and (path in walk.files or disk.kind(path) == "file"))
    ignore_files = (path for folder in walk.folders if (path := join(folder, RepoPath(_IGNORE_FILE))) in walk.files)
    git_files = [*checkout.state_files(), *git.user_config_files()] if checkout else []
    boundary = checkout.shallow_boundary() if checkout else []
    head = git.head
    fetches = [file.stat().st_mtime_ns for file in checkout.fetch_files() if file.exists()] if checkout else []
    omitted = sorted(git.flags.omitted) if checkout and checkout.is_sparse() else []
    if checkout and git.has_failed:
        # Git failed, and no stat will show when it works again, so this listing never counts as current.
        git_state: StatKeys = {str(checkout.git_folder): None}
    else:
        git_state = {str(file): stat_key_of(file, started) for file in git_files}
    encoding = read_encoding(roots.top)
    for file in (settings.repository_file(roots.top), settings.user_file()):
        git_state[str(file)] = stat_key_of(file, started)
    return Listing(
        lambda: files,
        folders={folder: stat_key_of(roots.top / folder, started) for folder in walk.folders},
        empty=set(walk.folders) - folders_above(files),
        excluded=walk.skipped | walk.symlinks,
        bases=[parent(path) for path in walk.skipped | walk.symlinks if basename(path) == LORE],
        ignore_files={path: stat_key_of(roots.top / path, started) for path in ignore_files},
        git_state=git_state,
        head=head,
        history_key=f"{head}:{len(boundary)}:{''.join(boundary[:1])}:{max(fetches, default='')}",
        encoding=encoding,
        omitted_key=hash_repr(omitted, 16) if omitted else "",
        git_failure=git.failures[0].explain() if git.has_failed else None,
    )


def _walk_with_git(walk: _Walk, git: Git, with_files: set[RepoPath]) -> None:
    """Walks the folders that git does not ignore. Git lists only files, so it is asked about folders without any."""
    queue = [ROOT]
    while queue:
        unlisted: list[RepoPath] = []
        while queue:
            folder = queue.pop()
            for inner in walk.enter(folder, None if folder in with_files else ".git"):
                (queue if inner in with_files else unlisted).append(inner)
        queue = list(set(unlisted) - git.find_ignored(unlisted))


def _walk_without_git(walk: _Walk) -> None:
    queue = [ROOT]
    while queue and len(walk.files) < _MAX_WALKED_FILES:
        inner = walk.enter(queue.pop(), "pyvenv.cfg")
        queue += [path for path in reversed(inner) if basename(path) not in SKIPPED_FOLDERS]
