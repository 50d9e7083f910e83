"""Finds and reads a repository's instruction files."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from lore_ls.anchor.model import Files
from lore_ls.instructions.documents import Document, read_document
from lore_ls.instructions.names import ENDINGS, is_instruction_file, scope_of
from lore_ls.text.paths import RepoPath, parent

# As in Claude Code.
_IMPORT_HOPS = 4
MAX_CHARACTERS = 1_000_000
"""A longer file is no instruction: no agent would load it."""
# Agents load these although they are meant to be ignored by git.
_PERSONAL = (RepoPath("CLAUDE.local.md"), RepoPath("AGENTS.override.md"))


def read_instruction_files(top: Path, files: Files) -> list[Document]:
    """Returns the files that agents load and those that they import, by path. A symlink counts as its target."""
    return [document for _, document in sorted(find_instruction_files(top, files).items()) if document]


def find_instruction_files(top: Path, files: Files) -> dict[RepoPath, Document | None]:
    """Returns each instruction file, with None for one that is too long or not text."""
    found: dict[RepoPath, Document | None] = {}
    waiting = [*filter(is_instruction_file, files.paths()), *_PERSONAL, *_list_linked_rules(top, files)]
    for _ in range(_IMPORT_HOPS + 1):
        paths, waiting = {_follow_links(top, path) for path in waiting if files.kind(path) == "file"}, []
        for path in paths - found.keys():
            source = files.source(path)
            document = read_document(path, source.text) if source and len(source.text) <= MAX_CHARACTERS else None
            found[path] = document
            waiting += _list_imports(document) if document else ()
    return found


def _list_linked_rules(top: Path, files: Files) -> Iterator[RepoPath]:
    """Yields the files of each folder that a rules folder is a symlink to. Git lists such a link as a file."""
    for link in files.paths():
        if "rules" in link and is_instruction_file(f"{link}/a.md") and files.kind(link) == "folder":
            inside = f"{_follow_links(top, link)}/"
            yield from (path for path in files.paths() if path.startswith(inside) and path.endswith((".md", ".mdc")))


def _follow_links(top: Path, path: RepoPath) -> RepoPath:
    real = Path(os.path.realpath(top / path))
    return RepoPath(real.relative_to(top).as_posix()) if real.is_relative_to(top) else path


def _list_imports(document: Document) -> Iterator[RepoPath]:
    """Yields where each imported text may be. An imported source file is no prose, so it is left out."""
    for reference in document.references:
        if reference.form == "import" and (reference.name.endswith(ENDINGS) or "." not in reference.name[1:]):
            for folder in (parent(document.path), scope_of(document.path)):
                path = posixpath.normpath(posixpath.join(folder, reference.name))
                if not path.startswith(("/", "../")):
                    yield RepoPath(path)
