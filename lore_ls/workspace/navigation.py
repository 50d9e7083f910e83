"""What an editor needs to move among notes, and to tell which of them the cursor is in."""

from lore_ls.anchor.ranges import find_noted_lines
from lore_ls.index.placements import refresh
from lore_ls.index.snapshot import Snapshot
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.source import Source
from lore_ls.text.place import Place
from lore_ls.text.rule import RuleKind
from lore_ls.workspace.records import PlaceState
from lore_ls.workspace.workspace import operation


@operation
def list_noted_paths(snap: Snapshot) -> list[str]:
    """Returns the paths that may have a note on them, without loading the notes."""
    refresh(snap)
    return sorted({*snap.catalogue.noted_paths(), *snap.unsaved})


@operation
def find_place_for_rule(snap: Snapshot, selected: Place, kind: RuleKind) -> Place:
    """Returns where a rule made of selected code should hold. The lines themselves would go with the code."""
    source = snap.files.source(selected.path) if kind == "require" else None
    first = selected.line or 1
    around = _find_function(source, first, selected.end_line or first) if source else None
    return Place(selected.path, around.line if around else None)


def find_covered_lines(source: Source, place: PlaceState) -> tuple[int, int]:
    """Returns the first and last line of a place's code. A place without a line has the first, where it is marked."""
    if place.line is None:
        return 1, 1
    first, last = find_noted_lines(source, Place(source.path, place.line, end_line=place.end_line))
    # The edit that changed a line's meaning may be in the block around it.
    around = _find_function(source, place.line, last) if place.trouble and not place.end_line else None
    return (min(first, around.start), around.end) if around else (first, last)


def _find_function(source: Source, first: int, last: int) -> Symbol | None:
    """Returns the innermost function that holds all these lines."""
    around = (one for one in source.outline.symbols if one.kind == "function" and one.start <= first <= last <= one.end)
    return max(around, key=lambda one: one.start, default=None)
