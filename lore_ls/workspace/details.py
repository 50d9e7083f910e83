"""Explains notes (their code, what changed in it, where a lost one may belong) and finds the uses of noted code."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from lore_ls.anchor.model import Placed
from lore_ls.anchor.ranges import find_noted_lines
from lore_ls.frozen import replace
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.diffs import LINE_CHARACTERS, Explanation
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.placements import attach_placements, every_place, notes_applying_to, refresh
from lore_ls.index.references import Use, find_uses, follow_references, load_surface, load_uses, pick_noted_names
from lore_ls.index.snapshot import PlaceKey, Snapshot
from lore_ls.syntax.references import Reference, find_references, list_used_names
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath
from lore_ls.workspace.reads import find_note, locate_note_file, make_record, sort_key
from lore_ls.workspace.records import CallSite, Detail, Excerpt, Record, is_binding
from lore_ls.workspace.workspace import operation

# What fits in a hover without scrolling.
_EXCERPT_LINES = 8


@operation
def explain(snap: Snapshot, reference: str | Path) -> Detail:
    """Explains a note at its first place, with the others under `also`."""
    return _explain_every_place(snap, *find_note(snap, reference))


@operation
def explain_many(snap: Snapshot, files: list[str]) -> list[Detail]:
    """Explains many notes at once, given each record's `file`. Those that have gone meanwhile are left out."""
    refresh(snap)
    entries = filter(None, (snap.catalogue.entry_at_file(locate_note_file(snap, file)) for file in files))
    return [_explain_every_place(snap, *pair) for pair in attach_placements(snap, entries)]


@operation
def outline_many(snap: Snapshot, records: Sequence[Record]) -> list[Detail]:
    """Explains each record at the place that it describes, for a list: with its first line, but no change."""
    refresh(snap)
    places = (snap.catalogue.places_in_file(locate_note_file(snap, one.file))[one.place :][:1] for one in records)
    found = attach_placements(snap, chain.from_iterable(places))
    return [
        replace(_make_detail_without_code(snap, entry, placed, with_change=False), code=_quote_line(snap, placed))
        for entry, placed in found
    ]


@operation
def explain_file(snap: Snapshot, file: Path, but: Collection[PlaceKey] = (), with_change: bool = True) -> list[Detail]:
    """Explains each place that applies to the file, except those in `but`. Omits the code: an editor has it."""
    paths = [snap.roots.locate(file)]
    found = notes_applying_to(snap, paths, but=but)
    if snap.index.is_indexing:
        # A note that came from another file has not been placed again yet, so its line may be an old one.
        tracked = {name for buffer in snap.buffers.values() for name in buffer.tracked}
        names_file = PathFilter(paths).matches
        found = [
            (one, placed) for one, placed in found if names_file(one.stored_path) or snap.place_key(one) in tracked
        ]
    found = sorted(found, key=lambda pair: sort_key(*pair))
    return [_make_detail_without_code(snap, *pair, with_change) for pair in found]


@operation
def find_call_sites(
    snap: Snapshot, path: str | Path, only_binding: bool = False, but: Collection[PlaceKey] = ()
) -> list[CallSite]:
    """Returns the file's references that certainly mean a noted symbol, in the file's order.

    `only_binding` keeps only the instructions and warnings in other files. The places in `but` are not looked for.
    """
    target = snap.roots.locate(path)
    refresh(snap, [target])
    if not snap.catalogue.has_notes():
        return []
    if snap.unsaved and (source := snap.files.source(target)):
        likely = _find_likely_references(snap, source)
        uses, unbound_names = follow_references(source, likely, snap.files.paths(), partial(_read_source, snap))
    else:
        uses, unbound_names = load_uses(snap, target, partial(pick_noted_names, snap, only_binding=only_binding))
    others = snap.catalogue.paths_by_symbol_name(unbound_names, only_binding) | snap.unsaved if unbound_names else set()
    uses = [*uses, *_find_uses_by_name(snap, target, unbound_names, others - {target} if only_binding else others)]
    if only_binding:
        uses = [use for use in uses if use.declared_in != target]
    symbols = {(use.symbol.rpartition(".")[2], use.declared_in) for use in uses}
    targets = snap.catalogue.paths_by_symbol(symbols, only_binding) | (snap.unsaved & {use.declared_in for use in uses})
    noted: dict[tuple[RepoPath, str | None], dict[int, list[Record]]] = {}
    wanted = {(use.declared_in, use.symbol) for use in uses}
    for entry, placed in notes_applying_to(snap, targets, but=but) if targets else ():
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
        last = min(find_noted_lines(source, placed)[1], placed.line + _EXCERPT_LINES - 1)
        lines = tuple(line[:LINE_CHARACTERS] for line in source.lines[placed.line - 1 : last])
        end = source.line(placed.end_line)[:LINE_CHARACTERS] if placed.end_line and placed.end_line > last else None
        code = Excerpt(placed.line, lines, end)
    return replace(_make_detail_without_code(snap, entry, placed), code=code)


def _quote_line(snap: Snapshot, placed: Placed) -> Excerpt | None:
    """Finding where the noted code ends would take a parse of its file."""
    source = snap.files.source(placed.path) if placed.line else None
    return Excerpt(placed.line, (source.line(placed.line)[:LINE_CHARACTERS],)) if source and placed.line else None


def _explain_every_place(snap: Snapshot, entry: NoteEntry, placed: Placed) -> Detail:
    first, *others = (make_detail(snap, *pair) for pair in every_place(snap, entry, placed))
    return replace(first, also=tuple(others)) if others else first


def _make_detail_without_code(snap: Snapshot, entry: NoteEntry, placed: Placed, with_change: bool = True) -> Detail:
    candidates = tuple(
        replace(one, path=snap.roots.display_path(RepoPath(one.path), placed.is_folder)) for one in placed.candidates
    )
    change = Explanation()
    if with_change and placed.freshness == "changed":
        from lore_ls.index.explanation import explain_change  # slow to import

        change = explain_change(snap, entry, placed)
    if not "".join(change.diff).isascii():
        shown = snap.buffers[placed.path].source.text if placed.path in snap.buffers else None
        change = change._replace(reason=snap.disk.explain_misreading(placed.path, shown) or change.reason)
    record = make_record(snap, entry, placed)
    return Detail(
        record,
        placed.how,
        entry.place.snippet,
        None,
        candidates=candidates,
        certain=placed.is_certain,
        place=entry.index,
        **change._asdict(),
    )


def _read_source(snap: Snapshot, path: RepoPath) -> Source | None:
    return load_surface(snap, snap.files.source(path))


def _find_likely_references(snap: Snapshot, source: Source) -> list[Reference]:
    """Returns the references named like a noted symbol, or like one in unsaved text, where a note may have moved."""
    names = {symbol.name for path in snap.unsaved for symbol in snap.buffers[path].source.outline.symbols}
    return find_references(source, names | pick_noted_names(snap, list_used_names(source), only_binding=False))


def _find_uses_by_name(
    snap: Snapshot, path: RepoPath, names: list[str], targets: Collection[RepoPath]
) -> Iterator[Use]:
    if not targets:
        return
    from lore_ls.anchor.file_kinds import find_like_files  # slow to import, and most languages never need it

    related = [
        target_file for target_file in sorted(targets) if target_file == path or find_like_files(path, [target_file])
    ]
    if related and (source := snap.files.source(path)):
        used = find_references(source, set(names))
        for target_file in filter(None, map(partial(_read_source, snap), related)):
            yield from find_uses(source, used, target_file, snap.files.paths(), partial(_read_source, snap))
