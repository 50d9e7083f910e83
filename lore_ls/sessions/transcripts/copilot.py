"""Copilot CLI: `session-state/<id>/events.jsonl`, formerly `session-state/<id>.jsonl`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from lore_ls.sessions.transcripts.entries import (
    Fact,
    Malformed,
    RawRecord,
    Said,
    Skill,
    Stamp,
    ToolResult,
    ToolUse,
    TranscriptEntry,
    joined,
    mapping,
    moment,
    string,
)
from lore_ls.sessions.transcripts.records import small_text

# Early releases name their folder nowhere else.
_TRUSTED = re.compile(r"Folder (.+) has been added to trusted folders")


def recognises(record: RawRecord) -> bool:
    return record.get("type") in ("session.start", "user.message", "assistant.message") and "data" in record


def candidates(home: Path, checkouts: Sequence[Path]) -> Iterator[Path]:
    yield from home.glob("*/events.jsonl")
    yield from (path for path in home.glob("*.jsonl") if not (home / path.stem / "events.jsonl").exists())


def beside(path: Path, checkouts: Sequence[Path]) -> Iterator[Fact]:
    try:
        workspace = mapping(yaml.load(small_text(path.with_name("workspace.yaml")), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return
    yield Fact("cwd", string(workspace.get("cwd")))
    yield Fact("title", string(workspace.get("name") or workspace.get("summary")))


def entries(record: RawRecord) -> Iterator[TranscriptEntry]:
    kind, data = string(record.get("type")), mapping(record.get("data"))
    call = string(data.get("toolCallId"))
    yield Stamp(string(record.get("id")), moment(record.get("timestamp")))
    if kind in ("session.start", "session.resume", "session.context_changed"):
        context = mapping(data.get("context")) or data
        yield Fact("session_id", string(data.get("sessionId")))
        yield Fact("cwd", string(context.get("cwd")))
        yield Fact("branch", string(context.get("branch")))
    elif kind == "session.info" and (trusted := _TRUSTED.match(string(data.get("message")))):
        yield Fact("cwd", trusted[1])
    elif kind == "session.title_changed":
        yield Fact("name", string(data.get("title")))
    elif kind in ("user.message", "assistant.message"):
        if "content" not in data:
            yield Malformed()
        # A message with a source or a parent comes from a skill, a hook or a subagent.
        elif data.get("source") in (None, "user") and not (data.get("parentToolCallId") or record.get("agentId")):
            yield Said("user" if kind == "user.message" else "agent", joined(data["content"]))
    elif kind == "tool.execution_start":
        yield ToolUse(call, string(data.get("toolName")), data.get("arguments"))
    elif kind == "tool.execution_complete":
        yield ToolResult(call, joined(data.get("result") or data.get("error")), data.get("success") is not False)
    elif kind == "skill.invoked":
        yield Skill(string(data.get("name")))
