"""Explains why a note is `changed`: what differs, and which commit did it."""

from collections.abc import Sequence

from lore_ls.anchor.model import Placed
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.diffs import LINE_CHARACTERS as LINE_CHARACTERS
from lore_ls.index.diffs import Explanation as Explanation
from lore_ls.index.diffs import make_diff, shorten
from lore_ls.index.snapshot import Snapshot


def explain_change(snap: Snapshot, entry: NoteEntry, placed: Placed) -> Explanation:
    from lore_ls.index.change_parts import build_explanation  # slow to import, and a fresh note does not need it

    return build_explanation(snap, entry, placed)


def make_short_diff(old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    """Returns a unified diff without headers, cut to what fits in a hover."""
    return shorten(make_diff(old, new))
