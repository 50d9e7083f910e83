"""Notices changes on disk without the client's help.

There are three back ends, and each is tried when the one before fails: inotify (on Linux), watchfiles and polling.
"""

import logging
import os
import re
import selectors
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

_log = logging.getLogger(__name__)

# Linux pays for each folder of a watched tree, ignored ones too, so there we name the folders. Elsewhere a tree is
# cheap, and on Windows a watch on each folder would keep its parents from being renamed.
_WATCHES_TREES = sys.platform != "linux"
# Changes are reported once there has been none for a step, or after the longest wait.
_STEP_MS = 100
_LONGEST_WAIT_MS = 300
_POLL_SECONDS = 0.4
# In a large repository polling slows down, to stay under this share of one core.
_POLL_LOAD = 0.1
# The temporary files of editors, of interpreters and of our own writes.
_NOISE = re.compile(r"\.#.*|#.*#|.*(~|\.sw[a-px]|\.tmp|\.py[co]|\.log)|4913|__pycache__|\.DS_Store")

_Batches = Iterator[set[str] | None]
"""Sets of changed paths, the first as soon as the watch has begun. None stands for changes that went unrecorded."""


class Watcher:
    """Reports the entries of some folders that change. An empty report means that any may have."""

    def __init__(self, report: Callable[[set[Path]], None]) -> None:
        self._report = report
        self._folders: frozenset[Path] = frozenset()
        self._stop = threading.Event()
        self._is_closed = False

    def watch(self, folders: Iterable[Path], tree: Path | None = None) -> None:
        """Replaces what is watched. `tree` holds many of the folders."""
        wanted = frozenset(filter(os.path.isdir, folders))
        if wanted == self._folders or self._is_closed:
            return
        self._stop.set()
        self._folders, self._stop = wanted, threading.Event()
        inside = {folder for folder in wanted if _WATCHES_TREES and tree and folder.is_relative_to(tree)}
        for group, root in ((inside, tree), (wanted - inside, None)):
            if group:
                threading.Thread(target=self._run, args=(group, root, self._stop), daemon=True).start()

    def close(self) -> None:
        self._is_closed = True
        self._stop.set()

    def _run(self, folders: Collection[Path], tree: Path | None, stop: threading.Event) -> None:
        back_ends = [] if _WATCHES_TREES else [_watch_with_inotify(folders, stop)]
        for batches in (*back_ends, _watch_with_watchfiles(folders, tree, stop)):
            try:
                return self._relay(batches, folders, stop)
            except Exception as error:
                _log.info("cannot watch for changes in this way (%r); trying another", error)
        return self._relay(_watch_by_polling(folders, stop), folders, stop)

    def _relay(self, batches: _Batches, folders: Collection[Path], stop: threading.Event) -> None:
        for number, batch in enumerate(batches):
            paths = {path for path in map(Path, batch or ()) if not _NOISE.fullmatch(path.name)}
            changed = {path for path in paths if path.parent in folders or path in folders}
            if stop.is_set():
                return
            if batch is None or not changed.isdisjoint(folders):
                # A folder that was deleted and made again has lost its watch, so the next `watch` starts anew.
                self._folders = frozenset()
            if changed:
                self._report(changed)
            if batch is None or number == 0:
                # Something may have changed before the watch began.
                self._report(set())


def _watch_with_inotify(folders: Collection[Path], stop: threading.Event) -> _Batches:
    """Sleeps until something changes. watchfiles would wake an idle server at every step."""
    from lore_ls.disk.inotify import Inotify

    with closing(Inotify()) as inotify, selectors.DefaultSelector() as selector:
        inotify.watch(list(map(str, folders)))
        stopped, stopping = os.pipe()
        threading.Thread(target=_close_when, args=(stop, stopping), daemon=True).start()
        with open(stopped, "rb") as pipe:
            for source in (inotify, pipe):
                selector.register(source, selectors.EVENT_READ)
            yield set()
            while selector.select() and not stop.is_set():
                deadline, parts = time.monotonic() + _LONGEST_WAIT_MS / 1000, [inotify.read_paths()]
                while parts[-1] != set() and time.monotonic() < deadline and not stop.wait(_STEP_MS / 1000):
                    parts.append(inotify.read_paths())
                yield None if None in parts else {path for part in parts for path in part or ()}


def _close_when(event: threading.Event, descriptor: int) -> None:
    event.wait()
    os.close(descriptor)


def _watch_with_watchfiles(folders: Collection[Path], tree: Path | None, stop: threading.Event) -> _Batches:
    import watchfiles  # slow to import, and the first hover does not need it

    for changes in watchfiles.watch(
        *([tree] if tree else filter(os.path.isdir, folders)),
        recursive=tree is not None,
        watch_filter=None,
        step=_STEP_MS,
        debounce=_LONGEST_WAIT_MS,
        rust_timeout=_LONGEST_WAIT_MS,
        yield_on_timeout=True,
        stop_event=stop,
        debug=False,
        ignore_permission_denied=False,
    ):
        # Windows and macOS call a folder modified when its entries change, which are reported themselves.
        yield {path for change, path in changes if change != watchfiles.Change.modified or not os.path.isdir(path)}


def _watch_by_polling(folders: Collection[Path], stop: threading.Event) -> _Batches:
    before, pause = _stat_entries(folders), _POLL_SECONDS
    yield set()
    while not stop.wait(pause):
        started = time.monotonic()
        after = _stat_entries(folders)
        pause = max(_POLL_SECONDS, (time.monotonic() - started) / _POLL_LOAD)
        yield {path for path, _ in before ^ after}
        before = after


def _stat_entries(folders: Collection[Path]) -> set[tuple[str, tuple[int, ...]]]:
    found: set[tuple[str, tuple[int, ...]]] = set()
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                status = entry.stat(follow_symlinks=False)
                found.add((entry.path, () if entry.is_dir() else (status.st_mtime_ns, status.st_size, status.st_ino)))
    return found
