"""Keeps each doubtful note's trail in the cache, so that neither a keystroke nor a hook follows its commits again."""

import json
from collections.abc import Callable

from lore_ls.anchor.model import Anchor
from lore_ls.anchor.trail import Trail
from lore_ls.disk.files import CommitFiles
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.database import detect_damage
from lore_ls.index.snapshot import Snapshot


def load_trail(
    snap: Snapshot, entry: NoteEntry, follow: Callable[[], Trail[CommitFiles] | None]
) -> Trail[CommitFiles] | None:
    """Returns the stored trail if it holds for git's history today. Else it stores what `follow` finds, if anything."""
    db, history_key = snap.catalogue.db, snap.listing.history_key
    key = (json.dumps([str(entry.file), entry.content_hash, entry.index]), history_key)
    if row := db.execute("SELECT trail FROM trails WHERE place = ? AND history_key = ?", key).fetchone():
        with detect_damage():
            fields, commit, hops, is_certain, paths = json.loads(row[0])
            fields |= {name: tuple(one) for name, one in fields.items() if isinstance(one, list)}
            anchor = Anchor(**fields)
        past = snap.history.files_at(commit)
        return Trail(anchor, past, hops, is_certain, tuple(paths)) if past else None
    if (trail := follow()) and not snap.history.has_failed:
        stored = json.dumps([vars(trail.anchor), trail.past.commit, trail.hops, trail.is_certain, trail.paths])
        with db:
            db.execute("DELETE FROM trails WHERE history_key != ?", [history_key])
            db.execute("REPLACE INTO trails VALUES (?, ?, ?)", (*key, stored))
    return trail
