import json
import os
import time
from dataclasses import replace

import pytest

from lore_ls.cli.doctor import checks
from lore_ls.errors import LoreError
from lore_ls.hooks import failures
from lore_ls.syntax import languages


@pytest.fixture
def doctor(machine, monkeypatch):
    """Runs one check through the command, and gives its last result, or for a client that on its registration."""
    table = dict(checks.CHECKS)

    def run(name, status):
        monkeypatch.setattr(checks, "CHECKS", {name: table[name]})
        rows = json.loads(machine.run("doctor", "--json", code=int(status == "fail")).stdout)
        row = rows[0 if name in checks.CLIENTS and status != "fail" else -1]
        assert row["status"] == status, row
        assert row["fix"] or status != "fail"
        return f"{row['message']} | {row['fix']}"

    return run


def test_a_healthy_install_passes_and_nothing_of_the_users_is_touched(machine, repo):
    machine.setup("claude-code", "codex")
    repo.write(".lore/notes/one.md", "# One\n")
    repo.commit()
    before = machine.files()
    rows = repo.json("doctor")
    passed = {row["check"]: row["message"] for row in rows if row["status"] == "ok"}
    assert {"install", "git", "grammars", "settings", "folders", "claude-code", "codex", "hooks"} <= set(passed)
    assert passed["index"].startswith("1 note for")
    assert passed["round-trip"].endswith("MCP, the command line, a hook, the language server")
    assert "cursor" not in {row["check"] for row in rows}
    assert (machine.files(), repo.git("status", "--porcelain", "--ignored")) == (before, "")


def test_a_library_that_does_not_load_is_a_failure_and_no_traceback(machine, repo):
    machine.write("broken/tomlkit.py", "raise ImportError('tomlkit is damaged')")
    done = repo.run("doctor", env={"PYTHONPATH": str(machine.home / "broken")})
    assert (done.returncode, done.stderr) == (1, "")
    assert "tomlkit is damaged" in done.stdout


def test_a_server_that_does_not_start_fails_the_round_trip(machine, doctor, monkeypatch):
    machine.write("broken/mcp.py", "raise ImportError('mcp is damaged')")
    monkeypatch.setenv("PYTHONPATH", str(machine.home / "broken"))
    assert "`lore-ls mcp` did not answer initialize: ImportError: mcp is damaged" in doctor("round-trip", "fail")


def test_a_reader_that_does_not_show_the_note_is_named(doctor, monkeypatch):
    monkeypatch.setattr(checks, "_run_round_trip", lambda sandbox, title: {"MCP": title, "a hook": ""})
    assert "was not shown by a hook |" in doctor("round-trip", "fail")


def test_a_clients_registration(machine, doctor):
    machine.write(".codex/config.toml", "")
    assert "not registered. | run `lore-ls setup codex`" in doctor("codex", "notice")
    old = machine.install_at("old/lore-ls")
    machine.setup()
    assert "config.toml and" in doctor("codex", "ok")
    machine.install_at("new/lore-ls")
    assert "setup would update" in doctor("codex", "notice")
    os.remove(old)
    assert f"starts {old}, which cannot be found or run | run `lore-ls setup codex`" in doctor("codex", "fail")
    machine.setup()
    doctor("codex", "ok")
    file = machine.home / ".codex/config.toml"
    file.write_text(file.read_text() + "[features]\nhooks = false\n")
    assert "No hook runs" in doctor("codex", "notice")
    file.write_text("[")
    assert "not valid TOML" in doctor("codex", "fail")


def test_the_plugin_needs_lore_ls_on_path(machine, doctor):
    machine.write(".claude/settings.json", {"enabledPlugins": {"lore-ls@lore-ls": True}})
    assert "put lore-ls on PATH" in doctor("claude-code", "fail")
    machine.program("bin/lore-ls")
    assert "plugin is enabled" in doctor("claude-code", "notice")


def test_another_install_on_path(machine, doctor):
    assert "not on PATH" in doctor("install", "notice")
    assert f"PATH leads to {machine.program('bin/lore-ls')}" in doctor("install", "notice")


def test_git_missing_or_refusing(machine, repo, doctor, monkeypatch):
    monkeypatch.chdir(repo.root)
    repo.write(".git/config", "[broken")
    assert "bad config" in doctor("git", "fail")
    monkeypatch.setenv("PATH", str(machine.home))
    assert doctor("git", "fail").endswith("| install git")
    assert "needs git" in doctor("round-trip", "notice")


def test_grammars(doctor, monkeypatch):
    by_name = {one.name: one for one in languages.languages()}
    monkeypatch.setattr(checks, "find_spec", lambda name: None)
    monkeypatch.setattr(languages, "languages", lambda: [by_name["go"], by_name["haskell"]])
    assert "haskell are anchored by text alone | for their grammars, install" in doctor("grammars", "notice")
    monkeypatch.setattr(languages, "languages", lambda: [replace(by_name["go"], description={"module": "gone"})])
    assert "do not load: go" in doctor("grammars", "fail")


def test_settings_files(machine, doctor):
    machine.write("lore/config.toml", "colour = 1")
    assert "colour in" in doctor("settings", "notice")
    machine.write("lore/config.toml", "colour =")
    assert doctor("settings", "fail").endswith("| correct it")


def test_a_folder_that_cannot_be_written_in(machine, doctor):
    machine.write("lore/cache", "a file")
    assert "cannot write in" in doctor("folders", "fail")


def test_an_unreadable_note(repo, doctor, monkeypatch):
    monkeypatch.setenv("LORE_ROOT", str(repo.root))
    repo.write(".lore/notes/bad.md", "---\npath: [\n---\n# Bad\n")
    assert "bad.md" in doctor("index", "notice")


def test_hook_failures_fail_for_a_day(machine, doctor, monkeypatch):
    for _ in range(2):
        failures.log_failure(LoreError("the disk is full"), "codex", "PreToolUse")
    assert "codex PreToolUse failed 2 times" in doctor("hooks", "fail")
    text = machine.run("doctor", code=1).stdout
    assert "the disk is full\n" in text
    assert "fix: " in text
    later = time.time() + 2 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    doctor("hooks", "notice")


def test_hooks_that_an_earlier_release_registered_need_setup_again(machine, doctor):
    machine.setup("claude-code")
    file = machine.home / ".claude/settings.json"
    settings = json.loads(file.read_text())
    del settings["hooks"]["PostToolUseFailure"], settings["hooks"]["SubagentStop"]
    file.write_text(json.dumps(settings))
    assert doctor("claude-code", "notice").endswith("run `lore-ls setup claude-code`")
    machine.setup("claude-code")
    assert "registered in" in doctor("claude-code", "ok")
