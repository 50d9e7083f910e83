"""Shows that no file in some folders has changed, without opening the repository. The stop hook loads no more."""

import os
from collections.abc import Iterable

from lore_ls.disk.stat_keys import FOLDER, stat_key_of
from lore_ls.text.hashes import hash_repr


def digest_folders(top: str, folders: Iterable[str], read_at: int | None = None) -> str | None:
    """Returns a digest of what lies directly in the folders, or None if a file is too new for its times to prove much.

    `read_at` is when the caller began to read the files, in nanoseconds.
    """
    keys: dict[str, str | None] = {}
    try:
        for folder in folders:
            with os.scandir(os.path.join(top, folder)) as entries:
                keys |= {one.path: FOLDER if one.is_dir() else stat_key_of(one.path, read_at) for one in entries}
    except OSError:
        return None
    return hash_repr(sorted(keys.items()), 16) if all(keys.values()) else None
