"""Recognises the commonest edit, that of one name or comment, after which all else that is known of a text holds."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node, QueryCursor

from lore_ls.syntax.outline import Symbol, read_name
from lore_ls.syntax.reads import Span
from lore_ls.syntax.roles import roles_of
from lore_ls.syntax.source import Source
from lore_ls.text.lines import count_common_prefix

_WORD = re.compile(r"\w+")


class TokenEdit(NamedTuple):
    """It leaves the tree's shape, the dead code and the symbols as they were, apart from the name of `renamed`."""

    line: int
    span: Span
    """The token's bytes in the old text."""
    old: str
    new: str
    is_comment: bool
    renamed: Symbol | None = None
    """The function, in the old text, whose own name this is."""

    def qualify(self, symbol: Symbol) -> str:
        """Returns the qualified name that a symbol of the old text has in the new."""
        owner: Symbol | None = symbol
        while owner and owner is not self.renamed:
            owner = owner.parent
        if owner is None:
            return symbol.qualified
        return owner.qualified.removesuffix(self.old) + self.new + symbol.qualified.removeprefix(owner.qualified)


@lru_cache(2)  # Each note in a function asks.
def find_token_edit(old: Source, new: Source) -> TokenEdit | None:
    """Returns None if the texts differ in anything else. No query reads more of `new` than that token's ancestors."""
    row = count_common_prefix(old.lines, new.lines)
    if row >= min(len(old.lines), len(new.lines)) or old.lines[row + 1 :] != new.lines[row + 1 :]:
        return None
    if (tokens := _find_tokens(old, new, row)) is None:
        return None
    assert old.language
    (before, after), roles = tokens, roles_of(old.language)
    names = read_name(before, old.data), read_name(after, new.data)
    edit = TokenEdit(row + 1, before.byte_range, *names, is_comment=before.type in roles.comments)
    if edit.is_comment:
        as_text = roles.strings, roles.verbatim, roles.retokenized, roles.reflowed, roles.any_case
        return None if any(one.type in role for one in _list_ancestors(before) for role in as_text) else edit
    if not before.type.endswith("identifier") or not all(map(_WORD.fullmatch, names)):
        return None
    named = [one for one in old.outline.symbols if one.start <= edit.line <= one.end and edit.old in one.qualified]
    if any(one.line >= edit.line and edit.old in _WORD.findall(one.qualified) for one in named):
        renamed = next((one for one in named if one.name_byte == before.start_byte), None)
        if not (renamed and renamed.kind == "function" and renamed.name == edit.old):
            return None
        edit = edit._replace(renamed=renamed)
    # Some names mean something to a query, as `exit` does.
    queries = ("symbols", "context", "meaning") if edit.renamed else ("symbols", "context")
    return edit if all(_match_at(old, before, one) == _match_at(new, after, one) for one in queries) else None


def has_word(text: str, word: str) -> bool:
    return word in text and re.search(rf"\b{re.escape(word)}\b", text) is not None


def _find_tokens(old: Source, new: Source, row: int) -> tuple[Node, Node] | None:
    if old.tree is None or new.tree is None:
        return None
    column = count_common_prefix(*(one.lines[row].encode(errors="replace") for one in (old, new)))
    roots = old.tree.root_node, new.tree.root_node
    for at in (column, max(column - 1, 0)):
        before, after = (root.descendant_for_point_range((row, at), (row, at + 1)) for root in roots)
        if before and after and (before.type, before.start_byte) == (after.type, after.start_byte):
            is_token = not before.child_count and not after.child_count
            if is_token and old.data[before.end_byte :] == new.data[after.end_byte :]:
                return before, after
    return None


def _list_ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def _match_at(source: Source, token: Node, name: str) -> list[tuple[int, list[str]]]:
    if not (source.language and source.tree and (query := source.language.query(name))):
        return []
    cursor = QueryCursor(query)
    cursor.set_byte_range(*token.byte_range)
    return [(pattern, list(captures)) for pattern, captures in cursor.matches(source.tree.root_node)]
