"""What a reference can find out about a file that it leads to. It holds no tree, so it can be stored."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from lore_ls.syntax.outline import SymbolKind
from lore_ls.syntax.scopes import DEFAULT, Names, Route, reached


class Declaration(NamedTuple):
    """Of a `Symbol`, the fields of the same names."""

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
    """None when the file holds several."""
    private: Collection[int]
    unbound: Collection[int]
    """Like `private`, by `name_byte`."""
    wildcards: Sequence[Route]
    top: Mapping[str, Route | None]
    """What each name means at the top of the file. None for a variable, or in doubt."""
    exports: Mapping[str, Route | None]

    def exactly(self, qualified: str) -> Sequence[Declaration]:
        return [one for one in self._by_ending.get(qualified.rpartition(".")[2], ()) if one.qualified == qualified]

    def named(self, name: str) -> Sequence[Declaration]:
        return [one for one in self._by_ending.get(name.rpartition(".")[2], ()) if one.name == name]

    def exported(self, names: Names) -> Route | None:
        """What another file gets when it asks this one for `names`."""
        if names[0] == DEFAULT and DEFAULT not in self.exports and self.settings.get("modules") == "relative":
            names = names[1:]  # A module that exports no one thing is the object that holds its exports.
        if not names:
            return None
        if names[0] in self.exports:
            route = self.exports[names[0]]
            return route and route.then(names[1:])
        return reached(self.top[names[0]], names[1:], self.inner) if names[0] in self.top else Route("free", names)

    @cached_property
    def _by_ending(self) -> dict[str, list[Declaration]]:
        table = defaultdict(list)
        for declaration in self.declarations:
            table[declaration.qualified.rpartition(".")[2]].append(declaration)
        return table


def surface_json(one: Surface) -> str:
    sets = [sorted(one.inner), sorted(one.private), sorted(one.unbound)]
    return json.dumps([one.declarations, *sets, one.package, one.wildcards, one.top, one.exports], default=vars)


def surface_from_json(text: str, settings: Mapping[str, Any]) -> Surface:
    declarations, inner, private, unbound, package, wildcards, top, exports = json.loads(text)
    top, exports = ({name: route and _route(**route) for name, route in some.items()} for some in (top, exports))
    return Surface(
        settings,
        [Declaration(*one) for one in declarations],
        set(inner),
        None if package is None else tuple(package),
        set(private),
        set(unbound),
        [_route(**route) for route in wildcards],
        top,
        exports,
    )


def _route(origin: Any, names: list[str], module: str, inside: list[str]) -> Route:
    return Route(origin, tuple(names), module, tuple(inside))
