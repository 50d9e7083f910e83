"""Naming a function that has several declarations, and naming a range."""

import pytest

from lore_ls import LoreError
from lore_ls.anchor.targets import find_line, find_range
from lore_ls.syntax.source import Source
from tests.anchor.markers import check, unmarked

PYTHON = """
    @overload
    def f(x: int) -> int: ...
    @typing.overload
    def f(x: str) -> str: ...
    @cache
    def f(x):  «note»
        return x
    """
ONE_BODY = [
    ("a.py", PYTHON),
    ("a.py", "class A:\n  @t.overload\n  @staticmethod\n  def f(x: int): ...\n  @staticmethod\n  def f(x): 1 «note»"),
    ("a.ts", "export function f(x: string): void\nfunction f(x: number): void\nfunction f(x) {} «note»"),
    ("a.ts", "class A {\n  f(x: string): void\n  f(x: number): void\n  f(x) {} «note»\n}"),
    ("a.ts", "namespace A {\n  function f(x: string): void\n  function f(x) {} «note»\n}"),
    ("a.vue", "<script lang=ts>\nfunction f(x: string): void\nfunction f(x) {} «note»\n</script>"),
    ("a.c", "static int f(int);\nint g(void) { return f(1); }\nstatic int f(int x) { return x; } «note»"),
    ("a.cpp", "class A {\n  int f(int);\n};\nint A::f(int x) { return x; } «note»"),
    ("a.cpp", "namespace a {\nint f(int);\nint f(int x) { return x; } «note»\n}"),
]


@pytest.mark.parametrize(("path", "marked"), ONE_BODY)
def test_a_name_with_signatures_and_one_body_means_the_body(path, marked):
    texts, (_, line, _) = unmarked(marked, path)
    assert find_line(Source(path, texts[path]), None, "f", None) == line


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        ("a.cpp", "class A { int f(int); };\nint A::f(int x) { return 1; }\nint A::f(char x) { return 2; }", [2, 3]),
        ("A.java", "class A {\n  void f(int x) {}\n  void f(char x) {}\n}", [2, 3]),
        ("a.py", "@overloaded\ndef f(x): ...\ndef f(y): ...", [2, 3]),
        ("a.pyi", "@overload\ndef f(x: int): ...\n@overload\ndef f(x: str): ...", [2, 4]),
    ],
)
def test_several_bodies_or_none_are_refused_with_the_choices(path, text, lines):
    source = Source(path, text)
    with pytest.raises(LoreError, match="2 symbols called 'f'; give the line of one") as raised:
        find_line(source, None, "f", None)
    assert str(raised.value).split("\n")[1:] == [f"  line {line}: {source.line(line).strip()}" for line in lines]


def test_the_command_notes_the_implementation_and_a_signature_by_its_line(repo):
    repo.write("a.py", unmarked(PYTHON, "a.py")[0]["a.py"])
    for place, line in ((["a.py", "--symbol", "f"], 6), (["a.py:2", "--symbol", "f"], 2)):
        done = repo.run("add", *place, "--title", f"At {line}", "--body", "Because.")
        assert done.returncode == 0, done.stderr
    assert sorted((one["line"], one["symbol"]) for one in repo.json("list")) == [(2, "f"), (6, "f")]


def test_a_note_whose_line_is_gone_falls_back_to_the_implementation():
    signatures = "@overload\ndef f(x: int): ...\n@overload\ndef f(x: str): ...\n"
    check(
        before=signatures + "def f(x):\n    audit.record(x, urgent=True)  «note»\n    return x",
        after=signatures + "def f(x):  «symbol changed»\n    raise NotImplementedError",
    )


def test_a_note_that_was_typed_with_only_the_symbol_is_on_the_implementation(repo):
    repo.write("a.py", unmarked(PYTHON, "a.py")[0]["a.py"])
    repo.write(".lore/notes/typed.md", "---\npath: a.py\nsymbol: f\n---\n\n# Keep it\n")
    assert [(one["placement"], one["line"]) for one in repo.json("list")] == [("line", 6)]


SPACED = Source("a.py", "\n\nfirst = 1\n\n  \nsecond = 2\n\n")


@pytest.mark.parametrize(("given", "kept"), [((3, 6), (3, 6)), ((1, 7), (3, 6)), ((2, 5), (3, 3))])
def test_a_range_loses_its_blank_ends(given, kept):
    assert find_range(SPACED, *given) == kept


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("6-3", "ends before it starts; write it as 3-6"),
        ("60-3", "ends before it starts; write it as 3-7"),
        ("3-60", "goes past the end of a.py; end it by line 7"),
        ("50-60", "lies past the end of a.py; choose from its lines 1-7"),
        ("0-3", "the range 0-3 names line 0, but lines count from 1"),
        ("3-0", "the range 3-0 names line 0, but lines count from 1"),
        ("4-5", "are blank; note lines with text on them. The nearest:\n  line 6: second = 2\n  line 3: first = 1"),
    ],
)
def test_a_bad_range_is_refused_with_its_cause(given, message):
    with pytest.raises(LoreError) as raised:
        find_range(SPACED, *map(int, given.split("-")))
    assert message in str(raised.value)


@pytest.mark.parametrize(("given", "message"), [("6-3", "as 3-6"), ("0-3", "range 0-3"), ("3-0", "range 3-0")])
def test_the_command_passes_on_a_bad_range_as_it_was_typed(repo, given, message):
    repo.write("a.py", SPACED.text.encode())
    done = repo.run("add", f"a.py:{given}", "--title", "Keep it", "--body", "Because.")
    assert done.returncode and message in done.stderr
    assert not list(repo.root.glob(".lore/*/*.md"))
