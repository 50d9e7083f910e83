"""Bringing the cache up to date in steps, so that a large repository shows progress and keeps nobody waiting."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from lore_ls.errors import LoreError
from lore_ls.index.catalogue import BATCH, NoteFolder
from lore_ls.notes.store import start_of
from lore_ls.text.paths import RepoPath, join, lineage, repo_path
from lore_ls.workspace.moment import Moment, operation
from lore_ls.workspace.placing import settle
from lore_ls.workspace.workspace import Workspace

Stage = Literal["reading", "placing", "linking", "done"]

# A note's `path` is its first key, unless someone has put it elsewhere; then it only comes later.
_PEEKED_BYTES = 400
_PATH = re.compile(rb"""^path: *['"]?(.*?)['"]?\r?$""", re.MULTILINE)
# With a time limit, notes are stored this many at a time.
_FEW_READ, _FEW_PLACED = 50, 10
# A commit writes pages from all over the indexes, so a larger cache is filled in larger batches.
_MOST_COMMITS = 40
# So many files stay parsed from placing their notes to following their imports.
_FILES_TOGETHER = 40


class Progress(NamedTuple):
    stage: Stage
    done: int
    total: int
    """Notes while reading and placing, and files while linking."""

    @property
    def is_finished(self) -> bool:
        return self.stage == "done"


Report = Callable[[Progress], object]


def catch_up(
    workspace: Workspace,
    first: Sequence[Path] = (),
    seconds: float | None = None,
    on_progress: Report | None = None,
    with_links: bool = False,
) -> Progress:
    """Settles the notes that apply to `first`, then works on the others for about `seconds`, or to the end.

    Until a call has finished, the workspace's other operations leave the rest to it and answer from what is indexed.
    `with_links` also follows each placed file's imports, while it is still parsed.
    """
    with workspace.lock:
        workspace.is_behind = True
        try:
            progress = _catch_up(workspace, first, seconds, on_progress or (lambda _: None), with_links)
        except BaseException:
            workspace.is_behind = False
            raise
        workspace.is_behind = not progress.is_finished
        return progress


def update(workspace: Workspace, on_progress: Report | None = None) -> tuple[int, int]:
    """Does all that a later read would have to. Returns how many notes there are, and how many had to be resolved."""
    before = workspace.resolved
    notes = catch_up(workspace, on_progress=on_progress, with_links=True).total
    _prepare_reads(workspace, on_progress or (lambda _: None))
    return notes, workspace.resolved - before


@operation
def _catch_up(now: Moment, first: Sequence[Path], seconds: float | None, report: Report, with_links: bool) -> Progress:
    homes = {above for file in first if (path := now.workspace.roots.repo_path(file)) for above in lineage(path)}
    notes = now.workspace.note_folders
    for folder in list(notes.unread) if homes else ():
        notes.read_now(now.catalogue, folder, _naming(now, folder, homes))
    settle(now, homes)
    deadline = None if seconds is None else time.monotonic() + seconds
    for progress in _steps(now, deadline is not None, with_links):
        report(progress)
        if deadline and time.monotonic() > deadline:
            return progress
    count, now.workspace.carried = now.catalogue.count(), None
    return Progress("done", count, count)


def _steps(now: Moment, is_timed: bool, with_links: bool) -> Iterator[Progress]:
    notes, ledger = now.workspace.note_folders, now.catalogue.ledger
    done, left = now.catalogue.count(), sum(map(len, notes.unread.values()))
    for count in notes.read(now.catalogue, now.listing, _FEW_READ if is_timed else max(BATCH, left // _MOST_COMMITS)):
        done, left = done + count, left - count
        yield Progress("reading", done, done + left)
    if ledger.has_work(now.listing.history):
        from lore_ls.workspace.resolving import find_pending, resolve_pending

        find_pending(now)
        now.carry_history()
        total, left = now.catalogue.count(), ledger.count_pending()
        for some in _in_groups(now):
            for count in resolve_pending(now, some, _FEW_PLACED if is_timed else BATCH):
                left -= count
                yield Progress("placing", total - left, total)
            for path in some if with_links else ():
                _link(now, path)


def _in_groups(now: Moment) -> Iterator[list[RepoPath]]:
    """The homes of the pending notes. A file that was parsed for another's sake comes next, so it is parsed once."""
    ledger, last = now.catalogue.ledger, ""
    given: set[RepoPath] = set()
    while True:
        group = ledger.pending_homes(now.workspace.recent.parsed() - given)[:_FILES_TOGETHER]
        if not group and (group := ledger.pending_homes_after(last, _FILES_TOGETHER)):
            last = group[-1]
        if not group:
            return
        given.update(group)
        yield group


def _naming(now: Moment, folder: NoteFolder, homes: set[RepoPath]) -> list[str]:
    """The unread notes that seem to name one of the paths. Peeking at a file costs far less than parsing it."""
    notes, where = now.workspace.note_folders, str(folder.folder)
    peeked = notes.peeked.setdefault(folder, {})
    home_of = cache(lambda spelled: join(folder.base, repo_path(spelled.decode(errors="replace"))))
    for name in notes.unread[folder].keys() - peeked.keys():
        try:
            found = _PATH.search(start_of(f"{where}/{name}", _PEEKED_BYTES))
            peeked[name] = home_of(found[1]) if found else folder.base
        except (OSError, LoreError):
            peeked[name] = folder.base
    return [name for name in notes.unread[folder] if peeked[name] in homes]


@operation
def _prepare_reads(now: Moment, report: Report) -> None:
    from lore_ls.search import tables

    with now.catalogue.transaction():
        tables.compact(now.catalogue.connection)
    paths = now.catalogue.paths()
    for done, path in enumerate(paths, 1):
        _link(now, path)
        report(Progress("linking", done, len(paths)))


def _link(now: Moment, path: RepoPath) -> None:
    from lore_ls.workspace.links import links_of

    if path in now.listing.files:
        links_of(now, path)
