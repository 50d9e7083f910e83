"""Keeps the freshness of tracked notes between keystrokes.

Judging a note by meaning needs its whole file, while typing re-parses only one piece (see `syntax.pieces`). So a
*verdict* stands while the note's own pieces stay the same, and so do its *surroundings*: the lines outside function
bodies, which hold the constants, imports and declarations, in its file and in those that it depends on.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from lore_ls.anchor.context import has_context_changed, may_read, reads_constants, without_constants
from lore_ls.anchor.freshness import is_comment_or_prose
from lore_ls.anchor.model import Anchor, Files, Placed
from lore_ls.disk.files import BufferedFiles
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.placer import judge_entry
from lore_ls.index.snapshot import Buffer, Index, Snapshot
from lore_ls.syntax.context import find_matches
from lore_ls.syntax.pieces import Piece
from lore_ls.syntax.source import Source
from lore_ls.text.lines import count_common_prefix
from lore_ls.text.paths import RepoPath
from lore_ls.text.place import Place

Site = tuple[tuple[Source, ...], int, int | None]
"""The pieces that hold a place, with its first and last line counted from their start."""


@dataclass
class _Surroundings:
    """What is known of a note while only function bodies are edited."""

    differ: bool | None = None


@dataclass(frozen=True, eq=False)
class Verdict:
    site: Site
    unjudged: Placed
    judged: Placed
    stamps: tuple[object, ...]
    """What stands for the state of each file that it depends on."""
    surroundings: _Surroundings
    anchor: Anchor


class _Edit(NamedTuple):
    """What the lines that differ between two texts belong to."""

    owners: set[str | None]
    """The symbols of those outside function bodies. None stands for a line that may concern any, like an import."""
    functions: set[str]
    """The functions in whose bodies the others lie."""


@dataclass
class _Memory:
    """What is kept for one open file."""

    buffer: Buffer
    stamp: object = field(default_factory=object)
    """Is replaced whenever a line outside the function bodies changes."""
    verdicts: dict[object, Verdict] = field(default_factory=dict)
    touched: set[object] = field(default_factory=set)
    """The verdicts whose own function or class may have been edited since."""


_memories: WeakKeyDictionary[Index, dict[RepoPath, _Memory]] = WeakKeyDictionary()


def find_verdict(snap: Snapshot, entry: NoteEntry) -> Verdict | None:
    """Returns the last verdict on a note that the editor tracks."""
    name = snap.place_key(entry) if snap.buffers else None
    path = next((path for path, buffer in snap.buffers.items() if name in buffer.tracked), None)
    return _recall(snap, path).verdicts.get(_make_key(snap, entry)) if path else None


def forget_whole_texts(index: Index, path: RepoPath) -> None:
    """Drops a file's verdicts if any rests on all of its earlier text, which the edit has outdated anyway."""
    memory = _memories.get(index, {}).get(path)
    if memory and (not memory.verdicts or any(memory.buffer.source in one.site[0] for one in memory.verdicts.values())):
        del _memories[index][path]


def locate(buffer: Buffer, line: int, end_line: int | None) -> Site:
    pieces = list(_iter_pieces(buffer, line, end_line or line))
    above = pieces[0].above
    return tuple(piece.source for piece in pieces), line - above, end_line and end_line - above


def judge_tracked(snap: Snapshot, entry: NoteEntry, anchor: Anchor, placed: Placed, site: Site) -> Placed:
    """Returns what `judge_entry` would, and calls that only if the edits since the last call may matter."""
    memory, key = _recall(snap, placed.path), _make_key(snap, entry)
    known = memory.verdicts.get(key)
    if known and known.stamps != stamp_dependencies(snap, known.judged):
        known = None
    if known is None or (known.site, known.unjudged.freshness) != (site, placed.freshness):
        was_fresh = known and known.unjudged.freshness == known.judged.freshness == placed.freshness == "fresh"
        if known and was_fresh and (key not in memory.touched or _is_still_fresh(snap, anchor, placed, site)):
            judged = known.judged
        else:
            judged = judge_entry(snap, snap.files, entry, anchor, placed)
        surroundings = known.surroundings if known else _Surroundings()
        known = Verdict(site, placed, judged, stamp_dependencies(snap, judged), surroundings, anchor)
        memory.verdicts[key] = known
        memory.touched.discard(key)
    if known.judged.freshness == placed.freshness and not known.judged.depends_on:
        return placed
    return replace(placed, freshness=known.judged.freshness, depends_on=known.judged.depends_on)


def narrow(snap: Snapshot, anchor: Anchor, place: Place) -> tuple[Anchor, Files, Place]:
    """Returns what judges a place by its own piece of a buffer, which leaves out its constants."""
    assert place.line
    pieces, line, end_line = locate(snap.buffers[place.path], place.line, place.end_line)
    if len(pieces) > 1:
        return without_constants(anchor), snap.files, place
    files = BufferedFiles(snap.disk, {place.path: pieces[0]})
    return without_constants(anchor), files, Place(place.path, line, end_line=end_line)


def has_changed_surroundings(snap: Snapshot, verdict: Verdict, anchor: Anchor, placed: Placed) -> bool:
    """Whether explaining the note may take more than its own piece."""
    if verdict.surroundings.differ is None:
        # Dead code that was dead before would seem alive in its piece alone.
        is_off = has_context_changed(*narrow(snap, anchor, placed))
        verdict.surroundings.differ = is_off or has_context_changed(anchor, snap.files, placed)
    return verdict.surroundings.differ


def stamp_dependencies(snap: Snapshot, placed: Placed) -> tuple[object, ...]:
    """Returns what stays equal while no edit of the files that a placement depends on can alter its freshness."""

    def stamp(path: RepoPath) -> object:
        if path.startswith("/"):
            return snap.listing if path == "/*" else snap.listing.files.ending_with(path[1:])
        return _recall(snap, path).stamp if path in snap.buffers else snap.disk.blob(path)

    return tuple(stamp(RepoPath(path)) for path in placed.depends_on)


def _is_still_fresh(snap: Snapshot, anchor: Anchor, placed: Placed, site: Site) -> bool:
    """Whether the note's own pieces show that an edit in them has left its context alone."""
    # A function may declare a constant of its own.
    if reads_constants(anchor) and any(find_matches(piece, "constant.bare") for piece in site[0]):
        return False
    return not has_context_changed(*narrow(snap, anchor, placed))


def _make_key(snap: Snapshot, entry: NoteEntry) -> object:
    return entry.file, entry.content_hash, entry.index, snap.listing.history_key


def _recall(snap: Snapshot, path: RepoPath) -> _Memory:
    """Returns the memory of an open file, without the verdicts that the edits since the last call have outdated."""
    memories, buffer = _memories.setdefault(snap.index, {}), snap.buffers[path]
    if path not in memories:
        for closed in memories.keys() - snap.buffers.keys():
            del memories[closed]
        memories[path] = _Memory(buffer)
    memory = memories[path]
    if memory.buffer.source is not buffer.source:
        (owners, functions), memory.buffer = _find_edit(memory.buffer, buffer), buffer
        if owners:
            memory.stamp = object()
            memory.verdicts = {key: one for key, one in memory.verdicts.items() if not _may_alter(owners, one)}
        for key, one in memory.verdicts.items():
            symbol = one.unjudged.symbol
            if owners or not symbol or one.unjudged.end_line or not functions.isdisjoint(symbol.split(".")):
                memory.touched.add(key)
    return memory


def _may_alter(owners: set[str | None], verdict: Verdict) -> bool:
    symbol = verdict.unjudged.symbol
    if symbol is None or None in owners or not owners.isdisjoint(symbol.split(".")):
        return True
    if not reads_constants(verdict.anchor) and verdict.unjudged.freshness == verdict.judged.freshness == "fresh":
        return False
    texts = [piece.text for piece in verdict.site[0]]
    return any(may_read(verdict.anchor, name) or any(name in text for text in texts) for name in filter(None, owners))


def _find_edit(old: Buffer, new: Buffer) -> _Edit:
    one, other = old.source.lines, new.source.lines
    head = count_common_prefix(one, other)
    tail = count_common_prefix(reversed(one[head:]), reversed(other[head:]))
    edit = _Edit(set(), set())
    for buffer in (old, new):
        for line in range(head + 1, len(buffer.source.lines) - tail + 1):
            piece, above = buffer.pieces.at(line)
            symbol = piece.outline.symbol_at(line - above)
            if symbol and symbol.kind == "function" and line - above > symbol.line:
                edit.functions.add(symbol.name)
            # A string's lines may be blank.
            elif (symbol and symbol.kind == "value") or not is_comment_or_prose(piece, line - above):
                # A member of an enum also gives those after it their values.
                edit.owners.add(symbol.name if symbol and not find_matches(piece, "counted") else None)
    return edit


def _iter_pieces(buffer: Buffer, first: int, last: int) -> Iterator[Piece]:
    while True:
        yield (piece := buffer.pieces.at(first))
        first = piece.above + len(piece.source.lines) + 1
        if first > last or first > len(buffer.source.lines):
            return
