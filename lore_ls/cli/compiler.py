"""The commands that make claims: `compile`, `watch` and `import-prs`."""

import time
from contextlib import suppress

import click

from lore_ls import settings
from lore_ls.cli.options import json_option
from lore_ls.cli.places import open_workspace
from lore_ls.cli.progress import progress_bar
from lore_ls.cli.terminal import echo, echo_error, echo_result, warn
from lore_ls.compiler import run
from lore_ls.compiler.models.failures import NoModelError
from lore_ls.compiler.models.model import Model
from lore_ls.compiler.models.providers import choose_model
from lore_ls.compiler.run import CompileReport
from lore_ls.errors import LoreError
from lore_ls.render import compile_report
from lore_ls.render.common import flatten
from lore_ls.sessions import discovery
from lore_ls.workspace.workspace import Workspace

# In seconds. The system's timers overflow on a much longer one.
_LONGEST_PAUSE = 7 * 86_400
_rebuild_option = click.option(
    "--rebuild", is_flag=True, help="Go through what is done again. Cached replies are reused, and no claim is removed."
)


@click.command("compile")
@click.option("--dry-run", is_flag=True, help="Say what would be sent where, and send nothing.")
@_rebuild_option
@json_option
def compile_(dry_run: bool, rebuild: bool, as_json: bool) -> None:
    """Have a model turn captured sessions into claims on the code.

    It sends the part of this project's sessions that is new. A claim is kept only if it quotes what was said, and
    starts personal and unreviewed. Exits 1 if there is no model or it fails; the next run goes on from there.
    """
    workspace = _open_project()
    if dry_run:
        model = None
        try:
            model = choose_model()
        except NoModelError as error:
            echo_error(error)
        report = run.plan(workspace, model, rebuild)
        echo_result(as_json, report, compile_report.format_plan(report))
        return
    model = _choose_model()
    with progress_bar() as advance:
        report = run.compile_sessions(workspace, model, rebuild=rebuild, advance=advance)
    echo_result(
        as_json,
        report,
        compile_report.format_run(report, "session") if report.sources else [compile_report.NOTHING_NEW],
    )
    _report_errors(report)


@click.command()
@click.option("--interval", type=click.IntRange(1), metavar="SECONDS", help="By default the setting compile.interval.")
@click.option("--once", is_flag=True, help="Do one round and exit, as for cron.")
def watch(interval: int | None, once: bool) -> None:
    """Capture and compile this repository's sessions, again and again.

    A round that fails is reported, and the next one tries again. Ctrl-C stops it.
    """
    workspace = _open_project()
    if file := discovery.capture_opt_out(workspace.root):
        raise LoreError(f"{file} turns automatic capture off; run `lore-ls capture` and `lore-ls compile` by hand")
    seconds = min(interval or max(1, settings.get(settings.COMPILE_INTERVAL)), _LONGEST_PAUSE)
    model = _choose_model()
    if once:
        _report_errors(_run_round(workspace, model))
        return
    warn(f"Looking for new work every {seconds} s. Ctrl-C stops it.")
    with suppress(KeyboardInterrupt):
        previous: list[str] = []
        while True:
            try:
                errors = _list_errors(_run_round(workspace, model))
            except LoreError as error:
                errors = [str(error)]
            for message in errors if errors != previous else ():
                echo_error(message)
            previous = errors
            time.sleep(seconds)


@click.command("import-prs")
@click.argument("repository", metavar="OWNER/REPO")
@click.option("--all-authors", is_flag=True, help="Not only those that coding agents wrote.")
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, metavar="N", help="The latest N.")
@click.option(
    "--state",
    type=click.Choice(["closed", "merged", "open", "all"]),
    default="closed",
    show_default=True,
    help="Closed includes merged.",
)
@_rebuild_option
@json_option
def import_prs(repository: str, all_authors: bool, limit: int, state: str, rebuild: bool, as_json: bool) -> None:
    """Have a model turn pull requests into claims on the code.

    Run it in a clone of the repository. It reads descriptions, reviews and comments through `gh`, and only of pull
    requests that are new or have changed. Exits 1 if GitHub or the model fails; the next run goes on from there.
    """
    workspace, model = _open_project(), _choose_model()
    with progress_bar() as advance:
        report, skipped = run.import_pull_requests(
            workspace,
            model,
            repository,
            all_authors=all_authors,
            limit=limit,
            state=state,
            rebuild=rebuild,
            advance=advance,
        )
    has_news = report.sources or not report.error
    echo_result(
        as_json,
        report,
        [*compile_report.format_run(report, "pull request"), *compile_report.format_skipped(skipped)]
        if has_news
        else [],
    )
    _report_errors(report)


def _open_project() -> Workspace:
    workspace = open_workspace()
    workspace.roots.require_project()
    return workspace


def _choose_model() -> Model:
    model = choose_model()
    warn(f"Using {flatten(model.describe())}.")
    return model


def _run_round(workspace: Workspace, model: Model) -> CompileReport:
    for captured in discovery.capture_all(workspace.roots):
        if captured.error:
            echo_error(captured.error)
    report = run.compile_sessions(workspace, model, spacing=0)
    if report.calls or report.cached:
        echo(time.strftime("%Y-%m-%d %H:%M"), *compile_report.format_run(report, "session"))
    return report


def _list_errors(report: CompileReport) -> list[str]:
    return report.failures + ([report.error] if report.error and report.capped else [])


def _report_errors(report: CompileReport) -> None:
    for message in _list_errors(report):
        echo_error(message)
    if report.failures:
        raise click.exceptions.Exit(1)
