"""The command that adds a note: with its text, as a draft to fill in, or from a comment."""

from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lore_ls.errors import LoreError
from lore_ls.lsp import edits
from lore_ls.lsp.arguments import Arguments
from lore_ls.lsp.comments import NoteComment, comment_at
from lore_ls.lsp.project import Document
from lore_ls.lsp.projects import required_file
from lore_ls.lsp.replies import Json, record_json, show_file
from lore_ls.lsp.session import Session
from lore_ls.text.place import Place
from lore_ls.workspace import reads, writes
from lore_ls.workspace.records import Record
from lore_ls.workspace.workspace import Workspace


async def add(session: Session, arguments: Arguments) -> Json:
    if arguments.get("fromComment"):
        return await _from_comment(session, arguments)
    file, kinds = required_file(arguments["uri"]), _kinds(arguments)
    project = session.projects.holding(file)

    def target(workspace: Workspace) -> Place:
        is_everywhere = kinds["scope"] == "user" and "line" not in arguments
        return workspace.place(project.top) if is_everywhere else target_at(workspace, file, arguments.get("line"))

    if "title" in arguments:
        title, body = arguments["title"], arguments.get("body", "")
        record = await project.run(lambda ws: writes.write(ws, target(ws), writes.NewNote(title, body, **kinds)).record)
        return record_json(session, project, record)
    if arguments.get("body"):
        raise LoreError("a note with a body needs a title; give both, or neither to get a draft")
    draft = await project.run(lambda workspace: writes.write_draft(workspace, target(workspace), **kinds))
    await show_file(session, draft, _heading(draft), "write the note in")
    return {"noteUri": session.projects.spellings.uri(draft)}


def target_at(workspace: Workspace, file: Path, line: int | None) -> Place:
    """A cursor on a blank line means the nearest text, below it for choice; in a blank file, the file."""
    lines = reads.lines_of(workspace, file) if line is not None else []
    # An editor has a line after the last line break.
    if line is None or not lines or not 1 <= line <= len(lines) + 1:
        return workspace.place(file, line)
    filled = (number for number, text in enumerate(lines, 1) if text.strip())
    return workspace.place(file, min(filled, key=lambda number: (abs(number - line), -number), default=None))


async def _from_comment(session: Session, arguments: Arguments) -> Json:
    """The note is written first, so that the text is always in one place or both."""
    document, kinds = session.projects.document(arguments["uri"]), _kinds(arguments)
    comment = comment_at(document, arguments.get("line", 0) - 1) if document else None
    if document is None or comment is None:
        raise LoreError("there is no `lore: ...` comment on that line; open the file and give the comment's line")
    project, lines, removal = document.project, document.lines, _removal(session, document, comment)

    def write(workspace: Workspace) -> Record:
        # Anchored on the text as it is about to be. The project lays the editor's text back before its next job.
        workspace.set_buffer(document.file, comment.remainder)
        target = workspace.place(document.file, comment.line)
        return writes.write(workspace, target, writes.NewNote(comment.title, comment.body, **kinds)).record

    record, is_removed = await project.run(write), False
    if session.client.applies_edits and document.lines is lines:
        with suppress(JsonRpcException):
            request = types.ApplyWorkspaceEditParams(removal, "Turn a comment into a note")
            is_removed = (await session.server.workspace_apply_edit_async(request)).applied
    if not is_removed:
        session.say(f"the note is in {record.file}, but the editor did not remove the comment; delete it yourself")
    return record_json(session, project, record)


def _removal(session: Session, document: Document, comment: NoteComment) -> types.WorkspaceEdit:
    start, end = (
        edits.position(document.lines, *spot, session.client.encoding) for spot in (comment.start, comment.end)
    )
    edit = types.TextEdit(types.Range(start, end), "")
    if not session.client.versions_edits:
        return types.WorkspaceEdit(changes={document.uri: [edit]})
    identifier = types.OptionalVersionedTextDocumentIdentifier(uri=document.uri, version=document.version)
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(identifier, [edit])])


def _kinds(arguments: Arguments) -> Json:
    return {"type": arguments.get("type", "note"), "scope": arguments.get("scope", "personal")}


def _heading(draft: Path) -> types.Position:
    """Where the title is to be typed."""
    lines = draft.read_text(encoding="utf-8").split("\n")
    return types.Position(lines.index("# "), len("# "))
