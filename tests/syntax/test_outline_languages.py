"""Each language has a sample in `outlines/`, with `«kind qualified.name»` on the line of each symbol's name."""

import re
from pathlib import Path

import pytest

from lore_ls.syntax.languages import languages
from lore_ls.syntax.source import Source
from tests.extras import require_grammar

MARKER = re.compile(r" *«(\w+) (.*?)»")


@pytest.mark.parametrize("language", languages(), ids=lambda language: language.name)
def test_finds_the_marked_symbols_and_no_others(language):
    require_grammar(language)
    sample = (Path(__file__).parent / "outlines" / f"{language.name}.txt").read_text(encoding="utf-8")
    marked = [(number, *mark) for number, line in enumerate(sample.split("\n"), 1) for mark in MARKER.findall(line)]
    symbols = Source("sample" + language.description["extensions"][0], MARKER.sub("", sample)).outline.symbols
    assert marked
    assert sorted((symbol.line, symbol.kind, symbol.qualified) for symbol in symbols) == sorted(marked)
    assert all(symbol.start <= symbol.line <= symbol.end for symbol in symbols)
