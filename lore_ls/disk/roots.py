"""Finds the repository that a path belongs to and the folders that hold its notes, and converts paths."""

import os
from collections.abc import Iterable
from pathlib import Path

from lore_ls.disk.real_names import spell_path
from lore_ls.errors import LoreError
from lore_ls.frozen import frozen, replace
from lore_ls.git.checkout import Checkout, find_checkout
from lore_ls.notes.model import Scope
from lore_ls.settings import data_folder
from lore_ls.text.paths import ROOT, RepoPath
from lore_ls.text.windows_paths import to_native

LORE = ".lore"
FORGOTTEN = "forgotten"


@frozen
class NoteFolder:
    folder: Path
    scope: Scope
    base: RepoPath
    """The folder that its notes' paths start from."""
    within: Path
    """The folder that no symlink in this one may leave."""


@frozen
class Roots:
    top: Path
    """The folder that a `RepoPath` is relative to: the git root if there is one."""
    root: Path
    """The folder that displayed paths are relative to: the nearest with a `.lore/`, else `top`."""
    checkout: Checkout | None
    start: Path | None = None
    """The folder that was opened, if one was named."""

    @property
    def is_project(self) -> bool:
        """Whether the folder is a git checkout or has a `.lore/`."""
        return self.checkout is not None or self.has_notes_in(ROOT)

    @property
    def main(self) -> Path:
        return self.checkout.main if self.checkout else self.top

    def require_project(self) -> None:
        if not self.is_project:
            raise LoreError("this folder is not in a repository; change to one, or run `lore-ls init` to make it one")

    def has_notes_in(self, base: RepoPath) -> bool:
        return _has_lore_folder(self.top / base) or (self.main != self.top and _has_lore_folder(self.main / base))

    def folder_for(self, scope: Scope, base: RepoPath) -> NoteFolder:
        """Returns the folder for new notes. Personal ones go to the main checkout, as a worktree may be deleted."""
        if scope == "user":
            folder = real_path(data_folder() / "notes")
            return NoteFolder(folder, scope, ROOT, Path(folder.anchor))
        checkout, name = (self.top, "notes") if scope == "team" else (self.main, "local")
        return NoteFolder(checkout / base / LORE / name, scope, base, checkout)

    def note_folders(self, bases: Iterable[RepoPath]) -> list[NoteFolder]:
        folders = [self.folder_for("user", ROOT)]
        for base in sorted(bases):
            folders += [self.folder_for("team", base), self.folder_for("personal", base)]
            if self.main != self.top:
                # Other Lore tools write personal notes into the worktree itself.
                folders.append(NoteFolder(self.top / base / LORE / "local", "personal", base, self.top))
        return folders

    def repo_path(self, file: Path) -> RepoPath | None:
        """Converts an absolute path. Returns None if it lies, or leads, outside the repository."""
        # Compares strings, because `Path.relative_to` is slow and every operation calls this.
        top = os.path.join(self.top, "")
        target = os.path.join(_real_text(file, top), "")
        if not os.path.normcase(target).startswith(os.path.normcase(top)):
            return None
        return RepoPath(target[len(top) : -1].replace(os.sep, "/") or ROOT)

    def absolute(self, path: str | Path) -> Path:
        """Makes a path absolute: from the root, or from the folder that was opened if it exists only there."""
        if isinstance(path, Path) and path.is_absolute():
            return path
        slashed = to_native(path.strip()).replace("\\", "/") if isinstance(path, str) else path
        tries = [self.root / slashed, (self.start or self.root) / slashed]
        return next(filter(os.path.exists, tries), tries[0])

    def locate(self, path: str | Path) -> RepoPath:
        """Converts a path as a caller gave it, and refuses one outside the repository."""
        located = self.repo_path(self.absolute(path))
        if located is None:
            raise LoreError(f"{path} is outside the repository at {self.top}; give a path inside it")
        return located

    def display_path(self, path: RepoPath, is_folder: bool = False) -> str:
        """Formats a path as people see it: from the root, and a folder with its slash."""
        relative = path if self.root == self.top else Path(os.path.relpath(self.top / path, self.root)).as_posix()
        return f"{relative}/" if is_folder and relative != "." else relative

    def display_file(self, file: Path) -> str:
        """Formats an absolute path as `display_path` does. One outside the checkout stays absolute."""
        # Compares strings, because `Path.relative_to` takes longer than building the rest of a record.
        text, top = file.as_posix(), self.top.as_posix().rstrip("/") + "/"
        return self.display_path(RepoPath(text.removeprefix(top))) if text.startswith(top) else text


def open_roots(folder: str | os.PathLike[str] | None = None) -> Roots:
    """Finds the repository that `folder` lies in; by default LORE_ROOT, else the current folder."""
    try:
        start = real_path(Path(folder or to_native(os.environ.get("LORE_ROOT", "")) or Path.cwd()).expanduser())
    except (FileNotFoundError, RuntimeError) as error:
        raise LoreError("the current folder no longer exists; change to the repository's folder") from error
    if not os.path.isdir(start):
        raise LoreError(f"{start} is not a folder; name the repository's folder (LORE_ROOT may be set to this)")
    return replace(find_roots(start), start=start)


def find_roots(path: Path, otherwise: Path | None = None) -> Roots:
    """Finds a path's roots: the nearest `.lore/` upward, else the git root, else `otherwise`, else its own folder."""
    path = real_path(path)
    folder = path if os.path.isdir(path) else path.parent
    checkout = find_checkout(folder)
    upward = [above for above in (folder, *folder.parents) if not checkout or above.is_relative_to(checkout.root)]
    nearest = next(filter(_has_lore_folder, upward), None)
    top = checkout.root if checkout else nearest or real_path(otherwise or folder)
    return Roots(top, nearest or top, checkout)


def real_path(path: Path) -> Path:
    """Returns the one spelling of a path: absolute, without symlinks, and with real names."""
    return Path(_real_text(path))


def require_inside(path: Path, within: Path) -> None:
    if not real_path(path).is_relative_to(within):
        raise LoreError(f"{path} is a symlink that leads outside the repository; make it a real folder")


def _real_text(path: Path, known: str = "") -> str:
    try:
        return spell_path(os.path.realpath(path), known)
    except (OSError, ValueError) as error:
        raise LoreError(f"{str(path)!r} is not a usable path ({error}); check its spelling") from error


def _has_lore_folder(folder: Path) -> bool:
    # LORE_HOME may itself be called .lore, which does not make the home folder a repository.
    return os.path.isdir(folder / LORE) and folder / LORE != data_folder()
