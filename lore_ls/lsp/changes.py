"""The commands that act on one note."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.lsp.adding import add, target_at
from lore_ls.lsp.arguments import Arguments
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.open_repo import OpenRepo
from lore_ls.lsp.replies import CommandReply, record_json, show_file
from lore_ls.lsp.repos import required_file
from lore_ls.render.common import one_line
from lore_ls.workspace import claims, edits, reads
from lore_ls.workspace.records import Record
from lore_ls.workspace.workspace import Workspace


async def _open(connection: Connection, arguments: Arguments) -> CommandReply:
    repo, reference = await _note(connection, arguments)
    record = await repo.run_indexed(lambda workspace: reads.get(workspace, reference))
    await show_file(connection, repo.top / record.file_on_disk, None, "the note is in")
    return record_json(connection, repo, record)


async def _change(
    change: Callable[[Workspace, str | Path], Record], connection: Connection, arguments: Arguments
) -> CommandReply:
    repo, reference = await _note(connection, arguments)
    return record_json(connection, repo, await repo.run_indexed(lambda workspace: change(workspace, reference)))


async def _reattach(connection: Connection, arguments: Arguments) -> CommandReply:
    file, line = required_file(arguments["uri"]), arguments.get("line")
    return await _change(lambda ws, note: edits.reattach(ws, note, target_at(ws, file, line)), connection, arguments)


async def _settle(connection: Connection, arguments: Arguments) -> CommandReply:
    return await _change(partial(claims.settle, both=arguments.get("both", False)), connection, arguments)


async def _forget(connection: Connection, arguments: Arguments) -> CommandReply:
    repo, reference = await _note(connection, arguments)
    record, trash = await repo.run_indexed(lambda workspace: edits.forget(workspace, reference))
    connection.say(f"forgot “{one_line(record.title)}”; it is kept in {trash}")
    return record_json(connection, repo, record) | {"noteUri": trash.as_uri()}


async def _note(connection: Connection, arguments: Arguments) -> tuple[OpenRepo, str | Path]:
    """`note` is a note file's URI or an id. `uri` picks the project, which matters when worktrees share the note."""
    note = arguments["note"]
    reference: str | Path = required_file(note, follow_link=False) if note.startswith("file:") else note
    if "uri" in arguments:
        return connection.repos.holding(required_file(arguments["uri"])), reference
    if isinstance(reference, Path):
        return connection.repos.holding(reference), reference
    holders, failure = {}, LoreError(f"no open project has the note {note!r}; give a `uri` inside its project")
    for repo in connection.repos.active():
        try:
            holders[repo.top / (await repo.run_indexed(partial(reads.get, reference=note))).file] = repo
        except LoreError as error:
            failure = error
    if len(holders) > 1:
        raise LoreError(f"{len(holders)} projects have a note {note!r}; give a `uri` inside the one that you mean")
    if not holders:
        raise failure
    return holders.popitem()[1], reference


VERBS: Mapping[str, Callable[[Connection, Arguments], Awaitable[CommandReply]]] = {
    "add": add,
    "open": _open,
    "resolve": partial(_change, partial(edits.set_status, status="resolved")),
    "reopen": partial(_change, partial(edits.set_status, status="open")),
    "verify": partial(_change, edits.verify),
    "share": partial(_change, partial(edits.set_scope, scope="team")),
    "unshare": partial(_change, partial(edits.set_scope, scope="personal")),
    "reattach": _reattach,
    "forget": _forget,
    "accept": partial(_change, claims.accept),
    "settle": _settle,
}
