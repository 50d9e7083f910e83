"""The catalogue's notes as search sees them."""

import json
from collections.abc import Sequence

from lore_ls.index.catalogue import Catalogue
from lore_ls.search.corpus import Corpus
from lore_ls.text.paths import ROOT, RepoPath, lineage

# What still holds should come before a resolved note, and that should still be found.
_RESOLVED_SHARE = 0.7
_TEXT = " || char(10) || ".join(
    f"ifnull(json_extract(s.note, '$.{key}'), '')" for key in ("title", "body", "path", "symbol", "snippet")
)


def note_corpus(
    catalogue: Catalogue,
    around: RepoPath = ROOT,
    kind: str | None = None,
    since: str | None = None,
    before: str | None = None,
) -> Corpus:
    """The notes at, under or above a path. With a date, a note that does not say when it was written is left out."""
    parts: dict[str, Sequence[object]] = {catalogue.visible: ()}
    if kind:
        parts["s.kind = ?"] = [kind]
    if around != ROOT:
        within = "(instr(s.path, ?) = 1 OR s.path IN (SELECT value FROM json_each(?)))"
        parts[within] = (f"{around}/", json.dumps(lineage(around)))
    if since:
        parts["s.created >= ?"] = [since[:10]]
    if before:
        parts["s.created != '' AND substr(s.created, 1, 10) || 'T00:00:00.000000Z' < ?"] = [before]
    return Corpus(
        catalogue.connection,
        "notes",
        time="s.created",
        boost=f"iif(s.is_open, 1, {_RESOLVED_SHARE})",
        name="s.name",
        text=_TEXT,
        where=" AND ".join(parts),
        values=[value for values in parts.values() for value in values],
        is_whole=len(parts) == 1 and not catalogue.count_hidden(),
    )
