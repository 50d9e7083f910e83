"""Finds the violations that have appeared between two hook calls, and leaves out those that git brought.

A watch has a *base*, which is the commit where it began, and looks only at what is new since then. Each such violation
gets a `Sighting` in the checkpoint. At the next call, a violation takes the sighting that it pairs with, so code that
was moved or edited adds none; one that finds no sighting has appeared. The base follows HEAD while the session has
added nothing, and else stays, so that committing a violation does not hide it.

A call that runs out of time passes the checkpoint on, with the periods in which the files were not the session's. The
call that finishes goes by those, and by when each file was changed.
"""

import os
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from lore_ls import deadline
from lore_ls.disk.change_times import read_change_time
from lore_ls.frozen import frozen, replace
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.model import Note
from lore_ls.text.hashes import hash_repr
from lore_ls.text.rule import Rule
from lore_ls.workspace.backlog import has_unplaced_rules
from lore_ls.workspace.reads import locate_note_file
from lore_ls.workspace.rule_records import Violation
from lore_ls.workspace.sightings import locate_violation, pair_sightings
from lore_ls.workspace.tool_calls import ToolCall, undo_replacement
from lore_ls.workspace.violations import find_violations
from lore_ls.workspace.watched_code import WatchedCode
from lore_ls.workspace.workspace import Workspace, operation


class RuleCheckpoint(NamedTuple):
    """The state at one hook call, stored likewise."""

    token: str
    time: float
    head: str | None
    base: str | None
    rules: Sequence[str]
    """A hash of each rule together with its note's places. Empty if no call has had time to read them."""
    stashes: Sequence[str]
    merging: Sequence[str]
    sightings: Sequence[Sequence[Any]]
    excused: Sequence[Sequence[float]] | None = None
    """Set while calls run out of time: the start and end of each period whose changes are the user's or git's."""


@frozen
class Question:
    """What a hook call wants to know."""

    call: ToolCall
    own: Collection[str]
    """The ids of the sightings that the session added."""
    wants_standing: bool
    wants_folders: bool
    has_gap: bool
    """Whether the user may have been at work since the last call, so that only evidence blames the tool."""
    seconds: float
    """How long ago the tool may have begun to write. It is 0 if it plainly wrote nothing."""
    may_apply_stash: bool
    is_others: bool
    """Whether all that has changed since the last call is the user's work or git's."""


@frozen
class RuleImpact:
    """In these violations, `key` is the id of the sighting."""

    checkpoint: RuleCheckpoint
    """Plain data, to pass to the next call."""
    added: Sequence[Violation] = ()
    standing: Sequence[Violation] = ()
    """The session's earlier violations that are still there. Complete only with `wants_standing`."""
    unchecked: Sequence[Violation] = ()
    folders: Sequence[str] | None = None
    """The folders of the code in which a change may concern the rules. None if unchanged and not wanted."""
    is_late: bool = False
    """Whether `added` covers earlier calls too. It then has only what the session added."""

    @property
    def is_finished(self) -> bool:
        return self.checkpoint.excused is None


@operation
def follow_violations(
    snap: Snapshot, holder: Workspace, stored: Sequence[Any] | None, asked: Question
) -> RuleImpact | None:
    """Watches the rules on the code of `holder`: this repository, or a submodule of it. None if there are no rules."""
    if holder.index is snap.index:
        return _watch(WatchedCode(snap, snap), stored, asked)
    return holder.index.run(lambda inner: _watch(WatchedCode(snap, inner), stored, asked))


def _watch(code: WatchedCode, stored: Sequence[Any] | None, asked: Question) -> RuleImpact | None:
    is_ready = not has_unplaced_rules(code.notes)
    if is_ready and not code.has_rules():
        return None
    earlier, now = RuleCheckpoint(*stored) if stored else None, time.time()
    if is_ready:
        if earlier and earlier.token == code.token and not asked.wants_standing:
            return RuleImpact(earlier._replace(time=now), folders=code.list_folders() if asked.wants_folders else None)
        # Only its slow steps are interrupted, so that any call can finish once the worker has prepared those.
        with suppress(deadline.OutOfTime):
            return _compare(code, earlier, asked, now)
    kept = earlier or RuleCheckpoint("", 0, code.head, code.head, (), code.list_stashes(), code.list_merging(), ())
    return RuleImpact(kept._replace(token="", time=now, excused=_list_excused(earlier, asked, now)))


def _list_excused(earlier: RuleCheckpoint | None, asked: Question, now: float) -> list[Sequence[float]]:
    """Returns the periods that earlier calls have excused, and that part of the time since then which this one does."""
    periods, call = list(earlier.excused or ()) if earlier else [], asked.call
    if earlier and not (asked.is_others or asked.has_gap):
        return periods
    if call.has_written and not asked.is_others:
        edited = min(map(read_change_time, call.files), default=now)
        now = now - asked.seconds if call.action == "shell" else edited
    return [*periods, (earlier.time if earlier else 0, now)]


def _compare(code: WatchedCode, earlier: RuleCheckpoint | None, asked: Question, now: float) -> RuleImpact:
    if earlier and earlier.base and not code.has_commit(earlier.base):
        earlier = None
    if earlier and not asked.own and _is_clean_arrival(code, earlier):
        earlier = earlier._replace(base=code.head, sightings=())
    snap, base = code.notes, earlier.base if earlier else code.head
    excused = _list_excused(earlier, asked, now) if earlier and earlier.excused is not None else None
    if excused is not None:
        asked = replace(asked, has_gap=False)
    found = code.find_prepared(base)
    sightings, appeared, standing = pair_sightings(
        snap, code.token, found, earlier.sightings if earlier else (), asked.own
    )
    rules = sorted(
        {_name_rule(one.note, rule) for one in snap.catalogue.entries_with_rules() for rule in one.note.rules}
    )
    checkpoint = RuleCheckpoint(
        code.token, now, code.head, base, rules, code.list_stashes(), code.list_merging(), sightings
    )
    added = appeared and _keep_sessions(code, appeared, earlier, checkpoint, asked)
    for start, end in excused or ():
        added = [one for one in added if not start <= read_change_time(snap.roots.root / one.path) < end]
    # Its own violation that git has put back is still the session's.
    standing += [one for one in appeared if one.key in asked.own and one not in added]
    if base != code.head and not (added or asked.own):
        sightings = pair_sightings(snap, code.token, code.find_prepared(code.head), (), ())[0]
        checkpoint = checkpoint._replace(base=code.head, sightings=sightings)
    # A lost note is told as a change to its code.
    unchecked = [one for one in found if one.state == "unchecked" and one.record.placement != "lost"]
    return RuleImpact(checkpoint, added, standing, unchecked, code.list_folders(), is_late=excused is not None)


def _is_clean_arrival(code: WatchedCode, earlier: RuleCheckpoint) -> bool:
    """Whether git has brought HEAD, and nothing is new since it. Comparing two distant commits is then of no use."""
    if code.head in (None, earlier.head) or code.has_only_committed(earlier.head):
        return False
    return all(one.state == "unchecked" for one in code.find_prepared(code.head))


def _name_rule(note: Note, rule: Rule) -> str:
    return hash_repr((note.id, rule, [(one.path, one.symbol, one.match, one.exclude) for one in note.places]), 8)


def _keep_sessions(
    code: WatchedCode, found: list[Violation], earlier: RuleCheckpoint | None, now: RuleCheckpoint, asked: Question
) -> list[Violation]:
    """Leaves out what git brought, and what may have been there before anyone looked."""
    snap = code.notes
    if earlier is None:
        return _keep_made_by(snap, found, asked.call, asked.seconds)
    for commit in _list_arrivals(code, earlier, now, asked.may_apply_stash):
        if found and code.has_commit(commit):
            found = _keep_among(found, code.find_prepared(commit, list({locate_violation(snap, one) for one in found})))

    def is_rule_new(one: Violation) -> bool:
        entry = snap.catalogue.entry_at_file(locate_note_file(snap, one.record.file))
        return entry is not None and bool(earlier.rules) and _name_rule(entry.note, one.rule) not in earlier.rules

    doubted = {one.key: one for one in found if asked.has_gap or is_rule_new(one)}
    proven = _keep_made_by(snap, list(doubted.values()), asked.call, min(asked.seconds, time.time() - earlier.time))
    return [*(one for one in found if one.key not in doubted), *proven]


def _list_arrivals(code: WatchedCode, earlier: RuleCheckpoint, now: RuleCheckpoint, may_apply_stash: bool) -> list[str]:
    """Returns the commits whose code git may have put in the files since the last call."""
    stashes = [one for one in earlier.stashes if may_apply_stash or one not in now.stashes]
    # A stash's third parent holds its untracked files.
    commits = [*stashes, *(f"{one}^3" for one in stashes), *(one for one in now.merging if one not in earlier.merging)]
    if now.head and now.head != earlier.head and not code.has_only_committed(earlier.head):
        commits.append(now.head)
    return commits


def _keep_made_by(snap: Snapshot, found: list[Violation], call: ToolCall, seconds: float) -> list[Violation]:
    """Keeps what there is evidence that the tool made: an edit names its files, and a command wrote them just now."""
    if not (found and call.has_written and seconds):
        return []
    if call.action == "shell":
        return [one for one in found if time.time() - _read_write_time(snap, one) < seconds]
    edited = set(map(snap.roots.locate, call.files))
    found = [one for one in found if locate_violation(snap, one) in edited]
    undone = undo_replacement(snap, call) if found else None
    with deadline.interruptible():
        return _keep_among(found, find_violations(snap, list(edited), undone)) if undone else found


def _keep_among(found: Sequence[Violation], others: Sequence[Violation]) -> list[Violation]:
    places = {(one.record.file, one.rule, one.path, one.line) for one in others}
    return [one for one in found if (one.record.file, one.rule, one.path, one.line) in places]


def _read_write_time(snap: Snapshot, one: Violation) -> float:
    try:
        return os.stat(snap.roots.root / one.path).st_mtime
    except OSError:
        return 0
