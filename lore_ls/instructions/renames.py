"""Decides which of the things that a commit added is the removed one under a new name."""

from collections.abc import Mapping
from typing import TypeVar

_Candidate = TypeVar("_Candidate")


def pick_clear_match(scores: Mapping[_Candidate, float], least: int, lead: int) -> _Candidate | None:
    """Returns the best if it scores `least` of 100, and is `lead` ahead of all others or the only perfect one."""
    best, second, *_ = [*sorted(scores.values(), reverse=True), 0.0, 0.0]
    is_clear = best - second >= lead or second < best == 100
    return max(scores, key=scores.__getitem__) if best >= least and is_clear else None
