"""Captures a range of lines, and finds it again.

A range's anchor is that of its first line, which older tools read and rewrite, and `range_anchor`, which they keep.
`range_search` decides which code it has become, `range_ends` where that starts and stops, and `range_freshness` whether
it has changed.
"""

from dataclasses import replace

from lore_ls.anchor.freshness import check_freshness, compute_fingerprint, find_noted_range
from lore_ls.anchor.line_profile import find_scope
from lore_ls.anchor.line_table import cut_snippet
from lore_ls.anchor.model import Anchor, Freshness, Origin, Placed
from lore_ls.anchor.range_ends import fit_range, weigh_row
from lore_ls.anchor.range_freshness import UNCONFIRMED, make_stored_fingerprint
from lore_ls.anchor.range_freshness import check_range as check_range
from lore_ls.anchor.range_freshness import fingerprint_range as fingerprint_range
from lore_ls.anchor.range_rows import dump_clues, get_rows, is_rewritten, load_clues, profile_range
from lore_ls.anchor.range_search import follow_clues, follow_old_text, measure_rivals, place_on_lines
from lore_ls.anchor.resolve import Resolver
from lore_ls.syntax.source import Source
from lore_ls.text.place import Place


def capture_range(first_line: Anchor, source: Source, last: int) -> Anchor:
    """Extends the anchor of a range's first line to the range. Neither end is blank."""
    first = first_line.line
    assert first
    profile = profile_range(source, first, last)
    stored = load_clues(dump_clues(profile, first_line))
    assert stored
    return replace(
        first_line,
        end_line=last,
        end_snippet=cut_snippet(source.line(last)),
        range_fingerprint=make_stored_fingerprint(source, first, last, first_line.fingerprint or ""),
        verified_length=last - first + 1,
        range_clues=dump_clues(replace(profile, rivals=measure_rivals(stored, source, first, last)), first_line),
    )


def complete_range(anchor: Anchor, source: Source, line: int | None) -> Anchor:
    """Gives a typed range the fingerprint of the text that it was written on, where it starts at `line`."""
    if not (anchor.end_line and anchor.fingerprint and line) or anchor.range_fingerprint:
        return anchor
    last = _find_typed_end(anchor, source, line)[0]
    is_confirmed = check_freshness(anchor.fingerprint, source, line) == "fresh"
    stored = make_stored_fingerprint(source, line, last, anchor.fingerprint) if is_confirmed else UNCONFIRMED
    return replace(anchor, range_fingerprint=stored, verified_length=last - line + 1)


def place_range(resolver: Resolver, anchor: Anchor, origin: Origin) -> Placed:
    """Finds both ends of a range today. One that has shrunk to a single line still has an `end_line`."""
    home = resolver.files.source(anchor.path)
    if home and anchor.blob and home.has_blob(anchor.blob):
        origin = replace(origin, source=home, line=anchor.line)
    old, first = origin.source, origin.line
    if old and first and old.line(first).strip():
        anchor = complete_range(anchor, old, first)
        placed = _place_from_old_text(resolver, anchor, origin, old, first)
    elif (profile := load_clues(anchor.range_clues)) and any(map(weigh_row, profile.own)):
        placed = follow_clues(resolver, anchor, origin, profile)
    else:
        placed = _place_by_first_line(resolver, anchor, origin)
    if placed.line and placed.end_line and (source := resolver.files.source(placed.path)):
        return _judge(anchor, source, placed)
    is_changed = placed.placement == "symbol" and anchor.range_fingerprint
    return replace(placed, freshness="changed" if is_changed else "unknown")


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


def _judge(anchor: Anchor, source: Source, placed: Placed) -> Placed:
    """Adds the freshness. A formatter can move a bracket to another line, so the range may prove a line longer."""
    first, last = placed.line, placed.end_line
    assert first and last
    state = check_range(anchor.range_fingerprint, source, first, last)
    is_as_verified = (anchor.end_line or 0) - (anchor.line or 0) + 1 == anchor.verified_length
    if state == "changed" and is_as_verified and not (anchor.verified_at or is_rewritten(anchor)):
        for wider in ((first, last + 1), (first - 1, last)):
            if check_range(anchor.range_fingerprint, source, *wider) == "fresh":
                return replace(placed, line=wider[0], end_line=wider[1], freshness="fresh")
    return replace(placed, freshness=state)


def _place_from_old_text(resolver: Resolver, anchor: Anchor, origin: Origin, old: Source, first: int) -> Placed:
    if is_rewritten(anchor):
        last, remark = _find_end_by_clues(anchor, old, first), ""
    else:
        last, remark = _find_typed_end(anchor, old, first)
    home, profile = resolver.files.source(anchor.path), profile_range(old, first, last)
    if home and home.text == old.text:
        placed = place_on_lines(home, first, last, "the file is unchanged", is_certain=True)
    elif any(row.words for row in profile.own):
        placed = follow_old_text(resolver, anchor, origin, profile)
    else:
        return _place_by_first_line(resolver, anchor, origin)
    return replace(placed, how=remark, is_certain=False) if remark and placed.end_line else placed


def _place_by_first_line(resolver: Resolver, anchor: Anchor, origin: Origin) -> Placed:
    """Places a range of which little more is known than its first line and its length."""
    placed = resolver.place(anchor, origin)
    if placed.placement != "line" or not placed.line or not (source := resolver.files.source(placed.path)):
        return placed
    last, remark = _find_typed_end(anchor, source, placed.line)
    return replace(placed, end_line=last, how=remark or placed.how, is_certain=False)


def _find_end_by_clues(anchor: Anchor, source: Source, first: int) -> int:
    """Returns the last line of a range whose `end_line` is stale, in the text that its first line was stored on."""
    if not (profile := load_clues(anchor.range_clues)):
        return first
    rows, like = get_rows(source), profile.find_like_row(anchor) or 0
    pairs = zip(range(like, len(profile.own)), rows.all[rows.index_at_line(first) :], strict=False)
    pinned = next(((index, row.line) for index, row in pairs if weigh_row(profile.own[index])), None)
    return max(first, fit_range(profile, pinned[0], source, pinned[1]).last) if pinned else first


def _find_typed_end(anchor: Anchor, source: Source, first: int) -> tuple[int, str]:
    """Returns the last line by the note's own keys, given the first, and what is wrong with those, if anything."""
    assert anchor.end_line
    count, named = len(source.lines), f"the range {anchor.line or first}-{anchor.end_line}"
    # If the first line is not where the note says, a tool may have updated `line` alone. The shorter reading is safer.
    ends = (anchor.end_line + first - (anchor.line or first), *([] if anchor.range_clues else [anchor.end_line]))
    last, remark = min((end for end in ends if end > first), default=first), ""
    wanted = None if anchor.range_clues else (anchor.end_snippet or "").strip()
    quoted = [line for line in range(first, count + 1) if wanted and wanted in source.line(line)]
    scope = find_scope(source, first)
    if quoted:
        last = min(quoted, key=lambda line: abs(line - ends[0]))
    elif anchor.blob and not anchor.range_clues and scope and scope.line < first <= scope.end < last:
        # Release 0.1.0 gives a typed range an anchor and another `line`, and leaves `end_line` as it was.
        last = first
        remark = f"{named} runs out of {scope.qualified}, as if only `line` had been moved; reattach it to its lines"
    elif last > count:
        last = count
        remark = f"{named} goes past the end of {source.path}, so it stops at line {count}; correct its `end_line`"
    return next((line for line in range(last, first, -1) if source.line(line).strip()), first), remark
