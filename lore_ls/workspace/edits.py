"""Updates, moves, forgets and re-anchors notes. A change fails if the note's file has changed since it was read."""

import datetime
import functools
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Concatenate, ParamSpec

from lore_ls.anchor.model import Anchor, Placed
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.placements import every_place
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes import store
from lore_ls.notes.claim import Claim, Provenance, label_title
from lore_ls.notes.model import NOTE_TYPES, STATUSES, Note, Scope, Status
from lore_ls.notes.reader import parse_note_file, read_note
from lore_ls.notes.rule_keys import dump_rules
from lore_ls.notes.signatures import dump_verification
from lore_ls.notes.writer import dump_note, rewrite_note
from lore_ls.notes.yaml_values import Writable
from lore_ls.sessions import claim_usage
from lore_ls.sessions.store import Store
from lore_ls.sessions.times import today
from lore_ls.sessions.tombstones import write_tombstone
from lore_ls.settings import cache_folder
from lore_ls.text.hashes import hash_content
from lore_ls.text.paths import ROOT, fold, folders_above, is_within, relative_to
from lore_ls.text.place import Place
from lore_ls.text.rule import RULE_KINDS
from lore_ls.workspace import moves, places, reads, rule_advice, writes
from lore_ls.workspace.anchor_conflicts import refuse_conflict, settle_conflict
from lore_ls.workspace.moves import Found, NewPlaces
from lore_ls.workspace.moves import LineGone as LineGone
from lore_ls.workspace.permissions import require_permission
from lore_ls.workspace.reads import find_note, make_record
from lore_ls.workspace.records import Record, Written, list_allowed_types
from lore_ls.workspace.standing import compute_standing
from lore_ls.workspace.trash import keep_replaced, trash_folder, would_lose_text
from lore_ls.workspace.wanted_changes import Changes as Changes
from lore_ls.workspace.workspace import Workspace, operation, operation_on_latest_notes

P = ParamSpec("P")
NoteRef = str | Path
KeyChanges = Mapping[str, Writable | None]

_CONFLICT = re.compile(r"^<{7,} ", re.MULTILINE)
# A reason is a line in a report. A longer explanation belongs in the note's text.
_REASON_CHARACTERS = 500


def edit_operation(function: Callable[Concatenate[Snapshot, P], Path]) -> Callable[Concatenate[Workspace, P], Record]:
    """Like `operation_on_latest_notes`, for a function that returns the file it wrote. Callers get its record."""

    @functools.wraps(function)
    def run(workspace: Workspace, /, *args: P.args, **kwargs: P.kwargs) -> Record:
        return reads.get(workspace, operation_on_latest_notes(function)(workspace, *args, **kwargs))

    return run


def update(workspace: Workspace, reference: NoteRef, changes: Changes) -> Written:
    """Makes all the changes in one rewrite of the note's file, or none of them."""
    given = changes.title, changes.body, changes.reason
    title, body, reason = (writes.scrub_for(workspace.actor, text) for text in given)
    remarks: list[str] = []
    record = _update(workspace, reference, replace(changes, title=title, body=body, reason=reason), remarks)
    return Written(record, (title, body, reason) != given, tuple(remarks))


def set_status(workspace: Workspace, reference: NoteRef, status: Status) -> Record:
    return update(workspace, reference, Changes(status=status)).record


def reattach(workspace: Workspace, reference: NoteRef, place: Place, number: int | None = None) -> Record:
    return update(workspace, reference, Changes(place=place, place_number=number)).record


def verify(workspace: Workspace, reference: NoteRef, reason: str | None = None) -> Record:
    return update(workspace, reference, Changes(verify=True, reason=reason)).record


@edit_operation
def set_scope(snap: Snapshot, reference: NoteRef, scope: Scope) -> Path:
    """Shares a note with the team, or makes it personal. Sharing a claim accepts it."""
    entry, placed = find_note(snap, reference)
    if entry.scope == scope:
        return entry.file
    if entry.scope == "user":
        raise LoreError(f"{entry.note.title!r} is a user note, which no repository owns; write a {scope} note instead")
    refuse_conflict(snap, entry)
    # A place without an anchor is found from the git history of the note's file, which the move ends, so store one now.
    anchors = {
        one.index: recapture(snap, one, now)
        for one, now in every_place(snap, entry, placed)
        if one.place.anchor is None and now.freshness != "unknown" and is_within(now.path, one.base)
        if is_safe_to_store(snap, now)
    }
    anchors |= _mend_spellings(snap, every_place(snap, entry, placed))
    keys: dict[str, Writable | None] = {}
    if scope == "team" and entry.note.claim and not entry.note.claim.accepted:
        keys["accepted"] = writes.sign_today(snap)
    entry = writes.ensure_own_file(snap, entry)
    data = read_unchanged(entry)
    with suppress(LoreError):  # a place with a slip stays as it was typed
        keys = moves.make_keys(entry, parse_note_file(data, entry.file.name), NewPlaces(anchors), entry.base) | keys
    if snap.actor.is_agent and entry.note.is_guarded:
        keys |= _sign_edit(snap)
    folder = writes.prepare_folder(snap, scope, entry.base).folder
    return store.move(entry.file, folder, data, rewrite_note(data, entry.file.name, keys), locks_folder())


@operation
def forget(snap: Snapshot, reference: NoteRef) -> tuple[Record, Path]:
    """Takes the note out of the repository. Returns it, and the file in the user's trash that still holds it."""
    entry, placed = find_note(snap, reference)
    entry = writes.ensure_own_file(snap, require_permission(snap, entry))
    data = read_unchanged(entry)
    if entry.note.claim:
        _write_tombstone(snap, entry, entry.note.claim)
    return make_record(snap, entry, placed), store.move(entry.file, trash_folder(snap), data, data, locks_folder())


def rewrite(
    snap: Snapshot,
    entry: NoteEntry,
    keys: KeyChanges,
    *,
    new_places: NewPlaces | None = None,
    title: str | None = None,
    body: str | None = None,
    merged: bytes | None = None,
    is_edit: bool = True,
) -> Path:
    """Replaces the note's file, starting from `merged` if that is given, and returns the file.

    A note with a place outside its package goes to the `.lore/` that covers them all. An agent signs what it
    does to a note that binds the team, unless it is no edit but a confirmation, which has a signature of its own.
    """
    if merged is None:
        refuse_conflict(snap, entry)
    entry = writes.ensure_own_file(snap, entry)
    data, base = read_unchanged(entry), entry.base
    if new_places and (new_places.anchors or new_places.also is not None):
        base = moves.choose_base(snap, entry, new_places)
        keys = {**moves.make_keys(entry, parse_note_file(merged or data, entry.file.name), new_places, base), **keys}
    new = rewrite_note(merged or data, entry.file.name, keys, title=title, body=body)
    if is_edit and snap.actor.is_agent and entry.scope == "team":
        after = read_note(new, entry.file.name)
        if after != entry.note and (entry.note.is_guarded or after.is_guarded):
            new = rewrite_note(new, entry.file.name, _sign_edit(snap))
    if base != entry.base:
        return store.move(entry.file, writes.prepare_folder(snap, entry.scope, base).folder, data, new, locks_folder())
    store.replace(entry.file, data, new, locks_folder())
    return entry.file


def is_safe_to_store(snap: Snapshot, placed: Placed) -> bool:
    """Whether a place may be stored unasked. In a merge conflict it is not known yet which side will stay."""
    source = snap.files.source(placed.path) if placed.line else None
    return placed.is_certain and not (source and _CONFLICT.search(source.text))


def recapture(snap: Snapshot, entry: NoteEntry, place: Place) -> Anchor:
    """Captures a new anchor for one of a note's places, which stays as fresh as it was."""
    return places.keep_old_fingerprint(snap, entry, places.capture_anchor(snap, place))


def read_unchanged(entry: NoteEntry) -> bytes:
    """Returns the note's bytes, and raises if they are no longer those that the entry was parsed from."""
    if entry.is_crewlore:
        return dump_note(entry.note)
    data = store.read_file(entry.file, Path(entry.file.anchor))
    if hash_content(data) != entry.content_hash:
        raise LoreError(f"{entry.file} has just been changed by someone else; look at it and try again")
    return data


@edit_operation
def _update(snap: Snapshot, reference: NoteRef, changes: Changes, remarks: list[str]) -> Path:
    """Leaves in `remarks` what the writer should be told."""
    settled = settle_conflict(snap, reference) if changes.verify else None
    found, merged = settled or (every_place(snap, *find_note(snap, reference)), None)
    entry = require_permission(snap, found[0][0], changes)
    keys, title, claim = _collect_keys(snap, entry, changes), changes.title, entry.note.claim
    if title is not None:
        title = label_title(writes.require_title(title), claim.adoption) if claim else writes.require_title(title)
    new = _choose_places(snap, found, changes)
    remarks[:] = [*new.remarks, *_try_rules(snap, found, new, changes)]
    new.anchors |= _mend_spellings(snap, [found[index] for index in new.list_kept(entry) if index not in new.anchors])
    if entry.is_crewlore:
        # Text that cannot be stored must be refused before crewlore's claim gets a file of its own.
        rewrite_note(read_unchanged(entry), entry.file.name, {}, title=title, body=changes.body)
    # A person has an editor's undo, and knows what they overwrote.
    if snap.actor.is_restricted and would_lose_text(entry.note, changes):
        copy = keep_replaced(snap, entry.file, read_unchanged(entry))
        remarks.append(f"Its earlier text is kept at {copy}. To undo, copy that over the note's file.")
    is_retired = claim and keys.get("status") == "open" and compute_standing(snap, entry, claim).retired
    is_edit = changes.list_changed(entry.note) != {"verify"}
    file = rewrite(snap, entry, keys, new_places=new, title=title, body=changes.body, merged=merged, is_edit=is_edit)
    if is_retired:
        with Store().writing() as db:
            claim_usage.reset_usage(db.connection, entry.note.id)
    return file


def _collect_keys(snap: Snapshot, entry: NoteEntry, changes: Changes) -> KeyChanges:
    keys: dict[str, Writable | None] = {}
    claim = entry.note.claim
    reason = " ".join((changes.reason or "").split())
    if len(reason) > _REASON_CHARACTERS:
        raise LoreError(f"a reason has at most {_REASON_CHARACTERS} characters; put the rest in the note's text")
    if changes.verify:
        keys |= dump_verification(writes.sign_today(snap), reason or None)
    elif reason:
        raise LoreError("a reason says why a note still holds; verify the note too, or leave the reason out")
    rules = changes.list_rules(entry.note)
    if claim and rules:
        raise LoreError(writes.NO_RULES_IN_CLAIMS)
    for kind in RULE_KINDS:
        if dump_rules(rules, kind) != dump_rules(entry.note.rules, kind):
            keys[kind] = dump_rules(rules, kind)
    if changes.advisory is not None:
        keys["advisory"] = changes.advisory or None
    if changes.type is not None:
        keys["type"] = writes.require_choice(NOTE_TYPES, changes.type, "type")
    if changes.status is not None:
        keys["status"] = writes.require_choice(STATUSES, changes.status, "status")
    if "type" in keys and keys["type"] not in list_allowed_types(claim):
        raise LoreError("a claim cannot be an ai-instruction; write the instruction as a note of its own")
    if claim and claim.accepted and snap.actor.is_restricted and (changes.title, changes.body) != (None, None):
        raise LoreError("a person has accepted this claim's words; give the feedback corrected, with a correction")
    return keys


def _choose_places(snap: Snapshot, found: Found, changes: Changes) -> NewPlaces:
    new = NewPlaces()
    if found[0][0].scope == "user":
        added = changes.place or changes.also or changes.exclude or changes.add_places or changes.add_excludes
        if added or changes.remove_places or changes.remove_excludes:
            raise LoreError("a user note holds in every repository and has no place to move; write a new note there")
        return new
    if changes.place:
        moves.move(snap, found, new, changes.place, changes.place_number, changes.keeps_path)
    if changes.also is not None:
        moves.replace_others(snap, found, new, changes.also)
    elif changes.add_places or changes.remove_places:
        moves.add_and_remove(snap, found, new, changes.add_places, changes.remove_places)
    if changes.verify:
        moves.verify(snap, found, new, changes.choices)
    if changes.exclude is not None:
        moves.replace_excludes(snap, found, new, changes.exclude)
    elif changes.add_excludes or changes.remove_excludes:
        moves.change_excludes(snap, found, new, changes.add_excludes, changes.remove_excludes)
    return new


def _mend_spellings(snap: Snapshot, found: Found) -> dict[int, Anchor]:
    """Captures the places whose stored path differs from the real one only in case or Unicode form."""
    moved = [
        (one, now) for one, now in found if now.path != one.stored_path and fold(now.path) == fold(one.stored_path)
    ]
    # A place with a slip stays as it was typed.
    if not moved or parse_note_file(read_unchanged(moved[0][0]), moved[0][0].file.name).slips:
        return {}
    # A spelling that git still has is right in every other clone.
    in_git = set(snap.git.list_files() or ())
    in_git |= folders_above(in_git)
    wrong = ((one, now) for one, now in moved if one.stored_path not in in_git and is_safe_to_store(snap, now))
    return {one.index: recapture(snap, one, now) for one, now in wrong}


def _try_rules(snap: Snapshot, found: Found, new: NewPlaces, changes: Changes) -> list[str]:
    """Tries the new rules on all places, and the other rules on the new places. Returns the remarks."""
    entry = found[0][0]
    note, rules, kept = entry.note, changes.list_rules(entry.note), new.list_kept(entry)
    placed = [
        new.anchors.get(one, found[one][1]) for one in kept if one in new.anchors or found[one][1].placement != "lost"
    ]
    every = [*placed, *new.list_added()]
    moved = [one for index, one in new.anchors.items() if index in new.named | new.widened] + new.list_added()
    old = [now for _, now in found] if all(now.placement != "lost" for _, now in found) else []
    remarks = rule_advice.try_new_rules(snap, [one for one in rules if one not in note.rules], every)
    remarks += rule_advice.try_at_new_places(snap, [one for one in rules if one in note.rules], moved, old)
    if changes.verify and not remarks:
        remarks += rule_advice.describe_broken(snap, note.id, rules, every)
    if rules and not note.rules and note.is_guarded and any(one.is_on_code for one in every):
        remarks.append("Its rules judge this note from here on: any other change to its code is a notice in `check`.")
    if texts := {name: getattr(changes, name) for name in changes.list_changed(note) & {"title", "body", "type"}}:
        remarks += rule_advice.suggest(snap, replace(note, rules=tuple(rules), **texts), every)
    return remarks


def _sign_edit(snap: Snapshot) -> KeyChanges:
    # With the time, a second edit on one day changes the key too, which is how a reviewer learns of it.
    return {"edited": f"{datetime.datetime.now(datetime.UTC):%Y-%m-%dT%H:%M:%SZ} by {writes.signature(snap)}"}


def locks_folder() -> Path:
    return cache_folder() / "locks"


def _write_tombstone(snap: Snapshot, entry: NoteEntry, claim: Claim) -> None:
    old, last = entry.note, entry.placed or entry.note.place
    path = entry.placed.path if entry.placed else entry.stored_path
    base = entry.base if entry.scope == "team" and is_within(path, entry.base) else ROOT
    made_from = Provenance(made_from=claim.provenance.made_from)
    note = Note(
        id=old.id,
        title=old.title,
        body=old.body,
        place=Place(relative_to(path, base), symbol=last.symbol, is_folder=last.is_folder),
        status="resolved",
        created=today(),
        claim=Claim(claim.category, claim.adoption, claim.action, claim.cues, provenance=made_from),
    )
    write_tombstone(snap.roots, note, base, entry.scope)
