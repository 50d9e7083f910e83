"""Prints the report of `check` in each of its formats."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from lore_ls.cli.places import format_path
from lore_ls.cli.terminal import echo, echo_json, warn
from lore_ls.render import code_hosts, findings
from lore_ls.render.common import flatten
from lore_ls.render.review import format_review
from lore_ls.workspace.check_records import CheckReport
from lore_ls.workspace.review import build_review, explain_findings
from lore_ls.workspace.workspace import Workspace

FORMATS = ("text", "json", "markdown", "github", "gitlab", "sarif")


def echo_report(
    workspace: Workspace, report: CheckReport, format: str, paths: Sequence[Path] = (), since: str | None = None
) -> None:
    """Prints the report of a check of these paths since that revision."""
    review, to_typed = partial(build_review, workspace, report, paths, since), partial(format_path, workspace)
    if format == "text":
        echo(*findings.format_report(report, explain_findings(workspace, report.findings), to_typed, workspace.actor))
    elif format == "markdown":
        echo(format_review(review(), since, to_typed, workspace.actor))
    elif format == "github":
        echo(*code_hosts.format_annotations(review()))
    else:
        if format == "sarif":
            echo_json(code_hosts.to_sarif(review(), version("lore-ls")))
        else:
            echo_json(code_hosts.to_code_quality(review()) if format == "gitlab" else report.findings)
        warn(*(f"lore-ls: not checked: {flatten(one, findings.MESSAGE_CHARACTERS)}" for one in report.unchecked))
