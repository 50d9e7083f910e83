"""What the stored placements rest on, and which of them have to be worked out again.

A note that is not pending was placed on the content that `files` gives for its home. Every write keeps that true in
one transaction, so processes that saw the disk at different times can disagree with it, but not with each other.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable
from typing import NamedTuple

from lore_ls.index.stamps import MISSING
from lore_ls.text.paths import RepoPath

_AMONG = "IN (SELECT value FROM json_each(?))"
_COLUMNS = "(path, stamp, content, turn)"
# A path that is gone, and that no note names, is dropped so many turns after the last trail has heard of it.
_TURNS_GONE = 100
_TURN = "(SELECT ifnull(max(turn), 0) FROM files)"


class Sighting(NamedTuple):
    """A path as someone found it."""

    path: RepoPath
    stamp: str | None
    content: str | None
    """An id, or what is there in place of a file. None if it was not read."""


class Ledger:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def fact(self, name: str) -> str | None:
        return self.facts(name)[0]

    def facts(self, *names: str) -> list[str | None]:
        """As they stood at one time."""
        found = dict(self._db.execute(f"SELECT name, value FROM facts WHERE name {_AMONG}", [json.dumps(names)]))
        return [found.get(name) for name in names]

    def set_fact(self, name: str, value: str) -> None:
        self._db.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))

    def foreign_writes(self) -> int:
        """Changes when another process has written."""
        return int(self._db.execute("PRAGMA data_version").fetchone()[0])

    def stamps(self, paths: Collection[RepoPath] | None = None) -> list[tuple[RepoPath, str | None]]:
        """Of those that are followed: all, or the ones among `paths`."""
        if paths is None:
            return self._db.execute("SELECT path, stamp FROM files").fetchall()
        return self._db.execute(f"SELECT path, stamp FROM files WHERE path {_AMONG}", [_json(paths)]).fetchall()

    def followed_after(self, number: int) -> list[tuple[int, RepoPath]]:
        return self._db.execute("SELECT number, path FROM files WHERE number > ? ORDER BY 1", [number]).fetchall()

    def see(self, sightings: Iterable[Sighting]) -> None:
        """Where the content is new, the path's notes become pending and its turn the latest. Needs a transaction."""
        turn = self.turn() + 1
        for path, stamp, content in sightings:
            known = self._db.execute("SELECT stamp, content FROM files WHERE path = ?", [path]).fetchone()
            if known is None:
                self._db.execute(f"INSERT INTO files {_COLUMNS} VALUES (?, ?, ?, 0)", (path, stamp, content))
            elif (content and content == known[1]) or (stamp and stamp == known[0]):
                same = "UPDATE files SET stamp = ?, content = ifnull(?, content) WHERE path = ?"
                self._db.execute(same, (stamp, content, path))
            else:
                new = "UPDATE files SET stamp = ?, content = ?, turn = ? WHERE path = ?"
                self._db.execute(new, (stamp, content, turn, path))
                self._db.execute("INSERT OR IGNORE INTO pending SELECT number, home FROM notes WHERE home = ?", [path])

    def relist(self, paths: Iterable[RepoPath]) -> None:
        """The paths have joined or left the repository's files. Needs a transaction."""
        if self.follows_all():
            turn = self.turn() + 1
            unnamed = "NOT EXISTS (SELECT 1 FROM notes WHERE home = files.path)"
            heard = "turn < (SELECT ifnull(min(turn), ?2) FROM trails) - ?3"
            self._db.execute(
                f"DELETE FROM files WHERE stamp = ?1 AND {heard} AND {unnamed}", (MISSING, turn, _TURNS_GONE)
            )
            upsert = f"INSERT INTO files {_COLUMNS} VALUES (?1, NULL, NULL, ?2) ON CONFLICT DO UPDATE SET turn = ?2"
            self._db.executemany(upsert, [(path, turn) for path in paths])

    def follows_all(self) -> bool:
        """Until a note is looked for outside its home, only homes are followed."""
        return self.fact("follows all") is not None

    def follow_all(self, sightings: Iterable[Sighting]) -> None:
        self._db.executemany(f"INSERT OR IGNORE INTO files {_COLUMNS} VALUES (?, ?, ?, 0)", sightings)
        self.set_fact("follows all", "")

    def turn(self) -> int:
        """Grows whenever a followed path changes."""
        return int(self._db.execute(f"SELECT {_TURN}").fetchone()[0])

    def changed_after(self, turn: int) -> list[RepoPath]:
        return [path for (path,) in self._db.execute("SELECT path FROM files WHERE turn > ?", [turn])]

    def has_work(self, history: str) -> bool:
        """Whether any placement may be out of date. `history` is today's stamp of it."""
        query = (
            f"SELECT EXISTS (SELECT 1 FROM pending) OR EXISTS (SELECT 1 FROM trails WHERE turn < {_TURN})"
            " OR EXISTS (SELECT 1 FROM notes WHERE history < ?1) OR EXISTS (SELECT 1 FROM notes WHERE history > ?1)"
        )
        return bool(self._db.execute(query, [history]).fetchone()[0])

    def outdate_history(self, history: str) -> None:
        """Makes the notes pending that were placed with another history, for want of a better one."""
        with self._db:
            for other in ("history < ?", "history > ?"):
                self._db.execute(
                    f"INSERT OR IGNORE INTO pending SELECT number, home FROM notes WHERE {other}", [history]
                )

    def old_trails(self) -> list[tuple[int, int, str]]:
        """The number, turn and trail of each note that was looked for elsewhere before the latest change."""
        condition = f"turn < {_TURN} AND number NOT IN (SELECT number FROM pending)"
        return self._db.execute(f"SELECT number, turn, trail FROM trails WHERE {condition}").fetchall()

    def revise_trails(self, turn: int, revised: Iterable[tuple[int, int, str | None]]) -> None:
        """Each with its number and former turn. None makes the note pending."""
        with self._db:
            for number, former, trail in revised:
                if trail is None:
                    self._db.execute(
                        "INSERT OR IGNORE INTO pending SELECT number, home FROM notes WHERE number = ?", [number]
                    )
                else:
                    query = "UPDATE trails SET turn = ?, trail = ? WHERE number = ? AND turn = ?"
                    self._db.execute(query, (turn, trail, number, former))

    def count_pending(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM pending").fetchone()[0])

    def pending_homes(self, among: Collection[RepoPath] | None) -> list[RepoPath]:
        where, values = ("", []) if among is None else (f"WHERE home {_AMONG}", [_json(among)])
        return [
            home for (home,) in self._db.execute(f"SELECT DISTINCT home FROM pending {where} ORDER BY home", values)
        ]

    def pending_homes_after(self, path: str, limit: int) -> list[RepoPath]:
        query = "SELECT DISTINCT home FROM pending WHERE home > ? ORDER BY home LIMIT ?"
        return [home for (home,) in self._db.execute(query, (path, limit))]


def _json(paths: Collection[RepoPath]) -> str:
    return json.dumps(list(paths))
