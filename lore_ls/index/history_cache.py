"""Keeps what was worked out from git's history in the cache, for as long as that history stays the same."""

import json
from collections.abc import Callable
from typing import Any

from lore_ls.disk.files import CommitFiles, DiskFiles
from lore_ls.disk.listing import Listing
from lore_ls.git.commands import Git
from lore_ls.index.catalogue import Catalogue
from lore_ls.index.database import detect_damage
from lore_ls.index.file_states import REVISIONS_KEPT
from lore_ls.text.paths import RepoPath

# Comparing more files than this one by one takes longer than asking git about them all.
_MOST_COMPARED = 100


class HistoryCache:
    def __init__(self, catalogue: Catalogue, listing: Listing, git: Git, today: DiskFiles) -> None:
        self._catalogue, self._listing, self._git, self._today = catalogue, listing, git, today

    def load(self, *question: object) -> Any:
        """Returns the stored answer, or None. The caller detects damage while it takes the answer apart."""
        query = "SELECT answer FROM from_history WHERE history_key = ? AND question = ?"
        row = self._catalogue.db.execute(query, (self._listing.history_key, json.dumps(question))).fetchone()
        with detect_damage():
            return row and json.loads(row[0])

    def store(self, answer: object, *question: object) -> None:
        """Stores the answer, unless git has failed."""
        if not self._git.has_failed:
            key = self._listing.history_key
            with self._catalogue.db as db:
                db.execute("DELETE FROM from_history WHERE history_key < ?1 OR history_key > ?1", [key])
                row = (key, json.dumps(question), json.dumps(answer))
                db.execute("REPLACE INTO from_history VALUES (?, ?, ?)", row)

    def load_changed(self, past: CommitFiles, ask_git: Callable[[], set[RepoPath]]) -> set[RepoPath]:
        """Returns the saved files that differ from a commit. Needs `placements.refresh` first.

        Git looks at every file to tell. So its answer is stored, and only the files edited since are compared again.
        """
        file_states = self._catalogue.file_states
        if not file_states.is_tracking_all():
            return ask_git()
        revision = file_states.revision()
        with detect_damage():
            at, paths = self.load("changed", past.commit) or (-REVISIONS_KEPT, ())
            changed, is_recent = set(paths), revision - at < REVISIONS_KEPT
        edited = file_states.changed_after(at) if is_recent else []
        if is_recent and len(edited) <= _MOST_COMPARED and all(map(self._is_plain_file, edited)):
            changed = changed.difference(edited).union(filter(past.differs, edited))
        else:
            changed = ask_git()
        if at != revision:
            self.store([revision, list(changed)], "changed", past.commit)
        return changed

    def _is_plain_file(self, path: RepoPath) -> bool:
        """Only git can tell what it makes of a symlink, or of a file that has gone or is ignored."""
        return path in self._listing.files and self._listing.covers(path) and self._today.kind(path) == "file"
