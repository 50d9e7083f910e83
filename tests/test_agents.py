"""Every table that has a row for each agent follows the table of agents."""

import re

import pytest

from lore_ls.agents import AGENTS, name_mcp_client
from lore_ls.sessions.transcripts import formats
from lore_ls.setup import plans
from lore_ls.setup.clients import CLIENTS
from tests.scratch import LORE_LS
from tests.setup.machine import Machine


@pytest.fixture
def machine(home, tmp_path, monkeypatch):
    return Machine(home, tmp_path, monkeypatch)


def check_rows(names, table):
    missing, unknown = sorted(set(AGENTS) - set(names)), sorted(set(names) - set(AGENTS))
    assert not missing, f"add a row for {', '.join(missing)} to {table}"
    assert not unknown, f"add a row for {', '.join(unknown)} to _AGENTS in lore_ls/agents.py, or remove it from {table}"


def hooked_agents(client):
    """Returns the names that setup would write after `hook --agent` in the client's files."""
    texts = (plans.make_plan(target, LORE_LS).document.text for target in client.targets())
    return {name for text in texts for name in re.findall(r"hook\W+--agent\W+([\w-]+)", text)}


def test_each_agent_has_a_transcript_format():
    check_rows(formats.TRANSCRIPT_FORMATS, "_FORMATS in lore_ls/sessions/transcripts/formats.py")


@pytest.mark.usefixtures("machine")
def test_setup_registers_each_agents_own_hooks():
    # The other clients have no hooks, and are not in the table of agents.
    hooked = {name: found for name, client in CLIENTS.items() if (found := hooked_agents(client))}
    check_rows(hooked, "_CLIENTS in lore_ls/setup/clients.py, with hooks or a plugin among its targets")
    assert hooked == {name: {name} for name in AGENTS}


@pytest.mark.parametrize(
    ("name", "variable", "usual", "moved"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude", "elsewhere"),
        ("codex", "CODEX_HOME", ".codex", "elsewhere"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini", "elsewhere/.gemini"),
        ("copilot", "COPILOT_HOME", ".copilot", "elsewhere"),
    ],
)
def test_setup_and_capture_follow_the_variable_alike(machine, monkeypatch, name, variable, usual, moved):
    for value, folder in (("", usual), (" ", usual), ("~/elsewhere", moved), ("elsewhere", moved)):
        monkeypatch.setenv(variable, value)
        assert CLIENTS[name].folders()[0] == machine.home / folder
        assert {one.parent for one in formats.TRANSCRIPT_FORMATS[name].folders()} == {machine.home / folder}


@pytest.mark.parametrize(
    ("client", "name"),
    [
        ("gemini-cli-mcp-client", "gemini"),
        ("codex-mcp-client", "codex"),
        ("cursor-vscode", "cursor"),
        ("github-copilot-developer", "copilot"),
        ("Claude Code", "claude-code"),
        ("claude-ai", "claude-ai"),
        ("Cursory", "Cursory"),
    ],
)
def test_an_mcp_client_signs_as_its_agent(client, name):
    assert name_mcp_client(client) == name
