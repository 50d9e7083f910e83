"""What a briefing tells of captured sessions, and what it leaves out."""

import pytest

from lore_ls.render.agent_sessions import format_recall
from lore_ls.sessions import links, writes
from lore_ls.sessions.briefing import build_briefing
from lore_ls.sessions.records import Session
from lore_ls.sessions.store import Store
from tests.sessions.history import ago


@pytest.fixture
def store(repo):
    return Store(repo.root)


def add(store, id, days, *decisions, title="Fix tests", source="captured", **fields):
    session = Session(id=id, title=title, started=ago(days), decisions=decisions, source=source, project=".", **fields)
    writes.put(store, session)


def told(store):
    lines = "\n".join(format_recall(build_briefing(store), 4000)).splitlines()
    return [line.partition("> ")[2].removeprefix("Decided: ") for line in lines if "> " in line]


@pytest.mark.parametrize(
    ("decision", "line"),
    [
        ("Never log card numbers.", ...),
        ("税率は配送先で決める。", ...),
        ("Where do refund keys live? Chosen: Postgres.", ...),
        ("Store amounts in cents. Floats lose pennies because of rounding.", ...),
        ("Store amounts in cents. I think that was your idea.", "Store amounts in cents."),
        (
            "That looks odd. `Ledger.post` now rejects a negative refund amount.",
            "`Ledger.post` now rejects a negative refund amount.",
        ),
        ("Commit and push the ledger work.", None),
        ("Rewrite `ledger_test.go` with table cases.", None),
        ("Put it in the ledger module.", None),
        ("We're not adding Redis to this service.", ...),
        ("Agreed: add refund logging to these three handlers.", None),
        ("Consider whether refund receipts expire.", None),
        ("Idempotent - exits cleanly when the ledger row exists.", None),
        ("Go with option B for the refund ledger.", None),
        ("We could shard the refund ledger by merchant.", None),
        ("Chosen: Minimal - friendly and short wording.", None),
    ],
)
def test_a_captured_decision_must_stand_alone(decision, line, store):
    add(store, "one", 1, decision, summary="User: fix tests")
    assert told(store) == ([decision] if line is ... else [line] if line else [])


def test_the_points_of_a_plan_are_told_only_under_its_heading(store):
    point = "Idempotent - exits cleanly when the ledger row exists."
    add(store, "one", 1, point, title="Nightly refund transfer")
    assert told(store) == ["# Nightly refund transfer", point]


def test_small_corrections_after_the_first_decision_are_left_out(store):
    add(store, "one", 1, "Store amounts in cents.", "Print the elapsed time.", "Never log card numbers.")
    assert told(store) == ["Store amounts in cents.", "Never log card numbers."]


def test_what_was_written_down_is_told_as_it_is(store):
    add(store, "one", 1, "Put it in the ledger.", source="saved", summary="Done.")
    assert told(store) == ["# Fix tests", "Put it in the ledger.", "Done."]


@pytest.mark.parametrize("source", ["captured", "saved"])
def test_nothing_is_told_twice_or_after_it_was_reversed(source, store):
    add(store, "old", 3, "Use Redis for the job queue.", "Never log card numbers.", source=source)
    add(store, "new", 1, "Use Postgres for the job queue instead of Redis.", "Never log card numbers.", source=source)
    lines = [line for line in told(store) if not line.startswith("#")]
    assert lines == ["Use Postgres for the job queue instead of Redis.", "Never log card numbers."]


def test_a_question_goes_when_a_later_session_answers_it(store):
    add(store, "old", 3, open_questions=("How long do refund receipts stay?", "Who is paged when rotation fails?"))
    add(store, "new", 1, "Refund receipts stay as long as ninety days.")
    assert [line for line in told(store) if "Open" in line] == ["Open: Who is paged when rotation fails?"]


def test_the_parts_of_a_conversation_are_one_session(store):
    asked = ("Should the retry budget be per merchant?",)
    add(store, "plan", 2, "Never log card numbers.", title="Harden the payment gateway", open_questions=asked)
    add(store, "work", 1, "Never log card numbers.", "Always sign outgoing webhooks.")
    links.link(store, "work", "plan")
    found = build_briefing(store)
    assert (found.total, [one.session.id for one in found.sessions]) == (1, ["work"])
    assert told(store) == ["# Harden the payment gateway", "Never log card numbers.", "Always sign outgoing webhooks."]
