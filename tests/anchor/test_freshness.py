"""`«` marks the noted line; without one it is the first."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lore_ls.anchor.freshness import check_freshness, compute_fingerprint, find_noted_range, has_syntax_error
from lore_ls.syntax.languages import languages
from lore_ls.syntax.source import Source
from tests.anchor.meanings import capture, decide
from tests.anchor.memory import MemoryFiles
from tests.extras import has_grammar, require_grammar


def at(path, text):
    return Source(path, text.replace("«", "")), text[: max(text.find("«"), 0)].count("\n") + 1


def verdict(path, before, after):
    return check_freshness(compute_fingerprint(*at(path, before)), *at(path, after))


LOOP = "def f():\n    for a in b:\n        c()\n        d()"
DEDENTED = "def f():\n    for a in b:\n        c()\n    d()"
CLASS = "class A(B):\n    x = 1\n    def f(self):\n        return 1"
TABLE = "x = {\n" + "".join(f"    'k{number}': {number},{'«' * (number == 3)}\n" for number in range(9)) + "}"
COMMENT = "# Never call this twice,\n# as the gateway bills«\n# each call.\nx = 1"

FRESH = {
    "wrapped.py": ("f(a, 'b')", 'f(\n    a,\n    "b",«\n)'),
    "joined.py": ("if a:\n    b()«", "if a: b()"),
    "split.js": ("a(); b();", "a()\nb()«"),
    "joined_keys.json": ('{\n"a": 1,\n"b": 2«\n}', '{"a": 1, "b": 2}'),
    "semicolon_first.js": ("a()\n;[b].map(c)«", "z();\n[b].map(c);«"),
    "code_sample.md": ("a= b", "a = b;"),
    "commented.py": (LOOP, LOOP.replace("c()", "c()  # why")),
    "neighbour_edited.py": (LOOP + "«", LOOP.replace("c()", "e()") + "«"),
    "function_renamed.py": (LOOP + "«", LOOP.replace("f()", "g()").replace("a in b", "x in y") + "«"),
    "function_moved.py": ("def f():\n    a()", "class A:\n  if b:\n    def f():«\n      a()"),
    "its_function_moved.py": ("def f():\n    a()«", "if b:\n  def f():\n    a()«"),
    "branch_added.js": ("if (a) {\n} else {\nb()«\n}", "if (a) {\n} else if (c) {\n} else {\nb()«\n}"),
    "braces_added.c": ("void f() {\nif (a)\nb();«\n}", "void f() {\nif (a) {\nb();«\n}\n}"),
    "method_edited.py": (CLASS, CLASS.replace("1", "2")),
    "method_edited.rs": ("impl A {\nfn f() { a() }\n}", "impl A {\nfn f() { b() }\n}"),
    "other_row_edited.py": (TABLE, TABLE.replace(": 5", ": 50")),
    "table_joined.py": (TABLE, TABLE.replace("\n", "")),
    "error_elsewhere.py": (LOOP, LOOP + "\ndef g(:\n  ) x y"),
    "reflowed.py": (COMMENT, "# Never call this\n# twice, as the«\n# gateway bills each call.\nx = 1"),
    "next_line_edited.py": (COMMENT, COMMENT.replace("each", "every")),
    "comment_pulled_up.js": ("x = a ? b :\n// why«\nc", "x = a ? b\n: // why«\nc"),
    "docstring.py": ('def f():\n  """One.\n  Two.«\n  """', 'def f():\n    """Uno.\n    Two."""«'),
    "markup.md": ("* Use *one* __lock__", "- Use _one_ **lock**"),
    "renumbered.md": ("1. Lock", "2. Lock"),
    "reflowed.md": ("# Locks\nTake one lock«\nat a time.", "# Locks\n\nTake one«\nlock at a time."),
    "wrapped.unknown": ("f(a, 'b'); # why", 'f(\n  a,«\n  "b",\n)'),
    "indented.unknown": ("when a\n  b", "x\n    when a«\n        b"),
}

CHANGED = {
    "dedented_for_the_function.py": (LOOP, DEDENTED),
    "dedented_for_the_loop.py": (LOOP.replace("b:", "b:«"), DEDENTED.replace("b:", "b:«")),
    "dedented.py": (LOOP + "«", DEDENTED + "«"),
    "out_of_inner_if.py": ("if a:\n  if b:\n    c()\n    d()«", "if a:\n  if b:\n    c()\n  d()«"),
    "other_branch.go": ("func f() {\nif a {\nb()«\n} else {\n}\n}", "func f() {\nif a {\n} else {\nb()«\n}\n}"),
    "guarded.js": ("a();", "if (b) a();"),
    "second_on_the_line.js": ("a(); b();", "a(); c();"),
    "last_on_a_long_line.js": ("a(); " * 20 + "b();", "a(); " * 20 + "c();"),
    "chain.sh": ("a > b && \\\n  c", "a > b || \\\n  c"),
    "decorator.py": ("@a\ndef f(): pass«", "@b\ndef f(): pass«"),
    "attribute.rs": ("#[a]\nfn f() {}«", "#[b]\nfn f() {}«"),
    "base.py": (CLASS, CLASS.replace("B", "C")),
    "member_renamed.py": (CLASS, CLASS.replace("f(", "g(")),
    "field_added.go": ("type A struct {\nb int\n}", "type A struct {\nb int\nc int\n}"),
    "alias.ts": ("type A = {a: 1} | {b: 2}", "type A = {a: 1} | {b: 3}"),
    "row.py": (TABLE, TABLE.replace(": 3", ": 30")),
    "row_nested.py": (TABLE, TABLE.replace("'k3': 3", "'k': {'k3': 3}")),
    "value.yaml": ("a:\n  b: 1", "a:\n  b: 2"),
    "commented_out.py": ("a(b)", "# a(b)"),
    "uncommented.py": ("# a(b)", "a(b)"),
    "word.py": (COMMENT, COMMENT.replace("bills", "logs")),
    "word_put_before.py": (COMMENT, COMMENT.replace("as the", "not as the")),
    "word_put_after.py": (COMMENT, COMMENT.replace("bills", "bills nothing")),
    "word_removed.py": (COMMENT, COMMENT.replace(" bills", "")),
    "comparison.md": ("Keep n < 3", "Keep n > 3"),
    "sign.md": ("Returns 1", "Returns -1"),
    "block.unknown": ("when a\n  b\n  c", "when a\n  b\nc"),
    "flag.unknown": ("run \\\n--force", "run \\\n--dry"),
    "commented_out.unknown": ("a = 1", "# a = 1"),
}


@pytest.mark.parametrize("name", FRESH)
def test_stays_fresh(name):
    assert verdict(name, *FRESH[name]) == "fresh"


@pytest.mark.parametrize("name", CHANGED)
def test_has_changed(name):
    assert verdict(name, *CHANGED[name]) == "changed"


@pytest.mark.parametrize("stored", [None, "", "q0123456789ab", "t", "t00123456789a", "wzz", "x0123456789ab\n"])
def test_unknown_without_a_fingerprint_that_we_can_read(stored):
    assert check_freshness(stored, *at("a.py", "a()")) == "unknown"


def test_between_machines_with_and_without_the_grammar():
    def without_grammar(text):
        source, line = at("a.py", text)
        source.tree = None
        return source, line

    assert check_freshness(compute_fingerprint(*at("a.py", LOOP)), *without_grammar(LOOP)) == "unknown"
    docstring = 'def f():\n    """Why."""«'
    assert check_freshness(compute_fingerprint(*at("a.py", docstring)), *without_grammar(docstring)) == "unknown"
    assert check_freshness(compute_fingerprint(*at("a.py", COMMENT)), *without_grammar(COMMENT)) == "fresh"
    stored = compute_fingerprint(*without_grammar(LOOP))
    assert check_freshness(stored, *at("a.py", LOOP)) == "fresh"
    assert check_freshness(stored, *at("a.py", DEDENTED)) == "changed"


@pytest.mark.parametrize(
    ("text", "broken"),
    [
        (LOOP + "«", False),
        (LOOP.replace("d()", "d(«"), True),
        (LOOP.replace("c()", "c(") + "«", True),
        (LOOP.replace("c()", "c = = 1"), True),
        (LOOP + "«\ndef g():\n    pass\ndef h():\n    c = = 1", False),
    ],
)
def test_syntax_errors_count_only_near_the_noted_code(text, broken):
    assert has_syntax_error(*at("a.py", text)) is broken


# The noted code of each language. Every space in it may be doubled.
SAMPLES = {
    "bash": 'f() {\n  for a in "$b" c; do\n    run --max 3 "x $a" && echo $((a + 1))\n  done\n}',
    "c": "int f(int a) {\n  if (a > 1) { return g(a * 2.5, \"b\", 'c'); }\n  return -a;\n}",
    "cpp": 'template <class T> T f(T a) {\n  auto b = R"(c)";\n  return n::g<T>(a + 1, b);\n}',
    "csharp": 'class A {\nint F(int a) {«\n  return G(a + 1, $"b{a}", @"c");\n}\n}',
    "css": 'a.b > c {\n  margin: 1px 2.5em;\n  content: "d";\n  color: #123;\n}',
    "dockerfile": "RUN make --jobs 4 && make install",
    "elixir": 'def f(a) do\n  g(a + 1, "b#{a}", :c, ~r/d/)\nend',
    "erlang": 'f(A) ->\n  g(A + 1, "b").',
    "go": 'func f(a int) int {\n  for i := 0; i < a; i++ { g("b", `c`, 1.5) }\n  return a + 1\n}',
    "haskell": 'f a = g (a + 1) "b"',
    "hcl": 'resource "a" "b" {\n  c = var.d + 1\n  e = "f${g}"\n}',
    "java": 'class A {\n@B int f(int a) {«\n  return a > 1 ? g("b", 2L) : a + 1;\n}\n}',
    "javascript": "function f(a, {b = 1}) {\n"
    '  return a && g(`c${b + 2}`, {"d": /e/g}, (x) => x * 3, <p q="r">s</p>);\n}',
    "json": '{\n"a": {"b": [1, 2.5, "c", true]}«\n}',
    "julia": 'function f(a)\n  g(a + 1, "b")\nend',
    "kotlin": 'fun f(a: Int): Int {\n  return g(a + 1, "b${a}")\n}',
    "lua": 'function f(a)\n  return g(a + 1, "b", [[c]], {d = 2})\nend',
    "make": "all: a b\n\tcc -o a 1",
    "markdown": "Take at most 3 locks",
    "ocaml": 'let f a = g (a + 1) "b"',
    "perl": 'sub f {\n  return g($a + 1, "b");\n}',
    "php": "<?php\nfunction f($a) {«\n  return g($a + 1, \"b$a\", 'c');\n}",
    "python": "@d(1)\ndef f(a, *b):\n  'doc'\n  for c in a[1:]:\n    yield c + 2.5 < g(f'e{c:>3}', k=b'h') and a",
    "r": 'f <- function(a) {\n  g(a + 1, "b")\n}',
    "ruby": 'def f(a)\n  g(a + 1, "b#{a}", :c, /d/) if a > 2\nend',
    "rust": '#[a]\nfn f(a: u8) -> u8 {\n  m!("b", a + 1);\n  match a { 2 => g(r#"c"#), _ => a * 3 }\n}',
    "scala": 'def f(a: Int): Int = {\n  g(a + 1, s"b$a", "c")\n}',
    "sql": "SELECT a + 1, 'b'\nFROM t WHERE c > 2;",
    "swift": 'func f(a: Int) -> Int {\n  return g(a + 1, "b\\(a)")\n}',
    "toml": "a = [1, 2.5, \"b\", 'c', {d = true}]",
    "tsx": 'function F(a: A) {\n  return <p q="r">s {a + 1}</p>;\n}',
    "typescript": "function f<T>(a: T | 'b', c: {d: 1}): T {\n  return (a as T) && g(c.d + 2);\n}",
    "yaml": "a:\n  - b: 1\n    c: ['d', e]\n  - |\n    f",
    "zig": 'fn f(a: u8) u8 {\n  return g(a + 1, "b");\n}',
    "no language": "when a > 1:\n  g(b + 2, 'c')",
}
EDITABLE = re.compile(r"(?<![\w\\])(?:[A-Za-z_]\w*|\d+)|(?<= )(?:[-+*<>]|&&)(?= )")
# An edit of these, or of a function's own name, counts only if the note names what was there.
HARMLESS = {"python": r"\*b|'doc'|", "tsx": ": A|", "typescript": r"T( \| 'b')?|\{d: 1\}|"}
OTHER_OPERATOR = {"+": "-", "-": "+", "*": "/", "<": ">", ">": "<", "&&": "||"}


LANGUAGES = {language.name: language for language in languages()}
READABLE = [name for name in sorted(SAMPLES) if has_grammar(LANGUAGES.get(name))]


def sample(name, text):
    source, line = at("a", text + "\n")
    source.language = LANGUAGES.get(name)
    return source, line


def editable(name):
    """Each word, number and operator of the sample's noted code."""
    text = SAMPLES[name]
    first, last = find_noted_range(*sample(name, text))
    wrappers = "«" in text and text.endswith("}") and name != "php"
    assert (first, last) == (1 + ("«" in text), text.count("\n") + 1 - wrappers)
    return [match for match in EDITABLE.finditer(text) if first <= text.count("\n", 0, match.start()) + 1 <= last]


def after_edit(name, match, extra):
    text = SAMPLES[name]
    new = OTHER_OPERATOR.get(match[0]) or match[0] + (str(len(extra)) if match[0].isdigit() else extra)
    (before, line), (after, _) = sample(name, text), sample(name, text[: match.start()] + new + text[match.end() :])
    past, files = MemoryFiles({}), MemoryFiles({})
    past.source, files.source = {"a": before}.get, {"a": after}.get
    anchor = capture(past, "a", line)
    harmless = re.finditer(HARMLESS.get(name, "") + r"\b[fF](?= ?[(<{a])", text)
    note = f"Mind `{match[0]}`." if any(one.start() <= match.start() < one.end() for one in harmless) else "Why."
    [state] = {decide(anchor, known, files, line, note=note) for known in (past, None)}
    return state


def test_every_language_has_a_sample():
    assert set(SAMPLES) == {language.name for language in languages()} | {"no language"}


@pytest.mark.parametrize("name", SAMPLES)
def test_notices_an_edit_and_not_spacing(name):
    require_grammar(LANGUAGES.get(name))
    assert [match for match in editable(name) if after_edit(name, match, "z") != "changed"] == []
    respaced = "\n" + re.sub(r"(?<=[,+=]) ", "   ", SAMPLES[name] if "«" in SAMPLES[name] else "«" + SAMPLES[name])
    assert check_freshness(compute_fingerprint(*sample(name, SAMPLES[name])), *sample(name, respaced)) == "fresh"


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.sampled_from(READABLE), st.text("abxyzXY", min_size=1, max_size=9), st.data())
def test_changing_any_identifier_literal_or_operator_is_noticed(name, extra, data):
    assert after_edit(name, data.draw(st.sampled_from(editable(name))), extra) == "changed"


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 120), st.integers(0, 9), st.text("\n \"'(){}#é", max_size=3))
def test_every_line_of_even_broken_code_is_fresh_against_itself(name, start, length, typed):
    source, _ = sample(name, SAMPLES[name][:start] + typed + SAMPLES[name][start + length :])
    for line in range(1, len(source.lines) + 1):
        first, last = find_noted_range(source, line)
        assert first <= line <= last <= len(source.lines)
        assert check_freshness(compute_fingerprint(source, line), source, line) == "fresh"
        assert has_syntax_error(source, line) <= bool(source.tree and source.tree.root_node.has_error)


# Users' notes hold values like these. If one changes, every such note turns `changed`: restore it, in the language's
# `tokens.toml` if a grammar changed, or else give the new method a new letter and keep the old one.
RELEASED = {
    "bash": "te549865e4882",
    "c": "te6ddc4a909af",
    "cpp": "te60a3d291b4b",
    "csharp": "te5f01d1d427d",
    "css": "t15d63ef21e5c",
    "elixir": "te5d7eb821483",
    "go": "te69dd5392a97",
    "hcl": "t1581d3b3653e",
    "java": "te63739715abc",
    "javascript": "te62539808e7a",
    "json": "t15dd53443948",
    "kotlin": "te58a89f64022",
    "lua": "te547a07ff1b5",
    "markdown": "w05ae7cd0e3be3b",
    "php": "te53455ac8c84",
    "python": "te789d781fbbc",
    "ruby": "te63c0f6998ed",
    "rust": "te6c45c3d7ff1",
    "scala": "te5ece4239016",
    "sql": "t151057b64f4e",
    "swift": "te5fcf511045c",
    "toml": "t159ab0b7b349",
    "tsx": "te5b2e4bd1474",
    "typescript": "te68853153d34",
    "yaml": "t154d6c9ab012",
    "zig": "te5e4f6846342",
    "no language": "x2c7e48420dda",
}


@pytest.mark.parametrize("name", RELEASED)
def test_fingerprints_never_change(name):
    assert compute_fingerprint(*sample(name, SAMPLES[name])) == RELEASED[name]


def test_fingerprints_of_a_statement_class_entry_and_comment_never_change():
    found = [compute_fingerprint(*at("a.py", text)) for text in (LOOP + "«", CLASS, TABLE, COMMENT)]
    assert found == ["t12dc2dbcec6c", "tf3f3bb354c0d", "t13b26e2a9e7b", "w04cff4a7dc8bec"]
