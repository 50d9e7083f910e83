"""Codex: `sessions/<year>/<month>/<day>/rollout-*.jsonl`, perhaps compressed or archived since."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lore_ls.sessions.transcripts.entries import (
    Fact,
    Header,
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
        yield Fact("subagent", "yes" if "subagent" in as_dict(payload.get("source")) else "")
    elif kind == "turn_context":
        yield Fact("cwd", as_str(payload.get("cwd")))
    elif kind == "response_item":
        yield from _parse_item(payload)
    elif kind == "event_msg":
        # The other events repeat the response items.
        if payload.get("type") == "thread_name_updated":
            yield Fact("name", as_str(payload.get("thread_name")))
        elif payload.get("type") == "thread_rolled_back" and isinstance(payload.get("num_turns"), int):
            yield Rewind(turns=payload["num_turns"])


def _parse_item(item: RawRecord) -> Iterator[TranscriptEntry]:
    kind, call = as_str(item.get("type")), as_str(item.get("call_id"))
    if kind == "message":
        yield from _parse_message(item)
    elif kind in ("function_call", "custom_tool_call"):
        name = "__".join(filter(None, [as_str(item.get("namespace")).rstrip("_"), as_str(item.get("name"))]))
        yield ToolUse(call, name, item.get("arguments", item.get("input")))
    elif kind == "local_shell_call":
        yield ToolUse(call, "shell", item.get("action"))
    elif kind in ("function_call_output", "custom_tool_call_output"):
        yield _parse_result(call, join_texts(item.get("output")))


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
