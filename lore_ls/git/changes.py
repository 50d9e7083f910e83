"""Lists commits with the files that each changed. It reads trees and no file's content, so thousands take a second."""

from collections.abc import Iterable
from typing import NamedTuple

from lore_ls.git.commands import Git
from lore_ls.git.process import split_fields
from lore_ls.text.paths import RepoPath


class FileChange(NamedTuple):
    commit: str
    path: RepoPath
    old: str | None
    new: str | None
    """The ids of its content before and after, or None where there is no such file."""


def list_commits(git: Git, start: str, stop: str | None, limit: int) -> dict[str, list[str]] | None:
    """Returns the latest commits from `start` back to `stop`, each before its parents. None if git fails."""
    revisions = [start, f"^{stop}"] if stop else [start]
    output = git.run("rev-list", "--parents", "--date-order", f"--max-count={limit}", *revisions, "--")
    return None if output is None else {one: parents for one, *parents in map(str.split, output.decode().splitlines())}


def read_changes(git: Git, commits: Iterable[str]) -> list[FileChange] | None:
    """Returns what the commits changed, in their order. A merge and a first commit have none. None if git fails."""
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    output = git.run("diff-tree", "--stdin", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", stdin=asked)
    if output is None:
        return None
    fields, commit, changes = iter(split_fields(output)), "", []
    for field in fields:
        if field.startswith(":"):
            _, _, old, new, status = field.split()
            changes.append(
                FileChange(commit, next(fields), None if status == "A" else old, None if status == "D" else new)
            )
        else:
            commit = field
    return changes
