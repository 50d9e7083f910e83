"""One open repository, and who is acting in it. The operations on it are functions in the modules beside this one.

`catch_up` and the tombstones are slow to import, and a hook seldom needs them, so they are imported late.
"""

import functools
import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from lore_ls.actor import Actor
from lore_ls.disk.roots import NoteFolder, Roots, find_roots, open_roots, real_path
from lore_ls.errors import LoreError
from lore_ls.frozen import replace
from lore_ls.git.checkout import find_checkout
from lore_ls.index import cache_owners
from lore_ls.index.snapshot import Index, Snapshot, Tracked
from lore_ls.index.snapshot import IndexProgress as IndexProgress
from lore_ls.index.snapshot import OnProgress as OnProgress
from lore_ls.index.snapshot import PlaceKey as PlaceKey
from lore_ls.text.paths import RepoPath
from lore_ls.text.place import Place, read_spellings

if TYPE_CHECKING:
    from lore_ls.syntax.source import Source

P = ParamSpec("P")
T = TypeVar("T")


class Workspace:
    """An open repository. Safe to share between threads: a lock serialises operations."""

    def __init__(self, roots: Roots, actor: Actor, prunes: bool = False) -> None:
        """With `prunes`, `close` prunes the cache. By then a moved checkout has claimed what it still needs."""
        self.roots, self.actor, self._prunes = roots, actor, prunes
        self.index = Index(roots, actor, functools.partial(_read_forgotten_ids, roots))
        """The cache. Front ends leave it to the operations."""
        self._related: dict[Path, Workspace] = {}
        self._buffer_paths: dict[Path, RepoPath] = {}

    @classmethod
    def open(cls, folder: str | os.PathLike[str] | None, actor: Actor) -> "Workspace":
        """Opens the repository that `folder` lies in; for None LORE_ROOT, else the current folder."""
        return cls(open_roots(folder), actor, prunes=True)

    def close(self) -> None:
        with self.index.lock:
            self.index.close()
            for other in self._related.values():
                other.close()
        if self._prunes:
            prune_cache()

    @property
    def root(self) -> Path:
        """The folder that a record's `path` and `file` are relative to."""
        return self.roots.root

    def place(
        self,
        path: str | Path,
        line: int | None = None,
        symbol: str | None = None,
        snippet: str | None = None,
        end_line: int | None = None,
    ) -> Place:
        """Converts a place as a caller names it. The path may be a glob, unless a file has that very name.

        Whether the place exists is for the operation to check.
        """
        return replace(locate_place(self.roots, path), line=line, symbol=symbol, snippet=snippet, end_line=end_line)

    def parse_place(self, text: str, to_file: Callable[[str], Path] | None = None) -> Place:
        """Converts `PATH`, `PATH:LINE`, `PATH:FIRST-LAST`, `PATH#SYMBOL` or a glob. `to_file` makes a path absolute."""
        file, fields = split_place(text, to_file or self.roots.absolute)
        return self.place(file, **fields)

    def glob(self, path: str | Path) -> str:
        """Converts a glob, file or folder to exclude into a glob from the repository's top."""
        from lore_ls.text.globs import check_glob

        return check_glob(self.roots.locate(path))

    def at(self, path: str | Path) -> "Workspace":
        """Returns the workspace that holds `path`: this one, a repository inside it, or another of its worktrees."""
        file = self.roots.absolute(path)
        theirs, ours = find_checkout(real_path(file)), self.roots
        if theirs is None or theirs == ours.checkout:
            return self
        is_worktree = ours.checkout and real_path(ours.checkout.common_folder) == real_path(theirs.common_folder)
        if not is_worktree and ours.repo_path(file) is None:
            return self
        with self.index.lock:
            if theirs.root not in self._related:
                self._related[theirs.root] = Workspace(find_roots(theirs.root), self.actor)
            return self._related[theirs.root]

    def shared_snapshot(self) -> AbstractContextManager[None]:
        """Makes the operations in the block share one snapshot, so they must not write notes or code."""
        return self.index.shared_snapshot()

    def expire_notes(self) -> None:
        """Makes the next operation check every note file, also for an edit in place."""
        self.index.note_folders.expire()

    def include_notes_for(self, file: Path) -> None:
        """Reads the `.lore/` nearest to the file from now on, even in a folder that git ignores."""
        self.index.note_folders.base_for(self.roots.locate(file))

    def set_buffer(self, file: Path, text: str | None, tracked: Tracked | None = None) -> None:
        """Lays an editor's text over the file, or with None takes it off. Never waits for a running operation.

        `tracked` gives the lines that the editor has followed through the user's own edits, by their place.
        """
        path = self.roots.locate(file)
        # An editor keeps its name for a file whose real name has changed only in case.
        if (former := self._buffer_paths.pop(file, path)) != path:
            self.index.set_buffer(former, None, {})
        if text is not None:
            self._buffer_paths[file] = path
        self.index.set_buffer(path, text, tracked or {})

    def buffer_at(self, path: RepoPath) -> "tuple[Source | None, Tracked]":
        """Returns the text, parsed once, and the tracked lines that `set_buffer` laid over a file."""
        buffer = self.index.buffers.get(path)
        return (buffer.source, buffer.tracked) if buffer else (None, {})

    @property
    def is_indexing(self) -> bool:
        """Whether `catch_up` has left work, so that operations answer from what is indexed so far."""
        return self.index.is_indexing

    def catch_up(
        self, first: Sequence[Path] = (), seconds: float | None = None, on_progress: OnProgress | None = None
    ) -> IndexProgress:
        """Indexes the notes that apply to `first`, then the others for about `seconds`, or to the end."""
        from lore_ls.index.catch_up import catch_up

        return catch_up(self.index, first, seconds, on_progress)

    def update_index(self, on_progress: OnProgress | None = None) -> tuple[int, int]:
        """Does all the work that a later read would. Returns how many notes there are, and how many were placed."""
        from lore_ls.index.catch_up import update

        cache_owners.request_pruning()
        return update(self.index, on_progress)


def prune_cache() -> None:
    """Deletes what deleted checkouts left in the cache, if that is due."""
    if cache_owners.take_pruning_turn():
        from lore_ls.index.pruning import prune  # seldom due

        prune()


def split_place(text: str, to_file: Callable[[str], Path]) -> tuple[str | Path, dict[str, Any]]:
    """Splits a spelled place into its absolute path and its other fields. The reading whose file exists wins."""
    readings = [(to_file(path), fields) for path, fields in ((text, {}), *read_spellings(text))]
    existing = sorted((one for one in readings if os.path.exists(one[0])), key=lambda one: -len(str(one[0])))
    file, fields = (existing or readings[1:] or readings)[0]
    return f"{file}/" if text.endswith("/") and not existing else file, fields


def locate_place(roots: Roots, path: str | Path) -> Place:
    """Converts a path that may be a glob. One that ends with a slash takes in all that its folders hold."""
    located = roots.locate(path)
    if set(located).isdisjoint("*?[{") or os.path.lexists(roots.top / located):
        return Place(located)
    from lore_ls.text.globs import check_glob, is_glob, split_glob  # a read of a plain path never needs it

    folder, glob = split_glob(located, lambda above: os.path.lexists(roots.top / above))
    if not is_glob(glob):
        return Place(located)
    return Place(RepoPath(folder), is_folder=True, match=check_glob(glob + "/" * str(path).endswith("/")))


def operation(function: Callable[Concatenate[Snapshot, P], T]) -> Callable[Concatenate[Workspace, P], T]:
    """Turns a function of a snapshot into one of a workspace, which takes a new snapshot for each call."""

    @functools.wraps(function)
    def run(workspace: Workspace, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return workspace.index.run(lambda snap: function(snap, *args, **kwargs))

    return run


def operation_on_latest_notes(
    function: Callable[Concatenate[Snapshot, P], T],
) -> Callable[Concatenate[Workspace, P], T]:
    """Like `operation`, but it sees a note file's edit at once, which a server without inotify otherwise does not."""

    @functools.wraps(function)
    def run(workspace: Workspace, /, *args: P.args, **kwargs: P.kwargs) -> T:
        workspace.expire_notes()
        return operation(function)(workspace, *args, **kwargs)

    return run


def _read_forgotten_ids(roots: Roots, folders: Sequence[NoteFolder]) -> set[str]:
    from lore_ls.sessions.tombstones import read_tombstones

    ids = set()
    with suppress(LoreError):  # the team's tombstones come first, and need no database
        for note, _, _ in read_tombstones(roots, folders):
            ids.add(note.id)
    return ids
