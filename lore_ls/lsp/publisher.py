"""Gets the diagnostics that have changed to the client, by push or by pull."""

import asyncio
import hashlib
from collections.abc import Callable, Mapping, Sequence
from itertools import filterfalse

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from lore_ls.lsp.client import ClientFeatures
from lore_ls.lsp.diagnostics import Diagnostics
from lore_ls.lsp.notebooks import Cell
from lore_ls.lsp.open_repo import OpenDocument
from lore_ls.workspace.records import Record

IsOpen = Callable[[str], bool]
_MARK_REFRESHES = frozenset([types.WORKSPACE_INLAY_HINT_REFRESH, types.WORKSPACE_CODE_LENS_REFRESH])


class Publisher:
    """Remembers what the client was told, and sends or announces only what differs."""

    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._current: dict[str, Diagnostics | None] = {}
        self._marked: dict[str, Sequence[Record]] = {}
        self._closed: Mapping[str, Diagnostics] = {}
        self._pulled: dict[str, str] = {}
        """The id of the last result that the client pulled for a document, unless that was empty."""
        self._pushed_cells: set[str] = set()
        self._changed = asyncio.Event()
        self._are_closed_known = False
        self._refreshes_due: set[str] = set()

    def publish_open(
        self, client: ClientFeatures, document: OpenDocument | Cell, found: Diagnostics, marked: Sequence[Record]
    ) -> None:
        if isinstance(document, Cell) and client.takes_pushes and not document.is_pulled:
            self._pushed_cells.add(document.uri)  # clients that pull for files may not for cells
        self._publish(client, document.uri, found, document.version)
        if marked != self._marked.get(document.uri, []):
            self._marked[document.uri] = marked
            self._refreshes_due |= _MARK_REFRESHES

    def stop_pushing(self, client: ClientFeatures, cell: Cell) -> None:
        cell.is_pulled = True
        if cell.uri in self._pushed_cells:
            self._publish(client, cell.uri, [])
            self._pushed_cells.remove(cell.uri)

    def record_pull(self, uri: str, found: Diagnostics) -> str:
        """Remembers what a client is given for a document, and returns the result's id."""
        result = self._pulled[uri] = _compute_result_id(found)
        if not found:
            del self._pulled[uri]
        return result

    def record_preview(self, uri: str, found: Diagnostics) -> None:
        """Makes sure that a client which has pulled a preview is asked to pull again if the exact view differs."""
        self._current[uri] = found

    def record_exact(self, uri: str, found: Diagnostics) -> None:
        """Has a client that pulled ahead of an update pull again after it, since the change may be undone by then."""
        if found != self._current.get(uri, []):
            self._refreshes_due.add(types.WORKSPACE_DIAGNOSTIC_REFRESH)

    def record_marks(self, uri: str, marked: Sequence[Record]) -> None:
        """Does as `record_exact`, for the notes that hints or lenses were made from."""
        if marked != self._marked.get(uri, []):
            self._refreshes_due |= _MARK_REFRESHES

    def invalidate(self, uri: str) -> None:
        """Makes sure that the file's next diagnostics are sent: a client may drop them when it reloads the file."""
        self._current[uri] = None

    def publish_closed(self, client: ClientFeatures, found: Mapping[str, Diagnostics], is_open: IsOpen) -> None:
        for uri in sorted(filterfalse(is_open, {*self._current, *found})):
            self._publish(client, uri, found.get(uri, []))
        self._marked = {uri: marked for uri, marked in self._marked.items() if is_open(uri)}
        self._pushed_cells = set(filter(is_open, self._pushed_cells))
        if found != self._closed or self._pulled or not self._are_closed_known:
            self._closed, self._are_closed_known = found, True
            self._changed.set()
            self._changed = asyncio.Event()

    def settings_changed(self) -> None:
        self._refreshes_due |= _MARK_REFRESHES

    def refresh(self, client: ClientFeatures) -> None:
        """Asks the client to fetch again what has changed."""
        for method in sorted(self._refreshes_due & client.refreshes):
            self._server.protocol.send_request(method)
        self._refreshes_due = set()

    def of_closed_file(self, uri: str) -> Diagnostics:
        return self._closed.get(uri, [])

    async def workspace_report(
        self, params: types.WorkspaceDiagnosticParams, is_open: IsOpen
    ) -> types.WorkspaceDiagnosticReport:
        """Reports on closed files, and on those whose pulled diagnostics are out of date.

        A client stops pulling for a file once its tab is closed or renamed, though it may keep the document open.
        One that takes partial results asks again at once, so it waits for a change.
        """
        known = {previous.uri: previous.value for previous in params.previous_result_ids}
        while True:
            reports, shown = [], known | self._pulled
            for uri in sorted({*filterfalse(is_open, {*known, *self._closed}), *self._pulled}):
                items = self._current.get(uri, []) if is_open(uri) else self.of_closed_file(uri)
                if items is not None and (result := _compute_result_id(items)) != shown.get(uri):
                    self.record_pull(uri, items if is_open(uri) else [])
                    reports.append(types.WorkspaceFullDocumentDiagnosticReport(uri, items, None, result_id=result))
            if self._are_closed_known and (reports or params.partial_result_token is None):
                return types.WorkspaceDiagnosticReport(reports)
            await self._changed.wait()

    def _publish(self, client: ClientFeatures, uri: str, found: Diagnostics, version: int | None = None) -> None:
        before = self._current.pop(uri, [])
        if found:
            self._current[uri] = found
        if found != before and client.pulls_diagnostics and uri not in self._pushed_cells:
            self._refreshes_due.add(types.WORKSPACE_DIAGNOSTIC_REFRESH)
        elif found != before:
            self._server.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri=uri, diagnostics=found, version=version)
            )


def _compute_result_id(found: Diagnostics) -> str:
    fields = [
        (str(one.range), one.message, one.severity and one.severity.value, one.code, one.data, one.related_information)
        for one in found
    ]
    return hashlib.blake2b(ascii(fields).encode(), digest_size=8).hexdigest()
