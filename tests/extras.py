"""Skips what needs an optional extra. Some have no wheels for the newest Python."""

from importlib.util import find_spec

from tests.scratch import missing

HAS_RULES = find_spec("ast_grep_py") is not None
_HAS_LANGUAGES = find_spec("tree_sitter_languages") is not None


def require_rules():
    if not HAS_RULES:
        missing("the `rules` extra")


def has_grammar(language):
    """Whether its grammar is meant to load here. None is a file in no language, which needs none."""
    return _HAS_LANGUAGES or language is None or "bundled" not in language.description


def require_grammar(language):
    if not has_grammar(language):
        missing("the `languages` extra")
