"""Keeps what was slow to work out in the cache, each *answer* under the *question* that it was worked out from.

A question holds all that its answer depends on, so no row needs invalidating. Most depend on git's history too, and are
dropped when that changes. Besides those of `history_cache`, they are the parts of work that a hook may not get to
finish: the words of the files that a lost note is searched for in, each hop of a trail, what the rules find in a
commit, the paths that unloaded notes name, and what the worker has prepared.
"""

import json
from collections.abc import Mapping
from typing import Any

from lore_ls import deadline
from lore_ls.index.catalogue import Catalogue
from lore_ls.index.database import detect_damage

# The oldest rows beyond these are dropped. It is enough for several versions of each file in a large repository.
_KEPT_ROWS = 50_000


class Answers:
    def __init__(self, catalogue: Catalogue, history_key: str = "") -> None:
        """With the listing's `history_key`, these are the answers that hold only while that stays the same."""
        self._catalogue, self._history_key = catalogue, history_key

    def load(self, *question: object) -> Any:
        """Returns the stored answer, or None. The caller detects damage while it takes the answer apart."""
        with detect_damage():
            return json.loads(self.load_bytes(json.dumps(question)) or "null")

    def store(self, answer: object, *question: object) -> None:
        self.store_bytes({json.dumps(question): json.dumps(answer).encode()})

    def load_bytes(self, question: str) -> bytes | None:
        query = "SELECT answer FROM answers WHERE history_key = ? AND question = ?"
        row = self._catalogue.db.execute(query, (self._history_key, question)).fetchone()
        with detect_damage():
            return bytes(row[0]) if row else None

    def store_bytes(self, answers: Mapping[str, bytes], is_progress: bool = True) -> None:
        """Stores the answers by their questions. `is_progress` says that no later hook will work them out again."""
        key = self._history_key
        with self._catalogue.db as db:
            if key:
                db.execute("DELETE FROM answers WHERE history_key > '' AND history_key < ?", [key])
                db.execute("DELETE FROM answers WHERE history_key > ?", [key])
            db.executemany("REPLACE INTO answers VALUES (?, ?, ?)", [(key, *one) for one in answers.items()])
        if is_progress:
            deadline.advance()


def prune_answers(catalogue: Catalogue) -> None:
    """Drops the oldest answers. Call it only when the backlog is done, which may need more than are kept."""
    with catalogue.db as db:
        db.execute("DELETE FROM answers WHERE rowid <= (SELECT max(rowid) FROM answers) - ?", [_KEPT_ROWS])
