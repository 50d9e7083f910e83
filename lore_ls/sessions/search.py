"""Searches sessions alone. The search of notes and sessions together is in `workspace`."""

from dataclasses import dataclass, replace
from datetime import datetime

from lore_ls.search import tables
from lore_ls.search.query import parse
from lore_ls.search.ranking import Embedder, rank
from lore_ls.sessions import documents, rows
from lore_ls.sessions.filters import ANY, Filter, to_sql_limit
from lore_ls.sessions.records import Session
from lore_ls.sessions.store import Store, Transaction


@dataclass(frozen=True)
class Hit:
    session: Session
    score: float
    """Higher is better. Scores are comparable only within one query."""


@dataclass(frozen=True)
class SessionHits:
    hits: tuple[Hit, ...]
    total: int
    """How many matched, those beyond the limit included."""


def search(
    store: Store, query: str, wanted: Filter = ANY, limit: int | None = 10, meaning: Embedder | None = None
) -> SessionHits:
    """Returns the matching sessions, best first. Any of the words will do, so a plain question works."""
    with store.reading() as db:
        scores, total = rank_sessions(db, query, wanted, limit, meaning)
        sessions = rows.load_all(db, scores)
    return SessionHits(tuple(map(Hit, sessions, scores.values())), total)


def context_for(store: Store, topic: str, wanted: Filter = ANY, limit: int = 5) -> SessionHits:
    """Searches for what still holds about a topic, leaving out superseded sessions."""
    return search(store, topic, replace(wanted, superseded=False), limit)


def rebuild_index(store: Store) -> int:
    """Rebuilds the full-text index, and returns the number of sessions."""
    with store.writing(create=False) as db:
        db.run("DELETE FROM words")
        numbers = db.column("SELECT number FROM sessions")
        for number in numbers:
            tables.index_record(db.connection, number, documents.document(rows.load(db, number)))
        db.run("INSERT INTO words (words) VALUES ('optimize')")
        return len(numbers)


def rank_sessions(
    db: Transaction, query: str, wanted: Filter, limit: int | None, meaning: Embedder | None = None
) -> tuple[dict[int, float], int]:
    """Returns the best sessions' scores by number, best first, and how many sessions matched."""
    corpus, today = documents.session_corpus(db, wanted), datetime.fromisoformat(db.now).astimezone().date()
    ranking = rank([corpus], parse(query), to_sql_limit(limit), today, meaning)
    return {match.number: match.score for match in ranking.matches}, ranking.totals[corpus]
