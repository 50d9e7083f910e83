"""Handles what the client tells of notebooks: by LSP's notebook sync, or as one document for each cell."""

from urllib.parse import urlsplit

from lsprotocol import types

from lore_ls.lsp import edits
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.notebooks import Cell, Notebook

SYNC_OPTIONS = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithNotebook(types.NotebookDocumentFilterPattern("**/*.ipynb"))], save=True
)


def find_notebook_uri(cell_uri: str) -> str | None:
    """Returns the file of a VS Code cell. Its authority names the machine that this server runs on."""
    parts = urlsplit(cell_uri) if cell_uri.startswith("vscode-notebook-cell:") else None
    return f"file://{parts.path}" if parts and parts.path.lower().endswith(".ipynb") else None


def open_cell(connection: Connection, notebook_uri: str, item: types.TextDocumentItem) -> None:
    if cell := _add_cell(connection, notebook_uri, item):
        update(connection, cell.notebook)


def change_cell(
    connection: Connection, cell: Cell, version: int, changes: list[types.TextDocumentContentChangeEvent]
) -> None:
    cell.version = version
    for change in changes:
        cell.lines = edits.apply(cell.lines, getattr(change, "range", None), change.text, connection.client.encoding)[0]
    update(connection, cell.notebook)


def close_cell(connection: Connection, cell: Cell) -> None:
    connection.repos.close_cell(cell)
    if cell.notebook.cells:
        update(connection, cell.notebook)
    connection.repos_changed(cell.notebook.document.repo)


def saved(connection: Connection, notebook: Notebook) -> None:
    update(connection, notebook)
    notebook.document.repo.saved(notebook.document)
    connection.repos_changed(notebook.document.repo)


def update(connection: Connection, notebook: Notebook) -> None:
    """Brings the notebook's document up to date with its cells and its file, and has the cells' diagnostics sent."""
    lay_out(connection, notebook)
    connection.document_changed(notebook.document)


def lay_out(connection: Connection, notebook: Notebook) -> None:
    document, text = notebook.document, notebook.build_text()
    if text != "".join(document.lines):
        document.lines, edit = edits.apply(document.lines, None, text, connection.client.encoding)
        document.repo.edit(document, edit)


def did_open(connection: Connection, params: types.DidOpenNotebookDocumentParams) -> None:
    uri, items = params.notebook_document.uri, {item.uri: item for item in params.cell_text_documents}
    for one in params.notebook_document.cells:
        if one.document in items:
            _add_cell(connection, uri, items[one.document])
    if notebook := connection.repos.notebook(uri):
        update(connection, notebook)


def did_change(connection: Connection, params: types.DidChangeNotebookDocumentParams) -> None:
    uri, changes, cells = params.notebook_document.uri, params.change.cells, connection.repos.cells
    if changes and (structure := changes.structure):
        order = [cell.uri for cell in before.cells] if (before := connection.repos.notebook(uri)) else []
        start = structure.array.start
        order[start : start + structure.array.delete_count] = [one.document for one in structure.array.cells or ()]
        for item in structure.did_open or ():
            _add_cell(connection, uri, item)
        for closed in structure.did_close or ():
            if closed.uri in cells:
                close_cell(connection, cells[closed.uri])
        if notebook := connection.repos.notebook(uri):
            notebook.cells.sort(key=lambda cell: order.index(cell.uri) if cell.uri in order else len(order))
            update(connection, notebook)
    for text in (changes and changes.text_content) or ():
        if cell := cells.get(text.document.uri):
            change_cell(connection, cell, text.document.version, list(text.changes))


def did_save(connection: Connection, params: types.DidSaveNotebookDocumentParams) -> None:
    if notebook := connection.repos.notebook(params.notebook_document.uri):
        saved(connection, notebook)


def did_close(connection: Connection, params: types.DidCloseNotebookDocumentParams) -> None:
    if notebook := connection.repos.notebook(params.notebook_document.uri):
        for cell in list(notebook.cells):
            connection.repos.close_cell(cell)
        connection.repos_changed(notebook.document.repo)


def _add_cell(connection: Connection, notebook_uri: str, item: types.TextDocumentItem) -> Cell | None:
    connection.publisher.invalidate(item.uri)
    return connection.repos.open_cell(notebook_uri, item.uri, item.version, item.text)
