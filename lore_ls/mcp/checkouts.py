"""Which checkout a call is about. An agent may move into a worktree or a nested repository while its server runs."""

from contextlib import suppress
from pathlib import Path

from lore_ls.actor import Actor
from lore_ls.disk.roots import real
from lore_ls.errors import LoreError
from lore_ls.render.fence import inline
from lore_ls.workspace import reads
from lore_ls.workspace.workspace import Workspace


class Checkouts:
    def __init__(self, folder: str | Path | None, actor: Actor) -> None:
        self._home = Workspace.open(folder, actor)
        self._folder = real(Path(folder or ".").expanduser())
        self._recent: list[Workspace] = []

    def close(self) -> None:
        self._home.close()

    def at(self, path: str) -> tuple[Workspace, Path]:
        """The workspace that holds the path, and the path in full. A path outside the repository is refused."""
        workspace, file = self._home.at(path), self._home.roots.absolute(path)
        workspace.roots.locate(file)
        self._recent = [workspace, *(other for other in self._recent if other is not workspace)]
        return workspace, file

    def visited(self) -> list[Workspace]:
        """The first checkout and those that calls have named, the one named last first."""
        # The folder may have become a repository since the server started.
        first = self._home if self._home.roots.checkout else self._home.at(self._home.root)
        every = dict.fromkeys([*self._recent, first])
        return [workspace for workspace in every if workspace.root.is_dir()] or [self._home]

    def current(self) -> tuple[Workspace, Path | None]:
        """The checkout that was named last, and the folder where the agent started if that lies in it."""
        workspace = self.visited()[0]
        return workspace, self._folder if workspace is self._home else None

    def repositories(self) -> list[Workspace]:
        """One checkout of each repository: its worktrees hold much the same notes."""
        latest: dict[Path, Workspace] = {}
        for workspace in self.visited():
            latest.setdefault(workspace.roots.main, workspace)
        return list(latest.values())

    def holding(self, reference: str) -> Workspace:
        """Worktrees share their ids, so the checkout that was named last wins. A note's full path settles it."""
        if Path(reference).is_absolute():
            return self._home.at(reference)
        workspaces = self.visited()
        for workspace in workspaces:
            with suppress(LoreError):
                reads.get(workspace, reference)
                return workspace
        return workspaces[0]

    def signed(self, workspace: Workspace, reply: str) -> str:
        """The reply, saying where its paths start if that is not where the agent started."""
        if workspace.root == self._folder:
            return reply
        return f"{reply}\nPaths are relative to {inline(str(workspace.root), 400)}."
