"""The command that adds a note: with its text, as a draft to fill in, or from a comment."""

from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lore_ls.errors import LoreError
from lore_ls.lsp import edits
from lore_ls.lsp.arguments import Arguments
from lore_ls.lsp.comments import NoteComment, comment_at
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.open_repo import OpenDocument
from lore_ls.lsp.replies import CommandReply, record_json, show_file
from lore_ls.lsp.repos import required_file
from lore_ls.text.place import Place
from lore_ls.workspace import reads, writes
from lore_ls.workspace.records import Record
from lore_ls.workspace.workspace import Workspace


async def add(connection: Connection, arguments: Arguments) -> CommandReply:
    if arguments.get("fromComment"):
        return await _from_comment(connection, arguments)
    file, kinds = required_file(arguments["uri"]), _kinds(arguments)
    repo = connection.repos.holding(file)

    def target(workspace: Workspace) -> Place:
        is_everywhere = kinds["scope"] == "user" and "line" not in arguments
        return workspace.place(repo.top) if is_everywhere else target_at(workspace, file, arguments.get("line"))

    if "title" in arguments:
        title, body = arguments["title"], arguments.get("body", "")
        record = await repo.run(lambda ws: writes.write(ws, target(ws), writes.NewNote(title, body, **kinds)).record)
        return record_json(connection, repo, record)
    if arguments.get("body"):
        raise LoreError("a note with a body needs a title; give both, or neither to get a draft")
    draft = await repo.run(lambda workspace: writes.write_draft(workspace, target(workspace), **kinds))
    await show_file(connection, draft, _heading(draft), "write the note in")
    return {"noteUri": connection.repos.uris.uri(draft)}


def target_at(workspace: Workspace, file: Path, line: int | None) -> Place:
    """A cursor on a blank line means the nearest text, below it for choice; in a blank file, the file."""
    lines = reads.lines_of(workspace, file) if line is not None else []
    # An editor has a line after the last line break.
    if line is None or not lines or not 1 <= line <= len(lines) + 1:
        return workspace.place(file, line)
    filled = (number for number, text in enumerate(lines, 1) if text.strip())
    return workspace.place(file, min(filled, key=lambda number: (abs(number - line), -number), default=None))


async def _from_comment(connection: Connection, arguments: Arguments) -> CommandReply:
    """The note is written first, so that the text is always in one place or both."""
    document, kinds = connection.repos.document(arguments["uri"]), _kinds(arguments)
    comment = comment_at(document, arguments.get("line", 0) - 1) if document else None
    if document is None or comment is None:
        raise LoreError("there is no `lore: ...` comment on that line; open the file and give the comment's line")
    repo, lines, removal = document.repo, document.lines, _removal(connection, document, comment)

    def write(workspace: Workspace) -> Record:
        # Anchored on the text as it is about to be. The project lays the editor's text back before its next job.
        workspace.set_buffer(document.file, comment.remainder)
        target = workspace.place(document.file, comment.line)
        return writes.write(workspace, target, writes.NewNote(comment.title, comment.body, **kinds)).record

    record, is_removed = await repo.run(write), False
    if connection.client.applies_edits and document.lines is lines:
        with suppress(JsonRpcException):
            request = types.ApplyWorkspaceEditParams(removal, "Turn a comment into a note")
            is_removed = (await connection.server.workspace_apply_edit_async(request)).applied
    if not is_removed:
        connection.say(f"the note is in {record.file}, but the editor did not remove the comment; delete it yourself")
    return record_json(connection, repo, record)


def _removal(connection: Connection, document: OpenDocument, comment: NoteComment) -> types.WorkspaceEdit:
    start, end = (
        edits.position(document.lines, *spot, connection.client.encoding) for spot in (comment.start, comment.end)
    )
    edit = types.TextEdit(types.Range(start, end), "")
    if not connection.client.versions_edits:
        return types.WorkspaceEdit(changes={document.uri: [edit]})
    identifier = types.OptionalVersionedTextDocumentIdentifier(uri=document.uri, version=document.version)
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(identifier, [edit])])


def _kinds(arguments: Arguments) -> CommandReply:
    return {"type": arguments.get("type", "note"), "scope": arguments.get("scope", "personal")}


def _heading(draft: Path) -> types.Position:
    """Where the title is to be typed."""
    lines = draft.read_text(encoding="utf-8").split("\n")
    return types.Position(lines.index("# "), len("# "))
