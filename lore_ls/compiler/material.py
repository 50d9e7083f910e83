"""The input that claims are made from, in one form for sessions and pull requests."""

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
    below: tuple[str, ...] = ()
    """The other lines of a comment on a range, up to the last with text."""


@dataclass(frozen=True)
class Remark:
    """One event or comment."""

    speaker: str
    """The label that the model is given for it."""
    shown: str
    """The text that the model is shown, which may be shortened."""
    text: str = ""
    """The text that may be cited. It is empty for our own words and for a tool's call."""
    citation: Citation | None = None
    """Its citation, with the quote left empty."""
    number: int = 0
    """Its position in time: later remarks have higher numbers."""
    reviewed: ReviewedLine | None = None
    is_declined: bool = False
    """Whether it describes work that is known to have been turned down."""

    @property
    def size(self) -> int:
        return len(self.shown) + len(self.speaker) + _WRAPPING


@dataclass(frozen=True)
class Material:
    about: str
    """A sentence for the model on what the source is and how it ended."""
    remarks: tuple[Remark, ...]
    earlier: tuple[Remark, ...] = ()
    """The remarks just before, as context, so that a bare "no" still has its proposal."""
    edits: tuple[EditedCode, ...] = ()
    summary: str | None = None
    """The summary of all that came before, or None if no summary is wanted."""

    @property
    def size(self) -> int:
        return sum(remark.size for remark in self.remarks)

    def split(self, size: int) -> Iterator["Material"]:
        """Splits the remarks into parts of at most `size` characters. A longer remark is a part of its own."""
        start = filled = 0
        for at, remark in enumerate(self.remarks):
            if filled and filled + remark.size > size:
                yield self._slice(start, at, size)
                start, filled = at, 0
            filled += remark.size
        if filled:
            yield self._slice(start, len(self.remarks), size)

    def shrink(self) -> list["Material"]:
        """Returns two or more smaller parts, or none if it is already as small as is useful."""
        if len(self.remarks) > 1:
            return list(self.split(self.size * 3 // 5))
        [remark] = self.remarks
        middle = len(remark.shown) // 2
        if middle < _SHORTEST_HALF:
            return []
        cut = max(remark.shown.rfind(mark, middle // 2, middle * 3 // 2) for mark in ("\n", ". ")) + 1 or middle
        halves = tuple(replace(remark, shown=half) for half in (remark.shown[:cut], remark.shown[cut:]))
        return list(replace(self, remarks=halves).split(middle))

    def _slice(self, start: int, end: int, size: int) -> "Material":
        before = [*self.earlier, *self.remarks[:start]]
        return replace(self, remarks=self.remarks[start:end], earlier=_take_context(before, size // 8))


def _take_context(remarks: Sequence[Remark], room: int) -> tuple[Remark, ...]:
    kept: list[Remark] = []
    for remark in reversed(remarks):
        if room <= _WRAPPING:
            break
        if remark.citation and remark.citation.actor != "tool":
            kept.append(replace(remark, shown=remark.shown[-room:]))
            room -= remark.size
    return tuple(reversed(kept))


def clip(text: str, limit: int) -> str:
    """Cuts out the middle of a long text. The end stays, since a command's output has its verdict there."""
    return text if len(text) <= limit else f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}"
