"""Showing in the editor how far a project's indexing has come."""

from collections.abc import AsyncIterator
from contextlib import suppress
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from lore_ls.render.common import one_line
from lore_ls.workspace.workspace import IndexProgress

# The part of the bar, in percent, that each stage takes up.
_SPANS = {"reading": (0, 30), "placing": (30, 100)}


async def show_progress(server: LanguageServer, name: str, steps: AsyncIterator[IndexProgress]) -> None:
    token, shown = str(uuid4()), 0

    def send(value: object) -> None:
        server.progress(types.ProgressParams(token, value))

    # A client may refuse the token.
    with suppress(JsonRpcException):
        await server.window_work_done_progress_create_async(types.WorkDoneProgressCreateParams(token))
        send(types.WorkDoneProgressBegin(title=f"Indexing the notes of {one_line(name)}", percentage=0))
        async for step in steps:
            stage, done, total = step.stage, step.done, step.total
            start, end = _SPANS[stage]
            # Notes that come meanwhile must not take the bar back.
            if (percentage := start + (end - start) * done // max(total, 1)) > shown:
                shown = percentage
                send(types.WorkDoneProgressReport(message=f"{stage} {done:,} of {total:,}", percentage=shown))
        send(types.WorkDoneProgressEnd())
