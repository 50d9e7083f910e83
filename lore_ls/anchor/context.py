"""Notices the changes that alter what noted code does although its own tokens stay the same."""

from lore_ls.anchor.model import Anchor, Files
from lore_ls.text.place import Place


def capture_context(files: Files, place: Place) -> str:
    """Returns what the anchor stores as `context` for a line or range of today's files."""
    return ""


def has_context_changed(anchor: Anchor, files: Files, place: Place) -> bool:
    """Whether the context differs from what the anchor stores. It does not for an anchor that stores none."""
    return False
