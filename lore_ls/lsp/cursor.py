"""Works out what a command is for: the selected lines, the notes that cover them, and the one that is meant."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lore_ls.errors import LoreError
from lore_ls.lsp.arguments import Arguments, read_selection
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.diagnostics import marked_details
from lore_ls.lsp.edits import Lines, locate
from lore_ls.lsp.offers import OFFERS
from lore_ls.lsp.open_repo import OpenRepo
from lore_ls.lsp.repos import is_note_file, require_file
from lore_ls.lsp.views import View
from lore_ls.render.common import flatten
from lore_ls.text.lines import Encoding, normalize_newlines
from lore_ls.workspace import details, reads
from lore_ls.workspace.navigation import find_covered_lines
from lore_ls.workspace.records import Detail, Record
from lore_ls.workspace.workspace import Workspace

T = TypeVar("T")


class Covering(NamedTuple):
    """A note at the cursor, with the lines of its code there, from 1."""

    detail: Detail
    first: int = 0
    last: int = 0


def find_selected_lines(lines: Lines, selection: types.Range, encoding: Encoding) -> tuple[int, int]:
    """Returns the first and last line, from 0, of which text is selected. A line is not if only its indentation is."""
    selected = _cut(lines, selection, encoding)
    filled = [index for index, text in selected.items() if text.strip()]
    return (filled[0], filled[-1]) if filled else (min(selected), min(selected))


def find_selected_text(lines: Lines, selection: types.Range, encoding: Encoding) -> str:
    selected = _cut(lines, selection, encoding)
    first = lines[min(selected)]
    indent = first[: len(first) - len(first.lstrip(" \t"))]
    return dedent(indent + normalize_newlines("".join(selected.values())).lstrip("\ufeff \t")).strip()


def convert_cursor(connection: Connection, arguments: Arguments) -> Arguments:
    """Turns a `selection` into `line`, `endLine` and the `selected` text, and a cell's lines into its notebook's."""
    found, uri = dict(arguments), arguments.get("uri", "")
    cell = connection.repos.cells.get(uri)
    if "selection" in found:
        if found.keys() & {"line", "endLine"}:
            raise LoreError("give either `selection` or lines, and not both")
        if (document := cell or connection.repos.document(uri)) is None:
            raise LoreError("a `selection` is in an open document; give its `uri`, or give `line` and `endLine`")
        selection = document.lines, read_selection(found.pop("selection")), connection.client.encoding
        first, last = find_selected_lines(*selection)
        found |= {"line": first + 1, "selected": find_selected_text(*selection)}
        found |= {"endLine": last + 1} if last > first else {}
    if cell:
        found["uri"] = connection.repos.uris.uri(cell.notebook.document.file)
        for key in found.keys() & {"line", "endLine"}:
            if not cell.rows:
                raise LoreError("this cell is not in the notebook's file as Jupyter saves it; save the notebook first")
            if not 1 <= found[key] <= len(cell.lines):
                raise LoreError(f"the cell has no line {found[key]}; its lines are 1 to {len(cell.lines)}")
            found[key] = cell.rows[min(found[key], len(cell.rows)) - 1] + 1
    return found


async def find_covering(repo: OpenRepo, view: View, first: int, last: int) -> list[Covering]:
    """Returns the notes whose code or whose violation is on any of these lines, from 1, the innermost first."""

    own = [one for one in view.details if view.is_own(one.record)]

    def measure(_: Workspace) -> list[Covering]:
        return [Covering(one, *find_covered_lines(view.source, one.state)) for one in own] if view.source else []

    if view.find_covered:
        found = [Covering(one, *view.find_covered(one)) for one in own]
    else:
        found = await repo.run(measure) if own else []  # The source is the worker thread's.
    found = [one for one in found if one.first <= last and first <= one.last]
    if first == 1:  # where a folder's or a glob's instructions and warnings are marked
        found += [Covering(one, 1, 1) for one in marked_details(view) if not view.is_own(one.record)]
    by_place = {(one.record.file, one.place): one for one in view.details}
    for violation in view.violations_on(first - 1, last - 1):
        if violation.state == "matched" and (detail := by_place.get((violation.record.file, violation.record.place))):
            found.append(Covering(detail, violation.line or 1, violation.end_line or violation.line or 1))
    return sorted(found, key=lambda one: _rank(one, first, last))


async def list_notes_here(connection: Connection, arguments: Arguments) -> tuple[OpenRepo, list[Covering]]:
    """Returns each note once: the one whose file `uri` is, or else those that cover `line` to `endLine`."""
    file, document = require_file(arguments["uri"]), connection.repos.document(arguments["uri"])
    repo = document.repo if document else connection.repos.repo_for(file)
    if not repo.is_active:
        return repo, []
    if is_note_file(file):
        file = (document and document.tab and document.tab.moved_to) or file
        return repo, list(map(Covering, await repo.run_indexed(partial(details.explain_many, files=[str(file)]))))
    if document is None:
        raise LoreError(f"{file} is not open, so it has no cursor; open it, or name the note")
    found: dict[str, Covering] = {}
    line = arguments["line"]
    for one in await find_covering(repo, await repo.view(document), line, arguments.get("endLine", line)):
        found.setdefault(one.detail.record.file, one)
    return repo, list(found.values())


def has_cursor(arguments: Arguments) -> bool:
    return "uri" in arguments and ("line" in arguments or is_note_file(require_file(arguments["uri"])))


async def name_note(connection: Connection, verb: str, arguments: Arguments) -> Arguments:
    """Fills in `note` with the innermost note at the cursor that the verb is for. Among equals the user chooses."""
    if not has_cursor(arguments):
        raise LoreError(f"lore-ls.{verb} needs the argument 'note', or a cursor in `uri` and `line`")
    repo, here = await list_notes_here(connection, arguments)
    fitting = [one for one in here if OFFERS[verb](one.detail.record)]
    if verb == "verify":  # a fresh note may be confirmed too
        fitting = fitting or [one for one in here if one.detail.record.status == "open"]
    if not fitting:
        which = f"no note here that can take `{verb}`" if here else "no note here"
        raise LoreError(f"there is {which}; put the cursor in a note's code, or open the note")
    nearest = [one.detail.record for one in fitting if _identify_code(one) == _identify_code(fitting[0])]
    record = await _choose(connection, verb, nearest)
    return {**arguments, "note": connection.repos.uris.uri(repo.top / record.file)}


async def run_on_note(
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


async def _choose(connection: Connection, verb: str, records: list[Record]) -> Record:
    if len(records) == 1:
        return records[0]
    choices = {f"{flatten(one.title, 60)} ({one.id})": one for one in records}
    with suppress(JsonRpcException):
        if connection.client.asks_questions and (answer := await connection.ask("Which note?", choices)) in choices:
            return choices[str(answer)]
    raise LoreError(f"{len(records)} notes are here, so choose one to {verb}: {'; '.join(choices)}")


def _identify_code(one: Covering) -> tuple[object, ...]:
    return one.detail.record.path, one.detail.record.line is None, one.first, one.last


def _rank(one: Covering, first: int, last: int) -> tuple[object, ...]:
    record = one.detail.record
    is_of_file = record.line is None and one.last == 1
    is_marked_here = first <= (record.line or 1) <= last
    return record.status != "open", is_of_file, one.last - one.first, not is_marked_here, -len(record.path)


def _cut(lines: Lines, selection: types.Range, encoding: Encoding) -> dict[int, str]:
    """Returns the selected part of each line that the selection touches, by index."""
    (first, start), (last, end) = sorted(locate(lines, at, encoding) for at in (selection.start, selection.end))
    return {
        index: lines[index][start if index == first else 0 : end if index == last else None]
        for index in range(first, last + 1)
    }
