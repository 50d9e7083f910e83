"""Fills the cache in time slices, so that a large repository shows progress and other operations can run in between.

The stages are *reading* dirty note files, *placing* pending notes and, for `update`, caching each noted file's
*references*. All progress is in the cache and the dirty names, so a slice can stop after any batch. From the first
slice until one finishes or fails, `Index.is_indexing` is set, and other operations answer from what is indexed so far.

The resolver, the parsers and the search tables are slow to import, and are imported only by the stage that needs them.
"""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from lore_ls.disk.roots import NoteFolder
from lore_ls.index.catalogue import BATCH
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.peek import peek_at
from lore_ls.index.placements import refresh
from lore_ls.index.snapshot import Index, IndexProgress, OnProgress, Snapshot
from lore_ls.text.paths import RepoPath

# With a time limit, notes are stored this many at a time.
_TIMED_READ_BATCH, _TIMED_PLACE_BATCH = 50, 10
# A commit writes pages from all over the indexes, so a larger cache is filled in larger batches.
_MOST_COMMITS = 40
# This many files stay parsed between placing their notes and following their imports.
_GROUP_SIZE = 40


def catch_up(
    index: Index,
    first: Sequence[Path] = (),
    seconds: float | None = None,
    on_progress: OnProgress | None = None,
    follow_imports: bool = False,
) -> IndexProgress:
    """Indexes the notes that apply to `first`, then the others for about `seconds`, or to the end.

    `follow_imports` also caches each placed file's references, while the file is still parsed.
    """
    report = on_progress or (lambda _: None)
    with index.lock:
        index.is_indexing = True
        try:
            progress = index.run(lambda snap: _catch_up(snap, first, seconds, report, follow_imports))
        except BaseException:
            index.is_indexing = False
            raise
        index.is_indexing = not progress.is_finished
        return progress


def update(index: Index, on_progress: OnProgress | None = None) -> tuple[int, int]:
    """Does all the work that a later read would. Returns how many notes there are, and how many had to be placed."""
    before = index.placed_count
    notes = catch_up(index, on_progress=on_progress, follow_imports=True).total
    index.run(lambda snap: _prepare_reads(snap, on_progress or (lambda _: None)))
    return notes, index.placed_count - before


def _catch_up(
    snap: Snapshot, first: Sequence[Path], seconds: float | None, report: OnProgress, follow_imports: bool
) -> IndexProgress:
    paths = PathFilter(list(filter(None, map(snap.roots.repo_path, first)))).at_or_above
    notes = snap.index.note_folders
    for folder in list(notes.dirty) if paths else ():
        notes.load_now(snap.catalogue, folder, _peek_for_notes_on(snap, folder, paths))
    refresh(snap, paths)
    deadline = None if seconds is None else time.monotonic() + seconds
    for progress in _run_steps(snap, deadline is not None, follow_imports):
        report(progress)
        if deadline and time.monotonic() > deadline:
            return progress
    count, snap.index.cached_history = snap.catalogue.count_notes(), None
    return IndexProgress("done", count, count)


def _run_steps(snap: Snapshot, is_timed: bool, follow_imports: bool) -> Iterator[IndexProgress]:
    notes, file_states = snap.index.note_folders, snap.catalogue.file_states
    done, left = snap.catalogue.count_notes(), sum(map(len, notes.dirty.values()))
    batch_size = _TIMED_READ_BATCH if is_timed else max(BATCH, left // _MOST_COMMITS)
    for count in notes.load_dirty(snap.catalogue, snap.listing, batch_size):
        done, left = done + count, left - count
        yield IndexProgress("reading", done, done + left)
    if file_states.has_outdated_placements(snap.listing.history_key):
        from lore_ls.index.placer import invalidate_dependents, place_pending

        invalidate_dependents(snap)
        snap.reuse_history()
        total, left = snap.catalogue.count_places(), file_states.count_pending()
        for group in _group_pending_paths(snap):
            for count in place_pending(snap, group, _TIMED_PLACE_BATCH if is_timed else BATCH):
                left -= count
                yield IndexProgress("placing", total - left, total)
            for path in group if follow_imports else ():
                _cache_references(snap, path)


def _group_pending_paths(snap: Snapshot) -> Iterator[list[RepoPath]]:
    """Yields the pending notes' paths in groups. Files that are parsed already come first, so each is parsed once."""
    file_states, last = snap.catalogue.file_states, ""
    given: set[RepoPath] = set()
    while True:
        group = file_states.pending_paths(snap.index.sources.parsed_paths() - given)[:_GROUP_SIZE]
        if not group and (group := file_states.pending_paths_after(last, _GROUP_SIZE)):
            last = group[-1]
        if not group:
            return
        given.update(group)
        yield group


def _peek_for_notes_on(snap: Snapshot, folder: NoteFolder, paths: set[RepoPath]) -> list[str]:
    """Returns the dirty notes that seem to name one of the paths."""
    notes = snap.index.note_folders
    peeked = notes.peeked_paths.setdefault(folder, {})
    peeked |= {name: path for name, path, _ in peek_at(folder, notes.dirty[folder].keys() - peeked.keys())}
    return [name for name in notes.dirty[folder] if peeked[name] in paths]


def _prepare_reads(snap: Snapshot, report: OnProgress) -> None:
    from lore_ls.search import tables

    with snap.catalogue.transaction():
        tables.compact(snap.catalogue.db)
    paths = snap.catalogue.noted_paths()
    for done, path in enumerate(paths, 1):
        _cache_references(snap, path)
        report(IndexProgress("references", done, len(paths)))


def _cache_references(snap: Snapshot, path: RepoPath) -> None:
    from lore_ls.index.references import load_uses

    if path in snap.listing.files:
        load_uses(snap, path)
