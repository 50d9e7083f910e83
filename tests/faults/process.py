"""`lore-ls` in a process of its own, under a fault.

The process is forked from one that has lore-ls loaded, so hundreds of them fit in a test.
"""

import ctypes
import json
import os
import signal
import sqlite3
import subprocess
import sys
from typing import NamedTuple

from tests.forking.command import forked

_WRITES = frozenset({"write", "flush", "fsync", "link", "rename", "replace", "unlink", "mkdir", "chmod"})


class Done(NamedTuple):
    code: int
    """Negative for a signal."""
    stdout: str
    stderr: str

    @property
    def was_killed(self):
        return self.code == -signal.SIGKILL

    def ok(self):
        assert (self.code, self.stderr) == (0, ""), self.stderr
        return self.stdout

    def json(self):
        return json.loads(self.ok())

    def refused(self, *phrases):
        """One message that has all the phrases, and then says what to do."""
        assert self.code == 1 and "Traceback" not in self.stderr, self
        assert all(phrase in self.stderr for phrase in phrases), self.stderr
        assert "; " in self.stderr or ": restore" in self.stderr, self.stderr


def run(folder, *arguments, fault=None, stdin="", env=None):
    """`fault` is called in the new process, before the command starts."""
    done = subprocess.run(
        forked(arguments, fault),
        cwd=folder,
        env=os.environ | (env or {}),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=100,
        check=False,
    )
    return Done(done.returncode, done.stdout, done.stderr)


class KilledAt(NamedTuple):
    """SIGKILL just before the nth step that can change a file: a call to the system, or an SQL statement."""

    step: int
    database: str = ""
    """Only statements on a database with this in its name count."""

    def __call__(self):
        left, connect = self.step, sqlite3.connect

        def count():
            nonlocal left
            if (left := left - 1) == 0:
                os.kill(os.getpid(), signal.SIGKILL)

        def on_call(frame, event, function):
            is_write = event == "c_call" and function.__name__ in _WRITES
            if is_write and not isinstance(function.__self__, str | bytes):  # these have a `replace` too
                count()

        def on_statement(sql):
            if sql.lstrip().upper().startswith(("INSERT", "UPDATE", "DELETE", "CREATE", "COMMIT", "PRAGMA USER")):
                count()

        def traced(file, *arguments, **options):
            connection = connect(file, *arguments, **options)
            if self.database in str(file):
                connection.set_trace_callback(on_statement)
            return connection

        sqlite3.connect = traced
        sys.setprofile(on_call)


class Capped(NamedTuple):
    """Processor time is capped rather than the clock's, so a busy machine changes nothing."""

    megabytes: int = 1000
    seconds: int = 20

    def __call__(self):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (self.megabytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (self.seconds,) * 2)


def unprivileged():
    """Root too obeys permissions once it has no capabilities."""
    if os.getuid() == 0:
        version_3, nothing = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(version_3, nothing) == 0
