"""The plain data that `check` returns."""

from typing import Literal

from lore_ls.frozen import frozen


@frozen
class Finding:
    """A note that needs attention."""

    rule: Literal["lost", "changed", "invalid", "conflict", "broken", "edited"]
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
    """The text of the rule that is broken, or that could not be checked."""


@frozen
class CheckReport:
    findings: tuple[Finding, ...]
    """Errors, conflicts, and with `since` notices of the instructions that were removed or verified again."""
    minor: tuple[Finding, ...]
    """The findings that do not fail the check: other changed notes, and lost or invalid personal ones."""
    checked: int
    is_since_commit: bool
    """Whether it holds only what the changes since a commit caused."""
    unchecked: tuple[str, ...] = ()
    """What could not be checked and fails nothing, as in a sparse checkout. Each is a sentence with the fix."""

    @property
    def fails(self) -> bool:
        return any(finding.level == "error" for finding in self.findings)
