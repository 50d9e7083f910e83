"""A fork must pass for the installed command, or the tests that run one show nothing."""

import os
import subprocess
from functools import partial

import pytest

from tests.forking import command
from tests.forking.command import LORE_LS, command_line, forked
from tests.systems.needs import needs

pytestmark = needs("linux", "forks are used on Linux alone")


@pytest.mark.parametrize("arguments", [["config"], ["show", "再試行"], ["no-such-command"]])
def test_a_fork_answers_as_the_executable_does(repo, arguments):
    options = {"cwd": repo.root, "env": os.environ | {"LORE_MODEL": "ünusual"}, "input": b"", "capture_output": True}
    fork, real = (subprocess.run(line, **options, check=False) for line in (forked(arguments), [LORE_LS, *arguments]))
    assert (fork.returncode, fork.stdout, fork.stderr) == (real.returncode, real.stdout, real.stderr)


def test_a_fork_ends_with_its_relay():
    wait = partial(exec, "import time; print('waiting', flush=True); time.sleep(600)", {})
    with subprocess.Popen(forked([], wait), stdout=subprocess.PIPE) as relay:
        assert relay.stdout.readline() == b"waiting\n"
        relay.kill()
        # The pipe ends only when the fork has.
        assert relay.communicate(timeout=60)[0] == b""


def test_a_variable_that_python_reads_as_it_starts_gets_the_executable(monkeypatch):
    monkeypatch.setattr(command, "may_fork", True)
    assert command_line(["list"], os.environ) == forked(["list"])
    assert command_line(["list"], os.environ | {"PYTHONIOENCODING": "cp437"}) == [LORE_LS, "list"]
