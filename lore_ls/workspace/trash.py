"""The user's trash, which holds forgotten notes and the earlier text of replaced ones."""

from pathlib import Path

from lore_ls.index.snapshot import Snapshot
from lore_ls.notes import store
from lore_ls.notes.model import Note
from lore_ls.settings import data_folder
from lore_ls.workspace.wanted_changes import Changes


def trash_folder(snap: Snapshot) -> Path:
    return data_folder() / "trash" / (snap.roots.main.name or "root")


def keep_replaced(snap: Snapshot, file: Path, data: bytes) -> Path:
    """Keeps a copy of a note's file that is about to be rewritten, and returns the copy."""
    return store.create(trash_folder(snap) / "replaced", file.stem, data)


def would_lose_text(note: Note, changes: Changes) -> bool:
    """Whether the changes may take words, rules, further places or excludes out of the note."""
    texts = ((note.title, changes.title), (note.body, changes.body))
    return (
        any(new is not None and old.strip() not in new for old, new in texts)
        or not set(note.rules) <= set(changes.list_rules(note))
        or (changes.also is not None and bool(note.also))
        or (changes.exclude is not None and any(one.exclude for one in note.places))
    )
