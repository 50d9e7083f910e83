"""The types that a transcript is read into, whichever agent wrote it. All of their text is scrubbed."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

Speaker = Literal["user", "agent", "tool"]
EventKind = Literal["message", "tool_call", "tool_result", "skill", "rewind"]
EditAction = Literal["change", "write", "delete"]


@dataclass(frozen=True)
class Transcript:
    """One session's file. Agents move and compress files, so `agent` and `session_id` identify it, not `path`."""

    agent: str
    session_id: str
    path: Path
    folder: str = ""


@dataclass(frozen=True)
class FileEdit:
    """One change to one file. `old` and `new` start at most two lines above the change, and are capped."""

    path: str
    action: EditAction
    old: str = ""
    new: str = ""
    # The declaration that a patch names as holding the change.
    within: str = ""
    moved_from: str = ""


@dataclass(frozen=True)
class SessionEvent:
    """One step of a session: a message, a tool call or its result, the use of a skill, or a rewind."""

    role: Speaker
    kind: EventKind
    text: str = ""
    # A stable id: the same in however many parts the transcript is read, and after it is rewritten or compressed.
    ref: str = ""
    # Assigned when the event is stored: from 1 in each session, and never changed.
    number: int = 0
    time: datetime | None = None
    # The name of the tool or the skill.
    tool: str = ""
    # Absolute, when the agent's folder is known.
    files: tuple[str, ...] = ()
    edits: tuple[FileEdit, ...] = ()
    # The `ref` of a result's call, or of the first event that a rewind takes back.
    target: str = ""
    # On a result, whether the call worked. True on a call whose agent records no results.
    ok: bool | None = None
    # On a stored rewind, the number of its target.
    back_to: int | None = None


@dataclass(frozen=True)
class Facts:
    """What a transcript says about its session as a whole."""

    branch: str = ""
    title: str = ""
    # When the file was last written, for an agent that does not time its records.
    ended: datetime | None = None
    # The commit that the session began on.
    commit: str = ""
    # The id of the session that this one was forked from or carries on.
    parent: str = ""
    # A name that the agent keeps for a conversation when it starts a new transcript.
    thread: str = ""
    # The id of the record, in another transcript, that this one's first follows; and the ids of its own last records.
    follows: str = ""
    tip: tuple[str, ...] = ()
