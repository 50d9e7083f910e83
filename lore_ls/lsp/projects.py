"""The open documents, and the project that each belongs to."""

import os
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from lore_ls.disk.roots import LORE, Roots, find_roots, real
from lore_ls.errors import LoreError
from lore_ls.lsp.edits import split
from lore_ls.lsp.project import Document, Project, has_notes_to_find
from lore_ls.lsp.uris import Spellings, file_of
from lore_ls.settings import data_folder


class Projects:
    def __init__(self, on_disk_change: Callable[[Project], None], on_indexing: Callable[[Project], None]) -> None:
        self.spellings = Spellings()
        self.documents: dict[str, Document] = {}
        self._folders: set[Path] = set()
        self._projects: dict[tuple[Path, bool, bool], Project] = {}
        self._closing: list[Future[None]] = []
        self._on_disk_change, self._on_indexing = on_disk_change, on_indexing

    def all(self) -> list[Project]:
        return list(self._projects.values())

    def active(self) -> list[Project]:
        return [project for project in self.all() if project.is_active]

    def change_folders(self, added: list[str], removed: list[str]) -> None:
        for uri in added:
            self.spellings.learn(uri)
        self._folders = (self._folders - set(map(file_of, removed))) | set(filter(None, map(file_of, added)))
        self.regroup()

    def open(self, uri: str, version: int, text: str) -> Document | None:
        """None for what cannot have notes: an untitled buffer, a remote file, one of git's own."""
        self.close(uri)
        file = file_of(uri)
        if file is None or os.path.isdir(file) or (".git" in file.parts and not is_note_file(file)):
            return None
        self.spellings.learn(uri)
        document = Document(uri, file, version, split(text), self.holding(file), is_note_file(file))
        self.documents[uri] = document
        document.project.open(document)
        return document

    def close(self, uri: str) -> Document | None:
        if document := self.documents.pop(uri, None):
            document.project.close_document(document)
        return document

    def document(self, uri: str) -> Document | None:
        if uri in self.documents:
            return self.documents[uri]
        file = file_of(uri)
        return next((document for document in self.documents.values() if document.file == file), None)

    def holding(self, file: Path) -> Project:
        if is_note_file(file):
            # A worktree's personal notes lie in the main checkout, and the user's notes in none.
            owners = [project for project in self.active() if file.parent in project.note_folders]
            if owners:
                return max(owners, key=lambda owner: sum(not document.is_note for document in owner.documents))
        roots = self._roots(file)
        key = (roots.top, roots.checkout is None, has_notes_to_find(roots))
        if key not in self._projects:
            self._projects[key] = Project(roots, self._on_disk_change, self._on_indexing)
        return self._projects[key]

    def regroup(self) -> None:
        """Finds every root again, since a `.lore/` or `.git` may have come or gone, and closes unused projects."""
        for document in self.documents.values():
            if (project := self.holding(document.file)) is not document.project:
                document.project.close_document(document)
                document.project = project
                project.open(document)
        used = {*map(self.holding, self._folders), *(document.project for document in self.documents.values())}
        self._closing = [closing for closing in self._closing if not closing.done()]
        self._closing += [project.close() for project in self.all() if project not in used]
        self._projects = {key: project for key, project in self._projects.items() if project in used}

    def close_all(self) -> list[Future[None]]:
        self._closing += [project.close() for project in self.all()]
        self._projects, self.documents, self._folders = {}, {}, set()
        return self._closing

    def _roots(self, file: Path) -> Roots:
        around = [folder for folder in self._folders if file.is_relative_to(folder)]
        return find_roots(file, otherwise=max(around, key=lambda folder: len(folder.parts), default=None))


def is_note_file(file: Path) -> bool:
    in_lore = file.parent.name in ("notes", "local") and file.parent.parent.name == LORE
    return file.suffix.lower() == ".md" and (in_lore or file.parent == real(data_folder() / "notes"))


def required_file(uri: str, follow_link: bool = True) -> Path:
    if file := file_of(uri, follow_link):
        return file
    raise LoreError(f"{uri!r} is not a file of this machine; save the buffer, and give its file: URI")
