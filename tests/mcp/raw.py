"""A client that writes the protocol's lines itself, to do what the official one would not."""

import json
import subprocess
from contextlib import contextmanager

from tests.scratch import LORE_LS

CLIENT = {"name": "raw", "version": "1"}


class RawClient:
    def __init__(self, server):
        self.server = server

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)

    def receive(self):
        return json.loads(self.server.stdout.readline())

    def initialize(self, **capabilities):
        params = {"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": CLIENT}
        self.send(id="start", method="initialize", params=params)
        self.send(method="notifications/initialized")

    def call(self, tool, **arguments):
        self.send(id="call", method="tools/call", params={"name": tool, "arguments": arguments})

    def receive_text(self):
        return self.receive()["result"]["content"][0]["text"]


@contextmanager
def connect_raw(folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([LORE_LS, "mcp"], cwd=folder, text=True, **pipes) as server:
        yield RawClient(server)
    assert server.returncode == 0
