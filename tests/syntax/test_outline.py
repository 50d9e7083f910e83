import random
from pathlib import Path
from textwrap import dedent

import pytest

from lore_ls.syntax.languages import languages
from lore_ls.syntax.references import find_references
from lore_ls.syntax.source import Source
from tests.syntax.test_outline_languages import MARKER


def outline(path, text):
    return Source(path, dedent(text).removeprefix("\n")).outline


def spans(path, text):
    return {symbol.qualified: (symbol.start, symbol.line, symbol.end) for symbol in outline(path, text).symbols}


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "@a\n@b\ndef f():\n    pass\n\n\n", {"f": (1, 3, 4)}),
        ("a.js", "export const\n  f = () => {\n  };\n", {"f": (1, 2, 3)}),
        ("a.js", "const a = 1,\n  b = 2;\n", {"a": (1, 1, 1), "b": (2, 2, 2)}),
        ("a.ts", "@a\nexport class A {\n  @b\n  m() {}\n}\n", {"A": (1, 2, 5), "A.m": (3, 4, 4)}),
        ("a.rs", "#[test]\n#[ignore]\nfn f() {\n}\n", {"f": (1, 3, 4)}),
        ("a.c", "static int\nf(void)\n{\n}\n#define A 1\n\nint x;", {"f": (1, 2, 4), "A": (5, 5, 5), "x": (7, 7, 7)}),
        ("a.h", "template <class T>\nT f() {\n}\n", {"f": (1, 2, 3)}),
        ("a.toml", "[a]\nx = 1\n\n# About b.\n[b]\n", {"a": (1, 1, 2), "a.x": (2, 2, 2), "b": (5, 5, 5)}),
        ("a.yml", "a:\n  x: 1\n\n# About b.\nb: 2\n", {"a": (1, 1, 2), "a.x": (2, 2, 2), "b": (5, 5, 5)}),
        ("a.md", "\n\n# A\n\nB\n-\ntext\n\n# C\nmore\n\n", {"A": (2, 2, 6), "A.B": (4, 4, 6), "C": (8, 8, 9)}),
    ],
)
def test_a_symbol_spans_its_decorators_and_its_text(path, text, expected):
    assert spans(path, text) == expected


def test_the_node_is_the_whole_declaration():
    (symbol,) = outline("a.js", "export const f = () => 1;").symbols
    assert symbol.node.text == b"export const f = () => 1;"


CART = """
    class Cart:
        def add(self):
            pass

        class Line: size = 1
    def add(): pass
    """


def test_enclosing_is_the_innermost_symbol_or_the_first_named_on_the_line():
    found = [outline("a.py", CART).symbol_at(line) for line in range(-1, 9)]
    assert [symbol and symbol.qualified for symbol in found] == [
        *(None, None, "Cart", "Cart.add", "Cart.add", "Cart", "Cart.Line", "add", None, None)
    ]


@pytest.mark.parametrize(
    ("name", "expected"), [("add", ["add"]), ("Line.size", ["Cart.Line.size"]), ("ize", []), ("", [])]
)
def test_named_prefers_the_whole_name_to_its_ending(name, expected):
    assert [symbol.qualified for symbol in outline("a.py", CART).find(name)] == expected


def test_symbols_around_a_half_typed_one_are_found():
    assert {"before", "after"} <= set(spans("a.py", "def before(): pass\n\ndef half(:\n\ndef after(): pass\n"))


@pytest.mark.parametrize(
    ("path", "text", "first"),
    [
        ("a.json", '{"a":' * 450 + "1" + "}" * 450, "a"),
        ("a.js", "function f() {" * 450 + "}" * 450, "f"),
        ("a.c", "int " + "*" * 990 + "p;", "p"),
    ],
    ids=["keys", "functions", "name"],
)
def test_deep_nesting_is_no_error(path, text, first):
    assert outline(path, text).symbols[0].qualified == first


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.yml", "".join(" " * depth + "a:\n" for depth in range(300))),
        ("a.yml", "".join(f"{' ' * depth}a:\n{' ' * depth}-\n" for depth in range(130))),
        ("a.yml", "- " * 2000 + "a"),
        ("a.py", "".join(" " * depth + "if a:\n" for depth in range(600)) + " " * 600 + "x = 'a'"),
    ],
    ids=["keys", "keys-and-lists", "lists", "blocks"],
)
def test_indentation_that_would_crash_the_grammar_leaves_plain_text(path, text):
    assert Source(path, text).tree is None


@pytest.mark.parametrize("language", languages(), ids=lambda language: language.name)
def test_a_damaged_file_has_a_consistent_outline_and_references(language):
    sample = MARKER.sub("", (Path(__file__).parent / "outlines" / f"{language.name}.txt").read_text(encoding="utf-8"))
    chance = random.Random(1)
    for _ in range(25):
        cut = chance.randrange(len(sample))
        text = sample[:cut] + chance.choice(["", "(", '"', "\n", "é"]) + sample[cut + chance.randrange(60) :]
        source = Source("sample" + language.description["extensions"][0], text)
        for symbol in source.outline.symbols:
            assert 1 <= symbol.start <= symbol.line <= symbol.end <= len(source.lines), text
            assert symbol in source.outline.find(symbol.qualified)
        for reference in find_references(source):
            assert 0 <= reference.column < reference.end_column <= len(source.line(reference.line)), text
