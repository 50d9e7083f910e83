"""Codex: `sessions/<year>/<month>/<day>/rollout-*.jsonl`, perhaps compressed or archived since."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from lore_ls.sessions.transcripts.entries import (
    Fact,
    Header,
    InnerCall,
    Malformed,
    Message,
    RawRecord,
    Rewind,
    Skill,
    ToolResult,
    ToolUse,
    TranscriptEntry,
    as_dict,
    as_str,
    extract_tag,
    extract_texts,
    join_texts,
    parse_time,
)

# The editor extension puts the open files before this.
_REQUEST = "## My request for Codex:"
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)", re.MULTILINE)
_FAILURE = re.compile(
    r"apply_patch[^\n]{0,40} (?:failed|error)|(?:patch|exec command) rejected|aborted|Script (?:failed|error)"
    r"|(?:failed|invalid|error|execution error|unsupported)\b",
    re.IGNORECASE,
)
_HEADER_CHARACTERS = 300
# In code mode the model calls its tools from JavaScript: the first runs a script, and the second waits for it.
_SCRIPT_TOOLS = ("exec", "wait")
_SHELL_FLAG = re.compile(r"-l?c|-command|/c", re.IGNORECASE)
_FILE_URL = re.compile(r"file://(?:/(?=[A-Za-z]:))?")


def is_own_record(record: RawRecord) -> bool:
    return record.get("type") in ("session_meta", "response_item", "turn_context", "event_msg") and "payload" in record


def find_candidates(home: Path, checkouts: Sequence[Path]) -> Iterator[Path]:
    for path in home.rglob("rollout-*.jsonl*"):
        if path.suffix == ".jsonl" or (path.suffix == ".zst" and not path.with_suffix("").exists()):
            yield path


def parse_entries(record: RawRecord) -> Iterator[TranscriptEntry]:
    kind, payload = as_str(record.get("type")), as_dict(record.get("payload"))
    yield Header("", parse_time(record.get("timestamp")))
    if kind == "session_meta":
        yield Fact("session_id", as_str(payload.get("id")))
        yield Fact("cwd", as_str(payload.get("cwd")))
        yield Fact("branch", as_str(as_dict(payload.get("git")).get("branch")))
        yield Fact("commit", as_str(as_dict(payload.get("git")).get("commit_hash")))
        yield Fact("parent", as_str(payload.get("forked_from_id")))
        yield Fact("subagent", "yes" if "subagent" in as_dict(payload.get("source")) else "")
    elif kind == "turn_context":
        yield Fact("cwd", as_str(payload.get("cwd")))
    elif kind == "response_item":
        yield from _parse_item(payload)
    elif kind == "event_msg":
        # The other events repeat the response items.
        if payload.get("type") == "item_completed":
            yield from _parse_completed(as_dict(payload.get("item")))
        elif payload.get("type") == "thread_name_updated":
            yield Fact("name", as_str(payload.get("thread_name")))
        elif payload.get("type") == "thread_rolled_back" and isinstance(payload.get("num_turns"), int):
            yield Rewind(turns=payload["num_turns"])


def _parse_item(item: RawRecord) -> Iterator[TranscriptEntry]:
    kind, call = as_str(item.get("type")), as_str(item.get("call_id"))
    if kind == "message":
        yield from _parse_message(item)
    elif kind in ("function_call", "custom_tool_call"):
        name = "__".join(filter(None, [as_str(item.get("namespace")).rstrip("_"), as_str(item.get("name"))]))
        is_script = name.removeprefix("functions__") in _SCRIPT_TOOLS
        yield ToolUse(call, name, item.get("arguments", item.get("input")), is_script=is_script)
    elif kind == "local_shell_call":
        yield ToolUse(call, "shell", item.get("action"))
    elif kind in ("function_call_output", "custom_tool_call_output"):
        yield _parse_result(call, join_texts(item.get("output")))


def _parse_completed(item: RawRecord) -> Iterator[TranscriptEntry]:
    """Parses what Codex itself did. Earlier releases record few of these, and no message among them."""
    id, kind = as_str(item.get("id")), item.get("type")
    if kind == "CommandExecution" and item.get("source") != "user_shell":
        words, folder = extract_texts(item.get("command")), as_str(item.get("cwd"))
        command = words[-1] if words[2:] and _SHELL_FLAG.fullmatch(words[-2]) else " ".join(words)
        folder = unquote(folder[url.end() :]) if (url := _FILE_URL.match(folder)) else folder
        use, output = ToolUse(id, "exec_command", {"cmd": command, "workdir": folder}), item.get("aggregated_output")
    elif kind == "FileChange":
        use = ToolUse(id, "apply_patch", {"patch": _format_patch(as_dict(item.get("changes")))})
        output = item.get("stdout") or item.get("stderr")
    elif kind == "McpToolCall":
        use = ToolUse(id, f"mcp__{as_str(item.get('server'))}__{as_str(item.get('tool'))}", item.get("arguments"))
        output = item.get("result") or item.get("error")
    else:
        yield Fact("inner_calls", "yes" if kind == "UserMessage" else "")
        return
    has_failed = item.get("exit_code") or as_dict(output).get("isError")
    yield Fact("inner_calls", "yes")
    yield InnerCall(use, ToolResult(id, join_texts(output), item.get("status") == "completed" and not has_failed))


def _format_patch(changes: RawRecord) -> str:
    """Writes file changes as the patch that would make them. Their order in the record means nothing."""
    rows = ["*** Begin Patch"]
    for path, change in sorted((path, as_dict(change)) for path, change in changes.items()):
        if change.get("type") == "add":
            lines = as_str(change.get("content")).removesuffix("\n").split("\n")
            rows += [f"*** Add File: {path}", *(f"+{line}" for line in lines)]
        elif change.get("type") == "delete":
            rows.append(f"*** Delete File: {path}")
        else:
            _, start, hunks = as_str(change.get("unified_diff")).partition("@@")
            rows.append(f"*** Update File: {path}")
            rows += [f"*** Move to: {target}"] if (target := as_str(change.get("move_path"))) else []
            rows += [line for line in (start + hunks).split("\n") if line.startswith(("@", " ", "+", "-"))]
    return "\n".join([*rows, "*** End Patch"])


def _parse_message(item: RawRecord) -> Iterator[TranscriptEntry]:
    if not isinstance(item.get("content"), str | list):
        yield Malformed()
    for text in extract_texts(item.get("content")):
        if item.get("role") == "assistant":
            yield Message("agent", text)
        elif item.get("role") != "user" or re.fullmatch(r"</?image[^<>]*>", text):
            continue
        elif text.startswith("<skill>"):
            yield Skill(extract_tag(text, "name"))
        else:
            yield Message("user", text.rpartition(_REQUEST)[2] if text.lstrip().startswith("# ") else text)


def _parse_result(call: str, output: str) -> ToolResult:
    """Parses a tool's output. It has no flag for failure: each of Codex's tools reports that in its own way."""
    try:
        wrapped = as_dict(json.loads(output)) if output.startswith('{"output"') else {}
    except (ValueError, RecursionError):
        wrapped = {}
    if "metadata" in wrapped:
        return ToolResult(call, as_str(wrapped["output"]), not as_dict(wrapped["metadata"]).get("exit_code"))
    code = _EXIT_CODE.search(output[:_HEADER_CHARACTERS])
    return ToolResult(call, output, code[1] == "0" if code else not _FAILURE.match(output))
