"""Deletes from the cache folder what deleted checkouts and replaced builds have left there.

Only names that lore-ls gives are considered, no symlink is followed, and what another process has open stays. All of it
can be made again, so a checkout on a drive that is not mounted counts as deleted.
"""

import json
import os
import re
import shutil
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path

from lore_ls.index import cache_owners, database
from lore_ls.index.build_id import build_id
from lore_ls.settings import cache_folder

# What has gone unused for this long is deleted, even if its checkout is there or is not known.
_ABANDONED_SECONDS = 14 * 24 * 3600
_KEY = "[0-9a-f]{16}"
# How a stored anchor names the texts that it was captured and verified on.
_TEXT_IN_ANCHOR = re.compile(r"\b(?:blob|seen)=([0-9a-f]+)")

_Indexes = Mapping[str, list[Path]]


def prune() -> None:
    indexes: dict[str, list[Path]] = defaultdict(list)
    for file in _list("index", rf"{_KEY}-[0-9a-f]+\.db"):
        indexes[file.name.partition("-")[0]].append(file)
    keys = {*indexes, *(file.name for file in _list("checkouts", _KEY))}
    roots = {key: root for key in keys if (root := cache_owners.read_root(key) or _recover_root(key, indexes[key]))}
    # Copies go first, since each is a checkout with an index of its own.
    for copy in _list("copies", _KEY):
        if (copy.name in roots and _is_gone(roots[copy.name])) or _is_abandoned(copy):
            _delete_copy(copy)

    deleted, their_texts = set(), set()
    for key in keys:
        if key in roots and _is_gone(roots[key]):
            texts = _find_texts([key], indexes)
            if all(map(_delete_database, indexes[key])):
                deleted.add(key)
                their_texts |= texts
        else:
            _delete_old_indexes(indexes[key], is_checkout_known=key in roots)
    if deleted:
        _delete_texts(their_texts, keys - deleted, indexes)
        _delete_hook_memories([roots[key] for key in deleted], [roots[key] for key in roots.keys() - deleted])
    for key in deleted:
        _delete(cache_folder() / "copies" / f"{key}.lock", cache_folder() / "locks" / f"scan-{key}.lock")
        _delete(cache_owners.owner_file(key))


def _recover_root(key: str, indexes: list[Path]) -> Path | None:
    """Finds the checkout of an index from 0.1.0, which kept no record, among the folders above its notes."""
    for file in indexes:
        for folder in _select(file, "SELECT DISTINCT folder FROM notes"):
            for above in Path(folder).parents:
                if cache_owners.checkout_key(above) == key:
                    cache_owners.record_checkout(above)
                    return above
    return None


def _delete_old_indexes(files: list[Path], is_checkout_known: bool) -> None:
    """Keeps this build's index, or else the latest. Another install may be in use beside this one, so the rest wait."""
    own = [file for file in files if file.stem.endswith(f"-{build_id()}")]
    kept = own or sorted(files, key=_age)[:1] if is_checkout_known else []
    for file in files:
        # An index of an unknown checkout has none of its notes, so it costs nothing to make again.
        if file not in kept and (_is_abandoned(file) or not (is_checkout_known or own)):
            _delete_database(file)


def _delete_copy(folder: Path) -> None:
    import filelock  # slow to import, and there is seldom a copy to delete

    with suppress(OSError, NotImplementedError), filelock.FileLock(f"{folder}.lock", blocking=False):
        shutil.rmtree(folder)


def _delete_texts(released: set[str], living: set[str], indexes: _Indexes) -> None:
    """Checkouts share texts. 0.1.0 did not record whose a text was, so one that no note names goes by age."""
    files = [file for file in _list("texts", "[0-9a-f]{12}") if file.name in released or _is_abandoned(file)]
    needed = _find_texts(living, indexes) if files else set()
    _delete(*(file for file in files if file.name not in needed))


def _find_texts(keys: Iterable[str], indexes: _Indexes) -> set[str]:
    """Returns the texts that these checkouts stored, and those that their notes name, as after a move or a clone."""
    found = set()
    for key in keys:
        found |= cache_owners.read_texts(key)
        for file in indexes[key]:
            found.update(_TEXT_IN_ANCHOR.findall(" ".join(_select(file, "SELECT note FROM notes"))))
    return found


def _delete_hook_memories(deleted: list[Path], living: list[Path]) -> None:
    """Deletes the memory of each session that met only deleted checkouts. The hook deletes the others as they age."""

    def names_any(memory: str, roots: list[Path]) -> bool:
        return any(json.dumps(str(root)) in memory for root in roots)

    for file in _list("hooks", r"[0-9a-f]{24}\.db"):
        memory = "".join(_select(file, "SELECT json FROM memory"))
        if names_any(memory, deleted) and not names_any(memory, living) and _delete_database(file):
            _delete(file.with_suffix(".rules"))


def _delete_database(file: Path) -> bool:
    """Deletes the file and returns True, unless it is in use."""
    try:
        with closing(_connect(file)) as connection:
            # In this mode SQLite refuses while any other connection to an index is open, even an idle one.
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
    except sqlite3.DatabaseError as error:
        if database.is_busy(error):
            return False
    database.delete(file)
    return not file.exists()


def _select(file: Path, query: str) -> list[str]:
    """Returns the texts in the query's one column, or none if the file cannot be read."""
    with suppress(sqlite3.DatabaseError), closing(_connect(file)) as connection:
        return [value for (value,) in connection.execute(query) if isinstance(value, str)]
    return []


def _connect(file: Path) -> sqlite3.Connection:
    """Neither waits for the file nor creates it."""
    return sqlite3.connect(f"{file.absolute().as_uri()}?mode=rw", uri=True, timeout=0)


def _list(folder: str, name: str) -> list[Path]:
    with suppress(OSError), os.scandir(cache_folder() / folder) as entries:
        return [Path(entry) for entry in entries if re.fullmatch(name, entry.name) and not entry.is_symlink()]
    return []


def _is_gone(root: Path) -> bool:
    """A checkout that only cannot be reached, for lack of permission or of an answer, is not gone."""
    try:
        root.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _is_abandoned(path: Path) -> bool:
    return _age(path) > _ABANDONED_SECONDS


def _age(path: Path) -> float:
    with suppress(OSError):
        return time.time() - path.stat().st_mtime
    return 0


def _delete(*files: Path) -> None:
    for file in files:
        with suppress(OSError):
            file.unlink()
