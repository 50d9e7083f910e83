"""The replies of the MCP tools that read one thing or change something, and their errors."""

from collections.abc import Collection, Container, Mapping, Sequence
from pathlib import Path

from lore_ls.render import agent_details, agent_notes, agent_sessions, fence
from lore_ls.render.common import SCRUBBED, strip_controls
from lore_ls.sessions.records import Session
from lore_ls.text.counts import format_count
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
_ALIKE = {"conflicting": "It seems to contradict", "duplicate": "It seems to repeat", "similar": "It may overlap with"}
_MAX_ALIKE = 3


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


def format_write(written: Written, alike: Sequence[tuple[str, Record]] = ()) -> str:
    """Formats a new note. `alike` has the notes that it is like, each after its likeness."""
    record = written.record
    wrote = f'Wrote {record.scope} note "{fence.inline(record.title)}" to {fence.inline(record.file, 400)}.'
    facts = [fence.format_label(record), fence.format_rules(record), *_format_remarks(written)]
    return fence.join_lines(wrote, *facts, _format_alike(alike))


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


def format_left_alone(fields: Sequence[str]) -> str:
    advice = "an empty value beside a change does not clear a field. To clear one, send it alone"
    return f"Left {', '.join(fields)} unchanged: {advice}." if fields else ""


def format_replaced(fields: Collection[str], how: str = "call lore_get with this id and earlier=1") -> str:
    return f"Kept the earlier {', '.join(fields)}: to get the text back, {how}." if fields else ""


def format_earlier(changes: Sequence[Mapping[str, object]], number: int) -> str:
    """Formats what one change to a session replaced. The latest change has the number 1."""
    if number > len(changes):
        return f"Only {format_count(len(changes), 'change')} replaced text of this session; give a lower `earlier`."
    rows = []
    for name, value in changes[number - 1].items():
        rows += [f"## {name}", *([f"- {item}" for item in value] if isinstance(value, list) else [str(value)])]
    text = fence.quote("\n".join(rows), fence.WHOLE_CHARACTERS, "`lore-ls export` has the rest")
    more = f"earlier={number + 1} gives the change before it." if number < len(changes) else ""
    return fence.enclose("What was replaced. To restore a field, save it again:", [text], [more])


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


def _format_alike(alike: Sequence[tuple[str, Record]]) -> str:
    blocks = [
        f"{_ALIKE[likeness]} {_format_name(other)}, on {fence.format_location(other)}:\n"
        + fence.quote(fence.join_lines(f"# {other.title}", other.body), _REMARK_CHARACTERS, "lore_get has the rest")
        for likeness, other in alike[:_MAX_ALIKE]
    ]
    advice = "Unless both are needed, correct or forget one with lore_update, or tell your user."
    remarks = [fence.format_left_out(len(alike) - len(blocks), "lore_read lists them"), advice]
    return fence.enclose("Compare it with what is already noted on this code:", blocks, remarks) if alike else ""


def _format_remarks(written: Written) -> list[str]:
    remarks = [f"Note: {fence.inline(one, _REMARK_CHARACTERS)}" for one in written.remarks]
    return [*remarks, SCRUBBED * written.was_scrubbed]


def _format_name(record: Record) -> str:
    return f"{record.scope} {record.kind} {fence.inline(record.id, 64)}"
