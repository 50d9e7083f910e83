"""Which reverts are proposed, with which words and on which code."""

import pytest

from lore_ls.compiler.scan.revert_messages import MessageLog
from lore_ls.git.log import Message
from tests.scan.scanning import PAY, REASON, list_places, propose, revert

CHANGE, REVERT = "a1" * 20, "b2" * 20
SUBJECT, REVERTS = 'Revert "Retry nine times (#12)" (#13)', f"This reverts commit {CHANGE}.\n\n"


def read(subject, body, *later):
    commits = [(CHANGE, "Retry nine times (#12)", ""), (REVERT, subject, body)]
    commits += [(f"c{number}" * 20, *one) for number, one in enumerate(later)]
    log = MessageLog([Message(id, ("0",), "tester", "2026-01-01", *said) for id, *said in reversed(commits)])
    return [(one.change, one.reason) for one in log.list_reverts()]


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        (SUBJECT, REVERTS + REASON),
        (SUBJECT, f"{REASON}\n\n{REVERTS}Signed-off-by: tester <tester@example.com>\nChange-Id: I123"),
        (SUBJECT, f"{REVERTS}The bank blocks a card after four attempts in\na minute.".replace("\n", "\r\n")),
        (SUBJECT, f"{REVERTS}Reason for revert: {REASON}\n\nOriginal change's description:\n> It fails less often."),
        (SUBJECT, f"Reverts shop/pay#12\n\n{REASON}\n\n## Summary by Somebot\nThis fixes a crash in the tests."),
        (SUBJECT, f"{REVERTS}This restores the old number of attempts in the gateway. {REASON}"),
        ("Revert “Retry nine times”", REASON),
        ("fix(pay): revert #12", REASON),
        ("Go back to three attempts", REVERTS + REASON),
        ('Revert "Reland "Retry nine times""', REASON),
        (f"Automated rollback of commit {CHANGE}.", f"*** Reason for rollback ***\n\n{REASON}"),
    ],
)
def test_the_change_and_the_reason_are_found(subject, body):
    assert read(subject, body) == [("Retry nine times", REASON)]


@pytest.mark.parametrize(
    "said",
    [
        "",
        "Reverts shop/pay#12",
        "See https://example.com/shop/pay/issues/14",
        "Fixes #14",
        "Signed-off-by: tester <tester@example.com>\nReviewed-on: https://example.com/c/1\nBug: 14",
        "Reason for revert: <INSERT REASONING HERE>\n\nOriginal change's description:\n> The old way fails.",
        "<!-- This is an auto-generated description by somebot. -->\nReverts retries, which caused slow payments.",
        "<!-- Say why this broke -->\n- [x] This is a breaking change",
        "Temporarily.",
        "This somehow broke the build, and caused downstream test failures.",
        "I've kept the longer timeout, since the old one caused trouble.",
        "Reverting temporarily so that the release train can leave.",
        "Will reland once the other team has had a look.",
        "This was merged into the wrong branch by accident.",
        "A speculative revert, to see if the crash goes away.",
        "This removes the additional attempts from the payment gateway.",
        "# Conflicts:\n#\tpay.py",
    ],
)
def test_what_is_no_reason(said):
    assert read(SUBJECT, REVERTS + said) == []


@pytest.mark.parametrize(
    "later",
    [
        ('Reland "Retry nine times"', ""),
        ('Reapply "Retry nine times (#12)" (#15)', ""),
        (f'Revert "{SUBJECT}"', "The bank has raised its limit for all our cards."),
        ("Try the retries once more", f"This reverts commit {REVERT}.\n\nThe bank has raised its limit for all cards."),
        ("Retry nine times (#20)", ""),
        ("Retry more, with a pause", "This relands #12."),
    ],
)
def test_a_message_that_lands_it_again(later):
    assert read(SUBJECT, REVERTS + REASON, later) == []


def test_a_program_that_reverts_something_is_no_revert():
    assert read("cart: revert the total when a payment fails", REASON) == []


def test_a_squashed_branch_is_no_revert():
    assert read("Add refunds (#30)", f'* Add refunds\n\n* Revert "Retry"\n\n{REVERTS}{REASON}') == []


def test_follows_the_restored_line_to_another_file(repo):
    revert(repo)
    repo.write("pay.py", "import gateway\n\n\n" + PAY[PAY.index("def refund") :])
    repo.write("shop/cards.py", "import gateway\nimport log\n" + PAY[PAY.index("\n") : PAY.index("def refund")])
    repo.commit("Split the module")
    [one] = propose(repo)
    assert (one.title, one.body) == ("Not adopted: Retry nine times.", f"It was reverted: {REASON}")
    assert [(at.path, at.line, at.symbol) for at in one.places] == [("shop/cards.py", 8, "charge")]


def test_lines_that_were_only_taken_out_leave_it_on_their_function(repo):
    revert(repo, old="    return gateway.give", new="    sleep(seconds=30)\n    return gateway.give")
    assert list_places(repo) == [["pay.py:9"]]


@pytest.mark.parametrize(
    "today",
    [
        PAY.replace("retries=3", "retries=9"),
        PAY[PAY.index("def refund") :],
        PAY.replace("gateway.send(card, amount, key, retries=3)", "queue.put(Job(key))"),
    ],
    ids=["the same lines are back", "the function is gone", "the line is gone"],
)
def test_nothing_once_the_restored_code_is_not_there(repo, today):
    revert(repo)
    repo.write("pay.py", today)
    repo.commit("Tidy up")
    assert propose(repo) == ()


def test_added_lines_that_are_back_in_other_words(repo):
    revert(repo, old="    key =", new="    wait_for_bank(card, 30)\n    key =")
    repo.replace("pay.py", "    key =", "    wait_for_bank(card, seconds=20)\n    key =")
    assert propose(repo) == ()


def test_a_subject_in_its_own_words_is_not_taken_for_the_change(repo):
    repo.write("päy ment.py", PAY.replace("=3", "=9"))
    repo.commit()
    repo.write("päy ment.py", PAY)
    repo.commit(f"Revert to three retries\n\n{REASON}")
    [one] = propose(repo)
    assert one.title == "Not adopted: The change undone by “Revert to three retries”."
    assert (one.places[0].path, one.places[0].line) == ("päy ment.py", 6)
