"""Finding a note's symbol when its line cannot be found."""

from collections.abc import Iterable

from lore_ls.anchor.rows import rows_of
from lore_ls.anchor.search import Search
from lore_ls.anchor.subject import scope_at
from lore_ls.anchor.twins import file_mark, mark_at, marks_in
from lore_ls.anchor.vocabulary import is_foreign
from lore_ls.anchor.words import overlap, words
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.source import Source

# The share of its words that a symbol must have kept to be known by its full name, and to be known without that.
_LEAST_BODY = 0.5
_LEAST_STRANGERS_BODY = 0.8
_LEAD = 0.15


def same_declaration(search: Search) -> int | None:
    """The line that declares the name which the noted line declared, however it reads now."""
    subject, home, old = search.subject, search.home, search.origin.source
    declared = old.outline.symbol_at(search.origin.line or 0) if old else None
    name = declared.qualified if declared else search.anchor.symbol
    if home is None or name is None or subject.role not in ("declaration", "value"):
        return None
    found = home.outline.find_exact(name)
    if len(found) != 1 or words(found[0].name) not in subject.words:
        return None
    if old:
        is_sole = len(old.outline.find_exact(name)) == 1 and declared and declared.line == search.origin.line
        return found[0].line if is_sole else None
    # What is left of two overloads was a twin.
    rows = rows_of(home, with_comments=False)
    row = rows.at_line(found[0].line)
    mark = None if row is None else mark_at(home, rows, row)
    return None if not mark or any(twin[:2] == mark[:2] for twin in marks_in(search.anchor.twins)) else found[0].line


def surviving_scope(search: Search, others: Iterable[Source]) -> tuple[Source, Symbol] | None:
    """The symbol that held the noted line, under its own name or by its body."""
    subject, home, old = search.subject, search.home, search.origin.source
    if subject.scope is None or subject.role == "declaration":
        return None
    namesakes = [(home, symbol) for symbol in home.outline.find_exact(subject.scope)] if home else []
    is_sole = len(namesakes) == 1 and not (old and len(old.outline.find_exact(subject.scope)) > 1)
    if is_sole and _body_likeness(search, *namesakes[0]) >= _LEAST_BODY:
        return namesakes[0]
    # The name may have stayed behind on a wrapper or a subclass, while the body went elsewhere.
    sources = [source for source in (home, *others) if source and not is_foreign(search.anchor.path, source.path)]
    heirs = [(source, symbol) for source in sources for symbol in _possible_heirs(search, source)]
    scores = {candidate: _body_likeness(search, *candidate) for candidate in [*namesakes, *heirs]}
    best, second, *_ = [*sorted(scores.values(), reverse=True), 0.0, 0.0]
    if best >= _LEAST_BODY and best - second >= _LEAD:
        source, symbol = max(scores, key=scores.__getitem__)
        # Without the old files, a namesake elsewhere may always have been there, as it is in code for each platform.
        is_named = symbol.qualified == subject.scope and (source is home or search.origin.past is not None)
        if is_named or best >= _LEAST_STRANGERS_BODY:
            return source, symbol
    return namesakes[0] if is_sole else None


def _possible_heirs(search: Search, source: Source) -> list[Symbol]:
    """The symbols that were not there before. Only the old files can say so of one with another name."""
    old = search.origin.source
    was = scope_at(old, search.origin.line or 0) if old else None
    if was is None or (source is not search.home and search.origin.past is None):
        had_the_line = file_mark(source.path, search.anchor.path) in search.anchor.twin_files
        return [] if had_the_line else source.outline.find_exact(search.subject.scope or "")
    earlier = search.earlier(source)
    names = {symbol.qualified for symbol in earlier.outline.symbols} if earlier else set()
    if earlier is old:
        names.discard(was.qualified)
    return [symbol for symbol in source.outline.symbols if symbol.kind == was.kind and symbol.qualified not in names]


def _body_likeness(search: Search, source: Source, symbol: Symbol) -> float:
    rows = rows_of(source, search.subject.is_words)
    # The noted line is gone, so its words are not held against the symbol.
    body = rows.words_of(rows.between(symbol.start, symbol.end))
    return overlap(search.subject.body, body, search.subject.sample_size, ignored=search.subject.words)
