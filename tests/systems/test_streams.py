"""Pipes and files are UTF-8 with line feeds, whatever the system's code page."""

import json
import os
import subprocess

import pytest

from tests.cli.shop import PAY, change_charge, note
from tests.cli.terminal import in_terminal
from tests.scratch import LORE_LS

TITLE = "税抜き → “total”"
# Windows has such a code page without being told.
CODE_PAGE = {} if os.name == "nt" else {"PYTHONIOENCODING": "cp1252"}


def run(repo, *args, stdin=b""):
    """The bytes of stdout and stderr."""
    env = os.environ | CODE_PAGE
    done = subprocess.run([LORE_LS, *args], cwd=repo.root, env=env, input=stdin, capture_output=True, check=False)
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    "args", [["list"], ["check", "--format", "github"], ["export", "--format", "markdown", "total"], [TITLE]]
)
def test_piped_text_is_utf_8(shop, args):
    note(shop, TITLE, "charge", type="warning")
    change_charge(shop)
    output = run(shop, *args)
    assert TITLE.encode() in output and b"\r" not in output


@pytest.mark.parametrize("args", [["list", "--json"], ["check", "--format", "sarif"], ["export"]])
def test_json_shows_nothing_of_the_system(shop, args):
    note(shop, TITLE, "charge", type="warning")
    change_charge(shop)
    output = run(shop, *args)
    assert json.dumps(TITLE)[1:-1].encode() in output and PAY.encode() in output
    assert b"\r" not in output and b"\\\\" not in output


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_body_is_read_as_a_windows_shell_pipes_it(shop, encoding):
    output = run(shop, "add", PAY, "--title", "T", "--body", "-", "--json", stdin="“Café”\r\n€5".encode(encoding))
    assert json.loads(output)["body"] == "“Café”\n€5"


def test_a_body_that_would_be_garbled_is_refused(shop):
    output = run(shop, "add", PAY, "--title", "T", "--body", "-", stdin="\n税抜き、合計".encode("shift_jis"))
    assert output == b"lore-ls: line 2 of the input is not valid UTF-8; convert the text to UTF-8\n"


def test_a_terminal_keeps_its_own_encoding(shop):
    note(shop, "再試行 retry")
    assert "??? retry" in in_terminal(shop, [LORE_LS, "list"], env={"PYTHONIOENCODING": "ascii"})[1]
