"""The commands that keep notes true to the code: `check` and `reanchor`."""

import os

import click

from lore_ls.cli.check_output import FORMATS, echo_report
from lore_ls.cli.options import PATH, json_option
from lore_ls.cli.places import open_at_paths, open_workspace
from lore_ls.cli.terminal import echo, echo_error, echo_result, is_interactive
from lore_ls.errors import LoreError
from lore_ls.render import people
from lore_ls.render.common import format_count
from lore_ls.render.excerpts import format_command
from lore_ls.text.paths import ROOT
from lore_ls.workspace import checks, details, edits
from lore_ls.workspace import drift as workspace_drift
from lore_ls.workspace.records import Drift
from lore_ls.workspace.staged import open_copy, read_push
from lore_ls.workspace.workspace import Workspace


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
@click.option("--since", metavar="REV", help="Report only what the changes since this commit or branch caused.")
@click.option("--staged", is_flag=True, help="Judge the staged code and notes, and report only what the commit causes.")
@click.option("--strict", is_flag=True, help="Fail on every changed note, whatever its type.")
@click.option(
    "--docs/--no-docs",
    default=None,
    help="Also report stale paths, symbols and commands in agents' instruction files. By default check.docs decides.",
)
@click.option("--format", type=click.Choice(FORMATS), help="By default text.")
@click.option("--pre-commit", is_flag=True, help="As a hook of the pre-commit tool, judge what is committed or pushed.")
@json_option
def check(
    paths: tuple[str, ...],
    since: str | None,
    staged: bool,
    strict: bool,
    docs: bool | None,
    format: str | None,
    pre_commit: bool,
    as_json: bool,
) -> None:
    """Fail if notes need attention.

    Exits 1 for a team note that is lost or invalid, for a broken rule, for an ai-instruction or warning whose code has
    changed, and for two team claims in conflict. With --since or --staged, it also mentions the instructions, warnings
    and notes with rules that were removed, edited or verified anew. A slip in a note's keys, such as an unknown type,
    is a notice. What could not be checked is named.
    """
    if as_json and format not in (None, "json"):
        raise click.UsageError(f"give --json or --format {format}, not both")
    if since is not None and not since.strip():
        raise click.UsageError("--since is empty, as from a variable that is not set; name a commit or branch")
    workspace, targets = open_at_paths(paths)
    since, push = since or ("HEAD" if staged else None), read_push(os.environ) if pre_commit else None
    # Git sets this for the hooks of a commit, and `pre-commit run` by hand has none.
    if staged or push or (pre_commit and "GIT_INDEX_FILE" in os.environ):
        inside = [workspace.roots.locate(target) for target in targets] or [ROOT]
        workspace = click.get_current_context().with_resource(open_copy(workspace, push.end if push else None))
        targets = [workspace.roots.top / path for path in inside]
    remote = None
    if push and since == "HEAD":
        since, remote = push.start, push.remote
    report = checks.check(workspace, targets, since, strict, remote, docs)
    echo_report(workspace, report, "json" if as_json else format or "text", targets, since)
    if report.fails:
        raise click.exceptions.Exit(1)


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
