"""What commands give back: records as JSON, and files to show."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lore_ls.lsp.connection import Connection
from lore_ls.lsp.open_repo import OpenRepo
from lore_ls.workspace.records import Finding, InvalidFile, Record

CommandReply = dict[str, Any]


def record_json(connection: Connection, repo: OpenRepo, item: Record | Finding | InvalidFile) -> CommandReply:
    """Its fields, with the URIs of its project, its note file and, if it has a path, its code."""
    uri = connection.repos.uris.uri
    code = {} if isinstance(item, InvalidFile) else {"uri": uri(repo.top / item.path)}
    # `asdict` copies every string, which would be most of the time of a long list.
    fields = vars(item) if not isinstance(item, Record) or item.claim is None else asdict(item)
    alarm = {"alarm": item.alarm} if isinstance(item, Record) else {}
    return {**fields, **alarm, **code, "noteUri": uri(repo.top / item.file), "root": uri(repo.top)}


async def show_file(connection: Connection, file: Path, cursor: types.Position | None, otherwise: str) -> None:
    """Opens the file in the editor, or else gives its path after the words `otherwise`."""
    if connection.client.shows_documents:
        selection = types.Range(cursor, cursor) if cursor else None
        request = types.ShowDocumentParams(connection.repos.uris.uri(file), take_focus=True, selection=selection)
        with suppress(JsonRpcException):
            if (await connection.server.window_show_document_async(request)).success:
                return
    connection.say(f"{otherwise} {file}")
