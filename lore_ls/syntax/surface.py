"""A file's declarations and exports: what resolving a reference to it needs. With no tree, it can be stored."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from lore_ls.syntax.outline import SymbolKind
from lore_ls.syntax.scopes import DEFAULT_EXPORT, Names, Route, extend_route


class Declaration(NamedTuple):
    """The fields of a `Symbol` that can be serialised."""

    name: str
    qualified: str
    kind: SymbolKind
    line: int
    start: int
    name_byte: int
    prototype: bool


@dataclass(frozen=True)
class Surface:
    settings: Mapping[str, Any]
    """The `[references]` table of its language."""
    declarations: Sequence[Declaration]
    inner: Collection[str]
    """The qualified names of what is declared inside a function."""
    package: Names | None
    """The package that the file declares, or None if it declares several."""
    private: Collection[int]
    unbound: Collection[int]
    """The symbols that a bare name does not reach. Like `private`, it holds the `name_byte` of each."""
    wildcards: Sequence[Route]
    top: Mapping[str, Route | None]
    """What each name is bound to at file level. None stands for a variable or an ambiguous name."""
    exports: Mapping[str, Route | None]

    def find_exact(self, qualified: str) -> Sequence[Declaration]:
        return [one for one in self._by_ending.get(qualified.rpartition(".")[2], ()) if one.qualified == qualified]

    def find_by_name(self, name: str) -> Sequence[Declaration]:
        return [one for one in self._by_ending.get(name.rpartition(".")[2], ()) if one.name == name]

    def resolve_export(self, names: Names) -> Route | None:
        """Returns the route that another file follows when it imports `names` from this one."""
        if (
            names[0] == DEFAULT_EXPORT
            and DEFAULT_EXPORT not in self.exports
            and self.settings.get("modules") == "relative"
        ):
            names = names[1:]  # Without a default export, a default import is the object of all exports.
        if not names:
            return None
        if names[0] in self.exports:
            route = self.exports[names[0]]
            return route and route.extend(names[1:])
        return extend_route(self.top[names[0]], names[1:], self.inner) if names[0] in self.top else Route("free", names)

    @cached_property
    def _by_ending(self) -> dict[str, list[Declaration]]:
        table = defaultdict(list)
        for declaration in self.declarations:
            table[declaration.qualified.rpartition(".")[2]].append(declaration)
        return table


def surface_to_json(surface: Surface) -> str:
    sets = [sorted(surface.inner), sorted(surface.private), sorted(surface.unbound)]
    return json.dumps(
        [surface.declarations, *sets, surface.package, surface.wildcards, surface.top, surface.exports], default=vars
    )


def surface_from_json(text: str, settings: Mapping[str, Any]) -> Surface:
    declarations, inner, private, unbound, package, wildcards, top, exports = json.loads(text)
    top, exports = ({name: route and _to_route(**route) for name, route in some.items()} for some in (top, exports))
    return Surface(
        settings,
        [Declaration(*one) for one in declarations],
        set(inner),
        None if package is None else tuple(package),
        set(private),
        set(unbound),
        [_to_route(**route) for route in wildcards],
        top,
        exports,
    )


def _to_route(origin: Any, names: list[str], module: str, inside: list[str]) -> Route:
    return Route(origin, tuple(names), module, tuple(inside))
