"""What the resolver is given and what it answers."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from lore_ls.frozen import frozen
from lore_ls.text.paths import RepoPath
from lore_ls.text.place import Place

if TYPE_CHECKING:
    from lore_ls.syntax.source import Source

Freshness = Literal["fresh", "changed", "unknown"]
Placement = Literal["line", "symbol", "path", "lost"]
Role = Literal["statement", "declaration", "value", "words"]
"""What the noted line is. A `value` is part of a variable or field; `words` are a comment, docstring or prose."""


@frozen
class Anchor(Place):
    """All that a note says about where it belongs. The place's fields are Lore's; `stored.py` spells the rest."""

    blob: str | None = None
    """The start of the file's git blob id when the anchor was captured."""
    commit: str | None = None
    """The start of the commit that was checked out then."""
    fingerprint: str | None = None
    """Of the noted code when the note was written or last verified."""
    verified_at: tuple[str, int] | None = None
    """The blob and line that the fingerprint came from, where re-anchoring has moved on from them."""
    role: Role | None = None
    before: str = ""
    """The hashed words above the line."""
    after: str = ""
    sample: str = ""
    """A sample of hashes: of the words of the line's symbol, of a file's lines or of a folder's file names."""
    copies: int = 0
    """How often the same line stood in the file."""
    twins: str = ""
    """Marks of the most similar lines that were already in the file."""
    twin_files: str = ""
    """Hashes of the other files that already held the same line or, for a whole file or folder, much the same."""


class Files(Protocol):
    """The files of a repository at one moment."""

    def paths(self) -> Collection[RepoPath]: ...

    def kind(self, path: RepoPath) -> Literal["file", "folder"] | None: ...

    def has_files_in(self, path: RepoPath) -> bool:
        """Whether it is a folder with more in it than caches."""

    def source(self, path: RepoPath) -> "Source | None":
        """None for what is missing, binary or too large."""

    def blob(self, path: RepoPath) -> str | None:
        """An id of the content, for binary files too."""

    def version(self, path: RepoPath) -> str | None:
        """Changes whenever the content does, and costs less than `blob`."""


class Past(Files, Protocol):
    """The files of a commit."""

    def changed(self) -> Collection[RepoPath]:
        """The paths that are new today or may differ."""


@frozen
class Origin:
    """What is known of the repository when the note was anchored."""

    source: "Source | None" = None
    line: int | None = None
    past: Past | None = None


@frozen
class Candidate:
    """A place that a lost note may belong to."""

    path: str
    line: int | None
    symbol: str | None
    text: str


class Clues(NamedTuple):
    """What files are ranked by: the note's own path, and the hashed words of its line, neighbours and symbol."""

    home: RepoPath
    before: str
    words: str
    after: str
    name: str


class Rated(NamedTuple):
    path: RepoPath
    by_words: float
    by_pairs: float


class Shortlist(NamedTuple):
    """The files that have most of a note's words, the best first."""

    clues: Clues
    rated: list[Rated]
    runner_up: Rated | None
    """No file that was left out has more of them than this one had."""


@frozen
class Placed(Place):
    """Where a note is today. A lost one keeps its last path."""

    placement: Placement = "lost"
    how: str = ""
    """One line for a person: how the note got here."""
    freshness: Freshness = "unknown"
    is_certain: bool = False
    """No guess was involved, so the place may be stored without asking."""
    candidates: tuple[Candidate, ...] = ()
    looked_elsewhere: bool = False
    """The answer depends on other files than the one that the note names."""
    shortlist: Shortlist | None = None
    """For a note on code: where else it was looked for."""
