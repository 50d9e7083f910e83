"""Caches the model's replies in the user's database, and counts the day's calls."""

from dataclasses import dataclass

from lore_ls.compiler.extraction import require_claims
from lore_ls.compiler.models.model import Model
from lore_ls.compiler.progress import hash_key
from lore_ls.errors import LoreError
from lore_ls.remote.replies import Json
from lore_ls.sessions.store import Store, from_json, to_json


class CapReached(LoreError):
    def __init__(self, cap: int) -> None:
        super().__init__(f"today's cap of {cap} model calls is reached; go on tomorrow, or raise compile.daily_calls")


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
        key = hash_key(self.model.provider, self.model.name, system, prompt, schema)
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
