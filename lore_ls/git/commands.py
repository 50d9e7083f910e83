"""Read-only git commands. None writes to the repository or uses the network.

When git fails the result is empty, and `failures` says that it is no answer. See `process`.
"""

import math
import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from lore_ls.git.objects import FILE_MODE, SUBMODULE_MODE, GitObjects
from lore_ls.text.paths import RepoPath

# Notes may outnumber all other files, so commands about code exclude them.
NOTES = ".lore"
_WITHOUT_NOTES = (".", f":(exclude,glob)**/{NOTES}/**")
_MAX_ARGUMENTS = 200
# Windows takes 32,767 for the whole command line.
_MAX_ARGUMENT_CHARACTERS = 24_000


@dataclass(frozen=True)
class Revision:
    """A file as one commit left it."""

    commit: str
    path: RepoPath


@dataclass(frozen=True)
class Rename:
    old: RepoPath
    new: RepoPath
    time: float
    """In seconds since 1970, and infinite if it is not committed yet."""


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


class Git(GitObjects):
    """Runs git in one checkout. Some results are cached, so use an instance for one snapshot and then close it."""

    def merge_base(self, one: str, *others: str) -> str | None:
        """Returns where `one` and a merge of the others part."""
        return one if others == (one,) else self.run_for_text("merge-base", one, *others) or None

    def root_commit(self) -> str | None:
        return self.run_for_text("rev-list", "--max-parents=0", "--first-parent", "HEAD", "--") or None

    def is_usable(self) -> bool:
        return bool(self.run_for_text("rev-parse", "--git-dir"))

    def user_name(self) -> str | None:
        return self.run_for_text("config", "user.name") or None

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

    def user_config_files(self) -> list[Path]:
        """Returns the paths of the user's git configuration and ignore rules, which may not exist."""
        home = Path(os.path.expanduser("~"))
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git")
        rules = self.run_for_text("config", "--path", "core.excludesFile")
        return [home / ".gitconfig", folder / "config", (self._root or home) / rules if rules else folder / "ignore"]

    def files_at(self, commit: str, with_notes: bool = False) -> dict[RepoPath, Entry]:
        """Returns all that a commit holds but folders. Skipping the root's notes may save most of the work."""
        tops = [] if with_notes else split_fields(self.run("ls-tree", "-z", "--name-only", commit, commit=commit))
        can_skip_notes = NOTES in tops and len(tops) > 1 and _fit_one_command(tops)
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
        for some in _split_among_commands(paths):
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

    def find_pushed_parents(self, end: str, remote: str) -> list[str]:
        """Returns the commits that the remote has already, and that a push of `end` adds children to."""
        rows = self.run_for_text("rev-list", "--boundary", end, "--not", f"--remotes={remote}", "--").split()
        return [row[1:] for row in rows if row.startswith("-")]

    def lacks_history(self, paths: Collection[RepoPath], commits: int) -> bool:
        """Returns whether a partial clone lacks a version of the paths, in the latest commits that changed them."""
        named = [f":(literal){path}" for path in paths] if _fit_one_command(paths) else []
        options = ("--objects", "--missing=print", f"--max-count={commits}")
        found = self.run("rev-list", *options, self.head, "--", *named) if self.head else b""
        return found is None or re.search(rb"(?m)^\?", found) is not None

    def find_files_containing(self, text: str) -> list[RepoPath] | None:
        """Returns None if git fails."""
        found = self.run("grep", "-zlIF", "--untracked", "-e", text, "--", *_WITHOUT_NOTES)
        return None if found is None else split_fields(found)

    def revisions(self, folder: RepoPath) -> dict[RepoPath, list[Revision]]:
        """Returns the revisions of each file in the folder since it was added, newest first and following renames."""
        options = ("--format=%H", "-z", "--raw", "--no-abbrev", "--root", "--topo-order", "--find-renames")
        output = self.run("log", *options, self.head, "--", f":(literal){folder}") if self.head else None
        fields = iter(split_fields(output))
        history: dict[RepoPath, list[Revision]] = {}
        # Walking back, maps a path to the file's current path, or to None once it names an earlier, deleted file.
        current_names: dict[RepoPath, RepoPath | None] = {}
        commit = ""
        for field in fields:
            if not field.lstrip().startswith(":"):
                commit = field.strip()
                continue
            status = field.split()[-1]
            old = next(fields)
            new = next(fields) if status[0] in "RC" else old
            name = current_names.get(new, new)
            if name and status != "D":
                history.setdefault(name, []).append(Revision(commit, new))
            if status[0] in "ADR":
                current_names[new] = None
            if status[0] == "R":
                current_names[old] = name
        return history

    def line_of_descent(self, start: str, limit: int) -> list[str]:
        """Returns up to `limit` commits that lead from `start` to HEAD, oldest first, after the one before them."""
        if self.head is None:
            return []
        listed = self.run_for_text("rev-list", "--ancestry-path", "--parents", f"{start}..{self.head}", "--")
        parents = {commit: others for commit, *others in map(str.split, listed.splitlines())}
        line = [self.head] if self.head in parents else []
        while line and line[-1] != start and len(line) <= limit:
            line.append(next(one for one in parents[line[-1]] if one in parents or one == start))
        return line[::-1]

    def commits_changing(self, line: Sequence[str], path: RepoPath) -> list[str]:
        """Returns the commits in which the path differs from the commit before them in `line`."""
        pairs = "".join(f"{commit} {before}\n" for before, commit in pairwise(line)).encode()
        found = self.run("diff-tree", "--stdin", "-r", "--no-renames", "--", f":(literal){path}", stdin=pairs)
        return [row.decode() for row in (found or b"").splitlines() if not row.startswith(b":")]

    def paths_committed_since(self, commit: str) -> set[RepoPath] | None:
        """Returns the paths changed on the way from a commit to HEAD, or None unless first parents join the two."""
        if not (self.head and self.resolve_commit(commit)):
            return None
        line = self.run_for_text(
            "rev-list", "--first-parent", "--parents", f"{commit}...{self.head}", "--"
        ).splitlines()
        pairs = [row.split()[:2] for row in line]
        forks = {commit, self.head, *(pair[-1] for pair in pairs)}.difference(pair[0] for pair in pairs)
        if not pairs or len(forks) != 1:
            return None
        options = ("--stdin", "-r", "-z", "--no-renames", "--name-only", "--no-commit-id")
        found = self.run("diff-tree", *options, stdin="".join(" ".join(pair) + "\n" for pair in pairs).encode())
        return None if found is None else set(split_fields(found))

    def committed_renames(self, commits: int) -> list[Rename]:
        """Returns the renames in the latest `commits` commits, oldest first."""
        options = ("--format=%ct", "-z", "--name-status", "--find-renames", "--topo-order", f"--max-count={commits}")
        return _parse_renames(self.run("log", *options, "HEAD", "--"))[::-1]

    def staged_renames(self) -> list[Rename]:
        output = self.run("diff-index", "--cached", "-z", "--name-status", "--find-renames", "HEAD", "--")
        return _parse_renames(output)


def split_fields(output: bytes | None) -> list[RepoPath]:
    return [RepoPath(field) for field in os.fsdecode(output or b"").split("\0") if field]


def _parse_entries(listed: Sequence[str]) -> dict[RepoPath, Entry]:
    rows = (row.split("\t", 1) for row in listed)
    return {RepoPath(path): Entry(*metadata.split()[::2]) for metadata, path in rows}


def _fit_one_command(paths: Collection[RepoPath]) -> bool:
    return len(paths) <= _MAX_ARGUMENTS and sum(map(len, paths)) <= _MAX_ARGUMENT_CHARACTERS


def _split_among_commands(paths: Sequence[RepoPath]) -> list[Sequence[RepoPath]]:
    if len(paths) < 2 or _fit_one_command(paths):
        return [paths] if paths else []
    middle = len(paths) // 2
    return _split_among_commands(paths[:middle]) + _split_among_commands(paths[middle:])


def _parse_renames(output: bytes | None) -> list[Rename]:
    fields, time, found = iter(split_fields(output)), math.inf, []
    for field in fields:
        if (status := field.strip()).isdecimal():
            time = int(status)
            continue
        old = next(fields)
        new = next(fields) if status[0] in "RC" else old
        if status[0] == "R":
            found.append(Rename(old, new, time))
    return found
