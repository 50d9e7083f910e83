"""Finds a file's references to functions and classes, and resolves them. An ambiguous reference resolves to nothing."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from lore_ls.syntax.modules import PATH_STYLES, STYLES, ImportSearch, Repository
from lore_ls.syntax.scopes import DEFAULT_EXPORT, Route
from lore_ls.syntax.source import Source
from lore_ls.syntax.surface import Declaration, Surface
from lore_ls.text.paths import RepoPath, as_paths

# How many re-exports are followed. More finds names behind longer chains, and reads more files.
MAX_HOPS = 5


@dataclass(frozen=True)
class Reference:
    name: str
    """The declared name, whatever alias an import gives it, or `default` for a module's default export."""
    line: int
    column: int
    end_column: int
    route: Route


def find_references(source: Source, names: Collection[str] | None = None) -> list[Reference]:
    """Returns the calls, constructions, uses of types and imports that may be resolvable, in file order.

    With `names`, only those that have one of them.
    """
    found = []
    for node, route in source.bindings.uses if source.bindings else ():
        if names is None or route.names[-1] in names:
            row, start = node.start_point
            column, end = (source.find_column(row, byte) for byte in (start, node.end_point.column))
            found.append(Reference(route.names[-1], row + 1, column, end, route))
    return found


def list_used_names(source: Source) -> set[str]:
    """Returns the name of each reference that `find_references` finds."""
    return {route.names[-1] for _, route in source.bindings.uses} if source.bindings else set()


def refers_to(
    reference: Reference,
    source: Source,
    symbol: Declaration,
    home: Source,
    files: Collection[RepoPath],
    read: Callable[[RepoPath], Source | None] | None = None,
) -> bool:
    """Whether the reference in `source` certainly means `symbol`, which `home` declares.

    `files` lists the repository and `read` loads one of them. With `read`, a name is also followed through re-exports,
    and through imports that start with a name from a manifest such as `go.mod`.
    """
    is_named = reference.name in (symbol.name.rpartition(".")[2], DEFAULT_EXPORT)
    if not is_named or symbol.kind not in ("function", "class"):
        return False
    if not (source.language and home.language and source.language.lineage[0] is home.language.lineage[0]):
        return False
    if home.surface is None or not _is_unique(symbol, home.surface):
        return False
    loaded = {source.path: source, home.path: home}
    search = ImportSearch(
        as_paths(files), lambda path: loaded.get(path) or (read(path) if read else None), symbol, home, home.surface
    )
    return _reaches(reference.route, source, search, MAX_HOPS)


def find_target_files(
    reference: Reference, source: Source, files: Collection[RepoPath], read: Callable[[RepoPath], Source | None]
) -> list[Source] | None:
    """Returns the only files that can declare the reference's target, or None in a language where any file can."""
    if source.surface is None or source.surface.settings.get("modules", "") not in PATH_STYLES:
        return None
    visited = _follow_route(reference.route, source, Repository(as_paths(files), read), MAX_HOPS)
    return list({one.path: one for one in visited}.values())


def _follow_route(route: Route, source: Source, repository: Repository, hops: int) -> Iterator[Source]:
    yield source
    if source.surface and hops and (style := PATH_STYLES.get(source.surface.settings.get("modules", ""))):
        for path, names in style(route, source.path, source.surface, repository):
            target = source if path == source.path else repository.read(path)
            onward = target.surface.resolve_export(names) if target and target.surface else None
            if target and onward and (path, onward) != (source.path, route):
                yield from _follow_route(onward, target, repository, hops - 1)


def _is_unique(symbol: Declaration, surface: Surface) -> bool:
    """Whether the symbol is the only one of its name: not an overload, nor a block that extends a class."""
    rivals = [
        other
        for other in surface.find_exact(symbol.qualified)
        if other.kind != "value"
        and other.prototype == symbol.prototype
        and not (other.kind == "class" and other.name_byte in surface.unbound)
    ]
    return [other.name_byte for other in rivals] == [symbol.name_byte]


def _reaches(route: Route, source: Source, search: ImportSearch, hops: int) -> bool:
    """Whether the route leads from `source` to the searched declaration, through at most `hops` files."""
    if source.surface is None:
        return False
    at_home = source.path == search.home.path
    if route.origin == "file":
        declared = source.surface.find_exact(".".join(route.names))
        if at_home and declared:
            return _ends_at(route, search.symbol)
        if not all(symbol.prototype for symbol in declared):
            return False
    style = STYLES.get(source.surface.settings.get("modules", ""))
    for path, names in style(route, source.path, source.surface, search) if style and hops else ():
        target = search.read(path)
        onward = target.surface.resolve_export(names) if target and target.surface else None
        if target is None or onward is None:
            continue
        # A method may be declared in a file that says nothing else of its class.
        if path == search.home.path and onward.origin == "free" and len(names) > 1 and _ends_at(onward, search.symbol):
            return True
        if (path, onward) != (source.path, route) and _reaches(onward, target, search, hops - 1):
            return True
    return False


def _ends_at(route: Route, symbol: Declaration | None) -> bool:
    return symbol is not None and route.names == tuple(symbol.qualified.split("."))
