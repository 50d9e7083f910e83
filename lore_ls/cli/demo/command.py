"""The demo's code, notes and refactor. Every answer that it prints comes from the running servers."""

import shutil
import sys
import tempfile
import textwrap
from contextlib import closing
from pathlib import Path

import click

from lore_ls.cli.demo.sandbox import LORE_LS, AgentClient, EditorClient, Sandbox
from lore_ls.cli.terminal import echo
from lore_ls.render.colours import bold, cyan, dim, yellow
from lore_ls.render.common import strip_controls

_BEFORE = {
    "pay.py": """\
LEGACY_TIMEOUT = 45

def charge(gateway, order):
    for attempt in range(3):
        if gateway.send(order.total, key=order.id):
            return True
    return False

def to_cents(price):
    cents = round(price * 100)
    return max(cents, 0)
"""
}
_AFTER = {
    "pay.py": """\
def charge(gateway, order):
    return gateway.send(order.total, key=order.id)
""",
    "money.py": """\
def as_minor_units(price: float):
    units = round(price * 100)
    return max(units, 0)
""",
}
# By lines of pay.py: type, title and body.
_NOTES = {
    "1": ("todo", "Ask the bank about 45 s", "Nobody knows why it is so long."),
    "3": ("ai-instruction", "Keep the retry loop", "The gateway drops one request in a hundred."),
    "10-11": ("note", "Round, never truncate", "int(19.99 * 100) is 1998."),
}
# A title and what it forbids, and then the new file that breaks it.
_RULE = ("Never log the card number", "/log.*card_number/")
_BREACH = {"refund.py": 'def refund(order):\n    log.info("refund to %s", order.card_number)\n'}
_SEVERITIES = {1: "error", 2: "warning", 3: "info", 4: "hint"}
# Prose is hard to read in longer lines, however wide the terminal.
_MAX_WIDTH = 120


@click.command()
@click.option("--keep", is_flag=True, help="Leave the scratch repository, to try commands in it.")
def demo(keep: bool) -> None:
    """See notes follow a refactor, in a scratch repository.

    It prints what the real language server and MCP server answer before and after. Nothing of yours is touched.
    """
    if keep:
        folder = Path(tempfile.mkdtemp(prefix="lore-demo-")).resolve()
        echo(f"The repository is kept in {_run_demo(folder)}")
    else:
        with tempfile.TemporaryDirectory(prefix="lore-demo-", ignore_cleanup_errors=True) as name:
            _run_demo(Path(name).resolve())


def _run_demo(folder: Path) -> Path:
    """Runs the demo in a new repository in the folder, and returns that repository."""
    sandbox = Sandbox(folder)
    sandbox.write(_BEFORE)
    _echo_step(
        "1. A scratch repository gets three notes, with `lore-ls add pay.py:LINE --title ...`; one is on a range"
    )
    remarks = {}
    for lines, (type, title, _) in _NOTES.items():
        first, _, last = lines.partition("-")
        remarks[int(first)] = f"{type}: {title}" + (f" (lines {lines})" if last else "")
    _echo_code(_BEFORE, remarks)
    for lines, (type, title, body) in _NOTES.items():
        sandbox.run(*LORE_LS, "add", f"pay.py:{lines}", "--team", "--type", type, "--title", title, "--body", body)
    sandbox.commit()
    with closing(EditorClient(sandbox)) as editor, closing(AgentClient(sandbox)) as agent:
        editor.connect()
        agent.connect()
        _echo_step("2. Your editor asks the language server, and your coding agent asks the MCP server")
        _echo_editor_view(editor, "pay.py", 3)
        _echo_agent_view(agent, "pay.py", "charge")

        sandbox.write(_AFTER)
        _echo_step(
            "3. A refactor moves to_cents, renames it and its local, removes the retry loop and deletes the timeout"
        )
        _echo_code(_AFTER, {})

        _echo_step(
            "4. No note was edited. The range follows and stays quiet, as it means the same. One is changed, one lost"
        )
        _echo_editor_view(editor, "money.py", 3)
        _echo_editor_view(editor, "pay.py", 1)
        _echo_agent_view(agent, "pay.py", "charge")

        _echo_step(
            "5. A session becomes a cited claim. No model is called: the reply is recorded, written for this demo"
        )
        _echo_answer("the session", sandbox.run(sys.executable, "-m", "lore_ls.cli.demo.replay"))
        _echo_answer("editor: hover on money.py:1", editor.inspect("money.py", 1)[0])
    _echo_broken_rule(sandbox)
    echo("", bold("Now in your own repository:"), cyan('  lore-ls add PATH:LINE --title "..."'))
    return sandbox.root


def _echo_broken_rule(sandbox: Sandbox) -> None:
    title, rule = _RULE
    _echo_step(f"6. An instruction checks itself: `lore-ls add '*.py' --forbid '{rule}'`. A new file breaks it")
    sandbox.run(*LORE_LS, "add", "*.py", "--team", "--type", "ai-instruction", "--title", title, "--forbid", rule)
    sandbox.write(_BREACH)
    _echo_code(_BREACH, {})
    [path] = _BREACH
    _echo_answer(f"CI: lore-ls check {path}, which fails", sandbox.run(*LORE_LS, "check", path, exit_code=1))


def _echo_step(text: str) -> None:
    echo("", bold(text))


def _echo_code(files: dict[str, str], remarks: dict[int, str]) -> None:
    for path, text in files.items():
        echo(f"  {cyan(path)}")
        for number, line in enumerate(text.splitlines(), 1):
            remark = yellow(f"<- {remarks[number]}") if number in remarks else ""
            echo(f"  {dim(f'{number:>3} |')} {line:<32}{remark}".rstrip())


def _echo_editor_view(editor: EditorClient, path: str, line: int) -> None:
    hover, diagnostics = editor.inspect(path, line)
    _echo_answer(f"editor: hover on {path}:{line}", hover)
    rows = [
        f"line {one['range']['start']['line'] + 1}, {_SEVERITIES[one['severity']]}: {one['message'].splitlines()[0]}"
        for one in diagnostics
    ]
    _echo_answer(f"editor: diagnostics of {path}", "\n".join(rows))


def _echo_agent_view(agent: AgentClient, path: str, symbol: str) -> None:
    _echo_answer(f"agent: lore_read of {symbol} in {path}", agent.call("lore_read", path=path, symbol=symbol))


def _echo_answer(question: str, text: str) -> None:
    width = min(shutil.get_terminal_size((_MAX_WIDTH, 24)).columns, _MAX_WIDTH)
    rows = [row for line in strip_controls(text).splitlines() for row in textwrap.wrap(line, max(width - 7, 20))]
    echo(f"  {cyan(question)}", *(f"    {dim('|')} {row}" for row in rows or ["(nothing)"]))
