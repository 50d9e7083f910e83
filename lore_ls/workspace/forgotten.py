"""Reading what is kept of forgotten claims."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from lore_ls.index.catalogue import NoteFolder
from lore_ls.notes import store
from lore_ls.notes.model import InvalidNoteError, Note, Scope
from lore_ls.notes.reader import read_note
from lore_ls.sessions.project_lookup import find_project
from lore_ls.sessions.records import HERE
from lore_ls.sessions.store import Store
from lore_ls.text.paths import ROOT, RepoPath
from lore_ls.workspace.roots import FORGOTTEN, Roots


def forgotten_notes(roots: Roots, folders: Iterable[NoteFolder]) -> Iterator[tuple[Note, RepoPath, Scope]]:
    """The team's, then this project's personal ones and the user's, each with the folder that its path starts from."""
    for notes in (one for one in folders if one.scope == "team"):
        folder = notes.folder.with_name(FORGOTTEN)
        for name in sorted(store.note_files(folder)):
            with suppress(InvalidNoteError):
                yield read_note(store.read_file(folder / name, notes.within), name), notes.base, "team"
    with Store(roots.top).reading() as db:
        query = "SELECT project, note FROM forgotten_claims WHERE project = ? OR project IS NULL"
        rows = db.rows(query, find_project(db, HERE))
    for project, text in rows:
        yield read_note(text.encode(), "note.md"), ROOT, "personal" if project else "user"
