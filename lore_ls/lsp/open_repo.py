"""One repository that is open in the editor: its documents, and what is known of them until the next change.

All of it runs on the event loop. The work is done by its `Worker`, and changes on disk come from its `RepoWatch`.

A repo stays active or inactive (see `is_indexable`). An inactive one is not indexed and shows no notes, but commands
can write to it, and `OpenRepos.regroup` then replaces it.

`view` is exact, and is cached until `expire`, which every change on disk calls, or an edit. What the editor asks as the
user types goes to `current_view`, which for a large file, or while the worker has long work, is answered by a `Preview`
until the exact view is ready.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from lore_ls.background_embedding import start_embedding
from lore_ls.disk.roots import Roots, real_path
from lore_ls.lsp.edits import LineEdit, Lines
from lore_ls.lsp.note_tabs import NoteTab
from lore_ls.lsp.preview.updater import PreviewUpdater
from lore_ls.lsp.repo_watch import RepoWatch
from lore_ls.lsp.views import LARGE_LINES, RepoSummary, View, build_summary, explain_note_file
from lore_ls.lsp.worker import Worker
from lore_ls.text.paths import ROOT
from lore_ls.workspace import details, reads
from lore_ls.workspace.records import CallSite
from lore_ls.workspace.workspace import IndexProgress, Workspace

if TYPE_CHECKING:
    from lore_ls.lsp.preview.preview import Preview

T = TypeVar("T")
_Key = tuple[str, "OpenDocument | None"]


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
        self.disk = RepoWatch(roots, self.is_active, self._disk_changed)
        self._worker = Worker(self.roots, self.is_active, partial(on_indexing, self), self._ask_for_update)
        self._tracked: dict[OpenDocument, PreviewUpdater] = {}
        """The source files of an active repo, whose notes are followed through edits."""
        self._latest: OpenDocument | None = None
        """The one that was last opened, edited or hovered in."""
        self._cache: dict[_Key, asyncio.Future[Any]] = {}
        self._is_layout_stale = True
        self._on_disk_change = on_disk_change
        if self.is_active:
            start_embedding(self.roots)

    def open(self, document: OpenDocument) -> None:
        self.documents.append(document)
        self._is_layout_stale = True
        self.expire()
        if self.is_active and not document.is_note:
            self._tracked[document], self._latest = PreviewUpdater(), document
            self._worker.track(document)
            # Notes are followed from where they are before the first edit, however soon that comes.
            self._start_view(document, may_skip=False)

    def edit(self, document: OpenDocument, edit: LineEdit) -> None:
        self._cache = {}
        for other, updater in self._tracked.items():
            if other is not document:
                updater.outdate()
        if document in self._tracked:
            self._tracked[document].edit(edit)
            self._latest = document
            # A longer edit may hold the whole text, of which few copies should wait.
            self._worker.edit(document, edit, may_wait=document.is_large and len(edit.old) <= 2)

    def will_save(self, document: OpenDocument, is_automatic: bool) -> None:
        self.expire()
        if document in self._tracked:
            self._worker.will_save(document, is_automatic)

    def saved(self, document: OpenDocument) -> None:
        self._worker.are_notes_stale = True
        self.expire()
        if document in self._tracked:
            self._worker.saved(document)

    def close_document(self, document: OpenDocument) -> None:
        self.documents.remove(document)
        self.expire()
        if self._tracked.pop(document, None):
            self._worker.stop_tracking(document)

    def close(self) -> Future[None]:
        self.disk.watcher.close()
        return self._worker.close()

    def expire(self, notes: bool = False) -> None:
        """Drops every cached result, since a note can move between any two files. `notes` says that one was written."""
        self._cache = {}
        for updater in self._tracked.values():
            updater.drop() if notes else updater.outdate()
        if notes:
            self._is_layout_stale = self._worker.are_notes_stale = self._worker.is_index_stale = True

    def run(self, job: Callable[[Workspace], T]) -> asyncio.Future[T]:
        """Runs a job on the workspace, with the editor's texts as they are at this call. It waits for no indexing."""
        return self._worker.run(job, self._untracked)

    async def run_indexed(self, job: Callable[[Workspace], T]) -> T:
        """Runs a job once all the notes are indexed, and not only those of the open files."""
        return await self._worker.run_indexed(job, self._untracked)

    def progress(self) -> AsyncIterator[IndexProgress]:
        return self._worker.progress()

    async def view(self, document: OpenDocument) -> View:
        if not self.is_active:
            return View(self.top, document.file, document.lines)
        start = self._start_note_view if document.is_note else self._start_view
        view: View = await self._await_result(("view", document), partial(start, document))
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
        if (updater := self._tracked.get(document)) and updater.has_old_call_sites:
            self._latest = document
            self._start_view(document)
        found = await self._ask_preview("calls", document, lambda preview: preview.call_sites(on_line))
        if found is None and updater and ("view", document) not in self._cache:
            self._start_view(document)  # A hover needs both, and should not wait for the worker twice.
        return await self.call_sites(document) if found is None else found

    def has_preview(self, document: OpenDocument) -> bool:
        return document.is_large and document in self._tracked and self._tracked[document].current is not None

    async def prepare_latest(self) -> None:
        """Gets the hovers and the preview of the document last opened or edited ready. A large one's always are."""
        document, cache = self._latest, self._cache
        if document and document in self._tracked and not document.is_large:
            view, call_sites = await self.view(document), await self.call_sites(document)
            if cache is self._cache:
                self._tracked[document].renew(self.run, [view], call_sites)

    async def summarise(self, with_token: bool) -> RepoSummary:
        """Updates and returns `last_summary`, which stays as it is while the repo is being indexed."""

        def compute(workspace: Workspace) -> RepoSummary:
            return self.last_summary if workspace.is_indexing else build_summary(workspace, with_token)

        if self.is_active:
            self.last_summary = await self._compute_once("summary", None, compute)
        return self.last_summary

    async def watch(self) -> None:
        """Brings the watched folders up to date."""
        if self._is_layout_stale:
            self._is_layout_stale = False
            if self.is_active:
                self.disk.layout = await self.run(reads.list_folders)
            self.disk.watch(document.file for document in self.documents)

    @property
    def _untracked(self) -> list[OpenDocument]:
        """Until its first note is written, a repo tracks no document."""
        return [] if self.is_active else self.documents

    async def _compute_once(self, kind: str, document: OpenDocument | None, compute: Callable[[Workspace], T]) -> T:
        """Returns a cached or new result."""
        found: T = await self._await_result((kind, document), partial(self._start, (kind, document), compute))
        return found

    async def _await_result(self, key: _Key, start: Callable[[], None]) -> Any:
        """A job that expires while it is queued is skipped, and started again."""
        if self.disk.were_notes_written():
            self.expire(notes=True)
        if is_doubted := self.disk.watcher.may_have_missed():
            self.expire()
        while True:
            if key not in self._cache:
                start()
            if found := await asyncio.shield(self._cache[key]):
                if is_doubted:
                    self.disk.watcher.mark_checked()
                return found[0]

    def _start(self, key: _Key, compute: Callable[[Workspace], object], may_skip: bool = True) -> None:
        cache = self._cache
        cache[key] = self.run(lambda workspace: [] if may_skip and cache is not self._cache else [compute(workspace)])

    def _start_note_view(self, document: OpenDocument) -> None:
        bare = View(self.top, document.file, document.lines)
        self._start(("view", document), partial(explain_note_file, view=bare))

    def _start_view(self, document: OpenDocument, may_skip: bool = True) -> None:
        updater, made = self._tracked.get(document), []
        preview = updater.current if updater else None
        judged = preview.list_judged() if preview else []

        def compute(_: Workspace) -> View:
            tracker = self._worker.find_tracker(document)
            made.append(tracker.view(judged) if tracker else View(self.top, document.file, document.lines))
            return made[0]

        self._start(("view", document), compute, may_skip)
        if updater and (document.is_large or (document is self._latest and self._has_long_work())):
            # Call sites cost more than all the rest, so a file in the background keeps its own until it is hovered in.
            is_kept = preview and document is not self._latest and preview.basis.view.lines is document.lines
            updater.has_old_call_sites = bool(is_kept)
            updater.renew(self.run, made, preview.basis.call_sites if preview and is_kept else None)

    async def _ask_preview(
        self, kind: str, document: OpenDocument, ask: "Callable[[Preview], T]", is_final: bool = False
    ) -> T | None:
        """Returns None if the exact result is ready, will soon be, or is the only one that will do."""
        updater = self._tracked.get(document)
        if updater is None or not (document.is_large or self._has_long_work()):
            return None
        if self.disk.were_notes_written():
            self.expire(notes=True)
        if not updater.is_being_typed and self.disk.watcher.may_have_missed():
            self._disk_changed(in_notes=False)
        return await updater.ask(ask, lambda: self._cache.get((kind, document)), is_final or not document.is_large)

    def _has_long_work(self) -> bool:
        is_on_large_file = any(one.is_large and updater.is_awaiting for one, updater in self._tracked.items())
        return is_on_large_file or self._worker.has_long_work

    def _disk_changed(self, in_notes: bool) -> None:
        self._is_layout_stale = self._worker.is_index_stale = True
        # A report need not mean that a note has changed, so the previews stay until the update renews them.
        self._worker.are_notes_stale |= in_notes
        self._ask_for_update()

    def _ask_for_update(self) -> None:
        self.expire()
        self._on_disk_change(self)


def is_indexable(roots: Roots) -> bool:
    """Whether to walk and watch the whole folder. Without a `.lore/`, a plain or home folder may be too vast."""
    is_repository = roots.checkout is not None and roots.top != real_path(Path(os.path.expanduser("~")))
    return is_repository or roots.root != roots.top or roots.has_notes_in(ROOT)
