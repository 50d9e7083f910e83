"""The searchable records of one database, and the queries that ranking runs on their index."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lore_ls.search.periods import Period
from lore_ls.search.tables import WEIGHTS

_BM25 = f"bm25(words, {', '.join(map(str, WEIGHTS.values()))})"
_MAX_TIED = 12
LAST_CHARACTER = "\U0010ffff"


class ShortlistEntry(NamedTuple):
    number: int
    time: str
    boost: float
    name: str
    cells: Sequence[str]
    """The record's terms, one string for each column of the index."""


@dataclass(frozen=True, eq=False)
class Corpus:
    """A table of records and a filter on it. The fields after `table` are SQL on the row `s`, keyed by `s.number`.

    The table has an index `searchable` that starts with `number` and holds the time, the name and what the usual filter
    reads. A search for a common word then need not read thousands of long rows.
    """

    db: sqlite3.Connection
    table: str
    time: str
    """When the record was written, in ISO format, or ''."""
    boost: str
    """The factor that the record's score is multiplied by."""
    name: str
    """The sort key that breaks a tie."""
    text: str
    """The text that a substring search reads."""
    where: str
    values: Sequence[object] = ()
    is_unfiltered: bool = False
    """Whether every record is known to pass the filter, so that a match need not be looked up in the table."""

    def size(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM vectors").fetchone()[0])

    def count_with_term(self, term: str, most: int | None = None) -> int:
        """Counts the records that have the term, ignoring the filter. With `most`, it stops at that many."""
        if most is None:
            return self._count_unfiltered(f'"{term}"')
        query = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
        return int(self.db.execute(query, (f'"{term}"', most)).fetchone()[0])

    def list_terms(self, first: str, last: str) -> dict[str, int]:
        """Returns the indexed terms in this range, each with the number of records that have it."""
        rows = self.db.execute("SELECT term, doc FROM vocabulary WHERE term >= ? AND term <= ?", (first, last))
        return dict(map(tuple, rows))

    def find(self, match: str | None) -> set[int]:
        """Returns the records that pass the filter and, if one is given, match the FTS5 expression."""
        return set(self._numbers(match))

    def find_any(self, match: str, limit: int) -> list[int]:
        """Returns up to `limit` matching records in no order, which costs less than ranking even a few."""
        return self._numbers(match, "LIMIT ?", limit)

    def count(self, match: str) -> int:
        if self.is_unfiltered:
            return self._count_unfiltered(match)
        return int(self._select("count(*)", match)[0])

    def find_best(self, match: str | None, limit: int, period: Period | None = None) -> list[int]:
        """Returns the top matches by SQLite's own BM25, which is quick and good enough for a shortlist."""
        if self.is_unfiltered and match and period is None:
            query = f"SELECT rowid, {_BM25} AS score FROM words WHERE words MATCH ? ORDER BY score LIMIT ?"
            rows = self.db.execute(query, (match, limit + _MAX_TIED)).fetchall()
            last = rows[:limit][-1][1] if rows else 0
            # A few that tie for last place are all returned. A tie of many is broken below, by time and name.
            if len(rows) < limit + _MAX_TIED or rows[-1][1] != last:
                return [number for number, score in rows if score <= last]
        order = f"ORDER BY {f'{_BM25}, ' if match else ''}{self.time} DESC, {self.name} LIMIT ?"
        if period is None:
            return self._numbers(match, order, limit)
        return self._numbers(match, f"AND {self.time} >= ? AND {self.time} < ? {order}", *_bounds(period), limit)

    def find_in_period(self, period: Period, match: str | None) -> set[int]:
        return set(self._numbers(match, f"AND {self.time} >= ? AND {self.time} < ?", *_bounds(period)))

    def find_substring(self, text: str) -> list[int]:
        """Returns the records whose text contains `text`, newest first."""
        return self._numbers(
            None, f"AND instr(lower({self.text}), lower(?)) ORDER BY {self.time} DESC, {self.name}", text
        )

    def load_entries(self, numbers: Iterable[int]) -> list[ShortlistEntry]:
        rows = self.db.execute(
            f"SELECT s.number, {self.time}, {self.boost}, {self.name}, words.* FROM json_each(?) AS wanted"
            f" CROSS JOIN {self.table} s INDEXED BY searchable ON s.number = wanted.value"
            " CROSS JOIN words ON words.rowid = s.number",
            [json.dumps(list(numbers))],
        )
        return [ShortlistEntry(number, time, boost, name, cells) for number, time, boost, name, *cells in rows]

    def _count_unfiltered(self, match: str) -> int:
        return int(self.db.execute("SELECT count(*) FROM words WHERE words MATCH ?", [match]).fetchone()[0])

    def _numbers(self, match: str | None, rest: str = "", *values: object) -> list[int]:
        return self._select("s.number", match, rest, *values)

    def _select(self, column: str, match: str | None, rest: str = "", *values: object) -> list[int]:
        table = f"{self.table} s INDEXED BY searchable"
        # CROSS JOIN keeps the match outermost. The other way round, it would be run again for every record.
        matched = f"words CROSS JOIN {table} ON s.number = words.rowid WHERE words MATCH ? AND"
        source, first = (matched, [match]) if match else (f"{table} WHERE", [])
        rows = self.db.execute(f"SELECT {column} FROM {source} ({self.where}) {rest}", (*first, *self.values, *values))
        return [row[0] for row in rows]


def _bounds(period: Period) -> tuple[str, str]:
    return period.first.isoformat(), period.last.isoformat() + LAST_CHARACTER
