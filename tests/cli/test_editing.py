"""`edit`, `reopen` and `verify --reason`."""

import shlex
import sys

import pytest
from click.testing import CliRunner

from lore_ls import Lore
from lore_ls.cli.main import cli
from tests.cli.shop import PAY, change_charge, delete_refund, note
from tests.workspace.project import the_note


@pytest.fixture
def edit(shop, monkeypatch):
    """Runs `edit` on the only note, in this process."""
    monkeypatch.chdir(shop.root)
    return lambda *args: CliRunner().invoke(cli, ["edit", the_note(shop.root).id, *args])


def places_of(repo):
    return [(one.path, one.symbol, one.placement, one.freshness, one.exclude) for one in the_note(repo.root).places]


def editor(code):
    return {
        "EDITOR": shlex.join([sys.executable, "-c", f"import sys, pathlib; file = pathlib.Path(sys.argv[1]); {code}"])
    }


def test_changes_text_type_and_rules_at_once_and_leaves_the_note_changed(shop):
    written = note(shop, "Retry", "charge")
    change_charge(shop)
    flags = ["--title", "Again", "--body", "-", "--type", "warning", "--require", "range(", "--advisory"]
    edited = shop.json("edit", written.id, *flags, stdin="It drops.\n")
    assert [edited[key] for key in ("title", "body", "type", "advisory", "freshness", "edited")] == [
        *("Again", "It drops.", "warning", True, "changed", None)
    ]
    assert [one["text"] for one in edited["rules"]] == ["range("]


def test_adds_and_removes_rules(shop, edit):
    written = note(shop, "Retry", "charge")
    before = shop.read(written.file)
    edit("--forbid", "a(", "--forbid", "/b/", "--require", "range(", "--advisory")
    edit("--forbid", "c(", "--remove-rule", "a(")
    assert [one.text for one in the_note(shop.root).rules] == ["range(", "/b/", "c("]
    edit("--remove-rule", "1", "--remove-rule", "2", "--remove-rule", "c(", "--no-advisory")
    assert shop.read(written.file) == before
    assert edit("--title", "Retry").stdout.startswith("Nothing changed")


def test_adds_and_removes_places_and_the_others_stay_as_they_are(shop, edit):
    shop.write("src/other.py", "LIMIT = 1\n")
    note(shop, "Retry", path="src/other.py")
    edit("--also", f"{PAY}#charge", "--also", f"{PAY}#refund")
    change_charge(shop)
    delete_refund(shop)
    charge, refund = places_of(shop)[1:]
    assert (charge[3], refund[2]) == ("changed", "lost")
    edit("--also", "src/", "--remove-place", "src/other.py")
    assert places_of(shop) == [charge, refund, ("src/", None, "path", "unknown", ())]
    edit("--remove-place", "2", "--remove-place", f"{PAY}#charge")
    assert places_of(shop) == [("src/", None, "path", "unknown", ())]


def test_a_place_that_cannot_be_read_stays_in_the_file(shop, edit):
    shop.write(".lore/notes/a.md", f"---\npath: {PAY}\nalso:\n  - ../outside.py\n---\n# A\n")
    assert edit("--also", "src/").exit_code == 0
    assert "../outside.py" in shop.read(".lore/notes/a.md")


def test_adds_and_removes_excludes(shop, edit):
    shop.write("src/a.py", "print(1)\n")
    note(shop, "Log", path="src/*.py")
    assert "0 matches" in edit("--exclude", "src/a.py", "--forbid", "print(").stderr
    edit("--exclude", "src/gen_*.py")
    assert places_of(shop)[0][-1] == ("a.py", "gen_*.py")
    assert "1 match today: src/a.py:1" in edit("--remove-exclude", "src/a.py").stderr
    assert places_of(shop)[0][-1] == ("gen_*.py",)


def test_a_refused_edit_changes_nothing(shop, edit):
    written = note(shop, "Retry", "charge")
    edit("--forbid", "a(", "--require", "range(")
    before = shop.read(written.file)
    for args, said in {
        "--advisory --no-advisory": "not both",
        "--forbid 'a(' --remove-rule 'a('": "both added and removed",
        "--exclude x --remove-exclude x": "both added and removed",
        "--remove-rule b": "1 is require range(, 2 is forbid a(",
        "--remove-place 2": "1 is src/pay.py:1",
        "--remove-place 1": "needs a place",
        "--remove-exclude src/x": "it excludes nothing",
        "--exclude src/x": "give the note a folder or a glob",
        "--title New --require absent": "missing today",
        f"--also {PAY}#refund": "missing today",
        "--title ' '": "the title is empty",
        "": "say what to change",
    }.items():
        done = edit(*shlex.split(args))
        assert done.exit_code and said in done.stderr, args
    assert shop.read(written.file) == before


def test_with_no_flags_the_editor_opens_and_its_text_outlives_a_refusal(shop, tmp_path):
    written = note(shop, "Retry", "charge")
    edited = shop.json("edit", written.id, env=editor("file.write_text(file.read_text().replace('e', 'E'))"))
    assert (edited["title"], edited["body"]) == ("REtry", "BEcausE.")
    meanwhile = f"file.write_text('Mine'); open({written.file!r}, 'a').write('Theirs')"
    done = shop.run("edit", written.id, env=editor(meanwhile) | {"TMPDIR": str(tmp_path)})
    assert "while your editor was open" in done.stderr and shop.read(written.file).endswith("Theirs")
    assert [file.read_text() for file in tmp_path.glob("lore-note-*")] == ["Mine"]


def test_completes_the_numbers_of_rules(shop, edit):
    written = note(shop, "Retry", "charge")
    edit("--forbid", "sleep(")
    words = f"lore-ls edit {written.id} --remove-rule "
    reply = shop.run(env={"_LORE_LS_COMPLETE": "zsh_complete", "COMP_WORDS": words, "COMP_CWORD": "4"}).stdout
    assert reply.splitlines() == ["plain", "1", "forbid sleep("]


def test_reopen(shop):
    shop.write(".lore/notes/a.md", "---\nid: a\nstatus: resolved\n---\n# A\n")
    assert shop.json("reopen", "a")["status"] == "open"


def test_a_reason_is_shown_until_the_next_verify(shop):
    written = note(shop, "Retry", "charge")
    shop.run("verify", written.id, "--reason", "Five tries:\nstill a loop")
    assert "by tester\nBecause    Five tries: still a loop\n" in shop.run("show", written.id).stdout
    with Lore(shop.root) as lore:
        assert lore.verify(written.id, reason="Again").verified_reason == "Again"
        assert lore.verify(written.id).verified_reason is None
    assert "reason" not in shop.read(written.file)
