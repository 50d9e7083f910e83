"""Indexes a repo in slices on its worker thread, between which the editor's requests are answered."""

from collections.abc import Callable, Sequence
from pathlib import Path

from lore_ls.workspace.workspace import IndexProgress, Workspace

FINISHED = IndexProgress("done", 0, 0)

# How long a request may find the thread busy. Shorter slices spend more of their time on starting.
_SLICE_SECONDS = 0.05
# Up to this many notes are indexed at once: that is too quick for a progress bar, and the first answer is complete.
_FEW_NOTES = 200


class Indexer:
    """Progress is reported only for work that outlasts a slice."""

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
        progress = self._workspace.catch_up(first, 0 if self._is_queued else _SLICE_SECONDS)
        while not progress.is_finished and _count_left(progress) <= _FEW_NOTES:
            progress = self._workspace.catch_up(seconds=_SLICE_SECONDS)
        if not progress.is_finished and not self._is_queued:
            self._report_and_queue(progress)

    def stop(self) -> None:
        self._is_stopped = True

    def _run_slice(self) -> None:
        progress = FINISHED
        try:
            if not self._is_stopped:
                progress = self._workspace.catch_up(seconds=_SLICE_SECONDS)
        finally:
            # After a failure, those who wait do the work themselves, and get its error.
            self._report_and_queue(progress)

    def _report_and_queue(self, progress: IndexProgress) -> None:
        self._is_queued = not progress.is_finished
        self._report(progress)
        if self._is_queued:
            self._queue(self._run_slice)


def _count_left(progress: IndexProgress) -> int:
    """Counts the notes still to be placed, which while reading is all of them."""
    return progress.total if progress.stage == "reading" else progress.total - progress.done
