"""The stages of a scan, for showing its progress."""

from collections.abc import Callable

OnStage = Callable[[str, int, int], object]
"""A progress callback, which gets the stage, and how many of its steps are done and how many there are."""

STAGES = {
    "history": "reading reverts",
    "comments": "reading comments",
    "documents": "reading documents",
    "references": "checking references",
    "storing": "storing claims",
}
"""In order, each with the words for it."""


def to_percent(stage: str, done: int, total: int) -> int:
    return int(100 * (list(STAGES).index(stage) + done / max(total, 1)) / len(STAGES))
