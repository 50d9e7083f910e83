"""Every note file of a repository, parsed, with its last placement."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from lore_ls.anchor.model import Candidate, Placed
from lore_ls.disk.roots import NoteFolder
from lore_ls.frozen import frozen
from lore_ls.index import database
from lore_ls.index.database import checked
from lore_ls.index.file_states import FileStates
from lore_ls.index.path_filter import PathFilter
from lore_ls.notes.model import Note, Scope, note_from_json
from lore_ls.text.paths import ROOT, RepoPath, join

# Notes are stored this many at a time: other processes wait for a batch, and an interrupted run keeps its work.
BATCH = 500

_IS_PENDING = "EXISTS (SELECT 1 FROM pending WHERE pending.number = notes.number)"
_KEPT_ENTRIES = 1000
_ENTRY = f"SELECT number, folder, name, scope, base, digest, note, iif({_IS_PENDING}, NULL, placed) FROM notes"


@frozen
class Entry:
    file: Path
    scope: Scope
    base: RepoPath
    digest: str
    """Of the file's bytes."""
    note: Note
    placed: Placed | None
    """None while it has to be worked out."""
    number: int = 0

    @property
    def home(self) -> RepoPath:
        """The path that the note names."""
        return join(self.base, self.note.place.path)

    @property
    def is_row(self) -> bool:
        """It is a row of another tool's file, and `file` is that file with `#` and the id."""
        return self.file.name.endswith(f".jsonl#{self.note.id}") and self.file.parent.name == "claims"


@frozen
class LoadError:
    file: Path
    scope: Scope
    line: int
    cause: str


class NotedCode(NamedTuple):
    """What an instruction or warning stands on today."""

    blob: str
    fingerprint: str | None
    text: str


class Resolution(NamedTuple):
    """A placement, with what it rests on beside its home's content."""

    entry: Entry
    placed: Placed
    history: str | None
    """Its stat_key, if other history could place the note better."""
    deps: str | None
    """Where else the note was looked for, if it was."""
    sought: str
    """What was looked for in vain, if anything was."""
    code: NotedCode | None


class Catalogue:
    def __init__(self, root: Path, hides_withheld: bool) -> None:
        self._file = database.database_file(root)
        self._use(database.connect(self._file))
        self._hides_withheld = hides_withheld
        """Whether to leave out the claims that are withheld from agents."""
        self.standing: Callable[[str, Scope], float] = lambda note, scope: 1
        """What SQL's function of this name calls. Defining it anew would have every statement prepared again."""

    @property
    def visible(self) -> str:
        """SQL for the rows that the reader may get."""
        return "+id IS NOT NULL" + " AND NOT withheld" * self._hides_withheld

    @property
    def connection(self) -> sqlite3.Connection:
        return self._db

    @property
    def file_states(self) -> FileStates:
        return FileStates(self._db)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """What is read in it stays true until its end."""
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def close(self) -> None:
        self._db.close()

    def reset(self, in_memory: bool = False) -> None:
        self._db.close()
        if not in_memory:
            database.delete(self._file)
        self._use(database.in_memory() if in_memory else database.connect(self._file))

    def state_of_rows(self, folder: NoteFolder, file: str) -> str | None:
        found = self._db.execute("SELECT stat_key FROM notes WHERE folder = ? AND name = ?", (str(folder.folder), file))
        return next((state for (state,) in found), None)

    def has_file_for(self, id: str) -> bool:
        query = "SELECT 1 FROM notes WHERE id = ? AND lower(name) LIKE '%.md'"
        return self._db.execute(query, [id]).fetchone() is not None

    def rivals(self, id: str, named: Sequence[str]) -> list[Entry]:
        """The open claims that the claim with this id names as conflicting, or that name it."""
        numbers = "SELECT number FROM conflicts WHERE id = ?1 UNION SELECT number FROM notes WHERE id IN (SELECT value"
        condition = f"number IN ({numbers} FROM json_each(?2))) AND +kind = 'claim' AND id != ?1 AND is_open"
        return self._select(f"{condition} ORDER BY id", id, json.dumps(named))

    def keep_only(self, folders: Collection[str]) -> None:
        folder = ""
        while folder := self._db.execute("SELECT min(folder) FROM notes WHERE folder > ?", [folder]).fetchone()[0]:
            if folder not in folders:
                with self._db:
                    self._db.execute("DELETE FROM notes WHERE folder = ?", [folder])

    def unkeyed(self, folder: NoteFolder) -> list[str]:
        """The names of symlinks, and of files that were too new to have a stat_key."""
        query = "SELECT name FROM notes INDEXED BY unkeyed WHERE folder = ? AND stat_key IS NULL"
        return [name for (name,) in self._db.execute(query, [str(folder.folder)])]

    def entries(self) -> list[Entry]:
        return self._select("1")

    def open_titles(self) -> Iterator[tuple[int, str, bool]]:
        """Each open note's number and stored title, and whether it is a claim, in the order of their paths."""
        columns = "number, json_extract(note, '$.title'), kind = 'claim'"
        return self._db.execute(f"SELECT {columns} FROM notes WHERE {self.visible} AND is_open ORDER BY path")

    def paths(self) -> list[RepoPath]:
        """Where notes are."""
        return [path for (path,) in self._db.execute("SELECT DISTINCT path FROM notes WHERE path > '' ORDER BY path")]

    def count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM vectors").fetchone()[0])

    def at_file(self, file: Path) -> Entry | None:
        return next(iter(self._select("folder = ? AND name = ?", str(file.parent), file.name)), None)

    def with_name(self, name: str) -> list[Entry]:
        return self._select("name IN (?, ?)", name, f"{name}.md")

    def with_id(self, prefix: str) -> list[Entry]:
        found = self._select("id >= ? AND id < ?", prefix, prefix + "\U0010ffff")
        return [entry for entry in found if entry.note.id == prefix] or found

    def ids(self) -> list[str]:
        return [id for (id,) in self._db.execute("SELECT DISTINCT id FROM notes WHERE id IS NOT NULL")]

    def with_ids(self, ids: Sequence[str]) -> list[Entry]:
        return self._select("id IN (SELECT value FROM json_each(?))", json.dumps(ids))

    def at_paths(self, paths: Collection[RepoPath]) -> list[Entry]:
        """The notes that name one of the paths or were last placed there."""
        among = "IN (SELECT value FROM json_each(?1))"
        return self._select(f"(path {among} OR home {among})", json.dumps(list(paths)))

    def matching(self, wanted: PathFilter) -> list[Entry]:
        """Returns the notes whose stored path or last placement passes the filter."""
        query, values = wanted.sql("path", "home")
        return self.entries() if wanted.matches_all else self._select(f"number IN ({query})", *values)

    def declaring(self, names: Collection[str], only_binding: bool) -> set[RepoPath]:
        """The files with notes in a symbol that has one of the names."""
        query = "SELECT path FROM notes WHERE leaf IN (SELECT value FROM json_each(?)) AND is_binding >= ?"
        return {path for (path,) in self._db.execute(query, (json.dumps(list(names)), only_binding))}

    def declaring_in(self, symbols: Collection[tuple[str, RepoPath]], only_binding: bool) -> set[RepoPath]:
        """The same, for names that are each in a given file."""
        query = "SELECT 1 FROM notes INDEXED BY by_leaf WHERE leaf = ? AND is_binding IN (?, 1) AND path = ?"
        return {path for name, path in symbols if self._db.execute(query, (name, only_binding, path)).fetchone()}

    def lost(self) -> list[Entry]:
        return self._select(
            "number IN (SELECT number FROM search_deps) AND json_extract(placed, '$.placement') = 'lost'"
        )

    def doubtful(self) -> list[Entry]:
        """The open instructions and warnings that are not fresh, or not at the path that they name."""
        return self._select("is_doubtful")

    def binding_at(self, paths: Collection[RepoPath]) -> list[Entry]:
        return self._select("is_binding AND path IN (SELECT value FROM json_each(?))", json.dumps(list(paths)))

    def code_of(self, entry: Entry) -> NotedCode | None:
        stored = self._db.execute("SELECT max(code) FROM notes WHERE number = ?", [entry.number]).fetchone()[0]
        with checked():
            return NotedCode(*json.loads(stored)) if stored else None

    def pending_at(self, home: RepoPath) -> list[Entry]:
        """Whoever the reader is."""
        rows = self._db.execute(f"{_ENTRY} WHERE number IN (SELECT number FROM pending WHERE home = ?)", [home])
        return list(map(_entry, rows))

    def newest(self) -> int:
        """Every note that is read or rewritten later gets a higher number."""
        return int(self._db.execute("SELECT ifnull(max(number), 0) FROM notes").fetchone()[0])

    def has_notes(self) -> bool:
        return self._db.execute("SELECT 1 FROM notes WHERE id > ''").fetchone() is not None

    def claims(self) -> list[Entry]:
        return self._select("kind = 'claim'")

    def count_under(self, folder: RepoPath) -> int:
        bounds = ("", "\U0010ffff") if folder == ROOT else (f"{folder}/", f"{folder}0")
        query = f"SELECT count(*) FROM notes WHERE {self.visible} AND path > ? AND path < ? AND path != '.'"
        return int(self._db.execute(query, bounds).fetchone()[0])

    def count_hidden(self) -> int:
        query = "SELECT count(*) FROM notes WHERE withheld"
        return int(self._db.execute(query).fetchone()[0]) if self._hides_withheld else 0

    def count_open(self) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM notes WHERE {self.visible} AND is_open").fetchone()[0])

    def numbered(self, number: int) -> list[Entry]:
        return self._select("number = ?", number)

    def notes_to_embed(self, numbers: Collection[int]) -> dict[int, Note]:
        """Returns the notes by number, withheld claims included: those would otherwise never get vectors."""
        query = "SELECT number, note FROM notes WHERE number IN (SELECT value FROM json_each(?)) AND note NOT NULL"
        return {number: note_from_json(note) for number, note in self._db.execute(query, [json.dumps(list(numbers))])}

    def holding(self, term: str, column: str) -> set[int]:
        """The numbers of the notes that have the term in this column of the index."""
        rows = self._db.execute("SELECT rowid FROM words WHERE words MATCH ?", [f'{column}: "{term}"'])
        return {number for (number,) in rows}

    def sought(self) -> list[tuple[int, str]]:
        """The number of each note whose line is gone, and what was looked for."""
        return self._db.execute("SELECT number, sought FROM search_deps WHERE sought != ''").fetchall()

    def problems(self) -> list[LoadError]:
        rows = self._db.execute(
            "SELECT folder, name, scope, problem_line, problem FROM notes WHERE problem IS NOT NULL"
        )
        found = (LoadError(Path(folder, name.partition("/")[0]), *rest) for folder, name, *rest in rows)
        return sorted(found, key=lambda one: (one.file, one.line))

    def store(self, outcomes: Iterable[Resolution], revision: int) -> None:
        """`revision` is the file_states's, from before the search_deps were made. Needs a transaction."""
        from lore_ls.search import tables

        for entry, placed, history, deps, sought, code in outcomes:
            is_in_order = placed.path == entry.home and (placed.placement == "path" or placed.freshness == "fresh")
            stored = json.dumps(vars(placed) | {"shortlist": None}, default=vars)
            leaf = placed.symbol and placed.symbol.rpartition(".")[2]
            # A note that another process has rewritten meanwhile has another number.
            if self._db.execute(
                "UPDATE notes SET placed = ?, path = ?, leaf = ?, history = ?, code = ?,"
                " is_doubtful = is_binding AND NOT ? WHERE number = ?",
                (stored, placed.path, leaf, history, code and json.dumps(code), is_in_order, entry.number),
            ).rowcount:
                self._db.execute("DELETE FROM pending WHERE number = ?", [entry.number])
                self._db.execute("DELETE FROM search_deps WHERE number = ?", [entry.number])
                if deps:
                    self._db.execute(
                        "INSERT INTO search_deps VALUES (?, ?, ?, ?)", (entry.number, revision, sought, deps)
                    )
                tables.update_places(
                    self._db, entry.number, filter(None, (placed.path, placed.symbol, entry.note.place.snippet))
                )
        self._db.execute("UPDATE meta SET value = value + 1 WHERE name = 'placements_revision'")

    def _use(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.create_function("standing", 2, self._standing)

    def _standing(self, note: str, scope: Scope) -> float:
        return self.standing(note, scope)

    def _select(self, condition: str, *values: object) -> list[Entry]:
        return list(map(_entry, self._db.execute(f"{_ENTRY} WHERE {self.visible} AND {condition}", values)))


# An editor reads the notes of its file again at each keystroke.
@lru_cache(_KEPT_ENTRIES)
def _entry(row: tuple[Any, ...]) -> Entry:
    number, folder, name, scope, base, digest, note, placed = row
    with checked():
        return Entry(
            _path(folder) / name, scope, base, digest, note_from_json(note), placed and _placed(placed), number
        )


_path = lru_cache(Path)


def _placed(stored: str) -> Placed:
    fields = json.loads(stored)
    return Placed(**fields | {"candidates": tuple(Candidate(**one) for one in fields["candidates"])})
