"""The command `lore-ls.scan`. It runs on a thread and a workspace of its own, so hovers are answered meanwhile."""

import asyncio
from contextlib import closing
from dataclasses import asdict

from lsprotocol import types

from lore_ls.actor import SYSTEM
from lore_ls.errors import LoreError
from lore_ls.lsp.arguments import Arguments
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.progress import showing_progress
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
    async with showing_progress(connection.server, connection.client, f"Scanning {flatten(repo.top.name)}") as show:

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
