"""Suggests sessions that are worth picking up again, and expected skills that have gone unused."""

from dataclasses import dataclass
from typing import Literal

from lore_ls.sessions import session_rows, times
from lore_ls.sessions.filters import Filter, build_where, to_sql_limit
from lore_ls.sessions.projects import load_by_name
from lore_ls.sessions.records import Session
from lore_ls.sessions.store import Store, Transaction


@dataclass(frozen=True)
class Suggestion:
    session: Session
    type: Literal["open_questions", "decisions"]
    items: tuple[str, ...]
    """The questions to answer, or the decisions to bear in mind."""


@dataclass(frozen=True)
class SkillGap:
    """A skill that the project expects and has not used in the period."""

    skill: str
    last_used: str | None


@dataclass(frozen=True)
class Suggestions:
    suggestions: tuple[Suggestion, ...]
    skill_gaps: tuple[SkillGap, ...]
    scanned: int


def suggest(
    store: Store, project: str | None = None, persona: str | None = None, days: float = 14, limit: int = 5
) -> Suggestions:
    """Returns, newest first, sessions with open questions (those that none continues lead), then with decisions."""
    wanted = Filter(project=project, persona=persona, days=days, superseded=False, user_scope=False, memory_files=False)
    with store.reading() as db:
        sql, values = build_where(db, wanted)
        numbers = db.column(
            f"SELECT number FROM sessions s WHERE {sql} AND (open_questions != '[]' OR decisions != '[]')"
            " ORDER BY open_questions = '[]', number IN (SELECT target FROM links WHERE type = 'continues'),"
            " active DESC LIMIT ?",
            *(*values, to_sql_limit(limit)),
        )
        suggestions = tuple(map(_to_suggestion, session_rows.load_all(db, numbers)))
        gaps = _find_skill_gaps(db, project, days) if project else ()
        return Suggestions(suggestions, gaps, session_rows.count(db, wanted))


def _to_suggestion(session: Session) -> Suggestion:
    if session.open_questions:
        return Suggestion(session, "open_questions", session.open_questions)
    return Suggestion(session, "decisions", session.decisions)


def _find_skill_gaps(db: Transaction, project: str, days: float) -> tuple[SkillGap, ...]:
    gaps = []
    for skill in load_by_name(db, project).expected_skills:
        sql, values = build_where(db, Filter(project=project, skills=[skill], expired=True, user_scope=False))
        last_used = db.value(f"SELECT max(active) FROM sessions s WHERE {sql}", *values)
        if not last_used or last_used < times.days_before(db.timestamp, days):
            gaps.append(SkillGap(skill, last_used))
    return tuple(gaps)
