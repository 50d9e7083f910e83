"""One repository that is open in the editor.

Three kinds of thread meet here. The event loop calls the public methods of `OpenRepo` and owns its flags. One worker
thread owns the workspace, the trackers and the indexer, and takes edits and requests in the order that they came, so
the loop never waits for it. The watcher's threads only post to the loop.

A repo stays active or inactive (see `is_indexable`). An inactive one is not indexed and shows no notes, but commands
can write to it, and `OpenRepos.regroup` then replaces it. An active one may be indexing, in slices between other jobs:
`run` answers from what is indexed so far, and `run_indexed` waits for the end.

`view` is exact. What the editor asks as the user types goes to `current_view`, which for a large file, or while the
worker has long work, is answered on the loop by a `Preview` until the exact view is ready.

Results are cached until `expire`, which every edit and change on disk calls. Three dirty flags defer work:

- `_are_notes_stale`: the next job checks every note file again.
- `_is_index_stale`: the next job first indexes the notes of the open files, and queues the rest.
- `_is_layout_stale`: the next `watch` lists the folders again.
"""

import asyncio
import os
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from lore_ls.actor import PERSON
from lore_ls.background_embedding import start_embedding
from lore_ls.disk.roots import LORE, Roots, real_path
from lore_ls.lsp.edits import LineEdit, Lines
from lore_ls.lsp.indexer import FINISHED, Indexer
from lore_ls.lsp.note_tabs import NoteTab
from lore_ls.lsp.previews import Previews
from lore_ls.lsp.tracker import Tracker
from lore_ls.lsp.views import (
    LARGE_LINES,
    RepoSummary,
    View,
    build_summary,
    explain_note_file,
    stat_signatures,
)
from lore_ls.lsp.watcher import Watcher
from lore_ls.text.paths import ROOT
from lore_ls.workspace import details, reads
from lore_ls.workspace.reads import FolderLayout
from lore_ls.workspace.records import CallSite
from lore_ls.workspace.workspace import IndexProgress, Workspace

if TYPE_CHECKING:
    from lore_ls.lsp.preview import Preview

T = TypeVar("T")
_Key = tuple[str, "OpenDocument | None"]

# Linux gives a user some tens of thousands of watches, for all programs. The shallowest folders get them.
_MAX_WATCHED_FOLDERS = 10_000
# Git lists no empty folder, so the newest are watched for their first file.
_MAX_NEW_FOLDERS = 50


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

    @property
    def is_large(self) -> bool:
        return len(self.lines) >= LARGE_LINES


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
        self._previews: dict[OpenDocument, Previews] = {}
        self._unsent: dict[OpenDocument, list[LineEdit]] = {}
        """The edits that the trackers have yet to follow. The worker would compete with the reply to a keystroke."""
        self._latest: OpenDocument | None = None
        self._long_jobs = 0
        self._cache: dict[_Key, asyncio.Future[Any]] = {}
        self._is_layout_stale = self._is_index_stale = True
        self._are_notes_stale = False
        self._progress, self._progress_changed = FINISHED, asyncio.Event()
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
            self._previews[document], self._latest = Previews(), document
            self._start_view(document, may_skip=False)

    def edit(self, document: OpenDocument, edit: LineEdit) -> None:
        self._cache = {}
        for other, previews in self._previews.items():
            if other is not document:
                previews.outdate()
        if document in self._previews:
            self._previews[document].edit(edit)
            self._unsent.setdefault(document, []).append(edit)
            self._latest = document
            # An edit may hold the whole text.
            if not document.is_large or len(edit.old) > 2:
                self._send_edits()

    def will_save(self, document: OpenDocument, is_automatic: bool) -> None:
        self._track(document, partial(Tracker.will_save, is_automatic=is_automatic))

    def saved(self, document: OpenDocument) -> None:
        self._are_notes_stale = True
        self._track(document, lambda tracker: tracker.saved(self._trackers.values()))

    def close_document(self, document: OpenDocument) -> None:
        self.documents.remove(document)
        self._previews.pop(document, None)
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
        for previews in self._previews.values():
            previews.drop() if notes else previews.outdate()
        self._are_notes_stale |= notes
        self._is_layout_stale |= notes
        self._is_index_stale |= notes

    def run(self, job: Callable[[Workspace], T]) -> asyncio.Future[T]:
        """Runs a job on the workspace, with the editor's texts as they are at this call. It waits for no indexing."""
        self._send_edits()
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
        self._long_jobs += 1
        try:
            while not (found := await self.run(lambda workspace: [] if workspace.is_indexing else [job(workspace)])):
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

    async def view(self, document: OpenDocument) -> View:
        bare = View(self.top, document.file, document.lines)
        if not self.is_active:
            return bare
        if document.is_note:
            return await self._compute_once("view", document, partial(explain_note_file, view=bare))
        view: View = await self._await_result(("view", document), partial(self._start_view, document))
        return view

    async def current_view(self, document: OpenDocument, on_line: int | None = None, is_final: bool = False) -> View:
        """Returns a view without waiting, where a preview will do. It may have only what shows `on_line`, from 0.

        With `is_final`, a preview will not do if the exact view may well differ.
        """
        found = await self._ask_preview("view", document, lambda one: one.view(document.lines, on_line), is_final)
        return found or await self.view(document)

    async def call_sites(self, document: OpenDocument) -> list[CallSite]:
        if not self.is_active or document.is_note:
            return []
        return await self._compute_once("calls", document, lambda ws: details.find_call_sites(ws, document.file))

    async def current_call_sites(self, document: OpenDocument, on_line: int) -> list[CallSite]:
        if (previews := self._previews.get(document)) and previews.has_old_call_sites:
            previews.has_old_call_sites, self._latest = False, document
            self._disk_changed(False, [])
        found = await self._ask_preview("calls", document, lambda preview: preview.call_sites(on_line))
        if found is None and previews and ("view", document) not in self._cache:
            self._start_view(document)  # A hover needs both, and should not wait for the worker twice.
        return await self.call_sites(document) if found is None else found

    def has_preview(self, document: OpenDocument) -> bool:
        return document.is_large and document in self._previews and self._previews[document].current is not None

    async def prepare_latest(self) -> None:
        """Gets the hovers and the preview of the document last opened or edited ready. A large one's always are."""
        document, cache = self._latest, self._cache
        if document and document in self._previews and not document.is_large:
            view, call_sites = await self.view(document), await self.call_sites(document)
            if cache is self._cache and document in self._previews:
                self._previews[document].renew(self.run, [view], call_sites)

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
        """Returns a cached or new result."""
        found: T = await self._await_result((kind, document), partial(self._start, (kind, document), compute))
        return found

    async def _await_result(self, key: _Key, start: Callable[[], None]) -> Any:
        """A job that expires while it is queued is skipped, and started again."""
        self._check_note_folders()
        if is_doubted := self._watcher.may_have_missed():
            self.expire()
        while True:
            if key not in self._cache:
                start()
            if found := await asyncio.shield(self._cache[key]):
                if is_doubted:
                    self._watcher.mark_checked()
                return found[0]

    def _start(self, key: _Key, compute: Callable[[Workspace], object], may_skip: bool = True) -> None:
        cache = self._cache
        cache[key] = self.run(lambda workspace: [] if may_skip and cache is not self._cache else [compute(workspace)])

    def _start_view(self, document: OpenDocument, may_skip: bool = True) -> None:
        previews, made = self._previews.get(document), []
        judged = previews.current.list_judged() if previews and previews.current else []

        def compute(_: Workspace) -> View:
            tracker = self._trackers.get(document)
            made.append(tracker.view(judged) if tracker else View(self.top, document.file, document.lines))
            return made[0]

        self._start(("view", document), compute, may_skip)
        if previews and (document.is_large or (document is self._latest and self._has_long_work())):
            # Call sites cost more than all the rest, so a file in the background keeps its own until it is hovered in.
            basis = previews.current.basis if previews.current else None
            kept = basis if basis and document is not self._latest and basis.view.lines is document.lines else None
            previews.has_old_call_sites = kept is not None
            previews.renew(self.run, made, kept.call_sites if kept else None)

    async def _ask_preview(
        self, kind: str, document: OpenDocument, ask: "Callable[[Preview], T]", is_final: bool = False
    ) -> T | None:
        """Returns None if the exact result is ready, will soon be, or is the only one that will do."""
        self._check_note_folders()
        previews = self._previews.get(document)
        if previews is None or not (document.is_large or self._has_long_work()):
            return None
        if not previews.is_being_typed and self._watcher.may_have_missed():
            self._disk_changed(False, [])
        return await previews.ask(ask, lambda: self._cache.get((kind, document)), is_final or not document.is_large)

    def _has_long_work(self) -> bool:
        is_on_large_file = any(one.is_large and previews.is_awaiting for one, previews in self._previews.items())
        return bool(self._long_jobs or not self._progress.is_finished or is_on_large_file)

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
        self._send_edits()
        if self.is_active and not document.is_note:
            self._submit(job)

    def _send_edits(self) -> None:
        def follow(document: OpenDocument, lines: Lines, edits: list[LineEdit]) -> None:
            self._trackers[document].catch_up(lines, edits)

        while self._unsent:
            document, edits = self._unsent.popitem()
            self._submit(partial(follow, document, document.lines, edits))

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
        # The update that follows renews the previews. A report need not mean that a note has changed.
        self._are_notes_stale |= in_notes
        self.expire()
        self._on_disk_change(self)

    @cached_property
    def _git_folders(self) -> list[Path]:
        """Git's folders to watch: a switch rewrites HEAD, and a commit or reset its log."""
        checkout = self.roots.checkout
        return [checkout.git_folder, checkout.git_folder / "logs"] if checkout else []

    @cached_property
    def _indexer(self) -> Indexer:
        return Indexer(self._workspace, self._submit, self._report_progress)

    @cached_property
    def _workspace(self) -> Workspace:
        return Workspace(self.roots, PERSON, prunes=True)


def is_indexable(roots: Roots) -> bool:
    """Whether to walk and watch the whole folder. Without a `.lore/`, a plain or home folder may be too vast."""
    is_repository = roots.checkout is not None and roots.top != real_path(Path(os.path.expanduser("~")))
    return is_repository or roots.root != roots.top or roots.has_notes_in(ROOT)


def _walk_folders(paths: Iterable[Path]) -> Iterable[Path]:
    for path in paths:
        if path.name != ".git" and not os.path.islink(path):
            yield from (Path(folder) for folder, _, _ in os.walk(path))
