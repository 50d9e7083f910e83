"""Which instructions and warnings had their code changed between two hook calls, and by which tool call.

Each call leaves a `Checkpoint` for the next. While it still holds, nothing that is slow to import is needed, so those
imports stand in the functions that use them.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lore_ls.anchor.model import Anchor, Baseline, Files, Placed
from lore_ls.frozen import frozen, replace
from lore_ls.index.catalogue import NotedCode, NoteEntry
from lore_ls.index.placements import attach_placements, refresh
from lore_ls.index.snapshot import Snapshot
from lore_ls.workspace.records import Cause, Detail
from lore_ls.workspace.workspace import operation


@frozen
class ToolCall:
    """The tool call that a hook runs before or after."""

    files: Sequence[Path] = ()
    action: Literal["read", "edit", "shell", "delegate"] | None = None
    has_run: bool = False
    is_bracketed: bool = False
    """Whether the last checkpoint was taken just before this tool ran, so that it caused any change since."""
    replaced: tuple[str, str] | None = None
    """The old and the new text, if it replaced one with the other."""

    @property
    def has_written(self) -> bool:
        return self.has_run and self.action != "read"


class CodeState(NamedTuple):
    """A note's placement and code at one time. The hook stores it as a JSON array, so the order is fixed."""

    content_hash: str
    """The hash of the note's file. A state does not outlive a rewrite of the note, as by `verify`."""
    placement: str
    freshness: str
    path: str
    blob: str | None = None
    fingerprint: str | None = None
    code: str = ""


class Checkpoint(NamedTuple):
    """The state at one hook call, stored likewise. A note that existed and is not listed was fresh at its own path."""

    cache_id: str | None
    placements_revision: str | None
    highest_number: int
    changed_or_moved: Mapping[str, Sequence[Any]]
    opened: Mapping[str, Sequence[Any]]
    """The notes on the files that the tool names. Like `changed_or_moved`, a `CodeState` by `_key`."""


@frozen
class CodeChange:
    detail: Detail
    """The note, with a diff of this change alone."""
    cause: Cause
    keeps_rules: bool
    """Whether the note has rules, and they all ran and hold in this file."""


@frozen
class Impact:
    checkpoint: Checkpoint
    """Plain data, to pass to the next call."""
    changes: list[CodeChange]
    has_notes: bool


@operation
def measure_impact(snap: Snapshot, stored: Sequence[Any] | None, call: ToolCall) -> Impact:
    """Finds the changes since the `stored` checkpoint or, for a note that it lacks, since before the edit or HEAD."""
    paths = {snap.roots.locate(file) for file in call.files}
    refresh(snap, paths)
    catalogue, earlier = snap.catalogue, Checkpoint(*stored) if stored else None
    cache_id, placements_revision = catalogue.file_states.meta_values("cache_id", "placements_revision")
    highest_number = catalogue.highest_number()
    opened = _collect_states(snap, attach_placements(snap, catalogue.binding_entries_at(paths)))
    if earlier and (earlier.cache_id, earlier.placements_revision) == (cache_id, placements_revision):
        return Impact(earlier._replace(opened=opened), [], catalogue.has_notes())
    changed_or_moved = attach_placements(snap, catalogue.changed_or_moved_entries())
    changes: list[CodeChange] = []
    states = _collect_states(snap, changed_or_moved)
    for entry, placed in changed_or_moved:
        known = _find_earlier_state(earlier, cache_id, entry)
        if known == states[_key(entry)] or placed.freshness == "fresh" or placed.placement == "path":
            continue
        is_in_files = bool(paths & {entry.stored_path, placed.path, known and known.path, *placed.depends_on})
        if known or (call.has_written and (is_in_files or (call.action == "shell" and earlier is None))):
            changes += filter(None, [_find_change(snap, entry, placed, known, call, is_in_files)])
    checkpoint = Checkpoint(cache_id, placements_revision, highest_number, states, opened)
    return Impact(checkpoint, changes, catalogue.has_notes())


def _key(entry: NoteEntry) -> str:
    return f"{entry.file}#{entry.index}" if entry.index else str(entry.file)


def _make_state(entry: NoteEntry, placed: Placed, code: NotedCode | None) -> CodeState:
    return CodeState(entry.content_hash, placed.placement, placed.freshness, placed.path, *code or ())


def _collect_states(snap: Snapshot, found: list[tuple[NoteEntry, Placed]]) -> dict[str, Sequence[Any]]:
    return {_key(entry): _make_state(entry, placed, snap.catalogue.noted_code(entry)) for entry, placed in found}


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
) -> CodeChange | None:
    """Returns the change to a note that is not fresh, if any. `known` is its state at the last checkpoint."""
    if known and not _has_changed(snap, known, placed):
        return None
    before, is_by_edit = known, None
    if is_in_files and (undone := undo_replacement(snap, call)):
        just_before = _compute_state_in(snap, undone, entry)
        is_by_edit = _has_changed(snap, just_before, placed)
        if is_by_edit and just_before.freshness == "changed" and _is_harmless_edit(snap, undone, entry, placed):
            # What is left to report is a change by someone else since the last checkpoint.
            is_by_edit, known = False, known if known and known.fingerprint != just_before.fingerprint else None
        before = just_before if is_by_edit else known
    elif known is None:
        before = _compute_state_at_head(snap, entry)
    if before and _has_changed(snap, before, placed):
        detail, cause = _explain_change(snap, entry, placed, before), _attribute(call, is_in_files, is_by_edit)
        return CodeChange(detail, cause, _keeps_rules(snap, entry, placed))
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


def _compute_state_in(snap: Snapshot, files: Files, entry: NoteEntry) -> CodeState:
    from lore_ls.index.placer import place_in, read_noted_code

    placed = place_in(snap, files, entry)
    return _make_state(entry, placed, read_noted_code(files, placed))


def _has_changed(snap: Snapshot, before: CodeState, placed: Placed) -> bool:
    """Returns whether the code differs from `before`. Code that came back, or was only reformatted, does not."""
    from lore_ls.anchor.ranges import check_place

    if placed.placement != "line":
        return before.placement not in (placed.placement, "lost")
    if before.fingerprint is None or before.freshness == "fresh":
        return placed.freshness == "changed"
    if (before.path, before.blob) == (placed.path, snap.disk.blob(placed.path)):
        return False
    source = snap.disk.source(placed.path)
    return bool(source and placed.line and check_place(before.fingerprint, source, placed) == "changed")


def _is_harmless_edit(snap: Snapshot, before: Files, entry: NoteEntry, placed: Placed) -> bool:
    """Judges one edit by its meaning. The note's own freshness cannot, once an earlier edit has made it `changed`."""
    from lore_ls.anchor.meaning import is_harmless
    from lore_ls.anchor.ranges import fingerprint_place
    from lore_ls.index.placer import place_in

    was = place_in(snap, before, entry)
    if (was.placement, placed.placement) != ("line", "line") or not (was.line and (source := before.source(was.path))):
        return False
    anchor = Anchor(**vars(was.bare()), fingerprint=fingerprint_place(source, was))
    baseline = Baseline(source, was.line, was.end_line, None)
    return is_harmless(anchor, lambda: baseline, snap.disk, placed, f"{entry.note.title}\n{entry.note.body}")


def undo_replacement(snap: Snapshot, call: ToolCall) -> Files | None:
    """Returns the files as they were before the call's replacement, if that can be found."""
    from lore_ls.disk.files import BufferedFiles
    from lore_ls.syntax.source import Source

    paths = {snap.roots.locate(file) for file in call.files}
    if not (call.has_written and call.replaced and len(paths) == 1):
        return None
    [path], (old, new) = paths, call.replaced
    source = snap.disk.source(path)
    if source is None or source.text.count(new) != 1:
        return None
    return BufferedFiles(snap.disk, {path: Source(path, source.text.replace(new, old))})


def _compute_state_at_head(snap: Snapshot, entry: NoteEntry) -> CodeState:
    if head := snap.history.files_at(snap.listing.head):
        state = _compute_state_in(snap, head, entry)
        if head.kind(entry.stored_path) or state.placement != "lost":
            return state
    # The note is younger than the last commit, and it was right when it was written.
    return CodeState(entry.content_hash, "line", "fresh", entry.stored_path)


def _explain_change(snap: Snapshot, entry: NoteEntry, placed: Placed, before: CodeState) -> Detail:
    from lore_ls.index.diffs import make_short_diff
    from lore_ls.index.placer import read_noted_code
    from lore_ls.workspace.details import make_detail

    detail = make_detail(snap, entry, placed)
    if not before.code or (before.freshness == "fresh" and detail.diff):
        return detail
    today = code.text if (code := read_noted_code(snap.disk, placed)) else ""
    return replace(detail, diff=make_short_diff(before.code.splitlines(), today.splitlines()) or detail.diff)
