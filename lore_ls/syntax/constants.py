"""Finds the constant that a name reads, in its file or through a plain import. A doubtful name reads none."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise, zip_longest
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tree_sitter import Node

from lore_ls.syntax.context import Match, find_matches, find_node_ids
from lore_ls.syntax.modules import HOME_STYLES, STYLES, ImportSearch, find_included
from lore_ls.syntax.outline import Symbol, find_last_line, read_name, split_name
from lore_ls.syntax.reads import SIGILS, Read
from lore_ls.syntax.references import MAX_HOPS
from lore_ls.syntax.roles import roles_of
from lore_ls.syntax.scopes import Names, Route
from lore_ls.syntax.source import Source
from lore_ls.syntax.tokens import tokenize
from lore_ls.text.paths import Paths, RepoPath, as_paths, basename, parent

# How many files of a package are read for one name. More finds constants in huge packages, and slows `add` there.
_MAX_HOMES = 200


@dataclass
class _Assignment:
    name: Node
    names: Names
    """How code outside its owner spells it."""
    values: list[Node] = field(default_factory=list)
    counted: Node | None = None
    function: Node | None = None
    """The function to which it is local, if any."""


class Value(NamedTuple):
    """One assignment of a constant."""

    nodes: list[Node]
    position: int
    """How many members of an enum lie between it and `nodes`, the last value that was written out."""
    first: int
    last: int


class Constant(NamedTuple):
    source: Source
    name: str
    at: int
    """The byte offset of its name."""
    values: list[Value]
    """There are several if, say, each platform has its own."""
    is_counted: bool

    def tokenize(self) -> Sequence[str]:
        known, key = _tokens.setdefault(self.source, {}), tuple((one.position, *one.nodes) for one in self.values)
        if key not in known:
            known[key] = self._list_tokens()
        return known[key]

    def _list_tokens(self) -> list[str]:
        assert self.source.language
        roles, found = roles_of(self.source.language), []
        for value in self.values:
            tokens = tokenize(value.nodes, self.source.data, roles)
            if any(node.type in roles.retokenized for node in value.nodes):
                # The text of a macro runs to the end of its line, a comment included.
                tokens = tokens[: next((n for n, pair in enumerate(pairwise(tokens)) if pair == ("/", "/")), None)]
            found += [*tokens, f"+{value.position}"]
        return found


_tables: WeakKeyDictionary[Source, dict[Names, list[_Assignment]]] = WeakKeyDictionary()
# Many notes read the same table of values.
_tokens: WeakKeyDictionary[Source, dict[object, list[str]]] = WeakKeyDictionary()


class ConstantFinder:
    """Looks up constants among some files. It reads as few as it can, since a note depends on each."""

    def __init__(
        self,
        paths: Callable[[], Collection[RepoPath]],
        read: Callable[[RepoPath], Source | None],
        home_names: Collection[str] | None = None,
    ) -> None:
        """Where an import names a package and not a file, `home_names` are the only file names to try."""
        self._list_paths, self._read, self._home_names = paths, read, home_names
        self._alike: dict[str, list[RepoPath]] = {}
        self.homes: set[str] = set()
        """The names of the files in which a search of a package has found a constant."""

    def find(self, source: Source, read: Read, is_wanted: Callable[[str], bool] = bool) -> Constant | None:
        """Returns the constant that is read. Looks in other files only for a name that `is_wanted`."""
        names = read.names[:-1] if read.is_called else read.names
        if not names or not names[0]:
            return None
        if local := [one for one in _get_table(source).get(names[:1], ()) if _is_within(read.at, one.function)]:
            return _make_constant(source, local)
        if aliased := list(self._follow_includes(source, names[0])):
            # A module may call its table anything, so its name is not compared.
            tables = ((target, key) for target in aliased for key in _get_table(target))
            return next((_look_up(one, key) for one, key in tables if names[1:2] == key[-1:] and len(key) <= 2), None)
        route = source.bindings.resolve(names, read.at) if source.bindings else Route("free", names)
        if route is None:
            # The scopes take a name that is assigned twice for a variable.
            found = _look_up(source, names)
            return found if found and (len(found.values) > 1 or found.name.isupper()) else None
        return self._follow(source, route, MAX_HOPS if any(map(is_wanted, (*names, *route.names))) else 0)

    @cached_property
    def _paths(self) -> Paths:
        return as_paths(self._list_paths())

    def _follow(self, source: Source, route: Route, hops: int) -> Constant | None:
        for length in range(len(route.inside), -1, -1) if route.origin != "import" else ():
            if found := _look_up(source, route.names, route.inside[:length]):
                return found
        if route.origin == "file" or not hops:
            return None
        for included in self._follow_includes(source, None) if route.origin == "free" else ():
            if route.names[0] in included.text and (found := self._follow(included, route, 0)):
                return found
        for path, names in self._follow_import(source, route):
            target = source if path == source.path else self._read(path)
            if target is None or not names:
                continue
            if found := _look_up(target, names):
                return found
            onward = target.surface.resolve_export(names) if target.surface else None
            if onward and (path, onward) != (source.path, route) and (found := self._follow(target, onward, hops - 1)):
                return found
        return None

    def _follow_includes(self, source: Source, alias: str | None) -> Iterator[Source]:
        for match in find_matches(source, "include"):
            if alias == next(map(read_name, match.captures.get("include.alias", ())), None):
                path = find_included(read_name(match.node), source.path, self._paths)
                if path and (target := self._read(path)):
                    yield target

    def _follow_import(self, source: Source, route: Route) -> Iterator[tuple[RepoPath, Names]]:
        surface = source.surface
        style = surface.settings.get("modules") if surface else None
        if surface is None or style not in STYLES or style == "include":
            return
        for home in self._find_homes(source, route) if style in HOME_STYLES else [source]:
            if home.surface:
                search = ImportSearch(self._paths, self._read, None, home, home.surface)
                for path, names in STYLES[style](route, source.path, surface, search):
                    if home is not source and _look_up(home, names):
                        self.homes.add(basename(path))
                    yield path, names

    def _find_homes(self, source: Source, route: Route) -> Iterator[Source]:
        """Yields the files that have a constant of the route's name, and may be in its package."""
        extension = posixpath.splitext(source.path)[1]
        if extension not in self._alike:
            named = self._home_names
            paths: Iterable[RepoPath] = (
                self._paths if named is None else (path for name in named for path in self._paths.ending_with(name))
            )
            self._alike[extension] = sorted(path for path in paths if path.endswith(extension) and path != source.path)
        words = {*route.names, basename(route.module)}
        folder = parent(source.path) if route.origin == "free" else None
        near = (
            path
            for path in self._alike[extension]
            if parent(path) == folder or not words.isdisjoint(path.removesuffix(extension).split("/")[-2:])
        )
        name = f"(?:{'|'.join(map(re.escape, route.names[-2:]))})"
        declares = re.compile(rf"(?m)\b{name}\b[^\n=(){{}}]*=|^\s*{name}\s*(?:[,;(/}}]|$)")
        for home in filter(None, map(self._read, islice(near, _MAX_HOMES))):
            # The pattern has no fixed start, so it is slow on a whole file.
            lines = (line for one in route.names[-2:] if one in home.text for line in home.lines if one in line)
            if any(map(declares.search, lines)) and any(key[-1] in route.names for key in _get_table(home)):
                yield home


def list_constants(source: Source, is_wanted: Callable[[str], bool]) -> list[Constant]:
    """Returns the file's constants with some names, which costs far less than resolving a name."""
    return [_make_constant(source, found) for names, found in _get_table(source).items() if is_wanted(names[-1])]


def _look_up(source: Source, names: Names, inside: Names = ()) -> Constant | None:
    """Returns the constant that the names start with, since `LIMITS.daily` reads `LIMITS`."""
    table = _get_table(source)
    for length in range(len(names), 0, -1):
        if found := [one for one in table.get(inside + names[:length], ()) if one.function is None]:
            return _make_constant(source, found)
    return None


def _make_constant(source: Source, assignments: list[_Assignment]) -> Constant:
    first = assignments[0]
    values = [_read_value(source, one) for one in assignments]
    return Constant(source, first.names[-1], first.name.start_byte, values, first.counted is not None)


def _read_value(source: Source, assignment: _Assignment) -> Value:
    # Of `x as const` and its `x`, only the inner is the value.
    nodes = sorted(set(assignment.values), key=lambda node: (node.start_byte, -node.end_byte))
    nodes = [node for node, after in zip_longest(nodes, nodes[1:]) if not (after and after.start_byte < node.end_byte)]
    position, first = 0, assignment.name.start_point.row + 1
    last = max([first, *map(find_last_line, nodes)])
    counted = find_node_ids(source, "counted") if assignment.counted else set()
    member = assignment.counted
    while member and (member := member.prev_named_sibling):
        if not member.is_extra:
            position, first = position + 1, member.start_point.row + 1
            nodes = nodes or member.children_by_field_name("value")
            if member.id not in counted:
                break
    return Value(nodes, position, first, last)


def _get_table(source: Source) -> dict[Names, list[_Assignment]]:
    if source not in _tables:
        symbols = {symbol.name_byte: symbol for symbol in source.outline.symbols}
        found: dict[tuple[int, Names], _Assignment] = {}
        for capture in ("constant", "constant.bare"):
            for match in find_matches(source, capture):
                for new in _make_assignments(source, match, symbols, capture == "constant.bare"):
                    one = found.setdefault((new.name.start_byte, new.names), new)
                    one.values += match.captures.get("value", ())
                    one.counted = next(iter(match.captures.get("counted", ())), one.counted)
        table = _tables[source] = defaultdict(list)
        for key in sorted(found):
            table[key[1]].append(found[key])
    return _tables[source]


def _make_assignments(source: Source, match: Match, symbols: dict[int, Symbol], is_bare: bool) -> Iterator[_Assignment]:
    """Yields the assignment once for each way to spell its name."""
    assert source.language
    name = (split_name(match.node, source.language.description.get("name_parts", {})) or [match.node])[-1]
    symbol = symbols.get(name.start_byte)
    if symbol and symbol.kind in ("function", "class"):
        return
    if symbol and (not is_bare or symbol.parent):
        yield _Assignment(name, tuple(symbol.qualified.split(".")))
    if is_bare:
        around = None if symbol else source.outline.symbol_at(name.start_point.row + 1)
        names = (*filter(None, [match.prefix]), read_name(name).lstrip(SIGILS))
        yield _Assignment(name, names, function=around.node if around and around.kind == "function" else None)


def _is_within(byte: int, node: Node | None) -> bool:
    return node is not None and node.start_byte <= byte < node.end_byte
