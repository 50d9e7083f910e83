"""Runs the language server on stdio, and handles what the client tells it of documents, folders and settings.

`_HANDLERS`, at the end, says which function handles each method of the protocol.
"""

import asyncio
import gc
import inspect
import logging
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import wait
from contextlib import contextmanager, nullcontext, suppress
from importlib.metadata import version
from typing import Any, NoReturn

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from lore_ls.errors import LoreError
from lore_ls.lsp import actions, commands, edits, features, following, note_files, notebook_sync, transport
from lore_ls.lsp.client import read_client_features
from lore_ls.lsp.connection import Connection, to_rpc_error
from lore_ls.lsp.diagnostics import SOURCE
from lore_ls.lsp.open_repo import OpenDocument, OpenRepo
from lore_ls.lsp.repos import CELLS
from lore_ls.lsp.settings import SECTION

Handler = Callable[[Connection, Any], Any]

# How long a shutdown waits. `:wq` saves and quits at once, and the save may have a note to rewrite.
# Indexing is not worth waiting for.
_LAST_WORK_SECONDS = 2
_CLIENT_CHECK_SECONDS = 2
# How many small garbage collections a list may take before a full one is due.
_HELD_COLLECTIONS = 1000


def serve() -> None:
    """Speaks the protocol on stdin and stdout, and ends the process with the client."""
    logging.basicConfig(level=logging.ERROR, format="lore-ls: %(name)s: %(message)s")
    # A refused command is an answer, and not a fault for the log.
    logging.getLogger("pygls.protocol.json_rpc").addFilter(
        lambda entry: not (entry.exc_info and isinstance(entry.exc_info[1], JsonRpcException))
    )
    connection, output = _create_connection(), sys.stdout.buffer
    gc.freeze()  # A collection stops every thread, and the protocol's classes would be most of its work.
    transport.listen(connection.server)
    _exit(connection, 1 if output.closed and not connection.server.protocol._shutdown else 0)


def _create_connection() -> Connection:
    """Builds the server, its handlers and the state that they share."""
    server = LanguageServer(
        "lore-ls",
        version("lore-ls"),
        protocol_cls=transport.Protocol,
        notebook_document_sync=notebook_sync.SYNC_OPTIONS,
    )
    connection = Connection(server, _catch_up)
    _register(connection, {types.INITIALIZE: _initialize, types.SHUTDOWN: _shutdown, **_HANDLERS})
    for method in _HANDLERS:
        # Ours take the place of pygls's own, which keep a second copy of each text and a future for each edit.
        server.protocol.fm.builtin_features.pop(method, None)
    server.protocol.fm.commands.update(commands.COMMANDS)
    return connection


def _register(connection: Connection, handlers: Mapping[str, Handler]) -> None:
    for method, handler in handlers.items():
        connection.server.feature(method, _OPTIONS.get(method))(_bind(connection, handler))


def _bind(connection: Connection, handler: Handler) -> Callable[[Any], Any]:
    async def answer(params: Any) -> Any:
        try:
            return await handler(connection, params)
        except LoreError as error:
            # Editors send most requests unasked, and would show each failure anew.
            connection.warn_once(str(error))
            raise to_rpc_error(error) from None

    return answer if inspect.iscoroutinefunction(handler) else lambda params: handler(connection, params)


def _initialize(connection: Connection, params: types.InitializeParams) -> None:
    connection.client = read_client_features(params, connection.server.workspace.position_encoding or "utf-16")
    connection.options = params.initialization_options
    folders = [folder.uri for folder in params.workspace_folders or ()]
    connection.repos.change_folders(folders or list(filter(None, [connection.server.workspace.root_uri])), [])
    connection.start(_exit_with_client(connection, params.process_id))
    if connection.client.pulls_diagnostics:
        _register(connection, _PULL_HANDLERS)


def _initialized(connection: Connection, _: types.InitializedParams) -> None:
    connection.configure()
    connection.start(connection.fetch_settings())
    connection.repos_changed(*connection.repos.all())
    if connection.client.registers_for_settings:
        registration = types.Registration(SECTION, types.WORKSPACE_DID_CHANGE_CONFIGURATION, {"section": SECTION})
        connection.server.client_register_capability(types.RegistrationParams([registration]))


def _did_open(connection: Connection, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    if notebook_uri := notebook_sync.find_notebook_uri(item.uri):
        notebook_sync.open_cell(connection, notebook_uri, item)
    elif document := connection.repos.open(item.uri, item.version, item.text):
        if document.is_note:
            connection.opened_notes.add(document.file)
            connection.remember(document.file)
        if draft := connection.drafts.get(document.file):
            draft.was_opened = True
        connection.publisher.invalidate(document.uri)
        connection.document_changed(document)
        connection.repos_changed()


def _did_change(connection: Connection, params: types.DidChangeTextDocumentParams) -> None:
    if cell := connection.repos.cells.get(params.text_document.uri):
        notebook_sync.change_cell(connection, cell, params.text_document.version, list(params.content_changes))
    elif document := connection.repos.document(params.text_document.uri):
        if document.tab:
            document.tab.notice_reload(document.lines)
        document.version = params.text_document.version
        for change in params.content_changes:
            _apply_change(connection, document, getattr(change, "range", None), change.text)
        connection.document_changed(document)


def _will_save(connection: Connection, params: types.WillSaveTextDocumentParams) -> None:
    if document := connection.repos.document(params.text_document.uri):
        is_automatic = params.reason != types.TextDocumentSaveReason.Manual
        document.repo.will_save(document, is_automatic)
        if document.tab:
            document.tab.is_autosaved = is_automatic
            document.tab.look(document.lines)


def _did_save(connection: Connection, params: types.DidSaveTextDocumentParams) -> None:
    if cell := connection.repos.cells.get(params.text_document.uri):
        notebook_sync.saved(connection, cell.notebook)
    elif document := connection.repos.document(params.text_document.uri):
        if params.text is not None and params.text != "".join(document.lines):
            _apply_change(connection, document, None, params.text)
        document.repo.saved(document)
        if document.tab:
            following.saved(connection, document, document.tab)
        connection.repos_changed(document.repo)


def _did_close(connection: Connection, params: types.DidCloseTextDocumentParams) -> None:
    if cell := connection.repos.cells.get(params.text_document.uri):
        notebook_sync.close_cell(connection, cell)
    elif (document := connection.repos.document(params.text_document.uri)) and not document.uri.endswith(CELLS):
        connection.repos.close(document.uri)
        following.closed(connection, document)
        connection.repos_changed(document.repo)


def _did_change_folders(connection: Connection, params: types.DidChangeWorkspaceFoldersParams) -> None:
    added, removed = ([folder.uri for folder in folders] for folders in (params.event.added, params.event.removed))
    connection.repos.change_folders(added, removed)
    connection.repos_changed(*connection.repos.all())


def _did_change_configuration(connection: Connection, params: types.DidChangeConfigurationParams) -> None:
    connection.start(connection.fetch_settings(params.settings))


async def _execute(connection: Connection, params: types.ExecuteCommandParams) -> object:
    with _without_full_collections() if params.command == "lore-ls.list" else nullcontext():
        return await transport.encode_if_long(await commands.execute(connection, params))


@contextmanager
def _without_full_collections() -> Iterator[None]:
    """A long list would set off several, each of which stops every thread to go through all its records."""

    def delay(collections: int) -> None:
        young, middle, full = gc.get_threshold()
        gc.set_threshold(young, middle, max(0, full + collections))

    delay(_HELD_COLLECTIONS)
    try:
        yield
    finally:
        delay(-_HELD_COLLECTIONS)


def _shutdown(connection: Connection, _: None = None) -> None:
    drafts = following.list_left_drafts(connection)
    wait(connection.repos.close_all(), _LAST_WORK_SECONDS)
    for file in drafts:
        with suppress(LoreError):
            following.leave_draft(connection, file)


async def _catch_up(connection: Connection, repo: OpenRepo) -> None:
    for notebook in connection.repos.notebooks.values():
        if notebook.document.repo is repo:
            notebook_sync.lay_out(connection, notebook)
    for document, tab in following.list_tabs(connection):
        if document.repo is repo:
            await following.catch_up(connection, document, tab)


def _apply_change(connection: Connection, document: OpenDocument, replaced: types.Range | None, text: str) -> None:
    document.lines, edit = edits.apply(document.lines, replaced, text, connection.client.encoding)
    document.repo.edit(document, edit)


def _exit(connection: Connection, code: int) -> NoReturn:
    """Ends the process. A normal exit would wait for the threads that read the input or index a repository."""
    _shutdown(connection)
    os._exit(code)


async def _exit_with_client(connection: Connection, process_id: int | None) -> None:
    """Exits when the client's process ends. The input may outlast it, if another process has inherited the pipe."""
    # On Windows signal 0 is no probe. An id that is unknown from the start belongs to another machine or container.
    if os.name == "nt" or not process_id or process_id < 0 or not _is_running(process_id):
        return
    while _is_running(process_id):
        await asyncio.sleep(_CLIENT_CHECK_SECONDS)
    _exit(connection, 1)


def _is_running(process_id: int) -> bool:
    try:
        os.kill(process_id, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


_HANDLERS: Mapping[str, Handler] = {
    types.INITIALIZED: _initialized,
    types.TEXT_DOCUMENT_DID_OPEN: _did_open,
    types.TEXT_DOCUMENT_DID_CHANGE: _did_change,
    types.TEXT_DOCUMENT_WILL_SAVE: _will_save,
    types.TEXT_DOCUMENT_DID_SAVE: _did_save,
    types.TEXT_DOCUMENT_DID_CLOSE: _did_close,
    types.NOTEBOOK_DOCUMENT_DID_OPEN: notebook_sync.did_open,
    types.NOTEBOOK_DOCUMENT_DID_CHANGE: notebook_sync.did_change,
    types.NOTEBOOK_DOCUMENT_DID_SAVE: notebook_sync.did_save,
    types.NOTEBOOK_DOCUMENT_DID_CLOSE: notebook_sync.did_close,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: _did_change_folders,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: _did_change_configuration,
    types.TEXT_DOCUMENT_HOVER: features.hover_at,
    types.TEXT_DOCUMENT_INLAY_HINT: features.inlay_hints,
    types.TEXT_DOCUMENT_CODE_LENS: features.code_lenses,
    types.WORKSPACE_SYMBOL: features.workspace_symbols,
    types.TEXT_DOCUMENT_CODE_ACTION: actions.code_actions,
    types.TEXT_DOCUMENT_COMPLETION: note_files.completions,
    types.TEXT_DOCUMENT_DOCUMENT_LINK: note_files.links,
    types.WORKSPACE_EXECUTE_COMMAND: _execute,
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
