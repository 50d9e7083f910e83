"""Where a note belongs today. Cheap and certain steps come first, and a doubtful match counts as none."""

import math
from dataclasses import replace

from lore_ls.anchor.certain import in_unchanged_file, is_stored_line, without_weighing
from lore_ls.anchor.model import Anchor, Candidate, Files, Origin, Placed, Shortlist
from lore_ls.anchor.paths import place_path
from lore_ls.anchor.placements import lost, on_line, on_match, on_symbol
from lore_ls.anchor.rows import snippet_of, squashed_text
from lore_ls.anchor.search import Match, Search
from lore_ls.anchor.subject import subject_for
from lore_ls.anchor.symbols import same_declaration, surviving_scope
from lore_ls.anchor.vocabulary import Vocabulary, likeliest, relatives
from lore_ls.anchor.words import squashed
from lore_ls.syntax.source import Source

# The chance that a match needs, against every other and against none. Higher misplaces fewer notes and loses more.
ACCEPTED = 0.75
# With this chance no other file is searched, and the place is stored without asking.
_BEYOND_DOUBT = 0.95
# A lost note offers this many candidates, if they read at all like its line and the odds are not too faint.
_OFFERED = 3
_WORTH_OFFERING = 0.5
_FAINT = -7.0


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
        if home and (line := in_unchanged_file(anchor, origin, home)):
            is_first_text = anchor.blob is None or home.blob.startswith(anchor.blob)
            how = "the file is unchanged" if is_first_text else "the file is as it was committed with the note"
            return on_line(anchor, origin, home, line, how)
        search = Search(anchor, subject_for(anchor, origin, home), origin, home, self.files.kind)
        if home and (line := without_weighing(search)):
            return on_line(anchor, origin, home, line, "the same line in the same surroundings")
        matches = search.matches_in([home] if home else [])
        if chance(matches) >= _BEYOND_DOUBT:
            return on_match(search, matches[0], chance(matches), is_certain=True)
        shortlist, others = self.other_files(search)
        matches = search.matches_in(others, matches)
        return replace(_best_answer(search, matches, others), looked_elsewhere=True, shortlist=shortlist)

    def other_files(self, search: Search) -> tuple[Shortlist, list[Source]]:
        """The few files that the noted code is likeliest to have moved to, and what they were chosen from."""
        home, past = search.anchor.path, search.origin.past
        paths = self.files.paths() if past is None else filter(past.changed().__contains__, self.files.paths())
        shortlist = self._vocabulary.shortlist(search.subject, home, relatives(home, paths), self.files)
        return shortlist, list(filter(None, map(self.files.source, likeliest(shortlist))))


def is_untouched(anchor: Anchor, files: Files) -> bool:
    """Whether the note can be placed with no history, because what it is on is as it was."""
    if not anchor.is_on_code:
        return files.kind(anchor.path) == "file" or files.has_files_in(anchor.path)
    return bool(anchor.blob and (files.blob(anchor.path) or "").startswith(anchor.blob))


def line_in(source: Source, anchor: Anchor) -> int | None:
    """The noted line in a version of the file from about the time that the note was written."""
    if not anchor.snippet and anchor.line and source.line(anchor.line).strip():
        symbols = source.outline.find(anchor.symbol or "")
        is_inside = not symbols or any(symbol.start <= anchor.line <= symbol.end for symbol in symbols)
        return anchor.line if is_inside else line_in(source, replace(anchor, line=None))
    if anchor.blob is None and is_stored_line(anchor, source):
        return anchor.line
    search = Search(anchor, subject_for(anchor, Origin(), source), Origin(), source, lambda _: None)
    if line := without_weighing(search):
        return line
    matches = search.matches_in([source])
    return matches[0].line if chance(matches) >= _BEYOND_DOUBT else None


def sought(snippet: str | None, symbol: str | None) -> str:
    """What the squashed text of a file holds once the noted line is in it."""
    return squashed(snippet or (symbol or "").rpartition(".")[2])


def has_gained(wanted: str, old: Source | None, new: Source) -> bool:
    """Whether what is `sought` was just typed or pasted into the file."""
    count = squashed_text(new).count(wanted) if wanted else 0
    return count > 0 and count > (squashed_text(old).count(wanted) if old else 0)


def chance(matches: list[Match]) -> float:
    """That the first of the ranked matches is the noted line."""
    odds = [math.exp(match.score) for match in matches]
    return odds[0] / (1 + sum(odds)) if odds else 0.0


def _best_answer(search: Search, matches: list[Match], others: list[Source]) -> Placed:
    anchor, origin, home = search.anchor, search.origin, search.home
    declaration = same_declaration(search)
    if chance(matches) >= ACCEPTED and (declaration is None or matches[0].source is home):
        return on_match(search, matches[0], chance(matches), chance(matches) >= _BEYOND_DOUBT)
    if home and declaration:
        return on_line(anchor, origin, home, declaration, "an edited line that declares the same name")
    scope = surviving_scope(search, others)
    if scope and not search.subject.text and anchor.line is None:
        return on_line(anchor, origin, scope[0], scope[1].line, f"its symbol, moved from {anchor.path}", False)
    placed = on_symbol(anchor, *scope) if scope else lost(search, len(matches) > 1 and matches[1].score > 0)
    offered = [match for match in matches if match.evidence["like letters"] >= _WORTH_OFFERING and match.score > _FAINT]
    return replace(placed, candidates=tuple(map(_candidate, offered[:_OFFERED])))


def _candidate(match: Match) -> Candidate:
    symbol = match.source.outline.symbol_at(match.line)
    text = snippet_of(match.source.line(match.line))
    return Candidate(match.source.path, match.line, symbol.qualified if symbol else None, text)
