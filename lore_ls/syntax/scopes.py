"""Resolves a name at a position in a file, through the enclosing functions and classes.

Blocks are not scopes here: a variable shadows a name in its whole function. That errs towards leaving names unresolved.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from tree_sitter import Node

from lore_ls.syntax.outline import Outline, Symbol, read_name

Names = tuple[str, ...]

DEFAULT_EXPORT = "default"
"""The name that stands for a module's default export."""


@dataclass(frozen=True)
class Route:
    """A partly resolved name: where to look next for its declaration."""

    origin: Literal["file", "import", "free"]
    """What binds the first name: a declaration in the file, an import, or nothing in the file."""
    names: Names
    """The parts of the name, by origin: from the top of the file, from `module`, or as written."""
    module: str = ""
    inside: Names = ()
    """The names of the enclosing scopes, which `names` may be relative to."""

    @staticmethod
    def to(symbol: Symbol) -> "Route":
        return Route("file", tuple(symbol.qualified.split(".")))

    def extend(self, names: Names) -> "Route":
        return Route(self.origin, self.names + names, self.module, self.inside) if names else self


def pick_sole(routes: Collection[Route | None]) -> Route | None:
    return next(iter(routes)) if len(routes) == 1 else None


def extend_route(route: Route | None, rest: Names, inner: Collection[str]) -> Route | None:
    """Appends `rest` to the route. Returns None if that names one of `inner`, the symbols local to a function."""
    is_inner = route and rest and route.origin == "file" and ".".join(route.names + rest) in inner
    return None if route is None or is_inner else route.extend(rest)


@dataclass(eq=False)
class _Scope:
    start: int
    end: int
    symbol: Symbol | None = None
    is_opaque: bool = False
    is_module: bool = False
    receiver: str = ""
    outer: "_Scope | None" = None
    routes: dict[str, set[Route | None]] = field(default_factory=dict)
    """What each name is bound to in this scope. None stands for a variable."""

    @cached_property
    def owner(self) -> Names:
        return _find_owner(self.symbol)


class Scopes:
    def __init__(self, outline: Outline, captured: dict[str, list[Node]], settings: dict[str, Any]) -> None:
        self._outline = outline
        self.inner = {
            symbol.qualified
            for symbol in outline.symbols
            if symbol.parent and symbol.parent.kind == "function" and not _is_out_of_line(symbol)
        }
        self._self_names = settings.get("self_names", ())
        self._bare_members = settings.get("bare_members", False)
        self._file = _Scope(-1, 1 << 62)
        self._scopes = [self._file, *_build_scopes(outline, captured, self._file)]
        self._starts = [scope.start for scope in self._scopes]
        for node in captured["self"]:
            next(self._scopes_at(node.start_byte)).receiver = read_name(node)

    def bind(self, name: str, at: int, route: Route | None) -> None:
        next(self._scopes_at(at)).routes.setdefault(name, set()).add(route)

    def declare(self, symbol: Symbol) -> None:
        if _is_out_of_line(symbol) or (_is_constructor(symbol) and self._bare_members):
            return
        scope = next(scope for scope in self._scopes_at(symbol.name_byte) if not _is_scope_of(scope, symbol))
        reassigned = symbol.kind == "value" and len(self._outline.find_exact(symbol.qualified)) > 1
        scope.routes.setdefault(symbol.name, set()).add(None if reassigned else Route.to(symbol))

    def modules_around(self, at: int) -> Names:
        return tuple(scope.symbol.name for scope in self._scopes_at(at) if scope.symbol and scope.is_module)[::-1]

    def resolve_top_level(self) -> dict[str, Route | None]:
        return {name: pick_sole(routes) for name, routes in self._file.routes.items()}

    def resolve(self, names: Names, at: int) -> Route | None:
        """Resolves `names` at the byte offset `at`. Returns None for a variable or an ambiguous name."""
        head, rest = names[0], names[1:]
        around = list(self._scopes_at(at))
        for scope in around:
            owner = scope.owner
            if owner and (head == scope.receiver or head in self._self_names):
                return Route("file", (*owner, *rest)) if rest else None
            if scope.is_opaque and head in self._self_names:
                return None
            members = scope.symbol and scope.symbol.kind == "class" and not scope.is_module
            if head in scope.routes and (not members or self._bare_members or scope is around[0]):
                return extend_route(pick_sole(scope.routes[head]), rest, self.inner)
            if (
                owner
                and self._bare_members
                and head != owner[-1]
                and self._outline.find_exact(".".join((*owner, head)))
            ):
                return Route("file", owner + names)
        if not self._bare_members:
            return Route("free", names, inside=self.modules_around(at))
        symbol = next((scope.symbol for scope in around if scope.symbol), None)
        return Route("free", names, inside=Route.to(symbol).names if symbol else ())

    def _scopes_at(self, at: int) -> Iterator[_Scope]:
        """Yields the scopes that contain the byte offset, innermost first."""
        scope: _Scope | None = self._scopes[bisect_right(self._starts, at) - 1]
        while scope:
            if at < scope.end:
                yield scope
            scope = scope.outer


def _build_scopes(outline: Outline, captured: dict[str, list[Node]], file: _Scope) -> list[_Scope]:
    """Returns the file's scopes in file order, each linked to its enclosing scope."""
    modules = {node.start_byte for node in captured["module"]}
    found = [
        (symbol.node, _Scope(*symbol.node.byte_range, symbol, is_module=symbol.name_byte in modules))
        for symbol in outline.symbols
        if symbol.kind in ("function", "class")
    ]
    found += [(node, _Scope(*node.byte_range)) for node in captured["scope"]]
    found += [(node, _Scope(*node.byte_range, is_opaque=True)) for node in captured["scope.opaque"]]
    scopes, outer = [], file
    for node, scope in sorted(found, key=lambda pair: (pair[1].start, -pair[1].end)):
        while outer.outer and outer.end < scope.end:
            outer = outer.outer
        # In `name = function () {}`, the function is the symbol and not a second scope.
        named = outer.symbol if outer.symbol and outer.symbol.kind == "function" and not scope.symbol else None
        if named and (node.parent or node).start_byte <= named.name_byte and outer.end - scope.end <= len(";"):
            outer.is_opaque |= scope.is_opaque
            continue
        scope.outer, outer = outer, scope
        scopes.append(scope)
    return scopes


def _is_scope_of(scope: _Scope, symbol: Symbol) -> bool:
    """Whether the scope is the symbol's declaration, which it may share with others."""
    return scope.symbol is not None and scope.symbol.node == symbol.node


def _is_out_of_line(symbol: Symbol) -> bool:
    """Whether the symbol is declared outside its owner, as `Cart::add` is."""
    return symbol.qualified != (f"{symbol.parent.qualified}.{symbol.name}" if symbol.parent else symbol.name)


def _is_constructor(symbol: Symbol) -> bool:
    return symbol.kind == "function" and symbol.parent is not None and symbol.parent.name == symbol.name


def _find_owner(symbol: Symbol | None) -> Names:
    """Returns the qualified name of a method's class or object, and () for any other symbol."""
    if symbol is None or symbol.kind != "function":
        return ()
    is_member = symbol.parent is not None and symbol.parent.kind != "function"
    return Route.to(symbol).names[:-1] if is_member or _is_out_of_line(symbol) else ()
