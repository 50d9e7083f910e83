"""Works out a note's new anchors when its places are moved, replaced or verified, and the keys that store them."""

import difflib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from lore_ls.anchor.line_table import cut_snippet
from lore_ls.anchor.model import Anchor, Candidate, Placed
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.history import anchor_of
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.keys import KEY_PARSERS
from lore_ls.notes.place_keys import PLACE_KEYS, dump_item, dump_place, pick_unknown_keys
from lore_ls.notes.reader import NoteFile
from lore_ls.notes.yaml_values import Writable
from lore_ls.text.paths import RepoPath, is_within, join, overlaps, relative_to
from lore_ls.text.place import Place
from lore_ls.workspace import places
from lore_ls.workspace.reads import make_place_state
from lore_ls.workspace.records import format_place

Found = Sequence[tuple[NoteEntry, Placed]]
"""All of a note's places in order, each with where it is today."""

_OFFERED = 3


@dataclass
class NewPlaces:
    """The changes to a note's places. Each is known by its index among those that the note has now."""

    anchors: dict[int, Anchor] = field(default_factory=dict)
    also: list[Anchor | int] | None = None
    """Replaces all places after the first. An index keeps that place."""
    first: int = 0
    """The place that is to come first. If it is another than now, `also` lists the rest."""
    keeps_unread: bool = False
    """Whether the items of `also` that name no usable place stay in the file, since nobody asked to remove them."""
    named: set[int] = field(default_factory=set)
    """The places that the caller gave anew, whose old keys therefore do not matter."""
    widened: set[int] = field(default_factory=set)
    """The places that have lost an exclude."""
    remarks: list[str] = field(default_factory=list)
    """What the caller should be told."""

    def list_kept(self, entry: NoteEntry) -> list[int]:
        others = range(1, len(entry.note.also) + 1) if self.also is None else self.also
        return [self.first, *(one for one in others if isinstance(one, int))]

    def list_added(self) -> list[Anchor]:
        return [one for one in self.also or () if isinstance(one, Anchor)]


class LineGone(LoreError):
    """A note cannot be verified until someone chooses where, since one of its lines is gone."""

    def __init__(self, title: str, place: int, symbol: Candidate, candidates: Sequence[Candidate]) -> None:
        super().__init__(f"the line of {title!r} is gone; reattach it, or keep it on the whole of {symbol.symbol}")
        self.title = title
        self.place = place
        """The index among the record's `places`."""
        self.symbol = symbol
        """The declaration of the symbol that held the line."""
        self.candidates = tuple(candidates)


def move(snap: Snapshot, found: Found, new: NewPlaces, place: Place, number: int | None, keeps_path: bool) -> None:
    """Moves one place, which stays as fresh as it was. `number` counts from 1."""
    entry, placed = _choose_place_to_move(snap, found, None if keeps_path else place.path, number)
    place = replace(place, path=placed.path) if keeps_path else place
    if placed.exclude and snap.files.kind(place.path) == "folder":
        place = replace(place, exclude=_carry_excludes(placed, place.path))
    anchor = places.capture_place(snap, place)
    for other, now in found:
        if other is not entry and now.placement in ("line", "path") and places.identify(now) == places.identify(anchor):
            raise LoreError(f"{_spell(snap, now)} is already place {other.index + 1} of this note; name another place")
    new.anchors[entry.index] = places.keep_old_fingerprint(snap, entry, anchor)
    new.named.add(entry.index)


def replace_others(snap: Snapshot, found: Found, new: NewPlaces, wanted: Sequence[Place]) -> None:
    """Replaces the places after the first. One that the note already has is kept as it is."""
    places.require_few([found[0][1], *wanted])
    own = {places.identify(new.anchors.get(entry.index, placed)): entry.index for entry, placed in reversed(found)}
    # A lost place has the path of its file, but is not on that file.
    own = {key: index for key, index in own.items() if index in new.anchors or found[index][1].placement != "lost"}
    anchors = {places.identify(one): one for one in (places.capture_place(snap, place) for place in wanted)}
    new.also = [own.get(key, anchor) for key, anchor in anchors.items() if own.get(key) != 0]


def add_and_remove(snap: Snapshot, found: Found, new: NewPlaces, add: Sequence[Place], remove: Sequence[int]) -> None:
    """Adds places, and removes those with these numbers from 1. The others stay as they are, even if lost."""
    id = found[0][0].note.id
    for number in set(remove) - set(range(1, len(found) + 1)):
        raise LoreError(f"{id} has no place {number}; `lore-ls show {id}` lists its places")
    kept = [index for index in range(len(found)) if index + 1 not in remove]
    if not kept:
        raise LoreError(f"a note needs a place; move it with `lore-ls reattach {id} PLACE`, or forget it")
    own = {places.identify(found[index][1]) for index in kept if found[index][1].placement != "lost"}
    anchors = {places.identify(one): one for one in (places.capture_place(snap, place) for place in add)}
    added = [anchor for key, anchor in anchors.items() if key not in own]
    places.require_few([*(found[index][1] for index in kept), *added])
    new.first, new.also, new.keeps_unread = kept[0], [*kept[1:], *added], True


def change_excludes(snap: Snapshot, found: Found, new: NewPlaces, add: Sequence[str], remove: Sequence[str]) -> None:
    """Adds and removes globs, which start at the repository's top. Each place keeps its other ones."""
    old = _list_places(found, new)
    for glob in remove:
        if not any(set(places.rebase_glob(glob, one.path)) & set(one.exclude) for one in old):
            has = ", ".join(
                snap.roots.display_path(join(one.path, RepoPath(own))) for one in old for own in one.exclude
            )
            raise LoreError(
                f"the note does not exclude {snap.roots.display_path(RepoPath(glob))}; it excludes {has or 'nothing'}"
            )
    changed = []
    for was, added in zip(old, places.apply_excludes(snap, old, add), strict=True):
        removed = {one for glob in remove for one in places.rebase_glob(glob, was.path)}
        exclude = tuple(one for one in dict.fromkeys((*was.exclude, *added.exclude)) if one not in removed)
        changed.append(replace(was, exclude=exclude))
    _capture_excludes(snap, found, new, changed)


def replace_excludes(snap: Snapshot, found: Found, new: NewPlaces, exclude: Sequence[str]) -> None:
    _capture_excludes(snap, found, new, places.apply_excludes(snap, _list_places(found, new), exclude))


def verify(snap: Snapshot, found: Found, new: NewPlaces, choices: Mapping[int, Place] | None) -> None:
    """Captures every place anew, which makes it fresh. `choices` is that of `Changes`."""
    for entry, placed in (found[index] for index in new.list_kept(found[0][0])):
        index = entry.index
        if index in new.anchors:
            new.anchors[index] = places.capture_anchor(snap, new.anchors[index])
        elif choices and index in choices:
            new.anchors[index] = places.capture_place(snap, choices[index])
        elif placed.placement == "lost":
            anchor = new.anchors[index] = _capture_as_typed(snap, entry, placed)
            new.remarks.append(f"Only a number named the line, so the note is now tied to `{anchor.snippet}`.")
        else:
            if placed.placement == "symbol":
                gone = _offer_lines(snap, entry, placed)
                if choices is not None:
                    raise gone
                new.remarks.append(_describe_kept_symbol(gone))
            new.anchors[index] = places.capture_anchor(snap, placed)


def choose_base(snap: Snapshot, entry: NoteEntry, new: NewPlaces) -> RepoPath:
    """Returns the folder whose `.lore/` the note belongs in: its own, unless a new place lies outside that."""
    paths = [one.path for one in (*new.anchors.values(), *new.list_added())]
    if all(is_within(path, entry.base) for path in paths):
        return entry.base
    paths += [replace(entry, index=index).stored_path for index in new.list_kept(entry) if index not in new.anchors]
    return snap.index.note_folders.base_for(places.find_common_folder(paths))


def make_keys(entry: NoteEntry, file: NoteFile, new: NewPlaces, base: RepoPath) -> dict[str, Writable | None]:
    """Returns the keys that store the changed places in `base`. The other items of `also` stay as they were typed."""
    stored = {index: places.to_stored(anchor, base) for index, anchor in new.anchors.items()}
    if new.first and base == entry.base:
        stored.setdefault(new.first, entry.note.place_at(new.first))
    rewritten: Collection[int | None] = [file.find_item(index) for index in stored]
    if base != entry.base:
        for index in new.list_kept(entry):
            place = entry.note.place_at(index)
            stored.setdefault(index, replace(place, path=relative_to(join(entry.base, place.path), base)))
        rewritten = [slip.item for slip in file.slips]
    _refuse_slips(entry, file, set(rewritten) - set(map(file.find_item, new.named)))
    keys = dump_place(stored[new.first]) if new.first in stored else {}
    if new.also is None and stored.keys() <= {0}:
        return keys
    typed = file.frontmatter.entries.get("also")
    items = list(KEY_PARSERS["also"](typed.value) or ()) if typed else []
    for index, position in enumerate(file.positions, 1):
        if index in stored:
            items[position] = dump_item(stored[index], items[position])
    if new.first:
        unknown = pick_unknown_keys(items[file.positions[new.first - 1]]).items()
        keys |= {key: value for key, value in unknown if key not in (*file.frontmatter.entries, *KEY_PARSERS)}
    if new.also is not None:
        unread = [item for position, item in enumerate(items) if new.keeps_unread and position not in file.positions]
        items = [
            items[file.positions[one - 1]] if isinstance(one, int) else dump_item(places.to_stored(one, base))
            for one in new.also
        ]
        items += unread
    return keys | {"also": items}


def _list_places(found: Found, new: NewPlaces) -> list[Place]:
    """Returns the places that the note is to have: those that it keeps, then the added ones."""
    kept = (new.anchors.get(index, found[index][1]) for index in new.list_kept(found[0][0]))
    return [one.bare() for one in (*kept, *new.list_added())]


def _capture_excludes(snap: Snapshot, found: Found, new: NewPlaces, changed: Sequence[Place]) -> None:
    """Captures those of `_list_places` whose excludes are different in `changed`."""
    kept = new.list_kept(found[0][0])
    for index, was, now in zip(kept, _list_places(found, new), changed, strict=False):
        if now.exclude != was.exclude:
            new.anchors[index] = places.capture_place(snap, now)
            if set(was.exclude) - set(now.exclude):
                new.widened.add(index)
    if new.also:
        added = (places.capture_place(snap, one) for one in changed[len(kept) :])
        new.also = [one if isinstance(one, int) else next(added) for one in new.also]


def _refuse_slips(entry: NoteEntry, file: NoteFile, items: Collection[int | None]) -> None:
    """A place with a slip is served in part, and storing that part would erase the rest of what was typed."""
    for slip in file.slips:
        if slip.item in items and slip.key in PLACE_KEYS:
            raise LoreError(f"first mend line {file.find_line(slip.key, slip.item)} of {entry.file}: {slip.text}")


def _choose_place_to_move(
    snap: Snapshot, found: Found, path: RepoPath | None, number: int | None
) -> tuple[NoteEntry, Placed]:
    """Returns the place that is asked for, or else the only one that is adrift or at the new path."""
    if number is None and len(found) > 1:
        adrift = [pair for pair in found if pair[1].placement in ("lost", "symbol")]
        at_path = [pair for pair in found if pair[1].path == path]
        likely = [pair for pair in adrift if pair in at_path] or [*adrift, *at_path]
        if len(likely) == 1:
            return likely[0]
    elif 1 <= (number := 1 if number is None else number) <= len(found):
        return found[number - 1]
    id = found[0][0].note.id
    listed = ", ".join(f"{entry.index + 1} is {_spell(snap, placed)}" for entry, placed in found)
    problem = f"{id} has {len(found)} places" if number is None else f"{id} has no place {number}"
    example = "place=1" if snap.actor.is_restricted else f"`lore-ls reattach {id} PLACE --place 1`"
    raise LoreError(f"{problem}; say which to move, as in {example}: {listed}")


def _carry_excludes(old: Place, folder: RepoPath) -> tuple[str, ...]:
    """Returns a moved glob's excludes: for the same files if it is only widened or narrowed, else as they are."""
    if not overlaps(folder, [old.path]):
        return old.exclude
    return tuple(one for glob in old.exclude for one in places.rebase_glob(join(old.path, RepoPath(glob)), folder))


def _capture_as_typed(snap: Snapshot, entry: NoteEntry, placed: Placed) -> Anchor:
    """Captures a lost place if it is only line numbers that someone has typed, and that no commit ties to code."""
    place = entry.place
    is_bare = place.line and not (place.snippet or place.symbol or place.anchor) and snap.files.source(placed.path)
    if is_bare and snap.history.find_origin(entry, anchor_of(entry))[1].source is None:
        return places.capture_place(snap, Place(entry.stored_path, place.line, end_line=place.end_line))
    where = f" at {_spell(snap, placed)}" if entry.note.also else ""
    raise LoreError(f"{entry.note.title!r} is lost{where}, so there is no code to confirm it on; reattach it first")


def _offer_lines(snap: Snapshot, entry: NoteEntry, placed: Placed) -> LineGone:
    """Offers the resolver's candidates or, if it has none, the lines of the symbol that are most like the noted one."""
    source, path = snap.files.source(placed.path), snap.roots.display_path(placed.path)
    assert source and placed.line
    candidates = [replace(one, path=snap.roots.display_path(RepoPath(one.path))) for one in placed.candidates]
    if not candidates and (symbol := source.outline.symbol_at(placed.line)):
        lines = {cut_snippet(source.line(number)): number for number in range(symbol.end, placed.line, -1)}
        alike = difflib.get_close_matches(entry.place.snippet or "", list(filter(None, lines)), _OFFERED, cutoff=0)
        candidates = [Candidate(path, lines[text], placed.symbol, text) for text in alike]
    declaration = Candidate(path, placed.line, placed.symbol, cut_snippet(source.line(placed.line)))
    return LineGone(entry.note.title, entry.index, declaration, candidates)


def _describe_kept_symbol(gone: LineGone) -> str:
    likely = ", ".join(map(format_place, gone.candidates))
    advice = f"If it belongs on one line, reattach it{f'; the likeliest places are {likely}' if likely else ''}."
    return f"The noted line is gone, so the note is now on the whole of {gone.symbol.symbol}. {advice}"


def _spell(snap: Snapshot, placed: Placed) -> str:
    return format_place(make_place_state(snap, placed))
