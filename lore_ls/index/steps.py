"""Keeps the parts of a hook's work in the cache, for when the deadline comes before the whole is done.

They are the words of each file that a lost note is searched for in, git's walks through history, each hop of a trail,
which of many edited files differ from a commit, what the rules find in a commit, and the paths that unloaded notes
name. A key holds what its value was computed from, so no row needs invalidating.
"""

import json
from collections.abc import Callable

from lore_ls import deadline
from lore_ls.disk.stat_keys import stat_key_of
from lore_ls.git.commands import Git
from lore_ls.index.catalogue import Catalogue
from lore_ls.index.database import detect_damage
from lore_ls.text.hashes import hash_repr
from lore_ls.text.paths import RepoPath

# The oldest rows beyond these are dropped. It is enough for several versions of each file in a large repository.
_KEPT_ROWS = 50_000
# Their answers depend on the commits alone, which a history key stands for. With `-g` they read the reflog.
_WALKS = ("log", "rev-list", "diff-tree")
# Up to this many edited files are compared at once. More are compared, and stored, so many at a time.
_COMPARED_FILES = 200


def load_step(catalogue: Catalogue, key: str) -> bytes | None:
    row = catalogue.db.execute("SELECT value FROM steps WHERE key = ?", [key]).fetchone()
    return bytes(row[0]) if row else None


def store_steps(catalogue: Catalogue, values: dict[str, bytes], is_new: bool = True) -> None:
    """Stores the values. `is_new` says that no later call will compute them again."""
    with catalogue.transaction():
        catalogue.db.executemany("REPLACE INTO steps VALUES (?, ?)", values.items())
    if is_new:
        deadline.advance()


def prune_steps(catalogue: Catalogue, history_key: str) -> None:
    """Drops the oldest rows, and those that are of no more use. Call it only when the backlog is done."""
    with catalogue.transaction():
        others = "key > 'history ' AND key < 'history!' AND NOT instr(key, ?)"
        catalogue.db.execute(f"DELETE FROM steps WHERE {others}", [history_key])
        catalogue.db.execute("DELETE FROM steps WHERE key > 'peeked ' AND key < 'peeked!'")
        catalogue.db.execute("DELETE FROM steps WHERE rowid <= (SELECT max(rowid) FROM steps) - ?", [_KEPT_ROWS])


class ResumingGit(Git):
    """Walks through history, and compares many files, once for all calls."""

    catalogue: Catalogue
    history_key: str

    def run(self, *arguments: str, stdin: bytes | None = None, commit: str | None = None) -> bytes | None:
        if arguments[0] not in _WALKS or "-g" in arguments:
            return super().run(*arguments, stdin=stdin, commit=commit)
        key = f"history {self.history_key} {hash_repr((arguments, stdin), 24)}"
        output = load_step(self.catalogue, key)
        if output is None and (output := super().run(*arguments, stdin=stdin, commit=commit)) is not None:
            store_steps(self.catalogue, {key: output})
        return output

    def _find_differing(
        self, blobs: dict[RepoPath, str], unless: Callable[[RepoPath, str], bool] | None
    ) -> list[RepoPath]:
        if len(blobs) <= _COMPARED_FILES:
            return super()._find_differing(blobs, unless)
        paths, differing = list(blobs), []
        for start in range(0, len(paths), _COMPARED_FILES):
            deadline.check()
            some = {path: blobs[path] for path in paths[start : start + _COMPARED_FILES]}
            versions = [stat_key_of(f"{self._root}/{path}") for path in some]
            key = f"history {self.history_key} {hash_repr((some, versions), 24)}"
            if (stored := load_step(self.catalogue, key)) is None:
                stored = json.dumps(super()._find_differing(some, unless)).encode()
                if all(versions) and not self.has_failed:
                    store_steps(self.catalogue, {key: stored})
            with detect_damage():
                differing += json.loads(stored)
        return differing
