"""A scratch repository that shares nothing with the user's, and minimal clients for the real servers in it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from lore_ls.errors import LoreError

LORE_LS = (sys.executable, "-m", "lore_ls")
# Long enough for a first start on a slow disk, when Python still compiles every module.
TIMEOUT_SECONDS = 120
_EXIT_SECONDS = 5


class Sandbox:
    """A git repository with its own LORE_HOME and git settings."""

    def __init__(self, folder: Path) -> None:
        if shutil.which("git") is None:
            raise LoreError("the demo needs git, which is not on PATH; install it and try again")
        self.root, settings = folder / "shop", folder / "gitconfig"
        self.root.mkdir()
        settings.write_text("[user]\nname = demo\nemail = demo@example.com\n", encoding="utf-8")
        # HOME stays, since Python may find its packages through it.
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "LORE_"))} | {
            "LORE_HOME": str(folder / "home"),
            "LORE_ROOT": str(self.root),
            "XDG_CONFIG_HOME": str(folder),
            "GIT_CONFIG_GLOBAL": str(settings),
            "GIT_CONFIG_NOSYSTEM": "1",
            "PYTHONIOENCODING": "utf-8",
        }
        self.run("git", "init", "-q")

    def write(self, files: dict[str, str]) -> None:
        for path, text in files.items():
            (self.root / path).write_bytes(text.encode())

    def commit(self) -> None:
        self.run("git", "add", "-A")
        self.run("git", "commit", "-qm", "Take payments")

    def run(self, *command: str, exit_code: int = 0) -> str:
        done = subprocess.run(
            command,
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if done.returncode != exit_code:
            raise LoreError(f"the demo could not run `{' '.join(command)}`: {done.stderr.strip()}")
        return done.stdout


class _RpcClient:
    """Speaks JSON-RPC over stdio to a child process, one request at a time. Subclasses supply the framing."""

    command: str

    def __init__(self, sandbox: Sandbox) -> None:
        self._root, self._last_id = sandbox.root, 0
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `close`)
        self._process = subprocess.Popen(
            [*LORE_LS, self.command],
            cwd=sandbox.root,
            env=sandbox.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
        )
        assert self._process.stdin and self._process.stdout
        self._input: IO[bytes] = self._process.stdin
        self._output: IO[bytes] = self._process.stdout

    def close(self) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            self._input.close()
            self._process.wait(_EXIT_SECONDS)
        self._process.kill()
        self._process.wait()
        self._output.close()
        self._log.close()

    def _request(self, method: str, params: object) -> Any:
        self._last_id += 1
        watchdog = threading.Timer(TIMEOUT_SECONDS, self._process.kill)
        watchdog.start()
        try:
            self._send(id=self._last_id, method=method, params=params)
            while data := self._read():
                message = json.loads(data)
                if "error" in message:
                    raise LoreError(f"`lore-ls {self.command}` refused {method}: {message['error']['message']}")
                if "method" not in message:
                    return message["result"]
                if "id" in message:
                    self._send(id=message["id"], result=None)
        finally:
            watchdog.cancel()
        self._log.seek(0)
        raise LoreError(
            f"`lore-ls {self.command}` did not answer {method}\n{self._log.read().decode(errors='replace')}"
        )

    def _send(self, **message: object) -> None:
        # A server that has ended is reported, with its log, when its answer does not come.
        with suppress(OSError):
            self._input.write(self._frame(json.dumps({"jsonrpc": "2.0", **message}).encode()))
            self._input.flush()

    def _frame(self, data: bytes) -> bytes:
        raise NotImplementedError

    def _read(self) -> bytes:
        raise NotImplementedError


class EditorClient(_RpcClient):
    command = "serve"

    def connect(self) -> None:
        capabilities = {"textDocument": {"diagnostic": {}, "hover": {"contentFormat": ["plaintext"]}}}
        self._request("initialize", {"processId": None, "rootUri": self._root.as_uri(), "capabilities": capabilities})
        self._send(method="initialized", params={})

    def inspect(self, path: str, line: int) -> tuple[str, list[dict[str, Any]]]:
        """Opens the file, and returns the hover on a line and the file's diagnostics."""
        file = self._root / path
        document = {"uri": file.as_uri()}
        opened = {**document, "languageId": "python", "version": 1, "text": file.read_text(encoding="utf-8")}
        self._send(method="textDocument/didOpen", params={"textDocument": opened})
        position = {"line": line - 1, "character": 4}
        hover = self._request("textDocument/hover", {"textDocument": document, "position": position})
        report = self._request("textDocument/diagnostic", {"textDocument": document})
        self._send(method="textDocument/didClose", params={"textDocument": document})
        return hover["contents"]["value"] if hover else "", report["items"]

    def _frame(self, data: bytes) -> bytes:
        return b"Content-Length: %d\r\n\r\n%s" % (len(data), data)

    def _read(self) -> bytes:
        length = 0
        while header := self._output.readline().strip():
            name, _, value = header.partition(b":")
            if name.lower() == b"content-length":
                length = int(value)
        return self._output.read(length)


class AgentClient(_RpcClient):
    command = "mcp"

    def connect(self) -> None:
        client = {"name": "lore-ls demo", "version": "1"}
        self._request("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        self._send(method="notifications/initialized")

    def call(self, tool: str, **arguments: object) -> str:
        reply = self._request("tools/call", {"name": tool, "arguments": arguments})
        return "\n".join(part["text"] for part in reply["content"])

    def _frame(self, data: bytes) -> bytes:
        return data + b"\n"

    def _read(self) -> bytes:
        return self._output.readline()
