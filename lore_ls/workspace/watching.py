"""Which instructions and warnings had their code changed between two looks, whatever state it was in before."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lore_ls.anchor.model import Placed
from lore_ls.frozen import frozen
from lore_ls.index.catalogue import Code, Entry
from lore_ls.workspace.moment import Moment, operation
from lore_ls.workspace.placing import settle, with_places
from lore_ls.workspace.records import Detail


@frozen
class Work:
    """The tool call that a look belongs to."""

    files: Sequence[Path] = ()
    has_written: bool = False
    """It has run, and may have changed its files."""
    is_anywhere: bool = False
    """It may have changed other files too."""
    replaced: tuple[str, str] | None = None
    """The old and the new text, if it replaced one with the other."""


class State(NamedTuple):
    digest: str
    """Of the note. One that was rewritten, as by `verify`, starts anew."""
    placement: str
    freshness: str
    path: str
    blob: str | None = None
    fingerprint: str | None = None
    code: str = ""


class Look(NamedTuple):
    """It holds only what differs from the usual: a note that was there, and is not named, was fresh at its own path."""

    cache: str | None
    edition: str | None
    """Changes with every placement that the cache stores."""
    newest: int
    doubtful: Mapping[str, Sequence[Any]]
    opened: Mapping[str, Sequence[Any]]
    """On the files that a tool was about to touch. Like `doubtful`, a `State` by the note's file."""


@frozen
class Change:
    detail: Detail
    """Its diff is of this change alone."""
    is_in_files: bool
    is_by_edit: bool | None
    """Whether the work's replacement made it; None if that cannot be told."""


@frozen
class Seen:
    look: Look
    """Plain data, to give to the next look."""
    changes: list[Change]
    has_notes: bool


@operation
def look(now: Moment, stored: Sequence[Any] | None, work: Work) -> Seen:
    """With no earlier look at a note, what a tool has written is compared with the text before it, or with HEAD."""
    paths = {now.workspace.locate(file) for file in work.files}
    settle(now, paths)
    catalogue, earlier = now.catalogue, Look(*stored) if stored else None
    cache, edition = catalogue.ledger.facts("cache", "edition")
    newest, opened = catalogue.newest(), _states(now, with_places(now, catalogue.binding_at(paths)))
    if earlier and (earlier.cache, earlier.edition) == (cache, edition):
        return Seen(earlier._replace(opened=opened), [], catalogue.has_notes())
    doubtful = with_places(now, catalogue.doubtful())
    changes: list[Change] = []
    states = _states(now, doubtful)
    for entry, placed in doubtful:
        known = _known(earlier, cache, entry)
        if known == states[str(entry.file)] or placed.freshness == "fresh" or placed.placement == "path":
            continue
        is_in_files = bool(paths & {entry.home, placed.path, known and known.path})
        if known or (work.has_written and (is_in_files or (work.is_anywhere and earlier is None))):
            # Imported here, so that a hook does not pay for it while nothing changes.
            from lore_ls.workspace.disturbing import change_to

            changes += filter(None, [change_to(now, entry, placed, known, work, is_in_files)])
    return Seen(Look(cache, edition, newest, states, opened), changes, catalogue.has_notes())


def state_of(entry: Entry, placed: Placed, code: Code | None) -> State:
    return State(entry.digest, placed.placement, placed.freshness, placed.path, *code or ())


def _states(now: Moment, found: list[tuple[Entry, Placed]]) -> dict[str, Sequence[Any]]:
    return {str(entry.file): state_of(entry, placed, now.catalogue.code_of(entry)) for entry, placed in found}


def _known(earlier: Look | None, cache: str | None, entry: Entry) -> State | None:
    if earlier is None:
        return None
    if stored := earlier.doubtful.get(str(entry.file)) or earlier.opened.get(str(entry.file)):
        return State(*stored) if stored[0] == entry.digest else None
    if earlier.cache != cache or entry.number > earlier.newest:
        return None
    note = entry.note
    is_on_code = (note.symbol or note.line or note.snippet) and not note.is_folder
    return State(entry.digest, *(("line", "fresh") if is_on_code else ("path", "unknown")), entry.home)
