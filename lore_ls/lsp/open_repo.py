"""One repository in the editor. Its workspace runs on a thread of its own, so the event loop never waits for it."""

import asyncio
import os
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from lore_ls.actor import PERSON
from lore_ls.background_embedding import start_embedding
from lore_ls.disk.roots import LORE, Roots, real
from lore_ls.lsp.edits import LineEdit, Lines
from lore_ls.lsp.tracker import Tracker
from lore_ls.lsp.views import RepoSummary, View, stamps, survey
from lore_ls.lsp.watcher import Watcher
from lore_ls.text.paths import ROOT
from lore_ls.workspace import details, reads
from lore_ls.workspace.details import call_sites
from lore_ls.workspace.reads import Folders
from lore_ls.workspace.records import CallSite
from lore_ls.workspace.workspace import IndexProgress, Workspace

T = TypeVar("T")

# Linux gives a user some tens of thousands of watches, for all programs. The shallowest folders get them.
_MAX_WATCHED_FOLDERS = 10_000
# Git lists no empty folder, so the newest are watched for their first file.
_MAX_NEW_FOLDERS = 50

FINISHED = IndexProgress("done", 0, 0)

# How long a request may find the thread busy. Shorter slices spend more of their time on starting.
_SLICE_SECONDS = 0.05
# So few notes are done with sooner than progress could be read, and the first answer is then a complete one.
_FEW_NOTES = 200


@dataclass(eq=False)
class OpenDocument:
    uri: str
    file: Path
    version: int
    lines: Lines
    repo: "OpenRepo"
    is_note: bool
    """A note's own file, as opposed to source."""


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


def has_notes_to_find(roots: Roots) -> bool:
    """Without a `.lore/`, a plain folder or the home folder may be vast, and is neither walked nor watched whole."""
    is_repository = roots.checkout is not None and roots.top != real(Path(os.path.expanduser("~")))
    return is_repository or roots.root != roots.top or roots.has_notes_in(ROOT)


class OpenRepo:
    def __init__(
        self, roots: Roots, on_disk_change: Callable[["OpenRepo"], None], on_indexing: Callable[["OpenRepo"], None]
    ) -> None:
        self.roots, self.top = replace(roots, root=roots.top), roots.top
        self.is_active = has_notes_to_find(roots)
        self.documents: list[OpenDocument] = []
        self.last_summary = RepoSummary()
        self.layout = Folders((), tuple(roots.note_folders([ROOT])))
        self._thread = ThreadPoolExecutor(1)
        self._trackers: dict[OpenDocument, Tracker] = {}
        self._answers: dict[tuple[str, OpenDocument | None], asyncio.Future[Any]] = {}
        self._is_layout_stale = self._is_index_stale = True
        self._are_notes_stale = False
        self._progress, self._progressed = FINISHED, asyncio.Event()
        self._folder_stamps = stamps(self.note_folders)
        self._new_folders: deque[Path] = deque(maxlen=_MAX_NEW_FOLDERS)
        self._on_disk_change, self._on_indexing = on_disk_change, on_indexing
        self._loop = asyncio.get_running_loop()
        self._watcher = Watcher(self._watched)
        if self.is_active:
            start_embedding(self.roots)

    @property
    def note_folders(self) -> list[Path]:
        return [folder.folder for folder in self.layout.note_folders]

    def open(self, document: OpenDocument) -> None:
        def start(lines: Lines) -> None:
            self._workspace.include_notes_for(document.file)
            self._trackers[document] = Tracker(self._workspace, document.file, lines)

        self.documents.append(document)
        self._is_layout_stale = True
        self._queue(document, partial(start, document.lines))
        if self.is_active and not document.is_note:
            # Notes are followed from where they are before the first edit, however soon that comes.
            self._is_index_stale = True
            self._answers["view", document] = self.run(lambda _: [self._tracked_view(document)])

    def edit(self, document: OpenDocument, edit: LineEdit) -> None:
        self._track(document, partial(Tracker.edit, lines=document.lines, edit=edit))

    def will_save(self, document: OpenDocument, is_automatic: bool) -> None:
        self._track(document, partial(Tracker.will_save, is_automatic=is_automatic))

    def saved(self, document: OpenDocument) -> None:
        self._are_notes_stale = True
        self._track(document, Tracker.saved)

    def close_document(self, document: OpenDocument) -> None:
        self.documents.remove(document)
        self._queue(document, lambda: self._trackers.pop(document).close())

    def close(self) -> Future[None]:
        """Done once what was asked of it is, a save above all. A command that is still under way reopens it."""

        def finish() -> None:
            self._trackers.clear()
            if indexer := vars(self).pop("_indexer", None):
                indexer.stop()
            if workspace := vars(self).pop("_workspace", None):
                workspace.close()

        self._watcher.close()
        return self._thread.submit(finish)

    def expire(self, notes: bool = False) -> None:
        """Drops every answer: a note can move between files, so a change to one may show in any other."""
        self._answers = {}
        self._are_notes_stale |= notes
        self._is_layout_stale |= notes
        self._is_index_stale |= notes

    def run(self, job: Callable[[Workspace], T]) -> asyncio.Future[T]:
        """Runs a job on the workspace, with the editor's texts as they are at this call. It waits for no indexing."""
        is_index_stale, self._is_index_stale = self._is_index_stale, False
        are_notes_stale, self._are_notes_stale = self._are_notes_stale, False
        # Until its first note is written, a project follows no document.
        untracked = [] if self.is_active else [(one.file, one.lines) for one in self.documents]

        def with_buffers() -> T:
            if are_notes_stale:
                self._workspace.expire_notes()
            for file, lines in untracked:
                self._workspace.set_buffer(file, "".join(lines))
            for tracker in self._trackers.values():
                tracker.lay()
            if is_index_stale and self.is_active:
                self._indexer.begin([document.file for document in self._trackers])
            return job(self._workspace)

        # Shielded, because later jobs count on this one's having run.
        return asyncio.shield(asyncio.wrap_future(self._thread.submit(with_buffers)))

    async def run_indexed(self, job: Callable[[Workspace], T]) -> T:
        """For a job that needs all the notes, and not only those of the open files."""
        while not (found := await self.run(lambda workspace: [] if workspace.is_indexing else [job(workspace)])):
            async for _ in self.indexing():
                pass
        return found[0]

    async def indexing(self) -> AsyncIterator[IndexProgress]:
        """The latest progress, for as long as there is indexing under way."""
        while not self._progress.is_finished:
            progressed = self._progressed
            yield self._progress
            await progressed.wait()

    async def view(self, document: OpenDocument) -> View:
        bare = View(self.top, document.file, document.lines)

        def compute(workspace: Workspace) -> View:
            if document.is_note:
                return (
                    bare
                    if workspace.is_indexing
                    else replace(bare, details=tuple(details.details(workspace, [str(document.file)])))
                )
            return self._tracked_view(document)

        return await self._answer("view", document, compute) if self.is_active else bare

    async def usages(self, document: OpenDocument) -> list[CallSite]:
        if not self.is_active or document.is_note:
            return []
        return await self._answer("usages", document, lambda workspace: call_sites(workspace, document.file))

    async def survey(self, with_digest: bool) -> RepoSummary:
        """While the project is being indexed, the last one stands."""

        def compute(workspace: Workspace) -> RepoSummary:
            return self.last_summary if workspace.is_indexing else survey(workspace, with_digest)

        if self.is_active:
            self.last_summary = await self._answer("survey", None, compute)
        return self.last_summary

    async def watch(self) -> None:
        """Brings the watched folders up to date."""
        if not self._is_layout_stale:
            return
        self._is_layout_stale = False
        if self.is_active:
            self.layout = await self.run(reads.list_folders)
        folders = {*self.layout.folders[:_MAX_WATCHED_FOLDERS], *self._new_folders, *self._git_folders, self.top}
        for document in self.documents:
            folders.update(folder for folder in document.file.parents if folder.is_relative_to(self.top))
        for folder in self.note_folders if self.is_active else ():
            folders.add(next(filter(os.path.isdir, (folder, *folder.parents)), folder))
        self._watcher.watch(folders, self.top if self.is_active else None)

    async def _answer(self, kind: str, document: OpenDocument | None, compute: Callable[[Workspace], T]) -> T:
        """Computed once for each state of the project. Work that a newer edit has overtaken is skipped."""
        self._notice_own_writes()
        while True:
            answers, key = self._answers, (kind, document)
            if key not in answers:

                def unless_overtaken(workspace: Workspace, asked: object = answers) -> list[T]:
                    return [compute(workspace)] if asked is self._answers else []

                answers[key] = self.run(unless_overtaken)
            found: list[T] = await asyncio.shield(answers[key])
            if found:
                return found[0]

    def _tracked_view(self, document: OpenDocument) -> View:
        tracker = self._trackers.get(document)
        return tracker.view() if tracker else View(self.top, document.file, document.lines)

    def _notice_own_writes(self) -> None:
        """A note that any lore-ls has just written shows at once, without waiting for the watcher."""
        before, self._folder_stamps = self._folder_stamps, stamps(self.note_folders)
        if before != self._folder_stamps:
            self.expire(notes=True)

    def _track(self, document: OpenDocument, step: Callable[[Tracker], None]) -> None:
        self._queue(document, lambda: step(self._trackers[document]))

    def _queue(self, document: OpenDocument, job: Callable[[], None]) -> None:
        self.expire()
        if self.is_active and not document.is_note:
            self._submit(job)

    def _submit(self, job: Callable[[], None]) -> None:
        self._thread.submit(job).add_done_callback(Future.result)  # which logs a failure

    def _report_progress(self, progress: IndexProgress) -> None:
        """On the project's thread, which may outlast the loop."""
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._indexed, progress)

    def _indexed(self, progress: IndexProgress) -> None:
        before, self._progress = self._progress, progress
        self._progressed.set()
        self._progressed = asyncio.Event()
        if progress.is_finished:
            self.expire()
            self._on_disk_change(self)
        elif before.is_finished:
            self._on_indexing(self)

    def _watched(self, paths: set[Path]) -> None:
        """On the watcher's thread."""
        folders = set(self.note_folders)
        leading = {above for folder in folders for above in (folder, *folder.parents)}
        notes = {path for path in paths if path in leading or path.parent in folders or LORE in path.parts}
        git = {path for path in paths if path.parent in self._git_folders}
        code = {path for path in paths - git if path.is_relative_to(self.top)}
        if notes or code or not paths or any(path.name == "HEAD" for path in git):
            new = list(islice(_folders_at(code), _MAX_NEW_FOLDERS)) if self.is_active else []
            self._loop.call_soon_threadsafe(self._disk_changed, bool(notes or not paths), new)

    def _disk_changed(self, in_notes: bool, new_folders: list[Path]) -> None:
        self._new_folders.extend(new_folders)
        self._is_layout_stale = self._is_index_stale = True
        self.expire(in_notes)
        self._on_disk_change(self)

    @cached_property
    def _git_folders(self) -> list[Path]:
        """A switch rewrites HEAD, and a commit or reset its log."""
        checkout = self.roots.checkout
        return [checkout.git_folder, checkout.git_folder / "logs"] if checkout else []

    @cached_property
    def _indexer(self) -> Indexer:
        return Indexer(self._workspace, self._submit, self._report_progress)

    @cached_property
    def _workspace(self) -> Workspace:
        return Workspace(self.roots, PERSON)


def _folders_at(paths: Iterable[Path]) -> Iterable[Path]:
    for path in paths:
        if path.name != ".git" and not os.path.islink(path):
            yield from (Path(folder) for folder, _, _ in os.walk(path))


def _left(progress: IndexProgress) -> int:
    """A note that has been read has yet to be placed."""
    return progress.total if progress.stage == "reading" else progress.total - progress.done
