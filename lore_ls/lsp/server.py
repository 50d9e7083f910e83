"""Building the language server and running it on stdio."""

import inspect
import logging
import sys
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from lore_ls.errors import LoreError
from lore_ls.lsp import actions, commands, features, lifetime, note_files, syncing
from lore_ls.lsp.client import client_of
from lore_ls.lsp.connection import Connection, refusal
from lore_ls.lsp.diagnostics import SOURCE

Handler = Callable[[Connection, Any], Any]

_HANDLERS: Mapping[str, Handler] = {
    types.INITIALIZED: syncing.initialized,
    types.TEXT_DOCUMENT_DID_OPEN: syncing.did_open,
    types.TEXT_DOCUMENT_DID_CHANGE: syncing.did_change,
    types.TEXT_DOCUMENT_WILL_SAVE: syncing.will_save,
    types.TEXT_DOCUMENT_DID_SAVE: syncing.did_save,
    types.TEXT_DOCUMENT_DID_CLOSE: syncing.did_close,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: syncing.did_change_folders,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: syncing.did_change_configuration,
    types.TEXT_DOCUMENT_HOVER: features.hover_at,
    types.TEXT_DOCUMENT_INLAY_HINT: features.inlay_hints,
    types.TEXT_DOCUMENT_CODE_LENS: features.code_lenses,
    types.WORKSPACE_SYMBOL: features.workspace_symbols,
    types.TEXT_DOCUMENT_CODE_ACTION: actions.code_actions,
    types.TEXT_DOCUMENT_COMPLETION: note_files.completions,
    types.TEXT_DOCUMENT_DOCUMENT_LINK: note_files.links,
    types.WORKSPACE_EXECUTE_COMMAND: commands.execute,
}
_PULL_HANDLERS: Mapping[str, Handler] = {
    types.TEXT_DOCUMENT_DIAGNOSTIC: features.document_diagnostics,
    types.WORKSPACE_DIAGNOSTIC: features.workspace_diagnostics,
}
_OPTIONS: Mapping[str, object] = {
    types.TEXT_DOCUMENT_DID_SAVE: types.SaveOptions(include_text=True),
    types.TEXT_DOCUMENT_DIAGNOSTIC: types.DiagnosticOptions(
        identifier=SOURCE, inter_file_dependencies=True, workspace_diagnostics=True
    ),
}


class _Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls leaves a request that it cannot read unanswered, and its client waiting."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                error = JsonRpcInvalidParams(f"the parameters of {data['method']} are not as the protocol defines them")
                self._send_response(data["id"], error=error.to_response_error())
            raise


def create_connection() -> Connection:
    """A server with its handlers, and the state that they share."""
    server = LanguageServer("lore-ls", version("lore-ls"), protocol_cls=_Protocol)
    connection = Connection(server)
    _register(connection, {types.INITIALIZE: _initialize, types.SHUTDOWN: _shutdown, **_HANDLERS})
    for method in _HANDLERS:
        # Ours take the place of pygls's own, which keep a second copy of each text and a future for each edit.
        server.protocol.fm.builtin_features.pop(method, None)
    server.protocol.fm.commands.update(commands.COMMANDS)
    return connection


def serve() -> None:
    """Speaks the protocol on stdin and stdout, and ends the process with the client."""
    logging.basicConfig(level=logging.ERROR, format="lore-ls: %(name)s: %(message)s")
    # A refused command is an answer, and not a fault for the log.
    logging.getLogger("pygls.protocol.json_rpc").addFilter(
        lambda entry: not (entry.exc_info and isinstance(entry.exc_info[1], JsonRpcException))
    )
    connection, output = create_connection(), sys.stdout.buffer
    connection.server.start_io(sys.stdin.buffer, output)
    lifetime.leave(connection, 1 if output.closed and not connection.server.protocol._shutdown else 0)


def _initialize(connection: Connection, params: types.InitializeParams) -> None:
    connection.client = client_of(params, connection.server.workspace.position_encoding or "utf-16")
    connection.options = params.initialization_options
    folders = [folder.uri for folder in params.workspace_folders or ()]
    connection.repos.change_folders(folders or list(filter(None, [connection.server.workspace.root_uri])), [])
    connection.start(lifetime.leave_with_client(connection, params.process_id))
    if connection.client.pulls_diagnostics:
        _register(connection, _PULL_HANDLERS)


def _shutdown(connection: Connection, _: None) -> None:
    lifetime.finish_work(connection)


def _register(connection: Connection, handlers: Mapping[str, Handler]) -> None:
    for method, handler in handlers.items():
        connection.server.feature(method, _OPTIONS.get(method))(_bound(connection, handler))


def _bound(connection: Connection, handler: Handler) -> Callable[[Any], Any]:
    async def answer(params: Any) -> Any:
        try:
            return await handler(connection, params)
        except LoreError as error:
            # Editors send most requests unasked, and would show each failure anew.
            connection.complain(str(error))
            raise refusal(error) from None

    return answer if inspect.iscoroutinefunction(handler) else lambda params: handler(connection, params)
