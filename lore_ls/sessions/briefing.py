"""Choosing what an agent should know as its session starts."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from lore_ls.search.terms import extract_topic_words
from lore_ls.sessions import rows, times
from lore_ls.sessions.digests import Digest, digest_of
from lore_ls.sessions.filters import Filter, checked_limit, where
from lore_ls.sessions.project_lookup import find_project
from lore_ls.sessions.projects import project_named
from lore_ls.sessions.records import HERE, Project, Session
from lore_ls.sessions.search import ranked
from lore_ls.sessions.store import Store, Transaction, to_json

# What a session holds. These points fade, so that a question left open last year does not lead every briefing.
_ANY_SESSION = 2.0
_OPEN_QUESTIONS = 3.0
_EACH_DECISION, _MAX_DECISIONS = 1.0, 2
_ARTIFACTS = 0.5
_HALF_FADED_DAYS = 7
# Why it matters now. These fade by half at most: old work on the file at hand beats new work elsewhere.
_SAME_BRANCH = 5.0
_CHANGED_FILES = 6.0
_BRANCH_SUBJECT = 5.0
# It never fades, and is worth a few days' old session with decisions.
_PINNED = 3.0

# A file that every session edits, such as a changelog, says less. Up to this many editors it counts in full.
_FEW_EDITORS = 5
_SUBJECT_HITS = 20
# Sharing these says nothing about the work.
_TRUNKS = ("main", "master", "trunk", "develop", "dev", "HEAD")
_BRANCH_KIND = re.compile(r".*/|^(?:feat|feature|fix|bugfix|hotfix|chore|wip)[-_]")

_NOT_EMPTY = (
    "(decisions != '[]' OR open_questions != '[]' OR artifacts != '[]' OR trim(summary, char(9, 10, 13, 32)) != ''"
    " OR reasoning_notes NOT NULL OR EXISTS (SELECT 1 FROM edits WHERE session = s.number))"
)


@dataclass(frozen=True)
class Ranked:
    session: Session
    score: float
    same_branch: bool
    changed_files: tuple[str, ...]
    """Those of the changed files that it edited."""


@dataclass(frozen=True)
class SessionBriefing:
    project: Project
    """With the instructions that the briefing opens with."""
    sessions: tuple[Ranked, ...]
    user_records: tuple[Ranked, ...]
    """Ranked apart, so that they and the project's sessions do not crowd each other out."""
    total: int
    """How many there were to choose from."""
    digest: Digest | None
    """None if it is disabled or has nothing to say."""


def briefing(
    store: Store, branch: str | None = None, changed: Sequence[str] = (), limit: int = 5, project: str = HERE
) -> SessionBriefing:
    """Up to `limit` of each kind, best first. Nothing expired, superseded, external or empty."""
    wanted = Filter(project=project, superseded=False, memory_files=False)
    branch = None if branch in _TRUNKS else branch
    most = checked_limit(limit)
    with store.reading() as db:
        sql, values = where(db, wanted)
        candidates = db.rows(
            "SELECT number, scope, active, pinned, branch, open_questions != '[]' AS has_questions,"
            " json_array_length(decisions) AS decisions, artifacts != '[]' AS has_artifacts"
            f" FROM sessions s WHERE {sql} AND {_NOT_EMPTY}",
            *values,
        )
        files, relevance = _by_changed_files(db, project, changed)
        for number, points in _by_branch_name(db, wanted, branch).items():
            relevance[number] += points

        def best(scope: str) -> tuple[Ranked, ...]:
            scored = []
            for row in (row for row in candidates if row["scope"] == scope):
                same_branch = bool(branch) and row["branch"] == branch and scope == "project"
                score = _score(row, relevance.get(row["number"], 0) + _SAME_BRANCH * same_branch, db.now)
                scored.append((score, row["active"], row["number"], same_branch))
            return tuple(
                Ranked(rows.load(db, number), score, same_branch, tuple(files[number]))
                for score, _, number, same_branch in sorted(scored, reverse=True)[:most]
            )

        sessions, user_records = best("project"), best("user")
        digest = digest_of(db, project, None)
        return SessionBriefing(
            project_named(db, project),
            sessions,
            user_records,
            total=len(candidates),
            digest=digest if not digest.disabled and (digest.decisions or digest.open_questions) else None,
        )


def _score(row: sqlite3.Row, relevance: float, now: str) -> float:
    freshness = 1 / (1 + times.age_in_days(row["active"], now) / _HALF_FADED_DAYS)
    content = _ANY_SESSION + _OPEN_QUESTIONS * row["has_questions"] + _ARTIFACTS * row["has_artifacts"]
    content += _EACH_DECISION * min(_MAX_DECISIONS, row["decisions"])
    return float(content * freshness + relevance * (1 + freshness) / 2 + _PINNED * row["pinned"])


def _by_changed_files(
    db: Transaction, project: str, changed: Sequence[str]
) -> tuple[defaultdict[int, list[str]], defaultdict[int, float]]:
    """For each session, the changed files that it edited and the points for that."""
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
        worth = _CHANGED_FILES * min(1, (_FEW_EDITORS / len(numbers)) ** 0.5)
        for number in numbers:
            files[number].append(path)
            # Each further file adds half as much as the one before.
            points[number] += worth * 0.5 ** (len(files[number]) - 1)
    return files, points


def _by_branch_name(db: Transaction, wanted: Filter, branch: str | None) -> dict[int, float]:
    """Points for the sessions that speak of what a name such as `fix/webhook-retries` does."""
    subject = " ".join(extract_topic_words(_BRANCH_KIND.sub("", branch or "")))
    scores, _ = ranked(db, subject, wanted, _SUBJECT_HITS)
    return {number: _BRANCH_SUBJECT * score / max(scores.values()) for number, score in scores.items()}
