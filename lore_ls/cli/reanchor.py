"""`lore-ls reanchor`."""

import os

import click

from lore_ls.cli.options import json_option
from lore_ls.cli.places import open_workspace
from lore_ls.cli.terminal import echo, echo_error, echo_result, is_interactive
from lore_ls.errors import LoreError
from lore_ls.render import people
from lore_ls.render.excerpts import format_command
from lore_ls.text.counts import format_count
from lore_ls.workspace import details, edits
from lore_ls.workspace import drift as workspace_drift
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
    workspace = open_workspace()
    drifts, errors = workspace_drift.reanchor_certain(workspace, write)
    for error in errors:
        echo_error(error)
    has_failed, may_ask, written = bool(errors), write and is_interactive(), 0
    for one in [] if as_json else sorted(drifts, key=lambda one: not one.certain):
        echo(*people.format_drift(one))
        try:
            if one.written or (may_ask and not one.certain and _ask_for_place(workspace, one)):
                written += 1
                echo("    Stored.")
        except LoreError as error:
            echo_error(f"{one.record.file}: {error}")
            has_failed = True
        echo("")
    echo_result(as_json, drifts, _format_summary(drifts, written, write, may_ask))
    if has_failed:
        raise click.exceptions.Exit(1)


def _ask_for_place(workspace: Workspace, drift: Drift) -> bool:
    """Asks where the note belongs, and stores the answer. Returns whether a place was chosen."""
    # An earlier answer may have taken the note to another package's `.lore/`.
    file = drift.record.file if os.path.lexists(workspace.root / drift.record.file) else drift.record.id
    candidates = details.explain(workspace, file).every_place[drift.place].candidates
    if not candidates:
        if drift.found is None:
            which = f" --place {drift.place + 1}" if len(drift.record.places) > 1 else ""
            echo(
                f"    No place looks likely. Name one: {format_command('reattach', drift.record.id)} PATH[:LINE]{which}"
            )
        elif click.confirm("    Store the found place?"):
            workspace_drift.reanchor(workspace, file, drift.place)
            return True
        return False
    places = [drift.found, *candidates] if drift.found else list(candidates)
    echo(*(f"    {number}) {people.format_candidate(place)}" for number, place in enumerate(places, 1)))
    number = click.prompt("    Which place? 0 skips", type=click.IntRange(0, len(places)), default=0)
    if number and (chosen := places[number - 1]) is drift.found:
        workspace_drift.reanchor(workspace, file, drift.place)
    elif number:
        place = workspace.place(workspace.root / chosen.path / (drift.stored.match or ""), chosen.line)
        edits.reattach(workspace, file, place, drift.place + 1)
    return bool(number)


def _format_summary(drifts: list[Drift], written: int, write: bool, has_asked: bool) -> list[str]:
    if not drifts:
        return ["Every stored anchor is up to date."]
    certain = sum(one.certain for one in drifts)
    if not write:
        return [
            f"{format_count(len(drifts), 'anchor')} out of date: {certain:,} certain, {len(drifts) - certain:,} not.",
            "`lore-ls reanchor --write` stores the certain ones and asks about the rest.",
        ]
    lines = [f"Stored {format_count(written, 'anchor')}; left {len(drifts) - written:,}."]
    if certain < len(drifts) and not has_asked:
        lines.append("The uncertain ones need a person: run this in a terminal, or use `lore-ls reattach`.")
    return lines
