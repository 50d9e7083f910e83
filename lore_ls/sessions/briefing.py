"""Ranks past sessions for the briefing that an agent gets when its session starts.

The captured parts of one conversation count as one session. `statements` chooses what is told of each.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from lore_ls.search.terms import extract_topic_words
from lore_ls.sessions import bookmarks, session_rows, times
from lore_ls.sessions.digests import Digest, build_digest
from lore_ls.sessions.filters import Filter, build_where, to_sql_limit
from lore_ls.sessions.project_lookup import find_project
from lore_ls.sessions.projects import load_by_name
from lore_ls.sessions.records import HERE, TRUNKS, Project, Session
from lore_ls.sessions.search import rank_sessions
from lore_ls.sessions.statements import Selection, Statement, list_leading
from lore_ls.sessions.store import Store, Transaction, from_json, to_json

# Points for content. They decay with age, so that a question left open last year does not lead every briefing.
_ANY_SESSION = 2.0
_OPEN_QUESTIONS = 3.0
_EACH_DECISION, _MAX_DECISIONS = 1.0, 2
_ARTIFACTS = 0.5
_HALF_DECAYED_DAYS = 7
# Points for relevance. They decay by half at most: old work on the file at hand beats new work elsewhere.
_SAME_BRANCH = 5.0
_CHANGED_FILES = 6.0
_BRANCH_SUBJECT = 5.0
# Points for a pin. They never decay, and equal those of a session with decisions that is a few days old.
_PINNED = 3.0

# A file that every session edits, such as a changelog, says less. Up to this many sessions it counts in full.
_FEW_EDITORS = 5
_SUBJECT_HITS = 20
# How many sessions are looked at for something to tell, and for what reverses it. More slows the agent's start.
_EXAMINED_SESSIONS = 60
_DIGEST_DECISIONS = 30
_BRANCH_KIND = re.compile(r".*/|^(?:feat|feature|fix|bugfix|hotfix|chore|wip)[-_]")

_NOT_EMPTY = (
    "(decisions != '[]' OR open_questions != '[]' OR artifacts != '[]' OR trim(summary, char(9, 10, 13, 32)) != ''"
    " OR reasoning_notes NOT NULL OR EXISTS (SELECT 1 FROM edits WHERE session = s.number))"
)


@dataclass(frozen=True)
class RankedSession:
    session: Session
    """With only what is worth telling. Its title is empty if that is not."""
    score: float
    same_branch: bool
    changed_files: tuple[str, ...]
    """The changed files that the session edited."""

    @property
    def leading_decisions(self) -> tuple[str, ...]:
        return list_leading(self.session)


@dataclass(frozen=True)
class SessionBriefing:
    project: Project
    """The project, whose instructions open the briefing."""
    sessions: tuple[RankedSession, ...]
    user_records: tuple[RankedSession, ...]
    """Sessions of the user scope, ranked apart so that they and the project's sessions do not crowd each other out."""
    total: int
    """How many sessions there were to choose from."""
    digest: Digest | None
    """None if the digest is disabled, or has no decisions and no open questions."""
    is_outdated: bool = False
    """Whether an older release summarised one of the best sessions."""


def build_briefing(
    store: Store, branch: str | None = None, changed: Sequence[str] = (), limit: int = 5
) -> SessionBriefing:
    """Returns each scope's best `limit` sessions, skipping expired, superseded, external and empty ones."""
    wanted = Filter(project=HERE, superseded=False, memory_files=False)
    branch = None if branch in TRUNKS else branch
    most = to_sql_limit(limit)
    with store.reading() as db:
        sql, values = build_where(db, wanted)
        candidates = db.rows(
            "SELECT number, scope, active, pinned, branch, open_questions != '[]' AS has_questions,"
            " json_array_length(decisions) AS decisions, artifacts != '[]' AS has_artifacts"
            f" FROM sessions s WHERE {sql} AND {_NOT_EMPTY}",
            *values,
        )
        files, relevance = _score_changed_files(db, changed)
        for number, points in _score_branch_name(db, wanted, branch).items():
            relevance[number] += points

        same_branch = {
            row["number"] for row in candidates if branch and row["branch"] == branch and row["scope"] == "project"
        }
        scores = {
            row["number"]: _score(
                row, relevance[row["number"]] + _SAME_BRANCH * (row["number"] in same_branch), db.timestamp
            )
            for row in candidates
        }
        candidates.sort(key=lambda row: (scores[row["number"]], row["active"], row["number"]), reverse=True)
        conversations = _group_parts(db, [row["number"] for row in candidates])
        scopes = {row["number"]: row["scope"] for row in candidates}
        decided = _load_decisions(db, sql, values)
        selection = Selection(decided)

        def rank_scope(scope: str) -> Iterator[RankedSession]:
            for numbers in islice(
                (some for some in conversations if scopes[some[0]] == scope), max(most, _EXAMINED_SESSIONS)
            ):
                session = selection.condense(sorted(session_rows.load_all(db, numbers), key=lambda one: one.active))
                if session.title or session.decisions or session.open_questions or session.summary:
                    edited = tuple(dict.fromkeys(path for number in numbers for path in files[number]))
                    yield RankedSession(session, scores[numbers[0]], not same_branch.isdisjoint(numbers), edited)

        return SessionBriefing(
            load_by_name(db, HERE),
            tuple(islice(rank_scope("project"), most)),
            tuple(islice(rank_scope("user"), most)),
            total=len(conversations),
            digest=_condense_digest(build_digest(db, HERE, None), decided, selection),
            is_outdated=any(bookmarks.is_outdated(db, row["number"]) for row in candidates[:_EXAMINED_SESSIONS]),
        )


def _group_parts(db: Transaction, numbers: list[int]) -> list[list[int]]:
    """Groups the sessions by conversation, and keeps their order."""
    groups = {number: [number] for number in numbers}
    for later, earlier in db.run(
        "SELECT session, target FROM links JOIN sessions a ON a.number = session JOIN sessions b ON b.number = target"
        " WHERE type = 'continues' AND a.source = 'captured' AND b.source = 'captured' AND a.scope = b.scope"
    ):
        if later in groups and earlier in groups and groups[later] is not groups[earlier]:
            joined = groups[later] + groups[earlier]
            groups |= dict.fromkeys(joined, joined)
    conversations = defaultdict(list)
    for number in numbers:
        conversations[groups[number][0]].append(number)
    return list(conversations.values())


def _load_decisions(db: Transaction, sql: str, values: Sequence[object]) -> list[Statement]:
    found = db.run(
        "SELECT decisions, active, source = 'captured' AND json_extract(authors, '$.decisions') IS NULL FROM sessions s"
        f" WHERE {sql} AND decisions != '[]' ORDER BY active DESC LIMIT ?",
        *(*values, _EXAMINED_SESSIONS),
    )
    return [Statement(text, active, bool(captured)) for cell, active, captured in found for text in from_json(cell)]


def _condense_digest(digest: Digest, decided: list[Statement], selection: Selection) -> Digest | None:
    """Keeps the digest's first decisions that are worth telling, and that no chosen session tells already."""
    if digest.disabled or not (digest.decisions or digest.open_questions):
        return None
    captured = {one.text for one in decided if one.is_captured}
    # A captured session's later decisions refine its first, and are told only under it.
    leading = {item.session_id: item for item in reversed(digest.decisions)}
    kept = (
        replace(item, text=text)
        for item in digest.decisions
        if item.text not in captured or item is leading[item.session_id]
        for text in selection.admit_decisions([Statement(item.text, item.time, item.text in captured)])
    )
    return replace(digest, decisions=tuple(islice(kept, _DIGEST_DECISIONS)))


def _score(row: sqlite3.Row, relevance: float, now: str) -> float:
    recency = 1 / (1 + times.age_in_days(row["active"], now) / _HALF_DECAYED_DAYS)
    content = _ANY_SESSION + _OPEN_QUESTIONS * row["has_questions"] + _ARTIFACTS * row["has_artifacts"]
    content += _EACH_DECISION * min(_MAX_DECISIONS, row["decisions"])
    return float(content * recency + relevance * (1 + recency) / 2 + _PINNED * row["pinned"])


def _score_changed_files(
    db: Transaction, changed: Sequence[str]
) -> tuple[defaultdict[int, list[str]], defaultdict[int, float]]:
    """Returns, by session, the changed files that it edited and the points that they earn."""
    editors = defaultdict(list)
    for path, number in db.run(
        "SELECT DISTINCT path, session FROM edits CROSS JOIN sessions ON number = session"
        " WHERE path IN (SELECT value FROM json_each(?)) AND project = ? ORDER BY path",
        to_json([path.encode(errors="replace").decode() for path in changed]),
        find_project(db, HERE),
    ):
        editors[path].append(number)
    files: defaultdict[int, list[str]] = defaultdict(list)
    points: defaultdict[int, float] = defaultdict(float)
    for path, numbers in editors.items():
        file_points = _CHANGED_FILES * min(1, (_FEW_EDITORS / len(numbers)) ** 0.5)
        for number in numbers:
            files[number].append(path)
            # Each further file adds half as much as the one before.
            points[number] += file_points * 0.5 ** (len(files[number]) - 1)
    return files, points


def _score_branch_name(db: Transaction, wanted: Filter, branch: str | None) -> dict[int, float]:
    """Returns points for the sessions that match the words of a branch name such as `fix/webhook-retries`."""
    subject = " ".join(extract_topic_words(_BRANCH_KIND.sub("", branch or "")))
    scores, _ = rank_sessions(db, subject, wanted, _SUBJECT_HITS)
    return {number: _BRANCH_SUBJECT * score / max(scores.values()) for number, score in scores.items()}
