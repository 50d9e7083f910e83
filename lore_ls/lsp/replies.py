"""What a command gives back: its reply, the file that it shows, and its remarks."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lore_ls.lsp.connection import Connection
from lore_ls.lsp.notebooks import find_cell_at
from lore_ls.lsp.offers import list_offers
from lore_ls.lsp.open_repo import OpenRepo
from lore_ls.render.common import flatten
from lore_ls.workspace.check_records import Finding
from lore_ls.workspace.records import InvalidFile, Record, Written, find_alarm

CommandReply = dict[str, Any]

_REMARK_CHARACTERS = 500


def to_json(connection: Connection, repo: OpenRepo, item: Record | Finding | InvalidFile) -> CommandReply:
    """Serialises the item, with the URIs of its repo, its note file and, if it has a path, its code."""
    uri = connection.repos.uris.uri
    code = {} if isinstance(item, InvalidFile) else {"uri": uri(repo.top / item.path)}
    # `asdict` copies every string, which would be most of the time of a long list.
    fields = dict(vars(item)) if isinstance(item, Record) and not item.claim else asdict(item)
    if isinstance(item, Record):
        fields |= {"places": list(map(vars, item.places)), "rules": list(map(vars, item.rules))}
        fields |= {"alarm": find_alarm(item), "offers": list_offers(item)}
    return {**fields, **code, "noteUri": uri(repo.top / item.file), "root": uri(repo.top)}


async def show_file(connection: Connection, file: Path | str, cursor: types.Position | None, otherwise: str) -> None:
    """Opens a file or a URI in the editor, or else gives its path after the words `otherwise`."""
    if connection.client.shows_documents:
        selection = types.Range(cursor, cursor) if cursor else None
        uri = file if isinstance(file, str) else connection.repos.uris.uri(file)
        request = types.ShowDocumentParams(uri, take_focus=True, selection=selection)
        with suppress(JsonRpcException):
            if (await connection.server.window_show_document_async(request)).success:
                return
    connection.say(f"{otherwise} {file}")


async def show_line(connection: Connection, file: Path, line: int) -> None:
    at = locate_lines(connection, file, line)
    if connection.client.shows_documents:
        await show_file(connection, at["uri"], types.Position(at["line"] - 1, 0), f"go to line {at['line']} of")
    else:
        connection.say(f"go to {file}:{line}")


def locate_lines(connection: Connection, file: Path, line: int, end_line: int | None = None) -> CommandReply:
    """Returns the URI and the lines by which the editor knows some lines of a file: a cell's, if one holds them."""
    if cell := find_cell_at(connection.repos.notebooks.values(), file, line):
        return {"uri": cell.uri, "line": cell.find_line(line), "endLine": end_line and cell.find_line(end_line)}
    return {"uri": connection.repos.uris.uri(file), "line": line, "endLine": end_line}


def report_written(connection: Connection, repo: OpenRepo, written: Written) -> CommandReply:
    show_remarks(connection, written.remarks, types.MessageType.Info)
    return to_json(connection, repo, written.record) | {"remarks": written.remarks}


def show_remarks(connection: Connection, remarks: Iterable[str], level: types.MessageType) -> None:
    for remark in remarks:
        connection.say(flatten(remark, _REMARK_CHARACTERS), level)
