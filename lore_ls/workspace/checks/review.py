"""Adds to the report of `check` what a reviewer needs: each note's text, the diff of its code, and a line to mark."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import RepoPath
from lore_ls.text.rule import Rule
from lore_ls.workspace.check_records import CheckReport, CodeChange, Explained, Finding, Mark, Review, Touch
from lore_ls.workspace.checks.base import find_base, read_notes_at
from lore_ls.workspace.checks.code_changes import Comparison
from lore_ls.workspace.checks.note_changes import find_successors, pair_places
from lore_ls.workspace.checks.touches import find_touches
from lore_ls.workspace.details import explain_many
from lore_ls.workspace.records import Detail
from lore_ls.workspace.workspace import Workspace, operation


def explain_findings(workspace: Workspace, findings: Sequence[Finding]) -> dict[str, Detail]:
    """Returns the details of the findings' notes, by file."""
    found = explain_many(workspace, list(dict.fromkeys(finding.file for finding in findings)))
    return {detail.record.file: detail for detail in found}


def build_review(workspace: Workspace, report: CheckReport, paths: Sequence[str | Path], since: str | None) -> Review:
    """Takes the report of a check of these paths since that revision."""
    with workspace.shared_snapshot():
        return _build(workspace, report, explain_findings(workspace, (*report.findings, *report.minor)), paths, since)


@operation
def _build(
    snap: Snapshot, report: CheckReport, details: Mapping[str, Detail], paths: Sequence[str | Path], since: str | None
) -> Review:
    base = find_base(snap, since) if since else None
    comparison, then = (Comparison(snap, base), read_notes_at(snap, base)) if base else (None, {})
    touches = {one.record.file: one for one in find_touches(snap, comparison, then, paths)} if since else {}
    earlier = {snap.roots.display_file((new or old).file): old for old, new in find_successors(snap, then.values())}

    def explain(finding: Finding) -> Explained:
        detail, before = details.get(finding.file), earlier.get(finding.file)
        changes = _list_changes(snap, comparison, touches.get(finding.file), before if finding.edits else None)
        mark = comparison and _mark_edit(snap, comparison, finding, detail, before, changes)
        mark = mark or _mark_place(snap, finding)
        source = snap.files.source(RepoPath(mark.path)) if not os.path.isabs(mark.path) else None
        width = len(source.line(mark.end_line or mark.line or 1)) if source else 0
        note = detail.record if detail else before.note if before and finding.edits else None
        title, text = (note.title, note.body) if note else (finding.file, "")
        return Explained(
            finding, mark, width, before.note.title if before and finding.edits else title, text, detail, changes
        )

    minor = [one for one in report.minor if one.file in details and details[one.file].record.scope == "team"]
    reported = {one.file for one in (*report.findings, *minor)}
    others = (one for file, one in touches.items() if file not in reported and one.record.scope == "team")
    return Review(report, tuple(map(explain, report.findings)), tuple(map(explain, minor)), tuple(others))


def _list_changes(
    snap: Snapshot, comparison: Comparison | None, touch: Touch | None, before: NoteEntry | None
) -> tuple[CodeChange, ...]:
    """A removed note is among no touches, so its code is found from what it was `before`."""
    if touch or not (comparison and before):
        return touch.changes if touch else ()
    pairs = pair_places(snap, before, None)
    return tuple(filter(None, (comparison.compare(one.old or before, one.placed, bool) for one in pairs)))


def _mark_place(snap: Snapshot, finding: Finding) -> Mark:
    """Marks the finding's own place. A code host marks only files, so for another path that is the note's file."""
    if os.path.isfile(snap.roots.root / finding.path):
        return Mark(_path_from_top(snap, finding.path), finding.line, finding.end_line)
    return Mark(_path_from_top(snap, finding.file.removesuffix(f"#{finding.id}")))


def _mark_edit(
    snap: Snapshot,
    comparison: Comparison,
    finding: Finding,
    detail: Detail | None,
    before: NoteEntry | None,
    changes: Sequence[CodeChange],
) -> Mark | None:
    """Marks the edited line that caused the finding, in the code or else in the note's file."""
    if finding.rule not in ("lost", "changed", "broken", "edited", "conflict"):
        return None
    line = finding.line or 1
    marks = [(one.path != finding.path, abs((one.mark.line or 1) - line), one.mark) for one in changes if one.mark]
    in_code = min(marks, key=lambda one: one[:2])[2] if marks else None
    if finding.rule == "broken":
        path, last = _path_from_top(snap, finding.path), finding.end_line or line
        nearest = comparison.mark_nearest(path, line, last)
        rules = [one for one in detail.record.rules if one.text == finding.pattern] if detail else []
        if rules and rules[0].kind == "require":
            own = in_code if finding.line else None
            return _mark_lost_match(comparison, rules[0], path, line) or own or nearest
        # A match that no edit touched is new through its rule, and is no use at any other line.
        return nearest if nearest and line <= (nearest.line or 0) <= last else None
    in_note = _mark_in_note(snap, comparison, finding, before) if detail and detail.record.scope == "team" else None
    return (in_note or in_code) if finding.rule in ("edited", "conflict") else (in_code or in_note)


def _mark_lost_match(comparison: Comparison, rule: Rule, path: RepoPath, line: int) -> Mark | None:
    """Marks the edit that took the required code away."""
    from lore_ls.rules.matching import RuleError, find_matches  # slow to import, and only a rule needs it

    marks: list[Mark | None] = []
    with suppress(RuleError):
        if source := comparison.base.source(path):
            marks = [comparison.mark_former(path, one.line, one.end_line) for one in find_matches(rule, source)]
    return min(filter(None, marks), key=lambda mark: abs((mark.line or 1) - line), default=None)


def _mark_in_note(snap: Snapshot, comparison: Comparison, finding: Finding, before: NoteEntry | None) -> Mark | None:
    path = _path_from_top(snap, finding.file)
    if (source := snap.files.source(path)) is None:
        return None
    field = finding.edits[0].field if finding.edits else "path"
    start = "# " if field == "title" else f"{field}:"
    at_key = (number for number, text in enumerate(source.lines, 1) if text.startswith(start))
    line = len(source.lines) if field == "body" else next(at_key, 1)
    return comparison.mark_nearest(path, line, line, _path_from_top(snap, before.file) if before else None)


def _path_from_top(snap: Snapshot, path: str | Path) -> RepoPath:
    """A worktree's personal notes lie outside it, and keep their absolute path."""
    top, file = snap.roots.top, Path(os.path.normpath(snap.roots.root / path))
    return RepoPath((file.relative_to(top) if file.is_relative_to(top) else file).as_posix())
