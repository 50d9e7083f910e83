"""Opens what will be committed, or a commit that is being pushed, as a workspace of its own.

It is a copy in the cache, so every operation works on it as on a fresh clone: it has the team's notes and no personal
ones. Its cache is kept too, so that the next commit places only the notes that it concerns.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

from lore_ls.disk.roots import Roots, real_path
from lore_ls.errors import LoreError, cause_and_fix
from lore_ls.git.copy import update_copy
from lore_ls.index.cache_owners import checkout_key
from lore_ls.settings import cache_folder
from lore_ls.workspace.workspace import Workspace

# Another check of this checkout may be making its first copy.
_LOCK_SECONDS = 300


class Push(NamedTuple):
    start: str | None
    """What the remote's branch has, or where a new branch begins. None if the whole history is pushed."""
    end: str
    remote: str | None


def read_push(environment: Mapping[str, str]) -> Push | None:
    """Returns the commits that the pre-commit tool names for its hooks at a push, or after its `--from-ref`."""
    end = environment.get("PRE_COMMIT_TO_REF") or environment.get("PRE_COMMIT_LOCAL_BRANCH")
    start, remote = environment.get("PRE_COMMIT_FROM_REF"), environment.get("PRE_COMMIT_REMOTE_NAME")
    return Push(start or None, end, remote or None) if end else None


@contextmanager
def open_copy(workspace: Workspace, revision: str | None = None) -> Iterator[Workspace]:
    """Opens a copy of what is staged, or of a commit. A record's paths read as in the workspace itself."""
    import filelock  # slow to import, and most checks never need it

    roots = workspace.roots
    if roots.checkout is None:
        raise LoreError(f"{roots.top} is in no git repository, so nothing is staged; run `lore-ls check` by itself")
    folder = real_path(cache_folder()) / "copies" / checkout_key(roots.top)
    with ExitStack() as opened:
        try:
            folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            opened.enter_context(filelock.FileLock(f"{folder}.lock", timeout=_LOCK_SECONDS))
            folder.mkdir(exist_ok=True)
            checkout = update_copy(roots.checkout, folder, revision)
        except filelock.Timeout:
            raise LoreError("another check of this checkout is still running; stop it, or try again") from None
        except OSError as error:
            raise LoreError(f"cannot copy the files to check into {folder}: {cause_and_fix(error)}") from error
        copied = Roots(checkout.root, checkout.root / roots.root.relative_to(roots.top), checkout)
        yield opened.enter_context(closing(Workspace(copied, workspace.actor)))
