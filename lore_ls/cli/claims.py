"""The commands that review claims, and `book`."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click

from lore_ls.cli.options import PATH, json_option
from lore_ls.cli.places import (
    change_each,
    locate_note,
    note_argument,
    notes_argument,
    open_at_paths,
    open_workspace,
    warn_withheld,
)
from lore_ls.cli.terminal import echo, echo_error, echo_json, echo_result, edit_text, is_interactive, warn
from lore_ls.errors import LoreError
from lore_ls.render import people
from lore_ls.render.book import format_book
from lore_ls.render.colours import bold, dim
from lore_ls.render.common import flatten, strip_controls
from lore_ls.text.counts import format_count
from lore_ls.workspace import book, claims, details, edits, reads
from lore_ls.workspace.records import Record, needs_review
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
    workspace, paths = open_at_paths([path] if path else [])
    waiting = claims.list_awaiting_review(workspace, *paths)
    warn_withheld(workspace)
    if as_json:
        echo_json(waiting)
    elif not waiting:
        echo("No claim waits for review.")
    elif not is_interactive():
        echo(*people.format_list(details.outline_many(workspace, waiting)))
        echo("Run this in a terminal to go through them, or use `lore-ls accept`, `share`, `settle` and `forget`.")
    else:
        for number, record in enumerate(waiting, 1):
            if not _review_claim(workspace, record, f"{number} of {len(waiting)}"):
                break
        left = len(claims.list_awaiting_review(workspace, *paths))
        echo("", f"{format_count(left, 'claim')} left to review." if left else "All reviewed.")


@click.command()
@notes_argument
@json_option
def accept(notes: tuple[str, ...], as_json: bool) -> None:
    """Record that you have read claims and they hold.

    They lose the label `unreviewed`, and agents get those that rest on an outsider's words. `share` also accepts a
    claim, and `forget` rejects it.
    """
    _judge_each(notes, claims.accept, "Accepted", as_json)


@click.command()
@note_argument
@click.option("--both", is_flag=True, help="They do not disagree: keep them all.")
@json_option
def settle(note: str, both: bool, as_json: bool) -> None:
    """End a conflict in favour of this claim.

    It is accepted, and the claims that it conflicts with are resolved.
    """
    workspace, reference = locate_note(open_workspace(), note)
    before = reads.get(workspace, reference)
    record = claims.settle(workspace, reference, both)
    echo_result(as_json, record, people.format_settlement(before, both))


@click.command()
@notes_argument
@click.option("--influential", is_flag=True, help="They changed what was done.")
@click.option("--overridden", is_flag=True, help="The work rightly went against them.")
@click.option("--corrected", metavar="TEXT", help="What is right instead. It is shown with them from now on.")
@json_option
def feedback(notes: tuple[str, ...], influential: bool, overridden: bool, corrected: str | None, as_json: bool) -> None:
    """Say how claims served you, which ranks and retires them.

    A correction goes into the claim's file. The other two are counted on this machine only.
    """
    flags = {"influential": influential, "overridden": overridden, "corrected": corrected is not None}
    given = [verdict for verdict, is_given in flags.items() if is_given]
    if len(given) != 1:
        raise click.UsageError("give one of --influential, --overridden and --corrected TEXT")
    give = partial(claims.give_feedback, verdict=given[0], correction=corrected)
    _judge_each(notes, give, f"Marked as {given[0]}:", as_json)


@click.command("book")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the book is out of date.")
@click.option("--overwrite", is_flag=True, help="Replace a book that lore-ls did not write.")
def update_book(check: bool, overwrite: bool) -> None:
    """Write the team's notes and claims to one page.

    The page is .lore/knowledge/README.md, grouped by folder. The same notes give the same bytes in every clone.
    """
    workspace = open_workspace()
    warn(*map(people.format_invalid, reads.list_invalid_files(workspace)))
    file, has_changed = book.update_book(workspace, format_book, check, overwrite)
    echo(f"Wrote {file}." if has_changed else f"{file} is up to date.")


def _judge_each(
    notes: Sequence[str], change: Callable[[Workspace, str | Path], Record], verb: str, as_json: bool
) -> None:
    notes = list(dict.fromkeys(notes))
    changed = change_each(notes, change)
    echo_result(as_json, changed, [line for record in changed for line in people.format_feedback(verb, record)])
    if len(changed) < len(notes):
        raise click.exceptions.Exit(1)


def _review_claim(workspace: Workspace, record: Record, position: str) -> bool:
    """Asks about a claim until it needs no review or is skipped. Returns whether to go on to the next."""
    while True:
        try:
            # Settling an earlier claim may have dealt with this one.
            detail = details.explain(workspace, record.id if record.is_crewlore else record.file)
        except reads.NoSuchNote:
            return True
        record = detail.record
        if not needs_review(record):
            return True
        echo("", dim(f"── {position} ──"), *people.format_review(detail), "")
        choices = _list_choices(workspace, record)
        words = [*choices, "next", "quit"]
        keys = {word[0]: word for word in words}
        prompt = ", ".join(f"[{bold(word[0])}]{word[1:]}" for word in words)
        while (word := keys.get(typed := _read_choice(prompt), typed)) not in words:
            echo(f"Type one of {', '.join(keys)}.")
        if word not in choices:
            return word == "next"
        try:
            done, record = choices[word]()
            echo(*done)
        except (LoreError, click.ClickException) as error:
            echo_error(error)


def _read_choice(prompt: str) -> str:
    echo(prompt)
    try:
        return input("> ").strip().lower() or "next"
    except EOFError:
        return "quit"


def _list_choices(workspace: Workspace, record: Record) -> dict[str, Callable[[], tuple[list[str], Record]]]:
    """Returns the actions on offer, by their labels. Each returns the lines to print and the changed claim."""

    def apply(verb: str, change: Callable[[Workspace, str], Record]) -> tuple[list[str], Record]:
        changed = change(workspace, record.file)
        return [people.format_outcome(verb, changed)], changed

    def settle(both: bool) -> tuple[list[str], Record]:
        return people.format_settlement(record, both), claims.settle(workspace, record.file, both)

    choices: dict[str, Callable[[], tuple[list[str], Record]]] = {}
    if record.standing and record.standing.rivals:
        choices |= {"keep this one": partial(settle, False), "both hold": partial(settle, True)}
    else:
        choices["accept"] = partial(apply, "Accepted", claims.accept)
        if record.scope == "personal":
            choices["share"] = partial(apply, "Shared", partial(edits.set_scope, scope="team"))
    choices["edit"] = partial(apply, "Edited", lambda workspace, _: _edit_claim(workspace, record))
    choices["reject"] = partial(apply, "Rejected", lambda workspace, file: edits.forget(workspace, file)[0])
    return choices


def _edit_claim(workspace: Workspace, record: Record) -> Record:
    action = flatten(record.claim.action, len(record.claim.action)) if record.claim and record.claim.action else ""
    text = "\n\n".join(filter(None, [strip_controls(record.body), f"{_ACTION} {action}\n"]))
    with edit_text(strip_controls(record.title), text) as (title, rest):
        body, found, action = f"\n{rest}".rpartition(f"\n{_ACTION}")
        return claims.reword(workspace, record.file, title, body if found else rest, action if found else "")
