"""`lore-ls capture`."""

from collections import Counter
from pathlib import Path

import click

from lore_ls.agents import AGENTS
from lore_ls.cli.options import PATH, json_option
from lore_ls.cli.terminal import echo, echo_error, echo_result, warn
from lore_ls.disk.roots import find_roots
from lore_ls.errors import LoreError
from lore_ls.render.colours import bold, dim
from lore_ls.render.common import flatten, strip_controls
from lore_ls.sessions.discovery import Captured, capture_all
from lore_ls.setup.folders import current_roots
from lore_ls.text.counts import format_count

_CAPTURE_STATUSES = {
    "added": "added",
    "updated": "updated",
    "unchanged": "unchanged",
    "empty": "empty",
    "deleted": "left out because you deleted the session",
    "failed": "failed",
}
_NONE_FOUND = (
    "No transcript of this repository was found. Name one, or set capture.folders.AGENT to where your agent keeps them."
)
*_OTHER_AGENTS, _LAST_AGENT = (agent.title for agent in AGENTS.values())


@click.command(
    help=f"""Store coding agents' transcripts as sessions.

    It reads those of {", ".join(_OTHER_AGENTS)} and {_LAST_AGENT}. With no TRANSCRIPT, it finds those of this
    repository and its worktrees. Only what is new is read, and secrets are taken out first. Exits 1 if one fails.
    """
)
@click.argument("transcripts", metavar="[TRANSCRIPT]...", nargs=-1, type=PATH)
@json_option
def capture(transcripts: tuple[str, ...], as_json: bool) -> None:

    roots = current_roots()
    if not roots and not transcripts:
        raise LoreError("this folder is not in a repository; change to one, or name a transcript")
    found = []
    for one in capture_all(roots or find_roots(Path()), [Path(name).expanduser() for name in transcripts]):
        found.append(one)
        _echo_captured(one, as_json)
    counts: Counter[str] = Counter(one.status for one in found)
    total = ", ".join(f"{counts[status]} {words}" for status, words in _CAPTURE_STATUSES.items() if counts[status])
    echo_result(as_json, found, [f"Transcripts: {total}." if found else _NONE_FOUND])
    if counts["failed"]:
        raise click.exceptions.Exit(1)


def _echo_captured(one: Captured, as_json: bool) -> None:
    if one.error:
        echo_error(one.error)
    if one.unreadable:
        warn(
            f"lore-ls: passed over {format_count(one.unreadable, 'broken record')} in {strip_controls(one.transcript)}"
        )
    if one.status in ("added", "updated") and not as_json:
        about = flatten(f"{one.id}, {one.agent}, project {one.project}, {format_count(one.new_events, 'new event')}")
        echo(f"{one.status:<7}  {bold(flatten(one.title or ''))}", f"{'':<7}  {dim(about)}")
