"""What is known of an open document, and of a project, at one moment. Requests are answered from these."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lore_ls.lsp.edits import Lines
from lore_ls.workspace import reads
from lore_ls.workspace.records import Detail, InvalidFile, Record
from lore_ls.workspace.workspace import Workspace


@dataclass(frozen=True)
class View:
    top: Path
    """What the records' paths start from."""
    file: Path
    lines: Lines
    details: tuple[Detail, ...] = ()
    """The notes that apply to the file; for a note's own file, that note."""

    def is_own(self, record: Record) -> bool:
        """Whether the note is about this file, and not inherited from a folder."""
        return record.path == self._path

    def on_line(self, index: int) -> list[Detail]:
        return [detail for detail in self.details if shown_line(detail.record) == index]

    @cached_property
    def _path(self) -> str | None:
        return self.file.relative_to(self.top).as_posix() if self.file.is_relative_to(self.top) else None


@dataclass(frozen=True)
class RepoSummary:
    """What needs attention in a project, whether or not its files are open."""

    lost: tuple[Record, ...] = ()
    homes: frozenset[str] = frozenset()
    """The paths of the lost notes that are still files."""
    invalid: tuple[InvalidFile, ...] = ()
    digest: int = 0
    """Of every record, for a client that asked to hear of changes."""


def shown_line(record: Record) -> int:
    """From 0. A note without a line shows on the first."""
    return (record.line or 1) - 1


def survey(workspace: Workspace, with_digest: bool) -> RepoSummary:
    lost = tuple(reads.lost_notes(workspace))
    homes = frozenset(record.path for record in lost if os.path.isfile(workspace.root / record.path))
    digest = reads.change_token(workspace) if with_digest else 0
    return RepoSummary(lost, homes, tuple(reads.invalid_files(workspace)), digest)


def stamps(files: Iterable[Path]) -> dict[Path, tuple[int, int, int] | None]:
    return {file: stamp(file) for file in files}


def stamp(file: Path | str) -> tuple[int, int, int] | None:
    """When it was written, and what else changes when it is."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
