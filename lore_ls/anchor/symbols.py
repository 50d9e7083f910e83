"""Finds a note's symbol when its line cannot be found."""

from collections.abc import Iterable

from lore_ls.anchor.file_kinds import is_among_copies
from lore_ls.anchor.line_profile import find_scope
from lore_ls.anchor.line_table import get_table
from lore_ls.anchor.search import LineSearch
from lore_ls.anchor.twins import hash_file_name, read_signature, split_signatures
from lore_ls.anchor.words import estimate_overlap, hash_words
from lore_ls.syntax.outline import Symbol, prefer_definitions
from lore_ls.syntax.source import Source

# The share of its words that a symbol must have kept to be known by its full name, and to be known without that.
_LEAST_BODY = 0.5
_LEAST_RENAMED_BODY = 0.8
_LEAD = 0.15


def find_declaration(search: LineSearch) -> int | None:
    """Returns the line that declares the name which the noted line declared, however it reads now."""
    noted, home, old = search.noted, search.home, search.origin.source
    declared = old.outline.symbol_at(search.origin.line or 0) if old else None
    name = declared.qualified if declared else search.anchor.symbol
    if home is None or name is None or noted.role not in ("declaration", "value"):
        return None
    # The overload signatures of a function are no rivals of its body.
    narrow = prefer_definitions if declared and not declared.prototype else list
    found = narrow(home.outline.find_exact(name))
    if len(found) != 1 or hash_words(found[0].name) not in noted.words:
        return None
    if old:
        is_sole = len(narrow(old.outline.find_exact(name))) == 1 and declared and declared.line == search.origin.line
        return found[0].line if is_sole else None
    # What is left of two overloads was a twin.
    table = get_table(home, with_comments=False)
    row = table.row_at_line(found[0].line)
    own = None if row is None else read_signature(home, table, row)
    twins = split_signatures(search.anchor.twins)
    return None if not own or any(twin[:2] == own[:2] for twin in twins) else found[0].line


def find_surviving_scope(search: LineSearch, others: Iterable[Source]) -> tuple[Source, Symbol] | None:
    """Returns the symbol that held the noted line, found by its name or by its body."""
    noted, home, old = search.noted, search.home, search.origin.source
    if noted.scope is None or noted.role == "declaration":
        return None
    namesakes = [(home, symbol) for symbol in prefer_definitions(home.outline.find_exact(noted.scope))] if home else []
    is_sole = len(namesakes) == 1 and not (old and len(prefer_definitions(old.outline.find_exact(noted.scope))) > 1)
    if is_sole and _compare_body(search, *namesakes[0]) >= _LEAST_BODY:
        return namesakes[0]
    # The name may have stayed behind on a wrapper or a subclass, while the body went elsewhere.
    sources = [source for source in (home, *others) if source and not is_among_copies(search.anchor.path, source.path)]
    new_symbols = [(source, symbol) for source in sources for symbol in _find_new_symbols(search, source)]
    scores = {candidate: _compare_body(search, *candidate) for candidate in [*namesakes, *new_symbols]}
    best, second, *_ = [*sorted(scores.values(), reverse=True), 0.0, 0.0]
    if best >= _LEAST_BODY and best - second >= _LEAD:
        source, symbol = max(scores, key=scores.__getitem__)
        # Without the old files, a namesake elsewhere may always have been there, as it is in code for each platform.
        is_named = symbol.qualified == noted.scope and (source is home or search.origin.past is not None)
        if is_named or best >= _LEAST_RENAMED_BODY:
            return source, symbol
    return namesakes[0] if is_sole else None


def _find_new_symbols(search: LineSearch, source: Source) -> list[Symbol]:
    """Returns the symbols that were not there before. One with another name is found only with the old files."""
    old = search.origin.source
    was = find_scope(old, search.origin.line or 0) if old else None
    if was is None or (source is not search.home and search.origin.past is None):
        had_the_line = hash_file_name(source.path, search.anchor.path) in search.anchor.twin_files
        return [] if had_the_line else source.outline.find_exact(search.noted.scope or "")
    earlier = search.get_old_version(source)
    names = {symbol.qualified for symbol in earlier.outline.symbols} if earlier else set()
    if earlier is old:
        names.discard(was.qualified)
    return [symbol for symbol in source.outline.symbols if symbol.kind == was.kind and symbol.qualified not in names]


def _compare_body(search: LineSearch, source: Source, symbol: Symbol) -> float:
    body = get_table(source, search.noted.is_words).words_in(symbol)
    # The noted line is gone, so its words are not held against the symbol.
    return estimate_overlap(search.noted.body, body, search.noted.sample_size, ignored=search.noted.words)
