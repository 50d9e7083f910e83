"""Follows a noted range through an edit by arithmetic. What is not certain is left to the resolver.

An edit is first narrowed to the lines that it really changed. Those inside the range become its lines, however many
they now are. Lines put just above or below it stay outside, unless the range once had them: that is an undo.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from lore_ls.lsp.edits import LineEdit, Lines
from lore_ls.lsp.marks import K, LineMark, Rewrite, Trust, count_unchanged, follow
from lore_ls.text.lines import measure_indent


@dataclass(frozen=True)
class RangeMark:
    line: int
    """The first line, from 0."""
    texts: tuple[str, ...]
    """Its lines. One at an end that was just emptied still counts, so that what is typed there joins the range."""
    trust: Trust
    had: Counter[str]
    """The lines that it began with or has lost, without the space around them."""

    @property
    def ends(self) -> tuple[int, int]:
        """The first and last line that have text, from 1."""
        filled = [number for number, text in enumerate(self.texts, self.line + 1) if text.strip()] or [self.line + 1]
        return filled[0], filled[-1]


def mark_range(lines: Lines, first: int, stop: int, trust: Trust, had: Counter[str] | None = None) -> RangeMark:
    texts = _read(lines, first, stop)
    return RangeMark(first, texts, trust, _count(texts) | (had or Counter()))


def follow_marks(
    marks: Mapping[K, LineMark | RangeMark], edit: LineEdit, lines: Lines
) -> dict[K, LineMark | RangeMark]:
    """Returns the marks of lines and of ranges after the edit that gave `lines`, without those that it has lost."""
    of_lines = follow({name: mark for name, mark in marks.items() if isinstance(mark, LineMark)}, edit)
    of_ranges = ((name, follow_range(mark, edit, lines)) for name, mark in marks.items() if isinstance(mark, RangeMark))
    return {**of_lines, **{name: mark for name, mark in of_ranges if mark}}


def follow_range(mark: RangeMark, edit: LineEdit, lines: Lines) -> RangeMark | None:
    """Returns the mark after the edit that gave `lines`, or None if its code is gone or its ends are in doubt."""
    change = _narrow(sent := _drop_untouched(edit))
    if not (span := _move(mark, edit, sent, change)):
        return None
    first, stop = span
    changed = range(change.line, change.line + len(change.new))
    while first < stop and first not in changed and mark.texts[0].strip() and not lines[first].strip():
        first += 1
    while first < stop and stop - 1 not in changed and mark.texts[-1].strip() and not lines[stop - 1].strip():
        stop -= 1
    if not any(map(str.strip, texts := _read(lines, first, stop))):
        return None
    had = mark.had | _count(mark.texts) if len(texts) < len(mark.texts) else mark.had
    if missing := had - _count(texts):
        first = _find_restored(lines, range(first - 1, -1, -1), changed, missing, first)
        stop = _find_restored(lines, range(stop, len(lines)), changed, missing, stop - 1) + 1
    is_typed_in = mark.trust == "found" and len(change.old) == len(change.new) == 1 and texts != mark.texts
    return RangeMark(first, _read(lines, first, stop), "tracked" if is_typed_in else mark.trust, had)


def _move(mark: RangeMark, edit: LineEdit, sent: LineEdit, change: LineEdit) -> tuple[int, int] | None:
    """Returns the range's first line and the one after its last, from 0, by where the changed lines lie."""
    first, stop = mark.line, mark.line + len(mark.texts)
    start, end, gained = change.line, change.line + len(change.old), len(change.new) - len(change.old)
    if end <= first:
        return first + gained, stop + gained
    if start >= stop:
        return first, stop
    if first <= sent.line and sent.line + len(sent.old) <= stop:
        # What takes the place of all of its text is other code.
        is_part_left = sent.old == edit.old and bool((edit.old[0][: edit.start] + edit.old[-1][edit.end :]).strip())
        is_inside = is_part_left or first < start or end < stop
    else:
        # More text was sent than changed, so further lines at an end may as well be new code beside the range.
        is_at_one_end = first <= start and end <= stop and (start, end) != (first, stop)
        is_inside = (first < start and end < stop) or (is_at_one_end and gained <= 0)
    if is_inside:
        return first, stop + gained
    if not any(map(str.strip, change.new)):
        return (start + len(change.new), stop + gained) if start <= first else (first, start)
    return _move_respaced(mark, Rewrite(edit))


def _move_respaced(mark: RangeMark, rewrite: Rewrite) -> tuple[int, int] | None:
    """Follows the first and the last character through an edit that changed only spacing."""
    if not rewrite.is_respacing:
        return None
    first, last = (number - 1 for number in mark.ends)
    head, tail = mark.texts[first - mark.line], mark.texts[last - mark.line]
    top = rewrite.move(LineMark(first, measure_indent(head), mark.trust))
    bottom = rewrite.move(LineMark(last, len(tail.rstrip()) - 1, mark.trust))
    return (top.line, bottom.line + 1) if top and bottom else None


def _drop_untouched(edit: LineEdit) -> LineEdit:
    """Leaves out the line after whose text the edit starts, and the one before whose text it ends."""
    line, old, new = edit.line, edit.old, edit.new
    if edit.end <= measure_indent(old[-1]) and old[-1].strip() and old[-1].strip() == new[-1].strip():
        old, new = old[:-1], new[:-1]
    if old and new and edit.start >= len(old[0].rstrip()) and old[0].rstrip() == new[0].rstrip():
        line, old, new = line + 1, old[1:], new[1:]
    return replace(edit, line=line, old=old, new=new)


def _narrow(edit: LineEdit) -> LineEdit:
    head, tail = count_unchanged(edit.old, edit.new)
    old, new = (lines[head : len(lines) - tail] for lines in (edit.old, edit.new))
    return replace(edit, line=edit.line + head, old=old, new=new)


def _find_restored(lines: Lines, outwards: range, changed: range, missing: Counter[str], edge: int) -> int:
    """Returns the range's end once it has taken back those of its missing lines that the edit put beside it."""
    for index in outwards:
        if text := lines[index].strip():
            if index not in changed or not missing[text]:
                break
            missing[text] -= 1
            edge = index
    return edge


def _read(lines: Lines, first: int, stop: int) -> tuple[str, ...]:
    return tuple(line.rstrip("\r\n") for line in lines[first:stop])


def _count(texts: Iterable[str]) -> Counter[str]:
    return Counter(filter(None, map(str.strip, texts)))
