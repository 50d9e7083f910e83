"""`lore-ls index`."""

import sys
import time
from contextlib import ExitStack
from typing import Any

import click

from lore_ls.cli.options import json_option
from lore_ls.cli.places import open_workspace
from lore_ls.cli.progress import progress_bar
from lore_ls.cli.terminal import echo_result, is_terminal, warn
from lore_ls.remote.retries import patiently
from lore_ls.render import people
from lore_ls.search.ranking import Embedder
from lore_ls.text.counts import format_count
from lore_ls.workspace import embeddings, reads, sessions
from lore_ls.workspace.workspace import IndexProgress, OnProgress, Workspace

_STAGES = {"reading": "Reading notes", "placing": "Placing notes", "references": "Following imports"}
_QUIET_SECONDS = 0.3


@click.command()
@json_option
def index(as_json: bool) -> None:
    """Bring the cache up to date.

    Every command does this as it needs to. Run it to do the work ahead of time, as after a large pull. With search by
    meaning turned on, it also downloads the model and embeds the notes and sessions that have no vectors.
    """
    workspace = open_workspace()
    with ExitStack() as stack:
        notes, placed = workspace.update_index(_make_progress_bars(stack) if is_terminal(sys.stderr) else None)
    warn(*map(people.format_invalid, reads.list_invalid_files(workspace)))
    lines = [f"{format_count(notes, 'note')} in the index; {placed:,} placed in the code just now."]
    embedded = 0
    with patiently():
        if model := embeddings.load_model():
            embedded = _embed(workspace, model)
            lines.append(f"{format_count(embedded, 'record')} embedded just now.")
    echo_result(as_json, {"notes": notes, "placed": placed, "embedded": embedded}, lines)


def _make_progress_bars(stack: ExitStack) -> OnProgress:
    """Returns a callback that draws a bar for each stage, unless the work ends within `_QUIET_SECONDS`."""
    started = time.monotonic()
    bars: dict[str, Any] = {}

    def report(progress: IndexProgress) -> None:
        if progress.stage not in bars and time.monotonic() - started > _QUIET_SECONDS:
            stack.close()
            bar = click.progressbar(
                length=progress.total, label=_STAGES[progress.stage], show_pos=True, file=sys.stderr
            )
            bars[progress.stage] = stack.enter_context(bar)
        if current := bars.get(progress.stage):
            current.update(progress.done - current.pos)

    return report


def _embed(workspace: Workspace, model: Embedder) -> int:
    sessions.read_memory_file(workspace)
    waiting = embeddings.count_unembedded(workspace, model)
    done = 0
    with progress_bar("Embedding") as advance:
        advance(0, waiting)
        for count in embeddings.embed(workspace, model):
            done += count
            advance(done, waiting)
    return done
