"""Running programs in a scratch home, talking to servers over stdio, and reading a process's use of the machine."""

import itertools
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.releases import CACHE

_IDENTITY = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0")


class Finished(NamedTuple):
    seconds: float
    output: str


def environment(home):
    """Without LORE_HOME, which would spare lore-ls the search for the platform's folders."""
    home.mkdir(parents=True, exist_ok=True)
    kept = {key: value for key, value in os.environ.items() if key in ("PATH", "LANG", "TMPDIR")}
    return kept | {"HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}


def git(root, *arguments):
    return run(["git", *_IDENTITY, *arguments], root, CACHE / "git-home").output


def run(command, root, home, stdin=""):
    options = {"cwd": root, "env": environment(home), "input": stdin, "capture_output": True, "text": True}
    seconds, done = timed(subprocess.run, command, check=False, **options)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return Finished(seconds, done.stdout)


def run_with_peak(command, root, home):
    """Also its most megabytes. A small process starts it, because a child's peak counts from its parent's size."""
    starter = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    seconds, output = run([sys.executable, "-c", starter, *command], root, home)
    *lines, kilobytes = output.splitlines()
    return Finished(seconds, "\n".join(lines)), int(kilobytes) / 1000


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


class Server:
    """A JSON-RPC client with no threads and no validation, so that it adds little to what is timed."""

    def __init__(self, command, root, home):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, cwd=root, env=environment(home), **pipes)
        self._ids = itertools.count()
        self.heard = []
        """The messages that came while another was waited for."""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def notify(self, method, params):
        self._send({"method": method, "params": params})

    def ask(self, method, params):
        """Waits for no reply. Returns the id."""
        self._send({"id": (number := next(self._ids)), "method": method, "params": params})
        return number

    def request(self, method, params):
        number = self.ask(method, params)
        reply = self.wait_for(lambda message: "method" not in message and message["id"] == number)
        return reply["result"] if "result" in reply else sys.exit(f"{method} failed: {reply['error']}")

    def wait_for(self, is_wanted):
        while True:
            message = json.loads(self._read() or sys.exit(f"{self.process.args} ended"))
            if "method" in message and "id" in message:
                self._send({"id": message["id"], "result": None})
            if is_wanted(message):
                return message
            self.heard.append(message)

    def megabytes(self):
        return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) / 1000

    def cpu_seconds(self):
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9

    def wait_until_idle(self):
        while True:
            before = self.cpu_seconds()
            time.sleep(1)
            if abs(self.cpu_seconds() - before) < 0.02:
                return

    def _send(self, message):
        self.process.stdin.write(self._framed(json.dumps({"jsonrpc": "2.0", **message}).encode()))
        self.process.stdin.flush()

    def _framed(self, data):
        return data + b"\n"

    def _read(self):
        return self.process.stdout.readline()


class McpServer(Server):
    def __init__(self, command, root, home):
        super().__init__(command, root, home)
        client = {"name": "benchmark", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        self.notify("notifications/initialized", {})

    def call(self, tool, **arguments):
        seconds, result = timed(self.request, "tools/call", {"name": tool, "arguments": arguments})
        text = "\n".join(block["text"] for block in result["content"])
        return sys.exit(f"{tool} failed: {text}") if result.get("isError") else Finished(seconds, text)


class LanguageServer(Server):
    def __init__(self, command, root, home, pulls=False, options=None):
        super().__init__(command, root, home)
        self.root = root
        diagnostics = {"diagnostic" if pulls else "publishDiagnostics": {}}
        capabilities = {"textDocument": diagnostics, "window": {"workDoneProgress": True}}
        place = {"processId": None, "rootUri": root.as_uri()}
        self.request("initialize", place | {"capabilities": capabilities, "initializationOptions": options})
        self.notify("initialized", {})

    def document(self, path, **more):
        return {"textDocument": {"uri": (self.root / path).as_uri(), **more}}

    def open(self, path):
        text = (self.root / path).read_text()
        self.notify("textDocument/didOpen", self.document(path, languageId="text", version=0, text=text))

    def hover(self, path, line):
        """`line` counts from 1."""
        position = {"position": {"line": line - 1, "character": 8}}
        seconds, result = timed(self.request, "textDocument/hover", self.document(path) | position)
        return Finished(seconds, result["contents"]["value"] if result else "")

    def hovers_until(self, is_last, path, line):
        """The times of five hovers a second, until such a message has come."""
        seconds = []
        while not any(map(is_last, self.heard)):
            self.heard.clear()
            time.sleep(0.2)
            hover = self.hover(path, line)
            seconds.append(hover.seconds if hover.output else sys.exit(f"no hover at {path}:{line}"))
        self.heard.clear()
        return seconds

    def replace(self, path, version, start, end, text):
        first, last = ({"line": line, "character": character} for line, character in (start, end))
        changes = {"contentChanges": [{"range": {"start": first, "end": last}, "text": text}]}
        self.notify("textDocument/didChange", self.document(path, version=version) | changes)

    def _framed(self, data):
        return b"Content-Length: %d\r\n\r\n%s" % (len(data), data)

    def _read(self):
        length = 0
        while (header := self.process.stdout.readline()).strip():
            if header.lower().startswith(b"content-length"):
                length = int(header.split(b":")[1])
        return self.process.stdout.read(length)
