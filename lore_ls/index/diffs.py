"""Short diffs, and the explanation that carries one."""

import difflib
from collections.abc import Sequence
from typing import NamedTuple

# What fits in a hover without scrolling.
DIFF_LINES = 16
LINE_CHARACTERS = 200
# difflib's time grows with the square of this.
MAX_COMPARED_LINES = 2000
GAP = "…"


class Explanation(NamedTuple):
    """The fields of `Detail` that explain a change."""

    diff: tuple[str, ...] = ()
    reason: str | None = None
    commit: str | None = None
    removed_names: tuple[str, ...] = ()


def make_diff(old: Sequence[str], new: Sequence[str]) -> list[str]:
    differing = [index for index, (one, other) in enumerate(zip(old, new, strict=False)) if one != other]
    if len(old) == len(new) <= MAX_COMPARED_LINES and len(differing) == 1:
        # The commonest diff needs no search, however long the code is.
        around = slice(max(differing[0] - 1, 0), differing[0] + 2)
        old, new = old[around], new[around]
    rows = list(difflib.unified_diff(old[:MAX_COMPARED_LINES], new[:MAX_COMPARED_LINES], n=1, lineterm=""))[3:]
    return [GAP if row.startswith("@@") else row for row in rows]


def shorten(diff: Sequence[str]) -> tuple[str, ...]:
    shown = [row[:LINE_CHARACTERS] for row in diff]
    if len(shown) > DIFF_LINES:
        kept = DIFF_LINES - 1 - (shown[DIFF_LINES - 2] == GAP)
        shown[kept:] = [f"… {len(shown) - kept} more lines"]
    return tuple(shown)


def make_short_diff(old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    """Returns a unified diff without headers, cut to what fits in a hover."""
    return shorten(make_diff(old, new))
