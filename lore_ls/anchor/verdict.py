"""Decides a placed note's freshness by meaning, and records which other files that depended on.

The resolver compares fingerprints. `meaning` may then clear a change, and `context` may find one.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal

from lore_ls.anchor.model import Anchor, Baseline, Files, Placed
from lore_ls.frozen import replace
from lore_ls.syntax.source import Source
from lore_ls.text.paths import Paths, RepoPath, as_paths, basename


def judge(
    anchor: Anchor, find_baseline: Callable[[], Baseline | None], files: Files, placed: Placed, text: str
) -> Placed:
    """Returns the placement with its final freshness. `text` is the note's title and body."""
    if placed.placement != "line" or placed.freshness == "unknown":
        return placed
    recording = _RecordingFiles(files)
    is_fresh = placed.freshness == "fresh"
    # A hook comes here after each edit, and most often needs neither module.
    if not is_fresh:
        from lore_ls.anchor.meaning import is_harmless

        is_fresh = is_harmless(anchor, find_baseline, recording, placed, text)
    if is_fresh and anchor.context:
        from lore_ls.anchor.context import has_context_changed

        is_fresh = not has_context_changed(anchor, recording, placed)
    depends_on = tuple(sorted(recording.used - {placed.path}))
    return replace(placed, freshness="fresh" if is_fresh else "changed", depends_on=depends_on)


def list_context_files(files: Files, placed: Placed) -> set[str]:
    """Returns what the placed code's context depends on, in the form of `Placed.depends_on`."""
    from lore_ls.anchor.context import capture_context

    recording = _RecordingFiles(files)
    capture_context(recording, placed)
    return recording.used


class _RecordingPaths(Paths):
    """Records the name of each file that is asked for. A search through all paths is recorded as `/*`."""

    def __init__(self, paths: Paths, used: set[str]) -> None:
        self._inner, self._used = paths, used

    def __contains__(self, path: object) -> bool:
        self._used.add(f"/{basename(str(path))}")
        return path in self._inner

    def __iter__(self) -> Iterator[RepoPath]:
        self._used.add("/*")
        return iter(self._inner)

    def __len__(self) -> int:
        return len(self._inner)

    def ending_with(self, tail: str) -> list[RepoPath]:
        self._used.add(f"/{basename(tail)}")
        return self._inner.ending_with(tail)


class _RecordingFiles:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.used: set[str] = set()

    @cached_property
    def _paths(self) -> Paths:
        return _RecordingPaths(as_paths(self._files.paths()), self.used)

    def paths(self) -> Paths:
        return self._paths

    def kind(self, path: RepoPath) -> Literal["file", "folder"] | None:
        return self._use(path).kind(path)

    def has_files_in(self, path: RepoPath) -> bool:
        return self._use(path).has_files_in(path)

    def source(self, path: RepoPath) -> Source | None:
        return self._use(path).source(path)

    def blob(self, path: RepoPath) -> str | None:
        return self._use(path).blob(path)

    def version(self, path: RepoPath) -> str | None:
        return self._use(path).version(path)

    def _use(self, path: RepoPath) -> Files:
        self.used.add(path)
        return self._files
