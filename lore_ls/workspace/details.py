"""Explains notes (their code, what changed in it, where a lost one may belong) and finds the uses of noted code."""

import difflib
import textwrap
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from lore_ls.anchor.freshness import check_freshness, find_noted_range, is_comment_or_prose
from lore_ls.anchor.model import Placed
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.placements import attach_placements, notes_applying_to, refresh
from lore_ls.index.references import Use, find_uses, follow_references, load_surface, load_uses
from lore_ls.index.snapshot import Snapshot
from lore_ls.syntax.references import Reference, find_references
from lore_ls.syntax.scopes import DEFAULT_EXPORT
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath
from lore_ls.workspace.reads import find_note, locate_note_file, make_record, sort_key
from lore_ls.workspace.records import CallSite, Detail, Excerpt, Record, is_binding
from lore_ls.workspace.workspace import operation

# What fits in a hover without scrolling.
_EXCERPT_LINES = 8
_DIFF_LINES = 16
_LINE_CHARACTERS = 200
# difflib's time grows with the square of this.
_MAX_COMPARED_LINES = 2000


@operation
def explain(snap: Snapshot, reference: str | Path) -> Detail:
    return make_detail(snap, *find_note(snap, reference))


@operation
def explain_many(snap: Snapshot, files: list[str]) -> list[Detail]:
    """Explains many notes at once, given each record's `file`. Those that have gone meanwhile are left out."""
    refresh(snap)
    entries = filter(None, (snap.catalogue.entry_at_file(locate_note_file(snap, file)) for file in files))
    return [make_detail(snap, *pair) for pair in attach_placements(snap, entries)]


@operation
def explain_file(snap: Snapshot, file: Path, but: Collection[str] = ()) -> list[Detail]:
    """Explains the notes that `read` returns, except those whose file is in `but`. Omits the code: an editor has it."""
    paths = [snap.roots.locate(file)]
    found = notes_applying_to(snap, paths, but=but)
    if snap.index.is_indexing:
        # A note that came from another file has not been placed again yet, so its line may be an old one.
        tracked = {name for buffer in snap.buffers.values() for name in buffer.tracked}
        names_file, display = PathFilter(paths).matches, snap.roots.display_file
        found = [(one, placed) for one, placed in found if names_file(one.stored_path) or display(one.file) in tracked]
    return [_make_detail_without_code(snap, *pair) for pair in sorted(found, key=lambda pair: sort_key(*pair))]


@operation
def find_call_sites(snap: Snapshot, path: str | Path, only_binding: bool = False) -> list[CallSite]:
    """Returns the file's references that certainly mean a noted symbol, in the file's order.

    `only_binding` keeps only the instructions and warnings in other files.
    """
    target = snap.roots.locate(path)
    refresh(snap, [target])
    if not snap.catalogue.has_notes():
        return []
    if snap.unsaved and (source := snap.files.source(target)):
        likely = _find_likely_references(snap, source)
        uses, unbound_names = follow_references(source, likely, snap.files.paths(), partial(_read_source, snap))
    else:
        uses, unbound_names = load_uses(snap, target)
    others = snap.catalogue.paths_by_symbol_name(unbound_names, only_binding) | snap.unsaved if unbound_names else set()
    uses = [*uses, *_find_uses_by_name(snap, target, others - {target} if only_binding else others)]
    if only_binding:
        uses = [use for use in uses if use.declared_in != target]
    symbols = {(use.symbol.rpartition(".")[2], use.declared_in) for use in uses}
    targets = snap.catalogue.paths_by_symbol(symbols, only_binding) | (snap.unsaved & {use.declared_in for use in uses})
    noted: dict[tuple[RepoPath, str | None], dict[int, list[Record]]] = {}
    wanted = {(use.declared_in, use.symbol) for use in uses}
    for entry, placed in notes_applying_to(snap, targets) if targets else ():
        if placed.placement == "line" and placed.line and (placed.path, placed.symbol) in wanted:
            one = make_record(snap, entry, placed)
            if is_binding(one) if only_binding else entry.note.status == "open":
                noted.setdefault((placed.path, placed.symbol), {}).setdefault(placed.line, []).append(one)
    found = [
        CallSite(use.line, use.column, use.end_column, tuple(records))
        for use in uses
        for line, records in noted.get((use.declared_in, use.symbol), {}).items()
        if use.first <= line <= use.last
    ]
    return sorted(found, key=lambda site: (site.line, site.column))


def make_detail(snap: Snapshot, entry: NoteEntry, placed: Placed) -> Detail:
    code = None
    if placed.line and (source := snap.files.source(placed.path)):
        last = min(find_noted_range(source, placed.line)[1], placed.line + _EXCERPT_LINES - 1)
        code = Excerpt(placed.line, tuple(line[:_LINE_CHARACTERS] for line in source.lines[placed.line - 1 : last]))
    return replace(_make_detail_without_code(snap, entry, placed), code=code)


def make_short_diff(old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    """Returns a unified diff without headers, cut to what fits in a hover."""
    lines = list(difflib.unified_diff(old, new, n=1, lineterm=""))[3:]
    shown = ["…" if line.startswith("@@") else line[:_LINE_CHARACTERS] for line in lines]
    if len(shown) > _DIFF_LINES:
        shown[_DIFF_LINES - 1 :] = [f"… {len(shown) - _DIFF_LINES + 1} more lines"]
    return tuple(shown)


def _make_detail_without_code(snap: Snapshot, entry: NoteEntry, placed: Placed) -> Detail:
    candidates = tuple(
        replace(one, path=snap.roots.display_path(RepoPath(one.path), placed.is_folder)) for one in placed.candidates
    )
    diff = _diff_since_verified(snap, entry, placed) if placed.freshness == "changed" else ()
    record = make_record(snap, entry, placed)
    return Detail(record, placed.how, entry.note.place.snippet, None, diff, candidates, placed.is_certain)


def _diff_since_verified(snap: Snapshot, entry: NoteEntry, placed: Placed) -> tuple[str, ...]:
    """Returns the diff of the noted code since it was last fresh, or nothing if that text cannot be found."""
    from lore_ls.index.history import anchor_of  # slow to import, and most files have no changed note

    if placed.line is None or (source := snap.files.source(placed.path)) is None:
        return ()
    anchor = anchor_of(entry.note, entry.base)
    # Finding the origin always calls git. Finding the text by its blob id does not, once it is cached.
    old, line = snap.history.find_text(anchor.path, anchor.blob) if anchor.blob else None, anchor.line
    if old is None:
        anchor, origin, _ = snap.history.find_origin(entry, anchor)
        old, line = origin.source, origin.line
    if anchor.verified_at and not (old and old.blob.startswith(anchor.verified_at[0])):
        old, line = snap.history.find_text(anchor.path, anchor.verified_at[0]), anchor.verified_at[1]
    if old is None or line is None or check_freshness(anchor.fingerprint, old, line) != "fresh":
        return ()
    buffer = snap.buffers.get(placed.path)
    piece, above = buffer.pieces.at(placed.line) if buffer else (source, 0)
    # Reworded comments and docstrings would crowd out the code, so they are shown only if nothing else differs.
    for keep_comments in (False, True):
        today = _read_noted_lines(piece, placed.line - above, keep_comments) if placed.placement == "line" else []
        if diff := make_short_diff(_read_noted_lines(old, line, keep_comments), today):
            break
    return diff


def _read_noted_lines(source: Source, line: int, keep_comments: bool) -> list[str]:
    first, last = find_noted_range(source, line)
    numbers = range(first, last + 1)[:_MAX_COMPARED_LINES]
    lines = [source.line(number) for number in numbers if keep_comments or not is_comment_or_prose(source, number)]
    return textwrap.dedent("\n".join(lines)).split("\n") if lines else []


def _read_source(snap: Snapshot, path: RepoPath) -> Source | None:
    return load_surface(snap, snap.files.source(path))


def _find_likely_references(snap: Snapshot, source: Source) -> list[Reference]:
    """Returns the references named like a noted symbol, or like one in unsaved text, where a note may have moved."""
    used = find_references(source)
    unsaved = (snap.buffers[path].source for path in snap.unsaved)
    names = {DEFAULT_EXPORT, *(symbol.name for one in unsaved for symbol in one.outline.symbols)}
    names |= {name for name in {one.name for one in used} - names if snap.catalogue.paths_by_symbol_name([name], False)}
    return [reference for reference in used if reference.name in names]


def _find_uses_by_name(snap: Snapshot, path: RepoPath, targets: Collection[RepoPath]) -> Iterator[Use]:
    if not targets:
        return
    from lore_ls.anchor.vocabulary import find_like_files  # slow to import, and most languages never need it

    related = [
        target_file for target_file in sorted(targets) if target_file == path or find_like_files(path, [target_file])
    ]
    if related and (source := snap.files.source(path)):
        used = find_references(source)
        for target_file in filter(None, map(partial(_read_source, snap), related)):
            yield from find_uses(source, used, target_file, snap.files.paths(), partial(_read_source, snap))
