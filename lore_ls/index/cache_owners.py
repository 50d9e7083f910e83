"""Records which checkout each part of the cache folder belongs to, so that `pruning` can tell when it may go.

A checkout's index and copy are named after its *key*, a hash of its path. `checkouts/KEY` has a line with that path, as
JSON, and a line for each file in `texts/` that its notes were written on. Lines are only appended, without a lock.
"""

import json
import time
from contextlib import suppress
from pathlib import Path

from lore_ls.settings import cache_folder
from lore_ls.text.hashes import hash_repr

# Pruning looks at every checkout, and some may lie on a slow or sleeping drive.
_PRUNING_INTERVAL_SECONDS = 3600


def checkout_key(root: Path) -> str:
    return hash_repr(str(root), 16)


def record_checkout(root: Path) -> None:
    _append(root, json.dumps(str(root)))


def record_text(root: Path, blob: str) -> None:
    _append(root, blob)


def read_root(key: str) -> Path | None:
    """Returns the checkout's path, or None if it is not on record or the record is damaged."""
    with suppress(OSError, ValueError), open(owner_file(key), encoding="ascii") as lines:
        root = Path(json.loads(next((line for line in lines if line.startswith('"')), "")))
        return root if checkout_key(root) == key else None
    return None


def read_texts(key: str) -> set[str]:
    with suppress(OSError, ValueError):
        return {line for line in owner_file(key).read_text(encoding="ascii").splitlines() if line.isalnum()}
    return set()


def owner_file(key: str) -> Path:
    return cache_folder() / "checkouts" / key


def request_pruning() -> None:
    with suppress(OSError):
        _pruned_mark().unlink()


def take_pruning_turn() -> bool:
    """Whether pruning is due. If so, other processes are told that it is not."""
    with suppress(OSError):
        if abs(time.time() - _pruned_mark().stat().st_mtime) < _PRUNING_INTERVAL_SECONDS:
            return False
    with suppress(OSError):
        _pruned_mark().touch()
        return True
    return False


def _pruned_mark() -> Path:
    return cache_folder() / "pruned"


def _append(root: Path, line: str) -> None:
    file = owner_file(checkout_key(root))
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with open(file, "a", encoding="ascii") as stream:
            stream.write(f"{line}\n")
