"""Finds a noted line by the cheap checks that leave no doubt, before any scoring. Most notes need no more."""

from rapidfuzz.distance import Hamming, Postfix, Prefix

from lore_ls.anchor.freshness import compute_fingerprint
from lore_ls.anchor.line_profile import LineProfile, find_scope, find_scope_name, profile_anchor
from lore_ls.anchor.line_table import LineTable, align, cut_snippet, get_table, to_key
from lore_ls.anchor.model import Anchor, Origin
from lore_ls.anchor.search import LineSearch
from lore_ls.anchor.twins import is_among_twins
from lore_ls.anchor.words import estimate_overlap, hash_words, to_shape
from lore_ls.syntax.outline import prefer_definitions
from lore_ls.syntax.source import Source

# This many unchanged words on each side of an unchanged line are proof enough.
_PROOF_WORDS = 12
# Of those words, and the line's own, this share must have outlasted a rename.
_LEAST_UNRENAMED = 0.6
# A snippet typed by hand may be only part of its line. A shorter part could be anything.
_LEAST_PART_WORDS = 3
# A fingerprint takes about a tenth of a millisecond, and a note that is adrift is placed again at each keystroke.
_MAX_FINGERPRINTED = 500


def find_in_unchanged_file(anchor: Anchor, origin: Origin, home: Source) -> int | None:
    if anchor.blob and home.blob.startswith(anchor.blob):
        return anchor.line
    return origin.line if origin.source and origin.source.text == home.text else None


def find_intact_line(anchor: Anchor, home: Source) -> int | None:
    """Returns the noted line, if the anchor alone shows that the old text would add nothing.

    The line has the same words around it, no copy of it has gone, and its symbol has kept all the sampled words.
    """
    noted = profile_anchor(anchor, Origin(), home)
    table = get_table(home, noted.is_words)
    row = _find_by_context(noted, table) if 0 < noted.copies <= table.counts[noted.key] else None
    if row is None:
        return None
    line = table.lines[row]
    body = table.words_in(find_scope(home, line))
    return line if find_scope_name(home, line) == noted.scope and all(word in body for word in noted.body) else None


def find_exact_match(search: LineSearch) -> int | None:
    """Returns the noted line in its own file, if its unchanged context or a diff proves which line that is."""
    anchor, noted, origin, home = search.anchor, search.noted, search.origin, search.home
    if home is None:
        return None
    if search.knowledge == "snippet":
        return _find_by_lore_fields(anchor, noted, home)
    table = get_table(home, noted.is_words)
    # If a copy of the line has gone, only scoring can tell which one.
    if table.counts[noted.key] < noted.copies:
        return None
    for row in (_find_by_context(noted, table), _find_by_diff(noted, origin, table)):
        if row is not None and find_scope_name(home, table.lines[row]) == noted.scope:
            return table.lines[row]
    return None


def find_renamed_line(search: LineSearch) -> int | None:
    """Returns the line that differs from the noted one only in names that were replaced throughout its function.

    A short line such as `files = []` has nothing left in common with what it was, so no score would find it.
    """
    noted, home, old = search.noted, search.home, search.origin.source
    if home is None or noted.is_words or not noted.copies or not noted.words:
        return None
    table, shape = get_table(home, with_comments=False), to_shape(noted.text)
    before, after = noted.before[-_PROOF_WORDS:], noted.after[:_PROOF_WORDS]
    was, known = before + noted.words + after, noted.body if old else noted.before + noted.words + noted.after
    found, scopes = [], home.outline.find_exact(noted.scope or "")
    is_bare_name = not scopes and noted.role == "declaration" and len(noted.words) == 1
    for scope in home.outline.symbols if is_bare_name else scopes:
        body = table.words_of(rows := table.between(scope.start, scope.end))
        if is_bare_name:
            # A function's own name need not come again in it, but the rest must be the same, and the name new.
            ignored, is_old = noted.words + hash_words(scope.name), old and old.outline.find_exact(scope.qualified)
            is_same = estimate_overlap(noted.body, body, noted.sample_size, ignored) == 1 and not is_old
            rows = table.between(scope.line, scope.line) if is_same else range(0)
        for row in rows:
            start, end = table.starts[row], table.starts[row + 1]
            now = table.stream[max(0, start - len(before)) : end + len(after)]
            if end - start != len(noted.words) or len(now) != len(was) or to_shape(table.texts[row]) != shape:
                continue
            swaps = {pair for pair in zip(was, now, strict=True) if pair[0] != pair[1]}
            own = [(name, new) for name, new in swaps if name in noted.words]
            is_replaced = all(new not in known and name not in body for name, new in own)
            is_replaced = is_replaced and (is_bare_name or all(body.count(new) > 1 for _, new in own))
            is_consistent = len(dict(swaps)) == len(swaps) == len({new for _, new in swaps})
            if own and is_replaced and is_consistent and Hamming.normalized_similarity(was, now) >= _LEAST_UNRENAMED:
                found.append(row)
    if len(found) != 1 or (not old and is_among_twins(search.anchor.twins, table, found[0])):
        return None
    return table.lines[found[0]]


def find_verified_line(search: LineSearch) -> int | None:
    """Returns the line that reads as the noted one did when it was verified, if the note has followed an edit since.

    That is where the note belongs once the edit is undone, even if its new anchor knows that line as a twin.
    """
    anchor, noted, home = search.anchor, search.noted, search.home
    if home is None or anchor.verified_at is None:
        return None
    if home.blob.startswith(anchor.verified_at[0]):
        return anchor.verified_at[1]
    table, scope = get_table(home, noted.is_words), search.original
    rows = table.between(scope.start, scope.end) if scope else range(len(table.lines))
    fits: dict[int, int] = {}
    for row in rows if len(rows) <= _MAX_FINGERPRINTED else ():
        line = table.lines[row]
        if find_scope_name(home, line) == noted.scope and compute_fingerprint(home, line) == anchor.fingerprint:
            fits[line] = Postfix.similarity(noted.before, table.stream[: table.starts[row]])
            fits[line] += Prefix.similarity(noted.after, table.stream[table.starts[row + 1] :])
    most = max(fits.values(), default=0)
    best = [line for line, fit in fits.items() if fit == most]
    return best[0] if len(best) == 1 and most >= _LEAST_PART_WORDS else None


def is_stored_line(anchor: Anchor, source: Source) -> bool:
    """Whether the note's snippet is at the note's line number."""
    if not anchor.line or not anchor.snippet:
        return False
    return to_key(cut_snippet(source.line(anchor.line))) == to_key(cut_snippet(anchor.snippet))


def _find_by_context(noted: LineProfile, table: LineTable) -> int | None:
    """Returns the only row that has the noted line's text and the same words around it."""
    before = noted.before[-_PROOF_WORDS:]
    passage = before + noted.words + noted.after[:_PROOF_WORDS]
    position = table.stream.find(passage)
    if not noted.words or position < 0 or position != table.stream.rfind(passage):
        return None
    row = table.row_at_word(position + len(before))
    return row if table.keys[row] == noted.key else None


def _find_by_diff(noted: LineProfile, origin: Origin, table: LineTable) -> int | None:
    """Returns the row that a diff gives, if its neighbours match too. Only this tells identical blocks apart."""
    old_table = get_table(origin.source, noted.is_words) if origin.source else None
    old_row = old_table.row_at_line(origin.line or 0) if old_table else None
    if old_table is None or old_row is None:
        return None
    alignment = align(old_table, table)
    row, run = alignment.to_new(old_row) or (None, 0)
    if row is None or run < min(2 * _PROOF_WORDS, len(old_table.stream)):
        return None
    beside = [step for step in (-1, 1) if 0 <= old_row + step < len(old_table.keys)]
    return row if all(alignment.to_new(old_row + step) == (row + step, run) for step in beside) else None


def _find_by_lore_fields(anchor: Anchor, noted: LineProfile, home: Source) -> int | None:
    """Returns the line that `symbol`, `line` and `snippet` agree on, for a note with neither context nor history."""
    symbols = home.outline.find(anchor.symbol or "")
    if not anchor.snippet:
        symbols = prefer_definitions(symbols) if anchor.line is None else symbols
        return symbols[0].line if len(symbols) == 1 and anchor.line in (None, symbols[0].line) else None

    def is_in_symbol(line: int) -> bool:
        return not symbols or any(symbol.start <= line <= symbol.end for symbol in symbols)

    wanted = to_key(cut_snippet(anchor.snippet))
    if anchor.line and is_in_symbol(anchor.line) and wanted in to_key(cut_snippet(home.line(anchor.line))):
        return anchor.line if len(noted.words) >= _LEAST_PART_WORDS or is_stored_line(anchor, home) else None
    table = get_table(home, noted.is_words)
    same = [line for line, key in zip(table.lines, table.keys, strict=True) if key == noted.key and is_in_symbol(line)]
    if not same and symbols and len(noted.words) >= _LEAST_PART_WORDS:
        holding = (line for line, key in zip(table.lines, table.keys, strict=True) if noted.key in key)
        same = list(filter(is_in_symbol, holding))
    # If the note's symbol is gone, a short line that matches elsewhere is probably another one.
    is_distinctive = symbols or not anchor.symbol or not home.outline.symbols or len(noted.words) >= _LEAST_PART_WORDS
    return same[0] if len(same) == 1 and is_distinctive else None
