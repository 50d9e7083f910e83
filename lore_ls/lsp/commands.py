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
from lore_ls.lsp.listing import every_note
from lore_ls.lsp.project import Project
from lore_ls.lsp.projects import required_file
from lore_ls.lsp.replies import Json, record_json
from lore_ls.lsp.session import Session, refusal
from lore_ls.workspace import reads

_DEFAULT_HITS = 20


class Command(NamedTuple):
    run: Callable[[Session, Arguments], Awaitable[Json]]
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ("uri",)
    writes: bool = True


async def execute(session: Session, params: types.ExecuteCommandParams) -> Json:
    command = COMMANDS.get(params.command)
    try:
        if command is None:
            raise LoreError(f"there is no command {params.command!r}; use one of {', '.join(COMMANDS)}")
        arguments = checked(params.command, params.arguments, command.required, command.optional)
        return await command.run(session, arguments)
    except LoreError as error:
        if not session.client.shows_failed_commands:
            session.say(str(error), types.MessageType.Error)
        raise refusal(error) from None
    finally:
        if command and command.writes:
            session.notes_written()


async def _on_note(verb: str, session: Session, arguments: Arguments) -> Json:
    from lore_ls.lsp.changes import VERBS  # slow to import, and the first hover does not need it

    return await VERBS[verb](session, arguments)


async def _list(session: Session, arguments: Arguments) -> Json:
    reply: Json = {"records": [], "invalid": []}
    for project, path in _scope(session, arguments):
        convert = partial(record_json, session, project)
        if path == project.top:
            reply["records"] += await every_note(project, convert)
        else:
            reply["records"] += map(convert, await project.run_indexed(partial(reads.list_records, path=path)))
        reply["invalid"] += map(convert, await project.run_indexed(reads.invalid_files))
    return reply


async def _search(session: Session, arguments: Arguments) -> Json:
    # Imported here, since it brings in the sessions, which nothing else in the server needs.
    from lore_ls.workspace.search import search_notes

    limit, ranked, total = arguments.get("limit", _DEFAULT_HITS), [], 0
    for project, path in _scope(session, arguments):
        hits = await project.run_indexed(partial(search_notes, query=arguments["query"], path=path, limit=limit))
        ranked.append([record_json(session, project, record) for record in hits.records])
        total += hits.total
    # Ranks in different projects cannot be compared, so they take turns.
    return {"records": list(filter(None, chain(*zip_longest(*ranked))))[:limit], "total": total}


async def _check(session: Session, arguments: Arguments) -> Json:
    from lore_ls.workspace import checks

    findings = []
    for project, path in _scope(session, arguments):
        since, strict = arguments.get("since"), arguments.get("strict", False)
        report = await project.run_indexed(partial(checks.check, paths=[path], since=since, strict=strict))
        for some, is_minor in ((report.findings, False), (report.minor, True)):
            findings += [record_json(session, project, finding) | {"minor": is_minor} for finding in some]
    return {"findings": findings}


def _scope(session: Session, arguments: Arguments) -> list[tuple[Project, Path]]:
    """The file or folder that `uri` names, else every project."""
    if "uri" not in arguments:
        return [(project, project.top) for project in session.projects.active()]
    file = required_file(arguments["uri"])
    project = session.projects.holding(file)
    return [(project, file)] if project.is_active else []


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
