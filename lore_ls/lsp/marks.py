"""Follows noted lines through an edit by arithmetic. What is not certain is left to the resolver."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Literal, TypeVar

from lore_ls.lsp.edits import LineEdit
from lore_ls.text.lines import count_common_prefix, measure_indent

K = TypeVar("K")
Trust = Literal["tracked", "found", "guessed"]

_TOKEN = re.compile(r"\w+|\S")
_WORD = re.compile(r"\w")


@dataclass(frozen=True)
class LineMark:
    """The first character of a noted line's own text: what is typed before it does not take the note along."""

    line: int
    """From 0."""
    column: int
    trust: Trust
    """A `tracked` line overrules the resolver. A `found` one, after a paste say, is tracked from its first edit on,
    so that undoing the cut brings the note back. A `guessed` one only holds the place while the parse is broken."""

    @property
    def ends(self) -> tuple[int, None]:
        """The line, from 1, and no last line."""
        return self.line + 1, None


def follow(marks: Mapping[K, LineMark], edit: LineEdit) -> dict[K, LineMark]:
    """Returns the marks after the edit, without those whose line is gone."""
    rewrite = Rewrite(edit)
    return {name: moved for name, mark in marks.items() if (moved := _move(mark, edit, rewrite))}


def count_unchanged(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """Counts the lines at each end that certainly stayed. Of equal neighbours, any may be the one that came or went."""
    head, tail = count_common_prefix(old, new), count_common_prefix(reversed(old), reversed(new))
    shorter = min(len(old), len(new))
    return (len(old), 0) if old == new else (min(head, shorter - tail), min(tail, shorter - head))


def _move(mark: LineMark, edit: LineEdit, rewrite: "Rewrite") -> LineMark | None:
    index, gained = mark.line - edit.line, len(edit.new) - len(edit.old)
    if index < 0:
        return mark
    if index >= len(edit.old):
        return LineMark(mark.line + gained, mark.column, mark.trust) if gained else mark
    text_end, is_one_line = len(edit.old[index].rstrip()), len(edit.old) == len(edit.new) == 1
    if is_one_line and mark.trust == "found":
        mark = replace(mark, trust="tracked")
    if index == 0 and text_end <= edit.start:
        return mark
    if index == len(edit.old) - 1 and mark.column >= edit.end:
        return replace(mark, line=mark.line + gained, column=mark.column + len(edit.new[-1]) - len(edit.old[-1]))
    if is_one_line and (mark.column < edit.start or edit.end < text_end):
        column = min(mark.column, edit.start)
        return replace(mark, column=column + measure_indent(edit.new[0][column:]))
    return rewrite.move(mark)


class Rewrite:
    """What an edit did to whole lines. Editors and formatters replace far more text than they change."""

    def __init__(self, edit: LineEdit) -> None:
        self._edit = edit

    def move(self, mark: LineMark) -> LineMark | None:
        edit, (head, tail) = self._edit, self._unchanged
        index = mark.line - edit.line
        if index < head:
            return mark
        if index >= len(edit.old) - tail:
            return replace(mark, line=mark.line + len(edit.new) - len(edit.old))
        if self.is_respacing:
            return self._move_respaced(mark)
        if len(edit.old) == len(edit.new) == head + tail + 1:
            old, new = edit.old[index], edit.new[index]
            return LineMark(
                mark.line, measure_indent(new), mark.trust if _keeps_a_word(old[mark.column :], new) else "guessed"
            )
        is_split = len(edit.old) == 1 and mark.column < edit.start and not edit.old[0][edit.start : edit.end].strip()
        return mark if is_split else None

    @property
    def is_respacing(self) -> bool:
        return bool(self._offsets)

    @cached_property
    def _unchanged(self) -> tuple[int, int]:
        return count_unchanged(self._edit.old, self._edit.new)

    @cached_property
    def _offsets(self) -> list[list[int]]:
        """The count of non-space characters before each old and each new line. Empty unless only spacing changed."""
        sides = [["".join(line.split()) for line in lines] for lines in (self._edit.old, self._edit.new)]
        if "".join(sides[0]) != "".join(sides[1]):
            return []
        return [[0, *accumulate(map(len, side))] for side in sides]

    def _move_respaced(self, mark: LineMark) -> LineMark | None:
        edit, (before, after) = self._edit, self._offsets
        old = mark.line - edit.line
        count = before[old] + len("".join(edit.old[old][: mark.column].split()))
        new = bisect_right(after, count) - 1
        if new >= len(edit.new):
            return None
        columns = [column for column, character in enumerate(edit.new[new]) if not character.isspace()]
        return replace(mark, line=edit.line + new, column=columns[count - after[new]])


def _keeps_a_word(old: str, new: str) -> bool:
    """Whether a line that was replaced as a whole starts or ends as it did, in more than punctuation."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    head, tail = count_common_prefix(before, after), count_common_prefix(reversed(before), reversed(after))
    kept = before[:head] + before[len(before) - tail :]
    return any(map(_WORD.match, kept))
