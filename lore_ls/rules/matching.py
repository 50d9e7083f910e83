"""Finds the matches of a rule of any form in one file.

A file that lacks a rule's words is not parsed, and what is worked out about a `Source` serves every rule that is run on
it. So a caller with many rules and files runs all the rules on one `Source` before it takes the next.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from lore_ls.rules.allowances import MARKER, add_allowances
from lore_ls.rules.ast_grep_keys import read_structure
from lore_ls.rules.code_form import check_code, find_code
from lore_ls.rules.file_text import read_file_text
from lore_ls.rules.model import Match, OtherLanguageError, RuleError
from lore_ls.syntax.source import Source
from lore_ls.text.rule import Rule

if TYPE_CHECKING:
    from lore_ls.rules.ast_grep_form import StructureRule
    from lore_ls.rules.regex_form import LineRegex

__all__ = ["Match", "OtherLanguageError", "RuleError", "check_rule", "find_matches"]

MAX_RULE_CHARACTERS = 4_000
# Past this, a rule is an error and not a shorter list: the matches left out could be the new ones.
MAX_MATCHES = 10_000


def check_rule(rule: Rule) -> None:
    """Raises `RuleError` if the rule could run on no file at all."""
    _check_text(rule.form, rule.text)
    if rule.form == "ast-grep":
        _load_structure(rule.text).check()


def find_matches(rule: Rule, source: Source) -> list[Match]:
    """Returns the matches in order.

    Raises `OtherLanguageError` if the rule is not for this file's language, and `RuleError` if it cannot be run on it.
    """
    _check_text(rule.form, rule.text)
    matches = list(islice(_search(rule, source), MAX_MATCHES + 1))
    if len(matches) > MAX_MATCHES:
        problem = f"`{rule.text}` matches more than {MAX_MATCHES:,} times in {source.path}"
        raise RuleError(f"{problem}; narrow the rule, or leave the file out of the note's places")
    return add_allowances(matches, read_file_text(source)) if matches and MARKER in source.text else matches


def _search(rule: Rule, source: Source) -> Iterator[Match]:
    if rule.form == "regex":
        return _load_regex(rule.text).find(source)
    file = read_file_text(source)
    spans = find_code(rule.text, file) if rule.form == "code" else _load_structure(rule.text).find(file)
    return map(file.locate, spans)


@lru_cache(maxsize=1024)
def _check_text(form: str, text: str) -> None:
    if len(text) > MAX_RULE_CHARACTERS:
        raise RuleError(f"the rule `{text[:40]}…` is over {MAX_RULE_CHARACTERS:,} characters; shorten or split it")
    if form == "code":
        check_code(text)
    elif form == "regex":
        _load_regex(text)
    elif form != "ast-grep":
        raise RuleError(f"the rule {text} is neither code, a /regex/ nor an ast-grep rule; if it is code, quote it")


# Each of the two libraries is slow to import, and loads only for a rule of its form.
@lru_cache(maxsize=1024)
def _load_regex(text: str) -> "LineRegex":
    from lore_ls.rules.regex_form import LineRegex

    return LineRegex(text)


@lru_cache(maxsize=1024)
def _load_structure(text: str) -> "StructureRule":
    structure = read_structure(text)
    try:
        from lore_ls.rules.ast_grep_form import StructureRule
    except ImportError:
        fix = 'install lore-ls again with it, as in `pipx install --force ".[rules]"`'
        raise RuleError(f"an ast-grep rule needs the `rules` extra; {fix}") from None
    return StructureRule(structure)
