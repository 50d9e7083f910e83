import random

import pytest
import regex

from lore_ls.rules import regex_form
from lore_ls.rules.matching import RuleError, check_rule
from tests.rules.marked import check, find, make_rule


@pytest.mark.parametrize(
    ("rule", "marked"),
    [
        (r"/sleep\(\d{2,}/", "é😀 «sleep(10»)  # «sleep(200»)\nsleep(1)"),
        (r"/\btodo\b/i", "# «TODO», todos"),
        ("/(?i)todo/", "«ToDo»"),
        (r"/get\((?!.*timeout)/", "«get(»a)\nget(a, timeout=1)"),
        (r"/(?<!self\.)log/", "self.log\n«log»"),
        (r"/a\s+b/", "a\nb «a b»"),
        ("/^a$/", "«a»\nab\n«a»\n"),
        ("/^$/", "a\n«»\nb\n"),
        ("/colou?r|hue/", "«color» «colour»\n«hue»"),
        ("/a/b/", "«a/b»"),
        (r"/\p{Lu}[[:digit:]]\x41/", "«É1A»"),
        ("/f{}/", "«f{}»"),
    ],
)
def test_matches(rule, marked):
    check(rule, "a.py", marked)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("/sleep(/", "is no regex"),
        ("/a)/", "is no regex"),
        ("/((a{999}){999}){999}/", "too large"),
        ("/" + "(" * 30 + "a" + ")+" * 30 + "/", "too large"),
        ("/" + "(" * 900 + ")" * 900 + "/", "too large"),
        ("/(?x)a{ 999 }/", "do not support"),
        ("/a(?R)/", "do not support"),
        ("/(?:abc){e<=1}/", "do not support"),
        (r"/a\nb/", "one line at a time"),
    ],
    ids=range(9),
)
def test_refuses(rule, cause):
    with pytest.raises(RuleError, match=cause):
        check_rule(make_rule(rule))


def test_slow_files_share_one_reserve_and_others_are_still_checked(monkeypatch):
    monkeypatch.setattr(regex_form, "RESERVE_SECONDS", 0.05)
    rule = "/^(a|aa)+$/"
    for _ in range(20):
        with pytest.raises(RuleError, match=r"too long on a\.txt, line 2"):
            find(rule, "a.txt", "b\n" + "a" * 80 + "b")
    assert len(find(rule, "a.txt", "aaa\n" * 1000)) == 1000


def test_skipping_lines_loses_no_match():
    chance = random.Random(3)
    parts = ["a", "b", "ab", "C", ".", r"\.", "[ab]", "(", "(?:", "(?!", "(?<=", ")", ")", "|", "?", "*", "+", "{0,2}"]
    parts += ["^", "$", r"\s", r"\b", "[^a]", r"\Z"]
    lines = ["".join(chance.choices("abcC. ", k=chance.randint(1, 6))) for _ in range(40)]
    for _ in range(1500):
        body, flag = "".join(chance.choices(parts, k=chance.randint(1, 7))), chance.choice(["", "i"])
        try:
            found = {match.line for match in find(f"/{body}/{flag}", "a.txt", "\n".join(lines))}
        except RuleError:
            continue
        pattern = regex.compile(body, regex.I if flag else 0)
        assert found == {number for number, line in enumerate(lines, 1) if pattern.search(line)}, body
