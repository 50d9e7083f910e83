"""Follows history: how commits are related, which of them changed a path, and what was renamed."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from lore_ls.git.objects import GitObjects
from lore_ls.git.process import fit_one_command, split_fields
from lore_ls.text.paths import RepoPath


@dataclass(frozen=True)
class Revision:
    """A file as one commit left it."""

    commit: str
    path: RepoPath


@dataclass(frozen=True)
class Rename:
    old: RepoPath
    new: RepoPath
    time: float
    """In seconds since 1970, and infinite if it is not committed yet."""


class GitHistory(GitObjects):
    def merge_base(self, one: str, *others: str) -> str | None:
        """Returns where `one` and a merge of the others part."""
        return one if others == (one,) else self.run_for_text("merge-base", one, *others) or None

    def root_commit(self) -> str | None:
        return self.run_for_text("rev-list", "--max-parents=0", "--first-parent", "HEAD", "--") or None

    def find_pushed_parents(self, end: str, remote: str) -> list[str]:
        """Returns the commits that the remote has already, and that a push of `end` adds children to."""
        rows = self.run_for_text("rev-list", "--boundary", end, "--not", f"--remotes={remote}", "--").split()
        return [row[1:] for row in rows if row.startswith("-")]

    def lacks_history(self, paths: Collection[RepoPath], commits: int) -> bool:
        """Returns whether a partial clone lacks a version of the paths, in the latest commits that changed them."""
        named = [f":(literal){path}" for path in paths] if fit_one_command(paths) else []
        options = ("--objects", "--missing=print", f"--max-count={commits}")
        found = self.run("rev-list", *options, self.head, "--", *named) if self.head else b""
        return found is None or re.search(rb"(?m)^\?", found) is not None

    def revisions(self, folder: RepoPath) -> dict[RepoPath, list[Revision]]:
        """Returns the revisions of each file in the folder since it was added, newest first and following renames."""
        options = ("--format=%H", "-z", "--raw", "--no-abbrev", "--root", "--topo-order", "--find-renames")
        output = self.run("log", *options, self.head, "--", f":(literal){folder}") if self.head else None
        fields = iter(split_fields(output))
        history: dict[RepoPath, list[Revision]] = {}
        # Walking back, maps a path to the file's current path, or to None once it names an earlier, deleted file.
        current_names: dict[RepoPath, RepoPath | None] = {}
        commit = ""
        for field in fields:
            if not field.lstrip().startswith(":"):
                commit = field.strip()
                continue
            status = field.split()[-1]
            old = next(fields)
            new = next(fields) if status[0] in "RC" else old
            name = current_names.get(new, new)
            if name and status != "D":
                history.setdefault(name, []).append(Revision(commit, new))
            if status[0] in "ADR":
                current_names[new] = None
            if status[0] == "R":
                current_names[old] = name
        return history

    def line_of_descent(self, start: str, limit: int) -> list[str]:
        """Returns up to `limit` commits that lead from `start` to HEAD, oldest first, after the one before them."""
        if self.head is None:
            return []
        listed = self.run_for_text("rev-list", "--ancestry-path", "--parents", f"{start}..{self.head}", "--")
        parents = {commit: others for commit, *others in map(str.split, listed.splitlines())}
        line = [self.head] if self.head in parents else []
        while line and line[-1] != start and len(line) <= limit:
            line.append(next(one for one in parents[line[-1]] if one in parents or one == start))
        return line[::-1]

    def commits_changing(self, line: Sequence[str], path: RepoPath) -> list[str]:
        """Returns the commits in which the path differs from the commit before them in `line`."""
        pairs = "".join(f"{commit} {before}\n" for before, commit in pairwise(line)).encode()
        found = self.run("diff-tree", "--stdin", "-r", "--no-renames", "--", f":(literal){path}", stdin=pairs)
        return [row.decode() for row in (found or b"").splitlines() if not row.startswith(b":")]

    def paths_committed_since(self, commit: str) -> set[RepoPath] | None:
        """Returns the paths changed on the way from a commit to HEAD, or None unless first parents join the two."""
        if not (self.head and self.resolve_commit(commit)):
            return None
        line = self.run_for_text(
            "rev-list", "--first-parent", "--parents", f"{commit}...{self.head}", "--"
        ).splitlines()
        pairs = [row.split()[:2] for row in line]
        forks = {commit, self.head, *(pair[-1] for pair in pairs)}.difference(pair[0] for pair in pairs)
        if not pairs or len(forks) != 1:
            return None
        options = ("--stdin", "-r", "-z", "--no-renames", "--name-only", "--no-commit-id")
        found = self.run("diff-tree", *options, stdin="".join(" ".join(pair) + "\n" for pair in pairs).encode())
        return None if found is None else set(split_fields(found))

    def committed_renames(self, commits: int) -> list[Rename]:
        """Returns the renames in the latest `commits` commits, oldest first."""
        options = ("--format=%ct", "-z", "--name-status", "--find-renames", "--topo-order", f"--max-count={commits}")
        return _parse_renames(self.run("log", *options, "HEAD", "--"))[::-1]

    def staged_renames(self) -> list[Rename]:
        output = self.run("diff-index", "--cached", "-z", "--name-status", "--find-renames", "HEAD", "--")
        return _parse_renames(output)


def _parse_renames(output: bytes | None) -> list[Rename]:
    fields, time, found = iter(split_fields(output)), math.inf, []
    for field in fields:
        if (status := field.strip()).isdecimal():
            time = int(status)
            continue
        old = next(fields)
        new = next(fields) if status[0] in "RC" else old
        if status[0] == "R":
            found.append(Rename(old, new, time))
    return found
