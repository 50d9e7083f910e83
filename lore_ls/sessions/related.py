"""Finds the sessions on the same subject as a given one, by their links, words, meaning and edited files."""

from collections import defaultdict
from dataclasses import dataclass

from lore_ls.search.keywords import compute_idf
from lore_ls.search.ranking import Embedder
from lore_ls.search.relations import MIN_SHARED_WORDS, find_relations, is_rare
from lore_ls.sessions import documents, rows
from lore_ls.sessions.filters import ANY, to_sql_limit
from lore_ls.sessions.records import LinkType, Session
from lore_ls.sessions.store import Store, Transaction

# An edited file in common counts as this many shared words of the same rarity.
_FILE_WEIGHT = 2


@dataclass(frozen=True)
class Related:
    session: Session
    score: float
    shared_terms: tuple[str, ...]
    shared_files: tuple[str, ...]
    link: LinkType | None
    """How the two are linked, in either direction."""


def related(
    store: Store, id: str, limit: int | None = 10, min_shared_terms: int | None = None, meaning: Embedder | None = None
) -> tuple[Related, ...]:
    """Returns linked sessions first, then the others, closest first. A shared file counts as two terms."""
    least = MIN_SHARED_WORDS if min_shared_terms is None else min_shared_terms
    with store.reading() as db:
        number = rows.find(db, id)
        session, corpus = rows.load(db, number), documents.session_corpus(db, ANY)
        shared = find_relations([corpus], documents.document(session), meaning)
        files, total = defaultdict(list), corpus.size()
        for path in dict.fromkeys(edit.path for edit in session.edits):
            editors = _find_editors(db, rows.get_project_number(db, number), path)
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
            Related(rows.load(db, one), found[one].score, tuple(found[one].words), tuple(files[one]), links.get(one))
            for one in order[: to_sql_limit(limit)]
        )


def _find_editors(db: Transaction, project: int | None, path: str) -> list[int]:
    query = "SELECT DISTINCT session FROM edits CROSS JOIN sessions ON number = session WHERE path = ? AND project IS ?"
    return db.column(query, path, project)
