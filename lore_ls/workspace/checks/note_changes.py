"""Tells what a change did to the team's notes themselves.

A change can pass the gate by removing, rewording, moving or verifying a note, so a reviewer gets a notice of each.
Places are compared by where they lead today, not by their keys: an anchor that caught up with its code is no edit.

The resolver is slow to import, and only a note whose place was edited needs it, so it is imported late.
"""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from lore_ls.anchor.model import Placed
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.placements import attach_placements, every_place
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.claim import label_title
from lore_ls.notes.model import BINDING_TYPES, Note
from lore_ls.text.hashes import hash_repr
from lore_ls.text.lines import count_common_prefix
from lore_ls.text.paths import RepoPath, join
from lore_ls.text.rule import RULE_KINDS
from lore_ls.workspace.check_records import Edit, Finding
from lore_ls.workspace.reads import make_place_state, make_record
from lore_ls.workspace.records import format_place

# A message quotes this much of a field, from just before the first difference. `Finding.edits` has all of it.
_QUOTED_CHARACTERS = 200
_LEAD_CHARACTERS = 40
_SUBJECTS = {"body": "Its text", "exclude": "What it excludes", "advisory": "`advisory`"} | {
    kind: f"What it {kind}s" for kind in RULE_KINDS
}


class PlacePair(NamedTuple):
    """One place before and after a change. It lacks `old` if the note gained it, and `new` if the note dropped it."""

    old: NoteEntry | None
    new: NoteEntry | None
    placed: Placed
    """Where it is today."""
    was_confirmed: bool = False
    """Whether its new anchor accepts code that the old one does not."""
    was_blinded: bool = False
    """Whether its new anchor cannot tell a change to the code, as the old one could."""


def report_note_changes(snap: Snapshot, then: Collection[NoteEntry], wanted: PathFilter) -> Iterator[Finding]:
    """Reports what was done to the instructions, the warnings and the notes with rules among `then`."""
    unread = {problem.file for problem in snap.catalogue.load_errors()}
    for before, after in find_successors(snap, then):
        if after and (before.base, before.note) == (after.base, after.note):
            continue
        sides = [before, after] if after else [before]
        paths = [join(one.base, place.path) for one in sides for place in one.note.places]
        paths += [after.placed.path] if after and after.placed else []
        if not any(_is_open_and_guarded(one.note) for one in sides) or not any(map(wanted.matches, paths)):
            continue
        if after:
            yield from _report_edits(snap, before, after)
        elif before.file not in unread:
            yield _report_removal(snap, before)


def find_successors(snap: Snapshot, then: Iterable[NoteEntry]) -> list[tuple[NoteEntry, NoteEntry | None]]:
    """Pairs each earlier team note with today's: the one with its id, else a new one in its file or with its words."""
    then = [one for one in then if not (snap.actor.is_agent and one.note.claim and one.note.claim.is_withheld)]
    today = [one for one in snap.catalogue.entries_by_ids(snap.catalogue.note_ids()) if one.scope == "team"]
    known = {one.note.id for one in then}
    new = [one for one in today if one.note.id not in known]
    by_id, by_both = {one.note.id: one for one in today}, {(one.note.id, one.file): one for one in today}
    by_file, by_words = {one.file: one for one in new}, {(one.note.title, one.note.body): one for one in new}

    def find(old: NoteEntry) -> NoteEntry | None:
        same = by_both.get((old.note.id, old.file)) or by_id.get(old.note.id)
        return same or by_file.get(old.file) or by_words.get((old.note.title, old.note.body))

    return [(one, find(one)) for one in then]


def pair_places(snap: Snapshot, before: NoteEntry | None, after: NoteEntry | None) -> list[PlacePair]:
    """Matches the places of two versions of a note. The dropped ones come last."""
    today = every_place(snap, *attach_placements(snap, [after])[0]) if after else []
    if before is None:
        return [PlacePair(None, *pair) for pair in today]
    # What is cached about a place is keyed by the content hash, which a note from a commit lacks.
    before = replace(before, content_hash=before.content_hash or hash_repr(before.note, 16))
    pairs, dropped = {entry.index: PlacePair(None, entry, placed) for entry, placed in today}, []
    for old in (replace(before, index=index) for index in range(len(before.note.places))):
        free = [(entry, placed) for entry, placed in today if pairs[entry.index].old is None]
        if kept := next((one for one in free if (one[0].base, one[0].place) == (old.base, old.place)), None):
            pairs[kept[0].index] = PlacePair(old, *kept)
            continue
        from lore_ls.index.placer import place_in

        led_to = place_in(snap, snap.files, old)
        if kept := next((one for one in free if _identify(*one) == _identify(old, led_to)), None):
            was_blinded = kept[1].freshness == "unknown" != led_to.freshness
            was_confirmed = not was_blinded and _was_confirmed(snap, old, led_to, *kept)
            pairs[kept[0].index] = PlacePair(old, *kept, was_confirmed, was_blinded)
        else:
            dropped.append(PlacePair(old, None, led_to))
    return [*pairs.values(), *dropped]


def list_edits(snap: Snapshot, old: Note, new: Note, pairs: Collection[PlacePair]) -> list[Edit]:
    """Lists the fields that differ. Of `places`, it gives only those that were dropped and gained."""
    before, after = _list_fields(old), _list_fields(new)
    before["places"] = "\n".join(_spell(snap, one.old) for one in pairs if one.old and not one.new)
    after["places"] = "\n".join(_spell(snap, one.new) for one in pairs if one.new and not one.old)
    kept = [(one.old, one.new) for one in pairs if one.old and one.new]
    # Excludes that only followed their folder, or were only put in another order, are the same.
    if differing := [pair for pair in kept if set(pair[0].place.exclude) != set(pair[1].place.exclude)]:
        before["exclude"], after["exclude"] = (_spell_excludes(snap, side) for side in zip(*differing, strict=True))
    if any(one.was_blinded for one in pairs):
        before["anchor"], after["anchor"] = "one that notices a change to the code", "one that does not"
    edits = [Edit(name, before[name], after[name]) for name in before if _differs(name, before[name], after[name])]
    if (new.verified and new.verified != old.verified) or any(one.was_confirmed for one in pairs):
        edits.append(Edit("verified", old.verified or "", new.verified or ""))
    if new.verified_reason and new.verified_reason != old.verified_reason:
        edits.append(Edit("verified_reason", old.verified_reason or "", new.verified_reason))
    return edits


def _is_open_and_guarded(note: Note) -> bool:
    return note.status == "open" and note.is_guarded


def _report_removal(snap: Snapshot, before: NoteEntry) -> Finding:
    old, how = before.note, ""
    if any(one.scope == "personal" for one in snap.catalogue.entries_by_ids([old.id])):
        how = ": it was made personal"
    elif os.path.lexists(before.file):
        how = ": its file is still there, but is a draft or no longer served"
    file = snap.roots.display_file(before.file)
    path = snap.roots.display_path(before.stored_path, old.place.is_folder)
    message, edit = f"{old.title}: this {old.type} was removed{how}.", Edit("status", old.status, "")
    return Finding("lost", old.id, file, path, None, message, "notice", edits=(edit,))


def _report_edits(snap: Snapshot, before: NoteEntry, after: NoteEntry) -> Iterator[Finding]:
    """Gives a notice each for the end of a note's guard, for its other edits, and for its verification.

    Scripts know the first as `lost` and the last as `changed`.
    """
    old, new = before.note, after.note
    edits = list_edits(snap, old, new, pair_places(snap, before, after))
    current = make_record(snap, *attach_placements(snap, [after])[0])
    notice = Finding("edited", new.id, current.file, current.path, current.line, "", "notice", current.end_line)
    subject, by = f"{old.title}: this {old.type}", _describe_signature(old, new)
    verified = tuple(one for one in edits if one.field.startswith("verified"))
    ending: tuple[Edit, ...] = ()
    if _is_open_and_guarded(old) and new.status != "open":
        ending, how = (Edit("status", old.status, new.status),), "resolved"
    elif _is_open_and_guarded(old) and old.type in BINDING_TYPES and new.type not in BINDING_TYPES:
        ending, how = (Edit("type", old.type, new.type),), f"made a {new.type}"
    if ending:
        yield replace(notice, rule="lost", message=f"{subject} was removed: it was {how}{by}.", edits=ending)
    if others := tuple(one for one in edits if one not in (*ending, *verified)):
        message = " ".join([f"{subject} was edited{by}.", *map(_describe_edit, others)])
        yield replace(notice, message=message, edits=others)
    if verified and not ending:
        when = f" ({new.verified})" if new.verified else ""
        reason = f" The reason: “{new.verified_reason}”" if new.verified_reason else ""
        yield replace(notice, rule="changed", message=f"{subject} was re-verified{when}.{reason}", edits=verified)


def _describe_signature(old: Note, new: Note) -> str:
    """Only an agent signs an edit, and a person's later edit leaves its signature."""
    return f" by an agent ({new.edited})" if new.edited and new.edited != old.edited else ""


def _describe_edit(edit: Edit) -> str:
    if edit.field == "places":
        before, after = edit.before.replace("\n", " and "), edit.after.replace("\n", " and ")
        if before and after:
            return f"It was moved from {before} to {after}."
        return f"It no longer covers {before}." if before else f"It also covers {after}."
    separator = " " if edit.field in ("body", "action") else "; "
    sides = [" ".join(side.replace("\n", separator).split()) for side in (edit.before, edit.after)]
    shared = count_common_prefix(*sides) if max(map(len, sides)) > _QUOTED_CHARACTERS else 0
    start = max(0, shared - _LEAD_CHARACTERS)
    before, after = (_quote(side, start) for side in sides)
    return f"{_SUBJECTS.get(edit.field, f'Its {edit.field}')} was {before}, and is {after}."


def _quote(text: str, start: int) -> str:
    end = start + _QUOTED_CHARACTERS
    return f"“{'…' * bool(start)}{text[start:end]}{'…' * (len(text) > end)}”" if text else "nothing"


def _list_fields(note: Note) -> dict[str, str]:
    claim = note.claim
    return {
        "id": note.id,
        "title": label_title(note.title, claim.adoption) if claim else note.title,
        "body": note.body,
        "type": note.type,
        "status": note.status,
        "kind": "note" if claim is None else "claim, withheld from agents" if claim.is_withheld else "claim",
        "action": (claim and claim.action) or "",
        **{kind: "\n".join(sorted({one.text for one in note.rules if one.kind == kind})) for kind in RULE_KINDS},
        "advisory": str(note.advisory).lower(),
    }


def _differs(field: str, before: str, after: str) -> bool:
    """Text that was only wrapped again is the same."""
    return before.split() != after.split() if field == "body" else before != after


def _identify(entry: NoteEntry, placed: Placed) -> tuple[object, ...]:
    if placed.placement == "lost":
        return entry.stored_path, entry.place.symbol, entry.place.snippet, entry.place.match
    return placed.placement, placed.path, placed.line, placed.end_line, placed.match


def _was_confirmed(snap: Snapshot, old: NoteEntry, led_to: Placed, new: NoteEntry, placed: Placed) -> bool:
    """Tells a verification by its effect, since a second one on the same day leaves `verified` as it was."""
    if led_to.freshness != "changed":
        return False
    return placed.freshness != "changed" or _find_fingerprint(snap, old) != _find_fingerprint(snap, new)


def _find_fingerprint(snap: Snapshot, entry: NoteEntry) -> str | None:
    from lore_ls.index.history import anchor_of

    anchor = anchor_of(entry)
    anchor = anchor if anchor.fingerprint else snap.history.find_origin(entry, anchor)[0]
    return anchor.range_fingerprint or anchor.fingerprint


def _spell(snap: Snapshot, entry: NoteEntry) -> str:
    """Spells a place as its note stores it."""
    place = entry.place
    spelled = format_place(make_place_state(snap, replace(Placed(**vars(place.bare())), path=entry.stored_path)))
    if place.is_glob:
        return spelled + (f" except {_spell_excludes(snap, [entry], ', ')}" if place.exclude else "")
    if not place.is_on_code:
        return "the whole repository" if spelled == "." else f"the whole of {spelled}"
    code = " ".join((place.snippet or "").split())
    known = [place.symbol, code and (code if "`" in code else f"`{code}`")]
    return f"{spelled} ({', '.join(filter(None, known))})" if any(known) else spelled


def _spell_excludes(snap: Snapshot, entries: Iterable[NoteEntry], separator: str = "\n") -> str:
    globs = (join(one.stored_path, RepoPath(glob)) for one in entries for glob in one.place.exclude)
    return separator.join(map(snap.roots.display_path, globs))
