"""Which violations `check --since` blames on a change."""

import pytest

from tests.workspace.ruled import KEY, SLEEP, anchor_note, broken, check, kinds, lay_out, write_note

PAY = "src/pay.py"
OLD = "    time.sleep(5)\n"
SUM, CREDIT = "    totals = summarise(rows)\n", "    ledger.credit(receipt.amount)\n"
END = "    return ledger.balance\n"


@pytest.fixture(autouse=True)
def project(repo):
    lay_out(repo)


def edit(repo, *steps):
    for step in steps:
        repo.replace(*step) if len(step) == 3 else repo.git(*step[0].split())


EDITS = {
    "lines above": ([(PAY, "import time\n", "import os\nimport time\n")], []),
    "re-indented": ([(PAY, OLD, "    if receipt.is_slow:\n    " + OLD)], []),
    "wrapped": ([(PAY, OLD, "    time.sleep(\n        5,\n    )\n")], []),
    "edited": ([(PAY, "sleep(5)", "sleep(receipt.delay)")], []),
    "edited and guarded": ([(PAY, OLD, "    if slow:\n        time.sleep(6)\n")], []),
    "edited, function renamed": ([(PAY, "sleep(5)", "sleep(6)"), (PAY, "def refund", "def pay_back")], []),
    "edited, file renamed": ([(PAY, "sleep(5)", "sleep(6)"), ("mv src/pay.py src/payments.py",)], []),
    "to another function": ([(PAY, OLD, ""), (PAY, SUM, SUM + OLD)], []),
    "to another file, wrapped": ([(PAY, OLD, ""), ("src/stock.py", "    ret", "    time.sleep(\n5\n)\n    ret")], []),
    "folder renamed": ([("mv src shop",)], []),
    "copied": ([(PAY, SUM, SUM + OLD)], ["time.sleep(5)"]),
    "doubled": ([(PAY, OLD, OLD + "    time.sleep(6)\n")], ["time.sleep(6)"]),
    "another elsewhere": ([(PAY, OLD, ""), (PAY, SUM, SUM + "    time.sleep(60)\n")], ["time.sleep(60)"]),
    "another further down": ([(PAY, OLD, ""), (PAY, END, "    time.sleep(60)\n" + END)], ["time.sleep(60)"]),
    "moved in": ([("mv tools/wait.py src/wait.py",)], ["time.sleep(0.1)"]),
    "outside": ([("tools/wait.py", "    while", "    time.sleep(9)\n    while")], []),
}


@pytest.mark.parametrize(("steps", "expected"), EDITS.values(), ids=EDITS)
def test_reports_only_the_matches_that_a_change_added(repo, steps, expected):
    write_note(repo, forbid=[SLEEP])
    repo.commit()
    edit(repo, *steps)
    assert [code for _, code in broken(repo, since="HEAD")] == expected
    assert broken(repo) or not expected


def test_blames_the_copy_and_not_the_original(repo):
    write_note(repo, forbid=[SLEEP])
    repo.commit()
    repo.replace(PAY, "    ledger = ", OLD + "    ledger = ")
    repo.write("src/again.py", repo.read(PAY).replace(OLD, "", 1))
    found = [(one.path, one.line) for one in check(repo, since="HEAD")]
    assert found == [("src/again.py", 13), (PAY, 12)]
    assert broken(repo, "src/stock.py", since="HEAD") == []


def test_a_bare_header_elsewhere_is_another_match(repo):
    guard = "    try:\n    {}    except Exception:\n        {}\n"
    write_note(repo, forbid=["except Exception"])
    repo.replace(PAY, CREDIT, first := guard.format(CREDIT, "ledger.roll_back()"))
    repo.commit()
    edit(repo, (PAY, first, CREDIT), (PAY, SUM, guard.format(SUM, "totals = None")))
    assert broken(repo, since="HEAD") == [(PAY, "except Exception:")]


def test_a_condition_that_grows_and_is_wrapped_keeps_its_match(repo):
    write_note(repo, forbid=["== None"])
    repo.replace(PAY, CREDIT, "    if receipt.fee == None:\n    " + CREDIT)
    repo.commit()
    grown = "(\n        receipt.fee == None\n        and is_open(day, region)\n        and limit == None\n    ):"
    edit(repo, (PAY, "receipt.fee == None:", grown), (PAY, OLD, ""))
    assert broken(repo, since="HEAD") == [(PAY, "and limit == None")]


def test_a_new_forbid_fails_only_over_new_code(repo):
    repo.commit()
    write_note(repo, forbid=[SLEEP])
    repo.git("mv", "tools/wait.py", "src/wait.py")
    assert kinds(repo, since="HEAD") == []
    repo.replace(PAY, SUM, SUM + OLD)
    assert broken(repo, since="HEAD") == [(PAY, "time.sleep(5)")]


def test_code_that_moves_into_a_noted_function_is_new_there(repo):
    anchor_note(repo, f"forbid: ['{SLEEP}']", symbol="report")
    repo.commit()
    edit(repo, (PAY, OLD, ""), (PAY, SUM, SUM + OLD))
    assert broken(repo, since="HEAD") == [(PAY, "time.sleep(5)")]


def test_a_noted_function_takes_its_old_match_along(repo):
    note = anchor_note(repo, f"forbid: ['{SLEEP}']", symbol="refund")
    repo.commit()
    text = repo.read(PAY)
    repo.write("src/refunds.py", function := text[text.index("def refund") : text.index("def report")])
    repo.replace(PAY, function, "")
    assert (kinds(repo, since="HEAD"), broken(repo)) == ([], [("src/refunds.py", "time.sleep(5)")])
    assert repo.run("reattach", note.id, "src/refunds.py#refund").returncode == 0
    assert kinds(repo, since="HEAD") == []


def test_a_new_allow_is_a_notice_and_removing_it_a_violation(repo):
    write_note(repo, forbid=[SLEEP])
    repo.commit()
    repo.replace(PAY, "sleep(5)", "sleep(5)  # lore-ls: allow rule1234")
    assert (kinds(repo, since="HEAD"), kinds(repo)) == ([("broken", "notice")], [])
    repo.commit()
    repo.replace(PAY, "import time", "import os, time")
    assert kinds(repo, since="HEAD") == []
    repo.replace(PAY, "allow rule1234", "allow other567")
    assert kinds(repo, since="HEAD") == [("broken", "error")]


def test_a_require_fails_the_change_that_broke_it_or_added_it(repo):
    note = anchor_note(repo, f"require: [{KEY}]", symbol="charge")
    repo.commit()
    repo.replace(PAY, f", {KEY}", "")
    assert broken(repo, since="HEAD") == [(PAY, "def charge(customer, amount):")]
    assert "verifying does not clear" in check(repo, since="HEAD")[1].message
    repo.commit()
    repo.replace(PAY, "reply.receipt", "reply.id")
    assert kinds(repo, since="HEAD") == [("changed", "notice")]
    repo.run("verify", note.id)
    assert (broken(repo, since="HEAD"), len(broken(repo))) == ([], 1)
    repo.commit()
    write_note(repo, "src/stock.py", require=["lock"])
    assert broken(repo, since="HEAD") == [("src/stock.py", None)]


def test_a_require_on_a_folder_blames_new_files_and_not_renamed_ones(repo):
    write_note(repo, require=["import time"])
    repo.commit()
    repo.git("mv", "src/stock.py", "src/levels.py")
    repo.write("src/fees.py", "FEE = 3\n")
    assert broken(repo, since="HEAD") == [("src/fees.py", None)]


def test_a_change_under_rules_that_hold_is_shown_and_fails_only_if_strict(repo):
    anchor_note(repo, f"require: [{KEY}]", symbol="charge")
    repo.commit()
    repo.replace(PAY, "reply.receipt", "reply.id")
    done = repo.run("check", "--since", "HEAD")
    assert done.returncode == 0
    assert "breaks none of its rules" in " ".join(done.stdout.split())
    assert (kinds(repo), kinds(repo, since="HEAD", strict=True)) == ([], [("changed", "error")])


def test_an_unreadable_rule_fails_a_change_that_touches_its_code(repo):
    anchor_note(repo, "forbid: ['/(/']", symbol="charge")
    repo.commit()
    repo.replace(PAY, "sleep(5)", "sleep(6)")
    assert kinds(repo, since="HEAD") == []
    repo.replace(PAY, "reply.receipt", "reply.id")
    assert sorted(kinds(repo, since="HEAD")) == [("changed", "error"), ("invalid", "error")]
    repo.commit()
    write_note(repo, "tools/", forbid=["/[/"])
    assert kinds(repo, since="HEAD") == [("invalid", "error")]


def test_a_note_that_was_lost_before_is_named_when_its_file_changes(repo):
    anchor_note(repo, f"forbid: ['{SLEEP}']", "src/stock.py", symbol="reserve")
    repo.write("src/stock.py", "LIMIT = 3\n")
    repo.commit()
    assert kinds(repo, since="HEAD") == []
    repo.write("src/stock.py", "LIMIT = 4\n")
    assert kinds(repo, since="HEAD") == [("lost", "notice")]


def test_a_changed_note_is_placed_in_the_base_only_if_the_change_can_reach_it(repo, monkeypatch):
    repo.write("src/limits.py", "TRIES = 3\n")
    repo.write("src/send.py", "from limits import TRIES\n\n\ndef send(x):\n    return post(x, TRIES)\n")
    anchor_note(repo, "forbid: eval(", "src/send.py", symbol="send")
    repo.commit()
    repo.replace("src/send.py", "post(x,", "post(x + 1,")
    repo.commit()
    repo.replace("src/limits.py", "3", "4")
    assert kinds(repo, since="HEAD") == [("changed", "notice")]
    repo.commit()
    monkeypatch.setattr("lore_ls.workspace.checks.trouble_in_base.place_in", None)
    assert kinds(repo, since="HEAD") == []
    repo.replace(PAY, "sleep(5)", "sleep(6)")
    assert kinds(repo, since="HEAD") == []
