"""The process itself, through a raw JSON-RPC client: bad messages, and every way for a client to go."""

import json
import subprocess
import sys

import pytest

from tests.scratch import LORE_LS
from tests.systems.needs import needs


class Raw:
    def __init__(self, process):
        self.process = process

    def send(self, body):
        data = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0", **body}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))
        self.process.stdin.flush()

    def ask(self, method, params=None):
        self.send({"id": method, "method": method, "params": params})
        return next(message for message in iter(self.receive, None) if message.get("id") == method)

    def receive(self):
        length, *_ = iter(lambda: self.process.stdout.readline().strip(), b"")
        return json.loads(self.process.stdout.read(int(length.split()[1])))

    def start(self, file, **params):
        self.ask("initialize", {"capabilities": {}, "rootUri": file.parent.as_uri(), **params})
        self.send({"method": "initialized", "params": {}})
        item = {"uri": file.as_uri(), "languageId": "python", "version": 1, "text": file.read_text()}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": item}})
        return self.ask("workspace/symbol", {"query": ""})


@pytest.fixture
def raw():
    with subprocess.Popen([LORE_LS, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Raw(process)
        process.kill()


def test_bad_messages_are_answered_and_the_server_goes_on(raw, pay):
    raw.start(pay)
    raw.send(b"{not json")
    unopened = {"textDocument": {"uri": "file:///never/opened", "version": 2}, "contentChanges": [{"text": ""}]}
    raw.send({"method": "textDocument/didChange", "params": unopened})
    assert raw.ask("textDocument/hover", {"position": "here"})["error"]["code"] == -32602
    assert raw.ask("textDocument/rumour", {})["error"]["code"] == -32601
    refused = raw.ask("workspace/executeCommand", {"command": "lore-ls.add", "arguments": [1, 2]})
    assert "takes one JSON object" in refused["error"]["message"]
    beyond = {"textDocument": {"uri": pay.as_uri()}, "position": {"line": 999, "character": 999}}
    assert raw.ask("textDocument/hover", beyond)["result"] is None
    raw.ask("shutdown")
    raw.send({"method": "exit"})
    assert raw.process.wait(30) == 0


def test_exit_without_shutdown_is_a_failure(raw, pay):
    raw.start(pay)
    raw.send({"method": "exit"})
    assert raw.process.wait(30) == 1


def test_it_ends_with_its_input(raw, pay):
    raw.start(pay)
    raw.process.stdin.close()
    assert raw.process.wait(30) == 0


@needs("posix", "there it relies on the end of its input")
def test_it_ends_when_its_client_is_killed_although_the_pipe_stays_open(raw, pay):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as client:
        raw.start(pay, processId=client.pid)
        client.kill()
    assert raw.process.wait(30) == 1
