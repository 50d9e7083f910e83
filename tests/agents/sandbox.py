"""A scratch home and repository, and commands run there with no variable, program or network that they were not given.

Each command has its own namespaces. Its network is a loopback with the mock on it, and its processes end with it.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.agents.mock import PORT, Model
from tests.scratch import LORE_LS, Repo, missing, program

# Read at import, before the `home` fixture clears the environment. Agents are never looked for on PATH.
INSTALLED = Path(os.environ.get("LORE_TEST_AGENTS") or Path(__file__).parents[2] / ".ci/tools/agents").absolute()

# Long enough for a very busy machine: it only ends a command that hangs.
TIMEOUT_SECONDS = 240
_NAMESPACES = ("--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child")
_TOOLS = "awk basename bash cat cut dirname env find git grep head id ip ls mount node rm sed sh sort tail tr uname"


class Sandbox:
    def __init__(self, folder):
        self._unshare = [program("unshare"), *_NAMESPACES]
        if subprocess.run([*self._unshare, "true"], capture_output=True, check=False).returncode:
            missing("a kernel that lets this user make namespaces")
        self.repo = Repo(Path(folder, "shop"))
        self.home, self._bin, temporary = (self.repo.root.with_name(name) for name in ("home", "bin", "tmp"))
        for one in (self.home, self._bin, temporary):
            one.mkdir()
        # Single programs, since a folder such as /usr/bin may hold the user's own agents.
        for name in _TOOLS.split():
            (self._bin / name).symlink_to(program(name))
        (self._bin / "lore-ls").symlink_to(LORE_LS)
        self.variables = {
            "HOME": str(self.home),
            "LORE_HOME": str(self.home / "lore"),
            "TMPDIR": str(temporary),
            "PATH": str(self._bin),
            "SHELL": str(self._bin / "bash"),
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "DO_NOT_TRACK": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        # A login shell takes its PATH from /etc/profile first.
        self.write(".profile", f"PATH='{self._bin}'\n")
        self.write(".gitconfig", "[user]\nname = tester\nemail = tester@example.com\n[gc]\nauto = 0\n")
        self.run("git", "init", "-q", "-b", "main")

    def install(self, name):
        """Puts one of the agents that `.ci/agents` installed on PATH."""
        found = shutil.which(name, path=INSTALLED / "bin") or missing(f"{name} (by .ci/agents, in {INSTALLED})")
        (self._bin / name).symlink_to(found)

    def write(self, path, content):
        """Writes a file in the home folder. Anything but a string is written as JSON."""
        Repo(self.home).write(path, content if isinstance(content, str) else json.dumps(content))

    def run(self, *command, model=None, check=True):
        """Returns the command's output, once it and all that it started have ended."""
        with self.start(*command, model=model) as process:
            output, errors = process.communicate()
        assert not (check and process.returncode), f"{command} ended with {process.returncode}:\n{output}\n{errors}"
        return output

    def json(self, *arguments, **options):
        return json.loads(self.run("lore-ls", *arguments, "--json", **options))

    @contextmanager
    def start(self, *command, model=None):
        """Gives the running command, with a pipe to each of its streams."""
        ours, theirs = socket.socketpair()
        init = [sys.executable, "-I", "-S", Path(__file__).with_name("init.py"), theirs.fileno(), PORT]
        process = subprocess.Popen(
            list(map(str, [*self._unshare, *init, *command])),
            cwd=self.repo.root,
            env=self.variables,
            pass_fds=[theirs.fileno()],
            encoding="utf-8",
            start_new_session=True,
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        )
        theirs.close()
        timeout = threading.Timer(TIMEOUT_SECONDS, _kill, [process])
        timeout.start()
        with ours, process:
            try:
                listeners = socket.recv_fds(ours, 1, 1)[1]
                assert listeners, process.stderr.read()
                with (model or Model({})).serving(socket.socket(fileno=listeners[0])):
                    yield process
            finally:
                timeout.cancel()
                _kill(process)


def _kill(process):
    """Kills the process's group. That has the first process of the namespace, and the kernel kills the others."""
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
