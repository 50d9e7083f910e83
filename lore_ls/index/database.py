"""Opens the cache's SQLite file. A damaged or unusable one is replaced by an empty one, which fills again."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.index.build_id import build_id
from lore_ls.settings import cache_folder
from lore_ls.text.hashes import hash_repr

# Another process may be indexing a large repository.
_BUSY_SECONDS = 30
# Enough for the terms of 10,000 notes.
_PAGE_CACHE_KILOBYTES = 8000
# The cache of another build of lore-ls is deleted once it has gone unused for this long.
_ABANDONED_SECONDS = 14 * 24 * 3600

CacheError = sqlite3.DatabaseError


@contextmanager
def detect_damage() -> Iterator[None]:
    """Turns an error in decoding a stored value into `CacheError`. SQLite does not notice damage within a value."""
    try:
        yield
    except (ValueError, TypeError, KeyError) as error:
        raise CacheError("a row is damaged") from error


def is_busy(error: CacheError) -> bool:
    """Whether another process has held the lock for too long."""
    return str(getattr(error, "sqlite_errorname", "")).startswith("SQLITE_BUSY")


def copy_to_memory(connection: sqlite3.Connection) -> sqlite3.Connection:
    """Returns a private copy of the cache. Reading it needs no lock."""
    copy = sqlite3.connect(":memory:", isolation_level="IMMEDIATE", check_same_thread=False)
    connection.backup(copy)
    # From here the two differ, so they must never have the same revision.
    with copy:
        copy.execute("UPDATE meta SET value = abs(random() / 2) WHERE name = 'placements_revision'")
    return copy


def cache_file(root: Path) -> Path:
    return cache_folder() / "index" / f"{hash_repr(str(root), 16)}-{build_id()}.db"


def connect(file: Path) -> sqlite3.Connection:
    """Opens the cache in `file`, or one in memory if the file cannot be used."""
    for _ in range(2):
        try:
            if not file.exists():
                file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                _delete_abandoned(file)
            return _open(file)
        except (OSError, sqlite3.OperationalError):
            # Two processes that create the file at once can refuse each other without waiting.
            time.sleep(0.05)
        except sqlite3.DatabaseError:
            delete(file)
    return connect_in_memory()


def connect_in_memory() -> sqlite3.Connection:
    try:
        return _open(":memory:")
    except sqlite3.OperationalError as error:
        raise LoreError(f"this Python's SQLite cannot hold the index ({error}); use one built with FTS5") from error


def delete(file: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            os.unlink(f"{file}{suffix}")


def _open(file: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(file, timeout=_BUSY_SECONDS, isolation_level="IMMEDIATE", check_same_thread=False)
    try:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        connection.execute(f"PRAGMA cache_size = -{_PAGE_CACHE_KILOBYTES}")
        if not connection.execute("PRAGMA user_version").fetchone()[0]:
            from lore_ls.index.schema import SCHEMA  # slow to import, and only a new cache needs it

            connection.executescript(f"BEGIN IMMEDIATE; {SCHEMA} PRAGMA user_version = 1; COMMIT;")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _delete_abandoned(file: Path) -> None:
    for other in file.parent.glob(f"{file.name.partition('-')[0]}-*.db"):
        if time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
            delete(other)
