"""Frees what was worked out about a large open file. Its tree takes twenty times its size, and its bindings as much."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from lore_ls.index.verdicts import forget_whole_texts
from lore_ls.text.paths import RepoPath
from lore_ls.workspace.workspace import Workspace

# From here on, memory counts for more than working something out again.
_HUGE_CHARACTERS = 300_000


def release_earlier_texts(workspace: Workspace, path: RepoPath) -> None:
    """Is for after the buffer has got a new text, and before that is parsed."""
    with workspace.index.lock:
        forget_whole_texts(workspace.index, path)
        if _is_huge(workspace, path):
            workspace.index.sources.forget(path)
    # The collector does not see the size of a tree, so one that is left in a cycle would stay for long.
    gc.collect()


def release_saved_texts(workspace: Workspace) -> None:
    """Drops the saved and committed texts of the huge open files, which placing or explaining a note has parsed."""
    with workspace.index.lock:
        huge = {path for path in workspace.index.buffers if _is_huge(workspace, path)}
        for path in huge and huge & workspace.index.sources.parsed_paths():
            workspace.index.sources.forget(path)
            gc.collect()
            _return_free_memory()


@contextmanager
def sparing_memory(workspace: Workspace, path: RepoPath) -> Iterator[None]:
    """Is for work that needs the buffer's bindings: drops the file's other texts before it, and the bindings after."""
    release_saved_texts(workspace)
    yield
    if _is_huge(workspace, path):
        vars(workspace.buffer_at(path)[0]).pop("bindings", None)
        _return_free_memory()


def _return_free_memory() -> None:
    """glibc keeps what a tree has freed, for as long as anything lies above it on the heap."""
    if sys.platform == "linux":
        import ctypes  # only a huge file needs it

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)


def _is_huge(workspace: Workspace, path: RepoPath) -> bool:
    source = workspace.buffer_at(path)[0]
    return source is not None and len(source.text) > _HUGE_CHARACTERS
