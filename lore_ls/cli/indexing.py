"""`lore-ls index`."""

import sys
import time
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from lore_ls.cli.options import json_option
from lore_ls.cli.terminal import answer, is_terminal, warn

if TYPE_CHECKING:
    from lore_ls.search.ranking import Embedder
    from lore_ls.workspace.workspace import IndexProgress, OnProgress, Workspace

_STAGES = {"reading": "Reading notes", "placing": "Placing notes", "linking": "Following imports"}
_QUIET_SECONDS = 0.3


@click.command()
@json_option
def index(as_json: bool) -> None:
    """Bring the cache up to date.

    Every command does this as it needs to. Run it to do the work ahead of time, as after a large pull. With search by
    meaning turned on, it also downloads the model and embeds the notes and sessions that have no vectors.
    """
    from lore_ls.cli.places import open_workspace
    from lore_ls.render import people
    from lore_ls.render.common import counted
    from lore_ls.workspace import embeddings, reads

    workspace = open_workspace()
    with ExitStack() as shown:
        notes, placed = workspace.update_index(_progress_bars(shown) if is_terminal(sys.stderr) else None)
    warn(*map(people.invalid, reads.invalid_files(workspace)))
    lines = [f"{counted(notes, 'note')} in the index; {placed:,} placed in the code just now."]
    embedded = 0
    if model := embeddings.load_model():
        embedded = _embed(workspace, model)
        lines.append(f"{counted(embedded, 'record')} embedded just now.")
    answer(as_json, {"notes": notes, "placed": placed, "embedded": embedded}, lines)


def _progress_bars(shown: ExitStack) -> "OnProgress":
    """One bar for each stage, and none for a moment's work."""
    begun = time.monotonic()
    bars: dict[str, Any] = {}

    def report(progress: "IndexProgress") -> None:
        if progress.stage not in bars and time.monotonic() - begun > _QUIET_SECONDS:
            shown.close()
            bar = click.progressbar(
                length=progress.total, label=_STAGES[progress.stage], show_pos=True, file=sys.stderr
            )
            bars[progress.stage] = shown.enter_context(bar)
        if current := bars.get(progress.stage):
            current.update(progress.done - current.pos)

    return report


def _embed(workspace: "Workspace", model: "Embedder") -> int:
    from lore_ls.workspace import embeddings, sessions

    sessions.read_memory_file(workspace)
    waiting = embeddings.count_unembedded(workspace, model)
    is_hidden = not (waiting and is_terminal(sys.stderr))
    done = 0
    with click.progressbar(length=waiting, label="Embedding", show_pos=True, file=sys.stderr, hidden=is_hidden) as bar:
        for count in embeddings.embed(workspace, model):
            bar.update(count)
            done += count
    return done
