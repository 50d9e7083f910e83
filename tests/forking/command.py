"""The command line that starts `lore-ls`: the installed executable, or a relay to a fork that has made its imports.

Imports are most of what a command costs. A fork is still a process of its own, which runs the real entry point.
"""

import atexit
import os
import pickle
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
from functools import cache
from pathlib import Path

LORE_LS = shutil.which("lore-ls", path=sysconfig.get_path("scripts"))

may_fork = False
"""Set for each test, by tests/conftest.py."""

_HERE = Path(__file__).parent
_FRAMEWORKS = {"mcp": ("lore_ls.mcp.server",), "serve": ("lore_ls.lsp.server",)}
_READ_BY_PYTHON = ("PYTHON", "LANG", "LC_", "LD_")
_starting = threading.Lock()


def _python_variables(environment):
    return {name: value for name, value in environment.items() if name.startswith(_READ_BY_PYTHON)}


_USUAL = _python_variables(os.environ)


def command_line(arguments, environment):
    if may_fork and _python_variables(environment) == _USUAL:
        return forked(arguments)
    return [LORE_LS, *map(str, arguments)]


def forked(arguments, fault=None):
    """`fault` is called in the new process, before the command starts."""
    words = list(map(str, arguments))
    with _starting:
        address = _start_server(*_FRAMEWORKS.get(words[0] if words else "", ()))
    return [sys.executable, "-IS", str(_HERE / "relay.py"), address, pickle.dumps(fault).hex() if fault else "", *words]


@cache
def _start_server(*modules):
    # Not under TMPDIR, which a test may have moved, and which may be too long for a socket's address.
    folder = tempfile.mkdtemp(prefix="lore-forks-", dir="/tmp")
    address = f"{folder}/socket"
    server = subprocess.Popen(
        [sys.executable, "-m", "tests.forking.server", address, LORE_LS, "tests.forking.loaded", *modules],
        cwd=_HERE.parent.parent,
        env=_USUAL | {"HOME": folder},
        # All pipes, because a fork's `sys.stdout` and the others remember whether they could seek.
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    atexit.register(shutil.rmtree, folder)
    atexit.register(server.communicate)
    said = server.stdout.readline()
    assert said == b"ready\n", (said + server.communicate()[0]).decode()
    return address
