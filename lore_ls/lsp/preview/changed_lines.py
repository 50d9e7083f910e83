"""Keeps which lines of a text the edits since have changed, and where the others have gone. Lines count from 0."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from lore_ls.lsp.edits import LineEdit, Lines
from lore_ls.lsp.marks import count_unchanged


class Region(NamedTuple):
    """Some lines of the old text, and those that stand for them in the new. Neither side is empty."""

    old: range
    new: range


class ChangedLines:
    def __init__(self, lines: Lines) -> None:
        self._old, self.lines = lines, list(lines)
        self.regions: list[Region] = []
        """In the order of the text. One whose lines are back as they were is dropped."""

    def apply(self, edit: LineEdit) -> None:
        start, stop, gained = edit.line, edit.line + len(edit.old), len(edit.new) - len(edit.old)
        self.lines[start:stop] = edit.new
        regions = self.regions
        first = bisect_right(regions, start, key=lambda region: region.new.stop)
        end = bisect_left(regions, stop, key=lambda region: region.new.start)
        if first < end:
            start, stop = min(start, regions[first].new.start), max(stop, regions[end - 1].new.stop)
        merged = Region(range(start - self._shift(first), stop - self._shift(end)), range(start, stop + gained))
        if gained:
            regions[end:] = (Region(old, range(new.start + gained, new.stop + gained)) for old, new in regions[end:])
        regions[first:end] = self._narrow(merged)

    def read_old(self, lines: range) -> list[str]:
        return _read(self._old, lines)

    def read_new(self, lines: range) -> list[str]:
        return _read(self.lines, lines)

    def is_spacing(self, region: Region) -> bool:
        """Whether only blank lines came or went."""
        old, new = self.read_old(region.old), self.read_new(region.new)
        return [line.rstrip() for line in old if line.strip()] == [line.rstrip() for line in new if line.strip()]

    def within(self, start: int, stop: int) -> list[Region]:
        """Returns the regions that have any of these old lines."""
        first = bisect_right(self.regions, start, key=lambda region: region.old.stop)
        return self.regions[first : bisect_left(self.regions, stop, key=lambda region: region.old.start)]

    def move(self, line: int) -> int:
        """Returns where an old line has gone that is in no region, or is the first of one."""
        return line + self._shift(bisect_right(self.regions, line, key=lambda region: region.old.stop))

    def trace(self, line: int) -> range:
        """Returns the old lines that a new one may come from."""
        index = bisect_right(self.regions, line, key=lambda region: region.new.stop)
        if index < len(self.regions) and line in self.regions[index].new:
            return self.regions[index].old
        return range(line - self._shift(index), line - self._shift(index) + 1)

    def find(self, line: int, start: int = 0, end: int | None = None) -> tuple[int, int] | None:
        """Returns the new line and column of some text, by default a whole line's. None if it was edited."""
        if not (regions := self.within(line, line + 1)):
            return self.move(line), start
        [text], new = self.read_old(range(line, line + 1)), regions[0].new
        end = len(text) if end is None else end
        # With the character beside it, since a name that has grown is another name.
        head, tail = f"{text}\n"[: end + 1], f"\n{text}"[start:]
        for index, other in zip(new, self.read_new(new), strict=True):
            if f"{other}\n".startswith(head):
                return index, start
            if f"\n{other}".endswith(tail) or other.strip() == text.strip():
                return index, max(0, start + len(other.rstrip()) - len(text.rstrip()))
        return None

    def _shift(self, count: int) -> int:
        """Returns how many lines the first `count` regions have gained."""
        return self.regions[count - 1].new.stop - self.regions[count - 1].old.stop if count else 0

    def _narrow(self, region: Region) -> list[Region]:
        """Leaves out the lines at each end that are the same. Editors replace far more text than they change."""
        old, new = self.read_old(region.old), self.read_new(region.new)
        if old == new:
            return []
        head, tail = count_unchanged(old, new)
        spare = min(len(old), len(new)) - 1
        head = min(head, spare)
        tail = min(tail, spare - head)
        return [Region(*(range(side.start + head, side.stop - tail) for side in region))]


def _read(lines: Lines, indexes: range) -> list[str]:
    return [line.rstrip("\r\n") for line in lines[indexes.start : indexes.stop]]
