"""Gemini CLI: `tmp/<project id>/chats/session-*.jsonl`, formerly one JSON object that was rewritten at each turn."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from lore_ls.sessions.transcripts.entries import (
    Fact,
    Header,
    HookReason,
    Malformed,
    Message,
    RawRecord,
    Rewind,
    ToolResult,
    ToolUse,
    TranscriptEntry,
    as_dict,
    as_list,
    as_str,
    extract_texts,
    join_texts,
    parse_time,
)
from lore_ls.sessions.transcripts.json_records import read_small_json, read_small_text

_FINISHED = ("success", "error", "cancelled")
# The files that the user names with `@` follow this.
_ATTACHED = "--- Content from referenced files ---"
# An old project id is a hash of its folder, so a subfolder can only be guessed. Deeper finds more and takes longer.
_GUESSED_DEPTH = 3
_HASH_CHARACTERS = 64
# Only the interactive program records this.
_BLOCKED = "Agent execution blocked: "
_WRAPPER = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>(?=\s*(?:<hook_context>|\Z))")
_OUTPUT_LABEL = re.compile(r"^(?:Output|Stdout): ", re.MULTILINE)
_FAILED = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)


def is_own_record(record: RawRecord) -> bool:
    return "sessionId" in record and ("projectHash" in record or "messages" in record)


def find_candidates(home: Path, checkouts: Sequence[Path]) -> Iterator[Path]:
    for path in [*home.glob("chats/session-*.json*"), *home.glob("*/chats/session-*.json*")]:
        if path.suffix == ".jsonl" or (path.suffix == ".json" and not path.with_suffix(".jsonl").exists()):
            yield path


def read_side_files(path: Path, checkouts: Sequence[Path]) -> Iterator[Fact]:
    project = path.parent.parent
    yield Fact("cwd", read_small_text(project / ".project_root").strip())
    for folder, name in as_dict(read_small_json(project.parent.parent / "projects.json").get("projects")).items():
        if name == project.name:
            yield Fact("cwd", folder)
    if len(project.name) == _HASH_CHARACTERS:
        yield from (Fact("cwd", _hash_folders(checkout).get(project.name, "")) for checkout in checkouts)


def was_typed(path: Path, text: str) -> bool:
    """Whether the text is among the prompts that the interactive program logs for the transcript's project."""
    try:
        logged = json.loads((path.parent.parent / "logs.json").read_bytes())
    except FileNotFoundError:
        return False
    except (OSError, ValueError, RecursionError):
        return True
    return any(as_str(as_dict(one).get("message")).strip() == text.strip() for one in as_list(logged))


@lru_cache(maxsize=32)
def _hash_folders(checkout: Path) -> dict[str, str]:
    """Returns the checkout's folders by their hash. It is cached, since no release writes such ids any longer."""
    folders = {}
    for folder, children, _ in os.walk(checkout):
        folders[hashlib.sha256(os.fsencode(folder)).hexdigest()] = folder
        deeper = len(Path(folder).parts) - len(checkout.parts) < _GUESSED_DEPTH
        children[:] = [name for name in children if deeper and name[0] != "." and name != "node_modules"]
    return folders


def parse_entries(record: RawRecord) -> Iterator[TranscriptEntry]:
    if "$rewindTo" in record:
        yield Rewind(id=as_str(record["$rewindTo"]))
    elif "$set" in record or is_own_record(record):
        yield from _parse_header(as_dict(record.get("$set", record)))
    elif record.get("type") in ("user", "gemini"):
        yield from _parse_message(record)
    elif record.get("type") == "warning" and (text := join_texts(record.get("content"))).startswith(_BLOCKED):
        yield HookReason(text.removeprefix(_BLOCKED))


def _parse_header(fields: RawRecord) -> Iterator[TranscriptEntry]:
    """Parses a header. Messages that a new list leaves out were compressed away, not undone, so they still count."""
    yield Header("", parse_time(fields.get("startTime")))
    yield Fact("session_id", as_str(fields.get("sessionId")))
    yield Fact("title", as_str(fields.get("summary")))
    yield Fact("subagent", "yes" if fields.get("kind") == "subagent" else "")


def _parse_message(record: RawRecord) -> Iterator[TranscriptEntry]:
    """Parses a message. Gemini CLI writes a message again whenever it gains something."""
    yield Header(as_str(record.get("id")), parse_time(record.get("timestamp")))
    content = record.get("displayContent") or record.get("content")
    if not isinstance(content, str | list | dict) and "toolCalls" not in record:
        yield Malformed()
    parts = [part for part in as_list(content) or [content] if "functionResponse" not in as_dict(part)]
    if record["type"] == "user":
        yield Message("user", join_texts(parts).partition(_ATTACHED)[0])
        return
    yield Message("agent", "".join(extract_texts(parts)))
    for call in map(as_dict, as_list(record.get("toolCalls"))):
        if call.get("status") in _FINISHED or call.get("result"):
            id = as_str(call.get("id"))
            yield ToolUse(id, as_str(call.get("name")), call.get("args"))
            yield _parse_result(id, call)


def _parse_result(id: str, call: RawRecord) -> ToolResult:
    text, ok = _WRAPPER.sub("", join_texts(call.get("result"))), call.get("status", "success") == "success"
    if call.get("name") == "run_shell_command":
        return ToolResult(id, _OUTPUT_LABEL.sub("", text, count=1), ok and not _FAILED.search(text))
    return ToolResult(id, text, ok)
