import sys

import pytest

from lore_ls.rules.matching import OtherLanguageError, RuleError, check_rule
from tests.extras import require_rules
from tests.rules.marked import check, find, make_notebook, make_rule

NO_TIMEOUT = {"not": {"has": {"kind": "keyword_argument", "regex": "^timeout", "stopBy": "end"}}}
IN_TEST = {"inside": {"kind": "mod_item", "stopBy": "end"}}
CASES = [
    ({"pattern": "get($$$)", **NO_TIMEOUT}, "a.py", "'é😀'; «get(a)»; get(a, timeout=1)  # get(a)"),
    ("verify=False", "a.py", "get(a, «verify=False»)"),
    ("except $E: pass", "a.py", "try: f()\n«except A: pass»\n"),
    ("def $F($$$): $$$", "a.py", "«def f(a):\n  b\n  c»\n"),
    ("f($$$, a=1, $$$)", "a.py", "«f(a=1)»; «f(b, a=1)»; «f(a=1, c=2)»; «f(b, a=1, c=2,)»; f(a=2)"),
    ("rescue Exception", "a.rb", "begin\n a\n«rescue Exception\n b»\nend"),
    ("f($A)", "a.js", "«f(/* b */ a)»; «f\n(a)»"),
    ("$A == $A", "a.py", "«a == a»; a == b"),
    ("fmt.Println($A)", "a.go", "package a\nfunc f() { «fmt.Println(1)»; x := «fmt.Println(b)»; fmt.Println(1, 2) }"),
    ("fmt.Println($$$A)", "a.go", "package a\nfunc f() { «fmt.Println(1, 2)» }"),
    ("panic($A)", "a.go", "package a\nfunc f() { «panic(1)» }"),
    ("free($A)", "a.c", "void f() { «free(p)»; if (a) «free(q->r)»; }"),
    ("strcpy($A, $B)", "a.c", "void f() { g(«strcpy(a, b)»); }"),
    ("free($A)", "a.h", "void f() { «free(p)»; }"),
    ("System.exit($A)", "A.java", "class A { void f() { «System.exit(1)»; } }"),
    ("catch ($T $E) {}", "A.java", "class A { void f() { try { g(); } «catch (E e) {}» } }"),
    ("Thread.Sleep($A)", "a.cs", "class A { void F() { «Thread.Sleep(1)»; } }"),
    ("eval($A)", "a.php", "<?php «eval($a)»;"),
    ("import $A from $B", "a.ts", "«import a from 'b'»"),
    ("$A as any", "a.tsx", "f(«a as any»)"),
    ("puts $A", "a.rb", "«puts 1»"),
    ("rm -rf $A", "a.sh", "«rm -rf a»"),
    ("color: $A", "a.css", "a { «color: red;» }"),
    ("image: $A", "a.yml", "a:\n  «image: b»\n"),
    ("print($A)", "a.dart", "void f() { «print(1)»; }"),
    ("$A.unwrap()", "a.rs", 'fn f() { «a.unwrap()»; println!("é {}", «b.unwrap()», vec![g!(«c.unwrap()»)]); }'),
    ("$A.unwrap()", "a.rs", "macro_rules! m { ($a:expr) => { «$a.unwrap()» }; }"),
    ("dbg!($A)", "a.rs", "fn f() { assert!(«dbg!(a)»); }"),
    ({"pattern": "$A.unwrap()", "not": IN_TEST}, "a.rs", "mod t { fn f() { assert!(a.unwrap()); } }"),
    ("eval($A)", "a.vue", "<p>é eval(a)</p>\n<script>\n«eval(b)»\n</script>"),
    ("eval($A)", "a.ipynb", make_notebook(("markdown", "é eval(a)"), ("code", 'x = "é"; «eval(b)»'))),
    ({"kind": "integer", "nthChild": "2"}, "a.py", "f(1, «2», 3)"),
    ({"kind": "integer", "nthChild": {"position": "1", "reverse": "true"}}, "a.py", "f(1, 2, «3»)"),
    ({"pattern": "f($A)", "constraints": {"A": {"kind": "string"}}}, "a.py", "«f('a')»; f(a)"),
    ({"rule": {"matches": "u"}, "utils": {"u": {"pattern": "f($A)"}}}, "a.py", "«f(a)»"),
    ({"any": [{"pattern": "f($A)"}, {"pattern": "g($A)"}]}, "a.py", "«g(a)»"),
    ({"pattern": {"context": "f(a=$A)", "selector": "keyword_argument"}}, "a.py", "g(«a=1»)"),
    ({"pattern": {"context": "f('a')", "strictness": "ast"}}, "a.js", '«f("a")»'),
    ({"pattern": "fmt.Print($A)", "language": "Go", "example": "fmt.Print(1)"}, "a.go", "var a = «fmt.Print(2)»"),
]


@pytest.mark.parametrize(("rule", "path", "marked"), CASES, ids=[f"{path} {rule}" for rule, path, _ in CASES])
def test_matches(rule, path, marked):
    check(rule if isinstance(rule, dict) else {"pattern": rule}, path, marked)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"pattern": "requests.get("}, "not one whole piece of code"),
        ({"pattern": "f(a", "language": "js"}, "not one whole piece of code"),
        ({"pattern": "a()\nb()", "language": "python"}, "not one whole piece of code"),
        ({"pattern": "f($a)", "language": "python"}, "not one whole piece of code"),
        ({"pattern": ""}, "not empty"),
        ({"patern": "f()"}, "did you mean `pattern`"),
        ({"kind": "call", "has": {"kind": "call", "stopby": "end"}}, "did you mean `stopBy`"),
        ({"kind": "call", "stopBy": "end"}, "another level"),
        ({"kind": "keyword_argumnt"}, "did you mean `keyword_argument`"),
        ({"kind": "call", "language": "pyton"}, "did you mean `python`"),
        ({"kind": "call", "has": {"kind": "call", "field": "zz"}, "language": "python"}, "zz"),
        ({"kind": "call", "regex": "(?=a)"}, "look-around"),
        ({"pattern": "f($A)", "constraints": {"B": {"kind": "string"}}}, r"no pattern has `\$B`"),
        ({"pattern": "f($A)", "example": "g(1)", "language": "python"}, "does not match its `example`"),
        ({"matches": "u", "utils": {"u": {"has": {"matches": "u"}}}}, "uses itself"),
        ({"matches": "u"}, "not in its `utils`"),
        ({"any": []}, "list of rules"),
        ({"kind": "call", "nthChild": "0"}, "counts from 1"),
        ({}, "nothing to match"),
    ],
    ids=str,
)
def test_refuses(rule, cause, capfd):
    require_rules()
    for run in (lambda: check_rule(make_rule(rule)), lambda: find(rule, "a.py", "x"), lambda: find(rule, "a.txt", "x")):
        with pytest.raises(RuleError, match=cause) as raised:
            run()
        assert not isinstance(raised.value, OtherLanguageError)
        assert "backtrace" not in str(raised.value)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("rule", "path", "cause"),
    [
        ({"pattern": "f($A)"}, "README.md", "language: markdown"),
        ({"pattern": "f($A)"}, "a.yml", "is yaml"),
        ({"pattern": "f($A)"}, "a.sql", "cannot read"),
        ({"pattern": "f($A)", "language": "go"}, "a.py", "is for go"),
        ({"pattern": "$A := $B"}, "a.java", "is java"),
        ({"kind": "call_expression"}, "a.py", "no kind `call_expression`"),
    ],
    ids=str,
)
def test_tells_a_file_that_the_rule_is_not_for(rule, path, cause):
    with pytest.raises(OtherLanguageError, match=cause):
        find(rule, path, "x")


def test_a_file_past_a_limit_is_an_error_unless_it_lacks_the_words():
    text = "[" * 2000 + "f(a)" + "]" * 2000
    assert find({"pattern": "g($A)"}, "a.js", text) == []
    with pytest.raises(RuleError, match="1,000 levels"):
        find({"pattern": "f($A)"}, "a.js", text)


def test_names_the_extra_when_it_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "ast_grep_py", None)
    monkeypatch.delitem(sys.modules, "lore_ls.rules.ast_grep_form", raising=False)
    with pytest.raises(RuleError, match=r"install .*\[rules\]"):
        check_rule(make_rule({"pattern": "without_the_extra()"}))
