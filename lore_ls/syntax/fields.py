"""Reads the fields of a data type: a struct, an enum, a table or any class."""

from tree_sitter import Node

from lore_ls.syntax.context import find_matches, find_node_ids
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.reads import Span
from lore_ls.syntax.roles import roles_of
from lore_ls.syntax.source import Source
from lore_ls.syntax.tokens import tokenize


def tokenize_fields(source: Source, owner: Symbol) -> list[list[str]]:
    """Returns the tokens of each field. They are sorted, unless the type is `@ordered`."""
    assert source.language
    roles, code, spans = roles_of(source.language), find_node_ids(source, "code"), find_own_spans(source, owner)
    nodes = {match.node for match in find_matches(source, "field") if _is_own(source, owner, match.node, spans)}
    fields = []
    for node in sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte)):
        parts = [child for child in node.children if child.id not in code]
        if tokens := tokenize(parts if len(parts) < node.child_count else [node], source.data, roles):
            fields.append(tokens)
    ordered = (match.node for match in find_matches(source, "ordered"))
    is_ordered = any(owner.node.start_byte <= node.start_byte <= owner.name_byte < node.end_byte for node in ordered)
    return fields if is_ordered else sorted(fields)


def find_inner_symbols(source: Source, owner: Symbol) -> list[Symbol]:
    """Returns the functions and classes inside a class, whose code a note on the class does not cover."""
    return [one for one in source.outline.symbols if one.parent is owner and one.kind in ("function", "class")]


def find_own_spans(source: Source, owner: Symbol) -> list[Span]:
    """Returns a class's code without that of its inner symbols."""
    edges = [edge for symbol in find_inner_symbols(source, owner) for edge in symbol.node.byte_range]
    edges = [owner.node.start_byte, *edges, owner.node.end_byte]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def has_broken_fields(source: Source, owner: Symbol) -> bool:
    """Whether the class has a syntax error that is not inside one of its inner symbols."""
    inner, pending = {symbol.node.id for symbol in find_inner_symbols(source, owner)}, [owner.node]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            return True
        pending += (child for child in node.children if child.has_error and child.id not in inner)
    return False


def _is_own(source: Source, owner: Symbol, field: Node, spans: list[Span]) -> bool:
    if not owner.node.start_byte <= field.start_byte < owner.node.end_byte:
        return False
    # A constructor may declare a field among its parameters.
    is_parameter = "parameter" in field.type and any(
        symbol.kind == "function" and symbol.node.start_byte < field.start_byte < symbol.node.end_byte
        for symbol in find_inner_symbols(source, owner)
    )
    return is_parameter or any(start <= field.start_byte and field.end_byte <= end for start, end in spans)
