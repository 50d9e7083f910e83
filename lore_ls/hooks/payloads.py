"""Parses any agent's payload into a `HookCall`, with the files that its tool, shell command or prompt names."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any, Literal

from lore_ls.errors import LoreError
from lore_ls.frozen import frozen, replace
from lore_ls.hooks.protocols import DEFAULT_PROTOCOL, PROTOCOLS, HookEvent, HookProtocol, ToolAction

Payload = Mapping[str, Any]

_FILE_KEYS = ("file_path", "notebook_path", "path", "filePath", "absolute_path", "target_file")
_PATTERN_KEYS = ("include", "paths")
_FOLDER_KEYS = ("workdir", "working_directory", "dir_path", "directory", "cwd")
_PATCH_KEYS = ("command", "input", "patch")
_REPLACEMENT_KEYS = (("old_string", "new_string"), ("old_str", "new_str"))
# A file that is attached to a prompt fires no tool event.
_ATTACHED = r'(?<!\S)@(?:"([^"\n]+)"|([^\s#]*[^\s#.,;:!?)]))'
_MAX_ATTACHED = 30

_READERS = frozenset(
    {"cat", "head", "tail", "sed", "nl", "tac", "less", "more", "bat", "awk", "tee", "get-content", "gc", "type"}
)
_HARMLESS = (_READERS - {"sed", "awk", "tee"}) | {"cd", "ls", "pwd", "echo", "grep", "rg", "wc", "diff", "true"}
_GIT_CHECKS_OUT = {
    "checkout",
    "switch",
    "restore",
    "reset",
    "stash",
    "pull",
    "merge",
    "rebase",
    "cherry-pick",
    "revert",
}
_GIT_WRITES = {"apply", "am", "mv"}
_SHELLS = frozenset({"bash", "sh", "zsh", "pwsh", "powershell"})
_OPERATORS = "();<>|&\n"
# To save start-up time, only a call that needs them compiles these, or imports `glob` and `shlex`.
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$"
_HEREDOC = r"""(?m)<<-?[ ]*['"]?(\w+)['"]?(.*\n)(?s:.*?)(?:^\t*\1$|\Z)"""
# shlex reads a character at a time, and a longer command is a script.
_MAX_COMMAND_CHARACTERS = 20_000
# A command that reads more files than this is a survey, and their notes would not fit anyway.
_MAX_MATCHES = 30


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
    """Why a session starts, such as `clear` or `compact`."""
    session_id: str = ""
    transcript: str = ""
    subagent: str = ""
    """Its id, or empty for the session's main agent."""
    command: str = ""
    seconds: float = 0
    """How long the tool ran, if the agent says."""
    may_send_back: bool = False
    """Whether the agent is ending a turn by its own choice, and no stop hook has made it go on already."""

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
    """Returns the sender's protocol.

    Cursor and Copilot also run the hooks in Claude Code's settings, and take no context before a tool.
    """
    if registered is not DEFAULT_PROTOCOL:
        return registered
    if "cursor_version" in payload:
        return PROTOCOLS["cursor"]
    is_copilot = "timestamp" in payload and ("transcript_path" not in payload or "trigger" in payload)
    return PROTOCOLS["copilot"] if is_copilot else registered


def parse_call(payload: Payload, protocol: HookProtocol) -> HookCall | None:
    """Returns the call, or None for an event or a tool that does not concern lore-ls."""
    name = _get_text(payload, "hook_event_name").lower()
    event = next(
        (one for one in protocol.events if (one.name.lower() == name if name else one.marker_key in payload)), None
    )
    if event is None:
        return None
    roots = [_normalise_root(root) for root in _get_texts(payload, "workspace_roots")]
    cwd = os.path.abspath(_get_text(payload, "cwd") or next(iter(roots), os.environ.get("CLAUDE_PROJECT_DIR", "")))
    named = os.environ.get("LORE_ROOT")
    folders = [os.path.abspath(os.path.expanduser(named))] if named else roots or [cwd]
    session = _get_text(payload, protocol.session_id_key, "session_id")
    subagent = _get_text(payload, "agent_id")
    call = HookCall(protocol, event, session and f"{session}\n{subagent}", folders, [], subagent=subagent)
    if event.phase in ("before-tool", "after-tool"):
        action = protocol.tools.get(_get_text(payload, "tool_name", "toolName"))
        took = payload.get("duration_ms", payload.get("duration"))
        call = replace(call, seconds=took / 1000 if isinstance(took, int | float) else 0)
        return action and _add_tool_use(call, action, _tool_arguments(payload), cwd)
    if event.phase == "prompt":
        prompt = _get_text(payload, "prompt")
        attached = [os.path.join(cwd, "".join(found)) for found in re.findall(_ATTACHED, prompt)[:_MAX_ATTACHED]]
        return replace(call, prompt=prompt, files=list(filter(os.path.exists, attached)))
    transcript = _get_text(payload, "transcript_path", "transcriptPath")
    transcript = transcript and os.path.join(cwd, os.path.expanduser(transcript))
    # Cursor counts the follow-ups in place of a flag, and also reports a turn that was aborted.
    has_gone_on = payload.get("stop_hook_active") or payload.get("loop_count")
    call = replace(call, may_send_back=not has_gone_on and _get_text(payload, "status") not in ("aborted", "error"))
    return replace(call, source=_get_text(payload, "source"), session_id=session, transcript=transcript)


def files_in_command(command: str, folder: str) -> list[str]:
    """Returns the files that a shell command prints, edits with `sed`, patches or redirects into.

    Nothing is run, so only plain commands are understood.
    """
    files = []
    for words in _split_commands(command):
        program = os.path.basename(words[0]).lower().removesuffix(".exe")
        if program == "cd" and words[1:]:
            folder = os.path.join(folder, os.path.expanduser(words[-1]))
        elif program in _SHELLS and words[2:] and re.fullmatch(r"-\w*c|-command", words[-2].lower()):
            files += files_in_command(words[-1], folder)
        elif program == "apply_patch":
            files += _files_in_patch(command, folder)
        elif program in _READERS:
            files += [file for word in words[1:] if word[:1] != "-" for file in _expand_glob(word, folder)]
        files += [os.path.join(folder, target) for word, target in pairwise(words) if _is_file_redirect(word, target)]
    return files


def classify_command(command: str) -> Literal["reads", "checks-out", "writes"]:
    """Says whether a command plainly changes no file, or only has git put code in place. Any other may write."""
    commands, verbs = list(_split_commands(command)), set()
    for words in commands:
        program = os.path.basename(words[0]).lower().removesuffix(".exe")
        if program == "git":
            # The verb is the first word that is neither an option nor the value of one.
            verbs.add(next((word for last, word in pairwise(words) if word[:1] != "-" and last.lower() != "-c"), ""))
        is_harmless = program in _HARMLESS or program == "git" or (program == "sed" and words[1:2] == ["-n"])
        if not is_harmless or any(_is_file_redirect(*pair) for pair in pairwise(words)):
            return "writes"
    if not commands or verbs & _GIT_WRITES:
        return "writes"
    return "checks-out" if verbs & _GIT_CHECKS_OUT else "reads"


def _add_tool_use(call: HookCall, action: ToolAction, arguments: Payload, cwd: str) -> HookCall:
    if action == "shell":
        command = _get_text(arguments, "command", "cmd")
        files = files_in_command(command, os.path.join(cwd, _get_text(arguments, *_FOLDER_KEYS)))
        call = replace(call, command=command)
    elif file := _get_text(arguments, *_FILE_KEYS):
        files = [os.path.join(cwd, os.path.expanduser(file))]
    else:
        patterns = [pattern for key in _PATTERN_KEYS for pattern in _get_texts(arguments, key)]
        files = _files_in_patch(_get_text(arguments, *_PATCH_KEYS), cwd)
        files += [file for pattern in patterns for file in _expand_glob(pattern, cwd)]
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


def _normalise_root(root: str) -> str:
    """Makes a workspace root absolute. On Windows, Cursor writes one as `/c:/work`."""
    return os.path.abspath(root[1:] if re.match(r"/[A-Za-z]:/", root) else root)


def _files_in_patch(patch: str, folder: str) -> list[str]:
    return [os.path.join(folder, name.strip()) for name in re.findall(_PATCHED, patch)]


def _expand_glob(pattern: str, folder: str) -> list[str]:
    with suppress(OSError, ValueError):
        if os.path.isfile(file := os.path.join(folder, os.path.expanduser(pattern))):
            return [file]
        import glob

        found = islice(glob.iglob(pattern, root_dir=folder), _MAX_MATCHES)
        return sorted(filter(os.path.isfile, (os.path.join(folder, name) for name in found)))
    return []


def _is_file_redirect(operator: str, target: str) -> bool:
    return operator in (">", ">>") and "$" not in target and not target.startswith(("/dev/", "~"))


def _split_commands(text: str) -> Iterator[list[str]]:
    """Yields the words of each simple command, up to the first quote that is not closed."""
    import shlex

    text = re.sub(_HEREDOC, r"\2", text)[:_MAX_COMMAND_CHARACTERS].replace("\\\n", " ")
    lexer = shlex.shlex(re.sub(r"(?m)^[ \t]*#.*", "", text), posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    if os.name == "nt":
        lexer.escape = ""
    words: list[str] = []
    with suppress(ValueError):
        for word in lexer:
            if word and not word.strip(_OPERATORS) and not {"<", ">"} & set(word):
                yield from filter(None, [words])
                words = []
            elif words or not re.match(r"\w+=", word):
                words.append(word)
    yield from filter(None, [words])
