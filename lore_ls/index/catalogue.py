"""Queries on the `notes` table: every note file of a repository, parsed, with its last placement."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from lore_ls.anchor.model import Placed
from lore_ls.disk.roots import NoteFolder
from lore_ls.frozen import frozen
from lore_ls.index import database
from lore_ls.index.database import detect_damage
from lore_ls.index.file_states import FileStates
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.place_columns import list_place_words, placed_from_json, placed_to_json
from lore_ls.notes.model import Note, Scope, StoredPlace, note_from_json
from lore_ls.text.paths import ROOT, RepoPath, join

# Notes are stored this many at a time: other processes wait for a batch, and an interrupted run keeps its work.
BATCH = 500

_IS_PENDING = "EXISTS (SELECT 1 FROM pending WHERE pending.number = notes.number)"
_CACHED_ENTRIES = 1000
_ENTRY_COLUMNS = f"number, folder, name, scope, base, content_hash, note, iif({_IS_PENDING}, NULL, placed), place"
_SELECT_ENTRY = f"SELECT {_ENTRY_COLUMNS} FROM notes"
_path = lru_cache(Path)


@frozen
class NoteEntry:
    """One place of a parsed note, with the note's file and the cached placement."""

    file: Path
    scope: Scope
    base: RepoPath
    content_hash: str
    note: Note
    placed: Placed | None
    """None while the note is pending."""
    number: int = 0
    index: int = 0
    """Which of the note's places this is."""

    @property
    def place(self) -> StoredPlace:
        return self.note.place_at(self.index)

    @property
    def stored_path(self) -> RepoPath:
        """The path that the note names here, which need not be where it is placed."""
        return join(self.base, (self.place if self.index else self.note.place).path)

    @property
    def is_crewlore(self) -> bool:
        """Whether it is a claim in crewlore's file. `file` is then that file with `#` and the id."""
        return self.file.name.endswith(f".jsonl#{self.note.id}") and self.file.parent.name == "claims"


@frozen
class LoadError:
    file: Path
    scope: Scope
    line: int
    cause: str


class NotedCode(NamedTuple):
    """The code that an instruction or warning is on today."""

    blob: str
    fingerprint: str | None
    text: str


class PlacementResult(NamedTuple):
    """A placement to store, with what it depends on besides the content of the note's stored path."""

    entry: NoteEntry
    placed: Placed
    history_key: str | None
    """The listing's key, if other git history could place the note better."""
    deps: str | None
    """The serialised `SearchDeps`, if the note was searched for in other files."""
    sought: str
    """The text that was searched for and not found, if any."""
    code: NotedCode | None


class Catalogue:
    def __init__(self, root: Path, hides_withheld: bool) -> None:
        self._root = root
        self._set_connection(database.connect(self._root))
        self._hides_withheld = hides_withheld
        self.standing_boost: Callable[[str, Scope], float] = lambda note, scope: 1
        """Backs the SQL function of this name. Registering a new one would invalidate all prepared statements."""

    @property
    def visible_sql(self) -> str:
        """The SQL condition for the notes that the actor may get. An agent gets no withheld claim."""
        return "+id IS NOT NULL" + " AND NOT withheld" * self._hides_withheld

    @property
    def file_states(self) -> FileStates:
        return FileStates(self.db)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Opens a write transaction at once, so that what is read in it stays true until its end."""
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def close(self) -> None:
        self.db.close()

    def go_private(self) -> None:
        """Goes on with a copy in memory, whose changes no other process sees."""
        shared = self.db
        self._set_connection(database.copy_to_memory(shared))
        shared.close()

    def reset(self, in_memory: bool = False) -> None:
        self.db.close()
        if not in_memory:
            database.delete(database.cache_file(self._root))
        self._set_connection(database.connect_in_memory() if in_memory else database.connect(self._root))

    def entries(self) -> list[NoteEntry]:
        return self._select("1")

    def entry_at_file(self, file: Path) -> NoteEntry | None:
        return next(iter(self._select("folder = ? AND name = ?", str(file.parent), file.name)), None)

    def places_in_file(self, file: Path) -> list[NoteEntry]:
        """Returns an entry for each place of the note in this file, in order."""
        return self._select_places("folder = ? AND name = ? ORDER BY place", str(file.parent), file.name)

    def entries_depending_on(self, paths: Collection[RepoPath]) -> list[NoteEntry]:
        among = "SELECT number FROM depends WHERE path IN (SELECT value FROM json_each(?))"
        return self._select_places(f"number IN ({among})", json.dumps(list(paths)))

    def entries_by_name(self, name: str) -> list[NoteEntry]:
        return self._select("name IN (?, ?)", name, f"{name}.md")

    def entries_by_id_prefix(self, prefix: str) -> list[NoteEntry]:
        """Returns the notes with exactly this id if there are any, else those whose id starts with it."""
        found = self._select("id >= ? AND id < ?", prefix, prefix + "\U0010ffff")
        return [entry for entry in found if entry.note.id == prefix] or found

    def entries_by_ids(self, ids: Sequence[str]) -> list[NoteEntry]:
        return self._select("id IN (SELECT value FROM json_each(?))", json.dumps(ids))

    def entries_sharing_ids(self) -> list[NoteEntry]:
        return self._select("id IN (SELECT id FROM notes WHERE id > '' GROUP BY id HAVING count(*) > 1)")

    def entries_by_number(self, number: int) -> list[NoteEntry]:
        return self._select_places("number = ?", number)

    def entries_at_paths(self, paths: Collection[RepoPath]) -> list[NoteEntry]:
        """Returns the notes that name one of the paths or were last placed there."""
        among = "IN (SELECT value FROM json_each(?1))"
        return self._select_places(f"(path {among} OR stored_path {among})", json.dumps(list(paths)))

    def entries_matching(self, wanted: PathFilter) -> list[NoteEntry]:
        """Returns the notes whose stored path or last placement passes the filter."""
        query, values = wanted.sql("path", "stored_path")
        return self._select_places("1") if wanted.matches_all else self._select_places(f"number IN ({query})", *values)

    def binding_entries_at(self, paths: Collection[RepoPath]) -> list[NoteEntry]:
        return self._select_places("is_binding AND path IN (SELECT value FROM json_each(?))", json.dumps(list(paths)))

    def pending_entries_at(self, stored_path: RepoPath) -> list[NoteEntry]:
        """Returns the pending notes that name this path, withheld claims included."""
        query = f"{_SELECT_ENTRY} WHERE number IN (SELECT number FROM pending WHERE stored_path = ?)"
        return list(map(_parse_entry, self.db.execute(query, [stored_path])))

    def changed_or_moved_entries(self) -> list[NoteEntry]:
        """Returns the open instructions and warnings that are not fresh, or not at the path that they name."""
        return self._select_places("is_changed_or_moved")

    def entries_with_rules(self) -> list[NoteEntry]:
        """Returns each place of the open notes that have rules."""
        return self._select_places("has_rules")

    def lost_entries(self) -> list[NoteEntry]:
        searched = "number IN (SELECT number FROM search_deps)"
        return self._select_places(f"{searched} AND json_extract(placed, '$.placement') = 'lost'")

    def claim_entries(self) -> list[NoteEntry]:
        return self._select("kind = 'claim'")

    def rival_entries(self, id: str, named: Sequence[str]) -> list[NoteEntry]:
        """Returns the open claims that the claim with this id names as conflicting, or that name it."""
        numbers = "SELECT number FROM conflicts WHERE id = ?1 UNION SELECT number FROM notes WHERE id IN (SELECT value"
        condition = f"number IN ({numbers} FROM json_each(?2))) AND +kind = 'claim' AND id != ?1 AND is_open"
        return self._select(f"{condition} ORDER BY id", id, json.dumps(named))

    def load_errors(self) -> list[LoadError]:
        rows = self.db.execute("SELECT folder, name, scope, problem_line, problem FROM notes WHERE problem IS NOT NULL")
        found = (LoadError(Path(folder, name.partition("/")[0]), *rest) for folder, name, *rest in rows)
        return sorted(found, key=lambda one: (one.file, one.line))

    def remarks(self) -> list[LoadError]:
        """Returns the slips in note files that are served all the same."""
        rows = self.db.execute(
            f"SELECT folder, name, scope, remarks FROM notes WHERE remarks NOT NULL AND {self.visible_sql}"
        )
        with detect_damage():
            found = [
                LoadError(Path(folder, name), scope, *one)
                for folder, name, scope, text in rows
                for one in json.loads(text)
            ]
        return sorted(found, key=lambda one: (one.file, one.line))

    def note_ids(self) -> list[str]:
        return [id for (id,) in self.db.execute("SELECT DISTINCT id FROM notes WHERE id IS NOT NULL")]

    def noted_paths(self) -> list[RepoPath]:
        return [path for (path,) in self.db.execute("SELECT DISTINCT path FROM notes WHERE path > '' ORDER BY path")]

    def open_titles(self) -> Iterator[tuple[int, str, bool]]:
        """Yields each open note's number, stored title and whether it is a claim, ordered by path."""
        columns = "number, json_extract(note, '$.title'), kind = 'claim'"
        return self.db.execute(f"SELECT {columns} FROM notes WHERE {self.visible_sql} AND is_open ORDER BY path")

    def noted_code(self, entry: NoteEntry) -> NotedCode | None:
        stored = self.db.execute("SELECT max(code) FROM notes WHERE number = ?", [entry.number]).fetchone()[0]
        with detect_damage():
            return NotedCode(*json.loads(stored)) if stored else None

    def notes_to_embed(self, numbers: Collection[int]) -> dict[int, Note]:
        """Returns the notes by number, withheld claims included: those would otherwise never get vectors."""
        query = "SELECT number, note FROM notes WHERE number IN (SELECT value FROM json_each(?)) AND note NOT NULL"
        return {number: note_from_json(note) for number, note in self.db.execute(query, [json.dumps(list(numbers))])}

    def paths_by_symbol_name(self, names: Collection[str], only_binding: bool) -> set[RepoPath]:
        """Returns the files that have a note in a symbol with one of these unqualified names."""
        query = "SELECT path FROM notes WHERE symbol_name IN (SELECT value FROM json_each(?)) AND is_binding >= ?"
        return {path for (path,) in self.db.execute(query, (json.dumps(list(names)), only_binding))}

    def paths_by_symbol(self, symbols: Collection[tuple[str, RepoPath]], only_binding: bool) -> set[RepoPath]:
        """Returns the files, out of pairs of a name and a file, that have a note in a symbol with that name."""
        index = "INDEXED BY by_symbol_name"
        query = f"SELECT 1 FROM notes {index} WHERE symbol_name = ? AND is_binding IN (?, 1) AND path = ?"
        return {path for name, path in symbols if self.db.execute(query, (name, only_binding, path)).fetchone()}

    def numbers_with_term(self, term: str, column: str) -> set[int]:
        """Returns the numbers of the notes that have the term in this column of the full-text index."""
        rows = self.db.execute("SELECT rowid FROM words WHERE words MATCH ?", [f'{column}: "{term}"'])
        return {number for (number,) in rows}

    def sought_texts(self) -> list[tuple[int, str]]:
        """Returns the number of each note whose line is gone, with the text that was searched for."""
        return self.db.execute("SELECT number, sought FROM search_deps WHERE sought != ''").fetchall()

    def stored_stat_key(self, folder: NoteFolder, file: str) -> str | None:
        found = self.db.execute("SELECT stat_key FROM notes WHERE folder = ? AND name = ?", (str(folder.folder), file))
        return next((key for (key,) in found), None)

    def names_without_stat_key(self, folder: NoteFolder) -> list[str]:
        """Returns the names of symlinks, and of files that were too new to have a stat key."""
        query = "SELECT name FROM notes INDEXED BY without_stat_key WHERE folder = ? AND stat_key IS NULL"
        return [name for (name,) in self.db.execute(query, [str(folder.folder)])]

    def highest_number(self) -> int:
        """Returns the highest row number. A note that is added or rewritten later gets a higher one."""
        return int(self.db.execute("SELECT ifnull(max(number), 0) FROM notes").fetchone()[0])

    def has_notes(self) -> bool:
        return self.db.execute("SELECT 1 FROM notes WHERE id > ''").fetchone() is not None

    def has_rules(self) -> bool:
        return self.db.execute("SELECT 1 FROM notes WHERE has_rules").fetchone() is not None

    def has_file_for(self, id: str) -> bool:
        query = "SELECT 1 FROM notes WHERE id = ? AND lower(name) LIKE '%.md'"
        return self.db.execute(query, [id]).fetchone() is not None

    def count_notes(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM vectors").fetchone()[0])

    def count_places(self) -> int:
        return int(self.db.execute("SELECT count(stored_path) FROM notes").fetchone()[0])

    def count_open(self) -> int:
        return int(self.db.execute(f"SELECT count(*) FROM notes WHERE {self.visible_sql} AND is_open").fetchone()[0])

    def count_under(self, folder: RepoPath) -> int:
        bounds = ("", "\U0010ffff") if folder == ROOT else (f"{folder}/", f"{folder}0")
        inside = "path > ? AND path < ? AND path != '.' OR path = ? AND json_extract(placed, '$.match') NOT NULL"
        query = f"SELECT count(DISTINCT number - place) FROM notes WHERE {self._visible_places_sql} AND ({inside})"
        return int(self.db.execute(query, (*bounds, folder)).fetchone()[0])

    def count_withheld(self) -> int:
        query = "SELECT count(*) FROM notes WHERE withheld AND NOT place"
        return int(self.db.execute(query).fetchone()[0]) if self._hides_withheld else 0

    def store_placements(self, results: Iterable[PlacementResult], revision: int) -> None:
        """Stores the results. `revision` is that of `file_states` before they were computed. Needs a transaction."""
        for entry, placed, history_key, deps, sought, code in results:
            is_fresh = placed.placement == "path" or placed.freshness == "fresh"
            is_unchanged = is_fresh and placed.path == entry.stored_path
            stored = placed_to_json(placed)
            named = "SELECT path, json_extract(placed, '$.symbol') FROM notes WHERE number = ? AND placed NOT NULL"
            was_at = self.db.execute(named, [entry.number]).fetchone()
            symbol_name = placed.symbol and placed.symbol.rpartition(".")[2]
            columns = (stored, placed.path, symbol_name, history_key, code and json.dumps(code), deps, is_unchanged)
            # A note that another process has rewritten meanwhile has another number.
            if self.db.execute(
                "UPDATE notes SET placed = ?, path = ?, symbol_name = ?, history_key = ?, code = ?, deps = ?,"
                " is_changed_or_moved = is_binding AND NOT ? WHERE number = ?",
                (*columns, entry.number),
            ).rowcount:
                self.db.execute("DELETE FROM pending WHERE number = ?", [entry.number])
                self.db.execute("DELETE FROM search_deps WHERE number = ?", [entry.number])
                if deps:
                    self.db.execute("INSERT INTO search_deps VALUES (?, ?, ?)", (entry.number, revision, sought))
                self.db.execute("DELETE FROM depends WHERE number = ?", [entry.number])
                depends = [(path, entry.number) for path in placed.depends_on]
                self.db.executemany("INSERT INTO depends VALUES (?, ?)", depends)
                if was_at != (placed.path, placed.symbol):
                    self._index_places(entry, placed)
        self.db.execute("UPDATE meta SET value = value + 1 WHERE name = 'placements_revision'")

    def drop_other_folders(self, folders: Collection[str]) -> None:
        folder = ""
        while folder := self.db.execute("SELECT min(folder) FROM notes WHERE folder > ?", [folder]).fetchone()[0]:
            if folder not in folders:
                with self.db:
                    self.db.execute("DELETE FROM notes WHERE folder = ?", [folder])

    def _index_places(self, entry: NoteEntry, placed: Placed) -> None:
        """Makes search find a note by where each of its places was last found."""
        from lore_ls.search import tables  # slow to import, and most edits move no note to another symbol or file

        first, now = entry.number - entry.index, [placed]
        if entry.note.also:
            query = "SELECT placed FROM notes WHERE number BETWEEN ? AND ? ORDER BY number"
            with detect_damage():
                rows = self.db.execute(query, (first, first + len(entry.note.also)))
                now = [text and placed_from_json(text) for (text,) in rows]
        pairs = zip((entry.note.place, *entry.note.also), now, strict=True)
        tables.update_places(self.db, first, [word for pair in pairs for word in list_place_words(*pair)])

    def _set_connection(self, db: sqlite3.Connection) -> None:
        self.db = db
        db.create_function("standing_boost", 2, self._call_standing_boost)

    def _call_standing_boost(self, note: str, scope: Scope) -> float:
        return self.standing_boost(note, scope)

    @property
    def _visible_places_sql(self) -> str:
        return "(place OR +id IS NOT NULL)" + " AND NOT withheld" * self._hides_withheld

    def _select_places(self, condition: str, *values: object) -> list[NoteEntry]:
        """Selects an entry for each matching place, where `_select` gives one for each note."""
        rows = self.db.execute(f"{_SELECT_ENTRY} WHERE {self._visible_places_sql} AND {condition}", values)
        return list(map(_parse_entry, rows))

    def _select(self, condition: str, *values: object) -> list[NoteEntry]:
        rows = self.db.execute(f"{_SELECT_ENTRY} WHERE {self.visible_sql} AND {condition}", values)
        return list(map(_parse_entry, rows))


# An editor reads the notes of its file again at each keystroke.
@lru_cache(_CACHED_ENTRIES)
def _parse_entry(row: tuple[Any, ...]) -> NoteEntry:
    number, folder, name, scope, base, content_hash, note, placed, index = row
    with detect_damage():
        file, placed = _path(folder) / name, placed and placed_from_json(placed)
        return NoteEntry(file, scope, base, content_hash, note_from_json(note), placed, number, index)
