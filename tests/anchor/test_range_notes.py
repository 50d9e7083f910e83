"""Notes on ranges in a repository: as written, as typed by a person, and as rewritten by release 0.1.0.

`rewritten/none.md` is a note on lines 3-6 of `PAY` and on a second range. Each other file there is what release 0.1.0
made of it, by the action in its name, when pay.py held the text in `ON`.
"""

from pathlib import Path

import pytest

from lore_ls import Lore

PAY = """\
def charge(card, amount):
    validate(card, strict=True)
    fee = compute_fee(amount, card.country)
    total = amount + fee
    reply = gateway.send(card, total, RETRIES)
    ledger.record(card, reply.code)
    return reply


def refund(payment):
    queue.push(payment.id)
    return None


RETRIES = 3
"""
CARDS = "def expire(card):\n    card.close()\n    notify(card.owner)\n" + "    wait()\n" * 5
FIRST = "    fee = compute_fee(amount, card.country)\n"
ON = {
    "verify": "import os\n\n\n" + PAY.replace("country", "region"),
    "reanchor": "import os\n" * 9 + PAY.replace("country", "region"),
    "reattach-inside": PAY.replace(FIRST, ""),
    "save": PAY.replace(FIRST, "    rate = TABLE.lookup()\n"),
}


def read_places(repo):
    [record] = repo.json("list")
    return [(one["path"], one["line"], one["end_line"], one["freshness"]) for one in record["places"]]


def read_first_place(repo):
    with Lore(repo.root) as lore:
        [record] = lore.records()
    return record.path, record.line, record.end_line, record.freshness


def restore(repo, action):
    repo.write("cards.py", CARDS)
    repo.write("pay.py", ON.get(action, PAY))
    repo.write(".lore/notes/fee.md", Path(__file__).with_name("rewritten").joinpath(f"{action}.md").read_bytes())


@pytest.mark.parametrize(
    ("action", "path", "line", "end_line", "freshness"),
    [
        ("none", "pay.py", 3, 6, "fresh"),
        ("verify", "pay.py", 6, 9, "fresh"),
        ("reanchor", "pay.py", 12, 15, "changed"),
        ("save", "pay.py", 3, 6, "changed"),
        ("reattach-inside", "pay.py", 3, 5, "changed"),
        ("reattach-above", "pay.py", 2, None, "changed"),
        ("reattach-to-another-file", "cards.py", 2, None, "changed"),
    ],
)
@pytest.mark.parametrize("has_history", [True, False])
def test_a_rewrite_by_0_1_0_is_understood(repo, has_history, action, path, line, end_line, freshness):
    restore(repo, action)
    assert read_first_place(repo) == (path, line, end_line, freshness)
    if has_history:
        repo.commit()
    repo.write(path, "import sys\n" + repo.read(path))
    assert read_first_place(repo) == (path, line + 1, end_line and end_line + 1, freshness)


@pytest.mark.parametrize(
    ("action", "first"),
    [("resolve", ("pay.py", 3, 6, "fresh")), ("reattach-to-the-file", ("pay.py", None, None, "unknown"))],
)
def test_it_keeps_the_other_places(repo, action, first):
    restore(repo, action)
    assert read_places(repo) == [first, ("cards.py", 2, 3, "fresh")]


@pytest.mark.parametrize(("old", "new"), [("region", "zone"), ("reply.code", "reply.text"), ("= 3", "= 30")])
def test_its_verify_confirms_the_first_line_and_no_more(repo, old, new):
    restore(repo, "verify")
    repo.replace("pay.py", old, new)
    assert read_first_place(repo) == ("pay.py", 6, 9, "changed")


@pytest.mark.parametrize(
    ("old", "new", "last", "freshness"),
    [
        ("return reply", "return reply.code", 7, "changed"),
        ("".join(PAY.splitlines(keepends=True)[3:7]), "", 3, "changed"),
        ("total", "gross", 7, "fresh"),
    ],
)
def test_a_warning_on_a_comment_and_four_lines(repo, old, new, last, freshness):
    text = PAY.replace(FIRST, "    # The fee is never waived.\n")
    repo.write("pay.py", text)
    repo.commit()
    with Lore(repo.root) as lore:
        lore.write("pay.py", "Keep it", "", line=3, end_line=7, type="warning")
    repo.write("pay.py", text.replace(old, new))
    assert read_first_place(repo) == ("pay.py", 3, last, freshness)


def type_note(repo, keys):
    repo.write("pay.py", PAY)
    repo.write(".lore/notes/fee.md", f"---\n{keys}\ntype: warning\n---\n# Keep the fee\n")


@pytest.mark.parametrize("keys", ["path: pay.py\nline: 3\nend_line: 6", "path: pay.py\nalso: [pay.py:3-6]"])
def test_a_typed_range_is_followed_from_its_commit(repo, keys):
    type_note(repo, keys)
    repo.commit()
    repo.replace("pay.py", FIRST, "    log(card)\n" + FIRST)
    assert read_places(repo)[-1] == ("pay.py", 4, 7, "fresh")
    repo.replace("pay.py", "    ledger.record(card, reply.code)", "    wait()\n    ledger.record(card, reply.text)")
    assert read_places(repo)[-1] == ("pay.py", 4, 8, "changed")


def test_a_typed_range_that_is_not_committed_is_served(repo):
    type_note(repo, "path: pay.py\nline: 3\nend_line: 6\nalso: [pay.py:10-12]")
    assert read_places(repo) == [("pay.py", 3, 6, "unknown"), ("pay.py", 10, 12, "unknown")]


def test_a_typed_range_past_the_end_is_served_and_says_so(repo):
    type_note(repo, "id: fee12345\npath: pay.py\nline: 10\nend_line: 99")
    repo.commit()
    assert read_first_place(repo) == ("pay.py", 10, 15, "fresh")
    assert "the range 10-99 goes past the end of pay.py" in repo.run("show", "fee12345").stdout


def test_an_end_that_a_person_retypes_is_taken_but_not_confirmed(repo):
    restore(repo, "none")
    repo.replace(".lore/notes/fee.md", "end_line: 6", "end_line: 7")
    assert read_first_place(repo) == ("pay.py", 3, 7, "changed")
