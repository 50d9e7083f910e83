"""Each client gets its own shape, in its own place."""

import json
import os
import shlex
import subprocess

import pytest

from lore_ls.cli.setup import setup
from lore_ls.hooks.protocols import PROTOCOLS
from lore_ls.setup.clients import CLIENTS
from tests.scratch import LORE_LS

SUPPORT, ROAMING = "Library/Application Support", "AppData/Roaming"
# The table of servers, what the entry holds besides the command, and the file on Linux, macOS and Windows.
SERVERS = {
    "claude-code": ("mcpServers", {"type": "stdio"}, [".claude.json"] * 3),
    "claude-desktop": (
        "mcpServers",
        {},
        [f"{folder}/Claude/claude_desktop_config.json" for folder in (".config", SUPPORT, ROAMING)],
    ),
    "codex": ("mcp_servers", {}, [".codex/config.toml"] * 3),
    "cursor": ("mcpServers", {"type": "stdio", "args": ["mcp", "${workspaceFolder}"]}, [".cursor/mcp.json"] * 3),
    "gemini": ("mcpServers", {}, [".gemini/settings.json"] * 3),
    "copilot": ("mcpServers", {"type": "local", "tools": ["*"]}, [".copilot/mcp-config.json"] * 3),
    "hermes": ("mcp_servers", {}, [".hermes/config.yaml"] * 2 + ["AppData/Local/hermes/config.yaml"]),
    "windsurf": ("mcpServers", {}, [".codeium/windsurf/mcp_config.json"] * 3),
    "cline": ("mcpServers", {}, [".cline/data/settings/cline_mcp_settings.json"] * 3),
    "zed": ("context_servers", {}, [".config/zed/settings.json"] * 2 + [f"{ROAMING}/Zed/settings.json"]),
    "vscode": ("servers", {"type": "stdio"}, [f"{one}/Code/User/mcp.json" for one in (".config", SUPPORT, ROAMING)]),
}
HOOKS = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "cursor": ".cursor/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".copilot/hooks/lore-ls.json",
}


def test_the_command_takes_every_client():
    assert set(setup.params[0].type.choices) == set(CLIENTS) == {*SERVERS, "opencode", "helix"}
    assert {*HOOKS, "opencode"} == set(PROTOCOLS)


@pytest.mark.parametrize(("column", "system"), list(enumerate(["linux", "macos", "windows"])))
def test_every_client_on_every_system(machine, column, system):
    machine.become(system)
    machine.setup(*SERVERS)
    assert set(machine.files()) == {files[column] for *_, files in SERVERS.values()} | set(HOOKS.values())
    entry = {"command": LORE_LS, "args": ["mcp"], "env": {"LORE_HOME": str(machine.home / "lore")}}
    for table, extras, files in SERVERS.values():
        assert machine.read(files[column])[table] == {"lore-ls": entry | extras}
    program = LORE_LS.replace("\\", "/") if system == "windows" else shlex.quote(LORE_LS)
    for name, file in HOOKS.items():
        assert machine.read(file)["hooks"] == PROTOCOLS[name].build_registration(f"{program} hook --agent {name}")
        assert machine.read(file).get("version") == (1 if name in ("cursor", "copilot") else None)

    written = machine.files(backups=True)
    assert machine.setup().output.count("Nothing to change") == len(SERVERS)
    assert machine.files(backups=True) == written

    machine.setup("--remove")
    assert machine.files(backups=True) == {}
    assert not any(client.is_present() for client in CLIENTS.values())


@pytest.mark.parametrize(
    ("client", "variable", "files"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ["/.claude.json", "/settings.json"]),
        ("codex", "CODEX_HOME", ["/config.toml", "/hooks.json"]),
        ("gemini", "GEMINI_CLI_HOME", ["/.gemini/settings.json"]),
        ("copilot", "COPILOT_HOME", ["/mcp-config.json", "/hooks/lore-ls.json"]),
        ("hermes", "HERMES_HOME", ["/config.yaml"]),
        ("cline", "CLINE_DIR", ["/data/settings/cline_mcp_settings.json"]),
        ("cline", "CLINE_DATA_DIR", ["/settings/cline_mcp_settings.json"]),
        ("cline", "CLINE_MCP_SETTINGS_PATH", [""]),
        ("zed", "XDG_CONFIG_HOME", ["/zed/settings.json"]),
        ("vscode", "XDG_CONFIG_HOME", ["/Code/User/mcp.json"]),
        ("vscode", "APPDATA", ["/Code/User/mcp.json"]),
    ],
)
def test_a_variable_moves_the_files(machine, monkeypatch, client, variable, files):
    machine.become("windows" if variable == "APPDATA" else "linux")
    monkeypatch.setenv(variable, "~/moved")
    machine.setup(client)
    assert set(machine.files()) == {f"moved{file}" for file in files}


@pytest.mark.parametrize(
    ("client", "system", "folder", "name"),
    [
        ("vscode", "linux", ".config/Code - Insiders/User", "mcp.json"),
        ("zed", "linux", ".var/app/dev.zed.Zed/config/zed", "settings.json"),
        ("windsurf", "macos", ".config/devin", "mcp_config.json"),
        (
            "cline",
            "linux",
            ".config/Code/User/globalStorage/saoudrizwan.claude-dev",
            "settings/cline_mcp_settings.json",
        ),
        (
            "claude-desktop",
            "windows",
            "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude",
            "claude_desktop_config.json",
        ),
    ],
)
def test_another_build_is_set_up_where_it_is(machine, client, system, folder, name):
    machine.become(system)
    (machine.home / folder).mkdir(parents=True)
    machine.setup(client)
    assert set(machine.files()) == {f"{folder}/{name}"}


def test_finds_clients_by_folder_or_program_and_runs_none(machine):
    assert "No agent or editor was found" in machine.setup().output
    (machine.home / ".hermes").mkdir()
    machine.program("bin/gemini")
    machine.setup()
    assert set(machine.files()) == {".hermes/config.yaml", ".gemini/settings.json"}
    assert not (machine.folder / "was-run").exists()


def test_says_what_is_left_to_do(machine):
    assert "trust the hooks in /hooks" in machine.setup("codex").output


def test_claude_desktop_serves_the_repository_that_it_was_set_up_in(machine, repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    machine.setup("claude-desktop")
    entry = machine.read(SERVERS["claude-desktop"][2][0])["mcpServers"]["lore-ls"]
    assert entry["args"] == ["mcp", str(repo.root)]


@pytest.mark.parametrize(
    ("client", "folder", "start"),
    [
        ("gemini", "plain", "{}/plain/lore-ls"),
        ("claude-code", "Jo O'Neil", """'{}/Jo O'"'"'Neil/lore-ls'"""),
        ("gemini", "Jo O'Neil", "& '{}/Jo O''Neil/lore-ls'"),
    ],
)
def test_a_hook_is_quoted_for_the_agents_shell_on_windows(machine, client, folder, start):
    machine.become("windows")
    machine.install_at(f"{folder}/lore-ls")
    machine.setup(client)
    command = machine.read(HOOKS[client])["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    assert command == f"{start.format(machine.folder)} hook --agent {client}"
    assert "Nothing to change" in machine.setup(client).output
    machine.setup(client, "--remove")
    assert machine.files() == {}


def test_the_registered_commands_work_from_an_odd_path_with_no_path(machine, repo):
    installed = machine.folder / "it's my $HOME é" / "lore-ls"
    installed.parent.mkdir()
    installed.symlink_to(LORE_LS)
    repo.write("pay.py", "total = 1\n")
    repo.write(".lore/notes/cents.md", "---\npath: pay.py\n---\n# Amounts are in cents\n")
    subprocess.run([installed, "setup", "claude-code", "--yes"], check=True, capture_output=True)
    assert machine.read(".claude.json")["mcpServers"]["lore-ls"]["command"] == str(installed)

    command = machine.read(".claude/settings.json")["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    tool = {"tool_name": "Read", "tool_input": {"file_path": str(repo.root / "pay.py")}}
    event = json.dumps({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(repo.root), **tool})
    answer = subprocess.check_output(command, shell=True, input=event, text=True, env=os.environ | {"PATH": "/none"})
    assert "Amounts are in cents" in answer


def test_an_install_in_a_temporary_cache_is_refused(machine):
    machine.install_at(".cache/uv/archive-v0/abc/bin/lore-ls")
    assert "uv tool install" in machine.setup("codex", code=1).stderr
    assert machine.files() == {}


def test_copilots_hook_before_a_tool_cannot_fail_after_the_program_moves(machine):
    machine.setup("copilot")
    moved = machine.install_at("new/lore-ls")
    machine.setup("copilot")
    [entry] = machine.read(HOOKS["copilot"])["hooks"]["preToolUse"]
    assert entry["command"] == f"{moved} hook --agent copilot; exit 0"
