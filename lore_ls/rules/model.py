"""What every form of rule gives back, and the errors that it may raise."""

from typing import NamedTuple

from lore_ls.errors import LoreError

Span = tuple[int, int]
"""The start and end of a match, as offsets into the text that was searched."""


class RuleError(LoreError):
    """A rule cannot be read, or cannot be run on a file. The message names the cause and the fix."""


class OtherLanguageError(RuleError):
    """The rule is not for this file's language. That is a fault only if it is so for every file that it covers."""


class Match(NamedTuple):
    """Lines count from 1. Columns are in code points, from 0."""

    line: int
    column: int
    end_line: int
    end_column: int
    allowed_by: tuple[str, ...] = ()
    """The ids that a comment `lore-ls: allow ID` names for it."""
