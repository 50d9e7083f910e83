"""Bringing the cache up to date in steps, so that a large repository shows progress and keeps nobody waiting."""

import re
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from lore_ls.disk.roots import NoteFolder
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import BATCH
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.placements import refresh
from lore_ls.index.snapshot import Index, IndexProgress, OnProgress, Snapshot
from lore_ls.notes.store import start_of
from lore_ls.text.paths import RepoPath, join, repo_path

# A note's `path` is its first key, unless someone has put it elsewhere; then it only comes later.
_PEEKED_BYTES = 400
_PATH = re.compile(rb"""^path: *['"]?(.*?)['"]?\r?$""", re.MULTILINE)
# With a time limit, notes are stored this many at a time.
_FEW_READ, _FEW_PLACED = 50, 10
# A commit writes pages from all over the indexes, so a larger cache is filled in larger batches.
_MOST_COMMITS = 40
# So many files stay parsed from placing their notes to following their imports.
_FILES_TOGETHER = 40


def catch_up(
    index: Index,
    first: Sequence[Path] = (),
    seconds: float | None = None,
    on_progress: OnProgress | None = None,
    with_links: bool = False,
) -> IndexProgress:
    """Settles the notes that apply to `first`, then works on the others for about `seconds`, or to the end.

    Until a call has finished, the workspace's other operations leave the rest to it and answer from what is indexed.
    `with_links` also follows each placed file's imports, while it is still parsed.
    """
    with index.lock:
        index.is_indexing = True
        try:
            progress = index.run(
                lambda snap: _catch_up(snap, first, seconds, on_progress or (lambda _: None), with_links)
            )
        except BaseException:
            index.is_indexing = False
            raise
        index.is_indexing = not progress.is_finished
        return progress


def update(index: Index, on_progress: OnProgress | None = None) -> tuple[int, int]:
    """Does all that a later read would have to. Returns how many notes there are, and how many had to be resolved."""
    before = index.resolved_count
    notes = catch_up(index, on_progress=on_progress, with_links=True).total
    index.run(lambda snap: _prepare_reads(snap, on_progress or (lambda _: None)))
    return notes, index.resolved_count - before


def _catch_up(
    snap: Snapshot, first: Sequence[Path], seconds: float | None, report: OnProgress, with_links: bool
) -> IndexProgress:
    homes = PathFilter(list(filter(None, map(snap.roots.repo_path, first)))).at_or_above
    notes = snap.index.note_folders
    for folder in list(notes.unread) if homes else ():
        notes.read_now(snap.catalogue, folder, _naming(snap, folder, homes))
    refresh(snap, homes)
    deadline = None if seconds is None else time.monotonic() + seconds
    for progress in _steps(snap, deadline is not None, with_links):
        report(progress)
        if deadline and time.monotonic() > deadline:
            return progress
    count, snap.index.cached_history = snap.catalogue.count(), None
    return IndexProgress("done", count, count)


def _steps(snap: Snapshot, is_timed: bool, with_links: bool) -> Iterator[IndexProgress]:
    notes, file_states = snap.index.note_folders, snap.catalogue.file_states
    done, left = snap.catalogue.count(), sum(map(len, notes.unread.values()))
    for count in notes.read(snap.catalogue, snap.listing, _FEW_READ if is_timed else max(BATCH, left // _MOST_COMMITS)):
        done, left = done + count, left - count
        yield IndexProgress("reading", done, done + left)
    if file_states.has_work(snap.listing.history):
        from lore_ls.index.resolution import find_pending, resolve_pending

        find_pending(snap)
        snap.reuse_history()
        total, left = snap.catalogue.count(), file_states.count_pending()
        for some in _in_groups(snap):
            for count in resolve_pending(snap, some, _FEW_PLACED if is_timed else BATCH):
                left -= count
                yield IndexProgress("placing", total - left, total)
            for path in some if with_links else ():
                _link(snap, path)


def _in_groups(snap: Snapshot) -> Iterator[list[RepoPath]]:
    """The homes of the pending notes. A file that was parsed for another's sake comes next, so it is parsed once."""
    file_states, last = snap.catalogue.file_states, ""
    given: set[RepoPath] = set()
    while True:
        group = file_states.pending_homes(snap.index.recent.parsed() - given)[:_FILES_TOGETHER]
        if not group and (group := file_states.pending_homes_after(last, _FILES_TOGETHER)):
            last = group[-1]
        if not group:
            return
        given.update(group)
        yield group


def _naming(snap: Snapshot, folder: NoteFolder, homes: set[RepoPath]) -> list[str]:
    """The unread notes that seem to name one of the paths. Peeking at a file costs far less than parsing it."""
    notes, where = snap.index.note_folders, str(folder.folder)
    peeked = notes.peeked.setdefault(folder, {})
    home_of = cache(lambda spelled: join(folder.base, repo_path(spelled.decode(errors="replace"))))
    for name in notes.unread[folder].keys() - peeked.keys():
        try:
            found = _PATH.search(start_of(f"{where}/{name}", _PEEKED_BYTES))
            peeked[name] = home_of(found[1]) if found else folder.base
        except (OSError, LoreError):
            peeked[name] = folder.base
    return [name for name in notes.unread[folder] if peeked[name] in homes]


def _prepare_reads(snap: Snapshot, report: OnProgress) -> None:
    from lore_ls.search import tables

    with snap.catalogue.transaction():
        tables.compact(snap.catalogue.connection)
    paths = snap.catalogue.paths()
    for done, path in enumerate(paths, 1):
        _link(snap, path)
        report(IndexProgress("linking", done, len(paths)))


def _link(snap: Snapshot, path: RepoPath) -> None:
    from lore_ls.index.references import uses_in

    if path in snap.listing.files:
        uses_in(snap, path)
