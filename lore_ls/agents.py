"""The one table of coding agents: what each is called, how its shell is recognised and where it keeps its files.

The layers above name their own code for an agent: its reader in `sessions.transcripts.formats`, and its settings in
`setup.clients`. It needs a row in `hooks.protocols` only if its hooks do not speak Claude Code's protocol.
"""

import os
from collections.abc import Mapping
from pathlib import Path

from lore_ls.frozen import frozen


@frozen
class Folder:
    """A folder of an agent's. It may not exist."""

    usual: str
    """Its path from the user's home folder."""
    variable: str = ""
    """The environment variable that moves it, if there is one."""
    variable_names_parent: bool = False

    def __call__(self) -> Path:
        usual = Path.home() / self.usual
        if self.variable_names_parent:
            return path_from_variable(self.variable, usual.parent) / usual.name
        return path_from_variable(self.variable, usual)


@frozen
class Agent:
    name: str
    """Its key in flags, settings and signatures."""
    title: str
    shell_variables: tuple[str, ...]
    """The agent sets at least one of these for the commands that it runs."""
    home: Folder
    """The folder with its settings."""
    data: Folder | None = None
    """The folder with its transcripts, if that is another."""


_AGENTS = (
    Agent("claude-code", "Claude Code", ("CLAUDECODE",), Folder(".claude", "CLAUDE_CONFIG_DIR")),
    Agent("codex", "Codex", ("CODEX_SANDBOX", "CODEX_THREAD_ID"), Folder(".codex", "CODEX_HOME")),
    Agent("cursor", "Cursor", ("CURSOR_AGENT",), Folder(".cursor")),
    Agent("gemini", "Gemini CLI", ("GEMINI_CLI",), Folder(".gemini", "GEMINI_CLI_HOME", variable_names_parent=True)),
    Agent("copilot", "Copilot CLI", ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"), Folder(".copilot", "COPILOT_HOME")),
    Agent(
        "opencode",
        "opencode",
        ("OPENCODE",),
        Folder(".config/opencode", "XDG_CONFIG_HOME", variable_names_parent=True),
        Folder(".local/share/opencode", "XDG_DATA_HOME", variable_names_parent=True),
    ),
)

AGENTS: Mapping[str, Agent] = {agent.name: agent for agent in _AGENTS}


def name_mcp_client(client: str) -> str:
    """Returns the agent's name for one of its MCP clients, such as `gemini-cli-mcp-client`. Others keep their own."""
    words = "-".join(client.lower().split()).removeprefix("github-") + "-"
    return next((name for name in AGENTS if words.startswith(f"{name}-")), client)


def path_from_variable(variable: str, default: Path) -> Path:
    """Returns the path in an environment variable, made absolute, or the default if it is unset or blank."""
    value = os.environ.get(variable, "").strip()
    return Path(os.path.abspath(os.path.expanduser(value))) if value else default
