"""Finds the code that plainly cannot run: it is switched off, follows an exit, or is defined again further down."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from tree_sitter import Node

from lore_ls.syntax.context import find_matches, find_node_ids
from lore_ls.syntax.outline import find_last_line, read_name
from lore_ls.syntax.reads import find_reads
from lore_ls.syntax.roles import roles_of
from lore_ls.syntax.source import Source
from lore_ls.syntax.tokens import tokenize


class DeadCode(NamedTuple):
    first: int
    last: int
    """Its first and last line."""
    cause: Literal["switched off", "exit", "replaced"]
    cause_line: int
    """The line of the condition, of the exit or of the later definition."""


_found: WeakKeyDictionary[Source, list[DeadCode]] = WeakKeyDictionary()


def find_dead_code(source: Source) -> list[DeadCode]:
    """Returns the file's dead code. A line that also holds what makes it dead, like `if (0) {`, is no part of it."""
    if source not in _found:
        entries, hoisted, kept = (find_node_ids(source, capture) for capture in ("entry", "hoisted", "kept"))
        found = [*_find_switched_off(source, entries), *_find_unreached(source, entries, hoisted, kept)]
        found = [one._replace(first=max(one.first, one.cause_line + 1)) for one in found]
        found += _find_replaced(source, hoisted, kept)
        _found[source] = [one for one in found if one.first <= one.last]
    return _found[source]


def _find_switched_off(source: Source, entries: set[int]) -> Iterator[DeadCode]:
    for node, captures, _ in find_matches(source, "dead"):
        # Until its end is typed, it seems to reach to the end of the file.
        if not (node.child_count and node.children[-1].is_missing):
            start = min(one.start_point.row for nodes in captures.values() for one in nodes) + 1
            entry = next((child for child in node.children if child.id in entries), None)
            last = entry.start_point.row if entry else find_last_line(node)
            yield DeadCode(node.start_point.row + 1, last, "switched off", start)
    for node, _, _ in find_matches(source, "dead.below"):
        ends = (one.node.start_point.row for one in find_matches(source, "entry"))
        if last := min((row for row in ends if row > node.start_point.row), default=0):
            yield DeadCode(node.start_point.row + 2, last, "switched off", node.start_point.row + 1)


def _find_unreached(source: Source, entries: set[int], hoisted: set[int], kept: set[int]) -> Iterator[DeadCode]:
    # The parser may put a directive such as `#endif` inside the statement before or after it.
    directives = [match.node.start_byte for match in find_matches(source, "entry") if match.node.is_extra]
    for node, _, _ in find_matches(source, "exit"):
        after = None if node.id in kept else node.next_named_sibling
        while after and after.id not in entries and not any(node.start_byte < at < after.end_byte for at in directives):
            if after.id not in hoisted and not after.is_extra:
                first = max(after.start_point.row + 1, find_last_line(node) + 1)
                yield DeadCode(first, find_last_line(after), "exit", node.start_point.row + 1)
            after = after.next_named_sibling


def _find_replaced(source: Source, hoisted: set[int], kept: set[int]) -> Iterator[DeadCode]:
    assert source.language
    roles, wrappers = roles_of(source.language), source.language.description.get("wrappers", ())
    by_name: dict[str, dict[Node, list[Node]]] = defaultdict(lambda: defaultdict(list))
    for node, captures, _ in find_matches(source, "definition"):
        if node.id not in kept:
            by_name[read_name(captures["name"][0])][node] += captures.get("signature", ())
    for name, signatures in by_name.items():
        rivals: dict[object, list[tuple[Node, Node]]] = defaultdict(list)
        for node in sorted(signatures, key=lambda node: node.start_byte) if len(signatures) > 1 else ():
            whole = node
            while (block := whole.parent) and block.type in wrappers:
                whole = block
            # Definitions in different blocks are alternatives, as for each platform.
            if block and not block.is_error and not whole.has_error:
                rivals[block.id, *sorted(tokenize(signatures[node], source.data, roles))].append((node, whole))
        for (node, earlier), (_, later) in (pair for alike in rivals.values() for pair in pairwise(alike)):
            is_used = node.id not in hoisted and _is_used(source, name, earlier, later)
            if not is_used and not _is_entered(source, earlier, later):
                lines = earlier.start_point.row + 1, find_last_line(earlier)
                yield DeadCode(*lines, "replaced", later.start_point.row + 1)


def _is_entered(source: Source, earlier: Node, later: Node) -> bool:
    """Whether another branch or package starts between two definitions."""
    entries = (match.node for match in find_matches(source, "entry"))
    return any(earlier.end_byte <= one.start_byte < later.start_byte and one.parent == later.parent for one in entries)


def _is_used(source: Source, name: str, earlier: Node, later: Node) -> bool:
    """Whether the earlier definition is read before the later takes its name, as in `f = cache(f)`."""
    between = [symbol for symbol in source.outline.symbols if earlier.end_byte <= symbol.name_byte < later.end_byte]
    declared = {later.start_byte, *(symbol.name_byte for symbol in between)}
    # A function looks the name up only when it is called, and then finds the later definition.
    late = [range(symbol.name_byte, symbol.node.end_byte) for symbol in between if symbol.kind == "function"]
    return any(
        name in (read.names[0], ".".join(read.names))
        and read.at not in declared
        and not any(read.at in span for span in late)
        for read in find_reads(source, [(earlier.end_byte, later.end_byte)])
    )
