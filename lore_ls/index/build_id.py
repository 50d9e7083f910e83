"""An id of the installed code. It is part of the cache's name, so that an upgrade never serves old placements."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from lore_ls.text.hashes import hash_repr

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
# A wheel holds the folder inside the package; a checkout holds it beside.
_GRAMMARS = os.path.join(os.path.dirname(_PACKAGE), "grammars")
# The libraries whose results are cached, by how their entries in site-packages start.
_LIBRARIES = ("tree_sitter", "rapidfuzz", "pystemmer", "pyyaml", "charset_normalizer", "regex", "ast_grep")
# Nothing in these folders decides what is cached. Leaving them out saves every hook some time.
_SKIPPED = frozenset(
    {"__pycache__", "cli", "compiler", "exchange", "hooks", "lsp", "mcp", "remote", "render", "sessions", "setup"}
)


@cache
def build_id() -> str:
    """Returns an id that differs between installs that could place a note differently, even with the same version.

    Every hook calls this, so it takes each file's size and time and reads none.
    """
    own = [_PACKAGE] if os.path.isdir(os.path.join(_PACKAGE, "grammars")) else [_PACKAGE, _GRAMMARS]
    entries = [*(entry for folder in own for entry in _source_files(folder)), *_library_entries()]
    stats = sorted({f"{entry.name} {entry.stat().st_size} {entry.stat().st_mtime_ns}" for entry in entries})
    return hash_repr(" ".join([sys.version, *stats]), 8)


def _source_files(folder: str) -> Iterator[os.DirEntry[str]]:
    for entry in os.scandir(folder):
        if entry.name.endswith((".py", ".scm", ".toml")) and entry.is_file():
            yield entry
        elif entry.name not in _SKIPPED and entry.is_dir():
            yield from _source_files(entry.path)


def _library_entries() -> Iterator[os.DirEntry[str]]:
    """Yields each library's `.dist-info` folder, which is named for its version and created by every install."""
    for folder in sys.path:
        with suppress(OSError):
            for entry in os.scandir(folder):
                if entry.name.endswith("-info") and entry.name.lower().startswith(_LIBRARIES):
                    yield entry
