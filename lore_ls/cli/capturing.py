"""The command that turns agents' transcripts into sessions."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lore_ls.cli.options import PATH, json_option
from lore_ls.cli.terminal import answer, complain, say, warn
from lore_ls.errors import LoreError

if TYPE_CHECKING:
    from lore_ls.sessions.discovery import Captured

_COUNTED = {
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


@click.command()
@click.argument("transcripts", metavar="[TRANSCRIPT]...", nargs=-1, type=PATH)
@json_option
def capture(transcripts: tuple[str, ...], as_json: bool) -> None:
    """Store coding agents' transcripts as sessions.

    It reads those of Claude Code, Codex, Cursor, Gemini CLI and Copilot CLI. With no TRANSCRIPT, it finds those of this
    repository and its worktrees. Only what is new is read, and secrets are taken out first. Exits 1 if one fails.
    """
    from lore_ls.disk.roots import find_roots
    from lore_ls.sessions.discovery import capture_all
    from lore_ls.setup.repository import current_roots

    roots = current_roots()
    if not roots and not transcripts:
        raise LoreError("this folder is not in a repository; change to one, or name a transcript")
    found = []
    for one in capture_all(roots or find_roots(Path()), [Path(name).expanduser() for name in transcripts]):
        found.append(one)
        _report(one, as_json)
    counts: Counter[str] = Counter(one.status for one in found)
    total = ", ".join(f"{counts[status]} {words}" for status, words in _COUNTED.items() if counts[status])
    answer(as_json, found, [f"Transcripts: {total}." if found else _NONE_FOUND])
    if counts["failed"]:
        raise click.exceptions.Exit(1)


def _report(one: "Captured", as_json: bool) -> None:
    from lore_ls.render.colours import bold, dim
    from lore_ls.render.common import counted, one_line, printable

    if one.error:
        complain(LoreError(one.error))
    if one.unreadable:
        warn(f"lore-ls: passed over {counted(one.unreadable, 'broken record')} in {printable(one.transcript)}")
    if one.status in ("added", "updated") and not as_json:
        about = one_line(f"{one.id}, {one.agent}, project {one.project}, {counted(one.new_events, 'new event')}")
        say(f"{one.status:<7}  {bold(one_line(one.title or ''))}", f"{'':<7}  {dim(about)}")
