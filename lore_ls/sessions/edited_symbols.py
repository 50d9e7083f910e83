"""Finds the files and symbols of a checkout in which a transcript's edits were made."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path

from lore_ls.disk.roots import real_path
from lore_ls.errors import LoreError
from lore_ls.git.checkout import find_checkout
from lore_ls.sessions.records import EditedCode
from lore_ls.sessions.removed_worktrees import WorktreePaths
from lore_ls.sessions.transcripts.model import FileEdit
from lore_ls.syntax.source import MAX_PARSED_BYTES, Source
from lore_ls.text.encoding import decode_source
from lore_ls.text.lines import measure_indent, normalize_newlines
from lore_ls.text.paths import RepoPath, repo_path

# Shorter text may occur just once in a file by chance, after the edit itself is gone.
_MIN_MATCH_CHARACTERS = 12
_PARSED_FILES, _LOCATED_PATHS = 8, 1024
_DECLARED = re.compile(r"([\w$]+)\s*[(:{<=]")


class EditLocator:
    """Collects edited code. Paths start at `root`; `folder` is where the agent worked, perhaps on another machine."""

    def __init__(self, root: Path, folder: str) -> None:
        self._root, self._removed = root, WorktreePaths(root, folder)
        self._checkout = find_checkout(root)
        self._locate = lru_cache(_LOCATED_PATHS)(self._locate_uncached)
        self._read_source = lru_cache(_PARSED_FILES)(_read_source)
        self._is_kept: dict[RepoPath, bool] = {}
        self.edited_code: set[EditedCode] = set()

    @property
    def files(self) -> list[RepoPath]:
        """The files that the session edited and did not delete, in the order of their first edit."""
        return [path for path, is_kept in self._is_kept.items() if is_kept]

    def add(self, edit: FileEdit, is_new: bool) -> None:
        """Records an edit. Only a new one is searched for: an earlier capture saw the others in fresher code."""
        if edit.moved_from:
            self.add(FileEdit(edit.moved_from, "delete"), is_new)
        if not (found := self._locate(edit.path)):
            return
        root, path = found
        self._is_kept[path] = edit.action != "delete"
        if is_new:
            source = self._read_source(root, path) if edit.action == "change" else None
            symbols = _find_symbols(source, edit) if source else set()
            self.edited_code.update([EditedCode(path, symbol) for symbol in symbols] or [EditedCode(path)])

    def _locate_uncached(self, file: str) -> tuple[Path, RepoPath] | None:
        """Returns the file's worktree and its path there, or None if it is not the project's code."""
        with suppress(LoreError, OSError, ValueError):
            root, relative = self._split_root(file)
            path = repo_path(relative)
            if relative and not {".git", ".lore"} & set(path.split("/")):
                return root, path
        return None

    def _split_root(self, file: str) -> tuple[Path, str]:
        if rest := self._removed.find(file):
            return self._root, rest
        real = real_path(self._root / file)
        theirs, ours = find_checkout(real.parent), self._checkout
        if theirs and not (ours and real_path(theirs.common_folder) == real_path(ours.common_folder)):
            return self._root, ""
        root = theirs.root if theirs else self._root
        return root, real.relative_to(root).as_posix()


def _read_source(root: Path, path: RepoPath) -> Source | None:
    file = Path(os.path.realpath(root / path))
    with suppress(OSError):
        is_source = file.is_relative_to(root) and file.is_file() and file.stat().st_size <= MAX_PARSED_BYTES
        if is_source and (text := decode_source(file.read_bytes())):
            return Source(path, text)
    return None


def _find_symbols(source: Source, edit: FileEdit) -> set[str]:
    """Returns the symbols that hold the edit in today's code. Text that is gone or occurs twice names none."""
    old, new = normalize_newlines(edit.old), normalize_newlines(edit.new)
    # The old text is there when the edit was made on another branch.
    lines = _find_changed_lines(source, new, old) or _find_changed_lines(source, old, new)
    if not lines:
        rows = new.split("\n")
        lines = [line for index in _diff_rows(rows, old) if (line := _find_unique_line(source, rows[index].strip()))]
    if lines:
        return {symbol.qualified for line in lines if (symbol := source.outline.symbol_at(line))}
    named = [symbol for name in _DECLARED.findall(edit.within)[:1] for symbol in source.outline.find(name)]
    return {named[0].qualified} if len(named) == 1 else set()


def _find_changed_lines(source: Source, text: str, other: str) -> list[int]:
    first = _find_unique_line(source, text)
    return [first + index for index in _diff_rows(text.split("\n"), other)] if first else []


def _find_unique_line(source: Source, text: str) -> int | None:
    if len(text.strip()) < _MIN_MATCH_CHARACTERS or source.text.count(text) != 1:
        return None
    return source.text.count("\n", 0, source.text.index(text)) + 1


def _diff_rows(rows: list[str], other: str) -> Iterator[int]:
    """Yields the indexes of the rows that `other` lacks. For indented rows that were only removed, the row above."""
    others = other.split("\n")
    for verb, start, end, their_start, _ in SequenceMatcher(None, rows, others, autojunk=False).get_opcodes():
        if verb in ("replace", "delete"):
            yield from (index for index in range(start, end) if rows[index].strip())
        elif verb == "insert" and start and rows[start - 1].strip():
            removed, above = others[their_start], rows[start - 1]
            if removed.strip() and 0 < measure_indent(removed) >= measure_indent(above):
                yield start - 1
