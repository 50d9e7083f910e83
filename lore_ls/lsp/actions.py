"""Code actions. Each is an edit or one of the server's own commands, so it works in any editor."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from lore_ls.errors import LoreError
from lore_ls.lsp.comments import comment_at, may_be_note_comment
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.cursor import find_covering, find_selected_lines, find_selected_text, list_notes_here
from lore_ls.lsp.editing import list_other_types
from lore_ls.lsp.edits import source_position
from lore_ls.lsp.gone_lines import describe_candidate
from lore_ls.lsp.offers import OFFERS
from lore_ls.lsp.open_repo import OpenDocument
from lore_ls.lsp.repos import ClientUris
from lore_ls.lsp.views import View, is_in_file
from lore_ls.render.common import flatten
from lore_ls.syntax.source import Source
from lore_ls.text.rule import RULE_KINDS
from lore_ls.workspace import reads
from lore_ls.workspace.records import Detail, Record, find_alarm, format_place
from lore_ls.workspace.rule_records import Violation
from lore_ls.workspace.workspace import Workspace

# The menu is shared with the main language server.
_MAX_NOTES = 5
_TITLE_CHARACTERS = 40
_CODE_CHARACTERS = 24
# A longer selection is meant as a range.
_MAX_RULE_LINES = 3

_NEW_NOTES = {
    "Add a personal note here": {"scope": "personal"},
    "Add a team note here": {"scope": "team"},
    "Add an AI instruction here": {"scope": "team", "type": "ai-instruction"},
}


class NoteAction(NamedTuple):
    title: str
    verb: str
    arguments: Mapping[str, object]
    is_fix: bool = False


class _Selection(NamedTuple):
    """What a request is about."""

    document: OpenDocument
    view: View
    first: int
    last: int
    """Indexes of the file's lines, also for a selection in a notebook's cell."""
    text: str
    is_in_cell: bool


async def code_actions(
    connection: Connection, params: types.CodeActionParams
) -> list[types.CodeAction | types.Command]:
    uri, encoding = params.text_document.uri, connection.client.encoding
    document, cell = connection.repos.document(uri), connection.repos.cells.get(uri)
    if document is None or (cell and not cell.rows):
        return []
    view = await document.repo.current_view(document)
    lines = (cell or view).lines
    first, last = find_selected_lines(lines, params.range, encoding)
    if cell:
        first, last = (cell.rows[min(one, len(cell.rows) - 1)] for one in (first, last))
    selection = _Selection(document, view, first, last, find_selected_text(lines, params.range, encoding), bool(cell))
    broken = _choose_violations(view.violations_on(first, last))
    found = [_open_action(connection.repos.uris, view, one.record, is_fix=True) for one in broken]
    found += await (_list_in_note if document.is_note else _list_in_code)(connection, params, selection)
    # A note may have several of its places in the selection.
    found = [action for number, action in enumerate(found) if action[:3] not in (one[:3] for one in found[:number])]
    # An empty kind is asked for only by the empty string.
    only = params.context.only or [""]
    kept = (one for one in found if "" in only or (one.is_fix and types.CodeActionKind.QuickFix in only))
    offered = [_to_protocol(action, connection.client.takes_code_actions) for action in kept]
    if connection.client.takes_code_actions and not cell and {"", types.CodeActionKind.QuickFix}.intersection(only):
        offered[len(broken) : len(broken)] = await _allow_actions(connection, document, view, broken)
        offered[:0] = await connection.stale_references.fixes(document, params, encoding, connection.build_edit)
    return offered


async def _list_in_note(connection: Connection, params: types.CodeActionParams, at: _Selection) -> list[NoteAction]:
    """Lists the commands for the note whose own file is open."""
    here, place = list(at.view.details), _name_cursor(connection.repos.uris, at)
    if at.document.tab and at.document.tab.moved_to:
        here = [one.detail for one in (await list_notes_here(connection, {"uri": params.text_document.uri}))[1]]
    found = [one for detail in here[:_MAX_NOTES] for one in _note_actions(connection.repos.uris, at.view, detail, True)]
    found += await _comment_actions(at, place)
    if here and _is_asked_for(params):
        found += _further_actions(connection, at.view, here[0].record, place)
    return found


async def _list_in_code(connection: Connection, params: types.CodeActionParams, at: _Selection) -> list[NoteAction]:
    """Lists the commands for the notes that cover the selection, and those that put a note there."""
    document, view, uris, is_asked_for = at.document, at.view, connection.repos.uris, _is_asked_for(params)
    covering = [one.detail for one in await find_covering(document.repo, view, at.first + 1, at.last + 1)]
    marked, place = view.on_lines(at.first, at.last), _name_cursor(uris, at)
    here = [
        one for one in covering if view.is_own(one.record) and (is_asked_for or one in marked or find_alarm(one.record))
    ]
    found = [one for detail in here[:_MAX_NOTES] for one in _note_actions(uris, view, detail, False)]
    found += await _comment_actions(at, place)
    if not is_asked_for:
        return found
    place |= {"endLine": at.last + 1} if at.last > at.first else {}
    found += [NoteAction(title, "add", place | kinds) for title, kinds in _NEW_NOTES.items()]
    found += _rule_actions(uris, view, covering, params.text_document.uri, params.range, at.text)
    found += _reattach_actions(uris, view, document.repo.last_summary.lost, place, marked)
    found += await _place_actions(connection, document, view, place, covering)
    if covering:
        found += _further_actions(connection, view, covering[0].record, place)
    return found


def _is_asked_for(params: types.CodeActionParams) -> bool:
    """An editor also asks at every move of the cursor, and would light a bulb on every line."""
    return params.context.trigger_kind != types.CodeActionTriggerKind.Automatic


async def _comment_actions(at: _Selection, place: Mapping[str, object]) -> list[NoteAction]:
    may_be_comment = not at.is_in_cell and may_be_note_comment(at.view.lines, at.first)
    if not may_be_comment or await asyncio.to_thread(comment_at, at.document, at.first) is None:
        return []
    return [
        NoteAction(f"Turn this comment into a {scope} note", "add", {**place, "fromComment": True, "scope": scope})
        for scope in ("personal", "team")
    ]


def _further_actions(
    connection: Connection, view: View, record: Record, cursor: Mapping[str, object]
) -> Iterator[NoteAction]:
    """Offers what only the innermost note gets, to keep the menu short."""
    note, name, asks = (
        _name_note(connection.repos.uris, view, record),
        _quote_title(record),
        connection.client.asks_questions,
    )
    if record.status == "open" and asks:
        yield NoteAction(f"Change the type of {name}…", "edit", note | {"type": "ask"})
    elif record.status == "open" and view.top / record.file == view.file:
        yield from (
            NoteAction(f"Change the type to {one}", "edit", note | {"type": one}) for one in list_other_types(record)
        )
    if sum(map(is_in_file, record.places)) > 1:
        yield NoteAction(f"Go to the next place of {name}", "next", {**note, **cursor, "within": "note"})
    if find_alarm(record) and asks:
        yield NoteAction("Review the notes that need attention", "review", {"uri": note["uri"], "ask": True})
    elif find_alarm(record):
        yield NoteAction("Go to the next note that needs attention", "next", {**cursor, "within": "attention"})


def _rule_actions(
    uris: ClientUris, view: View, covering: Sequence[Detail], uri: str, span: types.Range, code: str
) -> Iterator[NoteAction]:
    """Offers a short selection as a rule of the innermost note that can have one, and of a new note."""
    if not code or code.count("\n") >= _MAX_RULE_LINES:
        return
    ends = {end: {"line": at.line, "character": at.character} for end, at in (("start", span.start), ("end", span.end))}
    selected, quoted = {"uri": uri, "selection": ends}, f"`{flatten(code, _CODE_CHARACTERS)}`"
    holders = [one.record for one in covering if one.record.status == "open" and not one.record.claim][:1]
    for kind in RULE_KINDS:
        for record in holders:
            if all(one.text != code for one in record.rules):
                title = f"{kind.capitalize()} {quoted} in {_quote_title(record)}"
                yield NoteAction(title, "edit", _name_note(uris, view, record) | selected | {"rule": kind})
        yield NoteAction(
            f"{kind.capitalize()} {quoted} in a new team note", "add", selected | {"rule": kind, "scope": "team"}
        )


async def _place_actions(
    connection: Connection, document: OpenDocument, view: View, place: Mapping[str, object], covering: Sequence[Detail]
) -> list[NoteAction]:
    """Offers the selection to the note that a review left to be reattached, and to those last used."""
    uris, pending, found = connection.repos.uris, connection.to_reattach, []
    files = list(dict.fromkeys([*(pending[:1] if pending else ()), *connection.recent_notes]))
    if not files or not document.repo.is_active:
        return []
    for record in await document.repo.run(lambda workspace: _find_notes(workspace, files)):
        if pending and view.top / record.file == pending[0] and pending[1] < len(record.places):
            arguments = {**_name_place(uris, view, record, pending[1]), **place}
            found.append(NoteAction(f"Reattach {_quote_place(record, pending[1])} here", "reattach", arguments, True))
        elif OFFERS["reattach"](record) and all(one.record.file != record.file for one in covering):
            arguments = {**_name_note(uris, view, record), **place, "addPlace": True}
            found.append(NoteAction(f"Add this place to {_quote_title(record)}", "edit", arguments))
    return found


def _find_notes(workspace: Workspace, files: Sequence[Path]) -> list[Record]:
    """Leaves out what is no note of this repo, and does not wait for indexing."""
    found = []
    for file in () if workspace.is_indexing else files:
        with suppress(LoreError):
            found.append(reads.get(workspace, file))
    return found


def _choose_violations(found: Sequence[Violation]) -> list[Violation]:
    """Returns one violation for each note, a forbidden match if it has one."""
    chosen: dict[str, Violation] = {}
    for one in sorted(found, key=lambda one: one.state != "matched"):
        if one.state != "allowed":
            chosen.setdefault(one.record.file, one)
    return list(chosen.values())[:_MAX_NOTES]


async def _allow_actions(
    connection: Connection, document: OpenDocument, view: View, broken: Sequence[Violation]
) -> list[types.CodeAction]:
    """Offers to excuse each match. These come after opening the note, which says why not to."""
    matches, path = [one for one in broken if one.state == "matched"], document.repo.roots.repo_path(document.file)
    if not matches or not path:
        return []
    from lore_ls.lsp.allowing import find_allow_comment  # slow to import, and only a violation needs it

    source, found = Source(path, "".join(view.lines)), []
    for violation in matches:
        comment = await asyncio.to_thread(find_allow_comment, source, violation)
        if comment and document.lines is view.lines:
            at = source_position(view.lines, comment.line, comment.column, connection.client.encoding)
            edit = connection.build_edit(document, types.TextEdit(types.Range(at, at), comment.text))
            title = f"Allow this despite {_quote_title(violation.record)}"
            found.append(types.CodeAction(title, kind=types.CodeActionKind.QuickFix, edit=edit))
    return found


def _open_action(uris: ClientUris, view: View, record: Record, is_fix: bool = False) -> NoteAction:
    title = f"{'Edit' if record.claim and not record.is_crewlore else 'Open'} {_quote_title(record)}"
    return NoteAction(title, "open", _name_note(uris, view, record), is_fix)


def _note_actions(uris: ClientUris, view: View, detail: Detail, is_in_note_file: bool) -> Iterator[NoteAction]:
    record = detail.record
    name, note = _quote_title(record), _name_note(uris, view, record)
    if record.status == "open":
        for one in detail.every_place:
            yield from _candidate_actions(uris, view, one)
        if record.placement == "symbol":
            symbols = " and ".join(one.symbol or one.path for one in record.places if one.placement == "symbol")
            title = f"Keep {name} on the whole of {flatten(symbols, 80)}, without its line"
            yield NoteAction(title, "verify", note | {"keepSymbol": True})
        elif OFFERS["verify"](record):
            where = f" at its {len(record.places)} places" if len(record.places) > 1 else ""
            yield NoteAction(f"Verify {name}: it still holds{where}", "verify", note, is_fix=record.alarm == "changed")
    if record.status == "open" and record.claim and record.standing:
        if record.standing.rivals:
            others = ", ".join(f"“{flatten(one.title, _TITLE_CHARACTERS)}”" for one in record.standing.rivals[:2])
            yield NoteAction(f"Keep {name} and resolve {others}", "settle", note, is_fix=True)
            yield NoteAction(f"Keep both {name} and {others}", "settle", note | {"both": True}, is_fix=True)
        if not record.claim.accepted:
            yield NoteAction(f"Accept {name}", "accept", note)
        yield NoteAction(f"Reject {name}", "forget", note)
    if not is_in_note_file:
        yield _open_action(uris, view, record)
    verb = "resolve" if record.status == "open" else "reopen"
    yield NoteAction(f"{verb.capitalize()} {name}", verb, note)
    if record.scope == "personal":
        yield NoteAction(f"Share {name} with the team", "share", note)
    elif record.scope == "team" and is_in_note_file:
        yield NoteAction(f"Make {name} personal", "unshare", note)


def _reattach_actions(
    uris: ClientUris, view: View, lost: Sequence[Record], place: Mapping[str, object], here: Sequence[Detail]
) -> Iterator[NoteAction]:
    """Offers the selection to the places in the file that are adrift, the repo's lost ones, and those it overlaps."""
    own = [one for one in view.details if one.record.status == "open"]
    misplaced = [one for one in own if one.record.here.trouble in ("lost", "line-gone")]
    adrift = [(one.record, one.place) for one in misplaced]
    adrift += [(record, record.place) for record in lost if not view.is_own(record)]
    for record, index in adrift[:_MAX_NOTES]:
        note = _name_place(uris, view, record, index)
        yield NoteAction(f"Reattach {_quote_place(record, index)} here", "reattach", {**note, **place}, is_fix=True)
    for detail in misplaced[:_MAX_NOTES]:
        yield from _candidate_actions(uris, view, detail)
    for detail in here[:_MAX_NOTES] if "endLine" in place else ():
        record = detail.record
        is_elsewhere = (record.line, record.end_line) != (place["line"], place["endLine"])
        if record.status == "open" and record.here.placement == "line" and is_elsewhere:
            title = f"Reattach {_quote_place(record, detail.place)} to the selected lines"
            yield NoteAction(title, "reattach", {**_name_place(uris, view, record, detail.place), **place})


def _candidate_actions(uris: ClientUris, view: View, detail: Detail) -> Iterator[NoteAction]:
    note = _name_place(uris, view, detail.record, detail.place)
    for candidate in detail.candidates:
        arguments = {**note, "uri": uris.uri(view.top / candidate.path), "line": candidate.line}
        title = f"Reattach {_quote_title(detail.record)} to {describe_candidate(candidate)}"
        yield NoteAction(title, "reattach", arguments, is_fix=True)


def _name_cursor(uris: ClientUris, at: _Selection) -> dict[str, object]:
    return {"uri": uris.uri(at.document.file) if at.is_in_cell else at.document.uri, "line": at.first + 1}


def _name_note(uris: ClientUris, view: View, record: Record) -> dict[str, object]:
    return {"note": uris.uri(view.top / record.file), "uri": uris.uri(view.top)}


def _name_place(uris: ClientUris, view: View, record: Record, index: int) -> dict[str, object]:
    return {"note": uris.uri(view.top / record.file), **({"place": index + 1} if len(record.places) > 1 else {})}


def _quote_place(record: Record, index: int) -> str:
    whence = f" from {flatten(format_place(record.places[index]))}" if len(record.places) > 1 else ""
    return _quote_title(record) + whence


def _quote_title(record: Record) -> str:
    return f"“{flatten(record.title, _TITLE_CHARACTERS)}”"


def _to_protocol(action: NoteAction, as_literal: bool) -> types.CodeAction | types.Command:
    command = types.Command(title=action.title, command=f"lore-ls.{action.verb}", arguments=[action.arguments])
    kind = types.CodeActionKind.QuickFix if action.is_fix else None
    return types.CodeAction(action.title, kind=kind, command=command) if as_literal else command
