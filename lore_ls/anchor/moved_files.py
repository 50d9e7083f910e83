"""Finds where a note's file went when its folder was renamed, or when it was moved to another.

A search for the noted line is not enough then. Hundreds of files are new at once, and many may hold the same line.
"""

import heapq
from typing import NamedTuple

from lore_ls.anchor.file_kinds import compare_folders, is_among_copies
from lore_ls.anchor.model import Anchor, Files, Origin, PastFiles
from lore_ls.anchor.paths import compare_files, has_blob, was_there
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath, as_paths, basename

# The share of its lines that the file must have kept. A licence header alone can be half of a small file.
_LEAST_SHARE = 0.7
# Only this many of the nearest new files are paired with old ones. Thousands may be named `__init__.py`.
_PAIRED = 4


class FileMove(NamedTuple):
    path: RepoPath | None = None
    depends_on: tuple[str, ...] = ()
    """What could give another answer, in the form of `Placed.depends_on`."""


def find_file_move(anchor: Anchor, origin: Origin, files: Files) -> FileMove:
    """Returns the new file of the same name that has taken the place of the noted one, if there is clearly one."""
    if not anchor.is_on_code or files.kind(anchor.path):
        return FileMove()
    if origin.past is None:
        return _find_by_blob(anchor, files)
    return _find_by_history(anchor, origin.source, origin.past, files) if origin.source else FileMove()


def _find_by_history(anchor: Anchor, old: Source, past: PastFiles, files: Files) -> FileMove:
    home, name = anchor.path, basename(anchor.path)
    same_name = sorted(path for path in past.changed() if path != home and basename(path) == name)
    gone = [path for path in same_name if not files.kind(path) and past.kind(path)]
    new = [path for path in same_name if path in files.paths() and not past.kind(path)]

    def measure_lead(path: RepoPath) -> float:
        """Returns how much nearer a new file is to the noted one than to any other that has gone."""
        return compare_folders(home, path) - max((compare_folders(other, path) for other in gone), default=0)

    nearest = heapq.nlargest(_PAIRED, new, key=lambda path: compare_folders(home, path))
    leads = {path: measure_lead(path) for path in nearest if not is_among_copies(home, path)}
    heirs = [path for path, lead in leads.items() if lead >= 0]
    if len(heirs) != 1 or leads[heir := heirs[0]] == 0:
        return FileMove(None, (f"/{name}",))
    is_same = compare_files(anchor, old, None, [heir], files)[heir] >= _LEAST_SHARE
    return FileMove(heir if is_same else None, (f"/{name}", heir))


def _find_by_blob(anchor: Anchor, files: Files) -> FileMove:
    """Without history, only a file that is just as it was anchored counts, and the anchor tells whether it is new."""
    home, name = anchor.path, basename(anchor.path)
    if not anchor.blob:
        return FileMove()
    nearness = {path: compare_folders(home, path) for path in as_paths(files.paths()).ending_with(name)}
    nearest = heapq.nlargest(2, nearness, key=nearness.__getitem__)
    if not nearest or (nearest[1:] and nearness[nearest[0]] == nearness[nearest[1]]):
        return FileMove(None, (f"/{name}",))
    heir = nearest[0]
    is_new = not was_there(heir, anchor, Origin()) and not is_among_copies(home, heir)
    return FileMove(heir if is_new and has_blob(files, heir, anchor.blob) else None, (f"/{name}", heir))
