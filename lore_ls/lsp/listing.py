"""Listing a whole project's notes in pages, between which its thread answers the editor."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import TypeVar

from lore_ls.lsp.open_repo import OpenRepo
from lore_ls.workspace import reads
from lore_ls.workspace.records import Record

T = TypeVar("T")

# A request waits for one page at most. Smaller pages spend more of their time on starting.
_PAGE_NOTES = 300


async def every_note(repo: OpenRepo, convert: Callable[[Record], T]) -> list[T]:
    """In the order of `reading.records`. Pages go by id, so a note that is moved or shared meanwhile comes once."""
    ids, found = await repo.run_indexed(reads.note_ids), []
    for start in range(0, len(ids), _PAGE_NOTES):
        page = await repo.run_indexed(partial(reads.ranked_records, ids=ids[start : start + _PAGE_NOTES]))
        found += [(rank, convert(record)) for rank, record in page]
    return [one for _, one in sorted(found, key=itemgetter(0))]
