"""The statuses of a folder's files, summed up in one number. A hook imports this first, so it loads little."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import attrgetter

_MARKS = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size")
# That of a folder with some 1,000 notes, whose statuses take longer than starting a process does.
_LARGE_FOLDER_BYTES = 50_000
# That of some 20,000 notes, which one process checks while a hook starts. Each must list the whole folder.
_SHARE_BYTES = 1_500_000
_MOST_PROCESSES = 8

_ahead: dict[str, int] = {}
"""The pipe from each folder's `look_ahead`."""


def digest(statuses: Iterable[os.stat_result]) -> int:
    """The order does not matter, and the digests of parts add up to that of the whole."""
    # Unlike that of text, the hash of numbers is the same in every process.
    return sum(map(hash, map(_MARKS, statuses)))


def has_digest(folder: str, expected: int) -> bool:
    """Whether all that is in the folder has this digest now."""
    if (answer := _ahead.pop(folder, None)) is not None:
        with open(answer, "rb") as pipe:
            if (parts := pipe.read().split()) and sum(map(int, parts)) == expected:
                return True
    try:
        with lstat_within(folder) as status_of:
            return digest(map(status_of, os.listdir(folder))) == expected
    except OSError:
        return False


def start_digest(folder: str) -> None:
    """Has other processes sum up a large folder meanwhile. For a process with no threads that ends soon."""
    if sys.platform != "linux" or (size := os.stat(folder).st_size) < _LARGE_FOLDER_BYTES:
        return
    answer, answering = os.pipe()
    shares = min(1 + size // _SHARE_BYTES, len(os.sched_getaffinity(0)), _MOST_PROCESSES)
    for share in range(shares):
        if os.fork() == 0:
            try:
                # An agent waits until the hook's output is closed.
                os.closerange(0, 3)
                os.chdir(folder)
                os.write(answering, b"%d " % digest(map(os.lstat, os.listdir(b".")[share::shares])))
                # Ending a process takes a while.
                os.close(answering)
            finally:
                os._exit(0)
    os.close(answering)
    _ahead[folder] = answer


@contextmanager
def lstat_within(folder: str) -> Iterator[Callable[[str], os.stat_result]]:
    """An `lstat` for paths that start at the folder, which spares the kernel the way there."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | getattr(os, "O_DIRECTORY", 0))
    except OSError:
        # It may be none, and Windows opens no folder.
        yield lambda path: os.lstat(os.path.join(folder, path))
        return
    try:
        yield partial(os.lstat, dir_fd=descriptor)
    finally:
        os.close(descriptor)
