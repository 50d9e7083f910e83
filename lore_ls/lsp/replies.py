"""What commands give back: records as JSON, and files to show."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lore_ls.lsp.project import Project
from lore_ls.lsp.session import Session
from lore_ls.workspace.records import Finding, InvalidFile, Record

Json = dict[str, Any]


def record_json(session: Session, project: Project, item: Record | Finding | InvalidFile) -> Json:
    """Its fields, with the URIs of its project, its note file and, if it has a path, its code."""
    uri = session.projects.spellings.uri
    code = {} if isinstance(item, InvalidFile) else {"uri": uri(project.top / item.path)}
    # `asdict` copies every string, which would be most of the time of a long list.
    fields = vars(item) if not isinstance(item, Record) or item.claim is None else asdict(item)
    alarm = {"alarm": item.alarm} if isinstance(item, Record) else {}
    return {**fields, **alarm, **code, "noteUri": uri(project.top / item.file), "root": uri(project.top)}


async def show_file(session: Session, file: Path, cursor: types.Position | None, otherwise: str) -> None:
    """Opens the file in the editor, or else gives its path after the words `otherwise`."""
    if session.client.shows_documents:
        selection = types.Range(cursor, cursor) if cursor else None
        request = types.ShowDocumentParams(session.projects.spellings.uri(file), take_focus=True, selection=selection)
        with suppress(JsonRpcException):
            if (await session.server.window_show_document_async(request)).success:
                return
    session.say(f"{otherwise} {file}")
