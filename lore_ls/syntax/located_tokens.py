"""Tokenises part of a file in the normal form of `tokens`, and says where each token stands.

The part need not be whole nodes: a node that it cuts through is normalised as a whole, and then cut.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from lore_ls.syntax.roles import Roles
from lore_ls.syntax.tokens import CLOSE, CLOSERS, OPEN, expand

SEPARATOR = "\0"

# Normalising adds and removes spaces, quotes and backslashes, so only other characters can be sought in the file.
_PIECE = re.compile(r"""[\s\\'"`”⟨⟩]*+(\w+|.|\Z)""", re.DOTALL)

_Pending = tuple[Node, str, str]


class Token(NamedTuple):
    byte: int
    text: str
    """Starts with `SEPARATOR`, unless it goes on with a string's content, which reads the same however it is split."""


def locate_tokens(root: Node, data: bytes, roles: Roles, start: int, end: int) -> list[Token]:
    """Returns the tokens between two bytes, in order."""
    found: list[Token] = []
    steps: list[Token | _Pending] = [(root, "", "")]
    while steps:
        step = steps.pop()
        if not isinstance(step, Token):
            if step[0].start_byte < end and step[0].end_byte > start:
                steps += reversed(list(_locate_steps(step, data, roles)))
        elif start <= step.byte < end:
            if found and found[-1].text == f"{SEPARATOR}," and step.text.removeprefix(SEPARATOR) in CLOSERS:
                found.pop()
            found.append(step)
    return found


def _locate_steps(pending: _Pending, data: bytes, roles: Roles) -> Iterator[Token | _Pending]:
    """Yields the inner nodes of a node, and its own tokens, which it finds by reading along in the file."""
    node, steps = pending[0], expand(*pending, data, roles)
    position, end = node.byte_range
    comments = [child.byte_range for child in node.children if child.type in roles.comments]

    def advance(piece: str) -> int:
        nonlocal position
        wanted = piece.encode(errors="replace")
        found = data.find(wanted, position, end)
        for comment_start, comment_end in comments if wanted else ():
            if comment_start <= found < comment_end:
                found = data.find(wanted, comment_end, end)
        if found < 0:
            return position
        position = found + len(wanted)
        return found

    # An empty tuple is a value, though it is nothing but marks.
    for number, step in enumerate(["()"] if steps == [OPEN, CLOSE] else steps, 1):
        if isinstance(step, tuple):
            position = step[0].end_byte
            yield step
        elif isinstance(step, str):
            places = [advance(piece) for piece in _PIECE.findall(step) if piece]
            yield Token(places[0] if places else end - 1 if number == len(steps) else position, SEPARATOR + step)
        else:
            yield from (Token(advance(piece[1]), piece[0]) for piece in _PIECE.finditer(step.text) if piece[0])
