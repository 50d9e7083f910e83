"""Changing one note. Each change is checked against the bytes that it was worked out from."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Concatenate, ParamSpec

from lore_ls.anchor.model import Anchor
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import Entry
from lore_ls.index.intake import digest_of
from lore_ls.notes import store
from lore_ls.notes.claim import labelled
from lore_ls.notes.model import BINDING_TYPES, NOTE_TYPES, STATUSES, Scope
from lore_ls.notes.rewrite import rewritten
from lore_ls.notes.writer import note_bytes
from lore_ls.notes.yaml_values import Writable
from lore_ls.sessions import claim_usage
from lore_ls.sessions.store import Store
from lore_ls.settings import cache_folder, data_folder
from lore_ls.text.paths import is_within
from lore_ls.workspace import reading
from lore_ls.workspace.adopting import with_own_file
from lore_ls.workspace.anchor_conflicts import anchor_conflicts
from lore_ls.workspace.anchoring import Target, anchor_at, anchor_for, anchor_keys, keeping_freshness
from lore_ls.workspace.moment import Moment, operation
from lore_ls.workspace.placing import record
from lore_ls.workspace.records import Record
from lore_ls.workspace.resolving import place_in
from lore_ls.workspace.standing import standing_of
from lore_ls.workspace.tombstones import leave_tombstone
from lore_ls.workspace.workspace import Workspace
from lore_ls.workspace.writing import PERSON, Actor, checked_title, one_of, prepared_folder, signed

P = ParamSpec("P")
Reference = str | Path
Keys = Mapping[str, Writable | None]


def change(function: Callable[Concatenate[Moment, P], Path]) -> Callable[Concatenate[Workspace, P], Record]:
    """For a function that returns the file it wrote: callers get the record that is now in it."""

    @functools.wraps(function)
    def run(workspace: Workspace, /, *args: P.args, **kwargs: P.kwargs) -> Record:
        workspace.note_folders.expire()
        return reading.get(workspace, operation(function)(workspace, *args, **kwargs))

    return run


@change
def edit(
    now: Moment,
    reference: Reference,
    *,
    title: str | None = None,
    body: str | None = None,
    type: str | None = None,
    status: str | None = None,
    by: Actor = PERSON,
) -> Path:
    """Sets what is given. The status `resolved` resolves the note, and `open` reopens it."""
    entry = _editable(now, reference, title, body, type, by)
    keys = {}
    title = None if title is None else checked_title(title)
    if type is not None:
        keys["type"] = str(one_of(NOTE_TYPES, type, "type"))
    if status is not None:
        keys["status"] = one_of(STATUSES, status, "status")
    if claim := entry.note.claim:
        title = title and labelled(title, claim.adoption)
        if keys.get("status") == "open" and standing_of(now, entry, claim).retired:
            with Store().writing() as db:
                claim_usage.start_anew(db.connection, entry.note.id)
    return rewrite(with_own_file(now, entry), keys, title, body)


@operation
def check_edit(
    now: Moment, reference: Reference, title: str | None, body: str | None, type: str | None, by: Actor = PERSON
) -> None:
    """Raises what giving the note this text would, so that a change of several steps is refused before its first."""
    entry = _editable(now, reference, title, body, type, by)
    rewritten(
        current_bytes(entry), entry.file.name, {}, title=None if title is None else checked_title(title), body=body
    )


@change
def reattach(now: Moment, reference: Reference, target: Target, by: Actor = PERSON) -> Path:
    """Moves the note. That does not make it fresh."""
    entry = allowed(now, reading.find(now, reference)[0], by)
    if entry.scope == "user":
        raise LoreError("a user note holds in every repository and has no place to move; write a new note there")
    return store_anchor(now, entry, keeping_freshness(now, entry, anchor_for(now, target)))


@change
def verify(now: Moment, reference: Reference, by: Actor = PERSON) -> Path:
    """Confirms that the note holds for the code as it is now. Settles a merge conflict that is only in the anchor."""
    settled = None
    if sides := _conflict_sides(now, reference):
        entry, placed, settled = min(
            ((side, place_in(now, now.files, side), data) for side, data in sides),
            key=lambda side: (side[1].placement == "lost", side[1].placement == "symbol", not side[1].is_certain),
        )
    else:
        entry, placed = reading.find(now, reference)
    allowed(now, entry, by)
    if placed.placement == "lost":
        raise LoreError(f"{entry.note.title!r} is lost, so there is no code to confirm it on; reattach it first")
    keys = {"verified": signed(now, by)}
    if entry.scope == "user":
        return rewrite(entry, keys)
    return store_anchor(now, entry, anchor_at(now, placed.path, placed.line), keys, settled)


@change
def set_scope(now: Moment, reference: Reference, scope: Scope) -> Path:
    """Shares a note with the team, or makes it personal. Sharing a claim accepts it."""
    entry, placed = reading.find(now, reference)
    if entry.scope == scope:
        return entry.file
    if entry.scope == "user":
        raise LoreError(f"{entry.note.title!r} is a user note, which no repository owns; write a {scope} note instead")
    keys: Keys = {}
    if entry.note.anchor is None and placed.is_certain and placed.freshness != "unknown":
        # History speaks for a note without an anchor only while git follows its file, so keep what it says.
        keys = anchor_keys(keeping_freshness(now, entry, anchor_at(now, placed.path, placed.line)), entry.base)
    if scope == "team" and entry.note.claim and not entry.note.claim.accepted:
        keys = {**keys, "accepted": signed(now, PERSON)}
    entry = with_own_file(now, entry)
    data = current_bytes(entry)
    folder = prepared_folder(now, scope, entry.base).folder
    return store.move(entry.file, folder, data, rewritten(data, entry.file.name, keys), _locks())


@operation
def forget(now: Moment, reference: Reference, by: Actor = PERSON) -> tuple[Record, Path]:
    """Takes the note out of the repository. Returns it, and the file in the user's trash that still holds it."""
    entry, placed = reading.find(now, reference)
    entry = with_own_file(now, allowed(now, entry, by))
    data = current_bytes(entry)
    if entry.note.claim:
        leave_tombstone(now, entry, entry.note.claim)
    return record(now, entry, placed), store.move(entry.file, trash_folder(now), data, data, _locks())


def trash_folder(now: Moment) -> Path:
    return data_folder() / "trash" / (now.workspace.roots.main.name or "root")


def store_anchor(
    now: Moment, entry: Entry, anchor: Anchor, more: Keys | None = None, settled: bytes | None = None
) -> Path:
    """Rewrites the note's anchor. A note whose code has left its package goes to the `.lore/` that covers it."""
    entry = with_own_file(now, entry)
    base = entry.base if is_within(anchor.path, entry.base) else now.workspace.note_folders.base_for(anchor.path)
    data = current_bytes(entry)
    new = rewritten(settled or data, entry.file.name, {**anchor_keys(anchor, base), **(more or {})})
    if base != entry.base:
        return store.move(entry.file, prepared_folder(now, entry.scope, base).folder, data, new, _locks())
    store.replace(entry.file, data, new, _locks())
    return entry.file


def rewrite(entry: Entry, keys: Keys, title: str | None = None, body: str | None = None) -> Path:
    data = current_bytes(entry)
    store.replace(entry.file, data, rewritten(data, entry.file.name, keys, title=title, body=body), _locks())
    return entry.file


def allowed(now: Moment, entry: Entry, by: Actor) -> Entry:
    if by.is_agent and entry.scope == "team" and entry.note.type in BINDING_TYPES:
        raise LoreError(
            f"{entry.note.id} is a team {entry.note.type}, which only a person may change or confirm. Ask your user;"
            f" they can run `lore-ls verify {entry.note.id}`, `resolve`, `reattach` or `forget`, or edit"
            f" {now.workspace.shown_file(entry.file)}"
        )
    return entry


def _editable(
    now: Moment, reference: Reference, title: str | None, body: str | None, type: str | None, by: Actor
) -> Entry:
    entry = allowed(now, reading.find(now, reference)[0], by)
    claim = entry.note.claim
    if claim and type is not None and one_of(NOTE_TYPES, type, "type") == "ai-instruction":
        raise LoreError("a claim cannot be an ai-instruction; write the instruction as a note of its own")
    if claim and claim.accepted and by.is_agent and (title, body) != (None, None):
        raise LoreError("a person has accepted this claim's words; give the feedback corrected, with a correction")
    return entry


def current_bytes(entry: Entry) -> bytes:
    if entry.is_row:
        return note_bytes(entry.note)
    data = store.read_file(entry.file, Path(entry.file.anchor))
    if digest_of(data) != entry.digest:
        raise LoreError(f"{entry.file} has just been changed by someone else; look at it and try again")
    return data


def _conflict_sides(now: Moment, reference: Reference) -> list[tuple[Entry, bytes]]:
    """Both versions of the note, if it is one whose anchor is in conflict."""
    text = str(reference).strip()
    matches = []
    for file, sides in anchor_conflicts(now).items():
        is_named = file == reading.note_file(now, text) or text in (file.name, file.stem)
        has_id = text and not now.catalogue.with_id(text) and any(side.note.id.startswith(text) for side, _ in sides)
        if is_named or has_id:
            matches.append(sides)
    return matches[0] if len(matches) == 1 else []


def _locks() -> Path:
    return cache_folder() / "locks"
