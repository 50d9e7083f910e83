"""Binds the names in one file to declarations, imports and variables, using its language's `references.scm`.

| Capture | Meaning |
|---|---|
| `@reference` | A use of a name, perhaps dotted. Several in one pattern are joined. |
| `@binding` | A parameter, variable or pattern: each name in it shadows others in the function around it. |
| `@scope` | A function that is not a symbol. `@scope.opaque` is one in which `this` means something unknown. |
| `@self` | The name that a method gives to its receiver. |
| `@unbound` | The name of a symbol that the bare name does not reach, such as a method of an object. |
| `@module` | The name of a symbol whose members its functions reach by their bare names. |
| `@private` | The name of a symbol that no other file can link to. |
| `@package` | The package that the file says it is in. |
| `@import.from`, `.name`, `.alias` | A module as written, a name in it, and what this file calls that. |
| `@import.default`, `.all` | What this file calls the module's default export; an import of every name. |
| `@import.prefix`, `.group` | A path that is shared by the imports inside the group. |
| `@export.local`, `.name` | A name in this file, and what others call it; without that, it is the default export. |
| `@export.from` | With `@import` captures: they re-export a name and do not bind it here. |

The `[references]` table of `language.toml` may give `modules` (a style in `modules.py`), `self_names`, `bare_members`
(whether methods reach their class's members by bare names), `not_binding` (fields and nodes inside a `@binding` that
bind nothing) and further `name_parts`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from operator import attrgetter
from typing import Any

from tree_sitter import Node, Query, QueryCursor, Tree

from lore_ls.syntax.languages import Language
from lore_ls.syntax.outline import MAX_DEPTH, Outline, read_data, read_name, split_name
from lore_ls.syntax.scopes import DEFAULT_EXPORT, Names, Route, Scopes, pick_sole
from lore_ls.syntax.surface import Declaration, Surface

_Captures = dict[str, list[Node]]
_DECLARATION_FIELDS = attrgetter(*Declaration._fields)
_NAME = re.compile(r"[\w$#'?!.-]+")
# `$this` has three nodes: the variable, its sigil and its name. Anything larger is not a name, so its text is not read.
_MAX_NAME_NODES = 3


class Bindings:
    def __init__(self, language: Language, query: Query, tree: Tree, outline: Outline) -> None:
        self._settings: dict[str, Any] = language.description.get("references", {})
        self._table = language.description.get("name_parts", {}) | self._settings.get("name_parts", {})
        self._data = read_data(tree)
        self._chains: list[list[Node]] = []
        self._nodes: _Captures = defaultdict(list)
        statements: dict[str, list[_Captures]] = {"import": [], "export": []}
        cursor = QueryCursor(query)
        cursor.set_max_start_depth(MAX_DEPTH)
        for _, captures in cursor.matches(tree.root_node):
            if "reference" in captures:
                self._chains.append(captures["reference"])
            elif kind := _find_statement_kind(*captures):
                statements[kind].append(captures)
            else:
                for capture, nodes in captures.items():
                    self._nodes[capture] += nodes

        self._outline = outline
        self._unbound = self._name_starts("unbound")
        self._wildcards: list[Route] = []
        self._scopes = Scopes(outline, self._nodes, self._settings)
        self._exports: dict[str, set[Route | None]] = defaultdict(set)
        self._import_uses: list[tuple[Node, Route]] = []
        self._bound: set[int] = set()

        # One name can be all three, as in `const x = require(...)`, so the most informative binding goes first.
        self._bind_imports(statements["import"])
        self._bind_symbols(outline)
        self._bind_variables()
        self._read_exports(statements["export"], outline)

    @cached_property
    def uses(self) -> list[tuple[Node, Route]]:
        """Each use of a name with its route, in file order, leaving out variables and their members."""
        uses = list(self._import_uses)
        seen = self._bound | {node.start_byte for node, _ in uses}
        for parts in sorted((self._split_names(chain) for chain in self._chains), key=len, reverse=True):
            names: Names = ()
            for part in parts:
                names = (*names, _plain_name(part, self._data))
                if (
                    all(names)
                    and part.start_byte not in seen
                    and (route := self._scopes.resolve(names, parts[0].start_byte))
                ):
                    uses.append((part, route))
                if names[-1]:
                    seen.add(part.start_byte)
        return sorted((use for use in uses if use[1].names), key=lambda use: use[0].start_byte)

    def resolve(self, names: Names, at: int) -> Route | None:
        """Resolves `names` at the byte offset `at`. Returns None for a variable or an ambiguous name."""
        return self._scopes.resolve(names, at)

    def build_surface(self) -> Surface:
        packages = {self._read_names([node]) for node in self._nodes["package"]} or {()}
        return Surface(
            self._settings,
            [Declaration(*_DECLARATION_FIELDS(symbol)) for symbol in self._outline.symbols],
            self._scopes.inner,
            packages.pop() if len(packages) == 1 else None,
            self._name_starts("private"),
            self._unbound,
            self._wildcards,
            self._scopes.resolve_top_level(),
            {name: pick_sole(routes) for name, routes in self._exports.items()},
        )

    def _bind_imports(self, statements: list[_Captures]) -> None:
        groups = [(one["import.group"][0], one["import.prefix"]) for one in statements if "import.group" in one]
        groups.sort(key=lambda group: group[0].start_byte)
        for captures in statements:
            if "import.group" in captures:
                continue
            at = max(node.start_byte for nodes in captures.values() for node in nodes)
            prefix = [node for group, path in groups if group.start_byte <= at < group.end_byte for node in path]
            parts = self._split_names(captures.get("import.name", []))
            names = self._read_names([*prefix, *parts])
            if prefix and names[-1] in self._settings.get("self_names", ()):
                names = names[:-1]  # `a::{self}`
            module = read_name(captures["import.from"][0]) if "import.from" in captures else ""
            route = Route("import", (DEFAULT_EXPORT,) if "import.default" in captures else names, module)
            route = replace(route, inside=self._scopes.modules_around(at))
            if "import.all" in captures:
                self._wildcards.append(route)
                continue
            alias = captures.get("import.alias") or captures.get("import.default", [])
            local = read_name(alias[0]) if alias else names[-1] if names else _last_segment(module)
            if "export.from" in captures:
                self._exports[local].add(route)
            else:
                self._scopes.bind(local, at, route)
                self._bound.update(node.start_byte for node in alias or parts[-1:])
            self._import_uses += [(node, route) for node in parts[-1:] + alias]

    def _bind_symbols(self, outline: Outline) -> None:
        for symbol in outline.symbols:
            if symbol.name_byte in self._bound or (symbol.kind == "class" and symbol.name_byte in self._unbound):
                continue
            self._bound.add(symbol.name_byte)
            if symbol.name_byte not in self._unbound:
                self._scopes.declare(symbol)

    def _bind_variables(self) -> None:
        for pattern in self._nodes["binding"]:
            for name in find_bound_leaves(pattern, self._settings):
                if name.start_byte not in self._bound:
                    self._bound.add(name.start_byte)
                    self._scopes.bind(read_name(name, self._data), name.start_byte, None)

    def _read_exports(self, statements: list[_Captures], outline: Outline) -> None:
        declared = {symbol.name_byte: symbol for symbol in outline.symbols} if statements else {}
        for captures in statements:
            local = captures["export.local"][0]
            name = read_name(captures["export.name"][0]) if "export.name" in captures else DEFAULT_EXPORT
            symbol = declared.get(local.start_byte)
            route = Route.to(symbol) if symbol else self._scopes.resolve((read_name(local),), local.start_byte)
            self._exports[name].add(route)

    def _split_names(self, nodes: list[Node]) -> list[Node]:
        return [part for node in nodes for part in split_name(node, self._table)]

    def _read_names(self, nodes: list[Node]) -> Names:
        return tuple(read_name(part, self._data) for part in self._split_names(nodes))

    def _name_starts(self, capture: str) -> set[int]:
        """Returns the byte offset of each captured name, to compare with `Symbol.name_byte`."""
        return {part.start_byte for node in self._nodes[capture] for part in self._split_names([node])[-1:]}


def find_bound_leaves(pattern: Node, settings: dict[str, Any]) -> Iterator[Node]:
    """Yields the leaves of a pattern, leaving out those under what `not_binding` lists."""
    skipped = settings.get("not_binding", ())
    pending = [pattern]
    while pending:
        node = pending.pop()
        if node.type in skipped:
            continue
        if node.named_child_count == 0:
            yield node
        for index, child in enumerate(node.named_children):
            if node.field_name_for_named_child(index) not in skipped:
                pending.append(child)


@cache
def _find_statement_kind(*captures: str) -> str | None:
    return next((kind for kind in ("import", "export") if any(one.startswith(kind) for one in captures)), None)


def _plain_name(node: Node, data: bytes) -> str:
    """Returns the node's text if it is a name, and '' for anything else, such as a call or a string."""
    if node.descendant_count > _MAX_NAME_NODES:
        return ""
    text = data[node.start_byte : node.end_byte].decode(errors="replace")
    return text if _NAME.fullmatch(text) else ""


def _last_segment(module: str) -> str:
    """Returns `cart` for `example.com/shop/cart`, with or without a major version after it."""
    return re.sub(r"/v\d+$", "", module).rpartition("/")[2]
