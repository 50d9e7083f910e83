"""The checkouts that an agent works in. It may move into a worktree or a nested repository while its server runs."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lore_ls.actor import Actor
from lore_ls.disk.roots import Roots, find_roots, real_path
from lore_ls.errors import LoreError
from lore_ls.mcp.arguments import is_placeholder
from lore_ls.mcp.start import Start, is_home
from lore_ls.render.fence import format_root
from lore_ls.sessions.store import Store
from lore_ls.settings import cache_folder
from lore_ls.text.place import Place
from lore_ls.text.windows_paths import to_native
from lore_ls.workspace import reads, sessions
from lore_ls.workspace.superprojects import find_superprojects
from lore_ls.workspace.workspace import Workspace, split_place


class Checkouts:
    """A *base* is a checkout that the server was started on or, lacking those, one that a full path has led to."""

    def __init__(self, start: Start, actor: Actor) -> None:
        self._start, self._actor = start, actor
        self._bases = {folder: Workspace.open(folder, actor) for folder in start.folders}
        self._recent: list[Workspace] = []
        self._others: dict[Path, Workspace] = {}

    def close(self) -> None:
        for workspace in (*self._bases.values(), *self._others.values()):
            workspace.close()

    @property
    def is_empty(self) -> bool:
        return not self._bases

    def locate(self, path: str) -> tuple[Workspace, Path]:
        """Returns the path's workspace, now the current one, and the absolute path. Refuses an outside path."""
        base = self._find_base(path)
        workspace = base.at(file := base.roots.absolute(path))
        workspace.roots.locate(file)
        self._recent = [workspace, *(other for other in self._recent if other is not workspace)]
        return workspace, file

    def locate_place(self, text: str) -> tuple[Workspace, Place]:
        """Like `locate`, for a place that is spelled as on the command line."""
        file, fields = split_place(text, self._find_base(text).roots.absolute)
        workspace, file = self.locate(str(file) if fields else text)
        return workspace, workspace.place(file, **fields)

    def drop_placeholder(self, path: str | None) -> str | None:
        """Returns the path, unless it is a word such as `none` that names no file."""
        if path is None or not is_placeholder(path):
            return path
        return path if path.strip() and any(one.roots.absolute(path).exists() for one in self._list_bases()) else None

    def locate_beside(self, workspace: Workspace, path: str) -> Path:
        """Returns the absolute path for a further place of a note in `workspace`. Refuses another repository's."""
        if not path.strip():
            raise LoreError("also or exclude has an empty item; remove it, or give . for the repository")
        base = self._find_base(str(workspace.root))
        holder = base.at(path)
        if holder.roots.top == workspace.roots.top:
            return base.roots.absolute(path)
        # Replies about a worktree give paths from its root.
        if holder.roots.main == workspace.roots.main and not Path(to_native(path)).is_absolute():
            return workspace.roots.absolute(path)
        raise LoreError(f"{path} is not in the note's checkout, {workspace.roots.top}; give a path inside that one")

    def list_visited(self) -> list[Workspace]:
        """Returns the bases and the checkouts that calls have named, the most recently named first."""
        if self.is_empty:
            raise LoreError(self._start.explain_absence())
        # A folder may have become a repository since the server started.
        bases = [base if base.roots.checkout else base.at(base.root) for base in self._list_bases()]
        every = dict.fromkeys([*self._recent, *bases])
        return [workspace for workspace in every if workspace.root.is_dir()] or self._list_bases()[:1]

    def list_to_brief(self) -> list[Workspace]:
        """Returns the checkout that a call named last or, until one has, all those that the agent started in."""
        return self.list_visited()[: 1 if self._recent else None]

    def list_superprojects(self, workspace: Workspace) -> list[Workspace]:
        """Returns the repositories that hold this one as a submodule, the nearest first. They are only for reading."""
        found = []
        for roots in find_superprojects(workspace.roots):
            base = next((base for base in self._list_bases() if base.roots.repo_path(roots.top)), None)
            found.append(base.at(roots.top) if base else self._open_other(roots))
        return found

    def open_empty(self) -> Workspace:
        """Returns a workspace without files, for the operations on sessions that take one."""
        (folder := real_path(cache_folder() / "no-repository")).mkdir(parents=True, exist_ok=True)
        return self._open_other(Roots(folder, folder, None))

    def get_start_folder(self, workspace: Workspace) -> Path | None:
        """Returns the folder where the agent started, if that lies in this checkout."""
        return next((folder for folder in self._start.folders if self._bases[folder] is workspace), None)

    def list_repositories(self) -> list[Workspace]:
        """Returns one checkout of each repository, since its worktrees hold much the same notes."""
        latest: dict[Path, Workspace] = {}
        for workspace in self.list_visited():
            latest.setdefault(workspace.roots.main, workspace)
        return list(latest.values())

    def find_holder(self, reference: str, to_read: bool = False) -> Workspace:
        """Finds the checkout with this note's id or file. Worktrees share ids, so the most recently named wins."""
        if Path(to_native(reference)).is_absolute():
            return self._find_base(reference).at(reference)
        workspaces = self.list_visited()
        outer = [one for workspace in workspaces for one in self.list_superprojects(workspace)] if to_read else []
        for workspace in (*workspaces, *outer):
            with suppress(LoreError):
                reads.get(workspace, reference)
                return workspace
        return workspaces[0]

    def append_root(self, workspace: Workspace, reply: str) -> str:
        """Adds a line that says where the reply's paths start, if that is not where the agent started."""
        return reply if self._start.folders == (workspace.root,) else f"{reply}\n{format_root(workspace.root, 400)}"

    def _list_bases(self) -> list[Workspace]:
        return list(self._bases.values())

    def _open_other(self, roots: Roots) -> Workspace:
        if roots.top not in self._others:
            self._others[roots.top] = Workspace(roots, self._actor)
        return self._others[roots.top]

    def _find_base(self, path: str) -> Workspace:
        """Returns the base that a path belongs to. For an outside path it is any, whose `locate` refuses it."""
        file, bases = Path(to_native(path.strip())), self._list_bases()
        if not file.is_absolute():
            return self._choose_base(path)
        if holders := [base for base in bases if base.at(file).roots.repo_path(file)]:
            return max(holders, key=lambda base: (bool(base.roots.repo_path(file)), len(base.roots.top.parts)))
        if self._start.takes_any_repository and (roots := find_roots(file)).is_project and not is_home(roots):
            roots = roots if is_home(whole := find_roots(roots.top)) else whole
            return self._bases.setdefault(roots.root, Workspace(roots, self._actor))
        if not bases:
            raise LoreError(
                f"{path} is in no repository, or only in that of the home folder. Give a path in a project that has"
                " .git or .lore, or ask your user to name the folder in the server's command: `lore-ls mcp ROOT`"
            )
        return bases[0]

    def _choose_base(self, path: str) -> Workspace:
        """Returns the one base in which most of a relative path exists."""
        if not (bases := self._list_bases()):
            raise LoreError(self._start.explain_absence())
        if len(bases) == 1:
            return bases[0]
        missing = {base: _count_missing(Path(split_place(path, base.roots.absolute)[0])) for base in bases}
        best = [base for base in bases if missing[base] == min(missing.values())]
        if len(best) > 1:
            raise LoreError(f"{path} could be in {' or '.join(str(one.root) for one in best)}; give its full path")
        return best[0]


def _count_missing(file: Path) -> int:
    return sum(not os.path.lexists(one) for one in (file, *file.parents))


@dataclass(frozen=True)
class Caller:
    """The agent that calls a tool, and its checkouts. Every handler gets it as its first argument."""

    checkouts: Checkouts
    actor: Actor
    needs_repository: bool = True
    """False for a tool on the sessions of all projects, which a chat program may call with no folder open."""

    @property
    def is_outside(self) -> bool:
        """Whether the call goes ahead without a repository."""
        return self.checkouts.is_empty and not self.needs_repository

    @property
    def workspace(self) -> Workspace:
        """The checkout that a call named last."""
        return self.checkouts.open_empty() if self.is_outside else self.checkouts.list_visited()[0]

    @property
    def store(self) -> Store:
        return Store() if self.is_outside else sessions.open_store(self.workspace)
