"""Keeps each doubtful note's trail in the cache, so that neither a keystroke nor a hook follows its commits again."""

from collections.abc import Callable, Iterable
from typing import Any

from lore_ls import deadline
from lore_ls.anchor.model import Anchor
from lore_ls.anchor.trail import Trail
from lore_ls.disk.files import CommitFiles
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.database import detect_damage
from lore_ls.index.snapshot import Snapshot


def load_trail(
    snap: Snapshot, entry: NoteEntry, follow: Callable[[], Trail[CommitFiles] | None]
) -> Trail[CommitFiles] | None:
    """Returns the stored trail if it holds for git's history today. Else it stores what `follow` finds, if anything."""
    if stored := snap.history.stored.load("trail", *_name_place(entry)):
        return _parse_trail(snap, stored)
    if trail := follow():
        snap.history.stored.store(_format_trail(trail), "trail", *_name_place(entry))
    return trail


def follow_in_steps(
    snap: Snapshot,
    entry: NoteEntry,
    start: Trail[CommitFiles],
    extend: Callable[[Trail[CommitFiles]], Iterable[Trail[CommitFiles]]],
) -> Trail[CommitFiles]:
    """Returns the last trail that `extend` yields. A hook stores each hop, and goes on from the last one stored."""
    if not deadline.is_set():
        return [*extend(start)][-1]
    question = ("trail so far", *_name_place(entry))
    trail = ((stored := snap.history.stored.load(*question)) and _parse_trail(snap, stored)) or start
    for longer in extend(trail):
        if longer.hops > trail.hops:
            snap.history.stored.store(_format_trail(longer), *question)
        trail = longer
    return trail


def _name_place(entry: NoteEntry) -> tuple[str, str, int]:
    return str(entry.file), entry.content_hash, entry.index


def _format_trail(trail: Trail[CommitFiles]) -> list[object]:
    return [vars(trail.anchor), trail.past.commit, trail.hops, trail.is_certain, trail.paths]


def _parse_trail(snap: Snapshot, stored: Any) -> Trail[CommitFiles] | None:
    with detect_damage():
        fields, commit, hops, is_certain, paths = stored
        fields |= {name: tuple(one) for name, one in fields.items() if isinstance(one, list)}
        anchor = Anchor(**fields)
    past = snap.history.files_at(commit)
    return Trail(anchor, past, hops, is_certain, tuple(paths)) if past else None
