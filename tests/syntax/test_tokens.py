import tomllib
from dataclasses import fields
from fnmatch import filter as matching

import pytest

from lore_ls.syntax.languages import languages
from lore_ls.syntax.roles import Roles, named_types, roles_of
from lore_ls.syntax.source import Source
from lore_ls.syntax.tokens import tokenize

SAME = {
    "py": [
        ("f(a,b)", "f(\n    a,  # why\n    b,\n)"),
        ("x = a and b and \\\n  c", "x = (a and b and c)"),
        ("x = 'it\\'s'", 'x = "it\'s"'),
        ("x = U'a', BR'b', F'{c}'", 'x = "a", rb"b", f"{c}"'),
        ("x = '\\xAB'", 'x = "\\xab"'),
        ("x = ''", 'x = """"""'),
        ("x = 0XFF, 1.50, .5, 5., 1E+5, 2J", "x = 0xff, 1.5, 0.5, 5.0, 1e5, 2j"),
        ("x = ('a' 'b')", 'x = "ab"'),
        ("x = ('{a}' f'{b}' 'c')", 'x = f"{{a}}{b}c"'),
        ("x = f\"{a+b} {c['d']}\"", "x = f'{a + b} {c[\"d\"]}'"),
        ('def f():\n  """ One.  \n\n  Two.\n  """', "def f():\n    '''One.\n\n    Two.'''"),
        ("def f(): return (a, b)", "def f():\n    return a, b"),
        ("for (a, b) in (c): pass", "for a, b in c: pass"),
        ("(a, b) = (c,)", "a, b = c,"),
        ("f(),", "(f(),)"),
        ("del (a), (b)", "del (a, b)"),
        ("x[a, b]", "x[\n a,\n b,\n]"),
        ("class A(): pass", "class A: pass"),
        ("class A(B, C): pass", "class A(\n B,\n C,\n): pass"),
        ("from m import (a, b,)", "from m import a, b"),
        ("with (a as b, c as d,): pass", "with a as b, c as d: pass"),
        ("with (a as b): pass", "with a as b: pass"),
        ("with (a, b): pass", "with a, b: pass"),
        ("with (\n a,\n): pass", "with a: pass"),
        ("match x:\n case (a | b): pass", "match x:\n case a | b: pass"),
        ("a; b;", "a\r\nb\r\n"),
    ],
    "js": [
        ("f((x) => x);", "f(x => x)"),
        ("new Foo", "new Foo()"),
        ("a && (b && c)", "a && b && c"),
        ("(a && b) || c", "a && b || c"),
        ("x = {'a': 1, \"b\"() {},}", "x = {a: 1, b() {}}"),
        ("x = 5.0 + 0XAB + 1e+10", "x = 5 + 0xab + 1e10"),
        ("x = `a${ b }`", "x = `a${b}`"),
        ("(function () {})()", ";(function () {}())"),
        ("x = <p a='b'>one two <b/></p>", 'x = (\n<p a="b">\n one\n two{" "}\n <b />\n</p>\n)'),
    ],
    "ts": [
        ("type A = | 'a' | 'b' | 'c'", "type A = 'a' | 'b' | 'c'"),
        ("type A = | B", "type A = (B)"),
        ("type A = {a: 1, 'b': 2}", "type A = {a: 1; b: 2;}"),
        ("interface A {a: 1, b(): 2}", "interface A {\na: 1\nb(): 2\n}"),
        ("function f<A, B,>() {}", "function f<A, B>() {}"),
    ],
    "rs": [
        ("fn f() { g(|x| { x + 1 }) }", "fn f() { g(|x| x + 1) }"),
        ("fn f() { match a { A => { b } B => c } }", "fn f() { match a { A => b, B => c, } }"),
        ("m! { match a { A => { b } B => g(|x| { x }) } }", "m! { match a { A => b, B => g(|x| x), } }"),
        ("fn f<T>() where T: A, {}", "fn f<T>() where T: A {}"),
    ],
    "c": [
        ("#  define A(x) x+1\n#  pragma once\n", "#define A(x) \\\n  x + 1\n#pragma once\n"),
        ('char *a = "b" "c";', 'char* a = "bc";'),
    ],
    "json": [('{"a":[1.50,2]}', '{\n  "a": [1.5, 2]\n}')],
    "yaml": [
        ("a: 'it''s'", 'a: "it\'s"'),
        ("a:\n- b\n- {c: d}", "a:\n    - b\n    - { c: d, }"),
        ("a: one two", "a:\n  one\n  two"),
        ("a: >\n  one two\n", "a: >\n    one\n    two\n"),
    ],
    "toml": [("a=['b',1]", 'a = [\n  "b",\n  1,\n]')],
    "css": [
        ("a>b{color:#FFF;margin:.50PX 1.0em}", "a > b {\n  color: #fff;\n  margin: 0.5px 1em;\n}"),
        ("a[b=c]{d:'e'}", 'a[b="c"] { d: "e" }'),
    ],
    "sql": [("select a from t", "SELECT a\nFROM t;")],
}

DIFFERENT = {
    "py": [
        ("(a,)", "(a)"),
        ("x[a,]", "x[a]"),
        ("f((a, b))", "f(a, b)"),
        ("(a + b) * c", "a + b * c"),
        ("a - (b - c)", "a - b - c"),
        ("(a or b) and c", "a or b and c"),
        ("(not a) == b", "not a == b"),
        ("(await a).b", "await a.b"),
        ("(a if b else c).d", "a if b else c.d"),
        ("f", "f()"),
        ("x = 1", "x = 1.0"),
        ("x = 10", "x = 100"),
        ("x = 'a'", "x = b'a'"),
        ("x = 'a'", "x = a"),
        ("x = 'a b'", "x = 'a  b'"),
        ("x = '\\n'", "x = r'\\n'"),
        ("x = '{a}'", "x = f'{a}'"),
        ("x = f'{a:>3}'", "x = f'{a:>4}'"),
        ("x = ['a', 'b']", "x = ['a' 'b']"),
        ("x = '''\na\n b'''", "x = '''\na\nb'''"),
        ("for a in b:\n  c\n  d", "for a in b:\n  c\nd"),
    ],
    "js": [
        ("for (a;;) {}", "for (;a;) {}"),
        ("x = {a: 'b'}", "x = {a: b}"),
        ("x = [a, , b]", "x = [a, b]"),
        ("new (a())()", "new a()()"),
        ("(() => a)()", "() => a()"),
        ("x = /a b/", "x = /a  b/"),
        ("x = / /", "x = /  /"),
    ],
    "ts": [("type A = (B | C)[]", "type A = B | C[]"), ("(a as B).c", "a as B.c")],
    "rs": [
        ("type A = (B,);", "type A = (B);"),
        ("fn f() { (*a).b }", "fn f() { *a.b }"),
        ("fn f() { vec![0; 3] }", "fn f() { vec![0, 3] }"),
    ],
    "c": [("char a = ' ';", "char a = '\t';"), ("int a = 'b';", 'int a = "b";'), ("int (*a)[2];", "int *a[2];")],
    "sh": [("a $b", 'a "$b"'), ("a $b $c", "a $b$c"), ("a b", "a; b"), ('a "b c"', 'a "b  c"')],
    "php": [("<?php '$a';", '<?php "$a";'), ("<?php '\\n';", '<?php "\\n";')],
    "rb": [("'#{a}'", '"#{a}"')],
    "yaml": [("a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"), ("a: 1", "a: '1'"), ("a: |\n  b\n", "a: >\n  b\n")],
    "css": [("a .b {}", "a.b {}"), ("a {b: 1px}", "a {b: 1em}"), ("a {b: #fff}", "a {b: #ffe}")],
}


def tokens_of(suffix, text, **options):
    source = Source(f"a.{suffix}", text)
    assert not source.tree.root_node.has_error
    return tokenize([source.tree.root_node], source.data, roles_of(source.language), **options)


def rows(table):
    return [(suffix, *pair) for suffix, pairs in table.items() for pair in pairs]


@pytest.mark.parametrize(("suffix", "one", "other"), rows(SAME))
def test_what_a_formatter_does_leaves_the_tokens(suffix, one, other):
    assert tokens_of(suffix, one) == tokens_of(suffix, other)


@pytest.mark.parametrize(("suffix", "one", "other"), rows(DIFFERENT))
def test_a_change_of_meaning_changes_the_tokens(suffix, one, other):
    assert tokens_of(suffix, one) != tokens_of(suffix, other)


def test_marks_only_operations_and_indented_blocks():
    assert " ".join(tokens_of("py", "if (a + 1):\n    f('b', [c],)")) == 'if ⟨ a + 1 ⟩ : ⟨ f ( " “b ” , [ c ] ) ⟩'


def test_the_deepest_tree_needs_no_recursion():
    assert len(tokens_of("json", "[" * 990 + "]" * 990)) == 1980


def test_stops_soon_after_the_limit():
    assert 10 < len(tokens_of("py", "f(a)\n" * 100, limit=10)) < 20


@pytest.mark.parametrize(
    "language", [each for each in languages() if (each.folder / "tokens.toml").is_file()], ids=lambda each: each.name
)
def test_tokens_toml_names_only_what_exists(language):
    settings = tomllib.loads((language.folder / "tokens.toml").read_text(encoding="utf-8"))
    assert set(settings) <= {field.name for field in fields(Roles)}
    lists = [value for key, value in settings.items() if isinstance(value, list) and key != "raw_quotes"]
    patterns = [name for listed in lists for pattern in listed for name in pattern.removeprefix("!").split(" > ")]
    assert [pattern for pattern in patterns if not matching(named_types(language), pattern)] == []
