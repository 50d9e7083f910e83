"""Hashes the constants that noted code reads, and finds those whose value has changed.

A constant is stored as a hash of its name and one of its value. It is compared only while it can be found, so one that
has moved out of reach, or whose declaration is half-typed, raises no alarm.
"""

import base64
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from lore_ls.anchor.hashes import hash_parts
from lore_ls.anchor.model import Files
from lore_ls.syntax.constants import Constant, ConstantFinder, list_constants
from lore_ls.syntax.reads import Read, Span, find_reads
from lore_ls.syntax.source import Source

NAME_DIGITS = 2
VALUE_DIGITS = 4
# More would make an anchor too long to review. Those that the code reads itself come before those that they read.
MAX_CONSTANTS = 40
# Each note of a file asks about the names of all its constants.
_CACHED_NAMES = 5000


class Hashed(NamedTuple):
    name: str
    value: str
    constant: Constant
    is_plain: bool
    """Whether it is worth watching, which an object such as a logger or a bag of functions is not."""

    @property
    def entry(self) -> str:
        return self.name + self.value


class Reader:
    """The names that one piece of noted code reads."""

    def __init__(self, files: Files, source: Source, spans: Sequence[Span], own_name: str | None) -> None:
        self._files, self._source, self._spans = files, source, spans
        self._reads = find_reads(source, spans)
        # A table of handlers keeps its value when one that the noted code calls or declares is renamed.
        self._renamable = {own_name, *(read.names[-1] for read in self._reads if read.is_called)}

    def capture(self) -> tuple[list[Hashed], set[str]]:
        """Returns the constants to watch, and the names of the files that took a search to find."""
        finder = ConstantFinder(self._files.paths, self._files.source)
        return [one for one in self._hash_constants(finder, bool) if one.is_plain][:MAX_CONSTANTS], finder.homes

    def find_changed(self, entries: Collection[str], homes: Collection[str]) -> list[Hashed]:
        """Returns today's constants whose value is not the stored one."""
        names = {entry[:NAME_DIGITS] for entry in entries}

        def is_wanted(name: str) -> bool:
            return hash_name(name) in names

        # Most often the file itself declares them all, and has no other constant of such a name.
        own = (one for one in list_constants(self._source, is_wanted) if not self._is_own(one))
        if {self._hash(one, one.name).entry for one in own} == set(entries):
            return []
        today = list(self._hash_constants(ConstantFinder(self._files.paths, self._files.source, homes), is_wanted))
        if names - {one.name for one in today}:
            # One has moved or was renamed, so look at every name, and in all the files of a package.
            today = list(self._hash_constants(ConstantFinder(self._files.paths, self._files.source), bool))
        missing = set(entries) - {one.entry for one in today}
        changed = [one for one in today if one.entry not in entries and one.name in {e[:NAME_DIGITS] for e in missing}]
        # A constant that was renamed is known by its value. If none has that, the new one has another.
        spelled = {hash_name(name) for read in self._reads for name in read.names}
        spelled |= {one.name for one in today}
        lost = {entry[NAME_DIGITS:] for entry in missing if entry[:NAME_DIGITS] not in spelled}
        if lost - {one.value for one in today} and len(entries) < MAX_CONSTANTS:
            changed += [one for one in today if one.is_plain and one.name not in names][:1]
        return changed

    def _hash_constants(self, finder: ConstantFinder, is_wanted: Callable[[str], bool]) -> Iterator[Hashed]:
        pending: deque[tuple[Source, Read]] = deque((self._source, read) for read in self._reads)
        seen: set[tuple[str, int, str]] = set()
        while pending and len(seen) < 4 * MAX_CONSTANTS:
            source, read = pending.popleft()
            constant = finder.find(source, read, is_wanted)
            if constant is None or self._is_own(constant):
                continue
            # An import may give it another name.
            name = constant.name if constant.name in read.names else read.names[0]
            if (key := (constant.source.path, constant.at, name)) in seen:
                continue
            seen.add(key)
            if any(_is_half_typed(constant.source, value.first, value.last) for value in constant.values):
                continue
            yield (hashed := self._hash(constant, name, read.is_called))
            if hashed.is_plain:
                spans = [node.byte_range for value in constant.values for node in value.nodes]
                pending += ((constant.source, one) for one in find_reads(constant.source, spans))

    def _hash(self, constant: Constant, name: str, is_called: bool = False) -> Hashed:
        tokens = constant.tokenize()
        value = hash_in_base32(("" if token in self._renamable else token for token in tokens), VALUE_DIGITS)
        return Hashed(hash_name(name), value, constant, _is_plain(constant, tokens, is_called))

    def _is_own(self, constant: Constant) -> bool:
        """Whether the noted code declares it, so that its fingerprint covers the value."""
        if constant.source is not self._source or not any(start <= constant.at < end for start, end in self._spans):
            return False
        first_line = self._source.data.count(b"\n", 0, self._spans[0][0]) + 1
        # The value of an enum's member also depends on the members above it.
        return not constant.is_counted or first_line < constant.values[0].first


@lru_cache(_CACHED_NAMES)
def hash_name(name: str) -> str:
    return hash_in_base32([name], NAME_DIGITS)


def hash_in_base32(parts: Iterable[str], digits: int) -> str:
    return base64.b32encode(bytes.fromhex(hash_parts(parts, 10))).decode().lower()[:digits]


def _is_plain(constant: Constant, tokens: Sequence[str], is_called: bool) -> bool:
    spans = [range(*node.byte_range) for value in constant.values for node in value.nodes]
    functions = (symbol.name_byte for symbol in constant.source.outline.symbols if symbol.kind == "function")
    if any(at in span for at in functions for span in spans):
        return False
    has_literal = any(token[:1].isdigit() or token.endswith('"') for token in tokens)
    is_object = "(" in tokens or (is_called and "{" in tokens)
    return constant.name.isupper() or has_literal or not is_object


def _is_half_typed(source: Source, first: int, last: int) -> bool:
    """Whether a syntax error starts or ends on these lines. A larger one around them may hold good declarations."""
    assert source.tree
    pending = [source.tree.root_node]
    while pending:
        node = pending.pop()
        start, end = node.start_point.row + 1, node.end_point.row + 1
        if node.has_error and start <= last and end >= first:
            if (node.is_error or node.is_missing) and (start >= first or end <= last):
                return True
            pending += node.children
    return False
