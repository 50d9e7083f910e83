"""What a hook tells an agent about rules: those that its work broke or excused, and those that cannot be run."""

from collections.abc import Container, Sequence
from typing import Literal

from lore_ls.render import fence
from lore_ls.render.fence import NOTE_CHARACTERS, AgentText
from lore_ls.text.counts import format_count
from lore_ls.workspace.records import Cause, Record
from lore_ls.workspace.rule_records import Violation

Topic = Literal[Cause, "allowed", "unchecked", "stop", "submodule"]
"""What a section is about. A cause stands for the rules that it broke."""

_FIX = "The code needs to keep the rule. If the task cannot be done within it, the user needs to know."
_WORDING: dict[Topic, tuple[str, str]] = {
    "edit": ("This edit broke a rule of {}:", _FIX),
    "shell": ("While this command ran, a rule of {} was broken:", _FIX),
    "unknown": ("A rule of {} was broken, by a recent tool call or by someone else:", _FIX),
    "submodule": ("In the repository that holds this submodule, a rule of {} is not known to hold:", _FIX),
    "allowed": (
        "A new `lore-ls: allow` comment excuses code from a rule of {}:",
        "Whether to make an exception is the user's decision: tell your user about this comment, and why it is there.",
    ),
    "unchecked": (
        "A rule of {} could not be run:",
        "Nothing checks this rule here, and it still applies. Tell your user, who can mend the cause.",
    ),
    "stop": (
        "This turn would end with a rule of {} broken by this session's changes:",
        "Change the code so that it keeps the rule. If that cannot be done, or the change is not yours, tell your user"
        " so. Do not weaken or excuse the rule yourself. This is not asked twice for a note.",
    ),
}
_ADVISORY = "These rules are advisory: breaking one fails no check."
# Of the budget, for the places of one note.
_PLACES_SHARE = 0.2
_PLACE_CHARACTERS = 600


def format_violations(topic: Topic, violations: Sequence[Violation], budget: int) -> AgentText:
    """Formats each note with its reason, and under it the places."""
    by_note: dict[str, list[Violation]] = {}
    for one in sorted(violations, key=lambda one: (one.record.advisory, one.path, one.line or 0)):
        by_note.setdefault(one.record.file, []).append(one)
    records = [found[0].record for found in by_note.values()]
    advice = "lore_check or `lore-ls check --since HEAD` has them all"

    def format_full(record: Record) -> str:
        note = fence.format_note(record, min(NOTE_CHARACTERS, budget // 5), with_caution=False)
        places = list(map(_format_violation, by_note[record.file]))
        rows = fence.take_fitting(places, int(budget * _PLACES_SHARE)) or places[:1]
        return fence.join_lines(note, *rows, fence.format_left_out(len(places) - len(rows), advice))

    def format_short(record: Record) -> str:
        return f"{fence.format_mention(record)}\n  at {_format_place(by_note[record.file][0])}"

    heading, consequence = _WORDING[topic]
    if consequence == _FIX and all(record.advisory for record in records):
        consequence = _ADVISORY
    choice = fence.choose(records, budget - len(consequence), format_full, format_short)
    text = fence.enclose(
        heading.format(_name_notes(records)),
        [*choice.full, choice.format_mentions()],
        [fence.format_left_out(len(records) - len(choice), advice), consequence],
    )
    return AgentText(text, records[: len(choice.full)])


def format_kept_rules(records: Sequence[Record], shown: Container[str], budget: int) -> AgentText:
    """Names the notes whose code changed within their rules. Those whose file is in `shown` need not come again."""
    rows = fence.take_fitting(map(fence.format_mention, records), budget - fence.FRAME_CHARACTERS)
    text = fence.enclose(
        f"The code under {_name_notes(records)} was changed or removed, which broke no rule:",
        [fence.join_lines(*rows)],
        [
            fence.format_left_out(len(records) - len(rows), "lore_check has them all"),
            "A rule can hold over a real bug, so the note's point still matters; lore_get has its text and the diff.",
        ],
    )
    return AgentText(text, [record for record in records[: len(rows)] if record.file in shown])


def _name_notes(records: Sequence[Record]) -> str:
    return f"a Lore {records[0].type}" if len(records) == 1 else format_count(len(records), "Lore note")


def _format_place(one: Violation) -> str:
    return fence.inline(one.path) + (f":{one.line}" if one.line else "")


def _format_violation(one: Violation) -> str:
    return f"At {_format_place(one)}:\n{fence.quote(fence.join_lines(one.message, one.code), _PLACE_CHARACTERS)}"
