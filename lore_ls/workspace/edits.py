"""Updates, moves, forgets and re-anchors notes. A change fails if the note's file has changed since it was read."""

import functools
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Concatenate, ParamSpec

from lore_ls.anchor.line_table import cut_snippet
from lore_ls.anchor.model import Anchor, Candidate, Placed
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.load import hash_content
from lore_ls.index.placements import notes_applying_to
from lore_ls.index.placer import place_in
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes import store
from lore_ls.notes.claim import Claim, label_title
from lore_ls.notes.conflicts import split_anchor_conflict
from lore_ls.notes.model import BINDING_TYPES, NOTE_TYPES, STATUSES, Note, Scope, Status
from lore_ls.notes.reader import read_note
from lore_ls.notes.writer import dump_note, rewrite_note
from lore_ls.notes.yaml_values import Writable
from lore_ls.sessions import claim_usage
from lore_ls.sessions.store import Store
from lore_ls.sessions.times import today
from lore_ls.sessions.tombstones import write_tombstone
from lore_ls.settings import cache_folder, data_folder
from lore_ls.text.paths import ROOT, RepoPath, is_within, relative_to
from lore_ls.text.place import Place
from lore_ls.workspace import reads, writes
from lore_ls.workspace.reads import compute_standing, find_note, locate_note_file, make_record
from lore_ls.workspace.records import Drift, Record, Written
from lore_ls.workspace.workspace import Workspace, operation

P = ParamSpec("P")
NoteRef = str | Path
KeyChanges = Mapping[str, Writable | None]


@dataclass(frozen=True)
class Changes:
    """What to change in a note. None leaves a field as it is."""

    title: str | None = None
    body: str | None = None
    type: str | None = None
    status: str | None = None
    place: Place | None = None
    """Moves the note. That alone does not make it fresh."""
    keeps_path: bool = False
    """Whether the new place is in the file where the note is now, whatever its `path`."""
    verify: bool = False
    """Confirms that the note holds for the code as it is now. Ends a merge conflict that is only in the anchor."""


def edit_operation(function: Callable[Concatenate[Snapshot, P], Path]) -> Callable[Concatenate[Workspace, P], Record]:
    """Like `operation`, for a function that returns the file it wrote. Callers get the record that is now in it."""

    @functools.wraps(function)
    def run(workspace: Workspace, /, *args: P.args, **kwargs: P.kwargs) -> Record:
        workspace.expire_notes()
        return reads.get(workspace, operation(function)(workspace, *args, **kwargs))

    return run


def update(workspace: Workspace, reference: NoteRef, changes: Changes) -> Written:
    """Makes all the changes in one rewrite of the note's file, or none of them."""
    title, body = writes.scrub_for(workspace.actor, changes.title), writes.scrub_for(workspace.actor, changes.body)
    record = _update(workspace, reference, replace(changes, title=title, body=body))
    return Written(record, (title, body) != (changes.title, changes.body))


def set_status(workspace: Workspace, reference: NoteRef, status: Status) -> Record:
    return _update(workspace, reference, Changes(status=status))


def reattach(workspace: Workspace, reference: NoteRef, place: Place) -> Record:
    return _update(workspace, reference, Changes(place=place))


def verify(workspace: Workspace, reference: NoteRef) -> Record:
    return _update(workspace, reference, Changes(verify=True))


@edit_operation
def set_scope(snap: Snapshot, reference: NoteRef, scope: Scope) -> Path:
    """Shares a note with the team, or makes it personal. Sharing a claim accepts it."""
    entry, placed = find_note(snap, reference)
    if entry.scope == scope:
        return entry.file
    if entry.scope == "user":
        raise LoreError(f"{entry.note.title!r} is a user note, which no repository owns; write a {scope} note instead")
    keys: KeyChanges = {}
    if entry.note.anchor is None and placed.is_certain and placed.freshness != "unknown":
        # A note without an anchor is placed from its file's git history, which the move ends, so store an anchor now.
        keys = writes.anchor_keys(_recapture(snap, entry, placed.path, placed.line), entry.base)
    if scope == "team" and entry.note.claim and not entry.note.claim.accepted:
        keys = {**keys, "accepted": writes.sign_today(snap)}
    entry = writes.ensure_own_file(snap, entry)
    data = read_unchanged(entry)
    folder = writes.prepare_folder(snap, scope, entry.base).folder
    return store.move(entry.file, folder, data, rewrite_note(data, entry.file.name, keys), _locks_folder())


@operation
def forget(snap: Snapshot, reference: NoteRef) -> tuple[Record, Path]:
    """Takes the note out of the repository. Returns it, and the file in the user's trash that still holds it."""
    entry, placed = find_note(snap, reference)
    entry = writes.ensure_own_file(snap, require_permission(snap, entry))
    data = read_unchanged(entry)
    if entry.note.claim:
        _write_tombstone(snap, entry, entry.note.claim)
    return make_record(snap, entry, placed), store.move(entry.file, trash_folder(snap), data, data, _locks_folder())


def reanchor_certain(workspace: Workspace, write: bool) -> tuple[list[Drift], list[LoreError]]:
    """Finds the drifts, and with `write` stores those that are certain. Also returns why any could not be stored."""
    drifts, errors = _find_drifts(workspace), []
    for index, drift in enumerate(drifts):
        if write and drift.certain:
            try:
                reanchor(workspace, drift.record.file)
                drifts[index] = replace(drift, written=True)
            except LoreError as error:
                errors.append(LoreError(f"{drift.record.file}: {error}"))
    return drifts, errors


@operation
def reanchor(snap: Snapshot, reference: NoteRef) -> None:
    """Stores the place where the note was found."""
    entry, placed = find_note(snap, reference)
    if placed.placement == "lost":
        raise LoreError(f"{entry.note.title!r} is lost, so it has no place to store; reattach it")
    rewrite(snap, entry, {}, anchor=_recapture(snap, entry, placed.path, placed.line))


@operation
def store_tracked(snap: Snapshot, file: Path) -> None:
    """Re-anchors, after a save, the notes that the editor followed to where their anchors would not find them."""
    path, checkout = snap.roots.locate(file), snap.roots.checkout
    if path not in snap.buffers or path in snap.unsaved or (checkout and checkout.is_merging()):
        return
    tracked = snap.buffers[path].tracked.items()
    entries = [(snap.catalogue.entry_at_file(locate_note_file(snap, name)), line) for name, line in tracked]
    for entry, line in entries:
        if entry is None or not snap.buffers[path].source.line(line).strip():
            continue
        placed = place_in(snap, snap.disk, entry)
        if (placed.placement, placed.path, placed.line) != ("line", path, line):
            # A note that cannot be rewritten just now is no worse off than before.
            with suppress(LoreError):
                rewrite(snap, entry, {}, anchor=_recapture(snap, entry, path, line))


def rewrite(
    snap: Snapshot,
    entry: NoteEntry,
    keys: KeyChanges,
    *,
    anchor: Anchor | None = None,
    title: str | None = None,
    body: str | None = None,
    merged: bytes | None = None,
) -> Path:
    """Replaces the note's file, starting from `merged` if that is given, and returns the file.

    A note whose anchor has left its package goes to the `.lore/` that covers it.
    """
    entry, base = writes.ensure_own_file(snap, entry), entry.base
    if anchor:
        base = base if is_within(anchor.path, base) else snap.index.note_folders.base_for(anchor.path)
        keys = {**writes.anchor_keys(anchor, base), **keys}
    data = read_unchanged(entry)
    new = rewrite_note(merged or data, entry.file.name, keys, title=title, body=body)
    if base != entry.base:
        return store.move(entry.file, writes.prepare_folder(snap, entry.scope, base).folder, data, new, _locks_folder())
    store.replace(entry.file, data, new, _locks_folder())
    return entry.file


def require_permission(snap: Snapshot, entry: NoteEntry) -> NoteEntry:
    if snap.actor.is_restricted and entry.scope == "team" and entry.note.type in BINDING_TYPES:
        raise LoreError(
            f"{entry.note.id} is a team {entry.note.type}, which only a person may change or confirm. Ask your user;"
            f" they can run `lore-ls verify {entry.note.id}`, `resolve`, `reattach` or `forget`, or edit"
            f" {snap.roots.display_file(entry.file)}"
        )
    return entry


def read_unchanged(entry: NoteEntry) -> bytes:
    """Returns the note's bytes, and raises if they are no longer those that the entry was parsed from."""
    if entry.is_crewlore:
        return dump_note(entry.note)
    data = store.read_file(entry.file, Path(entry.file.anchor))
    if hash_content(data) != entry.content_hash:
        raise LoreError(f"{entry.file} has just been changed by someone else; look at it and try again")
    return data


def trash_folder(snap: Snapshot) -> Path:
    return data_folder() / "trash" / (snap.roots.main.name or "root")


def find_anchor_conflicts(snap: Snapshot) -> dict[Path, list[tuple[NoteEntry, bytes]]]:
    """Returns the note files whose merge conflict `verify` can end, each with both its versions."""
    folders = {folder.folder: folder for folder in snap.index.note_folders.all()}
    conflicts = {}
    for file in (problem.file for problem in snap.catalogue.load_errors() if problem.file.parent in folders):
        folder = folders[file.parent]
        with suppress(LoreError):
            data = store.read_file(file, folder.within)
            if versions := split_anchor_conflict(data, file.name):
                entry = functools.partial(NoteEntry, file, folder.scope, folder.base, hash_content(data))
                conflicts[file] = [(entry(read_note(one, file.name), None), one) for one in versions]
    return conflicts


@edit_operation
def _update(snap: Snapshot, reference: NoteRef, changes: Changes) -> Path:
    side = _pick_conflict_side(snap, reference) if changes.verify else None
    entry, placed, merged = side or (*find_note(snap, reference), None)
    require_permission(snap, entry)
    keys, title, claim = _collect_keys(snap, entry, changes), changes.title, entry.note.claim
    if title is not None:
        title = label_title(writes.require_title(title), claim.adoption) if claim else writes.require_title(title)
    anchor = _choose_anchor(snap, entry, placed, changes)
    if entry.is_crewlore:
        # Text that cannot be stored must be refused before crewlore's claim gets a file of its own.
        rewrite_note(read_unchanged(entry), entry.file.name, {}, title=title, body=changes.body)
    is_retired = claim and keys.get("status") == "open" and compute_standing(snap, entry, claim).retired
    file = rewrite(snap, entry, keys, anchor=anchor, title=title, body=changes.body, merged=merged)
    if is_retired:
        with Store().writing() as db:
            claim_usage.reset_usage(db.connection, entry.note.id)
    return file


def _collect_keys(snap: Snapshot, entry: NoteEntry, changes: Changes) -> dict[str, str]:
    keys, claim = {"verified": writes.sign_today(snap)} if changes.verify else {}, entry.note.claim
    if changes.type is not None:
        keys["type"] = writes.require_choice(NOTE_TYPES, changes.type, "type")
    if changes.status is not None:
        keys["status"] = writes.require_choice(STATUSES, changes.status, "status")
    if claim and keys.get("type") == "ai-instruction":
        raise LoreError("a claim cannot be an ai-instruction; write the instruction as a note of its own")
    if claim and claim.accepted and snap.actor.is_restricted and (changes.title, changes.body) != (None, None):
        raise LoreError("a person has accepted this claim's words; give the feedback corrected, with a correction")
    return keys


def _choose_anchor(snap: Snapshot, entry: NoteEntry, placed: Placed, changes: Changes) -> Anchor | None:
    """Returns the anchor to store, or None if the note keeps its own."""
    if place := changes.place:
        if entry.scope == "user":
            raise LoreError("a user note holds in every repository and has no place to move; write a new note there")
        anchor = writes.capture_place(snap, replace(place, path=placed.path) if changes.keeps_path else place)
        return anchor if changes.verify else writes.keep_old_fingerprint(snap, entry, anchor)
    if not changes.verify or entry.scope == "user":
        return None
    if placed.placement == "lost":
        raise LoreError(f"{entry.note.title!r} is lost, so there is no code to confirm it on; reattach it first")
    return writes.capture_anchor(snap, placed.path, placed.line)


def _pick_conflict_side(snap: Snapshot, reference: NoteRef) -> tuple[NoteEntry, Placed, bytes] | None:
    """If the note's anchor is in a merge conflict, returns the version that is placed best, with its bytes."""
    text = str(reference).strip()
    matches = []
    for file, sides in find_anchor_conflicts(snap).items():
        is_named = file == locate_note_file(snap, text) or text in (file.name, file.stem)
        has_id = text and any(side.note.id.startswith(text) for side, _ in sides)
        if is_named or (has_id and not snap.catalogue.entries_by_id_prefix(text)):
            matches.append(sides)
    if len(matches) != 1:
        return None
    return min(
        ((side, place_in(snap, snap.files, side), data) for side, data in matches[0]),
        key=lambda side: (side[1].placement == "lost", side[1].placement == "symbol", not side[1].is_certain),
    )


def _recapture(snap: Snapshot, entry: NoteEntry, path: RepoPath, line: int | None) -> Anchor:
    return writes.keep_old_fingerprint(snap, entry, writes.capture_anchor(snap, path, line))


def _locks_folder() -> Path:
    return cache_folder() / "locks"


@operation
def _find_drifts(snap: Snapshot) -> list[Drift]:
    """Finds the notes whose path, symbol or snippet is out of date. A line number alone is not worth a rewrite."""
    found = []
    for entry, placed in notes_applying_to(snap, [snap.roots.locate(snap.roots.root)], and_inside=True):
        if entry.scope != "user" and not entry.is_crewlore and _has_drifted(snap, entry, placed):
            place, current = entry.note.place, make_record(snap, entry, placed)
            path = snap.roots.display_path(entry.stored_path, placed.is_folder)
            stored = Candidate(path, place.line, place.symbol, place.snippet or "")
            today = Candidate(current.path, current.line, current.symbol, _read_snippet(snap, placed))
            is_lost = placed.placement == "lost"
            if not is_lost or current.status == "open":
                found.append(Drift(current, stored, None if is_lost else today, placed.is_certain, placed.how))
    return sorted(found, key=lambda drift: (drift.record.path, drift.record.line or 0, drift.record.file))


def _has_drifted(snap: Snapshot, entry: NoteEntry, placed: Placed) -> bool:
    place = entry.note.place
    if placed.placement in ("lost", "symbol") or placed.path != entry.stored_path:
        return True
    source = snap.files.source(placed.path)
    if source is None or placed.line is None:
        return False
    if place.snippet and place.snippet.strip() not in (_read_snippet(snap, placed), source.line(placed.line).strip()):
        return True
    if entry.note.anchor is not None and source.tree is not None:
        return place.symbol != placed.symbol
    # Other tools name symbols in their own way, so only a name that is no longer around the line counts.
    return bool(place.symbol and placed.symbol and place.symbol.split(".")[-1] not in placed.symbol.split("."))


def _read_snippet(snap: Snapshot, placed: Placed) -> str:
    source = snap.files.source(placed.path)
    return cut_snippet(source.line(placed.line)) if source and placed.line else ""


def _write_tombstone(snap: Snapshot, entry: NoteEntry, claim: Claim) -> None:
    old, last = entry.note, entry.placed or entry.note.place
    path = entry.placed.path if entry.placed else entry.stored_path
    base = entry.base if entry.scope == "team" and is_within(path, entry.base) else ROOT
    note = Note(
        id=old.id,
        title=old.title,
        body=old.body,
        place=Place(relative_to(path, base), symbol=last.symbol, is_folder=last.is_folder),
        status="resolved",
        created=today(),
        claim=Claim(claim.category, claim.adoption, claim.action, claim.cues),
    )
    write_tombstone(snap.roots, note, base, entry.scope)
