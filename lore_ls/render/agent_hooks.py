"""What a hook puts before an agent. It states facts: an agent distrusts orders that come from neither user nor tool."""

from collections.abc import Sequence
from pathlib import Path

from lore_ls.render import fence
from lore_ls.render.common import counted, rank_nearness
from lore_ls.render.fence import BUDGET, NOTE_CHARACTERS, Told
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
# Nobody asked for the notes on a prompt, so they get less room.
_PROMPT_BUDGET = 3500


def share(texts: Sequence[str], parts_left: int) -> int:
    """The budget of the next part of an answer, after those that it has so far."""
    return (BUDGET - fence.size(texts)) // parts_left


def marked(texts: Sequence[str], root: Path | None) -> str:
    """The whole answer. `root` is where its paths start, if the agent is not there."""
    if not any(texts):
        return ""
    origin = fence.format_root(root, 200) if root else ""
    return fence.lines([fence.HOOK_OPENING, "\n\n".join(filter(None, texts)), origin, fence.HOOK_CLOSING])


def applying(records: Sequence[Record], budget: int) -> Told:
    """An instruction or warning that finds no room is offered again. The agent can ask for any other note."""
    if not records:
        return Told("")
    ranked = sorted(records, key=importance)
    choice = chosen(ranked, budget)
    text = fence.fenced(
        f"{counted(len(ranked), 'Lore note')} on this code, new or changed for this session:",
        [*choice.full, choice.format_mentions("lore_get or `lore-ls show ID` has the text")],
        [fence.format_left_out(len(ranked) - len(choice), "lore_read or `lore-ls list PATH` has them all")],
    )
    return Told(text, [one for index, one in enumerate(ranked) if index < len(choice.full) or not is_binding(one)])


def relevant(records: Sequence[Record], budget: int) -> Told:
    budget = min(budget, _PROMPT_BUDGET)
    room = budget - fence.FRAME_CHARACTERS
    blocks = fence.fitting((fence.note(record, min(NOTE_CHARACTERS, budget // 2)) for record in records), room)
    if not blocks:
        return Told("")
    return Told(fence.fenced("Lore notes whose words match this prompt:", blocks), records[: len(blocks)])


def disturbed(cause: Cause, details: Sequence[Detail], budget: int) -> Told:
    # Imported here, so that a hook does not pay for it while nothing changes.
    from lore_ls.render.agent_details import code_now, evidence

    details = sorted(details, key=lambda detail: (detail.record.path, detail.record.line or 0))

    def format_full(detail: Detail) -> str:
        # "It may no longer hold" would excuse the very change that is being reported.
        note = fence.note(detail.record, min(NOTE_CHARACTERS, budget // 4), with_caution=False)
        return fence.lines([note, evidence(detail) or code_now(detail)])

    choice = fence.choose(details, budget - fence.FRAME_CHARACTERS, format_full, lambda one: fence.mention(one.record))
    count = len(details)
    what = f"a Lore {details[0].record.type}" if count == 1 else f"{count:,} Lore instructions or warnings"
    text = fence.fenced(
        _HEADINGS[cause].format(what),
        [*choice.full, choice.format_mentions("lore_get has the text and the diff")],
        [fence.format_left_out(count - len(choice), "lore_check or `lore-ls check` has them all"), _CONSEQUENCE],
    )
    return Told(text, [detail.record for detail in details[: len(choice.full)]])


def chosen(ranked: Sequence[Record], budget: int) -> fence.Choice:
    limit = min(NOTE_CHARACTERS, budget // 4)
    return fence.choose(ranked, budget - fence.FRAME_CHARACTERS, lambda one: fence.note(one, limit), fence.mention)


def importance(record: Record) -> tuple[object, ...]:
    """Instructions and warnings first, and among equals the nearest, which has the longest path."""
    is_lost, is_instruction = record.trouble == "lost", record.type == "ai-instruction"
    place = (record.path, not is_instruction, record.line or 0, record.file)
    return (not is_binding(record), is_lost, rank_nearness(record), claim_rank(record), *place)
