"""The noted line as the resolver knows it: in full from the old text, or in part from the stored anchor."""

import re
import sys
from dataclasses import dataclass
from functools import cached_property

from lore_ls.anchor.freshness import holds_words
from lore_ls.anchor.model import Anchor, Origin, Role
from lore_ls.anchor.rows import key_of, row_text, rows_of
from lore_ls.anchor.words import pieces, words
from lore_ls.syntax.comments import is_prose, line_comment_pattern
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.source import Source

# How many words on each side are compared. With the twins, this is most of a stored anchor's size.
CONTEXT_WORDS = 48
SAMPLE_SIZE = 16


@dataclass(frozen=True)
class Subject:
    text: str
    role: Role
    scope: str | None
    """The function, class or section that it is in, or that it declares."""
    before: str
    after: str
    body: str
    """The words of its scope, or a sample of them."""
    sample_size: int
    copies: int
    """How often the same line stood in the file; 0 if that is not known."""

    @cached_property
    def key(self) -> str:
        return key_of(self.text)

    @cached_property
    def words(self) -> str:
        return words(self.text)

    @cached_property
    def pieces(self) -> str:
        return pieces(self.text)

    @property
    def is_words(self) -> bool:
        return self.role == "words"


def subject_at(source: Source, line: int, is_words: bool) -> Subject | None:
    """None for a line that is blank, or is a comment where code is asked for."""
    rows = rows_of(source, is_words)
    row = rows.at_line(line)
    if row is None:
        return None
    start, end = rows.starts[row], rows.starts[row + 1]
    scope = scope_at(source, line)
    return Subject(
        text=rows.texts[row],
        role="words" if is_words else role_at(source, line),
        scope=scope.qualified if scope else None,
        before=rows.stream[max(0, start - CONTEXT_WORDS) : start],
        after=rows.stream[end : end + CONTEXT_WORDS],
        body=rows.words_of(rows.between(scope.start, scope.end)) if scope else "",
        sample_size=sys.maxsize,
        copies=rows.counts[rows.keys[row]],
    )


def subject_for(anchor: Anchor, origin: Origin, home: Source | None) -> Subject:
    old, line = origin.source, origin.line
    if old and line and (subject := subject_at(old, line, is_words_at(old, line))):
        return subject
    like = home or Source(anchor.path, "")
    role, scope = (anchor.role, anchor.symbol) if anchor.role else _guess(anchor, like)
    if scope and role == "value":
        scope = scope.rpartition(".")[0] or None
    text = row_text(like, anchor.snippet or "", role == "words")
    return Subject(text, role, scope, anchor.before, anchor.after, anchor.sample, SAMPLE_SIZE, anchor.copies)


def _guess(anchor: Anchor, like: Source) -> tuple[Role, str | None]:
    """The role and symbol of a note with only Lore's keys, whose symbol may be a name without its class."""
    snippet, name = (anchor.snippet or "").strip(), anchor.symbol
    symbols = like.outline.find(name or "")
    if len(symbols) == 1:
        name = symbols[0].qualified
    if snippet and (is_prose(like) or re.match(rf"{line_comment_pattern(like.language)}|/\*|\*\s", snippet)):
        return "words", name
    if len(symbols) == 1 and symbols[0].kind == "value":
        return "value", name
    return "declaration" if name and snippet and words(name.rpartition(".")[2]) in words(snippet) else "statement", name


def scope_at(source: Source, line: int) -> Symbol | None:
    """The enclosing symbol, not counting a variable: it is too small to say where a line belongs."""
    symbol = source.outline.symbol_at(line)
    return symbol.parent if symbol and symbol.kind == "value" else symbol


def role_at(source: Source, line: int) -> Role:
    symbol = source.outline.symbol_at(line)
    if symbol and symbol.kind == "value":
        return "value"
    return "declaration" if symbol and symbol.line == line else "statement"


def is_words_at(source: Source, line: int) -> bool:
    """Whether the line is a comment, a docstring or prose."""
    rows = rows_of(source, with_comments=False)
    return rows.at_line(line) is None or holds_words(source, line)
