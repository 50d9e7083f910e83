"""The code that a repository's rules are watched on: its own files, or those of one of its submodules."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from lore_ls.anchor.model import Files
from lore_ls.frozen import replace
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.placements import attach_placements
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import ROOT, RepoPath, is_within, join, parent, relative_to
from lore_ls.text.rule import Rule
from lore_ls.workspace.prepared import use_prepared
from lore_ls.workspace.reads import make_record
from lore_ls.workspace.records import Record
from lore_ls.workspace.rule_records import Violation
from lore_ls.workspace.violations import find_violations
from lore_ls.workspace.violations.files import compute_rules_token
from lore_ls.workspace.workspace import Workspace, operation

if TYPE_CHECKING:
    from lore_ls.syntax.source import Source

_MERGE_HEADS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")
# Stashes further down are seldom applied, and each costs a comparison.
_MAX_STASHES = 5
# No tool call moves HEAD more often than this by committing.
_MAX_HEAD_MOVES = 50


class WatchedCode:
    def __init__(self, notes: Snapshot, code: Snapshot) -> None:
        """Takes the snapshots that hold the notes and the code. They are the same unless the code is a submodule."""
        self.notes, self._code = notes, code
        self._folder = ROOT if notes is code else notes.roots.locate(code.roots.top)
        self.head = code.listing.head

    def has_rules(self) -> bool:
        if not (has_any := self.notes.catalogue.has_rules()) or self._folder == ROOT:
            return has_any
        entries = self.notes.catalogue.entries_matching(PathFilter([self._folder], and_inside=True))
        return any(entry.note.rules for entry in entries)

    @cached_property
    def token(self) -> str:
        """A text that changes whenever `find` would answer otherwise."""
        files = () if self._folder == ROOT else self._code.listing.files
        return f"{compute_rules_token(self.notes, [join(self._folder, path) for path in files])} {self.head}"

    def list_folders(self) -> list[RepoPath]:
        """Returns the code's folders that lie under a note with rules, or on the way to one."""
        folders = self._code.listing.folders
        if self._folder != ROOT:
            return sorted(folders)
        paths = {placed.path for _, placed in attach_placements(self.notes, self.notes.catalogue.entries_with_rules())}
        wanted = PathFilter(paths, and_inside=True)
        # A noted file may lie in a folder that git ignores.
        return sorted({*filter(wanted.matches, folders), *map(parent, paths)})

    def has_commit(self, commit: str) -> bool:
        return self._code.history.files_at(commit) is not None

    def find(self, since: str | None, paths: Sequence[RepoPath] = ()) -> list[Violation]:
        """Returns the violations that are new since a commit of the code, or all. `paths` limits them to some files."""
        base = self._code.history.files_at(since)
        if self._folder == ROOT:
            return find_violations(self.notes, paths or [ROOT], base)
        # The outer repository does not list these files, so each must be named.
        paths = paths or [join(self._folder, one) for one in (base.changed() if base else self._code.listing.files)]
        mounted = base and _MountedFiles(self.notes.disk, self._folder, base)
        return find_violations(self.notes, paths, mounted) if paths else []

    def find_prepared(self, since: str | None, paths: Sequence[RepoPath] = ()) -> list[Violation]:
        """Like `find`, but takes the worker's answer if it has left one."""

        def dump(found: list[Violation]) -> object:
            indexes = {_name_place(record): at for at, record in enumerate(self._records)}
            return [vars(one) | {"record": indexes[_name_place(one.record)], "rule": vars(one.rule)} for one in found]

        def parse(rows: Any) -> list[Violation]:
            return [
                Violation(**row | {"record": self._records[row["record"]], "rule": Rule(**row["rule"])}) for row in rows
            ]

        question = ("violations", self.token, str(self.notes.roots.root), self._folder, since, sorted(paths))
        return use_prepared(self.notes, question, lambda: self.find(since, paths), parse, dump)

    @cached_property
    def _records(self) -> list[Record]:
        """The record that a violation has for each place of a note with rules. The token covers their order."""
        places = attach_placements(self.notes, self.notes.catalogue.entries_with_rules())
        return [replace(make_record(self.notes, *place), status="open") for place in places]

    def has_only_committed(self, since: str | None) -> bool:
        """Returns whether HEAD came here from `since` by new commits alone, and not as by a switch or a pull."""
        moves = self._code.git.run_for_text("log", "-g", f"-{_MAX_HEAD_MOVES}", "--format=%H %gs", "HEAD", "--")
        rows = [row.partition(" ")[::2] for row in moves.splitlines()]
        for (commit, action), (before, _) in zip(rows, [*rows[1:], (None, "")], strict=False):
            if commit == since:
                return True
            if commit != before and not action.startswith(("commit:", "commit (amend)", "commit (initial)")):
                return False
        return bool(rows) and since is None

    def list_stashes(self) -> list[str]:
        with suppress(OSError, IndexError):
            checkout = self._code.roots.checkout
            rows = (checkout.common_folder / "logs/refs/stash").read_bytes().splitlines() if checkout else []
            return [row.split()[1].decode(errors="replace") for row in rows[-_MAX_STASHES:]]
        return []

    def list_merging(self) -> list[str]:
        """Returns the commits that a merge, cherry-pick or rebase has stopped at."""
        checkout = self._code.roots.checkout
        return checkout.read_commits(*_MERGE_HEADS) if checkout else []


@operation
def list_in_submodule(snap: Snapshot, submodule: Workspace, since: str, within: Sequence[Path]) -> list[Violation]:
    """Returns the violations of this repository's rules that are new in a submodule since one of its revisions."""

    def find(inner: Snapshot) -> list[Violation]:
        from lore_ls.workspace.checks.base import find_base

        if not (code := WatchedCode(snap, inner)).has_rules():
            return []
        base = find_base(inner, since)
        return code.find(base.commit if base else None)

    wanted = PathFilter([snap.roots.locate(path) for path in within or [submodule.roots.top]], and_inside=True)
    found = submodule.index.run(find)
    return [
        one
        for one in found
        if one.state == "unchecked" or wanted.matches(snap.roots.locate(snap.roots.root / one.path))
    ]


def _name_place(record: Record) -> tuple[object, ...]:
    return record.file, record.path, record.line, record.end_line, record.symbol


class _MountedFiles:
    """Some files, with those of a submodule's commit in the place of its folder."""

    def __init__(self, outer: Files, folder: RepoPath, inner: Files) -> None:
        self._outer, self._folder, self._inner = outer, folder, inner

    def paths(self) -> Collection[RepoPath]:
        return {*self._outer.paths(), *(join(self._folder, path) for path in self._inner.paths())}

    def kind(self, path: RepoPath) -> Literal["file", "folder"] | None:
        files, path = self._locate(path)
        return files.kind(path)

    def has_files_in(self, path: RepoPath) -> bool:
        files, path = self._locate(path)
        return files.has_files_in(path)

    def source(self, path: RepoPath) -> "Source | None":
        from lore_ls.syntax.source import Source

        files, inside = self._locate(path)
        found = files.source(inside)
        return found if found is None or files is self._outer else Source(path, found.text, None, found.encoding)

    def blob(self, path: RepoPath) -> str | None:
        files, path = self._locate(path)
        return files.blob(path)

    version = blob

    def _locate(self, path: RepoPath) -> tuple[Files, RepoPath]:
        return (self._inner, relative_to(path, self._folder)) if is_within(path, self._folder) else (self._outer, path)
