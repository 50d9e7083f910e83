"""The plain data that `check` returns, and that a review of a change adds to it."""

from typing import Literal

from lore_ls.frozen import frozen
from lore_ls.workspace.records import Detail, Record


@frozen
class Edit:
    """One field of a note, before and after a change. It is empty where the note had, or has, no such thing."""

    field: str
    before: str
    after: str


@frozen
class Finding:
    """A note that needs attention, or a stale reference in an instruction file."""

    rule: Literal["lost", "changed", "invalid", "conflict", "broken", "edited", "reference"]
    id: str | None
    file: str
    path: str
    """Where to look: the noted code, or the note's file if that is what is wrong."""
    line: int | None
    message: str
    level: Literal["error", "notice"]
    """An error fails `lore-ls check`."""
    end_line: int | None = None
    pattern: str | None = None
    """The text of the rule that is broken, or that could not be checked. For a `reference`, the stale name."""
    code: str | None = None
    """The line that breaks the rule, cut short."""
    column: int | None = None
    end_column: int | None = None
    """Of a rule's match, in code points from 0."""
    key: str | None = None
    """Tells a broken rule's findings apart, and stays the same when lines are added above one."""
    edits: tuple[Edit, ...] = ()
    """What was done to the note itself. It is empty for a finding about code, and only then."""
    commit: str | None = None
    """The commit that made a reference stale, unless the change is not committed."""
    replacement: str | None = None
    """The new name to write between a stale reference's columns."""


@frozen
class CheckReport:
    findings: tuple[Finding, ...]
    """Errors, conflicts, and with `since` notices of the instructions that were removed, edited or verified."""
    minor: tuple[Finding, ...]
    """The findings that do not fail the check: other changed notes, and lost or invalid personal ones."""
    checked: int
    is_since_commit: bool
    """Whether it holds only what the changes since a commit caused."""
    unchecked: tuple[str, ...] = ()
    """What could not be checked and fails nothing, as in a sparse checkout. Each is a sentence with the fix."""
    instruction_files: int | None = None
    """How many had their references checked, or None if that was not asked for."""

    @property
    def fails(self) -> bool:
        return any(finding.level == "error" for finding in self.findings)


@frozen
class Mark:
    """The lines that a code host is to mark."""

    path: str
    """From the git root."""
    line: int | None = None
    end_line: int | None = None


@frozen
class CodeChange:
    """What a change did at one of a note's places."""

    how: Literal["edited", "moved", "deleted", "added"]
    path: str
    """Where the place is today or, if it was deleted, where it was."""
    diff: tuple[str, ...] = ()
    remark: str | None = None
    """A sentence on what the diff does not show."""
    files: tuple[str, ...] = ()
    """The files that changed in a folder or glob."""
    mark: Mark | None = None
    """The edited line that shows it best. A deleted file has none."""


@frozen
class Touch:
    """A note that a change concerns."""

    record: Record
    """At the first of its places whose code the change touched."""
    changes: tuple[CodeChange, ...]
    note_change: Literal["added", "edited"] | None
    """What was done to the note itself."""
    edits: tuple[Edit, ...] = ()


@frozen
class Explained:
    """A finding, with what a reviewer needs to judge it."""

    finding: Finding
    mark: Mark
    """On a line that the change edited, where there is one."""
    width: int
    """How many characters the last marked line has."""
    title: str
    text: str
    """The note's title and body, also if the note was removed."""
    detail: Detail | None
    changes: tuple[CodeChange, ...]
    """What the change did to the note's code."""


@frozen
class Review:
    report: CheckReport
    findings: tuple[Explained, ...]
    """The report's findings, in order."""
    minor: tuple[Explained, ...]
    """Its minor findings about team notes. A review is published, so it leaves the personal ones out."""
    touches: tuple[Touch, ...]
    """The team's notes that the change touches and that have no finding."""
