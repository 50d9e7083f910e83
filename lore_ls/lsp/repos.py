"""The open documents, the repo that each belongs to, and the URIs by which the client names files."""

import os
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from urllib.parse import quote

from pygls.uris import to_fs_path

from lore_ls.disk.roots import LORE, Roots, find_roots, real_path
from lore_ls.errors import LoreError
from lore_ls.lsp.edits import split
from lore_ls.lsp.note_tabs import NoteTab
from lore_ls.lsp.notebooks import Cell, Notebook
from lore_ls.lsp.open_repo import OpenDocument, OpenRepo, is_indexable
from lore_ls.settings import data_folder
from lore_ls.text.paths import fold

CELLS = "#cells"
"""Ends the URI of a notebook's document, since the editor may have the same file open as text."""


class OpenRepos:
    def __init__(self, on_disk_change: Callable[[OpenRepo], None], on_indexing: Callable[[OpenRepo], None]) -> None:
        self.uris = ClientUris()
        self.documents: dict[str, OpenDocument] = {}
        self.notebooks: dict[Path, Notebook] = {}
        self.cells: dict[str, Cell] = {}
        self._folders: set[Path] = set()
        self._repos: dict[tuple[Path, bool, bool], OpenRepo] = {}
        self._closing: list[Future[None]] = []
        self._on_disk_change, self._on_indexing = on_disk_change, on_indexing

    def all(self) -> list[OpenRepo]:
        return list(self._repos.values())

    def active(self) -> list[OpenRepo]:
        return [repo for repo in self.all() if repo.is_active]

    def change_folders(self, added: list[str], removed: list[str]) -> None:
        for uri in added:
            self.uris.learn(uri)
        self._folders = (self._folders - set(map(file_of, removed))) | set(filter(None, map(file_of, added)))
        self.regroup()

    def open(self, uri: str, version: int, text: str) -> OpenDocument | None:
        """Opens a document, unless it cannot have notes: an untitled buffer, a remote file, one of git's own."""
        self.close(uri)
        file = file_of(uri)
        if file is None or os.path.isdir(file) or (".git" in file.parts and not is_note_file(file)):
            return None
        self.uris.learn(uri)
        document = OpenDocument(uri, file, version, split(text), self.repo_for(file), is_note_file(file))
        document.tab = NoteTab(file, document.lines) if document.is_note else None
        self.documents[uri] = document
        document.repo.open(document)
        return document

    def open_cell(self, notebook_uri: str, uri: str, version: int, text: str) -> Cell | None:
        """Adds a cell at the end of its notebook, which its first cell opens."""
        if uri in self.cells:
            self.close_cell(self.cells[uri])
        if (file := file_of(notebook_uri)) is None:
            return None
        if file not in self.notebooks:
            self.uris.learn(notebook_uri)
            document = OpenDocument(notebook_uri + CELLS, file, 0, [""], self.repo_for(file), is_note=False)
            self.documents[document.uri], self.notebooks[file] = document, Notebook(document)
            document.lines = split(self.notebooks[file].build_text())
            document.repo.open(document)
        cell = self.cells[uri] = Cell(uri, version, split(text), self.notebooks[file])
        cell.origin = cell.text
        cell.notebook.cells.append(cell)
        return cell

    def close_cell(self, cell: Cell) -> None:
        notebook = self.cells.pop(cell.uri).notebook
        notebook.cells.remove(cell)
        if not notebook.cells:
            self.close(self.notebooks.pop(notebook.document.file).document.uri)

    def is_open(self, uri: str) -> bool:
        return uri in self.documents or uri in self.cells

    def notebook(self, uri: str) -> Notebook | None:
        file = file_of(uri)
        return self.notebooks.get(file) if file else None

    def close(self, uri: str) -> OpenDocument | None:
        if document := self.documents.pop(uri, None):
            document.repo.close_document(document)
        return document

    def document(self, uri: str) -> OpenDocument | None:
        """Returns an open document. That of a cell is its notebook's."""
        if uri in self.cells:
            return self.cells[uri].notebook.document
        if uri in self.documents:
            return self.documents[uri]
        file = file_of(uri)
        return next((document for document in self.documents.values() if document.file == file), None)

    def repo_for(self, file: Path) -> OpenRepo:
        """Returns the repo that a file belongs to, and opens it if need be."""
        if is_note_file(file):
            # A worktree's personal notes lie in the main checkout, and the user's notes in none.
            owners = [repo for repo in self.active() if file.parent in repo.disk.note_folders]
            if owners:
                return max(owners, key=lambda owner: sum(not document.is_note for document in owner.documents))
        roots = self._find_roots(file)
        key = (roots.top, roots.checkout is None, is_indexable(roots))
        if key not in self._repos:
            self._repos[key] = OpenRepo(roots, self._on_disk_change, self._on_indexing)
        return self._repos[key]

    def regroup(self) -> None:
        """Finds every root again, since a `.lore/` or `.git` may have come or gone, and closes unused repos."""
        for document in self.documents.values():
            file = self._find_respelt(document) or document.file
            if (repo := self.repo_for(file)) is not document.repo or str(file) != str(document.file):
                document.repo.close_document(document)
                document.repo, document.file = repo, file
                repo.open(document)
        used = {*map(self.repo_for, self._folders), *(document.repo for document in self.documents.values())}
        self._closing = [closing for closing in self._closing if not closing.done()]
        self._closing += [repo.close() for repo in self.all() if repo not in used]
        self._repos = {key: repo for key, repo in self._repos.items() if repo in used}

    def close_all(self) -> list[Future[None]]:
        self._closing += [repo.close() for repo in self.all()]
        self._repos, self.documents, self._folders = {}, {}, set()
        self.notebooks, self.cells = {}, {}
        return self._closing

    def _find_respelt(self, document: OpenDocument) -> Path | None:
        """Returns the file's new path if only its case has changed, which an editor does not notice."""
        if document.is_note or document.file in self.notebooks:
            return None
        file = real_path(document.file)
        if str(file) == str(document.file) or fold(str(file)) != fold(str(document.file)):
            return None
        self.uris.learn(document.uri)
        return file

    def _find_roots(self, file: Path) -> Roots:
        around = [folder for folder in self._folders if file.is_relative_to(folder)]
        return find_roots(file, otherwise=max(around, key=lambda folder: len(folder.parts), default=None))


class ClientUris:
    """Gives each file the URI that the client would. One file has many URIs, and a client recognises only its own."""

    def __init__(self) -> None:
        self._uris: dict[Path, str] = {}
        self._derived: dict[Path, str] = {}
        """A cache of folders' URIs, each derived from the nearest folder that the client has named."""

    def learn(self, uri: str) -> None:
        """Records a URI that the client sent, and those of the folders above it."""
        uri = uri.rstrip("/")
        if named := file_of(uri):
            self._uris[named], self._derived = uri, {}
            for folder in named.parents:
                uri = uri.rpartition("/")[0]
                if file_of(uri) != folder:
                    break
                self._uris.setdefault(folder, uri)

    def uri(self, file: Path) -> str:
        if file in self._uris or (folder := file.parent) == file:
            return self._uris.get(file) or file.as_uri()
        if folder not in self._derived:
            self._derived[folder] = self.uri(folder).removesuffix("/")
        return f"{self._derived[folder]}/{quote(os.fsencode(file.name))}"

    def link(self, file: Path, line: int | None) -> str:
        """Returns a link's target, which opens the file at the line."""
        return self.uri(file) + (f"#L{line}" if line else "")


def is_note_file(file: Path) -> bool:
    in_lore = file.parent.name in ("notes", "local") and file.parent.parent.name == LORE
    return file.suffix.lower() == ".md" and (in_lore or file.parent == real_path(data_folder() / "notes"))


def require_file(uri: str, follow_link: bool = True) -> Path:
    if file := file_of(uri, follow_link):
        return file
    raise LoreError(f"{uri!r} is not a file of this machine; save the buffer, and give its file: URI")


def file_of(uri: str, follow_link: bool = True) -> Path | None:
    """Returns a URI's real path, or None for what is no file of this machine, such as an untitled buffer."""
    try:
        path = to_fs_path(uri.replace("file://localhost/", "file:///", 1))
        if not path or not os.path.isabs(path) or (os.name != "nt" and path.startswith("//")):
            return None
        return real_path(Path(path)) if follow_link else real_path(Path(path).parent) / Path(path).name
    except (LoreError, ValueError):
        return None
