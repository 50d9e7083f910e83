"""Reading note files into the catalogue."""

import hashlib
import os
import sqlite3
import stat
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from lore_ls.disk.folder_digest import digest, lstat_within
from lore_ls.disk.roots import NoteFolder
from lore_ls.disk.stat_keys import stat_key, stat_key_of
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import Catalogue
from lore_ls.notes.model import BINDING_TYPES, InvalidNoteError, Note, note_json
from lore_ls.notes.reader import read_note
from lore_ls.notes.store import is_note_name, note_files, read_file
from lore_ls.search import tables
from lore_ls.search.documents import Document
from lore_ls.text.paths import join

Row = dict[str, Any]


def sweep(catalogue: Catalogue, folder: NoteFolder, unread: Collection[str]) -> list[str]:
    """The other names that are new, changed or gone, the latest first. With none at all, the folder is sealed."""
    where, folder_stat_key = str(folder.folder), stat_key_of(folder.folder)
    try:
        statuses = {name: status for name, status in note_files(folder.folder, unread).items() if _is_text(name)}
    except LoreError as error:
        with catalogue.transaction():
            catalogue.connection.execute("DELETE FROM notes WHERE folder = ?", [where])
            _put(catalogue, folder, {"name": ".", "problem": str(error), "problem_line": 1}, None)
        return []
    stat_keys = {name: stat_key(status) for name, status in statuses.items()}
    with catalogue.transaction():
        _drop(catalogue, folder, ".")
        known = dict(catalogue.connection.execute("SELECT name, stat_key FROM notes WHERE folder = ?", [where]))
        changed = [name for name, now in stat_keys.items() if now is None or now != known.get(name)]
        gone = [name for name in known.keys() - stat_keys.keys() if name not in unread]
        if folder_stat_key and not (changed or gone or unread):
            _store_digest(catalogue.connection, where, folder_stat_key, statuses)
    return gone + sorted(changed, key=lambda name: -statuses[name].st_mtime_ns)


def first_names(catalogue: Catalogue, folder: NoteFolder) -> list[str]:
    """While the folder has no rows, all that it holds is new, and no status is needed to tell. Otherwise none."""
    if catalogue.connection.execute("SELECT 1 FROM notes WHERE folder = ?", [str(folder.folder)]).fetchone():
        return []
    try:
        return [name for name in os.listdir(folder.folder) if is_note_name(name) and _is_text(name)]
    except OSError:
        return []


def read_files(catalogue: Catalogue, folder: NoteFolder, names: Iterable[str]) -> None:
    """Brings the rows of these names up to date, whether or not they are files."""
    db, where = catalogue.connection, str(folder.folder)
    # Other processes wait for the transaction, so the parsing comes before it.
    found = {name: _read(catalogue, folder, name) for name in names if is_note_name(name) and _is_text(name)}
    with catalogue.transaction():
        for name, read in found.items():
            if read is None:
                _drop(catalogue, folder, name)
            elif "is_known" in read[0]:
                same = "folder = ? AND name = ? AND digest = ?"
                db.execute(
                    f"UPDATE notes SET stat_key = ? WHERE {same}", (read[0]["stat_key"], where, name, read[0]["digest"])
                )
            else:
                _put(catalogue, folder, *read)


def read_rows(
    catalogue: Catalogue,
    folder: NoteFolder,
    file: str,
    state: str | None,
    notes: Iterable[Note],
    problems: Mapping[int, str],
) -> None:
    """For a file that holds many notes. `state` stands for all that they were worked out from."""
    with catalogue.transaction():
        query = "SELECT name, digest FROM notes WHERE folder = ?"
        known = dict(catalogue.connection.execute(query, [str(folder.folder)]))
        _put(catalogue, folder, {"name": file, "stat_key": state}, None)
        known.pop(file, None)
        for note in notes:
            row = {"name": f"{file}#{note.id}", "digest": digest_of(note_json(note).encode())}
            if known.pop(row["name"], None) != row["digest"]:
                _put(catalogue, folder, row, note)
        for name in known:
            _drop(catalogue, folder, name)
        for line, cause in problems.items():
            _put(catalogue, folder, {"name": f"{file}/{line}", "problem": cause, "problem_line": line}, None)


def document(note: Note) -> Document:
    claim, places = note.claim, list(filter(None, (note.place.path, note.place.symbol, note.place.snippet)))
    if claim is None:
        return Document(note.title, note.body, places=places)
    points = list(filter(None, (claim.action, *(one.text for one in claim.corrections))))
    return Document(note.title, note.body, claim.cues, [claim.category], points, places)


def digest_of(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()


def _read(catalogue: Catalogue, folder: NoteFolder, name: str) -> tuple[Row, Note | None] | None:
    file = folder.folder / name
    try:
        status = os.lstat(file)
    except OSError:
        return None
    if stat.S_ISDIR(status.st_mode):
        return None
    # A link's own status says nothing of its target.
    row: Row = {"name": name, "stat_key": None if stat.S_ISLNK(status.st_mode) else stat_key(status)}
    try:
        data = read_file(file, folder.within)
        row["digest"] = digest_of(data)
        query = "SELECT 1 FROM notes WHERE folder = ? AND name = ? AND digest = ?"
        if catalogue.connection.execute(query, (str(folder.folder), name, row["digest"])).fetchone():
            return row | {"is_known": True}, None
        return row, read_note(data, name)
    except InvalidNoteError as error:
        return row | {"problem": error.cause, "problem_line": error.line}, None


def _put(catalogue: Catalogue, folder: NoteFolder, row: Row, note: Note | None) -> None:
    if note and not note.is_draft:
        home, created, is_open = join(folder.base, note.place.path), note.created or "", note.status == "open"
        row |= {"id": note.id, "note": note_json(note), "home": home, "path": home}
        row |= {"is_open": is_open, "is_binding": is_open and note.type in BINDING_TYPES}
        row |= {"kind": "claim" if note.claim else "note", "withheld": bool(note.claim and note.claim.is_withheld)}
        row |= {"created": created if created[:4].isdecimal() and created.isascii() else ""}
    row |= {"folder": str(folder.folder), "scope": folder.scope, "base": folder.base}
    _drop(catalogue, folder, row["name"])
    added = catalogue.connection.execute(f"INSERT INTO notes ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
    if note and not note.is_draft:
        tables.index_record(catalogue.connection, added.lastrowid or 0, document(note))


def _drop(catalogue: Catalogue, folder: NoteFolder, name: str) -> None:
    catalogue.connection.execute("DELETE FROM notes WHERE folder = ? AND name = ?", (str(folder.folder), name))


def _is_text(name: str) -> bool:
    """SQLite cannot hold a file name that is not valid Unicode."""
    return name.isascii() or name == name.encode(errors="replace").decode()


def _store_digest(
    db: sqlite3.Connection, folder: str, folder_stat_key: str, statuses: Mapping[str, os.stat_result]
) -> None:
    """For a folder whose rows agree with the statuses. A trigger breaks the seal when one of the rows changes."""
    whole = digest(statuses.values())
    with suppress(OSError), lstat_within(folder) as status_of:
        whole += digest(status_of(name) for name in os.listdir(folder) if name not in statuses)
    db.execute("REPLACE INTO folder_digests VALUES (?, ?, ?)", (folder, folder_stat_key, str(whole)))
