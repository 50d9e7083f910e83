"""Notes and claims as they travel: the whole text of each file, so that anchors and unknown keys go along."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.exchange.import_run import ImportedItem, ImportRun
from lore_ls.exchange.session_merge import Merged
from lore_ls.exchange.source import json_object
from lore_ls.index.catalogue import Entry
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes import store
from lore_ls.notes.layout import layout_of
from lore_ls.notes.model import BINDING_TYPES, Note, Scope
from lore_ls.notes.names import name_for, stem
from lore_ls.notes.reader import read_note
from lore_ls.notes.rewrite import rewritten
from lore_ls.sessions import validation
from lore_ls.sessions.tombstones import read_tombstones
from lore_ls.settings import cache_folder
from lore_ls.text.lines import with_newlines
from lore_ls.text.paths import ROOT, RepoPath, join, repo_path
from lore_ls.text.scrub import scrub
from lore_ls.workspace.edits import current_bytes, trash_folder
from lore_ls.workspace.records import Record
from lore_ls.workspace.workspace import operation
from lore_ls.workspace.writes import prepare_folder, with_own_file


@dataclass(frozen=True)
class _Arrival:
    scope: Scope
    base: RepoPath
    name: str
    data: bytes
    note: Note
    was_scrubbed: bool


@operation
def packed(snap: Snapshot, records: Sequence[Record]) -> list[dict[str, str]]:
    entries = {snap.roots.display_file(entry.file): entry for entry in snap.catalogue.entries()}
    return [
        {"scope": entry.scope, "base": entry.base, "name": _name(entry), "text": scrub(_text(current_bytes(entry)))}
        for record in records
        if (entry := entries.get(record.file))
    ]


def take_notes(run: ImportRun, rows: Sequence[tuple[str, object]], refusal: str | None = None) -> None:
    """`rows` are as `packed` gives them. `refusal` says why this repository is no place for them."""
    arrivals = []
    for where, row in rows:
        with run.attempt("note", where):
            arrival = _arrival(json_object(row))
            if refusal and arrival.scope != "user":
                raise LoreError(refusal)
            arrivals.append((where, arrival))
    if arrivals:
        run.workspace.expire_notes()
        _take_all(run.workspace, run, arrivals)


def _name(entry: Entry) -> str:
    return name_for(entry.note.title) if entry.is_row else entry.file.name


def _arrival(row: dict[str, Any]) -> _Arrival:
    scope = validation.choice(row.get("scope"), Scope, "its scope")
    base = ROOT if scope == "user" else repo_path(validation.text(row.get("base", ROOT), "its base"))
    if {".git", ".lore"} & {part.rstrip(". ") for part in base.lower().split("/")}:
        raise LoreError(f"its base {base!r} is no folder of code; correct it")
    name, text = validation.name(row.get("name"), "its name"), validation.text(row.get("text"), "its text")
    note = read_note(text.encode(), name)
    if note.is_draft:
        raise LoreError("it has no text; remove it")
    return _Arrival(scope, base, name, text.encode(), note, text != row["text"])


@operation
def _take_all(snap: Snapshot, run: ImportRun, arrivals: list[tuple[str, _Arrival]]) -> None:
    stored: dict[str, list[Entry]] = {}
    for entry in snap.catalogue.entries():
        stored.setdefault(entry.note.id, []).append(entry)
    copies = Counter(arrival.note.id for _, arrival in arrivals)
    forgotten = {note.id for note, _, _ in read_tombstones(snap.roots, snap.index.note_folders.all())}
    forgotten |= _in_trash(snap) if run.on_conflict != "overwrite" else set()
    broken = {problem.file for problem in snap.catalogue.problems()}
    for where, arrival in arrivals:
        note = arrival.note
        with run.attempt("claim" if note.claim else "note", f"{where} ({arrival.name})"):
            folder = snap.roots.folder_for(arrival.scope, arrival.base).folder
            if folder / arrival.name in broken:
                raise LoreError(f"the file of that name in {folder} is invalid; mend or remove it, and import again")
            ours = _counterpart(arrival, stored.get(note.id, []), copies[note.id] == 1)
            outcome: Merged = "deleted"
            if ours:
                outcome = _merge(snap, run, arrival, ours)
            elif note.id not in forgotten:
                outcome = _add(snap, run, arrival)
            run.items.append(_item(arrival, ours.scope if ours else arrival.scope, outcome))


def _counterpart(arrival: _Arrival, same_id: list[Entry], is_only_one: bool) -> Entry | None:
    """It may have been shared or renamed here. But files with one name, or copies of one file, have one id too."""
    beside = [entry for entry in same_id if (entry.scope, entry.base) == (arrival.scope, arrival.base)]
    named = [entry for entry in beside if arrival.name == entry.file.name or arrival.note.title == entry.note.title]
    return next(iter(named or (beside or same_id if is_only_one else [])), None)


def _add(snap: Snapshot, run: ImportRun, arrival: _Arrival) -> Merged:
    if not os.path.isdir(snap.roots.top / arrival.base):
        raise LoreError(f"its folder {arrival.base} is not in this checkout; switch to a branch that has it")
    snap.roots.locate(snap.roots.top / arrival.base)
    roots, data = snap.roots, arrival.data
    siblings = [
        roots.folder_for(scope, arrival.base).folder for scope in dict.fromkeys(("team", "personal", arrival.scope))
    ]
    if name_for(stem(arrival.name)) != arrival.name or any(os.path.lexists(one / arrival.name) for one in siblings):
        data = _under_any_name(data, arrival.name)
    if not run.dry_run:
        store.create(prepare_folder(snap, arrival.scope, arrival.base).folder, stem(arrival.name), data, avoid=siblings)
    return "added"


def _merge(snap: Snapshot, run: ImportRun, arrival: _Arrival, ours: Entry) -> Merged:
    """A note has no time of change that survives git, so one that differs is replaced only on request."""
    before, data = current_bytes(ours), _under_any_name(arrival.data, arrival.name)
    if scrub(_text(_under_any_name(before, ours.file.name))) == _text(data):
        return "unchanged"
    if run.on_conflict != "overwrite":
        return "kept"
    if ours.base != arrival.base:
        raise LoreError(f"here it is in another .lore folder, as {ours.file}; forget that one, and import again")
    if not run.dry_run:
        store.create(trash_folder(snap) / "replaced", stem(ours.file.name), before)
        own = with_own_file(snap, ours)
        store.replace(own.file, current_bytes(own), data, cache_folder() / "locks")
    return "updated"


def _item(arrival: _Arrival, scope: Scope, outcome: Merged) -> ImportedItem:
    note = arrival.note
    is_written = outcome in ("added", "updated")
    detail = f"{scope} {note.type} on {join(arrival.base, note.place.path)}: {note.title}"
    detail += " (a secret was taken out)" if is_written and arrival.was_scrubbed else ""
    instructs = is_written and note.type in BINDING_TYPES
    return ImportedItem("claim" if note.claim else "note", note.id, outcome, detail, instructs)


def _under_any_name(data: bytes, name: str) -> bytes:
    """With the id and the title written out, since a note without them takes both from its file's name."""
    return rewritten(data, name, {}, title=read_note(data, name).title)


def _in_trash(snap: Snapshot) -> set[str]:
    ids = set()
    for name in store.note_files(trash := trash_folder(snap)):
        with suppress(LoreError):
            ids.add(read_note(store.read_file(trash / name, trash), name).id)
    return ids


def _text(data: bytes) -> str:
    return with_newlines(layout_of(data).text)
