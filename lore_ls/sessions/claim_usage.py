"""Counts how this user's agents use each claim. Reading notes never waits for a count, or fails because of one."""

import os
import sqlite3
from collections.abc import Collection
from contextlib import closing, suppress
from typing import Literal

from lore_ls.frozen import frozen
from lore_ls.sessions import database
from lore_ls.sessions.times import today
from lore_ls.settings import sessions_file

CountedVerdict = Literal["influential", "overridden"]

_COUNT_SERVED = (
    "INSERT INTO claim_usage (id, served, last_used) VALUES (?1, 1, ?2)"
    " ON CONFLICT DO UPDATE SET served = served + 1, last_used = ?2"
)


@frozen
class ClaimUsage:
    served: int = 0
    influential: int = 0
    overridden: int = 0
    last_used: str | None = None
    """The day on which the claim was last served, found influential or reopened."""


class UsageReader:
    """Reads claims' counts. It connects at the first lookup, so a read without claims opens nothing."""

    def __init__(self) -> None:
        self._connection: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def get(self, id: str) -> ClaimUsage | None:
        """Returns the claim's counts, or None if the database is busy or unusable."""
        try:
            if self._connection is None and not os.path.exists(sessions_file()):
                return ClaimUsage()
            self._connection = self._connection or _connect_without_wait()
            query = "SELECT served, influential, overridden, last_used FROM claim_usage WHERE id = ?"
            return ClaimUsage(*self._connection.execute(query, [id]).fetchone() or ())
        except (sqlite3.Error, database.DatabaseProblem):
            return None


def count_served(ids: Collection[str]) -> None:
    """Adds one to each claim's `served`. Gives up at once if the database is busy: a count is not worth a wait."""
    with suppress(sqlite3.Error, database.DatabaseProblem, OSError):
        if not os.path.exists(sessions_file()):
            database.connect(sessions_file(), write=False, create=True).close()
        with closing(_connect_without_wait()) as connection, connection:
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.executemany(_COUNT_SERVED, [(id, today()) for id in ids])


def count_verdict(connection: sqlite3.Connection, id: str, verdict: CountedVerdict) -> None:
    connection.execute("INSERT OR IGNORE INTO claim_usage (id) VALUES (?)", [id])
    used = today() if verdict == "influential" else None
    update = f"UPDATE claim_usage SET {verdict} = {verdict} + 1, last_used = ifnull(?, last_used) WHERE id = ?"
    connection.execute(update, (used, id))


def reset_usage(connection: sqlite3.Connection, id: str) -> None:
    """Undoes a claim's retirement: clears its overrides and marks it as used today."""
    connection.execute("INSERT OR IGNORE INTO claim_usage (id) VALUES (?)", [id])
    connection.execute("UPDATE claim_usage SET overridden = 0, last_used = ? WHERE id = ?", (today(), id))


def _connect_without_wait() -> sqlite3.Connection:
    connection = sqlite3.connect(sessions_file(), timeout=0)
    try:
        database.check_version(connection, sessions_file())
    except BaseException:
        connection.close()
        raise
    return connection
