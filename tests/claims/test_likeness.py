import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore_ls.compiler.likeness import Wording, is_rewording, judge
from tests.benchmarks.likeness import pairs, verdict, wording

ALL = pairs("tuning") + pairs("held-out")


def test_no_labelled_pair_is_wrongly_merged_or_set_in_conflict():
    assert [pair for pair in ALL if verdict(*pair[1:]) not in (pair[0], "similar")] == []


@pytest.mark.parametrize(
    ("part", "label", "least"),
    [
        ("tuning", "duplicate", 23),
        ("tuning", "conflicting", 27),
        ("held-out", "duplicate", 14),
        ("held-out", "conflicting", 20),
    ],
)
def test_finds_as_many_as_the_docs_say(part, label, least):
    assert sum(given == label == verdict(one, other) for given, one, other in pairs(part)) >= least


def test_the_order_of_two_claims_does_not_matter():
    assert [pair for pair in ALL if judge(pair[1], pair[2]) != judge(pair[2], pair[1])] == []


@pytest.mark.parametrize(
    "pair",
    [
        "Return a list of maps. | Return a map of lists.",
        "Every admin is a user. | Every user is an admin.",
        "Delete branches with `git branch -d`. | Delete branches with `git branch -D`.",
        "Return -1 on failure. | Return 1 on failure.",
        "Wait 1.5 seconds. | Wait 15 seconds.",
        "Use 2 workers for 8 queues. | Use 8 workers for 2 queues.",
        "Turn the cache on. | Turn the cache off.",
        "Users log in first. | Users log out first.",
        "You must not sign releases. | You need not sign releases.",
        "The job does not always finish. | The job never finishes.",
        "Require a token and a password. | Require a token or a password.",
        "Retry if the request is not idempotent. | Do not retry if the request is idempotent.",
        "Never deploy without a backup. | Deploy with a backup.",
        "Log the id and never the token. | Log the token and never the id.",
        "Mock the clock, but do not mock the database. | Do not mock the clock, but mock the database.",
        "Pin the client because it calls the server. | Pin the client because the server calls it.",
        "Guard with `if !ready`. | Guard with `if ready`.",
        "The client frobs the buffer. | The client defrobs the buffer.",
        "Retry the upload. | It is pointless to retry the upload.",
        "Retry the upload. | Retry the upload because it is cheap, but never a large one.",
        "Log neither tokens nor ids. | Log tokens and ids.",
        "Do not never retry. | Retry.",
        "Stop if any check fails. | Stop if all checks fail.",
        "Use our parser. | Use their parser.",
        "Cache in production but never log. | Cache but never log in production.",
        "Zahlungen wiederholen. | Zahlungen nie wiederholen.",
        "請求を再試行する。 | 請求を再試行しない。",
        "Do not use Redis. | !Do not use Redis.",
    ],
)
def test_opposites_are_not_merged(pair):
    assert judge(*map(wording, pair.split(" | "))) != "duplicate"


def test_no_claim_is_merged_with_its_denial_or_with_itself_not_adopted():
    for _, one, _ in ALL:
        assert judge(one, one) == "duplicate"
        assert judge(one, one._replace(statement=f"Never {one.statement}")) != "duplicate"
        assert judge(one, one._replace(is_adopted=not one.is_adopted)) != "duplicate"


def test_the_opposite_of_a_forgotten_claim_is_no_rewording():
    forgotten = Wording("Retry the charge after a timeout.")
    assert is_rewording(Wording("After a gateway timeout, the charge should be retried."), forgotten)
    assert not is_rewording(Wording("After a gateway timeout, the charge must not be retried."), forgotten)


_TEXT = st.lists(st.sampled_from(["not", "use", "by", "is", "after", ",", ".", "because", "3", "x", "used", "-", "💥"]))


@given(_TEXT.map(" ".join) | st.text(), _TEXT.map(" ".join), st.booleans())
def test_any_text_gets_a_verdict(one, other, is_adopted):
    first, second = Wording(one, is_adopted), Wording(other)
    assert judge(first, second) == judge(second, first)
    assert is_rewording(first, second) == is_rewording(second, first)
