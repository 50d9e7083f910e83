"""The command `lore-ls.next`: the next or previous note in a file or project, or the next place of one note."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lore_ls.errors import LoreError
from lore_ls.lsp.arguments import Arguments
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.cursor import has_cursor, list_notes_here, run_on_note
from lore_ls.lsp.listing import Listed, collect
from lore_ls.lsp.open_repo import OpenRepo
from lore_ls.lsp.replies import CommandReply, locate_lines, show_line, to_json
from lore_ls.lsp.repos import require_file
from lore_ls.lsp.views import at_place, is_in_file
from lore_ls.workspace import details, reads
from lore_ls.workspace.navigation import list_noted_paths
from lore_ls.workspace.records import Record
from lore_ls.workspace.workspace import Workspace

_NOWHERE = {
    "file": "this file has no open note",
    "project": "no file of this project has an open note",
    "note": "there is no note here with another place to go to",
    "attention": "no note needs attention",
}


class Stop(NamedTuple):
    """Somewhere to put the cursor."""

    file: Path
    line: int
    record: Record | None = None
    end_line: int | None = None

    @property
    def order(self) -> tuple[str, int]:
        return str(self.file), self.line


class _Found(NamedTuple):
    stops: Sequence[Stop]
    chosen: int
    wrapped: bool


async def go_to_next(connection: Connection, arguments: Arguments) -> CommandReply:
    within, step = arguments.get("within", "file"), -1 if arguments.get("backwards") else 1
    if within not in _NOWHERE:
        raise LoreError(f"`within` cannot be {within!r}; use one of {', '.join(_NOWHERE)}")
    cursor = Stop(require_file(arguments["uri"]), arguments.get("line", 0))
    repo, found = connection.repos.repo_for(cursor.file), None
    if within == "note":
        found = await _find_place(connection, arguments, cursor, step)
    elif within == "attention" and repo.is_active:
        notes, invalid = await collect(connection, {"uri": connection.repos.uris.uri(repo.top)})
        stops = [find_trouble(one) for one in notes if one.reason]
        found = _step(stops + [Stop(repo.top / one["file"], one["line"]) for one in invalid], cursor, step)
    elif within == "file" and repo.is_active:
        found = _step(await repo.run(partial(_list_stops, file=cursor.file)), cursor, step)
    elif repo.is_active:
        found = await repo.run_indexed(partial(_find_in_project, cursor=cursor, step=step))
    if arguments.get("show", True):
        if found:
            await show_line(connection, *found.stops[found.chosen][:2])
        else:
            connection.say(_NOWHERE[within])
    return {"target": found and _to_json(connection, repo, found)}


def find_trouble(note: Listed) -> Stop:
    """Returns where a note needs attention: in its code, or in its own file if there is none to go to."""
    record, top = note.record, note.repo.top
    if note.broken:
        return Stop(require_file(note.broken[0]["uri"]), note.broken[0]["line"] or 1, record)
    record = at_place(record, next(index for index, one in enumerate(record.places) if one.alarm == note.reason))
    file = top / record.path if (top / record.path).is_file() else top / record.file_on_disk
    return Stop(file, record.line or 1, record, record.end_line)


def _step(stops: Sequence[Stop], cursor: Stop, step: int) -> _Found | None:
    """Finds the stop after or before the cursor, wrapping. Stops on one line count as one."""
    distinct = {one.order: one for one in reversed(stops)}
    ordered = [distinct[order] for order in sorted(distinct)]
    indexes = range(len(ordered))[::step]
    ahead = [i for i in indexes if (ordered[i].order > cursor.order if step > 0 else ordered[i].order < cursor.order)]
    return _Found(ordered, (ahead or indexes)[0], not ahead) if ordered else None


def _list_stops(workspace: Workspace, file: Path) -> list[Stop]:
    records = (one.record for one in details.explain_file(workspace, file, with_change=False))
    own = (one for one in records if one.status == "open" and is_in_file(one.here))
    return [Stop(file, one.line or 1, one, one.end_line) for one in own if workspace.root / one.path == file]


def _find_in_project(workspace: Workspace, cursor: Stop, step: int) -> _Found | None:
    """Looks at one file after another from the cursor's, so that a key press does not load every note."""
    files = sorted({cursor.file, *(workspace.root / path for path in list_noted_paths(workspace))}, key=str)[::step]
    start, wrapped = files.index(cursor.file), None
    with workspace.shared_snapshot():
        for number, file in enumerate(files[start:] + files[:start]):
            is_listed = file.is_relative_to(workspace.root) and not file.is_dir()
            found = _step(_list_stops(workspace, file), cursor, step) if is_listed else None
            if found and (number or not found.wrapped):
                return found
            wrapped = wrapped or found
    return wrapped


async def _find_place(connection: Connection, arguments: Arguments, cursor: Stop, step: int) -> _Found | None:
    """Goes through a note's places in their order. From anywhere else, such as the note's own file, it starts over."""
    repo, here = await list_notes_here(connection, arguments) if has_cursor(arguments) else (None, [])
    records = [one.detail.record for one in here]
    if "note" in arguments:
        repo, named = await run_on_note(connection, arguments, reads.get)
        records = [one for one in records if one.file == named.file] or [named]
    for record in records:
        assert repo
        places = [at_place(record, index) for index, one in enumerate(record.places) if is_in_file(one)]
        stops = [Stop(repo.top / one.path, one.line or 1, one, one.end_line) for one in places]
        indexes, is_here = [one.place for one in places], any(record is one.detail.record for one in here)
        if not (is_here and record.place in indexes and repo.top / record.path == cursor.file):
            if stops:
                return _Found(stops, min(step, 0) % len(stops), False)
        elif len(stops) > 1:
            index = indexes.index(record.place) + step
            return _Found(stops, index % len(stops), not 0 <= index < len(stops))
    return None


def _to_json(connection: Connection, repo: OpenRepo, found: _Found) -> CommandReply:
    stop = found.stops[found.chosen]
    return locate_lines(connection, stop.file, stop.line, stop.end_line) | {
        "record": stop.record and to_json(connection, repo, stop.record),
        "wrapped": found.wrapped,
        "number": found.chosen + 1,
        "total": len(found.stops),
    }
