"""Serves a client on stdio, in the era of the protocol that it settles on.

The SDK takes a connection's first request for the client's choice. But `server/discover` only asks what the server can
do, and a client that tires of waiting for the answer sends `initialize` next. So that request never reaches the
connection, and is answered on one of its own.
"""

import asyncio
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.memory import create_client_server_memory_streams
from mcp.shared.message import SessionMessage


async def serve_stdio(server: Server[Any]) -> None:
    async with (
        stdio_server() as (incoming, outgoing),
        create_client_server_memory_streams() as ((_, relay), (relayed, _)),
        asyncio.TaskGroup() as tasks,
        relay,
    ):
        tasks.create_task(server.run(relayed, outgoing, server.create_initialization_options()))
        async for item in incoming:
            if isinstance(item, SessionMessage) and _is_discovery(item):
                await outgoing.send(await _answer_apart(server, item))
            else:
                await relay.send(item)


def _is_discovery(item: SessionMessage) -> bool:
    return isinstance(item.message, types.JSONRPCRequest) and item.message.method == "server/discover"


async def _answer_apart(server: Server[Any], request: SessionMessage) -> SessionMessage:
    async with create_client_server_memory_streams() as ((answers, ask), ends), asyncio.TaskGroup() as tasks, ask:
        tasks.create_task(server.run(*ends, server.create_initialization_options()))
        await ask.send(request)
        answer = await answers.receive()
    assert isinstance(answer, SessionMessage)
    return answer
