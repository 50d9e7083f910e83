"""Captures a range of lines, follows it, and tells whether its code has changed."""

from dataclasses import replace

from lore_ls.anchor.freshness import check_freshness, compute_fingerprint, find_noted_range
from lore_ls.anchor.line_table import cut_snippet
from lore_ls.anchor.model import Anchor, Freshness, Origin, Placed
from lore_ls.anchor.range_freshness import check_range as check_range
from lore_ls.anchor.range_freshness import fingerprint_range as fingerprint_range
from lore_ls.anchor.range_freshness import make_stored_fingerprint
from lore_ls.anchor.resolve import Resolver
from lore_ls.syntax.source import Source
from lore_ls.text.place import Place


def capture_range(first_line: Anchor, source: Source, last: int) -> Anchor:
    """Extends the anchor of a range's first line to the range. Neither end is blank."""
    assert first_line.line
    return replace(
        first_line,
        end_line=last,
        end_snippet=cut_snippet(source.line(last)),
        range_fingerprint=make_stored_fingerprint(source, first_line.line, last, first_line.fingerprint or ""),
        verified_length=last - first_line.line + 1,
    )


def place_range(resolver: Resolver, anchor: Anchor, origin: Origin) -> Placed:
    """Finds both ends of a range today."""
    placed = resolver.place(anchor, origin)
    if placed.placement != "line" or not placed.line or not (source := resolver.files.source(placed.path)):
        return placed
    length = anchor.verified_length or max(1, (anchor.end_line or 0) - (anchor.line or placed.line) + 1)
    expected = min(placed.line + length - 1, len(source.lines))
    ends = [n for n in range(placed.line, len(source.lines) + 1) if cut_snippet(source.line(n)) == anchor.end_snippet]
    last = min(ends, key=lambda number: abs(number - expected), default=expected)
    return replace(placed, end_line=last, freshness=check_range(anchor.range_fingerprint, source, placed.line, last))


def check_place(stored: str | None, source: Source, place: Place) -> Freshness:
    """Compares a fingerprint from `fingerprint_place` with the noted code of a line or a range."""
    assert place.line
    return (
        check_range(stored, source, place.line, place.end_line)
        if place.end_line
        else check_freshness(stored, source, place.line)
    )


def find_noted_lines(source: Source, place: Place) -> tuple[int, int]:
    """Returns the first and last line of the noted code of a line or a range."""
    assert place.line
    return (place.line, place.end_line) if place.end_line else find_noted_range(source, place.line)


def fingerprint_place(source: Source, place: Place) -> str:
    """Returns the fingerprint of the noted code of a line or a range."""
    assert place.line
    return (
        fingerprint_range(source, place.line, place.end_line)
        if place.end_line
        else compute_fingerprint(source, place.line)
    )
