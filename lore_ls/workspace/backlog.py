"""Works on a repository within a hook's deadline, and tells what is left.

`index.backlog` is slow to import, and there is no backlog while nothing changes, so it is imported late.
"""

from collections.abc import Iterable
from pathlib import Path

from lore_ls.index.placements import is_behind, refresh
from lore_ls.index.snapshot import Snapshot
from lore_ls.workspace.workspace import Workspace, operation


def hurry(workspace: Workspace, first: Iterable[Path]) -> None:
    """Makes each operation keep the deadline, and indexes the notes on these files and folders before all others."""
    workspace.index.hurry(list(map(workspace.roots.locate, first)))
    workspace.index.run(refresh)


@operation
def may_have_rules(snap: Snapshot) -> bool:
    return snap.catalogue.has_rules() or has_unplaced_rules(snap)


@operation
def has_backlog(snap: Snapshot) -> bool:
    return bool(list_unplaced(snap))


def go_on(snap: Snapshot) -> None:
    """Loads and places the other notes, as far as the time allows."""
    if is_behind(snap):
        from lore_ls.index import backlog

        backlog.go_on(snap)


def list_unplaced(snap: Snapshot) -> set[str]:
    """Returns the absolute files of the notes whose place today is not known yet."""
    if not is_behind(snap):
        return set()
    from lore_ls.index import backlog

    return backlog.list_unplaced(snap)


def has_unplaced_rules(snap: Snapshot) -> bool:
    if not is_behind(snap):
        return False
    from lore_ls.index import backlog

    return backlog.has_unplaced_rules(snap)
