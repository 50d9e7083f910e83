"""Runs a `/regex/` on each line, in bounded time.

The `regex` library backtracks, so it has lookarounds, and it takes a timeout. Each rule has a reserve of time that
every file tops up by its length. However many files are slow, a rule thus costs the reserve and a time linear in them.
"""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import regex

from lore_ls.rules.model import Match, RuleError
from lore_ls.syntax.source import Source

RESERVE_SECONDS = 0.5
# Some fifty times what a usual regex takes, so that a slow machine gives the same answers.
_SECONDS_PER_CHARACTER = 2e-6
_SECONDS_PER_LINE = 5e-5
# The library writes out counted repeats as it compiles, and has no timeout for that: `(a{999}){999}` takes gigabytes.
MAX_SIZE = 10_000
_MAX_DEPTH = 50

# With these, a line that matches alone may not match among its neighbours.
_NEEDS_LONE_LINE = re.compile(r"\(\?(?!:|[aisu]+\))|\\[ABGKXZz]|[*+?}]\+")
_PART = re.compile(
    r"""(?P<nothing>\(\?\#[^)]*\))
    |(?P<flags>\(\?[aimsu]*(?:-[aimsu]+)?\))
    |(?P<open>\((?![?*])|\(\?(?:[aimsu]*(?:-[aimsu]+)?:|>|P?<\w+>|<?=))
    |(?P<negative>\(\?<?!)
    |(?P<close>\))
    |(?P<branch>\|)
    |(?P<repeat>(?:[*+?]|\{(?P<least>\d*)(?:,\d*)?\})(?<!\{\})[?+]?)
    |(?P<other>\(\?P=\w+\)|\[\^?\]?(?:\[:\^?[\w =]+:\]|\\.|[^]\\])*+\]|[.^$]
        |\\(?:[pPN]\{[^}]*\}|[pP]\w|[gL]<\w+>|x\w{2}|u\w{4}|U\w{8}|\d+|[A-Za-z]))
    |(?P<unsupported>\(..?|\{[\d<=+]*[deis](?:[<,:+][^}]*)?\})
    |\\?(?P<letter>.)""",
    re.VERBOSE | re.DOTALL,
)


@dataclass
class _Group:
    """What is known of a group while its parts are read."""

    is_negative: bool = False
    size: int = 0
    last_size: int = 0
    branches: list[list[list[str]]] = field(default_factory=lambda: [[]])
    """For each branch, and each part of it, texts of which a match of that part holds one."""

    def add(self, size: int, needles: list[str]) -> None:
        self.size, self.last_size = self.size + size, size
        self.branches[-1].append(needles)

    def choose_needles(self) -> list[str]:
        """Returns texts of which every match holds one. The empty text says that nothing is known."""
        if self.is_negative:
            return [""]
        best = (max(parts, key=lambda texts: min(map(len, texts)), default=[""]) for parts in self.branches)
        return [text for texts in best for text in texts]


class LineRegex:
    def __init__(self, text: str) -> None:
        self._text, self._reserve = text, RESERVE_SECONDS
        body, _, flags = text[1:].rpartition("/")
        self._ignores_case = "i" in flags or bool(re.search(r"\(\?[amsu]*i", body))
        needles = _inspect(body, text)
        if self._ignores_case:
            needles = [needle.lower() if needle.isascii() else "" for needle in needles]
        self._needles = [""] if "" in needles else needles
        try:
            self._pattern = regex.compile(body, regex.V0 | (regex.IGNORECASE if "i" in flags else 0))
        except (regex.error, ValueError, OverflowError) as error:
            raise RuleError(f"{text} is no regex ({error}); correct it, or drop the slashes to match code") from None
        self._across_lines = None
        if not _NEEDS_LONE_LINE.search(body):
            self._across_lines = regex.compile(body, self._pattern.flags | regex.MULTILINE)

    def find(self, source: Source) -> Iterator[Match]:
        rows = self._list_rows(source.text)
        lines = [(row + 1, source.lines[row]) for row in rows if row < len(source.lines)]
        if not lines:
            return
        earned = sum(len(line) for _, line in lines) * _SECONDS_PER_CHARACTER + len(lines) * _SECONDS_PER_LINE
        deadline = time.thread_time() + self._reserve + earned
        try:
            for number, line in lines:
                # The library reads a negative timeout as none.
                timeout = max(deadline - time.thread_time(), 1e-6)
                spans = (one.span() for one in self._pattern.finditer(line, concurrent=False, timeout=timeout))
                yield from (Match(number, start, number, end) for start, end in _drop_empty(spans))
                if timeout <= 1e-6:
                    raise TimeoutError
        except (TimeoutError, MemoryError):
            problem = f"{self._text} takes too long on {source.path}, line {number}"
            raise RuleError(f"{problem}; simplify it, above all a repeat of a repeat such as (a+)+") from None
        finally:
            self._reserve = min(max(deadline - time.thread_time(), 0), RESERVE_SECONDS)

    def _list_rows(self, text: str) -> list[int]:
        """Returns the rows that may match. A call with a timeout for every line would cost as much as a parse."""
        if self._needles == [""] and (whole := self._across_lines):
            deadline = time.thread_time() + len(text) * _SECONDS_PER_CHARACTER

            def search(position: int) -> int:
                timeout = deadline - time.thread_time()
                if timeout <= 0:
                    raise TimeoutError
                found = whole.search(text, position, concurrent=False, timeout=timeout)
                return found.start() if found else -1

            with suppress(TimeoutError, MemoryError):
                return list(_find_rows(text, search))
        haystack = text.lower() if self._ignores_case else text
        return sorted({row for one in self._needles for row in _find_rows(haystack, partial(haystack.find, one))})


def _find_rows(text: str, search: Callable[[int], int]) -> Iterator[int]:
    row = position = 0
    while (found := search(position)) >= 0:
        row += text.count("\n", position, found)
        yield row
        row, position = row + 1, text.find("\n", found) + 1
        if not position:
            return


def _drop_empty(spans: Iterator[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Keeps an empty match only if its line has no other: `^$` means a line, and `x*` does not mean every column."""
    empty, has_other = None, False
    for span in spans:
        if span[0] < span[1]:
            has_other = True
            yield span
        else:
            empty = empty or span
    if empty and not has_other:
        yield empty


def _inspect(body: str, text: str) -> list[str]:
    """Refuses what cannot be bounded or can never match. Returns texts of which every matching line holds one."""
    groups, run = [_Group()], ""
    for part in _PART.finditer(body):
        kind, group = part.lastgroup, groups[-1]
        if kind == "letter":
            # Each letter stands for the whole run up to it, so that a repeat can take back just the last one.
            run += part["letter"]
            group.add(1, [run])
            continue
        if kind in ("nothing", "flags"):
            continue
        run = ""
        if kind == "unsupported":
            raise RuleError(f"{text} has `{part[0]}`, which rules do not support; remove it, or escape its bracket")
        if kind in ("open", "negative"):
            groups.append(_Group(kind == "negative"))
        elif kind == "close" and len(groups) > 1:
            groups.pop()
            groups[-1].add(group.size + 1, group.choose_needles())
        elif kind == "branch":
            group.branches.append([])
        elif kind == "repeat":
            least = int(part["least"] or 0) if part[0][0] == "{" else part[0][0] == "+"
            group.size += group.last_size * least
            if not least:
                group.branches[-1][-1:] = []
        elif part[0] == r"\n" and len(groups) == 1 and body[part.end() : part.end() + 1] not in ("?", "*"):
            raise RuleError(f"{text} has \\n, but a regex sees one line at a time; use $, or a code rule")
        else:
            group.add(1, [""])
        if groups[-1].size > MAX_SIZE or len(groups) > _MAX_DEPTH:
            limit = f"{MAX_SIZE:,} parts with its repeats written out, and {_MAX_DEPTH} levels"
            raise RuleError(f"{text} is too large (the limit is {limit}); lower its counts")
    return groups[0].choose_needles()
