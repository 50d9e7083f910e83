"""Gemini CLI: `tmp/<project id>/chats/session-*.jsonl`, formerly one JSON object that was rewritten at each turn."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from lore_ls.sessions.transcripts.entries import (
    Fact,
    Malformed,
    RawRecord,
    Rewind,
    Said,
    Stamp,
    ToolResult,
    ToolUse,
    TranscriptEntry,
    joined,
    mapping,
    moment,
    sequence,
    string,
    texts,
)
from lore_ls.sessions.transcripts.records import small_json, small_text

_FINISHED = ("success", "error", "cancelled")
# The files that the user names with `@` follow this.
_ATTACHED = "--- Content from referenced files ---"
# An old project id is a hash of its folder, so a subfolder can only be guessed. Deeper finds more and takes longer.
_GUESSED_DEPTH = 3
_HASH_CHARACTERS = 64


def recognises(record: RawRecord) -> bool:
    return "sessionId" in record and ("projectHash" in record or "messages" in record)


def candidates(home: Path, checkouts: Sequence[Path]) -> Iterator[Path]:
    for path in [*home.glob("chats/session-*.json*"), *home.glob("*/chats/session-*.json*")]:
        if path.suffix == ".jsonl" or (path.suffix == ".json" and not path.with_suffix(".jsonl").exists()):
            yield path


def beside(path: Path, checkouts: Sequence[Path]) -> Iterator[Fact]:
    project = path.parent.parent
    yield Fact("cwd", small_text(project / ".project_root").strip())
    for folder, name in mapping(small_json(project.parent.parent / "projects.json").get("projects")).items():
        if name == project.name:
            yield Fact("cwd", folder)
    if len(project.name) == _HASH_CHARACTERS:
        yield from (Fact("cwd", _hashed(checkout).get(project.name, "")) for checkout in checkouts)


@lru_cache(maxsize=32)
def _hashed(checkout: Path) -> dict[str, str]:
    """Kept, since no release writes such ids any longer."""
    folders = {}
    for folder, children, _ in os.walk(checkout):
        folders[hashlib.sha256(os.fsencode(folder)).hexdigest()] = folder
        deeper = len(Path(folder).parts) - len(checkout.parts) < _GUESSED_DEPTH
        children[:] = [name for name in children if deeper and name[0] != "." and name != "node_modules"]
    return folders


def entries(record: RawRecord) -> Iterator[TranscriptEntry]:
    if "$rewindTo" in record:
        yield Rewind(id=string(record["$rewindTo"]))
    elif "$set" in record or recognises(record):
        yield from _header(mapping(record.get("$set", record)))
    elif record.get("type") in ("user", "gemini"):
        yield from _message(record)


def _header(fields: RawRecord) -> Iterator[TranscriptEntry]:
    """The messages that a new list leaves out were compressed away, not taken back, so they still count."""
    yield Stamp("", moment(fields.get("startTime")))
    yield Fact("session_id", string(fields.get("sessionId")))
    yield Fact("title", string(fields.get("summary")))
    yield Fact("subagent", "yes" if fields.get("kind") == "subagent" else "")


def _message(record: RawRecord) -> Iterator[TranscriptEntry]:
    """A message is written again whenever it gains something."""
    yield Stamp(string(record.get("id")), moment(record.get("timestamp")))
    content = record.get("displayContent") or record.get("content")
    if not isinstance(content, str | list | dict) and "toolCalls" not in record:
        yield Malformed()
    parts = [part for part in sequence(content) or [content] if "functionResponse" not in mapping(part)]
    if record["type"] == "user":
        yield Said("user", joined(parts).partition(_ATTACHED)[0])
        return
    yield Said("agent", "".join(texts(parts)))
    for call in map(mapping, sequence(record.get("toolCalls"))):
        if call.get("status") in _FINISHED or call.get("result"):
            yield ToolUse(string(call.get("id")), string(call.get("name")), call.get("args"))
            yield ToolResult(
                string(call.get("id")), joined(call.get("result")), call.get("status", "success") == "success"
            )
