"""The text that a hook gives an agent. It states facts: an agent distrusts orders from neither user nor tool."""

from collections.abc import Sequence
from pathlib import Path

from lore_ls.frozen import replace
from lore_ls.render import fence
from lore_ls.render.common import rank_nearness
from lore_ls.render.fence import BUDGET, NOTE_CHARACTERS, AgentText
from lore_ls.text.counts import format_count
from lore_ls.workspace.records import Cause, Detail, Record, claim_rank, is_binding

_HEADINGS: dict[Cause, str] = {
    "edit": "This edit changed or removed the code under {}:",
    "shell": "While this command ran, the code under {} was changed or removed:",
    "unknown": "The code under {} was changed or removed, by a recent tool call or by someone else:",
}
_CONSEQUENCE = (
    "If the change goes against a note, the code needs restoring or the user needs to know. If the note still holds,"
    " `lore-ls verify ID` records that; for a team note, that is the user's decision."
)
_IN_STEP = "The places of a note belong together, so its other places may need the same change."
UNCHECKED_AT_STOP = (
    "Not checked yet, for lack of time: whether this session's changes keep the rules of this project's Lore notes."
    " lore_check or `lore-ls check --since HEAD` finishes that, and the turn can end once it shows no rule that this"
    " session broke."
)
# Nobody asked for the notes on a prompt or a failure, so they get less room.
_PROMPT_BUDGET = 3500


def allot_budget(texts: Sequence[str], parts_left: int) -> int:
    """Returns the budget for the next part of an answer, given the parts so far."""
    return (BUDGET - fence.measure(texts)) // parts_left


def format_answer(texts: Sequence[str], root: Path | None) -> str:
    """Joins the parts inside the hook's tags. `root` is where their paths start, if the agent is not there."""
    if not any(texts):
        return ""
    origin = fence.format_root(root, 200) if root else ""
    return fence.join_lines(fence.HOOK_OPENING, "\n\n".join(filter(None, texts)), origin, fence.HOOK_CLOSING)


def format_unchecked(notes: int, has_rules: bool, has_references: bool) -> str:
    """Says what a call has left for the next, if anything."""
    parts = {
        f"the code under {format_count(notes, 'Lore note')}": notes,
        "Lore's rules": has_rules,
        "the references in instruction files": has_references,
    }
    if not any(parts.values()):
        return ""
    lacking = "Changes and notes may be missing here, and a note may lack its line. " if notes else ""
    return (
        f"Not checked yet, for lack of time: {'; '.join(part for part, is_left in parts.items() if is_left)}. {lacking}"
        "The next hook call goes on; `lore-ls check` checks it all now."
    )


def format_file_notes(records: Sequence[Record], budget: int) -> AgentText:
    """Formats the notes on some files. Only an instruction or warning that finds no room is offered again."""
    if not records:
        return AgentText("")
    ranked = sorted(records, key=rank_note)
    choice = choose_notes(ranked, budget)
    text = fence.enclose(
        f"{format_count(len(ranked), 'Lore note')} on this code, new or changed for this session:",
        [*choice.full, choice.format_mentions("lore_get or `lore-ls show ID` has the text")],
        [fence.format_left_out(len(ranked) - len(choice), "lore_read or `lore-ls list PATH` has them all")],
    )
    return AgentText(text, [one for index, one in enumerate(ranked) if index < len(choice.full) or not is_binding(one)])


def format_prompt_notes(records: Sequence[Record], budget: int) -> AgentText:
    budget = min(budget, _PROMPT_BUDGET)
    notes = (fence.format_note(record, min(NOTE_CHARACTERS, budget // 2)) for record in records)
    blocks = fence.take_fitting(notes, budget - fence.FRAME_CHARACTERS)
    if not blocks:
        return AgentText("")
    return AgentText(fence.enclose("Lore notes whose words match this prompt:", blocks), records[: len(blocks)])


def format_failure_notes(new: Sequence[Record], known: Sequence[Record], budget: int) -> AgentText:
    """Formats the notes that quote a command's error. The `known` ones were offered before, and are only named."""
    if not (new or known):
        return AgentText("")
    choice = choose_notes(new, min(budget, _PROMPT_BUDGET))
    choice = replace(choice, mentions=[*choice.mentions, *map(fence.format_mention, known)])
    subject = "A Lore note quotes" if len(new) + len(known) == 1 else "These Lore notes each quote"
    blocks = [*choice.full, choice.format_mentions("lore_get or `lore-ls show ID` has the text")]
    return AgentText(fence.enclose(f"{subject} an error in this command's output:", blocks), new[: len(choice.full)])


def format_edit_impact(cause: Cause, details: Sequence[Detail], budget: int) -> AgentText:
    """Formats the instructions and warnings whose code a tool call changed or removed, given a detail per place."""
    # Imported here, so that a hook does not pay for it while nothing changes.
    from lore_ls.render.agent_details import format_changed_places

    by_note: dict[str, list[Detail]] = {}
    for detail in sorted(details, key=lambda detail: (detail.record.path, detail.record.line or 0)):
        # An edit is in no commit yet, so the commit would be that of an earlier change.
        by_note.setdefault(detail.record.file, []).append(replace(detail, commit=None) if cause == "edit" else detail)
    records = [places[0].record for places in by_note.values()]

    def format_full(record: Record) -> str:
        # "It may no longer hold" would excuse the very change that is being reported.
        note = fence.format_note(record, min(NOTE_CHARACTERS, budget // 4), with_caution=False)
        places = sorted(by_note[record.file], key=lambda one: one.place)
        return fence.join_lines(note, format_changed_places(places, budget))

    in_step = _IN_STEP if any(not one.trouble for record in records for one in record.places) else ""
    choice = fence.choose(records, budget - len(in_step), format_full, fence.format_mention)
    count = len(records)
    left_out = fence.format_left_out(count - len(choice), "lore_check or `lore-ls check` has them all")
    what = f"a Lore {records[0].type}" if count == 1 else f"{count:,} Lore instructions or warnings"
    text = fence.enclose(
        _HEADINGS[cause].format(what),
        [*choice.full, choice.format_mentions("lore_get has the text and the diff")],
        [left_out, in_step, _CONSEQUENCE],
    )
    return AgentText(text, records[: len(choice.full)])


def choose_notes(ranked: Sequence[Record], budget: int) -> fence.Choice:
    limit = min(NOTE_CHARACTERS, budget // 4)
    return fence.choose(ranked, budget, lambda one: fence.format_note(one, limit), fence.format_mention)


def rank_note(record: Record) -> tuple[object, ...]:
    """Returns a sort key that puts instructions and warnings first, and among equals the nearest."""
    is_lost, is_instruction = record.here.trouble == "lost", record.type == "ai-instruction"
    place = (record.path, not is_instruction, record.line or 0, record.file)
    return (not is_binding(record), is_lost, rank_nearness(record), claim_rank(record), *place)
