"""Decides whether a change to other files invalidates a note that was searched for outside the file that it names.

Each such search is stored with its dependencies, and the revision of `file_states` at which they held. A note on code
depends on the few files that were parsed for it, and on those staying the likeliest. A note on a whole file or folder
depends on the files that are new since it was written. After any change the row is *outdated*, and `revise` either
carries it to the latest revision, which is the usual case, or makes the note *pending*.
"""

import json
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from lore_ls.anchor.model import Clues, Origin, Placed, RatedFile, Shortlist
from lore_ls.anchor.vocabulary import find_like_files, pick_best_files
from lore_ls.disk.files import CommitFiles
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.database import detect_damage
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import RepoPath, basename


class SearchDeps(NamedTuple):
    stored_path: RepoPath
    is_folder: bool
    commit: str | None
    """The commit that today's files were compared with."""
    new_names: list[str]
    """The names of the searched files that are new since then. The resolver asks if a namesake of each has gone."""
    shortlist: Shortlist | None


def serialise_deps(snap: Snapshot, entry: NoteEntry, placed: Placed, origin: Origin) -> str:
    past = origin.past if isinstance(origin.past, CommitFiles) else None
    searched = pick_best_files(placed.shortlist) if placed.shortlist else []
    new_names = [basename(path) for path in searched if past and not past.kind(path)]
    commit = past.commit if past else None
    return json.dumps(SearchDeps(entry.stored_path, placed.is_folder, commit, new_names, placed.shortlist))


def revise(snap: Snapshot) -> None:
    """Updates the dependencies of each outdated search, or makes its note pending."""
    file_states = snap.catalogue.file_states
    revision, changed_after = file_states.revision(), cache(lambda revision: set(file_states.changed_after(revision)))

    def revise_row(text: str, at: int) -> str | None:
        after = _revise_one(snap, before := _parse(text), changed_after(at))
        return text if after == before else after and json.dumps(after)

    rows = [(number, at, revise_row(text, at)) for number, at, text in file_states.outdated_search_deps()]
    file_states.revise_search_deps(revision, rows)


def _revise_one(snap: Snapshot, deps: SearchDeps, changed: Collection[RepoPath]) -> SearchDeps | None:
    """Returns the dependencies as they are after these paths changed, or None if the search must run again."""
    past = snap.history.files_at(deps.commit)
    if deps.shortlist is None:
        near = changed if deps.is_folder else find_like_files(deps.stored_path, changed)
        return None if any(past is None or not past.has_file(path) for path in near) else deps
    searched = pick_best_files(deps.shortlist)
    if any(path in changed for path in searched) or any(basename(path) in deps.new_names for path in changed):
        return None
    counts = past.differs if past else lambda _: True
    shortlist = snap.index.vocabulary.revise(deps.shortlist, changed, counts, snap.disk)
    return deps._replace(shortlist=shortlist) if shortlist and pick_best_files(shortlist) == searched else None


@detect_damage()
def _parse(text: str) -> SearchDeps:
    deps = SearchDeps(*json.loads(text))
    if deps.shortlist is None:
        return deps
    clues, rated, runner_up = deps.shortlist
    shortlist = Shortlist(Clues(*clues), [RatedFile(*one) for one in rated], runner_up and RatedFile(*runner_up))
    return deps._replace(shortlist=shortlist)
