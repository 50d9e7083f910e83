"""Finds the references that have gone stale while an agent works. While no file changes, it starts no git."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import ROOT
from lore_ls.workspace.check_records import Finding
from lore_ls.workspace.prepared import use_prepared
from lore_ls.workspace.unchanged_folders import digest_folders
from lore_ls.workspace.workspace import operation


class Look(NamedTuple):
    """What a repository was like at one time. The hook stores it as a JSON array, so the order is fixed."""

    head: str | None
    digest: str | None


@operation
def take_look(snap: Snapshot) -> Look:
    return _look(snap)


@operation
def find_newly_stale(snap: Snapshot, last: Look | None) -> tuple[Look, Sequence[Finding]]:
    """Returns what the working files, and the commits since the last look, have made stale. May raise `OutOfTime`."""
    look = _look(snap)
    if look.head is None or (look.digest and look == last):
        return look, ()

    start = last and last.head and last.head != look.head and snap.git.resolve_commit(last.head)
    since = (start and snap.git.merge_base(start, look.head)) or look.head

    def work_out() -> Sequence[Finding]:
        from lore_ls.workspace.stale_references import report_references  # slow to import

        return report_references(snap, [ROOT], since).findings

    question = ("references", look, since, str(snap.roots.root)) if look.digest else None
    return look, use_prepared(snap, question, work_out, _parse_findings, lambda found: list(map(vars, found)))


def _parse_findings(rows: Any) -> Sequence[Finding]:
    return [Finding(**row | {"edits": ()}) for row in rows]


def _look(snap: Snapshot) -> Look:
    return Look(snap.listing.head, digest_folders(str(snap.roots.top), snap.listing.folders, time.time_ns()))
