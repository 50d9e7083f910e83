"""`list --since`: one change, and a note of each kind that it does or does not touch."""

from lore_ls import Lore
from tests.cli.shop import CODE, PAY, REFUND, change_charge, note

LIMITS = (
    "from conf import LIMIT\n\n\ndef over(amount):\n    return amount > LIMIT\n\n\ndef under(a):\n    return a < 0\n"
)
MAIL = (
    "def send(to):\n    server.deliver(to)\n    audit.record(to, kind='mail')\n\n\ndef idle():\n    return sleep(9)\n"
)
TOUCHED = {
    "verified since": {"symbol": "charge", "type": "warning"},
    "comment added": {"path": "lib/mail.py", "symbol": "send"},
    "moved out": {"symbol": "refund"},
    "line deleted": {"path": "lib/mail.py", "text": "audit.record"},
    "constant changed": {"path": "limits.py", "symbol": "over"},
    "file edited": {"path": "conf.py"},
    "file deleted": {"path": "gone.py"},
    "file renamed": {"path": "old.py"},
    "folder": {"path": "lib"},
    "glob": {"path": "**/mail.py"},
    "personal": {"symbol": "charge", "scope": "personal"},
    "reworded": {"path": "docs/a.md"},
}
UNTOUCHED = {
    "only shifted": {"path": "lib/mail.py", "symbol": "idle"},
    "other line": {"text": "return False"},
    "other function": {"path": "limits.py", "symbol": "under"},
    "other folder": {"path": "docs"},
    "other glob": {"path": "**/*.md"},
    "repository": {"path": "."},
    "user": {"path": ".", "scope": "user"},
    "resolved": {"symbol": "charge"},
    "line endings": {"path": "crlf.py"},
}


def titles(repo, *args):
    return {one["title"] for one in repo.json("list", *args)}


def test_lists_what_the_change_touches(shop):
    files = {
        "limits.py": LIMITS,
        "conf.py": "LIMIT = 5\n",
        "lib/mail.py": MAIL,
        "docs/a.md": "# A\n",
        "lib/b.md": "# B\n",
    }
    for path, text in (files | {"gone.py": "gone = 1\n", "old.py": "kept = 2\n", "crlf.py": "a = 1\n"}).items():
        shop.write(path, text)
    shop.commit()
    notes = {title: note(shop, title, **where) for title, where in (TOUCHED | UNTOUCHED).items()}
    with Lore(shop.root) as lore:
        lore.write("docs/a.md", "second place", also=[f"{PAY}#charge"], scope="team")
        lore.write("lib", "excluded", exclude=["lib/mail.py"], scope="team")
    shop.run("resolve", notes["resolved"].id)
    shop.commit()
    assert shop.run("list", "--since", "main").stdout == "The changes since main touch no notes.\n"

    shop.git("switch", "-qc", "work")
    change_charge(shop)
    shop.replace(PAY, "\n\n" + REFUND, "")
    shop.write("src/refunds.py", REFUND)
    shop.replace("lib/mail.py", "    audit.record(to, kind='mail')\n", "")
    shop.replace("lib/mail.py", "def send(to):\n", "import os\n\n\ndef send(to):\n    # Now.\n")
    shop.run("verify", notes["verified since"].id)
    shop.git("mv", "old.py", "new.py")
    shop.git("rm", "-q", "gone.py")
    shop.commit()
    shop.write("conf.py", "LIMIT = 6\n")
    shop.write("crlf.py", "a = 1\r\n")
    shop.replace(notes["reworded"].file, "Because.", "For a reason.")
    note(shop, "added", path=".")

    listed = {one["title"]: one for one in shop.json("list", "--since", "main")}
    assert set(listed) == {*TOUCHED, "second place", "added"}
    assert (listed["second place"]["path"], listed["verified since"]["freshness"]) == (PAY, "fresh")
    assert titles(shop, "--since", "HEAD") == {"constant changed", "file edited", "reworded", "added"}
    assert titles(shop, "lib", "--since", "main") == {"comment added", "line deleted", "folder", "glob", "added"}
    text = shop.run("list", "src/*.py", "--since", "main").stdout
    assert "moved out" in text and "other line" not in text


def test_before_the_first_commit_every_note_is_new(repo):
    repo.write(PAY, CODE)
    note(repo, "Retry", "charge")
    assert titles(repo, "--since", "HEAD") == {"Retry"}


def test_bad_arguments_name_the_cause_and_the_fix(shop):
    done = shop.run("list", "--since", "nonsense", "--json")
    assert (done.returncode, done.stdout) == (1, "") and "no revision 'nonsense'" in done.stderr
    done = shop.run("list", "--since", "HEAD", "--sessions")
    assert done.returncode == 2 and "give one or the other" in done.stderr


def test_a_sparse_checkout_says_what_it_leaves_out(shop):
    note(shop, "Retry", "charge")
    shop.commit()
    shop.git("sparse-checkout", "set", "src")
    for args in [], ["--since", "HEAD"]:
        done = shop.run("list", *args)
        assert done.stdout == "No notes to list in what is checked out.\n" and "git sparse-checkout add" in done.stderr
