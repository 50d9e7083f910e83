"""Getting diagnostics to the client, by push or by pull, and only those that changed."""

import asyncio
import hashlib
from collections.abc import Collection, Mapping, Sequence

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from lore_ls.lsp.client import ClientFeatures
from lore_ls.lsp.open_repo import OpenDocument
from lore_ls.workspace.records import Record

Diagnostics = list[types.Diagnostic]


class Publisher:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._current: dict[str, Diagnostics | None] = {}
        self._marked: dict[str, Sequence[Record]] = {}
        self._closed: Mapping[str, Diagnostics] = {}
        self._closed_changed = asyncio.Event()
        self._is_surveyed = False
        self._due: set[str] = set()

    def open_file(
        self, client: ClientFeatures, document: OpenDocument, found: Diagnostics, marked: Sequence[Record]
    ) -> None:
        self._set(client, document.uri, found, document.version)
        if marked != self._marked.get(document.uri, []):
            self._marked[document.uri] = marked
            self._due |= {types.WORKSPACE_INLAY_HINT_REFRESH, types.WORKSPACE_CODE_LENS_REFRESH}

    def opened(self, uri: str) -> None:
        """A client may have dropped the file's diagnostics on reloading it, so the next are sent whatever they are."""
        self._current[uri] = None

    def closed_files(self, client: ClientFeatures, found: Mapping[str, Diagnostics], opened: Collection[str]) -> None:
        for uri in sorted({*self._current, *found}.difference(opened)):
            self._set(client, uri, found.get(uri, []))
        self._marked = {uri: marked for uri, marked in self._marked.items() if uri in opened}
        if found != self._closed or not self._is_surveyed:
            self._closed, self._is_surveyed = found, True
            self._closed_changed.set()
            self._closed_changed = asyncio.Event()

    def settings_changed(self) -> None:
        self._due |= {types.WORKSPACE_INLAY_HINT_REFRESH, types.WORKSPACE_CODE_LENS_REFRESH}

    def refresh(self, client: ClientFeatures) -> None:
        """Asks the client to fetch again what has changed."""
        for method in sorted(self._due & client.refreshes):
            self._server.protocol.send_request(method)
        self._due = set()

    def of_closed_file(self, uri: str) -> Diagnostics:
        return self._closed.get(uri, [])

    async def workspace_report(
        self, params: types.WorkspaceDiagnosticParams, opened: Collection[str]
    ) -> types.WorkspaceDiagnosticReport:
        """A client that can take partial results asks again as soon as it is answered, so it waits for news."""
        known = {previous.uri: previous.value for previous in params.previous_result_ids}
        while True:
            reports = [
                types.WorkspaceFullDocumentDiagnosticReport(uri=uri, items=items, version=None, result_id=result)
                for uri in sorted({*known, *self._closed}.difference(opened))
                if (result := result_id(items := self.of_closed_file(uri))) != known.get(uri)
            ]
            if self._is_surveyed and (reports or params.partial_result_token is None):
                return types.WorkspaceDiagnosticReport(reports)
            await self._closed_changed.wait()

    def _set(self, client: ClientFeatures, uri: str, found: Diagnostics, version: int | None = None) -> None:
        before = self._current.pop(uri, [])
        if found:
            self._current[uri] = found
        if found != before and client.pulls_diagnostics:
            self._due.add(types.WORKSPACE_DIAGNOSTIC_REFRESH)
        elif found != before:
            self._server.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri=uri, diagnostics=found, version=version)
            )


def result_id(found: Diagnostics) -> str:
    told = [(str(one.range), one.message, one.severity and one.severity.value, one.code, one.data) for one in found]
    return hashlib.blake2b(ascii(told).encode(), digest_size=8).hexdigest()
