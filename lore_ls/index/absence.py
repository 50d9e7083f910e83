"""Tells a place that this checkout does not hold from one that is gone. The first is not checked, and is never lost."""

from typing import Literal
from weakref import WeakKeyDictionary

from lore_ls.anchor.model import Files, Placed
from lore_ls.disk.files import folders_above
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import RepoPath, lineage, parent
from lore_ls.text.place import Place

Absence = Literal["sparse", "submodule", "pointer"]

WHERE: dict[Absence, str] = {
    "sparse": "outside this sparse checkout",
    "submodule": "in a submodule whose files are not here",
    "pointer": "in Git LFS, with only a pointer here",
}

_POINTER = "version https://git-lfs."

_omitted_folders: WeakKeyDictionary[Snapshot, set[RepoPath]] = WeakKeyDictionary()


def find_absence(snap: Snapshot, place: Place) -> Absence | None:
    """Returns why the place cannot be seen here, although the repository has it."""
    path = place.path
    if snap.disk.kind(path) == "file":
        return "pointer" if is_pointer(snap.disk, path) else None
    if snap.roots.checkout is None or snap.disk.has_files_in(path):
        return None
    if is_omitted(snap, path):
        return "sparse"
    submodule = next(filter(snap.git.flags.submodules.__contains__, lineage(parent(path))), None)
    return "submodule" if submodule and not (snap.roots.top / submodule / ".git").exists() else None


def place_absent(snap: Snapshot, place: Place) -> Placed | None:
    """Places a note on its path alone if the checkout does not hold that, or only a submodule's empty folder."""
    if (absence := find_absence(snap, place)) and (absence != "pointer" or place.is_on_code):
        how, is_folder = f"{place.path} is {WHERE[absence]}, so it is not checked", place.is_folder
    elif (
        snap.disk.kind(place.path) == "folder"
        and not snap.disk.has_files_in(place.path)
        and _holds_submodule(snap, place.path)
    ):
        how, is_folder = "the folder is in its place", True
    else:
        return None
    is_folder = is_folder or (absence == "sparse" and place.path not in snap.git.flags.omitted)
    glob = (place.match, place.exclude) if is_folder else (None, ())
    return Placed(
        place.path, symbol=place.symbol, is_folder=is_folder, match=glob[0], exclude=glob[1], placement="path", how=how
    )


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


def _holds_submodule(snap: Snapshot, folder: RepoPath) -> bool:
    return any(folder in lineage(submodule) for submodule in snap.git.flags.submodules)
