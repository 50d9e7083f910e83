"""Finds the *base*, which a change is compared with, and the team's notes in it."""

from lore_ls.disk.files import CommitFiles
from lore_ls.disk.roots import LORE
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import parent


def find_base(snap: Snapshot, since: str) -> CommitFiles | None:
    """Returns the files from which the changes since a revision count. None before the first commit: all is new."""
    if since == "HEAD" and not snap.git.head:
        return None
    commit, head = snap.git.resolve_commit(since), snap.git.head
    if head is None and snap.roots.checkout and not snap.git.is_usable():
        raise LoreError(f"comparing with {since!r} needs git, which does not run here; see that `git status` works")
    if commit is None or head is None:
        raise LoreError(f"git knows no revision {since!r} here; name a commit or branch, or fetch it first")
    fork, checkout = snap.git.merge_base(commit, head), snap.roots.checkout
    if fork is None and checkout and checkout.shallow_boundary():
        # Comparing with the revision itself would blame this branch for all that the other has done since.
        raise LoreError(f"this shallow clone lacks the commit where HEAD left {since!r}; run `git fetch --unshallow`")
    base = snap.history.files_at(fork or commit)
    assert base
    return base


def read_notes_at(snap: Snapshot, base: CommitFiles) -> dict[str, NoteEntry]:
    """Returns the team's notes in a commit, by id."""
    top, entries = snap.roots.top, {}
    for path in snap.git.files_at(base.commit, with_notes=True):
        is_note = f"/{parent(path)}".endswith(f"/{LORE}/notes") and path.lower().endswith(".md")
        if is_note and (note := snap.history.note_at(base.commit, top / path)) and not note.is_draft:
            entries[note.id] = NoteEntry(top / path, "team", parent(parent(parent(path))), "", note, None)
    return entries
