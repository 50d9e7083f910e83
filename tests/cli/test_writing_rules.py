"""Writing rules: what is refused, what is said, and where they are shown."""

import json
import shlex
from contextlib import closing

import pytest

from lore_ls import Lore, LoreError
from lore_ls.actor import PERSON
from lore_ls.notes.rule_keys import parse_rule
from lore_ls.text.place import Place
from lore_ls.workspace.rule_advice import try_new_rules
from lore_ls.workspace.workspace import Workspace, operation
from tests.cli.shop import PAY, note
from tests.extras import require_rules
from tests.scratch import Repo


def write(repo, path=PAY, **options):
    with Lore(repo.root) as lore:
        return lore.write(path, "Title", **{"type": "ai-instruction", "scope": "team"} | options)


def test_add_stores_rules_and_counts_the_matches_of_today(shop):
    shop.write("src/old.py", "print(1)\n" * 5)
    rules = ["--forbid", "print(", "--forbid", "/eval|exec/", "--forbid", "print(", "--advisory"]
    done = shop.run("add", "src/*.py", "--title", "Log", "--team", *rules, "--json")
    added = json.loads(done.stdout)
    assert [(one["form"], one["text"]) for one in added["rules"]] == [("code", "print("), ("regex", "/eval|exec/")]
    assert "5 matches today: src/old.py:1, src/old.py:2, src/old.py:3 and 2 more" in done.stderr
    assert "`/eval|exec/` has 0 matches" in done.stderr

    shown = shop.run("show", added["id"]).stdout
    assert "(note, team, advisory)  [broken]" in shown and "Rule 2     forbid /eval|exec/\n" in shown
    assert "Rule 1     forbid print(  [broken]\n             src/old.py:1 | print(1)" in shown
    assert "forbid print(  broken in 5 places" in shop.run("list").stdout


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"require": "ledger.find", "symbol": "charge"}, "`ledger.find` is missing today from src/pay.py:1"),
        ({"require": ["gateway.send"], "also": [f"{PAY}#refund"]}, "missing today from src/pay.py:8"),
        ({"forbid": ["/(/"]}, r"/\(/"),
        ({"forbid": ['{pattern: "f($A)"']}, "pattern"),
        ({"forbid": {"patern": "f($A)"}}, "patern"),
        ({"forbid": [" "]}, "empty"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(shop, options, said):
    with pytest.raises(LoreError, match=said):
        write(shop, **options)
    assert not list(shop.root.glob(".lore/*/*.md"))


def test_the_suggested_command_adds_the_rule(shop):
    body = "Always call `gateway.send(amount)`, and see `elsewhere`."
    done = shop.run("add", f"{PAY}#charge", "--title", "Send", "--body", body, "--type", "ai-instruction")
    [rule] = shop.json(*shlex.split(done.stderr.partition("check itself: lore-ls ")[2]))["rules"]
    assert (rule["kind"], rule["text"]) == ("require", "gateway.send(amount)")


def test_a_note_is_not_moved_away_from_what_it_requires(shop):
    written = write(shop, symbol="charge", require="gateway.send")
    done = shop.run("reattach", written.id, f"{PAY}#refund")
    assert done.returncode == 1 and "--remove-rule" in done.stderr
    shop.replace(PAY, "gateway.send", "gateway.post")
    done = shop.run("reattach", written.id, f"{PAY}#refund")
    assert done.returncode == 0 and "reports it as broken" in done.stderr


def test_verify_says_that_a_rule_stays_broken(shop):
    written = write(shop, symbol="charge", require="gateway.send")
    shop.replace(PAY, "gateway.send", "gateway.post")
    assert "`gateway.send` is still broken at src/pay.py:1" in shop.run("verify", written.id).stderr


def test_export_and_import_carry_rules_and_no_secret(shop, tmp_path):
    require_rules()
    secret = "ghp_" + "a1B2" * 9
    written = write(shop, forbid=[r"/PASSWORD=\w+/", {"pattern": "f(SECRET=$$$A)"}, f"f('{secret}')"], advisory=True)
    file = tmp_path / "export.json"
    file.write_text(shop.run("export").stdout)
    other = Repo.create(tmp_path / "other")
    other.write(PAY, shop.read(PAY))
    assert other.run("import", file).returncode == 0
    with Lore(other.root) as lore:
        [imported] = lore.records()
    assert imported.advisory and imported.rules[:2] == written.rules[:2]
    assert imported.rules[2].form == "unreadable" and secret not in file.read_text()


@pytest.mark.parametrize(
    ("file", "pattern"), [(".gitignore", "notes/"), (".gitignore", ".*"), (".git/info/exclude", "*.md")]
)
def test_says_when_git_ignores_a_team_note_and_how_to_mend_it(shop, file, pattern):
    shop.write(file, f"build/\n{pattern}\n")
    done = shop.run("add", PAY, "--title", "Retry", "--team")
    assert f"`{pattern}` on line 2 of {file}" in done.stderr and "Commit" not in done.stdout
    with (shop.root / ".gitignore").open("a") as rules:
        rules.write("\n".join(done.stderr.partition("add the lines")[2].split("`")[1::2]))
    assert "Commit" in shop.run("share", note(shop, "Refund", scope="personal").id).stdout
    assert ".lore/notes/retry.md" in shop.git("status", "--porcelain", "-uall")


def test_share_and_doctor_name_the_ignore_rule(shop, monkeypatch):
    from lore_ls.cli.doctor.checks import check_index

    shop.write(".gitignore", "notes/\n")
    done = shop.run("share", note(shop, "Retry", scope="personal").id)
    assert "`notes/` on line 1" in done.stderr and "Commit" not in done.stdout
    monkeypatch.chdir(shop.root)
    [failure] = [one for one in check_index() if one.status == "fail"]
    assert "`notes/` on line 1" in failure.message and "!/.lore/notes/" in failure.fix


@pytest.mark.parametrize(
    ("option", "rule", "said"),
    [
        ("--forbid", "use strict", """a.js:1, where code never matches. To match there, write --forbid '/\\buse"""),
        ("--require", "use strict", """or --require '"use strict"' for that very string"""),
        ("--forbid", "TODO", r"a.js:2, where code never matches. To match there, write --forbid '/\bTODO\b/'."),
        ("--forbid", "SELECT *", r"Code never matches in a string or a comment. To match there, write --forbid '/\bSE"),
        ("--forbid", "== null", "has 0 matches today.\n"),
    ],
)
def test_says_how_to_match_text_in_a_string_or_a_comment(repo, option, rule, said):
    repo.write("a.js", "'use strict';\nf(a === null); // TODO\n")
    assert said in repo.run("add", "a.js", "--title", "T", option, rule).stderr


@pytest.mark.parametrize(
    ("rule", "meant"),
    [
        ("`eval(`", "'eval('"),
        ("eval(...)", "'eval('"),
        ("eval($A)", "'eval('"),
        ("eval()", "'eval('"),
        ("get($URL, 0)", """'{pattern: "get($URL, 0)"}'"""),
        (r"eval\(.*\)", r"'/eval\(.*\)/'"),
        ("eval|exec", "'/eval|exec/'"),
        ("unwrap()", ""),
        ("import java.util.*;", ""),
        ("$_GET[", ""),
    ],
)
def test_says_what_a_rule_with_no_match_seems_to_mean(repo, rule, meant):
    repo.write("a.py", "eval(text)\n")
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        [said] = operation(try_new_rules)(workspace, [parse_rule("forbid", rule)], [Place("a.py")])
    assert said.partition("write --forbid ")[2].removesuffix(".") == meant


def test_says_when_one_of_several_matches_would_meet_a_require(repo):
    repo.write("a.py", "def f():\n    put(safe=True)\n    drop(safe=True)\n")
    said = repo.run("add", "a.py#f", "--title", "T", "--require", "safe=True", "--require", "put(").stderr
    assert "`safe=True` is at a.py:2, a.py:3, and any one" in said and "put(" not in said
