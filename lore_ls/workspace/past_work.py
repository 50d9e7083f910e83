"""Which past sessions worked on some code, under whatever name it had then."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from lore_ls.git.commands import Git, Rename
from lore_ls.sessions import reads
from lore_ls.sessions.database import DatabaseProblem
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.records import Session
from lore_ls.text.paths import RepoPath, is_within
from lore_ls.workspace.listing import Listing
from lore_ls.workspace.moment import Moment, operation
from lore_ls.workspace.sessions import store
from lore_ls.workspace.workspace import Workspace

# Renames are looked for in this many commits. More reaches older sessions, and slows the first read after each commit.
_COMMITS = 1000
# An agent that reads a file gets a pointer to its history, not the history.
_BRIEF = 3


@dataclass(frozen=True)
class PastWork:
    sessions: tuple[Session, ...] = ()
    """Newest first."""
    total: int = 0
    problem: str | None = None
    """Why the sessions could not be read."""


def sessions_on(workspace: Workspace, path: str | Path) -> tuple[Session, ...]:
    """All that edited the file or something in the folder, newest first."""
    return reads.recent(store(workspace), Filter(ids=ids_on(workspace, path)), None).sessions


def brief(workspace: Workspace, path: str | Path, symbol: str | None = None, line: int | None = None) -> PastWork:
    """The latest that are not superseded."""
    try:
        ids = ids_on(workspace, path, symbol, line)
        if not ids:
            return PastWork()
        found = reads.recent(store(workspace), Filter(ids=ids, superseded=False), _BRIEF)
    except DatabaseProblem as problem:
        return PastWork(problem=str(problem))
    return PastWork(found.sessions, found.total)


@operation
def ids_on(now: Moment, path: str | Path, symbol: str | None = None, line: int | None = None) -> list[str]:
    """A symbol or line leaves out the sessions that are known to have edited only other symbols."""
    target, sessions = now.workspace.locate(path), store(now.workspace)
    if not os.path.exists(sessions.file) or not _is_text(target):
        return []
    if line and not symbol and (source := now.files.source(target)) and (around := source.outline.enclosing(line)):
        symbol = around.qualified
    top, head = now.workspace.roots.top, now.listing.head
    renames = [*_committed(top, head), *_staged(top, now.listing)] if head else []
    former = {rename.old for rename in renames if _is_text(rename.old)}
    edited: defaultdict[str, set[str]] = defaultdict(set)
    for id, started, edit in reads.edits_within(sessions, target, former):
        today = _today(now, RepoPath(edit.path), started, renames) if edit.path in former else RepoPath(edit.path)
        if is_within(today, target):
            edited[id].update(filter(None, [edit.symbol]))
    return [id for id, names in edited.items() if not (symbol and names) or any(_meets(one, symbol) for one in names)]


@lru_cache(maxsize=8)
def _committed(top: Path, head: str) -> list[Rename]:
    """`head` is the key under which the answer stays true."""
    return Git(top).committed_renames(_COMMITS)


@lru_cache(maxsize=2)
def _staged(top: Path, listing: Listing) -> list[Rename]:
    """A listing is replaced when git's index changes."""
    return Git(top).staged_renames()


def _today(now: Moment, path: RepoPath, started: str, renames: Sequence[Rename]) -> RepoPath:
    """A name that was given up before the session began has come to mean another file, if there is one."""
    since = int(datetime.fromisoformat(started).timestamp()) if now.files.kind(path) else 0
    for rename in renames:
        if rename.old == path and rename.time >= since:
            path = rename.new
    return path


def _meets(edited: str, asked: str) -> bool:
    """`Payments.charge` meets `Payments` and `charge`."""
    return f".{asked}." in f".{edited}." or f".{edited}." in f".{asked}."


def _is_text(path: str) -> bool:
    """A name that is not UTF-8 cannot be in the database."""
    return path.encode(errors="replace").decode() == path
