"""Notes in the cells of a notebook editor."""

import json

import pytest
from lsprotocol import types

from tests.lsp.editor import note, until

pytestmark = pytest.mark.asyncio(loop_scope="module")

CELLS = ["import gateway\n", 'def charge(amount):\n    print("é😀")\n    return gateway.send(amount)']


@pytest.fixture
def notebook(repo):
    cells = [{"cell_type": "code", "metadata": {}, "source": one.splitlines(keepends=True)} for one in CELLS]
    file = repo.write("pay.ipynb", json.dumps({"cells": cells, "metadata": {}}, indent=1, ensure_ascii=False) + "\n")
    note(repo, "pay.ipynb", "gateway.send", title="Once")
    note(repo, "pay.ipynb", None, title="Awake", forbid=["sleep("])
    repo.commit()
    return file


async def test_a_cell_document_has_hovers_diagnostics_and_commands(editor, notebook):
    first, cell = (
        editor.open(notebook, text, f"vscode-notebook-cell:{notebook}#W{i}s") for i, text in enumerate(CELLS)
    )
    assert "**Once**" in await cell.hover("return")
    assert await cell.hover("def") == ""
    cell.insert('print("😀"); sleep(1)\n    ', before="return")
    await until(cell.marked, [("sleep(", "Error")])
    assert (await first.hints(), await cell.hints()) == ({1: "Awake"}, {4: "Once"})
    target = (await editor.command("next", uri=first.uri, line=1, show=False))["target"]
    assert (target["uri"], target["line"]) == (cell.uri, 4)
    await editor.command("add", uri=cell.uri, line=1, title="Whole")
    await cell.act("return", "Resolve “Once”")
    assert await cell.hints() == {1: "Whole"}
    cell.close()
    await until(cell.diagnostics, [])


async def test_notebook_sync_follows_new_cells_and_edits(editor, notebook):
    client, uri = editor.client, notebook.as_uri()
    items = [types.TextDocumentItem(f"cell:{i}", "python", 1, text) for i, text in enumerate([*CELLS, "x = 1"])]
    cells = [types.NotebookCell(types.NotebookCellKind.Code, one.uri) for one in items]
    document = types.NotebookDocument(uri, "jupyter-notebook", 1, cells[:2])
    client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(document, items[:2]))
    await until(lambda: editor.diagnostics("cell:1"), [(3, "Information", "Once")])
    structure = types.NotebookDocumentCellChangeStructure(types.NotebookCellArrayChange(0, 0, cells[2:]), items[2:])
    edit = types.TextDocumentContentChangeWholeDocument(f"# Pay\n{CELLS[1]}")
    text = types.NotebookDocumentCellContentChanges(types.VersionedTextDocumentIdentifier(2, "cell:1"), [edit])
    change = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(structure, text_content=[text]))
    identifier = types.VersionedNotebookDocumentIdentifier(2, uri)
    client.notebook_document_did_change(types.DidChangeNotebookDocumentParams(identifier, change))
    await until(lambda: editor.diagnostics("cell:1"), [(4, "Information", "Once")])
    assert await editor.command("hover", uri="cell:2", line=1) == {"parts": []}
    client.notebook_document_did_close(types.DidCloseNotebookDocumentParams(types.NotebookDocumentIdentifier(uri), []))
    await until(lambda: editor.diagnostics("cell:1"), [])
