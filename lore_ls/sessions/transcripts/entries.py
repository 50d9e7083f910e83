"""What an agent's reader finds in one record, before it is scrubbed, and lenient ways to look into a record."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

RawRecord = dict[str, Any]

_DEEPEST_CONTENT = 5
_BLOCK_KEYS = ("text", "content", "output", "error", "message", "functionResponse", "response")


@dataclass(frozen=True)
class Stamp:
    """The id and the time of the entries that follow in this record."""

    id: str
    time: datetime | None


@dataclass(frozen=True)
class Said:
    role: Literal["user", "agent"]
    text: str


@dataclass(frozen=True)
class ToolUse:
    id: str
    tool: str
    input: object
    result_follows: bool = True


@dataclass(frozen=True)
class ToolResult:
    id: str
    text: str
    ok: bool


@dataclass(frozen=True)
class Skill:
    name: str
    arguments: str = ""


@dataclass(frozen=True)
class Rewind:
    """Back to before the message with this id, or by so many of the user's turns."""

    id: str = ""
    turns: int = 0


@dataclass(frozen=True)
class Fact:
    """`name` is a title that the user chose, which outranks the agent's `title`."""

    key: Literal["session_id", "cwd", "branch", "title", "name", "subagent"]
    value: str


@dataclass(frozen=True)
class Malformed:
    """A message without the content that it should have."""


TranscriptEntry = Stamp | Said | ToolUse | ToolResult | Skill | Rewind | Fact | Malformed


def mapping(value: object) -> RawRecord:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def texts(content: object, depth: int = 0) -> list[str]:
    """The texts in a string, a block or a list of blocks, without images and the model's thoughts."""
    if isinstance(content, str):
        return [content]
    if depth > _DEEPEST_CONTENT or mapping(content).get("thought"):
        return []
    parts = sequence(content) or [content[key] for key in _BLOCK_KEYS if isinstance(content, dict) and key in content]
    return [text for part in parts for text in texts(part, depth + 1)]


def joined(content: object) -> str:
    return "\n".join(texts(content))


def tagged(text: str, tag: str) -> str:
    """What the first `<tag>` holds."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def moment(value: object) -> datetime | None:
    """An ISO time, or seconds or milliseconds since 1970, in UTC."""
    try:
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        time = datetime.fromisoformat(string(value))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        return None


def slug(path: object) -> str:
    """A path as agents spell it in a folder's name, without the details in which they differ."""
    return re.sub(r"[^a-z0-9]+", "-", str(path).lower()).strip("-")
