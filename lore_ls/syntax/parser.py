"""Parses within limits on steps, time and tree size. Generated or garbled text can cost minutes and gigabytes."""

import math
import re
import time
from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tree_sitter import Language, Parser, Point, Range, Tree

from lore_ls import deadline

if TYPE_CHECKING:
    # A hook parses shell commands, and has no time to load the table of languages.
    from lore_ls.syntax import languages

# Ordinary code takes a step for every two bytes or so. Counting steps, not seconds, gives every machine one answer.
MAX_STEPS = 1_200_000
_STEPS_PER_REPORT = 100
# This stops a grammar whose single steps are slow. It is processor time, so a busy machine does not reach it sooner.
_MAX_SECONDS = 3
# Fingerprinting a line costs the square of its depth, and a query the square of an error's width.
MAX_TREE_DEPTH = 1_000
_MAX_ERROR_WIDTH = 5_000
_CHUNK_BYTES = 2_048


Spans = Sequence[tuple[int, int]]


def parse_as(
    language: "languages.Language", data: bytes, earlier: tuple[bytes, Tree] | None = None, spans: Spans | None = None
) -> Tree | None:
    """Parses `data` if the language has a grammar that is safe to run on it."""
    if language.grammar is None:
        return None
    # Some grammars' scanners overrun a buffer, and end the process, on hundreds of levels of indentation.
    too_deep = language.description.get("too_deep")
    if too_deep and re.search(f"\n(?:{too_deep})".encode(), b"\n" + data):
        return None
    return parse(language.grammar, data, earlier, spans)


def parse(
    grammar: Language, data: bytes, earlier: tuple[bytes, Tree] | None = None, spans: Spans | None = None
) -> Tree | None:
    """Parses `data` or its `spans`, incrementally if given an `earlier` text and tree. Returns None past a limit."""
    deadline.check()
    parser = Parser(grammar)
    if spans is not None:
        # To the parser, no ranges at all mean the whole text.
        parser.included_ranges = [Range(_to_point(data, a), _to_point(data, b), a, b) for a, b in spans or [(0, 0)]]
    budget = _Budget(data)
    # The parser refuses None for the tree.
    reused: dict[str, Any] = {"old_tree": _apply_edit(*earlier, data)} if earlier else {}
    try:
        # Only a parse that reads through a function can be stopped.
        tree = parser.parse(budget.read, progress_callback=budget.is_spent, **reused)
    except ValueError:
        if budget.is_out_of_time:
            raise deadline.OutOfTime from None
        return None
    if time.thread_time() > budget.deadline:
        return None
    budget.deadline = math.inf  # The tree keeps calling `budget.read` for its nodes' text.
    return tree if _is_within_limits(tree) else None


def _apply_edit(old: bytes, tree: Tree, new: bytes) -> Tree:
    """Returns a copy of the tree with the bytes that differ between `old` and `new` marked as edited."""
    view, shorter = memoryview(old), min(len(old), len(new))
    head = bisect_left(range(shorter), True, key=lambda same: not new.startswith(view[: same + 1]))
    tail = bisect_left(range(shorter - head), True, key=lambda same: not new.endswith(view[-same - 1 :]))
    old_end, new_end = len(old) - tail, len(new) - tail
    tree = tree.copy()
    tree.edit(head, old_end, new_end, _to_point(old, head), _to_point(old, old_end), _to_point(new, new_end))
    return tree


def _to_point(data: bytes, byte: int) -> tuple[int, int]:
    return data.count(b"\n", 0, byte), byte - data.rfind(b"\n", 0, byte) - 1


class _Budget:
    def __init__(self, data: bytes) -> None:
        self._data, self._steps = data, 0
        self.deadline = time.thread_time() + _MAX_SECONDS
        self.is_out_of_time = False
        """Whether a hook's time is up, which says nothing of the text. The parser's callbacks must not raise."""

    def read(self, start: int, _point: Point) -> bytes:
        """Returns the next chunk, or end of input after the deadline: nothing else stops a scanner within one step."""
        is_late = self.deadline < math.inf and time.thread_time() > self.deadline
        return b"" if is_late else self._data[start : start + _CHUNK_BYTES]

    def is_spent(self, _offset: int, _has_error: bool) -> bool:
        self._steps += _STEPS_PER_REPORT
        self.is_out_of_time = deadline.seconds_left() == 0
        return self.is_out_of_time or self._steps > MAX_STEPS or time.thread_time() > self.deadline


def _is_within_limits(tree: Tree) -> bool:
    pending = [(tree.root_node, MAX_TREE_DEPTH)]
    while pending:
        node, depth_left = pending.pop()
        if not depth_left or (node.is_error and node.child_count > _MAX_ERROR_WIDTH):
            return False
        pending += ((child, depth_left - 1) for child in node.children if child.descendant_count >= depth_left)
    return True
