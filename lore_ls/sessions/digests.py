"""A project's decisions and open questions in one place, worked out at each reading so that it is never stale."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from lore_ls.sessions import rows, validation
from lore_ls.sessions.filters import NEWEST_FIRST, Filter, checked_limit
from lore_ls.sessions.project_lookup import ensure_project, find_project, project_name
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
    """Of the newest session that says it."""
    time: str


@dataclass(frozen=True)
class Digest:
    """Newest first, after what pinned sessions say."""

    project: str
    surface: str | None
    decisions: tuple[DigestItem, ...]
    open_questions: tuple[DigestItem, ...]
    tags: tuple[str, ...]
    skills: tuple[str, ...]
    files: tuple[str, ...]
    """Like the tags and skills: the most used."""
    session_count: int
    first_active: str | None
    last_active: str | None
    superseded: int
    """Decisions and questions left out because their session was superseded."""
    repeated: int
    disabled: bool
    """It stays out of the briefing."""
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
    """Log what the digest holds now. `max_sessions` sets how many it covers from now on."""
    return _change(store, project, surface, "request", "max_sessions", max_sessions and checked_limit(max_sessions))


def get_digest(store: Store, project: str = HERE, surface: str | None = None, disable: bool | None = None) -> Digest:
    """True or False for `disable` first takes it out of the briefing, or puts it back."""
    if disable is not None:
        return _change(store, project, surface, "disable" if disable else "enable", "disabled", disable)
    with store.reading() as db:
        require_project(db, project)
        return digest_of(db, project, surface)


def digest_log(
    store: Store, project: str | None = None, surface: str | None = None, limit: int | None = 10
) -> tuple[LogEntry, ...]:
    """Newest first."""
    with store.reading() as db:
        found = db.run(
            "SELECT name, nullif(surface, ''), time, cause, sessions, decisions, open_questions, superseded, repeated"
            " FROM digest_log l JOIN projects p ON p.number = l.project"
            " WHERE (? OR l.project = ?) AND (? OR surface = ?) ORDER BY l.number DESC LIMIT ?",
            *(not project, project and find_project(db, project), not surface, surface, checked_limit(limit)),
        )
        return tuple(LogEntry(*row) for row in found)


def digest_of(db: Transaction, project: str, surface: str | None) -> Digest:
    settings = db.rows(
        "SELECT max_sessions, disabled, consolidated FROM digests WHERE project = ? AND surface = ?",
        *(find_project(db, project), surface or ""),
    )
    max_sessions, disabled, consolidated = settings[0] if settings else (None, False, None)
    wanted = Filter(project=project, surface=surface, user_scope=False, memory_files=False)
    covered = rows.load_all(
        db, rows.newest(db, wanted, max_sessions or _DEFAULT_SESSIONS, f"pinned DESC, {NEWEST_FIRST}")
    )
    sessions = [session for session in covered if not session.superseded]
    decisions, questions = _distinct(sessions, "decisions"), _distinct(sessions, "open_questions")
    return Digest(
        project=project_name(db, project),
        surface=surface or None,
        decisions=decisions,
        open_questions=questions,
        tags=_most_used(tag for session in sessions for tag in session.tags),
        skills=_most_used(skill for session in sessions for skill in session.skills),
        files=_most_used(path for session in sessions for path in sorted({edit.path for edit in session.edits})),
        session_count=len(sessions),
        first_active=min((session.active for session in sessions), default=None),
        last_active=max((session.active for session in sessions), default=None),
        superseded=_statements(covered) - _statements(sessions),
        repeated=_statements(sessions) - len(decisions) - len(questions),
        disabled=bool(disabled),
        consolidated=consolidated,
    )


def log_change(db: Transaction, project: int, cause: str) -> None:
    """Log what each of the project's consolidated digests holds now."""
    name = db.value("SELECT name FROM projects WHERE number = ?", project)
    for surface in db.column("SELECT surface FROM digests WHERE project = ? AND consolidated NOT NULL", project):
        _log(db, project, cause, digest_of(db, name, surface))


def _change(store: Store, project: str, surface: str | None, cause: str, column: str, value: int | None) -> Digest:
    surface = validation.line(surface or "", "the surface")
    with store.writing() as db:
        require_project(db, project)
        number = ensure_project(db, project)
        db.run("INSERT OR IGNORE INTO digests (project, surface) VALUES (?, ?)", number, surface)
        db.run(
            f"UPDATE digests SET {column} = coalesce(?, {column}), consolidated = coalesce(?, consolidated)"
            " WHERE project = ? AND surface = ?",
            *(value, db.now if cause == "request" else None, number, surface),
        )
        digest = digest_of(db, project, surface)
        _log(db, number, cause, digest)
        return digest


def _log(db: Transaction, project: int, cause: str, digest: Digest) -> None:
    db.run(
        "INSERT INTO digest_log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(project, digest.surface or "", db.now, cause, digest.session_count),
        *(len(digest.decisions), len(digest.open_questions), digest.superseded, digest.repeated),
    )


def _distinct(sessions: list[Session], key: str) -> tuple[DigestItem, ...]:
    entries: dict[tuple[str, ...], DigestItem] = {}
    for session in sessions:
        for text in getattr(session, key):
            entries.setdefault(_wording(text), DigestItem(text, session.short_id, session.active))
    return tuple(entries.values())


def _wording(text: str) -> tuple[str, ...]:
    """Equal only for the same words in the same order. Anything looser would take a statement for its opposite."""
    return tuple(word for word in _TOKEN.findall(_OPENING.sub("", text.casefold())) if word not in _ARTICLES) or (text,)


def _statements(sessions: Iterable[Session]) -> int:
    return sum(len(session.decisions) + len(session.open_questions) for session in sessions)


def _most_used(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name, _ in Counter(names).most_common(_TOP_LABELS))
