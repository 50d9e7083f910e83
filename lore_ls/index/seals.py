"""A record that a folder's rows agree with its files, so that finding them all unchanged costs only their statuses."""

import os
import sqlite3
from collections.abc import Mapping
from contextlib import suppress

from lore_ls.index.database import checked
from lore_ls.index.stamps import MISSING, stamp_of
from lore_ls.index.statuses import digest, has_digest, opened


def seal(db: sqlite3.Connection, folder: str, folder_stamp: str, statuses: Mapping[str, os.stat_result]) -> None:
    """For a folder whose rows agree with the statuses. A trigger breaks the seal when one of the rows changes."""
    whole = digest(statuses.values())
    with suppress(OSError), opened(folder) as status_of:
        whole += digest(status_of(name) for name in os.listdir(folder) if name not in statuses)
    db.execute("REPLACE INTO seals VALUES (?, ?, ?)", (folder, folder_stamp, str(whole)))


def is_sealed(db: sqlite3.Connection, folder: str) -> bool:
    """Whether the rows are known to agree with the folder's files as they are now."""
    found = db.execute("SELECT stamp, digest FROM seals WHERE folder = ?", [folder]).fetchone()
    if found is None or found[0] != stamp_of(folder):
        return False
    with checked():
        expected = int(found[1])
    return found[0] == MISSING or has_digest(folder, expected)
