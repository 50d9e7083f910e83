"""Where a session's memory lies, and what its files say unopened. A call that needs no more does not load SQLite."""

import os
from contextlib import suppress
from pathlib import Path

from lore_ls.settings import cache_folder
from lore_ls.text.hashes import hash_repr


def locate_memory(session_key: str) -> Path:
    return cache_folder() / "hooks" / f"{hash_repr(session_key, 24)}.db"


def has_memory(session_key: str) -> bool:
    """Whether the session has met a repository with notes."""
    try:
        return locate_memory(session_key).stat().st_size > 0
    except OSError:
        return False


def has_met_rules(session_key: str) -> bool:
    return os.path.exists(_locate_mark(session_key))


def mark_rules_met(session_key: str) -> None:
    # If the folder cannot be written, the memory was not kept either, and that has been logged.
    with suppress(OSError):
        _locate_mark(session_key).touch()


def _locate_mark(session_key: str) -> Path:
    return locate_memory(session_key).with_suffix(".rules")
