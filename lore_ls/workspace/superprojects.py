"""Finds the repositories that hold a checkout as a submodule. Their notes on its folder apply inside it."""

import re
from collections.abc import Iterator

from lore_ls.disk.roots import Roots, find_roots
from lore_ls.git.checkout import find_checkout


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
