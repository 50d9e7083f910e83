"""Notices the changes that alter what noted code does although its own tokens stay the same.

The anchor's `context` is the letter `c` and then any of these parts, each after a comma. The letter alone says that the
code could run and depended on nothing. A note without it, as 0.1.0 stored them, is not judged by its context.

| Part | Meaning |
|---|---|
| `dead` | The code could not run. |
| `fields=` | A hash of the fields of the noted data type. |
| `reads=` | Six characters for each constant that it reads. See `context_constants`. |
| `in=` | The name of a file that declares one of those, where the import names only a package. |
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from lore_ls.anchor.context_constants import NAME_DIGITS, VALUE_DIGITS, Reader, hash_in_base32, hash_name
from lore_ls.anchor.freshness import (
    find_noted_class,
    find_noted_range,
    has_syntax_error,
    is_comment_or_prose,
    is_of_class,
)
from lore_ls.anchor.model import Anchor, Files
from lore_ls.frozen import replace
from lore_ls.syntax.constants import Constant
from lore_ls.syntax.context import has_context
from lore_ls.syntax.dead_code import DeadCode, find_dead_code
from lore_ls.syntax.fields import find_own_spans, has_broken_fields, tokenize_fields
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.reads import Span
from lore_ls.syntax.source import Source
from lore_ls.text.paths import basename
from lore_ls.text.place import Place

_FIELDS_DIGITS = 8
_ENTRY = f"[a-z2-7]{{{NAME_DIGITS + VALUE_DIGITS}}}"
_FILE_NAME = r"[\w.+-]+"
_STORED = re.compile(
    rf"c(,dead)?(?:,fields=([a-z2-7]{{{_FIELDS_DIGITS}}}))?(?:,reads=((?:{_ENTRY})+))?((?:,in={_FILE_NAME})*)"
)


class Difference(NamedTuple):
    """One way in which the context is not what the anchor stores."""

    kind: Literal["constant", "fields", "dead", "alive"]
    constant: Constant | None = None
    dead: DeadCode | None = None
    is_new: bool = False
    """Whether the constant is read in place of a stored one, and so has no former value."""


# A read that explains a changed note asks three times. A view of the files lasts for one operation.
_differences: WeakKeyDictionary[Files, dict[object, list[Difference]]] = WeakKeyDictionary()


def capture_context(files: Files, place: Place) -> str:
    """Returns what the anchor stores as `context` for a line or range of today's files."""
    if (noted := _find_noted(files, place)) is None:
        return ""
    constants, homes = noted.reader.capture()
    entries = "".join(sorted({one.entry for one in constants}))
    parts = ["c", noted.dead and "dead", noted.fields and f"fields={noted.fields}", entries and f"reads={entries}"]
    used = homes & {basename(one.constant.source.path) for one in constants}
    named = [f"in={name}" for name in sorted(used) if re.fullmatch(_FILE_NAME, name)]
    return ",".join(filter(None, [*parts, *named]))


def has_context_changed(anchor: Anchor, files: Files, place: Place) -> bool:
    """Whether the context differs from what the anchor stores. It does not for an anchor that stores none."""
    return next(_iter_differences(anchor, files, place), None) is not None


def find_differences(anchor: Anchor, files: Files, place: Place) -> Sequence[Difference]:
    known = _differences.setdefault(files, {})
    if (key := (anchor.context, anchor.fingerprint, place.path, place.line, place.end_line)) not in known:
        known[key] = list(_iter_differences(anchor, files, place))
    return known[key]


def _iter_differences(anchor: Anchor, files: Files, place: Place) -> Iterator[Difference]:
    stored = _STORED.fullmatch(anchor.context)
    if stored is None or (noted := _find_noted(files, place)) is None:
        return
    was_dead, fields, entries, homes = stored.groups("")
    # A missing brace or colon moves an exit into the noted code's block, while `#if 0` is seen through any error.
    is_plain = noted.dead and noted.dead.cause == "switched off"
    if bool(was_dead) != bool(noted.dead) and (is_plain or not noted.is_half_typed):
        yield Difference("dead" if noted.dead else "alive", dead=noted.dead)
    owner = noted.type if is_of_class(anchor.fingerprint) else None
    if owner and fields != noted.fields and not has_broken_fields(noted.source, owner):
        yield Difference("fields")
    read = re.findall(_ENTRY, entries)
    for one in noted.reader.find_changed(read, homes.split(",in=")[1:]) if read else ():
        yield Difference("constant", one.constant, is_new=not any(entry.startswith(one.name) for entry in read))


def reads_constants(anchor: Anchor) -> bool:
    return ",reads=" in anchor.context


def may_read(anchor: Anchor, name: str) -> bool:
    """Whether a constant of this name may be among those that the anchor stores."""
    return any(entry.startswith(hash_name(name)) for entry in _list_entries(anchor))


def without_constants(anchor: Anchor) -> Anchor:
    return replace(anchor, context=anchor.context.partition(",reads=")[0]) if reads_constants(anchor) else anchor


def find_stored_constants(anchor: Anchor, files: Files, place: Place) -> list[Constant]:
    """Returns the constants that the noted code reads in these files, and that have their stored value there."""
    noted, entries = _find_noted(files, place), _list_entries(anchor)
    return [one.constant for one in noted.reader.capture()[0] if one.entry in entries] if noted else []


def _list_entries(anchor: Anchor) -> list[str]:
    stored = _STORED.fullmatch(anchor.context)
    return re.findall(_ENTRY, stored[3] or "") if stored else []


class _Noted:
    def __init__(self, files: Files, source: Source, line: int, end_line: int | None) -> None:
        self._files, self.source, self._line, self._end_line = files, source, line, end_line

    @cached_property
    def type(self) -> Symbol | None:
        return None if self._end_line else find_noted_class(self.source, self._line)

    @cached_property
    def dead(self) -> DeadCode | None:
        """What makes the noted line dead, or any of a range. A range's own tokens show an exit inside it."""
        first, last = self._line, self._end_line or self._line
        overlapping = (one for one in find_dead_code(self.source) if one.first <= last and first <= one.last)
        return next((one for one in overlapping if not (self._end_line and first <= one.cause_line <= last)), None)

    @property
    def is_half_typed(self) -> bool:
        return has_syntax_error(self.source, self._line)

    @cached_property
    def fields(self) -> str:
        fields = tokenize_fields(self.source, self.type) if self.type else []
        return hash_in_base32((token for field in fields for token in (*field, "")), _FIELDS_DIGITS) if fields else ""

    @cached_property
    def reader(self) -> Reader:
        source = self.source
        first, last = (self._line, self._end_line) if self._end_line else find_noted_range(source, self._line)
        spans = find_own_spans(source, self.type) if self.type else [_find_span(source, first, last)]
        symbol = source.outline.symbol_at(self._line)
        return Reader(self._files, source, spans, symbol.name if symbol and symbol.kind == "function" else None)


def _find_noted(files: Files, place: Place) -> _Noted | None:
    source = files.source(place.path)
    if source is None or not place.line or place.line > len(source.lines) or not has_context(source):
        return None
    is_words = not place.end_line and (source.is_outside_code(place.line) or is_comment_or_prose(source, place.line))
    return None if is_words else _Noted(files, source, place.line, place.end_line)


def _find_span(source: Source, first: int, last: int) -> Span:
    lines = source.data.split(b"\n", last)[:last]
    end = sum(map(len, lines)) + len(lines) - 1
    return end - len(b"\n".join(lines[first - 1 :]).lstrip()), end
