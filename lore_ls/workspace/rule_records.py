"""The plain data that judging code by the notes' rules returns."""

from typing import Literal

from lore_ls.frozen import frozen
from lore_ls.text.rule import Rule
from lore_ls.workspace.records import Record


@frozen
class Violation:
    """One place where a rule does not hold, or where it could not be checked."""

    record: Record
    rule: Rule
    state: Literal["matched", "missing", "allowed", "unchecked"]
    """`matched` breaks a `forbid`, and `missing` a `require`. `allowed` is a match that a comment excuses."""
    message: str
    """What is wrong and what to do, without the note's title: "`sleep(` is forbidden here."."""
    path: str
    """The offending file, or the note's own if the rule cannot be read."""
    line: int | None = None
    end_line: int | None = None
    column: int = 0
    end_column: int | None = None
    """In code points, from 0. None stands for whole lines."""
    code: str = ""
    """The offending line, cut short."""
    key: str = ""
    """The same for the same violation after lines were added above it, or its code was moved. Equal lines share it."""
    occurrence: int = 0
    """How many violations with this key stand before it in its file."""


@frozen
class Trial:
    """How a rule fares on the code today, before it is stored."""

    rule: Rule
    problem: str | None
    """Why the rule cannot be read or run here, with the fix."""
    breaks: tuple[tuple[str, int | None], ...] = ()
    """The path and line of each match of a `forbid`, or of each place that lacks a `require`."""
