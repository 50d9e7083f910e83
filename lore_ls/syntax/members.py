"""Splits a file into members that can be parsed alone: its functions and other statements, also those in a class.

A member comes with the lines that open and close the classes, namespaces and conditionals around it. It may still parse
differently alone, above all in a file with syntax errors, so what it shows is provisional. Lines count from 0.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from lore_ls.syntax.languages import Language
from lore_ls.syntax.roles import roles_of
from lore_ls.syntax.source import Source

# A longer block is split further. A note on a shorter one can be judged as a whole.
_LONG_BLOCK_LINES = 40
# Nobody should wait for the parse of more than this at each keystroke.
_MAX_LINES = 1500


class Member(NamedTuple):
    start: int
    stop: int
    head: tuple[str, ...] = ()
    tail: tuple[str, ...] = ()
    is_heading: bool = False
    """Whether it is the lines that open a long block. Alone it parses as if the block were empty."""

    def enclose(self, lines: Iterable[str]) -> str:
        """Returns the text to parse, given the member's own lines."""
        return "\n".join([*self.head, *lines, *self.tail, ""])


class Members:
    """Keeps nothing of the file's tree."""

    def __init__(self, source: Source) -> None:
        self._path, self._language, self._encoding = source.path, source.language, source.encoding
        self._members: list[Member] = []
        functions = [symbol for symbol in source.outline.symbols if symbol.kind == "function"]
        self.function_names = {symbol.name for symbol in functions}
        self.function_lines = {symbol.line for symbol in functions}
        """The lines of their names, from 1."""
        self.overloads: Counter[str | None] = Counter(symbol.qualified for symbol in functions)
        """How many functions have each qualified name."""
        if source.language and source.tree and not source.embedded and not roles_of(source.language).prose:
            # An editor has a line after the last line break.
            whole = Member(0, len(source.lines) + 1)
            self._members += _Splitter(source, source.language).split(source.tree.root_node, whole)

    def around(self, start: int, stop: int) -> Member | None:
        """Returns the members that hold these lines, as one. A line that closes a long block is in none."""
        first, last = self._at(start), self._at(stop - 1)
        if first is None or last is None or last.stop - first.start > _MAX_LINES:
            return None
        if first.is_heading or last.is_heading:
            return first if first is last else None
        return Member(first.start, last.stop, first.head, last.tail)

    def read(self, text: str, earlier: Source | None = None) -> Source:
        """Returns what `Member.enclose` gave as a source in the file's language."""
        source = Source(self._path, text, earlier, self._encoding)
        source.language = self._language
        return source

    def _at(self, line: int) -> Member | None:
        index = bisect_right(self._members, line, key=lambda member: member.start)
        return self._members[index - 1] if index and line < self._members[index - 1].stop else None


class _Splitter:
    def __init__(self, source: Source, language: Language) -> None:
        self._lines, self._roles = source.lines, roles_of(language)
        self._leading = {*self._roles.decorators, *language.description.get("decorators", ()), "ERROR"}
        self._functions = {symbol.node.id for symbol in source.outline.symbols if symbol.kind == "function"}

    def split(self, block: Node, outer: Member) -> Iterator[Member]:
        """Yields the members of a block that lies in `outer`."""
        groups, stop = self._group(block.children), outer.stop
        is_root = block.parent is None
        if groups and not is_root:
            opener, closer = groups[0][0], groups[-1][-1]
            stop = _find_last_line(closer) + 1
            if not closer.is_named and closer.type != ";":
                stop = groups.pop()[0].start_point.row
            if not opener.is_named or self._lines[opener.start_point.row][: opener.start_point.column].strip():
                groups = groups[1:]
        if not groups:
            yield outer
            return
        starts = [0 if is_root else groups[0][0].start_point.row, *(one[0].start_point.row for one in groups[1:])]
        head = (*outer.head, *self._lines[outer.start : starts[0]])
        tail = (*self._lines[stop : outer.stop], *outer.tail)
        if outer.start < starts[0]:
            yield Member(outer.start, starts[0], outer.head, tail, is_heading=True)
        for group, start, end in zip(groups, starts, [*starts[1:], stop], strict=True):
            member = Member(start, end, head, tail)
            inner = self._find_long_block(group) if end - start > _LONG_BLOCK_LINES else None
            yield from self.split(inner, member) if inner else (member,)

    def _group(self, nodes: list[Node]) -> list[list[Node]]:
        """Groups the nodes that share a line or belong together. Comments above code are a group of their own."""
        groups: list[list[Node]] = []
        last_line, is_open, was_comment = -1, False, False
        for node in nodes:
            kind = node.type
            is_comment = kind in self._roles.comments
            follows = is_open or (is_comment and was_comment) or kind in self._roles.trailers or kind == "ERROR"
            if groups and (follows or node.start_point.row <= last_line):
                groups[-1].append(node)
            else:
                groups.append([node])
            last_line, was_comment = _find_last_line(node), is_comment
            is_open = is_open if is_comment else kind in self._leading
        return groups

    def _find_long_block(self, nodes: list[Node]) -> Node | None:
        """Returns the longest block in the nodes, unless that is in a function, whose locals have one meaning."""
        while nodes:
            node = max(nodes, key=_count_lines)
            if node.id in self._functions or _count_lines(node) <= _LONG_BLOCK_LINES:
                break
            if node.type in self._roles.blocks:
                return node
            nodes = node.children
        return None


def _count_lines(node: Node) -> int:
    return node.end_point.row - node.start_point.row + 1


def _find_last_line(node: Node) -> int:
    return node.end_point.row - (node.end_point.column == 0)
