"""The command `lore-ls.add`. Writing is slow to import and the first hover does not need it, so it is imported late."""

from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lore_ls.errors import LoreError
from lore_ls.lsp.arguments import Arguments, read_more_places, read_place, read_rule
from lore_ls.lsp.comments import NoteComment, comment_at
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.edits import position
from lore_ls.lsp.note_tabs import Draft, read_text
from lore_ls.lsp.open_repo import OpenDocument
from lore_ls.lsp.replies import CommandReply, report_written, show_file
from lore_ls.lsp.repos import require_file
from lore_ls.render.common import flatten
from lore_ls.text.place import Place
from lore_ls.workspace.navigation import find_place_for_rule
from lore_ls.workspace.records import Written
from lore_ls.workspace.workspace import Workspace, operation

RULE_KEYS = ("require", "forbid", "advisory")
_TITLE_CODE_CHARACTERS = 60


async def add(connection: Connection, arguments: Arguments) -> CommandReply:
    """Adds a note: with its text, as a draft to fill in, or from a comment."""
    from lore_ls.workspace import writes

    kinds = {"type": arguments.get("type", "note"), "scope": arguments.get("scope", "personal")}
    kinds |= {key: arguments[key] for key in RULE_KEYS if key in arguments}
    if arguments.get("fromComment"):
        return await _add_from_comment(connection, arguments, kinds)
    if "rule" in arguments:
        return await _add_rule(connection, arguments, {**kinds, "type": arguments.get("type", "warning")})
    if arguments.get("body") and "title" not in arguments:
        raise LoreError("a note with a body needs a title; give both, or neither to get a draft")
    repo = connection.repos.repo_for(require_file(arguments["uri"]))

    def read(workspace: Workspace) -> tuple[Place, writes.NewNote]:
        is_everywhere = kinds["scope"] == "user" and not arguments.keys() & {"line", "endLine"}
        fields = kinds | read_more_places(workspace, arguments)
        note = writes.NewNote(arguments.get("title"), arguments.get("body", ""), **fields)
        return workspace.place(repo.top) if is_everywhere else read_place(workspace, arguments), note

    if "title" in arguments:
        written = await repo.run(lambda workspace: writes.write(workspace, *read(workspace)))
        return report_written(connection, repo, written)
    draft = await repo.run(lambda workspace: operation(writes.create)(workspace, *read(workspace)))
    connection.drafts[draft] = Draft(read_text(draft) or "")
    heading = connection.drafts[draft].text.split("\n").index("# ")
    await show_file(connection, draft, types.Position(heading, len("# ")), "write the note in")
    return {"noteUri": connection.repos.uris.uri(draft)}


async def _add_rule(connection: Connection, arguments: Arguments, kinds: Arguments) -> CommandReply:
    """Adds a note that requires or forbids the selected code. One without a title is shown, for its reason."""
    from lore_ls.workspace import writes

    rule, repo = read_rule(arguments), connection.repos.repo_for(require_file(arguments["uri"]))
    code = flatten(arguments["selected"], _TITLE_CODE_CHARACTERS)
    title = arguments.get("title", f"{'Keep' if rule.kind == 'require' else 'Do not use'} `{code}`")

    def write(workspace: Workspace) -> Written:
        fields = {**kinds, **read_more_places(workspace, arguments), rule.kind: [*kinds.get(rule.kind, ()), rule]}
        place = find_place_for_rule(workspace, read_place(workspace, arguments), rule.kind)
        return writes.write(workspace, place, writes.NewNote(title, arguments.get("body", ""), **fields))

    written = await repo.run(write)
    if "title" not in arguments:
        file = repo.top / written.record.file
        await show_file(connection, file, types.Position((read_text(file) or "").count("\n"), 0), "give the reason in")
    return report_written(connection, repo, written)


async def _add_from_comment(connection: Connection, arguments: Arguments, kinds: Arguments) -> CommandReply:
    """Writes the note before it removes the comment, so that the text is always in one place or both."""
    from lore_ls.workspace import writes

    document = connection.repos.document(arguments["uri"])
    comment = comment_at(document, arguments.get("line", 0) - 1) if document else None
    if document is None or comment is None:
        raise LoreError("there is no `lore: ...` comment on that line; open the file and give the comment's line")
    if "endLine" in arguments:
        raise LoreError("a comment's note is on the comment's line of code; leave out `endLine`, or give a title")
    repo, lines, removal = document.repo, document.lines, _build_removal(connection, document, comment)

    def write(workspace: Workspace) -> Written:
        # Anchored on the text as it is about to be. The repo restores the editor's text before its next job.
        workspace.set_buffer(document.file, comment.remainder)
        note = writes.NewNote(comment.title, comment.body, **kinds, **read_more_places(workspace, arguments))
        return writes.write(workspace, workspace.place(document.file, comment.line), note)

    written, is_removed = await repo.run(write), False
    if connection.client.applies_edits and document.lines is lines:
        with suppress(JsonRpcException):
            request = types.ApplyWorkspaceEditParams(removal, "Turn a comment into a note")
            is_removed = (await connection.server.workspace_apply_edit_async(request)).applied
    if not is_removed:
        file = written.record.file
        connection.say(f"the note is in {file}, but the editor did not remove the comment; delete it yourself")
    return report_written(connection, repo, written)


def _build_removal(connection: Connection, document: OpenDocument, comment: NoteComment) -> types.WorkspaceEdit:
    start, end = (position(document.lines, *at, connection.client.encoding) for at in (comment.start, comment.end))
    return connection.build_edit(document, types.TextEdit(types.Range(start, end), ""))
