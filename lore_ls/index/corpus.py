"""Makes the cached notes a corpus for search."""

import json
from collections.abc import Iterable, Sequence

from lore_ls.index.catalogue import Catalogue
from lore_ls.index.path_filter import PathFilter
from lore_ls.search.corpus import Corpus

# An open note should rank above a resolved one, which should still be found.
_RESOLVED_SHARE = 0.7
_PLACE_KEYS = ("path", "symbol", "snippet", "end_snippet", "match")


def _join_keys(column: str, keys: Iterable[str]) -> str:
    return " || char(10) || ".join(f"ifnull(json_extract({column}, '$.{key}'), '')" for key in keys)


_TEXT = (
    _join_keys("s.note", ("title", "body", *(f"place.{key}" for key in _PLACE_KEYS)))
    + f" || (SELECT ifnull(group_concat(char(10) || {_join_keys('value', _PLACE_KEYS)}, ''), '')"
    + " FROM json_each(s.note, '$.also'))"
)


def build_note_corpus(
    catalogue: Catalogue,
    around: PathFilter | None = None,
    kind: str | None = None,
    since: str | None = None,
    before: str | None = None,
) -> Corpus:
    """Returns the notes that pass the filters. A date filter leaves out the notes that have no date."""
    parts: dict[str, Sequence[object]] = {catalogue.visible_sql: ()}
    if kind:
        parts["s.kind = ?"] = [kind]
    if around and not around.matches_all:
        query, values = around.sql("path")
        above = catalogue.entries_at_paths(around.at_or_above)
        missed = json.dumps([one.number for one in above if one.placed and not around.matches_place(one.placed)])
        places = f"number IN ({query}) AND number NOT IN (SELECT value FROM json_each(?))"
        parts[f"s.number IN (SELECT number - place FROM notes WHERE {places})"] = [*values, missed]
    if since:
        parts["s.created >= ?"] = [since[:10]]
    if before:
        parts["s.created != '' AND substr(s.created, 1, 10) || 'T00:00:00.000000Z' < ?"] = [before]
    return Corpus(
        catalogue.db,
        "notes",
        time="s.created",
        boost=f"iif(s.is_open, 1, {_RESOLVED_SHARE})",
        name="s.name",
        text=_TEXT,
        where=" AND ".join(parts),
        values=[value for values in parts.values() for value in values],
        is_unfiltered=len(parts) == 1 and not catalogue.count_withheld(),
    )
