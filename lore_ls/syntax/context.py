"""Runs a language's `context.scm`, which says what code depends on besides its own tokens.

| Capture | Meaning |
|---|---|
| `@constant`, `@value` | The name of a constant, if it is also a symbol, and the nodes of its value. |
| `@constant.bare` | The same for a name that needs no owner before it, and need not be a symbol. |
| `(#set! prefix NAME)` | What stands before a bare constant's name where it is read: `var` in `var.region`. |
| `@counted` | The declaration of a constant whose value follows from its position, as in an enum. |
| `@unread` | Names that read no constant: a type hint, or the name of an argument. |
| `@include`, `@include.alias` | The path of a file whose constants this one sees, and the name that stands for it. |
| `@field` | A field of a data type. `@code` is a part of one that is left out, such as a getter. |
| `@ordered` | A data type in which the order of the fields counts. |
| `@dead` | Code that never runs, up to a child that is an `@entry`. `@dead.below` is the line that starts such code. |
| `@exit` | A statement after which the rest of its parent does not run, up to an `@entry`. |
| `@entry` | Where code runs again, as at a label or an `#else`. |
| `@hoisted` | A declaration that holds wherever in its block it stands. |
| `@definition`, `@name`, `@signature` | What a later sibling with the same name and signature replaces. |
| `@kept` | An `@exit` or a `@definition` that does not count, such as an overload. |

Notes store hashes of the values and fields, so a change to what those captures hold needs a new letter in
`anchor/context.py`. Finding more constants does not.
"""

from collections import defaultdict
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tree_sitter import Node, QueryCursor

from lore_ls.syntax.outline import MAX_DEPTH
from lore_ls.syntax.source import Source


class Match(NamedTuple):
    node: Node
    captures: dict[str, list[Node]]
    """All that its pattern captured."""
    prefix: str | None


_matches: WeakKeyDictionary[Source, dict[str, list[Match]]] = WeakKeyDictionary()


def has_context(source: Source) -> bool:
    """Whether the file has a tree, and its language a `context.scm`."""
    return bool(source.language and source.tree and source.language.query("context"))


def find_matches(source: Source, capture: str) -> list[Match]:
    """Returns a match for each node with this capture."""
    if source not in _matches:
        _matches[source] = _run_query(source)
    return _matches[source].get(capture, [])


def find_node_ids(source: Source, capture: str) -> set[int]:
    return {match.node.id for match in find_matches(source, capture)}


def _run_query(source: Source) -> dict[str, list[Match]]:
    found: dict[str, list[Match]] = defaultdict(list)
    if source.language and source.tree and (query := source.language.query("context")):
        cursor = QueryCursor(query)
        cursor.set_max_start_depth(MAX_DEPTH)
        prefixes = [query.pattern_settings(pattern).get("prefix") for pattern in range(query.pattern_count)]
        for pattern, captures in cursor.matches(source.tree.root_node):
            for capture, nodes in captures.items():
                found[capture] += (Match(node, captures, prefixes[pattern]) for node in nodes)
    return found
