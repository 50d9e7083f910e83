"""The unscrubbed entries that each agent's parser makes of a JSON record, and lenient accessors for such records."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

RawRecord = dict[str, Any]

_MAX_DEPTH = 5
_BLOCK_KEYS = ("text", "content", "output", "error", "message", "functionResponse", "response")


@dataclass(frozen=True)
class Header:
    """The id and the time of the entries that follow in this record."""

    id: str
    time: datetime | None


@dataclass(frozen=True)
class Message:
    role: Literal["user", "agent"]
    text: str


@dataclass(frozen=True)
class ToolUse:
    id: str
    tool: str
    input: object
    result_follows: bool = True
    is_script: bool = False
    """Whether it runs a program that calls the other tools."""


@dataclass(frozen=True)
class ToolResult:
    id: str
    text: str
    ok: bool


@dataclass(frozen=True)
class InnerCall:
    """A finished call, as an agent's own program reports it. It may repeat a `ToolUse` that has the same id."""

    use: ToolUse
    result: ToolResult


@dataclass(frozen=True)
class HookReason:
    """Why a stop hook made the agent go on. The agent records it again, as the user's next message."""

    text: str


@dataclass(frozen=True)
class Skill:
    name: str
    arguments: str = ""


@dataclass(frozen=True)
class Rewind:
    """An undo back to before the message with this `id`, or of this many of the user's `turns`."""

    id: str = ""
    turns: int = 0


@dataclass(frozen=True)
class Link:
    """A record's place in the tree of a conversation. It comes before the record's other entries.

    `work` is the agent's, a tool's or a compaction's. `input` is sent in the user's name, and may be a prompt.
    """

    id: str
    parent: str
    kind: Literal["work", "input", "aside"]


FactKey = Literal[
    "session_id", "cwd", "branch", "commit", "title", "name", "subagent", "inner_calls", "parent", "thread"
]


@dataclass(frozen=True)
class Fact:
    """A fact about the session. The key `name` is a title that the user chose, which outranks the agent's `title`.

    `inner_calls` says that the transcript has an `InnerCall` for each call that a script makes.
    """

    key: FactKey
    value: str
    # The id of the record that it is about, if it holds only in a transcript that has that record.
    about: str = ""


@dataclass(frozen=True)
class Malformed:
    """A message without the content that it should have."""


TranscriptEntry = (
    Header | Message | ToolUse | ToolResult | InnerCall | HookReason | Skill | Rewind | Link | Fact | Malformed
)


@dataclass(frozen=True)
class StoredSession:
    """A session in a database that holds many."""

    id: str
    folder: str
    updated: datetime | None


def as_dict(value: object) -> RawRecord:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_str(value: object) -> str:
    return value if isinstance(value, str) else ""


def extract_texts(content: object, depth: int = 0) -> list[str]:
    """Returns the texts in a string, a block or a list of blocks, without images and the model's thoughts."""
    if isinstance(content, str):
        return [content]
    if depth > _MAX_DEPTH or as_dict(content).get("thought"):
        return []
    parts = as_list(content) or [content[key] for key in _BLOCK_KEYS if isinstance(content, dict) and key in content]
    return [text for part in parts for text in extract_texts(part, depth + 1)]


def join_texts(content: object) -> str:
    return "\n".join(extract_texts(content))


def extract_tag(text: str, tag: str) -> str:
    """Returns the content of the first `<tag>`."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def parse_time(value: object) -> datetime | None:
    """Parses an ISO time, or seconds or milliseconds since 1970, into UTC. Returns None for anything else."""
    try:
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        time = datetime.fromisoformat(as_str(value))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        return None


def slugify(path: object) -> str:
    """Returns a path as agents write it in a folder's name, without the details in which they differ."""
    return re.sub(r"[^a-z0-9]+", "-", str(path).lower()).strip("-")
