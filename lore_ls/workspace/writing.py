"""Creating notes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from lore_ls.anchor.stored import stored_form
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import NoteFolder
from lore_ls.notes import store
from lore_ls.notes.claim import Claim
from lore_ls.notes.model import NOTE_TYPES, SCOPES, Note, Scope
from lore_ls.notes.names import new_id
from lore_ls.notes.writer import note_bytes
from lore_ls.sessions.times import today
from lore_ls.text.paths import ROOT, RepoPath, relative_to
from lore_ls.workspace import reading
from lore_ls.workspace.anchoring import Target, anchor_for
from lore_ls.workspace.moment import Moment, operation
from lore_ls.workspace.records import Record
from lore_ls.workspace.roots import LORE, real
from lore_ls.workspace.workspace import Workspace

Choice = TypeVar("Choice", bound=str)


@dataclass(frozen=True)
class Actor:
    """Who asks for a change."""

    name: str | None = None
    """A person's name defaults to git's `user.name`."""
    is_agent: bool = False

    def signature(self, now: Moment) -> str | None:
        if self.is_agent:
            return f"{' '.join(self.name.split())[:60]} (agent)" if self.name else "an agent"
        return self.name or now.git.user_name()


PERSON = Actor()


def write(
    workspace: Workspace,
    target: Target,
    title: str,
    body: str,
    type: str = "note",
    scope: str = "personal",
    by: Actor = PERSON,
) -> Record:
    return reading.get(workspace, _create(workspace, target, checked_title(title), body, type, scope, by))


def write_draft(workspace: Workspace, target: Target, type: str = "note", scope: str = "personal") -> Path:
    """A note with its anchor and no text, for a person to fill in. It is not served until they have."""
    return _create(workspace, target, None, "", type, scope, PERSON)


@operation
def check_target(now: Moment, target: Target) -> None:
    """Raises what a write would, so that nobody types a note for a place that is not there."""
    anchor_for(now, target)


@operation
def initialise(now: Moment, folder: Path) -> list[Path]:
    """Gives the folder a `.lore/` of its own. Returns what was created."""
    lore = now.workspace.roots.top / now.workspace.locate(folder) / LORE
    created = []
    # Git keeps no empty folder, and `.lore/` marks a root in every clone only if it holds a file.
    for file, text in ((lore / ".gitignore", "local/\n"), (lore / "notes" / ".gitkeep", "")):
        require_inside(file, now.workspace.roots.top)
        if not os.path.exists(file):
            store.put(file, text.encode())
            created.append(file)
    now.workspace.note_folders.expire()
    return created


def prepared_folder(now: Moment, scope: Scope, base: RepoPath) -> NoteFolder:
    """The folder for new notes of a scope; a personal one is ignored by git before anything is in it."""
    folder = now.workspace.roots.folder_for(scope, base)
    require_inside(folder.folder, folder.within)
    if scope == "personal":
        store.ignore_in_git(folder.folder)
    return folder


def one_of(choices: Sequence[Choice], given: str, what: str) -> Choice:
    for choice in choices:
        if choice == given.strip().lower():
            return choice
    raise LoreError(f"there is no {what} {given!r}; use one of {', '.join(choices)}")


def checked_title(title: str) -> str:
    if not title.split():
        raise LoreError("the title is empty; give the note a few words that say what it is about")
    return " ".join(title.split())


def signed(now: Moment, by: Actor) -> str:
    signature = by.signature(now)
    return f"{today()} by {signature}" if signature else today()


@operation
def _create(now: Moment, target: Target, title: str | None, body: str, type: str, scope: str, by: Actor) -> Path:
    return create(now, target, title, body, type, scope, by.signature(now))


def create(
    now: Moment,
    target: Target,
    title: str | None,
    body: str,
    type: str,
    scope: str,
    author: str | None,
    claim: Claim | None = None,
    id: str | None = None,
) -> Path:
    note_type, note_scope = one_of(NOTE_TYPES, type, "type"), one_of(SCOPES, scope, "scope")
    workspace = now.workspace
    if note_scope == "user":
        if workspace.roots.top / workspace.locate(target.path) != workspace.root or target.line or target.symbol:
            raise LoreError("a user note holds in every repository, so it has no place in this one; give the path '.'")
        target = Target(workspace.roots.top)
    anchor = anchor_for(now, target)
    base = ROOT if note_scope == "user" else workspace.note_folders.base_for(anchor.path)
    note = Note(
        id=id or new_id(),
        title=title or "",
        body=body.strip(),
        path=relative_to(anchor.path, base),
        is_folder=anchor.is_folder,
        symbol=anchor.symbol,
        line=anchor.line,
        snippet=anchor.snippet,
        type=note_type,
        author=author,
        created=today(),
        anchor=None if anchor.path == base else stored_form(anchor),
        is_draft=title is None,
        claim=claim,
    )
    data = note_bytes(note)
    # Names stay unique across scopes, so that sharing a note never renames it.
    siblings = [workspace.roots.folder_for(other, base).folder for other in ("team", "personal")]
    name = title or anchor.symbol or Path(anchor.path).name
    return store.create(prepared_folder(now, note_scope, base).folder, name, data, avoid=siblings)


def require_inside(path: Path, within: Path) -> None:
    if not real(path).is_relative_to(within):
        raise LoreError(f"{path} is a symlink that leads outside the repository; make it a real folder")
