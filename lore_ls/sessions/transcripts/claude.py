"""Claude Code: `projects/<slug of the folder>/<session id>.jsonl`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lore_ls.sessions.transcripts.entries import (
    Fact,
    Header,
    Link,
    Malformed,
    Message,
    RawRecord,
    Skill,
    ToolResult,
    ToolUse,
    TranscriptEntry,
    as_dict,
    as_list,
    as_str,
    extract_tag,
    extract_texts,
    join_texts,
    parse_time,
    slugify,
)

# Claude Code cuts a slug at 200 characters, before runs of dashes are collapsed as ours are.
_SLUG_CHARACTERS = 100
_TITLES = {"summary": "summary", "ai-title": "aiTitle"}
_BUILT_IN_COMMANDS = {
    *("add-dir", "agents", "clear", "compact", "config", "context", "copy", "cost", "doctor", "effort", "exit"),
    *("export", "fast", "help", "hooks", "ide", "login", "logout", "mcp", "memory", "model", "permissions", "plan"),
    *("plugin", "quit", "rename", "resume", "rewind", "skills", "status", "tasks", "theme", "usage", "vim"),
}
_NAMED_TRANSCRIPT = re.compile(r"read the full transcript at: [^\n]{0,1000}[/\\]([\w-]+)\.jsonl")
_REFUSAL, _REASON = "The user doesn't want to proceed", "the user said:\n"


def is_own_record(record: RawRecord) -> bool:
    return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)


def find_candidates(home: Path, checkouts: Sequence[Path]) -> Iterator[Path]:
    starts = tuple(slugify(checkout)[:_SLUG_CHARACTERS] for checkout in checkouts)
    for project in [home, *home.glob("*/")]:
        if project == home or slugify(project.name).startswith(starts):
            yield from (path for path in project.glob("*.jsonl") if not path.name.startswith("agent-"))


def parse_entries(record: RawRecord) -> Iterator[TranscriptEntry]:
    kind = as_str(record.get("type"))
    yield Header(as_str(record.get("uuid")), parse_time(record.get("timestamp")))
    yield Fact("session_id", as_str(record.get("sessionId")))
    yield Fact("cwd", as_str(record.get("cwd")))
    yield Fact("branch", as_str(record.get("gitBranch")))
    yield from _parse_lineage(record)
    if kind in ("user", "assistant"):
        yield from _parse_message(record)
    elif kind in _TITLES:
        # Claude Code also writes summaries of other conversations into a transcript.
        yield Fact("title", as_str(record.get(_TITLES[kind])), about=as_str(record.get("leafUuid")))
    elif kind == "custom-title":
        yield Fact("name", as_str(record.get("customTitle")))
    elif kind == "attachment":
        attachment = as_dict(record.get("attachment"))
        # What the user types while the agent works is recorded only here.
        if attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt":
            yield from (Message("user", text) for text in extract_texts(attachment.get("prompt")))


def find_named_transcript(text: str) -> str:
    """Returns the id of the session that a plan or a compaction's summary refers the agent to."""
    found = _NAMED_TRANSCRIPT.search(text)
    return found[1] if found else ""


def _parse_lineage(record: RawRecord) -> Iterator[TranscriptEntry]:
    id, kind, content = as_str(record.get("uuid")), record.get("type"), as_dict(record.get("message")).get("content")
    if not id or record.get("isSidechain"):
        return
    yield Fact("thread", as_str(record.get("slug")))
    named = find_named_transcript(join_texts(content)) if record.get("isCompactSummary") else ""
    parent = as_str(as_dict(record.get("forkedFrom")).get("sessionId")) or named
    yield Fact("parent", "" if parent == record.get("sessionId") else parent)
    is_result = any(as_dict(block).get("type") == "tool_result" for block in as_list(content))
    is_compaction = record.get("isCompactSummary") or record.get("subtype") == "compact_boundary"
    yield Link(
        id,
        as_str(record.get("parentUuid") or record.get("logicalParentUuid")),
        "work" if kind == "assistant" or is_result or is_compaction else "input" if kind == "user" else "aside",
    )


def _parse_message(record: RawRecord) -> Iterator[TranscriptEntry]:
    message = as_dict(record.get("message"))
    content = message.get("content")
    if not isinstance(content, str | list):
        yield Malformed()
    # In a side chain the "user" is the main agent, and the main agent reports what came of it.
    is_speech = not any(map(record.get, ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")))
    for block in [content] if isinstance(content, str) else as_list(content):
        fields = {"type": "text", "text": block} if isinstance(block, str) else as_dict(block)
        if fields.get("type") == "tool_use":
            yield ToolUse(as_str(fields.get("id")), as_str(fields.get("name")), fields.get("input"))
        elif fields.get("type") == "tool_result":
            yield from _parse_result(fields, is_speech)
        elif fields.get("type") == "text" and is_speech and message.get("model") != "<synthetic>":
            text = as_str(fields.get("text"))
            yield from _parse_user_text(text) if record["type"] == "user" else [Message("agent", text)]


def _parse_result(block: RawRecord, is_speech: bool) -> Iterator[TranscriptEntry]:
    text = join_texts(block.get("content"))
    refused = text.startswith(_REFUSAL)
    yield ToolResult(as_str(block.get("tool_use_id")), text, not block.get("is_error") and not refused)
    if refused and is_speech:
        yield Message("user", text.partition(_REASON)[2])


def _parse_user_text(text: str) -> Iterator[TranscriptEntry]:
    if not text.lstrip().startswith("<command-"):
        yield Message("user", text)
    elif (command := extract_tag(text, "command-name").lstrip("/")) and command not in _BUILT_IN_COMMANDS:
        yield Skill(command, extract_tag(text, "command-args"))
