"""The command `lore-ls.scan`. It runs on a thread and a workspace of its own, so hovers are answered meanwhile."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import asdict
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lore_ls.actor import SYSTEM
from lore_ls.errors import LoreError
from lore_ls.lsp.arguments import Arguments
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.replies import CommandReply, show_remarks, to_json
from lore_ls.lsp.repos import require_file
from lore_ls.render.common import flatten
from lore_ls.workspace.workspace import Workspace


async def scan(connection: Connection, arguments: Arguments) -> CommandReply:
    # These are slow to import, and the first hover needs none of them.
    from lore_ls.compiler.scan import run
    from lore_ls.compiler.scan.stages import STAGES, to_percent
    from lore_ls.render.scan_report import summarise_scan

    repos = (
        [connection.repos.repo_for(require_file(arguments["uri"]))] if "uri" in arguments else connection.repos.active()
    )
    if len(repos) != 1:
        raise LoreError(f"{len(repos)} projects are open; give a `uri` inside the one to scan")
    [repo] = repos
    async with _progress(connection, f"Scanning {flatten(repo.top.name)}") as show:

        def advance(stage: str, done: int, total: int) -> None:
            show(STAGES[stage], to_percent(stage, done, total))

        with closing(Workspace.open(repo.top, SYSTEM)) as workspace:
            report = await asyncio.to_thread(run.scan, workspace, arguments.get("dryRun", False), advance)
    advice = "Stale references are marked when you open their file." if report.stale else ""
    connection.say(" ".join([*summarise_scan(report), advice]).strip())
    show_remarks(connection, report.unchecked, types.MessageType.Warning)
    return asdict(report) | {
        "added": [to_json(connection, repo, record) for record in report.added],
        "stale": [to_json(connection, repo, finding) for finding in report.stale],
    }


@asynccontextmanager
async def _progress(connection: Connection, title: str) -> AsyncIterator[Callable[[str, int], None]]:
    """Yields a function that any thread may call with a message and a percentage."""
    token, loop, shown, is_open = str(uuid4()), asyncio.get_running_loop(), -1, False

    def send(value: object) -> None:
        if is_open:
            connection.server.progress(types.ProgressParams(token, value))

    def show(message: str, percentage: int) -> None:
        nonlocal shown
        if percentage > shown:
            shown = percentage
            loop.call_soon_threadsafe(send, types.WorkDoneProgressReport(message=message, percentage=percentage))

    # A client may refuse the token.
    with suppress(JsonRpcException):
        if connection.client.shows_progress:
            await connection.server.window_work_done_progress_create_async(types.WorkDoneProgressCreateParams(token))
            is_open = True
    send(types.WorkDoneProgressBegin(title=title, percentage=0))
    try:
        yield show
    finally:
        send(types.WorkDoneProgressEnd())
        is_open = False
