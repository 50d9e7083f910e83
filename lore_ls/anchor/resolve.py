"""Finds where a note belongs today. Exact checks come first, then scoring, and a doubtful match counts as none."""

import math

from lore_ls.anchor.exact import (
    find_exact_match,
    find_in_unchanged_file,
    find_intact_line,
    find_renamed_line,
    find_verified_line,
    is_stored_line,
)
from lore_ls.anchor.file_kinds import find_like_files, is_among_copies
from lore_ls.anchor.freshness import check_freshness, find_noted_range, has_syntax_error
from lore_ls.anchor.line_profile import find_scope, profile_anchor
from lore_ls.anchor.line_table import cut_snippet
from lore_ls.anchor.model import Anchor, Candidate, Files, Freshness, Origin, Placed, Shortlist
from lore_ls.anchor.paths import place_path
from lore_ls.anchor.search import LineMatch, LineSearch
from lore_ls.anchor.symbols import find_declaration, find_surviving_scope
from lore_ls.anchor.vocabulary import Vocabulary, pick_best_files
from lore_ls.frozen import replace
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.source import Source

# The probability that a match needs, against all others and none. Higher misplaces fewer notes and loses more.
# Less is asked with the old text, which also shows whether another old line explains the match.
ACCEPTED = {"old text": 0.65, "anchor": 0.75, "snippet": 0.75}
# With this probability no other file is searched, and the place is stored without asking.
_BEYOND_DOUBT = 0.95
# A lost note offers this many candidates, if they read at all like its line and their score is not too low.
_OFFERED = 3
_WORTH_OFFERING = 0.5
_FAINT = -7.0

_SAME_LINE = "the same line in the same surroundings"
_MEANS = {"old text": "by comparing with the old text", "anchor": "by its stored context", "snippet": "by its snippet"}


class Resolver:
    def __init__(self, files: Files, vocabulary: Vocabulary) -> None:
        self.files, self._vocabulary = files, vocabulary

    def place(self, anchor: Anchor, origin: Origin) -> Placed:
        if not anchor.is_on_code or self.files.kind(anchor.path) == "folder":
            return place_path(anchor, origin, self.files)
        home = self.files.source(anchor.path)
        if home is None and self.files.kind(anchor.path):
            # The code may well be there still, so a like line in another file is no sign of a move.
            how = f"{anchor.path} is unreadable, binary or too large to search"
            return Placed(anchor.path, placement="lost", how=how, symbol=anchor.symbol)
        if home and (line := find_in_unchanged_file(anchor, origin, home)):
            is_first_text = anchor.blob is None or home.blob.startswith(anchor.blob)
            how = "the file is unchanged" if is_first_text else "the file is as it was committed with the note"
            return place_on_line(anchor, origin, home, line, how)
        search = LineSearch(anchor, profile_anchor(anchor, origin, home), origin, home, self.files.kind)
        if home and (line := find_exact_match(search)):
            return place_on_line(anchor, origin, home, line, _SAME_LINE)
        if home and (line := find_renamed_line(search)):
            return place_on_line(anchor, origin, home, line, f"{_SAME_LINE}, with new names")
        matches = search.find_matches([home] if home else [])
        chance = _estimate_chance(search, matches)
        if chance >= _BEYOND_DOUBT and not _yields_to_declaration(search, matches[0]):
            return _place_on_match(search, matches[0], chance, is_certain=True)
        shortlist, others = self.find_other_files(search)
        placed = _place_in_renamed_file(search, others)
        placed = placed or _choose_placement(search, search.find_matches(others, matches), others)
        return replace(placed, looked_elsewhere=True, shortlist=shortlist)

    def find_other_files(self, search: LineSearch) -> tuple[Shortlist, list[Source]]:
        """Returns the shortlist of other files, and the few of them that the noted code most likely moved to."""
        home, past = search.anchor.path, search.origin.past
        paths = self.files.paths() if past is None else filter(past.changed().__contains__, self.files.paths())
        shortlist = self._vocabulary.shortlist(search.noted, home, find_like_files(home, paths), self.files, past)
        best = map(self.files.source, pick_best_files(shortlist))
        return shortlist, [source for source in best if source and not search.is_copy_of_home(source)]


def is_untouched(anchor: Anchor, files: Files) -> bool:
    """Whether the note can be placed without history, because its file is unchanged or its path still exists."""
    if not anchor.is_on_code:
        return files.kind(anchor.path) == "file" or files.has_files_in(anchor.path)
    # `files.blob` would make a commit list all its files.
    return bool(anchor.blob and (home := files.source(anchor.path)) and home.blob.startswith(anchor.blob))


def place_intact(anchor: Anchor, files: Files) -> Placed | None:
    """Places a note whose file has changed only away from its code. That needs neither git nor the old text."""
    home = files.source(anchor.path) if anchor.blob and anchor.line and not anchor.end_line else None
    line = find_intact_line(anchor, home) if home else None
    placed = place_on_line(anchor, Origin(), home, line, _SAME_LINE) if home and line else None
    return placed if placed and placed.freshness == "fresh" else None


def find_noted_line(source: Source, anchor: Anchor) -> int | None:
    """Returns the noted line in a version of the file from about the time that the note was written."""
    if not anchor.snippet and anchor.line and source.line(anchor.line).strip():
        symbols = source.outline.find(anchor.symbol or "")
        is_inside = not symbols or any(symbol.start <= anchor.line <= symbol.end for symbol in symbols)
        return anchor.line if is_inside else find_noted_line(source, replace(anchor, line=None))
    if anchor.blob is None and is_stored_line(anchor, source):
        return anchor.line
    search = LineSearch(anchor, profile_anchor(anchor, Origin(), source), Origin(), source, lambda _: None)
    if line := find_exact_match(search):
        return line
    matches = search.find_matches([source])
    return matches[0].line if _estimate_chance(search, matches) >= _BEYOND_DOUBT else None


def place_on_line(
    anchor: Anchor, origin: Origin, source: Source, line: int, how: str, is_certain: bool = True
) -> Placed:
    """Returns the placement on this line, with its symbol and freshness. `how` explains it to a person."""
    name, state = source.outline.name_at(line), _judge_freshness(anchor, origin, source, line)
    return Placed(source.path, line, name, placement="line", how=how, freshness=state, is_certain=is_certain)


def _estimate_chance(search: LineSearch, matches: list[LineMatch]) -> float:
    """Returns the probability that the first of the ranked matches is the noted line, or a piece of it."""
    odds = [math.exp(match.score) for match in matches]
    wanted = (odd for odd, match in zip(odds, matches, strict=True) if search.is_one_line(matches[0], match))
    return sum(wanted) / (1 + sum(odds))


def _place_in_renamed_file(search: LineSearch, others: list[Source]) -> Placed | None:
    """Places a note whose file is gone, if exactly one of the others is new and has its very text."""
    anchor, origin = search.anchor, search.origin
    if search.home or not (origin.source and origin.line and origin.past):
        return None
    same = [source for source in others if source.text == origin.source.text and not origin.past.kind(source.path)]
    if len(same) != 1 or is_among_copies(anchor.path, same[0].path):
        return None
    return place_on_line(anchor, origin, same[0], origin.line, f"its file moved from {anchor.path}, and is unchanged")


def _choose_placement(search: LineSearch, matches: list[LineMatch], others: list[Source]) -> Placed:
    anchor, origin, home = search.anchor, search.origin, search.home
    declaration, chance = _find_declaration(search), _estimate_chance(search, matches)
    if chance >= ACCEPTED[search.knowledge] and not _yields_to_declaration(search, matches[0]):
        return _place_on_match(search, matches[0], chance, chance >= _BEYOND_DOUBT)
    if home and declaration:
        return place_on_line(anchor, origin, home, declaration, "an edited line that declares the same name")
    if home and (line := find_verified_line(search)):
        return place_on_line(anchor, origin, home, line, "the line is back as it was last verified", False)
    scope = find_surviving_scope(search, others)
    if scope and home and search.original and search.is_copy_of_original(*scope):
        scope = home, search.original
    if scope and _has_lost_its_body(scope[1], origin):
        scope = None
    if scope and not search.noted.text and anchor.line is None:
        return place_on_line(anchor, origin, scope[0], scope[1].line, f"its symbol, moved from {anchor.path}", False)
    is_ambiguous = len(matches) > 1 and matches[1].score > 0
    placed = _place_on_symbol(anchor, *scope) if scope else _report_lost(search, is_ambiguous)
    offered = [match for match in matches if match.evidence["like letters"] >= _WORTH_OFFERING and match.score > _FAINT]
    return replace(placed, candidates=tuple(map(_make_candidate, offered[:_OFFERED])))


def _yields_to_declaration(search: LineSearch, match: LineMatch) -> bool:
    """Whether a line that still declares the noted name has a better claim than the match.

    Only an edited declaration of another function or class in the same file keeps the note: the name may have stayed
    behind on a wrapper.
    """
    line = _find_declaration(search)
    declared = search.home.outline.symbol_at(line) if search.home and line else None
    if declared is None or match.source is not search.home:
        return declared is not None
    if declared.start <= match.line <= declared.end:
        return match.line != line and bool(match.span.is_part or not match.evidence["same text"])
    return declared.kind == "value"


def _find_declaration(search: LineSearch) -> int | None:
    line = find_declaration(search)
    symbol = search.home.outline.symbol_at(line) if search.home and line else None
    return None if symbol and _has_lost_its_body(symbol, search.origin) else line


def _has_lost_its_body(symbol: Symbol, origin: Origin) -> bool:
    """Whether only a signature is left of the function that held the noted line. That cannot stand for the code."""
    was = find_scope(origin.source, origin.line) if origin.source and origin.line else None
    if was is None or was.prototype or was.kind != "function" or symbol.kind != "function":
        return False
    return symbol.prototype or (was.node.type != symbol.node.type and _has_body(was) and not _has_body(symbol))


def _has_body(symbol: Symbol) -> bool:
    nodes = (symbol.node, *symbol.node.children, *(inner for node in symbol.node.children for inner in node.children))
    return any(node.child_by_field_name("body") for node in nodes)


def _make_candidate(match: LineMatch) -> Candidate:
    text = cut_snippet(match.source.line(match.line))
    return Candidate(match.source.path, match.line, match.source.outline.name_at(match.line), text)


def _place_on_match(search: LineSearch, match: LineMatch, chance: float, is_certain: bool) -> Placed:
    scope, was = find_scope(match.source, match.line), search.noted.scope
    facts = ["the same line" if match.evidence["same text"] else "an edited line"]
    if was and scope and scope.qualified != was:
        facts.append(f"now in {scope.qualified} rather than {was}")
    if match.source is not search.home:
        facts.append(f"moved from {search.anchor.path}")
    how = f"{', '.join(facts)}, found {_MEANS[search.knowledge]} ({min(chance, 0.99):.0%} sure)"
    return place_on_line(search.anchor, search.origin, match.source, match.line, how, is_certain)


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
    state = check_freshness(anchor.fingerprint, source, line)
    if state != "fresh" and origin.source and origin.line and has_syntax_error(source, line):
        # Half-typed code nearby can spoil the parse of lines that nobody has touched.
        first, last = find_noted_range(origin.source, origin.line)
        start = line - origin.line + first - 1
        if start >= 0 and origin.source.lines[first - 1 : last] == source.lines[start : start + last - first + 1]:
            return check_freshness(anchor.fingerprint, origin.source, origin.line)
    return state
