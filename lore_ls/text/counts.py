"""A number with its noun, and a list that is cut short, for every layer that words a message."""

from collections.abc import Sequence


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def join_first(names: Sequence[str], limit: int) -> str:
    """Formats a list as `a, b and 3 more`."""
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")
