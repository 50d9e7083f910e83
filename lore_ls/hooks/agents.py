"""The coding agents that have hooks: what to register with each, what it sends, and how to answer it."""

from collections.abc import Mapping
from typing import Literal

from lore_ls.frozen import frozen

Occasion = Literal["start", "prompt", "before-tool", "after-tool", "compaction", "stop", "end"]
Action = Literal["read", "edit", "shell"]


@frozen
class Event:
    name: str
    occasion: Occasion
    matcher: str | None = None
    sign: str | None = None
    """The key that marks its payload, for an agent that does not send the event's name."""

    @property
    def seconds(self) -> int:
        """The timeout to register. A session's first call may have to fill the cache; Codex allows its last 3 s."""
        return {"start": 30, "end": 3}.get(self.occasion, 20)


@frozen
class Agent:
    name: str
    """As `--agent` takes it."""
    events: tuple[Event, ...]
    tools: Mapping[str, Action]
    session_key: str = "session_id"
    context_key: str | None = None
    """The top-level key of an answer's text. None stands for `hookSpecificOutput.additionalContext`."""
    timeout_key: str = "timeout"
    ticks_per_second: int = 1
    is_grouped: bool = True
    """Its settings hold `{matcher, hooks: [handler]}` for an event, and not the handler with the matcher in it."""

    @property
    def arguments(self) -> tuple[str, ...]:
        """What follows `lore-ls` in the command, which is the same for every event."""
        return ("hook", "--agent", self.name)

    def registration(self, command: str) -> dict[str, list[dict[str, object]]]:
        """The entries, by event, that belong under `hooks` in the agent's settings."""
        entries: dict[str, list[dict[str, object]]] = {}
        for event in self.events:
            matcher = {"matcher": event.matcher} if event.matcher else {}
            handler = {"type": "command", "command": command, self.timeout_key: event.seconds * self.ticks_per_second}
            entries[event.name] = [{**matcher, "hooks": [handler]} if self.is_grouped else {**matcher, **handler}]
        return entries

    def answer(self, event: str, text: str) -> dict[str, object]:
        if self.context_key:
            return {self.context_key: text}
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _tools(read: str, edit: str, shell: str) -> dict[str, Action]:
    names: dict[Action, str] = {"read": read, "edit": edit, "shell": shell}
    return {name: action for action, some in names.items() for name in some.split("|")}


def _claude_events(before: str, after: str) -> tuple[Event, ...]:
    return (
        Event("SessionStart", "start"),
        Event("SubagentStart", "start"),
        Event("UserPromptSubmit", "prompt"),
        Event("PreToolUse", "before-tool", before),
        Event("PostToolUse", "after-tool", after),
        Event("PreCompact", "compaction"),
        Event("Stop", "stop"),
        Event("SessionEnd", "end"),
    )


_CLAUDE_EDITS = "Edit|MultiEdit|Write|NotebookEdit"
_CLAUDE_TOOLS = _tools("Read", f"{_CLAUDE_EDITS}|apply_patch", "Bash|PowerShell")
_CURSOR_TOOLS = _tools("Read", "Write|Delete", "Shell")
_GEMINI_TOOLS = _tools("read_file|read_many_files", "write_file|replace", "run_shell_command")
_COPILOT_TOOLS = _tools("view", "create|edit|str_replace_editor|apply_patch", "bash|powershell")

# Cursor, Gemini and Copilot cannot add context before a tool, so they get a file's notes after it.
_AGENTS = (
    Agent(
        "claude-code",
        _claude_events(f"Read|{_CLAUDE_EDITS}|Bash|PowerShell", f"{_CLAUDE_EDITS}|Bash|PowerShell"),
        _CLAUDE_TOOLS,
    ),
    Agent("codex", _claude_events("^(apply_patch|Bash)$", "^(apply_patch|Bash)$"), _CLAUDE_TOOLS),
    Agent(
        "cursor",
        (
            Event("sessionStart", "start"),
            Event("postToolUse", "after-tool", "|".join(_CURSOR_TOOLS)),
            Event("preCompact", "compaction"),
            Event("stop", "stop"),
            Event("sessionEnd", "end"),
        ),
        _CURSOR_TOOLS,
        session_key="conversation_id",
        context_key="additional_context",
        is_grouped=False,
    ),
    Agent(
        "gemini",
        (
            Event("SessionStart", "start"),
            Event("BeforeAgent", "prompt"),
            Event("AfterTool", "after-tool", f"^({'|'.join(_GEMINI_TOOLS)})$"),
            # With the trigger `auto` it fires on every turn, whether or not anything is compressed.
            Event("PreCompress", "compaction", "manual"),
            Event("AfterAgent", "stop"),
            Event("SessionEnd", "end"),
        ),
        _GEMINI_TOOLS,
        ticks_per_second=1000,
    ),
    Agent(
        "copilot",
        (
            Event("sessionStart", "start", sign="source"),
            Event("postToolUse", "after-tool", "|".join(_COPILOT_TOOLS), sign="toolResult"),
            Event("preCompact", "compaction", sign="trigger"),
            Event("agentStop", "stop", sign="stopReason"),
            Event("sessionEnd", "end", sign="reason"),
        ),
        # It also runs the repository's Claude settings, and then gives its tools Claude's names.
        _COPILOT_TOOLS | _CLAUDE_TOOLS,
        session_key="sessionId",
        context_key="additionalContext",
        timeout_key="timeoutSec",
        is_grouped=False,
    ),
)

AGENTS: Mapping[str, Agent] = {agent.name: agent for agent in _AGENTS}
DEFAULT_AGENT = AGENTS["claude-code"]
