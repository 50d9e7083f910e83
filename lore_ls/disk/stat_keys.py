"""Stat keys: cache keys made of a file's times and size, which show that it is unchanged without reading it."""

import os
import time
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from lore_ls.text.paths import RepoPath

# The stat keys of paths that are not files.
MISSING, FOLDER = "missing", "folder"

_SECOND = 1_000_000_000
# A file can be written twice within one tick of the file system's clock and keep its times, so a stat key counts only
# once the tick is surely over. Whole seconds mark a file system with a coarse clock.
_FINE_TICK = _SECOND // 20
_COARSE_TICK = 2 * _SECOND
_KEY, _KEY_FIELDS = "%d:%d:%d", attrgetter("st_mtime_ns", "st_ctime_ns", "st_size")


class FileState(NamedTuple):
    """A path's stat key and content as one process saw them."""

    path: RepoPath
    stat_key: str | None
    content_id: str | None
    """The file's blob id, or the stat key of a path that is no file. None if the file was not read."""


def stat_key(stat: os.stat_result, read_at: int | None = None) -> str | None:
    """Returns a key that is equal only for equal content, or None for a file so new that its times prove nothing.

    `read_at` is when the content was read, in nanoseconds, if that was before the stat.
    """
    written, now = max(stat.st_mtime_ns, stat.st_ctime_ns), time.time_ns()
    tick = _FINE_TICK if stat.st_mtime_ns % _SECOND else _COARSE_TICK
    if (read_at or now) - tick < written < now + tick:
        return None
    return _KEY % _KEY_FIELDS(stat)


def has_stat_key(lstat: Callable[[str], os.stat_result], path: str, key: str | None) -> bool:
    """Returns whether the path still has a key that `stat_key` gave. It is quicker than making one."""
    try:
        return key == _KEY % _KEY_FIELDS(lstat(path))
    except (OSError, ValueError):
        return key == MISSING


def stat_key_of(path: str | os.PathLike[str], read_at: int | None = None) -> str | None:
    try:
        return stat_key(os.stat(path), read_at)
    except (OSError, ValueError):
        return MISSING


def read_inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None
