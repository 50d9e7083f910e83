"""The checkouts that an agent works in. It may move into a worktree or a nested repository while its server runs."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lore_ls.actor import Actor
from lore_ls.disk.roots import real_path
from lore_ls.errors import LoreError
from lore_ls.render.fence import format_root
from lore_ls.sessions.store import Store
from lore_ls.text.place import Place
from lore_ls.workspace import reads, sessions
from lore_ls.workspace.superprojects import find_superprojects
from lore_ls.workspace.workspace import Workspace, split_place


class Checkouts:
    def __init__(self, folder: str | Path | None, actor: Actor) -> None:
        self._home = Workspace.open(folder, actor)
        self._folder = real_path(Path(folder or ".").expanduser())
        self._recent: list[Workspace] = []
        self._superprojects: dict[Path, Workspace] = {}

    def close(self) -> None:
        for workspace in (self._home, *self._superprojects.values()):
            workspace.close()

    def locate(self, path: str) -> tuple[Workspace, Path]:
        """Returns the path's workspace, now the current one, and the absolute path. Refuses an outside path."""
        workspace = self._home.at(file := self._home.roots.absolute(path))
        workspace.roots.locate(file)
        self._recent = [workspace, *(other for other in self._recent if other is not workspace)]
        return workspace, file

    def locate_place(self, text: str) -> tuple[Workspace, Place]:
        """Like `locate`, for a place that is spelled as on the command line."""
        file, fields = split_place(text, self._home.roots.absolute)
        workspace, file = self.locate(str(file) if fields else text)
        return workspace, workspace.place(file, **fields)

    def locate_beside(self, workspace: Workspace, path: str) -> Path:
        """Returns the absolute path for a further place of a note in `workspace`. Refuses another repository's."""
        if not path.strip():
            raise LoreError("also or exclude has an empty item; remove it, or give . for the repository")
        holder = self._home.at(path)
        if holder.roots.top == workspace.roots.top:
            return self._home.roots.absolute(path)
        # Replies about a worktree give paths from its root.
        if holder.roots.main == workspace.roots.main and not Path(path).is_absolute():
            return workspace.roots.absolute(path)
        raise LoreError(f"{path} is not in the note's checkout, {workspace.roots.top}; give a path inside that one")

    def list_visited(self) -> list[Workspace]:
        """Returns the first checkout and those that calls have named, the most recently named first."""
        # The folder may have become a repository since the server started.
        first = self._home if self._home.roots.checkout else self._home.at(self._home.root)
        every = dict.fromkeys([*self._recent, first])
        return [workspace for workspace in every if workspace.root.is_dir()] or [self._home]

    def list_superprojects(self, workspace: Workspace) -> list[Workspace]:
        """Returns the repositories that hold this one as a submodule, the nearest first. They are only for reading."""
        found = []
        for roots in find_superprojects(workspace.roots):
            if self._home.roots.repo_path(roots.top):
                found.append(self._home.at(roots.top))
                continue
            if roots.top not in self._superprojects:
                self._superprojects[roots.top] = Workspace(roots, workspace.actor)
            found.append(self._superprojects[roots.top])
        return found

    def get_start_folder(self, workspace: Workspace) -> Path | None:
        """Returns the folder where the agent started, if that lies in this checkout."""
        return self._folder if workspace is self._home else None

    def list_repositories(self) -> list[Workspace]:
        """Returns one checkout of each repository, since its worktrees hold much the same notes."""
        latest: dict[Path, Workspace] = {}
        for workspace in self.list_visited():
            latest.setdefault(workspace.roots.main, workspace)
        return list(latest.values())

    def find_holder(self, reference: str, to_read: bool = False) -> Workspace:
        """Finds the checkout with this note's id or file. Worktrees share ids, so the most recently named wins."""
        if Path(reference).is_absolute():
            return self._home.at(reference)
        workspaces = self.list_visited()
        outer = [one for workspace in workspaces for one in self.list_superprojects(workspace)] if to_read else []
        for workspace in (*workspaces, *outer):
            with suppress(LoreError):
                reads.get(workspace, reference)
                return workspace
        return workspaces[0]

    def append_root(self, workspace: Workspace, reply: str) -> str:
        """Adds a line that says where the reply's paths start, if that is not where the agent started."""
        return reply if workspace.root == self._folder else f"{reply}\n{format_root(workspace.root, 400)}"


@dataclass(frozen=True)
class Caller:
    """The agent that calls a tool, and its checkouts. Every handler gets it as its first argument."""

    checkouts: Checkouts
    actor: Actor

    @property
    def workspace(self) -> Workspace:
        """The checkout that a call named last."""
        return self.checkouts.list_visited()[0]

    @property
    def store(self) -> Store:
        return sessions.open_store(self.workspace)
