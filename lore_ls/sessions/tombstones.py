"""What is kept of a forgotten claim, so that it is not learned again: a file for the team's, else a row."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from lore_ls.disk.roots import FORGOTTEN, NoteFolder, Roots, require_inside
from lore_ls.notes import store
from lore_ls.notes.model import InvalidNoteError, Note, Scope
from lore_ls.notes.reader import read_note
from lore_ls.notes.writer import dump_note
from lore_ls.sessions.project_lookup import ensure_project, find_project
from lore_ls.sessions.records import HERE
from lore_ls.sessions.store import Store
from lore_ls.text.paths import ROOT, RepoPath


def write_tombstone(roots: Roots, note: Note, base: RepoPath, scope: Scope) -> None:
    if scope == "team":
        notes = roots.folder_for("team", base)
        require_inside(notes.folder.with_name(FORGOTTEN), notes.within)
        store.create(notes.folder.with_name(FORGOTTEN), note.id, dump_note(note))
        return
    with Store(roots.top).writing() as db:
        project = None if scope == "user" else ensure_project(db, HERE)
        db.run("DELETE FROM forgotten_claims WHERE project IS ? AND id = ?", project, note.id)
        db.run("INSERT INTO forgotten_claims VALUES (?, ?, ?)", project, note.id, dump_note(note).decode())


def read_tombstones(roots: Roots, folders: Iterable[NoteFolder]) -> Iterator[tuple[Note, RepoPath, Scope]]:
    """Yields the team's tombstones, then the personal ones and the user's, each with the folder its path starts in."""
    for notes in (one for one in folders if one.scope == "team"):
        folder = notes.folder.with_name(FORGOTTEN)
        for name in sorted(store.list_note_files(folder)):
            with suppress(InvalidNoteError):
                yield read_note(store.read_file(folder / name, notes.within), name), notes.base, "team"
    with Store(roots.top).reading() as db:
        query = "SELECT project, note FROM forgotten_claims WHERE project = ? OR project IS NULL"
        rows = db.rows(query, find_project(db, HERE))
    for project, text in rows:
        yield read_note(text.encode(), "note.md"), ROOT, "personal" if project else "user"
