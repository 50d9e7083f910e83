"""Parses note files and writes their rows in the `notes` table."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from stat import S_ISDIR, S_ISLNK
from typing import Any, NamedTuple

from lore_ls.disk.files import is_unicode
from lore_ls.disk.folder_digest import compute_digest, lstat_within
from lore_ls.disk.real_names import RealNames
from lore_ls.disk.roots import NoteFolder
from lore_ls.disk.stat_keys import stat_key, stat_key_of
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import Catalogue
from lore_ls.index.place_columns import list_place_words
from lore_ls.index.quoted_errors import format_errors
from lore_ls.notes.conflicts import describe_anchor_conflict, split_anchor_conflict
from lore_ls.notes.markdown import CONFLICT
from lore_ls.notes.model import InvalidNoteError, Note, note_to_json
from lore_ls.notes.reader import parse_note_file, read_note
from lore_ls.notes.store import is_note_name, list_note_files, read_file
from lore_ls.search import tables
from lore_ls.search.documents import Document
from lore_ls.text.hashes import hash_content
from lore_ls.text.paths import join

_Columns = dict[str, Any]


class Sweep(NamedTuple):
    """What one look at each file of a folder saw."""

    folder_key: str
    stats: dict[str, os.stat_result]
    stat_keys: dict[str, str | None]


def sweep(catalogue: Catalogue, folder: NoteFolder, dirty: Collection[str]) -> tuple[list[str], Sweep | None]:
    """Returns the new, changed or deleted names that are not yet dirty, latest first. With none, stores the digest.

    Also returns what it saw, if `store_digest` can use that once those names are loaded.
    """
    where, folder_key = str(folder.folder), stat_key_of(folder.folder)
    try:
        stats = {name: stat for name, stat in list_note_files(folder.folder, dirty).items() if is_unicode(name)}
    except LoreError as error:
        with catalogue.transaction():
            catalogue.db.execute("DELETE FROM notes WHERE folder = ?", [where])
            _replace_row(catalogue, folder, {"name": ".", "problem": str(error), "problem_line": 1}, None)
        return [], None
    stat_keys = {name: stat_key(stat) for name, stat in stats.items()}
    seen = Sweep(folder_key, stats, stat_keys) if folder_key and not dirty and all(stat_keys.values()) else None
    with catalogue.transaction():
        _delete_row(catalogue, folder, ".")
        known = _load_stat_keys(catalogue, where)
        changed = [name for name, key in stat_keys.items() if key is None or key != known.get(name)]
        gone = [name for name in known.keys() - stat_keys.keys() if name not in dirty]
        if seen and not (changed or gone):
            _write_digest(catalogue.db, where, seen)
    return gone + sorted(changed, key=lambda name: -stats[name].st_mtime_ns), seen


def store_digest(catalogue: Catalogue, folder: NoteFolder, seen: Sweep) -> None:
    """Stores the digest of what a sweep saw, if the rows have come to match that."""
    with catalogue.transaction():
        if _load_stat_keys(catalogue, str(folder.folder)) == seen.stat_keys:
            _write_digest(catalogue.db, str(folder.folder), seen)


def list_if_new(catalogue: Catalogue, folder: NoteFolder) -> list[str]:
    """Returns all note names of a folder that has no rows yet, which needs no stat. For any other, returns none."""
    if catalogue.db.execute("SELECT 1 FROM notes WHERE folder = ?", [str(folder.folder)]).fetchone():
        return []
    try:
        return [name for name in os.listdir(folder.folder) if is_note_name(name) and is_unicode(name)]
    except OSError:
        return []


def load_files(catalogue: Catalogue, folder: NoteFolder, names: Iterable[str]) -> None:
    """Updates the rows of these names, and deletes the rows of those that are no longer files."""
    db, where = catalogue.db, str(folder.folder)
    # Other processes wait for the transaction, so the parsing comes before it.
    usable, real_names = (name for name in names if is_note_name(name) and is_unicode(name)), RealNames()
    found = {name: _parse_file(catalogue, folder, name, real_names) for name in usable}
    with catalogue.transaction():
        for name, read in found.items():
            if read is None:
                _delete_row(catalogue, folder, name)
            elif "is_known" in read[0]:
                same = "folder = ? AND name = ? AND content_hash = ?"
                values = (read[0]["stat_key"], where, name, read[0]["content_hash"])
                db.execute(f"UPDATE notes SET stat_key = ? WHERE {same}", values)
            else:
                _replace_row(catalogue, folder, *read)


def store_crewlore_claims(
    catalogue: Catalogue,
    folder: NoteFolder,
    file: str,
    cache_key: str | None,
    notes: Iterable[Note],
    problems: Mapping[int, str],
) -> None:
    """Updates the rows of one file with many claims. `cache_key` covers all that they were computed from."""
    with catalogue.transaction():
        query = "SELECT name, content_hash FROM notes WHERE folder = ?"
        known = dict(catalogue.db.execute(query, [str(folder.folder)]))
        _replace_row(catalogue, folder, {"name": file, "stat_key": cache_key}, None)
        known.pop(file, None)
        for note in notes:
            row = {"name": f"{file}#{note.id}", "content_hash": hash_content(note_to_json(note).encode())}
            if known.pop(row["name"], None) != row["content_hash"]:
                _replace_row(catalogue, folder, row, note)
        for name in known:
            _delete_row(catalogue, folder, name)
        for line, cause in problems.items():
            _replace_row(catalogue, folder, {"name": f"{file}/{line}", "problem": cause, "problem_line": line}, None)


def make_document(note: Note) -> Document:
    """Returns the note's searchable text."""
    claim, places = note.claim, [word for place in (note.place, *note.also) for word in list_place_words(place)]
    if claim is None:
        return Document(note.title, note.body, places=places)
    points = list(filter(None, (claim.action, *(one.text for one in claim.corrections))))
    return Document(note.title, note.body, claim.cues, [claim.category], points, places)


def _parse_file(
    catalogue: Catalogue, folder: NoteFolder, name: str, real_names: RealNames
) -> tuple[_Columns, Note | None] | None:
    """Returns the columns and the note, or None if there is no file. Unchanged bytes give `is_known` and no note."""
    file = folder.folder / name
    try:
        stat = os.lstat(file)
    except OSError:
        return None
    if S_ISDIR(stat.st_mode) or real_names.find(str(folder.folder), name) != name:
        return None
    # A symlink's own stat says nothing of its target.
    row: _Columns = {"name": name, "stat_key": None if S_ISLNK(stat.st_mode) else stat_key(stat)}
    try:
        data = read_file(file, folder.within)
        row["content_hash"] = hash_content(data)
        query = "SELECT 1 FROM notes WHERE folder = ? AND name = ? AND content_hash = ?"
        if catalogue.db.execute(query, (str(folder.folder), name, row["content_hash"])).fetchone():
            return row | {"is_known": True}, None
        parsed = parse_note_file(data, name)
        return row | ({"remarks": json.dumps(parsed.remarks)} if parsed.remarks else {}), parsed.note
    except InvalidNoteError as error:
        # Both sides say the same, so readers get ours. It stays a problem until someone settles it.
        if error.cause == CONFLICT and (sides := split_anchor_conflict(data, name)):
            note = read_note(sides[0], name)
            return row | {"problem": describe_anchor_conflict(note.id), "problem_line": error.line}, note
        return row | {"problem": error.cause, "problem_line": error.line}, None


def _replace_row(catalogue: Catalogue, folder: NoteFolder, row: _Columns, note: Note | None) -> None:
    if note and not note.is_draft:
        path, created, is_open = join(folder.base, note.place.path), note.created or "", note.status == "open"
        row |= {"id": note.id, "note": note_to_json(note), "stored_path": path, "path": path}
        row |= {"is_open": is_open, "is_binding": is_open and note.is_guarded}
        row |= {"has_rules": is_open and bool(note.rules), "errors": format_errors(note)}
        row |= {"kind": "claim" if note.claim else "note", "withheld": bool(note.claim and note.claim.is_withheld)}
        row |= {"created": created if created[:4].isdecimal() and created.isascii() else ""}
    row |= {"folder": str(folder.folder), "scope": folder.scope, "base": folder.base}
    _delete_row(catalogue, folder, row["name"])
    number = _insert_row(catalogue, row)
    if note and not note.is_draft:
        tables.index_record(catalogue.db, number, make_document(note))
        for index, place in enumerate(note.also, 1):
            path = join(folder.base, place.path)
            own = {"place": index, "stored_path": path, "path": path, "id": None, "kind": None, "remarks": None}
            _insert_row(catalogue, row | own | {"problem": None, "errors": None})


def _insert_row(catalogue: Catalogue, row: _Columns) -> int:
    return catalogue.db.execute(f"INSERT INTO notes ({', '.join(row)}) VALUES (:{', :'.join(row)})", row).lastrowid or 0


def _delete_row(catalogue: Catalogue, folder: NoteFolder, name: str) -> None:
    catalogue.db.execute("DELETE FROM notes WHERE folder = ? AND name = ?", (str(folder.folder), name))


def _load_stat_keys(catalogue: Catalogue, folder: str) -> dict[str, str | None]:
    return dict(catalogue.db.execute("SELECT name, stat_key FROM notes WHERE folder = ?", [folder]))


def _write_digest(db: sqlite3.Connection, folder: str, seen: Sweep) -> None:
    """Stores the digest of a folder whose rows match the stats. A trigger deletes it when one of the rows changes."""
    whole = compute_digest(seen.stats.values())
    with suppress(OSError), lstat_within(folder) as lstat:
        whole += compute_digest(lstat(name) for name in os.listdir(folder) if name not in seen.stats)
    db.execute("REPLACE INTO folder_digests VALUES (?, ?, ?)", (folder, seen.folder_key, str(whole)))
