"""Copilot CLI: `session-state/<id>/events.jsonl`, formerly `session-state/<id>.jsonl`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from lore_ls.sessions.transcripts.entries import (
    Fact,
    Header,
    HookReason,
    Malformed,
    Message,
    RawRecord,
    Skill,
    ToolResult,
    ToolUse,
    TranscriptEntry,
    as_dict,
    as_str,
    join_texts,
    parse_time,
)
from lore_ls.sessions.transcripts.json_records import read_small_text

# Early releases name their folder nowhere else.
_TRUSTED = re.compile(r"Folder (.+) has been added to trusted folders")


def is_own_record(record: RawRecord) -> bool:
    return record.get("type") in ("session.start", "user.message", "assistant.message") and "data" in record


def find_candidates(home: Path, checkouts: Sequence[Path]) -> Iterator[Path]:
    yield from home.glob("*/events.jsonl")
    yield from (path for path in home.glob("*.jsonl") if not (home / path.stem / "events.jsonl").exists())


def read_side_files(path: Path, checkouts: Sequence[Path]) -> Iterator[Fact]:
    try:
        workspace = as_dict(yaml.load(read_small_text(path.with_name("workspace.yaml")), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return
    yield Fact("cwd", as_str(workspace.get("cwd")))
    yield Fact("title", as_str(workspace.get("name") or workspace.get("summary")))


def parse_entries(record: RawRecord) -> Iterator[TranscriptEntry]:
    kind, data = as_str(record.get("type")), as_dict(record.get("data"))
    call = as_str(data.get("toolCallId"))
    yield Header(as_str(record.get("id")), parse_time(record.get("timestamp")))
    if kind in ("session.start", "session.resume", "session.context_changed"):
        context = as_dict(data.get("context")) or data
        yield Fact("session_id", as_str(data.get("sessionId")))
        yield Fact("cwd", as_str(context.get("cwd")))
        yield Fact("branch", as_str(context.get("branch")))
        yield Fact("commit", as_str(context.get("headCommit")))
    elif kind == "session.info" and (trusted := _TRUSTED.match(as_str(data.get("message")))):
        yield Fact("cwd", trusted[1])
    elif kind == "session.title_changed":
        yield Fact("name", as_str(data.get("title")))
    elif kind in ("user.message", "assistant.message"):
        if "content" not in data:
            yield Malformed()
        # A message with a source or a parent comes from a skill, a hook or a subagent.
        elif data.get("source") in (None, "user") and not (data.get("parentToolCallId") or record.get("agentId")):
            yield Message("user" if kind == "user.message" else "agent", join_texts(data["content"]))
    elif kind == "hook.end" and (output := as_dict(data.get("output"))).get("decision") == "block":
        yield HookReason(as_str(output.get("reason")))
    elif kind == "tool.execution_start":
        yield ToolUse(call, as_str(data.get("toolName")), data.get("arguments"))
    elif kind == "tool.execution_complete":
        yield ToolResult(call, join_texts(data.get("result") or data.get("error")), data.get("success") is not False)
    elif kind == "skill.invoked":
        yield Skill(as_str(data.get("name")))
