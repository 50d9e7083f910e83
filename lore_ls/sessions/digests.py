"""Digests: a project's decisions and open questions in one list. Each read computes it, so it is never stale."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from lore_ls.sessions import session_rows, validation
from lore_ls.sessions.filters import NEWEST_FIRST, Filter, to_sql_limit
from lore_ls.sessions.project_lookup import ensure_project, find_project, load_name, project_name
from lore_ls.sessions.projects import require_project
from lore_ls.sessions.records import HERE, Session
from lore_ls.sessions.store import Store, Transaction

_DEFAULT_SESSIONS = 50
_TOP_LABELS = 10
# Signs are kept, so that `x > 1` and `x < 1` stay two statements.
_TOKEN = re.compile(r"\w+|[<>=+#%*/]|!=|-(?=\d)")
_OPENING = re.compile(r"^\W*(?:decision\s*:|(?:we|i)\s+)?\s*(?:(?:decided|agreed|chose)\s+(?:to|that)\s|will\s)?")
_ARTICLES = ("an", "the")


@dataclass(frozen=True)
class DigestItem:
    text: str
    session_id: str
    """The short id of the newest session that says it."""
    time: str


@dataclass(frozen=True)
class Digest:
    """A project's decisions and open questions: those of pinned sessions first, then the newest first."""

    project: str
    surface: str | None
    decisions: tuple[DigestItem, ...]
    open_questions: tuple[DigestItem, ...]
    tags: tuple[str, ...]
    skills: tuple[str, ...]
    files: tuple[str, ...]
    """The most edited files. `tags` and `skills` are likewise the most used."""
    session_count: int
    first_active: str | None
    last_active: str | None
    superseded: int
    """Decisions and questions left out because their session was superseded."""
    repeated: int
    disabled: bool
    """A disabled digest stays out of the briefing."""
    consolidated: str | None


@dataclass(frozen=True)
class LogEntry:
    project: str
    surface: str | None
    time: str
    cause: str
    """`request`, `delete`, `disable` or `enable`."""
    sessions: int
    decisions: int
    open_questions: int
    superseded: int
    repeated: int


def consolidate(
    store: Store, project: str = HERE, surface: str | None = None, max_sessions: int | None = None
) -> Digest:
    """Logs and returns the digest. `max_sessions` sets how many sessions it covers from now on."""
    return _configure(store, project, surface, "request", "max_sessions", max_sessions and to_sql_limit(max_sessions))


def get_digest(store: Store, project: str = HERE, surface: str | None = None, disable: bool | None = None) -> Digest:
    """Returns the digest. `disable=True` first takes it out of the briefing, and `disable=False` puts it back."""
    if disable is not None:
        return _configure(store, project, surface, "disable" if disable else "enable", "disabled", disable)
    with store.reading() as db:
        require_project(db, project)
        return build_digest(db, project, surface)


def digest_log(
    store: Store, project: str | None = None, surface: str | None = None, limit: int | None = 10
) -> tuple[LogEntry, ...]:
    """Returns the log's entries, newest first."""
    with store.reading() as db:
        found = db.run(
            "SELECT name, nullif(surface, ''), time, cause, sessions, decisions, open_questions, superseded, repeated"
            " FROM digest_log l JOIN projects p ON p.number = l.project"
            " WHERE (? OR l.project = ?) AND (? OR surface = ?) ORDER BY l.number DESC LIMIT ?",
            *(not project, project and find_project(db, project), not surface, surface, to_sql_limit(limit)),
        )
        return tuple(LogEntry(*row) for row in found)


def build_digest(db: Transaction, project: str, surface: str | None) -> Digest:
    query = "SELECT max_sessions, disabled, consolidated FROM digests WHERE project = ? AND surface = ?"
    settings = db.rows(query, find_project(db, project), surface or "")
    max_sessions, disabled, consolidated = settings[0] if settings else (None, False, None)
    wanted = Filter(project=project, surface=surface, user_scope=False, memory_files=False)
    numbers = session_rows.find_newest(db, wanted, max_sessions or _DEFAULT_SESSIONS, f"pinned DESC, {NEWEST_FIRST}")
    covered = session_rows.load_all(db, numbers)
    sessions = [session for session in covered if not session.superseded]
    decisions, questions = _deduplicate(sessions, "decisions"), _deduplicate(sessions, "open_questions")
    return Digest(
        project=project_name(db, project),
        surface=surface or None,
        decisions=decisions,
        open_questions=questions,
        tags=_pick_most_used(tag for session in sessions for tag in session.tags),
        skills=_pick_most_used(skill for session in sessions for skill in session.skills),
        files=_pick_most_used(path for session in sessions for path in sorted({edit.path for edit in session.edits})),
        session_count=len(sessions),
        first_active=min((session.active for session in sessions), default=None),
        last_active=max((session.active for session in sessions), default=None),
        superseded=_count_statements(covered) - _count_statements(sessions),
        repeated=_count_statements(sessions) - len(decisions) - len(questions),
        disabled=bool(disabled),
        consolidated=consolidated,
    )


def log_change(db: Transaction, project: int, cause: str) -> None:
    """Logs what each of the project's consolidated digests holds now."""
    for surface in db.column("SELECT surface FROM digests WHERE project = ? AND consolidated NOT NULL", project):
        _log(db, project, cause, build_digest(db, load_name(db, project), surface))


def _configure(store: Store, project: str, surface: str | None, cause: str, column: str, value: int | None) -> Digest:
    surface = validation.clean_line(surface or "", "the surface")
    with store.writing() as db:
        require_project(db, project)
        number = ensure_project(db, project)
        db.run("INSERT OR IGNORE INTO digests (project, surface) VALUES (?, ?)", number, surface)
        db.run(
            f"UPDATE digests SET {column} = coalesce(?, {column}), consolidated = coalesce(?, consolidated)"
            " WHERE project = ? AND surface = ?",
            *(value, db.timestamp if cause == "request" else None, number, surface),
        )
        digest = build_digest(db, project, surface)
        _log(db, number, cause, digest)
        return digest


def _log(db: Transaction, project: int, cause: str, digest: Digest) -> None:
    db.run(
        "INSERT INTO digest_log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(project, digest.surface or "", db.timestamp, cause, digest.session_count),
        *(len(digest.decisions), len(digest.open_questions), digest.superseded, digest.repeated),
    )


def _deduplicate(sessions: list[Session], key: str) -> tuple[DigestItem, ...]:
    entries: dict[tuple[str, ...], DigestItem] = {}
    for session in sessions:
        for text in getattr(session, key):
            entries.setdefault(comparison_key(text), DigestItem(text, session.short_id, session.active))
    return tuple(entries.values())


def comparison_key(text: str) -> tuple[str, ...]:
    """Returns a key that is equal only for the same words in order. A looser one would match opposite statements."""
    return tuple(word for word in _TOKEN.findall(_OPENING.sub("", text.casefold())) if word not in _ARTICLES) or (text,)


def _count_statements(sessions: Iterable[Session]) -> int:
    return sum(len(session.decisions) + len(session.open_questions) for session in sessions)


def _pick_most_used(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name, _ in Counter(names).most_common(_TOP_LABELS))
