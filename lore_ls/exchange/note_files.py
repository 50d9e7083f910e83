"""Exports and imports notes and claims as the whole text of each file, so that anchors and unknown keys are kept."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.exchange.import_run import ImportedItem, ImportRun
from lore_ls.exchange.session_merge import Merged
from lore_ls.exchange.source import require_object
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes import store
from lore_ls.notes.conflicts import split_anchor_conflict
from lore_ls.notes.layout import read_layout
from lore_ls.notes.model import Note, Scope
from lore_ls.notes.names import make_name, strip_suffix
from lore_ls.notes.reader import read_note
from lore_ls.notes.rule_secrets import scrub_note
from lore_ls.notes.writer import rewrite_note
from lore_ls.sessions import validation
from lore_ls.sessions.tombstones import read_tombstones
from lore_ls.settings import cache_folder
from lore_ls.text.lines import normalize_newlines
from lore_ls.text.paths import ROOT, RepoPath, join, repo_path
from lore_ls.text.place import Place
from lore_ls.workspace.edits import read_unchanged
from lore_ls.workspace.records import Record
from lore_ls.workspace.trash import keep_replaced, trash_folder
from lore_ls.workspace.workspace import operation
from lore_ls.workspace.writes import ensure_own_file, prepare_folder


@dataclass(frozen=True)
class _Incoming:
    scope: Scope
    base: RepoPath
    name: str
    data: bytes
    note: Note
    was_scrubbed: bool


@operation
def pack_notes(snap: Snapshot, records: Sequence[Record]) -> list[dict[str, str]]:
    entries = {snap.roots.display_file(entry.file): entry for entry in snap.catalogue.entries()}
    return [_pack(entry) for record in records if (entry := entries.get(record.file))]


def import_notes(run: ImportRun, rows: Sequence[tuple[str, object]], refusal: str | None) -> None:
    """Imports the rows that `pack_notes` made. With `refusal`, all but the user's own notes fail for that reason."""
    incoming = []
    for where, row in rows:
        with run.attempt("note", where):
            new = _parse_row(require_object(row))
            if refusal and new.scope != "user":
                raise LoreError(refusal)
            incoming.append((where, new))
    if incoming:
        run.workspace.expire_notes()
        _store_all(run.workspace, run, incoming)


def _pack(entry: NoteEntry) -> dict[str, str]:
    name = make_name(entry.note.title) if entry.is_crewlore else entry.file.name
    data = read_unchanged(entry)
    served = (split_anchor_conflict(data, name) or [data])[0]
    return {"scope": entry.scope, "base": entry.base, "name": name, "text": scrub_note(_decode(served))}


def _parse_row(row: dict[str, Any]) -> _Incoming:
    scope = validation.check_choice(row.get("scope"), Scope, "its scope")
    base = ROOT if scope == "user" else repo_path(validation.clean_text(row.get("base", ROOT), "its base"))
    if {".git", ".lore"} & {part.rstrip(". ") for part in base.lower().split("/")}:
        raise LoreError(f"its base {base!r} is no folder of code; correct it")
    name = validation.clean_name(row.get("name"), "its name")
    text = validation.clean_text(row.get("text"), "its text", scrub_note)
    note = read_note(text.encode(), name)
    if note.is_draft:
        raise LoreError("it has no text; remove it")
    return _Incoming(scope, base, name, text.encode(), note, text != row["text"])


@operation
def _store_all(snap: Snapshot, run: ImportRun, incoming: list[tuple[str, _Incoming]]) -> None:
    stored: dict[str, list[NoteEntry]] = {}
    for entry in snap.catalogue.entries():
        stored.setdefault(entry.note.id, []).append(entry)
    copies = Counter(new.note.id for _, new in incoming)
    forgotten = {note.id for note, _, _ in read_tombstones(snap.roots, snap.index.note_folders.all())}
    forgotten |= _read_trash_ids(snap) if run.on_conflict != "overwrite" else set()
    broken = {problem.file for problem in snap.catalogue.load_errors()}
    for where, new in incoming:
        note = new.note
        with run.attempt("claim" if note.claim else "note", f"{where} ({new.name})"):
            folder = snap.roots.folder_for(new.scope, new.base).folder
            if folder / new.name in broken:
                raise LoreError(f"the file of that name in {folder} is invalid; mend or remove it, and import again")
            ours = _find_stored(new, stored.get(note.id, []), copies[note.id] == 1)
            outcome: Merged = "deleted"
            if ours:
                outcome = _merge(snap, run, new, ours)
            elif note.id not in forgotten:
                outcome = _add(snap, run, new)
            run.items.append(_make_item(new, ours.scope if ours else new.scope, outcome))


def _find_stored(new: _Incoming, same_id: list[NoteEntry], is_only_one: bool) -> NoteEntry | None:
    """Returns the stored note that this one is, even if shared or renamed. Namesakes and copies share an id too."""
    beside = [entry for entry in same_id if (entry.scope, entry.base) == (new.scope, new.base)]
    named = [entry for entry in beside if new.name == entry.file.name or new.note.title == entry.note.title]
    return next(iter(named or (beside or same_id if is_only_one else [])), None)


def _add(snap: Snapshot, run: ImportRun, new: _Incoming) -> Merged:
    if not os.path.isdir(snap.roots.top / new.base):
        raise LoreError(f"its folder {new.base} is not in this checkout; switch to a branch that has it")
    snap.roots.locate(snap.roots.top / new.base)
    roots, data = snap.roots, new.data
    siblings = [roots.folder_for(scope, new.base).folder for scope in dict.fromkeys(("team", "personal", new.scope))]
    if make_name(strip_suffix(new.name)) != new.name or any(os.path.lexists(one / new.name) for one in siblings):
        data = _pin_id_and_title(data, new.name)
    if not run.dry_run:
        store.create(prepare_folder(snap, new.scope, new.base).folder, strip_suffix(new.name), data, avoid=siblings)
    return "added"


def _merge(snap: Snapshot, run: ImportRun, new: _Incoming, ours: NoteEntry) -> Merged:
    """Replaces a differing note only on request, since a note has no modification time that survives git."""
    before, data = read_unchanged(ours), _pin_id_and_title(new.data, new.name)
    if scrub_note(_decode(_pin_id_and_title(before, ours.file.name))) == _decode(data):
        return "unchanged"
    if run.on_conflict != "overwrite":
        return "kept"
    if ours.base != new.base:
        raise LoreError(f"here it is in another .lore folder, as {ours.file}; forget that one, and import again")
    if not run.dry_run:
        keep_replaced(snap, ours.file, before)
        own = ensure_own_file(snap, ours)
        store.replace(own.file, read_unchanged(own), data, cache_folder() / "locks")
    return "updated"


def _make_item(new: _Incoming, scope: Scope, outcome: Merged) -> ImportedItem:
    note = new.note
    is_written = outcome in ("added", "updated")
    first, *others = (_spell_place(new.base, place) for place in note.places)
    # The title comes before the other places, since a report cuts a long line.
    detail = f"{scope} {note.type} on {first}: {note.title}" + (f" (also on {', '.join(others)})" if others else "")
    detail += " (a secret was taken out)" if is_written and new.was_scrubbed else ""
    instructs = is_written and note.is_guarded
    return ImportedItem("claim" if note.claim else "note", note.id, outcome, detail, instructs)


def _spell_place(base: RepoPath, place: Place) -> str:
    path = join(base, place.path)
    if place.match:
        return join(path, RepoPath(place.match))
    return f"{path}:{place.line}-{place.end_line}" if place.line and place.end_line else path


def _pin_id_and_title(data: bytes, name: str) -> bytes:
    """Writes out the id and the title, since a note without them takes both from its file's name."""
    return rewrite_note(data, name, {}, title=read_note(data, name).title)


def _read_trash_ids(snap: Snapshot) -> set[str]:
    ids = set()
    for name in store.list_note_files(trash := trash_folder(snap)):
        with suppress(LoreError):
            ids.add(read_note(store.read_file(trash / name, trash), name).id)
    return ids


def _decode(data: bytes) -> str:
    return normalize_newlines(read_layout(data).text)
