"""Where a file's references lead, kept in the cache so that reading its notes needs no parse."""

import json
from collections.abc import Callable, Collection, Iterator
from itertools import chain
from typing import NamedTuple

from lore_ls.index.database import checked
from lore_ls.syntax.references import Reference, destinations, references, refers_to
from lore_ls.syntax.scopes import DEFAULT
from lore_ls.syntax.source import Source
from lore_ls.syntax.surface import surface_from_json, surface_json
from lore_ls.text.paths import Paths, RepoPath
from lore_ls.workspace.moment import Moment

Read = Callable[[RepoPath], Source | None]


class Link(NamedTuple):
    """A use of a function or class."""

    line: int
    column: int
    end_column: int
    home: RepoPath
    symbol: str
    first: int
    last: int
    """The lines of its declaration, up to that of its name."""


class Links(NamedTuple):
    found: list[Link]
    open_names: list[str]
    """In a language whose imports name no files, a reference can only be held against a given declaration."""


class _Questioned(Paths):
    """Notes the answers that were given, so that they can be checked again."""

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


def links_of(now: Moment, path: RepoPath) -> Links:
    """For the file on disk."""
    db = now.catalogue.connection
    if stored := db.execute("SELECT links FROM links WHERE path = ?", [path]).fetchone():
        with checked():
            found, open_names, versions, present, endings = json.loads(stored[0])
        paths = now.listing.files
        if (
            all(now.disk.version(read) == version for read, version in versions.items())
            and all((asked in paths) == answer for asked, answer in present.items())
            and all(paths.ending_with(tail) == answer for tail, answer in endings.items())
        ):
            return Links([Link(*one) for one in found], open_names)
    versions, asked = {}, _Questioned(now.listing.files)

    def read(other: RepoPath) -> Source | None:
        versions[other] = now.disk.version(other)
        return with_surface(now, now.disk.source(other))

    source = read(path)
    links = followed(source, references(source), asked, read) if source else Links([], [])
    if source:
        with db:
            row = (path, json.dumps([*links, versions, asked.present, asked.endings]))
            db.execute("REPLACE INTO links VALUES (?, ?)", row)
    return links


def with_surface(now: Moment, source: Source | None) -> Source | None:
    """A file that many import is parsed for the first of them only."""
    if source and source.language and "surface" not in vars(source) and source.path not in now.unsaved:
        db, key = now.catalogue.connection, (source.path, source.blob)
        if stored := db.execute("SELECT surface FROM surfaces WHERE path = ? AND blob = ?", key).fetchone():
            with checked():
                source.surface = surface_from_json(stored[0], source.language.description.get("references", {}))
        elif source.surface:
            with db:
                db.execute("REPLACE INTO surfaces VALUES (?, ?, ?)", (*key, surface_json(source.surface)))
    return source


def followed(source: Source, used: Collection[Reference], paths: Collection[RepoPath], read: Read) -> Links:
    found: list[Link] = []
    open_names = set()
    by_route: dict[object, list[Reference]] = {}
    for reference in used:
        by_route.setdefault(reference.route, []).append(reference)
    for alike in by_route.values():
        homes = destinations(alike[0], source, paths, read)
        if homes is None:
            open_names.add(alike[0].name)
        for home in homes or ():
            found += to_home(source, alike, home, paths, read)
    return Links(found, sorted(open_names))


def to_home(
    source: Source, used: Collection[Reference], home: Source, paths: Collection[RepoPath], read: Read
) -> Iterator[Link]:
    """Those of the references that certainly mean something that `home` declares."""
    if home.surface is None:
        return
    names = dict.fromkeys(reference.name for reference in used)
    declared = home.surface.declarations if DEFAULT in names else chain(*map(home.surface.named, names))
    for symbol in declared:
        meant: dict[object, bool] = {}
        for one in (reference for reference in used if reference.name in (symbol.name, DEFAULT)):
            if one.route not in meant:
                meant[one.route] = refers_to(one, source, symbol, home, paths, read)
            if meant[one.route]:
                yield Link(one.line, one.column, one.end_column, home.path, symbol.qualified, symbol.start, symbol.line)
