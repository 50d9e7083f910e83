"""Tells a repository's own code from its tests, and from the files that are only samples or someone else's."""

import re
from functools import lru_cache

from lore_ls.syntax.languages import language_for

_TEST = re.compile(r"(?:^|[/._-])(?:tests?|specs?|mocks?|e2e|conftest)[/._-]|(?<=[a-z])Tests?[./]")
_TEST_CASE = re.compile(r"(?:[._-](?:test|spec)(?:-d)?|Tests?)\.\w+$|(?:^|/)test_[^/]*$")
_SAMPLE = re.compile(r"(?:^|/)_*(?:fixtures?|testdata|snapshots?|node_modules|vendor|third_party|dist)_*(?:/|$)")
_NOT_CODE = ("css", "dockerfile", "json", "make", "markdown", "toml", "yaml")
_EMBEDDING = (".astro", ".svelte", ".vue")


@lru_cache(maxsize=100_000)
def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def is_test_case(path: str) -> bool:
    """Whether it holds tests, and not what tests share."""
    return _TEST_CASE.search(path) is not None


def is_sample(path: str) -> bool:
    return _SAMPLE.search(path) is not None


@lru_cache(maxsize=100_000)
def is_code(path: str) -> bool:
    """Whether its declarations are symbols that an instruction may name."""
    language = language_for(path)
    is_program = language.name not in _NOT_CODE if language else path.endswith(_EMBEDDING)
    return is_program and not is_sample(path) and not path.endswith(".min.js")
