"""Sessions and projects as plain data. Times are timestamps, as `times` defines them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple

HERE = "."
"""The project name that stands for the project of the store's folder."""
TRUNKS = ("main", "master", "trunk", "develop", "dev", "HEAD")
"""Being on one of these branches says nothing about the work."""

SessionScope = Literal["project", "user"]
SessionSource = Literal["saved", "captured", "memory", "memory-file"]
"""`memory` is a single fact and no conversation. `memory-file` is a project's MEMORY.md."""
WrittenBy = Literal["capture", "model", "hand"]
"""Who wrote a field, weakest first. No author overwrites a stronger one."""
LinkType = Literal["continues", "related", "supersedes"]


class EditedCode(NamedTuple):
    path: str
    """Relative to the root of the git checkout."""
    symbol: str | None = None


class Persona(NamedTuple):
    name: str
    """`ops:database` is a child of `ops`."""
    note: str | None = None


@dataclass(frozen=True, kw_only=True)
class Session:
    id: str
    title: str
    started: str
    ended: str | None = None
    project: str | None = None
    scope: SessionScope = "project"
    """A `user` record applies in every project."""
    summary: str = ""
    previous_summary: str | None = None
    decisions: tuple[str, ...] = ()
    artifacts: tuple[str, ...] = ()
    open_questions: tuple[str, ...] = ()
    reasoning_notes: str | None = None
    cues: tuple[str, ...] = ()
    """Further phrases to find it by."""
    tags: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    personas: tuple[Persona, ...] = ()
    edits: tuple[EditedCode, ...] = ()
    agent: str | None = None
    surface: str | None = None
    branch: str | None = None
    expires: str | None = None
    pinned: bool = False
    """A pinned session does not expire."""
    external: bool = False
    """Made by another tool, and left out unless asked for."""
    source: SessionSource = "saved"
    origin: str | None = None
    """The tool that it was imported from."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """What an import brought that has no field here."""
    authors: Mapping[str, WrittenBy] = field(default_factory=dict)
    """Who wrote each field. A capture may write any field that is not listed."""
    created: str = ""
    updated: str = ""
    # Computed on reading, and ignored on writing:
    short_id: str = field(default="", compare=False)
    """Enough of the id to tell it from every other session's today."""
    expired: bool = field(default=False, compare=False)
    superseded: bool = field(default=False, compare=False)

    @property
    def active(self) -> str:
        """The time by which sessions are ordered and filtered."""
        return max(self.started, self.ended or "")


STORED_FIELDS = tuple(each.name for each in fields(Session) if each.compare)


@dataclass(frozen=True, kw_only=True)
class Draft:
    """Fields to write. None leaves a field as it is, and an empty value clears it."""

    title: str | None = None
    summary: str | None = None
    decisions: Sequence[str] | None = None
    artifacts: Sequence[str] | None = None
    open_questions: Sequence[str] | None = None
    reasoning_notes: str | None = None
    cues: Sequence[str] | None = None
    tags: Sequence[str] | None = None
    skills: Sequence[str] | None = None
    personas: Sequence[Persona | str] | None = None
    edits: Sequence[EditedCode | str] | None = None
    agent: str | None = None
    surface: str | None = None
    branch: str | None = None
    project: str | None = None
    scope: SessionScope | None = None
    started: str | None = None
    ended: str | None = None
    external: bool | None = None


@dataclass(frozen=True)
class Project:
    name: str
    """Unique among projects."""
    description: str
    instructions: str
    expected_skills: tuple[str, ...]
    default_persona: str | None
    created: str
    extra: Mapping[str, Any]
    remotes: tuple[str, ...]
    session_count: int
    last_active: str | None


def format_markdown(session: Session) -> str:
    lists = {"Decisions": session.decisions, "Open questions": session.open_questions, "Artifacts": session.artifacts}
    # The lists come first, since a cap cuts from the end and a summary can be of any length.
    parts = [f"## {name}\n" + "\n".join(f"- {item}" for item in items) for name, items in lists.items() if items]
    texts = {"Summary": session.summary, "Reasoning": session.reasoning_notes or ""}
    parts += [f"## {name}\n{text.strip()}" for name, text in texts.items() if text.strip()]
    return "\n\n".join(parts).removeprefix("## Summary\n")
