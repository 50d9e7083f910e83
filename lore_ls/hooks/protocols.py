"""Each agent's hook protocol: the events to register, what their payloads hold, and the shape of an answer."""

from collections.abc import Mapping
from typing import Literal

from lore_ls.agents import AGENTS
from lore_ls.frozen import frozen, replace

EventPhase = Literal["start", "prompt", "before-tool", "after-tool", "compaction", "subagent-stop", "stop", "end"]
ToolAction = Literal["read", "edit", "shell", "delegate"]

ALWAYS_SUCCEED = "; exit 0"
"""Ends a hook's command, in a POSIX shell and in PowerShell."""


@frozen
class HookEvent:
    name: str
    phase: EventPhase
    matcher: str | None = None
    marker_key: str | None = None
    """The key that marks its payload, for an agent that does not send the event's name. The first that fits counts."""
    takes_text: bool = True
    """If not, what there is to say waits for the session's next event."""
    fails_closed: bool = False
    """Whether the agent refuses the tool if the hook's command fails, as it does once lore-ls is uninstalled."""

    @property
    def timeout_seconds(self) -> int:
        """The timeout to register. A session's first call may have to fill the cache; Codex gives its last one 3 s."""
        return {"start": 30, "end": 3}.get(self.phase, 20)

    def format_command(self, command: str) -> str:
        return command + ALWAYS_SUCCEED if self.fails_closed else command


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
    reports_prompts: bool = True
    """Whether each prompt has an event, whichever release registered the hooks."""
    names_subagents: bool = True
    """Whether a subagent's payloads differ from its parent's."""
    forgets_on_resume: bool = False
    """Whether a resumed session lacks some of what hooks have told it."""

    @property
    def arguments(self) -> tuple[str, ...]:
        """The arguments of the `lore-ls` command, which are the same for every event."""
        return ("hook", "--agent", self.name)

    def build_registration(self, command: str) -> dict[str, list[dict[str, object]]]:
        """Returns the entries, by event, that belong under `hooks` in the agent's settings."""
        entries: dict[str, list[dict[str, object]]] = {}
        for event in self.events:
            matcher = {"matcher": event.matcher} if event.matcher else {}
            timeout = event.timeout_seconds * self.timeout_units_per_second
            handler = {"type": "command", "command": event.format_command(command), self.timeout_key: timeout}
            entries[event.name] = [{**matcher, "hooks": [handler]} if self.is_grouped else {**matcher, **handler}]
        return entries

    def build_answer(self, event: str, text: str) -> dict[str, object]:
        if self.context_key:
            return {self.context_key: text}
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def build_send_back(self, text: str) -> dict[str, object]:
        """Returns the answer to a stop event that makes the agent go on, with this text as the reason."""
        return {"decision": self.stop_decision, "reason": text} if self.stop_decision else {"followup_message": text}


def _map_tools(read: str, edit: str, shell: str, delegate: str) -> dict[str, ToolAction]:
    names: dict[ToolAction, str] = {"read": read, "edit": edit, "shell": shell, "delegate": delegate}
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
# Codex joins a tool's namespace to its name.
_CODEX_WAITS = "wait_agent|collaborationwait_agent"
_CLAUDE_TOOLS = _map_tools("Read", f"{_CLAUDE_EDITS}|apply_patch", "Bash|PowerShell", f"Agent|Task|{_CODEX_WAITS}")
_CURSOR_TOOLS = _map_tools("Read", "Write|Delete", "Shell", "Task")
_GEMINI_TOOLS = _map_tools("read_file|read_many_files", "write_file|replace", "run_shell_command", "invoke_agent")
_COPILOT_EDITS = "create|edit|str_replace_editor|apply_patch"
_COPILOT_TOOLS = _map_tools("view", _COPILOT_EDITS, "bash|powershell", "task|read_agent")

# Cursor and Gemini cannot add context before a tool, so they get a file's notes after it.
_PROTOCOLS = (
    HookProtocol(
        "claude-code",
        _claude_events(
            f"Read|{_CLAUDE_EDITS}|Bash|PowerShell",
            f"{_CLAUDE_EDITS}|Bash|PowerShell|Agent|Task",
            # A command or subagent that ends with an error may have edited files first.
            HookEvent("PostToolUseFailure", "after-tool", "Bash|PowerShell|Agent|Task"),
        ),
        _CLAUDE_TOOLS,
    ),
    HookProtocol(
        "codex", _claude_events("^(apply_patch|Bash)$", f"^(apply_patch|Bash|{_CODEX_WAITS})$"), _CLAUDE_TOOLS
    ),
    HookProtocol(
        "cursor",
        (
            HookEvent("sessionStart", "start"),
            HookEvent("postToolUse", "after-tool", "|".join(_CURSOR_TOOLS)),
            HookEvent("postToolUseFailure", "after-tool", "Shell|Task"),
            HookEvent("preCompact", "compaction"),
            HookEvent("stop", "stop"),
            HookEvent("sessionEnd", "end"),
        ),
        _CURSOR_TOOLS,
        session_id_key="conversation_id",
        context_key="additional_context",
        stop_decision=None,
        is_grouped=False,
        reports_prompts=False,
    ),
    HookProtocol(
        "gemini",
        (
            # Headless, it joins this text to the first prompt, and leaves both out of a resumed session.
            HookEvent("SessionStart", "start", takes_text=False),
            HookEvent("BeforeAgent", "prompt"),
            # This marks where the work of a command or a subagent begins.
            HookEvent("BeforeTool", "before-tool", "^(run_shell_command|invoke_agent)$", takes_text=False),
            HookEvent("AfterTool", "after-tool", f"^({'|'.join(_GEMINI_TOOLS)})$"),
            # With the trigger `auto` it fires on every turn, whether or not anything is compressed.
            HookEvent("PreCompress", "compaction", "manual"),
            HookEvent("AfterAgent", "stop"),
            HookEvent("SessionEnd", "end"),
        ),
        _GEMINI_TOOLS,
        stop_decision="deny",
        timeout_units_per_second=1000,
        names_subagents=False,
    ),
    HookProtocol(
        "copilot",
        (
            HookEvent("sessionStart", "start", marker_key="source"),
            HookEvent("postToolUse", "after-tool", "|".join(_COPILOT_TOOLS), marker_key="toolResult"),
            HookEvent("preCompact", "compaction", marker_key="trigger"),
            HookEvent("agentStop", "stop", marker_key="stopReason"),
            HookEvent("sessionEnd", "end", marker_key="reason"),
            HookEvent("postToolUseFailure", "after-tool", "bash|powershell|task", marker_key="error"),
            HookEvent(
                "preToolUse",
                "before-tool",
                f"view|{_COPILOT_EDITS}|bash|powershell",
                marker_key="toolName",
                fails_closed=True,
            ),
            HookEvent("userPromptSubmitted", "prompt", marker_key="prompt"),
            HookEvent("subagentStart", "start", marker_key="agentName"),
        ),
        # It also runs the repository's Claude settings, and then gives its tools Claude's names.
        _COPILOT_TOOLS | _CLAUDE_TOOLS,
        session_id_key="sessionId",
        context_key="additionalContext",
        timeout_key="timeoutSec",
        is_grouped=False,
        reports_prompts=False,
        forgets_on_resume=True,
    ),
)

_BY_NAME = {protocol.name: protocol for protocol in _PROTOCOLS}
DEFAULT_PROTOCOL = _BY_NAME["claude-code"]
# An agent without a row has a plugin of ours, which speaks Claude Code's protocol.
PROTOCOLS: Mapping[str, HookProtocol] = {
    name: _BY_NAME.get(name) or replace(DEFAULT_PROTOCOL, name=name) for name in AGENTS
}
