"""Parses any agent's payload into a `HookCall`, with the files that its tool, shell command or prompt names."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.frozen import frozen, replace
from lore_ls.hooks.commands import expand_glob, files_in_command, files_in_patch
from lore_ls.hooks.outputs import read_failure
from lore_ls.hooks.protocols import DEFAULT_PROTOCOL, PROTOCOLS, HookEvent, HookProtocol, ToolAction
from lore_ls.text.windows_paths import join_typed, to_native

Payload = Mapping[str, Any]

_FILE_KEYS = ("file_path", "notebook_path", "path", "filePath", "absolute_path", "target_file")
_PATTERN_KEYS = ("include", "paths")
_FOLDER_KEYS = ("workdir", "working_directory", "dir_path", "directory", "cwd")
_PATCH_KEYS = ("command", "input", "patch")
_REPLACEMENT_KEYS = (("old_string", "new_string"), ("old_str", "new_str"))
# A file that is attached to a prompt fires no tool event.
_ATTACHED = r'(?<!\S)@(?:"([^"\n]+)"|([^\s#]*[^\s#.,;:!?)]))'
_MAX_ATTACHED = 30
# When Copilot runs Claude Code's settings, it names its events as they do.
_COPILOT_NAMES = {"userpromptsubmit": "userpromptsubmitted"}
# Our own text comes back as a prompt when it sends an agent back or briefs a subagent. So does a background task's end.
_NOT_TYPED = r"(?s)<(lore-hook|task-notification)>.*?(?:</\1>|\Z)"


@frozen
class HookCall:
    protocol: HookProtocol
    event: HookEvent
    session_key: str
    """Identifies the session and the subagent in it, for their memory. Empty if the agent named no session."""
    folders: list[str]
    """The folders that the agent works in. These and `files` are absolute."""
    files: list[str]
    action: ToolAction | None = None
    replaced: tuple[str, str] | None = None
    """The old and the new text, for an edit that replaces one with the other."""
    prompt: str = ""
    source: str = ""
    """Why a session starts, such as `clear` or `compact`. For a prompt, `agent` if the user did not send it."""
    session_id: str = ""
    transcript: str = ""
    subagent: str = ""
    """Its id, or empty for the session's main agent."""
    command: str = ""
    failure: str = ""
    """The command's output, if it has failed or seems to have."""
    seconds: float = 0
    """How long the tool ran, if the agent says."""
    may_send_back: bool = False
    """Whether the agent is ending a turn by its own choice, and no stop hook has made it go on already."""

    @property
    def starts_turn(self) -> bool:
        """Whether the user has had the files until this call."""
        return self.event.phase in ("start", "prompt") and not self.subagent and self.source not in ("compact", "agent")

    @property
    def parent_key(self) -> str:
        """For a subagent, the `session_key` of the session's main agent."""
        return self.subagent and self.session_key.removesuffix(self.subagent)


def parse_payload(data: bytes) -> Payload:
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise LoreError(f"the hook's input ({len(data):,} bytes) is not a JSON object; only an agent should run it")
    return payload


def detect_protocol(payload: Payload, registered: HookProtocol) -> HookProtocol:
    """Returns the sender's protocol. Cursor and Copilot also run the hooks in Claude Code's settings."""
    if registered is not DEFAULT_PROTOCOL:
        return registered
    if "cursor_version" in payload:
        return PROTOCOLS["cursor"]
    is_copilot = "timestamp" in payload and ("transcript_path" not in payload or "trigger" in payload)
    return PROTOCOLS["copilot"] if is_copilot else registered


def parse_call(payload: Payload, protocol: HookProtocol) -> HookCall | None:
    """Returns the call, or None for an event or a tool that does not concern lore-ls."""
    name = _get_text(payload, "hook_event_name").lower()
    if protocol.name == "copilot":
        name = _COPILOT_NAMES.get(name, name)
    event = next(
        (one for one in protocol.events if (one.name.lower() == name if name else one.marker_key in payload)), None
    )
    if event is None:
        return None
    roots = [os.path.abspath(to_native(root)) for root in _get_texts(payload, "workspace_roots")]
    cwd = _get_text(payload, "cwd") or next(iter(roots), os.environ.get("CLAUDE_PROJECT_DIR", ""))
    cwd = os.path.abspath(to_native(cwd))
    named = os.environ.get("LORE_ROOT")
    folders = [os.path.abspath(os.path.expanduser(named))] if named else roots or [cwd]
    # Copilot gives a subagent a session id of its own.
    session = _get_text(payload, "parentAgentId", "parent_agent_id", protocol.session_id_key, "session_id")
    subagent = _get_text(payload, "agent_id", "agentId")
    if subagent and event.phase == "stop":
        event = replace(event, phase="subagent-stop")
    call = HookCall(protocol, event, session and f"{session}\n{subagent}", folders, [], subagent=subagent)
    if event.phase in ("before-tool", "after-tool"):
        action = protocol.tools.get(_get_text(payload, "tool_name", "toolName"))
        took = payload.get("duration_ms", payload.get("duration"))
        call = replace(call, seconds=took / 1000 if isinstance(took, int | float) else 0)
        if action is None:
            return None
        call = _add_tool_use(call, action, _tool_arguments(payload), cwd)
        has_run = call.command and event.phase == "after-tool"
        return replace(call, failure=read_failure(payload, call.command)) if has_run else call
    if event.phase == "prompt":
        prompt, untyped = re.subn(_NOT_TYPED, "", _get_text(payload, "prompt"))
        if untyped and not prompt.strip():
            return replace(call, source="agent")
        attached = [join_typed(cwd, "".join(found)) for found in re.findall(_ATTACHED, prompt)[:_MAX_ATTACHED]]
        return replace(call, prompt=prompt, files=list(filter(os.path.exists, attached)))
    transcript = _get_text(payload, "transcript_path", "transcriptPath")
    transcript = transcript and join_typed(cwd, transcript)
    # Cursor counts the follow-ups in place of a flag, and also reports a turn that was aborted.
    has_gone_on = payload.get("stop_hook_active") or payload.get("loop_count")
    call = replace(call, may_send_back=not has_gone_on and _get_text(payload, "status") not in ("aborted", "error"))
    return replace(call, source=_get_text(payload, "source"), session_id=session, transcript=transcript)


def _add_tool_use(call: HookCall, action: ToolAction, arguments: Payload, cwd: str) -> HookCall:
    if action == "delegate":
        return replace(call, action=action)
    if action == "shell":
        command = _get_text(arguments, "command", "cmd")
        files = files_in_command(command, join_typed(cwd, _get_text(arguments, *_FOLDER_KEYS)))
        call = replace(call, command=command)
    elif file := _get_text(arguments, *_FILE_KEYS):
        files = [join_typed(cwd, file)]
    else:
        patterns = [pattern for key in _PATTERN_KEYS for pattern in _get_texts(arguments, key)]
        files = files_in_patch(_get_text(arguments, *_PATCH_KEYS), cwd)
        files += [file for pattern in patterns for file in expand_glob(pattern, cwd)]
    pairs = ((_get_text(arguments, old), _get_text(arguments, new)) for old, new in _REPLACEMENT_KEYS)
    return replace(call, action=action, files=list(dict.fromkeys(files)), replaced=next(filter(all, pairs), None))


def _tool_arguments(payload: Payload) -> Payload:
    """Returns the tool's arguments. Copilot may send them as JSON text, and a patch as bare text."""
    arguments = payload.get("tool_input", payload.get("toolArgs"))
    if isinstance(arguments, str):
        with suppress(ValueError):
            arguments = json.loads(arguments)
    return arguments if isinstance(arguments, dict) else {"patch": arguments}


def _get_text(values: Payload, *keys: str) -> str:
    """Returns the first of the keys' values that is a non-empty string."""
    return next((value for key in keys if isinstance(value := values.get(key), str) and value), "")


def _get_texts(values: Payload, key: str) -> list[str]:
    items = values.get(key)
    return [item for item in items if isinstance(item, str) and item] if isinstance(items, list) else []
