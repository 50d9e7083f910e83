"""The code under a note at one time, and whether today's differs from it.

A hook needs nothing that is slow to import while nothing changes, so those imports stand in the functions.
"""

from typing import NamedTuple

from lore_ls.anchor.model import Anchor, Baseline, Files, Placed
from lore_ls.index.catalogue import NotedCode, NoteEntry
from lore_ls.index.snapshot import Snapshot
from lore_ls.workspace.prepared import use_prepared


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


def make_state(entry: NoteEntry, placed: Placed, code: NotedCode | None) -> CodeState:
    return CodeState(entry.content_hash, placed.placement, placed.freshness, placed.path, *code or ())


def compute_state_in(snap: Snapshot, files: Files, entry: NoteEntry) -> CodeState:
    from lore_ls.index.placer import place_in, read_noted_code

    placed = place_in(snap, files, entry)
    return make_state(entry, placed, read_noted_code(files, placed))


def compute_state_at(snap: Snapshot, entry: NoteEntry, commit: str | None) -> CodeState:
    def work_out() -> CodeState:
        if files := snap.history.files_at(commit):
            state = compute_state_in(snap, files, entry)
            if files.kind(entry.stored_path) or state.placement != "lost":
                return state
            if entry.scope == "team" and snap.history.note_at(files.commit, entry.file):
                return state
        # The note is younger than the commit, and it was right when it was written.
        return CodeState(entry.content_hash, "line", "fresh", entry.stored_path)

    question = ("state", commit, entry.number, snap.catalogue.file_states.revision())
    return use_prepared(snap, question, work_out, CodeState._make)


def has_changed(snap: Snapshot, before: CodeState, placed: Placed) -> bool:
    """Returns whether the code differs from `before`. Code that came back, or was only reformatted, does not."""
    if placed.placement != "line":
        return before.placement not in (placed.placement, "lost")
    if before.fingerprint is None or before.freshness == "fresh":
        return placed.freshness == "changed"
    if (before.path, before.blob) == (placed.path, blob := snap.disk.blob(placed.path)):
        return False

    def work_out() -> bool:
        from lore_ls.anchor.ranges import check_place

        source = snap.disk.source(placed.path)
        return bool(source and placed.line and check_place(before.fingerprint, source, placed) == "changed")

    question = ("changed", before.fingerprint, placed.path, blob, snap.listing.encoding, placed.line, placed.end_line)
    return use_prepared(snap, question, work_out, bool)


def is_harmless_edit(snap: Snapshot, before: Files, entry: NoteEntry, placed: Placed) -> bool:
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
