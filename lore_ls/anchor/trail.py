"""Follows a note through the commits since it was anchored, for when one jump to today is doubtful.

A *hop* places the note in a commit, and takes that as its new origin. There are hops only on each side of a commit
that disturbs the noted code, and the trail ends where one fails. The caller makes the last jump, to today's files,
from an origin that is now as close to them as history allows.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Generic, NamedTuple, Protocol, TypeVar

from lore_ls.anchor.line_profile import find_scope
from lore_ls.anchor.line_table import cut_snippet
from lore_ls.anchor.model import Anchor, Files, Origin, PastFiles, Placed
from lore_ls.text.paths import RepoPath

# A hop parses a version of the file, and perhaps a few other files.
MAX_HOPS = 20
# A commit that leaves this many lines on each side of the noted ones as they were needs no hop.
_MARGIN = 3
# A symbol that has kept less than this share of its lines may be a namesake. Higher follows more notes through git.
_LEAST_KEPT_LINES = 2 / 3

Past = TypeVar("Past", bound=PastFiles)


class Commits(Protocol[Past]):
    """One line of descent, from the note's commit to the latest."""

    def list_changes(self, path: RepoPath, since: Past) -> Sequence[tuple[Past, Past]]:
        """Returns the files before and after each later commit that changes the path, oldest first."""

    def compare(self, past: Past, later: Past) -> PastFiles:
        """Returns `past` as it is seen from `later`, not from today."""


class Trail(NamedTuple, Generic[Past]):
    anchor: Anchor
    """The note's anchor, moved to where it was in `past`. It keeps what freshness is judged by."""
    past: Past
    hops: int = 0
    is_certain: bool = True
    paths: tuple[RepoPath, ...] = ()
    """The paths that the note has left."""

    def make_origin(self, first: Origin) -> Origin:
        if not self.hops:
            return replace(first, past=self.past)
        return Origin(self.past.source(self.anchor.path), self.anchor.line, self.past)


PlaceAmong = Callable[[Files, Anchor, Origin], Placed]


def extend_trail(
    trail: Trail[Past], origin: Origin, commits: Commits[Past], place: PlaceAmong
) -> Iterator[Trail[Past]]:
    """Yields the trail after each further hop. The last one is the latest place that the note can be followed to."""
    while trail.hops < MAX_HOPS:
        changes = commits.list_changes(trail.anchor.path, trail.past)
        passage = _read_passage(trail.anchor, trail.make_origin(origin))
        quiet = next((n for n, (_, after) in enumerate(changes) if _is_disturbed(trail.anchor, passage, after)), None)
        if not changes:
            break
        if quiet == 0:
            trail, target = trail._replace(past=changes[0][0]), changes[0][1]
        else:
            target = changes[-1][1] if quiet is None else changes[quiet][0]
        seen = replace(trail.make_origin(origin), past=commits.compare(trail.past, target))
        placed = place(target, trail.anchor, seen)
        if placed.placement not in ("line", "path"):
            break
        left = (trail.anchor.path,) if placed.path != trail.anchor.path else ()
        moved = _move_anchor(trail.anchor, placed, target)
        trail = Trail(moved, target, trail.hops + 1, trail.is_certain and placed.is_certain, trail.paths + left)
        yield trail
    yield trail


def may_be_namesake(anchor: Anchor, origin: Origin, files: Files, placed: Placed) -> bool:
    """Whether the note is in its own file, in a symbol that has lost many of its lines.

    The code may have moved to another file, and an override or a wrapper may have taken its name since. One jump takes
    that for an edit.
    """
    old, new = origin.source, files.source(placed.path) if placed.path == anchor.path and placed.line else None
    if not (old and origin.line and new and placed.line):
        return False
    was, now = find_scope(old, origin.line), find_scope(new, placed.line)
    if was is None or now is None:
        return False
    lines = set(filter(None, map(str.strip, old.lines[was.start - 1 : was.end])))
    return len(lines.intersection(map(str.strip, new.lines[now.start - 1 : now.end]))) < _LEAST_KEPT_LINES * len(lines)


def choose_placement(direct: Placed, followed: Placed, trail: Trail[Past], home: RepoPath) -> Placed:
    """Returns the answer, given that of one jump from the note's anchor and that of one from the trail's end."""
    is_certain = followed.is_certain and trail.is_certain
    if direct.is_certain and not (is_certain and followed.placement == "line" and followed.path != direct.path):
        return direct
    if (direct.bare(), direct.placement) == (followed.bare(), followed.placement) and not is_certain:
        return replace(direct, candidates=followed.candidates)
    if followed.placement == "lost":
        return replace(followed, path=home)
    how = followed.how
    if followed.placement != "symbol" and trail.hops:
        how = f"followed from {home}" if followed.path != home else "followed"
        how += " through the commits since it was anchored"
    return replace(followed, how=how, is_certain=is_certain)


def _read_passage(anchor: Anchor, origin: Origin) -> str | None:
    if origin.source is None or origin.line is None:
        return None
    last = origin.line + (anchor.end_line - anchor.line if anchor.end_line and anchor.line else 0)
    return "\n".join(origin.source.lines[max(0, origin.line - 1 - _MARGIN) : last + _MARGIN])


def _is_disturbed(anchor: Anchor, passage: str | None, files: Files) -> bool:
    """Whether a commit may have done more than shift the noted code, or edit the noted file or folder."""
    if not anchor.is_on_code:
        return files.kind(anchor.path) is None
    source = files.source(anchor.path)
    return source is None or passage is None or passage not in source.text


def _move_anchor(anchor: Anchor, placed: Placed, files: Files) -> Anchor:
    source = files.source(placed.path) if placed.line else None
    if source is None or placed.line is None:
        return Anchor(placed.path, is_folder=placed.is_folder)
    return replace(
        anchor,
        path=placed.path,
        line=placed.line,
        symbol=placed.symbol,
        snippet=cut_snippet(source.line(placed.line)),
        end_line=placed.end_line,
        end_snippet=cut_snippet(source.line(placed.end_line)) if placed.end_line else None,
        blob=source.blob,
        range_clues="",
    )
