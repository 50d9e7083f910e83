"""The one table of coding agents. Their hooks, transcripts and settings files are in tables with the same keys."""

from collections.abc import Mapping

from lore_ls.frozen import frozen


@frozen
class Agent:
    name: str
    """As flags, settings and signatures spell it."""
    title: str
    shell_variables: tuple[str, ...]
    """It sets at least one of these for the commands that it runs."""


_AGENTS = (
    Agent("claude-code", "Claude Code", ("CLAUDECODE",)),
    Agent("codex", "Codex", ("CODEX_SANDBOX", "CODEX_THREAD_ID")),
    Agent("cursor", "Cursor", ("CURSOR_AGENT",)),
    Agent("gemini", "Gemini CLI", ("GEMINI_CLI",)),
    Agent("copilot", "Copilot CLI", ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID")),
)

AGENTS: Mapping[str, Agent] = {agent.name: agent for agent in _AGENTS}
