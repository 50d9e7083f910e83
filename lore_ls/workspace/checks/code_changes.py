"""Compares a note's places in a base with today's: what was done to their code, and on which line that shows."""

import difflib
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from lore_ls.anchor.context import capture_context, find_differences, find_stored_constants
from lore_ls.anchor.freshness import is_comment_or_prose
from lore_ls.anchor.model import Anchor, Files, Placed
from lore_ls.anchor.ranges import find_noted_lines, fingerprint_place
from lore_ls.disk.files import CommitFiles, is_annotatable
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.diffs import GAP, make_diff, shorten
from lore_ls.index.placer import place_in
from lore_ls.index.snapshot import Snapshot
from lore_ls.syntax.constants import Constant
from lore_ls.syntax.source import Source
from lore_ls.text.lines import count_common_prefix
from lore_ls.text.paths import ROOT, RepoPath, is_within
from lore_ls.workspace.check_records import CodeChange, Mark


class Hunk(NamedTuple):
    """The line numbers of a run of lines that were replaced, and of those that took their place."""

    old: range
    new: range


class Comparison:
    """The base's files against today's. It remembers its diffs, so use one for one snapshot."""

    def __init__(self, snap: Snapshot, base: CommitFiles) -> None:
        self._snap, self.base = snap, base
        self._find_hunks: Callable[[RepoPath, RepoPath], list[Hunk]] = cache(self._compute_hunks)

    @cached_property
    def changed(self) -> set[RepoPath]:
        """The files that were added, edited or deleted."""
        return {path for path in self.base.changed() if is_annotatable(path) and self._differs(path)}

    def compare(self, entry: NoteEntry, placed: Placed, is_wanted: Callable[[RepoPath], bool]) -> CodeChange | None:
        """Returns what was done at a place that is at `placed` today. In a folder, only the wanted files count."""
        if placed.is_folder or self.base.kind(entry.stored_path) == "folder":
            return self._compare_folder(entry, placed, is_wanted)
        may_have_left = self.changed and (placed.placement == "lost" or placed.path != entry.stored_path)
        if not may_have_left and self.changed.isdisjoint((placed.path, *placed.depends_on)):
            return None
        was = place_in(self._snap, self.base, entry)
        if self.changed.isdisjoint((was.path, placed.path, *placed.depends_on)):
            return None
        return self._compare_code(was, placed) if entry.place.is_on_code else self._compare_file(was, placed)

    def mark_nearest(self, path: RepoPath, first: int, last: int, old_path: RepoPath | None = None) -> Mark | None:
        """Marks the edited line that is nearest to these lines, code before comments. None if the file has no edit."""
        source = self._snap.files.source(path)
        if source is None or (is_annotatable(path) and path not in self.changed):
            return None
        hunks = self._find_hunks(self._find_former_path(path, old_path), path)
        # Where lines were only deleted, a diff shows the line on either side.
        edited = [(line, False) for hunk in hunks for line in hunk.new]
        edited += [(line, True) for hunk in hunks if not hunk.new for line in (hunk.new.start - 1, hunk.new.start)]

        def rank(line: int, is_beside: bool) -> tuple[int, bool, bool, int]:
            distance = max(first - line, line - last, 0)
            return distance, not distance and is_comment_or_prose(source, line), is_beside, line

        best = min((rank(*one) for one in edited if 1 <= one[0] <= len(source.lines)), default=None)
        return Mark(path, best[-1]) if best else None

    def mark_former(self, path: RepoPath, first: int, last: int, old_path: RepoPath | None = None) -> Mark | None:
        """Marks what took the place of these lines of the base. None if they were not edited."""
        hunks = self._find_hunks(old_path or path, path) if self._snap.files.kind(path) else []
        if (hunk := next((one for one in hunks if one.old.start <= last and first < one.old.stop), None)) is None:
            return None
        line = hunk.new.start + max(0, min(first - hunk.old.start, len(hunk.new) - 1))
        return self.mark_nearest(path, line, line, old_path)

    def _differs(self, path: RepoPath) -> bool:
        """Git also lists a file whose mode or line endings differ."""
        old, new = self.base.source(path), self._snap.files.source(path)
        return old is None or new is None or old.lines != new.lines

    def _compute_hunks(self, old_path: RepoPath, path: RepoPath) -> list[Hunk]:
        return find_hunks(_read_all(self.base, old_path), _read_all(self._snap.files, path))

    def _find_former_path(self, path: RepoPath, old_path: RepoPath | None) -> RepoPath:
        """Returns the file that a code host compares this one with: itself, unless it was renamed."""
        is_renamed = old_path and not self._snap.files.kind(old_path) and not self.base.kind(path)
        return old_path if old_path and is_renamed else path

    def _compare_folder(
        self, entry: NoteEntry, placed: Placed, is_wanted: Callable[[RepoPath], bool]
    ) -> CodeChange | None:
        if placed.path == ROOT and not placed.match:
            return None  # every change would touch it
        places = (placed.bare(), replace(entry.place.bare(), path=entry.stored_path))
        inside = (path for path in self.changed if any(is_within(path, one.path) for one in places))
        covered = (path for path in inside if not placed.is_glob or any(one.glob_covers(path) for one in places))
        if not (files := sorted(filter(is_wanted, covered))):
            return None
        show = self._snap.roots.display_path
        change = CodeChange("edited", show(placed.path, True), files=tuple(map(show, files)))
        if placed.placement == "lost":
            return replace(change, how="deleted")
        if placed.path != entry.stored_path and self.base.kind(entry.stored_path):
            return replace(change, how="moved", remark=f"It was {show(entry.stored_path, True)}.")
        return replace(change, mark=next(filter(None, (self.mark_nearest(one, 1, 1) for one in files)), None))

    def _compare_file(self, was: Placed, placed: Placed) -> CodeChange | None:
        show = self._snap.roots.display_path
        if placed.placement == "lost":
            return None if was.placement == "lost" else CodeChange("deleted", show(was.path))
        mark = self.mark_nearest(placed.path, 1, 1, was.path)
        if was.placement == "lost":
            return CodeChange("added", show(placed.path), mark=mark)
        old, new = _read_all(self.base, was.path), _read_all(self._snap.files, placed.path)
        hunks = self._find_hunks(was.path, placed.path)
        # `make_diff` reads only so many lines, and the first edit may lie beyond them.
        start = max(0, hunks[0].old.start - 2) if hunks else 0
        diff, remark = shorten(make_diff(old[start:], new[start:])), self._describe_move(was, placed)
        return CodeChange("moved" if remark and not diff else "edited", show(placed.path), diff, remark, mark=mark)

    def _compare_code(self, was: Placed, placed: Placed) -> CodeChange | None:
        show = self._snap.roots.display_path
        old = self.base.source(was.path) if was.placement == "line" else None
        new = self._snap.files.source(placed.path) if placed.placement == "line" else None
        if new is None:
            if old is None and was.placement in (placed.placement, "lost"):
                return None
            diff = shorten(make_diff(_read_noted(old, was), [])) if old else ()
            return CodeChange("deleted", show(was.path), diff, mark=self._mark_deletion(was, placed, old))
        first, last = find_noted_lines(new, placed)
        mark, after = self.mark_nearest(placed.path, first, last, was.path), _read_noted(new, placed)
        if old is None:
            return CodeChange("added", show(placed.path), shorten(make_diff([], after)), mark=mark)
        before, moved = _read_noted(old, was), self._describe_move(was, placed)
        is_same_code = fingerprint_place(old, was) == fingerprint_place(new, placed)
        own = CodeChange("edited", show(placed.path), tuple(make_diff(before, after)), moved, mark=mark)
        around = list(self._compare_context(was, placed, own))
        if not is_same_code and not own.diff:
            own = replace(own, diff=self._show_hunk(was, mark), remark="The block around the noted code has changed.")
        # The part that changes the meaning comes first, and has the mark.
        parts = [*around, own] if is_same_code else [own, *around]
        if around or own.diff:
            rows = [row for part in parts if part.diff for row in (GAP, *part.diff)][1:]
            remark = " ".join(part.remark for part in parts if part.remark) or None
            return replace(own, diff=shorten(rows), remark=remark, mark=parts[0].mark or mark)
        hunks = self._find_hunks(was.path, placed.path)
        is_rewritten = any(hunk.new and hunk.new.start <= last and first < hunk.new.stop for hunk in hunks)
        return replace(own, how="moved") if moved or is_rewritten else None

    def _compare_context(self, was: Placed, placed: Placed, own: CodeChange) -> Iterator[CodeChange]:
        """Yields what has changed outside the noted lines: the constants that they read, and whether they can run."""
        anchor = Anchor(**vars(was.bare()), context=capture_context(self.base, was))
        for difference in find_differences(anchor, self._snap.files, placed):
            if constant := difference.constant:
                old = [one for one in find_stored_constants(anchor, self.base, was) if one.name == constant.name]
                diff = tuple(make_diff(_read_constant(old[0]) if old else [], _read_constant(constant)))
                path, values = constant.source.path, constant.values
                remark = f"It reads the constant `{constant.name}` in {self._snap.roots.display_path(path)}."
                mark = self.mark_nearest(path, values[0].first, values[-1].last)
            else:
                line = difference.dead.cause_line if difference.dead else placed.line or 1
                mark = self.mark_nearest(placed.path, line, line, was.path)
                diff = () if own.diff else self._show_hunk(was, mark)
                remark = "The noted code can no longer run." if difference.dead else "The noted code can run again."
            yield replace(own, diff=diff, remark=remark, mark=mark)

    def _show_hunk(self, was: Placed, mark: Mark | None) -> tuple[str, ...]:
        """Returns the diff of the edit at the mark."""
        if mark is None or mark.line is None:
            return ()
        path, line = RepoPath(mark.path), mark.line
        former = self._find_former_path(path, was.path)
        hunk = min(self._find_hunks(former, path), key=lambda one: max(one.new.start - line, line - one.new.stop + 1))
        old, new = _read_all(self.base, former), _read_all(self._snap.files, path)
        return tuple(make_diff(old[hunk.old.start - 1 : hunk.old.stop], new[hunk.new.start - 1 : hunk.new.stop]))

    def _mark_deletion(self, was: Placed, placed: Placed, old: Source | None) -> Mark | None:
        """Marks where the code was or, if that file is gone, the likeliest place that it went to."""
        path = placed.path if placed.placement == "symbol" and not self._snap.files.kind(was.path) else was.path
        first, last = find_noted_lines(old, was) if old else (was.line or 1, was.line or 1)
        likely = (self.mark_nearest(RepoPath(one.path), one.line or 1, one.line or 1) for one in placed.candidates)
        return self.mark_former(path, first, last, was.path) or next(filter(None, likely), None)

    def _describe_move(self, was: Placed, placed: Placed) -> str | None:
        if was.path != placed.path:
            return f"It was in {self._snap.roots.display_path(was.path)}."
        return f"It was in `{was.symbol}`." if was.symbol and was.symbol != placed.symbol else None


def find_hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    # difflib's time grows with the square of what lies between the first edit and the last.
    head = count_common_prefix(old, new)
    tail = count_common_prefix(reversed(old[head:]), reversed(new[head:]))
    steps = difflib.SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail]).get_opcodes()
    at = head + 1
    return [Hunk(range(a + at, b + at), range(c + at, d + at)) for tag, a, b, c, d in steps if tag != "equal"]


def _read_all(files: Files, path: RepoPath) -> Sequence[str]:
    source = files.source(path)
    return source.lines if source else ()


def _read_noted(source: Source, placed: Placed) -> list[str]:
    first, last = find_noted_lines(source, placed)
    return textwrap.dedent("\n".join(source.lines[first - 1 : last])).split("\n")


def _read_constant(constant: Constant) -> list[str]:
    return [row for value in constant.values for row in constant.source.lines[value.first - 1 : value.last]]
