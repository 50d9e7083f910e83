"""Tracks the file contents that stored placements were computed from, and which notes must be placed again.

A path is *tracked* if it has a row in `files`: at first only those that notes name, and all once any note has been
searched for in other files. New content gives a path the next *revision*, and makes the notes that name it *pending*. A
new note is pending too. Every other note was placed on the content that `files` has for its stored path. Each write
keeps that true within one transaction, so processes that saw the disk at different times may disagree with the disk,
but never with each other.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable

from lore_ls.disk.listing import Listing
from lore_ls.disk.stat_keys import MISSING, FileState
from lore_ls.index.database import detect_damage
from lore_ls.text.paths import Paths, RepoPath, basename

_AMONG = "IN (SELECT value FROM json_each(?))"
_DEPENDS = "number IN (SELECT number FROM depends WHERE path = ?)"
_COLUMNS = "(path, stat_key, content_id, revision)"
# A deleted path that no note names is dropped once it is this many revisions older than every row of `search_deps`.
REVISIONS_KEPT = 100
_REVISION = "(SELECT ifnull(max(revision), 0) FROM files)"


class FileStates:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def meta_values(self, *names: str) -> list[str | None]:
        """Returns the values from one query, so that they are consistent with each other."""
        found = dict(self._db.execute(f"SELECT name, value FROM meta WHERE name {_AMONG}", [json.dumps(names)]))
        return [found.get(name) for name in names]

    def data_version(self) -> int:
        """Returns a number that changes when another process has written to the cache."""
        return int(self._db.execute("PRAGMA data_version").fetchone()[0])

    def revision(self) -> int:
        """Returns the latest revision, which grows whenever a tracked path changes."""
        return int(self._db.execute(f"SELECT {_REVISION}").fetchone()[0])

    def stat_keys(self, paths: Collection[RepoPath] | None = None) -> list[tuple[RepoPath, str | None]]:
        """Returns the stored stat key of every tracked path, or of those among `paths`."""
        if paths is None:
            return self._db.execute("SELECT path, stat_key FROM files").fetchall()
        return self._db.execute(f"SELECT path, stat_key FROM files WHERE path {_AMONG}", [_to_json(paths)]).fetchall()

    def tracked_after(self, number: int) -> list[tuple[int, RepoPath]]:
        return self._db.execute("SELECT number, path FROM files WHERE number > ? ORDER BY 1", [number]).fetchall()

    def changed_after(self, revision: int) -> list[RepoPath]:
        return [path for (path,) in self._db.execute("SELECT path FROM files WHERE revision > ?", [revision])]

    def is_tracking_all(self) -> bool:
        return self.meta_values("is_tracking_all") != [None]

    def track_all(self, states: Iterable[FileState]) -> None:
        self._db.executemany(f"INSERT OR IGNORE INTO files {_COLUMNS} VALUES (?, ?, ?, 0)", states)
        self._set_meta("is_tracking_all", "")

    def record(self, states: Iterable[FileState]) -> None:
        """Stores the states. New content gets the next revision and makes its notes pending. Needs a transaction."""
        revision = self.revision() + 1
        for path, stat_key, content_id in states:
            known = self._db.execute("SELECT stat_key, content_id FROM files WHERE path = ?", [path]).fetchone()
            if known is None:
                self._db.execute(f"INSERT INTO files {_COLUMNS} VALUES (?, ?, ?, 0)", (path, stat_key, content_id))
            elif (content_id and content_id == known[1]) or (stat_key and stat_key == known[0]):
                same = "UPDATE files SET stat_key = ?, content_id = ifnull(?, content_id) WHERE path = ?"
                self._db.execute(same, (stat_key, content_id, path))
            else:
                new = "UPDATE files SET stat_key = ?, content_id = ?, revision = ? WHERE path = ?"
                self._db.execute(new, (stat_key, content_id, revision, path))
                self._mark_pending("stored_path = ?", path)
                self._mark_pending(_DEPENDS, path)

    def stored_listing(self) -> Listing | None:
        files, rest = self.meta_values("files", "folders")
        with detect_damage():
            return Listing(lambda: _parse_paths(files), *json.loads(rest)) if rest else None

    def store_listing(self, new: Listing) -> None:
        """Stores the listing for other processes. Needs a transaction."""
        if (before := self.meta_values("files")[0]) != (files := _to_json(new.files)):
            differing = set(_parse_paths(before)).symmetric_difference(new.files)
            self._record_added_or_removed(differing)
            if before:
                self._expire_namesakes(Paths(differing))
            # `/*` stands for which files there are.
            for name in {"*", *map(basename, differing)} if before else ():
                self._mark_pending(_DEPENDS, f"/{name}")
            self._set_meta("files", files)
        rest: list[object] = [new.folders, new.empty, new.excluded, new.bases, new.ignore_files, new.git_state]
        if self.meta_values("encoding") != [new.encoding]:
            # The same bytes may now be another text, so every file is read again.
            self._db.execute("UPDATE files SET stat_key = NULL")
            self._set_meta("encoding", new.encoding)
        if (self.meta_values("omitted")[0] or "") != new.omitted_key:
            # A file that is not there may have been deleted before and be left out now, or the reverse.
            self._mark_pending("stored_path IN (SELECT path FROM files WHERE stat_key IN (?, 'empty'))", MISSING)
            self._set_meta("omitted", new.omitted_key)
        rest += [new.head, new.history_key, new.encoding, new.omitted_key, new.git_failure]
        self._set_meta("folders", json.dumps(rest, default=sorted))

    def has_outdated_placements(self, history_key: str) -> bool:
        """Returns whether any placement may be out of date, given the current listing's `history_key`."""
        query = (
            f"SELECT EXISTS (SELECT 1 FROM pending) OR EXISTS (SELECT 1 FROM search_deps WHERE revision < {_REVISION})"
            " OR EXISTS (SELECT 1 FROM notes WHERE history_key < ?1)"
            " OR EXISTS (SELECT 1 FROM notes WHERE history_key > ?1)"
        )
        return bool(self._db.execute(query, [history_key]).fetchone()[0])

    def invalidate_other_history(self, history_key: str) -> None:
        """Makes the notes pending whose placement depends on git history other than the current one."""
        with self._db:
            self._mark_pending("history_key < ?", history_key)
            self._mark_pending("history_key > ?", history_key)

    def outdated_search_deps(self) -> list[tuple[int, int, str]]:
        """Returns the number, revision and dependencies of each search that is older than the latest change."""
        condition = f"revision < {_REVISION} AND number NOT IN (SELECT number FROM pending)"
        query = f"SELECT number, revision, deps FROM search_deps CROSS JOIN notes USING (number) WHERE {condition}"
        return self._db.execute(query).fetchall()

    def revise_search_deps(
        self, revision: int, carried: Collection[tuple[int, int, str | None]], pending: Iterable[int]
    ) -> None:
        """Carries searches to a revision, each given by its number, old revision and new dependencies, if any."""
        same_row = "WHERE number = ? AND revision = ?"
        with self._db:
            rewritten = [(deps, number, former) for number, former, deps in carried if deps]
            query = f"UPDATE notes SET deps = ? WHERE number = (SELECT number FROM search_deps {same_row})"
            self._db.executemany(query, rewritten)
            rows = [(revision, number, former) for number, former, _ in carried]
            self._db.executemany(f"UPDATE search_deps SET revision = ? {same_row}", rows)
            for number in pending:
                self._mark_pending("number = ?", number)

    def count_pending(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM pending").fetchone()[0])

    def pending_paths(self, among: Collection[RepoPath] | None) -> list[RepoPath]:
        where, values = ("", []) if among is None else (f"WHERE stored_path {_AMONG}", [_to_json(among)])
        query = f"SELECT DISTINCT stored_path FROM pending {where} ORDER BY stored_path"
        return [path for (path,) in self._db.execute(query, values)]

    def pending_paths_after(self, path: str, limit: int) -> list[RepoPath]:
        query = "SELECT DISTINCT stored_path FROM pending WHERE stored_path > ? ORDER BY stored_path LIMIT ?"
        return [found for (found,) in self._db.execute(query, (path, limit))]

    def _set_meta(self, name: str, value: str) -> None:
        self._db.execute("REPLACE INTO meta VALUES (?, ?)", (name, value))

    def _record_added_or_removed(self, paths: Iterable[RepoPath]) -> None:
        """Gives the next revision to the paths that have joined or left the listing. Needs a transaction."""
        if self.is_tracking_all():
            revision = self.revision() + 1
            unnamed = "NOT EXISTS (SELECT 1 FROM notes WHERE stored_path = files.path)"
            unnamed += " AND path NOT IN (SELECT path FROM depends)"
            is_old = "revision < (SELECT ifnull(min(revision), ?2) FROM search_deps) - ?3"
            delete = f"DELETE FROM files WHERE stat_key = ?1 AND {is_old} AND {unnamed}"
            self._db.execute(delete, (MISSING, revision, REVISIONS_KEPT))
            upsert = f"INSERT INTO files {_COLUMNS} VALUES (?1, NULL, NULL, ?2) ON CONFLICT DO UPDATE SET revision = ?2"
            self._db.executemany(upsert, [(path, revision) for path in paths])

    def _expire_namesakes(self, differing: Paths) -> None:
        """Expires what depends on how the paths that have joined or left the listing are spelt. Needs a transaction."""
        # After a rename that changed only the case, the old name may still open the file, with the same stat key.
        renamed = [(path,) for group in differing.list_namesakes() for path in group]
        inside = "path = ?1 OR (path > ?1 || '/' AND path < ?1 || '0')"
        self._db.executemany(f"UPDATE files SET stat_key = NULL WHERE {inside}", renamed)
        for (path,) in self._db.execute("SELECT path FROM files WHERE content_id = ?", [MISSING]).fetchall():
            if differing.find_namesakes(path):
                self._mark_pending("stored_path = ?", path)

    def _mark_pending(self, where: str, value: object) -> None:
        self._db.execute(f"INSERT OR IGNORE INTO pending SELECT number, stored_path FROM notes WHERE {where}", [value])


@detect_damage()
def _parse_paths(stored: str | None) -> list[RepoPath]:
    return list(json.loads(stored or "[]"))


def _to_json(paths: Collection[RepoPath]) -> str:
    return json.dumps(list(paths))
