"""Checks the places that someone names, captures their anchors, and turns those into a note's keys."""

import difflib
import posixpath
from collections.abc import Iterable, Sequence

from lore_ls.anchor.capture import capture_line, capture_path
from lore_ls.anchor.context import capture_context
from lore_ls.anchor.line_table import cut_snippet
from lore_ls.anchor.meaning import capture_meaning
from lore_ls.anchor.model import Anchor
from lore_ls.anchor.range_freshness import UNCONFIRMED
from lore_ls.anchor.ranges import capture_range, check_range
from lore_ls.anchor.stored import COMMIT_DIGITS, NO_LINE, dump_anchor, dump_range_anchor
from lore_ls.anchor.targets import find_line, find_range
from lore_ls.disk.files import MAX_SOURCE_BYTES, MAX_SOURCE_LINES
from lore_ls.errors import LoreError
from lore_ls.frozen import replace
from lore_ls.index.absence import require_present
from lore_ls.index.cache_owners import record_text
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.history import anchor_of, store_text
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.model import StoredPlace
from lore_ls.text.globs import glob_within
from lore_ls.text.paths import ROOT, RepoPath, basename, fold, is_within, lineage, relative_to
from lore_ls.text.place import MAX_PLACES, Place


def capture_places(
    snap: Snapshot, places: Sequence[Place], exclude: Sequence[str] = (), with_context: bool = True
) -> list[Anchor]:
    """Captures all of a new note's places. One that is named twice is kept once."""
    require_few(places)
    for place in places if exclude else ():
        if not snap.files.kind(place.path):
            capture_place(snap, place)  # its refusal says more than one about the excludes would
    anchors = (capture_place(snap, place, with_context) for place in apply_excludes(snap, places, exclude))
    return list({identify(anchor): anchor for anchor in anchors}.values())


def capture_place(snap: Snapshot, place: Place, with_context: bool = True) -> Anchor:
    """Captures the anchor of a place that someone named. Refuses one that is not there, naming the nearest that are."""
    shown, kind = snap.roots.display_path(place.path), snap.files.kind(place.path)
    if place.is_glob and not any(map(place.glob_covers, snap.files.paths())):
        raise LoreError(describe_empty_glob(snap, place))
    if kind is None:
        raise LoreError(f"{shown} does not exist; {_suggest_paths(snap, place.path)}")
    if (place.line, place.end_line) == (None, None) and not (place.symbol or place.snippet):
        return capture_anchor(snap, place)
    if place.match:
        raise LoreError(
            f"{_format_glob(snap, place)} is a glob, so it has no lines or symbols; name one file for those"
        )
    source = snap.files.source(place.path)
    if source is None:
        limits = f"{MAX_SOURCE_BYTES // 10**6} MB or {MAX_SOURCE_LINES:,} lines"
        what = "a folder" if kind == "folder" else f"unreadable, binary or over {limits}"
        raise LoreError(f"{shown} is {what}, so it has no lines or symbols; leave them out to note all of it")
    first = place.line
    if place.end_line is None or place.symbol or place.snippet:
        first = find_line(source, place.line, place.symbol, place.snippet)
    if first is None:
        raise LoreError("a range needs its first line too; give the line where it starts")
    if place.end_line is None:
        return capture_anchor(snap, Place(place.path, first))
    # A snippet that overrules a stale line number moves the whole range.
    first, last = find_range(source, first, place.end_line + first - (place.line or first))
    return capture_anchor(snap, Place(place.path, first, end_line=last if last > first else None), with_context)


def capture_anchor(snap: Snapshot, place: Place, with_context: bool = True) -> Anchor:
    """Captures the anchor of a place that is known to be there, by its path and lines alone."""
    require_present(snap, place)
    source = snap.files.source(place.path)
    if source and place.line:
        holders = snap.disk.find_files_containing(cut_snippet(source.line(place.line)), snap.git)
        anchor = capture_line(source, place.line, holders)
        if place.end_line and place.end_line > place.line:
            anchor = capture_range(anchor, source, place.end_line)
        anchor = replace(
            anchor,
            meaning=capture_meaning(snap.files, anchor),
            context=capture_context(snap.files, anchor) if with_context else "",
        )
    else:
        files = (snap.disk.narrow_to_like(source) if source and not snap.buffers else None) or snap.files
        anchor = replace(capture_path(files, place.path), match=place.match, exclude=place.exclude)
    if source and anchor.blob:
        store_text(anchor.blob, source.content)
        record_text(snap.roots.top, anchor.blob)
    return replace(anchor, commit=snap.git.head[:COMMIT_DIGITS] if snap.git.head and place.path != ROOT else None)


def keep_old_fingerprint(snap: Snapshot, entry: NoteEntry, anchor: Anchor) -> Anchor:
    """Returns the new anchor with what the note's freshness is judged by, since only `verify` makes a note fresh."""
    if not anchor.is_on_code:
        return anchor
    old = snap.history.find_origin(entry, anchor_of(entry))[0]
    is_same = (old.fingerprint, old.range_fingerprint) == (anchor.fingerprint, anchor.range_fingerprint)
    if old.end_line and not anchor.end_line and anchor.line and (source := snap.files.source(anchor.path)):
        # A formatter may have joined the range into one line.
        is_same = check_range(old.range_fingerprint, source, anchor.line, anchor.line) == "fresh"
    if is_same and old.context in ("", anchor.context):
        return replace(anchor, context=old.context)
    was = old.verified_at or ((old.blob, old.line) if old.blob and old.line and old.fingerprint else None)
    kept = replace(anchor, fingerprint=old.fingerprint, verified_at=was, meaning=old.meaning, context=old.context)
    if anchor.end_line:
        of_range = old.range_fingerprint or (UNCONFIRMED if old.fingerprint and not old.end_line else None)
        return replace(kept, range_fingerprint=of_range, verified_length=old.verified_length)
    return replace(kept, fingerprint=NO_LINE, meaning="") if old.range_fingerprint and old.end_line else kept


def to_stored(anchor: Anchor, base: RepoPath) -> StoredPlace:
    """Returns the anchor as a note whose `.lore/` is in `base` stores it. That folder itself needs no anchor."""
    stored = None if anchor.path == base else dump_anchor(anchor)
    of_range = dump_range_anchor(anchor) if anchor.range_fingerprint else None
    return StoredPlace(**vars(anchor.relative_to(base)), anchor=stored, range_anchor=of_range)


def identify(place: Place) -> tuple[object, ...]:
    """Returns what two places have in common if they are the same."""
    return place.path, place.line, place.end_line, place.match


def require_few(places: Sequence[Place]) -> None:
    if len(places) > MAX_PLACES:
        raise LoreError(f"a note has at most {MAX_PLACES} places, not {len(places)}; use a glob, or write two notes")


def find_common_folder(paths: Iterable[RepoPath]) -> RepoPath:
    """Returns the deepest path that is, or holds, each of these."""
    return RepoPath(posixpath.commonpath(list(paths)) or ROOT)


def apply_excludes(snap: Snapshot, places: Sequence[Place], exclude: Sequence[str]) -> list[Place]:
    """Gives each folder and glob those of the excludes, which start at the repository's top, that reach into it."""
    folders = {place.path for place in places if place.is_folder or snap.files.kind(place.path) == "folder"}
    for glob in exclude:
        shown = snap.roots.display_path(RepoPath(glob))
        if not folders:
            raise LoreError(f"there is nothing to exclude {shown} from; give the note a folder or a glob")
        if not any(rebase_glob(glob, folder) for folder in folders):
            example = f"{snap.roots.display_path(min(folders))}/**/{basename(glob)}"
            raise LoreError(f"the exclude {shown} is in none of the note's folders or globs; write it like {example}")
    return [
        replace(place, exclude=tuple(dict.fromkeys(one for glob in exclude for one in rebase_glob(glob, place.path))))
        if place.path in folders
        else place
        for place in places
    ]


def rebase_glob(glob: str, folder: RepoPath) -> list[str]:
    """Returns the globs that stand, inside the folder, for one from the repository's top."""
    is_inside = glob != folder and is_within(RepoPath(glob), folder)
    return [relative_to(RepoPath(glob), folder)] if is_inside else glob_within(glob, folder)


def describe_empty_glob(snap: Snapshot, place: Place) -> str:
    """Says why a glob applies to no file today."""

    def has_files(**changes: object) -> bool:
        return any(map(replace(place, **changes).glob_covers, snap.files.paths()))

    shown, glob = _format_glob(snap, place), place.match or "**"
    if has_files(exclude=()):
        return f"every file that matches {shown} is excluded; exclude less"
    if snap.files.kind(place.path) != "folder":
        return f"{shown} matches no file today: there is no folder {snap.roots.display_path(place.path)}; correct it"
    for wider, cause in ((f"{glob}/**", "it matches only folders"), (f"**/{glob}", "`*` stops at a slash")):
        if has_files(match=wider, exclude=()):
            return f"{shown} matches no file today: {cause}; try {_format_glob(snap, replace(place, match=wider))}"
    return f"{shown} matches no file today; check its spelling, or create the first such file"


def _format_glob(snap: Snapshot, place: Place) -> str:
    return f"{snap.roots.display_path(place.path)}/{place.match or '**'}".removeprefix("./")


def _suggest_paths(snap: Snapshot, path: RepoPath) -> str:
    paths = snap.files.paths()
    name = fold(basename(path))
    namesakes: list[str] = [other for other in paths if fold(basename(other)) == name]
    namesakes = [*snap.listing.files.find_namesakes(path)] or namesakes
    near: Sequence[str] = namesakes[:3] or difflib.get_close_matches(path, paths, cutoff=0.75)
    if near:
        return f"did you mean {' or '.join(snap.roots.display_path(RepoPath(other)) for other in near)}?"
    folder = next(filter(snap.files.kind, reversed(lineage(path))), ROOT)
    return f"create it first, or put the note on {snap.roots.display_path(folder, True)}, whose notes it will inherit"
