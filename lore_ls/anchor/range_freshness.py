"""Whether the lines of a range still hold what they did when the note was written or last verified.

A fingerprint is a letter for its method, as in `freshness`, and 12 hex digits. Notes keep them for ever, so a change to
what is hashed needs a new letter.

| Letter | Of |
|---|---|
| `t` | The tokens on the lines, from the tree, and the kinds of block around the first |
| `x` | Their tokens from text alone |
| `w` | Their words, if they are all comments or prose |

A note stores more after a dot, which `_Extras` describes. `v` starts what is left once release 0.1.0 has verified the
first line: that line's own fingerprint, a dot, and a hash of the rest of the range.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from lore_ls.anchor.freshness import (
    check_freshness,
    find_noted_range,
    has_syntax_error,
    is_comment_or_prose,
    is_of_class,
)
from lore_ls.anchor.hashes import hash_parts
from lore_ls.anchor.model import Freshness
from lore_ls.syntax import plain_text
from lore_ls.syntax.comments import is_prose, line_comment_pattern
from lore_ls.syntax.located_tokens import SEPARATOR, Token, locate_tokens
from lore_ls.syntax.outline import Outline
from lore_ls.syntax.roles import roles_of
from lore_ls.syntax.source import Source
from lore_ls.syntax.tokens import CLOSE, OPEN
from lore_ls.syntax.units import NodePath, Units
from lore_ls.text.lines import measure_indent

# What a note stores when it is moved from a line to a range, whose code nobody has confirmed.
UNCONFIRMED = "r0"
_FINGERPRINT = re.compile(r"([txw][0-9a-f]{12})(?:\.(\w{4})(\w{4})(\w{4})(\w{6})(\w{8})([0-9a-f]{1,8}))?")
_VERIFIED_LINE = re.compile(r"v(\w+)\.(\w{8})")
# These come and go at the ends of a range as code is added beside it.
_LOOSE_ENDS = {SEPARATOR + token for token in (OPEN, CLOSE, ",")}
# How much of what stands beside a range is hashed, and the lines that are read to find that much.
_SIDE_CHARACTERS = 12
_SIDE_LINES = 8
# How far into a line a range may start, which bounds the cost of a minified file.
_MAX_JOINED_CHARACTERS = 2000


class _Extras(NamedTuple):
    """Short hashes that clear a range whose lines no longer give the same fingerprint."""

    before: str
    """Of what stood before it, which a formatter may join to its first line."""
    after: str
    text: str
    """Of its exact text, for when a syntax error nearby spoils the parse."""
    line: str
    """Of its first line's fingerprint, which only `verify` changes."""
    rest: str
    """Of the part that this fingerprint does not cover."""
    size: str
    """The length of what was hashed, in hex."""


class _Passage:
    """The tokens or words of some lines as one text, which also holds those of the lines beside them."""

    def __init__(self, method: str, source: Source, first: int, last: int) -> None:
        self._method, self._source = method, source
        low, high = max(1, first - _SIDE_LINES), min(len(source.lines), last + _SIDE_LINES)
        rows = source.data.split(b"\n", high)[:high]
        starts = list(accumulate((len(row) + 1 for row in rows), initial=0))[low - 1 :]
        texts = dict(zip(starts, (row.decode(errors="replace") for row in rows[low - 1 :]), strict=False))
        if method == "t":
            assert source.tree and source.language
            tokens = locate_tokens(source.tree.root_node, source.data, roles_of(source.language), starts[0], starts[-1])
            # The tree says nothing of a component's template, or of a notebook's Markdown.
            for line, (start, text) in enumerate(texts.items(), low):
                if source.is_outside_code(line) and not is_comment_or_prose(source, line):
                    tokens += (Token(start, SEPARATOR + token) for token in _tokenize_text(source, [text]))
            tokens.sort(key=lambda token: token.byte)
        elif method == "w":
            words = ((start, word) for start, text in texts.items() for word in plain_text.extract_words(text))
            tokens = [Token(start, SEPARATOR + word) for start, word in words]
        else:
            found = _tokenize_text(source, list(texts.values())[first - low : last - low + 1])
            tokens = [Token(starts[first - low], SEPARATOR + token) for token in found]
        lines = [low - 1 + bisect_right(starts, token.byte) for token in tokens]
        own = [at for at, line in enumerate(lines) if first <= line <= last and tokens[at].text not in _LOOSE_ENDS]
        self._tokens, self._text = tokens, "".join(token.text for token in tokens)
        self._offsets = offsets = list(accumulate((len(token.text) for token in tokens), initial=0))
        self.start, self.end = (offsets[own[0]], offsets[own[-1] + 1]) if own else (0, 0)
        self._first_line_end = max((offsets[at + 1] for at in own if lines[at] == lines[own[0]]), default=0)
        self._last_line_start = min((offsets[at] for at in own if lines[at] == lines[own[-1]]), default=0)

    def hash(self, start: int, end: int) -> str:
        kinds = []
        if self._method == "t" and start < end:
            kinds = _find_enclosing_kinds(self._source, self._tokens[bisect_right(self._offsets, start) - 1].byte)
        return self._method + hash_parts([" ".join([*kinds, self._text[start:end]])], 12)

    def hash_before(self, start: int) -> str:
        return hash_parts([self._text[max(0, start - _SIDE_CHARACTERS) : start]], 4)

    def hash_after(self, end: int) -> str:
        return hash_parts([self._text[end : end + _SIDE_CHARACTERS]], 4)

    def find_parts(self, extras: _Extras) -> Iterator[tuple[int, int]]:
        """Yields where the range may lie if its first or last line has been joined with what stood beside it."""
        for start in range(self.start, self._first_line_end)[:_MAX_JOINED_CHARACTERS]:
            if (
                self._last_line_start < (end := start + int(extras.size, 16)) <= self.end
                and (start == self.start or self.hash_before(start) == extras.before)
                and (end == self.end or self.hash_after(end) == extras.after)
            ):
                yield start, end


def fingerprint_range(source: Source, first: int, last: int) -> str:
    """Returns a fingerprint that depends on nothing beside the lines, so two can be compared as they are."""
    passage = _Passage(_choose_method(source, first, last), source, first, last)
    return passage.hash(passage.start, passage.end)


def make_stored_fingerprint(source: Source, first: int, last: int, of_line: str) -> str:
    """Returns the fingerprint with its extras. `of_line` is the fingerprint of the first line."""
    passage = _Passage(_choose_method(source, first, last), source, first, last)
    extras = _Extras(
        before=passage.hash_before(passage.start),
        after=passage.hash_after(passage.end),
        text=_hash_text(source, first, last),
        line=hash_parts([of_line], 6),
        rest=_hash_rest(source, first, last, of_line),
        size=f"{passage.end - passage.start:x}",
    )
    return f"{passage.hash(passage.start, passage.end)}.{''.join(extras)}"


def check_range(stored: str | None, source: Source, first: int, last: int) -> Freshness:
    """Compares either kind of fingerprint with these lines, as they are read now and as they may have been read."""
    state = _check_reading(stored, source, first, last)
    former = (_check_reading(stored, one, first, last) for one in source.former_readings)
    return "fresh" if state != "fresh" and "fresh" in former else state


def _check_reading(stored: str | None, source: Source, first: int, last: int) -> Freshness:
    if verified := _VERIFIED_LINE.fullmatch(stored or ""):
        return _check_verified_line(verified[1], verified[2], source, first, last)
    if not (found := _FINGERPRINT.fullmatch(stored or "")):
        return "changed" if stored == UNCONFIRMED else "unknown"
    if not 1 <= first <= last <= len(source.lines):
        return "changed"
    fingerprint, method = found[1], found[1][0]
    if method == "t" and not _has_tree(source):
        return "unknown"
    if method == "w" and not _is_words(source, first, last):
        # Only a grammar can tell that the lines are in a docstring.
        return "unknown" if _lacks_grammar(source) else "changed"
    passage = _Passage(method, source, first, last)
    if passage.hash(passage.start, passage.end) == fingerprint:
        return "fresh"
    if not found[2]:
        return "changed"
    extras = _Extras(*found.groups()[1:])
    if any(passage.hash(*part) == fingerprint for part in passage.find_parts(extras)):
        return "fresh"
    is_untouched = _hash_text(source, first, last) == extras.text
    is_spoiled = is_untouched and (has_syntax_error(source, first) or has_syntax_error(source, last))
    return "fresh" if is_spoiled else "changed"


def apply_line_verification(stored: str, of_line: str | None) -> str:
    """Returns the fingerprint to judge by if a tool that knows only the first line has verified that since.

    The person saw the code that the line stands for, and no more, so the rest must still be as it was.
    """
    if of_line and (verified := _VERIFIED_LINE.fullmatch(stored)):
        return f"v{of_line}.{verified[2]}"
    if of_line and (found := _FINGERPRINT.fullmatch(stored)) and found[2]:
        extras = _Extras(*found.groups()[1:])
        return stored if extras.line == hash_parts([of_line], 6) else f"v{of_line}.{extras.rest}"
    return stored


def _check_verified_line(of_line: str, rest: str, source: Source, first: int, last: int) -> Freshness:
    if (state := check_freshness(of_line, source, first)) != "fresh":
        return state
    if last <= len(source.lines) and _hash_rest(source, first, last, of_line) == rest:
        return "fresh"
    return "unknown" if _lacks_grammar(source) else "changed"


def _hash_rest(source: Source, first: int, last: int, of_line: str) -> str:
    # The fingerprint of a class leaves out the bodies of its members.
    covered = first if is_of_class(of_line) else find_noted_range(source, first)[1]
    return hash_parts([fingerprint_range(source, covered + 1, last) if covered < last else ""], 8)


def _choose_method(source: Source, first: int, last: int) -> str:
    if _is_words(source, first, last):
        return "w"
    if not _has_tree(source):
        return "x"
    # Code that did not parse has other tokens once it does.
    start = len(b"\n".join(source.data.split(b"\n", first)[:first]).rstrip()) - 1
    return "x" if any(path.node.is_error for path in _find_leaf(source, start).walk_up()) else "t"


def _is_words(source: Source, first: int, last: int) -> bool:
    return all(is_comment_or_prose(source, line) for line in range(first, last + 1))


def _has_tree(source: Source) -> bool:
    return source.tree is not None and not is_prose(source)


def _lacks_grammar(source: Source) -> bool:
    return source.language is not None and source.tree is None


def _find_leaf(source: Source, byte: int) -> NodePath:
    assert source.tree
    path = NodePath(source.tree.root_node)
    while True:
        children = path.node.children
        index = bisect_right(children, byte, key=lambda child: child.end_byte)
        if index == len(children) or children[index].start_byte > byte:
            return path
        path = NodePath(children[index], path, index)


def _find_enclosing_kinds(source: Source, byte: int) -> list[str]:
    assert source.tree and source.language
    units = Units(source.tree.root_node, source.data, roles_of(source.language), Outline())
    return units.enclosing_kinds(_find_leaf(source, byte))


def _tokenize_text(source: Source, lines: list[str]) -> Iterator[str]:
    """Yields the tokens of each statement on the lines, and a mark where one is indented less than the one before."""
    skipped = re.compile(rf"\s*(?:{line_comment_pattern(None if source.embedded else source.language)}|$)")
    part = Source(source.path, "\n".join(line for line in lines if not skipped.match(line)))
    part.language, part.embedded = source.language, source.embedded
    line, indent = 1, 0
    while line <= len(part.lines):
        if measure_indent(part.line(line)) < indent:
            yield CLOSE
        indent = measure_indent(part.line(line))
        tokens, end = plain_text.tokenize_statement(part, line)
        yield from tokens
        line = end + 1


def _hash_text(source: Source, first: int, last: int) -> str:
    return hash_parts(["\n".join(source.lines[first - 1 : last])], 4)
