"""Explains why a note is `changed`: what differs, and which commit did it."""

import difflib
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from lore_ls.anchor.freshness import is_comment_or_prose
from lore_ls.anchor.model import Placed
from lore_ls.anchor.ranges import find_noted_lines
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.snapshot import Snapshot
from lore_ls.syntax.source import Source
from lore_ls.text.place import Place

# What fits in a hover without scrolling.
_DIFF_LINES = 16
LINE_CHARACTERS = 200
# difflib's time grows with the square of this.
_MAX_COMPARED_LINES = 2000


class Explanation(NamedTuple):
    """The fields of `Detail` that explain a change."""

    diff: tuple[str, ...] = ()
    reason: str | None = None
    commit: str | None = None
    removed_names: tuple[str, ...] = ()


def explain_change(snap: Snapshot, entry: NoteEntry, placed: Placed) -> Explanation:
    """Compares the noted code with what it was when it was last fresh, if that text can be found."""
    if placed.line is None or (source := snap.files.source(placed.path)) is None:
        return Explanation()
    if (old := snap.history.find_baseline(entry)) is None:
        return Explanation()
    buffer = None if placed.end_line else snap.buffers.get(placed.path)
    piece, above = buffer.pieces.at(placed.line) if buffer else (source, 0)
    then, now = Place(line=old.line, end_line=old.end_line), Place(line=placed.line - above, end_line=placed.end_line)
    # Reworded comments and docstrings would crowd out the code, so they are shown only if nothing else differs.
    for keep_comments in (False, True):
        today = _read_noted_lines(piece, now, keep_comments) if placed.placement == "line" else []
        if diff := make_short_diff(_read_noted_lines(old.source, then, keep_comments), today):
            break
    return Explanation(diff)


def make_short_diff(old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    """Returns a unified diff without headers, cut to what fits in a hover."""
    lines = list(difflib.unified_diff(old, new, n=1, lineterm=""))[3:]
    shown = ["…" if line.startswith("@@") else line[:LINE_CHARACTERS] for line in lines]
    if len(shown) > _DIFF_LINES:
        shown[_DIFF_LINES - 1 :] = [f"… {len(shown) - _DIFF_LINES + 1} more lines"]
    return tuple(shown)


def _read_noted_lines(source: Source, place: Place, keep_comments: bool) -> list[str]:
    first, last = find_noted_lines(source, place)
    numbers = range(first, last + 1)[:_MAX_COMPARED_LINES]
    lines = [source.line(number) for number in numbers if keep_comments or not is_comment_or_prose(source, number)]
    return textwrap.dedent("\n".join(lines)).split("\n") if lines else []
