"""The lines of a range as the search for it compares them, and the short form of them that a note stores.

A *row* is a line that is not blank. One with words is matched by those. One of punctuation alone, such as `}`, could
be any other, so it only has a *mark*, and joins a range by standing beside rows that were matched.
"""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rapidfuzz.distance import Indel

from lore_ls.anchor.line_profile import find_scope_name
from lore_ls.anchor.line_table import get_table
from lore_ls.anchor.model import Anchor
from lore_ls.anchor.words import decode_hashes, encode_hashes, hash_word, hash_words
from lore_ls.syntax.comments import is_prose
from lore_ls.syntax.source import Source

# How many rows on each side of a range are compared, when the old text is at hand.
_CONTEXT_ROWS = 10
# Clues hold rows until they have this many words, of each end of the range and of each side. A word costs two bytes.
_END_WORDS = 18
_SIDE_WORDS = 8
_MAX_PART_ROWS = 6
_MAX_ROW_WORDS = 12
_MAX_WRAPPED_ROWS = 12
# A line with this many of a row's old neighbouring words on each side stands in its place.
_PLACE_WORDS = 4
# A line with this share of a row's words may be that row, edited.
LEAST_LIKENESS = 0.5

UNKNOWN = "?"
"""The words of a row that the clues leave out. No line has them."""

_BRACKET = re.compile(r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|([(\[{])|([)\]}])""")
_CLUES = re.compile(r"([0-9a-f]{6})(\d)(\d)(\d)(\d)([01]) (\S{1,400}) (\S{1,800}) (\S{1,400})")
_CLUE = re.compile(r"=(\d{1,5})|(~?)(-?)((?:[0-9A-Za-z]{2})+)")


class Row(NamedTuple):
    words: str
    mark: str = ""
    is_comment: bool = False
    head: str = ""
    """Its first word, which in a setting or an assignment says most of what the line is."""
    scope: object = None
    """The same for the rows of one function, class or section."""
    key: str = ""
    """The text without layout. Clues lack this field and those below."""
    brackets: str = ""
    """`(` for each bracket that opens, and `)` for each that closes."""
    line: int = 0

    def mirror(self) -> "Row":
        brackets = self.brackets[::-1].translate(str.maketrans("()", ")("))
        return Row(self.words[::-1], self.mark, self.is_comment, self.head, self.scope, self.key, brackets, self.line)


class Balance(NamedTuple):
    """How many brackets some rows close without opening, and open without closing."""

    unopened: int = 0
    unclosed: int = 0

    def add(self, rows: Iterable[Row]) -> "Balance":
        unopened, unclosed = self
        for bracket in "".join(row.brackets for row in rows):
            unopened += bracket == ")" and not unclosed
            unclosed = unclosed + 1 if bracket == "(" else max(0, unclosed - 1)
        return Balance(unopened, unclosed)


class Rows:
    """The rows of a file. Their `mirror` reads backwards, so that one search finds either end of a range."""

    def __init__(self, rows: list[Row]) -> None:
        self.all = rows
        self.words, self.keys = [row.words or None for row in rows], [row.key for row in rows]
        self.stream = "".join(row.words for row in rows)
        self.starts = [0, *accumulate(len(row.words) for row in rows)]
        """Where each row's words start in the stream."""
        self.distances = measure_distances(rows)

    @cached_property
    def mirror(self) -> "Rows":
        return Rows([row.mirror() for row in reversed(self.all)])

    @cached_property
    def wrapped(self) -> list[str | None]:
        """The words of each short statement that is wrapped in brackets, at its first row."""
        ends = map(self.find_closing_row, range(len(self.all)))
        return [self.words_of(first, last) if last > first else None for first, last in enumerate(ends)]

    def find_closing_row(self, first: int) -> int:
        balance = Balance()
        for index in range(first, min(first + _MAX_WRAPPED_ROWS, len(self.all))):
            if not (balance := balance.add([self.all[index]])).unclosed:
                return index
        return first

    def words_of(self, first: int, last: int) -> str:
        return self.stream[self.starts[first] : self.starts[last + 1]]

    def index_at_word(self, position: int) -> int:
        return bisect_right(self.starts, position) - 1

    def index_at_line(self, line: int) -> int:
        """Returns the index of the row on this line, or else of the next."""
        return bisect_left(self.all, line, key=lambda row: row.line)


@dataclass(frozen=True)
class RangeProfile:
    """What is known of a range: all of it from the old text, or its ends from the clues."""

    before: list[Row]
    own: list[Row]
    after: list[Row]
    balance: Balance
    rivals: tuple[float, float] = (0.0, 0.0)
    """How much of the range other code already matched: in its own symbol, and in the rest of the file."""

    @cached_property
    def mirror(self) -> "RangeProfile":
        parts = ([row.mirror() for row in reversed(part)] for part in (self.after, self.own, self.before))
        return RangeProfile(next(parts), next(parts), next(parts), Balance(*reversed(self.balance)))

    def find_like_row(self, anchor: Anchor) -> int | None:
        """Returns the index of the row that the anchor's line reads most like, or 0 if it has replaced the first."""
        words, mark = hash_words(anchor.snippet or ""), _hash_mark(anchor.snippet or "")
        cuts = (words, words[:_MAX_ROW_WORDS], words[-_MAX_ROW_WORDS:])
        scores = [
            max(Indel.normalized_similarity(row.words, cut) for cut in cuts) if row.words else float(row.mark == mark)
            for row in self.own
        ]
        if max(scores) >= LEAST_LIKENESS:
            return scores.index(max(scores))
        above, below = (
            "".join(row.words for row in part if anchor.role == "words" or not row.is_comment)
            for part in (self.before, self.own[1:])
        )
        is_between = anchor.before.endswith(above[-_PLACE_WORDS:]) and anchor.after.startswith(below[:_PLACE_WORDS])
        return 0 if below and is_between else None


_rows: WeakKeyDictionary[Source, Rows] = WeakKeyDictionary()


def get_rows(source: Source) -> Rows:
    """Returns the file's rows, which are cached for as long as the source lives."""
    if source not in _rows:
        whole, code, rows = get_table(source, with_comments=True), get_table(source, with_comments=False), []
        has_brackets = not is_prose(source)
        for index, line in enumerate(whole.lines):
            own = code.row_at_line(line)
            table, at = (whole, index) if own is None else (code, own)
            words, text, scope = table.words_of(range(at, at + 1)), table.texts[at], find_scope_name(source, line)
            found = _BRACKET.findall(text) if has_brackets and own is not None else ()
            brackets = "".join("(" if opens else ")" for opens, closes in found if opens or closes)
            mark = "" if words else _hash_mark(text)
            rows.append(Row(words, mark, own is None, words[:1], scope, table.keys[at], brackets, line))
        _rows[source] = Rows(rows)
    return _rows[source]


def measure_distances(rows: Iterable[Row]) -> list[float]:
    """Returns how much code lies before each row. Comments count for little, since they come and go so freely."""
    return [0, *accumulate(0 if not row.words else 0.25 if row.is_comment else 1 for row in rows)]


def profile_range(source: Source, first: int, last: int) -> RangeProfile:
    rows = get_rows(source)
    start, stop = rows.index_at_line(first), rows.index_at_line(last + 1)
    before, after = rows.all[max(0, start - _CONTEXT_ROWS) : start], rows.all[stop : stop + _CONTEXT_ROWS]
    return RangeProfile(before, rows.all[start:stop], after, Balance().add(rows.all[start:stop]))


def dump_clues(profile: RangeProfile, first_line: Anchor) -> str:
    """Returns a checksum and five digits, and then the rows before, of and after the range."""
    own = profile.own
    head = _take_rows(own, _END_WORDS)
    tail = _take_rows_from_end(own[len(head) :], _END_WORDS)
    left_out = sum(bool(row.words) for row in own[len(head) : len(own) - len(tail)])
    parts = (
        map(_dump_row, _take_rows_from_end(profile.before, _SIDE_WORDS)),
        [*map(_dump_row, head), *([f"={left_out}"] if left_out else []), *map(_dump_row, tail)],
        map(_dump_row, _take_rows(profile.after, _SIDE_WORDS)),
    )
    counts = (*(round(9 * rival) for rival in profile.rivals), *profile.balance, len({row.scope for row in own}) == 1)
    digits = "".join(str(min(int(count), 9)) for count in counts)
    return " ".join([_compute_checksum(first_line) + digits, *(".".join(part) or "_" for part in parts)])


def load_clues(clues: str) -> RangeProfile | None:
    """Reverses `dump_clues`, or returns None for text that it cannot have written."""
    if not (found := _CLUES.fullmatch(clues)) or clues.count("=") > 1:
        return None
    near, far, unopened, unclosed, is_one_scope = map(int, found.groups()[1:6])
    before, own, after = ([row for clue in part.split(".") for row in _load_rows(clue)] for part in found.groups()[6:])
    own = own if is_one_scope else [row._replace(scope=number) for number, row in enumerate(own)]
    return RangeProfile(before, own, after, Balance(unopened, unclosed), (near / 9, far / 9)) if own else None


def is_rewritten(anchor: Anchor) -> bool:
    """Whether a tool that knows nothing of ranges has stored another first line or text since the clues were made."""
    return bool(anchor.range_clues) and not anchor.range_clues.startswith(_compute_checksum(anchor))


def _compute_checksum(anchor: Anchor) -> str:
    return f"{zlib.crc32(f'{anchor.blob}:{anchor.line}'.encode()):08x}"[:6]


def _hash_mark(text: str) -> str:
    return hash_word(text.strip().strip(",;").replace("'", '"'))


def _take_rows(rows: Sequence[Row], words: int) -> list[Row]:
    taken: list[Row] = []
    for row in rows[:_MAX_PART_ROWS]:
        if sum(len(one.words) for one in taken) < words:
            taken.append(row._replace(words=row.words[:_MAX_ROW_WORDS]))
    return taken


def _take_rows_from_end(rows: Sequence[Row], words: int) -> list[Row]:
    taken = _take_rows([row.mirror() for row in reversed(rows[-_MAX_PART_ROWS:])], words)
    return [row.mirror() for row in reversed(taken)]


def _dump_row(row: Row) -> str:
    return "~" * row.is_comment + "-" * bool(row.mark) + encode_hashes(row.words or row.mark)


def _load_rows(clue: str) -> list[Row]:
    if not (found := _CLUE.fullmatch(clue)):
        return []
    if found[1]:
        return [Row(UNKNOWN)] * int(found[1])
    hashes, is_comment = decode_hashes(found[4]), bool(found[2])
    return [Row("", hashes, is_comment) if found[3] else Row(hashes, "", is_comment, hashes[0])]
