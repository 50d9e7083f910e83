"""Guesses what note files are about, to choose which to load first. That costs far less than parsing them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from lore_ls.disk.roots import NoteFolder
from lore_ls.errors import LoreError
from lore_ls.notes.store import read_start
from lore_ls.text.paths import RepoPath, join, repo_path

_PEEKED_BYTES = 8000
_PATH = re.compile(rb"""\npath: *['"]?(.*?)['"]?\r?\n""")
_RULE_KEY = re.compile(rb"""(?:require|forbid)['"]? *:""")


def peek_at(folder: NoteFolder, names: Iterable[str]) -> Iterator[tuple[str, RepoPath, bytes]]:
    """Yields each name, the path that its note seems to name first, and the start of its file."""
    where = str(folder.folder)
    to_stored_path = cache(lambda text: join(folder.base, repo_path(text.decode(errors="replace"))))
    for name in names:
        try:
            start = read_start(f"{where}/{name}", _PEEKED_BYTES)
            found = _PATH.search(start)
            yield name, to_stored_path(found[1]) if found else folder.base, start
        except (OSError, LoreError):
            yield name, folder.base, b""


def may_have_rules(start: bytes) -> bool:
    """Whether a file that starts so may have rules. One in UTF-16 may, as may one with further keys."""
    if b"\0" in start or (len(start) == _PEEKED_BYTES and b"\n---" not in start):
        return True
    return (b"require" in start or b"forbid" in start) and bool(_RULE_KEY.search(start))
