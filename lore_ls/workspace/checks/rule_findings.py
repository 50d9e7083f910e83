"""Turns the violations of rules into the findings of `check`, and weighs a note's other findings by its rules."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from lore_ls.anchor.model import Placed
from lore_ls.disk.files import CommitFiles
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.placements import attach_placements
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import RepoPath, lineage
from lore_ls.workspace.check_records import Finding
from lore_ls.workspace.reads import locate_note_file
from lore_ls.workspace.records import ADVICE, ASK_USER
from lore_ls.workspace.rule_records import Violation
from lore_ls.workspace.violations import find_violations

_REASON_CHARACTERS = 200


def report_violations(
    snap: Snapshot, targets: Sequence[RepoPath], base: CommitFiles | None, then: Mapping[str, NoteEntry]
) -> Iterator[Finding]:
    """Reports the broken rules at the targets. With `base`, whose team notes are `then`, only what is new since."""
    reached = cache(lambda: {one for path in (base.changed() if base else ()) for one in lineage(path)})

    def may_break(entry: NoteEntry, placed: Placed) -> bool:
        before = then.get(entry.note.id)
        is_edited = entry.scope == "team" and (before is None or before.note != entry.note)
        return is_edited or not reached().isdisjoint((placed.path, entry.stored_path))

    for one in find_violations(snap, targets, base, then, may_break if base else None):
        record, is_unchecked = one.record, one.state == "unchecked"
        # A user's notes are about no repository in particular, so `check` leaves them out.
        if (record.scope == "user" and not record.claim) or (one.state == "allowed" and not base):
            continue
        is_lost = is_unchecked and record.here.placement == "lost" and one.path != record.file
        # As with a lost or invalid note, only the team's fails for being out of order.
        is_notice = record.advisory or is_lost or one.state == "allowed" or (is_unchecked and record.scope != "team")
        yield Finding(
            rule="lost" if is_lost else "invalid" if is_unchecked else "broken",
            id=record.id,
            file=record.file,
            path=one.path,
            line=one.line,
            message=f"{record.title}: {one.message}{_state_reason(one)}",
            level="notice" if is_notice else "error",
            end_line=one.end_line if one.end_line != one.line else None,
            pattern=None if is_lost else one.rule.text,
            code=one.code or None,
            column=None if one.end_column is None else one.column,
            end_column=one.end_column,
            key=f"{one.key}-{one.occurrence}",
        )


def weigh_by_rules(
    snap: Snapshot, findings: Sequence[Finding], broken: list[Finding], is_since: bool
) -> tuple[list[Finding], list[Finding]]:
    """Lets each note's rules decide what its `changed` or `lost` finding means.

    Returns the findings that stay, and the notices that are to be shown rather than counted. Takes out of `broken` what
    those say already.
    """
    kept: list[Finding] = []
    shown: list[Finding] = []
    for given in findings:
        finding = given
        entries = snap.catalogue.places_in_file(locate_note_file(snap, finding.file)) if finding.id else []
        note = entries[0].note if entries and finding.rule in ("changed", "lost") else None
        if note and note.rules:
            finding = _weigh(snap, finding, entries, [one for one in broken if one.file == finding.file], is_since)
            if finding.rule == "lost":
                broken[:] = [one for one in broken if (one.rule, one.file) != ("lost", finding.file)]
        is_shown = note and (note.rules or note.advisory) and (is_since or finding.rule == "lost")
        (shown if is_shown and finding.level == "notice" else kept).append(finding)
    return kept, shown


def _weigh(
    snap: Snapshot, finding: Finding, entries: Sequence[NoteEntry], broken: Sequence[Finding], is_since: bool
) -> Finding:
    note, rules = entries[0].note, {one.rule for one in broken if one.level == "error" or entries[0].note.advisory}
    gone = [placed.symbol for _, placed in attach_placements(snap, entries) if placed.placement == "symbol"]
    fails = False
    if finding.rule == "lost":
        remark = "Its rules are not checked until it is found."
    elif any(one.rule == "invalid" for one in broken):
        fails, remark = True, "Its rules could not all be checked."
    elif "broken" in rules:
        remark = "A rule of it is broken, and verifying does not clear that."
    elif gone:
        # Another line of the symbol may have what the noted one had to have, so a `require` proves nothing there.
        fails = any(rule.kind == "require" for rule in note.rules)
        remark = f"Its rules could only be checked on all of {gone[0]}."
    else:
        remark = "The change breaks none of its rules." if is_since else "Its rules hold here."
    advice = next(filter(finding.message.endswith, (*ADVICE.values(), ASK_USER)), "")
    message = f"{finding.message.removesuffix(advice)} {remark}{advice}"
    return replace(finding, message=message, level="error" if fails and not note.advisory else finding.level)


def _state_reason(violation: Violation) -> str:
    """Returns the start of the note's text, which says why the rule is there."""
    first = re.split(r"\n\s*\n|```", violation.record.body.strip(), maxsplit=1)[0]
    reason = textwrap.shorten(first, _REASON_CHARACTERS, placeholder="…")
    if reason == "…":
        reason = first[:_REASON_CHARACTERS] + reason
    return f" Why: {reason}" if reason and violation.state != "unchecked" else ""
