"""The commands that move data in and out: `import` and `export`."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

import click

from lore_ls.cli.options import PATH, json_option, project_options
from lore_ls.cli.places import open_workspace, warn_withheld
from lore_ls.cli.projects import choose_project
from lore_ls.cli.terminal import echo, echo_result, warn
from lore_ls.errors import LoreError
from lore_ls.exchange import bundle, exporter
from lore_ls.exchange.exporter import ExportRequest
from lore_ls.exchange.importer import import_path
from lore_ls.notes.model import SCOPES
from lore_ls.render import exchange
from lore_ls.render.common import flatten
from lore_ls.sessions.filters import Filter
from lore_ls.workspace import reads, sessions
from lore_ls.workspace.workspace import Workspace

_KINDS = ("note", "claim", "session")
_COPY_SECONDS = 5


class _Copier(NamedTuple):
    command: tuple[str, ...]
    variable: str | None = None
    """The environment variable that names the display, if the program needs one."""
    encoding: str = "utf-8"


_COPIERS = (
    _Copier(("pbcopy",)),
    _Copier(("wl-copy",), "WAYLAND_DISPLAY"),
    _Copier(("xclip", "-selection", "clipboard"), "DISPLAY"),
    _Copier(("xsel", "--clipboard", "--input"), "DISPLAY"),
    _Copier(("clip.exe",), encoding="utf-16"),
)


@click.command("import")
@click.argument("file", type=PATH)
@click.option("--project", metavar="NAME", help="For the sessions that name none; . is the current one.")
@click.option("--overwrite", is_flag=True, help="Also replace what you changed, and bring back what you deleted.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and store nothing.")
@json_option
def import_(file: str, project: str | None, overwrite: bool, dry_run: bool, as_json: bool) -> None:
    """Bring in what another tool or a teammate stored.

    FILE is an export of lore-ls, LoreConvo or memora-mcp, LoreConvo's sessions.db, crewlore's claims.jsonl, or a folder
    with Claude Code's memory, such as ~/.claude. It is known by its content, and importing it again doubles nothing.
    Secrets are taken out. Exits 1 if a record fails; the others are stored.
    """
    done = import_path(
        open_workspace(),
        Path(file).expanduser(),
        on_conflict="overwrite" if overwrite else "merge",
        dry_run=dry_run,
        project=project,
    )
    data = {
        "format": done.format.name,
        "dry_run": dry_run,
        "items": done.items,
        "remarks": exchange.format_remarks(done),
    }
    echo_result(as_json, data, exchange.format_import(done, dry_run))
    if failures := exchange.format_failures(done):
        warn(*(f"lore-ls: {failure}" for failure in failures))
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("query", nargs=-1)
@click.option("--format", type=click.Choice(["json", "markdown", "memory"]), default="json", show_default=True)
@click.option("-o", "--output", metavar="PATH", type=PATH, help="A new file; for memory, a folder. Else it is printed.")
@click.option("--overwrite", is_flag=True, help="Write there even if it exists.")
@click.option("--copy", is_flag=True, help="Put it on the clipboard too.")
@click.option("--id", "ids", metavar="ID", multiple=True, help="Only these notes and sessions.")
@click.option("--scope", "scopes", type=click.Choice(SCOPES), multiple=True, help="By default team and personal.")
@click.option("--kind", "kinds", type=click.Choice(_KINDS), multiple=True, help="By default all.")
@project_options
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Of the sessions, those with this tag.")
@click.option("--since", metavar="DATE", help="Of the sessions, those active on or after this date.")
@click.option("--limit", metavar="N", type=click.IntRange(min=1), help="At most N notes and N sessions; 5 with QUERY.")
def export(format: str, output: str | None, overwrite: bool, copy: bool, **options: Any) -> None:
    """Write notes and sessions out, or with QUERY the best matches.

    json is for `lore-ls import`. markdown is for pasting into a chat, and is by default the last session. memory is a
    folder of Markdown files for a hosted agent. A project's sessions count as personal.
    """
    if format == "memory" and (copy or not output):
        raise click.UsageError("--format memory writes a folder; give --output FOLDER, and no --copy")
    workspace = open_workspace()
    selection = exporter.select(workspace, _build_request(workspace, format, **options))
    if format == "memory":
        exporter.write_folder(Path(output or "").expanduser(), exchange.format_memory_files(selection), overwrite)
    else:
        if format == "json":
            data = bundle.build_bundle(workspace, selection.records, selection.sessions, selection.projects)
            text = json.dumps(data, indent=2) + "\n"
        else:
            text = exchange.format_for_chat(selection)
        if output:
            exporter.write_file(Path(output).expanduser(), text, overwrite)
        else:
            echo(text.removesuffix("\n"))
        if copy:
            _copy_to_clipboard(text)
    for invalid in reads.list_invalid_files(workspace):
        warn(flatten(f"lore-ls: left out {invalid.file}, which is invalid: {invalid.cause}", 600))
    warn_withheld(workspace)
    destinations = " and ".join(filter(None, [output, "the clipboard" if copy else None]))
    warn(f"Exported {exchange.format_contents(selection)}{f' to {destinations}' if destinations else ''}.")


def _build_request(
    workspace: Workspace,
    format: str,
    query: tuple[str, ...],
    ids: tuple[str, ...],
    scopes: tuple[str, ...],
    kinds: tuple[str, ...],
    project: str | None,
    all_projects: bool,
    limit: int | None,
    **filters: Any,
) -> ExportRequest:
    if ids and any([query, scopes, kinds, project, all_projects, limit, *filters.values()]):
        raise click.UsageError("--id names all that is exported; give no QUERY or filter with it")
    wanted = Filter(project=choose_project(sessions.open_store(workspace), project, all_projects), **filters)
    return ExportRequest(
        format=format, scopes=scopes, kinds=kinds, sessions=wanted, query=" ".join(query), ids=ids, limit=limit
    )


def _copy_to_clipboard(text: str) -> None:
    """Copies through the first of the system's clipboard programs that succeeds, and raises if none does."""
    failed = []
    for (name, *arguments), variable, encoding in _COPIERS:
        # A relative answer lies in the current folder, which may be a stranger's repository.
        if os.path.isabs(program := shutil.which(name) or "") and (not variable or os.environ.get(variable)):
            try:
                # On Linux the program keeps running to serve the text, and would hold a pipe of ours open.
                subprocess.run(
                    [program, *arguments],
                    input=text.encode(encoding, "replace"),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"LC_CTYPE": "UTF-8"} if name == "pbcopy" else None,
                    timeout=_COPY_SECONDS,
                    check=True,
                )
                return
            except (OSError, subprocess.SubprocessError):
                failed.append(name)
    cause = f"{' and '.join(failed)} failed" if failed else "there is no clipboard here"
    raise LoreError(
        f"nothing was copied: {cause}. On Linux it needs a desktop with wl-copy, xclip or xsel;"
        " copy the exported text by hand instead"
    )
