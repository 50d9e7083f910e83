"""The `scan` command."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from lore_ls.cli.options import json_option
from lore_ls.cli.places import open_workspace
from lore_ls.cli.terminal import echo_result, is_terminal
from lore_ls.compiler.scan import run
from lore_ls.compiler.scan.stages import STAGES, OnStage, to_percent
from lore_ls.render.scan_report import format_scan


@click.command()
@click.option("--dry-run", is_flag=True, help="List all that would be proposed, and store nothing.")
@json_option
def scan(dry_run: bool, as_json: bool) -> None:
    """Find what the repository already knows, with no model.

    It proposes claims from reverts that give a reason, keep-in-sync comments, and paragraphs about one symbol in
    instruction files and decision records. They start personal and unreviewed. Running it again adds only what is
    new, and what you rejected stays rejected. It also counts stale references, as `check --docs` does.

    It reads the latest 20,000 commits, and of those the latest 100 reverts that give a reason.
    """
    workspace = open_workspace()
    with _show_stages() as advance:
        report = run.scan(workspace, dry_run, advance)
    echo_result(as_json, report, format_scan(report))


@contextmanager
def _show_stages() -> Iterator[OnStage]:
    if not is_terminal(sys.stderr):
        yield lambda stage, done, total: None
        return
    said = ""
    with click.progressbar(range(100), show_eta=False, item_show_func=lambda _: said, file=sys.stderr) as bar:

        def advance(stage: str, done: int, total: int) -> None:
            nonlocal said
            steps = to_percent(stage, done, total) - bar.pos
            if steps > 0 or said != STAGES[stage]:
                said = STAGES[stage]
                bar.make_step(max(steps, 0))
                bar.render_progress()

        yield advance
        said = ""
        bar.update(100 - bar.pos)
