"""What is reused from the text before an edit must give what a fresh look gives."""

import random
import re
from pathlib import Path

import pytest

from lore_ls.anchor.freshness import check_freshness, compute_fingerprint, find_noted_range, is_settled_by_part
from lore_ls.syntax.languages import languages
from lore_ls.syntax.pieces import Pieces
from lore_ls.syntax.source import Source
from tests.extras import require_grammar
from tests.syntax.editing import versions


def nodes(node):
    return node.type, node.byte_range, tuple(node.start_point), tuple(node.end_point), list(map(nodes, node.children))


def symbols(source):
    return [(one.qualified, one.kind, one.line, one.start, one.end) for one in source.outline.symbols]


def name_at(source, line):
    return (symbol := source.outline.symbol_at(line)) and symbol.qualified


@pytest.mark.parametrize("language", languages(), ids=lambda language: language.name)
def test_an_edited_text_reads_as_a_fresh_one(language):
    require_grammar(language)
    sample = (Path(__file__).parent / "outlines" / f"{language.name}.txt").read_text(encoding="utf-8")
    path, chance = "sample" + language.description["extensions"][0], random.Random(language.name)
    first = Source(path, re.sub(" *«.*?»", "", sample))
    stored = [compute_fingerprint(first, line) for line in range(1, len(first.lines) + 1)]
    for _ in range(8):
        source, pieces = first, None
        for text in versions(first.text, chance, 4):
            source, fresh = Source(path, text, source), Source(path, text)
            assert source.has_error == fresh.has_error, text
            assert nodes(source.tree.root_node) == nodes(fresh.tree.root_node), text
            assert symbols(source) == symbols(fresh), text
            pieces = Pieces(source, pieces)
            for line in range(1, len(fresh.lines) + 1):
                piece, above = pieces.at(line)
                assert piece.line(line - above) == fresh.line(line), text
                assert name_at(piece, line - above) == name_at(fresh, line), (line, text)
                assert tuple(end + above for end in find_noted_range(piece, line - above)) == find_noted_range(
                    fresh, line
                )
                for one in stored[max(0, line - 2) : line]:
                    verdict = check_freshness(one, piece, line - above)
                    if is_settled_by_part(one, verdict, piece, line - above):
                        assert verdict == check_freshness(one, fresh, line), (line, text)


def test_a_piece_outlives_edits_to_the_others():
    text = "import os\n\n# Why.\ndef one():\n    return 1\n\n\ndef two():\n    return 2\n"
    before = Pieces(Source("a.py", text))
    one, two = before.at(5), before.at(9)
    after = Pieces(Source("a.py", "\n" + text.replace("2", "3")), before)
    assert one.source.text == "\n# Why.\ndef one():\n    return 1\n"
    assert after.at(6) == (one.source, one.above + 1)
    assert after.at(10).source.text == two.source.text.replace("2", "3")


def test_the_earlier_tree_is_left_as_it_was():
    before = Source("a.py", "def one():\n    return 1\n")
    expected = nodes(before.tree.root_node)
    assert symbols(Source("a.py", "\n\ndef other():\n    return 1\n", before)) == [("other", "function", 3, 3, 4)]
    assert nodes(before.tree.root_node) == expected
