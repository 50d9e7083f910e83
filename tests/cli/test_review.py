"""`check --format markdown`, and how every format shows broken rules and what was not checked."""

import json
import re
from contextlib import closing
from dataclasses import replace

import pytest

from lore_ls.actor import PERSON
from lore_ls.cli.check_output import FORMATS, echo_report
from lore_ls.workspace import checks
from lore_ls.workspace.workspace import Workspace
from tests.cli.shop import PAY, change_charge, note
from tests.render.test_markdown import MARKUP, read
from tests.systems.needs import needs


def report(repo, *args):
    done = repo.run("check", "--format", "markdown", *args)
    assert done.stdout, done.stderr
    return done.returncode, done.stdout


def sections(text):
    return dict(re.findall(r"(?ms)^### ([^\n]+)\n(.*?)(?=^### |\Z)", text))


def write_rule(repo, name, keys, body="It blocks the worker."):
    repo.write(f".lore/notes/{name}.md", f"---\nid: {name}\n{keys}\n---\n# {name}\n\n{body}\n")


def test_the_report_has_failures_then_note_changes_then_touched_notes(shop):
    shop.write("lib/mail.py", "def send(to):\n    return server.deliver(to)\n")
    failing = note(shop, "Retry", "charge", type="ai-instruction", body="The gateway drops calls.")
    verified = note(shop, "Reverse", "refund", type="warning", body="Never delete an entry.")
    removed = note(shop, "Dropped", "charge", type="warning", body="Nobody reads this.")
    note(shop, "Plain", "charge", body="Three is a guess.")
    note(shop, "Harmless", "send", path="lib/mail.py", type="warning", body="Mail is slow.")
    note(shop, "Folder", path="lib")
    note(shop, "Secret", "charge", scope="personal")
    note(shop, "Everywhere", path=".")
    shop.commit()
    assert report(shop, "--since", "main")[1].endswith("since `main`. The changes touch none.\n")

    change_charge(shop)
    shop.replace(PAY, "entry.total", "entry.sum")
    shop.replace("lib/mail.py", "(to)\n", "(to)  # in the background\n")
    shop.run("verify", verified.id, "--reason", "Only the field has another name")
    (shop.root / removed.file).unlink()
    note(shop, "New", "refund", type="warning", body="Refunds are final.")
    code, text = report(shop, "--since", "main")
    found = sections(text)
    assert (code, text.splitlines()[0]) == (1, "## lore-ls: 1 problem")
    assert {name: re.findall(r"(?m)^#### (.+)", part) for name, part in found.items()} == {
        "What fails": ["Retry"],
        "What was done to notes": ["Dropped", "Reverse", "New"],
        "Notes on the changed code": ["Plain", "Harmless", "Folder"],
    }
    expected = [
        ["> The gateway drops calls.", "+    for attempt in range(5):", f"lore-ls verify {failing.id}"],
        ["Nobody reads this.", "range(5)", "by tester", "Only the field has another name", "+    return entry.sum"],
        ["Three is a guess.", "Mail is slow.", "deliver(to)  # in the background", "Changed files: `lib/mail.py`."],
    ]
    for part, wanted in zip(found.values(), expected, strict=True):
        assert [one for one in wanted if one not in part] == []
    assert list(sections(report(shop)[1])) == ["What fails", "Other notices"]


@needs("posix", "Windows allows no < or | in a name")
def test_nothing_stored_becomes_markup(shop):
    markup, path = " ".join(one for one in MARKUP if "\n" not in one), "@a #1 `b` <i>|.py"
    shop.write(path, "def f():\n    return '''\n```\n<b>@old</b>\n'''\n")
    written = [note(shop, f"{n} {markup}"[:190], "f", path=path, type="warning", body="\n".join(MARKUP)) for n in "ab"]
    note(shop, markup[150:], path=path, body=markup)
    write_rule(shop, "rule", "forbid: ['/<u>@new|`#2/']")
    shop.replace(".lore/notes/rule.md", "id: rule", "id: '<s>@id`'")
    shop.commit()
    shop.replace(path, "<b>@old", "````\n<u>@new")
    shop.replace(written[1].file, "@octocat", "@hubot")
    shop.run("verify", written[1].id, "--reason", markup)
    shop.write(".lore/notes/<b>@c.md", "---\npath: [<b>@d]\n---\n")
    kinds, text = read(report(shop, "--since", "main")[1])
    assert kinds <= {"heading", "paragraph", "blockquote", "strong", "text", "code_inline", "fence"}
    assert all(one in text for one in ("<img src=x>", "@hubot", path, "<u>@new|`#2", "<s>@id`", "<b>@c.md"))


def test_a_long_report_fits_a_comment_and_counts_the_rest(shop):
    for number in range(600):
        path = "gone.py" if number % 20 == 0 else PAY
        write_rule(shop, f"note{number}", f"path: {path}\ntype: warning", "説明 " * 300)
        shop.replace(f".lore/notes/note{number}.md", "# note", "# " + "A long title. " * 5)
    shop.write("gone.py", "gone = 1\n")
    shop.commit()
    change_charge(shop)
    (shop.root / "gone.py").unlink()
    text = report(shop, "--since", "main")[1]
    failures, touched = (len(re.findall(r"(?m)^(?:####|-) A long", part)) for part in sections(text).values())
    assert 60_000 < len(text.encode()) <= 65_536
    assert failures == 30 and f"Left out for lack of room: {570 - touched} notes." in text.splitlines()[-1]


def test_hundreds_of_matches_take_a_line_each(shop):
    write_rule(shop, "No-sleeping", "path: jobs/\nforbid: [sleep(]")
    for name in "abc":
        shop.write(f"jobs/{name}.py", "".join(f"sleep({number})\n" for number in range(100)))
    text = shop.run("check").stdout
    assert len(re.findall(r"(?m)^jobs/\w.py:\d+: broken: ", text)) == 300 and len(text.splitlines()) < 310
    assert text.count("It blocks the worker.") == 1 and "   1 | sleep(0)" in text
    assert "jobs/c.py:100: broken: sleep(99)" in text and "300 times in 3 files: sleep(" in text
    assert text.count("`lore-ls: allow No-sleeping`") == 1
    text = report(shop)[1]
    assert "300 problems" in text and "jobs/a.py:2  sleep(1)\n" in text and "and 280 more" in text
    assert text.count("It blocks the worker.") == text.count("`lore-ls: allow No-sleeping`") == 1


def test_a_missing_requirement_shows_the_edit_that_removed_it(shop):
    write_rule(shop, "Reverse", f"path: {PAY}\nsymbol: refund\nrequire: [ledger.reverse(]")
    shop.commit()
    shop.replace(PAY, "ledger.reverse(", "ledger.delete(")
    failure = sections(report(shop, "--since", "HEAD")[1])["What fails"]
    assert "-    ledger.reverse(" in failure and "`lore-ls edit Reverse`" in failure and "allow" not in failure


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_names_what_was_not_checked(shop, capsys, format):
    with closing(Workspace.open(shop.root, PERSON)) as workspace:
        echo_report(workspace, replace(checks.check(workspace), unchecked=("2 notes are out of reach.",)), format)
    out, err = capsys.readouterr()
    is_list = format in ("json", "gitlab")
    assert "2 notes are out of reach." in (err if is_list else out) and "no problems" not in out.lower()
    assert not is_list or json.loads(out) == []
