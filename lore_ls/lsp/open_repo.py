"""One repository that is open in the editor.

Three kinds of thread meet here. The event loop calls the public methods of `OpenRepo` and owns its flags. One worker
thread owns the workspace, the trackers and the indexer, and takes edits and requests in the order that they came, so
the loop never waits for it. The watcher's threads only post to the loop.

A repo stays active or inactive (see `is_indexable`). An inactive one is not indexed and shows no notes, but commands
can write to it, and `OpenRepos.regroup` then replaces it. An active one may be indexing, in slices between other jobs:
`run` answers from what is indexed so far, and `run_indexed` waits for the end.

Results are cached until `expire`, which every edit and change on disk calls. Three dirty flags defer work:

- `_are_notes_stale`: the next job checks every note file again.
- `_is_index_stale`: the next job first indexes the notes of the open files, and queues the rest.
- `_is_layout_stale`: the next `watch` lists the folders again.
"""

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
from lore_ls.disk.roots import LORE, Roots, real_path
from lore_ls.lsp.edits import LineEdit, Lines
from lore_ls.lsp.note_tabs import NoteTab
from lore_ls.lsp.tracker import Tracker
from lore_ls.lsp.views import RepoSummary, View, build_summary, explain_note_file, stat_signatures
from lore_ls.lsp.watcher import Watcher
from lore_ls.text.paths import ROOT
from lore_ls.workspace import details, reads
from lore_ls.workspace.reads import FolderLayout
from lore_ls.workspace.records import CallSite
from lore_ls.workspace.workspace import IndexProgress, Workspace

T = TypeVar("T")

# Linux gives a user some tens of thousands of watches, for all programs. The shallowest folders get them.
_MAX_WATCHED_FOLDERS = 10_000
# Git lists no empty folder, so the newest are watched for their first file.
_MAX_NEW_FOLDERS = 50

_FINISHED = IndexProgress("done", 0, 0)

# How long a request may find the thread busy. Shorter slices spend more of their time on starting.
_SLICE_SECONDS = 0.05
# Up to this many notes are indexed at once: that is too quick for a progress bar, and the first answer is complete.
_FEW_NOTES = 200


@dataclass(eq=False)
class OpenDocument:
    uri: str
    file: Path
    version: int
    lines: Lines
    repo: "OpenRepo"
    is_note: bool
    """Whether it is a note's own file, as opposed to source."""
    tab: NoteTab | None = None
    """For a note's own file."""


class OpenRepo:
    def __init__(
        self, roots: Roots, on_disk_change: Callable[["OpenRepo"], None], on_indexing: Callable[["OpenRepo"], None]
    ) -> None:
        self.roots, self.top = replace(roots, root=roots.top), roots.top
        self.is_active = is_indexable(roots)
        self.documents: list[OpenDocument] = []
        self.last_summary = RepoSummary()
        self.layout = FolderLayout((), tuple(roots.note_folders([ROOT])))
        self._thread = ThreadPoolExecutor(1)
        self._trackers: dict[OpenDocument, Tracker] = {}
        self._cache: dict[tuple[str, OpenDocument | None], asyncio.Future[Any]] = {}
        self._is_layout_stale = self._is_index_stale = True
        self._are_notes_stale = False
        self._progress, self._progress_changed = _FINISHED, asyncio.Event()
        self._folder_stats = stat_signatures(self.note_folders)
        self._new_folders: deque[Path] = deque(maxlen=_MAX_NEW_FOLDERS)
        self._on_disk_change, self._on_indexing = on_disk_change, on_indexing
        self._loop = asyncio.get_running_loop()
        self._watcher = Watcher(self._on_watcher_report)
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
            self._cache["view", document] = self.run(lambda _: [self._tracked_view(document)])

    def edit(self, document: OpenDocument, edit: LineEdit) -> None:
        self._track(document, partial(Tracker.edit, lines=document.lines, edit=edit))

    def will_save(self, document: OpenDocument, is_automatic: bool) -> None:
        self._track(document, partial(Tracker.will_save, is_automatic=is_automatic))

    def saved(self, document: OpenDocument) -> None:
        self._are_notes_stale = True
        self._track(document, lambda tracker: tracker.saved(self._trackers.values()))

    def close_document(self, document: OpenDocument) -> None:
        self.documents.remove(document)
        self._queue(document, lambda: self._trackers.pop(document).close())

    def close(self) -> Future[None]:
        """Closes the workspace after the queued jobs, a save above all. A command still under way reopens it."""

        def finish() -> None:
            self._trackers.clear()
            if indexer := vars(self).pop("_indexer", None):
                indexer.stop()
            if workspace := vars(self).pop("_workspace", None):
                workspace.close()

        self._watcher.close()
        return self._thread.submit(finish)

    def expire(self, notes: bool = False) -> None:
        """Drops every cached result, since a note can move between any two files. `notes` sets the dirty flags too."""
        self._cache = {}
        self._are_notes_stale |= notes
        self._is_layout_stale |= notes
        self._is_index_stale |= notes

    def run(self, job: Callable[[Workspace], T]) -> asyncio.Future[T]:
        """Runs a job on the workspace, with the editor's texts as they are at this call. It waits for no indexing."""
        is_index_stale, self._is_index_stale = self._is_index_stale, False
        are_notes_stale, self._are_notes_stale = self._are_notes_stale, False
        # Until its first note is written, a repo tracks no document.
        untracked = [] if self.is_active else [(one.file, one.lines) for one in self.documents]

        def with_buffers() -> T:
            if are_notes_stale:
                self._workspace.expire_notes()
            for file, lines in untracked:
                self._workspace.set_buffer(file, "".join(lines))
            for tracker in self._trackers.values():
                tracker.sync_buffer()
            if is_index_stale and self.is_active:
                self._indexer.begin([document.file for document in self._trackers])
            return job(self._workspace)

        # Shielded, because later jobs count on this one's having run.
        return asyncio.shield(asyncio.wrap_future(self._thread.submit(with_buffers)))

    async def run_indexed(self, job: Callable[[Workspace], T]) -> T:
        """Runs a job once all the notes are indexed, and not only those of the open files."""
        while not (found := await self.run(lambda workspace: [] if workspace.is_indexing else [job(workspace)])):
            async for _ in self.progress():
                pass
        return found[0]

    async def progress(self) -> AsyncIterator[IndexProgress]:
        """Yields the latest progress, for as long as there is indexing under way."""
        while not self._progress.is_finished:
            changed = self._progress_changed
            yield self._progress
            await changed.wait()

    async def view(self, document: OpenDocument) -> View:
        bare = View(self.top, document.file, document.lines)

        def compute(workspace: Workspace) -> View:
            return explain_note_file(workspace, bare) if document.is_note else self._tracked_view(document)

        return await self._compute_once("view", document, compute) if self.is_active else bare

    async def call_sites(self, document: OpenDocument) -> list[CallSite]:
        if not self.is_active or document.is_note:
            return []
        return await self._compute_once("calls", document, lambda ws: details.find_call_sites(ws, document.file))

    async def summarise(self, with_token: bool) -> RepoSummary:
        """Updates and returns `last_summary`, which stays as it is while the repo is being indexed."""

        def compute(workspace: Workspace) -> RepoSummary:
            return self.last_summary if workspace.is_indexing else build_summary(workspace, with_token)

        if self.is_active:
            self.last_summary = await self._compute_once("summary", None, compute)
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

    async def _compute_once(self, kind: str, document: OpenDocument | None, compute: Callable[[Workspace], T]) -> T:
        """Returns a cached or new result. A job that expires while it is queued is skipped, and queued again."""
        self._check_note_folders()
        if is_doubted := self._watcher.may_have_missed():
            self.expire()
        while True:
            cache, key = self._cache, (kind, document)
            if key not in cache:

                def unless_expired(workspace: Workspace, asked: object = cache) -> list[T]:
                    return [compute(workspace)] if asked is self._cache else []

                cache[key] = self.run(unless_expired)
            found: list[T] = await asyncio.shield(cache[key])
            if found:
                if is_doubted:
                    self._watcher.mark_checked()
                return found[0]

    def _tracked_view(self, document: OpenDocument) -> View:
        tracker = self._trackers.get(document)
        return tracker.view() if tracker else View(self.top, document.file, document.lines)

    def _check_note_folders(self) -> None:
        """Stats the note folders, so that a note that any lore-ls has just written shows before the watcher reports."""
        before, self._folder_stats = self._folder_stats, stat_signatures(self.note_folders)
        if before != self._folder_stats:
            self.expire(notes=True)

    def _track(self, document: OpenDocument, step: Callable[[Tracker], None]) -> None:
        self._queue(document, lambda: step(self._trackers[document]))

    def _queue(self, document: OpenDocument, job: Callable[[], None]) -> None:
        """Expires the cache, and queues the job if the document has a tracker."""
        self.expire()
        if self.is_active and not document.is_note:
            self._submit(job)

    def _submit(self, job: Callable[[], None]) -> None:
        self._thread.submit(job).add_done_callback(Future.result)  # which logs a failure

    def _report_progress(self, progress: IndexProgress) -> None:
        """Posts progress from the worker thread, which may outlast the loop."""
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._on_progress, progress)

    def _on_progress(self, progress: IndexProgress) -> None:
        before, self._progress = self._progress, progress
        self._progress_changed.set()
        self._progress_changed = asyncio.Event()
        if progress.is_finished:
            self.expire()
            self._on_disk_change(self)
        elif before.is_finished:
            self._on_indexing(self)

    def _on_watcher_report(self, paths: set[Path]) -> None:
        """Sorts changed paths on the watcher's thread, and posts to the loop if any matters."""
        folders = set(self.note_folders)
        ancestors = {above for folder in folders for above in (folder, *folder.parents)}
        notes = {path for path in paths if path in ancestors or path.parent in folders or LORE in path.parts}
        git = {path for path in paths if path.parent in self._git_folders}
        code = {path for path in paths - git if path.is_relative_to(self.top)}
        if notes or code or not paths or any(path.name == "HEAD" for path in git):
            new = list(islice(_walk_folders(code), _MAX_NEW_FOLDERS)) if self.is_active else []
            self._loop.call_soon_threadsafe(self._disk_changed, bool(notes or not paths), new)

    def _disk_changed(self, in_notes: bool, new_folders: list[Path]) -> None:
        self._new_folders.extend(new_folders)
        self._is_layout_stale = self._is_index_stale = True
        self.expire(in_notes)
        self._on_disk_change(self)

    @cached_property
    def _git_folders(self) -> list[Path]:
        """Git's folders to watch: a switch rewrites HEAD, and a commit or reset its log."""
        checkout = self.roots.checkout
        return [checkout.git_folder, checkout.git_folder / "logs"] if checkout else []

    @cached_property
    def _indexer(self) -> "_Indexer":
        return _Indexer(self._workspace, self._submit, self._report_progress)

    @cached_property
    def _workspace(self) -> Workspace:
        return Workspace(self.roots, PERSON)


class _Indexer:
    """Indexes in slices on the worker thread. Progress is reported only for work that outlasts a slice."""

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
        while not progress.is_finished and _count_left(progress) <= _FEW_NOTES:
            progress = self._workspace.catch_up(seconds=_SLICE_SECONDS)
        if not progress.is_finished and not self._is_queued:
            self._report_and_queue(progress)

    def stop(self) -> None:
        self._is_stopped = True

    def _run_slice(self) -> None:
        progress = _FINISHED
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


def is_indexable(roots: Roots) -> bool:
    """Whether to walk and watch the whole folder. Without a `.lore/`, a plain or home folder may be too vast."""
    is_repository = roots.checkout is not None and roots.top != real_path(Path(os.path.expanduser("~")))
    return is_repository or roots.root != roots.top or roots.has_notes_in(ROOT)


def _walk_folders(paths: Iterable[Path]) -> Iterable[Path]:
    for path in paths:
        if path.name != ".git" and not os.path.islink(path):
            yield from (Path(folder) for folder, _, _ in os.walk(path))


def _count_left(progress: IndexProgress) -> int:
    """Counts the notes still to be placed, which while reading is all of them."""
    return progress.total if progress.stage == "reading" else progress.total - progress.done
