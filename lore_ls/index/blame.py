"""Finds the commit that changed a note's code: the latest in which the note is changed, and was fresh just before.

Placing a note in an old commit is slow, and most commits of a file leave a note's code alone. So the search goes back
over each commit that still has the *passages*, the very text that made the note changed, and places the note only where
that text differs.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

from lore_ls.anchor.context import find_differences
from lore_ls.anchor.freshness import find_blocks
from lore_ls.anchor.model import Anchor, Files, Placed
from lore_ls.anchor.ranges import find_noted_lines
from lore_ls.git.log import LoggedCommit, read_log
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.history import anchor_of
from lore_ls.index.placer import place_in
from lore_ls.index.snapshot import Index, Snapshot
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath
from lore_ls.text.place import Place

# These bound the time that one note, and one operation, can take. Beyond them no commit is named.
_MAX_COMMITS = 200
_MAX_VERSIONS = 20
_MAX_PLACEMENTS = 100
_SUBJECT_CHARACTERS = 100


class Blame(NamedTuple):
    commit: str | None = None
    """Its short id and subject. None if the change is not committed, or history lacks it."""
    last_fresh: tuple[str, Place] | None = None
    """A commit in which the note was still fresh, and its place there."""


class _Passage(NamedTuple):
    path: RepoPath
    text: str


@dataclass
class _Work:
    """What one operation has done, for all of its notes."""

    logs: dict[object, dict[str, LoggedCommit]] = field(default_factory=dict)
    placements: int = 0


_work: WeakKeyDictionary[Snapshot, _Work] = WeakKeyDictionary()
# The answers for each place of a note, with the note's content and the state of the history that they hold for.
_known: WeakKeyDictionary[Index, dict[object, tuple[object, Blame]]] = WeakKeyDictionary()


def find_blame(snap: Snapshot, entry: NoteEntry) -> Blame:
    """Answers for the saved files, so that typing costs no call of git."""
    placed = entry.placed
    if placed is None or placed.freshness != "changed" or not placed.line:
        return Blame()
    known, key = _known.setdefault(snap.index, {}), (entry.file, entry.index)
    state = (entry.content_hash, snap.listing.history_key)
    if key in known and known[key][0] == state:
        return known[key][1]
    work = _work.setdefault(snap, _Work())
    blame = _Search(snap, entry, work).run(placed)
    if (blame.commit or work.placements < _MAX_PLACEMENTS) and not snap.git.has_failed:
        known[key] = state, blame
    return blame


class _Search:
    def __init__(self, snap: Snapshot, entry: NoteEntry, work: _Work) -> None:
        self._snap, self._entry, self._work, self._anchor = snap, entry, work, anchor_of(entry)
        old = snap.history.find_baseline(entry)
        self._fresh = old and _cut_noted(old.source, Place(line=old.line, end_line=old.end_line))
        # A note that was anchored again may have been changed before that commit.
        written = None if self._anchor.verified_at else self._anchor.commit
        self._stop = snap.git.resolve_commit(written) if written else None

    def run(self, placed: Placed) -> Blame:
        at = self._snap.git.head
        if at is None or (at == self._stop and self._fresh):
            return Blame()
        passages = _cut_passages(self._anchor, self._snap.disk, placed)
        whole = (_cut(one, 1, len(one.lines)) for one in map(self._snap.disk.source, dict(passages)) if one)
        # An edit that is not committed may be the change itself.
        earlier = [] if self._has_all(at, list(whole)) else [at]
        named = None
        for _ in range(_MAX_VERSIONS):
            found = {commit: self._place_at(commit, passages) for commit in earlier}
            changed = next(((commit, one) for commit, one in found.items() if one and one.freshness == "changed"), None)
            if changed and (files := self._snap.history.files_at(changed[0])):
                at, passages = changed[0], _cut_passages(self._anchor, files, changed[1])
            elif named or found:
                fresh = [(commit, one) for commit, one in found.items() if one and one.freshness == "fresh"]
                return Blame(named, fresh[0] if fresh[0][1].line else None) if fresh else Blame()
            if (oldest := self._find_oldest(at, passages)) is None:
                break
            at, logged = oldest
            named = f"{logged.short_id} {logged.subject[:_SUBJECT_CHARACTERS]}".strip()
            earlier = list(filter(None, (self._snap.git.resolve_commit(f"{at}^{number}") for number in (1, 2))))
        return Blame()

    def _find_oldest(self, start: str, passages: Sequence[_Passage]) -> tuple[str, LoggedCommit] | None:
        """Goes back from a commit that has the passages to the one that first had them."""
        paths = frozenset({self._anchor.path, *(passage.path for passage in passages)})
        if (key := (start, self._stop, paths)) not in self._work.logs:
            self._work.logs[key] = read_log(self._snap.git, start, self._stop, paths, _MAX_COMMITS)
        log = self._work.logs[key]
        at, oldest = next(iter(log), None), None
        while at:
            oldest = at, log[at]
            at = next((one for one in log[at].earlier if one in log and self._has_all(one, passages)), None)
        return oldest

    def _place_at(self, commit: str, passages: Sequence[_Passage]) -> Placed | None:
        if self._fresh and len(passages) == 1 and self._has_all(commit, [self._fresh]):
            return Placed(freshness="fresh")
        if self._work.placements >= _MAX_PLACEMENTS or (files := self._snap.history.files_at(commit)) is None:
            return None
        self._work.placements += 1
        return place_in(self._snap, files, self._entry)

    def _has_all(self, commit: str, passages: Sequence[_Passage]) -> bool:
        files = self._snap.history.files_at(commit)
        sources = (files.source(passage.path) if files else None for passage in passages)
        return all(source and one.text in _frame(source.lines) for source, one in zip(sources, passages, strict=True))


def _cut_passages(anchor: Anchor, files: Files, placed: Placed) -> list[_Passage]:
    """Returns the noted code, and then whatever else makes the note changed."""
    if (source := files.source(placed.path)) is None:
        return []
    passages = [_cut_noted(source, placed)]
    for one in find_differences(anchor, files, placed) if placed.placement == "line" else ():
        if one.constant:
            passages += (_cut(one.constant.source, value.first, value.last) for value in one.constant.values)
        elif one.dead:
            passages.append(_cut(source, one.dead.cause_line, one.dead.cause_line))
        elif one.kind == "alive":
            # What made it dead may have stood anywhere.
            passages.append(_cut(source, 1, len(source.lines)))
    return passages


def _cut_noted(source: Source, place: Place) -> _Passage:
    """Returns the noted code from the outermost block that is part of its fingerprint."""
    assert place.line
    first, last = find_noted_lines(source, place)
    return _cut(source, min([first, *(block.line for block in find_blocks(source, place.line))]), last)


def _cut(source: Source, first: int, last: int) -> _Passage:
    """Returns the lines and the nearest text on each side, so that a passage is not found in code that goes on."""
    while (first := first - 1) >= 1 and not source.line(first).strip():
        pass
    while (last := last + 1) <= len(source.lines) and not source.line(last).strip():
        pass
    return _Passage(source.path, "\n".join(["\0", *source.lines, "\0"][first : last + 1]))


def _frame(lines: list[str]) -> str:
    return "\n".join(["\0", *lines, "\0"])
