"""Says in a sentence or two what has changed under the notes of a read, and remembers that while nothing changes."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from lore_ls.index.explanation import explain_change
from lore_ls.index.placements import attach_placements, refresh
from lore_ls.index.snapshot import Index, Snapshot
from lore_ls.workspace.reads import locate_note_file
from lore_ls.workspace.records import Detail, Record, describe_change, is_binding
from lore_ls.workspace.workspace import Workspace, operation

# Each takes a search of git's history, and a read must stay quick. `explain` has the others.
_MAX_SUMMARIES = 5

# The summaries by note file, after the state of the cache and of git that they hold for.
_remembered: WeakKeyDictionary[Index, tuple[object, dict[str, str]]] = WeakKeyDictionary()


def summarise_changes(workspace: Workspace, records: Sequence[Record]) -> dict[str, str]:
    """Returns `describe_change` for the first few changed notes, by file. Instructions and warnings come first."""
    changed = sorted(
        (one for one in records if one.alarm and one.freshness == "changed"), key=lambda one: not is_binding(one)
    )
    return _summarise_all(workspace, changed[:_MAX_SUMMARIES]) if changed else {}


@operation
def _summarise_all(snap: Snapshot, records: Sequence[Record]) -> dict[str, str]:
    refresh(snap)
    key = (*snap.catalogue.file_states.meta_values("cache_id", "placements_revision"), snap.listing.history_key)
    known_key, known = _remembered.get(snap.index, (None, {}))
    if known_key != key:
        _remembered[snap.index] = key, (known := {})
    known.update({one.file: _summarise(snap, one) for one in records if one.file not in known})
    return {one.file: known[one.file] for one in records}


def _summarise(snap: Snapshot, record: Record) -> str:
    """Describes the change at each changed place. One commit often changes several, and is then named once."""
    found = attach_placements(snap, snap.catalogue.places_in_file(locate_note_file(snap, record.file)))
    changes = (explain_change(snap, entry, placed) for entry, placed in found if placed.freshness == "changed")
    details = (Detail(record, "", None, None, candidates=(), **change._asdict()) for change in changes)
    return " ".join(filter(None, dict.fromkeys(map(describe_change, details))))
