"""What a command gives back: its reply, the file that it shows, and its remarks."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lore_ls.lsp.connection import Connection
from lore_ls.lsp.open_repo import OpenRepo
from lore_ls.render.common import flatten
from lore_ls.workspace.check_records import Finding
from lore_ls.workspace.records import InvalidFile, Record

CommandReply = dict[str, Any]

_REMARK_CHARACTERS = 500


def to_json(connection: Connection, repo: OpenRepo, item: Record | Finding | InvalidFile) -> CommandReply:
    """Serialises the item, with the URIs of its repo, its note file and, if it has a path, its code."""
    uri = connection.repos.uris.uri
    code = {} if isinstance(item, InvalidFile) else {"uri": uri(repo.top / item.path)}
    # `asdict` copies every string, which would be most of the time of a long list.
    fields = dict(vars(item)) if isinstance(item, Record) and not item.claim else asdict(item)
    if isinstance(item, Record):
        # A note with rules is judged by them, so a change to its code asks for no attention.
        alarm = None if item.rules and item.alarm == "changed" else item.alarm
        fields |= {"places": list(map(vars, item.places)), "rules": list(map(vars, item.rules)), "alarm": alarm}
    return {**fields, **code, "noteUri": uri(repo.top / item.file), "root": uri(repo.top)}


async def show_file(connection: Connection, file: Path, cursor: types.Position | None, otherwise: str) -> None:
    """Opens the file in the editor, or else gives its path after the words `otherwise`."""
    if connection.client.shows_documents:
        selection = types.Range(cursor, cursor) if cursor else None
        request = types.ShowDocumentParams(connection.repos.uris.uri(file), take_focus=True, selection=selection)
        with suppress(JsonRpcException):
            if (await connection.server.window_show_document_async(request)).success:
                return
    connection.say(f"{otherwise} {file}")


def show_remarks(connection: Connection, remarks: Iterable[str], level: types.MessageType) -> None:
    for remark in remarks:
        connection.say(flatten(remark, _REMARK_CHARACTERS), level)
