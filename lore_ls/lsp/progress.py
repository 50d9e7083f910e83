"""Progress bars in the editor."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from lore_ls.lsp.client import ClientFeatures
from lore_ls.render.common import flatten
from lore_ls.workspace.workspace import IndexProgress

# The part of the bar, in percent, that each stage of indexing takes up.
_INDEXING_SPANS = {"reading": (0, 30), "placing": (30, 100)}


@asynccontextmanager
async def showing_progress(
    server: LanguageServer, client: ClientFeatures, title: str
) -> AsyncIterator[Callable[[str, int], None]]:
    """Yields a function that any thread may call with a message and a percentage. The bar never goes back."""
    token, loop, shown, is_open = str(uuid4()), asyncio.get_running_loop(), 0, False

    def send(value: object) -> None:
        if is_open:
            server.progress(types.ProgressParams(token, value))

    def show(message: str, percentage: int) -> None:
        nonlocal shown
        if percentage > shown:
            shown = percentage
            loop.call_soon_threadsafe(send, types.WorkDoneProgressReport(message=message, percentage=percentage))

    # A client may refuse the token.
    with suppress(JsonRpcException):
        if client.shows_progress:
            await server.window_work_done_progress_create_async(types.WorkDoneProgressCreateParams(token))
            is_open = True
    send(types.WorkDoneProgressBegin(title=title, percentage=0))
    try:
        yield show
    finally:
        send(types.WorkDoneProgressEnd())
        is_open = False


async def show_indexing(
    server: LanguageServer, client: ClientFeatures, name: str, steps: AsyncIterator[IndexProgress]
) -> None:
    async with showing_progress(server, client, f"Indexing the notes of {flatten(name)}") as show:
        async for step in steps:
            start, end = _INDEXING_SPANS[step.stage]
            percentage = start + (end - start) * step.done // max(step.total, 1)
            show(f"{step.stage} {step.done:,} of {step.total:,}", percentage)
