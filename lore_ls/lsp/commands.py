"""`workspace/executeCommand`: what code actions run, and what editor extensions and scripts build on."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from lore_ls.errors import LoreError
from lore_ls.lsp import drawing
from lore_ls.lsp.arguments import Arguments, checked
from lore_ls.lsp.connection import Connection, refusal
from lore_ls.lsp.listing import every_note
from lore_ls.lsp.open_repo import OpenRepo
from lore_ls.lsp.replies import CommandReply, record_json
from lore_ls.lsp.repos import required_file
from lore_ls.workspace import reads

_DEFAULT_HITS = 20


class Command(NamedTuple):
    run: Callable[[Connection, Arguments], Awaitable[CommandReply]]
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ("uri",)
    writes: bool = True


async def execute(connection: Connection, params: types.ExecuteCommandParams) -> CommandReply:
    command = COMMANDS.get(params.command)
    try:
        if command is None:
            raise LoreError(f"there is no command {params.command!r}; use one of {', '.join(COMMANDS)}")
        arguments = checked(params.command, params.arguments, command.required, command.optional)
        return await command.run(connection, arguments)
    except LoreError as error:
        if not connection.client.shows_failed_commands:
            connection.say(str(error), types.MessageType.Error)
        raise refusal(error) from None
    finally:
        if command and command.writes:
            connection.notes_written()


async def _on_note(verb: str, connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.lsp.changes import VERBS  # slow to import, and the first hover does not need it

    return await VERBS[verb](connection, arguments)


async def _list(connection: Connection, arguments: Arguments) -> CommandReply:
    reply: CommandReply = {"records": [], "invalid": []}
    for repo, path in _scope(connection, arguments):
        convert = partial(record_json, connection, repo)
        if path == repo.top:
            reply["records"] += await every_note(repo, convert)
        else:
            reply["records"] += map(convert, await repo.run_indexed(partial(reads.list_records, path=path)))
        reply["invalid"] += map(convert, await repo.run_indexed(reads.invalid_files))
    return reply


async def _search(connection: Connection, arguments: Arguments) -> CommandReply:
    # Imported here, since it brings in the sessions, which nothing else in the server needs.
    from lore_ls.workspace.search import search_notes

    limit, ranked, total = arguments.get("limit", _DEFAULT_HITS), [], 0
    for repo, path in _scope(connection, arguments):
        hits = await repo.run_indexed(partial(search_notes, query=arguments["query"], path=path, limit=limit))
        ranked.append([record_json(connection, repo, record) for record in hits.records])
        total += hits.total
    # Ranks in different projects cannot be compared, so they take turns.
    return {"records": list(filter(None, chain(*zip_longest(*ranked))))[:limit], "total": total}


async def _check(connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.workspace import checks

    findings = []
    for repo, path in _scope(connection, arguments):
        since, strict = arguments.get("since"), arguments.get("strict", False)
        report = await repo.run_indexed(partial(checks.check, paths=[path], since=since, strict=strict))
        for some, is_minor in ((report.findings, False), (report.minor, True)):
            findings += [record_json(connection, repo, finding) | {"minor": is_minor} for finding in some]
    return {"findings": findings}


def _scope(connection: Connection, arguments: Arguments) -> list[tuple[OpenRepo, Path]]:
    """The file or folder that `uri` names, else every project."""
    if "uri" not in arguments:
        return [(repo, repo.top) for repo in connection.repos.active()]
    file = required_file(arguments["uri"])
    repo = connection.repos.holding(file)
    return [(repo, file)] if repo.is_active else []


COMMANDS: Mapping[str, Command] = {
    "lore-ls.add": Command(
        partial(_on_note, "add"), ("uri",), ("line", "title", "body", "type", "scope", "fromComment")
    ),
    "lore-ls.open": Command(partial(_on_note, "open"), ("note",), writes=False),
    "lore-ls.reattach": Command(partial(_on_note, "reattach"), ("note", "uri"), ("line",)),
    "lore-ls.settle": Command(partial(_on_note, "settle"), ("note",), ("uri", "both")),
    **{
        f"lore-ls.{verb}": Command(partial(_on_note, verb), ("note",))
        for verb in ("resolve", "reopen", "verify", "share", "unshare", "forget", "accept")
    },
    "lore-ls.list": Command(_list, writes=False),
    "lore-ls.search": Command(_search, ("query",), ("uri", "limit"), writes=False),
    "lore-ls.check": Command(_check, (), ("uri", "since", "strict"), writes=False),
    "lore-ls.labels": Command(drawing.labels, ("uri",), (), writes=False),
    "lore-ls.hover": Command(drawing.hover, ("uri", "line"), ("column",), writes=False),
}
