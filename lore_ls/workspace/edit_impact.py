"""Which instructions and warnings had their code changed between two hook calls, and by which tool call.

Each call leaves a `Checkpoint` for the next. While it still holds, nothing that is slow to import is needed, so those
imports stand in the functions that use them.

A call that runs out of time passes on the earlier states of the notes that it did not get to, so a later call tells
their changes. For a note whose state no call has seen, the files' times tell whether the code changed in the session.
"""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from lore_ls import deadline
from lore_ls.anchor.model import Placed
from lore_ls.disk.change_times import read_change_time
from lore_ls.frozen import frozen, replace
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.placements import attach_placements, is_behind, refresh
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import ROOT, RepoPath
from lore_ls.workspace import backlog
from lore_ls.workspace.code_states import (
    CodeState,
    compute_state_at,
    compute_state_in,
    has_changed,
    is_harmless_edit,
    make_state,
)
from lore_ls.workspace.reads import make_record
from lore_ls.workspace.records import Cause, Detail
from lore_ls.workspace.tool_calls import ToolCall, undo_replacement
from lore_ls.workspace.workspace import operation

# An answer has no room for the diffs of more changes with one cause.
_MOST_EXPLAINED = 40
# Most changes are known from the cache alone. So many of those take little time, and do not wait for the next call.
_TOLD_HOWEVER_LATE = 100


class Unfinished(NamedTuple):
    """The calls that have run out of time since the last one that did not. Stored likewise."""

    time: float
    head: str | None
    """Like `time`, at the first of them."""
    written: Sequence[str]
    """The paths that their tools wrote. The root stands for a command that may have written anywhere."""


class Checkpoint(NamedTuple):
    """The state at one hook call, stored likewise. A note that existed and is not listed was fresh at its own path."""

    cache_id: str | None
    placements_revision: str | None
    highest_number: int
    changed_or_moved: Mapping[str, Sequence[Any]]
    opened: Mapping[str, Sequence[Any]]
    """The notes on the files that the tool names. Like `changed_or_moved`, a `CodeState` by `_key`."""
    unfinished: Sequence[Any] | None = None


@frozen
class EditedNote:
    detail: Detail
    """The note, with a diff of this change alone."""
    cause: Cause
    keeps_rules: bool
    """Whether the note has rules, and they all ran and hold in this file."""


@frozen
class Impact:
    checkpoint: Checkpoint
    """Plain data, to pass to the next call."""
    changes: list[EditedNote]
    has_notes: bool
    unplaced: Collection[str] = ()
    """The absolute files of the notes that are served without a line, since there was no time to place them."""
    unchecked: int = 0
    """How many notes are left for a later call, those included."""


class _Found(NamedTuple):
    """A change that is not explained yet."""

    entry: NoteEntry
    placed: Placed
    before: CodeState
    cause: Cause
    keeps_rules: bool


@operation
def measure_impact(snap: Snapshot, stored: Sequence[Any] | None, call: ToolCall) -> Impact:
    """Finds the changes since the `stored` checkpoint or, for a note that it lacks, since before the edit or HEAD."""
    paths, began = {snap.roots.locate(file) for file in call.files}, time.time()
    refresh(snap, paths)
    catalogue, earlier = snap.catalogue, Checkpoint(*stored) if stored else None
    comparison = _Comparison(snap, earlier, call, paths)
    if is_behind(snap):
        own = (one for one in catalogue.entries_at_paths(paths) if one.note.is_guarded and one.note.status == "open")
        comparison.add([one for one in own if one.placed and _may_alarm(one.placed)], backlog.list_unplaced(snap))
        backlog.go_on(snap)
    cache_id, placements_revision = catalogue.file_states.meta_values("cache_id", "placements_revision")
    highest_number, unplaced = catalogue.highest_number(), backlog.list_unplaced(snap)
    opened = [one for one in catalogue.binding_entries_at(paths) if str(one.file) not in unplaced]
    is_same = earlier and (earlier.cache_id, earlier.placements_revision) == (cache_id, placements_revision)
    if earlier and is_same and not unplaced:
        return Impact(earlier._replace(opened=_collect_states(snap, opened)), [], catalogue.has_notes())
    left = comparison.add(catalogue.changed_or_moved_entries(), unplaced)
    states, opened_states = comparison.states, _collect_states(snap, [one for one in opened if _key(one) not in left])
    if not (left or unplaced):
        checkpoint = Checkpoint(cache_id, placements_revision, highest_number, states, opened_states)
        return Impact(checkpoint, comparison.changes, catalogue.has_notes())
    for key, state in {**earlier.opened, **earlier.changed_or_moved}.items() if earlier else ():
        if key in left or key in unplaced or key.rpartition("#")[0] in unplaced:
            states.setdefault(key, state)
    unfinished = comparison.unfinished or Unfinished(began, snap.listing.head, ())
    unfinished = unfinished._replace(written=sorted({*unfinished.written, *comparison.written}))
    # A note that was not placed is not known to have been fresh.
    known_number = earlier.highest_number if earlier and earlier.cache_id == cache_id else 0
    checkpoint = Checkpoint(cache_id, None, known_number, states, opened_states, unfinished)
    return Impact(checkpoint, comparison.changes, True, unplaced, len(unplaced) + len(left))


class _Comparison:
    """Compares the notes' code with the last checkpoint, for as long as there is time."""

    def __init__(self, snap: Snapshot, earlier: Checkpoint | None, call: ToolCall, paths: set[RepoPath]) -> None:
        self._snap, self._earlier, self._call, self._paths = snap, earlier, call, paths
        self._cache_id = snap.catalogue.file_states.meta_values("cache_id")[0]
        self.unfinished = Unfinished(*earlier.unfinished) if earlier and earlier.unfinished else None
        self.written = set() if not call.has_written else {ROOT} if call.action == "shell" and not earlier else paths
        self.states: dict[str, Sequence[Any]] = {}
        self.changes: list[EditedNote] = []
        self._counts: Counter[Cause] = Counter()

    def add(self, entries: Iterable[NoteEntry], unplaced: Collection[str]) -> set[str]:
        """Compares those that are placed, and returns the keys of the ones that there was no time for."""
        snap, left = self._snap, set()
        found: list[_Found] = []
        new = [one for one in entries if _key(one) not in self.states and str(one.file) not in unplaced]
        for entry, placed in attach_placements(snap, new):
            state = make_state(entry, placed, snap.catalogue.noted_code(entry))
            known = _find_earlier_state(self._earlier, self._cache_id, entry)
            try:
                if known != state and _may_alarm(placed):
                    with deadline.interruptible():
                        if len(found) >= _TOLD_HOWEVER_LATE:
                            deadline.check()
                        found += filter(None, [self._compare(entry, placed, known)])
                    deadline.advance()
                self.states[_key(entry)] = state
            except deadline.OutOfTime:
                left.add(_key(entry))
        # In the order in which they are shown, since only the first have room for a diff.
        for one in sorted(found, key=lambda one: (one.cause == "unknown", one.placed.path, one.placed.line or 0)):
            self._counts[one.cause] += 1
            is_shown = self._counts[one.cause] <= _MOST_EXPLAINED and not deadline.is_lifted()
            detail = _explain_in_time(snap, one) if is_shown else _make_plain_detail(snap, one, ())
            self.changes.append(EditedNote(detail, one.cause, one.keeps_rules))
        return left

    def _compare(self, entry: NoteEntry, placed: Placed, known: CodeState | None) -> _Found | None:
        snap, call, unfinished = self._snap, self._call, self.unfinished
        files = {entry.stored_path, placed.path, *map(RepoPath, placed.depends_on)}
        is_in_files = bool(self._paths & {*files, known and known.path})
        if unfinished and self._earlier and _key(entry) not in self._earlier.opened:
            # The last call may have left this change for later.
            call = replace(call, is_bracketed=False)
        if known or not self.written.isdisjoint({ROOT, *files}):
            return _find_change(snap, entry, placed, known, call, is_in_files)
        if unfinished is None:
            return None
        times = (read_change_time(snap.roots.top / path) for path in files if not path.startswith("/"))
        if {ROOT, *files}.isdisjoint(unfinished.written) and max(times) < unfinished.time:
            return None
        return _find_change(snap, entry, placed, compute_state_at(snap, entry, unfinished.head), call, is_in_files)


def _may_alarm(placed: Placed) -> bool:
    return placed.freshness != "fresh" and placed.placement != "path"


def _key(entry: NoteEntry) -> str:
    return f"{entry.file}#{entry.index}" if entry.index else str(entry.file)


def _collect_states(snap: Snapshot, entries: Iterable[NoteEntry]) -> dict[str, Sequence[Any]]:
    found = attach_placements(snap, entries)
    return {_key(entry): make_state(entry, placed, snap.catalogue.noted_code(entry)) for entry, placed in found}


def _find_earlier_state(earlier: Checkpoint | None, cache_id: str | None, entry: NoteEntry) -> CodeState | None:
    if earlier is None:
        return None
    if stored := earlier.changed_or_moved.get(_key(entry)) or earlier.opened.get(_key(entry)):
        return CodeState(*stored) if stored[0] == entry.content_hash else None
    if earlier.cache_id != cache_id or entry.number > earlier.highest_number:
        return None
    placement, freshness = ("line", "fresh") if entry.place.is_on_code else ("path", "unknown")
    return CodeState(entry.content_hash, placement, freshness, entry.stored_path)


def _find_change(
    snap: Snapshot, entry: NoteEntry, placed: Placed, known: CodeState | None, call: ToolCall, is_in_files: bool
) -> _Found | None:
    """Returns the change to a note that is not fresh, if any. `known` is its state at the last checkpoint."""
    if known and not has_changed(snap, known, placed):
        return None
    before, is_by_edit = known, None
    if is_in_files and (undone := undo_replacement(snap, call)):
        just_before = compute_state_in(snap, undone, entry)
        is_by_edit = has_changed(snap, just_before, placed)
        if is_by_edit and just_before.freshness == "changed" and is_harmless_edit(snap, undone, entry, placed):
            # What is left to report is a change by someone else since the last checkpoint.
            is_by_edit, known = False, known if known and known.fingerprint != just_before.fingerprint else None
        before = just_before if is_by_edit else known
    elif known is None:
        before = compute_state_at(snap, entry, snap.listing.head)
    if before and has_changed(snap, before, placed):
        return _Found(
            entry, placed, before, _attribute(call, is_in_files, is_by_edit), _keeps_rules(snap, entry, placed)
        )
    return None


def _keeps_rules(snap: Snapshot, entry: NoteEntry, placed: Placed) -> bool:
    from lore_ls.workspace.violations import find_violations

    if not entry.note.rules or placed.placement != "line":
        return False
    file = snap.roots.display_file(entry.file)
    return all(one.state == "allowed" for one in find_violations(snap, [placed.path]) if one.record.file == file)


def _attribute(call: ToolCall, is_in_files: bool, is_by_edit: bool | None) -> Cause:
    """Blames the tool call only on evidence. `is_by_edit` is whether its replacement made the change, if known."""
    if call.has_run and call.action == "shell" and call.is_bracketed:
        return "shell"
    is_own = call.is_bracketed and is_in_files if is_by_edit is None else is_by_edit
    return "edit" if call.has_run and call.action == "edit" and is_own else "unknown"


def _explain_in_time(snap: Snapshot, found: _Found) -> Detail:
    """An alarm is told at once, even if there is no time to say more than the cache knows."""
    from lore_ls.index.diffs import make_short_diff

    entry, placed, before = found[:3]
    with suppress(deadline.OutOfTime), deadline.interruptible():
        deadline.check()
        return _explain_change(snap, entry, placed, before)
    today = snap.catalogue.noted_code(entry)
    diff = make_short_diff(before.code.splitlines(), today.text.splitlines() if today else []) if before.code else ()
    return _make_plain_detail(snap, found, diff)


def _make_plain_detail(snap: Snapshot, found: _Found, diff: tuple[str, ...]) -> Detail:
    entry, placed = found.entry, found.placed
    reason = None if diff or placed.placement == "lost" else "lore_get or `lore-ls show ID` has the diff."
    record = make_record(snap, entry, placed)
    return Detail(record, placed.how, entry.place.snippet, None, diff, (), place=entry.index, reason=reason)


def _explain_change(snap: Snapshot, entry: NoteEntry, placed: Placed, before: CodeState) -> Detail:
    from lore_ls.index.diffs import make_short_diff
    from lore_ls.index.placer import read_noted_code
    from lore_ls.workspace.details import make_detail

    detail = make_detail(snap, entry, placed)
    if not before.code or (before.freshness == "fresh" and detail.diff):
        return detail
    today = code.text if (code := read_noted_code(snap.disk, placed)) else ""
    return replace(detail, diff=make_short_diff(before.code.splitlines(), today.splitlines()) or detail.diff)
