"""Ranks files by the words that they contain, to choose which to search for a line that has left its own."""

import heapq
import math
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from lore_ls.anchor.file_kinds import compare_folders, find_like_files, is_among_copies
from lore_ls.anchor.gains import NEARBY_WORDS, may_have_gained
from lore_ls.anchor.line_profile import LineProfile
from lore_ls.anchor.model import Clues, Files, RatedFile, Shortlist
from lore_ls.anchor.words import FIRST_HASH, HASHES, hash_words
from lore_ls.text.paths import RepoPath

# A first, cheap ranking keeps this many files for the second, which keeps this many for the resolver to parse.
_SHORTLIST = 24
_SEARCHED = 4
# A revised shortlist keeps up to this many, so that it is still long enough when some have left again.
_RESERVE = 32
# The share of its words that moved code is expected to keep.
_KEPT = 0.85
# A file must hold this share of the pairs of words around the line, and this much of what the best file holds.
_LEAST_PAIRS = 0.2
_NEAR_BEST = 0.6
# A file with longer lines than this, on average, is minified.
_MINIFIED = 400


class _FileWords(NamedTuple):
    version: str | None
    stream: str
    present: int
    """One bit for each hash."""
    gain: float
    """What each wanted word that the file has adds to its score. It is small for a large file, which has most words."""
    loss: float


class _FileScorer:
    """Scores a file for one note."""

    def __init__(self, clues: Clues) -> None:
        self._clues, self._wanted = clues, _to_bits(clues.before + clues.words + clues.after + clues.name)
        self._count = self._wanted.bit_count()

    def score_words(self, file: _FileWords) -> float:
        held = (file.present & self._wanted).bit_count()
        return held * file.gain + (self._count - held) * file.loss

    def score_pairs(self, path: RepoPath, file: _FileWords) -> float:
        clues = self._clues
        around, itself = (sum(pair in file.stream for pair in some) / max(1, len(some)) for some in self._pairs)
        return (
            0.55 * around
            + 0.3 * itself
            + 0.15 * (bool(clues.name) and clues.name in file.stream)
            + 0.15 * compare_folders(clues.home, path)
            - 0.3 * is_among_copies(clues.home, path)
        )

    @cached_property
    def _pairs(self) -> tuple[set[str], set[str]]:
        clues = self._clues
        nearby = clues.before[-NEARBY_WORDS:] + clues.words + clues.after[:NEARBY_WORDS]
        return _to_pairs(nearby), _to_pairs(clues.words) or {clues.words}


class Vocabulary:
    """A cache of the words of each file that was considered, valid until the file changes."""

    def __init__(self) -> None:
        self._known: dict[RepoPath, _FileWords] = {}

    def shortlist(
        self, noted: LineProfile, home: RepoPath, paths: Iterable[RepoPath], files: Files, past: Files | None
    ) -> Shortlist:
        name = hash_words((noted.scope or "").rpartition(".")[2])
        clues = Clues(home, noted.before, noted.words, noted.after, name)
        scorer, known = _FileScorer(clues), {path: self._load_words(path, files) for path in paths}
        best = heapq.nlargest(_SHORTLIST + 1, known, key=lambda path: scorer.score_words(known[path]))
        rated = []
        for path in best:
            by_pairs = scorer.score_pairs(path, known[path])
            is_likely = by_pairs >= _LEAST_PAIRS and may_have_gained(clues, path, files, past)
            rated.append(RatedFile(path, scorer.score_words(known[path]), by_pairs if is_likely else 0))
        return Shortlist(clues, rated[:_SHORTLIST], next(iter(rated[_SHORTLIST:]), None))

    def revise(
        self,
        shortlist: Shortlist,
        changed: Collection[RepoPath],
        counts: Callable[[RepoPath], bool],
        files: Files,
        past: Files | None,
    ) -> Shortlist | None:
        """Updates a shortlist of sorted paths after some have changed. Returns None if it must be built again.

        `counts` says whether a changed file is still among those to search.
        """
        clues, rated, runner_up = shortlist
        scorer, kept = _FileScorer(clues), [one for one in rated if one.path not in changed]
        for path in find_like_files(clues.home, (path for path in changed if path in files.paths())):
            file = self._load_words(path, files)
            one = RatedFile(path, scorer.score_words(file), 0)
            if (runner_up is None or _sort_key(one) < _sort_key(runner_up)) and counts(path):
                by_pairs = scorer.score_pairs(path, file) if may_have_gained(clues, path, files, past) else 0
                kept.append(one._replace(by_pairs=by_pairs) if by_pairs >= _LEAST_PAIRS else one)
        if runner_up and len(kept) < _SHORTLIST:
            return None
        kept.sort(key=_sort_key)
        return Shortlist(clues, kept[:_RESERVE], next(iter(kept[_RESERVE:]), runner_up))

    def could_be_searched(
        self, shortlist: Shortlist, changed: Iterable[RepoPath], files: Files, past: Files | None
    ) -> bool:
        """Whether one of these files, none of which is on the shortlist, may be worth searching."""
        clues, rated, _ = shortlist
        for path in find_like_files(clues.home, changed):
            if path in files.paths() and may_have_gained(clues, path, files, past):
                scorer, file = _FileScorer(clues), self._load_words(path, files)
                is_listed = len(rated) < _SHORTLIST or scorer.score_words(file) >= rated[_SHORTLIST - 1].by_words
                if is_listed and scorer.score_pairs(path, file) >= _LEAST_PAIRS:
                    return True
        return False

    def read_words(self, path: RepoPath, files: Files) -> tuple[str, int]:
        """Returns the hashes of the file's words, in order and as one bit for each."""
        source = files.source(path)
        text = source.text if source and len(source.text) < _MINIFIED * (source.text.count("\n") + 10) else ""
        stream = hash_words(text)
        return stream, _to_bits(stream)

    def _load_words(self, path: RepoPath, files: Files) -> _FileWords:
        version, known = files.version(path), self._known.get(path)
        if known is None or known.version != version:
            stream, present = self.read_words(path, files)
            fill = (present.bit_count() + 1) / (HASHES + 2)
            known = _FileWords(version, stream, present, math.log(_KEPT / fill), math.log((1 - _KEPT) / (1 - fill)))
            self._known[path] = known
        return known


def pick_best_files(shortlist: Shortlist) -> list[RepoPath]:
    """Returns the few files of the shortlist that are worth parsing."""
    scores = {one.path: one.by_pairs for one in shortlist.rated[:_SHORTLIST]}
    least = max(_LEAST_PAIRS, _NEAR_BEST * max(scores.values(), default=0))
    return [path for path in heapq.nlargest(_SEARCHED, scores, key=scores.__getitem__) if scores[path] >= least]


def count_spare_places(shortlist: Shortlist) -> int | None:
    """Returns how many files can enter the shortlist before a searched one could drop out. None if none is searched."""
    searched = pick_best_files(shortlist)
    return min((_SHORTLIST - rank for rank, one in enumerate(shortlist.rated, 1) if one.path in searched), default=None)


def _sort_key(one: RatedFile) -> tuple[float, RepoPath]:
    return -one.by_words, one.path


def _to_bits(hashes: str) -> int:
    return sum(1 << (ord(hashed) - FIRST_HASH) for hashed in set(hashes))


def _to_pairs(hashes: str) -> set[str]:
    return {hashes[start : start + 2] for start in range(len(hashes) - 1)}
