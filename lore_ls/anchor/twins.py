"""Records the twins of a noted line, so that its note never jumps to a similar line that was already there."""

import math
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel

from lore_ls.anchor.line_profile import LineProfile, find_scope_name
from lore_ls.anchor.line_table import LineTable
from lore_ls.anchor.words import hash_word
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath, basename

# Each costs twelve bytes in the stored anchor.
_MAX_TWINS = 10
_LEAST_LIKENESS = 0.55
_NEAREST_WORDS = 2
_NEIGHBOUR_WORDS = 6
# What standing in the same symbol, or right beside the noted line, adds to a twin's rank in the list.
_NEARNESS = 0.15
# Lines stay in their symbol far more often than they keep their neighbours.
_SAME_SCOPE = 4
_SAME_BLOCK = 1.5


class LineSignature(NamedTuple):
    """One hash for each thing that can tell two similar lines apart."""

    text: str
    scope: str
    just_before: str
    just_after: str
    before: str
    after: str


def _make_signature(key: str, scope: str | None, before: str, after: str) -> LineSignature:
    sides = [side for size in (_NEAREST_WORDS, _NEIGHBOUR_WORDS) for side in (before[-size:], after[:size])]
    # As hex, because `hash_word` folds letter case, which means nothing in hashes.
    return LineSignature(hash_word(key), hash_word(scope or ""), *(hash_word(side.encode().hex()) for side in sides))


def read_signature(source: Source, table: LineTable, row: int) -> LineSignature:
    start, end = table.starts[row], table.starts[row + 1]
    before, after = table.stream[max(0, start - _NEIGHBOUR_WORDS) : start], table.stream[end : end + _NEIGHBOUR_WORDS]
    return _make_signature(table.keys[row], find_scope_name(source, table.lines[row]), before, after)


def find_twins(source: Source, table: LineTable, row: int) -> str:
    """Returns the signatures of the lines most easily mistaken for this row, as one string."""
    own = read_signature(source, table, row)
    alike = process.extract(
        table.keys[row], table.keys, scorer=Indel.normalized_similarity, score_cutoff=_LEAST_LIKENESS, limit=500
    )
    ranks: dict[LineSignature, float] = {}
    for _, likeness, other in alike:
        if other != row:
            twin = read_signature(source, table, other)
            sides = (twin.just_before == own.just_before) + (twin.just_after == own.just_after)
            shared = (twin.scope == own.scope) + sides / 2
            ranks[twin] = max(ranks.get(twin, 0), likeness + _NEARNESS * (shared + 2 / (1 + abs(other - row))))
    return "".join("".join(twin) for twin in sorted(ranks, key=ranks.__getitem__, reverse=True)[:_MAX_TWINS])


def compare_with_twins(twins: str, noted: LineProfile, source: Source, table: LineTable, row: int) -> float:
    """Returns how much more the row looks like the noted line than like a twin with the row's text, from -1 to 1."""
    signature = read_signature(source, table, row)
    own = _make_signature(noted.key, noted.scope, noted.before, noted.after)
    above, here, below = (table.indent(other) for other in (row - 1, row, row + 1))

    def measure_lead(twin: LineSignature) -> float:
        text, scope, just_before, just_after, before, after = (
            (found == ours) - (found == theirs) for found, ours, theirs in zip(signature, own, twin, strict=True)
        )
        # When one of two like blocks is deleted, the line that is left has one neighbour of each twin. It belongs
        # with the header that it is indented under, or with the block that it opens.
        block = (above < here) * (just_before or before) + (below > here) * just_after
        return text + _SAME_SCOPE * scope + just_before + just_after + before + after + _SAME_BLOCK * block

    leads = [measure_lead(twin) for twin in split_signatures(twins) if twin.text == signature.text]
    return math.tanh(min(leads) / _SAME_SCOPE) if leads else 1.0


def is_among_twins(twins: str, table: LineTable, row: int) -> bool:
    """Whether the twins account for every line with the row's text."""
    key = table.keys[row]
    return sum(twin.text == hash_word(key) for twin in split_signatures(twins)) >= table.counts[key]


def split_signatures(twins: str) -> list[LineSignature]:
    size = len(LineSignature._fields)
    return [LineSignature(*twins[start : start + size]) for start in range(0, len(twins) - size + 1, size)]


def hash_file_name(path: RepoPath, home: RepoPath) -> str:
    """Hashes the file's name, which survives a renamed folder, or its whole path if `home` has the same name."""
    return hash_word(path if basename(path) == basename(home) else basename(path))
