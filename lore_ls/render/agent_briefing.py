"""The opening briefing, which the session-start hook and `lore_context` share."""

from lore_ls.render import fence
from lore_ls.render.agent_hooks import choose_notes, rank_note
from lore_ls.render.agent_notes import format_with_gist
from lore_ls.render.fence import AgentText
from lore_ls.text.counts import format_count
from lore_ls.workspace.records import Briefing, Topic

# The most that the setting can ask for: agents cut a hook's answer not far above it. Topics get as much again.
BUDGET = 8000
# Any less leaves no room beside the frame.
_MIN_BUDGET = 1600
_BYTES_PER_TOKEN = 4
_INSTRUCTIONS_SHARE = 0.35
# When both would fill the briefing, sessions get this much of it and notes the rest.
_SESSIONS_SHARE = 0.5


def format_briefing(briefing: Briefing, budget: int = BUDGET, is_partial: bool = False) -> AgentText:
    """`is_partial` says that a hook had no time for all the notes, so that the counts may be too low."""
    least = "at least " * is_partial
    budget = min(budget, max(_MIN_BUDGET, briefing.tokens * _BYTES_PER_TOKEN))
    past = briefing.recall.past if briefing.recall else None
    problem = fence.format_sessions_error(briefing.recall.problem if briefing.recall else None)
    room = budget - fence.FRAME_CHARACTERS - len(problem)
    ranked = sorted(briefing.general, key=rank_note)
    instructions, sessions = "", []
    if past:
        # Imported here, so that the hook on each file does not pay for it.
        from lore_ls.render import agent_sessions

        instructions = agent_sessions.format_instructions(past, int(room * _INSTRUCTIONS_SHARE))
        room -= fence.measure([instructions])
        wanted = choose_notes(ranked, room + fence.FRAME_CHARACTERS)
        spare = room - fence.measure([*wanted.full, *wanted.mentions])
        sessions = agent_sessions.format_recall(past, max(spare, int(room * _SESSIONS_SHARE)))
    choice = choose_notes(ranked, room - fence.measure(sessions) + fence.FRAME_CHARACTERS)
    blocks = [instructions, *choice.full, choice.format_mentions()]
    blocks += [*sessions, *(_format_topic(topic, budget // len(briefing.topics)) for topic in briefing.topics)]
    heading = f"This project has {least}{format_count(briefing.notes, 'open Lore note')}"
    if past and past.total:
        heading += f" and {format_count(past.total, 'past session')}. For reference; check it against the code:"
    else:
        heading += ". These hold throughout:" if ranked or instructions else "."
    remarks = [*_format_remarks(briefing, len(ranked) - len(choice), least), problem]
    return AgentText(fence.enclose(heading, blocks, remarks), ranked[: len(choice.full)])


def _format_remarks(briefing: Briefing, left: int, least: str) -> list[str]:
    counts = {
        "Instructions and warnings whose code has changed or gone": briefing.alarms,
        "Note files that are invalid and not served": briefing.invalid,
    }
    agent = briefing.recall and briefing.recall.agent
    return [
        fence.format_left_out(left, "lore_read on the path . has them all"),
        *(f"{what}: {least}{count:,} (`lore-ls check` lists them)." for what, count in counts.items() if count),
        f"Stored topics: {agent.status}{f' ({agent.message})' if agent.message else ''}." if agent else "",
        "lore_read gives a file's notes, lore_search finds other notes and sessions, and lore_write saves what the code"
        " cannot say.",
    ]


def _format_topic(topic: Topic, room: int) -> str:
    heading = f'On "{fence.inline(topic.name, 40)}":'
    if not topic.total:
        return f"{heading} nothing."
    gists = (format_with_gist(record, topic.name) for record in topic.records)
    rows = fence.take_fitting(gists, room - fence.measure([heading, _format_more(topic.total)]))
    return fence.join_lines(heading, *rows, _format_more(topic.total - len(rows)))


def _format_more(count: int) -> str:
    return f"{count:,} more: lore_search has them." if count else ""
