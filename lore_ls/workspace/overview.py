"""What an editor needs of a repository beyond one file's notes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lore_ls.anchor.model import Placed
from lore_ls.index.catalogue import NoteFolder
from lore_ls.notes.claim import NOT_ADOPTED
from lore_ls.text.paths import RepoPath, join
from lore_ls.workspace.moment import Moment, operation
from lore_ls.workspace.placing import record, settle, with_places, with_unsaved
from lore_ls.workspace.reading import broadest_first
from lore_ls.workspace.records import Record
from lore_ls.workspace.roots import LORE


@dataclass(frozen=True)
class Layout:
    folders: tuple[Path, ...]
    """Those that git does not ignore, the shallowest first."""
    note_folders: tuple[NoteFolder, ...]
    """Also those that do not exist yet."""


@operation
def layout(now: Moment) -> Layout:
    lore = (join(base, RepoPath(LORE + inner)) for base in now.listing.bases for inner in ("", "/claims", "/forgotten"))
    folders = {*now.listing.folders, *lore}
    ordered = sorted(folders, key=lambda folder: (folder.count("/"), folder))
    return Layout(tuple(now.workspace.roots.top / one for one in ordered), tuple(now.workspace.note_folders.all()))


@operation
def ids(now: Moment) -> list[str]:
    return now.catalogue.ids()


@operation
def ranked_records(now: Moment, ids: Sequence[str]) -> list[tuple[tuple[object, ...], Record]]:
    """The notes with these whole ids, each after what `reading.records` would sort it by."""
    settle(now)
    return [(broadest_first(*pair), record(now, *pair)) for pair in with_places(now, now.catalogue.with_ids(ids))]


@operation
def lost(now: Moment) -> list[Record]:
    """The open notes that are lost, found without reading all the others."""
    settle(now)
    entries = {entry.file: entry for entry in (*now.catalogue.lost(), *now.catalogue.at_paths(now.unsaved))}
    records = (record(now, *pair) for pair in with_places(now, (entries[file] for file in sorted(entries))))
    return [one for one in records if one.placement == "lost" and one.status == "open"]


@operation
def titled(now: Moment, query: str, limit: int) -> list[Record]:
    """The first open notes whose title holds every word of the query, found without reading all the others."""
    settle(now)
    words, found = query.casefold().split(), []

    def fits(title: str) -> bool:
        return all(map(title.casefold().__contains__, words))

    for number, title, is_claim in now.catalogue.open_titles():
        if fits(NOT_ADOPTED * is_claim + title):
            records = (record(now, *pair) for pair in with_places(now, now.catalogue.numbered(number)))
            found += [one for one in records if one.status == "open" and fits(one.title)]
            if len(found) == limit:
                break
    return found


@operation
def digest(now: Moment) -> int:
    """Differs whenever `reading.records` would, and costs nothing for a note that no unsaved text can move."""
    settle(now)
    catalogue = now.catalogue
    unsaved = with_places(now, with_unsaved(now, []))
    moved = {(entry.file, _place(placed)) for entry, placed in unsaved if _place(placed) != _place(entry.placed)}
    claims = (record(now, *pair) for pair in with_places(now, catalogue.claims()))
    return hash((*catalogue.ledger.facts("cache", "edition"), catalogue.count(), frozenset(moved), *claims))


def _place(placed: Placed | None) -> object:
    return placed and (placed.placement, placed.path, placed.line, placed.symbol, placed.freshness)


@operation
def paths(now: Moment) -> list[RepoPath]:
    """The files that a note can be about."""
    return list(now.files.paths())


@operation
def symbols(now: Moment, path: str | Path) -> list[tuple[str, int]]:
    """The full name and the line of each symbol in a file."""
    source = now.files.source(now.workspace.locate(path))
    return [(symbol.qualified, symbol.line) for symbol in source.outline.symbols] if source else []


@operation
def lines(now: Moment, path: str | Path) -> list[str]:
    """Empty for what is missing, binary or a folder."""
    source = now.files.source(now.workspace.locate(path))
    return source.lines if source else []
