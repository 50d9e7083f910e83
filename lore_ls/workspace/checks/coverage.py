"""Says what a check could not see, so that "no problems" is said only about the rest.

What reads code or history is slow to import, and only a merge or an incomplete clone needs it, so it is imported late.
"""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from lore_ls.anchor.model import Placed
from lore_ls.disk.roots import LORE
from lore_ls.errors import LoreError
from lore_ls.git.process import split_fields
from lore_ls.index.absence import FIXES, WHERE, find_absence
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.commits import MAX_COMMITS
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.placements import notes_applying_to
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.counts import format_count, join_first
from lore_ls.text.paths import ROOT, Paths, RepoPath, lineage, parent
from lore_ls.workspace.checks.base import Base, is_team_note
from lore_ls.workspace.workspace import operation

Places = Sequence[tuple[NoteEntry, Placed]]

_NAMED = 3


@operation
def list_left_out(snap: Snapshot) -> list[str]:
    """Names the notes, and the noted code, that this checkout does not hold."""
    places = notes_applying_to(snap, [ROOT], and_inside=True)
    omitted = _describe_omitted_notes(snap, _find_omitted_notes(snap))
    return [*omitted, *_describe_note_clashes(snap), *_describe_absences(snap, places)]


def require_notes(snap: Snapshot, wanted: PathFilter) -> None:
    """Refuses to check code whose notes a sparse checkout leaves out, since every change would pass."""
    counts = _find_omitted_notes(snap).items()
    if omitted := {
        folder: count for folder, count in counts if snap.disk.has_files_in(folder) and wanted.matches(folder)
    }:
        raise LoreError(" ".join(_describe_omitted_notes(snap, omitted)).rstrip("."))


def is_absent(snap: Snapshot, placed: Placed) -> bool:
    return find_absence(snap, placed) is not None


def is_in_conflict(snap: Snapshot, placed: Placed) -> bool:
    """Whether git's conflict markers stand in the noted code, or may be why it was not found."""
    source = snap.files.source(placed.path) if placed.path in snap.git.flags.unmerged else None
    if source is None:
        return False
    from lore_ls.anchor.ranges import find_noted_lines

    starts = [number for number, line in enumerate(source.lines, 1) if line.startswith("<<<<<<<")]
    ends = [number for number, line in enumerate(source.lines, 1) if line.startswith(">>>>>>>")]
    if placed.placement != "line":
        return bool(starts)
    first, last = find_noted_lines(source, placed)
    # A marker may seem to end the block that it stands in.
    last = next((number for number in range(last + 1, len(source.lines) + 1) if source.line(number).strip()), last)
    return any(start <= last and first <= end for start, end in zip(starts, ends, strict=False))


def list_gaps(snap: Snapshot, places: Places, targets: Sequence[RepoPath], base: Base | None) -> list[str]:
    """Returns a sentence, with the fix, for each thing that a check of these places does not cover."""
    wanted, places = PathFilter(targets, and_inside=True), [one for one in places if one[0].note.status == "open"]
    omitted = {folder: count for folder, count in _find_omitted_notes(snap).items() if wanted.matches(folder)}
    return [
        *_describe_omitted_notes(snap, omitted),
        *_describe_note_clashes(snap),
        *_describe_absences(snap, places),
        *_describe_unseen_rule_files(snap, places, wanted, base),
        *(_describe_change(snap, places, wanted, base) if base else ()),
        *_describe_history(snap, places, base),
    ]


def describe_unmatched(snap: Snapshot, targets: Sequence[RepoPath], places: Places, base: Base | None) -> Iterator[str]:
    """Names the paths that name nothing, as after a slip of the keyboard."""
    named = {folder for entry, _ in places for folder in lineage(entry.stored_path)}
    missing = [path for path in targets if not snap.disk.kind(path) and path not in named]
    if missing := [path for path in missing if not (base and base.kind(path))]:
        yield f"No file is at {_name(snap, missing)}; check the spelling."


def describe_outside_root(snap: Snapshot, places: Places) -> Iterator[str]:
    """Counts the notes that a check in a folder with its own `.lore/` leaves out."""
    if snap.roots.root != snap.roots.top:
        others = {entry.file for entry in snap.catalogue.entries() if entry.scope == "team"}
        if count := len(others.difference(entry.file for entry, _ in places)):
            notes, folder = format_count(count, "note"), snap.roots.locate(snap.roots.root)
            yield f"The repository has {notes} outside {folder}/; a check at its top covers them all."


def describe_inherited(count: int, taken_in: Base) -> str:
    return (
        f"The change takes in commit {taken_in.commit[:12]}, which already had {format_count(count, 'problem')}"
        " that it is not blamed for; `lore-ls check` by itself lists every problem."
    )


def _find_omitted_notes(snap: Snapshot) -> Counter[RepoPath]:
    """Counts the notes that a sparse checkout leaves out, by the folder that has their `.lore/`."""
    omitted = snap.git.flags.omitted if snap.listing.omitted_key else ()
    return Counter(parent(parent(parent(path))) for path in omitted if is_team_note(path))


def _describe_omitted_notes(snap: Snapshot, counts: dict[RepoPath, int]) -> Iterator[str]:
    if counts:
        folders = [RepoPath(f"{base}/.lore".removeprefix("./")) for base in sorted(counts)]
        yield (
            f"This sparse checkout leaves out {format_count(sum(counts.values()), 'note')}, in {_name(snap, folders)};"
            f" run `git sparse-checkout add {folders[0]}` at its top."
        )


def _describe_note_clashes(snap: Snapshot) -> Iterator[str]:
    """Names the note files that git holds apart and this disk cannot: their names differ only in case or form."""
    if not any(os.path.isdir(snap.roots.top / base / LORE.upper()) for base in snap.listing.bases):
        return
    tracked = split_fields(snap.git.run("ls-files", "-z", "--", f":(glob)**/{LORE}/notes/*"))
    for group in Paths(tracked).list_namesakes():
        if is_team_note(group[0]):
            yield (
                f"This disk takes {' and '.join(map(snap.roots.display_path, group))} for one file, so just one of"
                " these notes is here; rename the others on Linux or on your code host."
            )


def _describe_absences(snap: Snapshot, places: Places) -> Iterator[str]:
    found = [(find_absence(snap, placed), entry, placed) for entry, placed in places if entry.note.status == "open"]
    for absence, fix in FIXES.items():
        if these := [(entry.file, placed.path) for kind, entry, placed in found if kind == absence]:
            notes, paths = map(set, zip(*these, strict=True))
            yield f"The code of {format_count(len(notes), 'note')} is {WHERE[absence]} ({_name(snap, paths)}); {fix}."


def _describe_unseen_rule_files(snap: Snapshot, places: Places, wanted: PathFilter, base: Base | None) -> Iterator[str]:
    folders = [placed for entry, placed in places if entry.note.rules and placed.is_folder]
    folders = [placed for placed in folders if not is_absent(snap, placed)]

    def find_covered(paths: Iterable[RepoPath], is_folder: bool) -> list[RepoPath]:
        return [
            path
            for path in (paths if folders else ())
            if wanted.matches(path) and ".lore" not in path.split("/")
            if any(one.covers(path, is_folder) for one in folders)
        ]

    flags = snap.git.flags
    if files := find_covered(base.changed_unseen if base else flags.omitted, False):
        where = f"{WHERE['sparse']} ({_name(snap, files)})"
        yield f"Rules cover {format_count(len(files), 'file')} {where}; {FIXES['sparse']}."
    if inner := [path for path in find_covered(flags.submodules, True) if not base or path in base.changed()]:
        yield f"Rules do not reach into a submodule ({_name(snap, inner)}); it needs notes and a check of its own."


def _describe_change(snap: Snapshot, places: Places, wanted: PathFilter, base: Base) -> Iterator[str]:
    # Noted code may read a constant in one of these.
    if places and (unseen := base.changed_unseen - {placed.path for _, placed in places}):
        where = f"{WHERE['sparse']} ({_name(snap, unseen)})"
        yield f"The change edits {format_count(len(unseen), 'file')} {where}; {FIXES['sparse']}."
    if conflicted := {placed.path for _, placed in places if is_in_conflict(snap, placed)}:
        yield f"Noted code in {_name(snap, conflicted)} has a merge conflict; resolve it, and check again."
    noted = {placed.path for entry, placed in places if entry.scope == "team"}
    ruled = {placed.path for entry, placed in places if entry.note.rules}
    dropped = [
        path
        for path in snap.git.find_untracked_since(base.commit)
        if is_team_note(path) or path in noted or (wanted.matches(path) and not ruled.isdisjoint(lineage(path)))
    ]
    if dropped:
        yield (
            f"The change removes {_name(snap, dropped)} from git, which ignores what is left on disk;"
            " `lore-ls check --staged` judges what other clones will have."
        )
    if snap.git.head and base.commit != snap.git.head and not snap.git.merge_base(base.commit, snap.git.head):
        yield f"HEAD shares no history with {base.commit[:12]}, so trouble that both have is left out; name another."


def _describe_history(snap: Snapshot, places: Places, base: Base | None) -> Iterator[str]:
    """Says which notes history might judge otherwise, if there is none. Refuses them if git is only out of order."""
    git, checkout = snap.git, snap.roots.checkout
    if problem := snap.listing.git_failure or (git.has_failed and git.failures[0].explain()):
        if (doubtful := _keep_doubtful(snap, places)) and any(failure.kind == "failed" for failure in git.failures):
            raise LoreError(f"judging {format_count(len(doubtful), 'note')} needs git, but {problem}")
        yield f"The check had neither history nor ignore rules, since {problem}."
        return
    if not (checkout and (checkout.is_partial() or checkout.shallow_boundary())):
        return
    doubtful = _keep_doubtful(snap, places, base)
    paths = {entry.stored_path for entry, _ in doubtful}
    if checkout.is_partial() and paths and git.lacks_history(paths, MAX_COMMITS):
        kind, fix = "partial", "git fetch --refetch --no-filter"
    else:
        kind, fix = "shallow", "git fetch --unshallow"
        doubtful = [one for one in doubtful if checkout.shallow_boundary() and _lacks_origin(snap, one[0])]
    if notes := {entry.file for entry, _ in doubtful}:
        where = _name(snap, {entry.stored_path for entry, _ in doubtful})
        yield f"This {kind} clone lacks the history of {format_count(len(notes), 'note')}, on {where}; run `{fix}`."


def _keep_doubtful(snap: Snapshot, places: Places, base: Base | None = None) -> Places:
    """Returns the places where the old text could change the answer. With `base`, only in the files changed since."""
    return [
        (entry, placed)
        for entry, placed in places
        if not (placed.is_certain and placed.freshness == "fresh")
        if not base or entry.stored_path in base.changed() or placed.path in base.changed()
        if _is_doubtful(entry, placed) and not is_absent(snap, placed)
    ]


def _is_doubtful(entry: NoteEntry, placed: Placed) -> bool:
    if not placed.is_certain or placed.placement != "line":
        return not placed.is_certain and (placed.looked_elsewhere or placed.placement != "path")
    from lore_ls.index.history import anchor_of

    # Only the old text can clear a change under an anchor without `meaning`.
    return placed.freshness == "unknown" or (placed.freshness == "changed" and not anchor_of(entry).meaning)


def _lacks_origin(snap: Snapshot, entry: NoteEntry) -> bool:
    from lore_ls.index.history import anchor_of

    return snap.history.find_origin(entry, anchor_of(entry))[1].past is None


def _name(snap: Snapshot, paths: Collection[RepoPath]) -> str:
    return join_first(list(map(snap.roots.display_path, sorted(paths))), _NAMED)
