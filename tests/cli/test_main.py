import json
import os
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec

import pytest

from lore_ls.cli.main import _SECTIONS, cli
from tests.cli.shop import note
from tests.cli.terminal import in_terminal
from tests.scratch import LORE_LS


def test_version(repo):
    assert repo.run("--version").stdout == f"lore-ls {version('lore-ls')}\n"


def test_bare_in_a_terminal_prints_help(repo):
    code, screen = in_terminal(repo, [LORE_LS])
    assert code == 0
    assert "Usage: lore-ls" in screen


@pytest.mark.parametrize(
    "args", [[], ["serve"], ["--stdio", "--clientProcessId={}"], ["serve", "--stdio", "--clientProcessId", "{}"]]
)
def test_starts_the_language_server(repo, args):
    params = {"processId": None, "rootUri": repo.root.as_uri(), "capabilities": {}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}).encode()
    command = [LORE_LS, *(arg.format(os.getpid()) for arg in args)]
    with subprocess.Popen(command, cwd=repo.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()
        assert server.stdout.readline().startswith(b"Content-Length")
        assert b"hoverProvider" in server.stdout.read1()


def test_mcp_names_an_unknown_tool_group(repo):
    done = repo.run("mcp", "--tools", "default, nonsense")
    assert done.returncode == 1
    assert "no tool group 'nonsense'" in done.stderr


@pytest.mark.parametrize(
    "args",
    [
        ["nonsense"],
        ["show"],
        ["add", "src/pay.py"],
        ["add", ".", "--title", "T", "--type", "memo"],
        ["add", ".", "--title", "T", "--team", "--user"],
        ["add", "src/pay.py", "--title", "T", "--user"],
        ["search", "x", "--limit", "0"],
        ["check", "--json", "--format", "sarif"],
    ],
)
def test_wrong_usage_exits_2(shop, args):
    done = shop.run(*args)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Error:" in done.stderr


def test_a_failure_is_one_message_without_escape_codes(shop):
    done = shop.run("add", "src/\x1b[31mgone.py", "--title", "T")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("lore-ls: src/gone.py does not exist")
    assert done.stderr.count("\n") == 1


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_an_error_of_the_system_is_one_message(shop):
    with open("/dev/full", "w") as full:
        done = subprocess.run([LORE_LS, "list"], cwd=shop.root, stdout=full, stderr=subprocess.PIPE, check=False)
    assert done.returncode == 1
    assert done.stderr == b"lore-ls: No space left on device; free some disk space and try again\n"


def test_a_closed_pipe_is_quiet(shop):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([LORE_LS, "list"], cwd=shop.root, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert done.stderr == b""


def test_colour_only_in_a_terminal_that_wants_it(shop):
    note(shop, "Retry")
    assert "\x1b[1mRetry" in in_terminal(shop, [LORE_LS, "list"], env={"NO_COLOR": ""})[1]
    assert "\x1b" not in in_terminal(shop, [LORE_LS, "list"], env={"NO_COLOR": "1"})[1]
    assert "\x1b" not in shop.run("list").stdout


def test_stored_text_cannot_steer_the_terminal(shop):
    evil = "\x1b]0;owned\x07\x1b[2J\x9b\u202e"
    shop.write("src/odd.py", f"value = 'a{evil}'\n")
    front = f"path: src/odd.py\nline: 1\ntype: warning\nid: {json.dumps('ab' + evil)}\nauthor: {json.dumps(evil)}"
    shop.write(".lore/notes/odd.md", f"---\n{front}\n---\n# Odd{evil}\n\nBody{evil}\n")
    for command in (["list"], ["show", "odd"], ["search", "body"], ["verify", "odd"]):
        screen = in_terminal(shop, [LORE_LS, *command], env={"NO_COLOR": ""})[1]
        assert "Odd" in screen
        assert not any(part in screen for part in ("\x1b]", "\x07", "\x1b[2J", "\x9b", "\u202e"))


def modules_loaded_by(repo, *args, code=0, env=None):
    script = "import sys\nfrom lore_ls.__main__ import main\ntry: main()\nfinally: print('\\n', *sys.modules)"
    command, env = [sys.executable, "-c", script, *args], os.environ | (env or {})
    done = subprocess.run(command, cwd=repo.root, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == code, done.stderr
    return set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize(
    ("args", "code", "env"),
    [
        (["--help"], 0, None),
        (["--version"], 0, None),
        (["nonsense"], 2, None),
        (["completion", "bash"], 0, None),
        ([], 0, {"_LORE_LS_COMPLETE": "zsh_complete", "COMP_WORDS": "lore-ls ", "COMP_CWORD": "1"}),
    ],
)
def test_help_and_completion_load_no_command_and_nothing_heavy(repo, args, code, env):
    loaded = modules_loaded_by(repo, *args, code=code, env=env)
    own = {name.removeprefix("lore_ls.cli.") for name in loaded if name.startswith("lore_ls.cli.")}
    assert own == {"main", "options", "terminal"}
    assert not {"tree_sitter", "yaml", "sqlite3", "rapidfuzz", "pygls", "mcp"} & loaded


@pytest.mark.parametrize("args", [["list"], ["check"], ["add", "src/pay.py:1", "--title", "T"]])
def test_an_everyday_command_loads_no_server_and_no_model(shop, args):
    note(shop, "Retry")
    loaded = modules_loaded_by(shop, *args)
    assert "lore_ls.workspace.reads" in loaded
    unwanted = {"pygls", "mcp", "httpx2", "lore_ls.compiler", "lore_ls.exchange", "lore_ls.workspace.search"}
    assert all(map(find_spec, unwanted))
    assert not (unwanted | {"numpy"}) & loaded


def test_the_table_of_commands_agrees_with_their_names_and_docstrings():
    listed = [(name, summary) for section in _SECTIONS.values() for name, (_, summary) in section.items()]
    assert listed == [(command.name, command.get_short_help_str(80)) for command in cli.commands.values()]


@pytest.mark.parametrize("library", ["tree_sitter", "pygls", "mcp", "yaml"])
def test_doctor_reports_a_library_that_does_not_import(repo, tmp_path, library):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / f"{library}.py").write_text(f"raise ImportError('{library} is damaged')")
    done = repo.run("doctor", "--json", env={"PYTHONPATH": str(tmp_path / "broken")})
    assert (done.returncode, done.stderr) == (1, "")
    assert any(row["status"] == "fail" and f"{library} is damaged" in row["message"] for row in json.loads(done.stdout))
