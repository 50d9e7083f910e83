"""One operation's view of the repository. What it takes over from earlier ones is first checked against the disk."""

import functools
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from lore_ls.index.catalogue import BATCH
from lore_ls.index.database import CacheError
from lore_ls.workspace.workspace import Workspace

# What is slow to import is imported on first use, so that a hook does not pay for it while nothing changes.
if TYPE_CHECKING:
    from lore_ls.anchor.model import Files
    from lore_ls.git.commands import Git
    from lore_ls.sessions.claim_usage import UsageReader
    from lore_ls.text.paths import RepoPath
    from lore_ls.workspace.files import DiskFiles
    from lore_ls.workspace.origins import History

# A workspace that is behind reads only so many of the notes that have changed: the latest, its own among them.
_LATEST = 50

P = ParamSpec("P")
T = TypeVar("T")


class Moment:
    def __init__(self, workspace: Workspace, closing: ExitStack) -> None:
        self.workspace = workspace
        self.catalogue = workspace.catalogue
        self.buffers = workspace.buffers
        self.is_settled = False
        self._closing = closing
        try:
            self.listing, touched = workspace.lookout.look(self)
            has_grown = workspace.note_folders.look(self.catalogue, touched, may_sweep=not workspace.is_behind)
        except BaseException:
            workspace.lookout.forget()
            workspace.note_folders.expire()
            raise
        if has_grown or not workspace.is_behind:
            for _ in workspace.note_folders.read(
                self.catalogue, self.listing, _LATEST if workspace.is_behind else BATCH
            ):
                if workspace.is_behind:
                    break

    @cached_property
    def git(self) -> "Git":
        from lore_ls.git.commands import Git

        roots = self.workspace.roots
        return self._closing.enter_context(closing(Git(roots.top if roots.checkout else None)))

    @cached_property
    def usage(self) -> "UsageReader":
        from lore_ls.sessions.claim_usage import UsageReader

        return self._closing.enter_context(closing(UsageReader()))

    @cached_property
    def disk(self) -> "DiskFiles":
        from lore_ls.workspace.files import DiskFiles

        return DiskFiles(self.workspace.roots.top, lambda: self.listing.files, self.workspace.recent)

    @cached_property
    def unsaved(self) -> "set[RepoPath]":
        return {path for path, buffer in self.buffers.items() if buffer.source.blob != self.disk.blob(path)}

    @cached_property
    def files(self) -> "Files":
        from lore_ls.workspace.files import BufferedFiles

        sources = {path: buffer.source for path, buffer in self.buffers.items()}
        return BufferedFiles(self.disk, sources) if sources else self.disk

    @cached_property
    def history(self) -> "History":
        from lore_ls.workspace.origins import History

        return History(self.workspace.roots, self.git, self.workspace.recent, self.disk, self.unsaved)

    def carry_history(self) -> None:
        """Takes over what git told the last moment that called this, if no file has changed since. Needs `settle`."""
        ledger, carried = self.catalogue.ledger, self.workspace.carried
        state = (self.listing, ledger.follows_all(), ledger.turn(), self.unsaved)
        if carried and carried[0] == state:
            self.history = self._closing.enter_context(closing(carried[1]))
        self.workspace.carried = state, self.history


def operation(function: Callable[Concatenate[Moment, P], T]) -> Callable[Concatenate[Workspace, P], T]:
    """Makes a function of a moment into one of a workspace. It is run again if the cache turns out to be broken."""

    @functools.wraps(function)
    def run(workspace: Workspace, /, *args: P.args, **kwargs: P.kwargs) -> T:
        def attempt() -> T:
            if shared := workspace.shared:
                return function(shared(), *args, **kwargs)
            with ExitStack() as opened:
                return function(Moment(workspace, opened), *args, **kwargs)

        with workspace.lock:
            for in_memory in (False, True):
                try:
                    return attempt()
                except CacheError:
                    workspace.start_afresh(in_memory)
            return attempt()

    return run


@contextmanager
def together(workspace: Workspace) -> Iterator[None]:
    """The operations in the block share one moment, so they must not write notes or code."""
    with workspace.lock, ExitStack() as opened:
        workspace.shared = functools.cache(lambda: Moment(workspace, opened))
        try:
            yield
        finally:
            workspace.shared = None
