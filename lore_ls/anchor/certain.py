"""The cheap steps, each of which leaves no doubt. Most notes need no more."""

from lore_ls.anchor.alignment import align
from lore_ls.anchor.model import Anchor, Origin
from lore_ls.anchor.rows import Rows, key_of, rows_of, snippet_of
from lore_ls.anchor.search import Search
from lore_ls.anchor.subject import Subject, scope_at
from lore_ls.syntax.source import Source

# So many unchanged words on each side of an unchanged line are proof enough.
_PROOF_WORDS = 12
# A snippet typed by hand may be only part of its line. A shorter part could be anything.
_LEAST_PART_WORDS = 3


def in_unchanged_file(anchor: Anchor, origin: Origin, home: Source) -> int | None:
    if anchor.blob and home.blob.startswith(anchor.blob):
        return anchor.line
    return origin.line if origin.source and origin.source.text == home.text else None


def without_weighing(search: Search) -> int | None:
    anchor, subject, origin, home = search.anchor, search.subject, search.origin, search.home
    if home is None:
        return None
    if search.knows == "snippet":
        return _by_lore_fields(anchor, subject, home)
    rows = rows_of(home, subject.is_words)
    # Once a copy of the line has gone, which one is a question for the evidence.
    if rows.counts[subject.key] < subject.copies:
        return None
    for row in (_among_same_words(subject, rows), _by_diff(subject, origin, rows)):
        scope = None if row is None else scope_at(home, rows.lines[row])
        if row is not None and (scope.qualified if scope else None) == subject.scope:
            return rows.lines[row]
    return None


def _among_same_words(subject: Subject, rows: Rows) -> int | None:
    """The one row with the subject's text and neighbours."""
    before = subject.before[-_PROOF_WORDS:]
    passage = before + subject.words + subject.after[:_PROOF_WORDS]
    position = rows.stream.find(passage)
    if not subject.words or position < 0 or position != rows.stream.rfind(passage):
        return None
    row = rows.at_word(position + len(before))
    return row if rows.keys[row] == subject.key else None


def _by_diff(subject: Subject, origin: Origin, rows: Rows) -> int | None:
    """The row that a diff gives, if the rows on both sides came along. Only this tells identical blocks apart."""
    old_rows = rows_of(origin.source, subject.is_words) if origin.source else None
    old_row = old_rows.at_line(origin.line or 0) if old_rows else None
    if old_rows is None or old_row is None:
        return None
    alignment = align(old_rows, rows)
    row, run = alignment.forward(old_row) or (None, 0)
    if row is None or run < min(2 * _PROOF_WORDS, len(old_rows.stream)):
        return None
    beside = [step for step in (-1, 1) if 0 <= old_row + step < len(old_rows.keys)]
    return row if all(alignment.forward(old_row + step) == (row + step, run) for step in beside) else None


def _by_lore_fields(anchor: Anchor, subject: Subject, home: Source) -> int | None:
    """For a note with neither context nor history: the line that `symbol`, `line` and `snippet` agree on."""
    symbols = home.outline.find(anchor.symbol or "")
    if not anchor.snippet:
        return symbols[0].line if len(symbols) == 1 and anchor.line in (None, symbols[0].line) else None

    def is_in_symbol(line: int) -> bool:
        return not symbols or any(symbol.start <= line <= symbol.end for symbol in symbols)

    wanted = key_of(snippet_of(anchor.snippet))
    if anchor.line and is_in_symbol(anchor.line) and wanted in key_of(snippet_of(home.line(anchor.line))):
        return anchor.line if len(subject.words) >= _LEAST_PART_WORDS or is_stored_line(anchor, home) else None
    rows = rows_of(home, subject.is_words)
    same = [line for line, key in zip(rows.lines, rows.keys, strict=True) if key == subject.key and is_in_symbol(line)]
    if not same and symbols and len(subject.words) >= _LEAST_PART_WORDS:
        holding = (line for line, key in zip(rows.lines, rows.keys, strict=True) if subject.key in key)
        same = list(filter(is_in_symbol, holding))
    # A short line that stands outside the note's symbol, which is gone, is more likely a stranger than the noted line.
    is_telling = symbols or not anchor.symbol or not home.outline.symbols or len(subject.words) >= _LEAST_PART_WORDS
    return same[0] if len(same) == 1 and is_telling else None


def is_stored_line(anchor: Anchor, source: Source) -> bool:
    """Whether the note's snippet stands at the note's line."""
    if not anchor.line or not anchor.snippet:
        return False
    return key_of(snippet_of(source.line(anchor.line))) == key_of(snippet_of(anchor.snippet))
