"""Describes a tool call: its text, files and edits, the skill that it loaded, and whether it was a call to lore-ls."""

import json
import ntpath
import posixpath
import re
from dataclasses import dataclass, replace
from itertools import islice

from lore_ls.sessions.transcripts.cleanup import clean, cut_unscrubbed
from lore_ls.sessions.transcripts.edits import PATH_KEYS, extract_edits, first_string
from lore_ls.sessions.transcripts.entries import RawRecord, ToolUse, as_dict, as_str, extract_texts
from lore_ls.sessions.transcripts.model import FileEdit

_CALL_CHARACTERS = 2000
_PATH_CHARACTERS = 1000
_MAX_EDITS = 200
_COMMAND_KEYS = ("command", "cmd", "input", "patch", "patchText")

# Agents put the server's name before a tool's, each with its own separator.
_OUR_TOOL = re.compile(r"(?:^|[_.:/-])lore_[a-z]|^(?:mcp_+|user-)?(?:plugin_[\w-]{1,40}_)?lore(?:[-_]ls)?[_.:/-]")
_OUR_COMMAND = re.compile(
    r"""(?:^|[;&|(`]|\b(?:then|do|cmd"?:|-l?c) ["']?)[ \t]{0,20}+"""
    r"(?:(?:\w{1,40}=\S{0,200}+|uvx|uv|tool|pipx|poetry|run|env|sudo|time|timeout|exec|xargs|\d+s?"
    r"|--from \S{1,200}+|-\S{1,200}+) ){0,8}"
    r"""(?:["']?(?:[^\s;&|(`]{0,200}[/\\])?lore-ls(?:\.exe|@[\w.]+)?["']?"""
    r"""|\S{0,200}python[\d.]* -m lore_ls)(?![^\s;|)`])"""
    r"|\btools\.\w{0,60}lore_",
    re.MULTILINE,
)
BESIDE_OURS = " [… and a call to lore-ls …]"
"""Ends the text of a command of which only the commits and pull requests are kept."""
MAKES_ARTIFACT = re.compile(r"\bgit\b[^\n|;&]{0,100}\bcommit\b|\bgh pr create\b|\bglab mr create\b")
MADE_COMMIT = re.compile(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.{1,200})", re.MULTILINE)
"""Finds the id and the subject in what `git commit` prints."""
_ARTIFACT_LINE = re.compile(r"^(?:\[[^\]\n]{1,200} [0-9a-f]{7,40}\] .*|https://\S{1,200}/\d+$)", re.MULTILINE)
_OUR_FILE = re.compile(r"\.lore[/\\](?:notes|local|knowledge|claims)\b")
_SKILL_TOOLS = ("skill", "activate_skill")
_SKILL_FILE = re.compile(r"skills[/\\](?:\.system[/\\])?([\w.:-]{1,80})[/\\]SKILL\.md")
_READ_COMMAND = re.compile(r"(?:^|[\"' ])(?:cat|sed -n|head|Get-Content) ")
_READ_TOOLS = ("read", "read_file", "readfile", "view")


@dataclass(frozen=True)
class CallDetails:
    tool: str
    text: str
    files: tuple[str, ...]
    edits: tuple[FileEdit, ...]
    skill: str
    # A call to lore-ls returns what lore-ls stored, which must not be learned again.
    is_ours: bool


def describe_call(call: ToolUse, cwd: str) -> CallDetails:
    arguments = _parse_arguments(call.input)
    command = " ".join(extract_texts(next(filter(None, map(arguments.get, _COMMAND_KEYS)), "")))
    folder = _make_absolute(first_string(arguments, ("workdir", "working_directory")), cwd) or cwd
    edits = tuple(
        replace(edit, path=_make_absolute(edit.path, folder), moved_from=_make_absolute(edit.moved_from, folder))
        for edit in islice(extract_edits(call.tool, arguments, command), _MAX_EDITS)
    )
    path = _make_absolute(first_string(arguments, PATH_KEYS), folder)
    files = tuple(dict.fromkeys(filter(None, [path, *(edit.path for edit in edits)])))
    text = "\n".join(files) if edits else command or _format_arguments(arguments)
    is_ours = not edits and _is_ours(call.tool, arguments, command, path)
    if is_ours and (makers := MAKES_ARTIFACT.findall(command)):
        text, is_ours = "; ".join(makers) + BESIDE_OURS, False
    return CallDetails(
        tool=clean(call.tool, 100),
        text=clean(cut_unscrubbed(text, 8 * _CALL_CHARACTERS), _CALL_CHARACTERS),
        files=files,
        edits=edits,
        skill="" if edits else clean(_find_skill(call.tool.lower(), arguments, command, path), 100),
        is_ours=is_ours,
    )


def keep_artifacts(output: str) -> str:
    """Returns the lines that report a commit or a pull request. The others may be what lore-ls printed."""
    return "\n".join(_ARTIFACT_LINE.findall(output))


def _parse_arguments(given: object) -> RawRecord:
    if not isinstance(given, str):
        return as_dict(given)
    try:
        return as_dict(json.loads(given, strict=False)) or {"input": given}
    except (ValueError, RecursionError):
        return {"input": given}


def _format_arguments(arguments: RawRecord) -> str:
    try:
        return json.dumps(arguments, ensure_ascii=False) if arguments else ""
    except RecursionError:
        return ""


def _make_absolute(path: str, folder: str) -> str:
    """Makes a path absolute by the rules of the system that the agent ran on, which need not be this one."""
    if not path:
        return ""
    rules = ntpath if re.match(r"[A-Za-z]:[\\/]|\\\\", folder or path) else posixpath
    return clean(rules.normpath(rules.join(folder, path)), _PATH_CHARACTERS)


def _find_skill(tool: str, arguments: RawRecord, command: str, path: str) -> str:
    if tool in _SKILL_TOOLS:
        return first_string(arguments, ("skill", "name", "command"))
    # Codex and Cursor load a skill by reading its file.
    found = _SKILL_FILE.search(path if tool in _READ_TOOLS else command if _READ_COMMAND.search(command) else "")
    return found[1] if found else ""


def _is_ours(tool: str, arguments: RawRecord, command: str, path: str) -> bool:
    # Cursor calls every MCP tool through one of its own.
    inner = f"{as_str(arguments.get('server'))}/{first_string(arguments, ('toolName', 'tool_name'))}"
    if _OUR_TOOL.search(tool) or _OUR_TOOL.search(inner) or _OUR_FILE.search(path):
        return True
    if _OUR_FILE.search(command) and _READ_COMMAND.search(command):
        return True
    return "lore" in command and bool(_OUR_COMMAND.search(command))
