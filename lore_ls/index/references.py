"""Follows a file's references to their declarations, and caches the result so that reading its notes needs no parse."""

import json
from collections.abc import Callable, Collection, Iterator
from itertools import chain
from typing import NamedTuple

from lore_ls.index.database import detect_damage
from lore_ls.index.snapshot import Snapshot
from lore_ls.syntax.references import Reference, find_references, find_target_files, list_used_names, refers_to
from lore_ls.syntax.scopes import DEFAULT_EXPORT
from lore_ls.syntax.source import Source
from lore_ls.syntax.surface import surface_from_json, surface_to_json
from lore_ls.text.paths import Paths, RepoPath

_ReadSource = Callable[[RepoPath], Source | None]


class Use(NamedTuple):
    """A use of a function or class."""

    line: int
    column: int
    end_column: int
    declared_in: RepoPath
    symbol: str
    first: int
    last: int
    """The first and last line of its declaration, up to the line with its name."""


class Uses(NamedTuple):
    found: list[Use]
    unbound_names: list[str]
    """The names in a language whose imports name no files. Each can only be tested against a given declaration."""


class _RecordingPaths(Paths):
    """Records each lookup with its answer, so that a cached result can be validated later."""

    def __init__(self, paths: Paths) -> None:
        self.__dict__.update(vars(paths))
        self.present: dict[object, bool] = {}
        self.endings: dict[str, list[RepoPath]] = {}

    def __contains__(self, path: object) -> bool:
        if path not in self.present:
            self.present[path] = super().__contains__(path)
        return self.present[path]

    def ending_with(self, tail: str) -> list[RepoPath]:
        if tail not in self.endings:
            self.endings[tail] = super().ending_with(tail)
        return self.endings[tail]


def load_uses(snap: Snapshot, path: RepoPath, pick: Callable[[Collection[str]], set[str]] = set) -> Uses:
    """Returns the uses in the file on disk, from the cache while the files and lookups behind them are unchanged.

    `pick` chooses the names that must be followed, since each import leads to more files. Others may come too.
    """
    db = snap.catalogue.db
    if stored := db.execute("SELECT uses FROM uses WHERE path = ?", [path]).fetchone():
        with detect_damage():
            found, unbound_names, skipped, versions, present, endings = json.loads(stored[0])
        paths = snap.listing.files
        if (
            not (skipped and pick(skipped))
            and all(snap.disk.version(read) == version for read, version in versions.items())
            and all((asked in paths) == answer for asked, answer in present.items())
            and all(paths.ending_with(tail) == answer for tail, answer in endings.items())
        ):
            return Uses([Use(*one) for one in found], unbound_names)
    versions, asked = {}, _RecordingPaths(snap.listing.files)

    def read(other: RepoPath) -> Source | None:
        versions[other] = snap.disk.version(other)
        return load_surface(snap, snap.disk.source(other))

    if (source := read(path)) is None:
        return Uses([], [])
    names = list_used_names(source)
    picked = pick(names)
    uses = follow_references(source, find_references(source, picked), asked, read)
    with db:
        row = (path, json.dumps([*uses, sorted(names - picked), versions, asked.present, asked.endings]))
        db.execute("REPLACE INTO uses VALUES (?, ?)", row)
    return uses


def pick_noted_names(snap: Snapshot, names: Collection[str], only_binding: bool) -> set[str]:
    """Returns the names that may mean a symbol with a note in it."""
    query = "SELECT value FROM json_each(?) WHERE value = ?"
    query += " OR EXISTS (SELECT 1 FROM notes WHERE symbol_name = value AND is_binding >= ?)"
    rows = snap.catalogue.db.execute(query, (json.dumps(list(names)), DEFAULT_EXPORT, only_binding))
    return {name for (name,) in rows}


def load_surface(snap: Snapshot, source: Source | None) -> Source | None:
    """Gives the source its cached declarations, so that a file that many import is parsed only once."""
    if source and source.language and "surface" not in vars(source) and source.path not in snap.unsaved:
        db, key = snap.catalogue.db, (source.path, source.blob)
        if stored := db.execute("SELECT surface FROM surfaces WHERE path = ? AND blob = ?", key).fetchone():
            with detect_damage():
                source.surface = surface_from_json(stored[0], source.language.description.get("references", {}))
        elif source.surface:
            with db:
                db.execute("REPLACE INTO surfaces VALUES (?, ?, ?)", (*key, surface_to_json(source.surface)))
    return source


def follow_references(
    source: Source, used: Collection[Reference], paths: Collection[RepoPath], read: _ReadSource
) -> Uses:
    found: list[Use] = []
    unbound_names = set()
    by_route: dict[object, list[Reference]] = {}
    for reference in used:
        by_route.setdefault(reference.route, []).append(reference)
    for alike in by_route.values():
        targets = find_target_files(alike[0], source, paths, read)
        if targets is None:
            unbound_names.add(alike[0].name)
        for target in targets or ():
            found += find_uses(source, alike, target, paths, read)
    return Uses(found, sorted(unbound_names))


def find_uses(
    source: Source, used: Collection[Reference], target: Source, paths: Collection[RepoPath], read: _ReadSource
) -> Iterator[Use]:
    """Yields the references that certainly mean something that `target` declares."""
    if (surface := target.surface) is None:
        return
    names: dict[str, list[Reference]] = {}
    for reference in used:
        names.setdefault(reference.name, []).append(reference)
    declared = surface.declarations if DEFAULT_EXPORT in names else chain(*map(surface.find_by_name, names))
    for symbol in declared:
        meant: dict[object, bool] = {}
        for one in chain(*(names.get(name, ()) for name in dict.fromkeys((symbol.name, DEFAULT_EXPORT)))):
            if one.route not in meant:
                meant[one.route] = refers_to(one, source, symbol, target, paths, read)
            if meant[one.route]:
                span = one.line, one.column, one.end_column
                yield Use(*span, target.path, symbol.qualified, symbol.start, symbol.line)
