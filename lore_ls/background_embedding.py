"""Embeds records on a background thread, for the servers. The thread ends when done, so an idle server sleeps."""

import atexit
import logging
import threading
from contextlib import closing, suppress
from pathlib import Path

from lore_ls import settings
from lore_ls.actor import SYSTEM
from lore_ls.disk.roots import Roots
from lore_ls.errors import LoreError
from lore_ls.remote.retries import patiently
from lore_ls.workspace.workspace import Workspace

# A server's first answers come before its embedding. It is also the wait between tries for the lock.
_PAUSE_SECONDS = 1.0
# The model's native code must not be running when Python shuts down.
_EXIT_SECONDS = 5

_log = logging.getLogger(__name__)
_threads: dict[Path, threading.Thread] = {}
_exiting = threading.Event()


def start_embedding(roots: Roots) -> None:
    """Starts the repository's thread, unless it is still running or search is by keywords only."""
    with suppress(LoreError):  # a search reports a wrong setting
        if settings.get(settings.SEMANTIC) and not (roots.top in _threads and _threads[roots.top].is_alive()):
            thread = threading.Thread(target=_run, args=[roots], name="embedding", daemon=True)
            thread.start()
            _threads[roots.top] = thread


def _run(roots: Roots) -> None:
    from filelock import FileLock, Timeout

    # Several servers start together, and would all embed the same sessions.
    lock = FileLock(settings.cache_folder() / "embedding.lock", blocking=False)
    try:
        while not _exiting.wait(_PAUSE_SECONDS):
            with suppress(Timeout), lock, closing(Workspace(roots, SYSTEM)) as workspace:
                _embed(workspace)
                return
    except (LoreError, OSError) as error:
        _log.warning("embedding has stopped: %s", error)


def _embed(workspace: Workspace) -> None:
    from lore_ls.workspace.embeddings import count_unembedded, embed, is_loaded, load_model

    # The model takes memory, so a server does not load it only to learn that there is nothing to do.
    if (is_loaded() or count_unembedded(workspace, None)) and (model := load_model()):
        # Loading is not patient, since a search waits for it.
        with patiently(_pause):
            for _ in embed(workspace, model):
                if _exiting.is_set():
                    return


def _pause(seconds: float) -> None:
    if _exiting.wait(seconds):
        raise SystemExit  # ends this thread alone


@atexit.register
def _join_threads() -> None:
    _exiting.set()
    for thread in list(_threads.values()):
        thread.join(_EXIT_SECONDS)
