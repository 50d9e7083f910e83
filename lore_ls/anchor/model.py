"""The types of the resolver's input and output."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from lore_ls.frozen import frozen
from lore_ls.text.paths import RepoPath
from lore_ls.text.place import Place

if TYPE_CHECKING:
    from lore_ls.syntax.source import Source

Freshness = Literal["fresh", "changed", "unknown"]
Placement = Literal["line", "symbol", "path", "lost"]
LineRole = Literal["statement", "declaration", "value", "words"]
"""The kind of a noted line. A `value` is part of a variable or field; `words` are a comment, docstring or prose."""


@frozen
class Anchor(Place):
    """All that a note stores about where it belongs. The fields of `Place` are Lore's; `stored` serialises the rest."""

    blob: str | None = None
    """The start of the file's git blob id when the anchor was captured."""
    commit: str | None = None
    """The start of the commit that was checked out then."""
    fingerprint: str | None = None
    """A hash of the noted code when the note was written or last verified."""
    verified_at: tuple[str, int] | None = None
    """The blob and line that the fingerprint came from, if the note has been re-anchored since."""
    role: LineRole | None = None
    before: str = ""
    """The hashed words above the line."""
    after: str = ""
    sample: str = ""
    """A sample of hashes: of the words of the line's symbol, of a file's lines or of a folder's file names."""
    copies: int = 0
    """How many times the same line occurred in the file."""
    twins: str = ""
    """The signatures of the most similar lines that were already in the file."""
    twin_files: str = ""
    """Hashes of the other files that already held the same line or, for a whole file or folder, much the same."""
    meaning: str = ""
    """What tells a harmless change of the noted code from a real one. See `meaning`."""
    context: str = ""
    """What the noted code depended on besides its own tokens. See `context`."""
    range_fingerprint: str | None = None
    """A hash of a range's code when the note was written or last verified. `fingerprint` is that of its first line."""
    verified_length: int = 0
    """How many lines the range had then."""
    range_clues: str = ""
    """What finds the lines of a range again without the old text. See `ranges`."""


class Files(Protocol):
    """A snapshot of a repository's files."""

    def paths(self) -> Collection[RepoPath]: ...

    def kind(self, path: RepoPath) -> Literal["file", "folder"] | None: ...

    def has_files_in(self, path: RepoPath) -> bool:
        """Whether the path is a folder that holds more than ignored files."""

    def source(self, path: RepoPath) -> "Source | None":
        """Returns the file's text, or None if it is missing, binary or too large."""

    def blob(self, path: RepoPath) -> str | None:
        """Returns an id of the content, for binary files too."""

    def version(self, path: RepoPath) -> str | None:
        """Returns a token that changes whenever the content does, and costs less than `blob`."""


class PastFiles(Files, Protocol):
    """The files of a commit."""

    def changed(self) -> Collection[RepoPath]:
        """Returns the paths that are new since the commit or may differ from it."""


@frozen
class Origin:
    """What is known of the repository when the note was anchored."""

    source: "Source | None" = None
    line: int | None = None
    past: PastFiles | None = None


@frozen
class Baseline:
    """The noted code as it was when the note was written or last verified."""

    source: "Source"
    line: int
    end_line: int | None
    past: PastFiles | None
    """The other files at about that time."""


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


class RatedFile(NamedTuple):
    path: RepoPath
    by_words: float
    by_pairs: float
    """0 for a file that is not worth searching, such as one that has gained nothing like the noted code."""


class Shortlist(NamedTuple):
    """The files that have most of a note's words, the best first."""

    clues: Clues
    rated: list[RatedFile]
    runner_up: RatedFile | None
    """The best file that was left out. No other that was left out has more of the words than it had."""


@frozen
class Placed(Place):
    """Where a note is today. A lost one keeps its last path."""

    placement: Placement = "lost"
    how: str = ""
    """One line for a person: how the note got here."""
    freshness: Freshness = "unknown"
    is_certain: bool = False
    """Whether no guess was involved, so that the place may be stored without asking."""
    candidates: tuple[Candidate, ...] = ()
    looked_elsewhere: bool = False
    """Whether the answer depends on other files than the one that the note names."""
    shortlist: Shortlist | None = None
    """The other files in which a note on code was looked for."""
    depends_on: tuple[str, ...] = ()
    """The other files that its place or freshness rests on. `/NAME` stands for which files have that name."""
