"""Says in a sentence or two what has changed under the notes of a read, and remembers that while nothing changes."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from lore_ls.anchor.context import find_differences
from lore_ls.anchor.model import Placed
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.history import anchor_of
from lore_ls.index.placements import attach_placements, refresh
from lore_ls.index.snapshot import Index, Snapshot
from lore_ls.workspace.reads import locate_note_file
from lore_ls.workspace.records import Detail, Record, describe_change, is_binding
from lore_ls.workspace.workspace import Workspace, operation

# Each takes a search of git's history, and a read must stay quick. `explain` has the others.
_MAX_SUMMARIES = 5

# By note file: the state of the code and of git, and the summary that holds for it.
_remembered: WeakKeyDictionary[Index, dict[str, tuple[object, str]]] = WeakKeyDictionary()


def summarise_changes(workspace: Workspace, records: Sequence[Record]) -> dict[str, str]:
    """Returns `describe_change` for the first few changed notes, by file. Instructions and warnings come first."""
    changed = sorted(
        (one for one in records if one.alarm and one.freshness == "changed"), key=lambda one: not is_binding(one)
    )
    return _summarise_all(workspace, changed[:_MAX_SUMMARIES]) if changed else {}


@operation
def _summarise_all(snap: Snapshot, records: Sequence[Record]) -> dict[str, str]:
    refresh(snap)
    return {one.file: _summarise(snap, one) for one in records}


def _summarise(snap: Snapshot, record: Record) -> str:
    """Describes the change at each changed place. One commit often changes several, and is then named once."""
    from lore_ls.index.explanation import explain_change  # slow to import

    found = attach_placements(snap, snap.catalogue.places_in_file(locate_note_file(snap, record.file)))
    changed = [(entry, placed) for entry, placed in found if placed.freshness == "changed"]
    code = [(entry, _list_blobs(snap, entry, placed)) for entry, placed in changed]
    state, known = (snap.listing.history_key, code), _remembered.setdefault(snap.index, {})
    if record.file not in known or known[record.file][0] != state:
        changes = (explain_change(snap, *pair)._asdict() for pair in changed)
        said = (describe_change(Detail(record, "", None, None, candidates=(), **change)) for change in changes)
        known[record.file] = state, " ".join(filter(None, dict.fromkeys(said)))
    return known[record.file][1]


def _list_blobs(snap: Snapshot, entry: NoteEntry, placed: Placed) -> list[str | None]:
    """Returns the state of the note's file, and of each changed constant: its summary depends on those too."""
    differences = find_differences(anchor_of(entry), snap.files, placed) if placed.placement == "line" else ()
    return [snap.files.blob(placed.path), *(one.constant.source.blob for one in differences if one.constant)]
