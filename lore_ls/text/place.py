"""The one type for a place in the code, and the ways to spell one."""

import re
from typing import Any

from lore_ls.frozen import frozen, replace
from lore_ls.text.paths import ROOT, RepoPath, is_within, lineage, relative_to

# More would make a note's file too long to review, and its hover too long to read.
MAX_PLACES = 20

# `PATH:LINE:COLUMN` is how compilers and grep name a place, and `PATH#L3-L9` how code hosts do.
_LINES = (
    r"(?s)(.+):([0-9]{1,9}):[0-9]*()",
    r"(?s)(.+):([0-9]{1,9})(?:[-–]([0-9]{1,9}))?",
    r"(?s)(.+)#L([0-9]{1,9})(?:-L?([0-9]{1,9}))?",
)


@frozen
class Place:
    """A line, a range of lines, a symbol, a file, a folder, or the files in a folder that match a glob.

    A note stores one or more, and a caller names them. `Anchor` adds what finds one again, and `Placed` how it was
    found.
    """

    path: RepoPath = ROOT
    line: int | None = None
    symbol: str | None = None
    snippet: str | None = None
    """The text of the line."""
    is_folder: bool = False
    """Whether the path is known to be a folder. If not, it may still be one on disk."""
    end_line: int | None = None
    """The last line of a range."""
    end_snippet: str | None = None
    match: str | None = None
    """A glob that starts at `path`."""
    exclude: tuple[str, ...] = ()
    """Globs that start at `path`, for the files and folders to leave out."""

    @property
    def is_on_code(self) -> bool:
        return bool(self.symbol or self.line or self.snippet) and not self.is_folder

    @property
    def is_glob(self) -> bool:
        return bool(self.match or self.exclude)

    def bare(self) -> "Place":
        """Returns the place without what a subclass adds."""
        return Place(**{name: getattr(self, name) for name in Place.__annotations__})

    def relative_to(self, base: RepoPath) -> "Place":
        """Returns the place as a note in `base` stores it."""
        return replace(self.bare(), path=relative_to(self.path, base))

    def covers(self, path: RepoPath, is_folder: bool = False) -> bool:
        """Whether the path is this place's own, lies in its folder, or is matched by its glob."""
        return self.glob_covers(path, is_folder) if self.is_glob else is_within(path, self.path)

    def glob_covers(self, path: RepoPath, is_folder: bool = False) -> bool:
        """Whether the glob matches the file or, for a folder, may match a file in it."""
        from lore_ls.text.globs import glob_within, matches_glob  # few notes have a glob, and a hook loads this module

        if path == self.path or not is_within(path, self.path):
            return is_folder and is_within(self.path, path)
        inner, glob = relative_to(path, self.path), self.match or "**"
        if any(matches_glob(one, above) for one in self.exclude for above in lineage(inner)[1:]):
            return False
        return bool(glob_within(glob, inner)) if is_folder else matches_glob(glob, inner)


def read_spellings(text: str) -> list[tuple[str, dict[str, Any]]]:
    """Returns each way to read `PATH:LINE`, `PATH:FIRST-LAST` or `PATH#SYMBOL`: the path, and the other fields.

    The likeliest comes first, for a caller that cannot tell which of the paths exists.
    """
    with_lines = [
        (found[1], {"line": int(found[2]), "end_line": int(found[3]) if found[3] else None})
        for pattern in _LINES
        if (found := re.fullmatch(pattern, text))
    ]
    # A sign beside a slash is part of a name, as in `src/C#/Main.cs`.
    signs = re.finditer(r"(?<=[^/])#(?=[^/])", text)
    return with_lines or [(text[: sign.start()], {"symbol": text[sign.end() :]}) for sign in signs]


def place_fields_from_json(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"exclude": tuple(fields["exclude"])}
