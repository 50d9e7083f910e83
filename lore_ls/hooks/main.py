"""The entry point of a hook's process. It starts the slowest work before it makes the slow imports."""

import gc
import os
from collections.abc import Sequence
from contextlib import suppress

from lore_ls import deadline
from lore_ls.disk import folder_digest

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def run(arguments: Sequence[str]) -> None:
    # The process ends too soon for garbage collection to pay, unless it has a cache to fill.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    if os.isatty(0):
        os.write(2, b"A coding agent runs this command, with an event on stdin; `lore-ls setup` arranges that.\n")
        return
    # Read first, so that the agent never writes into a closed pipe.
    with open(0, "rb", closefd=False) as stdin:
        data = stdin.read()
    # The agent is answering our own prompt, which needs no notes and is no session.
    if os.environ.get("LORE_MODEL_CALL") == "1":
        return
    deadline.start_clock()
    _start_note_check()
    from lore_ls.hooks.dispatch import dispatch

    dispatch(arguments, data)


def _start_note_check() -> None:
    """Starts to stat the note files, which takes as long as all the rest. Guessing the wrong folder costs only time."""
    with suppress(OSError):
        folder = os.getcwd()
        while not os.path.isdir(notes := os.path.join(folder, ".lore", "notes")) and os.path.dirname(folder) != folder:
            folder = os.path.dirname(folder)
        folder_digest.start_digest(notes)
