"""The command `lore-ls.list`: every note, or those at the cursor, filtered and grouped for a sidebar."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from lore_ls.errors import LoreError
from lore_ls.lsp.arguments import Arguments
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.cursor import has_cursor, list_notes_here
from lore_ls.lsp.open_repo import OpenRepo
from lore_ls.lsp.replies import CommandReply, to_json
from lore_ls.lsp.repos import require_file
from lore_ls.notes.model import NOTE_TYPES
from lore_ls.workspace import reads
from lore_ls.workspace.records import Record, find_alarm, format_place, needs_review, noun

T = TypeVar("T")

# A request waits for one page at most. Smaller pages spend more of their time on starting.
_PAGE_NOTES = 200

REASONS = ("broken", "lost", "changed")
"""Why a note needs attention, the most pressing first."""
_STATES = {
    "attention": "Needs attention",
    "review": "To review",
    "team": "Team",
    "personal": "Personal",
    "folders": "Folders and repository",
    "resolved": "Resolved",
    "user": "Every repository",
}


class Listed(NamedTuple):
    repo: OpenRepo
    record: Record
    broken: Sequence[dict[str, Any]]
    """Where open files break its rules, and the last commit does not."""

    @property
    def reason(self) -> str | None:
        return "broken" if self.broken else find_alarm(self.record)


async def list_notes(connection: Connection, arguments: Arguments) -> CommandReply:
    for kind in set(arguments.get("types", ())) - {*NOTE_TYPES, "claim"}:
        raise LoreError(f"there is no type {kind!r}; use any of {', '.join(NOTE_TYPES)}, claim")
    if arguments.get("groupBy", "state") not in ("state", "file"):
        raise LoreError(f"notes cannot be grouped by {arguments['groupBy']!r}; use state or file")
    every, invalid = await collect(connection, arguments)
    build = partial(_build_reply, connection, arguments, every, invalid)
    return await asyncio.to_thread(build) if len(every) > _PAGE_NOTES else build()


def _build_reply(
    connection: Connection, arguments: Arguments, every: Sequence[Listed], invalid: Sequence[CommandReply]
) -> CommandReply:
    kinds, words = arguments.get("types", ()), arguments.get("text", "").casefold().split()
    kept = [one for one in every if _has_type(one.record, kinds) and _has_words(one.record, words)]
    reply: CommandReply = {
        "records": [to_json(connection, *one[:2]) | ({"broken": one.broken} if one.broken else {}) for one in kept],
        "invalid": [one for one in invalid if not kinds and all(word in one["file"].casefold() for word in words)],
        "attention": sum(bool(one.reason) for one in every) + len(invalid),
        "total": len(every),
    }
    if "groupBy" in arguments:
        reply["groups"] = _group(connection, kept, reply["invalid"], by_file=arguments["groupBy"] == "file")
    return reply


async def collect(connection: Connection, arguments: Arguments) -> tuple[list[Listed], list[CommandReply]]:
    """Returns the notes at the cursor or the path, and the invalid files of their repos."""
    found, invalid = [], []
    for repo, path in select_paths(connection, arguments):
        connection.record_listing(repo)
        if has_cursor(arguments):
            records = [one.detail.record for one in (await list_notes_here(connection, arguments))[1]]
        elif path == repo.top:
            records = await list_in_pages(repo, lambda record: record)
        else:
            records = await repo.run_indexed(partial(reads.list_records, path=path))
        broken = await connection.list_new_violations(repo)
        found += [Listed(repo, one, broken.get(one.file, ())) for one in records]
        invalid += [to_json(connection, repo, one) for one in await repo.run_indexed(reads.list_invalid_files)]
        connection.record_listing(repo)  # An edit may have come meanwhile.
    return found, invalid


async def list_in_pages(repo: OpenRepo, convert: Callable[[Record], T]) -> list[T]:
    """Lists every note in the order of `reads.list_records`. Between pages the repo's thread answers the editor.

    Pages go by id, so a note that is moved or shared meanwhile comes once.
    """
    ids, found = await repo.run_indexed(reads.list_ids), []
    for start in range(0, len(ids), _PAGE_NOTES):
        page = await repo.run_indexed(partial(reads.list_with_sort_keys, ids=ids[start : start + _PAGE_NOTES]))
        found += [(rank, convert(record)) for rank, record in page]
    return [one for _, one in sorted(found, key=itemgetter(0))]


def select_paths(connection: Connection, arguments: Arguments) -> list[tuple[OpenRepo, Path]]:
    """Returns the file or folder that `uri` names, else the top of every repo."""
    if "uri" not in arguments:
        return [(repo, repo.top) for repo in connection.repos.active()]
    file = require_file(arguments["uri"])
    repo = connection.repos.repo_for(file)
    return [(repo, file)] if repo.is_active else []


def _has_type(record: Record, kinds: Sequence[str]) -> bool:
    return not kinds or noun(record) in kinds or bool(record.claim and "claim" in kinds)


def _has_words(record: Record, words: Sequence[str]) -> bool:
    if not words:
        return True
    places = (f"{format_place(one)} {one.symbol or ''}" for one in record.places)
    return all(map("\n".join([record.id, record.title, record.body, *places]).casefold().__contains__, words))


def _group(
    connection: Connection, notes: Sequence[Listed], invalid: Sequence[CommandReply], by_file: bool
) -> list[CommandReply]:
    groups: dict[tuple[str | None, str], CommandReply] = {}

    def group(root: str | None, key: str, uri: str | None) -> CommandReply:
        label = "Repository" if key == "." else key if uri else _STATES[key]
        new: CommandReply = {
            "key": key,
            "label": label,
            "root": root,
            "uri": uri,
            "attention": 0,
            "items": [],
            "invalid": [],
        }
        return groups.setdefault((root, key), new)

    members = [
        (root, key, uri, index, place, note)
        for index, note in enumerate(notes)
        for root, key, uri, place in _find_groups(connection, note, by_file)
    ]
    for root, key, uri, index, place, note in sorted(members, key=lambda one: _rank_item(one[4], one[5], by_file)):
        own = group(root, key, uri)
        own["items"].append({"record": index, "place": place})
        own["attention"] += bool(note.reason)
    for index, file in enumerate(invalid):
        own = group(file["root"], file["file"], file["noteUri"]) if by_file else group(None, "attention", None)
        own["invalid"].append(index)
        own["attention"] += 1
    return sorted(groups.values(), key=_rank_group)


def _find_groups(
    connection: Connection, note: Listed, by_file: bool
) -> Iterator[tuple[str | None, str, str | None, int]]:
    """Yields the root, key and URI of each group that the note is in, and the place that it shows there."""
    record, uri, top = note.record, connection.repos.uris.uri, note.repo.top
    if by_file and record.scope != "user":
        yield from ((uri(top), one.path, uri(top / one.path), index) for index, one in enumerate(record.places))
    elif not by_file and (note.reason or needs_review(record)):
        yield None, "attention" if note.reason else "review", None, record.place
    elif record.scope == "user":
        yield None, "user", None, 0
    else:
        key = "folders" if record.path == "." or record.path.endswith("/") else record.scope
        yield uri(top), "resolved" if record.status == "resolved" else key, None, record.place


def _rank_item(place: int, note: Listed, by_file: bool) -> int:
    if by_file:
        return note.record.places[place].line or 0
    return REASONS.index(note.reason) if note.reason else 0


def _rank_group(group: CommandReply) -> tuple[object, ...]:
    state = 0 if group["uri"] else list(_STATES).index(group["key"])
    return group["key"] == "user" and not group["uri"], group["root"] or "", state, group["key"].split("/")
