"""Which changes are harmless. `«` marks the noted line, and `»` the last line of a range."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lore_ls.syntax.languages import language_for, languages
from tests.anchor.meanings import MODES, capture, decide, unmark, verdicts
from tests.extras import has_grammar, require_grammar

QUIET, ALERT = ["fresh"] * len(MODES), ["changed"] * len(MODES)

# In each, `work` has the locals `total` and `extra`, and calls `send`. `drop` has the same code as `send`.
PROGRAMS = {
    "bash.sh": 'work() {«\n  local total=1 extra=2\n  send "$total" $((extra + 1))\n}\n'
    "send() { echo 1; }\ndrop() { echo 1; }",
    "c.c": "int work(int extra) {«\n  int total = extra + 1;\n  return send(total);\n}\n"
    "int send(int n) { return n; }\nint drop(int n) { return n; }",
    "cpp.cpp": "int A::work(int extra) {«\n  auto total = [&] { return extra; }();\n  return send(total);\n}\n"
    "int A::send(int n) { return n; }\nint A::drop(int n) { return n; }",
    "csharp.cs": "class A {\nint work() {«\n  var total = 1;\n  foreach (var extra in all) total += extra;\n"
    "  return send(n: total);\n}\nint send(int n) => n;\nint drop(int n) => n;\n}",
    "elixir.ex": "def work(extra) do«\n  total = extra + 1\n  send(total)\nend\ndef send(n), do: n\ndef drop(n), do: n",
    "erlang.erl": "work(Xextra) ->«\n  Xtotal = Xextra + 1,\n  send(Xtotal).\nsend(N) -> N.\ndrop(N) -> N.",
    "go.go": "package a\nfunc work(extra int) int {«\n  total := extra + 1\n  return send(total)\n}\n"
    "func send(n int) int { return n }\nfunc drop(n int) int { return n }",
    "haskell.hs": "work extra = send total«\n  where total = extra + 1\nsend n = n\ndrop n = n",
    "java.java": "class A {\nint work(int extra) {«\n  int total = extra + 1;\n  return this.send(total);\n}\n"
    "int send(int n) { return n; }\nint drop(int n) { return n; }\n}",
    "javascript.js": "function work({a: extra}) {«\n  const total = extra + 1;\n  return send(`${total}`);\n}\n"
    "const send = (n) => n;\nconst drop = (n) => n;",
    "julia.jl": "function work(extra)«\n  total = extra + 1\n  send(total)\nend\nsend(n) = n\ndrop(n) = n",
    "kotlin.kt": 'fun work() {«\n  val total = 1\n  for (extra in all) { send(extra, "$total") }\n}\n'
    "fun send(n: Int) = n\nfun drop(n: Int) = n",
    "lua.lua": "function work(extra)«\n  local total = extra + 1\n  return send(total)\nend\n"
    "function send(n) return n end\nfunction drop(n) return n end",
    "ocaml.ml": "let work extra =«\n  let total = extra + 1 in\n  send total\nlet send n = n\nlet drop n = n",
    "perl.pl": 'sub work {«\n  my ($extra) = @_;\n  my $total = $extra + 1;\n  return send("$total");\n}\n'
    "sub send { return 1; }\nsub drop { return 1; }",
    "php.php": '<?php\nfunction work() {«\n  $extra = 1;\n  $total = $extra + 1;\n  return send("a $total");\n}\n'
    "function send($n) { return $n; }\nfunction drop($n) { return $n; }",
    "python.py": "def work(*extra):«\n    total = len(extra)\n    return send(f'{total}')\n"
    "def send(n): return n\ndef drop(n): return n",
    "r.r": "work <- function() {«\n  extra <- 1\n  total <- extra + 1\n  send(n = total)\n}\n"
    "send <- function(n) n\ndrop <- function(n) n",
    "ruby.rb": 'def work(extra)«\n  total = extra + 1\n  send "#{total}"\nend\ndef send(n) n end\ndef drop(n) n end',
    "rust.rs": 'fn work(extra: u8) -> u8 {«\n  let total = extra + 1;\n  send(format!("{total}"))\n}\n'
    "fn send(n: S) -> S { n }\nfn drop(n: S) -> S { n }",
    "scala.scala": "def work() = {«\n  val extra = 1\n  val total = extra + 1\n  send(total)\n}\n"
    "def send(n: Int) = n\ndef drop(n: Int) = n",
    "swift.swift": "func work(_ extra: Int) -> Int {«\n  let total = extra + 1\n  return send(n: total)\n}\n"
    "func send(n: Int) -> Int { n }\nfunc drop(n: Int) -> Int { n }",
    "tsx.tsx": "function work(extra: number) {«\n  const total = extra + 1;\n  return <p a={send(total)} />;\n}\n"
    "function send(n: N) { return n; }\nfunction drop(n: N) { return n; }",
    "typescript.ts": "class A {\nwork(extra: number) {«\n  let total = extra + 1;\n  return this.send(total);\n}\n"
    "send(n: N) { return n; }\ndrop(n: N) { return n; }\n}",
    "zig.zig": "fn work(extra: u8) u8 {«\n  const total = extra + 1;\n  return send(total);\n}\n"
    "fn send(n: u8) u8 { return n; }\nfn drop(n: u8) u8 { return n; }",
}
RENAMED = ("total", "extra", "work", "send")


def replace_last(text, old, new):
    return new.join(text.rsplit(old, 1))


def test_every_language_with_a_query_has_a_program():
    having = {one.name for one in languages() if any((up.folder / "meaning.scm").is_file() for up in one.lineage)}
    assert having == {path.partition(".")[0] for path in PROGRAMS}


@pytest.mark.parametrize("path", PROGRAMS)
def test_a_rename_is_harmless_unless_the_note_uses_the_name(path):
    require_grammar(language_for(path))
    text = PROGRAMS[path]
    for name in RENAMED:
        [word] = set(re.findall(rf"\w*{name}\w*", text))
        assert verdicts(path, text, text.replace(name, "other")) == QUIET, name
        assert verdicts(path, text, text.replace(name, "other"), f"Mind `{word}`.") == ALERT, name


@pytest.mark.parametrize("path", PROGRAMS)
def test_what_only_resembles_a_rename_is_a_change(path):
    require_grammar(language_for(path))
    text = PROGRAMS[path]
    edits = {
        "one mention left": replace_last(text.replace("total", "other"), "other", "total"),
        "another variable": replace_last(text.replace("total", "other"), "other", "extra"),
        "two variables merged": text.replace("total", "extra"),
        "another function": re.sub(r"send\w*", "drop", text, count=1),
        "an unknown function": text.replace("send", "other", 1),
    }
    for kind, after in edits.items():
        assert verdicts(path, text, after) == ALERT, kind


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.sampled_from([path for path in sorted(PROGRAMS) if has_grammar(language_for(path))]),
    st.dictionaries(st.sampled_from(RENAMED), st.text("qxz_1", min_size=1), min_size=1),
)
def test_any_renames_together_are_harmless(path, suffixes):
    after = re.sub("|".join(suffixes), lambda found: f"{found[0][:2]}q{suffixes[found[0]]}", PROGRAMS[path])
    assert verdicts(path, PROGRAMS[path], after) == QUIET


PYTHON_TYPES = st.sampled_from(["int", "'Cart'", "t.Optional[str]", "dict[str, list[int]] | None", "Literal[1, 'a']"])
TYPESCRIPT_TYPES = st.sampled_from(["number", "Cart<T>[]", "'a' | 1", "{a: B, c?: 2}", "(a: A) => void", "typeof b"])


def optional(template, strategy):
    return st.just("") | strategy.map(template.format)


TYPED = {
    "a.py": st.builds(
        "def f(a{}, b{} = 2){}:\n    {}\n    c{} = a + b\n    return c".format,
        optional(": {}", PYTHON_TYPES),
        optional(": {}", PYTHON_TYPES),
        optional(" -> {}", PYTHON_TYPES),
        optional('"""{}."""', st.text("ab \n")),
        optional(": {}", PYTHON_TYPES),
    ),
    "a.ts": st.builds(
        "function f{}(a{}, b{} = 2){} {{\n  const c{} = g{}(a{}).d{};\n  return (c{}).e + b;\n}}".format,
        st.sampled_from(["", "<T>", "<T extends U = V>"]),
        optional(": {}", TYPESCRIPT_TYPES) | st.just("?: A"),
        *[optional(": {}", TYPESCRIPT_TYPES)] * 3,
        optional("<{}>", TYPESCRIPT_TYPES),
        st.sampled_from(["", "!"]),
        optional(" satisfies {}", TYPESCRIPT_TYPES) | st.just(" as const"),
        optional(" as {}", TYPESCRIPT_TYPES),
    ),
}


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.sampled_from(sorted(TYPED)), st.data())
def test_any_types_and_docstrings_are_harmless_and_hide_no_change(path, data):
    before, after = data.draw(TYPED[path]), data.draw(TYPED[path]) + "\n"
    has_too_many_words = capture(unmark(path, before)[0], path, 1).meaning.endswith("_")
    assert verdicts(path, before, after)[: 2 if has_too_many_words else 3] == QUIET[has_too_many_words:]
    assert verdicts(path, before, after.replace(" + ", " - ")) == ALERT


STATEMENT = "def f():\n    key = make()\n    tag = 1\n    send(key)«\n    log(key, tag)"
RANGE = 'def f(a: int):«\n    """Why."""\n    key = a\n    for b in key:\n        g(b)\n        h(key)»\n    return key'
INSIDE = "def f(a):\n    key = a\n    for b in key:\n        c: int = g(b)«\n        h(key, c)»\n        i()"
CLASS = "class A:\n    def f(self):«\n        return self.g()\n    def g(self):\n        return 1"

# Each is a text, then what is replaced throughout it and by what, any number of times.
HARMLESS = {
    "statement.py": (STATEMENT, "key", "token"),
    "statement_and_an_edit_elsewhere.py": (STATEMENT, "key", "token", "log", "print"),
    "statement.go": ("func f(a, b int) {\n  g(b)«\n}", "b", "c"),
    "statement_in_a_callback.js": ("function f() {\n  let key = 1;\n  g(() => {\n    h(key);«\n  });\n}", "key", "id"),
    "declaration.py": ("def f():\n    key = make()«\n    send(key)", "key", "token"),
    "range.py": (RANGE, "key", "token", "int", "str", "Why", "How", "f(", "e("),
    "range_inside.py": (INSIDE, "key", "token", ": int", ""),
    "range.ts": ("function f() {\n  // why«\n  let a: A = 1;\n  g(a);»\n}", "a:", "b:", "(a", "(b", "A", "B"),
    "docstring_added.py": ("def f():\n    return 1", ":", ':\n    "Why."'),
    "docstring_of_a_decorated.py": ('@a\ndef f():\n    "Why."\n    b()', "Why", "How"),
    "docstring.ex": ('defmodule A do«\n@doc "Why."\ndef f(a), do: a»\nend', "Why", "How"),
    "local_of_a_decorated.py": ("@a\ndef f():\n    b: int = c()", "int", "str"),
    "property.py": ("@property\ndef f(self) -> int:\n    return 1", "int", "float"),
    "attribute.py": ("class A:\n    def f(self):«\n        self.a: int = b()", "int", "str"),
    "bare_annotation.py": ("def f():\n    a = 1", ":", ":\n    a: int"),
    "reformatted_too.py": ("def f(a, b='c'):\n    g(a)", "a, b='c'", '\n    a: A,\n    b: B = "c",\n'),
    "this.ts": ("function f(a) { g(a) }", "(a) {", "(this: A, a): a is B {"),
    "method.ts": ("class A {\n  f(a: A) { g(<B>a) }«\n}", "f(a: A)", "private f(a: C)", "<B>", ""),
    "method_of_a_literal.js": ("x = {\n  first(a) { return a },«\n  b: 1,\n}", "first", "head"),
    "method_called.py": (CLASS, "g(", "h("),
    "method_of_another_object.go": ("func f(a A) {\n  a.send()\n}\nfunc (a A) send() {}", "send", "post"),
    "class_called.py": ("def f():\n    return Cart()\nclass Cart:\n    a = 1", "Cart", "Basket"),
    "function_passed.py": ("def f():\n    return map(send, a)\ndef send(b): pass", "send", "post"),
    "recursive.py": ("def walk(a):\n    return walk(a.b)", "walk", "visit"),
    "delegating.py": ("def stop(self):\n    self.engine.stop()", "def stop", "def halt"),
    "one_of_two_scopes.js": (
        "function f() {\n  for (let i of a) g(i);\n  for (let i of b) h( i);\n}",
        "i of a) g(i",
        "j of a) g(j",
    ),
    "comprehension.py": ("def f():\n    return [x for x in a]", "x", "y"),
    "beside_a_key.py": ("def f():\n    key = 1\n    g(key= key, a=b.key)", " key", " id"),
    "shorthand.js": ("function f() {\n  const key = 1;\n  return {key};\n}", "key =", "id =", "{key}", "{key: id}"),
    "shorthand.rs": ("fn f() -> A {\n  let key = 1;\n  A { key }\n}", "key =", "id =", "{ key }", "{ key: id }"),
    "struct_key.go": ("func f() A {\n  key := 1\n  return A{key: key}\n}", " key", " id"),
    "component.vue": ("<script>\nfunction f() {«\n  let key = 1;\n  g(key);\n}\n</script>", "key", "id"),
}

REAL = {
    "statement_uses_another.py": (STATEMENT, "send(key)", "send(tag)"),
    "statement_uses_another_renamed.py": (STATEMENT, "send(key)", "send(tag)", "tag", "b", "key", "a"),
    "statement_uses_its_twin.py": (
        "def f():\n    a = 0\n    b = 0\n    g(a)«",
        "g(a)",
        "g(d)",
        "a =",
        "c =",
        "b =",
        "d =",
    ),
    "statement_uses_another.go": ("func f(a, b int) {\n  g(b)«\n}", "a, b", "c, d", "g(b", "g(c"),
    "half_renamed.py": ("def f():\n    key = make()«\n    send(key)", "key =", "token ="),
    "merged_outside.py": ("def f():\n    a = g()«\n    b = h()\n    i(a, b)", "a", "b"),
    "wrapped_too.py": (STATEMENT, "key", "token", "    send", "    if a: send"),
    "range_dedented_too.py": (RANGE, "key", "token", "    h(", "h("),
    "range_edited_too.py": (INSIDE, "key", "token", "h(", "j("),
    "captures_a_global.py": ("def f():\n    a = 1\n    return a + limit", "a ", "limit "),
    "global.py": ("def f():\n    global key\n    key = 1", "key", "token"),
    "default.py": ("def f(a=key):\n    key = 1", "key", "token"),
    "default.ts": ("function f(a = key) { g(a) }", "key", "token"),
    "outer_of_the_same_name.go": ("func f() {\n  key := key + 1\n  g(key)\n}", "key", "token"),
    "after_its_block.java": ("class A {\nvoid f() {«\n  { int key = 1; }\n  g(key);\n}\n}", "key", "token"),
    "extern.c": ("void f() {\n  extern int key;\n  g(key);\n}", "key", "token"),
    "in_a_macro.c": ("void f() {\n  int key = 1;\n#define K (key)\n  g(K);\n}", "key =", "token ="),
    "variant.rs": ("fn f() {\n  match a { Low => 1, _ => 2 };\n}", "Low", "High"),
    "format_string.rs": ('fn f(key: A) {\n  println!("{key}");\n}', "key:", "token:"),
    "shorthand.js": ("function f() {\n  const key = 1;\n  return {key};\n}", "key", "id"),
    "destructured.js": ("function f({key}) { g(key) }", "key", "id"),
    "shorthand.rb": ("def f\n  key = 1\n  g(key:)\nend", "key =", "id ="),
    "anonymous.cs": ("class A {\nobject F() {«\n  var key = 1;\n  return new { key };\n}\n}", "key", "id"),
    "tag.jsx": ("function f() {\n  const b = 1;\n  return <b>{b}</b>;\n}", "b", "i"),
    "locals.py": ("def f():\n    key = 1\n    return g(**locals())", "key", "token"),
    "compact.php": ("<?php\nfunction f() {«\n  $key = 1;\n  return compact('key');\n}", "$key", "$id"),
    "read.sh": ("f() {\n  local key\n  read key\n  g $key\n}", "local key", "local id", "$key", "$id"),
    "inner_class.py": ("def f():\n    class A:\n        key = 1\n    return A", "key", "token"),
    "parameter.py": ("def f(key):\n    key = g(key)", "key", "token"),
    "parameter.kt": ("fun f(key: A) {\n  g(key)\n}", "key", "token"),
    "parameter.cs": ("class A {\nint F(int key) => G(key);«\n}", "key", "token"),
    "parameter.php": ("<?php\nfunction f($key) { $key = g($key); }«", "key", "token"),
    "parameter.rb": ("def f(key:)\n  g(key)\nend", "key", "token"),
    "parameter.scala": ("def f(key: A) = g(key)", "key", "token"),
    "parameter.swift": ("func f(key: A) { g(key) }", "key", "token"),
    "parameter.jl": ("function f(; key=1)\n  g(key)\nend", "key", "token"),
    "parameter.ml": ("let f ~key = g key", "key", "token"),
    "parameter.r": ("f <- function(key) {\n  key <- g(key)\n}", "key", "token"),
    "parameter.java": ("class A {\nvoid f(@Path int key) { g(key); }«\n}", "key", "token"),
    "parameter_that_is_a_field.ts": ("class A {\n  constructor(private key: A) {}«\n}", "key", "token"),
    "special_method.py": ("class A:\n    def __eq__(self, a):«\n        return 1", "__eq__", "__ne__"),
    "opposite_delegate.py": ("class A:\n    def start(self):«\n        self.engine.start()", "start", "stop"),
    "callee_replaced.py": (CLASS, "g(", "h(", "1", "2"),
    "callee_kept.py": (CLASS, "g(", "h(", "1", "1\n    def g(self):\n        return 1"),
    "one_call_left.py": ("def f():\n    g(1)\n    g()\ndef g(a): pass", "g(1", "h(1", "g(a", "h(a"),
    "constant_renamed.py": ("def f():\n    return LOW\nLOW = 1", "LOW", "MIN"),
    "class_renamed.py": ("class Cart:\n    a = 1", "Cart", "Basket"),
    "class_renamed_in_a_range.py": ("class Cart:«\n    a = 1»", "Cart", "Basket"),
    "on_the_docstring.py": ('def f():\n    """Why."""«\n    g()', "Why", "How"),
    "range_on_the_docstring.py": ('def f():«\n    """Why.\n    So."""»\n    g()', "Why", "How"),
    "formatted_docstring.py": ('def f():\n    f"{g()}"', "g", "h"),
    "other_string.py": ('def f():\n    g()\n    "Why."', "Why", "How"),
    "on_a_parameter.py": ("def f(\n    a: int = 1,  # cents«\n):\n    g()", "int", "float"),
    "on_the_result.ts": ("function f(\n  a: A,\n): B {«\n  g();\n}", "B", "C"),
    "on_a_bare_annotation.py": ("def f():\n    a: int«\n    g()", "int", "float"),
    "alias.ts": ("type A = (a: B) => C;", "B", "D"),
    "interface.ts": ("interface A {\n  f(a: B): C;«\n}", "B", "D"),
    "overload.ts": ("function f(a: B): C;\nfunction f(a) {}", "B", "D"),
    "field.py": ("class A:\n    a: int = g()«", "int", "float"),
    "field_under_a_condition.py": ("class A:\n    if b:\n        a: int = g()«", "int", "float"),
    "fields_in_a_range.py": ("class A:«\n    a: int = g()\n    def f(self): pass»", "int", "float"),
    "field_of_an_inner_class.py": ("def f():\n    class A:\n        a: int = 1", "int", "float"),
    "field.ts": ("class A {\n  a: B = g();«\n}", "B", "C"),
    "field_in_a_constructor.ts": ("class A {\n  constructor(readonly a: B) {}«\n}", "B", "C"),
    "decorated.py": ("@app.get('/')\ndef f(a: int):«\n    g()", "int", "str"),
    "decorated_twice.py": ("@staticmethod\n@task\ndef f() -> int:«\n    g()", "int", "str"),
    "decorated_in_a_range.py": ("@task\n\ndef f(a: int):«\n    g()»", "int", "str"),
    "annotation_that_runs.py": ("def f(a: Annotated[A, Depends(g)]):\n    h()", "(g)", "(i)"),
    "decorated.ts": ("class A {\n  @Get()\n  // why\n  f(a: B) { g() }«\n}", "B", "C"),
    "decorated_parameter.ts": ("class A {\n  f(@Body() a: B) { g() }«\n}", ": B", ": C"),
    "decorated_class.ts": ("@Service\nclass A {\n  constructor(a: B) { g() }«\n}", "B", "C"),
    "decorated_export.ts": ("@Service\nexport class A {\n  constructor(a: B) { g() }«\n}", "B", "C"),
    "type_that_runs.java": ("class A {\nvoid f() {«\n  int a = g();\n}\n}", "int", "long"),
    "template.vue": ("<script>\nfunction f(a) { g(a) }«\n</script>\n<p>1</p>»", "(a", "(b", "1", "2"),
}


def edit(text, *replacements):
    after = text
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in after
        after = after.replace(old, new)
    return text, after


@pytest.mark.parametrize("path", HARMLESS)
def test_is_harmless(path):
    assert verdicts(path, *edit(*HARMLESS[path])) == QUIET


@pytest.mark.parametrize("path", REAL)
def test_is_a_real_change(path):
    assert verdicts(path, *edit(*REAL[path])) == ALERT


DESCRIBED = 'def charge(amount: Decimal, to: str):\n    """Uses `retries`."""\n    a = key = 1\n    g(a, key)'


@pytest.mark.parametrize(
    ("old", "new", "note", "expected"),
    [
        ("key", "token", "Key must not change.", ALERT),
        ("key", "token", "The token is for charge; keys expire.", QUIET),
        ("a = key = 1\n    g(a", "b = key = 1\n    g(b", "Send a key.", QUIET),
        ("a = key = 1\n    g(a", "b = key = 1\n    g(b", "Send `a`.", ALERT),
        ("charge", "bill", "Call charge() once.", ALERT),
        ("Decimal", "float", "It is a Decimal.", ALERT),
        ("Decimal", "float", "Never a float.", ALERT),
        ("Decimal", "float", "A framework reads these annotations.", ALERT),
        ("Decimal", "float", "The amount is in cents.", QUIET),
        ("Decimal", "float", "Pass a str.", ["fresh", "fresh", "changed"]),
        ("Uses", "Needs", "The docstring is the help.", ALERT),
        ("Uses", "Needs", "Mind `retries`.", QUIET),
        ("retries", "tries", "Mind `retries`.", ALERT),
    ],
)
def test_a_note_that_names_what_changed(old, new, note, expected):
    assert verdicts("a.py", *edit(DESCRIBED, old, new), note) == expected


# The noted file, and the one that declares `Send` and `Drop`.
IMPORTS = {
    "a.py": ("from b import Send\ndef f():«\n    Send()", "b.py", "def Send(): g()\ndef Drop(): g()"),
    "c.py": ("import b\ndef f():«\n    b.Send()", "b.py", "def Send(): g()\ndef Drop(): g()"),
    "a.ts": ("import {Send} from './b';\nSend();«", "b.ts", "export function Send() {}\nexport function Drop() {}"),
    "a.go": ("package p\nfunc f() { Send() }«", "b.go", "package p\nfunc Send() {}\nfunc Drop() {}"),
    "lib.rs": ("use crate::b::Send;\nfn f() { Send() }«", "b.rs", "pub fn Send() {}\npub fn Drop() {}"),
    "a.c": ('#include "b.h"\nvoid f() { Send(); }«', "b.h", "void Send(void);\nvoid Drop(void);"),
    "A.java": ("class A {\nvoid f() { B.Send(); }«\n}", "B.java", "class B { void Send() {}\nvoid Drop() {} }"),
}


@pytest.mark.parametrize("path", IMPORTS)
def test_an_imported_function_must_be_renamed_where_it_is_declared(path):
    text, home, declared = IMPORTS[path]
    renamed, others = edit(text, "Send", "Post"), {home: declared}
    assert verdicts(path, *renamed, others=(others, {home: declared.replace("Send", "Post")})) == QUIET
    assert verdicts(path, *renamed, others=(others, others)) == ALERT
    assert verdicts(path, *edit(text, "Send", "Drop"), others=(others, others)) == ALERT


def test_history_clears_what_the_stored_meaning_has_no_room_for():
    text = "def f():\n" + "".join(f"    name{number} = g{number}()\n" for number in range(30))
    text += "".join(f"def g{number}(): return {number}\n" for number in range(30))
    assert len(capture(unmark("a.py", text)[0], "a.py", 1).meaning) < 70
    for name in ("name29", "g29"):
        assert verdicts("a.py", *edit(text, name, "other")) == ["fresh", "fresh", "changed"]


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.integers(0, 40), st.integers(0, 5), st.text("m0zZ._ é\n", max_size=6))
def test_a_damaged_meaning_clears_no_real_change(start, length, typed):
    text = PROGRAMS["python.py"]
    anchor = capture(unmark("a.py", text)[0], "a.py", 1)
    anchor = replace(anchor, meaning=anchor.meaning[:start] + typed + anchor.meaning[start + length :])
    assert decide(anchor, None, unmark("a.py", text.replace("len", "sum"))[0], 1) == "changed"


def test_a_meaning_that_belongs_to_an_earlier_fingerprint_clears_nothing():
    first, second, third = (unmark("a.py", f"def f():\n    {body}")[0] for body in ("a = 1", "a = 2", "b = 1"))
    anchor = replace(capture(second, "a.py", 1), meaning=capture(first, "a.py", 1).meaning)
    assert decide(anchor, None, third, 1) == "changed"
