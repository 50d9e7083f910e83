"""The official client, talking over stdio to `lore-ls mcp`."""

import os
import re
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters
from mcp.types import Implementation, ListRootsResult, Root

from tests.forking.command import command_line

PAY = """
    import gateway


    class Payments:
        def charge(self, amount):
            for attempt in range(3):
                if gateway.send(amount):
                    return True
            return False

        def refund(self, receipt):
            return gateway.undo(receipt, notify=True)


    def fee(amount):
        return amount * 0.029 + 30
    """


class Agent:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        return await self._text(tool, arguments, is_error=False)

    async def refused(self, tool, **arguments):
        return await self._text(tool, arguments, is_error=True)

    async def write(self, path, title, body="Why.", **more):
        """Returns the new note's id."""
        [note_id] = ids(await self.call("lore_write", path=str(path), title=title, body=body, **more))
        return note_id

    async def _text(self, tool, arguments, is_error):
        result = await self.client.call_tool(tool, arguments)
        [block] = result.content
        assert result.is_error == is_error, block.text
        return block.text


@asynccontextmanager
async def connect(folder, *arguments, mode="auto", env=None, command=None, roots=None):
    environment = os.environ | (env or {})
    program, *rest = map(str, (*(command or command_line(["mcp"], environment)), *arguments))
    server = StdioServerParameters(command=program, args=rest, cwd=folder, env=environment)
    info = Implementation(name="test-client", version="1")

    async def list_roots(context):
        return ListRootsResult(roots=[Root(uri=root.as_uri()) for root in roots])

    callback = None if roots is None else list_roots
    async with Client(
        server, mode=mode, client_info=info, list_roots_callback=callback, read_timeout_seconds=120
    ) as client:
        yield Agent(client)


def ids(reply):
    """Of the notes in a reply, in its order, whether shown in full or by title."""
    return ["".join(found) for found in re.findall(r"^scope: .*?\| id: (\S+)|^- \[(\S+),", reply, re.MULTILINE)]


def note_files(repo):
    return {file: file.read_bytes() for file in repo.root.glob(".lore/*/*.md")}
