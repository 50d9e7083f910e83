"""Explaining one note: its code, what changed in it, and where a lost one may belong."""

import difflib
import textwrap
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from lore_ls.anchor.freshness import freshness, holds_words, noted_lines
from lore_ls.anchor.model import Placed
from lore_ls.index.catalogue import Entry
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.placements import notes_applying_to, refresh, with_places
from lore_ls.index.references import Use, follow_references, uses_in, uses_of, with_surface
from lore_ls.index.snapshot import Snapshot
from lore_ls.syntax.references import Reference, find_references
from lore_ls.syntax.scopes import DEFAULT_EXPORT
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath
from lore_ls.workspace.reads import broadest_first, find_note, make_record, note_file
from lore_ls.workspace.records import CallSite, Detail, Excerpt, Record, is_binding
from lore_ls.workspace.workspace import operation

# What fits in a hover without scrolling.
_EXCERPT_LINES = 8
_DIFF_LINES = 16
_LINE_CHARACTERS = 200
# difflib's time grows with the square of this.
_MAX_COMPARED_LINES = 2000


@operation
def detail(snap: Snapshot, reference: str | Path) -> Detail:
    return detail_of(snap, *find_note(snap, reference))


@operation
def details(snap: Snapshot, files: list[str]) -> list[Detail]:
    """The details of many records at once, by their `file`. Those that are gone meanwhile are left out."""
    refresh(snap)
    entries = filter(None, (snap.catalogue.at_file(note_file(snap, file)) for file in files))
    return [detail_of(snap, *pair) for pair in with_places(snap, entries)]


@operation
def in_file(snap: Snapshot, file: Path, but: Collection[str] = ()) -> list[Detail]:
    """What `read` gives, but for the records with these files. An editor shows the code, so that is left out."""
    paths = [snap.roots.locate(file)]
    found = notes_applying_to(snap, paths, but=but)
    if snap.index.is_indexing:
        # A note that came from another file has not been placed anew yet, so its line may be an old one.
        tracked = {name for buffer in snap.buffers.values() for name in buffer.tracked}
        found = [
            pair
            for pair in found
            if PathFilter(paths).matches(pair[0].home) or snap.roots.display_file(pair[0].file) in tracked
        ]
    return [_without_code(snap, *pair) for pair in sorted(found, key=lambda pair: broadest_first(*pair))]


def detail_of(snap: Snapshot, entry: Entry, placed: Placed) -> Detail:
    code = None
    if placed.line and (source := snap.files.source(placed.path)):
        last = min(noted_lines(source, placed.line)[1], placed.line + _EXCERPT_LINES - 1)
        code = Excerpt(placed.line, tuple(line[:_LINE_CHARACTERS] for line in source.lines[placed.line - 1 : last]))
    return replace(_without_code(snap, entry, placed), code=code)


def _without_code(snap: Snapshot, entry: Entry, placed: Placed) -> Detail:
    candidates = tuple(
        replace(one, path=snap.roots.display_path(RepoPath(one.path), placed.is_folder)) for one in placed.candidates
    )
    diff = _diff(snap, entry, placed) if placed.freshness == "changed" else ()
    return Detail(
        make_record(snap, entry, placed),
        placed.how,
        entry.note.place.snippet,
        None,
        diff,
        candidates,
        placed.is_certain,
    )


def _diff(snap: Snapshot, entry: Entry, placed: Placed) -> tuple[str, ...]:
    from lore_ls.index.history import anchor_of  # slow to import, and most files have no changed note

    if placed.line is None or (source := snap.files.source(placed.path)) is None:
        return ()
    anchor = anchor_of(entry.note, entry.base)
    # A text that has been read before costs no call of git, which an origin does.
    old, line = snap.history.text(anchor.path, anchor.blob) if anchor.blob else None, anchor.line
    if old is None:
        anchor, origin, _ = snap.history.origin(entry, anchor)
        old, line = origin.source, origin.line
    if anchor.verified_at and not (old and old.blob.startswith(anchor.verified_at[0])):
        old, line = snap.history.text(anchor.path, anchor.verified_at[0]), anchor.verified_at[1]
    if old is None or line is None or freshness(anchor.fingerprint, old, line) != "fresh":
        return ()
    buffer = snap.buffers.get(placed.path)
    piece, above = buffer.pieces.at(placed.line) if buffer else (source, 0)
    # Reworded comments and docstrings would crowd out the code, so they are shown only if nothing else differs.
    for with_words in (False, True):
        today = _noted_code(piece, placed.line - above, with_words) if placed.placement == "line" else []
        if rows := short_diff(_noted_code(old, line, with_words), today):
            break
    return rows


def short_diff(old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    """Returns a unified diff without headers, cut to what fits in a hover."""
    rows = list(difflib.unified_diff(old, new, n=1, lineterm=""))[3:]
    shown = ["…" if row.startswith("@@") else row[:_LINE_CHARACTERS] for row in rows]
    if len(shown) > _DIFF_LINES:
        shown[_DIFF_LINES - 1 :] = [f"… {len(shown) - _DIFF_LINES + 1} more lines"]
    return tuple(shown)


def _noted_code(source: Source, line: int, with_words: bool) -> list[str]:
    first, last = noted_lines(source, line)
    numbers = range(first, last + 1)[:_MAX_COMPARED_LINES]
    lines = [source.line(number) for number in numbers if with_words or not holds_words(source, number)]
    return textwrap.dedent("\n".join(lines)).split("\n") if lines else []


@operation
def call_sites(snap: Snapshot, path: str | Path, only_binding: bool = False) -> list[CallSite]:
    """The file's references that certainly mean a noted symbol, in the file's order.

    `only_binding` keeps to the instructions and warnings in other files.
    """
    target = snap.roots.locate(path)
    refresh(snap, [target])
    if not snap.catalogue.has_notes():
        return []
    if snap.unsaved and (source := snap.files.source(target)):
        links, open_names = follow_references(
            source, _likely_references(snap, source), snap.files.paths(), partial(_read_source, snap)
        )
    else:
        links, open_names = uses_in(snap, target)
    others = snap.catalogue.declaring(open_names, only_binding) | snap.unsaved if open_names else set()
    links = [*links, *_uses_by_name(snap, target, others - {target} if only_binding else others)]
    if only_binding:
        links = [link for link in links if link.home != target]
    symbols = {(link.symbol.rpartition(".")[2], link.home) for link in links}
    homes = snap.catalogue.declaring_in(symbols, only_binding) | (snap.unsaved & {link.home for link in links})
    noted: dict[tuple[RepoPath, str | None], dict[int, list[Record]]] = {}
    wanted = {(link.home, link.symbol) for link in links}
    for entry, placed in notes_applying_to(snap, homes) if homes else ():
        if placed.placement == "line" and placed.line and (placed.path, placed.symbol) in wanted:
            one = make_record(snap, entry, placed)
            if is_binding(one) if only_binding else entry.note.status == "open":
                noted.setdefault((placed.path, placed.symbol), {}).setdefault(placed.line, []).append(one)
    found = [
        CallSite(link.line, link.column, link.end_column, tuple(records))
        for link in links
        for line, records in noted.get((link.home, link.symbol), {}).items()
        if link.first <= line <= link.last
    ]
    return sorted(found, key=lambda usage: (usage.line, usage.column))


def _read_source(snap: Snapshot, path: RepoPath) -> Source | None:
    return with_surface(snap, snap.files.source(path))


def _likely_references(snap: Snapshot, source: Source) -> list[Reference]:
    """The references with the name of a noted symbol, or of one in unsaved text, where a note may have gone."""
    used = find_references(source)
    unsaved = (snap.buffers[path].source for path in snap.unsaved)
    names = {DEFAULT_EXPORT, *(symbol.name for one in unsaved for symbol in one.outline.symbols)}
    names |= {name for name in {one.name for one in used} - names if snap.catalogue.declaring([name], False)}
    return [reference for reference in used if reference.name in names]


def _uses_by_name(snap: Snapshot, path: RepoPath, homes: Collection[RepoPath]) -> Iterator[Use]:
    if not homes:
        return
    from lore_ls.anchor.vocabulary import relatives  # slow to import, and most languages never need it

    kin = [home for home in sorted(homes) if home == path or relatives(path, [home])]
    if kin and (source := snap.files.source(path)):
        used = find_references(source)
        for home in filter(None, map(partial(_read_source, snap), kin)):
            yield from uses_of(source, used, home, snap.files.paths(), partial(_read_source, snap))
