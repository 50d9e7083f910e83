"""What the client tells the server: its documents, folders and settings."""

from lsprotocol import types

from lore_ls.lsp import edits
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.open_repo import OpenDocument
from lore_ls.lsp.settings import SECTION


def did_open(connection: Connection, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    if document := connection.repos.open(item.uri, item.version, item.text):
        connection.publisher.opened(document.uri)
        connection.document_changed(document)
        connection.repos_changed()


def did_change(connection: Connection, params: types.DidChangeTextDocumentParams) -> None:
    if document := connection.repos.document(params.text_document.uri):
        document.version = params.text_document.version
        for change in params.content_changes:
            _apply(connection, document, getattr(change, "range", None), change.text)
        connection.document_changed(document)


def will_save(connection: Connection, params: types.WillSaveTextDocumentParams) -> None:
    if document := connection.repos.document(params.text_document.uri):
        document.repo.will_save(document, params.reason != types.TextDocumentSaveReason.Manual)


def did_save(connection: Connection, params: types.DidSaveTextDocumentParams) -> None:
    if document := connection.repos.document(params.text_document.uri):
        if params.text is not None and params.text != "".join(document.lines):
            _apply(connection, document, None, params.text)
        document.repo.saved(document)
        connection.repos_changed(document.repo)


def did_close(connection: Connection, params: types.DidCloseTextDocumentParams) -> None:
    if document := connection.repos.document(params.text_document.uri):
        connection.repos.close(document.uri)
        connection.repos_changed(document.repo)


def did_change_folders(connection: Connection, params: types.DidChangeWorkspaceFoldersParams) -> None:
    added, removed = ([folder.uri for folder in folders] for folders in (params.event.added, params.event.removed))
    connection.repos.change_folders(added, removed)
    connection.repos_changed(*connection.repos.all())


def did_change_configuration(connection: Connection, params: types.DidChangeConfigurationParams) -> None:
    connection.start(connection.fetch_settings(params.settings))


def initialized(connection: Connection, _: types.InitializedParams) -> None:
    connection.configure()
    connection.start(connection.fetch_settings())
    connection.repos_changed(*connection.repos.all())
    if connection.client.registers_for_settings:
        wish = types.Registration(SECTION, types.WORKSPACE_DID_CHANGE_CONFIGURATION, {"section": SECTION})
        connection.server.client_register_capability(types.RegistrationParams([wish]))


def _apply(connection: Connection, document: OpenDocument, replaced: types.Range | None, text: str) -> None:
    document.lines, edit = edits.apply(document.lines, replaced, text, connection.client.encoding)
    document.repo.edit(document, edit)
