"""`doctor` says whether an agent acts on its registration, and starts none to find out."""

import json
import subprocess

import pytest

from lore_ls.cli.doctor import checks
from tests.scratch import LORE_LS

# What Codex 0.177.3 reports for the hooks below.
HASHES = {
    "pre_tool_use": "sha256:ad53a259251070147c457de7298a6ac157819fb1194764ce368935bfe9db7592",
    "stop": "sha256:4335f472acc9e34e905cdb86859fa054de204ea51f5457eb1ba49db46cb5a158",
    "session_end": "sha256:8b9ef1a62ae2fc295679fea552bca0174ddec979f08382d5a06e90a6f14e4226",
}
HOOK = {"type": "command", "command": "lore-ls hook --agent codex"}
CODEX_HOOKS = {
    "PreToolUse": [{"matcher": "^Bash$", "hooks": [HOOK | {"timeout": 20, "statusMessage": "Läuft"}]}],
    "Stop": [{"matcher": "ignored", "hooks": [HOOK]}],
    "SessionEnd": [{"hooks": [HOOK | {"timeout": 9}]}],
}


@pytest.fixture
def doctor(machine, repo, monkeypatch):
    """Gives all that doctor says of one client."""
    table = dict(checks.CHECKS)
    monkeypatch.chdir(repo.root)

    def run(name):
        monkeypatch.setattr(checks, "CHECKS", {name: table[name]})
        machine.program(f"bin/{name}")
        rows = json.loads(machine.run("doctor", "--json").stdout)
        assert not (machine.folder / "was-run").exists()
        return "\n".join(f"{row['status']}: {row['message']} | {row['fix']}" for row in rows)

    return run


def test_codexs_trust_in_each_hook(machine, doctor):
    def trust(place="0:0", **lines):
        tables = (
            f"[hooks.state.'{file}:{event}:{place}']\ntrusted_hash = '{hash}'\n{lines.get(event, '')}\n"
            for event, hash in HASHES.items()
        )
        machine.write(".codex/config.toml", "".join(tables))

    machine.program("bin/lore-ls")
    file = machine.write(".codex/hooks.json", {"hooks": CODEX_HOOKS})
    untrusted = "notice: Codex skips lore-ls's hooks, which are not trusted yet | start `codex` and trust the hooks in"
    assert untrusted in doctor("codex")
    trust(place="1:0")
    assert untrusted in doctor("codex")
    trust()
    assert "Codex skips" not in doctor("codex")
    trust(stop="enabled = false")
    assert "hooks for Stop, which are turned off" in doctor("codex")
    trust()
    file.write_text(file.read_text().replace("^Bash$", "Bash"))
    assert "hooks for PreToolUse, which have changed since you trusted them" in doctor("codex")


@pytest.mark.parametrize(
    ("rules", "is_trusted"),
    [
        ({}, False),
        ({"repo": "TRUST_FOLDER"}, True),
        ({".": "TRUST_FOLDER"}, True),
        ({"other": "TRUST_PARENT"}, True),
        ({"rep": "TRUST_FOLDER", "repo/src": "TRUST_FOLDER"}, False),
        ({".": "TRUST_FOLDER", "repo": "DO_NOT_TRUST"}, False),
        ({".": "DO_NOT_TRUST", "repo": "TRUST_FOLDER"}, True),
    ],
)
def test_geminis_trust_in_this_folder(machine, repo, doctor, rules, is_trusted):
    machine.setup("gemini")
    machine.write(".gemini/trustedFolders.json", {str(repo.root.parent / path): one for path, one in rules.items()})
    assert (f"notice: Gemini CLI does not trust {repo.root}" not in doctor("gemini")) == is_trusted


def test_gemini_with_folder_trust_and_hooks_turned_off(machine, doctor):
    off = {"enabled": False}
    machine.write(".gemini/settings.json", {"security": {"folderTrust": off}, "hooksConfig": off})
    machine.setup("gemini")
    said = doctor("gemini")
    assert "does not trust" not in said and "runs no hook while hooksConfig.enabled is false" in said


@pytest.mark.parametrize("file", ["opencode.json", ".opencode/opencode.jsonc"])
def test_a_repository_that_turns_opencodes_server_off(machine, repo, doctor, file):
    machine.setup("opencode")
    repo.write(file, '{"mcp": {"lore-ls": {"enabled": false}}, // Too many tools.\n}')
    assert f"notice: {repo.root / file} turns the MCP server off" in doctor("opencode")


def test_when_each_agents_hook_last_ran(machine, doctor):
    machine.setup("opencode", "cursor")
    assert "notice: no run of its hook is on record | restart it" in doctor("opencode")
    subprocess.run([LORE_LS, "hook", "--agent", "opencode"], input=b'{"hook_event_name": "Stop"}', check=True)
    assert "ok: its hook last ran at 20" in doctor("opencode")
    assert "no run of its hook" in doctor("cursor")


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("claude-code", "--allowedTools mcp__lore-ls"),
        ("codex", 'default_tools_approval_mode = "approve"'),
        ("gemini", '"trust": true'),
        ("copilot", "--allow-tool lore-ls"),
    ],
)
def test_what_a_headless_agent_needs_is_said_and_not_granted(machine, doctor, name, advice):
    assert advice in machine.setup(name).output
    assert advice in doctor(name)
    assert not any(
        word in data.decode().lower() for data in machine.files().values() for word in ("approv", "trust", "allow")
    )
