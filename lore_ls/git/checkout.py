"""A git checkout's layout, read from its files so that it costs no process and works without git."""

import os
from contextlib import suppress
from itertools import chain
from pathlib import Path

from lore_ls.frozen import frozen

_MERGE_MARKERS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


@frozen
class Copy:
    """What a private copy of a checkout has of its own. It shares the git folder."""

    original: Path
    """The root of the checkout that it is a copy of."""
    index: Path
    head: str | None
    head_file: Path
    """Changes whenever `head` does."""
    is_commit: bool
    """Whether it is a copy of `head`, and not of what is staged."""


@frozen
class Checkout:
    root: Path
    git_folder: Path
    common_folder: Path
    """The git folder that all worktrees of the repository share."""
    copy: Copy | None = None
    """Set if `root` holds a copy of what is staged, or of a commit."""

    @property
    def main(self) -> Path:
        """The folder that outlives every worktree: the main checkout, or a bare repository's own folder."""
        if self.copy or self.git_folder == self.common_folder:
            return self.root
        return self.common_folder.parent if self.common_folder.name == ".git" else self.common_folder

    def is_merging(self) -> bool:
        """Whether a merge, rebase, cherry-pick or revert is under way."""
        return any((self.git_folder / marker).exists() for marker in _MERGE_MARKERS)

    def is_sparse(self) -> bool:
        """Whether it has ever been a sparse checkout, so that git's index may list files that were left out."""
        return os.path.exists(self.git_folder / "info/sparse-checkout")

    def is_partial(self) -> bool:
        """Whether it is a partial clone, which fetches old files only when git needs them."""
        with suppress(OSError):
            return any(name.endswith(".promisor") for name in os.listdir(self.common_folder / "objects/pack"))
        return False

    def fetch_files(self) -> list[Path]:
        """Returns what changes when a partial clone has fetched something. Some may not exist."""
        return [self.common_folder / "objects/pack", self.git_folder / "FETCH_HEAD"] if self.is_partial() else []

    def read_commits(self, *names: str) -> list[str]:
        """Returns the commits in files of the git folder, such as MERGE_HEAD."""
        commits = []
        for name in names:
            with suppress(OSError, ValueError):
                commits += (self.git_folder / name).read_text(encoding="ascii").split()
        return commits

    def state_files(self) -> list[Path]:
        """Returns the files that determine HEAD, what is tracked and what is ignored. Some may not exist."""
        own = [self.git_folder / name for name in ("HEAD", "index", "reftable/tables.list", "config.worktree")]
        shared = ["packed-refs", "reftable/tables.list", "shallow", "config", "info/exclude"]
        own += [self.copy.index, self.copy.head_file] if self.copy else []
        own += self.fetch_files()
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
