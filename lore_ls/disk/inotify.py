"""A binding to Linux's inotify, which queues the changes in watched folders.

The kernel queues an event before the call that caused it returns, so an empty queue proves that nothing has changed.
watchfiles cannot prove that: it hands events over from a thread, some time later.
"""

import ctypes
import os
import struct
import sys
import weakref
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import NamedTuple

_MODIFY, _ATTRIB, _CLOSE_WRITE = 0x2, 0x4, 0x8
_MOVED_FROM, _MOVED_TO, _CREATE, _DELETE = 0x40, 0x80, 0x100, 0x200
_DELETE_SELF, _MOVE_SELF, _UNMOUNT, _OVERFLOW = 0x400, 0x800, 0x2000, 0x4000
_ONLY_FOLDERS, _IS_FOLDER = 0x1000000, 0x40000000
_CREATE_OR_DELETE = _MOVED_FROM | _MOVED_TO | _CREATE | _DELETE
_WANTED = _MODIFY | _ATTRIB | _CLOSE_WRITE | _CREATE_OR_DELETE | _DELETE_SELF | _MOVE_SELF | _ONLY_FOLDERS
_NEEDS_RESCAN = _DELETE_SELF | _MOVE_SELF | _UNMOUNT | _OVERFLOW | _IS_FOLDER
_HEADER = struct.Struct("iIII")
_READ_BYTES = 65_536
_STATFS_LONGS = 32
# All of a user's programs share one limit on watches.
_SHARE_OF_WATCHES = 0.25

# Elsewhere (NFS, FUSE, a virtual machine's shared folder) another kernel may write, and this one queues no event.
_LOCAL_FILE_SYSTEMS = {
    0xEF53: "ext4",
    0x58465342: "xfs",
    0x9123683E: "btrfs",
    0x2FC12FC1: "zfs",
    0xF2F52010: "f2fs",
    0xCA451A4E: "bcachefs",
    0x01021994: "tmpfs",
    0x794C7630: "overlay",
}


class FileEvent(NamedTuple):
    folder: str
    name: str
    is_create_or_delete: bool
    """Whether the name has appeared or gone, which includes a rename."""


class CannotWatch(Exception):
    """There is no inotify, no watch is left, or a folder is not on a local disk."""


class Inotify:
    close: Callable[[], object]
    _libc: ctypes.CDLL

    def __init__(self) -> None:
        if sys.platform != "linux":
            raise CannotWatch
        self._libc = _load_libc()
        self._queue: int = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._queue < 0:
            raise CannotWatch
        self.close = weakref.finalize(self, os.close, self._queue)
        self._folders: dict[int, list[str]] = {}
        self._local_devices: set[int] = set()

    def watch(self, folders: Collection[str]) -> bool:
        """Replaces the watched folders. Returns whether any of them was not watched before."""
        if len(folders) > _SHARE_OF_WATCHES * _read_watch_limit():
            raise CannotWatch
        before, self._folders = self._folders, {}
        for folder in folders:
            try:
                self._require_local(folder)
                self._folders.setdefault(self._add_watch(folder), []).append(folder)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                raise CannotWatch from error
        for watch in before.keys() - self._folders.keys():
            self._libc.inotify_rm_watch(self._queue, watch)
        return any(not set(names) <= set(before.get(watch, ())) for watch, names in self._folders.items())

    def read_events(self) -> set[FileEvent] | None:
        """Returns the events on files since the last read. None if a folder changed too, or events were dropped."""
        found = list(self._parse_queue())
        if any(mask & _NEEDS_RESCAN for _, _, mask in found):
            return None
        named = ((folder, name, mask) for folders, name, mask in found if name for folder in folders)
        return {FileEvent(folder, name, bool(mask & _CREATE_OR_DELETE)) for folder, name, mask in named}

    def read_paths(self) -> set[str] | None:
        """Returns the files and folders that have changed since the last read. None if events were dropped."""
        found = list(self._parse_queue())
        if any(mask & _OVERFLOW for _, _, mask in found):
            return None
        return {os.path.join(one, name) if name else one for folders, name, _ in found for one in folders}

    def fileno(self) -> int:
        return self._queue

    def _parse_queue(self) -> Iterator[tuple[list[str], str, int]]:
        data, start = self._drain(), 0
        while start < len(data):
            watch, mask, _, length = _HEADER.unpack_from(data, start)
            start += _HEADER.size + length
            yield self._folders.get(watch, []), os.fsdecode(data[start - length : start].rstrip(b"\0")), mask

    def _drain(self) -> bytes:
        chunks = []
        try:
            while True:
                chunks.append(os.read(self._queue, _READ_BYTES))
        except BlockingIOError:
            return b"".join(chunks)

    def _add_watch(self, folder: str) -> int:
        watch: int = self._libc.inotify_add_watch(self._queue, os.fsencode(folder), _WANTED)
        if watch < 0:
            raise OSError(ctypes.get_errno(), "cannot watch", folder)
        return watch

    def _require_local(self, folder: str) -> None:
        if (device := os.stat(folder).st_dev) not in self._local_devices:
            if not is_local(folder):
                raise CannotWatch
            self._local_devices.add(device)


def is_local(folder: str) -> bool:
    """Returns whether the folder is on a disk that only this kernel writes. Outside Linux, every disk counts as one."""
    if sys.platform != "linux":
        return True
    statfs = (ctypes.c_long * _STATFS_LONGS)()
    return not _load_libc().statfs(os.fsencode(folder), statfs) and statfs[0] & 0xFFFFFFFF in _LOCAL_FILE_SYSTEMS


@cache
def _load_libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _read_watch_limit() -> int:
    try:
        with open("/proc/sys/fs/inotify/max_user_watches", "rb") as file:
            return int(file.read())
    except (OSError, ValueError) as error:
        raise CannotWatch from error
