"""Tells a place that this checkout does not hold from one that is gone. The first is not checked, and is never lost."""

from typing import Literal
from weakref import WeakKeyDictionary

from lore_ls.anchor.model import Files, Placed
from lore_ls.errors import LoreError
from lore_ls.frozen import replace
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import RepoPath, folders_above, lineage, overlaps, parent
from lore_ls.text.place import Place

Absence = Literal["sparse", "submodule", "pointer"]

WHERE: dict[Absence, str] = {
    "sparse": "outside this sparse checkout",
    "submodule": "in a submodule whose files are not here",
    "pointer": "in Git LFS, with only a pointer here",
}
FIXES: dict[Absence, str] = {
    "sparse": "`git sparse-checkout add FOLDER` brings a folder in",
    "submodule": "after `git submodule update --init`, the working files have it",
    "pointer": "after `git lfs pull`, the working files have it",
}

_POINTER = "version https://git-lfs."

_omitted_folders: WeakKeyDictionary[Snapshot, set[RepoPath]] = WeakKeyDictionary()


def find_absence(snap: Snapshot, placed: Placed) -> Absence | None:
    """Returns why a note was not checked at this place, if `place_absent` put it there."""
    return _find_cause(snap, placed.path) if placed.placement == "path" and not placed.is_certain else None


def require_present(snap: Snapshot, place: Place) -> None:
    """Refuses to anchor a note anew on code that cannot be seen, which would leave it with a bare path."""
    if isinstance(place, Placed) and (absence := find_absence(snap, place)):
        path = snap.roots.display_path(place.path)
        raise LoreError(f"{path} is {WHERE[absence]}, so the note cannot be anchored on it; {FIXES[absence]}")


def place_absent(snap: Snapshot, place: Place) -> Placed | None:
    """Places a note on its path alone if the checkout does not hold that, or only a submodule's empty folder."""
    path, absence = place.path, _find_cause(snap, place.path)
    if absence == "pointer" and not place.is_on_code:
        return None
    is_empty = snap.disk.kind(path) == "folder" and not snap.disk.has_files_in(path)
    if not (absence or is_empty):
        return None
    submodules = tuple(sorted(one for one in snap.git.flags.submodules if overlaps(one, [path])))
    if not (absence or submodules):
        return None
    how = f"{path} is {WHERE[absence]}, so it is not checked" if absence else "the folder is in its place"
    placed = Placed(path, symbol=place.symbol, placement="path", how=how, depends_on=submodules)
    if place.is_folder or is_empty or (absence == "sparse" and path not in snap.git.flags.omitted):
        return replace(placed, is_folder=True, match=place.match, exclude=place.exclude)
    return placed


def is_omitted(snap: Snapshot, path: RepoPath) -> bool:
    """Whether a sparse checkout leaves out this file, or files in this folder."""
    if not snap.listing.omitted_key:
        return False
    if snap not in _omitted_folders:
        _omitted_folders[snap] = folders_above(snap.git.flags.omitted)
    return path in snap.git.flags.omitted or path in _omitted_folders[snap]


def is_pointer(files: Files, path: RepoPath) -> bool:
    source = files.source(path)
    return bool(source and source.text.startswith(_POINTER))


def _find_cause(snap: Snapshot, path: RepoPath) -> Absence | None:
    """Returns why the path cannot be seen here, although the repository has it."""
    if snap.disk.kind(path) == "file":
        return "pointer" if is_pointer(snap.disk, path) else None
    if snap.roots.checkout is None or snap.disk.has_files_in(path):
        return None
    if is_omitted(snap, path):
        return "sparse"
    submodule = next(filter(snap.git.flags.submodules.__contains__, lineage(parent(path))), None)
    return "submodule" if submodule and not (snap.roots.top / submodule / ".git").exists() else None
