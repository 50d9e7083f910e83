"""The resolver's answers for a note on code, each with the line that explains it."""

from lore_ls.anchor.freshness import freshness, has_syntax_error, noted_lines
from lore_ls.anchor.line_profile import find_scope
from lore_ls.anchor.model import Anchor, Freshness, Origin, Placed
from lore_ls.anchor.search import LineMatch, LineSearch
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.source import Source

_MEANS = {"old text": "by comparing with the old text", "anchor": "by its stored context", "snippet": "by its snippet"}


def on_line(anchor: Anchor, origin: Origin, source: Source, line: int, how: str, is_certain: bool = True) -> Placed:
    """Returns the placement on this line, with its symbol and freshness. `how` explains it to a person."""
    symbol = source.outline.symbol_at(line)
    name = symbol.qualified if symbol else None
    state = _judge_freshness(anchor, origin, source, line)
    return Placed(source.path, line, name, placement="line", how=how, freshness=state, is_certain=is_certain)


def _place_on_match(search: LineSearch, match: LineMatch, chance: float, is_certain: bool) -> Placed:
    scope, was = find_scope(match.source, match.line), search.noted.scope
    facts = ["the same line" if match.evidence["same text"] else "an edited line"]
    if was and scope and scope.qualified != was:
        facts.append(f"now in {scope.qualified} rather than {was}")
    if match.source is not search.home:
        facts.append(f"moved from {search.anchor.path}")
    how = f"{', '.join(facts)}, found {_MEANS[search.knowledge]} ({min(chance, 0.99):.0%} sure)"
    return on_line(search.anchor, search.origin, match.source, match.line, how, is_certain)


def _place_on_symbol(anchor: Anchor, source: Source, symbol: Symbol) -> Placed:
    how = f"the noted line was not found, so the note is shown on {symbol.qualified}, which held it"
    state: Freshness = "changed" if anchor.fingerprint else "unknown"
    return Placed(source.path, symbol.line, symbol.qualified, placement="symbol", how=how, freshness=state)


def _report_lost(search: LineSearch, is_ambiguous: bool) -> Placed:
    anchor = search.anchor
    if is_ambiguous:
        how = "several lines could be the noted one"
    elif search.home is None:
        how = f"{anchor.path} is gone, and no other file has the noted code"
    elif search.noted.text or anchor.symbol:
        how = f"the noted code is no longer in {anchor.path}"
    else:
        how = "it has a line number but no snippet or symbol to check that against"
    return Placed(anchor.path, placement="lost", how=how, symbol=anchor.symbol)


def _judge_freshness(anchor: Anchor, origin: Origin, source: Source, line: int) -> Freshness:
    state = freshness(anchor.fingerprint, source, line)
    if state != "fresh" and origin.source and origin.line and has_syntax_error(source, line):
        # Half-typed code nearby can spoil the parse of lines that nobody has touched.
        first, last = noted_lines(origin.source, origin.line)
        start = line - origin.line + first - 1
        if start >= 0 and origin.source.lines[first - 1 : last] == source.lines[start : start + last - first + 1]:
            return freshness(anchor.fingerprint, origin.source, origin.line)
    return state
