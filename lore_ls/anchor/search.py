"""Scores the candidate lines for one note, also checking which other old line each could have come from."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz.distance import LCSseq

from lore_ls.anchor.copies import find_original, has_other_signature, is_copied_file, is_copied_symbol
from lore_ls.anchor.evidence import Evidence, ScoredSpan, rank_spans, weigh
from lore_ls.anchor.file_kinds import compare_folders, is_among_copies
from lore_ls.anchor.line_profile import LineProfile, find_scope, profile_line
from lore_ls.anchor.line_table import LineTable, align, get_table
from lore_ls.anchor.model import Anchor, Origin
from lore_ls.anchor.spans import WordSpan
from lore_ls.anchor.twins import compare_with_twins, find_twins, hash_file_name, is_among_twins
from lore_ls.anchor.weights import WEIGHTS
from lore_ls.anchor.words import hash_words
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath, basename

# This many lines of each file are scored.
_FINALISTS = 4
# A line that scores less, or so far below another, cannot win, so its other possible origins are not checked.
_HOPELESS = -4.0
_OUT_OF_REACH = 7.0
# An unchanged run of this many words is as good as proof.
_SOLID_RUN_WORDS = 60
# A lead in likeness of about this much counts in full.
_LEAD_SCALE = 4.0
# A line this short, such as `return None`, is only followed into another symbol with this much of its symbol's body
# or of its neighbours.
_BOILERPLATE_WORDS = 2
_LEAST_BODY = 0.5
_LEAST_NEIGHBOURS = 0.8
# A line that is less like the noted one than this needs some of that body too.
_SIMILAR_PIECES = 0.7
# A line with less in common than either of these was not edited but replaced, however well its place fits.
_LEAST_WORDS = 0.25
_LEAST_PIECES = 0.6
# The pieces of a line that was split are at most this far apart.
_SPLIT_ROWS = 2

_KindOf = Callable[[RepoPath], object]
"""Says what is at a path today, if anything."""


@dataclass(frozen=True)
class LineMatch:
    source: Source
    line: int
    evidence: Evidence
    score: float
    """The log of the odds that this is the noted line rather than none."""
    span: WordSpan


class LineSearch:
    """The search for one note. `knowledge` says what is known of the noted line, and so which weights apply."""

    def __init__(self, anchor: Anchor, noted: LineProfile, origin: Origin, home: Source | None, kind: _KindOf) -> None:
        self.anchor, self.noted, self.origin, self.home, self._kind = anchor, noted, origin, home, kind
        self.knowledge = "old text" if origin.source else "anchor" if noted.copies else "snippet"
        self._old_versions: dict[Source, Source | None] = {}
        self._inheritances: dict[Source, float] = {}

    def find_matches(
        self, sources: Iterable[Source], known: Iterable[LineMatch] = (), every: bool = False
    ) -> list[LineMatch]:
        """Returns the best matches in these files, ranked together with those already `known`.

        With `every`, hopeless lines too get all their evidence, as fitting the weights needs.
        """
        found = (match for source in sources if self.noted.text for match in self._score_file(source, every))
        kept = (match for match in found if not self._is_ruled_out(match))
        return sorted([*known, *kept], key=lambda match: -match.score)

    def is_one_line(self, one: LineMatch, other: LineMatch) -> bool:
        """Whether two matches are pieces of the noted line, which has been split, and so are no rivals."""
        first, second = sorted((one.span, other.span))
        if one.source is not other.source or one is other:
            return one is other
        if second.start < first.end:
            return True
        stream, words = get_table(one.source, self.noted.is_words).stream, self.noted.words
        apart = [LCSseq.similarity(words, stream[span.start : span.end]) for span in (first, second)]
        together = LCSseq.similarity(words, stream[first.start : second.end])
        return second.row - first.row <= _SPLIT_ROWS and together > max(apart) and sum(apart) <= together + 1

    def get_old_version(self, source: Source) -> Source | None:
        """Returns the old version of a file, which may have been in another folder."""
        if source not in self._old_versions:
            self._old_versions[source] = self._find_old_version(source)
        return self._old_versions[source]

    @cached_property
    def original(self) -> Symbol | None:
        return find_original(self.noted, self.origin.source, self.home)

    def is_copy_of_home(self, source: Source) -> bool:
        return is_copied_file(self.home, source, self.get_old_version(source))

    def is_copy_of_original(self, source: Source, symbol: Symbol | None) -> bool:
        home, original = self.home, self.original
        if not (home and original and symbol and is_copied_symbol(self.noted, home, original, source, symbol)):
            return False
        return bool(self.origin.source) or not has_other_signature(home, original, source, symbol)

    def _score_file(self, source: Source, every: bool) -> Iterator[LineMatch]:
        table, weights = get_table(source, self.noted.is_words), WEIGHTS[self.knowledge]
        least = _HOPELESS
        for scored in rank_spans(self.noted, source, table, _FINALISTS):
            evidence = scored.evidence | {"base": 1} | self._compare_file(source, scored.evidence)
            symbol = source.outline.symbol_at(line := table.lines[scored.span.row])
            evidence["declares the same name"] = bool(symbol and symbol.line == line and symbol.name == self._declared)
            if self.origin.source is None or evidence["fewer copies"]:
                lead = compare_with_twins(self._twins, self.noted, source, table, scored.span.row)
                evidence |= {"a twin fits better": max(0.0, -lead), "a twin fits as well": lead <= 0}
            if self.origin.source is None and not evidence["same text"] and source is self.home:
                evidence["its text was already there"] = is_among_twins(self._twins, table, scored.span.row)
            if self.origin.source and (every or weigh(evidence, weights) > least):
                evidence |= self._compare_origins(self.origin.source, source, table, scored)
            score = weigh(evidence, weights)
            least = max(least, score - _OUT_OF_REACH)
            yield LineMatch(source, line, evidence, score, scored.span)

    def _is_ruled_out(self, match: LineMatch) -> bool:
        """Whether the match fails a rule that no other evidence can outweigh."""
        evidence = match.evidence
        is_replacement = evidence["like words"] < _LEAST_WORDS and evidence["like pieces"] < _LEAST_PIECES
        if is_replacement or self._is_stray(evidence) or self._is_twin(match):
            return True
        return self.is_copy_of_original(match.source, find_scope(match.source, match.line))

    def _is_stray(self, evidence: Evidence) -> bool:
        """Whether the line is too generic, or too changed, to be followed into another symbol with other neighbours."""
        if self.noted.scope is None or evidence["same scope"] or evidence["same name"]:
            return False
        if len(self.noted.words) <= _BOILERPLATE_WORDS:
            least_body = _LEAST_BODY
        elif evidence["like pieces"] < _SIMILAR_PIECES:
            least_body = _LEAST_BODY / 2
        else:
            return False
        return evidence["like rest of body"] < least_body and evidence.get("near", 0) < _LEAST_NEIGHBOURS

    def _is_twin(self, match: LineMatch) -> bool:
        """Whether the line was already there, beside the noted one."""
        evidence, fits_a_twin = match.evidence, match.evidence.get("a twin fits better", 0) > 0
        if not evidence["same text"]:
            return bool(self.origin.source is None and evidence.get("its text was already there"))
        if evidence.get("its text was already there"):
            return self.get_old_version(match.source) is not self.origin.source or evidence["lead"] < 0 or fits_a_twin
        if evidence.get("the file had the line before"):
            return get_table(match.source, self.noted.is_words).counts[self.noted.key] == 1
        return bool(evidence["fewer copies"] and fits_a_twin)

    @cached_property
    def _declared(self) -> str | None:
        name = (self.anchor.symbol or "").rpartition(".")[2]
        return name if self.noted.role in ("declaration", "value") and hash_words(name) in self.noted.words else None

    @cached_property
    def _twins(self) -> str:
        old = self.origin.source
        table = get_table(old, self.noted.is_words) if old else None
        row = table.row_at_line(self.origin.line or 0) if table else None
        return find_twins(old, table, row) if old and table and row is not None else self.anchor.twins

    def _compare_file(self, source: Source, evidence: Evidence) -> Evidence:
        if source is self.home:
            return {}
        home, path, scope = self.anchor.path, source.path, self.noted.scope
        company = max(evidence.get("neighbours in any order", 0), evidence["like body"])
        return {
            "same file name": basename(path).partition(".")[0] == basename(home).partition(".")[0],
            "came from its file": self._measure_inheritance(source) if self.origin.source else 0,
            "its file is gone": self.home is None,
            "a far folder": 1 - compare_folders(home, path),
            "a folder of copies": is_among_copies(home, path),
            "its scope stayed behind": bool(self.home and scope and self.home.outline.find_exact(scope)),
            "moved without its neighbours": 1 - company,
            "the file had the line before": not self.origin.past
            and hash_file_name(path, home) in self.anchor.twin_files,
        }

    def _measure_inheritance(self, source: Source) -> float:
        """Returns the share of another file's new lines that have left the note's file."""
        if source not in self._inheritances:
            earlier, old = self.get_old_version(source), self.origin.source
            versions = (source, None if earlier is old else earlier, old, self.home)
            theirs, had, ours, kept = (set(get_table(one, False).counts if one else ()) for one in versions)
            self._inheritances[source] = len((theirs - had) & (ours - kept)) / max(1, len(theirs - had))
        return self._inheritances[source]

    def _compare_origins(self, old: Source, source: Source, table: LineTable, scored: ScoredSpan) -> Evidence:
        """Returns the evidence on whether the row more likely came from another old line."""
        is_words, row, earlier = self.noted.is_words, scored.span.row, self.get_old_version(source)
        candidate = profile_line(source, table.lines[row], is_words)
        assert candidate
        own, rival, evidence = scored.likeness, 0.0, {}
        for other in [old, earlier] if earlier and earlier is not old else [old]:
            old_table = get_table(other, is_words)
            own_row = old_table.row_at_line(self.origin.line or 0) if other is old else None
            for likeness, span, _ in rank_spans(candidate, other, old_table, 2):
                if own_row is not None and (span.row == own_row or span.start <= old_table.starts[own_row] < span.end):
                    own = max(own, likeness)
                else:
                    rival = max(rival, likeness)
            if other is earlier:
                gap = align(old_table, table).find_gap(own_row) if own_row is not None else ()
                came_from, run = align(old_table, table).to_old(row) or (own_row, 0)
                solidity = min(1.0, math.log1p(run) / math.log1p(_SOLID_RUN_WORDS))
                others = old_table.counts[candidate.key] - (own_row is not None and candidate.key == self.noted.key)
                evidence = {
                    "where a diff puts it": (row in gap) / math.sqrt(len(gap) or 1),
                    "taken by another line": solidity * (came_from != own_row),
                    "its text was already there": others >= table.counts[candidate.key],
                }
        return evidence | {"lead": math.tanh((own - rival) / _LEAD_SCALE)}

    def _find_old_version(self, source: Source) -> Source | None:
        past, name = self.origin.past, basename(source.path)
        if source is self.home:
            return self.origin.source
        if past and past.kind(source.path):
            return past.source(source.path)
        if self.home is None and name == basename(self.anchor.path):
            return self.origin.source
        if past is None:
            return None
        gone = [path for path in past.changed() if basename(path) == name and past.kind(path) and not self._kind(path)]
        return past.source(gone[0]) if len(gone) == 1 else None
