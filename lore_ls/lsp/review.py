"""The command `lore-ls.review`: one step for each note that needs attention, as data or as questions to the user."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from functools import partial

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lore_ls.errors import LoreError
from lore_ls.lsp.arguments import Arguments
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.cursor import run_on_note
from lore_ls.lsp.features import build_card
from lore_ls.lsp.gone_lines import describe_candidate
from lore_ls.lsp.listing import REASONS, Listed, collect, select_paths
from lore_ls.lsp.navigation import find_trouble
from lore_ls.lsp.offers import OFFERS
from lore_ls.lsp.replies import CommandReply, locate_lines, show_file, to_json
from lore_ls.lsp.repos import require_file
from lore_ls.render.common import flatten, strip_controls
from lore_ls.render.editor_markdown import escape_markdown
from lore_ls.render.hover import describe_trouble, format_hover_parts
from lore_ls.text.counts import format_count
from lore_ls.workspace import details, reads
from lore_ls.workspace.records import Detail, describe_change, describe_spread

Execute = Callable[[Connection, types.ExecuteCommandParams], Awaitable[CommandReply]]

# Each step asks git what changed, and nobody gets through more in one sitting.
_DEFAULT_STEPS = 100
# What fits in a message.
_ASKED_DIFF_LINES = 8
_SKIP: CommandReply = {"verb": "skip", "title": "Skip", "command": None, "arguments": None}


async def review(execute: Execute, connection: Connection, arguments: Arguments) -> CommandReply:
    if (limit := arguments.get("limit", _DEFAULT_STEPS)) < 0:
        raise LoreError("`limit` cannot be negative; leave it out, or give 0 to get only the total")
    notes, invalid = await _list_pending(connection, arguments)
    total = len(notes) + len(invalid)
    if arguments.get("ask"):
        if not connection.client.asks_questions:
            raise LoreError(
                "this editor cannot be asked; go to the next note that needs attention, and act on it there"
            )
        await _walk(execute, connection, notes, invalid)
        return {"steps": [], "total": total}
    steps = [step for note in notes[:limit] if (step := await _build_step(connection, note))]
    return {"steps": [*steps, *map(_build_invalid_step, invalid)][:limit], "total": total}


async def _list_pending(connection: Connection, arguments: Arguments) -> tuple[list[Listed], list[CommandReply]]:
    notes: list[Listed] = []
    invalid: list[CommandReply] = []
    if "note" in arguments:
        repo, record = await run_on_note(connection, arguments, reads.get)
        notes = [Listed(repo, record, (await connection.list_new_violations(repo)).get(record.file, ()))]
    else:
        for repo, _ in select_paths(connection, arguments):
            found = await collect(connection, {"uri": connection.repos.uris.uri(repo.top)})
            notes, invalid = notes + found[0], invalid + found[1]
    return sorted((one for one in notes if one.reason), key=lambda one: REASONS.index(str(one.reason))), invalid


async def _build_step(connection: Connection, note: Listed) -> CommandReply | None:
    """Returns None for a note that has been dealt with since it was listed."""
    repo = note.repo
    explained = await repo.run_indexed(partial(details.explain_many, files=[note.record.file]))
    if not explained or not (note := note._replace(record=explained[0].record)).reason:
        return None
    stop, places = find_trouble(note), explained[0].every_place
    detail = places[stop.record.place if stop.record else 0]
    record, broken = detail.record, await _describe_violations(connection, note)
    diff = [strip_controls(line) for one in places for line in _label_diff(one, len(places))]
    card = build_card(connection, repo.top, record)
    card = replace(card, diff=diff, candidates=detail.candidates, change=describe_change(detail), violations=broken)
    trouble = f"{str(describe_trouble(record))[:1].upper()}{str(describe_trouble(record))[1:]}."
    said = broken or (trouble, describe_change(detail), describe_spread(record))
    return locate_lines(connection, stop.file, stop.line, stop.end_line) | {
        "reason": note.reason,
        "title": flatten(record.title),
        "message": flatten(" ".join(said), 1000),
        "place": detail.place + 1,
        "diff": diff,
        "markdown": format_hover_parts([card])[0][0],
        "record": to_json(connection, repo, record),
        "choices": [*_list_choices(connection, note, detail), _SKIP],
    }


def _label_diff(detail: Detail, places: int) -> tuple[str, ...]:
    return (f"@@ {detail.record.path} @@", *detail.diff) if detail.diff and places > 1 else detail.diff


async def _describe_violations(connection: Connection, note: Listed) -> tuple[str, ...]:
    document = connection.repos.document(note.broken[0]["uri"]) if note.broken else None
    found = (one.violation for one in (await document.repo.view(document)).violations if one.is_new) if document else ()
    return tuple(dict.fromkeys(one.message for one in found if one.record.file == note.record.file))


def _list_choices(connection: Connection, note: Listed, detail: Detail) -> Iterator[CommandReply]:
    uri, top = connection.repos.uris.uri, note.repo.top
    named = {"note": uri(top / note.record.file), "uri": uri(top)}
    # Verifying does not mend a broken rule.
    if not note.broken and OFFERS["verify"](note.record):
        yield _build_choice("verify", "Verify", named)
    if OFFERS["reattach"](note.record):
        moved = named | {"place": detail.place + 1}
        for one in detail.candidates:
            arguments = moved | {"uri": uri(top / one.path), **({"line": one.line} if one.line else {})}
            yield _build_choice("reattach", f"Reattach to {describe_candidate(one)}", arguments)
        yield _build_choice("reattach", "Reattach elsewhere", moved) | {"needsPlace": True}
    yield _build_choice("resolve", "Resolve", named)
    if note.broken:
        yield _build_choice("open", "Open the note", named)


def _build_choice(verb: str, title: str, arguments: Arguments) -> CommandReply:
    return {"verb": verb, "title": title, "command": f"lore-ls.{verb}", "arguments": arguments}


def _build_invalid_step(file: CommandReply) -> CommandReply:
    cause = flatten(file["cause"], 1000)
    step: CommandReply = {
        "reason": "invalid",
        "title": flatten(file["file"]),
        "message": cause,
        "markdown": escape_markdown(cause),
    }
    step |= {"uri": file["noteUri"], "line": file["line"], "endLine": None, "place": None}
    return step | {"diff": [], "record": None, "choices": [_SKIP]}


async def _walk(execute: Execute, connection: Connection, notes: list[Listed], invalid: list[CommandReply]) -> None:
    """Shows each step and asks what to do. Dismissing a question ends the walk, as does a choice that takes work."""
    total, skipped = len(notes) + len(invalid), 0
    pending: list[Listed | CommandReply] = [*notes, *invalid]
    for number, item in enumerate(pending, 1):
        while step := await _build_step(connection, item) if isinstance(item, Listed) else _build_invalid_step(item):
            choice = await _ask(connection, step, f"{number} of {total}")
            if choice is None:
                return
            if choice is _SKIP:
                skipped += 1
                break
            if choice.get("needsPlace"):
                connection.to_reattach = require_file(step["record"]["noteUri"]), step["place"] - 1
                connection.say(f"select the code of “{step['title']}”, and choose its code action Reattach")
                return
            # A note that was moved is asked about again, since that does not verify it.
            await execute(connection, types.ExecuteCommandParams(choice["command"], [choice["arguments"]]))
            if choice["verb"] == "open":
                return
    connection.say(f"{format_count(skipped, 'note')} skipped" if skipped else "no note needs attention")


async def _ask(connection: Connection, step: CommandReply, count: str) -> CommandReply | None:
    if connection.client.shows_documents:
        await show_file(connection, step["uri"], types.Position(step["line"] - 1, 0), "see")
    changes = [line for line in step["diff"] if line.startswith(("+", "-"))]
    shown = changes[:_ASKED_DIFF_LINES] + ["…"] * (len(changes) > _ASKED_DIFF_LINES)
    choices = {one["title"]: one for one in step["choices"]}
    try:
        answer = await connection.ask("\n".join([f"({count}) “{step['title']}”: {step['message']}", *shown]), choices)
    except JsonRpcException:
        return None
    return choices.get(answer)
