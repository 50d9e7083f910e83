"""The one rule for how a path is spelt on a disk that opens a file by many spellings, as macOS and Windows have.

A file's *real name* is the one that its folder lists. Where git stores accents composed, as it does on a Mac, the real
name is composed too. A path that comes from outside is given its real names, and `DiskFiles` finds a file by no other,
so all other code compares paths as plain text. A name that opens no file stays as it was typed, which keeps `Pay.py`
and `pay.py` apart on a disk that minds case.
"""

import os
import re
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from lore_ls.disk.stat_keys import stat_key_of
from lore_ls.git.checkout import find_checkout
from lore_ls.text.paths import Paths, RepoPath, compose, fold

_CACHED_FOLDERS = 256
_PRECOMPOSES = r"(?im)^\s*precomposeunicode\s*(?:=\s*(\w*))?"


class RealNames:
    """Looks at each folder once, so an instance is valid only while nothing is renamed."""

    def __init__(self) -> None:
        self._listed: dict[str, Paths] = {}
        self._ignores_case: dict[str, bool] = {}
        self._composes: dict[str, bool] = {}

    def find(self, folder: str, name: str) -> str:
        """Returns the real name of what `name` opens in the folder. Ask only about one name that may be missing."""
        if name.isascii() and not self._may_ignore_case(folder, name):
            return name
        if folder not in self._listed:
            key = stat_key_of(folder)
            self._listed[folder] = _list_unchanged(folder, key) if key else _list_names(folder)
        listed = self._listed[folder]
        if name not in listed and os.path.lexists(os.path.join(folder, name)):
            name = next(iter(listed.find_namesakes(RepoPath(name))), name)
        composed = compose(name)
        is_alias = composed not in listed and os.path.lexists(os.path.join(folder, composed))
        return composed if is_alias and self._is_composed_in(folder) else name

    def _may_ignore_case(self, folder: str, name: str) -> bool:
        """Spares a disk that minds case the listing, at the cost of one system call."""
        if (other := name.swapcase()) == name:
            return False
        if folder not in self._ignores_case:
            self._ignores_case[folder] = os.path.lexists(f"{folder.rstrip(os.sep)}{os.sep}{other}")
        return self._ignores_case[folder]

    def _is_composed_in(self, folder: str) -> bool:
        if folder not in self._composes:
            # Note files are known by the names that their folders list.
            self._composes[folder] = ".lore" not in Path(folder).parts and _does_git_compose(folder)
        return self._composes[folder]


def spell_path(path: str, known: str = "") -> str:
    """Gives each part of a normalised absolute path its real name. `known` is a real folder, with its last slash."""
    if not (known and f"{path}{os.sep}".startswith(known)):
        known = os.path.splitdrive(path)[0] + os.sep
    folder, names = path[: len(known)], RealNames()
    for name in filter(None, path[len(known) :].split(os.sep)):
        folder = os.path.join(folder, names.find(folder, name))
    return folder


def is_respelling(one: str, other: str) -> bool:
    """Whether two absolute paths differ only in case or Unicode form, and name the same file on this disk."""
    return one != other and fold(one) == fold(other) and spell_path(one) == spell_path(other)


def _list_names(folder: str) -> Paths:
    try:
        return Paths(map(RepoPath, os.listdir(folder)))
    except (OSError, ValueError):
        return Paths(())


@lru_cache(_CACHED_FOLDERS)
def _list_unchanged(folder: str, stat_key: str) -> Paths:
    return _list_names(folder)


def _does_git_compose(folder: str) -> bool:
    """On a Mac, git turns `core.precomposeUnicode` on in each new repository, unless the user's own file sets it."""
    if (checkout := find_checkout(Path(folder))) is None:
        return False
    values = []
    with suppress(OSError):
        values = re.findall(_PRECOMPOSES, (checkout.common_folder / "config").read_text("utf-8", "replace"))
    return values[-1].lower() not in ("false", "no", "off", "0") if values else sys.platform == "darwin"
