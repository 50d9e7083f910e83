"""Chooses which of a repo's folders are watched, and which of the changes in them matter."""

import asyncio
import os
from collections import deque
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

from lore_ls.disk.roots import LORE, Roots
from lore_ls.lsp.views import stat_signatures
from lore_ls.lsp.watcher import Watcher
from lore_ls.text.paths import ROOT
from lore_ls.workspace.reads import FolderLayout

# Linux gives a user some tens of thousands of watches, for all programs. The shallowest folders get them.
_MAX_WATCHED_FOLDERS = 10_000
# Git lists no empty folder, so the newest are watched for their first file.
_MAX_NEW_FOLDERS = 50


class RepoWatch:
    def __init__(self, roots: Roots, is_active: bool, on_change: Callable[[bool], None]) -> None:
        """`on_change` is called on the event loop, with whether a note's file may be among the changes."""
        self._top, self._is_active, self._on_change = roots.top, is_active, on_change
        self.layout = FolderLayout((), tuple(roots.note_folders([ROOT])))
        self.watcher = Watcher(self._sort_report)
        # A switch rewrites HEAD, and a commit or reset its log.
        self._git_folders = [roots.checkout.git_folder, roots.checkout.git_folder / "logs"] if roots.checkout else []
        self._new_folders: deque[Path] = deque(maxlen=_MAX_NEW_FOLDERS)
        self._folder_stats = stat_signatures(self.note_folders)
        self._loop = asyncio.get_running_loop()

    @property
    def note_folders(self) -> list[Path]:
        return [folder.folder for folder in self.layout.note_folders]

    def watch(self, open_files: Iterable[Path]) -> None:
        """Watches the folders of `layout`, and those above the open files."""
        folders = {*self.layout.folders[:_MAX_WATCHED_FOLDERS], *self._new_folders, *self._git_folders, self._top}
        folders.update(folder for file in open_files for folder in file.parents if folder.is_relative_to(self._top))
        for folder in self.note_folders if self._is_active else ():
            folders.add(next(filter(os.path.isdir, (folder, *folder.parents)), folder))
        self.watcher.watch(folders, self._top if self._is_active else None)

    def were_notes_written(self) -> bool:
        """Whether any lore-ls has written a note since the last call, which the watcher may be yet to report."""
        before, self._folder_stats = self._folder_stats, stat_signatures(self.note_folders)
        return before != self._folder_stats

    def _sort_report(self, paths: set[Path]) -> None:
        """Runs on the watcher's thread, and posts to the loop if any of the paths matters."""
        folders = set(self.note_folders)
        ancestors = {above for folder in folders for above in (folder, *folder.parents)}
        notes = {path for path in paths if path in ancestors or path.parent in folders or LORE in path.parts}
        git = {path for path in paths if path.parent in self._git_folders}
        code = {path for path in paths - git if path.is_relative_to(self._top)}
        if notes or code or not paths or any(path.name == "HEAD" for path in git):
            new = list(islice(_walk_folders(code), _MAX_NEW_FOLDERS)) if self._is_active else []
            self._loop.call_soon_threadsafe(self._report, bool(notes or not paths), new)

    def _report(self, in_notes: bool, new_folders: list[Path]) -> None:
        self._new_folders.extend(new_folders)
        self._on_change(in_notes)


def _walk_folders(paths: Iterable[Path]) -> Iterable[Path]:
    for path in paths:
        if path.name != ".git" and not os.path.islink(path):
            yield from (Path(folder) for folder, _, _ in os.walk(path))
