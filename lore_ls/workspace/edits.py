"""Updates, moves, forgets and re-anchors notes. A change fails if the note's file has changed since it was read."""

import functools
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Concatenate, ParamSpec

from lore_ls.anchor.model import Anchor, Placed
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.load import hash_content
from lore_ls.index.placements import every_place
from lore_ls.index.placer import place_in
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes import store
from lore_ls.notes.claim import Claim, label_title
from lore_ls.notes.conflicts import split_anchor_conflict
from lore_ls.notes.keys import KEY_PARSERS
from lore_ls.notes.model import BINDING_TYPES, NOTE_TYPES, STATUSES, Note, Scope, Status
from lore_ls.notes.place_keys import dump_item, dump_place, read_other_places
from lore_ls.notes.reader import parse_note_file, read_note
from lore_ls.notes.writer import dump_note, rewrite_note
from lore_ls.notes.yaml_values import Writable
from lore_ls.sessions import claim_usage
from lore_ls.sessions.store import Store
from lore_ls.sessions.times import today
from lore_ls.sessions.tombstones import write_tombstone
from lore_ls.settings import cache_folder, data_folder
from lore_ls.text.paths import ROOT, RepoPath, is_within, join, relative_to
from lore_ls.text.place import Place
from lore_ls.workspace import places, reads, writes
from lore_ls.workspace.reads import compute_standing, find_note, locate_note_file, make_record
from lore_ls.workspace.records import Record, Written, format_place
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
    place_number: int | None = None
    """Which of several places to move, from 1. It can be left out where only one is plainly meant."""
    also: Sequence[Place] | None = None
    """Replaces the places after the first. One that the note already has keeps its freshness."""
    exclude: Sequence[str] | None = None
    """Replaces the globs, from `Workspace.glob`, that are left out of the note's folders and globs."""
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
    remarks: dict[str, None] = {}
    record = _update(workspace, reference, replace(changes, title=title, body=body), remarks)
    return Written(record, (title, body) != (changes.title, changes.body), tuple(remarks))


def set_status(workspace: Workspace, reference: NoteRef, status: Status) -> Record:
    return update(workspace, reference, Changes(status=status)).record


def reattach(workspace: Workspace, reference: NoteRef, place: Place, number: int | None = None) -> Record:
    return update(workspace, reference, Changes(place=place, place_number=number)).record


def verify(workspace: Workspace, reference: NoteRef) -> Record:
    return update(workspace, reference, Changes(verify=True)).record


@edit_operation
def set_scope(snap: Snapshot, reference: NoteRef, scope: Scope) -> Path:
    """Shares a note with the team, or makes it personal. Sharing a claim accepts it."""
    entry, placed = find_note(snap, reference)
    if entry.scope == scope:
        return entry.file
    if entry.scope == "user":
        raise LoreError(f"{entry.note.title!r} is a user note, which no repository owns; write a {scope} note instead")
    # A place without an anchor is found from the git history of the note's file, which the move ends, so store one now.
    anchors = {
        one.index: recapture(snap, one, now)
        for one, now in every_place(snap, entry, placed)
        if one.place.anchor is None and now.is_certain and now.freshness != "unknown" and is_within(now.path, one.base)
    }
    keys: KeyChanges = {}
    if scope == "team" and entry.note.claim and not entry.note.claim.accepted:
        keys = {**keys, "accepted": writes.sign_today(snap)}
    entry = writes.ensure_own_file(snap, entry)
    data = read_unchanged(entry)
    keys = {**_place_keys(entry, data, anchors, None, entry.base), **keys}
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


def rewrite(
    snap: Snapshot,
    entry: NoteEntry,
    keys: KeyChanges,
    *,
    anchors: Mapping[int, Anchor] | None = None,
    also: Sequence[Anchor | int] | None = None,
    title: str | None = None,
    body: str | None = None,
    merged: bytes | None = None,
) -> Path:
    """Replaces the note's file, starting from `merged` if that is given, and returns the file.

    `anchors` replace places by their index. `also` replaces all after the first, where an index keeps that place. A
    note with a place outside its package goes to the `.lore/` that covers them all.
    """
    entry, base = writes.ensure_own_file(snap, entry), entry.base
    data = read_unchanged(entry)
    if anchors or also is not None:
        new_paths = [one.path for one in (*(anchors or {}).values(), *(also or ())) if isinstance(one, Anchor)]
        if not all(is_within(path, base) for path in new_paths):
            kept = [
                0,
                *(
                    range(1, len(entry.note.also) + 1)
                    if also is None
                    else (one for one in also if isinstance(one, int))
                ),
            ]
            old_paths = [join(base, entry.note.place_at(index).path) for index in kept if index not in (anchors or {})]
            base = snap.index.note_folders.base_for(places.find_common_folder([*new_paths, *old_paths]))
        keys = {**_place_keys(entry, merged or data, anchors or {}, also, base), **keys}
    new = rewrite_note(merged or data, entry.file.name, keys, title=title, body=body)
    if base != entry.base:
        return store.move(entry.file, writes.prepare_folder(snap, entry.scope, base).folder, data, new, _locks_folder())
    store.replace(entry.file, data, new, _locks_folder())
    return entry.file


def recapture(snap: Snapshot, entry: NoteEntry, place: Place) -> Anchor:
    """Captures a new anchor for one of a note's places, which stays as fresh as it was."""
    return places.keep_old_fingerprint(snap, entry, places.capture_anchor(snap, place))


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
def _update(snap: Snapshot, reference: NoteRef, changes: Changes, remarks: dict[str, None]) -> Path:
    """Adds to `remarks` what the writer should be told. It is a set, since the operation may be run again."""
    side = _pick_conflict_side(snap, reference) if changes.verify else None
    entry, placed, merged = side or (*find_note(snap, reference), None)
    require_permission(snap, entry)
    keys, title, claim = _collect_keys(snap, entry, changes), changes.title, entry.note.claim
    if title is not None:
        title = label_title(writes.require_title(title), claim.adoption) if claim else writes.require_title(title)
    if merged:
        found = [
            (one := replace(entry, index=index), place_in(snap, snap.files, one))
            for index in range(len(entry.note.places))
        ]
    else:
        found = every_place(snap, entry, placed)
    anchors, also = _choose_anchors(snap, found, changes, remarks)
    if entry.is_crewlore:
        # Text that cannot be stored must be refused before crewlore's claim gets a file of its own.
        rewrite_note(read_unchanged(entry), entry.file.name, {}, title=title, body=changes.body)
    is_retired = claim and keys.get("status") == "open" and compute_standing(snap, entry, claim).retired
    file = rewrite(snap, entry, keys, anchors=anchors, also=also, title=title, body=changes.body, merged=merged)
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


def _choose_anchors(
    snap: Snapshot, found: list[tuple[NoteEntry, Placed]], changes: Changes, remarks: dict[str, None]
) -> tuple[dict[int, Anchor], list[Anchor | int] | None]:
    """Returns the `anchors` and `also` of `rewrite`, given all of the note's places as they are now."""
    if found[0][0].scope == "user":
        if changes.place or changes.also or changes.exclude:
            raise LoreError("a user note holds in every repository and has no place to move; write a new note there")
        return {}, None
    anchors: dict[int, Anchor] = {}
    if place := changes.place:
        entry, placed = _choose_place_to_move(snap, found, changes)
        place = replace(place, path=placed.path) if changes.keeps_path else place
        # A glob that is moved to another keeps its excludes.
        anchors[entry.index] = places.capture_place(
            snap, replace(place, exclude=placed.exclude) if place.match else place
        )
        if not changes.verify:
            anchors[entry.index] = places.keep_old_fingerprint(snap, entry, anchors[entry.index])
    also = None if changes.also is None else _match_places(snap, found, anchors, changes.also)
    kept = [pair for pair in found if also is None or pair[0].index in (0, *also)]
    for entry, placed in kept if changes.verify else ():
        if entry.index not in anchors:
            anchors[entry.index] = _capture_verified(snap, entry, placed, remarks)
    if changes.exclude is not None:
        added = [one for one in also or () if isinstance(one, Anchor)]
        current = [anchors.get(entry.index, placed) for entry, placed in kept]
        excluding = iter(places.apply_excludes(snap, [one.bare() for one in (*current, *added)], changes.exclude))
        for (entry, _), old, new in zip(kept, current, excluding, strict=False):
            if new.exclude != old.exclude:
                anchors[entry.index] = places.capture_place(
                    snap, replace(new, match=entry.place.match if entry.index not in anchors else new.match)
                )
        also = also and [one if isinstance(one, int) else replace(one, exclude=next(excluding).exclude) for one in also]
    return anchors, also


def _choose_place_to_move(
    snap: Snapshot, found: list[tuple[NoteEntry, Placed]], changes: Changes
) -> tuple[NoteEntry, Placed]:
    """Returns the place that is asked for, else the only one that is adrift, else the only one in the same file."""
    assert changes.place
    if changes.place_number is not None:
        choices = [[pair for pair in found if pair[0].index == changes.place_number - 1]]
    else:
        adrift = [pair for pair in found if pair[1].placement in ("lost", "symbol")]
        in_file = [pair for pair in adrift or found if not changes.keeps_path and pair[1].path == changes.place.path]
        choices = [found, adrift, in_file]
    if chosen := next((some[0] for some in choices if len(some) == 1), None):
        return chosen
    record = make_record(snap, *found[0])
    listed = ", ".join(f"{number} is {format_place(one)}" for number, one in enumerate(record.places, 1))
    raise LoreError(
        f"say which place of {record.id} to move, as in `lore-ls reattach {record.id} PLACE --place 1`: {listed}"
    )


def _match_places(
    snap: Snapshot, found: list[tuple[NoteEntry, Placed]], moved: Mapping[int, Anchor], wanted: Sequence[Place]
) -> list[Anchor | int]:
    """Returns each wanted place as the index of the note's own that is there, or else as a new anchor."""
    places.require_few([found[0][1], *wanted])
    own = {places.identify(moved.get(entry.index, placed)): entry.index for entry, placed in reversed(found)}
    anchors = {places.identify(one): one for one in (places.capture_place(snap, place) for place in wanted)}
    return [own.get(key, anchor) for key, anchor in anchors.items() if own.get(key) != 0]


def _capture_verified(snap: Snapshot, entry: NoteEntry, placed: Placed, remarks: dict[str, None]) -> Anchor:
    if placed.placement == "lost":
        where = f" at {snap.roots.display_path(placed.path)}" if entry.note.also else ""
        raise LoreError(f"{entry.note.title!r} is lost{where}, so there is no code to confirm it on; reattach it first")
    if placed.placement == "symbol":
        likely = ", ".join(f"{snap.roots.display_path(RepoPath(one.path))}:{one.line}" for one in placed.candidates)
        advice = f"If it belongs on one line, reattach it{f'; the likeliest places are {likely}' if likely else ''}."
        remarks[f"The noted line is gone, so the note is now on the whole of {placed.symbol}. {advice}"] = None
    return places.capture_anchor(snap, placed)


def _place_keys(
    entry: NoteEntry, data: bytes, anchors: Mapping[int, Anchor], also: Sequence[Anchor | int] | None, base: RepoPath
) -> KeyChanges:
    """Returns the keys that store the changed places. The other items of `also` stay as they were typed."""
    stored = {index: places.to_stored(anchor, base) for index, anchor in anchors.items()}
    for index, place in enumerate(entry.note.places) if base != entry.base else ():
        stored.setdefault(index, replace(place, path=relative_to(join(entry.base, place.path), base)))
    keys = dump_place(stored[0]) if 0 in stored else {}
    if also is None and stored.keys() <= {0}:
        return keys
    typed = parse_note_file(data, entry.file.name).frontmatter.entries.get("also")
    items = list(KEY_PARSERS["also"](typed.value) or ()) if typed else []
    positions = dict(enumerate(read_other_places(items, lambda *_: None), 1))
    for index, position in positions.items():
        if index in stored:
            items[position] = dump_item(stored[index], items[position])
    if also is not None:
        items = [
            items[positions[one]] if isinstance(one, int) else dump_item(places.to_stored(one, base)) for one in also
        ]
    return keys | {"also": items}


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


def _locks_folder() -> Path:
    return cache_folder() / "locks"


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
