"""What an agent sent, in one shape."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.frozen import frozen, replace
from lore_ls.hooks import shell
from lore_ls.hooks.agents import AGENTS, DEFAULT_AGENT, Action, Agent, Event

Payload = Mapping[str, Any]

_FILE_KEYS = ("file_path", "notebook_path", "path", "filePath", "absolute_path", "target_file")
_PATTERN_KEYS = ("include", "paths")
_FOLDER_KEYS = ("workdir", "working_directory", "dir_path", "directory", "cwd")
_PATCH_KEYS = ("command", "input", "patch")
_REPLACEMENT_KEYS = (("old_string", "new_string"), ("old_str", "new_str"))
# A file that is attached to a prompt fires no tool event.
_ATTACHED = r'(?<!\S)@(?:"([^"\n]+)"|([^\s#]*[^\s#.,;:!?)]))'
_MAX_ATTACHED = 30


@frozen
class Call:
    agent: Agent
    event: Event
    listener: str
    """The session and the subagent in it. Empty if the agent named none."""
    folders: list[str]
    """Where the agent works. Like `files`, absolute."""
    files: list[str]
    action: Action | None = None
    replaced: tuple[str, str] | None = None
    """The old and the new text, for an edit that replaces one with the other."""
    prompt: str = ""
    source: str = ""
    """Why a session starts."""
    session_id: str = ""
    transcript: str = ""


def load(data: bytes) -> Payload:
    try:
        payload = json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise LoreError(f"the hook's input ({len(data):,} bytes) is not a JSON object; only an agent should run it")
    return payload


def sender(payload: Payload, registered: Agent) -> Agent:
    """Cursor and Copilot also run the hooks in Claude Code's settings, and take no context before a tool."""
    if registered is not DEFAULT_AGENT:
        return registered
    if "cursor_version" in payload:
        return AGENTS["cursor"]
    is_copilot = "timestamp" in payload and ("transcript_path" not in payload or "trigger" in payload)
    return AGENTS["copilot"] if is_copilot else registered


def understood(payload: Payload, agent: Agent) -> Call | None:
    """None for an event or a tool that does not concern lore-ls."""
    name = _text(payload, "hook_event_name").lower()
    event = next((one for one in agent.events if (one.name.lower() == name if name else one.sign in payload)), None)
    if event is None:
        return None
    roots = [_from_cursor(root) for root in _texts(payload, "workspace_roots")]
    cwd = os.path.abspath(_text(payload, "cwd") or next(iter(roots), os.environ.get("CLAUDE_PROJECT_DIR", "")))
    named = os.environ.get("LORE_ROOT")
    folders = [os.path.abspath(os.path.expanduser(named))] if named else roots or [cwd]
    session = _text(payload, agent.session_key, "session_id")
    call = Call(agent, event, session and f"{session}\n{_text(payload, 'agent_id')}", folders, [])
    if event.occasion in ("before-tool", "after-tool"):
        action = agent.tools.get(_text(payload, "tool_name", "toolName"))
        return action and _with_tool(call, action, _arguments(payload), cwd)
    if event.occasion == "prompt":
        prompt = _text(payload, "prompt")
        attached = [os.path.join(cwd, "".join(found)) for found in re.findall(_ATTACHED, prompt)[:_MAX_ATTACHED]]
        return replace(call, prompt=prompt, files=list(filter(os.path.exists, attached)))
    transcript = _text(payload, "transcript_path", "transcriptPath")
    transcript = transcript and os.path.join(cwd, os.path.expanduser(transcript))
    return replace(call, source=_text(payload, "source"), session_id=session, transcript=transcript)


def _with_tool(call: Call, action: Action, arguments: Payload, cwd: str) -> Call:
    if action == "shell":
        command = _text(arguments, "command", "cmd")
        files = shell.named_files(command, os.path.join(cwd, _text(arguments, *_FOLDER_KEYS)))
    elif file := _text(arguments, *_FILE_KEYS):
        files = [os.path.join(cwd, os.path.expanduser(file))]
    else:
        patterns = [pattern for key in _PATTERN_KEYS for pattern in _texts(arguments, key)]
        files = shell.patched_files(_text(arguments, *_PATCH_KEYS), cwd)
        files += [file for pattern in patterns for file in shell.matching_files(pattern, cwd)]
    pairs = ((_text(arguments, old), _text(arguments, new)) for old, new in _REPLACEMENT_KEYS)
    return replace(call, action=action, files=list(dict.fromkeys(files)), replaced=next(filter(all, pairs), None))


def _arguments(payload: Payload) -> Payload:
    """Copilot may send them as JSON text, and a patch as it is."""
    arguments = payload.get("tool_input", payload.get("toolArgs"))
    if isinstance(arguments, str):
        with suppress(ValueError):
            arguments = json.loads(arguments)
    return arguments if isinstance(arguments, dict) else {"patch": arguments}


def _text(values: Payload, *keys: str) -> str:
    """The first of the keys' values that is text."""
    return next((value for key in keys if isinstance(value := values.get(key), str) and value), "")


def _texts(values: Payload, key: str) -> list[str]:
    items = values.get(key)
    return [item for item in items if isinstance(item, str) and item] if isinstance(items, list) else []


def _from_cursor(root: str) -> str:
    """On Windows it spells a root `/c:/work`."""
    return os.path.abspath(root[1:] if re.match(r"/[A-Za-z]:/", root) else root)
