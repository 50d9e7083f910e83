"""One version of one file, with what is derived from it computed on first use."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from tree_sitter import Tree

from lore_ls.syntax.bindings import Bindings
from lore_ls.syntax.embedded import Embedded, find_embedded
from lore_ls.syntax.languages import Language, language_for
from lore_ls.syntax.outline import Outline, build_outline
from lore_ls.syntax.parser import parse_as
from lore_ls.syntax.surface import Surface
from lore_ls.text.encoding import LATIN_1
from lore_ls.text.lines import blank_out, hash_blob, normalize_newlines, to_column
from lore_ls.text.paths import RepoPath

# Larger files are nearly always generated. They get text anchoring, which costs far less than a parse.
MAX_PARSED_BYTES = 2_000_000


if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        """Python 3.11's has one lock for all instances, so the parse of a large file would hold up a small one's."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute, self.__doc__ = compute, compute.__doc__

        def __get__(self, instance: object, _: type) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self._compute.__name__, self._compute(instance))


class _Parsed(NamedTuple):
    language: Language
    data: bytes
    tree: Tree


class Source:
    """A file's text. Lines count from 1, and line endings are normalised to LF so that tree-sitter's rows match.

    In a file with `embedded` code, `language`, `tree` and all that comes from them are those of that code. The tree
    says nothing of the other lines: see `is_outside_code`.
    """

    def __init__(self, path: RepoPath, text: str, earlier: "Source | None" = None, encoding: str = LATIN_1) -> None:
        """Takes the version before an edit as `earlier`, to parse incrementally. That changes no result."""
        self.path = path
        self.text = normalize_newlines(text.removeprefix("\ufeff"))
        self.encoding = encoding
        """The encoding that the file is saved in, unless that is Unicode."""
        self._last_valid: _Parsed | None = earlier._last_valid if earlier else None
        """The latest version that is known to parse without an error."""

    @cached_property
    def content(self) -> bytes:
        """The text as UTF-8."""
        return self.text.encode(errors="replace")

    @cached_property
    def embedded(self) -> Embedded | None:
        return find_embedded(self.path, self.text)

    @cached_property
    def data(self) -> bytes:
        """The bytes that the tree's offsets count in: `content`, except in a notebook, where only the rows match."""
        return self.embedded.data if self.embedded else self.content

    @cached_property
    def has_quoted_code(self) -> bool:
        """Whether `data` differs from the file, as a notebook's does."""
        return self.data != self.content

    @cached_property
    def blob(self) -> str:
        return hash_blob(self.content)

    def has_blob(self, start: str) -> bool:
        """Whether an anchor that stores this start of a blob id was captured on this text."""
        return any(one.blob.startswith(start) for one in (self, *self.former_readings))

    def reread(self, stored: str) -> str:
        """Returns text that may have been stored while this file was read as Latin-1, as the file is read now."""
        if self.encoding != LATIN_1 and stored not in self.text:
            with suppress(UnicodeError):
                return stored.encode(LATIN_1).decode(self.encoding)
        return stored

    @cached_property
    def former_readings(self) -> "tuple[Source, ...]":
        """The file as stored anchors may have seen it: before its encoding was set, or without its embedded code."""
        found = []
        if self.encoding != LATIN_1 and not self.text.isascii():
            with suppress(UnicodeError):
                garbled = Source(self.path, self.text.encode(self.encoding).decode(LATIN_1))
                found += [garbled, *garbled.former_readings]
        if self.embedded:
            found.append(plain := Source(self.path, self.text))
            plain.embedded = None
        return tuple(found)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 1 <= number <= len(self.lines) else ""

    def is_outside_code(self, line: int) -> bool:
        """Whether the line has text that the grammar does not read, as a component's template or a Markdown cell."""
        return line in self._lines_outside_code

    @cached_property
    def _lines_outside_code(self) -> set[int]:
        rows = blank_out(self.data, self.embedded.spans) if self.embedded else []
        return {number for number, rest in enumerate(rows, 1) if rest.strip()}

    def find_column(self, row: int, byte: int) -> int:
        """Returns the column in the file's line of a point of the tree."""
        line = self.line(row + 1)
        if not self.has_quoted_code:
            return to_column(line, byte, "utf-8")
        before = self.data.split(b"\n", row + 1)[row][:byte].decode(errors="ignore")
        return min(len(line), line.find('"') + len(json.dumps(before, ensure_ascii=line.isascii())) - 1)

    @cached_property
    def language(self) -> Language | None:
        if self.embedded:
            return self.embedded.language
        return language_for(self.path, self.text[:200].partition("\n")[0])

    @cached_property
    def tree(self) -> Tree | None:
        """The parse tree, or None without a grammar or past a limit. It may hold ERROR nodes, even for valid code."""
        # Error recovery depends on what the parser reuses, so a text with an error is parsed again from scratch.
        return self._reparsed if self._reparsed and not self._reparsed.root_node.has_error else self._parse(None)

    @property
    def has_error(self) -> bool:
        tree = self._reparsed or self.tree
        return tree is not None and tree.root_node.has_error

    @cached_property
    def _reparsed(self) -> Tree | None:
        valid = self._last_valid
        return self._parse((valid.data, valid.tree)) if valid and valid.language is self.language else None

    def _parse(self, earlier: tuple[bytes, Tree] | None) -> Tree | None:
        if self.language is None or len(self.data) > MAX_PARSED_BYTES:
            return None
        if self.embedded:
            # Always from scratch: an edit outside the code can change which parts are code.
            return parse_as(self.language, self.data, spans=self.embedded.spans)
        tree = parse_as(self.language, self.data, earlier)
        if tree and not tree.root_node.has_error:
            self._last_valid = _Parsed(self.language, self.data, tree)
        return tree

    @cached_property
    def outline(self) -> Outline:
        return build_outline(self.language, self.tree) if self.language and self.tree else Outline()

    @cached_property
    def bindings(self) -> Bindings | None:
        """The file's name bindings, or None without a tree or a `references.scm` for its language."""
        if self.language and (query := self.language.query("references")) and self.tree:
            return Bindings(self.language, query, self.tree, self.outline)
        return None

    @cached_property
    def surface(self) -> Surface | None:
        """What the file declares and exports. A caller that has cached it may set it, to skip the parse."""
        return self.bindings.build_surface() if self.bindings else None
