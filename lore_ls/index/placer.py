"""Runs the resolver on the pending notes, and stores their placements."""

import textwrap
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from lore_ls import deadline
from lore_ls.anchor.gains import make_search_text
from lore_ls.anchor.model import Anchor, Files, Origin, Placed
from lore_ls.anchor.moved_files import find_file_move
from lore_ls.anchor.ranges import find_noted_lines, fingerprint_place, place_range
from lore_ls.anchor.resolve import Resolver, is_untouched, place_intact
from lore_ls.anchor.trail import Trail, choose_placement, extend_trail, may_be_namesake
from lore_ls.anchor.verdict import judge
from lore_ls.anchor.vocabulary import Vocabulary
from lore_ls.disk.files import CommitFiles
from lore_ls.frozen import replace
from lore_ls.index import search_deps
from lore_ls.index.absence import place_absent
from lore_ls.index.catalogue import BATCH, NotedCode, NoteEntry, PlacementResult
from lore_ls.index.history import anchor_of
from lore_ls.index.namesakes import respell
from lore_ls.index.snapshot import Snapshot
from lore_ls.index.trails import follow_in_steps, load_trail
from lore_ls.text.paths import RepoPath

# difflib's time grows with the square of this.
_MAX_CODE_LINES = 1000
# No listing has this key, so a note that was placed while git failed is placed again by the next operation.
_NO_HISTORY = "git failed"


class _Resolution(NamedTuple):
    placed: Placed
    jumps: list[search_deps.Jump]
    followed_paths: set[RepoPath]
    """The paths whose commits were followed. Another commit to one of them may place the note elsewhere."""
    is_final: bool
    """Whether no other git history could give the note a better origin."""


def place_in(snap: Snapshot, files: Files, entry: NoteEntry) -> Placed:
    """Places the note among the given files, bypassing the cache."""
    return replace(_run_resolver(snap, files, entry)[0], shortlist=None)


def judge_entry(snap: Snapshot, files: Files, entry: NoteEntry, anchor: Anchor, placed: Placed) -> Placed:
    """Returns the placement with its freshness judged by meaning."""
    return judge(
        anchor, lambda: snap.history.find_baseline(entry), files, placed, f"{entry.note.title}\n{entry.note.body}"
    )


def invalidate_dependents(snap: Snapshot) -> None:
    """Makes the notes pending that a change to other files, or to git's history, may place differently."""
    search_deps.carry_past_commits(snap)
    snap.catalogue.file_states.invalidate_other_history(snap.listing.history_key)
    search_deps.revise(snap)


def place_pending(snap: Snapshot, paths: Iterable[RepoPath], batch_size: int = BATCH) -> Iterator[int]:
    """Places the pending notes that name the paths. Yields the size of each batch once it is stored."""
    revision = snap.catalogue.file_states.revision()
    batch: list[PlacementResult] = []
    try:
        for path in paths:
            for entry in snap.catalogue.pending_entries_at(path):
                deadline.check()
                batch.append(_place_on_disk(snap, entry, revision))
                deadline.advance()
            if len(batch) >= batch_size:
                yield _store_batch(snap, batch, revision)
                batch = []
    except deadline.OutOfTime:
        if batch:
            _store_batch(snap, batch, revision)
        raise
    if batch:
        yield _store_batch(snap, batch, revision)


def read_noted_code(files: Files, placed: Placed) -> NotedCode | None:
    source = files.source(placed.path) if placed.placement == "line" else None
    if source is None or not placed.line:
        return None
    first, last = find_noted_lines(source, placed)
    text = textwrap.dedent("\n".join(source.lines[first - 1 : last][:_MAX_CODE_LINES]))
    return NotedCode(source.blob, fingerprint_place(source, placed), text)


def _run_resolver(snap: Snapshot, files: Files, entry: NoteEntry) -> _Resolution:
    anchor, origin, is_final = anchor_of(entry), Origin(), True
    if not is_untouched(anchor, files):
        if intact := place_intact(anchor, files):
            return _Resolution(judge_entry(snap, files, entry, anchor, intact), [], set(), True)
        if not isinstance(files, CommitFiles) and (absent := place_absent(snap, anchor)):
            return _Resolution(absent, [], set(), False)
        anchor, origin, is_final = snap.history.find_origin(entry, anchor)
    stored, anchor = anchor, respell(snap, files, anchor, origin)
    if anchor.path != stored.path and origin.source is None:
        anchor, origin, is_final = snap.history.find_origin(entry, anchor)
    placed = _place_among(snap.index.vocabulary, files, anchor, origin)
    jumps, followed_paths = [(anchor.path, placed, origin)], set()
    if isinstance(origin.past, CommitFiles) and (
        not placed.is_certain or may_be_namesake(anchor, origin, files, placed)
    ):
        followed_paths = {anchor.path, placed.path}
        if trail := _find_trail(snap, entry, respell(snap, origin.past, stored, origin), origin, origin.past):
            later = trail.make_origin(origin)
            last = respell(snap, files, trail.anchor, later)
            followed = _place_among(snap.index.vocabulary, files, last, later)
            jumps.append((last.path, followed, later))
            followed_paths |= {*trail.paths, trail.anchor.path}
            placed = choose_placement(placed, followed, trail, anchor.path)
    if anchor.is_glob and placed.is_folder:
        placed = replace(placed, match=anchor.match, exclude=anchor.exclude)
    placed = judge_entry(snap, files, entry, anchor, placed)
    if used := {path for home, one, _ in jumps for path in (home, *one.depends_on)} - {stored.path}:
        placed = replace(placed, depends_on=tuple(sorted({*placed.depends_on, *used})))
    looked_elsewhere = any(one.looked_elsewhere for _, one, _ in jumps)
    return _Resolution(replace(placed, looked_elsewhere=looked_elsewhere), jumps, followed_paths, is_final)


def _place_among(vocabulary: Vocabulary, files: Files, anchor: Anchor, origin: Origin) -> Placed:
    resolver, move = Resolver(files, vocabulary), find_file_move(anchor, origin, files)
    moved = replace(anchor, path=move.path) if move.path else anchor
    placed = place_range(resolver, moved, origin) if anchor.end_line else resolver.place(moved, origin)
    if move.path:
        path = anchor.path if placed.placement == "lost" else placed.path
        placed = replace(placed, path=path, how=f"its file moved from {anchor.path}; {placed.how}")
    return replace(placed, depends_on=move.depends_on) if move.depends_on else placed


def _find_trail(
    snap: Snapshot, entry: NoteEntry, anchor: Anchor, origin: Origin, past: CommitFiles
) -> Trail[CommitFiles] | None:
    """Follows the note through the commits since `past`. Returns None if they add nothing to its origin."""

    def follow() -> Trail[CommitFiles] | None:
        found = snap.history.find_descent(entry, past)
        if found is None:
            return Trail(anchor, past)
        if found[1].is_one_jump(anchor.path, found[0]):
            return None
        commits, place = found[1], partial(_place_among, snap.index.make_vocabulary())
        return follow_in_steps(
            snap, entry, Trail(anchor, found[0]), lambda at: extend_trail(at, origin, commits, place)
        )

    trail = load_trail(snap, entry, follow)
    return trail if trail and (trail.hops or trail.past.commit != past.commit) else None


def _place_on_disk(snap: Snapshot, entry: NoteEntry, revision: int) -> PlacementResult:
    placed, jumps, followed_paths, is_final = _run_resolver(snap, snap.disk, entry)
    if placed.placement in ("lost", "symbol") and snap.listing.omitted_key:
        # The code may have moved to a file that this sparse checkout leaves out.
        head, is_final = snap.history.files_at("HEAD"), False
        if head and (absent := place_absent(snap, place_in(snap, head, entry))):
            placed = replace(absent, depends_on=(absent.path,))
    history_key = snap.listing.history_key
    if snap.history.is_incomplete and (placed.freshness == "changed" or not is_untouched(anchor_of(entry), snap.disk)):
        is_final = False
        history_key = _NO_HISTORY if snap.history.has_failed and snap.listing.head else history_key
    deps = None
    if placed.looked_elsewhere:
        deps = search_deps.serialise_deps(jumps, followed_paths if is_final else (), revision)
    is_final = is_final and not followed_paths
    code = read_noted_code(snap.disk, placed) if entry.note.is_guarded else None
    missed = "" if placed.placement == "line" else make_search_text(entry.place.snippet, entry.place.symbol)
    return PlacementResult(entry, placed, None if is_final else history_key, deps, missed, code)


def _store_batch(snap: Snapshot, batch: list[PlacementResult], revision: int) -> int:
    if any(result.deps for result in batch):
        snap.index.changes.track_all(snap.disk)
    others = {RepoPath(path) for result in batch for path in result.placed.depends_on if not path.startswith("/")}
    paths = [snap.disk.read_state(path) for path in {result.entry.stored_path for result in batch} | others]
    with snap.catalogue.transaction():
        snap.catalogue.file_states.record(paths)
        snap.catalogue.store_placements(batch, revision)
    snap.index.placed_count += len(batch)
    return len(batch)
