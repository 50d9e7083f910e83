"""Snapshots of an open document and of a repo. Requests are answered from these."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lore_ls.errors import LoreError
from lore_ls.lsp.edits import Lines
from lore_ls.workspace import details, reads
from lore_ls.workspace.records import Detail, InvalidFile, PlaceState, Record
from lore_ls.workspace.rule_records import Trial, Violation
from lore_ls.workspace.workspace import PlaceKey, Workspace

if TYPE_CHECKING:
    from lore_ls.notes.reader import NoteFile
    from lore_ls.syntax.source import Source

# From this many lines on, an exact view takes too long to wait for at each keystroke.
LARGE_LINES = 800


class NeedsExactView(Exception):
    """A preview cannot answer: only the resolver, or the whole file, can tell what the edits have done to a note."""


class ShownViolation(NamedTuple):
    """A violation in an open file."""

    violation: Violation
    is_new: bool
    """Whether the last commit does not have it."""


@dataclass(frozen=True)
class View:
    """A document's text at one version, with its notes placed on that text."""

    top: Path
    """The folder that the records' paths are relative to."""
    file: Path
    lines: Lines
    details: tuple[Detail, ...] = ()
    """The notes that apply to the file, once for each such place; for a note's own file, that note."""
    slips: tuple[InvalidFile, ...] = ()
    """For a note's own file as it is saved: what is wrong in it, though it is served."""
    misreading: str | None = None
    """Why lore-ls may read the file on disk as other text than the editor does."""
    violations: tuple[ShownViolation, ...] = ()
    typed_note: "NoteFile | None" = None
    """For a note's own file: the editor's text, if that parses."""
    trials: tuple[Trial, ...] = ()
    """How each rule of `typed_note` fares on the code."""
    source: "Source | None" = None
    """The parsed text of a source file. Only the repo's worker thread may use it."""
    find_covered: Callable[[Detail], tuple[int, int]] | None = None
    """For a preview, which has no `source`: gives the first and last line of a place's code, until the next edit."""
    is_half_typed: bool = False

    @property
    def is_preview(self) -> bool:
        return self.find_covered is not None

    def is_own(self, record: Record) -> bool:
        """Whether the note is about this file, and not inherited from a folder or a glob."""
        return record.path == self._path

    def on_lines(self, first: int, last: int) -> list[Detail]:
        """Returns the places that show on any of these lines, from 0. A range shows on all of its own."""
        return [
            detail
            for detail in self.details
            if shown_line(detail.record) <= last and first < (detail.record.end_line or detail.record.line or 1)
        ]

    def violations_on(self, first: int, last: int) -> list[Violation]:
        """Returns the violations that are marked on any of these lines, from 0."""
        found = (one.violation for one in self.violations)
        return [one for one in found if (one.line or 1) - 1 <= last and first < _find_last_marked_line(one)]

    @cached_property
    def _path(self) -> str | None:
        return self.file.relative_to(self.top).as_posix() if self.file.is_relative_to(self.top) else None


@dataclass(frozen=True)
class RepoSummary:
    """What needs attention in a repo, whether or not its files are open."""

    lost: tuple[Record, ...] = ()
    existing_paths: frozenset[str] = frozenset()
    """The paths of the lost notes that are still files."""
    invalid: tuple[InvalidFile, ...] = ()
    change_token: int = 0
    """Changes when any record does. It is computed only for a client that asked to hear of changes."""


def key_of(detail: Detail) -> PlaceKey:
    return detail.record.file, detail.place


def shown_line(record: Record | PlaceState) -> int:
    """Returns the line, from 0, that has a note's mark. A note without a line has it on the first."""
    return (record.line or 1) - 1


def _find_last_marked_line(violation: Violation) -> int:
    return (violation.end_column is not None and violation.end_line) or violation.line or 1


def other_places(record: Record) -> list[PlaceState]:
    return [one for index, one in enumerate(record.places) if index != record.place]


def at_place(record: Record, index: int) -> Record:
    """Returns the record as it describes another of its places."""
    place = record.places[index]
    return replace(record, place=index, path=place.path, line=place.line, end_line=place.end_line, symbol=place.symbol)


def is_in_file(place: PlaceState) -> bool:
    """Whether there is a file to go to."""
    return place.placement != "lost" and place.path != "." and not place.path.endswith("/")


def explain_note_file(workspace: Workspace, view: View) -> View:
    """Fills in the view of a note's own file."""
    # These are slow to import, and the first hover does not need them.
    from lore_ls.notes.reader import parse_note_file
    from lore_ls.workspace import remarks, unsaved_rules

    found = [] if workspace.is_indexing else details.explain_many(workspace, [str(view.file)])
    slips = []
    with suppress(OSError):
        # The slips that only the code shows are known by their lines in the saved file.
        if found and view.file.read_bytes().decode("utf-8-sig", "replace") == "".join(view.lines):
            slips = remarks.list_for_note(workspace, view.file)
    typed = None
    with suppress(LoreError):  # the file's diagnostic says why
        typed = parse_note_file("".join(view.lines).encode(errors="replace"), view.file.name)
    trials = unsaved_rules.try_note(workspace, view.file, typed.note) if typed and typed.note.rules else []
    return replace(view, details=tuple(found), slips=tuple(slips), typed_note=typed, trials=tuple(trials))


def build_summary(workspace: Workspace, with_token: bool) -> RepoSummary:
    from lore_ls.workspace import buffer_memory  # slow to import, and the first hover does not need it

    lost = tuple(reads.list_lost(workspace))
    existing_paths = frozenset(record.path for record in lost if os.path.isfile(workspace.root / record.path))
    token = reads.compute_change_token(workspace) if with_token else 0
    buffer_memory.release_saved_texts(workspace)
    return RepoSummary(lost, existing_paths, tuple(reads.list_invalid_files(workspace)), token)


def stat_signatures(files: Iterable[Path]) -> dict[Path, tuple[int, int, int] | None]:
    return {file: stat_signature(file) for file in files}


def stat_signature(file: Path | str) -> tuple[int, int, int] | None:
    """Returns the file's modification time, size and inode, or None if it cannot be read."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
