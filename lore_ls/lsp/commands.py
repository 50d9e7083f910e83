"""`workspace/executeCommand`: what code actions run, and what editor extensions and scripts build on.

`COMMANDS`, at the end, lists them all. The operations that write, search or check are slow to import and the first
hover needs none of them, so each command imports its own.
"""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from itertools import chain, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, TypeVar

from lsprotocol import types

from lore_ls.anchor.model import Candidate
from lore_ls.errors import LoreError
from lore_ls.lsp.adding import RULE_KEYS, add
from lore_ls.lsp.arguments import Arguments, parse_arguments, read_more_places, read_place
from lore_ls.lsp.connection import Connection, to_rpc_error
from lore_ls.lsp.diagnostics import marked_records
from lore_ls.lsp.features import cards_at, line_labels
from lore_ls.lsp.gone_lines import ask_for_place
from lore_ls.lsp.open_repo import OpenRepo
from lore_ls.lsp.replies import CommandReply, show_file, show_remarks, to_json
from lore_ls.lsp.repos import require_file
from lore_ls.lsp.views import shown_line
from lore_ls.notes.model import Scope, Status
from lore_ls.render.common import flatten
from lore_ls.render.hover import format_hover_parts
from lore_ls.workspace import reads
from lore_ls.workspace.records import Record, Written
from lore_ls.workspace.workspace import Workspace

T = TypeVar("T")

_DEFAULT_HITS = 20
_MAX_POSITION = 2**31 - 1
# A request waits for one page at most. Smaller pages spend more of their time on starting.
_PAGE_NOTES = 300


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
        arguments = parse_arguments(params.command, command.required, command.optional, params.arguments)
        return await command.run(connection, arguments)
    except LoreError as error:
        if not connection.client.shows_failed_commands:
            connection.say(str(error), types.MessageType.Error)
        raise to_rpc_error(error) from None
    finally:
        if command and command.writes:
            connection.notes_written()


async def list_in_pages(repo: OpenRepo, convert: Callable[[Record], T]) -> list[T]:
    """Lists every note in the order of `reads.list_records`. Between pages the repo's thread answers the editor.

    Pages go by id, so a note that is moved or shared meanwhile comes once.
    """
    ids, found = await repo.run_indexed(reads.list_ids), []
    for start in range(0, len(ids), _PAGE_NOTES):
        page = await repo.run_indexed(partial(reads.list_with_sort_keys, ids=ids[start : start + _PAGE_NOTES]))
        found += [(rank, convert(record)) for rank, record in page]
    return [one for _, one in sorted(found, key=itemgetter(0))]


async def _open(connection: Connection, arguments: Arguments) -> CommandReply:
    repo, record = await _run_on_note(connection, arguments, reads.get)
    await show_file(connection, repo.top / record.file_on_disk, None, "the note is in")
    return to_json(connection, repo, record)


async def _reattach(connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.workspace import edits

    def move(workspace: Workspace, note: str | Path) -> Record:
        place, more = read_place(workspace, arguments), read_more_places(workspace, arguments)
        changes = edits.Changes(place=place, place_number=arguments.get("place"), **more)
        return edits.update(workspace, note, changes).record

    return await _edit(connection, arguments, move)


async def _settle(connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.workspace import claims

    return await _edit(connection, arguments, partial(claims.settle, both=arguments.get("both", False)))


async def _set_status(status: Status, connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.workspace import edits

    return await _edit(connection, arguments, partial(edits.set_status, status=status))


async def _verify(connection: Connection, arguments: Arguments) -> CommandReply:
    """Verifies the note, after asking about each of its lines that is gone. A client that cannot ask is told."""
    from lore_ls.workspace import edits

    chosen: dict[int, Candidate] = {}
    asks = connection.client.asks_questions and not arguments.get("keepSymbol")

    def verify(workspace: Workspace, note: str | Path) -> Written:
        choices = {index: workspace.place(workspace.root / one.path, one.line) for index, one in chosen.items()}
        reason = arguments.get("reason", "").strip() or None
        changes = edits.Changes(verify=True, choices=choices if asks else None, reason=reason)
        return edits.update(workspace, note, changes)

    while True:
        try:
            repo, written = await _run_on_note(connection, arguments, verify)
        except edits.LineGone as gone:
            chosen[gone.place] = await ask_for_place(connection, gone.title, gone.symbol, gone.candidates)
            continue
        show_remarks(connection, () if arguments.get("keepSymbol") else written.remarks, types.MessageType.Warning)
        return to_json(connection, repo, written.record)


async def _set_scope(scope: Scope, connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.workspace import edits

    return await _edit(connection, arguments, partial(edits.set_scope, scope=scope))


async def _forget(connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.workspace import edits

    repo, (record, trash) = await _run_on_note(connection, arguments, edits.forget)
    connection.say(f"forgot “{flatten(record.title)}”; it is kept in {trash}")
    return to_json(connection, repo, record) | {"noteUri": trash.as_uri()}


async def _accept(connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.workspace import claims

    return await _edit(connection, arguments, claims.accept)


async def _list(connection: Connection, arguments: Arguments) -> CommandReply:
    reply: CommandReply = {"records": [], "invalid": []}
    for repo, path in _select_paths(connection, arguments):
        convert = partial(to_json, connection, repo)
        if path == repo.top:
            records = await list_in_pages(repo, convert)
        else:
            records = list(map(convert, await repo.run_indexed(partial(reads.list_records, path=path))))
        broken = await connection.list_new_violations(repo)
        reply["records"] += [one | {"broken": broken[one["file"]]} if one["file"] in broken else one for one in records]
        reply["invalid"] += map(convert, await repo.run_indexed(reads.list_invalid_files))
    return reply


async def _search(connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.workspace.search import search_notes

    limit, ranked, total = arguments.get("limit", _DEFAULT_HITS), [], 0
    for repo, path in _select_paths(connection, arguments):
        hits = await repo.run_indexed(partial(search_notes, query=arguments["query"], path=path, limit=limit))
        ranked.append([to_json(connection, repo, record) for record in hits.records])
        total += hits.total
    # Ranks in different repos cannot be compared, so they are interleaved.
    return {"records": list(filter(None, chain(*zip_longest(*ranked))))[:limit], "total": total}


async def _check(connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.workspace import checks

    since, strict, findings = arguments.get("since"), arguments.get("strict", False), []
    for repo, path in _select_paths(connection, arguments):
        report = await repo.run_indexed(partial(checks.check, paths=[path], since=since, strict=strict))
        for some, is_minor in ((report.findings, False), (report.minor, True)):
            findings += [to_json(connection, repo, finding) | {"minor": is_minor} for finding in some]
    return {"findings": findings}


async def _labels(connection: Connection, arguments: Arguments) -> CommandReply:
    """Returns what inlay hints show, as data, for an extension that draws notes itself."""
    document = connection.repos.document(arguments["uri"])
    if document is None or document.is_note:
        return {"labels": []}
    view = await document.repo.view(document)
    return {
        "labels": [
            {"line": shown_line(record) + 1, "text": text, "record": to_json(connection, document.repo, record)}
            for record, text in line_labels(view, marked_records(view))
        ]
    }


async def _hover(connection: Connection, arguments: Arguments) -> CommandReply:
    """Returns what the hover shows, as data, for an extension that adds its own links."""
    line, column = arguments["line"], arguments.get("column", 1)
    if not (1 <= line <= _MAX_POSITION and 1 <= column <= _MAX_POSITION):
        raise LoreError(f"there is no line {line}, column {column}; both count from 1")
    document = connection.repos.document(arguments["uri"])
    if document is None:
        return {"parts": []}
    cards = await cards_at(connection, document, types.Position(line - 1, column - 1))
    return {
        "parts": [
            {"markdown": markdown, "record": record and to_json(connection, document.repo, record)}
            for markdown, record in format_hover_parts(cards)
        ]
    }


async def _edit(
    connection: Connection, arguments: Arguments, act: Callable[[Workspace, str | Path], Record]
) -> CommandReply:
    repo, record = await _run_on_note(connection, arguments, act)
    return to_json(connection, repo, record)


async def _run_on_note(
    connection: Connection, arguments: Arguments, act: Callable[[Workspace, str | Path], T]
) -> tuple[OpenRepo, T]:
    """Runs the operation on `note`, a note file's URI or an id. `uri` picks the repo, as worktrees may share a note."""
    note = arguments["note"]
    reference = require_file(note, follow_link=False) if note.startswith("file:") else note
    file = require_file(arguments["uri"]) if "uri" in arguments else reference
    repo = connection.repos.repo_for(file) if isinstance(file, Path) else await _find_repo_by_id(connection, note)
    return repo, await repo.run_indexed(lambda workspace: act(workspace, reference))


async def _find_repo_by_id(connection: Connection, note: str) -> OpenRepo:
    """Returns the repo that has the note. It refuses an id that names different files in different repos."""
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
    return holders.popitem()[1]


def _select_paths(connection: Connection, arguments: Arguments) -> list[tuple[OpenRepo, Path]]:
    """Returns the file or folder that `uri` names, else the top of every repo."""
    if "uri" not in arguments:
        return [(repo, repo.top) for repo in connection.repos.active()]
    file = require_file(arguments["uri"])
    repo = connection.repos.repo_for(file)
    return [(repo, file)] if repo.is_active else []


_PLACE_KEYS = ("line", "endLine", "also", "exclude")
COMMANDS: Mapping[str, Command] = {
    "lore-ls.add": Command(add, ("uri",), (*_PLACE_KEYS, *RULE_KEYS, "title", "body", "type", "scope", "fromComment")),
    "lore-ls.open": Command(_open, ("note",), writes=False),
    "lore-ls.reattach": Command(_reattach, ("note", "uri"), (*_PLACE_KEYS, "place")),
    "lore-ls.settle": Command(_settle, ("note",), ("uri", "both")),
    "lore-ls.resolve": Command(partial(_set_status, "resolved"), ("note",)),
    "lore-ls.reopen": Command(partial(_set_status, "open"), ("note",)),
    "lore-ls.verify": Command(_verify, ("note",), ("uri", "keepSymbol", "reason")),
    "lore-ls.share": Command(partial(_set_scope, "team"), ("note",)),
    "lore-ls.unshare": Command(partial(_set_scope, "personal"), ("note",)),
    "lore-ls.forget": Command(_forget, ("note",)),
    "lore-ls.accept": Command(_accept, ("note",)),
    "lore-ls.list": Command(_list, writes=False),
    "lore-ls.search": Command(_search, ("query",), ("uri", "limit"), writes=False),
    "lore-ls.check": Command(_check, (), ("uri", "since", "strict"), writes=False),
    "lore-ls.labels": Command(_labels, ("uri",), (), writes=False),
    "lore-ls.hover": Command(_hover, ("uri", "line"), ("column",), writes=False),
}
