"""Claude Code: `projects/<slug of the folder>/<session id>.jsonl`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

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
    sequence,
    slug,
    string,
    tagged,
    texts,
)

# Claude Code cuts a slug at 200 characters, before runs of dashes are collapsed as ours are.
_SLUG_CHARACTERS = 100
_TITLES = {"summary": "summary", "ai-title": "aiTitle"}
_BUILT_IN_COMMANDS = {
    *("add-dir", "agents", "clear", "compact", "config", "context", "copy", "cost", "doctor", "effort", "exit"),
    *("export", "fast", "help", "hooks", "ide", "login", "logout", "mcp", "memory", "model", "permissions", "plan"),
    *("plugin", "quit", "rename", "resume", "rewind", "skills", "status", "tasks", "theme", "usage", "vim"),
}
_REFUSAL, _REASON = "The user doesn't want to proceed", "the user said:\n"


def recognises(record: RawRecord) -> bool:
    return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)


def candidates(home: Path, checkouts: Sequence[Path]) -> Iterator[Path]:
    starts = tuple(slug(checkout)[:_SLUG_CHARACTERS] for checkout in checkouts)
    for project in [home, *home.glob("*/")]:
        if project == home or slug(project.name).startswith(starts):
            yield from (path for path in project.glob("*.jsonl") if not path.name.startswith("agent-"))


def entries(record: RawRecord) -> Iterator[TranscriptEntry]:
    kind = string(record.get("type"))
    yield Stamp(string(record.get("uuid")), moment(record.get("timestamp")))
    yield Fact("session_id", string(record.get("sessionId")))
    yield Fact("cwd", string(record.get("cwd")))
    yield Fact("branch", string(record.get("gitBranch")))
    if kind in ("user", "assistant"):
        yield from _message(record)
    elif kind in _TITLES:
        yield Fact("title", string(record.get(_TITLES[kind])))
    elif kind == "custom-title":
        yield Fact("name", string(record.get("customTitle")))
    elif kind == "attachment":
        attachment = mapping(record.get("attachment"))
        # What the user types while the agent works is recorded only here.
        if attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt":
            yield from (Said("user", text) for text in texts(attachment.get("prompt")))


def _message(record: RawRecord) -> Iterator[TranscriptEntry]:
    message = mapping(record.get("message"))
    content = message.get("content")
    if not isinstance(content, str | list):
        yield Malformed()
    # In a side chain the "user" is the main agent, and the main agent reports what came of it.
    spoken = not any(map(record.get, ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")))
    for block in [content] if isinstance(content, str) else sequence(content):
        fields = {"type": "text", "text": block} if isinstance(block, str) else mapping(block)
        if fields.get("type") == "tool_use":
            yield ToolUse(string(fields.get("id")), string(fields.get("name")), fields.get("input"))
        elif fields.get("type") == "tool_result":
            yield from _result(fields, spoken)
        elif fields.get("type") == "text" and spoken and message.get("model") != "<synthetic>":
            text = string(fields.get("text"))
            yield from _typed(text) if record["type"] == "user" else [Said("agent", text)]


def _result(block: RawRecord, spoken: bool) -> Iterator[TranscriptEntry]:
    text = joined(block.get("content"))
    refused = text.startswith(_REFUSAL)
    yield ToolResult(string(block.get("tool_use_id")), text, not block.get("is_error") and not refused)
    if refused and spoken:
        yield Said("user", text.partition(_REASON)[2])


def _typed(text: str) -> Iterator[TranscriptEntry]:
    if not text.lstrip().startswith("<command-"):
        yield Said("user", text)
    elif (command := tagged(text, "command-name").lstrip("/")) and command not in _BUILT_IN_COMMANDS:
        yield Skill(command, tagged(text, "command-args"))
