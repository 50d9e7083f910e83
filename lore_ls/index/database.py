"""Opens the cache's SQLite file. A damaged or unusable one is replaced by an empty one, which fills again."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.index import cache_owners
from lore_ls.index.build_id import build_id
from lore_ls.settings import cache_folder

# Another process may be indexing a large repository.
_BUSY_SECONDS = 30
# Enough for the terms of 10,000 notes.
_PAGE_CACHE_KILOBYTES = 8000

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
    return cache_folder() / "index" / f"{cache_owners.checkout_key(root)}-{build_id()}.db"


def connect(root: Path) -> sqlite3.Connection:
    """Opens the checkout's cache, or one in memory if its file cannot be used."""
    file = cache_file(root)
    for _ in range(2):
        try:
            if not file.exists():
                file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                cache_owners.record_checkout(root)
                cache_owners.request_pruning()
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
