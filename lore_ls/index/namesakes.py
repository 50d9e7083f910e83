"""Finds a note's file or folder when the note spells its path in another case or Unicode form.

The file may have been renamed so, or the note was written on a disk that opens a file by any such spelling. On a disk
that minds case a namesake may also be another file, to which a deleted file's notes must not jump.
"""

from dataclasses import replace

from lore_ls.anchor.model import Anchor, Files, Origin
from lore_ls.anchor.paths import may_be_same_file
from lore_ls.disk.files import CommitFiles
from lore_ls.index.snapshot import Snapshot


def respell(snap: Snapshot, files: Files, anchor: Anchor, origin: Origin) -> Anchor:
    """Returns the anchor with its path as `files` spells it. `origin` tells a namesake from the noted file."""
    if files.kind(anchor.path):
        return anchor
    opened = None
    if isinstance(files, CommitFiles):
        found = files.find_namesakes(anchor.path)
    elif (real := snap.disk.respell(anchor.path)) != anchor.path and snap.disk.kind(real):
        found = [opened := real]
    else:
        found = snap.listing.files.find_namesakes(anchor.path)
    if len(found) != 1:
        return anchor
    [path], past = found, origin.past
    had_own = past is not None and past.kind(anchor.path) is not None
    if past and had_own and past.kind(path):
        return anchor
    if files.kind(path) == "folder":
        # The resolver follows a folder that was once there by its files.
        is_same = not had_own and not anchor.is_on_code
    else:
        is_same = any(may_be_same_file(anchor, origin, path, one) for one in (files, past) if one and one.kind(path))
    return replace(anchor, path=path) if opened or is_same else anchor
