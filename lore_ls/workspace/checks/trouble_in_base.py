"""Compares a place that is changed or lost with the same place in a base, by placing it there."""

from collections.abc import Callable

from lore_ls.anchor.context import capture_context
from lore_ls.anchor.model import Anchor, Baseline, Files, Placed
from lore_ls.anchor.ranges import fingerprint_place
from lore_ls.anchor.verdict import judge, list_context_files
from lore_ls.disk.files import CommitFiles, is_annotatable
from lore_ls.index.absence import is_pointer
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.placer import place_in
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import RepoPath, basename, lineage, parent


def differs_from_base(
    snap: Snapshot, base: CommitFiles, entry: NoteEntry, placed: Placed, is_younger: Callable[[], bool]
) -> bool:
    """Returns whether the trouble at the place is new. `is_younger` tells whether a personal note postdates `base`."""
    # Of a submodule, and of a file in Git LFS, `base` holds only an id.
    path = entry.stored_path
    if submodule := next(filter(base.submodules.__contains__, lineage(parent(path))), None):
        return submodule in base.changed()
    if entry.place.is_on_code and is_pointer(base, path):
        return path in base.changed()
    if entry.scope == "team" and _is_out_of_reach(snap, base, entry, placed):
        return False
    was = place_in(snap, base, entry)
    if entry.scope != "team" and was.freshness != "fresh" and is_younger():
        return True
    if _code_key(base, was) == _code_key(snap.files, placed):
        return False
    return was.freshness != "changed" or not _means_the_same(snap, base, entry, was, placed)


def _is_out_of_reach(snap: Snapshot, base: CommitFiles, entry: NoteEntry, placed: Placed) -> bool:
    """Whether no file that decides the note's state has changed. That is much quicker than placing it in `base`."""
    changed = set(filter(is_annotatable, base.changed()))
    if (
        placed.placement != "line"
        or placed.looked_elsewhere
        or not changed.isdisjoint((entry.stored_path, placed.path))
    ):
        return False
    # A name after a slash stands for a search by that name, which only a new or deleted file can alter.
    listed = {f"/{basename(path)}" for path in changed if base.kind(path) != snap.files.kind(path)}
    reached = {*listed, *(["/*"] if listed else []), *(one for path in changed for one in lineage(path))}
    used = {*placed.depends_on, *list_context_files(snap.files, placed)}
    in_submodule = any(not changed.isdisjoint(lineage(RepoPath(one))) for one in used if not one.startswith("/"))
    return reached.isdisjoint(used) and not in_submodule


def _means_the_same(snap: Snapshot, base: CommitFiles, entry: NoteEntry, was: Placed, placed: Placed) -> bool:
    """Judges the change since `base` alone. The note's own freshness cannot, if it was `changed` there already."""
    source = base.source(was.path) if was.placement == placed.placement == "line" else None
    if source is None or was.line is None:
        return False
    fingerprint, context = fingerprint_place(source, was), capture_context(base, was)
    anchor = Anchor(**vars(was.bare()), fingerprint=fingerprint, context=context)
    baseline, text = Baseline(source, was.line, was.end_line, base), f"{entry.note.title}\n{entry.note.body}"
    return judge(anchor, lambda: baseline, snap.files, placed, text).freshness == "fresh"


def _code_key(files: Files, placed: Placed) -> tuple[str | None, ...]:
    """Returns what differs between two states of the noted code, and of what it depends on."""
    source = files.source(placed.path) if placed.placement == "line" else None
    if source is None or not placed.line:
        return (placed.placement,)
    return placed.placement, placed.freshness, fingerprint_place(source, placed), capture_context(files, placed)
