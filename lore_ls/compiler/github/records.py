"""A pull request and what was said on it. All text is scrubbed, and times are GitHub's ISO 8601, in UTC."""

from dataclasses import dataclass
from typing import Literal

from lore_ls.notes.claim import INSIDERS


@dataclass(frozen=True)
class GitHubUser:
    login: str
    """`ghost` for a deleted account."""
    association: str
    """GitHub's word for their tie to the repository, in lower case: `member`, `contributor`, `none` and others."""
    is_bot: bool

    @property
    def is_outsider(self) -> bool:
        """Whether they are no maintainer. A contributor is an outsider too: that takes only a merged typo fix."""
        return self.association not in INSIDERS


@dataclass(frozen=True)
class Comment:
    author: GitHubUser
    body: str
    url: str
    created: str


@dataclass(frozen=True)
class Review(Comment):
    verdict: str
    """`approved`, `changes_requested`, `commented` or `dismissed`."""


@dataclass(frozen=True)
class Thread:
    """Inline comments on one place. The place is as the first commenter saw it, not as later pushes moved it."""

    path: str
    line: int | None
    """From 1, and the last of a range. None for a comment on the whole file."""
    start_line: int | None
    side: Literal["left", "right"]
    """`right` counts lines in the file at `commit`; `left` in the file before the pull request's change."""
    commit: str | None
    """After a force push, a clone may not have it."""
    diff_hunk: str
    """The diff, down to the commented line."""
    comments: tuple[Comment, ...]


@dataclass(frozen=True)
class PullRequest:
    repository: str
    """`OWNER/REPO`, as GitHub spells it today."""
    number: int
    title: str
    body: str
    author: GitHubUser
    url: str
    created: str
    updated: str
    base_commit: str
    paths: tuple[str, ...]
    comments: tuple[Comment, ...]
    reviews: tuple[Review, ...]
    threads: tuple[Thread, ...]
    state: Literal["open", "merged", "closed"]
    """`closed` is without a merge."""
