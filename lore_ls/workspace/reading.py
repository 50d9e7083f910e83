"""Finding notes: by place and by id. Nothing here writes to the repository."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import get_args

from lore_ls.anchor.freshness import noted_lines
from lore_ls.anchor.model import Placed
from lore_ls.anchor.targets import find_symbols, require_line
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import Entry
from lore_ls.notes.model import SCOPES
from lore_ls.syntax.source import Source
from lore_ls.text.paths import ROOT, RepoPath, lineage, overlaps
from lore_ls.workspace.moment import Moment, operation
from lore_ls.workspace.placing import placed_at, record, settle, with_places, with_unsaved
from lore_ls.workspace.records import InvalidFile, Kind, Record
from lore_ls.workspace.roots import real
from lore_ls.workspace.workspace import Workspace

KINDS: tuple[Kind, ...] = get_args(Kind)


class NoSuchNote(LoreError):
    """No note has this id or file."""


@operation
def read(now: Moment, path: str | Path, symbol: str | None = None, line: int | None = None) -> list[Record]:
    """What applies to a file or folder, which need not exist: inherited notes first, then its own, by line.

    With `symbol` or `line`, the notes on the file's other code are left out. Lost notes that name the file stay.
    """
    target = now.workspace.locate(path)
    found = placed_at(now, lineage(target))
    if (symbol or line is not None) and (source := now.files.source(target)):
        spans = _spans(source, symbol, line)
        found = [(entry, placed) for entry, placed in found if _concerns(source, placed, spans)]
    return _records(now, found)


@operation
def records(now: Moment, path: str | Path | None = None) -> list[Record]:
    """Every note at or under `path`, by default the root, and those that it inherits. Lost ones too."""
    target = now.workspace.locate(now.workspace.root if path is None else path)
    return _records(now, placed_around(now, [target]))


@operation
def count_inside(now: Moment, folder: str | Path) -> int:
    """How many notes are on what the folder holds."""
    settle(now)
    return now.catalogue.count_under(now.workspace.locate(folder))


@operation
def get(now: Moment, reference: str | Path) -> Record:
    """One note, by its id, the start of its id, or its file."""
    return record(now, *find(now, reference))


@operation
def count_withheld(now: Moment) -> int:
    """How many claims this reader does not get."""
    return now.catalogue.count_hidden()


@operation
def holder_of(now: Moment, id: str) -> Workspace:
    """The repository inside this one that has a note with this whole id, if this one has none. Else this one."""
    if id.isascii() and not now.catalogue.with_id(id):
        for path in now.git.inner_repositories():
            inner = now.workspace.at(now.workspace.roots.top / path)
            if inner is not now.workspace and _has_id(holder := holder_of(inner, id), id):
                return holder
    return now.workspace


@operation
def _has_id(now: Moment, id: str) -> bool:
    return any(entry.note.id == id for entry in now.catalogue.with_id(id))


@operation
def invalid_files(now: Moment) -> list[InvalidFile]:
    return [
        InvalidFile(now.workspace.shown_file(problem.file), problem.scope, problem.line, problem.cause)
        for problem in now.catalogue.problems()
    ]


def find(now: Moment, reference: str | Path) -> tuple[Entry, Placed]:
    settle(now)
    text = str(reference).strip().encode(errors="replace").decode()
    file = note_file(now, text)
    if entry := now.catalogue.at_file(file):
        return with_places(now, [entry])[0]
    found = (now.catalogue.with_id(text) or now.catalogue.with_name(text)) if text else []
    if len(found) == 1:
        return with_places(now, found)[0]
    if found:
        choices = "; ".join(f"{entry.note.id} ({now.workspace.shown_file(entry.file)})" for entry in found[:5])
        raise LoreError(f"{text!r} matches {len(found)} notes; give more of the id, or the file: {choices}")
    for problem in now.catalogue.problems():
        if problem.file == file or text in (problem.file.name, problem.file.stem):
            raise LoreError(f"{now.workspace.shown_file(problem.file)}:{problem.line} is invalid: {problem.cause}")
    raise NoSuchNote(f"no note has the id or file {text!r}; list or search the notes to find its id")


def note_file(now: Moment, reference: str) -> Path:
    """The file that a reference would name. A note may itself be a symlink, so only its folder is resolved."""
    file = now.workspace.absolute(reference)
    return real(file.parent) / file.name


def placed_around(now: Moment, targets: Sequence[RepoPath], or_from: bool = False) -> list[tuple[Entry, Placed]]:
    """The notes at, under or above any of the paths; with `or_from`, also those that have moved away from there."""
    settle(now)
    return [
        (entry, placed)
        for entry, placed in with_places(now, with_unsaved(now, now.catalogue.around(targets)))
        if overlaps(placed.path, targets) or (or_from and overlaps(entry.home, targets))
    ]


def _records(now: Moment, found: Iterable[tuple[Entry, Placed]]) -> list[Record]:
    return [record(now, *pair) for pair in sorted(found, key=lambda pair: broadest_first(*pair))]


def broadest_first(entry: Entry, placed: Placed) -> tuple[object, ...]:
    # NUL sorts before all else, so a folder's notes come before those of a neighbour whose name goes on.
    folders = "" if placed.path == ROOT else placed.path.replace("/", "\0")
    is_lost = placed.placement == "lost"
    return (entry.scope != "user", folders, is_lost, placed.line or 0, SCOPES.index(entry.scope), entry.file.name)


def _spans(source: Source, symbol: str | None, line: int | None) -> list[tuple[int, int]]:
    """The lines asked about: the symbol's, and those of the function that holds the line."""
    spans = [(found.start, found.end) for found in find_symbols(source, symbol)] if symbol else []
    if line is None:
        return spans
    require_line(source, line)
    around = source.outline.enclosing(line)
    return [*spans, (around.start, around.end) if around and around.kind == "function" else (line, line)]


def _concerns(source: Source, placed: Placed, spans: list[tuple[int, int]]) -> bool:
    if placed.path != source.path or placed.line is None:
        return True
    first, last = noted_lines(source, placed.line)
    return any(first <= end and start <= last for start, end in spans)
