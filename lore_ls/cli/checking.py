"""The gate."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lore_ls.cli.options import PATH, json_option
from lore_ls.cli.terminal import say, say_json

if TYPE_CHECKING:
    from lore_ls.workspace.records import Finding
    from lore_ls.workspace.workspace import Workspace


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
@click.option("--since", metavar="REV", help="Report only what the changes since this commit or branch caused.")
@click.option("--strict", is_flag=True, help="Fail on every changed note, whatever its type.")
@click.option("--format", type=click.Choice(["text", "json", "github", "sarif"]), help="By default text.")
@json_option
def check(paths: tuple[str, ...], since: str | None, strict: bool, format: str | None, as_json: bool) -> None:
    """Fail if notes need attention.

    Exits 1 for a team note that is lost or invalid, for an ai-instruction or warning whose code has changed, and for
    two team claims in conflict. With --since, it also mentions the instructions and warnings that were removed or
    verified anew.
    """
    from importlib.metadata import version

    from lore_ls.cli.places import at_paths, spelled
    from lore_ls.render import findings
    from lore_ls.workspace import checks, details

    if as_json and format not in (None, "json"):
        raise click.UsageError(f"give --json or --format {format}, not both")
    workspace, targets = at_paths(paths)
    report = checks.check(workspace, targets, since, strict)
    if as_json or format == "json":
        say_json(report.findings)
    elif format == "github":
        say(*findings.as_annotations(report.findings, partial(_marked, workspace)))
    elif format == "sarif":
        say_json(findings.as_sarif(report.findings, partial(_marked, workspace), version("lore-ls")))
    else:
        explained = details.details(workspace, [finding.file for finding in report.findings])
        by_file = {detail.record.file: detail for detail in explained}
        say(*findings.as_text(report, by_file, partial(spelled, workspace), workspace.actor))
    if report.fails:
        raise click.exceptions.Exit(1)


def _marked(workspace: "Workspace", finding: "Finding") -> tuple[str, int | None]:
    """A code host can only mark a file, so a finding on a folder or a deleted file goes on the note itself."""
    is_file = os.path.isfile(workspace.root / finding.path)
    file = workspace.root / (finding.path if is_file else finding.file.removesuffix(f"#{finding.id}"))
    top, normal = workspace.roots.top, Path(os.path.normpath(file))
    return (normal.relative_to(top) if normal.is_relative_to(top) else normal).as_posix(), finding.line
