"""Tells a harmless change of the noted code from a real one."""

from collections.abc import Callable

from lore_ls.anchor.model import Anchor, Baseline, Files
from lore_ls.text.place import Place


def capture_meaning(files: Files, place: Place) -> str:
    """Returns what the anchor stores as `meaning` for a line or range of today's files."""
    return ""


def is_harmless(
    anchor: Anchor, find_baseline: Callable[[], Baseline | None], files: Files, place: Place, text: str
) -> bool:
    """Whether noted code whose fingerprint has changed still does the same, and the note's `text` still fits it."""
    return False
