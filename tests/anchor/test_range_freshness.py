"""What changes the fingerprint of a range. `«` and `»` end its first and last line."""

import re

import pytest

from lore_ls.anchor.range_freshness import check_range, fingerprint_range, make_stored_fingerprint
from lore_ls.syntax.source import Source
from tests.scratch import dedent


def read(text, path):
    lines = dedent(text).split("\n")
    first, last = (next(number for number, line in enumerate(lines, 1) if mark in line) for mark in "«»")
    return Source(path, re.sub(" *[«»]", "", "\n".join(lines))), first, last


def judge(before, after, path="pay.py"):
    return check_range(make_stored_fingerprint(*read(before, path), "t1"), *read(after, path))


CHARGE = """
    def charge(card, amount):
        log("start")
        if card.valid:
            fee = (amount + 1) * RATE  «
            for attempt in range(3):
                send(card, 'eur', [amount, fee])
            audit(card)  »
        return None
    """


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("send(card, 'eur', [amount, fee])", 'send(\n    card,\n    "eur",\n    [amount, fee,],\n    )'),
        ("(amount + 1) * RATE  «", "(  «\n    (amount + 1)\n    * RATE\n    )"),
        ("range(3):", "range(3):  # the gateway, (not us) drops some"),
        ("audit(card)  »", "# Always.\n\n            audit(card)  »"),
        ("audit(card)  »", "audit(card)  »\n            notify(card)"),
        ("fee = ", "check(card)\n            fee = "),
        ('log("start")', "pass"),
        ("def charge", "import os\n\n    def bill"),
    ],
)
def test_layout_comments_and_the_code_beside_it_leave_it_fresh(old, new):
    assert judge(CHARGE, CHARGE.replace(old, new)) == "fresh"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("audit(card)", "audit(amount)"),
        ("audit(card)", "audit(card).wait()"),
        ("fee = ", "self.fee = "),
        ("(amount + 1) * RATE", "amount + 1 * RATE"),
        ("'eur'", "'usd'"),
        ("'eur'", "'eur '"),
        ("audit(card)", "    audit(card)"),
        ("    audit(card)", "audit(card)"),
        ("audit(card)", "# audit(card)"),
        ("if card.valid", "while card.valid"),
    ],
)
def test_a_token_or_an_indentation_that_matters_changes_it(old, new):
    assert judge(CHARGE, CHARGE.replace(old, new)) == "changed"


@pytest.mark.parametrize(
    ("path", "before", "after", "state"),
    [
        ("a.py", "f(\n  a,\n  b,«\n  c,»\n  d,\n)", "f(a, b, c, d)«»", "fresh"),
        ("a.py", "f(\n  a,\n  b,«\n  c,»\n  d,\n)", "f(a, -b, c, d)«»", "changed"),
        ("a.py", "f(\n  a,\n  b,«\n  c,»\n  d,\n)", "f(\n  z,\n  b,«\n  c,»\n)", "fresh"),
        ("a.py", "x = 1«\nreturn ()»", "x = 1«\nreturn»", "changed"),
        ("a.py", 'q = """\nselect a\nfrom t«\nwhere b»\n"""', 'q = """\nselect z\nfrom t«\nwhere b»\n"""', "fresh"),
        ("a.py", 'q = """\nselect a\nfrom t«\nwhere b»\n"""', 'q = """\nselect a\nfrom t«\nwhere c»\n"""', "changed"),
        ("a.json", '{\n"a": 1,«\n"b": 2»\n}', '{\n"a": 1,«\n"b": 2,»\n"c": 3\n}', "fresh"),
        ("a.ts", "const f = x => {«\n  go({'a': 1})»\n}", "const f = (x) => {«\n  go({\n a: 1,\n });»\n};", "fresh"),
        (
            "a.rs",
            "fn f() {\nlet a = g(1);«\nh(|x| x)»\n}",
            "fn f() {\nlet a = g(«\n1,\n);\nh(|x| {\nx\n})»\n}",
            "fresh",
        ),
        ("a.yml", "a:«\n  b: 1\n  c: 2»\n", "a:«\n  b: 1\nc: 2»\n", "changed"),
        ("a.py", "# Retry three«\n# times.»\nx = 1", "# Retry«\n# three times»\nx = 2", "fresh"),
        ("a.py", "# Retry three«\n# times.»\nx = 1", "# Retry four«\n# times.»\nx = 1", "changed"),
        ("a.py", "# x = 1«\n# y = 2»", "x = 1«\ny = 2»", "changed"),
        ("a.py", "# Why.«\nx = 1\ny = 2»", "# Why.«»", "changed"),
        ("a.md", "One two\nthree four«\nfive»\nsix seven", "One two three«\nfour five six»\nseven", "fresh"),
        ("a.md", "One two\nthree four«\nfive»\nsix seven", "One two not three«\nfour five six»\nseven", "changed"),
        ("a.xyz", "set a 'b'«\n  go(1, 2)»\nend", 'set  a "b"«\n# Why.\n  go(1,\n 2,)»\nstop', "fresh"),
        ("a.xyz", "set a 'b'«\n  go(1, 2)»\nend", "set a 'b'«\ngo(1, 2)»\nend", "changed"),
    ],
)
def test_ranges_that_cut_through_code_and_those_of_other_kinds(path, before, after, state):
    assert judge(before, after, path) == state


def test_a_syntax_error_beside_it_is_no_change():
    assert judge(CHARGE, CHARGE.replace('log("start")', "log([")) == "fresh"


def test_without_the_grammar_it_is_unknown():
    stored = make_stored_fingerprint(*read(CHARGE, "pay.py"), "t1")
    source, first, last = read(CHARGE, "pay.py")
    source.tree = None
    assert check_range(stored, source, first, last) == "unknown"
    assert check_range(fingerprint_range(source, first, last), *read(CHARGE, "pay.py")) == "fresh"
