"""The replies of the MCP tools that read one thing or change something, and their errors."""

from collections.abc import Container, Mapping, Sequence
from pathlib import Path

from lore_ls.render import agent_details, agent_notes, agent_sessions, fence
from lore_ls.render.common import SCRUBBED, format_count, strip_controls
from lore_ls.sessions.records import Session
from lore_ls.workspace.records import (
    FileContext,
    LinkedSession,
    PlaceState,
    Record,
    RecordContext,
    Written,
    format_place,
)

_ERROR_CHARACTERS = 1200
_REMARK_CHARACTERS = 600
_FIELDS = ("title", "body", "type", "status", "also", "exclude", "require", "forbid")


def format_file_context(found: FileContext, offset: int, changes: Mapping[str, str]) -> str:
    past = agent_sessions.format_past_work(found.past_work)
    problem = fence.format_sessions_error(found.past_work.problem)
    budget = fence.BUDGET - len(problem)
    reply = agent_notes.format_notes(
        found.path, found.records, found.call_sites, found.invalid, offset, budget, past, changes
    )
    if found.inside:
        notes = format_count(found.inside, "note")
        reply += f"\nWhat is inside it has {notes}: call lore_read on a file, or lore_search."
    elif not found.kind:
        reply += "\nThis path does not exist yet."
    return fence.join_lines(reply, problem)


def format_record_context(found: RecordContext) -> str:
    related = fence.fit_section("On the same subject:", found.related, fence.format_mention)
    if isinstance(found.subject, LinkedSession):
        return agent_sessions.format_session(found.subject, related)
    linked = fence.fit_section("Sessions that link to it:", found.sessions, agent_sessions.format_mention)
    return agent_details.format_detail(found.subject, found.neighbours, [linked, related])


def format_write(written: Written) -> str:
    record = written.record
    wrote = f'Wrote {record.scope} note "{fence.inline(record.title)}" to {fence.inline(record.file, 400)}.'
    return fence.join_lines(wrote, fence.format_label(record), fence.format_rules(record), *_format_remarks(written))


def format_update(
    written: Written, was_moved: bool, was_verified: bool, fields: Container[str], before: Sequence[PlaceState] = ()
) -> str:
    """Formats the result of a change. Those of the places in `before` that the note has left are named."""
    record, changes = written.record, ["reattached"] * was_moved + ["verified"] * was_verified
    changes += [f"set {field}" for field in _FIELDS if field in fields]
    updated = f"Updated {_format_name(record)}: {', '.join(changes)}."
    now = set(map(format_place, record.places))
    left = ", ".join(one for one in map(format_place, before) if one not in now)
    dropped = left and f"It is no longer at {fence.inline(left, _REMARK_CHARACTERS)}."
    facts = [fence.format_label(record), dropped, fence.format_caution(record), fence.format_rules(record)]
    return fence.join_lines(updated, *facts, *_format_remarks(written))


def format_forget(record: Record, trash: Path) -> str:
    return f"Forgot {_format_name(record)}. Its file is kept at {fence.inline(str(trash), 400)}."


def format_feedback(record: Record, verdict: str) -> str:
    return f"Marked {_format_name(record)} as {verdict}.\n{fence.format_label(record)}"


def format_absent(paths: Sequence[str]) -> str:
    return f"Not on disk (deleted or misspelled): {fence.inline(', '.join(paths))}" if paths else ""


def format_saved_session(session: Session, is_new: bool) -> str:
    verb, edited = "Saved" if is_new else "Updated", {edit.path for edit in session.edits}
    files = f", on {format_count(len(edited), 'file')}" if edited else ""
    saved = f'{verb} session {fence.inline(session.short_id)} "{fence.inline(session.title)}"'
    return f"{saved} in the project {fence.inline(session.project or '', 60)}{files}."


def format_error(message: str) -> str:
    """Escapes and shortens an error's message, which may quote a title, a file name or source code."""
    text, half = strip_controls(message), _ERROR_CHARACTERS // 2
    if len(text) > _ERROR_CHARACTERS:
        # The way to correct the call comes last, so it is the middle that goes.
        text = f"{text[:half]}…{text[1 - half :]}"
    return "\n  ".join(fence.inline(row, _ERROR_CHARACTERS) for row in text.split("\n"))


def _format_remarks(written: Written) -> list[str]:
    remarks = [f"Note: {fence.inline(one, _REMARK_CHARACTERS)}" for one in written.remarks]
    return [*remarks, SCRUBBED * written.was_scrubbed]


def _format_name(record: Record) -> str:
    return f"{record.scope} {record.kind} {fence.inline(record.id, 64)}"
