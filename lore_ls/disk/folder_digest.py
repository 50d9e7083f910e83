"""A folder's digest: the sum of its files' stats, which changes when any file does. Hooks import this module first."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import attrgetter

_STAT_FIELDS = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size")
# The size of a directory with about 1,000 notes. From there on, their stats take longer than starting a process.
_LARGE_FOLDER_BYTES = 50_000
# The size at about 20,000 notes, which one process can stat while a hook starts. Each process lists the whole folder.
_SHARE_BYTES = 1_500_000
_MOST_PROCESSES = 8

_pipes: dict[str, int] = {}
"""The pipe on which each folder's `start_digest` processes write their partial sums."""


def compute_digest(stats: Iterable[os.stat_result]) -> int:
    """Sums the stats. Their order does not matter, and the digests of parts add up to that of the whole."""
    # Unlike that of text, the hash of numbers is the same in every process.
    return sum(map(hash, map(_STAT_FIELDS, stats)))


def has_digest(folder: str, expected: int) -> bool:
    """Returns whether the folder's entries have this digest now."""
    if (read_end := _pipes.pop(folder, None)) is not None:
        with open(read_end, "rb") as pipe:
            if (parts := pipe.read().split()) and sum(map(int, parts)) == expected:
                return True
    return read_digest(folder) == expected


def read_digest(folder: str) -> int | None:
    """Returns the digest of the folder's entries, or None if they cannot be read."""
    try:
        if os.name == "nt":
            # Windows gives the stats with the names, and opens a file for each `lstat`.
            with os.scandir(folder) as entries:
                return compute_digest(entry.stat(follow_symlinks=False) for entry in entries)
        with lstat_within(folder) as lstat:
            return compute_digest(map(lstat, os.listdir(folder)))
    except OSError:
        return None


def start_digest(folder: str) -> None:
    """Forks processes that sum a large folder for `has_digest`. The caller must have no threads, and end soon."""
    if sys.platform != "linux":
        return
    if (size := os.stat(folder).st_size) < _LARGE_FOLDER_BYTES:
        return
    read_end, write_end = os.pipe()
    shares = min(1 + size // _SHARE_BYTES, len(os.sched_getaffinity(0)), _MOST_PROCESSES)
    for share in range(shares):
        if os.fork() == 0:
            try:
                # An agent waits until the hook's output is closed.
                os.closerange(0, 3)
                os.chdir(folder)
                os.write(write_end, b"%d " % compute_digest(map(os.lstat, os.listdir(b".")[share::shares])))
                # The reader need not wait for the exit, which takes a while.
                os.close(write_end)
            finally:
                os._exit(0)
    os.close(write_end)
    _pipes[folder] = read_end


@contextmanager
def lstat_within(folder: str) -> Iterator[Callable[[str], os.stat_result]]:
    """Yields an `lstat` for paths relative to the folder, so that the kernel looks the folder up only once."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | getattr(os, "O_DIRECTORY", 0))
    except OSError:
        # The folder may be missing, and Windows cannot open one.
        yield lambda path: os.lstat(os.path.join(folder, path))
        return
    try:
        yield partial(os.lstat, dir_fd=descriptor)
    finally:
        os.close(descriptor)
