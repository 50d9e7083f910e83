"""Turns the violations of rules into the findings of `check`."""

from collections.abc import Iterator, Mapping, Sequence

from lore_ls.disk.files import CommitFiles
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import RepoPath
from lore_ls.workspace.check_records import Finding
from lore_ls.workspace.violations import find_violations


def report_violations(
    snap: Snapshot, targets: Sequence[RepoPath], base: CommitFiles | None, then: Mapping[str, NoteEntry]
) -> Iterator[Finding]:
    """Reports the broken rules at the targets. With `base`, whose team notes are `then`, only what is new since."""
    for one in find_violations(snap, targets, base):
        yield Finding(
            rule="invalid" if one.state == "unchecked" else "broken",
            id=one.record.id,
            file=one.record.file,
            path=one.path,
            line=one.line,
            message=f"{one.record.title}: {one.message}",
            level="notice" if one.record.advisory or one.state == "allowed" else "error",
            pattern=one.rule.text,
        )
