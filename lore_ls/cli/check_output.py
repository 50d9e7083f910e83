"""Prints the report of `check` in each of its formats.

What explains findings is slow to import, and a check that has none needs it only for a review, so it is imported late.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from lore_ls.cli.places import format_path
from lore_ls.cli.terminal import echo, echo_json, warn
from lore_ls.render import findings
from lore_ls.render.common import flatten
from lore_ls.workspace.check_records import CheckReport
from lore_ls.workspace.records import Detail
from lore_ls.workspace.workspace import Workspace

FORMATS = ("text", "json", "markdown", "github", "gitlab", "sarif")


def echo_report(
    workspace: Workspace, report: CheckReport, format: str, paths: Sequence[Path] = (), since: str | None = None
) -> None:
    """Prints the report of a check of these paths since that revision."""
    to_typed = partial(format_path, workspace)
    if format == "text":
        echo(*findings.format_report(report, _explain(workspace, report), to_typed, workspace.actor))
    elif format == "json":
        echo_json(report.findings)
    else:
        _echo_review(workspace, report, format, paths, since)
    if format in ("json", "gitlab", "sarif"):
        warn(*(f"lore-ls: not checked: {flatten(one, findings.MESSAGE_CHARACTERS)}" for one in report.unchecked))


def _explain(workspace: Workspace, report: CheckReport) -> dict[str, Detail]:
    if not report.findings:
        return {}
    from lore_ls.workspace.checks.review import explain_findings

    return explain_findings(workspace, report.findings)


def _echo_review(
    workspace: Workspace, report: CheckReport, format: str, paths: Sequence[Path], since: str | None
) -> None:
    from importlib.metadata import version

    from lore_ls.render import code_hosts
    from lore_ls.render.review import format_review
    from lore_ls.workspace.checks.review import build_review

    review = build_review(workspace, report, paths, since)
    if format == "markdown":
        echo(format_review(review, since, partial(format_path, workspace), workspace.actor))
    elif format == "github":
        echo(*code_hosts.format_annotations(review))
    elif format == "gitlab":
        echo_json(code_hosts.to_code_quality(review))
    else:
        echo_json(code_hosts.to_sarif(review, version("lore-ls")))
