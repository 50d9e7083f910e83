"""What is kept of a forgotten claim, so that it is not learned again: its statement and place, and no quote."""

from dataclasses import dataclass

from lore_ls.index.catalogue import Entry
from lore_ls.notes import store
from lore_ls.notes.claim import Claim, statement_of
from lore_ls.notes.model import Note, Scope
from lore_ls.notes.writer import note_bytes
from lore_ls.sessions.project_lookup import ensure_project
from lore_ls.sessions.records import HERE
from lore_ls.sessions.store import Store
from lore_ls.sessions.times import today
from lore_ls.text.paths import ROOT, is_within, join, relative_to
from lore_ls.workspace.forgotten import forgotten_notes
from lore_ls.workspace.moment import Moment, operation
from lore_ls.workspace.roots import FORGOTTEN
from lore_ls.workspace.writing import require_inside


@dataclass(frozen=True)
class Tombstone:
    id: str
    statement: str
    claim: Claim
    """Its category, adoption, action and cues."""
    path: str
    """As a record's."""
    symbol: str | None
    scope: Scope


@operation
def tombstones(now: Moment) -> list[Tombstone]:
    """The team's, this project's personal ones and the user's."""
    found = forgotten_notes(now.workspace.roots, now.workspace.note_folders.all())
    return [
        Tombstone(
            note.id,
            statement_of(note.title, note.body),
            note.claim or Claim(),
            now.workspace.shown(join(base, note.path), note.is_folder),
            note.symbol,
            scope,
        )
        for note, base, scope in found
    ]


def leave_tombstone(now: Moment, entry: Entry, claim: Claim) -> None:
    old, placed = entry.note, entry.placed
    path = placed.path if placed else entry.home
    base = entry.base if entry.scope == "team" and is_within(path, entry.base) else ROOT
    note = Note(
        id=old.id,
        title=old.title,
        body=old.body,
        path=relative_to(path, base),
        is_folder=placed.is_folder if placed else old.is_folder,
        symbol=placed.symbol if placed else old.symbol,
        status="resolved",
        created=today(),
        claim=Claim(claim.category, claim.adoption, claim.action, claim.cues),
    )
    if entry.scope == "team":
        notes = now.workspace.roots.folder_for("team", base)
        require_inside(notes.folder.with_name(FORGOTTEN), notes.within)
        store.create(notes.folder.with_name(FORGOTTEN), note.id, note_bytes(note))
        return
    with Store(now.workspace.roots.top).writing() as db:
        project = None if entry.scope == "user" else ensure_project(db, HERE)
        db.run("DELETE FROM forgotten_claims WHERE project IS ? AND id = ?", project, note.id)
        db.run("INSERT INTO forgotten_claims VALUES (?, ?, ?)", project, note.id, note_bytes(note).decode())
