"""Imports crewlore's `claims.jsonl`, storing each row as a note file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from lore_ls.anchor.model import Anchor
from lore_ls.disk.roots import real_path
from lore_ls.errors import LoreError
from lore_ls.exchange.import_run import ImportedItem, ImportRun
from lore_ls.exchange.source import ImportSource
from lore_ls.index.crewlore import CrewlorePaths, read_crewlore_file
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.claim import Claim
from lore_ls.notes.crewlore import CLAIMS
from lore_ls.notes.model import Note
from lore_ls.sessions.tombstones import read_tombstones
from lore_ls.text.paths import ROOT, RepoPath, join
from lore_ls.text.place import Place
from lore_ls.text.scrub import scrub
from lore_ls.workspace.places import capture_anchor, capture_place, to_stored
from lore_ls.workspace.workspace import operation
from lore_ls.workspace.writes import anchor_crewlore_claim, store_note


@dataclass(frozen=True)
class _RowOutcomes:
    added: list[Note]
    known: list[str]
    """The ids of the rows that have a file already."""
    forgotten: list[str]
    problems: dict[int, str]
    """The problem of each invalid row, by line number."""


def is_claims_file(source: ImportSource) -> bool:
    return source.has_row(lambda row: {"statement", "kind", "scope"} <= row.keys())


def import_claims(run: ImportRun, source: ImportSource) -> None:
    run.workspace.expire_notes()
    done = _store_rows(run.workspace, source.path, run.dry_run)
    run.items += [ImportedItem("claim", note.id, "added", note.title) for note in done.added]
    run.items += [ImportedItem("claim", id, "unchanged") for id in done.known]
    run.items += [ImportedItem("claim", id, "deleted") for id in done.forgotten]
    run.items += [ImportedItem("claim", f"line {line}", "failed", cause) for line, cause in done.problems.items()]
    if done.added:
        on_lines = sum(bool(note.place.line) for note in done.added)
        run.remarks.append(f"On a line or symbol: {on_lines:,}. On a file or folder: {len(done.added) - on_lines:,}.")
        if absent := sum(note.anchor is None and note.place.path != ROOT for note in done.added):
            run.remarks.append(f"The path of {absent:,} is not in this checkout; `lore-ls check` says what to do.")


@operation
def _store_rows(snap: Snapshot, file: Path, dry_run: bool) -> _RowOutcomes:
    """Stores the rows as the team's claims if the file is this repository's own, and else as personal ones."""
    folders = snap.index.note_folders.crewlore_folders()
    own = next((one for one in folders if real_path(one.folder / CLAIMS) == real_path(file)), None)
    base = own.base if own else snap.index.note_folders.base_for(snap.roots.locate(snap.roots.root))
    rows, problems = read_crewlore_file(file, None)
    forgotten = {note.id for note, _, _ in read_tombstones(snap.roots, snap.index.note_folders.all())}
    tree, done = CrewlorePaths(snap.listing.files, base), _RowOutcomes([], [], [], problems)
    for row in rows:
        if snap.catalogue.has_file_for(row.note.id):
            done.known.append(row.note.id)
        elif row.note.id in forgotten:
            done.forgotten.append(row.note.id)
        else:
            done.added.append(_scrub_note(_anchor_places(snap, tree.make_note(row), base, tree.find_places(row.scope))))
            if not dry_run:
                store_note(snap, done.added[-1], "team" if own else "personal", base)
    return done


def _anchor_places(snap: Snapshot, note: Note, base: RepoPath, named: Sequence[Place]) -> Note:
    """Anchors each place. The code that the claim quotes or names comes first, and stands for its file."""
    places = [replace(one.bare(), path=join(base, one.path)) for one in note.places]
    if not all(snap.files.kind(one.path) for one in places):
        return note
    pinned = anchor_crewlore_claim(snap, note, base, [one.path for one in note.places]).place
    anchors = [_capture_pinned(snap, pinned, base, named)] if pinned.line else []
    anchors += [capture_anchor(snap, one) for one in places if not (anchors and one.path == anchors[0].path)]
    first, *also = (to_stored(anchor, base) for anchor in anchors)
    return replace(note, place=first.bare(), anchor=first.anchor, range_anchor=first.range_anchor, also=tuple(also))


def _capture_pinned(snap: Snapshot, pinned: Place, base: RepoPath, named: Sequence[Place]) -> Anchor:
    """Captures the named range that holds the line, if any. Without that sign, a range's numbers may well be stale."""
    path = join(base, pinned.path)
    for one in named:
        if one.path == pinned.path and (one.line or 0) <= (pinned.line or 0) <= (one.end_line or 0):
            with suppress(LoreError):
                return capture_place(snap, replace(one, path=path))
    return capture_anchor(snap, Place(path, pinned.line))


def _scrub_note(note: Note) -> Note:
    claim = note.claim or Claim()
    citations = tuple(replace(one, quote=scrub(one.quote)) for one in claim.citations)
    claim = replace(claim, action=claim.action and scrub(claim.action), citations=citations)
    return replace(note, title=scrub(note.title), body=scrub(note.body), claim=claim)
