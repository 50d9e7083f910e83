"""Finds the violations in one open source file, as it is typed."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lore_ls.lsp.views import ShownViolation
from lore_ls.workspace.records import Detail
from lore_ls.workspace.rule_records import Violation
from lore_ls.workspace.violations import list_violations
from lore_ls.workspace.violations.uncommitted import Uncommitted, find_uncommitted
from lore_ls.workspace.workspace import Workspace


class ViolationFinder:
    """Used only on its repo's worker thread."""

    def __init__(self, workspace: Workspace, file: Path) -> None:
        self._workspace, self._file = workspace, file
        self._uncommitted = Uncommitted()
        self._lacked: set[object] = set()
        """The `require` rules that did not hold when the text last parsed."""

    def find(self, details: Sequence[Detail], is_half_typed: bool) -> tuple[ShownViolation, ...]:
        """Takes the notes that apply to the file, and whether its text has a new syntax error."""
        found = list_violations(self._workspace, [self._file])
        # An unclosed quote hides all the code below it, so no `require` starts to fail in such a text.
        if not is_half_typed:
            self._lacked = {_name_rule(one) for one in found if one.state == "missing"}
        found = [one for one in found if one.state != "missing" or _name_rule(one) in self._lacked]
        if any(one.state in ("matched", "missing") for one in found):
            self._uncommitted = find_uncommitted(self._workspace, self._file, found, self._uncommitted)
        else:
            self._uncommitted = Uncommitted()
        # A rule that cannot be read is reported in its note's file. Here it goes where the note is.
        # A lost note has a diagnostic of its own.
        lines = {one.record.file: one.record.line for one in reversed(details)}
        return tuple(
            ShownViolation(
                replace(one, line=lines.get(one.record.file), end_line=None) if one.state == "unchecked" else one,
                index in self._uncommitted.indexes,
            )
            for index, one in enumerate(found)
            if one.state != "unchecked" or one.record.placement != "lost"
        )


def _name_rule(violation: Violation) -> object:
    return violation.record.file, violation.record.place, violation.rule
