"""Lists the commits that changed some files."""

from collections.abc import Collection
from typing import NamedTuple

from lore_ls.git.commands import Git
from lore_ls.text.paths import RepoPath


class LoggedCommit(NamedTuple):
    short_id: str
    subject: str
    earlier: list[str]
    """On each of its lines of descent, the last commit before it that changed the files too."""


def read_log(
    git: Git, start: str, stop: str | None, paths: Collection[RepoPath], limit: int
) -> dict[str, LoggedCommit]:
    """Returns the commits from `start` back to `stop` that changed the paths, by id and the latest first."""
    options = ("--parents", "-z", "--encoding=UTF-8", "--format=%H%n%h%n%P%n%s", f"--max-count={limit}")
    revisions = [start, f"^{stop}"] if stop else [start]
    output = git.run_for_text("log", *options, *revisions, "--", *(f":(literal){path}" for path in sorted(paths)))
    rows = (row.split("\n", 3) for row in output.split("\0") if row.count("\n") >= 3)
    return {commit: LoggedCommit(short, subject, parents.split()) for commit, short, parents, subject in rows}
