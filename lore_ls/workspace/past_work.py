"""Finds the past sessions that edited a file or folder, also under a name that it had then."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from lore_ls.disk.files import is_unicode
from lore_ls.disk.listing import Listing
from lore_ls.git.commands import Git
from lore_ls.git.history import Rename
from lore_ls.index.snapshot import Snapshot
from lore_ls.sessions import reads
from lore_ls.sessions.database import DatabaseProblem
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.records import Session
from lore_ls.sessions.store import Store
from lore_ls.text.paths import RepoPath, fold, is_within
from lore_ls.workspace.records import PastWork
from lore_ls.workspace.sessions import open_store
from lore_ls.workspace.workspace import Workspace, locate_place, operation

# Renames are looked for in this many commits. More reaches older sessions, and slows the first read after each commit.
_RENAME_COMMITS = 1000
# An agent that reads a file gets a pointer to its history, not the history.
_PAST_WORK_SESSIONS = 3


class _GitFailed(Exception):
    """Keeps an incomplete answer out of a cache."""


def list_on_path(workspace: Workspace, path: str | Path) -> tuple[Session, ...]:
    """Returns all sessions that edited the file or something in the folder, newest first."""
    return reads.list_recent(open_store(workspace), Filter(ids=find_ids_on(workspace, path)), None).sessions


def find_past_work(
    workspace: Workspace, path: str | Path, symbol: str | None = None, line: int | None = None
) -> PastWork:
    """Returns the latest few sessions that edited the place and are not superseded."""
    try:
        ids = find_ids_on(workspace, path, symbol, line)
        if not ids:
            return PastWork()
        found = reads.list_recent(open_store(workspace), Filter(ids=ids, superseded=False), _PAST_WORK_SESSIONS)
    except DatabaseProblem as problem:
        return PastWork(problem=str(problem))
    return PastWork(found.sessions, found.total)


@operation
def find_ids_on(snap: Snapshot, path: str | Path, symbol: str | None = None, line: int | None = None) -> list[str]:
    """Returns the sessions that edited the path, but not those known to have edited only other symbols than this."""
    place, sessions = locate_place(snap.roots, path), Store(snap.roots.top)
    target = place.path
    if not os.path.exists(sessions.file) or not is_unicode(target):
        return []
    if line and not symbol and (source := snap.files.source(target)) and (around := source.outline.symbol_at(line)):
        symbol = around.qualified
    renames = _list_renames(snap)
    former = {rename.old for rename in renames if is_unicode(rename.old)}
    respelt = _find_respelt(snap, reads.list_edited_paths(sessions), target)
    edited: defaultdict[str, set[str]] = defaultdict(set)
    for id, started, edit in reads.list_edits(sessions, target, former | respelt.keys()):
        then = RepoPath(edit.path)
        now = _follow_renames(snap, then, started, renames) if then in former else then
        now = respelt.get(now, now)
        if place.glob_covers(now) if place.match else is_within(now, target):
            edited[id].update(filter(None, [edit.symbol]))
    return [id for id, symbols in edited.items() if not (symbol and symbols) or _overlaps_any(symbol, symbols)]


def _list_renames(snap: Snapshot) -> list[Rename]:
    """Returns the renames in recent commits, then the staged ones, as far as git tells them."""
    renames: list[Rename] = []
    if head := snap.listing.head:
        with suppress(_GitFailed):
            renames += _ask_for_renames(snap.roots.top, head)
        with suppress(_GitFailed):
            renames += _ask_for_renames(snap.roots.top, snap.listing)
    return renames


@lru_cache(maxsize=8)
def _ask_for_renames(top: Path, state: str | Listing) -> list[Rename]:
    """Returns the renames up to a commit, or those staged in a listing, which is replaced when git's index changes."""
    git = Git(top)
    renames = git.committed_renames(_RENAME_COMMITS) if isinstance(state, str) else git.staged_renames()
    if git.has_failed:
        raise _GitFailed
    return renames


def _find_respelt(snap: Snapshot, paths: Sequence[RepoPath], target: RepoPath) -> dict[RepoPath, RepoPath]:
    """Returns the real path for each that lies at or under `target`, but is spelt in another case or Unicode form."""
    folded = RepoPath(fold(target))
    missing = (path for path in paths if is_within(RepoPath(fold(path)), folded) and not snap.disk.kind(path))
    return {path: found[0] for path in missing if len(found := snap.listing.files.find_namesakes(path)) == 1}


def _follow_renames(snap: Snapshot, path: RepoPath, started: str, renames: Sequence[Rename]) -> RepoPath:
    """Returns the path's name today. If the path exists, renames from before the session began were of another file."""
    since = int(datetime.fromisoformat(started).timestamp()) if snap.files.kind(path) else 0
    for rename in renames:
        if rename.old == path and rename.time >= since:
            path = rename.new
    return path


def _overlaps_any(asked: str, edited: set[str]) -> bool:
    """Returns whether the symbol overlaps an edited one, as `Payments` and `charge` overlap `Payments.charge`."""
    return any(f".{asked}." in f".{one}." or f".{one}." in f".{asked}." for one in edited)
