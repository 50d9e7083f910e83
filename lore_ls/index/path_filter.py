"""The one rule for which notes apply to some paths: as a test of one note's path, and as SQL on the catalogue."""

import json
from collections.abc import Collection

from lore_ls.text.paths import ROOT, RepoPath, lineage

_AT = "SELECT number FROM notes WHERE {column} IN (SELECT value FROM json_each(?))"
# CROSS JOIN fixes the order of the loops, so each folder is one range of the column's index. "0" follows "/".
_INSIDE = (
    "SELECT number FROM json_each(?) CROSS JOIN notes"
    " ON notes.{column} > value || '/' AND notes.{column} < value || '0'"
)


class PathFilter:
    """Matches the notes at or above the paths, which apply to them. `and_inside` adds the notes under them."""

    def __init__(self, paths: Collection[RepoPath], and_inside: bool = False) -> None:
        self.at_or_above = {above for path in paths for above in lineage(path)}
        self._folders = set(paths if and_inside else ())

    @property
    def matches_all(self) -> bool:
        return ROOT in self._folders

    def matches(self, note_path: RepoPath) -> bool:
        return self.matches_all or note_path in self.at_or_above or not self._folders.isdisjoint(lineage(note_path))

    def sql(self, *columns: str) -> tuple[str, list[str]]:
        """Builds a query, with its values, for the numbers of the notes that match in any of the columns."""
        tests = {_AT: self.at_or_above} | ({_INSIDE: self._folders} if self._folders else {})
        parts = [(test.format(column=one), json.dumps(list(paths))) for test, paths in tests.items() for one in columns]
        return " UNION ALL ".join(query for query, _ in parts), [value for _, value in parts]
