"""`lore-ls check`. It runs at every commit, so its module imports nothing for writing notes."""

import os

import click

from lore_ls.cli.check_output import FORMATS, echo_report
from lore_ls.cli.options import PATH, json_option
from lore_ls.cli.places import open_at_paths
from lore_ls.text.paths import ROOT
from lore_ls.workspace import checks
from lore_ls.workspace.checks.staged import open_copy, read_push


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
    with workspace.shared_snapshot():
        report = checks.check(workspace, targets, since, strict, remote, docs)
        echo_report(workspace, report, "json" if as_json else format or "text", targets, since)
    if report.fails:
        raise click.exceptions.Exit(1)
