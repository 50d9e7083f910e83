"""Runs the checks and prints their results. It imports no library but click, so that it works in a broken install."""

import click

from lore_ls.cli.doctor import REINSTALL
from lore_ls.cli.options import json_option
from lore_ls.cli.terminal import echo, echo_result
from lore_ls.render.colours import bold, dim, green, red, yellow
from lore_ls.render.common import flatten
from lore_ls.text.counts import format_count

_COLOURS = {"ok": green, "notice": yellow, "fail": red}
_STATUS_WIDTH = max(map(len, _COLOURS))
_NAME_WIDTH = 14
_CHARACTERS = 800


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the install, and say how to fix what is wrong.

    It covers git, grammars, settings, the index, each agent and editor, recent hook failures, and a note written and
    read by real servers in a scratch folder. Exits 1 if a check fails.
    """
    try:
        from lore_ls.cli.doctor.checks import run_checks
    except ImportError as error:
        message = f"a library does not load: {error}"
        row = {"check": "install", "status": "fail", "message": message, "fix": REINSTALL}
        echo_result(as_json, [row], [f"fail  install  {message}", f"fix: {REINSTALL}"])
        raise click.exceptions.Exit(1) from None

    rows = []
    for name, result in run_checks():
        rows.append({"check": name, **result._asdict()})
        if not as_json:
            echo(*_format_result(name, *result))
    failures = sum(row["status"] == "fail" for row in rows)
    echo_result(as_json, rows, ["", f"{format_count(failures, 'check')} failed." if failures else "No check failed."])
    if failures:
        raise click.exceptions.Exit(1)


def _format_result(name: str, status: str, message: str, fix: str | None) -> list[str]:
    label = _COLOURS[status](status.ljust(_STATUS_WIDTH))
    lines = [f"{label}  {bold(name.ljust(_NAME_WIDTH))}  {flatten(message, _CHARACTERS)}"]
    if fix:
        lines.append(f"{'':<{_STATUS_WIDTH + 2 + _NAME_WIDTH}}  {dim('fix:')} {flatten(fix, _CHARACTERS)}")
    return lines
