"""Code actions. Each is one of the server's own commands, so it works in any editor."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lsprotocol import types

from lore_ls.lsp.comments import comment_at, may_be_note_comment
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.repos import ClientUris
from lore_ls.lsp.views import View
from lore_ls.render.common import flatten, format_place
from lore_ls.workspace.records import Detail, Record

# The menu is shared with the main language server.
_MAX_NOTES = 5
_TITLE_CHARACTERS = 40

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


async def code_actions(
    connection: Connection, params: types.CodeActionParams
) -> list[types.CodeAction | types.Command]:
    document = connection.repos.document(params.text_document.uri)
    if document is None:
        return []
    view, index, uris = await document.repo.view(document), params.range.start.line, connection.repos.uris
    here = view.details if document.is_note else [one for one in view.on_line(index) if view.is_own(one.record)]
    # An editor also asks at every move of the cursor, and would light a bulb on every line.
    is_asked_for = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic and not document.is_note
    found = [action for detail in here[:_MAX_NOTES] for action in _note_actions(uris, view, detail, document.is_note)]
    place = {"uri": document.uri, "line": index + 1}
    comment = await asyncio.to_thread(comment_at, document, index) if may_be_note_comment(view.lines, index) else None
    if comment:
        found += [
            NoteAction(f"Turn this comment into a {scope} note", "add", place | {"fromComment": True, "scope": scope})
            for scope in ("personal", "team")
        ]
    if is_asked_for:
        found += [NoteAction(title, "add", place | kinds) for title, kinds in _NEW_NOTES.items()]
        found += _reattach_actions(uris, view, document.repo.last_summary.lost, place, here)
    # An empty kind is asked for only by the empty string.
    only = params.context.only or [""]
    kept = (one for one in found if "" in only or (one.is_fix and types.CodeActionKind.QuickFix in only))
    return [_to_protocol(action, connection.client.takes_code_actions) for action in kept]


def _note_actions(uris: ClientUris, view: View, detail: Detail, is_in_note_file: bool) -> Iterator[NoteAction]:
    record = detail.record
    name, note = _quote_title(record), {"note": uris.uri(view.top / record.file), "uri": uris.uri(view.top)}
    if record.status == "open" and record.line and record.freshness != "fresh":
        yield NoteAction(f"Verify {name}: it still holds", "verify", note, is_fix=record.alarm == "changed")
    if record.status == "open":
        yield from _candidate_actions(uris, view, detail)
    if record.status == "open" and record.claim and record.standing:
        if record.standing.rivals:
            others = ", ".join(f"“{flatten(one.title, _TITLE_CHARACTERS)}”" for one in record.standing.rivals[:2])
            yield NoteAction(f"Keep {name} and resolve {others}", "settle", note, is_fix=True)
            yield NoteAction(f"Keep both {name} and {others}", "settle", note | {"both": True}, is_fix=True)
        if not record.claim.accepted:
            yield NoteAction(f"Accept {name}", "accept", note)
        yield NoteAction(f"Reject {name}", "forget", note)
    if not is_in_note_file:
        yield NoteAction(f"{'Edit' if record.claim and not record.is_crewlore else 'Open'} {name}", "open", note)
    verb = "resolve" if record.status == "open" else "reopen"
    yield NoteAction(f"{verb.capitalize()} {name}", verb, note)
    if record.scope == "personal":
        yield NoteAction(f"Share {name} with the team", "share", note)
    elif record.scope == "team" and is_in_note_file:
        yield NoteAction(f"Make {name} personal", "unshare", note)


def _reattach_actions(
    uris: ClientUris, view: View, lost: Sequence[Record], place: Mapping[str, object], here: Sequence[Detail]
) -> Iterator[NoteAction]:
    """Offers to reattach the file's own notes that have lost their line, then the repo's lost ones."""
    misplaced = [
        one for one in view.details if one.record.trouble in ("lost", "line-gone") and one.record.status == "open"
    ]
    others = [record for record in lost if not view.is_own(record)]
    for record in [*(detail.record for detail in misplaced), *others][:_MAX_NOTES]:
        note = {"note": uris.uri(view.top / record.file)}
        yield NoteAction(f"Reattach {_quote_title(record)} here", "reattach", {**note, **place}, is_fix=True)
    for detail in misplaced[:_MAX_NOTES]:
        if detail not in here[:_MAX_NOTES]:
            yield from _candidate_actions(uris, view, detail)


def _candidate_actions(uris: ClientUris, view: View, detail: Detail) -> Iterator[NoteAction]:
    note = uris.uri(view.top / detail.record.file)
    for candidate in detail.candidates:
        arguments = {"note": note, "uri": uris.uri(view.top / candidate.path), "line": candidate.line}
        code = f": {flatten(candidate.text, _TITLE_CHARACTERS)}" if candidate.text else ""
        yield NoteAction(
            f"Reattach {_quote_title(detail.record)} to {format_place(candidate)}{code}", "reattach", arguments, True
        )


def _quote_title(record: Record) -> str:
    return f"“{flatten(record.title, _TITLE_CHARACTERS)}”"


def _to_protocol(action: NoteAction, as_literal: bool) -> types.CodeAction | types.Command:
    command = types.Command(title=action.title, command=f"lore-ls.{action.verb}", arguments=[action.arguments])
    kind = types.CodeActionKind.QuickFix if action.is_fix else None
    return types.CodeAction(action.title, kind=kind, command=command) if as_literal else command
