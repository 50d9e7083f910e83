"""Tells which violations in an open file the last commit does not have."""

from collections.abc import Sequence
from pathlib import Path

from lore_ls.frozen import frozen
from lore_ls.index.snapshot import Snapshot
from lore_ls.workspace.rule_records import Violation
from lore_ls.workspace.violations import find_violations
from lore_ls.workspace.workspace import operation


@frozen
class Uncommitted:
    """Which of a file's violations the last commit does not have."""

    indexes: frozenset[int] = frozenset()
    history_key: object = None
    keys: tuple[tuple[str, str], ...] = ()
    """The key and state of each violation that this was worked out for."""
    old_keys: frozenset[str] = frozenset()
    """The keys that the commit is known to have, also those that have since been edited away."""


@operation
def find_uncommitted(snap: Snapshot, file: Path, violations: Sequence[Violation], known: Uncommitted) -> Uncommitted:
    """Returns `known` while it still holds, so that most keystrokes start no git."""
    path, keys = snap.roots.locate(file), tuple((one.key, one.state) for one in violations)
    if known.history_key != snap.listing.history_key:
        known = Uncommitted()
    if keys == known.keys or (path in snap.unsaved and _has_only_new_ones_edited(known, keys)):
        return known
    base = snap.history.files_at(snap.git.head)
    added = set(map(_identify, find_violations(snap, [path], base) if base else violations))
    indexes = frozenset(index for index, one in enumerate(violations) if _identify(one) in added)
    old_keys = known.old_keys.union(key for index, (key, _) in enumerate(keys) if index not in indexes)
    return Uncommitted(indexes, snap.listing.history_key, keys, old_keys)


def _has_only_new_ones_edited(known: Uncommitted, keys: Sequence[tuple[str, str]]) -> bool:
    """Whether someone is typing on the line of a new violation, which changes its key each time."""
    return len(keys) == len(known.keys) and all(
        now == then or (index in known.indexes and now[1] == then[1] and now[0] not in known.old_keys)
        for index, (then, now) in enumerate(zip(known.keys, keys, strict=True))
    )


def _identify(violation: Violation) -> tuple[object, ...]:
    return violation.record.file, violation.rule, violation.state, violation.line, violation.column
