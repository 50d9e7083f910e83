"""Records in the user's database what has been compiled into a checkout, and caches and counts the model calls."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lore_ls.compiler.extraction import require_claims
from lore_ls.compiler.models.model import Model
from lore_ls.errors import LoreError
from lore_ls.notes.claim import Citation
from lore_ls.remote.replies import Json
from lore_ls.sessions.project_lookup import find_project
from lore_ls.sessions.records import HERE
from lore_ls.sessions.store import Store, from_json, to_json


class CapReached(LoreError):
    def __init__(self, cap: int) -> None:
        super().__init__(f"today's cap of {cap} model calls is reached; go on tomorrow, or raise compile.daily_calls")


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
        self._folder = os.path.normcase(checkout).encode(errors="backslashreplace").decode()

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
            return set(db.column(query, to_json([_hash(one.origin, one.quote) for one in citations])))

    def save_citations(self, claim: str, citations: Iterable[Citation]) -> None:
        with self._store.writing() as db:
            for one in citations:
                db.run("REPLACE INTO cited VALUES (?, ?)", _hash(one.origin, one.quote), claim)


@dataclass
class ModelCalls:
    """Asks the model only what it has not answered before, and only within the day's cap."""

    model: Model
    store: Store
    cap: int
    made: int = 0
    cached: int = 0

    def ask(self, session: str | None, system: str, prompt: str, schema: Json) -> Json:
        """Returns the cached or new reply. A reply quotes its session, so it is deleted with that session."""
        key = _hash(self.model.provider, self.model.name, system, prompt, schema)
        with self.store.writing() as db:
            if known := db.value("SELECT reply FROM model_replies WHERE prompt = ?", key):
                self.cached += 1
                return dict(from_json(known))
            day = db.timestamp[:10]
            count = db.value("SELECT calls FROM model_calls WHERE day = ?", day) or 0
            if count >= self.cap:
                raise CapReached(self.cap)
            db.run("REPLACE INTO model_calls VALUES (?, ?)", day, count + 1)
        self.made += 1
        reply = require_claims(self.model.ask(system, prompt, schema))
        with self.store.writing() as db:
            number = db.value("SELECT number FROM sessions WHERE id = ?", session)
            if number or session is None:
                db.run("REPLACE INTO model_replies VALUES (?, ?, ?)", key, number, to_json(reply))
        return reply


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
