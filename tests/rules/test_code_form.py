import random

import pytest

from lore_ls.rules.matching import OtherLanguageError, RuleError, check_rule, find_matches
from lore_ls.syntax.source import Source
from tests.rules.marked import check, find, make_notebook, make_rule

CASES = [
    # Comments, strings and longer names
    ("sleep(", "a.py", "time.«sleep(»1)  # sleep(2)\nasleep(3); sleep_ms(4); 'sleep(5)'\n«sleep (»6)"),
    ("except Exception", "a.py", "try: f()\n«except   Exception» as e: pass\nexcept ExceptionGroup: pass"),
    ("import os", "a.py", '"""import os"""\n«import os»\nimport osmosis\n«import \\\n os».path'),
    ("eval(", "a.py", "é = '😀'; f'eval( {«eval(»x)} {g(\"eval(\")}' # é\n«eval(»é)"),
    ("é", "a.py", "café = «é»"),
    ("eval(", "a.js", "`eval( ${«eval(»`eval(`)}`; /eval(x)/; $eval(1); «eval /* c */ (»2)"),
    ("eval(", "a.tsx", "<p title='eval(' onClick={() => «eval(»x)}>don't eval(it) {«eval(»y)}</p>"),
    ("id=", "a.jsx", "<p data-id='a' «id=»'b' />"),
    ("data-id", "a.jsx", "<p «data-id»='a' data-id-x='b' />"),
    ("eval(", "a.php", 'eval(x) <?php «eval(»$a); $eval(1); # eval(\n$b = <<<T\neval(\nT;\n"eval(";'),
    ("$_GET", "a.php", "<?php «$_GET»['a']; $_GETS; echo \"x«$_GET»[a]\", '$_GET';"),
    ("save", "a.rb", 'a.«save»; a.save!; @save; "save #{«save»}"\nx = <<~T\n  save #{«save»}\nT\n%w[save]'),
    ("@user", "a.rb", "«@user»; @@user; @users; user"),
    ("@Autowired", "A.java", 'class A { «@Autowired» B b; String s = """\n@Autowired"""; }'),
    ("Sleep(", "a.cs", 'class A { void F() { «Sleep(»1); G(@"Sleep(", $"Sleep( {«Sleep(»2)}"); } }'),
    ("exit(", "a.kt", 'fun f() { «exit(»1); g("exit( ${«exit(»2)}") }'),
    ("exit(", "a.swift", 'func f() { «exit(»1); g("exit( \\(«exit(»2))") }'),
    ("exit(", "a.scala", 'def f = { «exit(»1); g(s"exit( ${«exit(»2)}") }'),
    ("exit(", "a.ex", '«exit(»1)\n"exit( #{«exit(»2)}"\n~s[exit(]'),
    ("exit(", "a.lua", "«exit(»1) --[[ exit(\n]] x = [[exit(]]"),
    ("file(", "a.tf", 'a = «file(»"file(")\nb = "${«file(»x)}"\nc = <<T\nfile( ${«file(»y)}\nT\n'),
    ("panic(", "a.go", "package a\nfunc f() { «panic(»`panic(`) }"),
    ("malloc(", "a.c", '#define NEW(n) \\\n  «malloc(»n, "malloc(") // malloc(\nchar q = \'"\'; int *p = «malloc(»1);'),
    ("#include <x.h>", "a.c", "«#  include <x.h>»\n#include <y/x.h>"),
    ('#include "x.h"', "a.c", '«#include "x.h"»\n// #include "x.h"'),
    (".unwrap()", "a.rs", 'fn f() { println!(".unwrap()", a«.unwrap()»); b()?\n  «.unwrap()»; c.unwrap_or(1); }'),
    (".unwrap()", "a.rs", "/// a.unwrap()\nmacro_rules! m { ($a:expr) => { $a«.unwrap()» }; }"),
    ("&'static str", "a.rs", "fn f<'a>(x: &'a str) -> «&'static  str» { y }"),
    # Operators and numbers
    ("x =", "a.py", "«x =» 1\nx == 1\nx += 1\n«x=»-1"),
    ("== null", "a.js", "a «== null»; a === null; a !== null; a«==null»"),
    ("!= nil", "a.go", "package a\nfunc f() { if err «!=\n nil» {}; _ = a != nilly }"),
    ("x = -1", "a.py", "«x=-1»\nx = -10\nx = -1.5"),
    ("5", "a.py", "«5», 0.5, 5.5, 55"),
    ("Vec<u8>", "a.rs", "type A = Option<«Vec<u8>»>; type B = «Vec<\n u8,\n>»;"),
    ("vector<vector<int>>", "a.cpp", "«vector<vector<int> >» a; «vector<vector<int>>» b;"),
    ("> 1", "a.c", "int a = b «> 1», c = b >> 1;"),
    ("Promise<any>", "a.ts", "let a: Array<«Promise<any>»>= b"),
    # Wrapping
    ("f(a, b)", "a.py", "«f(\n  a,  # first\n  b,\n)»\nf(a, b, c)"),
    ("f(a, b,)", "a.py", "«f(a, b)»"),
    ("f(a,", "a.py", "«f(a,» b)\nf(\n  a,\n)"),
    ("retries=3,", "a.py", "f(«retries=3»)\nf(«retries=3,» b=1)"),
    ("f(a)  # why", "a.py", "«f(a)»"),
    ("a // b", "a.py", "«a // b»\na"),
    ("from a import b", "a.py", "«from a import (\n  b»,\n)"),
    ("if a and b:", "a.py", "«if (\n  a\n  and b\n):» pass"),
    ("return self", "a.py", "def f():\n  if a:\n    return\n  self.b()\n  «return self»"),
    ("env[", "a.rb", "a = env\n[1, «env[»2]]"),
    ("npm install", "a.sh", "which npm\ninstall a\n«npm \\\n install»"),
    ("a()\nb()", "a.py", "«a()\n\nb()»"),
    ("else raise", "a.rb", "if a then b «else\n raise» end"),
    ("#[test] fn", "a.rs", "«#[test]\nfn» a() {}"),
    ("return null", "A.java", "class A { B f() { «return\n null»; } }"),
    ("{ a: string }", "a.ts", "type T = «{\n  a: string;\n}»"),
    # Literals
    ("mode='r'", "a.py", "f(«mode=\"r\"», «mode = r'r'», mode='rb', mode=r, x=\"mode='r'\")"),
    ("'a'", "a.js", "«'a'»; «`a`»; \"say 'a'\"; // 'a'\na"),
    ('f("it\'s", 1)', "a.py", "«f('it\\'s', 1)»"),
    ('f("a b")', "a.py", "«f('a b')»; f('a  b')"),
    ('execute(f"', "a.py", '«execute(f\'»{a}\'); execute(\'a\'); «execute(\n rf"""»b""")'),
    ('get("http:', "a.py", "«get('http:»//a'); get('https://a')"),
    ("f(“a”)", "a.py", "«f('a')»"),
    ('f("")', "a.py", '«f(\'\')»; f("""a""")'),
    ('f("a")', "a.rs", 'fn g() { «f(r#"a"#)»; }'),
    ('"private": true', "a.json", '{«"private" : true», "b": "private"}'),
    # Names with dashes, and case
    ("color:", "a.css", "a { «color:» red; background-color: red; --color: red; /* color: */ }"),
    ("!important", "a.scss", "a { b: c «!important»; } // !important"),
    ("--force", "a.sh", "git push «--force»; git push --force-with-lease # --force\necho '--force'"),
    ("rm -rf", "a.sh", '«rm  -rf» a; echo "rm -rf $(«rm -rf» b)"; rm-rf\ncat <<T\nrm -rf\nT\n'),
    ("$HOME", "a.sh", "echo «$HOME» \"a«$HOME»\" '$HOME' $HOMES"),
    ("npm install", "a.yml", "a: «npm install» # npm install\nb: |\n  «npm install»\nc: pnpm install\n"),
    ("on: push", "a.yml", "«on: push»\nruns-on: push\n"),
    ("select *", "a.sql", "«SELECT\n *» FROM a; -- select *\nselect 'it''s\nselect *';"),
    (":latest", "Dockerfile", "FROM a«:latest»\n# b:latest"),
    # No grammar, no clean parse, or code within another kind of file
    ("print(", "a.dart", "«print(»'print('); // print(\n/* print(\n*/ f(\"${«print(»1)}\");"),
    ("click here", "a.md", 'Don\'t say "«click\nhere»". <!-- click here -->'),
    ("eval(", "a.py", "def f(:\n  «eval(»a  # eval(\n  b = 'eval('\nclass"),
    ("eval(", "a.vue", '<p title="eval(" @click="«eval(»a)">{{ «eval(»b) }}</p>\n<script>\n«eval(»"eval(")\n</script>'),
    ("v-html", "a.vue", '<p «v-html»="a" v-html-safe="b" /><!-- v-html -->'),
    ("eval(", "a.svelte", '<p a="eval( {«eval(»b)}" />'),
    ('f("é")', "a.ipynb", make_notebook(("markdown", "f('é')"), ("code", "# f('é')\nx = \"é\"; «f('é')»\ny"))),
]


@pytest.mark.parametrize(("rule", "path", "marked"), CASES, ids=[f"{path} {rule}" for rule, path, _ in CASES])
def test_matches(rule, path, marked):
    check(rule, path, marked)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [(" ", "empty"), ("# noqa", "comment"), ("// x", "comment"), ("f($$$)", "ast-grep"), ("a" * 5000, "4,000")],
    ids=range(5),
)
def test_refuses_a_rule_that_can_never_match(rule, cause):
    with pytest.raises(RuleError, match=cause):
        check_rule(make_rule(rule))


def test_a_rule_that_is_a_comment_in_one_language_is_not_for_it():
    with pytest.raises(OtherLanguageError, match=r"only a comment in a\.py"):
        find("#pragma once", "a.py", "x = 1")


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("a.py", "x = 1\n" * 400_000 + "eval(a)", "2,000,000 bytes"),
        ("a.js", "[" * 2000 + "eval(a)" + "]" * 2000, "1,000 levels"),
        ("a.txt", "eval(a)\n" * 10_001, "more than 10,000 times"),
        ("a.ipynb", make_notebook(("code", "eval(a")), "does not parse"),
    ],
    ids=["large", "deep", "many", "cell"],
)
def test_a_file_past_a_limit_is_an_error_unless_it_lacks_the_words(path, text, cause):
    assert find("exec(", path, text) == []
    with pytest.raises(RuleError, match=cause):
        find("eval(", path, text)


def test_a_file_without_the_name_is_not_parsed():
    source = Source("a.py", "evaluate(a)  # eval is slow")
    assert find_matches(make_rule("eval("), source) == []
    assert "tree" not in vars(source)


@pytest.mark.parametrize(("path", "comment"), [("a.py", "# f(a, 'b')\n"), ("a.ts", "/* f(a, 'b') */")])
def test_reformatting_changes_no_answer(path, comment):
    chance = random.Random(7)

    def make_call(depth):
        tokens = [chance.choice(["f", "ff", "g"]), "("]
        for number in range(chance.randint(1, 3)):
            plain = chance.choice(
                [["a"], ["'b'"], ["'f(a)'"], ["a", "==", "1"], ["a", ">=", "-", "1"], ["a", ".", "c"]]
            )
            tokens += [","] * bool(number) + (make_call(depth - 1) if depth and chance.random() < 0.4 else plain)
        return [*tokens, ")"]

    def write(tokens, gaps):
        text = ""
        for number, token in enumerate(tokens):
            comma = chance.choice(["", ","]) if token == ")" and number else ""
            text += comma + token.replace("'", chance.choice("'\"")) + chance.choice(gaps)
        return text

    for _ in range(150):
        tokens = make_call(3)
        start = chance.choice([at for at, token in enumerate(tokens[:-2]) if token != ","])
        run = tokens[start : start + chance.randint(2, 6)]
        run = run[:-1] if run[-1] == "," else run
        expected = at = 0
        while at < len(tokens):
            is_match = tokens[at : at + len(run)] == run
            expected, at = expected + is_match, at + (len(run) if is_match else 1)
        rule, text = write(run, ["", " "]), "[" + write(tokens, ["", " ", "\n  ", f" {comment}"]) + "]"
        assert len(find(rule, path, text)) == expected, (rule, text)
