"""opencode: `opencode.db`, one SQLite database for every session. It is only ever opened for reading.

A record is a row of `message` with its rows of `part`. opencode changes a part until it is finished, so only finished
parts are read.
"""

import json
import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.sessions.transcripts.entries import (
    Fact,
    Header,
    Malformed,
    Message,
    RawRecord,
    StoredSession,
    ToolResult,
    ToolUse,
    TranscriptEntry,
    as_dict,
    as_list,
    as_str,
    parse_time,
)

_COLUMNS = {
    "session": ("id", "parent_id", "directory", "title", "time_updated"),
    "message": ("id", "session_id", "time_created", "data"),
    "part": ("id", "message_id", "session_id", "time_updated", "data"),
}
_ID_START = "ses"
_WAIT_SECONDS = 5
_UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-")
# `opencode run` puts quotes around an argument that holds a space.
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*', re.DOTALL)
_FAMILY = """
    WITH RECURSIVE family (id) AS (SELECT ? UNION SELECT session.id FROM session JOIN family ON parent_id = family.id)
    SELECT id FROM family"""


def is_own_record(record: RawRecord) -> bool:
    """No record of a JSON file is opencode's."""
    return False


def find_candidates(home: Path, checkouts: Sequence[Path]) -> Iterator[Path]:
    """Yields the databases. Each build other than a release has its own, and OPENCODE_DB may name another."""
    files = [*sorted(home.glob("opencode*.db")), home / os.environ.get("OPENCODE_DB", "")]
    yield from dict.fromkeys(filter(os.path.isfile, files))


def list_sessions(path: Path, session_id: str) -> list[StoredSession]:
    """Returns the sessions that no other started, or only the one with the id."""
    if session_id and not session_id.startswith(_ID_START):
        return []
    query = "SELECT id, directory, time_updated FROM session WHERE parent_id IS NULL AND ? IN ('', id)"
    with _open(path) as db:
        rows = db.execute(query, [session_id]).fetchall()
    return [StoredSession(str(id), as_str(folder), parse_time(time)) for id, folder, time in rows]


def read_session(path: Path, session_id: str) -> Iterator[tuple[str, str, Iterator[RawRecord]]]:
    """Yields the session and then its subagents, each as its id, a stamp that changes when it does, and its records."""
    with _open(path) as db:
        for (id,) in db.execute(_FAMILY, [session_id]).fetchall():
            about = db.execute("SELECT directory, title FROM session WHERE id = ?", [id]).fetchone()
            parts = db.execute("SELECT count(*), total(time_updated) FROM part WHERE session_id = ?", [id]).fetchone()
            if about:
                yield id, repr((about, parts)), _read_records(db, path, id, *about)


def parse_entries(record: RawRecord) -> Iterator[TranscriptEntry]:
    if "message" not in record:
        title = as_str(record.get("title"))
        yield Fact("cwd", as_str(record.get("directory")))
        yield Fact("title", "" if _UNTITLED.match(title) else title)
        return
    message, parts = as_dict(record["message"]), list(map(as_dict, as_list(record.get("parts"))))
    time = parse_time(record.get("time"))
    yield Header(as_str(record.get("id")), time)
    yield from (Malformed() for part in parts if "type" not in part)
    if message.get("role") == "user":
        for text in map(_get_speech, parts):
            quoted = _QUOTED.fullmatch(text)
            yield Message("user", quoted[1].replace('\\"', '"') if quoted else text)
    elif message.get("role") != "assistant":
        yield Malformed()
    # A summary stands for the messages before a compaction.
    elif message.get("summary") is not True:
        for part in parts:
            state = as_dict(part.get("state"))
            span = as_dict((state or part).get("time"))
            yield Header(as_str(part.get("id")), parse_time(span.get("end")) or time)
            if part.get("type") == "tool":
                yield from _parse_call(part, state)
            elif "end" in span or not span:
                yield Message("agent", _get_speech(part))


def _get_speech(part: RawRecord) -> str:
    """Returns a part's text, unless opencode or a plugin added it."""
    is_said = part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))
    return as_str(part.get("text")) if is_said else ""


def _parse_call(part: RawRecord, state: RawRecord) -> Iterator[TranscriptEntry]:
    if state.get("status") in ("completed", "error"):
        id, ok = as_str(part.get("id")), state["status"] == "completed"
        yield ToolUse(id, as_str(part.get("tool")), state.get("input"))
        text = as_str(state.get("output" if ok else "error"))
        yield ToolResult(id, text, ok and as_dict(state.get("metadata")).get("exit", 0) == 0)


def _read_records(db: sqlite3.Connection, path: Path, id: str, folder: object, title: object) -> Iterator[RawRecord]:
    yield {"directory": folder, "title": title}
    messages = "SELECT id, time_created, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    with _naming_errors(path):
        for message, time, data in db.execute(messages, [id]):
            rows = db.execute("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", [message])
            parts = [_decode(text) | {"id": part} for part, text in rows]
            yield {"id": message, "time": time, "message": _decode(data), "parts": parts}


def _decode(data: str | bytes) -> RawRecord:
    try:
        return as_dict(json.loads(data, strict=False))
    except (ValueError, TypeError, RecursionError):
        return {}


@contextmanager
def _open(path: Path) -> Iterator[sqlite3.Connection]:
    """Gives one view of the database, with what is still in its write-ahead log. opencode can write meanwhile."""
    address = f"{path.absolute().as_uri()}?mode=ro"
    with _naming_errors(path), closing(sqlite3.connect(address, timeout=_WAIT_SECONDS, uri=True)) as db:
        db.text_factory = lambda data: data.decode("utf-8", "replace")
        db.execute("BEGIN")
        for table, wanted in _COLUMNS.items():
            found = {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])}
            if missing := [name for name in wanted if name not in found]:
                lack = f"column {table}.{missing[0]}" if found else f"table {table}"
                raise LoreError(
                    f"{path} has no {lack}, so it is not a database of opencode's that lore-ls knows; "
                    "if opencode wrote it, upgrade both"
                )
        yield db


@contextmanager
def _naming_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise LoreError(f"cannot read {path} ({error}); check that opencode can open it, and try again") from error
