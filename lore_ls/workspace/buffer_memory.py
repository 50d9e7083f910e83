"""Frees what was worked out about a large open file. Its tree takes twenty times its size, and its bindings as much."""

import gc

from lore_ls.index.snapshot import Snapshot
from lore_ls.index.verdicts import forget_whole_texts
from lore_ls.text.paths import RepoPath
from lore_ls.workspace.workspace import Workspace, operation


def release_earlier_texts(workspace: Workspace, path: RepoPath) -> None:
    """Is for after the buffer has got a new text, and before that is parsed."""
    forget_whole_texts(workspace.index, path)
    # The collector does not see the size of a tree, so one that is left in a cycle would stay for long.
    gc.collect()


@operation
def release_bindings(snap: Snapshot, path: RepoPath) -> None:
    for source in filter(None, (snap.files.source(path), snap.disk.source(path))):
        vars(source).pop("bindings", None)
