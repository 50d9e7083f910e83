"""A repo's worker thread, which owns its workspace, its trackers and its indexer.

It takes edits, saves and jobs in the order that they came, so the event loop never waits for it. Indexing goes on in
slices between other jobs: `run` answers from what is indexed so far, and `run_indexed` waits for the end.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Protocol, TypeVar

from lore_ls.actor import PERSON
from lore_ls.disk.roots import Roots
from lore_ls.lsp.edits import LineEdit, Lines
from lore_ls.lsp.indexer import FINISHED, Indexer
from lore_ls.lsp.tracker import Tracker
from lore_ls.workspace.workspace import IndexProgress, Workspace

T = TypeVar("T")


class Document(Protocol):
    file: Path
    lines: Lines


class Worker:
    """Its public methods are for the event loop, except `find_tracker`."""

    def __init__(
        self, roots: Roots, is_active: bool, on_indexing: Callable[[], None], on_indexed: Callable[[], None]
    ) -> None:
        self._roots, self._is_active = roots, is_active
        self._on_indexing, self._on_indexed = on_indexing, on_indexed
        self.are_notes_stale = False
        """Whether the next job checks every note file again."""
        self.is_index_stale = True
        """Whether the next job first indexes the notes of the open files, and queues the rest."""
        self._thread, self._loop = ThreadPoolExecutor(1), asyncio.get_running_loop()
        self._trackers: dict[Document, Tracker] = {}
        self._unsent: dict[Document, list[LineEdit]] = {}
        self._long_jobs = 0
        self._progress, self._progress_changed = FINISHED, asyncio.Event()

    @property
    def has_long_work(self) -> bool:
        return bool(self._long_jobs) or not self._progress.is_finished

    def track(self, document: Document) -> None:
        def start(file: Path, lines: Lines) -> None:
            self._workspace.include_notes_for(file)
            self._trackers[document] = Tracker(self._workspace, file, lines)

        self.is_index_stale = True
        self._queue(partial(start, document.file, document.lines))

    def edit(self, document: Document, edit: LineEdit, may_wait: bool) -> None:
        """An edit that `may_wait` goes with the next job, since the thread would compete with a keystroke's reply."""
        self._unsent.setdefault(document, []).append(edit)
        if not may_wait:
            self._send_edits()

    def will_save(self, document: Document, is_automatic: bool) -> None:
        self._queue(lambda: self._trackers[document].will_save(is_automatic))

    def saved(self, document: Document) -> None:
        self._queue(lambda: self._trackers[document].saved(self._trackers.values()))

    def stop_tracking(self, document: Document) -> None:
        self._queue(lambda: self._trackers.pop(document).close())

    def find_tracker(self, document: Document) -> Tracker | None:
        """Is for a job."""
        return self._trackers.get(document)

    def close(self) -> Future[None]:
        """Closes the workspace after the queued jobs, a save above all. A command still under way reopens it."""

        def finish() -> None:
            self._trackers.clear()
            if indexer := vars(self).pop("_indexer", None):
                indexer.stop()
            if workspace := vars(self).pop("_workspace", None):
                workspace.close()

        return self._thread.submit(finish)

    def run(self, job: Callable[[Workspace], T], untracked: Sequence[Document]) -> asyncio.Future[T]:
        """Runs a job on the workspace, with the texts of the tracked and `untracked` documents as they are now."""
        self._send_edits()
        is_index_stale, self.is_index_stale = self.is_index_stale, False
        are_notes_stale, self.are_notes_stale = self.are_notes_stale, False
        texts = [(one.file, one.lines) for one in untracked]

        def with_buffers() -> T:
            if are_notes_stale:
                self._workspace.expire_notes()
            for file, lines in texts:
                self._workspace.set_buffer(file, "".join(lines))
            for tracker in self._trackers.values():
                tracker.sync_buffer()
            if is_index_stale and self._is_active:
                self._indexer.begin([document.file for document in self._trackers])
            return job(self._workspace)

        # Shielded, because later jobs count on this one's having run.
        return asyncio.shield(asyncio.wrap_future(self._thread.submit(with_buffers)))

    async def run_indexed(self, job: Callable[[Workspace], T], untracked: Sequence[Document]) -> T:
        def unless_indexing(workspace: Workspace) -> list[T]:
            return [] if workspace.is_indexing else [job(workspace)]

        self._long_jobs += 1
        try:
            while not (found := await self.run(unless_indexing, untracked)):
                async for _ in self.progress():
                    pass
        finally:
            self._long_jobs -= 1
        return found[0]

    async def progress(self) -> AsyncIterator[IndexProgress]:
        """Yields the latest progress, for as long as there is indexing under way."""
        while not self._progress.is_finished:
            changed = self._progress_changed
            yield self._progress
            await changed.wait()

    def _queue(self, job: Callable[[], None]) -> None:
        """Queues a job behind every edit so far."""
        self._send_edits()
        self._submit(job)

    def _send_edits(self) -> None:
        def follow(document: Document, lines: Lines, edits: list[LineEdit]) -> None:
            self._trackers[document].catch_up(lines, edits)

        while self._unsent:
            document, edits = self._unsent.popitem()
            self._submit(partial(follow, document, document.lines, edits))

    def _submit(self, job: Callable[[], None]) -> None:
        self._thread.submit(job).add_done_callback(Future.result)  # which logs a failure

    def _report_progress(self, progress: IndexProgress) -> None:
        """Posts progress from the thread, which may outlast the loop."""
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._on_progress, progress)

    def _on_progress(self, progress: IndexProgress) -> None:
        before, self._progress = self._progress, progress
        self._progress_changed.set()
        self._progress_changed = asyncio.Event()
        if progress.is_finished:
            self._on_indexed()
        elif before.is_finished:
            self._on_indexing()

    @cached_property
    def _indexer(self) -> Indexer:
        return Indexer(self._workspace, self._submit, self._report_progress)

    @cached_property
    def _workspace(self) -> Workspace:
        return Workspace(self._roots, PERSON, prunes=True)
