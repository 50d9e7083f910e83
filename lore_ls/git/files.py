"""Lists the files of a checkout, its index and a commit, and those that differ between them."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from lore_ls.git.objects import FILE_MODE, SUBMODULE_MODE, GitObjects
from lore_ls.git.process import fit_one_command, split_among_commands, split_fields
from lore_ls.text.paths import RepoPath

# Notes may outnumber all other files, so commands about code exclude them.
NOTES = ".lore"
_WITHOUT_NOTES = (".", f":(exclude,glob)**/{NOTES}/**")


class Entry(NamedTuple):
    """A file, symlink or submodule in a commit or in the index."""

    mode: str
    id: str

    @property
    def is_submodule(self) -> bool:
        return self.mode == SUBMODULE_MODE


class Flags(NamedTuple):
    """The paths in the index that are not ordinary files which git watches."""

    submodules: set[RepoPath]
    unmerged: set[RepoPath]
    omitted: set[RepoPath]
    """The files that a sparse checkout leaves out."""
    unwatched: set[RepoPath]
    """The other files that git takes to be unchanged without looking."""


class GitFiles(GitObjects):
    def list_files(self) -> list[RepoPath] | None:
        """Returns the tracked files, deleted ones too, and the untracked ones, without notes. None if git fails."""
        tracked = self.run("ls-files", "-z", "--", *_WITHOUT_NOTES)
        listed = None if tracked is None else split_fields(tracked) + self.untracked
        return None if self.has_failed else listed

    @cached_property
    def flags(self) -> Flags:
        flags, is_sparse = Flags(set(), set(), set(), set()), self._checkout and self._checkout.is_sparse()
        for row in split_fields(self.run("ls-files", "-z", "--stage", "-v")):
            if row.startswith(f"H {FILE_MODE}"):
                continue
            metadata, _, name = row.partition("\t")
            (tag, mode, _, stage), path = metadata.split(), RepoPath(name)
            if stage != "0":
                flags.unmerged.add(path)
            elif tag in "Ss" and is_sparse and not os.path.lexists(f"{self._root}/{path}"):
                flags.omitted.add(path)
            elif mode == SUBMODULE_MODE:
                flags.submodules.add(path)
            elif tag != "H":
                flags.unwatched.add(path)
        return flags

    @cached_property
    def untracked(self) -> list[RepoPath]:
        """The untracked files that are not ignored. Nested repositories, which have their own notes, are left out."""
        listed = split_fields(self.run("ls-files", "-z", "--others", "--exclude-standard", f"--exclude={NOTES}"))
        return [path for path in listed if not path.endswith("/")]

    def inner_repositories(self) -> list[RepoPath]:
        """Returns the submodules, and the nested clones that are not ignored."""
        rows = split_fields(self.run("ls-files", "-z", "--stage", "--others", "--exclude-standard"))
        inner = (row for row in rows if row.startswith(f"{SUBMODULE_MODE} ") or row.endswith("/"))
        return [RepoPath(row.split("\t", 1)[-1]) for row in inner]

    def find_ignored(self, folders: Collection[RepoPath]) -> set[RepoPath]:
        # `./` keeps a name that starts with a colon from being read as a pattern.
        asked = b"".join(os.fsencode(f"./{folder}\0") for folder in folders)
        found = self.run("check-ignore", "-z", "--stdin", "--no-index", stdin=asked) if folders else None
        return {RepoPath(folder.removeprefix("./")) for folder in split_fields(found)}

    def files_at(self, commit: str, with_notes: bool = False) -> dict[RepoPath, Entry]:
        """Returns all that a commit holds but folders. Skipping the root's notes may save most of the work."""
        tops = [] if with_notes else split_fields(self.run("ls-tree", "-z", "--name-only", commit, commit=commit))
        can_skip_notes = NOTES in tops and len(tops) > 1 and fit_one_command(tops)
        only = [f"./{name}" for name in tops if name != NOTES] if can_skip_notes else []
        return _parse_entries(split_fields(self.run("ls-tree", "-rz", commit, "--", *only, commit=commit)))

    def note_files_at(self, commit: str) -> dict[RepoPath, Entry]:
        """Returns what a commit holds in the folders for notes."""
        listed = split_fields(self.run("ls-tree", "-rz", commit, "--", commit=commit))
        return _parse_entries([row for row in listed if f"{NOTES}/" in row])

    def changed_since(self, commit: str, unless: Callable[[RepoPath, str], bool] | None = None) -> list[RepoPath]:
        """Returns the tracked files that differ from the commit. `git diff` would rewrite the index to tell.

        For a file that git has not compared, `unless(path, blob id in the commit)` may say sooner that it is the same.
        """
        options = ("-z", "--raw", "--no-renames", "--ignore-submodules=untracked")
        fields = split_fields(self.run("diff-index", *options, commit, "--", *_WITHOUT_NOTES, commit=commit))
        changed, doubtful = [], {}
        for metadata, path in zip(fields[::2], fields[1::2], strict=True):
            _, mode, old, new, status = metadata.split()
            if not new.strip("0") and status == "M" and mode.startswith(FILE_MODE):
                doubtful[path] = old
            elif old != new or mode == SUBMODULE_MODE or not new.strip("0"):
                changed.append(path)
        if unwatched := self.flags.unwatched.difference(changed):
            then = self.files_at(commit)
            doubtful |= {path: then[path].id for path in unwatched if path in then and NOTES not in path.split("/")}
        return changed + self._find_differing(doubtful, unless)

    def _find_differing(
        self, blobs: dict[RepoPath, str], unless: Callable[[RepoPath, str], bool] | None
    ) -> list[RepoPath]:
        """Returns the files that git would not store as these blobs, once it has converted and filtered them."""
        blobs = {path: old for path, old in blobs.items() if not (unless and unless(path, old))}
        paths = list(filter(self._is_plain_file, blobs))
        same = set()
        for some in split_among_commands(paths):
            ids = self.run_for_text("hash-object", "--", *some).split()
            same |= {path for path, id in zip(some, ids, strict=False) if id == blobs[path]}
        return [path for path in blobs if path not in same]

    def _is_plain_file(self, path: RepoPath) -> bool:
        """Git fails when it is asked about a file that it cannot read, or that lies behind a symlink."""
        file = os.path.normpath(f"{self._root}/{path}")
        return os.path.isfile(file) and os.access(file, os.R_OK) and os.path.realpath(file) == file

    def find_untracked_since(self, commit: str) -> set[RepoPath]:
        """Returns the commit's files that are still on disk, but that git no longer tracks and ignores."""
        options = ("--cached", "-z", "--name-only", "--no-renames", "--diff-filter=D")
        dropped = split_fields(self.run("diff-index", *options, commit, "--", commit=commit))
        return self.find_ignored(list(filter(self._is_plain_file, dropped)))

    def find_files_containing(self, text: str) -> list[RepoPath] | None:
        """Returns None if git fails."""
        found = self.run("grep", "-zlIF", "--untracked", "-e", text, "--", *_WITHOUT_NOTES)
        return None if found is None else split_fields(found)


def _parse_entries(listed: Sequence[str]) -> dict[RepoPath, Entry]:
    rows = (row.split("\t", 1) for row in listed)
    return {RepoPath(path): Entry(*metadata.split()[::2]) for metadata, path in rows}
