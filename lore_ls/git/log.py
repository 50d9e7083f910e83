"""Reads commits: those that changed some files, their messages, and what one changed."""

import os
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from lore_ls.git.commands import Git
from lore_ls.git.process import split_fields
from lore_ls.text.paths import RepoPath

_HUNK = re.compile(r"@@ -\S+ \+(\d+)")


class LoggedCommit(NamedTuple):
    short_id: str
    subject: str
    earlier: list[str]
    """On each of its lines of descent, the last commit before it that changed the files too."""


class Message(NamedTuple):
    id: str
    parents: tuple[str, ...]
    author: str
    date: str
    subject: str
    body: str


class Hunk(NamedTuple):
    path: RepoPath
    line: int
    """The first added line or, if none was added, the line above those that were removed."""
    removed: list[str]
    added: list[str]


def read_log(
    git: Git, start: str, stop: str | None, paths: Collection[RepoPath], limit: int
) -> dict[str, LoggedCommit]:
    """Returns the commits from `start` back to `stop` that changed the paths, by id and the latest first."""
    options = ("--parents", "-z", "--encoding=UTF-8", "--format=%H%n%h%n%P%n%s", f"--max-count={limit}")
    revisions = [start, f"^{stop}"] if stop else [start]
    output = git.run_for_text("log", *options, *revisions, "--", *(f":(literal){path}" for path in sorted(paths)))
    rows = (row.split("\n", 3) for row in output.split("\0") if row.count("\n") >= 3)
    return {commit: LoggedCommit(short, subject, parents.split()) for commit, short, parents, subject in rows}


def describe_commits(git: Git, commits: Iterable[str]) -> dict[str, tuple[str, str]]:
    """Returns each commit's short id and subject."""
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    output = git.run("log", "--no-walk", "--stdin", "-z", "--format=%H %h %s", stdin=asked) if asked else None
    rows = (row.split(" ", 2) for row in (output or b"").decode(errors="replace").split("\0") if row)
    return {commit: (short, subject) for commit, short, subject in rows}


def read_messages(git: Git, limit: int) -> list[Message]:
    """Returns the latest commits, each before its parents. Only commits are read, which any partial clone has."""
    options = ("-z", "--date-order", "--date=short", "--format=%H%n%P%n%an%n%ad%n%s%n%b", f"--max-count={limit}")
    output = git.run("log", *options, "--no-notes", git.head, "--") if git.head else None
    rows = (row.split("\n", 5) for row in (output or b"").decode(errors="replace").split("\0") if row.count("\n") >= 5)
    return [Message(commit, tuple(parents.split()), *rest) for commit, parents, *rest in rows]


def read_hunks(git: Git, commit: Message, most_files: int) -> list[Hunk]:
    """Returns what the commit changed in text files, or nothing if it changed more files than the limit."""
    pair = ("-r", "--no-renames", "--ignore-submodules", commit.parents[0], commit.id, "--")
    paths = split_fields(git.run("diff-tree", "-z", "--name-only", *pair))
    options = ("-p", "-U0", "--no-prefix", "--no-ext-diff", "--no-textconv", "--inter-hunk-context=0")
    output = git.run("diff-tree", *options, *pair) if 0 < len(paths) <= most_files else None
    hunks: list[Hunk] = []
    for part in re.split(rb"(?m)^diff --git ", output or b"")[1:]:
        header, *rows = part.split(b"\n")
        # The header is the same path twice, in quotes and with escapes if it has unusual characters.
        name = header[: len(header) // 2]
        name = name[1:-1].decode("unicode_escape").encode("latin-1") if name.startswith(b'"') else name
        start = len(hunks)
        for row in (row.decode(errors="replace") for row in rows):
            if found := _HUNK.match(row):
                hunks.append(Hunk(RepoPath(os.fsdecode(name)), int(found[1]), [], []))
            elif len(hunks) > start and row.startswith(("+", "-")):
                (hunks[-1].added if row[0] == "+" else hunks[-1].removed).append(row[1:].lstrip("\ufeff"))
    return hunks
