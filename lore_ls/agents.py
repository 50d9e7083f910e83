"""The one table of coding agents: what each is called, how its shell is recognised and where it keeps its files.

An agent also has a row, under the same name, in `hooks.protocols`, `sessions.transcripts.formats` and `setup.clients`.
"""

import os
from collections.abc import Mapping
from pathlib import Path

from lore_ls.frozen import frozen


@frozen
class Agent:
    name: str
    """Its key in flags, settings and signatures."""
    title: str
    shell_variables: tuple[str, ...]
    """The agent sets at least one of these for the commands that it runs."""
    home_name: str
    """The folder with its settings and transcripts, relative to the user's home folder."""
    home_variable: str = ""
    """The environment variable that moves that folder, if there is one."""
    variable_names_parent: bool = False
    """Whether the variable replaces the user's home folder, so that `home_name` lies inside what it names."""

    def home(self) -> Path:
        """Returns the agent's own folder, which may not exist."""
        if self.variable_names_parent:
            return path_from_variable(self.home_variable, Path.home()) / self.home_name
        return path_from_variable(self.home_variable, Path.home() / self.home_name)


_AGENTS = (
    Agent("claude-code", "Claude Code", ("CLAUDECODE",), ".claude", "CLAUDE_CONFIG_DIR"),
    Agent("codex", "Codex", ("CODEX_SANDBOX", "CODEX_THREAD_ID"), ".codex", "CODEX_HOME"),
    Agent("cursor", "Cursor", ("CURSOR_AGENT",), ".cursor"),
    Agent("gemini", "Gemini CLI", ("GEMINI_CLI",), ".gemini", "GEMINI_CLI_HOME", variable_names_parent=True),
    Agent("copilot", "Copilot CLI", ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"), ".copilot", "COPILOT_HOME"),
)

AGENTS: Mapping[str, Agent] = {agent.name: agent for agent in _AGENTS}


def path_from_variable(variable: str, default: Path) -> Path:
    """Returns the path in an environment variable, made absolute, or the default if it is unset or blank."""
    value = os.environ.get(variable, "").strip()
    return Path(os.path.abspath(os.path.expanduser(value))) if value else default
