"""Opens the repositories that a hook call concerns, and spells their paths for the agent."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from lore_ls.actor import Actor
from lore_ls.disk.roots import LORE, Roots, find_roots, real_path
from lore_ls.errors import LoreError
from lore_ls.frozen import frozen, replace
from lore_ls.hooks.payloads import HookCall
from lore_ls.workspace.backlog import hurry
from lore_ls.workspace.records import Record
from lore_ls.workspace.superprojects import find_superprojects, make_paths_absolute
from lore_ls.workspace.workspace import Workspace


@frozen
class Repository:
    workspace: Workspace
    folder: Path | None
    """The folder in it where the agent works. None if the agent only reaches into it."""
    files: list[Path]
    is_home: bool
    """Whether the agent's paths start from its root. Those of any other repository are shown in full."""
    superprojects: list[str]
    """The tops of the repositories that hold it as a submodule."""

    @property
    def top(self) -> str:
        return str(self.workspace.roots.top)

    def qualify(self, record: Record) -> Record:
        """Makes the record's file absolute, and its paths too unless this is the agent's first repository."""
        root = self.workspace.root
        shown = record if self.is_home else make_paths_absolute(record, root)
        return replace(shown, file=os.path.normpath(root / record.file))


def open_repositories(call: HookCall, stack: ExitStack, also: Sequence[str] = ()) -> list[Repository]:
    """Opens those that the agent works in, then those that only its files or `also` lie in.

    Each is followed by those that hold it as a submodule. The notes on the files and folders are indexed first.
    """
    repos: dict[Path, Repository] = {}

    def add(roots: Roots, outer: Sequence[Roots], folder: Path | None, file: Path | None) -> None:
        if roots.top not in repos:
            workspace = Workspace(roots if folder else find_roots(roots.top), Actor("agent", call.protocol.name))
            stack.callback(workspace.close)
            stack.enter_context(workspace.shared_snapshot())
            tops = [str(one.top) for one in outer]
            repos[roots.top] = Repository(workspace, folder, [], bool(folder) and not repos, tops)
        if file and not {LORE, ".git"} & set(file.relative_to(roots.top).parts):
            repos[roots.top].files.append(file)

    for given in (*call.folders, *call.files, *filter(os.path.isdir, also)):
        with suppress(LoreError):
            path = real_path(Path(given))
            roots, is_folder = find_roots(path), given in call.folders and os.path.isdir(path)
            chain = [roots, *find_superprojects(roots)] if roots.is_project else []
            for at, one in enumerate(chain, 1):
                add(one, chain[at:], path if is_folder else None, path if given in call.files else None)
    for repo in repos.values():
        hurry(repo.workspace, [*repo.files, *filter(None, [repo.folder])])
    return list(repos.values())


def find_origin(repos: Sequence[Repository]) -> Path | None:
    """Returns the folder that an answer's paths start from, if the agent is not there."""
    home = next((repo for repo in repos if repo.folder), None)
    return home.workspace.root if home and home.folder != home.workspace.root else None
