"""Decides whether a change to other files invalidates a note that was searched for outside the file that it names.

Each such search is stored with its dependencies, and the revision of `file_states` at which they held. A note on code
depends on the few files that were parsed for it, and on those staying the likeliest. A note on a whole file or folder
depends on the files that are new since it was written. After any change the row is *outdated*, and `revise` either
carries it to the latest revision, which is the usual case, or makes the note *pending*.

Most edits are of a file that is not on a note's shortlist and is not worth searching. Such a file can only push others
down the list, so it is rated later, with others, once the searched files could be at the list's end.

A note that was followed through commits has a second search, from the end of its trail, and depends on the commits to
the paths on that trail.
"""

import json
from collections.abc import Callable, Collection
from functools import cache, lru_cache
from typing import NamedTuple

from lore_ls import deadline
from lore_ls.anchor.file_kinds import find_like_files
from lore_ls.anchor.model import Clues, Origin, Placed, RatedFile, Shortlist
from lore_ls.anchor.vocabulary import count_spare_places, pick_best_files
from lore_ls.disk.files import CommitFiles
from lore_ls.index.database import detect_damage
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import RepoPath, basename, folders_above

# A server reads every row after each edit, and most are as they were. Each takes some 10 kB once parsed.
_PARSED_ROWS = 512


class SearchDeps(NamedTuple):
    stored_path: RepoPath
    is_folder: bool
    commit: str | None
    """The commit that today's files were compared with."""
    new_names: list[str]
    """The names of the searched files that are new since then. The resolver asks if a namesake of each has gone."""
    shortlist: Shortlist | None
    spare_places: int | None
    rated_at: int
    """The revision that the shortlist is from."""


Jump = tuple[RepoPath, Placed, Origin]
"""One run of the resolver on today's files: the path that it started at, its answer and its origin."""


def serialise_deps(jumps: list[Jump], followed_paths: Collection[RepoPath], revision: int) -> str:
    searches = []
    for path, placed, origin in (jump for jump in jumps if jump[1].looked_elsewhere):
        past = origin.past if isinstance(origin.past, CommitFiles) else None
        searched = pick_best_files(placed.shortlist) if placed.shortlist else []
        new_names = [basename(path) for path in searched if past and not past.kind(path)]
        spare = count_spare_places(placed.shortlist) if placed.shortlist else None
        commit = past.commit if past else None
        searches.append(SearchDeps(path, placed.is_folder, commit, new_names, placed.shortlist, spare, revision))
    return json.dumps([sorted(followed_paths), *searches])


def carry_past_commits(snap: Snapshot) -> None:
    """Keeps the placements that followed commits, if the commits since then leave their paths alone."""
    key, db = snap.listing.history_key, snap.catalogue.db

    @cache
    def list_committed(old_key: str) -> set[RepoPath] | None:
        head, _, depth = old_key.partition(":")
        paths = snap.git.paths_committed_since(head) if depth == key.partition(":")[2] else None
        return None if paths is None else paths | folders_above(paths)

    query = "SELECT number, history_key, deps FROM search_deps JOIN notes USING (number) WHERE history_key != ?"
    kept = [
        (key, number, old_key)
        for number, old_key, text in db.execute(query, [key]).fetchall()
        if (paths := _parse(text)[0]) and (new := list_committed(old_key)) is not None and new.isdisjoint(paths)
    ]
    with db:
        db.executemany("UPDATE notes SET history_key = ? WHERE number = ? AND history_key = ?", kept)


def revise(snap: Snapshot, only: Collection[int] | None = None) -> None:
    """Updates the dependencies of each outdated search, or makes its note pending. `only` names some by number."""
    file_states = snap.catalogue.file_states
    revision, changed_after = file_states.revision(), cache(lambda revision: set(file_states.changed_after(revision)))

    carried: list[tuple[int, int, str | None]] = []
    pending = []
    try:
        for number, at, text in file_states.outdated_search_deps():
            if only is None or number in only:
                deadline.check()
                followed_paths, before = _parse(text)
                after = [_revise_one(snap, one, changed_after(at), changed_after, revision) for one in before]
                if snap.history.has_failed or not all(after):
                    pending.append(number)
                else:
                    carried.append((number, at, None if after == before else json.dumps([followed_paths, *after])))
                deadline.advance()
    finally:
        file_states.revise_search_deps(revision, carried, pending)


def _revise_one(
    snap: Snapshot,
    deps: SearchDeps,
    changed: set[RepoPath],
    changed_after: Callable[[int], set[RepoPath]],
    revision: int,
) -> SearchDeps | None:
    """Returns the dependencies as they are once these files have changed, or None if the search must run again."""
    past, vocabulary = snap.history.files_at(deps.commit), snap.index.vocabulary
    if deps.shortlist is None:
        near = changed if deps.is_folder else find_like_files(deps.stored_path, changed)
        return None if any(past is None or not past.has_file(path) for path in near) else deps
    if deps.new_names and any(basename(path) in deps.new_names for path in changed):
        return None
    if (
        (deps.spare_places is None or len(changed_after(deps.rated_at)) <= deps.spare_places)
        and changed.isdisjoint([one.path for one in deps.shortlist.rated])
        and not vocabulary.could_be_searched(deps.shortlist, changed, snap.disk, past)
    ):
        return deps
    searched = pick_best_files(deps.shortlist)
    if not changed.isdisjoint(searched):
        return None
    counts = past.differs if past else lambda _: True
    shortlist = vocabulary.revise(deps.shortlist, changed_after(deps.rated_at), counts, snap.disk, past)
    if shortlist is None or pick_best_files(shortlist) != searched:
        return None
    return deps._replace(shortlist=shortlist, spare_places=count_spare_places(shortlist), rated_at=revision)


@lru_cache(_PARSED_ROWS)
@detect_damage()
def _parse(text: str) -> tuple[list[RepoPath], list[SearchDeps]]:
    followed_paths, *searches = json.loads(text)
    return followed_paths, [_load_shortlist(SearchDeps(*one)) for one in searches]


def _load_shortlist(deps: SearchDeps) -> SearchDeps:
    if deps.shortlist is None:
        return deps
    clues, rated, runner_up = deps.shortlist
    shortlist = Shortlist(Clues(*clues), list(map(RatedFile._make, rated)), runner_up and RatedFile(*runner_up))
    return deps._replace(shortlist=shortlist)
