"""`workspace/executeCommand`: what code actions run, and what editor extensions and scripts build on.

`COMMANDS`, at the end, lists them all. The operations that write, search or check are slow to import and the first
hover needs none of them, so each command imports its own.
"""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from lore_ls.anchor.model import Candidate
from lore_ls.errors import LoreError
from lore_ls.lsp import following
from lore_ls.lsp.adding import RULE_KEYS, add
from lore_ls.lsp.arguments import MAX_POSITION, Arguments, parse_arguments, read_more_places, read_place
from lore_ls.lsp.connection import Connection, to_rpc_error
from lore_ls.lsp.cursor import convert_cursor, name_note, run_on_note
from lore_ls.lsp.diagnostics import marked_records
from lore_ls.lsp.editing import EDIT_KEYS, edit
from lore_ls.lsp.features import cards_at, line_labels
from lore_ls.lsp.gone_lines import ask_for_place
from lore_ls.lsp.listing import list_notes, select_paths
from lore_ls.lsp.navigation import go_to_next
from lore_ls.lsp.replies import CommandReply, show_file, show_line, show_remarks, to_json
from lore_ls.lsp.repos import require_file
from lore_ls.lsp.review import review
from lore_ls.lsp.scanning import scan
from lore_ls.lsp.views import at_place, is_in_file, shown_line
from lore_ls.notes.model import Scope, Status
from lore_ls.render.common import flatten
from lore_ls.render.hover import format_hover_parts
from lore_ls.workspace import reads
from lore_ls.workspace.records import Record, Written
from lore_ls.workspace.workspace import Workspace

_DEFAULT_HITS = 20


Run = Callable[[Connection, Arguments], Awaitable[CommandReply]]


class Command(NamedTuple):
    run: Run
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ("uri",)
    writes: bool = True
    is_on_note: bool = False
    takes_cells: bool = False
    """Whether it deals with a cell's URI itself. The others get the notebook's."""


async def execute(connection: Connection, params: types.ExecuteCommandParams) -> CommandReply:
    try:
        if (command := COMMANDS.get(params.command)) is None:
            raise LoreError(f"there is no command {params.command!r}; use one of {', '.join(COMMANDS)}")
        arguments = parse_arguments(params.command, command.required, command.optional, params.arguments)
        arguments = arguments if command.takes_cells else convert_cursor(connection, arguments)
        if command.is_on_note and "note" not in arguments:
            arguments = await name_note(connection, params.command.removeprefix("lore-ls."), arguments)
        async with following.writing(connection) if command.writes else nullcontext():
            reply = await command.run(connection, arguments)
        if "id" in reply:
            connection.remember(require_file(reply["noteUri"], follow_link=False))
        return reply
    except LoreError as error:
        if not connection.client.shows_failed_commands:
            connection.say(str(error), types.MessageType.Error)
        raise to_rpc_error(error) from None


async def _open(connection: Connection, arguments: Arguments) -> CommandReply:
    repo, record = await run_on_note(connection, arguments, reads.get)
    if "place" not in arguments:
        await show_file(connection, repo.top / record.file_on_disk, None, "the note is in")
        return to_json(connection, repo, record)
    if not 1 <= (number := arguments["place"]) <= len(record.places):
        raise LoreError(f"the note has no place {number}; its places are 1 to {len(record.places)}")
    if not is_in_file((record := at_place(record, number - 1)).here):
        raise LoreError(f"place {number} is lost or is a folder, so there is no code to show; open the note instead")
    await show_line(connection, repo.top / record.path, record.line or 1)
    return to_json(connection, repo, record)


async def _reattach(connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.workspace import edits

    def move(workspace: Workspace, note: str | Path) -> Record:
        place, more = read_place(workspace, arguments), read_more_places(workspace, arguments)
        changes = edits.Changes(place=place, place_number=arguments.get("place"), **more)
        return edits.update(workspace, note, changes).record

    connection.to_reattach = None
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
            repo, written = await run_on_note(connection, arguments, verify)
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

    if arguments.get("onlyDraft"):
        return {"discarded": following.leave_draft(connection, require_file(arguments["note"], follow_link=False))}
    repo, (record, trash) = await run_on_note(connection, arguments, edits.forget)
    connection.say(f"forgot “{flatten(record.title)}”; it is kept in {trash}")
    return to_json(connection, repo, record) | {"noteUri": trash.as_uri()}


async def _accept(connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.workspace import claims

    return await _edit(connection, arguments, claims.accept)


async def _search(connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.workspace.search import search_notes

    limit, ranked, total, partial_hits = arguments.get("limit", _DEFAULT_HITS), [], 0, 0
    for repo, path in select_paths(connection, arguments):
        hits = await repo.run_indexed(partial(search_notes, query=arguments["query"], path=path, limit=limit))
        ranked.append([to_json(connection, repo, record) for record in hits.records])
        total, partial_hits = total + hits.total, partial_hits + hits.partial
    # Ranks in different repos cannot be compared, so they are interleaved.
    records = list(filter(None, chain(*zip_longest(*ranked))))[:limit]
    return {"records": records, "total": total} | ({"matches": total - partial_hits} if partial_hits else {})


async def _check(connection: Connection, arguments: Arguments) -> CommandReply:
    from lore_ls.workspace import checks

    since, strict, findings = arguments.get("since"), arguments.get("strict", False), []
    for repo, path in select_paths(connection, arguments):
        report = await repo.run_indexed(partial(checks.check, paths=[path], since=since, strict=strict))
        for some, is_minor in ((report.findings, False), (report.minor, True)):
            findings += [to_json(connection, repo, finding) | {"minor": is_minor} for finding in some]
    return {"findings": findings}


async def _labels(connection: Connection, arguments: Arguments) -> CommandReply:
    """Returns what inlay hints show, as data, for an extension that draws notes itself."""
    document = connection.repos.document(arguments["uri"])
    if document is None or document.is_note:
        return {"labels": []}
    view, cell = await document.repo.current_view(document), connection.repos.cells.get(arguments["uri"])
    labels = []
    shown = (one for one in marked_records(view) if cell is None or cell.shows(shown_line(one)))
    for record, text in line_labels(view, shown):
        line, end = shown_line(record) + 1, record.end_line
        lines = {
            "line": cell.find_line(line) if cell else line,
            "endLine": cell.find_line(end) if cell and end else end,
        }
        labels.append(lines | {"text": text, "record": to_json(connection, document.repo, record)})
    return {"labels": labels}


async def _hover(connection: Connection, arguments: Arguments) -> CommandReply:
    """Returns what the hover shows, as data, for an extension that adds its own links."""
    line, column = arguments["line"], arguments.get("column", 1)
    if not (1 <= line <= MAX_POSITION and 1 <= column <= MAX_POSITION):
        raise LoreError(f"there is no line {line}, column {column}; both count from 1")
    document = connection.repos.document(arguments["uri"])
    if document is None:
        return {"parts": []}
    cards = await cards_at(connection, arguments["uri"], types.Position(line - 1, column - 1))
    return {
        "parts": [
            {"markdown": markdown, "record": record and to_json(connection, document.repo, record)}
            for markdown, record in format_hover_parts(cards)
        ]
    }


async def _edit(
    connection: Connection, arguments: Arguments, act: Callable[[Workspace, str | Path], Record]
) -> CommandReply:
    repo, record = await run_on_note(connection, arguments, act)
    return to_json(connection, repo, record)


def _on_note(run: Run, *optional: str, writes: bool = True) -> Command:
    """Describes a command that acts on `note` or, without one, on the note at the cursor."""
    return Command(run, (), ("note", "uri", *_CURSOR_KEYS, *optional), writes, is_on_note=True)


_CURSOR_KEYS = ("line", "endLine", "selection")
_PLACE_KEYS = (*_CURSOR_KEYS, "also", "exclude")
_NEW_NOTE_KEYS = ("title", "body", "type", "scope", "fromComment", "rule")
COMMANDS: Mapping[str, Command] = {
    "lore-ls.add": Command(add, ("uri",), (*_PLACE_KEYS, *RULE_KEYS, *_NEW_NOTE_KEYS)),
    "lore-ls.open": _on_note(_open, "place", writes=False),
    "lore-ls.edit": _on_note(edit, *EDIT_KEYS),
    "lore-ls.reattach": Command(_reattach, ("note", "uri"), (*_PLACE_KEYS, "place")),
    "lore-ls.settle": _on_note(_settle, "both"),
    "lore-ls.resolve": _on_note(partial(_set_status, "resolved")),
    "lore-ls.reopen": _on_note(partial(_set_status, "open")),
    "lore-ls.verify": _on_note(_verify, "keepSymbol", "reason"),
    "lore-ls.share": _on_note(partial(_set_scope, "team")),
    "lore-ls.unshare": _on_note(partial(_set_scope, "personal")),
    "lore-ls.forget": _on_note(_forget, "onlyDraft"),
    "lore-ls.accept": _on_note(_accept),
    "lore-ls.list": Command(list_notes, (), ("uri", *_CURSOR_KEYS, "types", "text", "groupBy"), writes=False),
    "lore-ls.search": Command(_search, ("query",), ("uri", "limit"), writes=False),
    "lore-ls.check": Command(_check, (), ("uri", "since", "strict"), writes=False),
    "lore-ls.next": Command(go_to_next, ("uri",), (*_CURSOR_KEYS, "within", "backwards", "note", "show"), writes=False),
    "lore-ls.review": Command(partial(review, execute), (), ("uri", "note", "limit", "ask"), writes=False),
    "lore-ls.scan": Command(scan, (), ("uri", "dryRun")),
    "lore-ls.labels": Command(_labels, ("uri",), (), writes=False, takes_cells=True),
    "lore-ls.hover": Command(_hover, ("uri", "line"), ("column",), writes=False, takes_cells=True),
}
