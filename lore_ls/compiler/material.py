"""What claims are made from, whether it was said in a session or on a pull request."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lore_ls.notes.claim import Citation
from lore_ls.sessions.records import EditedCode

# A model that cannot take this much text cannot be used.
_SHORTEST_HALF = 300
# What a remark's label and quoting add to the prompt.
_WRAPPING = 40


@dataclass(frozen=True)
class ReviewedLine:
    """The line that a review comment was written on."""

    path: str
    line: int | None
    commit: str | None
    text: str
    """The line itself, where the comment's diff shows it."""
    above: str
    """The nearest line with text above it in that diff."""


@dataclass(frozen=True)
class Remark:
    """One event or comment."""

    speaker: str
    """As the model is told."""
    shown: str
    """As much as the model is shown."""
    text: str = ""
    """What may be cited. Empty for our own words and for a tool's call."""
    citation: Citation | None = None
    """All but the quote."""
    number: int = 0
    """Later remarks have higher ones."""
    spot: ReviewedLine | None = None
    is_declined: bool = False
    """It describes work that is known to have been turned down."""

    @property
    def size(self) -> int:
        return len(self.shown) + len(self.speaker) + _WRAPPING


@dataclass(frozen=True)
class Material:
    about: str
    """What it is, and how it ended."""
    remarks: tuple[Remark, ...]
    earlier: tuple[Remark, ...] = ()
    """What came just before, so that a bare "no" still has its proposal."""
    edits: tuple[EditedCode, ...] = ()
    summary: str | None = None
    """Of all that came before. None if no summary is wanted."""

    @property
    def size(self) -> int:
        return sum(remark.size for remark in self.remarks)

    def parts(self, size: int) -> Iterator["Material"]:
        """All the remarks, in runs of at most `size` characters. A longer remark is a part of its own."""
        start = filled = 0
        for at, remark in enumerate(self.remarks):
            if filled and filled + remark.size > size:
                yield self._part(start, at, size)
                start, filled = at, 0
            filled += remark.size
        if filled:
            yield self._part(start, len(self.remarks), size)

    def smaller(self) -> list["Material"]:
        """In two or more parts, or in none if it is as small as is useful."""
        if len(self.remarks) > 1:
            return list(self.parts(self.size * 3 // 5))
        [remark] = self.remarks
        middle = len(remark.shown) // 2
        if middle < _SHORTEST_HALF:
            return []
        cut = max(remark.shown.rfind(mark, middle // 2, middle * 3 // 2) for mark in ("\n", ". ")) + 1 or middle
        halves = tuple(replace(remark, shown=half) for half in (remark.shown[:cut], remark.shown[cut:]))
        return list(replace(self, remarks=halves).parts(middle))

    def _part(self, start: int, end: int, size: int) -> "Material":
        before = [*self.earlier, *self.remarks[:start]]
        return replace(self, remarks=self.remarks[start:end], earlier=_last_words(before, size // 8))


def _last_words(remarks: Sequence[Remark], room: int) -> tuple[Remark, ...]:
    kept: list[Remark] = []
    for remark in reversed(remarks):
        if room <= _WRAPPING:
            break
        if remark.citation and remark.citation.actor != "tool":
            kept.append(replace(remark, shown=remark.shown[-room:]))
            room -= remark.size
    return tuple(reversed(kept))


def clipped(text: str, limit: int) -> str:
    """Its start and its end, where a command's output has its verdict."""
    return text if len(text) <= limit else f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}"
