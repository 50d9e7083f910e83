"""Searches sessions, and finds those related to one. The search of notes and sessions together is in `workspace`."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime

from lore_ls.search import tables
from lore_ls.search.keywords import compute_idf
from lore_ls.search.query import parse
from lore_ls.search.ranking import Embedder, Ranking, rank
from lore_ls.search.relations import MIN_SHARED_WORDS, find_relations, is_rare
from lore_ls.sessions import session_rows
from lore_ls.sessions.filters import ANY, Filter, to_sql_limit
from lore_ls.sessions.records import LinkType, Session
from lore_ls.sessions.store import Store, Transaction

# An edited file in common counts as this many shared words of the same rarity.
_FILE_WEIGHT = 2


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
    partial: int = 0
    """How many of those have only some of the query, or are only close to it."""


@dataclass(frozen=True)
class RelatedSession:
    session: Session
    score: float
    shared_terms: tuple[str, ...]
    shared_files: tuple[str, ...]
    link: LinkType | None
    """How the two are linked, in either direction."""


def search(
    store: Store, query: str, wanted: Filter = ANY, limit: int | None = 10, meaning: Embedder | None = None
) -> SessionHits:
    """Returns the matching sessions, best first. Any of the words will do, so a plain question works."""
    with store.reading() as db:
        ranking = _rank(db, query, wanted, limit, meaning)
        sessions = session_rows.load_all(db, [match.number for match in ranking.matches])
    hits = tuple(map(Hit, sessions, (match.score for match in ranking.matches)))
    return SessionHits(hits, sum(ranking.totals.values()), sum(ranking.partial.values()))


def find_context(store: Store, topic: str, wanted: Filter = ANY, limit: int = 5) -> SessionHits:
    """Searches for what still holds about a topic, leaving out superseded sessions."""
    return search(store, topic, replace(wanted, superseded=False), limit)


def rebuild_index(store: Store) -> int:
    """Rebuilds the full-text index, and returns the number of sessions."""
    with store.writing(create=False) as db:
        db.run("DELETE FROM words")
        numbers = db.column("SELECT number FROM sessions")
        for number in numbers:
            tables.index_record(db.connection, number, session_rows.to_document(session_rows.load(db, number)))
        db.run("INSERT INTO words (words) VALUES ('optimize')")
        return len(numbers)


def rank_sessions(db: Transaction, query: str, wanted: Filter, limit: int | None) -> tuple[dict[int, float], int]:
    """Returns the best sessions' scores by number, best first, and how many sessions matched."""
    ranking = _rank(db, query, wanted, limit, None)
    return {match.number: match.score for match in ranking.matches}, sum(ranking.totals.values())


def _rank(db: Transaction, query: str, wanted: Filter, limit: int | None, meaning: Embedder | None) -> Ranking:
    corpus, today = session_rows.build_corpus(db, wanted), datetime.fromisoformat(db.timestamp).astimezone().date()
    return rank([corpus], parse(query), to_sql_limit(limit), today, meaning)


def find_related(
    store: Store, id: str, limit: int | None = 10, min_shared_terms: int | None = None, meaning: Embedder | None = None
) -> tuple[RelatedSession, ...]:
    """Returns linked sessions first, then the others, closest first. A shared file counts as two terms."""
    least = MIN_SHARED_WORDS if min_shared_terms is None else min_shared_terms
    with store.reading() as db:
        number = session_rows.find(db, id)
        session, corpus = session_rows.load(db, number), session_rows.build_corpus(db, ANY)
        shared = find_relations([corpus], session_rows.to_document(session), meaning)
        files, total = defaultdict(list), corpus.size()
        for path in dict.fromkeys(edit.path for edit in session.edits):
            editors = _find_editors(db, session_rows.get_project_number(db, number), path)
            for other in editors if is_rare(len(editors), total) else ():
                files[other].append(path)
                shared[corpus, other].score += _FILE_WEIGHT * compute_idf(len(editors), total)
        either_way = "SELECT iif(session = ?, target, session), type FROM links WHERE ? IN (session, target)"
        links = {row[0]: row[1] for row in db.run(either_way, number, number)}
        close = {
            other
            for (_, other), one in shared.items()
            if one.is_similar or len(one.words) + _FILE_WEIGHT * len(files[other]) >= least
        }
        found = {other: shared[corpus, other] for other in {*close, *links} & corpus.find(None) - {number}}
        order = sorted(found, key=lambda other: (other in links, found[other].score, other), reverse=True)
        return tuple(
            RelatedSession(
                session_rows.load(db, one), found[one].score, tuple(found[one].words), tuple(files[one]), links.get(one)
            )
            for one in order[: to_sql_limit(limit)]
        )


def _find_editors(db: Transaction, project: int | None, path: str) -> list[int]:
    query = "SELECT DISTINCT session FROM edits CROSS JOIN sessions ON number = session WHERE path = ? AND project IS ?"
    return db.column(query, path, project)
