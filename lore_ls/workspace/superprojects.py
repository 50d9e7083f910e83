"""Finds the repositories that hold a checkout as a submodule. Their notes on its folder apply inside it."""

import re
from collections.abc import Iterator
from pathlib import Path

from lore_ls.disk.roots import Roots, find_roots
from lore_ls.frozen import replace
from lore_ls.git.checkout import find_checkout
from lore_ls.workspace.records import Record


def find_superprojects(roots: Roots) -> Iterator[Roots]:
    """Yields them from the nearest outward. A clone that merely lies in another, as in a home folder, has none."""
    while roots.checkout and (outer := find_checkout(roots.top.parent)) and outer.root != roots.top:
        try:
            declared = (outer.root / ".gitmodules").read_text("utf-8-sig", "replace")
        except OSError:
            return
        path = re.escape(roots.top.relative_to(outer.root).as_posix())
        if not re.search(rf'(?m)^\s*path\s*=\s*"?{path}/?"?\s*(?:[#;].*)?$', declared):
            return
        yield (roots := find_roots(outer.root))


def make_paths_absolute(record: Record, root: Path) -> Record:
    """Returns a record of the repository at `root` as it must be shown to a reader who is in another."""
    if record.scope == "user":
        return record

    def qualify(path: str) -> str:
        return (root / path).as_posix() + ("/" if path == "." or path.endswith("/") else "")

    places = tuple(replace(one, path=qualify(one.path)) for one in record.places)
    return replace(record, path=qualify(record.path), places=places, file=(root / record.file).as_posix())
