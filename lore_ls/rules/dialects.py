"""What a rule must know of a language to split a fragment, which no grammar can parse, into tokens."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from lore_ls.syntax.comments import is_prose
from lore_ls.syntax.languages import Language
from lore_ls.syntax.source import Source


@dataclass(frozen=True)
class Dialect:
    comment: str
    """A regular expression for a whole comment, in which `.` also matches a line break."""
    name_marks: str = ""
    """The characters that are part of a name, besides letters, digits and `_`."""
    name_endings: str = ""
    """The characters that may end a name: `save!` is not `save`."""
    quotes: str = "\"'"
    """The quotes that make a string where there is no tree to ask."""
    any_case: bool = False
    has_lifetimes: bool = False
    """Whether an apostrophe may stand alone."""
    is_markup: bool = False
    """Whether an attribute's value may be code."""
    uses_tree: bool = False


# How a language differs from the defaults. One that is not listed still works.
_DIFFERENCES: dict[str, dict[str, Any]] = {
    "bash css dockerfile hcl make toml yaml": {"name_marks": "-"},
    "java javascript php": {"name_marks": "$"},
    "ruby": {"name_marks": "$@", "name_endings": "?!"},
    "elixir": {"name_marks": "@", "name_endings": "?!"},
    "haskell ocaml rust scala": {"has_lifetimes": True},
    # Its grammar knows few of the dialects, and takes a function's body for a string.
    "sql": {"any_case": True, "quotes": "'", "uses_tree": False},
}
_MARKUP_SUFFIXES = frozenset({"html", "htm", "xhtml", "xml", "svg", "astro", "erb", "ejs", "hbs", "jinja", "twig"})
_DASHED_SUFFIXES = frozenset({"scss", "sass", "less", "ini", "cfg", "conf", "clj", "lisp", "el", "ps1", "fish", "nix"})

# Where the language is unknown, a mark that is never closed is more likely part of a glob.
_HTML_COMMENT = r"<!--(?:(?!<!--).)*?-->"
_COMMON_COMMENT = (
    rf"{_HTML_COMMENT}|(?<![^\s;{{}}(),])(?:/\*(?:(?!/\*).)*?\*/|//[^\n]*)"
    r"|(?<!\S)#(?![\w\[{])[^\n]*|(?m:^)[ \t]*+(?:;|--(?!\w))[^\n]*"
)

UNKNOWN = Dialect(_COMMON_COMMENT)
MARKUP = Dialect(_COMMON_COMMENT, name_marks="-", is_markup=True)
_DASHED = Dialect(_COMMON_COMMENT, name_marks="-")
_PROSE = Dialect(_HTML_COMMENT, quotes="")


def find_dialect(source: Source) -> Dialect:
    if is_prose(source):
        return _PROSE
    if source.language:
        return _describe(source.language)
    suffix = source.path.rpartition(".")[2].lower()
    return MARKUP if suffix in _MARKUP_SUFFIXES else _DASHED if suffix in _DASHED_SUFFIXES else UNKNOWN


@cache
def _describe(language: Language) -> Dialect:
    # `$#`, `a#b` and `https://` start no comment, and nor does PHP's `#[Attribute]`.
    guards = {"#": r"(?<!\S)#(?!\[)", "//": "(?<!:)//"}
    forms = [rf"{guards.get(mark, re.escape(mark))}[^\n]*" for mark in language.line_comment]
    if block := language.block_comment:
        forms.insert(0, rf"{re.escape(block[0])}.*?(?:{re.escape(block[1])}|\Z)")
    # A bundled grammar is optional, and a rule must give the same answer on a machine that lacks it.
    dialect = Dialect("|".join(forms) or "(?!)", uses_tree="bundled" not in language.description)
    for names, differences in _DIFFERENCES.items():
        if any(ancestor.name in names.split() for ancestor in language.lineage):
            dialect = replace(dialect, **differences)
    return dialect
