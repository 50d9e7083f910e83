"""One connection to an editor: its state, and the background tasks that keep what the editor shows up to date.

One task updates each edited document after a short delay, from its preview if it has one. Another makes the exact views
of stale repos, with their other documents and closed files. It waits until `_are_repos_due` is set: by a pause in the
typing, or at once by a save, a command or a change on disk.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary, ref

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from lore_ls.errors import LoreError
from lore_ls.lsp import diagnostics, rule_diagnostics
from lore_ls.lsp.client import ClientFeatures
from lore_ls.lsp.note_tabs import Draft
from lore_ls.lsp.open_repo import OpenDocument, OpenRepo
from lore_ls.lsp.progress import show_indexing
from lore_ls.lsp.publisher import Publisher
from lore_ls.lsp.repos import CELLS, OpenRepos
from lore_ls.lsp.settings import SECTION, Settings, read_settings
from lore_ls.lsp.stale_references import StaleReferences
from lore_ls.lsp.views import View
from lore_ls.render.common import strip_controls

_log = logging.getLogger(__name__)

NOTES_CHANGED = "lore-ls/notesChanged"
# A burst of edits costs one update of the edited file.
_BURST_SECONDS = 0.04
# A preview costs so little that it need only let the editor's own request go first.
_PREVIEW_BURST_SECONDS = 0.01
# The rest of the repo waits for a pause in the typing.
_PAUSE_SECONDS = 0.3
# Each is a row in a menu that is shared with the main language server.
_RECENT_NOTES = 2


class Connection:
    def __init__(self, server: LanguageServer, catch_up: "Callable[[Connection, OpenRepo], Awaitable[None]]") -> None:
        """`catch_up` brings a repo's open notes and notebooks up to date with their files."""
        self.server, self._catch_up = server, catch_up
        self.client = ClientFeatures()
        self.settings = Settings()
        self.options: object = None
        """The client's initialization options."""
        self.repos = OpenRepos(self.repos_changed, self._on_indexing)
        self.publisher = Publisher(server)
        self.drafts: dict[Path, Draft] = {}
        self.opened_notes: set[Path] = set()
        """Every note's file that has had a tab."""
        self.recent_notes: list[Path] = []
        """The notes last opened or acted on, the latest first. Code actions offer to give them another place."""
        self.to_reattach: tuple[Path, int] | None = None
        """The note and the index of its place for which the user has gone to choose new code."""
        self.running_writes = 0
        self.stale_references = StaleReferences(self.document_changed)
        self._edited: set[OpenDocument] = set()
        self._stale: set[OpenRepo] = set()
        self._updating: set[OpenRepo] = set()
        """The stale repos that an update has taken, until it has looked for changes to announce."""
        self._pause_timer: asyncio.TimerHandle | None = None
        self._are_repos_due = False
        self._updates: dict[object, asyncio.Task[None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._warnings: set[str] = set()
        self._announced_violations: WeakKeyDictionary[OpenRepo, object] = WeakKeyDictionary()
        """None where the client may have seen a state that no update did."""
        self._last_diagnostics: tuple[ref[View], list[types.Diagnostic]] | None = None
        """Cached, since after an edit both the update and a client that pulls ask for them. A view holds a tree."""

    def say(self, message: str, level: types.MessageType = types.MessageType.Info) -> None:
        self.server.window_show_message(types.ShowMessageParams(level, f"lore-ls: {_break_links(message)}"))

    async def ask(
        self, question: str, choices: Iterable[str], level: types.MessageType = types.MessageType.Warning
    ) -> str | None:
        """Returns the user's choice, or None if they dismiss the question."""
        actions = [types.MessageActionItem(choice) for choice in choices]
        request = types.ShowMessageRequestParams(level, f"lore-ls: {_break_links(question)}", actions)
        answer = await self.server.window_show_message_request_async(request)
        return answer.title if answer else None

    def remember(self, note: Path) -> None:
        self.recent_notes = [note, *(one for one in self.recent_notes if one != note and one.exists())][:_RECENT_NOTES]

    def build_edit(self, document: OpenDocument, edit: types.TextEdit) -> types.WorkspaceEdit:
        if not self.client.versions_edits:
            return types.WorkspaceEdit(changes={document.uri: [edit]})
        identifier = types.OptionalVersionedTextDocumentIdentifier(uri=document.uri, version=document.version)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(identifier, [edit])])

    def warn_once(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            self.say(message, types.MessageType.Warning)

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Runs the work in the background. If it fails, the user is warned."""
        task = asyncio.create_task(self._report_errors(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def configure(self, section: object = None) -> None:
        before, self._last_diagnostics = self.settings, None
        self.settings, problems = read_settings(self.options, section)
        for problem in problems:
            self.warn_once(problem)
        if self.settings != before and self.repos.all():
            self.publisher.settings_changed()
            self.repos_changed(*self.repos.all())

    async def fetch_settings(self, sent: object = None) -> None:
        """Asks the client for its settings. Without an answer, those `sent` with its notification count."""
        answer: Any = None
        if self.client.gives_settings:
            with suppress(JsonRpcException):
                asked = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
                answer = next(iter(await self.server.workspace_configuration_async(asked) or ()), None)
        self.configure(answer or sent)

    def document_changed(self, document: OpenDocument) -> None:
        self._edited.add(document)
        self._stale.add(document.repo)
        self._are_repos_due = False
        if self._pause_timer:
            self._pause_timer.cancel()
        self._pause_timer = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self.repos_changed)
        self._keep_running(self._update_edited)

    def repos_changed(self, *repos: OpenRepo) -> None:
        self._stale.update(repos)
        self._are_repos_due = True
        self._keep_running(self._update_stale)

    def notes_written(self) -> None:
        """Invalidates every repo after a command, and regroups: its first note makes a plain folder active."""
        self.repos.regroup()
        for repo in self.repos.all():
            repo.expire(notes=True)
        self.repos_changed(*self.repos.all())

    async def diagnostics_in(self, document: OpenDocument, view: View) -> list[types.Diagnostic]:
        if self._last_diagnostics is None or self._last_diagnostics[0]() is not view:
            shown, uris = (view, self.settings, self.client.encoding), self.repos.uris
            if document.is_note:
                found = [*diagnostics.in_note_file(*shown), *rule_diagnostics.in_note_file(*shown)]
            else:
                found = [*diagnostics.in_source(*shown, uris), *rule_diagnostics.in_source(*shown, uris)]
            self._last_diagnostics = ref(view), found
        of_notes = self._last_diagnostics[1] + (
            diagnostics.in_stale_tab(document.tab, view.top) if document.tab else []
        )
        return of_notes + await self.stale_references.diagnostics(document, self.client.encoding)

    async def list_new_violations(self, repo: OpenRepo) -> dict[str, list[dict[str, Any]]]:
        """Returns, by the note's file, where the open files break its rules and the last commit does not."""
        found: dict[str, list[dict[str, Any]]] = {}
        for document in [one for one in repo.documents if not one.is_note]:
            for violation, is_new in (await repo.view(document)).violations:
                if is_new and violation.state in ("matched", "missing") and not violation.record.advisory:
                    uri = document.uri.removesuffix(CELLS)
                    found.setdefault(violation.record.file, []).append({"uri": uri, "line": violation.line})
        return found

    def record_listing(self, repo: OpenRepo) -> None:
        """Has the coming update announce a change, even if that is undone by then: the client has seen it."""
        if repo in self._stale or repo in self._updating:
            self._announced_violations[repo] = None

    def _on_indexing(self, repo: OpenRepo) -> None:
        self.start(show_indexing(self.server, self.client, repo.top.name, repo.progress()))

    def _keep_running(self, update: Callable[[], Coroutine[Any, Any, None]]) -> None:
        if update not in self._updates or self._updates[update].done():
            self._updates[update] = self.start(update())

    async def _update_edited(self) -> None:
        while self._edited:
            # A client that pulls asks by itself after an edit.
            is_prompt = not self.client.pulls_diagnostics and all(one.repo.has_preview(one) for one in self._edited)
            await asyncio.sleep(_PREVIEW_BURST_SECONDS if is_prompt else _BURST_SECONDS)
            edited, self._edited = self._edited, set()
            for document in edited:
                await self._report_errors(self._update_document(document))
            self.publisher.refresh(self.client)

    async def _update_stale(self) -> None:
        while self._are_repos_due:
            await asyncio.sleep(_BURST_SECONDS)
            if self._are_repos_due:
                await self._report_errors(self._update_repos())
                self.publisher.refresh(self.client)

    async def _update_repos(self) -> None:
        self._are_repos_due = False
        known = set(self.repos.all())
        self.repos.regroup()
        self._updating, self._stale = self._stale, set()
        for repo in self.repos.all():
            if repo in self._updating or repo not in known:
                await self._report_errors(self._update_repo(repo))
        found: dict[str, list[types.Diagnostic]] = {}
        opened = {document.file for document in self.repos.documents.values()}
        for repo in self.repos.all():
            for file, diagnostic in diagnostics.in_closed_files(repo.top, repo.last_summary, self.settings):
                if file not in opened and diagnostic not in found.setdefault(self.repos.uris.uri(file), []):
                    found[self.repos.uris.uri(file)].append(diagnostic)
        self.publisher.publish_closed(self.client, found, self.repos.is_open)

    async def _update_repo(self, repo: OpenRepo) -> None:
        before = repo.last_summary
        await self._report_errors(repo.watch())
        await self._report_errors(self._catch_up(self, repo))
        for document in list(repo.documents):
            self.start(self.stale_references.judge(document))
            if not self._is_typing_in(repo):
                await self._report_errors(self._update_document(document, is_exact=True))
        self.publisher.refresh(self.client)
        if self._is_typing_in(repo):
            return
        summary = await repo.summarise(self.client.wants_note_changes)
        if self.client.wants_note_changes:
            broken = await self.list_new_violations(repo)
            if summary != before or broken != self._announced_violations.get(repo, {}):
                self.server.protocol.notify(NOTES_CHANGED, {"root": self.repos.uris.uri(repo.top)})
            self._announced_violations[repo] = broken
        self._updating.discard(repo)
        if not self._is_typing_in(repo):
            await repo.prepare_latest()

    def _is_typing_in(self, repo: OpenRepo) -> bool:
        """Whether the user has gone on since the update began. The next pause starts it again."""
        return repo in self._stale and not self._are_repos_due

    async def _update_document(self, document: OpenDocument, is_exact: bool = False) -> None:
        lines = document.lines
        view = await (document.repo.view(document) if is_exact else document.repo.current_view(document))
        found = await self.diagnostics_in(document, view)
        if document.lines is not lines or self.repos.documents.get(document.uri) is not document:
            return
        marked, notebook = diagnostics.marked_records(view), self.repos.notebooks.get(document.file)
        if notebook and notebook.document is document:
            for cell in notebook.cells:
                self.publisher.publish_open(
                    self.client, cell, diagnostics.in_cell(cell, found, self.client.encoding), marked
                )
        else:
            self.publisher.publish_open(self.client, document, found, marked)

    async def _report_errors(self, work: Awaitable[None]) -> None:
        try:
            await work
        except LoreError as error:
            self.warn_once(str(error))
        except Exception as error:
            _log.exception("an update failed")
            self.warn_once(f"notes could not be updated ({error!r}); the server's log has the details")


def to_rpc_error(error: LoreError) -> JsonRpcException:
    return JsonRpcException(_break_links(str(error)), types.LSPErrorCodes.RequestFailed)


def _break_links(message: str) -> str:
    """Breaks Markdown links. VS Code runs a `[label](command:…)` in a message or an error, and both quote notes."""
    return strip_controls(message).replace("](", "] (")
