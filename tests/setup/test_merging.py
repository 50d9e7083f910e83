"""Other people's files: nothing in them is lost, shown or doubled."""

import os
import shlex
import stat
from dataclasses import replace

import pytest

from lore_ls.errors import LoreError
from lore_ls.hooks.protocols import PROTOCOLS, HookEvent
from lore_ls.setup import files, plans
from lore_ls.setup.clients import CLIENTS
from lore_ls.setup.targets import HookEntries
from tests.cli.terminal import in_terminal
from tests.scratch import LORE_LS

SECRET = "hunter2-token"
GEMINI, CLAUDE, WINDSURF = ".gemini/settings.json", ".claude/settings.json", ".codeium/windsurf/mcp_config.json"
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": f"guard --token {SECRET}"}]}
LIVED_IN = {
    CLAUDE: {"env": {"KEY": SECRET}, "hooks": {"PreToolUse": [THEIR_HOOK], "PostToolUse": [], "Stop": [THEIR_HOOK]}},
    ".claude.json": f'{{"mcpServers":{{ }},"key":"{SECRET}"}}',
    ".codex/config.toml": f'\ufeff# mine\r\n[mcp_servers.db]\r\nenv = {{ KEY = "{SECRET}" }} # why',
    ".codex/hooks.json": "",
    ".cursor/hooks.json": {"hooks": {"postToolUse": [{"command": f"log {SECRET}"}]}},
    GEMINI: f'{{\n\t// mine\n\t"hooks": {{"disabled": ["x"], "enabled": true}},\n\t"key": "{SECRET}", /* why */\n}}',
    ".hermes/config.yaml": f"api_key: {SECRET}  # why\nmcp_servers: null\n",
    ".config/zed/settings.json": "// Zed settings\n{\n}\n",
}


def mode(file):
    return stat.S_IMODE(file.stat().st_mode)


def test_lived_in_files_are_merged_backed_up_and_given_back(machine):
    for path, content in LIVED_IN.items():
        machine.write(path, content)
    before = machine.files()
    shown = machine.setup().output
    after = machine.files(backups=True)
    for path, original in before.items():
        assert after[f"{path}.lore-ls.bak"] == original
        assert b"lore-ls" in after[path]
        assert all(after[path].count(part) == original.count(part) for part in (b"mine", b"why", SECRET.encode()))
    assert after[".codex/config.toml"].startswith(before[".codex/config.toml"])
    assert machine.read(CLAUDE)["hooks"]["PreToolUse"][0] == THEIR_HOOK

    shown += machine.setup("--remove").output
    assert machine.files() == before
    assert SECRET not in shown


def test_removal_keeps_what_was_added_since(machine):
    machine.setup("claude-code", "cursor")
    settings = machine.read(CLAUDE)
    settings["hooks"]["PreToolUse"][0]["hooks"] += THEIR_HOOK["hooks"]
    matcher = settings["hooks"]["PreToolUse"][0]["matcher"]
    edited = machine.write(CLAUDE, settings | {"model": "x"}).read_bytes()
    hooks = machine.read(".cursor/hooks.json")
    hooks["hooks"]["stop"] = [{"command": "mine"}]
    machine.write(".cursor/hooks.json", hooks)

    machine.setup("--remove")
    assert machine.read(CLAUDE) == {"hooks": {"PreToolUse": [THEIR_HOOK | {"matcher": matcher}]}, "model": "x"}
    assert machine.read(".cursor/hooks.json") == {"version": 1, "hooks": {"stop": [{"command": "mine"}]}}
    assert machine.files(backups=True)[f"{CLAUDE}.lore-ls.bak"] == edited


def test_removal_needs_neither_receipt_nor_backup(machine, monkeypatch):
    before = machine.write(GEMINI, LIVED_IN[GEMINI]).read_bytes()
    machine.setup()
    (machine.home / f"{GEMINI}.lore-ls.bak").unlink()
    monkeypatch.setenv("LORE_HOME", str(machine.folder / "another"))
    machine.setup("--remove")
    assert machine.files() == {GEMINI: before}


def test_an_edited_backup_is_not_what_removal_gives_back(machine):
    before = machine.write(GEMINI, {"a": 1}).read_bytes()
    machine.setup()
    machine.write(f"{GEMINI}.lore-ls.bak", {"b": 2})
    machine.setup("--remove")
    assert machine.files() == {GEMINI: before}


def test_a_moved_install_is_updated_and_the_users_changes_stay(machine):
    old = machine.install_at("old/lore-ls")
    machine.setup("gemini", "codex", "hermes")
    settings = machine.read(GEMINI)
    settings["mcpServers"]["lore-ls"]["args"] += ["--tools", "memora"]
    settings["mcpServers"]["lore-ls"]["env"]["KEY"] = SECRET
    settings["hooks"]["AfterTool"][0]["matcher"] = "replace"
    settings["hooks"]["AfterTool"][0]["hooks"][0]["timeout"] = 1
    machine.write(GEMINI, settings)
    before = machine.files()

    new = machine.install_at("new/lore-ls")
    assert SECRET not in machine.setup().output
    assert machine.files() == {path: data.replace(old.encode(), new.encode()) for path, data in before.items()}


def test_a_new_version_brings_the_hooks_up_to_date(machine):
    agent, file = PROTOCOLS["codex"], machine.home / ".codex/hooks.json"
    earlier = replace(agent, events=(HookEvent("PreToolUse", "before-tool", "Old"), HookEvent("Gone", "start")))
    plans.apply(plans.make_plan(HookEntries(earlier).in_file(file), LORE_LS))
    machine.setup("codex")
    assert machine.read(file) == {"hooks": agent.build_registration(f"{shlex.quote(LORE_LS)} hook --agent codex")}


@pytest.mark.parametrize(
    ("servers", "remark"),
    [
        ({"lore-ls": {"command": "/opt/other", "args": ["mcp"]}}, "Another server is called lore-ls"),
        ({"lore-ls": {"url": "http://localhost:1"}}, "Another server is called lore-ls"),
        ({"lore-ls": {"command": "lore-ls", "args": ["mcp"]}}, "registered by hand as lore-ls"),
        ({"lore": {"command": "uvx", "args": ["lore-ls", "mcp"], "disabled": True}}, "is turned off"),
    ],
)
def test_a_server_that_is_not_ours_is_left_alone(machine, servers, remark):
    before = machine.write(WINDSURF, {"mcpServers": servers}).read_bytes()
    assert remark in machine.setup().output
    machine.setup("--remove")
    assert machine.files(backups=True) == {WINDSURF: before}


def test_a_hook_written_by_hand_is_neither_doubled_nor_removed(machine):
    own = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "lore-ls hook"}]}]}}
    machine.write(CLAUDE, own)
    machine.setup()
    assert machine.read(CLAUDE)["hooks"]["PreToolUse"] == own["hooks"]["PreToolUse"]
    assert "SessionStart" in machine.read(CLAUDE)["hooks"]
    machine.setup("--remove")
    assert machine.read(CLAUDE) == own


def test_makes_way_for_the_plugin_while_it_is_enabled(machine):
    machine.write(CLAUDE, {"enabledPlugins": {"lore-ls@lore-ls": False, "other@lore-ls": True}})
    machine.setup()
    assert "hooks" in machine.read(CLAUDE)
    enabled = {"enabledPlugins": {"lore-ls@lore-ls": True}}
    machine.write(CLAUDE, machine.read(CLAUDE) | enabled)
    assert "plugin is enabled" in machine.setup().output
    assert (machine.read(CLAUDE), machine.read(".claude.json")) == (enabled, {})


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (GEMINI, f'{{\n"key": "{SECRET}"\n"a": 1}}', "Expecting ',' delimiter at line 3"),
        (GEMINI, f'{{"key": "{SECRET}', "Unterminated string starting at line 1"),
        (GEMINI, "{,}", "not valid JSON"),
        (GEMINI, '{"a": [1,,]}', "not valid JSON"),
        (GEMINI, '{"a": NaN}', "NaN is not a JSON value"),
        (GEMINI, "{} /* open", "not valid JSON"),
        pytest.param(GEMINI, "[" * 100_000, "not valid JSON", id="deep"),
        (GEMINI, "[]", "the top level is a list where a table belongs"),
        (GEMINI, f'{{"mcpServers": "{SECRET}"}}', "mcpServers is text where a table belongs"),
        (GEMINI, '{"hooks": {"AfterTool": {}}}', "hooks.AfterTool is a table where a list belongs"),
        (GEMINI, "{}".encode("utf-16"), "save it as UTF-8"),
        (GEMINI, '{"a": "é"}'.encode("latin-1"), "save it as UTF-8"),
        (".codex/config.toml", f"a = 1\nkey = {SECRET}\n", "line 2"),
        (".codex/config.toml", "[[mcp_servers]]\n", "mcp_servers is a list where a table belongs"),
        (".hermes/config.yaml", f"a: 1\nkey: {SECRET}: b\n", "at line 2"),
        (".hermes/config.yaml", f"key: *{SECRET}\n", "undefined alias at line 1"),
        (".hermes/config.yaml", "a: 1\n---\nb: 2\n", "another document"),
        (".hermes/config.yaml", "a: &a [*a]\n", "not valid YAML"),
    ],
)
def test_a_bad_file_is_refused_and_the_others_are_set_up(machine, path, content, cause):
    before = machine.write(path, content).read_bytes()
    (machine.home / ".config/zed").mkdir(parents=True)
    done = machine.setup(code=1)
    assert cause in done.stderr
    assert str(machine.home / path) in done.stderr
    assert SECRET not in done.output
    found = machine.files(backups=True)
    assert found[path] == before
    assert ".config/zed/settings.json" in found
    assert not any(name.endswith(".bak") for name in found)


def test_a_folder_or_a_read_only_file_is_refused(machine):
    (machine.home / GEMINI).mkdir(parents=True)
    machine.write(WINDSURF, "{}").chmod(0o444)
    machine.write(".hermes", "a file")
    complaints = machine.setup(code=1).stderr
    # Windows takes a path that leads through a file to be missing, and refuses only to make the folder.
    in_the_way = ".hermes" if os.name == "nt" else "Not a directory"
    assert all(cause in complaints for cause in ("not a regular file", "is read-only", in_the_way))
    assert machine.files(backups=True) == {WINDSURF: b"{}", ".hermes": b"a file"}


def test_writes_through_a_symlink_and_keeps_the_mode(machine):
    real, link = machine.write("dotfiles/mcp.json", "{}"), machine.home / WINDSURF
    real.chmod(0o640)
    link.parent.mkdir(parents=True)
    link.symlink_to(real)
    earlier = machine.write(f"{WINDSURF}.lore-ls.bak", "earlier")
    machine.setup("windsurf", "zed")
    assert link.is_symlink()
    assert "lore-ls" in real.read_text()
    assert os.listdir(real.parent) == ["mcp.json"]
    backup, new = machine.home / f"{WINDSURF}.lore-ls-2.bak", machine.home / ".config/zed/settings.json"
    assert (mode(real), mode(backup), mode(new)) == (0o640, 0o600, 0o600)
    assert (earlier.read_text(), backup.read_text()) == ("earlier", "{}")


def test_a_file_that_changes_while_the_user_is_asked_keeps_that_change(machine):
    [target] = CLIENTS["windsurf"].targets()
    shown = plans.make_plan(target, LORE_LS)
    file = machine.write(WINDSURF, {"meanwhile": 1})
    with pytest.raises(LoreError, match="changed while it was being edited"):
        files.replace(file, shown.before, b"{}")
    plans.apply(shown)
    assert list(machine.read(WINDSURF)) == ["meanwhile", "mcpServers"]
    assert not list(file.parent.glob("*.tmp"))


def test_a_dry_run_and_a_run_with_no_terminal_only_show(machine):
    machine.write(GEMINI, "{}")
    assert "+ mcpServers.lore-ls" in machine.setup("--dry-run").output
    done = machine.run("setup", code=1)
    assert "+ mcpServers.lore-ls" in done.stdout
    assert "no terminal" in done.stderr
    assert machine.files(backups=True) == {GEMINI: b"{}"}
    assert not (machine.home / "lore").exists()


def test_asks_about_each_client_and_then_the_paragraph(machine, repo):
    dialogue = [("[Y/n]", "n\n"), ("[Y/n]", "\n"), ("[y/N]", "y\n"), ("Turn it on? [y/N]", "\n")]
    code, screen = in_terminal(repo, [LORE_LS, "setup", "gemini", "windsurf"], dialogue)
    assert code == 0, screen
    assert set(machine.files()) == {WINDSURF}
    assert "lore_read" in repo.read("AGENTS.md")
