"""The events that a system has besides inotify, and the digests of note folders that they keep up to date.

These events come through a thread, some tenths of a second after the change. That is soon enough for a note that is
edited by hand, but not for a source file. On macOS and Windows they may also be lost.
"""

import logging
import os
import sys
import threading
import time
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from lore_ls.disk.dnotify import watch_with_dnotify
from lore_ls.disk.folder_digest import read_digest
from lore_ls.disk.inotify import is_local

_log = logging.getLogger(__name__)

# Linux pays for each folder of a watched tree, ignored ones too, so there we name the folders. Elsewhere a tree is
# cheap, and on Windows a watch on each folder would keep its parents from being renamed.
WATCHES_TREES = sys.platform != "linux"
# Events are handed over this often. A shorter time wakes an idle server more.
BATCH_SECONDS = 0.2
# In case an event was lost, files are looked at again after an answer, at most this often.
RECHECK_SECONDS = 10
# A thread that has not taken its events for this long has been held up, or has ended.
_OVERDUE_SECONDS = 0.45
# A command is done by then, and has not paid for a watch.
_START_SECONDS = 0.5


def watch_with_watchfiles(folders: Collection[Path], tree: Path | None, stop: threading.Event) -> Iterator[set[str]]:
    """Yields the changed paths, which may be none, about every `BATCH_SECONDS`. With a tree, all that are in it."""
    import watchfiles  # slow to import, and the first answer does not need it

    milliseconds = int(BATCH_SECONDS * 1000)
    for changes in watchfiles.watch(
        *([tree] if tree else filter(os.path.isdir, folders)),
        recursive=tree is not None,
        watch_filter=None,
        step=milliseconds // 2,
        debounce=milliseconds // 2,
        rust_timeout=milliseconds,
        yield_on_timeout=True,
        stop_event=stop,
        debug=False,
        force_polling=False,
        ignore_permission_denied=False,
    ):
        # Windows and macOS call a folder modified when its entries change, which are reported themselves.
        paths = {path for change, path in changes if change != watchfiles.Change.modified or not os.path.isdir(path)}
        # macOS spells the tree as its disk does, which may be in another case than the editor's.
        yield {str(tree.joinpath(*Path(path).parts[len(tree.parts) :])) for path in paths} if tree else paths


class WatchedDigests:
    """The digests of some note folders in a tree. A thread drops them at an event, and reads them when all is quiet."""

    def __init__(self, tree: Path, folders: Iterable[Path]) -> None:
        self._digests: dict[str, int | None] = {}
        self._heard_at = self._read_at = 0.0
        self._is_recheck_wanted = False
        self._stop = threading.Event()
        threading.Thread(target=self._run, args=(tree, list(folders)), name="note events", daemon=True).start()

    def get(self, folder: str) -> int | None:
        """Returns the digest that the folder had less than half a second ago, or None if that is not known."""
        now = time.monotonic()
        self._is_recheck_wanted |= now - self._read_at > RECHECK_SECONDS
        return self._digests.get(folder) if now - self._heard_at < _OVERDUE_SECONDS else None

    def close(self) -> None:
        self._stop.set()

    def _run(self, tree: Path, folders: list[Path]) -> None:
        if self._stop.wait(_START_SECONDS):
            return
        # No event here tells of a file that lies elsewhere, or that another machine writes.
        inside = (str(one) for one in folders if one.is_relative_to(tree) and os.path.realpath(one) == str(one))
        watched = tuple(filter(is_local, inside))
        if WATCHES_TREES:
            batches = watch_with_watchfiles((), tree, self._stop)
        else:
            batches = watch_with_dnotify(watched, self._stop, BATCH_SECONDS)
        try:
            for batch in batches if watched else ():
                if is_changed := any(path.startswith(watched) for path in batch):
                    self._digests = {}
                self._heard_at = time.monotonic()
                if not is_changed and (self._is_recheck_wanted or not self._digests):
                    self._read_at, self._is_recheck_wanted = self._heard_at, False
                    self._digests = {folder: read_digest(folder) for folder in watched}
        except Exception as error:
            _log.info("cannot watch the note folders (%r), so each file in them is looked at", error)
