"""Storing the places where notes were found."""

from typing import TYPE_CHECKING

import click

from lore_ls.cli.options import json_option
from lore_ls.cli.terminal import answer, complain, is_interactive, say
from lore_ls.errors import LoreError

if TYPE_CHECKING:
    from lore_ls.workspace.records import Drift
    from lore_ls.workspace.workspace import Workspace


@click.command()
@click.option("--write", is_flag=True, help="Store the certain places, and in a terminal ask about the rest.")
@json_option
def reanchor(write: bool, as_json: bool) -> None:
    """Show the notes whose stored anchor is out of date.

    Notes follow their code without this. Storing the new path, symbol and snippet keeps them easy to find after further
    changes, and in other Lore tools. It never makes a note fresh.
    """
    from lore_ls.cli.places import open_workspace
    from lore_ls.render import people
    from lore_ls.workspace import edits

    workspace = open_workspace()
    drifts, errors = edits.reanchor_certain(workspace, write)
    for error in errors:
        complain(error)
    has_failed, may_ask, written = bool(errors), write and is_interactive(), 0
    for one in [] if as_json else sorted(drifts, key=lambda one: not one.certain):
        say(*people.drifted(one))
        try:
            if one.written or (may_ask and not one.certain and _ask(workspace, one)):
                written += 1
                say("    Stored.")
        except LoreError as error:
            complain(LoreError(f"{one.record.file}: {error}"))
            has_failed = True
        say("")
    answer(as_json, drifts, _summary(drifts, written, write, may_ask))
    if has_failed:
        raise click.exceptions.Exit(1)


def _ask(workspace: "Workspace", one: "Drift") -> bool:
    """Whether the person chose a place, which is then stored."""
    from lore_ls.render import people
    from lore_ls.render.excerpts import command
    from lore_ls.workspace import details, edits

    file = one.record.file
    candidates = details.detail(workspace, file).candidates
    if not candidates:
        if one.found is None:
            say(f"    No place looks likely. Name one: {command('reattach', one.record.id)} PATH[:LINE]")
        elif click.confirm("    Store the found place?"):
            edits.reanchor(workspace, file)
            return True
        return False
    places = [one.found, *candidates] if one.found else list(candidates)
    say(*(f"    {number}) {people.candidate(place)}" for number, place in enumerate(places, 1)))
    number = click.prompt("    Which place? 0 skips", type=click.IntRange(0, len(places)), default=0)
    if number:
        edits.reattach(
            workspace, file, workspace.place(workspace.root / places[number - 1].path, places[number - 1].line)
        )
    return bool(number)


def _summary(drifts: list["Drift"], written: int, write: bool, has_asked: bool) -> list[str]:
    from lore_ls.render.common import counted

    if not drifts:
        return ["Every stored anchor is up to date."]
    certain = sum(one.certain for one in drifts)
    if not write:
        return [
            f"{counted(len(drifts), 'anchor')} out of date: {certain:,} certain, {len(drifts) - certain:,} not.",
            "`lore-ls reanchor --write` stores the certain ones and asks about the rest.",
        ]
    lines = [f"Stored {counted(written, 'anchor')}; left {len(drifts) - written:,}."]
    if certain < len(drifts) and not has_asked:
        lines.append("The uncertain ones need a person: run this in a terminal, or use `lore-ls reattach`.")
    return lines
