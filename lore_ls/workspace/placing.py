"""Where each note is today: from the cache while what it rests on is unchanged, else from the resolver."""

from collections.abc import Collection, Iterable

from lore_ls.anchor.model import Placed
from lore_ls.index.catalogue import Entry
from lore_ls.notes.claim import labelled
from lore_ls.text.paths import RepoPath
from lore_ls.workspace.moment import Moment
from lore_ls.workspace.records import Record
from lore_ls.workspace.standing import standing_of


def settle(now: Moment, paths: Collection[RepoPath] = ()) -> None:
    """Brings the stored placements up to date with the disk; in a workspace that is behind, those that name `paths`."""
    if now.is_settled:
        return
    ledger, is_behind = now.catalogue.ledger, now.workspace.is_behind
    now.workspace.lookout.check(now, paths)
    if ledger.has_work(now.listing.history):
        # Imported here, so that a hook does not pay for it while nothing changes.
        from lore_ls.workspace.resolving import find_pending, resolve_pending

        if not is_behind:
            find_pending(now)
        sum(resolve_pending(now, ledger.pending_homes(paths if is_behind else None)))
    now.is_settled = not is_behind


def placed_at(now: Moment, paths: Collection[RepoPath], but: Collection[str] = ()) -> list[tuple[Entry, Placed]]:
    """The notes that are at one of the paths today, those that moved there included. `but` names records' files."""
    settle(now, paths)
    entries = with_unsaved(now, now.catalogue.at_paths(paths))
    found = with_places(now, (one for one in entries if not but or now.workspace.shown_file(one.file) not in but))
    return [(entry, placed) for entry, placed in found if placed.path in paths]


def with_unsaved(now: Moment, entries: list[Entry]) -> list[Entry]:
    """The entries, and the notes that unsaved text may take anywhere."""
    if not now.unsaved:
        return entries
    from lore_ls.workspace.buffered import movable

    return list({entry.number: entry for entry in (*entries, *movable(now))}.values())


def with_places(now: Moment, entries: Iterable[Entry]) -> list[tuple[Entry, Placed]]:
    """Each note with its place in the editor's text. The entries were read after `settle`."""
    is_edited = now.buffers and (now.unsaved or any(buffer.tracked for buffer in now.buffers.values()))
    return [(entry, entry.placed if entry.placed and not is_edited else _anew(now, entry)) for entry in entries]


def record(now: Moment, entry: Entry, placed: Placed) -> Record:
    note, workspace = entry.note, now.workspace
    standing = standing_of(now, entry, note.claim) if note.claim else None
    return Record(
        id=note.id,
        kind="claim" if note.claim else "note",
        title=labelled(note.title, note.claim.adoption) if note.claim else note.title,
        body=note.body,
        type=note.type,
        scope=entry.scope,
        status="resolved" if standing and standing.retired else note.status,
        file=workspace.shown_file(entry.file),
        path=workspace.shown(placed.path, placed.is_folder),
        line=placed.line,
        symbol=placed.symbol,
        placement=placed.placement,
        freshness=placed.freshness,
        author=note.author,
        created=note.created,
        verified=note.verified,
        claim=note.claim,
        standing=standing,
    )


def _anew(now: Moment, entry: Entry) -> Placed:
    from lore_ls.workspace.buffered import in_buffers

    return in_buffers(now, entry)
