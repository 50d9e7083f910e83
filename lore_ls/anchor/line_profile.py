"""What is known of a line: everything if its file's text is at hand, or a part from the stored anchor."""

import re
import sys
from dataclasses import dataclass
from functools import cached_property

from lore_ls.anchor.freshness import is_comment_or_prose
from lore_ls.anchor.line_table import cut_line, get_table, to_key
from lore_ls.anchor.model import Anchor, LineRole, Origin
from lore_ls.anchor.words import hash_pieces, hash_words
from lore_ls.syntax.comments import is_prose, line_comment_pattern
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.source import Source

# How many words on each side are compared. With the twins, this is most of a stored anchor's size.
CONTEXT_WORDS = 48
SAMPLE_SIZE = 16


@dataclass(frozen=True)
class LineProfile:
    text: str
    role: LineRole
    scope: str | None
    """The function, class or section that it is in, or that it declares."""
    before: str
    after: str
    body: str
    """The words of its scope, or a sample of them."""
    sample_size: int
    copies: int
    """How many times the same line occurred in the file; 0 if that is not known."""

    @cached_property
    def key(self) -> str:
        return to_key(self.text)

    @cached_property
    def words(self) -> str:
        return hash_words(self.text)

    @cached_property
    def pieces(self) -> str:
        return hash_pieces(self.text)

    @property
    def is_words(self) -> bool:
        return self.role == "words"


def profile_line(source: Source, line: int, is_words: bool) -> LineProfile | None:
    """Returns the profile of a line, or None if it is blank, or is a comment and `is_words` is false."""
    table = get_table(source, is_words)
    row = table.row_at_line(line)
    if row is None:
        return None
    start, end = table.starts[row], table.starts[row + 1]
    scope = find_scope(source, line)
    return LineProfile(
        text=table.texts[row],
        role="words" if is_words else find_role(source, line),
        scope=scope.qualified if scope else None,
        before=table.stream[max(0, start - CONTEXT_WORDS) : start],
        after=table.stream[end : end + CONTEXT_WORDS],
        body=table.words_in(scope),
        sample_size=sys.maxsize,
        copies=table.counts[table.keys[row]],
    )


def profile_anchor(anchor: Anchor, origin: Origin, home: Source | None) -> LineProfile:
    """Returns the profile of the noted line, from the old text if there is one and else from the anchor."""
    old, line = origin.source, origin.line
    if old and line and (noted := profile_line(old, line, has_words_role(old, line))):
        return noted
    source = home or Source(anchor.path, "")
    role, scope = (anchor.role, anchor.symbol) if anchor.role else _guess_role(anchor, source)
    if scope and role == "value":
        scope = scope.rpartition(".")[0] or None
    if source.has_quoted_code and not anchor.symbol and (anchor.fingerprint or "").startswith("x"):
        # It was captured as plain text, among all of a notebook's lines.
        role = "words"
    text = cut_line(source, source.reread(anchor.snippet or ""), role == "words")
    return LineProfile(text, role, scope, anchor.before, anchor.after, anchor.sample, SAMPLE_SIZE, anchor.copies)


def _guess_role(anchor: Anchor, source: Source) -> tuple[LineRole, str | None]:
    """Guesses the role and symbol of a note with only Lore's keys, whose symbol may be a name without its class."""
    snippet, name = (anchor.snippet or "").strip(), anchor.symbol
    symbols = source.outline.find(name or "")
    if len(symbols) == 1:
        name = symbols[0].qualified
    if snippet and (is_prose(source) or re.match(rf"{line_comment_pattern(source.language)}|/\*|\*\s", snippet)):
        return "words", name
    if len(symbols) == 1 and symbols[0].kind == "value":
        return "value", name
    declares = name and snippet and hash_words(name.rpartition(".")[2]) in hash_words(snippet)
    return "declaration" if declares else "statement", name


def find_scope(source: Source, line: int) -> Symbol | None:
    """Returns the enclosing symbol, not counting a variable, which is too small to say where a line belongs."""
    symbol = source.outline.symbol_at(line)
    return symbol.parent if symbol and symbol.kind == "value" else symbol


def find_scope_name(source: Source, line: int) -> str | None:
    return scope.qualified if (scope := find_scope(source, line)) else None


def find_role(source: Source, line: int) -> LineRole:
    symbol = source.outline.symbol_at(line)
    if symbol and symbol.kind == "value":
        return "value"
    return "declaration" if symbol and symbol.line == line else "statement"


def has_words_role(source: Source, line: int) -> bool:
    """Whether the line is a comment, a docstring or prose."""
    if source.has_quoted_code and source.is_outside_code(line):
        return True
    table = get_table(source, with_comments=False)
    return table.row_at_line(line) is None or is_comment_or_prose(source, line)
