"""Notices changes on disk without the client's help.

Linux has inotify and, if that is used up, dnotify. macOS and Windows have their own events, through watchfiles. Where
these fail, or another machine may write the disk, the watcher polls. In a large repository that is slow to notice a
change, so whoever keeps results asks `may_have_missed` before using them.
"""

import logging
import os
import re
import selectors
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from lore_ls.disk import late_events
from lore_ls.disk.dnotify import watch_with_dnotify
from lore_ls.disk.inotify import CannotWatch, Inotify, is_local
from lore_ls.disk.stat_keys import read_inode, stat_key, stat_key_of
from lore_ls.text.paths import compose

_log = logging.getLogger(__name__)

# Changes are reported once there has been none for a step, or after the longest wait.
_STEP_MS = 100
_LONGEST_WAIT_MS = 300
_POLL_SECONDS = 0.4
# In a large repository the polls of folders and of files slow down, to stay under this share of one core each.
_POLL_LOAD = 0.003
# While polling, results are kept this long. The notes behind them may be half a second older.
_TRUSTED_SECONDS = 0.3
# The look for lost events stays under this share of one core, and leaves what is newer than this to its event.
_RECHECK_LOAD, _UNDER_WAY_NANOSECONDS = 0.01, 1_000_000_000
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
        self._is_closed = self._is_polling = False
        self._checked_at = self._asked_at = time.monotonic()

    def watch(self, folders: Iterable[Path], tree: Path | None = None) -> None:
        """Replaces what is watched. `tree` holds many of the folders."""
        wanted = frozenset(filter(os.path.isdir, folders))
        if wanted == self._folders or self._is_closed:
            return
        self._stop.set()
        self._folders, self._stop, self._is_polling = wanted, threading.Event(), False
        inside = {folder for folder in wanted if late_events.WATCHES_TREES and tree and folder.is_relative_to(tree)}
        for group, root in ((inside, tree), (wanted - inside, None)):
            if group:
                threading.Thread(target=self._run, args=(group, root, self._stop), daemon=True).start()

    def may_have_missed(self) -> bool:
        """Returns whether results that were made since it last said so may be out of date, with no report yet.

        Where events may be lost, the question also has the files looked at now and then, after its answer.
        """
        self._asked_at = time.monotonic()
        if is_doubted := self._is_polling and self._asked_at - self._checked_at > _TRUSTED_SECONDS:
            self._checked_at = self._asked_at
        return is_doubted

    def mark_checked(self) -> None:
        """Starts the time for which results are trusted anew. On a slow disk, it is over before they are made."""
        self._checked_at = time.monotonic()

    def close(self) -> None:
        self._is_closed = True
        self._stop.set()

    def _run(self, folders: Collection[Path], tree: Path | None, stop: threading.Event) -> None:
        back_ends: list[_Batches] = [_watch_with_inotify(folders, stop), _watch_with_dnotify(folders, stop)]
        if late_events.WATCHES_TREES:
            back_ends = [_watch_with_watchfiles(folders, tree, stop, lambda: self._asked_at)]
        for batches in back_ends:
            try:
                return self._relay(batches, folders, stop)
            except Exception as error:
                _log.info("cannot watch for changes in this way (%r); trying another", error)
        self._is_polling |= not stop.is_set()
        return self._relay(_watch_by_looking(folders, _hint_by_polling(list(map(str, folders)), stop)), folders, stop)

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


def _watch_with_watchfiles(
    folders: Collection[Path], tree: Path | None, stop: threading.Event, asked_at: Callable[[], float]
) -> _Batches:
    """Yields the system's events and, now and then after a question, what was written without one."""
    # macOS spells accents as its disk does.
    spellings = {compose(folder): folder for folder in map(str, folders)}
    heard: dict[str, int] = {}
    since, recheck_due = time.time_ns(), time.monotonic() + late_events.RECHECK_SECONDS
    for events in late_events.watch_with_watchfiles(folders, tree, stop):
        now, paths = time.time_ns(), {spellings[path] for path in map(compose, events) if path in spellings}
        for spelled, name in map(os.path.split, events):
            if folder := spellings.get(compose(spelled)):
                paths.add(path := os.path.join(folder, name))
                heard[path] = heard[folder] = now
        if asked_at() > recheck_due:
            started, until = time.thread_time(), now - _UNDER_WAY_NANOSECONDS
            written = (one for folder in spellings.values() for one in _list_write_times(folder))
            paths.update(path for path, at in written if max(since, heard.get(path, 0)) < at <= until)
            since, heard = max(since, until), {path: at for path, at in heard.items() if at > until}
            pause = max(late_events.RECHECK_SECONDS, (time.thread_time() - started) / _RECHECK_LOAD)
            recheck_due = time.monotonic() + pause
        yield paths


def _list_write_times(folder: str) -> Iterator[tuple[str, int]]:
    """Yields when the folder, which a deletion writes, and each of its files was last written."""
    with suppress(OSError), os.scandir(folder) as entries:
        yield folder, os.stat(folder).st_mtime_ns
        for entry in entries:
            if not entry.is_dir():
                status = entry.stat(follow_symlinks=False)
                yield entry.path, max(status.st_mtime_ns, status.st_ctime_ns)


def _watch_with_dnotify(folders: Collection[Path], stop: threading.Event) -> _Batches:
    names = list(filter(os.path.isdir, map(str, folders)))
    if not all(map(is_local, names)):
        raise CannotWatch
    yield from _watch_by_looking(folders, watch_with_dnotify(names, stop, late_events.BATCH_SECONDS))


def _watch_by_looking(folders: Collection[Path], hints: Iterator[set[str]]) -> _Batches:
    """Compares the entries of the folders that each hint names. The first hint says that the hints have begun."""
    next(hints, None)
    known = {folder: _stat_entries(folder) for folder in map(str, folders)}
    yield set()
    for hinted in hints:
        changed: set[str] = set()
        for folder in hinted:
            before, after = known[folder], _stat_entries(folder)
            names = (
                name for name in before.keys() | after.keys() if not before.get(name) or before[name] != after.get(name)
            )
            changed.update(os.path.join(folder, name) for name in names)
            known[folder] = after
        yield changed


def _hint_by_polling(folders: Collection[str], stop: threading.Event) -> Iterator[set[str]]:
    """Yields the folders whose own times have changed, as with each write by lore-ls or git, and more seldom all."""
    keys, pause, all_due = {folder: stat_key_of(folder) for folder in folders}, _POLL_SECONDS, 0.0
    yield set()
    while not stop.wait(pause):
        started = time.thread_time()
        before, keys = keys, {folder: stat_key_of(folder) for folder in folders}
        pause = max(_POLL_SECONDS, (time.thread_time() - started) / _POLL_LOAD)
        if time.monotonic() < all_due:
            yield {folder for folder, key in keys.items() if not key or key != before[folder]}
        else:
            yield set(folders)
            all_due = time.monotonic() + (time.thread_time() - started) / _POLL_LOAD


def _stat_entries(folder: str) -> dict[str, str | None]:
    """Returns each file's stat key and each folder's inode, by name. The empty name is the folder's own."""
    found: dict[str, str | None] = {"": str(read_inode(folder))}
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                found[entry.name] = (
                    str(entry.inode()) if entry.is_dir() else stat_key(entry.stat(follow_symlinks=False))
                )
    return found
