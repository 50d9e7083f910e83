"""The commands that change one note."""

import dataclasses

import click

from lore_ls.cli.options import NoteId, json_option, note_argument, place_argument, symbol_option
from lore_ls.cli.terminal import answer, complain, say, say_json
from lore_ls.errors import LoreError
from lore_ls.notes.model import Scope


@click.command()
@note_argument
@click.option("--undo", is_flag=True, help="Open the note again.")
@json_option
def resolve(note: str, undo: bool, as_json: bool) -> None:
    """Mark a note as dealt with.

    It stays in `list`, and no longer fails `check`.
    """
    from lore_ls.cli.places import at_note, open_workspace
    from lore_ls.render import people
    from lore_ls.workspace import edits

    record = edits.set_status(*at_note(open_workspace(), note), status="open" if undo else "resolved")
    answer(as_json, record, [people.outcome("Reopened" if undo else "Resolved", record)])


@click.command()
@note_argument
@place_argument
@symbol_option
@json_option
def reattach(note: str, place: str, symbol: str | None, as_json: bool) -> None:
    """Move a note to another line, symbol, file or folder.

    That does not make it fresh: on other code than it was written on, it is `changed` until you verify it.
    """
    from lore_ls.cli.places import at_note, at_place
    from lore_ls.render import people
    from lore_ls.workspace import details, edits

    workspace, target = at_place(place, symbol)
    record = edits.reattach(workspace, at_note(workspace, note)[1], target)
    detail = details.detail(workspace, record.file)
    answer(as_json, record, [*people.placed("Reattached", detail), *people.needs_verifying(record, workspace.actor)])


@click.command()
@click.argument("notes", metavar="ID...", nargs=-1, required=True, type=NoteId())
@json_option
def verify(notes: tuple[str, ...], as_json: bool) -> None:
    """Confirm that notes hold for their code as it is now.

    This makes them fresh and records who confirmed them. It also settles a merge conflict that is only in a note's
    anchor. If one ID fails, the others are still verified.
    """
    from lore_ls.cli.places import at_note, open_workspace
    from lore_ls.render import people
    from lore_ls.workspace import edits

    workspace, verified = open_workspace(), []
    for note in notes:
        try:
            verified.append(edits.verify(*at_note(workspace, note)))
        except LoreError as error:
            complain(error)
    if as_json:
        say_json(verified)
    else:
        say(*(f"{people.outcome('Verified', record)}  {people.place_of(record)}" for record in verified))
    if len(verified) < len(notes):
        raise click.exceptions.Exit(1)


@click.command()
@note_argument
@json_option
def share(note: str, as_json: bool) -> None:
    """Give a personal note to the team.

    Its file moves to .lore/notes/, for you to commit.
    """
    _set_scope(note, "team", "Shared", "Commit {} so that the team gets it.", as_json)


@click.command()
@note_argument
@json_option
def unshare(note: str, as_json: bool) -> None:
    """Make a team note personal.

    Its file moves to .lore/local/, which git ignores.
    """
    _set_scope(note, "personal", "Unshared", "It is now {}. If it was committed, commit its removal.", as_json)


@click.command()
@note_argument
@json_option
def forget(note: str, as_json: bool) -> None:
    """Remove a note.

    Its file goes to the trash in your data folder, from where you can move it back. A claim leaves a tombstone, so that
    it is not learned again.
    """
    from lore_ls.cli.places import at_note, open_workspace
    from lore_ls.render import people
    from lore_ls.render.common import one_line
    from lore_ls.workspace import edits

    record, trash = edits.forget(*at_note(open_workspace(), note))
    advice = one_line(f"Its file is in the trash. To undo, move {trash} back to {record.file}", 2000)
    lines = [people.outcome("Forgot", record), advice]
    if record.claim and record.scope == "team":
        lines.append("Commit its tombstone in .lore/forgotten/, so that no teammate's lore-ls learns it again.")
    answer(as_json, dataclasses.asdict(record) | {"trash": str(trash)}, lines)


def _set_scope(note: str, scope: Scope, verb: str, advice: str, as_json: bool) -> None:
    from lore_ls.cli.places import at_note, open_workspace
    from lore_ls.render import people
    from lore_ls.render.common import one_line
    from lore_ls.workspace import edits

    record = edits.set_scope(*at_note(open_workspace(), note), scope)
    answer(as_json, record, [people.outcome(verb, record), advice.format(one_line(record.file, 1000))])
