"""What breaks a note's rules, and what `check` says then."""

import json
import shlex

import pytest

from lore_ls.disk.files import MAX_SOURCE_LINES
from tests.extras import require_rules
from tests.workspace.ruled import KEY, SLEEP, anchor_note, broken, check, kinds, lay_out, write_note

PAY = "src/pay.py"
IN_PAY, IN_TOOLS = (PAY, "time.sleep(5)"), ("tools/wait.py", "time.sleep(0.1)")
SEND = f"gateway.send(customer, amount, {KEY})"


@pytest.fixture(autouse=True)
def project(repo):
    lay_out(repo)


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ({"path": "."}, [IN_PAY, IN_TOOLS]),
        ({"path": ".", "match": "**/*.py", "exclude": ["tools"]}, [IN_PAY]),
        ({"path": "src/stock.py"}, []),
        ({"path": PAY, "symbol": "refund"}, [IN_PAY]),
        ({"path": PAY, "symbol": "charge"}, []),
        ({"path": PAY, "line": 13}, [IN_PAY]),
        ({"path": PAY, "line": 12}, []),
        ({"path": PAY, "line": 12, "end_line": 14}, [IN_PAY]),
        ({"path": PAY, "line": 14, "end_line": 16}, []),
        ({"path": "src/", "also": [{"path": PAY}, {"path": PAY, "symbol": "refund"}]}, [IN_PAY]),
        ({"path": ".", "status": "resolved"}, []),
        ({"path": "src/", "type": "todo"}, [IN_PAY]),
        ({"path": "src/", "folder": ".lore/local"}, [IN_PAY]),
    ],
    ids=str,
)
def test_a_forbid_is_broken_once_by_each_match_in_the_places(repo, place, expected):
    write_note(repo, forbid=[SLEEP], **place)
    assert broken(repo) == expected


def test_covers_new_files_however_saved_but_no_ignored_or_binary_ones(repo):
    write_note(repo, ".", forbid=[SLEEP])
    repo.write(".gitignore", "build/\n")
    repo.write("build/out.py", "time.sleep(1)\n")
    repo.write("src/blob.bin", b"\0time.sleep(1)\n")
    repo.write("src/new.py", "x = 1\r\ntime.sleep(1)\r\n".encode("utf-16"))
    (repo.root / "src/link.py").symlink_to("pay.py")
    assert [(one.path, one.line) for one in check(repo, "src")] == [("src/new.py", 2), (PAY, 13)]
    assert broken(repo, "tools/wait.py") == [IN_TOOLS]


def test_the_command_gives_the_line_the_rule_and_the_reason(repo):
    write_note(repo, forbid=[SLEEP])
    done = repo.run("check", "--json")
    [found] = json.loads(done.stdout)
    assert (done.returncode, found["rule"], found["path"], found["line"]) == (1, "broken", PAY, 13)
    assert (found["pattern"], found["id"]) == (SLEEP, "rule1234")
    assert found["message"] == "Mind the rule: `time.sleep(` is forbidden here. Why: Workers are scarce."


def test_a_require_on_a_folder_means_its_code_and_on_a_glob_all_that_matches(repo):
    repo.write("src/__init__.py", "\n")
    repo.write("src/README.md", "# Shop\n")
    repo.write("src/rates.json", "{}\n")
    write_note(repo, require=["/import time/"])
    assert broken(repo) == [("src/stock.py", None)]
    write_note(repo, match="*.md", require=["/import time/"])
    assert broken(repo) == [("src/README.md", None)]
    repo.write("docs/a.md", "# A\n")
    write_note(repo, "docs/", require=["/^Owner:/"])
    assert broken(repo) == [("docs/a.md", None)]


@pytest.mark.parametrize("file", [PAY, "src/wire.py"])
def test_says_where_required_code_has_moved_and_the_command_mends_it(repo, file):
    repo.commit()
    anchor_note(repo, f"require: [{KEY}]", symbol="charge")
    repo.replace(PAY, SEND, "submit(customer, amount, key)")
    before = repo.read(PAY) if file == PAY else ""
    repo.write(file, f"{before}\n\ndef submit(customer, amount, key):\n    return {SEND}\n")
    [found] = check(repo)
    assert f"It is at {file}:{repo.line_of(file, SEND)}, in submit, which this code uses." in found.message
    assert repo.run(*shlex.split(found.message.split("`")[3])[1:]).returncode == 0
    assert kinds(repo) == []


def test_other_code_that_always_had_it_is_not_where_it_moved(repo):
    repo.replace(PAY, "credit(receipt.amount)", f"credit(receipt.amount, {KEY})")
    repo.commit()
    note = anchor_note(repo, f"require: [{KEY}]", symbol="charge")
    repo.replace(PAY, SEND, "gateway.send(customer, amount)")
    [found] = check(repo)
    assert "reattach" not in found.message
    repo.run("verify", note.id)
    assert kinds(repo) == [("broken", "error")]


def test_verify_names_a_broken_rule_unless_a_comment_allows_the_match(repo):
    note = anchor_note(repo, f"forbid: ['{SLEEP}']", symbol="refund")
    assert "still broken" in repo.run("verify", note.id).stderr
    repo.replace(PAY, "sleep(5)", f"sleep(5)  # lore-ls: allow {note.id}")
    assert "still broken" not in repo.run("verify", note.id).stderr


def test_a_gone_line_does_not_pass_by_another_line_of_its_function(repo):
    repo.replace(PAY, "customer.id)", f"customer.id, {KEY})")
    anchor_note(repo, f"require: [{KEY}]", text=SEND, type="note")
    repo.commit()
    repo.replace(PAY, f"    reply = {SEND}\n", "")
    [found] = check(repo)
    assert (found.rule, found.level) == ("changed", "error")
    assert "could only be checked on all of charge" in found.message


@pytest.mark.parametrize(("more", "level"), [("", "error"), ("\nadvisory: true", "notice")])
def test_a_lost_note_says_that_its_rules_are_not_checked(repo, more, level):
    anchor_note(repo, f"forbid: ['{SLEEP}']{more}", "src/stock.py", symbol="reserve")
    (repo.root / "src/stock.py").unlink()
    [found] = check(repo)
    assert (found.rule, found.level) == ("lost", level)
    assert "rules are not checked" in found.message


def test_an_advisory_note_fails_nothing(repo):
    write_note(repo, forbid=[SLEEP, "/(/"], advisory=True)
    assert kinds(repo, strict=True) == [("invalid", "notice"), ("broken", "notice")]


def test_a_bad_rule_is_one_finding_at_its_line_and_the_others_still_run(repo):
    note = anchor_note(repo, f"forbid:\n  - '{SLEEP}'\n  - /(/", "src", also=["tools"])
    [bad, *others] = check(repo)
    assert (bad.rule, bad.level, bad.path, bad.pattern) == ("invalid", "error", note.file, "/(/")
    assert (bad.line, len(others)) == (repo.line_of(note.file, "/(/"), 2)
    assert [one["id"] for one in repo.json("list")] == [note.id]


def test_a_folder_s_prose_may_speak_of_forbidden_code(repo):
    repo.write("src/README.md", "Never call time.sleep(1) here.\n")
    write_note(repo, forbid=[SLEEP])
    assert broken(repo) == [IN_PAY]
    write_note(repo, "src/README.md", forbid=[SLEEP])
    assert [path for path, _ in broken(repo)] == ["src/README.md"]


def test_a_rule_skips_other_languages_unless_there_are_no_others(repo):
    require_rules()
    repo.write("web/README.md", "# Web\n")
    repo.write("src/README.md", "# Shop\n")
    rule = {"pattern": "time.sleep($A)"}
    write_note(repo, forbid=[rule])
    assert (kinds(repo), kinds(repo, "src/README.md")) == ([("broken", "error")], [])
    write_note(repo, "web/", forbid=[rule])
    assert kinds(repo) == kinds(repo) == [("invalid", "error")]


def test_a_nul_byte_does_not_hide_code_from_a_rule(repo):
    write_note(repo, forbid=["eval("])
    repo.write("src/film.ts", bytes(range(256)))
    repo.write("src/odd.py", b"# \0\neval(text)\n")
    assert [(one.rule, one.path) for one in check(repo)] == [("invalid", "src/odd.py")]


def test_a_file_that_is_too_large_is_one_finding(repo):
    write_note(repo, forbid=["/eval/", "/exec/"])
    repo.commit()
    repo.write("src/table.py", "1\n" * (MAX_SOURCE_LINES + 1))
    for since in (None, None, "HEAD"):
        [found] = check(repo, since=since)
        assert (found.rule, found.level, found.path) == ("invalid", "error", "src/table.py")
        assert "too large" in found.message


@pytest.mark.parametrize(("path", "count"), [(".lore/notes/rule1234.md", 1), (".lore/notes", 2), (".lore", 2)])
def test_a_note_s_file_selects_its_rules(repo, path, count):
    write_note(repo, forbid=[SLEEP])
    write_note(repo, id="other123", forbid=["load_rows("])
    assert broken(repo, path)[0] == IN_PAY and len(broken(repo, path)) == count


def test_a_regex_that_takes_too_long_fails_as_unchecked(repo, monkeypatch):
    monkeypatch.setattr("lore_ls.rules.regex_form.RESERVE_SECONDS", 0.01)
    repo.write("src/long.py", f"# {'a' * 60}!\n")
    write_note(repo, forbid=["/(a|aa)+$/"])
    [finding] = check(repo)
    assert (finding.rule, finding.level, finding.path) == ("invalid", "error", "src/long.py")
    assert "takes too long" in finding.message


@pytest.mark.parametrize("rules", [{"forbid": ["eval("]}, {"require": ["def"]}])
def test_an_unreadable_file_fails_until_it_can_be_read(repo, rules, monkeypatch):
    def refuse(path, mode):
        if path.endswith(PAY):
            raise PermissionError(path)
        return open(path, mode)

    write_note(repo, **rules)
    with monkeypatch.context() as patch:  # a file's mode would not stop root
        patch.setattr("lore_ls.disk.files.open", refuse, raising=False)
        [finding] = check(repo)
    assert (finding.rule, finding.level, finding.path) == ("invalid", "error", PAY) and "permissions" in finding.message
    assert kinds(repo) == []
