"""The commands for an extension that draws notes itself: what inlay hints and the hover show, as data."""

from lsprotocol import types

from lore_ls.errors import LoreError
from lore_ls.lsp.arguments import Arguments
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.diagnostics import marked
from lore_ls.lsp.features import cards_at, line_labels
from lore_ls.lsp.replies import CommandReply, record_json
from lore_ls.lsp.views import shown_line
from lore_ls.render.hover import hover_parts

_MAX_POSITION = 2**31 - 1


async def labels(connection: Connection, arguments: Arguments) -> CommandReply:
    document = connection.repos.document(arguments["uri"])
    if document is None or document.is_note:
        return {"labels": []}
    view = await document.repo.view(document)
    return {
        "labels": [
            {"line": shown_line(record) + 1, "text": text, "record": record_json(connection, document.repo, record)}
            for record, text in line_labels(view, marked(view))
        ]
    }


async def hover(connection: Connection, arguments: Arguments) -> CommandReply:
    line, column = arguments["line"], arguments.get("column", 1)
    if not (1 <= line <= _MAX_POSITION and 1 <= column <= _MAX_POSITION):
        raise LoreError(f"there is no line {line}, column {column}; both count from 1")
    document = connection.repos.document(arguments["uri"])
    if document is None:
        return {"parts": []}
    cards = await cards_at(connection, document, types.Position(line - 1, column - 1))
    return {
        "parts": [
            {"markdown": markdown, "record": record and record_json(connection, document.repo, record)}
            for markdown, record in hover_parts(cards)
        ]
    }
