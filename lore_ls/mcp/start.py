"""Decides which folders the server works on. A client may start it anywhere, so the current folder comes last."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lore_ls.disk.roots import Roots, open_roots
from lore_ls.errors import LoreError

# As in `${workspaceFolder}`, `$PWD`, `$(pwd)`, `%CD%` and `{{root}}`.
_VARIABLE = re.compile(r"\$[{(\w]|%\w+%|\{\{")


@dataclass(frozen=True)
class Start:
    folders: tuple[Path, ...]
    """One for each repository. There are none if all that was offered belongs to a home folder."""
    takes_any_repository: bool = False
    """Whether a full path may lead to any repository, as it may when nothing else has named one."""
    refused: Roots | None = None
    """A folder that was offered, and belongs to a home folder."""

    def explain_absence(self) -> str:
        name = "or ask your user to name the repository in the server's command: `lore-ls mcp ROOT`"
        if self.refused and self.refused.start != self.refused.root:
            return (
                f"{self.refused.start} has no repository of its own, and its notes would go to {self.refused.root},"
                f" which is no project. Run `git init` in it and restart this server, {name}"
            )
        where = f"{self.refused.root}, which is no project" if self.refused else "a folder that is gone"
        return (
            f"no repository is known: the server was started in {where}, and the client names none. Give the full"
            f" path of a file in the repository (to lore_read, if this tool takes none), {name}"
        )


def find_named_start(root: str | Path | None) -> Start | None:
    """Returns the folder that the command or a variable names, if any does. Raises if it is no folder."""
    by_user = (root, os.environ.get("LORE_ROOT"))
    for given in (*by_user, os.environ.get("CLAUDE_PROJECT_DIR")):
        text = str(given or "")
        if not text.strip() or (_VARIABLE.search(text) and not os.path.isdir(text)):
            continue
        roots = open_roots(text)
        # `.` is wherever the client happened to start the server.
        is_deliberate = given in by_user and os.path.isabs(os.path.expanduser(text))
        if is_deliberate or not is_home(roots):
            return Start((roots.start or roots.root,))
    return None


def choose_start(client_roots: Sequence[Path]) -> Start:
    """Returns the client's roots, else the current folder."""
    here, offered = _open_existing([Path()]), _open_existing(client_roots)
    # An agent in a subfolder gives paths from there.
    inside = [one for one in here if any(one.root == root.root for root in offered)]
    by_top: dict[Path, Path] = {}
    for roots in [*inside, *offered] or here:
        if not is_home(roots):
            by_top.setdefault(roots.top, roots.start or roots.root)
    is_named = bool(by_top) and bool(offered or here[0].is_project)
    return Start(tuple(by_top.values()), not is_named, next(filter(is_home, offered or here), None))


def is_home(roots: Roots) -> bool:
    """Whether notes would go to the home folder, the top of a drive, or a plain folder between them."""
    home = Path(os.path.realpath(os.path.expanduser("~")))
    return roots.root in (home, roots.root.parent) or (roots.root in home.parents and not roots.is_project)


def _open_existing(folders: Sequence[Path]) -> list[Roots]:
    found = []
    for folder in folders:
        with suppress(LoreError):
            found.append(open_roots(folder))
    return found
