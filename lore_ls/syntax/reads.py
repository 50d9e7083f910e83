"""Finds the dotted names that some code reads, from the leaves of its tree alone."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tree_sitter import Node

from lore_ls.syntax.context import find_node_ids
from lore_ls.syntax.roles import Roles, roles_of
from lore_ls.syntax.scopes import Names
from lore_ls.syntax.source import Source

Span = tuple[int, int]
"""The first byte of some code, and the one after its last."""

SIGILS = "$@%:"
_NAME = re.compile(rf"[{SIGILS}]?(?:--|#)?[^\W\d][\w-]*[?!']?")
_LOOSE_NAME = re.compile(r'"(?:\\.|[^"\\\n])*"|([^\W\d]\w*)(\()?|\w+')
_SEPARATORS = frozenset({".", "::", "?.", "&.", "\\"})

_unread: WeakKeyDictionary[Source, set[int]] = WeakKeyDictionary()
# Judging and explaining a note ask about the same code, and so do the notes that share a statement.
_reads: WeakKeyDictionary[Source, dict[tuple[Span, ...], "list[Read]"]] = WeakKeyDictionary()


class Read(NamedTuple):
    names: Names
    """Starts with an empty name if it is a member of something that has none, as in `load().limit`."""
    at: int
    is_called: bool


def find_reads(source: Source, spans: Sequence[Span]) -> Sequence[Read]:
    """Returns the names in the spans, in order, without those in comments, strings and what is `@unread`."""
    known, key = _reads.setdefault(source, {}), tuple(spans)
    if key not in known:
        known[key] = _list_reads(source, spans)
    return known[key]


def _list_reads(source: Source, spans: Sequence[Span]) -> list[Read]:
    assert source.language
    roles, data = roles_of(source.language), source.data
    self_names = source.language.description.get("references", {}).get("self_names", ())
    reads: list[Read] = []
    last_name: Node | None = None
    owner: Names | None = None
    for leaf, parent in (pair for span in spans for pair in _iter_leaves(source, roles, span)):
        start, end = leaf.byte_range
        text = data[start:end].decode(errors="replace")
        # An arrow with spaces around it starts a lambda, and a dot between operands joins strings.
        is_arrow = text == "->" and not data[end : end + 1].isspace()
        if (is_arrow or text in _SEPARATORS) and parent not in roles.operators:
            owner, last_name = reads[-1].names if last_name else ("",) if text == "." or is_arrow else None, None
            continue
        is_name = text in self_names or (leaf.is_named and "type" not in leaf.type and _NAME.fullmatch(text))
        if leaf.type in roles.retokenized:
            reads += (Read((name,), start, bool(call)) for name, call in _LOOSE_NAME.findall(text) if name)
            is_name = False
        elif is_name and parent not in roles.strings:
            at = reads.pop().at if owner and owner != ("",) else start
            reads.append(Read((*(owner or ()), text.lstrip(SIGILS)), at, False))
        elif text == "(" and last_name and b"\n" not in data[last_name.end_byte : start]:
            reads[-1] = reads[-1]._replace(is_called=True)
        owner, last_name = None, leaf if is_name and parent not in roles.strings else None
    return reads


def _iter_leaves(source: Source, roles: Roles, span: Span) -> Iterator[tuple[Node, str]]:
    """Yields each leaf in the span with its parent's type."""
    assert source.tree
    if source not in _unread:
        _unread[source] = find_node_ids(source, "unread")
    unread, (start, end) = _unread[source], span
    top = source.tree.root_node.descendant_for_byte_range(start, end) or source.tree.root_node
    pending = [(top, "")]
    while pending:
        node, parent = pending.pop()
        if node.end_byte <= start or node.start_byte >= end or node.id in unread or node.type in roles.comments:
            continue
        if node.child_count:
            pending += ((child, node.type) for child in reversed(node.children))
        elif node.type not in roles.strings:
            yield node, parent
