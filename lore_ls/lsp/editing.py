"""The command `lore-ls.edit`: a note's type, places and rules, changed from the code. Writing is imported late."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lore_ls.errors import LoreError
from lore_ls.lsp.arguments import Arguments, read_place, read_rule
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.cursor import run_on_note
from lore_ls.lsp.replies import CommandReply, report_written
from lore_ls.notes.model import NOTE_TYPES
from lore_ls.render.common import flatten
from lore_ls.workspace import reads
from lore_ls.workspace.records import Record, Written, list_allowed_types
from lore_ls.workspace.workspace import Workspace

EDIT_KEYS = ("type", "addPlace", "removePlace", "rule")


async def edit(connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.workspace import edits

    if all(arguments.get(key, False) is False for key in EDIT_KEYS):
        raise LoreError(f"there is nothing to change; give one of {', '.join(EDIT_KEYS)}")
    if arguments.get("addPlace") and "uri" not in arguments:
        raise LoreError("`addPlace` needs the place in `uri`, with `line` or `selection` if it is not the whole file")
    fields: dict[str, Any] = {"type": arguments.get("type")}
    if fields["type"] == "ask":
        fields["type"] = await _ask_for_type(connection, (await run_on_note(connection, arguments, reads.get))[1])
    if "removePlace" in arguments:
        fields["remove_places"] = [arguments["removePlace"]]

    def update(workspace: Workspace, note: str | Path) -> Written:
        if arguments.get("addPlace"):
            fields["add_places"] = [read_place(workspace, arguments)]
        if "rule" in arguments:
            rule = read_rule(arguments)
            fields["add_rules"] = [(rule.kind, rule)]
        return edits.update(workspace, note, edits.Changes(**fields))

    return report_written(connection, *await run_on_note(connection, arguments, update))


def list_other_types(record: Record) -> list[str]:
    return [one for one in list_allowed_types(record.claim) if one != record.type]


async def _ask_for_type(connection: Connection, record: Record) -> str | None:
    """Returns None if the user dismisses the question, which changes nothing."""
    if not connection.client.asks_questions:
        raise LoreError(f"this editor cannot be asked; give one of {', '.join(NOTE_TYPES)} as `type`")
    with suppress(JsonRpcException):
        question = f"“{flatten(record.title)}” has the type {record.type}. Which should it have?"
        return await connection.ask(question, list_other_types(record), types.MessageType.Info)
    return None
