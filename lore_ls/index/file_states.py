"""What the stored placements rest on, and which of them have to be worked out again.

A note that is not pending was placed on the content that `files` gives for its home. Every write keeps that true in
one transaction, so processes that saw the disk at different times can disagree with it, but not with each other.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable

from lore_ls.disk.listing import Listing
from lore_ls.disk.stat_keys import MISSING, FileState
from lore_ls.index.database import checked
from lore_ls.text.paths import RepoPath

_AMONG = "IN (SELECT value FROM json_each(?))"
_COLUMNS = "(path, stat_key, content, revision)"
# A path that is gone, and that no note names, is dropped so many revisions after the last deps has heard of it.
_REVISIONS_GONE = 100
_REVISION = "(SELECT ifnull(max(revision), 0) FROM files)"


class FileStates:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def meta(self, name: str) -> str | None:
        return self.meta_values(name)[0]

    def meta_values(self, *names: str) -> list[str | None]:
        """As they stood at one time."""
        found = dict(self._db.execute(f"SELECT name, value FROM meta WHERE name {_AMONG}", [json.dumps(names)]))
        return [found.get(name) for name in names]

    def set_meta(self, name: str, value: str) -> None:
        self._db.execute("REPLACE INTO meta VALUES (?, ?)", (name, value))

    def foreign_writes(self) -> int:
        """Changes when another process has written."""
        return int(self._db.execute("PRAGMA data_version").fetchone()[0])

    def stat_keys(self, paths: Collection[RepoPath] | None = None) -> list[tuple[RepoPath, str | None]]:
        """Of those that are followed: all, or the ones among `paths`."""
        if paths is None:
            return self._db.execute("SELECT path, stat_key FROM files").fetchall()
        return self._db.execute(f"SELECT path, stat_key FROM files WHERE path {_AMONG}", [_json(paths)]).fetchall()

    def tracked_after(self, number: int) -> list[tuple[int, RepoPath]]:
        return self._db.execute("SELECT number, path FROM files WHERE number > ? ORDER BY 1", [number]).fetchall()

    def record(self, states: Iterable[FileState]) -> None:
        """Stores the states, in a transaction. New content makes a path's notes pending and its revision the latest."""
        revision = self.revision() + 1
        for path, stat_key, content in states:
            known = self._db.execute("SELECT stat_key, content FROM files WHERE path = ?", [path]).fetchone()
            if known is None:
                self._db.execute(f"INSERT INTO files {_COLUMNS} VALUES (?, ?, ?, 0)", (path, stat_key, content))
            elif (content and content == known[1]) or (stat_key and stat_key == known[0]):
                same = "UPDATE files SET stat_key = ?, content = ifnull(?, content) WHERE path = ?"
                self._db.execute(same, (stat_key, content, path))
            else:
                new = "UPDATE files SET stat_key = ?, content = ?, revision = ? WHERE path = ?"
                self._db.execute(new, (stat_key, content, revision, path))
                self._db.execute("INSERT OR IGNORE INTO pending SELECT number, home FROM notes WHERE home = ?", [path])

    def stored_listing(self) -> Listing | None:
        files, rest = self.meta_values("files", "folders")
        with checked():
            return Listing(lambda: _parse_paths(files), *json.loads(rest)) if rest else None

    def store_listing(self, new: Listing) -> None:
        """Needs a transaction."""
        if (before := self.meta("files")) != (files := _json(new.files)):
            self._relist(set(_parse_paths(before)).symmetric_difference(new.files))
            self.set_meta("files", files)
        rest = [new.folders, new.bare, new.outside, new.bases, new.rules, new.git_state, new.head, new.history]
        self.set_meta("folders", json.dumps(rest, default=sorted))

    def _relist(self, paths: Iterable[RepoPath]) -> None:
        """The paths have joined or left the repository's files. Needs a transaction."""
        if self.tracks_all():
            revision = self.revision() + 1
            unnamed = "NOT EXISTS (SELECT 1 FROM notes WHERE home = files.path)"
            heard = "revision < (SELECT ifnull(min(revision), ?2) FROM search_deps) - ?3"
            self._db.execute(
                f"DELETE FROM files WHERE stat_key = ?1 AND {heard} AND {unnamed}", (MISSING, revision, _REVISIONS_GONE)
            )
            upsert = f"INSERT INTO files {_COLUMNS} VALUES (?1, NULL, NULL, ?2) ON CONFLICT DO UPDATE SET revision = ?2"
            self._db.executemany(upsert, [(path, revision) for path in paths])

    def tracks_all(self) -> bool:
        """Until a note is looked for outside its home, only homes are followed."""
        return self.meta("tracks all") is not None

    def track_all(self, states: Iterable[FileState]) -> None:
        self._db.executemany(f"INSERT OR IGNORE INTO files {_COLUMNS} VALUES (?, ?, ?, 0)", states)
        self.set_meta("tracks all", "")

    def revision(self) -> int:
        """Grows whenever a followed path changes."""
        return int(self._db.execute(f"SELECT {_REVISION}").fetchone()[0])

    def changed_after(self, revision: int) -> list[RepoPath]:
        return [path for (path,) in self._db.execute("SELECT path FROM files WHERE revision > ?", [revision])]

    def has_work(self, history: str) -> bool:
        """Whether any placement may be out of date. `history` is today's stat_key of it."""
        query = (
            f"SELECT EXISTS (SELECT 1 FROM pending) OR EXISTS (SELECT 1 FROM search_deps WHERE revision < {_REVISION})"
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

    def outdated_search_deps(self) -> list[tuple[int, int, str]]:
        """The number, revision and deps of each note that was looked for elsewhere before the latest change."""
        condition = f"revision < {_REVISION} AND number NOT IN (SELECT number FROM pending)"
        return self._db.execute(f"SELECT number, revision, deps FROM search_deps WHERE {condition}").fetchall()

    def revise_search_deps(self, revision: int, revised: Iterable[tuple[int, int, str | None]]) -> None:
        """Each with its number and former revision. None makes the note pending."""
        with self._db:
            for number, former, deps in revised:
                if deps is None:
                    self._db.execute(
                        "INSERT OR IGNORE INTO pending SELECT number, home FROM notes WHERE number = ?", [number]
                    )
                else:
                    query = "UPDATE search_deps SET revision = ?, deps = ? WHERE number = ? AND revision = ?"
                    self._db.execute(query, (revision, deps, number, former))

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


@checked()
def _parse_paths(stored: str | None) -> list[RepoPath]:
    return list(json.loads(stored or "[]"))


def _json(paths: Collection[RepoPath]) -> str:
    return json.dumps(list(paths))
