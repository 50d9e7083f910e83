"""What a session is said to have decided and left open, without a model."""

from dataclasses import replace

import pytest

from lore_ls.sessions.transcripts.model import Facts, SessionEvent
from lore_ls.sessions.transcripts.summary import Summariser


def summary(*turns):
    """The user speaks first, then they take turns."""
    summariser = Summariser()
    for number, turn in enumerate(turns, 1):
        event = SessionEvent("user" if number % 2 else "agent", "message", turn) if isinstance(turn, str) else turn
        summariser.add(replace(event, number=number))
    return summariser.summarise(Facts(), [])


@pytest.mark.parametrize(
    ("turns", "decisions"),
    [
        (["Let's use Postgres for the queue."], ["Let's use Postgres for the queue."]),
        (["Maybe we should use Postgres.", "Could be."], []),
        (["Don't commit yet. Use grep to find it."], []),
        (["Look:\n```\nNever use tabs.\n```"], []),
        (["Speed it up.", "Should I add an index on orders?", "Yes."], ["Agreed: add an index on orders."]),
        (["Speed it up.", "Should I add an index on orders?", "No."], ["Declined: add an index on orders."]),
        (["Speed it up.", "Should I add an index on orders?", "Yes, but on invoices."], []),
        (["Use Redis for locks.", "Fine.", "Use Postgres instead of Redis."], ["Use Postgres instead of Redis."]),
        (["Never log card numbers.", "I decided to never log card numbers."], ["Never log card numbers."]),
    ],
)
def test_decisions(turns, decisions):
    assert list(summary(*turns).decisions) == decisions


@pytest.mark.parametrize(
    ("turns", "questions"),
    [
        (["Add export.", "Added. Which time zone should dates use?"], ["Which time zone should dates use?"]),
        (["Add export.", "Added. Which time zone should dates use?", "UTC."], []),
        (["Add export.", "Added. Is there anything else you need?"], []),
        (["Why is the export slow?", "It loads every row at once."], []),
        (["Why is the export slow?", "I could not tell from the logs."], ["Why is the export slow?"]),
        (["Can you add an export?"], []),
    ],
)
def test_open_questions(turns, questions):
    assert list(summary(*turns).open_questions) == questions


def test_a_rewind_restores_the_decision_that_it_had_reversed():
    turns = [
        "Use Redis for locks.",
        "Fine.",
        "Use Postgres instead of Redis.",
        SessionEvent("user", "rewind", back_to=3),
    ]
    assert summary(*turns).decisions == ("Use Redis for locks.",)


def test_a_long_session_keeps_its_start_and_its_end():
    middle = (text for number in range(200) for text in (f"Rename module number {number}.", "Renamed the module."))
    found = summary("Please split the billing package.", "Planned the split.", *middle, "Write the changelog entry.")
    assert found.title == "Split the billing package"
    assert found.summary.startswith("User: Split the billing package.") and len(found.summary) <= 1600
    assert found.summary.endswith("User: Write the changelog entry.")
