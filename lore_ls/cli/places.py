"""What the paths and ids on a command line mean, from the folder where it was typed."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import click

from lore_ls.actor import shell_actor
from lore_ls.cli.terminal import warn
from lore_ls.errors import LoreError
from lore_ls.render.common import counted, one_line
from lore_ls.text.place import Place
from lore_ls.workspace import reads
from lore_ls.workspace.workspace import Workspace

# The second form is how compilers and grep name a place. Its column is ignored.
_LINE_SUFFIXES = (re.compile(r"(.+):([0-9]{1,9})", re.DOTALL), re.compile(r"(.+):([0-9]{1,9}):[0-9]*", re.DOTALL))


def open_workspace(folder: Path | None = None) -> Workspace:
    """It is closed when the command ends."""
    workspace = Workspace.open(folder, shell_actor())
    click.get_current_context().call_on_close(workspace.close)
    return workspace


def at_paths(texts: Sequence[str]) -> tuple[Workspace, list[Path]]:
    """The paths, which need not exist, and the repository that holds them."""
    workspace = open_workspace()
    paths = [_path(workspace, text) for text in texts]
    holders = list(dict.fromkeys(map(workspace.at, paths))) or [workspace]
    if len(holders) > 1:
        roots = " and ".join(str(holder.root) for holder in holders)
        raise LoreError(f"the paths lie in different repositories ({roots}); run the command once for each")
    for text, path in zip(texts, paths, strict=True):
        holders[0].roots.locate(path)
        if not os.path.exists(path):
            warn(f"lore-ls: {one_line(text)} does not exist; going by the notes that name it or a folder above it")
    return holders[0], paths


def at_place(text: str, symbol: str | None) -> tuple[Workspace, Place]:
    """`PATH[:LINE]`. The reading whose file exists wins, since a name may itself end in a colon and digits."""
    workspace = open_workspace()
    readings: list[tuple[Path, int | None]] = [(_path(workspace, text), None)]
    readings += [
        (_path(workspace, found[1]), int(found[2])) for one in _LINE_SUFFIXES if (found := one.fullmatch(text))
    ]
    file, line = next((one for one in readings if os.path.exists(one[0])), readings[-1])
    holder = workspace.at(file)
    return holder, holder.place(file, line, symbol)


def at_note(workspace: Workspace, text: str) -> tuple[Workspace, str | Path]:
    """An id, the start of one, or a note's file, with the repository to look it up in."""
    file = _path(workspace, text)
    if file.suffix.lower() != ".md" or not os.path.lexists(file):
        return reads.holder_of(workspace, text), text
    holder = workspace.at(file.parent)
    # Personal notes lie in the main checkout, but are about the worktree that reads them.
    is_shared_by_worktrees = file.parent.name == "local" and holder.roots.main == workspace.roots.main
    return workspace if is_shared_by_worktrees else holder, file


def spelled(workspace: Workspace, path: str) -> str:
    """A path from the root as it must be typed here."""
    file = workspace.root / path
    return path if _path(workspace, path) == file else Path(os.path.relpath(file)).as_posix()


def artifact_from_root(workspace: Workspace, text: str) -> str:
    """`PATH[:SYMBOL]` as typed here, spelled from the root. Any other text stays as it is."""
    name, colon, within = text.partition(":")
    if not os.path.isfile(name) or not (path := workspace.roots.repo_path(Path(name).absolute())):
        return text
    return workspace.roots.display_path(path) + colon + within


def mention_withheld(workspace: Workspace) -> None:
    if count := reads.count_withheld(workspace):
        warn(
            f"lore-ls: left out {counted(count, 'claim')} from outsiders, because an agent runs this command;"
            " a person can review them in their own terminal"
        )


def _path(workspace: Workspace, text: str) -> Path:
    """From the current folder, or from the root if it exists only there."""
    from_root = workspace.roots.absolute(text)
    try:
        here = Path.cwd()
    except FileNotFoundError:
        return from_root
    typed = here / text
    # With LORE_ROOT, the current folder may have nothing to do with the repository.
    if workspace.at(typed).roots.repo_path(typed) is None and workspace.roots.repo_path(from_root) is not None:
        return from_root if workspace.roots.repo_path(here) is None else typed
    return from_root if os.path.exists(from_root) and not os.path.lexists(typed) else typed
