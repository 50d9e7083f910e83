"""Finds the matches of a rule of any form in one file."""

import re
from typing import NamedTuple

from lore_ls.errors import LoreError
from lore_ls.syntax.source import Source
from lore_ls.text.rule import Rule


class RuleError(LoreError):
    """A rule cannot be read, or cannot be run on a file. The message names the cause and the fix."""


class Match(NamedTuple):
    """Lines count from 1. Columns are in code points, from 0."""

    line: int
    column: int
    end_line: int
    end_column: int
    allowed_by: tuple[str, ...] = ()
    """The ids that a comment `lore-ls: allow ID` names for it."""


def check_rule(rule: Rule) -> None:
    """Raises `RuleError` if the rule could run on no file at all."""
    _compile(rule)


def find_matches(rule: Rule, source: Source) -> list[Match]:
    """Returns the matches in order. Raises `RuleError` if the rule cannot be run on this file."""
    pattern = _compile(rule)
    lines = enumerate(source.lines, 1)
    return [Match(number, one.start(), number, one.end()) for number, line in lines for one in pattern.finditer(line)]


def _compile(rule: Rule) -> re.Pattern[str]:
    if rule.form not in ("code", "regex"):
        raise RuleError(f"the rule {rule.text} is neither code nor a /regex/; correct it")
    try:
        return re.compile(rule.text[1:-1] if rule.form == "regex" else re.escape(rule.text))
    except re.error as error:
        raise RuleError(f"{rule.text} is no regex ({error}); correct it") from None
