"""Weighing the likely lines for one note. Each is also asked what else it could have come from."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from lore_ls.anchor.alignment import align
from lore_ls.anchor.evidence import Evidence, Scored, likeliest, weighed
from lore_ls.anchor.model import Anchor, Origin
from lore_ls.anchor.rows import Rows, rows_of
from lore_ls.anchor.subject import Subject, subject_at
from lore_ls.anchor.twins import file_mark, is_among_twins, lead_over_twins, twins_of
from lore_ls.anchor.vocabulary import is_foreign, nearness
from lore_ls.anchor.weights import WEIGHTS
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath, basename

# So many lines of each file are weighed.
_FINALISTS = 4
# A line that scores less, or so far below another, stands no chance, so nobody asks where else it came from.
_HOPELESS = -4.0
_OUT_OF_REACH = 7.0
# An unchanged run of so many words is as good as proof.
_SOLID_RUN_WORDS = 60
# A lead in likeness of about this much counts in full.
_LEAD_SCALE = 4.0
# A line this short, such as `return None`, is only followed into another symbol with this much of its symbol's body
# or of its neighbours.
_BOILERPLATE_WORDS = 2
_LEAST_BODY = 0.5
_LEAST_NEIGHBOURS = 0.8
# A line that is less like the noted one than this needs some of that body too.
_TELLING_PIECES = 0.7
# A line with less in common than either of these was not edited but replaced, however well its place fits.
_LEAST_WORDS = 0.25
_LEAST_PIECES = 0.6


@dataclass(frozen=True)
class Match:
    source: Source
    line: int
    evidence: Evidence
    score: float
    """The log of the odds that this is the noted line rather than none."""


class Search:
    def __init__(
        self, anchor: Anchor, subject: Subject, origin: Origin, home: Source | None, kind: Callable[[RepoPath], object]
    ) -> None:
        """`kind` says what is at a path today, if anything."""
        self.anchor, self.subject, self.origin, self.home, self._kind = anchor, subject, origin, home, kind
        self.knows = "old text" if origin.source else "anchor" if subject.copies else "snippet"
        self._earlier: dict[Source, Source | None] = {}

    def matches_in(self, sources: Iterable[Source], known: Iterable[Match] = (), every: bool = False) -> list[Match]:
        """The likeliest lines of these files, ranked together with those already known.

        With `every`, hopeless lines too get all their evidence, as fitting the weights needs.
        """
        found = (match for source in sources if self.subject.text for match in self._matches(source, every))
        return sorted(
            [*known, *(match for match in found if not self._is_ruled_out(match))],
            key=lambda match: -match.score,
        )

    def earlier(self, source: Source) -> Source | None:
        """The old version of a file, which may have lain in another folder."""
        if source not in self._earlier:
            self._earlier[source] = self._find_earlier(source)
        return self._earlier[source]

    def _matches(self, source: Source, every: bool) -> Iterator[Match]:
        rows, weights = rows_of(source, self.subject.is_words), WEIGHTS[self.knows]
        least = _HOPELESS
        for hearing in likeliest(self.subject, source, rows, _FINALISTS):
            evidence = hearing.evidence | {"base": 1} | self._of_file(source, hearing.evidence)
            if self.origin.source is None or evidence["fewer copies"]:
                lead = lead_over_twins(self._twins, self.subject, source, rows, hearing.spot.row)
                evidence |= {"a twin fits better": max(0.0, -lead), "a twin fits as well": lead <= 0}
            if self.origin.source is None and not evidence["same text"] and source is self.home:
                evidence["its text was already there"] = is_among_twins(self._twins, rows, hearing.spot.row)
            if self.origin.source and (every or weighed(evidence, weights) > least):
                evidence |= self._of_other_origins(self.origin.source, source, rows, hearing)
            score = weighed(evidence, weights)
            least = max(least, score - _OUT_OF_REACH)
            yield Match(source, rows.lines[hearing.spot.row], evidence, score)

    def _is_ruled_out(self, match: Match) -> bool:
        """What no weight of other evidence makes up for."""
        evidence = match.evidence
        is_replacement = evidence["like words"] < _LEAST_WORDS and evidence["like pieces"] < _LEAST_PIECES
        return is_replacement or self._is_stray(evidence) or self._is_twin(match)

    def _is_stray(self, evidence: Evidence) -> bool:
        """Whether the line says too little for itself to be followed into strange surroundings."""
        if self.subject.scope is None or evidence["same scope"] or evidence["same name"]:
            return False
        if len(self.subject.words) <= _BOILERPLATE_WORDS:
            least_body = _LEAST_BODY
        elif evidence["like pieces"] < _TELLING_PIECES:
            least_body = _LEAST_BODY / 2
        else:
            return False
        return evidence["like rest of body"] < least_body and evidence.get("near", 0) < _LEAST_NEIGHBOURS

    def _is_twin(self, match: Match) -> bool:
        """Whether the line was already there, beside the noted one."""
        evidence, fits_a_twin = match.evidence, match.evidence.get("a twin fits better", 0) > 0
        if not evidence["same text"]:
            return bool(self.origin.source is None and evidence.get("its text was already there"))
        if evidence.get("its text was already there"):
            return self.earlier(match.source) is not self.origin.source or evidence["lead"] < 0 or fits_a_twin
        if evidence.get("the file had the line before"):
            return rows_of(match.source, self.subject.is_words).counts[self.subject.key] == 1
        return bool(evidence["fewer copies"] and fits_a_twin)

    @cached_property
    def _twins(self) -> str:
        old = self.origin.source
        rows = rows_of(old, self.subject.is_words) if old else None
        row = rows.at_line(self.origin.line or 0) if rows else None
        return twins_of(old, rows, row) if old and rows and row is not None else self.anchor.twins

    def _of_file(self, source: Source, evidence: Evidence) -> Evidence:
        if source is self.home:
            return {}
        home, path, scope = self.anchor.path, source.path, self.subject.scope
        company = max(evidence.get("neighbours in any order", 0), evidence["like body"])
        return {
            "same file name": basename(path).partition(".")[0] == basename(home).partition(".")[0],
            "its file is gone": self.home is None,
            "a far folder": 1 - nearness(home, path),
            "a folder of copies": is_foreign(home, path),
            "its scope stayed behind": bool(self.home and scope and self.home.outline.find_exact(scope)),
            "moved without its neighbours": 1 - company,
            "the file had the line before": not self.origin.past and file_mark(path, home) in self.anchor.twin_files,
        }

    def _of_other_origins(self, old: Source, source: Source, rows: Rows, hearing: Scored) -> Evidence:
        """Whether the row is better explained as what became of another old line."""
        is_words, row, earlier = self.subject.is_words, hearing.spot.row, self.earlier(source)
        candidate = subject_at(source, rows.lines[row], is_words)
        assert candidate
        own, rival, evidence = hearing.likeness, 0.0, {}
        for other in [old, earlier] if earlier and earlier is not old else [old]:
            old_rows = rows_of(other, is_words)
            noted = old_rows.at_line(self.origin.line or 0) if other is old else None
            for likeness, spot, _ in likeliest(candidate, other, old_rows, 2):
                if noted is not None and (spot.row == noted or spot.start <= old_rows.starts[noted] < spot.end):
                    own = max(own, likeness)
                else:
                    rival = max(rival, likeness)
            if other is earlier:
                came_from, run = align(old_rows, rows).backward(row) or (noted, 0)
                solidity = min(1.0, math.log1p(run) / math.log1p(_SOLID_RUN_WORDS))
                others = old_rows.counts[candidate.key] - (noted is not None and candidate.key == self.subject.key)
                evidence = {
                    "taken by another line": solidity * (came_from != noted),
                    "its text was already there": others >= rows.counts[candidate.key],
                }
        return evidence | {"lead": math.tanh((own - rival) / _LEAD_SCALE)}

    def _find_earlier(self, source: Source) -> Source | None:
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
