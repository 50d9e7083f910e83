"""The one rule for which notes apply to some paths: as a test of one note's path, and as SQL on the catalogue."""

import json
from collections.abc import Collection, Container

from lore_ls.text.paths import ROOT, RepoPath, is_within, lineage
from lore_ls.text.place import Place

_AT = "SELECT number FROM notes WHERE {column} IN (SELECT value FROM json_each(?))"
# CROSS JOIN fixes the order of the loops, so each folder is one range of the column's index. "0" follows "/".
_INSIDE = (
    "SELECT number FROM json_each(?) CROSS JOIN notes"
    " ON notes.{column} > value || '/' AND notes.{column} < value || '0'"
)


class PathFilter:
    """Matches the notes at or above the paths, which apply to them. `and_inside` adds the notes under them."""

    def __init__(
        self, paths: Collection[RepoPath], and_inside: bool = False, folders: Container[RepoPath] = ()
    ) -> None:
        """Takes the repository's `folders`, to tell which of the paths a glob can match as files."""
        self._paths, self._known_folders = paths, folders
        self.at_or_above = {above for path in paths for above in lineage(path)}
        self._folders = set(paths if and_inside else ())

    @property
    def matches_all(self) -> bool:
        return ROOT in self._folders

    def matches(self, note_path: RepoPath) -> bool:
        return self.matches_all or note_path in self.at_or_above or not self._folders.isdisjoint(lineage(note_path))

    def matches_place(self, place: Place) -> bool:
        """Like `matches`, but a glob applies only to its files and, with `and_inside`, to their folders."""
        if not place.is_glob or self.matches_all:
            return self.matches(place.path)
        # A folder with excludes alone is still a note on that folder, and on those in it.
        takes_folders = bool(self._folders) or (not place.match and self.matches(place.path))
        # The glob's own folder may be ignored or gone, and then it is not among the known ones.
        kinds = ((path, path in self._known_folders or is_within(place.path, path)) for path in self._paths)
        return any(place.glob_covers(path, is_folder) for path, is_folder in kinds if takes_folders or not is_folder)

    def sql(self, *columns: str) -> tuple[str, list[str]]:
        """Builds a query, with its values, for the numbers of the notes that match in any column, globs aside."""
        tests = {_AT: self.at_or_above} | ({_INSIDE: self._folders} if self._folders else {})
        parts = [(test.format(column=one), json.dumps(list(paths))) for test, paths in tests.items() for one in columns]
        return " UNION ALL ".join(query for query, _ in parts), [value for _, value in parts]
