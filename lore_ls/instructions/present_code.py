"""Finds where today's code has a name. Parsing every file would take minutes, so words choose the few to parse."""

import re
import string
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, cached_property, lru_cache
from itertools import islice

from lore_ls.disk.files import DiskFiles
from lore_ls.instructions.roles import is_code, is_sample, is_test
from lore_ls.syntax.languages import language_for
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.source import Source
from lore_ls.text.encoding import decode_source
from lore_ls.text.paths import RepoPath

MAX_BYTES = 1_000_000
"""A larger file is generated, and is not searched."""
_IN_WORDS = (string.ascii_letters + string.digits + "_$").encode()
_SPACE_OTHERS = bytes(byte if byte in _IN_WORDS else 32 for byte in range(256))
# What has no grammar may still be code. These are not.
_PROSE_OR_DATA = re.compile(
    r"\.(?:md[cx]?|txt|rst|adoc|html?|svg|csv|lock|log|map|snap|patch|diff|jsonl|png|jpe?g|gif|pdf)$|rules$|^[^.]*$"
)
_NOT_DECLARING = re.compile(r"\s*(?:import|from|use|using|return|await|if|assert|throw|raise)\b")
_BEFORE_A_USE = re.compile(r"(?:[=(,\[!|+'\"`]|\b(?:new|await|extends|implements)|->|(?<!prototype)(?<!exports)\.)\s*$")
_KEYWORD = re.compile(
    r"(?:\b(?:class|def|enum|fn|fun|func|function\*?|interface|struct|trait|type)|^(?:export )?(?:const|let|val|var)"
    r"|^func \(.*\)|^#\s*define)\s+$"
)
_MODIFIERS = re.compile(r"\s*(?:public|protected|private|internal) (?:[\w<>?,.\[\] ]+ )?")


def find_words(data: bytes, wanted: frozenset[bytes]) -> frozenset[bytes]:
    """Returns the wanted words that a file has. This is several times as fast as a regular expression."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = (decode_source(data) or "").encode(errors="replace")
    return wanted.intersection(data.translate(_SPACE_OTHERS).split()) if len(data) <= MAX_BYTES else frozenset()


def list_code_lines(path: RepoPath, text: str, name: str) -> Iterator[tuple[str, str]]:
    """Yields the rest of the line before and after each use of the name, but not in a comment or a docstring."""
    language = language_for(path)
    marks = language.line_comment if language else ("#", "//")
    for found in _compile_word(name).finditer(text):
        start, end = text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.end())
        before = text[start : found.start()]
        if before[-1:].isalnum() or before.endswith(("_", "$")):
            continue
        is_comment = before.lstrip().startswith((*marks, "* ", "/*")) or any(f" {mark} " in before for mark in marks)
        if not is_comment and not (path.endswith(".py") and text.count('"""', 0, found.start()) % 2):
            yield before, text[found.end() : end if end >= 0 else None]


def rate_declaring(path: RepoPath, text: str, name: str) -> int:
    """Returns 2 if a line looks like the name's declaration, 1 if one may be that, and else 0."""
    rating = 0
    for before, after in list_code_lines(path, text, name):
        if not _NOT_DECLARING.match(before) and not _BEFORE_A_USE.search(before):
            if _KEYWORD.search(before) and not after.startswith((",", " }")):
                return 2
            if after.startswith("(") and _MODIFIERS.fullmatch(before):
                return 2
            rating = max(rating, not after.startswith("."))
    return rating


def find_declared(source: Source | None, name: str) -> list[Symbol]:
    return [one for one in source.outline.find(name) if one.kind != "section"] if source else []


@lru_cache(maxsize=10_000)
def _compile_word(name: str) -> re.Pattern[str]:
    # With a look behind at its start, the search could not skip ahead to the name.
    return re.compile(rf"{re.escape(name)}(?![\w$])")


class PresentCode:
    def __init__(self, disk: DiskFiles, words: Collection[str]) -> None:
        self._disk, self._wanted = disk, frozenset(word.encode() for word in words)
        self.read = cache(lambda path: decode_source(disk.read(path) or b"") or "")
        self.is_used_in = cache(self._is_used_in)

    def list_holders(self, word: str) -> list[RepoPath]:
        """Returns the files that have the word, in comments and tests too."""
        return self._holders.get(word, [])

    def seems_declared(self, name: str) -> bool:
        """Tells without a parse, for the declarations that are plain to see."""
        owner, _, word = name.rpartition(".")
        paths = (path for path in self.list_holders(word) if not is_test(path))
        if owner:
            definition = re.compile(rf"^\w.*\b{re.escape(owner)}::{re.escape(word)}\(", re.MULTILINE)
            texts = map(self.read, set(paths).intersection(self.list_holders(owner)))
            return any(f"{owner}::{word}(" in text and definition.search(text) for text in texts)
        return any(rate_declaring(path, self.read(path), word) == 2 for path in paths)

    def is_used(self, word: str) -> bool:
        """Whether code has the word, outside tests."""
        return any(self.is_used_in(path, word) for path in self.list_holders(word) if not is_test(path))

    def list_declaring(self, name: str, limit: int) -> Iterator[Source]:
        """Yields the files outside tests that declare a plain or dotted name, of the `limit` likeliest."""
        *owners, word = name.split(".")
        paths = set(self.list_holders(word)).intersection(*map(self.list_holders, owners))
        rated = {path: rate_declaring(path, self.read(path), word) for path in paths if not is_test(path)}
        for path in islice(sorted(filter(rated.get, rated), key=lambda path: (-rated[path], path)), limit):
            if (source := self._disk.source(path)) and find_declared(source, name):
                yield source

    def _is_used_in(self, path: RepoPath, word: str) -> bool:
        return any(list_code_lines(path, self.read(path), word))

    @cached_property
    def _holders(self) -> dict[str, list[RepoPath]]:
        found = defaultdict(list)
        for path in filter(self._may_be_code, self._disk.paths()):
            data = self._disk.read(path) if self._disk.kind(path) == "file" else None
            for word in find_words(data or b"", self._wanted):
                found[word.decode()].append(path)
        return found

    @staticmethod
    def _may_be_code(path: RepoPath) -> bool:
        return is_code(path) or not (language_for(path) or is_sample(path) or _PROSE_OR_DATA.search(path))
