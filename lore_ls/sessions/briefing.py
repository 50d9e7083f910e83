"""Ranks past sessions for the briefing that an agent gets when its session starts."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from lore_ls.search.terms import extract_topic_words
from lore_ls.sessions import session_rows, times
from lore_ls.sessions.digests import Digest, build_digest
from lore_ls.sessions.filters import Filter, build_where, to_sql_limit
from lore_ls.sessions.project_lookup import find_project
from lore_ls.sessions.projects import load_by_name
from lore_ls.sessions.records import HERE, Project, Session
from lore_ls.sessions.search import rank_sessions
from lore_ls.sessions.store import Store, Transaction, to_json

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
# Being on one of these branches says nothing about the work.
_TRUNKS = ("main", "master", "trunk", "develop", "dev", "HEAD")
_BRANCH_KIND = re.compile(r".*/|^(?:feat|feature|fix|bugfix|hotfix|chore|wip)[-_]")

_NOT_EMPTY = (
    "(decisions != '[]' OR open_questions != '[]' OR artifacts != '[]' OR trim(summary, char(9, 10, 13, 32)) != ''"
    " OR reasoning_notes NOT NULL OR EXISTS (SELECT 1 FROM edits WHERE session = s.number))"
)


@dataclass(frozen=True)
class RankedSession:
    session: Session
    score: float
    same_branch: bool
    changed_files: tuple[str, ...]
    """The changed files that the session edited."""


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


def build_briefing(
    store: Store, branch: str | None = None, changed: Sequence[str] = (), limit: int = 5, project: str = HERE
) -> SessionBriefing:
    """Returns each scope's best `limit` sessions, skipping expired, superseded, external and empty ones."""
    wanted = Filter(project=project, superseded=False, memory_files=False)
    branch = None if branch in _TRUNKS else branch
    most = to_sql_limit(limit)
    with store.reading() as db:
        sql, values = build_where(db, wanted)
        candidates = db.rows(
            "SELECT number, scope, active, pinned, branch, open_questions != '[]' AS has_questions,"
            " json_array_length(decisions) AS decisions, artifacts != '[]' AS has_artifacts"
            f" FROM sessions s WHERE {sql} AND {_NOT_EMPTY}",
            *values,
        )
        files, relevance = _score_changed_files(db, project, changed)
        for number, points in _score_branch_name(db, wanted, branch).items():
            relevance[number] += points

        def rank_scope(scope: str) -> tuple[RankedSession, ...]:
            scored = []
            for row in (row for row in candidates if row["scope"] == scope):
                same_branch = bool(branch) and row["branch"] == branch and scope == "project"
                score = _score(row, relevance.get(row["number"], 0) + _SAME_BRANCH * same_branch, db.timestamp)
                scored.append((score, row["active"], row["number"], same_branch))
            return tuple(
                RankedSession(session_rows.load(db, number), score, same_branch, tuple(files[number]))
                for score, _, number, same_branch in sorted(scored, reverse=True)[:most]
            )

        digest = build_digest(db, project, None)
        return SessionBriefing(
            load_by_name(db, project),
            rank_scope("project"),
            rank_scope("user"),
            total=len(candidates),
            digest=digest if not digest.disabled and (digest.decisions or digest.open_questions) else None,
        )


def _score(row: sqlite3.Row, relevance: float, now: str) -> float:
    recency = 1 / (1 + times.age_in_days(row["active"], now) / _HALF_DECAYED_DAYS)
    content = _ANY_SESSION + _OPEN_QUESTIONS * row["has_questions"] + _ARTIFACTS * row["has_artifacts"]
    content += _EACH_DECISION * min(_MAX_DECISIONS, row["decisions"])
    return float(content * recency + relevance * (1 + recency) / 2 + _PINNED * row["pinned"])


def _score_changed_files(
    db: Transaction, project: str, changed: Sequence[str]
) -> tuple[defaultdict[int, list[str]], defaultdict[int, float]]:
    """Returns, by session, the changed files that it edited and the points that they earn."""
    editors = defaultdict(list)
    for path, number in db.run(
        "SELECT DISTINCT path, session FROM edits CROSS JOIN sessions ON number = session"
        " WHERE path IN (SELECT value FROM json_each(?)) AND project = ? ORDER BY path",
        to_json([path.encode(errors="replace").decode() for path in changed]),
        find_project(db, project),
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
