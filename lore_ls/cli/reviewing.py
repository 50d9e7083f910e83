"""The walk through the claims that wait for a person."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import click

from lore_ls.cli.options import PATH, json_option
from lore_ls.cli.terminal import complain, is_interactive, say, say_json
from lore_ls.errors import LoreError

if TYPE_CHECKING:
    from lore_ls.workspace.records import Record
    from lore_ls.workspace.workspace import Workspace

_ACTION = "Action:"


@click.command()
@click.argument("path", required=False, type=PATH)
@json_option
def review(path: str | None, as_json: bool) -> None:
    """Go through the claims that are unreviewed or in conflict.

    Each is shown with its quotes and its code, for you to accept, share with the team, edit or reject. A rejected
    claim is forgotten, and is not learned again. With --json, or outside a terminal, they are only listed.
    """
    from lore_ls.cli.places import at_paths, mention_withheld
    from lore_ls.render import people
    from lore_ls.render.common import counted
    from lore_ls.workspace import claims, details

    workspace, paths = at_paths([path] if path else [])
    waiting = claims.awaiting_review(workspace, *paths)
    mention_withheld(workspace)
    if as_json:
        say_json(waiting)
    elif not waiting:
        say("No claim waits for review.")
    elif not is_interactive():
        say(*people.listing(details.details(workspace, [record.file for record in waiting])))
        say("Run this in a terminal to go through them, or use `lore-ls accept`, `share`, `settle` and `forget`.")
    else:
        for number, record in enumerate(waiting, 1):
            if not _ask(workspace, record, f"{number} of {len(waiting)}"):
                break
        left = len(claims.awaiting_review(workspace, *paths))
        say("", f"{counted(left, 'claim')} left to review." if left else "All reviewed.")


def _ask(workspace: "Workspace", record: "Record", count: str) -> bool:
    """Asks until the claim needs no more, or is skipped. Returns whether to go on to the next."""
    from lore_ls.render import people
    from lore_ls.render.colours import bold, dim
    from lore_ls.workspace import details, reads
    from lore_ls.workspace.records import needs_review

    while True:
        try:
            # Settling an earlier claim may have dealt with this one.
            detail = details.detail(workspace, record.id if record.is_row else record.file)
        except reads.NoSuchNote:
            return True
        record = detail.record
        if not needs_review(record):
            return True
        say("", dim(f"── {count} ──"), *people.to_review(detail), "")
        choices = _choices(workspace, record)
        words = [*choices, "next", "quit"]
        keys = {word[0]: word for word in words}
        prompt = ", ".join(f"[{bold(word[0])}]{word[1:]}" for word in words)
        while (word := keys.get(typed := _typed(prompt), typed)) not in words:
            say(f"Type one of {', '.join(keys)}.")
        if word not in choices:
            return word == "next"
        try:
            done, record = choices[word]()
            say(*done)
        except (LoreError, click.ClickException) as error:
            complain(error)


def _typed(prompt: str) -> str:
    say(prompt)
    try:
        return input("> ").strip().lower() or "next"
    except EOFError:
        return "quit"


def _choices(workspace: "Workspace", record: "Record") -> dict[str, Callable[[], tuple[list[str], "Record"]]]:
    """Each does what its word says, and returns what to say and the claim as it then is."""
    from lore_ls.render import people
    from lore_ls.workspace import claims, edits

    def outcome(verb: str, change: Callable[["Workspace", str], "Record"]) -> tuple[list[str], "Record"]:
        changed = change(workspace, record.file)
        return [people.outcome(verb, changed)], changed

    def settle(both: bool) -> tuple[list[str], "Record"]:
        return people.settled(record, both), claims.settle(workspace, record.file, both)

    choices: dict[str, Callable[[], tuple[list[str], Record]]] = {}
    if record.standing and record.standing.rivals:
        choices |= {"keep this one": partial(settle, False), "both hold": partial(settle, True)}
    else:
        choices["accept"] = partial(outcome, "Accepted", claims.accept)
        if record.scope == "personal":
            choices["share"] = partial(outcome, "Shared", partial(edits.set_scope, scope="team"))
    choices["edit"] = partial(outcome, "Edited", lambda workspace, _: _edit(workspace, record))
    choices["reject"] = partial(outcome, "Rejected", lambda workspace, file: edits.forget(workspace, file)[0])
    return choices


def _edit(workspace: "Workspace", record: "Record") -> "Record":
    from lore_ls.cli.composing import edited
    from lore_ls.render.common import one_line, printable
    from lore_ls.workspace import claims

    action = one_line(record.claim.action, len(record.claim.action)) if record.claim and record.claim.action else ""
    text = "\n\n".join(filter(None, [printable(record.body), f"{_ACTION} {action}\n"]))
    with edited(printable(record.title), text) as (title, rest):
        body, found, action = f"\n{rest}".rpartition(f"\n{_ACTION}")
        return claims.reword(workspace, record.file, title, body if found else rest, action if found else "")
