"""Checks which notes need attention, and which of that the changes since a commit caused.

The modules of this package compare a change with its base, for `check`, its review and `list --since`.
What parses notes or code is slow to import, and a check that finds nothing needs none of it, so it is imported late.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from lore_ls import settings
from lore_ls.actor import Actor
from lore_ls.anchor.model import Placed
from lore_ls.disk.roots import LORE
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.placements import attach_placements, every_place, notes_applying_to, one_per_note, refresh
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import ROOT, RepoPath
from lore_ls.workspace import records
from lore_ls.workspace.check_records import CheckReport, Finding
from lore_ls.workspace.checks import coverage
from lore_ls.workspace.checks.base import Base, find_base, find_other_bases, is_as_committed, read_notes_at
from lore_ls.workspace.checks.new_trouble import is_new_trouble
from lore_ls.workspace.checks.note_changes import report_note_changes
from lore_ls.workspace.checks.rule_findings import report_violations, weigh_by_rules
from lore_ls.workspace.checks.rule_slips import report_rule_slips
from lore_ls.workspace.reads import locate_filter, make_record
from lore_ls.workspace.records import ADVICE, ASK_USER, Detail, Record, Rival
from lore_ls.workspace.remarks import find_remarks
from lore_ls.workspace.workspace import operation_on_latest_notes


@operation_on_latest_notes
def check(
    snap: Snapshot,
    paths: Sequence[str | Path] = (),
    since: str | None = None,
    strict: bool = False,
    pushed_to: str | None = None,
    docs: bool | None = None,
) -> CheckReport:
    """Reports on the notes at the paths. `since` compares the working files with where HEAD left that revision.

    `pushed_to` names the remote that HEAD is being pushed to. `docs` says whether to check the references in
    instruction files too, and None leaves that to the setting.
    """
    targets = [one for path in paths or [snap.roots.root] for one in locate_filter(snap, path)]
    base = find_base(snap, since) if since else None
    coverage.require_notes(snap, PathFilter(targets, and_inside=True))
    around = notes_applying_to(snap, targets, and_inside=True, and_moved_away=True)
    docs = settings.get(settings.CHECK_DOCS, snap.roots.root, snap.roots.top) if docs is None else docs
    named = _list_named_places(snap, targets)

    def compare(base: Base | None) -> CheckReport:
        report = _compare(snap, targets, around, base, strict)
        if named:
            report = _add_named(
                snap, report, _compare(snap, [one.path for _, one in named], named, base, strict), named
            )
            report = replace(report, checked=len({one.file for one, _ in (*around, *named) if one.scope != "user"}))
        return _add_references(snap, report, targets, base, docs)

    report = compare(base)
    for other in find_other_bases(snap, base, pushed_to) if base and (report.findings or report.minor) else ():
        report = _keep_shared(report, compare(other), other)
    if paths:
        gaps = coverage.describe_unmatched(snap, targets, around, base)
    else:
        gaps = coverage.describe_outside_root(snap, around)
    unseen = coverage.list_gaps(snap, [*around, *named], [*targets, *(one.path for _, one in named)], base)
    return replace(report, unchecked=(*report.unchecked, *gaps, *unseen))


def _list_named_places(snap: Snapshot, targets: Sequence[RepoPath]) -> list[tuple[NoteEntry, Placed]]:
    """Returns the places of the notes whose files are among the targets, or in a folder of `.lore/` that is."""
    if not (wanted := {snap.roots.top / one for one in targets if LORE in one.split("/")}):
        return []
    refresh(snap)
    files = {one.file for one in snap.catalogue.entries() if not wanted.isdisjoint((one.file, *one.file.parents))}
    return attach_placements(snap, [one for file in sorted(files) for one in snap.catalogue.places_in_file(file)])


def _add_named(snap: Snapshot, report: CheckReport, wider: CheckReport, named: coverage.Places) -> CheckReport:
    """Takes the findings of the named notes from `wider`, which has those of other notes at the same paths too."""
    files = {snap.roots.display_file(entry.file) for entry, _ in named}
    findings, minor = (
        dict.fromkeys([*own, *(one for one in more if one.file in files)])
        for own, more in ((report.findings, wider.findings), (report.minor, wider.minor))
    )
    return replace(
        report,
        findings=tuple(sorted(findings, key=lambda one: one.level != "error")),
        minor=tuple(minor),
        unchecked=tuple(dict.fromkeys((*report.unchecked, *wider.unchecked))),
    )


def _compare(
    snap: Snapshot, targets: Sequence[RepoPath], around: coverage.Places, base: Base | None, strict: bool
) -> CheckReport:
    """Reports what is wrong with the notes `around` the targets. With `base`, only what is new since."""
    wanted, then = PathFilter(targets, and_inside=True), read_notes_at(snap, base) if base else {}
    seen = (pair for pair in around if not coverage.is_absent(snap, pair[1]))
    found = [(entry, placed) for entry, placed in one_per_note(seen) if entry.scope != "user" or entry.note.claim]
    # A note whose anchor is in a merge conflict is served, but that conflict is the one thing to report.
    invalid = {problem.file for problem in snap.catalogue.load_errors()}
    findings = list(_report_invalid_files(snap, base, wanted))
    judged = [
        (entry, placed) for entry, placed in found if entry.file not in invalid and not (entry.is_crewlore and base)
    ]
    alarms = [alarm for pair in judged if (alarm := _report_worst_place(snap, base, then, wanted, strict, *pair))]
    findings += [finding for finding, _ in alarms]
    # A change that removes a name that the note's text uses is the likeliest to have made it wrong.
    urgent = {finding.file for finding, is_urgent in alarms if is_urgent}
    conflicts = _report_conflicts(snap, judged, then if base else None, strict)
    marked = {snap.place_key(entry)[0] for entry, placed in around if base and coverage.is_in_conflict(snap, placed)}
    broken = [finding for finding in report_violations(snap, targets, base, then) if finding.file not in marked]
    findings, shown = weigh_by_rules(snap, findings, broken, is_since=base is not None)
    slips, unchecked = report_rule_slips(snap, around, base)
    broken += slips
    findings += [finding for finding in broken if finding.level == "error"]
    findings += [finding for finding in conflicts if finding.level == "error"]
    findings.sort(key=lambda finding: (finding.file not in urgent, finding.path, finding.line or 0, finding.file))
    errors = [finding for finding in findings if finding.level == "error"]
    notices = [one for one in (*shown, *broken, *conflicts) if one.level == "notice"]
    notices += report_note_changes(snap, then.values(), wanted)
    failed = {(one.file, one.line) for one in slips if one.level == "error"}
    notices += (one for one in _report_remarks(snap, base, around) if (one.file, one.line) not in failed)
    minor = tuple(finding for finding in findings if finding.level != "error")
    return CheckReport((*errors, *notices), minor, len(found), base is not None, tuple(unchecked))


def _report_worst_place(
    snap: Snapshot,
    base: Base | None,
    then: dict[str, NoteEntry],
    wanted: PathFilter,
    strict: bool,
    entry: NoteEntry,
    placed: Placed,
) -> tuple[Finding, bool] | None:
    """Reports a note once, however many places are in trouble. Also returns whether a name that it uses is gone."""
    troubled = [pair for pair in every_place(snap, entry, placed) if _is_alarming(pair[1])]
    if not (troubled and _make_shared_record(snap, entry, placed).alarm):
        return None
    if base:
        troubled = [pair for pair in troubled if not coverage.is_in_conflict(snap, pair[1])]
        troubled = [pair for pair in troubled if is_new_trouble(snap, base, then, *pair)]
    troubled.sort(key=lambda pair: not wanted.matches(pair[1].path))
    alarms = [_report_alarm(snap.actor, _explain_since(snap, base, *pair), strict) for pair in troubled]
    if not alarms:
        return None
    finding = min(alarms, key=lambda one: (one[0].level != "error", one[0].rule != "lost", not one[1]))[0]
    return replace(finding, level="notice") if entry.is_crewlore else finding, any(is_gone for _, is_gone in alarms)


def _report_conflicts(
    snap: Snapshot, found: coverage.Places, then: dict[str, NoteEntry] | None, strict: bool
) -> list[Finding]:
    """Reports each pair of rival claims once. With the notes of a base, only the team's that were not both open."""
    conflicts: dict[frozenset[str], Finding] = {}
    for entry, placed in found:
        if not entry.note.claim:
            continue
        current = _make_shared_record(snap, entry, placed)
        for rival in current.standing.rivals if current.standing and current.status == "open" else ():
            pair = frozenset((current.id, rival.id))
            is_teams = current.scope == rival.scope == "team" and not entry.is_crewlore
            if then is None or (is_teams and not all(id in then and then[id].note.status == "open" for id in pair)):
                is_advisory = any(one.note.advisory for one in snap.catalogue.entries_by_ids(list(pair)))
                conflicts.setdefault(pair, _report_conflict(current, rival, (is_teams or strict) and not is_advisory))
    return list(conflicts.values())


def _make_shared_record(snap: Snapshot, entry: NoteEntry, placed: Placed) -> Record:
    """The check gives the same answer on every machine, whatever this one has retired."""
    record = make_record(snap, entry, placed)
    return replace(record, status=entry.note.status) if entry.scope == "team" else record


def _add_references(
    snap: Snapshot, report: CheckReport, targets: Sequence[RepoPath], base: Base | None, is_wanted: bool
) -> CheckReport:
    if not is_wanted:
        return report
    from lore_ls.workspace.stale_references import report_references  # slow to import, and most checks never need it

    stale = report_references(snap, targets, base.commit if base else None)
    findings = sorted((*report.findings, *stale.findings), key=lambda finding: finding.level != "error")
    unchecked = (*report.unchecked, *stale.unchecked)
    return replace(report, findings=tuple(findings), unchecked=unchecked, instruction_files=stale.instruction_files)


def _keep_shared(report: CheckReport, other: CheckReport, taken_in: Base) -> CheckReport:
    """Keeps the findings that are also new since a commit which the change takes in, and counts the other errors."""

    def identify(finding: Finding) -> object:
        return finding.id or finding.file, bool(finding.edits) or (
            finding.rule,
            finding.path,
            finding.line,
            finding.pattern,
        )

    shared = set(map(identify, (*other.findings, *other.minor)))
    findings, minor = (
        tuple(one for one in some if identify(one) in shared) for some in (report.findings, report.minor)
    )
    count = sum(one.level == "error" and identify(one) not in shared for one in report.findings)
    unchecked = (*report.unchecked, coverage.describe_inherited(count, taken_in)) if count else report.unchecked
    return replace(report, findings=findings, minor=minor, unchecked=unchecked)


def _is_alarming(placed: Placed) -> bool:
    return placed.placement == "lost" or placed.freshness == "changed"


def _explain_since(snap: Snapshot, base: Base | None, entry: NoteEntry, placed: Placed) -> Detail:
    """Names no commit from before `base`: a note with rules can stay changed for long, and that is not this change."""
    from lore_ls.workspace.details import make_detail

    detail = make_detail(snap, entry, placed)
    commit = snap.git.resolve_commit(detail.commit.split()[0]) if base and detail.commit else None
    return (
        replace(detail, commit=None)
        if base and commit and snap.git.merge_base(commit, base.commit) == commit
        else detail
    )


def _report_alarm(actor: Actor, detail: Detail, strict: bool) -> tuple[Finding, bool]:
    """Reports an open note at the place that the detail explains. Also returns whether a name that it uses is gone."""
    current, trouble = replace(detail.record, status="open"), detail.state.trouble or "changed"
    noun = records.noun(current)
    if trouble == "lost":
        fails, message = current.scope == "team", f"this {noun} is lost: {detail.how}."
    else:
        what = "the noted line is gone" if trouble == "line-gone" else "the noted code has changed"
        since = "last verified" if current.verified else "written"
        fails = strict or (records.is_binding(current) and not current.rules)
        message = f"{what} since this {noun} was {since}."
    advice = ASK_USER if actor.is_agent and records.is_team_rule(current) else ADVICE[trouble]
    parts = [f"{current.title}: {message}", records.describe_change(detail), records.describe_spread(current)]
    finding = Finding(
        rule="lost" if trouble == "lost" else "changed",
        id=current.id,
        file=current.file,
        path=current.path,
        line=current.line,
        message=" ".join(filter(None, parts)) + advice,
        level="error" if fails and not current.advisory else "notice",
        end_line=current.end_line,
    )
    return finding, bool(detail.removed_names)


def _report_remarks(snap: Snapshot, base: Base | None, found: Sequence[tuple[NoteEntry, Placed]]) -> Iterator[Finding]:
    """Reports the slips in the notes that were checked. With `base`, only in the team's that differ from it."""
    for remark in find_remarks(snap, found):
        if not base or (remark.scope == "team" and not is_as_committed(snap, base, remark.file)):
            file, entry = snap.roots.display_file(remark.file), snap.catalogue.entry_at_file(remark.file)
            yield Finding("invalid", entry.note.id if entry else None, file, file, remark.line, remark.cause, "notice")


def _report_conflict(current: Record, rival: Rival, fails: bool) -> Finding:
    message = (
        f"“{current.title}” conflicts with {rival.id}, “{rival.title}”. Keep one with `lore-ls settle {current.id}`"
        f" or `lore-ls settle {rival.id}`, or add --both if they agree."
    )
    level: Literal["error", "notice"] = "error" if fails else "notice"
    return Finding("conflict", current.id, current.file, current.path, current.line, message, level, current.end_line)


def _report_invalid_files(snap: Snapshot, base: Base | None, wanted: PathFilter) -> Iterator[Finding]:
    """Reports the invalid files of each `.lore/` that covers a target, since they may be about any path."""
    bases = {folder.folder: folder.base for folder in snap.index.note_folders.all()}
    problems = [
        problem
        for problem in snap.catalogue.load_errors()
        if wanted.matches(bases.get(problem.file.parent, ROOT))
        if not base or (problem.scope == "team" and not is_as_committed(snap, base, problem.file))
    ]
    if not problems:
        return
    from lore_ls.notes.conflicts import describe_anchor_conflict
    from lore_ls.workspace.anchor_conflicts import find_anchor_conflicts

    conflicts = find_anchor_conflicts(snap)
    for problem in problems:
        file, sides = snap.roots.display_file(problem.file), conflicts.get(problem.file)
        cause = describe_anchor_conflict(file) if sides else None
        level: Literal["error", "notice"] = "error" if problem.scope == "team" else "notice"
        note_id = sides[0][0].note.id if sides else None
        yield Finding("invalid", note_id, file, file, problem.line, cause or problem.cause, level)
