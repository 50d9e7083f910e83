"""Finds a file's comments, and tells prose files from code."""

import re
from functools import cache
from weakref import WeakKeyDictionary

from tree_sitter import Query, QueryCursor

from lore_ls.syntax.languages import Language
from lore_ls.syntax.roles import is_prose_language, roles_of
from lore_ls.syntax.source import Source
from lore_ls.text.paths import basename

_PROSE_SUFFIXES = frozenset({"txt", "text", "rst", "adoc", "asciidoc", "org", "textile", "rdoc", "pod", "wiki"})
_PROSE_NAMES = frozenset(
    {"readme", "license", "licence", "copying", "notice", "authors", "changelog", "changes", "news", "todo"}
)
# Lists of versions and build rules, in which punctuation matters.
_NOT_PROSE = re.compile(r"cmakelists\.txt|.*(requirements|constraints).*\.txt|robots\.txt")
# In an unknown language, `#include` and `--flag` are more likely code.
_COMMON_LINE_COMMENT = r"//|;|#(?![\w\[])|--(?!\w)"

_spans_cache: WeakKeyDictionary[Source, list[tuple[int, int]]] = WeakKeyDictionary()
_lines_cache: WeakKeyDictionary[Source, dict[int, str]] = WeakKeyDictionary()


def is_prose(source: Source) -> bool:
    if source.language:
        return is_prose_language(source.language)
    name = basename(source.path).lower()
    _, dot, suffix = name.rpartition(".")
    return suffix in _PROSE_SUFFIXES and not _NOT_PROSE.fullmatch(name) if dot else name in _PROSE_NAMES


def comment_spans(source: Source) -> list[tuple[int, int]]:
    """Returns the comments' byte ranges in order, less final newlines. Without a tree, only those that start a line."""
    if source not in _spans_cache:
        _spans_cache[source] = [] if is_prose(source) else _find_comments(source)
    return _spans_cache[source]


def comment_on(source: Source, line: int) -> str:
    """Returns the part of the line that is comment."""
    if source not in _lines_cache:
        table: dict[int, str] = {}
        first, position = 1, 0
        for start, end in comment_spans(source):
            first += source.data.count(b"\n", position, start)
            position = start
            for number, text in enumerate(source.data[start:end].decode(errors="replace").split("\n"), first):
                table[number] = f"{table[number]} {text}" if number in table else text
        if source.embedded:
            # A notebook's quotes around a comment, and its outputs, are no more code than the comment is.
            for number, row in enumerate(source.data.decode().split("\n"), 1):
                if row.split() == table.get(number, "").split():
                    table[number] = source.line(number)
        _lines_cache[source] = table
    return _lines_cache[source].get(line, "")


def _find_comments(source: Source) -> list[tuple[int, int]]:
    if source.language is None or source.tree is None:
        return _find_by_markers(None if source.embedded else source.language, source.data)
    if (query := comment_query(source.language)) is None:
        return []
    nodes = QueryCursor(query).captures(source.tree.root_node).get("comment", [])
    spans: list[tuple[int, int]] = []
    for start, end in sorted((node.byte_range for node in nodes), key=lambda span: (span[0], -span[1])):
        if not spans or start >= spans[-1][1]:
            spans.append((start, end - source.data.endswith(b"\n", start, end)))
    if source.embedded:
        edges = [0, *(edge for span in source.embedded.spans for edge in span), len(source.data)]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            spans += [(start + left, start + right) for left, right in _find_by_markers(None, source.data[start:end])]
    return sorted(spans)


@cache
def comment_query(language: Language) -> Query | None:
    patterns = " ".join(f"({name}) @comment" for name in sorted(roles_of(language).comments))
    return Query(language.grammar, patterns) if patterns and language.grammar else None


def line_comment_pattern(language: Language | None) -> str:
    """Returns a regular expression for the marker that starts a line comment."""
    if language is None:
        return _COMMON_LINE_COMMENT
    return "|".join(map(re.escape, language.line_comment)) or "(?!)"


def _find_by_markers(language: Language | None, data: bytes) -> list[tuple[int, int]]:
    block = language.block_comment if language else ("/*", "*/")
    # Block comments are not sought past the last closing mark: each opening mark there would scan to the end of file.
    last = data.rfind(block[1].encode()) if block else -1
    split = 0 if last < 0 else data.find(b"\n", last) + 1 or len(data)
    found = [*_pattern(language, block).finditer(data, 0, split), *_pattern(language, None).finditer(data, split)]
    return [match.span(1) for match in found]


@cache
def _pattern(language: Language | None, block: tuple[str, str] | None) -> re.Pattern[bytes]:
    forms = [f"(?:{line_comment_pattern(language)}).*"]
    if block:
        forms.insert(0, rf"{re.escape(block[0])}(?s:.*?){re.escape(block[1])}")
    return re.compile(rf"^[ \t]*({'|'.join(forms)})".encode(), re.MULTILINE)
