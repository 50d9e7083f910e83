"""Each agent's hook protocol: the events to register, what their payloads hold, and the shape of an answer."""

from collections.abc import Mapping
from typing import Literal

from lore_ls.agents import AGENTS
from lore_ls.frozen import frozen, replace

EventPhase = Literal["start", "prompt", "before-tool", "after-tool", "compaction", "subagent-stop", "stop", "end"]
ToolAction = Literal["read", "edit", "shell"]


@frozen
class HookEvent:
    name: str
    phase: EventPhase
    matcher: str | None = None
    marker_key: str | None = None
    """The key that marks its payload, for an agent that does not send the event's name."""

    @property
    def timeout_seconds(self) -> int:
        """The timeout to register. A session's first call may have to fill the cache; Codex gives its last one 3 s."""
        return {"start": 30, "end": 3}.get(self.phase, 20)


@frozen
class HookProtocol:
    name: str
    """The agent's name, as `--agent` takes it."""
    events: tuple[HookEvent, ...]
    tools: Mapping[str, ToolAction]
    session_id_key: str = "session_id"
    context_key: str | None = None
    """The top-level key of an answer's text. None stands for `hookSpecificOutput.additionalContext`."""
    stop_decision: str | None = "block"
    """The `decision` that makes the agent go on when it ends its turn. None stands for a `followup_message`."""
    timeout_key: str = "timeout"
    timeout_units_per_second: int = 1
    is_grouped: bool = True
    """Whether an event's entry is `{matcher, hooks: [handler]}`, and not a handler with the matcher in it."""

    @property
    def arguments(self) -> tuple[str, ...]:
        """The arguments of the `lore-ls` command, which are the same for every event."""
        return ("hook", "--agent", self.name)

    @property
    def reports_prompts(self) -> bool:
        return any(event.phase == "prompt" for event in self.events)

    def build_registration(self, command: str) -> dict[str, list[dict[str, object]]]:
        """Returns the entries, by event, that belong under `hooks` in the agent's settings."""
        entries: dict[str, list[dict[str, object]]] = {}
        for event in self.events:
            matcher = {"matcher": event.matcher} if event.matcher else {}
            timeout = event.timeout_seconds * self.timeout_units_per_second
            handler = {"type": "command", "command": command, self.timeout_key: timeout}
            entries[event.name] = [{**matcher, "hooks": [handler]} if self.is_grouped else {**matcher, **handler}]
        return entries

    def build_answer(self, event: str, text: str) -> dict[str, object]:
        if self.context_key:
            return {self.context_key: text}
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def build_send_back(self, text: str) -> dict[str, object]:
        """Returns the answer to a stop event that makes the agent go on, with this text as the reason."""
        return {"decision": self.stop_decision, "reason": text} if self.stop_decision else {"followup_message": text}


def _map_tools(read: str, edit: str, shell: str) -> dict[str, ToolAction]:
    names: dict[ToolAction, str] = {"read": read, "edit": edit, "shell": shell}
    return {name: action for action, some in names.items() for name in some.split("|")}


def _claude_events(before: str, after: str, *more: HookEvent) -> tuple[HookEvent, ...]:
    return (
        HookEvent("SessionStart", "start"),
        HookEvent("SubagentStart", "start"),
        HookEvent("UserPromptSubmit", "prompt"),
        HookEvent("PreToolUse", "before-tool", before),
        HookEvent("PostToolUse", "after-tool", after),
        *more,
        HookEvent("SubagentStop", "subagent-stop"),
        HookEvent("PreCompact", "compaction"),
        HookEvent("Stop", "stop"),
        HookEvent("SessionEnd", "end"),
    )


_CLAUDE_EDITS = "Edit|MultiEdit|Write|NotebookEdit"
_CLAUDE_TOOLS = _map_tools("Read", f"{_CLAUDE_EDITS}|apply_patch", "Bash|PowerShell")
_CURSOR_TOOLS = _map_tools("Read", "Write|Delete", "Shell")
_GEMINI_TOOLS = _map_tools("read_file|read_many_files", "write_file|replace", "run_shell_command")
_COPILOT_TOOLS = _map_tools("view", "create|edit|str_replace_editor|apply_patch", "bash|powershell")

# Cursor, Gemini and Copilot cannot add context before a tool, so they get a file's notes after it.
_PROTOCOLS = (
    HookProtocol(
        "claude-code",
        _claude_events(
            f"Read|{_CLAUDE_EDITS}|Bash|PowerShell",
            f"{_CLAUDE_EDITS}|Bash|PowerShell",
            # A command that exits with an error may have edited files first.
            HookEvent("PostToolUseFailure", "after-tool", "Bash|PowerShell"),
        ),
        _CLAUDE_TOOLS,
    ),
    HookProtocol("codex", _claude_events("^(apply_patch|Bash)$", "^(apply_patch|Bash)$"), _CLAUDE_TOOLS),
    HookProtocol(
        "cursor",
        (
            HookEvent("sessionStart", "start"),
            HookEvent("postToolUse", "after-tool", "|".join(_CURSOR_TOOLS)),
            HookEvent("preCompact", "compaction"),
            HookEvent("stop", "stop"),
            HookEvent("sessionEnd", "end"),
        ),
        _CURSOR_TOOLS,
        session_id_key="conversation_id",
        context_key="additional_context",
        stop_decision=None,
        is_grouped=False,
    ),
    HookProtocol(
        "gemini",
        (
            HookEvent("SessionStart", "start"),
            HookEvent("BeforeAgent", "prompt"),
            HookEvent("AfterTool", "after-tool", f"^({'|'.join(_GEMINI_TOOLS)})$"),
            # With the trigger `auto` it fires on every turn, whether or not anything is compressed.
            HookEvent("PreCompress", "compaction", "manual"),
            HookEvent("AfterAgent", "stop"),
            HookEvent("SessionEnd", "end"),
        ),
        _GEMINI_TOOLS,
        stop_decision="deny",
        timeout_units_per_second=1000,
    ),
    HookProtocol(
        "copilot",
        (
            HookEvent("sessionStart", "start", marker_key="source"),
            HookEvent("postToolUse", "after-tool", "|".join(_COPILOT_TOOLS), marker_key="toolResult"),
            HookEvent("preCompact", "compaction", marker_key="trigger"),
            HookEvent("agentStop", "stop", marker_key="stopReason"),
            HookEvent("sessionEnd", "end", marker_key="reason"),
        ),
        # It also runs the repository's Claude settings, and then gives its tools Claude's names.
        _COPILOT_TOOLS | _CLAUDE_TOOLS,
        session_id_key="sessionId",
        context_key="additionalContext",
        timeout_key="timeoutSec",
        is_grouped=False,
    ),
)

_BY_NAME = {protocol.name: protocol for protocol in _PROTOCOLS}
DEFAULT_PROTOCOL = _BY_NAME["claude-code"]
# An agent without a row has a plugin of ours, which speaks Claude Code's protocol.
PROTOCOLS: Mapping[str, HookProtocol] = {
    name: _BY_NAME.get(name) or replace(DEFAULT_PROTOCOL, name=name) for name in AGENTS
}
