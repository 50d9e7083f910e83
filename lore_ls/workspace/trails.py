"""Which changes to other files matter to a note that was looked for outside its own.

Few do. A note on code depends on the handful of files that were searched for it, and on those staying the likeliest.
A note on a whole file or folder depends on the files that are new since it was written.
"""

import json
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from lore_ls.anchor.model import Clues, Origin, Placed, Rated, Shortlist
from lore_ls.anchor.vocabulary import likeliest, relatives
from lore_ls.index.catalogue import Entry
from lore_ls.index.database import checked
from lore_ls.text.paths import RepoPath, basename
from lore_ls.workspace.files import CommitFiles
from lore_ls.workspace.moment import Moment


class Trail(NamedTuple):
    home: RepoPath
    is_folder: bool
    commit: str | None
    """The past that today's files were compared with."""
    new_names: list[str]
    """Of the searched files that are new since then. The resolver asks whether a namesake of each has gone."""
    shortlist: Shortlist | None


def trail_of(now: Moment, entry: Entry, placed: Placed, origin: Origin) -> str:
    past = origin.past if isinstance(origin.past, CommitFiles) else None
    searched = likeliest(placed.shortlist) if placed.shortlist else []
    new_names = [basename(path) for path in searched if past and not past.kind(path)]
    return json.dumps(Trail(entry.home, placed.is_folder, past.commit if past else None, new_names, placed.shortlist))


def revise(now: Moment) -> None:
    """Brings each trail up to date, or makes its note pending."""
    ledger = now.catalogue.ledger
    turn, changed_after = ledger.turn(), cache(lambda turn: set(ledger.changed_after(turn)))

    def revised(text: str, at: int) -> str | None:
        after = _revised(now, before := _trail(text), changed_after(at))
        return text if after == before else after and json.dumps(after)

    ledger.revise_trails(turn, [(number, at, revised(text, at)) for number, at, text in ledger.old_trails()])


def _revised(now: Moment, trail: Trail, changed: Collection[RepoPath]) -> Trail | None:
    past = now.history.at(trail.commit)
    if trail.shortlist is None:
        near = changed if trail.is_folder else relatives(trail.home, changed)
        return None if any(past is None or not past.has_file(path) for path in near) else trail
    searched = likeliest(trail.shortlist)
    if any(path in changed for path in searched) or any(basename(path) in trail.new_names for path in changed):
        return None
    counts = past.differs if past else lambda _: True
    shortlist = now.workspace.vocabulary.revised(trail.shortlist, changed, counts, now.disk)
    return trail._replace(shortlist=shortlist) if shortlist and likeliest(shortlist) == searched else None


@checked()
def _trail(text: str) -> Trail:
    trail = Trail(*json.loads(text))
    if trail.shortlist is None:
        return trail
    clues, rated, runner_up = trail.shortlist
    shortlist = Shortlist(Clues(*clues), [Rated(*one) for one in rated], runner_up and Rated(*runner_up))
    return trail._replace(shortlist=shortlist)
