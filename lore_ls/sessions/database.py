"""Opens, migrates and erases the file `sessions.db`. Unlike the cache, it is never thrown away."""

import os
import sqlite3
import threading
import time
from contextlib import suppress
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.sessions.migrations import APPLICATION_ID, MIGRATIONS

# Another process may be importing thousands of sessions.
_WRITE_TIMEOUT_SECONDS = 30
# Notes and hooks wait for this reader, and only another program's exclusive lock holds one up.
_READ_TIMEOUT_SECONDS = 2
# Closing any descriptor of a file drops the process's locks on it, so no thread connects while one creates it.
_CREATING = threading.Lock()

_SET_ASIDE = "move it aside, with any -wal and -shm file beside it, to start an empty one"
_DAMAGED = f"is damaged. It was left as it is: restore a backup, rescue it with sqlite3's .recover, or {_SET_ASIDE}"
_FORBIDDEN = "cannot be used; check that you may write to it and its folder, or set LORE_HOME to another folder"
_PROBLEMS = {
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_BUSY: "is locked by another program; try again when that has finished",
    sqlite3.SQLITE_FULL: "cannot grow; free some disk space and try again",
    sqlite3.SQLITE_IOERR: "cannot be read or written; check its disk and the free space there",
    sqlite3.SQLITE_TOOBIG: "cannot hold a value this large; shorten it",
    sqlite3.SQLITE_READONLY: _FORBIDDEN,
    sqlite3.SQLITE_CANTOPEN: _FORBIDDEN,
    sqlite3.SQLITE_PERM: _FORBIDDEN,
}
_NO_ROOM = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL)


class DatabaseProblem(LoreError):
    """The session database cannot be used. Notes do not need it, so a caller may report this and go on."""


def explain_error(file: Path, error: Exception) -> DatabaseProblem:
    advice = _FORBIDDEN if isinstance(error, OSError) else _PROBLEMS.get(_error_code(error), _DAMAGED)
    return DatabaseProblem(f"the session database {file} {advice} ({error})")


def connect(file: Path, *, write: bool, create: bool) -> sqlite3.Connection:
    """Opens the database and migrates it. If it is missing and `create` is false, opens an empty one in memory."""
    with _CREATING:
        exists = file.exists()
        if create and not exists:
            file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            # SQLite gives the -wal and -shm files this mode too.
            os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
    timeout = _WRITE_TIMEOUT_SECONDS if write else _READ_TIMEOUT_SECONDS
    try:
        return _open_and_migrate(file if exists or create else ":memory:", file, timeout)
    except sqlite3.OperationalError as error:
        if write or _error_code(error) not in _NO_ROOM or _has_wal(file):
            raise
    # Even a reader creates the -shm file, which a full or read-only disk refuses. With no WAL, the file alone will do.
    return _open_and_migrate(f"{file.absolute().as_uri()}?immutable=1", file, timeout)


def _has_wal(file: Path) -> bool:
    wal = Path(f"{file}-wal")
    return wal.exists() and wal.stat().st_size > 0


def _open_and_migrate(name: Path | str, file: Path, timeout: float) -> sqlite3.Connection:
    connection = sqlite3.connect(name, timeout=timeout, isolation_level=None, uri=True)
    try:
        version = check_version(connection, file)
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = FULL")
        _use_wal(connection, timeout)
        while version < len(MIGRATIONS):
            version = _migrate_one_step(connection, file)
    except BaseException:
        connection.close()
        raise
    connection.row_factory = sqlite3.Row
    return connection


def erase(connection: sqlite3.Connection, timeout: float) -> None:
    """Wipes what deleted rows left on disk. If a reader or a full disk prevents that, the next write tries again."""
    due = connection.execute("SELECT max(number) FROM erasures_due").fetchone()[0]
    if due is None:
        return
    with suppress(sqlite3.OperationalError):
        connection.execute(f"PRAGMA busy_timeout = {int(timeout * 1000)}")
        if _empty_wal(connection):
            # The full-text index only marks a row as deleted until it is merged.
            connection.execute("INSERT INTO words (words) VALUES ('optimize')")
            # `secure_delete` misses the copies that rows leave when they move between pages.
            connection.execute("VACUUM")
            if _empty_wal(connection):
                connection.execute("DELETE FROM erasures_due WHERE number <= ?", (due,))


def _empty_wal(connection: sqlite3.Connection) -> bool:
    return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def check_version(connection: sqlite3.Connection, file: Path) -> int:
    """Returns the schema version. Refuses another program's database, and a newer release's."""
    version, application, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if application != APPLICATION_ID and (tables or version):
        raise DatabaseProblem(f"{file} is another program's database; move it elsewhere, or set LORE_HOME")
    if version > len(MIGRATIONS):
        raise DatabaseProblem(
            f"the session database {file} is from a newer lore-ls (version {version}; this one reads up to "
            f"{len(MIGRATIONS)}) and was left as it is; upgrade lore-ls"
        )
    return int(version)


def _use_wal(connection: sqlite3.Connection, timeout: float) -> None:
    # Two processes that switch at once refuse each other without waiting.
    deadline = time.monotonic() + timeout
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if _error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _migrate_one_step(connection: sqlite3.Connection, file: Path) -> int:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Another process may have gone ahead while this one waited for the lock.
        version = check_version(connection, file)
        if version == len(MIGRATIONS):
            return version
        try:
            MIGRATIONS[version](connection)
        except sqlite3.OperationalError as error:
            if "no such module" not in str(error):
                raise
            raise DatabaseProblem(f"this Python's SQLite cannot hold sessions ({error}); use one with FTS5") from error
        connection.execute(f"PRAGMA user_version = {version + 1}")
    return version + 1


def _error_code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
