"""Judges code by the rules of the notes that cover it. Every front end gets its answer here.

`judge` is slow to import, and a repository without rules never needs it, so it is imported late.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from lore_ls.anchor.model import Files, Placed
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.placements import add_movable_notes, attach_placements, every_place, one_per_note, refresh
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import RepoPath
from lore_ls.text.place import Place
from lore_ls.text.rule import Rule
from lore_ls.workspace.rule_records import Trial, Violation
from lore_ls.workspace.standing import compute_standing
from lore_ls.workspace.workspace import operation


@operation
def list_violations(snap: Snapshot, paths: Sequence[str | Path] = ()) -> list[Violation]:
    """Returns all violations in these files and folders, by default everywhere. Unsaved text counts."""
    return find_violations(snap, [snap.roots.locate(path) for path in paths or [snap.roots.root]])


def find_violations(
    snap: Snapshot,
    paths: Sequence[RepoPath],
    base: Files | None = None,
    then: Mapping[str, NoteEntry] | None = None,
    may_break: Callable[[NoteEntry, Placed], bool] | None = None,
) -> list[Violation]:
    """Returns the violations at the paths. With `base`, only those that are new since; moved code adds none.

    `then` has the team's notes in `base`, by id, if the caller has read them. A note is passed over if `may_break`
    holds for none of its places.
    """
    notes = _find_notes(snap, paths) if snap.catalogue.has_rules() else []
    if may_break:
        notes = [places for places in notes if any(may_break(*pair) for pair in places)]
    if not notes:
        return []
    from lore_ls.workspace.violations.judge import Judge

    return Judge(snap, paths, base, then).judge(notes)


def try_rules(snap: Snapshot, rules: Sequence[Rule], places: Sequence[Place], id: str = "") -> list[Trial]:
    """Runs rules that are not stored yet on these places, whose lines are today's. Comments may allow note `id`."""
    if not rules:
        return []
    from lore_ls.workspace.violations.judge import Judge

    return Judge(snap, [place.path for place in places], None, None).try_rules(rules, places, id)


def _find_notes(snap: Snapshot, paths: Sequence[RepoPath]) -> list[list[tuple[NoteEntry, Placed]]]:
    """Returns all places of each note whose rules are in force at the paths."""
    wanted = PathFilter(paths, and_inside=True, folders=snap.listing.folders)
    refresh(snap, wanted.at_or_above)
    near = [
        entry
        for entry in snap.catalogue.entries_with_rules()
        if wanted.matches(entry.stored_path) or (entry.placed and wanted.matches(entry.placed.path))
    ]
    found = attach_placements(snap, (one for one in add_movable_notes(snap, near) if _is_in_force(snap, one)))
    return [every_place(snap, *pair) for pair in one_per_note(pair for pair in found if wanted.matches_place(pair[1]))]


def _is_in_force(snap: Snapshot, entry: NoteEntry) -> bool:
    """A team's claim binds every machine alike, whatever this one has retired."""
    note = entry.note
    if not note.rules or note.status != "open":
        return False
    return entry.scope == "team" or not (note.claim and compute_standing(snap, entry, note.claim).retired)
