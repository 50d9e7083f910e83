"""Paths inside a repository, spelled one way."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NewType

from lore_ls.errors import LoreError

RepoPath = NewType("RepoPath", str)
"""Relative, with forward slashes, no `..` and no slash at the end. The repository itself is `.`."""

ROOT = RepoPath(".")

_ABSOLUTE = r"/|[A-Za-z]:(/|$)|~/"


class Paths(Collection[RepoPath]):
    """A repository's files, which can also be found by how they end, or by another spelling."""

    def __init__(self, paths: Iterable[RepoPath]) -> None:
        self._paths = dict.fromkeys(paths)
        self._by_ending: dict[int, dict[str, list[RepoPath]]] = {}

    def __contains__(self, path: object) -> bool:
        return path in self._paths

    def __iter__(self) -> Iterator[RepoPath]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def ending_with(self, tail: str) -> list[RepoPath]:
        """Returns the paths that end in these parts: `a/b.py` finds `src/a/b.py`, and not `data/b.py`."""
        parts = tail.split("/")[-2:]
        if len(parts) not in self._by_ending:
            index: dict[str, list[RepoPath]] = {}
            for path in self._paths:
                index.setdefault("/".join(path.split("/")[-len(parts) :]), []).append(path)
            self._by_ending[len(parts)] = index
        alike = self._by_ending[len(parts)].get("/".join(parts), [])
        return [path for path in alike if f"/{path}".endswith(f"/{tail}")]

    def find_namesakes(self, path: RepoPath) -> list[RepoPath]:
        """Returns the files and folders whose paths differ from this one only in case or Unicode form."""
        return [other for other in self._by_fold.get(fold(path), ()) if other != path]

    def list_namesakes(self) -> list[list[RepoPath]]:
        """Returns each group of files or folders whose paths differ only so."""
        return sorted(sorted(group) for group in self._by_fold.values() if len(group) > 1)

    @cached_property
    def _by_fold(self) -> dict[str, list[RepoPath]]:
        index: dict[str, list[RepoPath]] = {}
        for path in self._paths.keys() | folders_above(self._paths):
            index.setdefault(fold(path), []).append(path)
        return index


def as_paths(paths: Collection[RepoPath]) -> Paths:
    """Returns the paths themselves if they are `Paths`, with the tables that those have built."""
    return paths if isinstance(paths, Paths) else Paths(paths)


def fold(name: str) -> str:
    """Returns what two names or paths share if macOS takes them for one."""
    return compose(compose(name).casefold())


def compose(name: str) -> str:
    """Returns the name with each accent and its letter as one character, where Unicode has one."""
    if name.isascii():
        return name
    import unicodedata  # a hook loads this module, and seldom meets such a name

    return unicodedata.normalize("NFC", name)


def repo_path(spelling: str) -> RepoPath:
    """Normalises a typed path, such as `./src/a.py`, `src\\a.py` or `src/`."""
    slashed = spelling.strip().replace("\\", "/")
    parts = [part for part in slashed.split("/") if part not in ("", ".")]
    if re.match(_ABSOLUTE, slashed):
        raise LoreError(f"the path {spelling!r} is absolute; write it relative to the repository, like src/app.py")
    if ".." in parts:
        raise LoreError(f"the path {spelling!r} holds '..'; write it from the repository's root, like src/app.py")
    if os.name == "nt" and ":" in slashed:
        raise LoreError(f"the path {spelling!r} holds a colon, which on Windows names a drive or a stream; remove it")
    if "\0" in slashed:
        raise LoreError(f"the path {spelling!r} holds a NUL character; remove it")
    return RepoPath("/".join(parts) or ".")


def join(folder: RepoPath, path: RepoPath) -> RepoPath:
    if folder == ROOT:
        return path
    return folder if path == ROOT else RepoPath(f"{folder}/{path}")


def parent(path: RepoPath) -> RepoPath:
    return RepoPath(path.rpartition("/")[0] or ".")


def basename(path: str) -> str:
    return path.rpartition("/")[2]


def lineage(path: RepoPath) -> list[RepoPath]:
    """Returns the repository, each folder down to `path`, and `path`: the order in which notes are inherited."""
    parts = [] if path == ROOT else path.split("/")
    return [ROOT, *(RepoPath("/".join(parts[: depth + 1])) for depth in range(len(parts)))]


def folders_above(files: Iterable[RepoPath]) -> set[RepoPath]:
    return {folder for inner in set(map(parent, files)) for folder in lineage(inner)}


def is_within(path: RepoPath, folder: RepoPath) -> bool:
    return folder in (ROOT, path) or path.startswith(f"{folder}/")


def overlaps(path: RepoPath, others: Iterable[RepoPath]) -> bool:
    """Whether `path` is at, under or above any of the others."""
    return any(is_within(path, other) or is_within(other, path) for other in others)


def relative_to(path: RepoPath, folder: RepoPath) -> RepoPath:
    """Returns `path`, which is within `folder`, relative to it."""
    return path if folder == ROOT else RepoPath(path[len(folder) + 1 :] or ".")
