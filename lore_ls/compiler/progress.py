"""Records in the user's database what has been compiled into a checkout."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lore_ls.notes.claim import Citation
from lore_ls.sessions.project_lookup import find_project
from lore_ls.sessions.records import HERE
from lore_ls.sessions.store import Store, to_json, to_path_key


@dataclass(frozen=True)
class SessionProgress:
    """How far one session has been compiled."""

    id: str
    last: int
    """The number of its last event."""
    event: int = 0
    summary: str = ""
    tried: str = ""
    has_failed: bool = False


class CompileProgress:
    """The progress of one checkout, where its personal claims live. Another clone starts over, from cached replies."""

    def __init__(self, store: Store, checkout: Path) -> None:
        self._store = store
        self._folder = to_path_key(checkout)

    def list_sessions(self) -> list[SessionProgress]:
        """Returns the progress of the project's captured sessions that have not expired, oldest first."""
        with self._store.reading() as db:
            found = db.rows(
                "SELECT s.id, (SELECT max(number) FROM events WHERE session = s.number) AS last,"
                " c.event, c.summary, c.tried, c.failed"
                " FROM sessions s LEFT JOIN compiled c ON c.session = s.number AND c.folder = ?"
                " WHERE s.project = ? AND last AND (s.expires IS NULL OR s.pinned OR s.expires > ?)"
                " ORDER BY s.active, s.number",
                *(self._folder, find_project(db, HERE), db.timestamp),
            )
        return [SessionProgress(*(cell for cell in row if cell is not None)) for row in found]

    def save(self, state: SessionProgress) -> None:
        with self._store.writing() as db:
            db.run(
                "REPLACE INTO compiled SELECT number, ?, ?, ?, ?, ? FROM sessions WHERE id = ?",
                *(self._folder, state.event, state.summary, db.timestamp, state.has_failed, state.id),
            )

    def list_pull_requests(self, repository: str) -> dict[int, str]:
        """Returns, by number, the update time that each pull request had when it was imported."""
        query = "SELECT number, updated FROM imported_pull_requests WHERE folder = ? AND repository = ?"
        with self._store.reading() as db:
            return {row["number"]: row["updated"] for row in db.run(query, self._folder, repository)}

    def save_pull_request(self, repository: str, number: int, updated: str) -> None:
        with self._store.writing() as db:
            db.run("REPLACE INTO imported_pull_requests VALUES (?, ?, ?, ?)", self._folder, repository, number, updated)

    def find_citing(self, citations: Iterable[Citation]) -> set[str]:
        """Returns the ids of the claims, forgotten ones too, that were made from any of these sentences."""
        query = "SELECT claim FROM cited WHERE sentence IN (SELECT value FROM json_each(?))"
        with self._store.reading() as db:
            return set(db.column(query, to_json([hash_key(one.origin, one.quote) for one in citations])))

    def save_citations(self, claim: str, citations: Iterable[Citation]) -> None:
        with self._store.writing() as db:
            for one in citations:
                db.run("REPLACE INTO cited VALUES (?, ?)", hash_key(one.origin, one.quote), claim)


def hash_key(*parts: object) -> str:
    """Returns the key under which a sentence or a prompt is stored, so what it hashes must not change."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
