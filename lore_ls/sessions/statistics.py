"""Counts over the stored sessions, expired and external ones included."""

from collections.abc import Mapping
from dataclasses import dataclass

from lore_ls.sessions import session_rows
from lore_ls.sessions.filters import SUPERSEDED, Filter, Where, build_where
from lore_ls.sessions.records import Session
from lore_ls.sessions.store import Store, Transaction

_NEWEST = 5
_CHARACTERS_PER_TOKEN = 4
_TEXT = "title || summary || decisions || open_questions || coalesce(reasoning_notes, '')"
_TOTALS = {
    "total": "count(*)",
    "with_open_questions": "count(nullif(open_questions, '[]'))",
    "pinned": "count(nullif(pinned, 0))",
    "expired": "count(nullif(expires <= ? AND NOT pinned, 0))",
    "superseded": f"count(nullif({SUPERSEDED}, 0))",
    "external": "count(nullif(external, 0))",
    "first_active": "min(active)",
    "last_active": "max(active)",
    "estimated_tokens": f"coalesce(sum(length({_TEXT})), 0) / {_CHARACTERS_PER_TOKEN}",
}


@dataclass(frozen=True)
class Statistics:
    """Totals over sessions. Each `by_` mapping counts sessions, largest count first."""

    total: int
    with_open_questions: int
    pinned: int
    expired: int
    superseded: int
    external: int
    first_active: str | None
    last_active: str | None
    estimated_tokens: int
    by_project: Mapping[str, int]
    by_surface: Mapping[str, int]
    by_agent: Mapping[str, int]
    by_tag: Mapping[str, int]
    by_skill: Mapping[str, int]
    by_persona: Mapping[str, int]
    newest: tuple[Session, ...]
    file: str
    file_bytes: int
    """The size of the whole database, or 0 if there is none."""


def compute_statistics(store: Store, project: str | None = None) -> Statistics:
    wanted = Filter(project=project, expired=True, external=True, user_scope=not project, memory_files=False)
    with store.reading() as db:
        condition = build_where(db, wanted)
        query = f"SELECT {', '.join(_TOTALS.values())} FROM sessions s WHERE {condition.sql}"
        [counts] = db.rows(query, db.timestamp, *condition.values)
        size = db.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        return Statistics(
            **dict(zip(_TOTALS, counts, strict=True)),
            by_project=_count_by(db, "p.name", "JOIN projects p ON p.number = s.project", condition),
            by_surface=_count_by(db, "s.surface", "", condition),
            by_agent=_count_by(db, "s.agent", "", condition),
            by_tag=_count_labels(db, "tag", condition),
            by_skill=_count_labels(db, "skill", condition),
            by_persona=_count_labels(db, "persona", condition),
            newest=session_rows.load_all(db, session_rows.find_newest(db, wanted, _NEWEST)),
            file=str(store.file),
            file_bytes=size if store.file.exists() else 0,
        )


def _count_labels(db: Transaction, kind: str, condition: Where) -> dict[str, int]:
    return _count_by(db, "l.name", f"JOIN labels l ON l.session = s.number AND l.kind = '{kind}'", condition)


def _count_by(db: Transaction, key: str, join: str, condition: Where) -> dict[str, int]:
    found = db.run(
        f"SELECT {key}, count(*) FROM sessions s {join} WHERE {key} IS NOT NULL AND {condition.sql}"
        " GROUP BY 1 ORDER BY 2 DESC, 1",
        *condition.values,
    )
    return {row[0]: row[1] for row in found}
