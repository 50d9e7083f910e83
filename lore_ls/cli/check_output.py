"""Prints the report of `check` in each of its formats."""

import os
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from lore_ls.cli.places import format_path
from lore_ls.cli.terminal import echo, echo_json
from lore_ls.render import findings
from lore_ls.workspace import details
from lore_ls.workspace.check_records import CheckReport, Finding
from lore_ls.workspace.workspace import Workspace

FORMATS = ("text", "json", "github", "sarif")


def echo_report(
    workspace: Workspace, report: CheckReport, format: str, paths: Sequence[Path] = (), since: str | None = None
) -> None:
    """Prints the report of a check of these paths since that revision."""
    if format == "json":
        echo_json(report.findings)
    elif format == "github":
        echo(*findings.format_annotations(report.findings, partial(_locate_finding, workspace)))
    elif format == "sarif":
        echo_json(findings.to_sarif(report.findings, partial(_locate_finding, workspace), version("lore-ls")))
    else:
        found = details.explain_many(workspace, [finding.file for finding in report.findings])
        by_file = {detail.record.file: detail for detail in found}
        echo(*findings.format_report(report, by_file, partial(format_path, workspace), workspace.actor))


def _locate_finding(workspace: Workspace, finding: Finding) -> tuple[str, int | None]:
    """Returns the file and line that a code host marks. It marks only files, so for other paths that is the note's."""
    is_file = os.path.isfile(workspace.root / finding.path)
    file = workspace.root / (finding.path if is_file else finding.file.removesuffix(f"#{finding.id}"))
    top, normal = workspace.roots.top, Path(os.path.normpath(file))
    return (normal.relative_to(top) if normal.is_relative_to(top) else normal).as_posix(), finding.line
