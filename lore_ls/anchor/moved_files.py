"""Finds where a note's file went when its folder was renamed, or when it was moved to another.

A search for the noted line is not enough then. Hundreds of files are new at once, and many may hold the same line.
"""

import heapq
from typing import NamedTuple

from lore_ls.anchor.file_kinds import compare_folders, is_among_copies
from lore_ls.anchor.model import Anchor, Files, Origin
from lore_ls.anchor.paths import compare_files
from lore_ls.text.paths import RepoPath, basename

# The share of its lines that the file must have kept. A licence header alone can be half of a small file.
_LEAST_SHARE = 0.7
# Only this many of the nearest new files are paired with old ones. Thousands may be named `__init__.py`.
_PAIRED = 4


class Move(NamedTuple):
    path: RepoPath | None = None
    depends_on: tuple[str, ...] = ()
    """What could give another answer, in the form of `Placed.depends_on`."""


def find_move(anchor: Anchor, origin: Origin, files: Files) -> Move:
    """Returns the new file of the same name that has taken the place of the noted one, if there is clearly one."""
    home, past, name = anchor.path, origin.past, basename(anchor.path)
    if not (anchor.is_on_code and origin.source and past) or files.kind(home):
        return Move()
    namesakes = sorted(path for path in past.changed() if path != home and basename(path) == name)
    gone = [path for path in namesakes if not files.kind(path) and past.kind(path)]
    new = [path for path in namesakes if path in files.paths() and not past.kind(path)]

    def measure_lead(path: RepoPath) -> float:
        """Returns how much nearer a new file is to the noted one than to any other that has gone."""
        return compare_folders(home, path) - max((compare_folders(other, path) for other in gone), default=0)

    nearest = heapq.nlargest(_PAIRED, new, key=lambda path: compare_folders(home, path))
    heirs = [path for path in nearest if measure_lead(path) >= 0 and not is_among_copies(home, path)]
    if len(heirs) != 1 or not measure_lead(heir := heirs[0]):
        return Move(None, (f"/{name}",))
    is_same = compare_files(anchor, origin.source, None, [heir], files)[heir] >= _LEAST_SHARE
    return Move(heir if is_same else None, (f"/{name}", heir))
