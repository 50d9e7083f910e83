"""`lore-ls setup`: plans each change, shows it, asks, and applies it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import click

from lore_ls import settings
from lore_ls.agents import AGENTS
from lore_ls.cli.terminal import echo, echo_error, is_interactive, warn
from lore_ls.errors import LoreError
from lore_ls.render.colours import bold, cyan, dim, green, red, yellow
from lore_ls.render.common import strip_controls
from lore_ls.setup import executable, files, paragraph, plans
from lore_ls.setup.clients import CLIENTS, SetupClient
from lore_ls.setup.document import SettingsChange
from lore_ls.setup.folders import current_roots
from lore_ls.setup.plans import Plan
from lore_ls.setup.targets import SetupTarget

_SIGNS = {"add": green("+"), "change": yellow("~"), "remove": red("-")}
_ABOUT_CAPTURE = (
    "  After each turn, lore-ls can store the conversation, so that any agent recalls it later. It stays on this",
    "  machine, and the secrets that lore-ls recognises are taken out first.",
)


@dataclass(frozen=True)
class _SetupRequest:
    names: tuple[str, ...]
    is_confirmed: bool
    is_dry_run: bool
    is_removal: bool
    has_instructions: bool
    capture: bool | None
    """None if no flag says whether to capture."""

    @property
    def may_ask(self) -> bool:
        return is_interactive() and not self.is_confirmed and not self.is_dry_run


@dataclass
class _SetupState:
    request: _SetupRequest
    executable: str | None
    has_failed: bool = False
    has_changed: bool = False
    is_unanswered: bool = False
    next_steps: list[str] = field(default_factory=list)


@click.command(epilog=f"A CLIENT is one of {', '.join(CLIENTS)}.")
@click.argument("clients", metavar="[CLIENT]...", nargs=-1, type=click.Choice(list(CLIENTS)))
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("--remove", is_flag=True, help="Take out what setup added.")
@click.option("--instructions", is_flag=True, help="Include the paragraph in this repository's AGENTS.md or CLAUDE.md.")
@click.option("--capture/--no-capture", default=None, help="Turn automatic capture of your sessions on or off.")
def setup(
    clients: tuple[str, ...], yes: bool, dry_run: bool, remove: bool, instructions: bool, capture: bool | None
) -> None:
    """Register lore-ls with your coding agents and editors.

    With no CLIENT, those found on this machine. It shows each change and asks, keeps the rest of each file as it is,
    and leaves a backup. --yes alone neither adds to a repository nor turns capture on.
    """
    if remove and capture:
        raise click.UsageError("--remove takes out the hooks that --capture needs; give one of the two")
    if not _run(_SetupRequest(tuple(dict.fromkeys(clients)), yes, dry_run, remove, instructions, capture)):
        raise click.exceptions.Exit(1)


def _run(request: _SetupRequest) -> bool:
    """Sets up or removes each client. Returns whether everything that was asked for could be done."""
    state = _SetupState(request, None if request.is_removal else executable.find())
    if state.executable and executable.is_temporary(state.executable):
        raise LoreError(
            f"{state.executable} lies in a cache that will be cleared; "
            "install lore-ls with `uv tool install` or `pipx install`, and run setup from there"
        )
    roots = current_roots()
    if request.has_instructions and not roots:
        raise LoreError("this folder is not in a repository; pass --instructions in the one that they are for")
    clients = [CLIENTS[name] for name in request.names] or [one for one in CLIENTS.values() if one.is_present()]
    if not clients:
        echo(f"No agent or editor was found. Name one of {', '.join(CLIENTS)}.")
    for client in clients:
        if _edit(state, client.title, client.targets()) and not request.is_removal:
            state.next_steps.append(f"  {client.title}: {client.next_step}")
            state.next_steps += [f"    {client.headless}"] if client.headless else []
    if roots:
        _offer_paragraph(state, roots.top, clients)
    _offer_capture(state, clients)
    if state.next_steps:
        echo("", bold("Still to do"), *state.next_steps, "", "`lore-ls doctor` checks the result.")
    elif state.has_changed and request.is_removal:
        echo("", "Restart what is running. Your notes are untouched.")
    if request.is_dry_run:
        echo("", "This was a dry run: nothing was changed.")
    if state.is_unanswered:
        warn("lore-ls: nothing was changed, as there is no terminal to ask in; pass --yes to make these changes")
    return not (state.has_failed or state.is_unanswered)


def _offer_paragraph(state: _SetupState, root: Path, clients: list[SetupClient]) -> None:
    """Adds or removes the paragraph for agents. Its file is shared: `--yes` adds none, and removes only the user's."""
    request = state.request
    agents = [client.name for client in clients if client.name != "helix"]
    if request.is_removal:
        targets = [
            target
            for target in paragraph.find_targets(root)
            if request.has_instructions or (not request.names and (request.may_ask or plans.load_receipt(target.file)))
        ]
    else:
        targets = paragraph.choose_targets(root, agents) if agents or request.has_instructions else []
    if request.has_instructions or (request.is_removal and _would_change(state, targets)):
        _edit(state, "This repository", targets)
    elif not request.is_removal and _would_change(state, targets):
        if request.may_ask:
            _edit(state, "This repository", targets, is_suggested=False)
        else:
            echo("", f"`lore-ls setup --instructions` tells agents about the notes in {targets[0].file.name}.")


def _offer_capture(state: _SetupState, clients: list[SetupClient]) -> None:
    """Turns capture on or off. It stores conversations, so it needs its own yes. A no is stored, to ask only once."""
    request, wanted = state.request, state.request.capture
    try:
        current = settings.resolve(settings.AUTO_CAPTURE)
        if wanted is None and request.is_removal:
            is_undone = current.value and current.source == "user" and not request.names and state.has_changed
            wanted = False if is_undone else None
        elif wanted is None and current.source == "default" and any(client.name in AGENTS for client in clients):
            if request.may_ask:
                echo(bold("Automatic capture"), *_ABOUT_CAPTURE)
                wanted = click.confirm("  Turn it on?", default=False)
            else:
                echo("", "Automatic capture of your sessions is off. `lore-ls setup --capture` turns it on.")
        if wanted is None:
            return
        word = "on" if wanted else "off"
        if request.is_dry_run or state.is_unanswered:
            echo("", f"Automatic capture would be turned {word}.")
            return
        files.store_setting(settings.AUTO_CAPTURE, wanted)
    except LoreError as error:
        echo_error(error)
        state.has_failed = True
        return
    echo("", f"Automatic capture is {word}." + (" `lore-ls capture` takes in earlier sessions." if wanted else ""))
    if current.source == "variable" and current.value != wanted:
        warn(f"lore-ls: {current.origin} overrules that while it is set")


def _would_change(state: _SetupState, targets: list[SetupTarget]) -> bool:
    try:
        return any(plans.make_plan(target, state.executable).changes for target in targets)
    except LoreError:
        return False


def _edit(state: _SetupState, title: str, targets: list[SetupTarget], is_suggested: bool = True) -> bool:
    """Shows, confirms and applies the changes, and returns whether any was written. A refused file stops no other."""
    echo(bold(title))
    pending, is_refused = [], False
    for target in targets:
        try:
            plan = plans.make_plan(target, state.executable)
        except LoreError as error:
            echo_error(error)
            is_refused = state.has_failed = True
            continue
        _echo_plan(plan)
        pending += [plan] if plan.changes else []
    if not pending:
        if not is_refused:
            echo(dim("  Nothing to remove." if state.request.is_removal else "  Nothing to change."))
        return False
    if not _confirm(state, is_suggested):
        return False
    # Removal goes backwards, since the first file's also deletes the folder that was made for all of them.
    results = [_apply(state, plan) for plan in (reversed(pending) if state.request.is_removal else pending)]
    return any(results)


def _echo_plan(plan: Plan) -> None:
    if plan.changes or plan.document.remarks:
        is_new = plan.before is None and plan.changes
        echo(f"  {cyan(strip_controls(str(plan.target.file)))}{' (new)' if is_new else ''}")
        echo(*(f"    {line}" for change in plan.changes for line in _format_change(change)))
        echo(*(f"    {strip_controls(remark)}" for remark in plan.document.remarks))


def _format_change(change: SettingsChange) -> list[str]:
    value = "" if change.value is None else f" = {json.dumps(change.value, ensure_ascii=False)}"
    return [f"{_SIGNS[change.verb]} {strip_controls(line)}" for line in change.lines or [change.place + value]]


def _confirm(state: _SetupState, default: bool) -> bool:
    if state.request.is_dry_run:
        return False
    if state.request.is_confirmed:
        return True
    if is_interactive():
        return click.confirm("  Make this change?", default=default)
    state.is_unanswered = True
    return False


def _apply(state: _SetupState, plan: Plan) -> bool:
    try:
        backup = plans.apply(plan)
    except LoreError as error:
        echo_error(error)
        state.has_failed = True
        return False
    echo(f"  Changed {plan.target.file.name}." + (f" The backup is {strip_controls(str(backup))}" if backup else ""))
    state.has_changed = True
    return True
