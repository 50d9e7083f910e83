"""The MCP server on stdio."""

import asyncio
import gc
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from lore_ls.actor import Actor
from lore_ls.agents import name_mcp_client
from lore_ls.background_embedding import start_embedding
from lore_ls.disk.roots import open_roots
from lore_ls.errors import LoreError
from lore_ls.mcp import arguments
from lore_ls.mcp.checkouts import Caller, Checkouts
from lore_ls.mcp.client_roots import ClientRoots
from lore_ls.mcp.compat.crewlore import CREWLORE
from lore_ls.mcp.compat.loreconvo.tools import LORECONVO
from lore_ls.mcp.compat.memora import MEMORA
from lore_ls.mcp.connection import serve_stdio
from lore_ls.mcp.idle import IdleWork
from lore_ls.mcp.start import Start, choose_start, find_named_start
from lore_ls.mcp.tools import DEFAULT, INSTRUCTIONS, Tool
from lore_ls.render.agent_replies import format_error

_log = logging.getLogger(__name__)

_ANNOTATIONS = {
    "reads": types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    "adds": types.ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False),
    "changes": types.ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False),
}

GROUPS: Mapping[str, Sequence[Tool]] = {
    "default": DEFAULT,
    "crewlore": CREWLORE,
    "loreconvo": LORECONVO,
    "memora": MEMORA,
}


def serve(root: str | Path | None, groups: Sequence[str] = ()) -> None:
    """Serves the default tools and those of the groups, until the client closes its end."""
    tools = select_tools(groups)
    named = find_named_start(root)
    for folder in (named or choose_start([])).folders:
        start_embedding(open_roots(folder))
    with ExitStack() as opened:
        # The agent's name and its client's roots come only with a call.
        checkouts = cache(lambda start, actor: opened.enter_context(closing(Checkouts(start, actor))))
        # The SDK's types are many objects that live for good, and collecting among them only takes time.
        gc.freeze()
        try:
            asyncio.run(serve_stdio(build_server(named, checkouts, tools)))
        except* BrokenPipeError:
            _log.debug("the client left before its answer")


def build_server(
    named: Start | None, checkouts: Callable[[Start, Actor], Checkouts], tools: Mapping[str, Tool]
) -> Server[Any]:
    client_roots, choose, idle = ClientRoots(), cache(choose_start), IdleWork()

    # The SDK's low-level server, because its other one ignores a misspelled argument and has wordier schemas.
    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe_tool(tool) for tool in tools.values()])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        roots = [] if named else await client_roots.find(context, params)
        if isinstance(roots, types.InputRequiredResult):
            return roots
        client = context.session.client_params
        actor = Actor("agent", name_mcp_client(client.client_info.name) if client else None)
        caller = Caller(checkouts(named or choose(tuple(roots)), actor), actor)
        given = params.arguments or {}
        with idle.paused(given.get("path")):
            text, is_error = await asyncio.to_thread(_answer, tools, caller, params.name, given)
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)

    server: Server[Any] = Server(
        "lore-ls",
        version=version("lore-ls"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    server.add_notification_handler("notifications/roots/list_changed", types.NotificationParams, client_roots.forget)
    # The default middleware is the SDK's tracing.
    server.middleware.clear()
    return server


def _describe_tool(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=arguments.build_schema(tool.arguments),
        annotations=_ANNOTATIONS[tool.effect],
    )


def _answer(tools: Mapping[str, Tool], caller: Caller, name: str, given: Mapping[str, Any]) -> tuple[str, bool]:
    """Runs a tool. Returns the reply, and whether it is an error."""
    try:
        if name not in tools:
            raise LoreError(f"there is no tool {name!r}{arguments.suggest(name, tools)}; use {', '.join(tools)}")
        caller = replace(caller, needs_repository=tools[name].needs_repository)
        return tools[name].run(caller, **arguments.validate(tools[name].arguments, given)), False
    except LoreError as error:
        return format_error(str(error)), True
    except Exception as error:
        _log.exception("%s failed", name)
        advice = "Try once more; if it fails again, tell your user. The server's log has the details."
        return format_error(f"{name} failed unexpectedly ({type(error).__name__}: {error}). {advice}"), True


def select_tools(groups: Sequence[str]) -> dict[str, Tool]:
    """Returns the default tools and those of the groups, by name."""
    for group in groups:
        if group not in GROUPS:
            raise LoreError(f"there is no tool group {group!r}; the groups are: {', '.join(GROUPS)}")
    return {tool.name: tool for group in ("default", *groups) for tool in GROUPS[group]}
