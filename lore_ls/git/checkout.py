"""A git checkout's layout, read from its files so that it costs no process and works without git."""

import os
from contextlib import suppress
from itertools import chain
from pathlib import Path

from lore_ls.frozen import frozen

_MERGE_MARKERS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


@frozen
class Checkout:
    root: Path
    git_folder: Path
    common_folder: Path
    """The git folder that all worktrees of the repository share."""

    @property
    def main(self) -> Path:
        """The folder that outlives every worktree: the main checkout, or a bare repository's own folder."""
        if self.git_folder == self.common_folder:
            return self.root
        return self.common_folder.parent if self.common_folder.name == ".git" else self.common_folder

    def is_merging(self) -> bool:
        """Whether a merge, rebase, cherry-pick or revert is under way."""
        return any((self.git_folder / marker).exists() for marker in _MERGE_MARKERS)

    def state_files(self) -> list[Path]:
        """Returns the files that determine HEAD, what is tracked and what is ignored. Some may not exist."""
        own = [self.git_folder / name for name in ("HEAD", "index", "reftable/tables.list", "config.worktree")]
        shared = ["packed-refs", "reftable/tables.list", "shallow", "config", "info/exclude"]
        with suppress(OSError, ValueError):
            shared += (self.git_folder / "HEAD").read_text(encoding="utf-8").partition("ref:")[2].split()[:1]
        return [*own, *(self.common_folder / name for name in shared)]

    def shallow_boundary(self) -> list[str]:
        """Returns the commits whose parents a shallow clone lacks. Each seems to add every file."""
        try:
            return (self.common_folder / "shallow").read_text(encoding="ascii").split()
        except OSError:
            return []


def find_checkout(folder: Path) -> Checkout | None:
    for root in chain([folder], folder.parents):
        if not os.path.lexists(os.path.join(root, ".git")):
            continue
        git_folder = _read_pointer(root / ".git", "gitdir:") or root / ".git"
        if os.path.isfile(git_folder / "HEAD"):
            return Checkout(root, git_folder, _read_pointer(git_folder / "commondir") or git_folder)
    return None


def _read_pointer(file: Path, prefix: str = "") -> Path | None:
    """Returns the path that a file such as `.git` or `commondir` points to, or None if it cannot be read."""
    try:
        target = file.read_text(encoding="utf-8").removeprefix(prefix).strip()
        return (file.parent / target).resolve()
    except (OSError, ValueError, RuntimeError):
        return None
