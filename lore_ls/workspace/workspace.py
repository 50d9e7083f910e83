"""One open repository. The operations on it are functions in the modules beside this one."""

import os
import threading
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lore_ls.anchor.model import Anchor, Placed
from lore_ls.errors import LoreError
from lore_ls.frozen import frozen, replace
from lore_ls.git.checkout import find_checkout
from lore_ls.index.catalogue import Catalogue
from lore_ls.text.paths import RepoPath
from lore_ls.workspace.folders import NoteFolders
from lore_ls.workspace.lookout import Lookout
from lore_ls.workspace.roots import Roots, find_roots, real

# What is slow to import is imported on first use, so that a hook does not pay for it while nothing changes.
if TYPE_CHECKING:
    from lore_ls.anchor.vocabulary import Vocabulary
    from lore_ls.syntax.pieces import Pieces
    from lore_ls.syntax.source import Source
    from lore_ls.workspace.files import RecentSources
    from lore_ls.workspace.moment import Moment
    from lore_ls.workspace.origins import History


@frozen
class Buffer:
    """An editor's text of a file."""

    source: "Source"
    tracked: Mapping[str, int]
    """The lines that the editor has followed through the user's own edits, by the record's `file`."""
    pieces: "Pieces"
    anchors: dict[tuple[Path, str, str | None], Anchor]
    """Of the tracked notes, by the note's file and digest, and the history's stamp if that gave the fingerprint."""
    placed: dict[tuple[Path, str], Placed]
    """Placements already worked out in this text, by the note's file and digest."""


class Workspace:
    """Safe to share between threads: operations take turns."""

    def __init__(self, roots: Roots, folder: Path | None = None) -> None:
        self.roots = roots
        self.lock = threading.RLock()
        self.catalogue = Catalogue(roots.top)
        self.note_folders = NoteFolders(roots)
        self.lookout = Lookout(str(roots.top))
        self.is_behind = False
        """`indexing.catch_up` has left work, and until it is done other operations answer from what is indexed."""
        self.resolved = 0
        """How many placements it has had to work out and store."""
        self.shared: Callable[[], Moment] | None = None
        """Set by `together`."""
        self.carried: tuple[object, History] | None = None
        """Set by `Moment.carry_history`."""
        self.buffers: Mapping[RepoPath, Buffer] = {}
        self._folder = folder or roots.root
        self._related: dict[Path, Workspace] = {}

    @classmethod
    def open(cls, folder: str | os.PathLike[str] | None = None) -> "Workspace":
        """The workspace that `folder` lies in; by default LORE_ROOT, else the current folder."""
        try:
            given = real(Path(folder or os.environ.get("LORE_ROOT") or Path.cwd()).expanduser())
        except (FileNotFoundError, RuntimeError) as error:
            raise LoreError("the current folder no longer exists; change to the repository's folder") from error
        if not os.path.isdir(given):
            raise LoreError(f"{given} is not a folder; name the repository's folder (LORE_ROOT may be set to this)")
        return cls(find_roots(given), given)

    def for_agent(self) -> "Workspace":
        """From now on it does not know the claims that are withheld from agents, whatever is asked of it."""
        self.catalogue.is_for_agent = True
        return self

    @property
    def root(self) -> Path:
        """`root / record.path` and `root / record.file` are files on disk."""
        return self.roots.root

    @cached_property
    def recent(self) -> "RecentSources":
        from lore_ls.workspace.files import RecentSources

        return RecentSources()

    @cached_property
    def vocabulary(self) -> "Vocabulary":
        from lore_ls.anchor.vocabulary import Vocabulary

        return Vocabulary()

    def start_afresh(self, in_memory: bool) -> None:
        """With an empty cache."""
        self.catalogue.start_afresh(in_memory)
        self.lookout.forget()
        self.note_folders.expire()
        self.shared = self.carried = None

    def close(self) -> None:
        with self.lock:
            self.lookout.close()
            self.catalogue.close()
            for other in self._related.values():
                other.close()

    def at(self, path: str | Path) -> "Workspace":
        """The workspace that holds `path`: this one, a repository inside it, or another of its worktrees."""
        file = self.absolute(path)
        theirs, ours = find_checkout(real(file)), self.roots
        if theirs is None or theirs == ours.checkout:
            return self
        is_worktree = ours.checkout and ours.checkout.common_folder == theirs.common_folder
        if not is_worktree and ours.repo_path(file) is None:
            return self
        with self.lock:
            if theirs.root not in self._related:
                self._related[theirs.root] = Workspace(find_roots(theirs.root))
                self._related[theirs.root].catalogue.is_for_agent = self.catalogue.is_for_agent
            return self._related[theirs.root]

    def related(self) -> list["Workspace"]:
        """The other workspaces that `at` has opened."""
        return list(self._related.values())

    def absolute(self, path: str | Path) -> Path:
        """A relative path starts at the root, or at the folder that was opened if it exists only there."""
        spelled = path.strip().replace("\\", "/") if isinstance(path, str) else path
        tries = [self.root / spelled, self._folder / spelled]
        return next(filter(os.path.exists, tries), tries[0])

    def locate(self, path: str | Path) -> RepoPath:
        located = self.roots.repo_path(self.absolute(path))
        if located is None:
            raise LoreError(f"{path} is outside the repository at {self.roots.top}; give a path inside it")
        return located

    def shown(self, path: RepoPath, is_folder: bool = False) -> str:
        """The path as people see it: from the root, and a folder with its slash."""
        top = self.roots.top
        relative = path if self.root == top else Path(os.path.relpath(top / path, self.root)).as_posix()
        return f"{relative}/" if is_folder and relative != "." else relative

    def shown_file(self, file: Path) -> str:
        # By text, because `Path.relative_to` takes longer than all else that goes into a record.
        text, top = file.as_posix(), self.roots.top.as_posix().rstrip("/") + "/"
        return self.shown(RepoPath(text.removeprefix(top))) if text.startswith(top) else text

    def set_buffer(self, file: Path, text: str | None, tracked: Mapping[str, int] | None = None) -> None:
        """Lays an editor's text over the file, or with None takes it off. Never waits for a running operation."""
        from lore_ls.syntax.pieces import Pieces
        from lore_ls.syntax.source import Source

        path = self.locate(file)
        others = {other: buffer for other, buffer in self.buffers.items() if other != path}
        if text is not None:
            known = self.buffers.get(path)
            source = Source(path, text, known.source if known else None)
            if known and known.source.text == source.text:
                others[path] = replace(known, tracked=tracked or {}, placed={})
            else:
                pieces = Pieces(source, known.pieces if known else None)
                others[path] = Buffer(source, tracked or {}, pieces, known.anchors if known else {}, {})
        self.buffers = others
