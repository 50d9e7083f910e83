"""Where a note is in the editor's unsaved text."""

from lore_ls.anchor.model import Placed
from lore_ls.anchor.resolve import has_gained, sought
from lore_ls.index.catalogue import Entry
from lore_ls.workspace.following import followed
from lore_ls.workspace.moment import Moment
from lore_ls.workspace.resolving import place_in


def movable(now: Moment) -> list[Entry]:
    """The notes that unsaved text may take elsewhere, found without reading all that are lost."""
    found = now.catalogue.at_paths(now.unsaved)
    for number, wanted in now.catalogue.sought():
        if _is_gained(now, wanted):
            found += now.catalogue.numbered(number)
    tracked = {name for buffer in now.buffers.values() for name in buffer.tracked}
    others = tracked.difference(now.workspace.shown_file(entry.file) for entry in found)
    return [*found, *filter(None, (now.catalogue.at_file(now.workspace.root / name) for name in others))]


def in_buffers(now: Moment, entry: Entry) -> Placed:
    placed = entry.placed or place_in(now, now.files, entry)
    if not now.buffers:
        return placed
    name = now.workspace.shown_file(entry.file)
    for buffer in now.buffers.values():
        if name in buffer.tracked:
            return followed(now, entry, buffer, buffer.tracked[name])
    if not _may_differ(now, entry, placed):
        return placed
    known = now.buffers[entry.home].placed if entry.home in now.buffers else {}
    placed = known.get((entry.file, entry.digest)) or place_in(now, now.files, entry)
    if not placed.looked_elsewhere:
        known[entry.file, entry.digest] = placed
    return placed


def _may_differ(now: Moment, entry: Entry, placed: Placed) -> bool:
    """Whether unsaved text could place the note otherwise than the disk does."""
    if entry.home in now.unsaved or placed.path in now.unsaved:
        return True
    if placed.placement == "line" or not placed.looked_elsewhere:
        return False
    return _is_gained(now, sought(entry.note.snippet, entry.note.symbol))


def _is_gained(now: Moment, wanted: str) -> bool:
    return any(has_gained(wanted, now.disk.source(path), now.buffers[path].source) for path in now.unsaved)
