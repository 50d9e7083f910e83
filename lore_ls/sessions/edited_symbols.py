"""The files and symbols of a checkout that a transcript's edits were made in."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.git.checkout import find_checkout
from lore_ls.sessions import records
from lore_ls.sessions.transcripts.model import FileEdit
from lore_ls.syntax.source import MAX_PARSED_BYTES, Source
from lore_ls.text.encoding import decode_source
from lore_ls.text.lines import indent_of, with_newlines
from lore_ls.text.paths import RepoPath, repo_path

# Shorter text may stand just once in a file by chance, after the edit itself is gone.
_TELLING_CHARACTERS = 12
_PARSED_FILES, _LOCATED_PATHS = 8, 1024
_DECLARED = re.compile(r"([\w$]+)\s*[(:{<=]")


class Edited:
    """`root` is where the project's paths start, and `folder` where the agent worked, perhaps on another machine."""

    def __init__(self, root: Path, folder: str) -> None:
        self._root, self._folder = root, folder
        self._checkout = find_checkout(root)
        self._locate = lru_cache(_LOCATED_PATHS)(self._located)
        self._source = lru_cache(_PARSED_FILES)(_read)
        self._is_kept: dict[RepoPath, bool] = {}
        self.places: set[records.EditedCode] = set()

    @property
    def files(self) -> list[RepoPath]:
        """Those that the session did not delete again, in the order in which it came to them."""
        return [path for path, is_kept in self._is_kept.items() if is_kept]

    def add(self, edit: FileEdit, is_new: bool) -> None:
        """Only a new edit is looked for in the code: an earlier capture saw the others when they were fresher."""
        if edit.moved_from:
            self.add(FileEdit(edit.moved_from, "delete"), is_new)
        if not (found := self._locate(edit.path)):
            return
        root, path = found
        self._is_kept[path] = edit.action != "delete"
        if is_new:
            source = self._source(root, path) if edit.action == "change" else None
            symbols = _symbols(source, edit) if source else set()
            self.places.update([records.EditedCode(path, symbol) for symbol in symbols] or [records.EditedCode(path)])

    def _located(self, file: str) -> tuple[Path, RepoPath] | None:
        """The worktree and the path in it. None for a file that is not the project's code."""
        with suppress(LoreError, OSError, ValueError):
            root, relative = self._split(file)
            path = repo_path(relative)
            if relative and not {".git", ".lore"} & set(path.split("/")):
                return root, path
        return None

    def _split(self, file: str) -> tuple[Path, str]:
        start = self._folder.replace("\\", "/").rstrip("/") + "/"
        # The agent's folder is gone, as a worktree is after its merge. Most likely it was the top of a checkout.
        if self._folder and not os.path.isdir(self._folder) and (slashed := file.replace("\\", "/")).startswith(start):
            rest = slashed.removeprefix(start)
            if not Path(self._folder).is_relative_to(self._root) or os.path.exists(self._root / rest):
                return self._root, rest
        real = Path(os.path.realpath(self._root / file))
        theirs, ours = find_checkout(real.parent), self._checkout
        if theirs and not (ours and theirs.common_folder == ours.common_folder):
            return self._root, ""
        root = theirs.root if theirs else self._root
        return root, real.relative_to(root).as_posix()


def _read(root: Path, path: RepoPath) -> Source | None:
    file = Path(os.path.realpath(root / path))
    with suppress(OSError):
        is_source = file.is_relative_to(root) and file.is_file() and file.stat().st_size <= MAX_PARSED_BYTES
        if is_source and (text := decode_source(file.read_bytes())):
            return Source(path, text)
    return None


def _symbols(source: Source, edit: FileEdit) -> set[str]:
    """By the code as it is now. Text that is gone or stands twice names no symbol."""
    old, new = with_newlines(edit.old), with_newlines(edit.new)
    # The old text is there when the edit was made on another branch.
    lines = _changed_lines(source, new, old) or _changed_lines(source, old, new)
    if not lines:
        rows = new.split("\n")
        lines = [line for index in _changed(rows, old) if (line := _only_line(source, rows[index].strip()))]
    if lines:
        return {symbol.qualified for line in lines if (symbol := source.outline.symbol_at(line))}
    named = [symbol for name in _DECLARED.findall(edit.within)[:1] for symbol in source.outline.find(name)]
    return {named[0].qualified} if len(named) == 1 else set()


def _changed_lines(source: Source, text: str, other: str) -> list[int]:
    first = _only_line(source, text)
    return [first + index for index in _changed(text.split("\n"), other)] if first else []


def _only_line(source: Source, text: str) -> int | None:
    if len(text.strip()) < _TELLING_CHARACTERS or source.text.count(text) != 1:
        return None
    return source.text.count("\n", 0, source.text.index(text)) + 1


def _changed(rows: list[str], other: str) -> Iterator[int]:
    """The rows that the other text lacks. Where indented rows were only taken out, the row above them."""
    others = other.split("\n")
    for verb, start, end, their_start, _ in SequenceMatcher(None, rows, others, autojunk=False).get_opcodes():
        if verb in ("replace", "delete"):
            yield from (index for index in range(start, end) if rows[index].strip())
        elif verb == "insert" and start and rows[start - 1].strip():
            removed, above = others[their_start], rows[start - 1]
            if removed.strip() and 0 < indent_of(removed) >= indent_of(above):
                yield start - 1
