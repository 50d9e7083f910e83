"""One version of one file, with what is derived from it computed on first use."""

import re
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Tree

from lore_ls.syntax.bindings import Bindings
from lore_ls.syntax.languages import Language, language_for
from lore_ls.syntax.outline import Outline, build_outline
from lore_ls.syntax.parser import parse
from lore_ls.syntax.surface import Surface
from lore_ls.text.lines import hash_blob, normalize_newlines
from lore_ls.text.paths import RepoPath

# Larger files are nearly always generated. They get text anchoring, which costs far less than a parse.
MAX_PARSED_BYTES = 2_000_000


class _Parsed(NamedTuple):
    language: Language
    data: bytes
    tree: Tree


class Source:
    """A file's text. Lines count from 1, and line endings are normalised to LF so that tree-sitter's rows match."""

    def __init__(self, path: RepoPath, text: str, earlier: "Source | None" = None) -> None:
        """Takes the version before an edit as `earlier`, to parse incrementally. That changes no result."""
        self.path = path
        self.text = normalize_newlines(text.removeprefix("\ufeff"))
        self._last_valid: _Parsed | None = earlier._last_valid if earlier else None
        """The latest version that is known to parse without an error."""

    @cached_property
    def data(self) -> bytes:
        return self.text.encode(errors="replace")

    @cached_property
    def blob(self) -> str:
        return hash_blob(self.data)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 1 <= number <= len(self.lines) else ""

    @cached_property
    def language(self) -> Language | None:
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
        if self.language is None or self.language.grammar is None or len(self.data) > MAX_PARSED_BYTES:
            return None
        # Some grammars' scanners overrun a buffer, and end the process, on hundreds of levels of indentation.
        too_deep = self.language.description.get("too_deep")
        if too_deep and re.search(f"\n(?:{too_deep})", f"\n{self.text}"):
            return None
        tree = parse(self.language.grammar, self.data, earlier)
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
