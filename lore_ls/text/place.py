"""The one type for a place in the code."""

from lore_ls.frozen import frozen
from lore_ls.text.paths import ROOT, RepoPath, relative_to


@frozen
class Place:
    """A file or folder, and for a place on code any of its line, symbol and snippet.

    A note stores one and a caller names one. `Anchor` adds what finds it again, and `Placed` how it was found.
    """

    path: RepoPath = ROOT
    line: int | None = None
    symbol: str | None = None
    snippet: str | None = None
    """The text of the line."""
    is_folder: bool = False
    """Whether the path is known to be a folder. If not, it may still be one on disk."""

    @property
    def is_on_code(self) -> bool:
        return bool(self.symbol or self.line or self.snippet) and not self.is_folder

    def relative_to(self, base: RepoPath) -> "Place":
        """Returns the place as a note in `base` stores it, without what a subclass adds."""
        return Place(relative_to(self.path, base), self.line, self.symbol, self.snippet, self.is_folder)
