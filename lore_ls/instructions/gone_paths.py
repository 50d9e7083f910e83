"""Tells whether a path in an instruction file names anything, and else which commit took that away and where to."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property
from urllib.parse import quote

from rapidfuzz.fuzz import ratio

from lore_ls.anchor.model import Anchor, Origin
from lore_ls.anchor.paths import place_path
from lore_ls.disk.files import DiskFiles
from lore_ls.git.changes import FileChange
from lore_ls.instructions.documents import Document, Reference
from lore_ls.instructions.names import scope_of
from lore_ls.instructions.roles import is_sample
from lore_ls.instructions.timeline import Break, DeletedOrAddedFiles, Timeline
from lore_ls.text.paths import ROOT, Paths, RepoPath, basename, folders_above, is_within, lineage, parent, relative_to

# A path that this many others end with, as `src/index.ts`, is a convention and not one file.
_CONVENTION = 2
_MAX_RENAMES = 10
# A file's successor is sought among this many of those that a commit added, the most alike in name first.
_MAX_SUCCESSORS = 40


class PresentPaths:
    def __init__(self, disk: DiskFiles, unseen: Collection[RepoPath], submodules: Collection[RepoPath]) -> None:
        """Takes the files that a sparse checkout leaves out as `unseen`."""
        self._disk, self._submodules = disk, submodules
        files = {*(path for path in disk.paths() if disk.kind(path)), *unseen, *submodules}
        self._all = Paths(files | folders_above(files))

    def has(self, path: RepoPath) -> bool:
        """Takes in what git ignores, but not a folder that holds only that, as a move leaves behind."""
        is_in_submodule = any(folder in self._submodules for folder in lineage(path))
        return path in self._all or is_in_submodule or self._disk.kind(path) == "file"

    def ending_with(self, tail: str) -> list[RepoPath]:
        return self._all.ending_with(tail)

    def may_resolve(self, reference: Reference) -> bool:
        """Whether some path ends with it, which is what it means unless history shows that it meant another."""
        return bool((tail := _read_tail(reference)) and self.ending_with(tail))

    def resolves(self, document: Document, reference: Reference) -> bool:
        if any(map(self.has, list_readings(document, reference).values())):
            return True
        tail = _read_tail(reference)
        return tail is not None and len(self.ending_with(tail)) >= (_CONVENTION if "/" in tail else 1)


def list_readings(document: Document, reference: Reference) -> dict[RepoPath, RepoPath]:
    """Returns the paths that it may be, by the folder that it would then start from."""
    name = reference.name.replace("\\", "/")
    own = [] if name.startswith("/") else [parent(document.path), scope_of(document.path)]
    paths = {folder: posixpath.normpath(posixpath.join(folder, name.lstrip("/"))) for folder in [*own, ROOT]}
    return {folder: RepoPath(path) for folder, path in paths.items() if not f"{path}/".startswith("../")}


def _read_tail(reference: Reference) -> str | None:
    """Returns the path if it may be just the end of one. In a code block, it may start from some other file."""
    name = reference.name.replace("\\", "/")
    if reference.form in ("link", "import") or name.startswith("/"):
        return None
    return re.sub(r"^(\.\.?/)+", "", name).rstrip("/")


class GonePaths:
    def __init__(self, timeline: Timeline, present: PresentPaths) -> None:
        self._timeline, self._present = timeline, present
        self._follow = cache(self._find_new_path)

    def find_break(self, document: Document, reference: Reference) -> tuple[RepoPath, Break] | None:
        """Returns the path that it named too."""
        readings, tail = list_readings(document, reference), _read_tail(reference)
        start = next((folder for folder, path in readings.items() if path in self._deletions), None)
        if start:
            path = readings[start]
        elif tail and (gone := self._find_by_tail(tail, scope_of(document.path))):
            path = gone
        else:
            return None
        new = self._follow(path)
        if tail and any(other != new and not is_sample(other) for other in self._present.ending_with(tail)):
            return None
        commits = self._timeline.latest_first(one.commit for one in self._deletions[path])
        if self._deletions[path][0].path != path:
            # A folder lasts until its last file goes.
            commits = commits[:1]
        return path, Break(commits, _respell(reference, path, new, start) if new else None)

    def _find_by_tail(self, tail: str, scope: RepoPath) -> RepoPath | None:
        if self._present.ending_with(tail):
            return None
        found = [path for path in self._deleted.ending_with(tail) if not is_sample(parent(path)) or is_sample(tail)]
        found = [path for path in found if is_within(path, scope)] or (found if "/" in tail else [])
        return min(found, key=lambda path: self._timeline.order[self._deletions[path][0].commit], default=None)

    @cached_property
    def _deletions(self) -> dict[RepoPath, list[FileChange]]:
        """The deletions of each file, and of the files in each folder."""
        found = defaultdict(list)
        for change in self._timeline.changes:
            for path in lineage(change.path)[1:] if change.new is None else ():
                found[path].append(change)
        return dict(found)

    @cached_property
    def _deleted(self) -> Paths:
        return Paths(self._deletions)

    def _find_new_path(self, path: RepoPath) -> RepoPath | None:
        """Follows a file or folder through its renames to one that is there today."""
        for _ in range(_MAX_RENAMES):
            new = self._find_successor(path) if path in self._deletions else None
            if new is None or self._present.has(new):
                return new
            path = new
        return None

    def _find_successor(self, path: RepoPath) -> RepoPath | None:
        last = self._deletions[path][0]
        changes = self._timeline.by_commit[last.commit]
        deleted = {one.path: one.old for one in changes if one.old and not one.new and is_within(one.path, path)}
        added = {one.path: one.new for one in changes if one.new and not one.old}
        if last.path == path:
            same = [other for other, id in added.items() if id == last.old]
            # Empty files are all the same.
            same = same if self._timeline.read(last.old) else []
            namesakes = [other for other in same if basename(other) == basename(path)]
            if len(namesakes or same) == 1:
                return (namesakes or same)[0]
            # What is another file's very content is that file's successor, however alike the two were.
            taken = {one.old for one in changes if not one.new} - {last.old}
            added = {other: id for other, id in added.items() if id not in taken}
            ranked = sorted(added, key=lambda other: -ratio(basename(other), basename(path)) - ratio(other, path))
            added = {other: added[other] for other in ranked[:_MAX_SUCCESSORS]}
        elif len(added) > _MAX_SUCCESSORS:
            names = set(map(basename, deleted))
            added = {other: id for other, id in added.items() if basename(other) in names}
        anchor, past = Anchor(path, is_folder=last.path != path), DeletedOrAddedFiles(self._timeline, deleted)
        placed = place_path(anchor, Origin(past=past), DeletedOrAddedFiles(self._timeline, added))
        return placed.path if placed.placement == "path" and placed.path not in (path, ROOT) else None


def _respell(reference: Reference, old: RepoPath, new: RepoPath, start: RepoPath | None) -> str:
    """Writes the new path the way that the old one was: from the folder `start`, or else as the end of a path."""
    name = reference.name.replace("\\", "/")
    tail = _read_tail(reference) or ""
    if start:
        text = posixpath.relpath(f"/{new}", f"/{start}")
        lead = next((lead for lead in ("./", "/") if name.startswith(lead) and not text.startswith("../")), "")
    else:
        unsaid, lead = RepoPath(old.removesuffix(tail).rstrip("/") or "."), name[: name.rindex(tail)]
        if is_within(new, unsaid) and new != unsaid:
            text = relative_to(new, unsaid)
        else:
            text, lead = new if "/" in tail else basename(new), ""
    text = lead + text + "/" * name.endswith("/")
    if reference.form == "link":
        return quote(text, safe="/@+[]")
    return text.replace("/", "\\") if "\\" in reference.name else text
