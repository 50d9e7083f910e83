"""Asks the client which folders it has open.

After a handshake the server sends `roots/list`, and again when the client says that they have changed. The newer
protocol has no requests from the server: there a call is answered with the question, and the client repeats it.
"""

import asyncio
import logging
from pathlib import Path
from typing import Any
from urllib.request import url2pathname

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.session import ServerSession

# A call waits this long for a client that does not answer. An answer that comes later counts from then on.
_WAIT_SECONDS = 5
_QUESTION = "roots"

_log = logging.getLogger(__name__)


class ClientRoots:
    def __init__(self) -> None:
        self._asking: asyncio.Task[list[Path]] | None = None
        self._deadline = 0.0

    async def forget(self, context: object, params: object) -> None:
        self._asking = None

    async def find(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> list[Path] | types.InputRequiredResult:
        """Returns the folders, or the result that asks for them."""
        session, clock = context.session, asyncio.get_running_loop().time
        if not session.client_capabilities or session.client_capabilities.roots is None:
            return []
        if not session.can_send_request:
            if params.request_state is None and params.input_responses is None:
                questions: types.InputRequests = {_QUESTION: types.ListRootsRequest()}
                return types.InputRequiredResult(input_requests=questions, request_state=_QUESTION)
            return _list_folders((params.input_responses or {}).get(_QUESTION))
        if self._asking is None:
            self._asking, self._deadline = asyncio.create_task(_ask(session)), clock() + _WAIT_SECONDS
        done, _ = await asyncio.wait([self._asking], timeout=max(0, self._deadline - clock()))
        return done.pop().result() if done else []


async def _ask(session: ServerSession) -> list[Path]:
    try:
        return _list_folders(await session.send_request(types.ListRootsRequest(), types.ListRootsResult))
    except Exception as error:
        _log.warning("the client did not list its roots: %s", error)
        return []


def _list_folders(answer: object) -> list[Path]:
    uris = [root.uri for root in answer.roots] if isinstance(answer, types.ListRootsResult) else []
    return [Path(url2pathname(f"//{uri.host}{uri.path}" if uri.host else uri.path or "/")) for uri in uris]
