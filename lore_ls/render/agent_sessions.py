"""Sessions for a coding agent."""

from collections.abc import Sequence
from itertools import zip_longest

from lore_ls.render import fence
from lore_ls.render.common import flatten
from lore_ls.render.fence import WHOLE_CHARACTERS
from lore_ls.render.session_facts import collect_facts, describe_links, list_states
from lore_ls.sessions.briefing import RankedSession, SessionBriefing
from lore_ls.sessions.digests import DigestItem
from lore_ls.sessions.named_agents import AgentContext
from lore_ls.sessions.records import Session, format_markdown
from lore_ls.workspace.records import LinkedSession, PastWork

_LINE_CHARACTERS = 200
# One session's share of a briefing: its title and some three statements.
_BRIEF_BYTES = 420
_AGENT_CONTEXT_BYTES = 4000
# A briefing has this many sessions in full. The others' decisions come from the digest, which needs no label for each.
_IN_FULL = 5
_DIGEST_SHARE = 0.2
_USER_SHARE = 0.2


def format_session(found: LinkedSession, related: str = "") -> str:
    session = found.session
    rest = f"`lore-ls show {fence.inline(session.short_id)}` has the rest"
    body = fence.join_lines(f"# {flatten(session.title)}", format_markdown(session))
    text = fence.join_lines(
        fence.format_session_label(session.id, session.active[:10], list_states(session)),
        fence.quote(body, WHOLE_CHARACTERS, rest),
        *(f"{name.lower()}: {fence.inline(value, 400)}" for name, value in collect_facts(session).items()),
    )
    links = fence.fit_section("Links:", describe_links(found), lambda line: f"- {fence.inline(line, 300)}")
    blocks = [text, links, fence.fit_section("Linked notes:", found.records, fence.format_mention), related]
    return fence.enclose(f"Lore session {fence.inline(session.short_id)}:", blocks)


def format_past_work(work: PastWork) -> str:
    rows = fence.take_fitting(map(_format_with_outcome, work.sessions), fence.LIST_BYTES)
    if left := work.total - len(rows):
        rows.append(f"{left:,} more: lore_search with kind=session and this path finds them.")
    return fence.format_section("Past sessions that worked on this code (lore_get has each):", rows)


def format_instructions(past: SessionBriefing, room: int) -> str:
    text = past.project.instructions.strip()
    if not text:
        return ""
    # The limit is in characters and the room in bytes.
    limit = len(text.encode()[:room].decode(errors="ignore")) if len(text.encode()) > room else room
    quoted = fence.quote(text, limit, "`lore-ls project show` has the rest")
    return f"--- instructions for the project {fence.inline(past.project.name, 60)}\n{quoted}"


def format_recall(past: SessionBriefing, room: int) -> list[str]:
    """Formats the best sessions, then the decisions of the others, then what holds in every project."""
    users = [_format_with_outcome(one.session) for one in past.user_records]
    user_block = _fit_rows("From your user's other work:", users, int(room * (_USER_SHARE if past.sessions else 1)))
    room -= fence.measure([user_block])
    reserved = int(room * _DIGEST_SHARE) if len(past.sessions) > 1 else 0
    # A session that has only a title needs no more than a row.
    telling = [one for one in past.sessions if _has_content(one.session) or one.same_branch or one.changed_files]
    briefs = [_format_ranked(one, min(_BRIEF_BYTES, room // 2)) for one in telling[:_IN_FULL]]
    full = fence.take_fitting(briefs, room - reserved)
    room -= fence.measure(full)
    others = [one for one in past.sessions if one not in telling[: len(full)]]
    entries = [
        DigestItem(text, one.session.short_id, one.session.active) for one in others for text in one.leading_decisions
    ]
    entries += past.digest.decisions if past.digest else ()
    rows = [
        f"- [{fence.inline(one.session_id)}, {one.time[:10]}] > {fence.inline(one.text, _LINE_CHARACTERS)}"
        for one in entries
    ]
    decided = _fit_rows("Decided in other sessions:", rows, room) if past.digest else ""
    rest = decided or _fit_rows(
        "Other sessions:", [format_mention(one.session) for one in others if one.session.title], room
    )
    return [block for block in (*full, rest, user_block) if block]


def format_agent_context(context: AgentContext) -> tuple[str, int]:
    """Returns the past sessions on an agent's topics as text, and how many it holds."""
    blocks = (_format_summary(one.hit.session, [f"topic: {one.topic}"], _BRIEF_BYTES) for one in context.hits)
    kept = fence.take_fitting(blocks, _AGENT_CONTEXT_BYTES - fence.FRAME_CHARACTERS)
    remark = fence.format_left_out(len(context.hits) - len(kept), "get_context_for has each topic's")
    return fence.enclose("Past sessions on this agent's topics:", kept, [remark]) if kept else "", len(kept)


def format_mention(session: Session) -> str:
    return fence.format_session_mention(session.short_id, session.active[:10], session.agent, session.title)


def _has_content(session: Session) -> bool:
    return bool(session.decisions or session.open_questions or session.summary or session.source != "captured")


def _format_ranked(ranked: RankedSession, room: int) -> str:
    files = ", ".join(ranked.changed_files)
    reasons = ["on this branch" if ranked.same_branch else "", files and f"edited what is changed now: {files}"]
    return _format_summary(ranked.session, reasons, room)


def _format_summary(session: Session, marks: Sequence[str], room: int) -> str:
    """Formats a session briefly. Questions and decisions alternate, so that many of one do not hide the other."""
    questions = [f"Open: {text}" for text in session.open_questions]
    decisions = [f"Decided: {text}" for text in session.decisions]
    statements = [text for pair in zip_longest(questions, decisions) for text in pair if text]
    texts = [session.title and f"# {flatten(session.title, 100)}", *statements, session.summary]
    rows = [f"> {fence.inline(text, _LINE_CHARACTERS)}" for text in texts if text.strip()]
    kept = fence.take_fitting(rows, room) or rows[:1]
    left = len(statements) + bool(session.title) - len(kept)
    fields = [session.agent and f"by: {session.agent}", *list_states(session), *marks]
    label = fence.format_session_label(session.short_id, session.active[:10], fields)
    return fence.join_lines(label, *kept, f"({left:,} more: lore_get has them.)" if left > 0 else "")


def _format_with_outcome(session: Session) -> str:
    outcome = fence.inline(next(iter([*session.decisions, *session.open_questions, session.summary])), 160)
    return f"{format_mention(session)}: {outcome}" if outcome else format_mention(session)


def _fit_rows(heading: str, rows: Sequence[str], room: int) -> str:
    return fence.format_section(heading, fence.take_fitting(rows, room - fence.measure([heading])))
