"""Indexing a project in slices, between which its thread answers the editor."""

from collections.abc import Callable, Sequence
from pathlib import Path

from lore_ls.workspace.workspace import IndexProgress, Workspace

FINISHED = IndexProgress("done", 0, 0)

# How long a request may find the thread busy. Shorter slices spend more of their time on starting.
_SLICE_SECONDS = 0.05
# So few notes are done with sooner than progress could be read, and the first answer is then a complete one.
_FEW_NOTES = 200


class Indexer:
    """Used only on its project's thread. Progress is reported only for work that outlasts a slice."""

    def __init__(
        self,
        workspace: Workspace,
        queue: Callable[[Callable[[], None]], None],
        report: Callable[[IndexProgress], object],
    ) -> None:
        self._workspace, self._queue, self._report = workspace, queue, report
        self._is_queued = self._is_stopped = False

    def begin(self, first: Sequence[Path]) -> None:
        """Returns once the notes that name these files are ready. The rest may follow."""
        progress = self._workspace.catch_up(first, _SLICE_SECONDS)
        while not progress.is_finished and _left(progress) <= _FEW_NOTES:
            progress = self._workspace.catch_up(seconds=_SLICE_SECONDS)
        if not progress.is_finished and not self._is_queued:
            self._follow(progress)

    def stop(self) -> None:
        self._is_stopped = True

    def _go_on(self) -> None:
        progress = FINISHED
        try:
            if not self._is_stopped:
                progress = self._workspace.catch_up(seconds=_SLICE_SECONDS)
        finally:
            # After a failure, those who wait do the work themselves, and get its error.
            self._follow(progress)

    def _follow(self, progress: IndexProgress) -> None:
        self._is_queued = not progress.is_finished
        self._report(progress)
        if self._is_queued:
            self._queue(self._go_on)


def _left(progress: IndexProgress) -> int:
    """A note that has been read has yet to be placed."""
    return progress.total if progress.stage == "reading" else progress.total - progress.done
