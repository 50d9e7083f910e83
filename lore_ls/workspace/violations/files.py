"""What can be told of the files under rules without reading any. A hook loads this module at every call."""

import os
import re
import time
from collections.abc import Collection

from lore_ls.disk.folder_digest import lstat_within
from lore_ls.disk.stat_keys import MISSING, stat_key, stat_key_of
from lore_ls.index.placements import attach_placements, refresh
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.hashes import hash_repr
from lore_ls.text.paths import ROOT, RepoPath, lineage


def compute_rules_token(snap: Snapshot, also: Collection[RepoPath] = ()) -> str:
    """Returns a text that changes when a note with rules does, a saved file that one covers, or one of `also`."""
    if not snap.catalogue.has_rules():
        return ""
    refresh(snap)
    found = attach_placements(snap, snap.catalogue.entries_with_rules())
    notes = [(str(entry.file), entry.content_hash, at.path, at.line, at.placement) for entry, at in found]
    named = {*also, *(placed.path for _, placed in found if not placed.is_folder)}
    keys = {path: stat_key_of(snap.roots.top / path) for path in sorted(named)}
    inside: set[RepoPath] = set()
    # A glob's folder and extension take in all of its files, and cost far less to test than the glob.
    for folder, extension in {(placed.path, _find_extension(placed.match)) for _, placed in found if placed.is_folder}:
        start = "" if folder == ROOT else f"{folder}/"
        inside.update(path for path in snap.listing.files if path.startswith(start) and path.endswith(extension))
    with lstat_within(str(snap.roots.top)) as lstat:
        for path in sorted(inside - named):
            try:
                keys[path] = stat_key(lstat(path))
            except OSError:
                keys[path] = MISSING
    # A file that was written a moment ago may be written again without a trace.
    return hash_repr((notes, keys, snap.listing.encoding, all(keys.values()) or time.time_ns()), 24)


def find_inner_repository(snap: Snapshot, path: RepoPath) -> RepoPath | None:
    """Returns the submodule or nested clone that holds the file. The listing leaves out what is in those."""
    above = lineage(path)[1:-1]
    if snap.listing.excluded.isdisjoint(above) or not {".lore", ".git"}.isdisjoint(path.split("/")):
        return None
    return next((one for one in reversed(above) if os.path.lexists(snap.roots.top / one / ".git")), None)


def _find_extension(glob: str | None) -> str:
    return found[0] if (found := re.search(r"\.\w+$", glob or "")) else ""
