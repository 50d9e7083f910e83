"""The report of `check` for a pull request, in Markdown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore_ls.actor import Actor
from lore_ls.render.common import flatten
from lore_ls.render.excerpts import PathFormatter, format_next_steps
from lore_ls.render.fence import measure
from lore_ls.render.findings import (
    IGNORE_REFERENCE,
    MESSAGE_CHARACTERS,
    advise_on_rule,
    diff_edit,
    drop_advice,
    drop_reason,
    format_checked,
    format_verdict,
    group_matches,
    is_about_code,
    is_forbidden,
    quote_reference,
)
from lore_ls.render.markdown import format_block, format_inline, format_quote, format_span
from lore_ls.text.counts import format_count
from lore_ls.workspace.check_records import CodeChange, Edit, Explained, Review, Touch
from lore_ls.workspace.records import Detail, Record, format_place, is_binding, noun

# GitHub refuses a comment of more than 65,536 characters. Counting bytes is safe however it counts those, and the rest
# is room for the headings and the last line.
_MAX_BYTES = 64_000
# Past this, an entry gets one line, so that many more can at least be named.
_FULL_BYTES = 48_000
_TITLE_CHARACTERS = 200
_TEXT_CHARACTERS = 2000
_MAX_UNCHECKED = 10
_MAX_MATCHES = 20
_MAX_PLACES = 4
_MAX_FILES = 5

_ADVICE_ON_NOTES = {
    "lost": "Make sure that the team no longer needs it.",
    "changed": "Make sure that it does hold for the new code.",
    "edited": "Make sure that the team means this.",
}


class _Section(NamedTuple):
    heading: str
    noun: str


_FAILS = _Section("What fails", "failure")
_NOTES = _Section("What was done to notes", "changed note")
_NOTICES = _Section("Other notices", "notice")
_TOUCHED = _Section("Notes on the changed code", "note")
_SECTIONS = (_FAILS, _NOTES, _NOTICES, _TOUCHED)


class _Entry(NamedTuple):
    section: _Section
    title: str
    facts: str
    """One line: its state, place, type and id."""
    blocks: list[str]
    findings: int = 1


def format_review(review: Review, since: str | None, format_path: PathFormatter, reader: Actor) -> str:
    """Formats the review within the size of a comment. What matters most comes first, and the rest is counted."""
    entries = [*_list_findings(review, format_path, reader), *map(_describe_touch, _sort_touches(review.touches))]
    blocks = _format_summary(review, since, is_empty=not entries)
    size, left_out, is_brief = measure(blocks), Counter[_Section](), False
    for section in _SECTIONS:
        heading = [f"### {section.heading}"]
        for entry in (one for one in entries if one.section == section):
            title = format_inline(entry.title, _TITLE_CHARACTERS)
            block = "\n\n".join(filter(None, [f"#### {title}", entry.facts, *entry.blocks]))
            if is_brief := is_brief or size + measure([block]) > _FULL_BYTES:
                block = f"- {title} · {entry.facts}"
            if left_out or size + measure([block]) > _MAX_BYTES:
                left_out[section] += entry.findings
                continue
            blocks, heading, size = [*blocks, *heading, block], [], size + measure([block])
    if left_out:
        counts = ", ".join(format_count(count, section.noun) for section, count in left_out.items())
        commands = "`lore-ls check` lists every finding" + ", and `lore-ls list --since REV` every note" * bool(since)
        blocks.append(f"**Left out for lack of room: {counts}.** {commands}.")
    return "\n\n".join(blocks)


def _format_summary(review: Review, since: str | None, is_empty: bool) -> list[str]:
    report = review.report
    checked = f"Checked {format_checked(report)}"
    checked += f" against the changes since {format_span(since)}." if since else "."
    untouched = " The changes touch none." if since and is_empty and not report.unchecked else ""
    blocks = [f"## lore-ls: {format_verdict(report)}", checked + untouched]
    blocks += [f"**Not checked:** {format_inline(one, 500)}" for one in report.unchecked[:_MAX_UNCHECKED]]
    more = len(report.unchecked) - _MAX_UNCHECKED
    return blocks + [f"**Not checked:** {more:,} more, which `lore-ls check` lists."] * (more > 0)


def _list_findings(review: Review, format_path: PathFormatter, reader: Actor) -> Iterator[_Entry]:
    explained = [*review.findings, *review.minor]
    shown: set[str] = set()
    for group in group_matches(one.finding for one in explained):
        one, finding = explained[group[0]], explained[group[0]].finding
        detail, record = one.detail, one.detail.record if one.detail else None
        message, steps = finding.message.removeprefix(f"{one.title}: "), ""
        # A note's text and the diff of its code are given once, however many findings it has.
        text, code = ("", []) if finding.file in shown else (one.text, _format_changes(one.changes))
        shown.add(finding.file)
        if finding.rule == "broken":
            message = drop_reason(message, one.text)
            steps = format_inline(advise_on_rule(finding, detail, reader), MESSAGE_CHARACTERS)
            matches = _format_matches([explained[index] for index in group])
            # Where required code is missing, the diff shows it going.
            code = [matches] if is_forbidden(finding, detail) or len(group) > 1 or not code else code
        elif finding.rule == "reference":
            code, steps = [format_block([quote_reference(finding)])], IGNORE_REFERENCE
        elif detail and is_about_code(finding):
            message, code = drop_advice(message), _format_diffs(detail) or code
            steps = format_block(format_next_steps(detail, format_path, reader))
        elif finding.edits:
            code = [*_format_edits(finding.edits if finding.rule == "edited" else ()), *code]
            steps = _ADVICE_ON_NOTES[finding.rule]
        is_touch = is_about_code(finding) and review.report.is_since_commit
        section = _NOTES if finding.edits else _TOUCHED if is_touch else _NOTICES
        state = {"lost": "removed", "changed": "verified"}.get(finding.rule) if finding.edits else None
        facts = _format_facts(state or finding.rule, format_place(finding), record, finding.id)
        said = _capitalise(format_inline(message, MESSAGE_CHARACTERS))
        blocks = [said, format_quote(text, _TEXT_CHARACTERS), *code, steps]
        yield _Entry(_FAILS if finding.level == "error" else section, one.title, facts, blocks, len(group))


def _sort_touches(touches: Sequence[Touch]) -> list[Touch]:
    """Puts instructions and warnings first, and notes on code before those on files and folders."""
    return sorted(touches, key=lambda one: (not is_binding(one.record), one.record.line is None))


def _describe_touch(touch: Touch) -> _Entry:
    record, text = touch.record, format_quote(touch.record.body, _TEXT_CHARACTERS)
    changes = _format_changes(touch.changes)
    if touch.note_change is None:
        facts = _format_facts(f"code {touch.changes[0].how}", format_place(record), record, record.id)
        return _Entry(_TOUCHED, record.title, facts, [text, *changes, _advise(record)])
    edits = [one for one in touch.edits if not one.field.startswith("verified")]
    said = [f"Written by {record.author}."] if touch.note_change == "added" and record.author else []
    if len(edits) < len(touch.edits):
        said += [f"Verified {record.verified}." if record.verified else "Verified."]
        said += [f"The reason: “{record.verified_reason}”"] if record.verified_reason else []
    rules = [f"{one.kind}: {flatten(one.text, 400)}" for one in record.rules[:_MAX_MATCHES] if not touch.edits]
    state = "verified" if touch.edits and not edits else touch.note_change
    blocks = [format_inline(" ".join(said), MESSAGE_CHARACTERS), text, format_block(rules), *_format_edits(edits)]
    return _Entry(_NOTES, record.title, _format_facts(state, format_place(record), record, record.id), blocks + changes)


def _advise(record: Record) -> str:
    if record.freshness == "fresh":
        return "The code means the same as when the note was last confirmed, so there is nothing to run."
    return "Make sure that the change agrees with it."


def _format_facts(state: str, place: str, record: Record | None, id: str | None) -> str:
    name = f"{noun(record) if record else 'note'} {format_span(id)}" if id else ""
    return " · ".join(filter(None, [f"**{state}**", format_span(place), name]))


def _format_matches(group: Sequence[Explained]) -> str:
    findings = [one.finding for one in group]
    rows = [f"{flatten(format_place(one), 400)}  {flatten(one.code or '')}".rstrip() for one in findings[:_MAX_MATCHES]]
    more = len(findings) - _MAX_MATCHES
    return format_block(rows + [f"… and {more:,} more"] * (more > 0))


def _format_diffs(detail: Detail) -> list[str]:
    """Formats what has changed since the note was last fresh, which leaves out comments that would crowd the diff."""
    changed = [one for one in detail.every_place if one.diff][:_MAX_PLACES]
    named = [(format_span(format_place(one.state)) * bool(detail.also), one.diff) for one in changed]
    return [block for name, diff in named for block in (name, format_block(diff, "diff"))]


def _format_edits(edits: Sequence[Edit]) -> list[str]:
    rows = [row[:_TEXT_CHARACTERS] for edit in edits for row in (f" {edit.field}:", *diff_edit(edit))]
    return [format_block(rows, "diff")]


def _format_changes(changes: Sequence[CodeChange]) -> list[str]:
    blocks = []
    for change in changes[:_MAX_PLACES]:
        said = [f"In {format_span(change.path)}:"] if len(changes) > 1 else []
        said += [format_inline(change.remark, 500)] if change.remark else []
        if change.files:
            more = len(change.files) - _MAX_FILES
            files = [*map(format_span, change.files[:_MAX_FILES]), *[f"and {more:,} more"] * (more > 0)]
            said.append(f"Changed files: {', '.join(files)}.")
        elif not change.diff and not change.remark:
            said.append(f"The change {change.how} it.")
        blocks += [" ".join(said), format_block(change.diff, "diff")]
    more = len(changes) - _MAX_PLACES
    return blocks + [f"And {format_count(more, 'more place')}."] * (more > 0)


def _capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]
