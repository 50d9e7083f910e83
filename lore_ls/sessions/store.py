"""The handle that every operation on sessions takes, and its transactions."""

import json
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.git.identity import Identity, identify
from lore_ls.sessions import database, times
from lore_ls.settings import sessions_file

# How long a delete waits for readers before it leaves the erasing to a later write.
_ERASE_TIMEOUT_SECONDS = 5.0


class Transaction:
    """An open transaction, with the timestamp of its start and the repository that it was opened from."""

    def __init__(self, connection: sqlite3.Connection, timestamp: str, folder: Path | None) -> None:
        self.connection = connection
        self.timestamp = timestamp
        self.folder = folder
        self.project_here: int | None = None
        """The current project's number, cached once it is registered, since finding it can start git."""
        self.has_deleted = False

    @cached_property
    def identity(self) -> Identity | None:
        return identify(self.folder) if self.folder else None

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, values)

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return self.run(sql, *values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        return next(iter(self.column(sql, *values)), None)


class Store:
    """The user's sessions, as seen from `folder`. It holds nothing open, and threads may share it."""

    def __init__(
        self, folder: Path | None = None, *, file: Path | None = None, clock: Callable[[], datetime] | None = None
    ) -> None:
        self.folder = folder
        self.file = file or sessions_file()
        self.clock = clock or (lambda: datetime.now(UTC))
        self._thread = threading.local()

    def reading(self) -> AbstractContextManager[Transaction]:
        """Opens a read transaction. Operations inside it share one connection and one snapshot."""
        return self._transaction(write=False, create=False)

    def writing(self, *, create: bool = True) -> AbstractContextManager[Transaction]:
        """Opens a write transaction, which nested operations join. `create=False` creates no database file."""
        return self._transaction(write=True, create=create)

    @contextmanager
    def _transaction(self, *, write: bool, create: bool) -> Iterator[Transaction]:
        outer: Transaction | None = getattr(self._thread, "transaction", None)
        assert not (outer and write and not self._thread.is_writing), "a write cannot start inside a read"
        try:
            if outer is None:
                yield from self._open_outermost(write, create)
            elif write:
                yield from _use_savepoint(outer)
            else:
                yield outer
        except UnicodeEncodeError as error:
            raise LoreError(f"{ascii(error.object)[:80]} is not valid Unicode; send it as UTF-8") from error
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except sqlite3.DatabaseError as error:
            raise database.explain_error(self.file, error) from error

    def _open_outermost(self, write: bool, create: bool) -> Iterator[Transaction]:
        try:
            connection = database.connect(self.file, write=write, create=create)
        except OSError as error:
            raise database.explain_error(self.file, error) from error
        with closing(connection):
            with connection:
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                db = Transaction(connection, times.to_timestamp(self.clock()), self.folder)
                self._thread.transaction, self._thread.is_writing = db, write
                try:
                    yield db
                finally:
                    self._thread.transaction = None
            if write:
                database.erase(connection, _ERASE_TIMEOUT_SECONDS if db.has_deleted else 0)


def _use_savepoint(db: Transaction) -> Iterator[Transaction]:
    """Wraps a nested write in a savepoint, so that a caller that catches its error does not commit half of it."""
    db.run("SAVEPOINT operation")
    try:
        yield db
    except BaseException:
        db.project_here = None
        if db.connection.in_transaction:
            db.run("ROLLBACK TO operation")
        raise
    finally:
        if db.connection.in_transaction:
            db.run("RELEASE operation")


def to_path_key(path: str | Path) -> str:
    """Returns a path as the database holds it: in one case where the system ignores that, and as valid Unicode."""
    return os.path.normcase(path).encode(errors="backslashreplace").decode()


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def from_json(cell: str) -> Any:
    try:
        return json.loads(cell)
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a stored list is not JSON") from error
