"""Tells which of today's violations a session has seen before, even if their code was moved or edited since.

`violations.pairs` is slow to import, and a hook needs it only when there are violations, so it is imported late.
"""

import os
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from lore_ls.frozen import replace
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.hashes import hash_repr
from lore_ls.text.paths import RepoPath
from lore_ls.workspace.prepared import use_prepared
from lore_ls.workspace.rule_records import Violation


class Sighting(NamedTuple):
    """Where a violation was last seen. The hook stores it as a JSON array, so the order is fixed."""

    id: str
    kind: str
    """The same for all matches of one rule, and for a `require` at one place."""
    state: str
    trace: Sequence[Any] | None
    """A `Trace`, for a match."""
    is_fixed: bool = False
    """Whether the session added it and took it away again. If it comes back, it has appeared anew."""


_Pairing = tuple[list[Sighting], list[int | None]]
"""A new sighting for each violation, and the index of the known one that it is, if any."""


def pair_sightings(
    snap: Snapshot, token: str, found: Sequence[Violation], stored: Sequence[Sequence[Any]], own: Collection[str]
) -> tuple[list[Sighting], list[Violation], list[Violation]]:
    """Returns the new sightings, the violations that have appeared, and the session's own that still stand.

    `token` stands for the rules and the files that they cover.
    """
    found = [one for one in found if one.state != "unchecked"]
    known = [one for one in map(Sighting._make, stored) if one.id in own or not one.is_fixed]
    question = ("sightings", token, [(one.key, one.path, one.line, one.column) for one in found], known, sorted(own))
    today, indexes = use_prepared(snap, question, lambda: _pair(snap, found, known, own), _parse_pairing)
    appeared, standing = [], []
    for at, (one, index) in enumerate(zip(found, indexes, strict=True)):
        if was := None if index is None else known[index]:
            today[at] = today[at]._replace(id=was.id)
        if was is None or was.is_fixed or was.state != one.state:
            appeared.append(replace(one, key=today[at].id))
        elif was.id in own:
            standing.append(replace(one, key=was.id))
    # What is gone is kept, since a move may take two calls and a stash may be popped.
    seen = {one.id for one in today}
    return today + [one._replace(is_fixed=one.id in own) for one in known if one.id not in seen], appeared, standing


def locate_violation(snap: Snapshot, one: Violation) -> RepoPath:
    return snap.roots.locate(snap.roots.root / one.path)


def _pair(snap: Snapshot, found: Sequence[Violation], known: Sequence[Sighting], own: Collection[str]) -> _Pairing:
    today = [_sight(snap, one) for one in found]
    pairs: dict[int, int] = {}
    for kind in {one.kind for one in today}:
        # Others' sightings choose first, so that a copy stops being the session's once the original is gone.
        for is_own in (False, True):
            old = [at for at, one in enumerate(known) if one.kind == kind and (one.id in own) == is_own]
            free = [at for at, one in enumerate(today) if one.kind == kind and at not in pairs]
            matched = _match(snap, [known[at] for at in old], [today[at] for at in free])
            pairs |= {free[new]: old[was] for new, was in matched.items()}
    return today, [pairs.get(at) for at in range(len(today))]


def _parse_pairing(stored: Any) -> _Pairing:
    today, indexes = stored
    return list(map(Sighting._make, today)), indexes


def _sight(snap: Snapshot, one: Violation) -> Sighting:
    from lore_ls.rules.matching import Match
    from lore_ls.workspace.violations.pairs import trace

    id = os.urandom(6).hex()
    if one.line is None or one.end_line is None or one.end_column is None:
        return Sighting(id, one.key, one.state, None)
    traced = trace(locate_violation(snap, one), Match(one.line, one.column, one.end_line, one.end_column), snap.files)
    return Sighting(id, hash_repr((one.record.id, one.rule), 12), one.state, traced)


def _match(snap: Snapshot, old: Sequence[Sighting], new: Sequence[Sighting]) -> dict[int, int]:
    """Returns the index of the old sighting that each new one is, by its index. All are of one kind."""
    from lore_ls.workspace.violations.pairs import Trace, pair_with_remembered

    if not (old and new and new[0].trace):
        return {at: at for at in range(min(len(old), len(new)))}
    before, after = ([Trace(*one.trace) for one in some if one.trace] for some in (old, new))
    return pair_with_remembered(before, after, snap.files)
