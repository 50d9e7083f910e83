"""What a session is said to have decided and left open, and what it is called, without a model."""

import json
from dataclasses import replace

import pytest

from lore_ls.sessions.transcripts.model import Facts, FileEdit, SessionEvent, Transcript
from lore_ls.sessions.transcripts.reader import TranscriptReader
from lore_ls.sessions.transcripts.summary import Summariser

EDIT = SessionEvent("agent", "tool_call", tool="edit", edits=(FileEdit("pay.py", "change"),), ok=True)


def tool(name, arguments, result=None, ok=True):
    call = SessionEvent("agent", "tool_call", json.dumps(arguments), ref="call", tool=name)
    return (
        [call]
        if result is None
        else [call, SessionEvent("tool", "tool_result", result, tool=name, target="call", ok=ok)]
    )


def summary(*steps, branch=""):
    """The user speaks first, and then the two take turns. Any other step is an event."""
    summariser, role = Summariser(), "agent"
    for number, step in enumerate(steps, 1):
        event = SessionEvent("user" if role == "agent" else "agent", "message", step) if isinstance(step, str) else step
        role = event.role if event.kind == "message" else role
        summariser.add(replace(event, number=number))
    return summariser.summarise(Facts(branch), [])


SLOW = "Checkout is slow."
INDEX = [SLOW, "Should I add an index on orders?"]
WORKER = [SLOW, "Invoices are rendered on each request. Cache them, or use a worker. Which would you prefer?"]
KEY = ["Refunds are sent twice.", "Each refund needs its own key. Want me to make this change?"]
WHERE = "Where should carts be stored?"
LIST = [SLOW, f"{WHERE}\n\n1. Signed cookies\n2. A Postgres table (Recommended)\n\nWhich do you prefer?"]
TABLE = f"{WHERE}\n\n| Option | Cost |\n|--|--|\n| **A. Cookies** | Size limit |\n| **B. Postgres** | One query |"
HEADINGS = f"{WHERE}\n\n### Option 1: Cookies\n1. Sign\n2. Cap\n\n### Option 2: Postgres\n1. Add a `carts` table"
POSTGRES = f"{WHERE} Chosen: A Postgres table."
REDIS = ["Use Redis for locks.", EDIT, "Fine."]
PLAN = """# Plan: Send receipts from a queue

## Context
Checkout waits for the mail server.

## Goal
Checkout returns before any mail is sent.

## Steps
1. Add a `receipts` table (line 40).
2. The worker polls the table instead of listening, because connections drop.

## Out of scope
- Text messages

## Verification
Never ship without a run of the whole mail suite on staging.
"""
PLANNED = [
    "Send receipts from a queue. Checkout returns before any mail is sent.",
    "The worker polls the table instead of listening, because connections drop.",
    "Left out: Text messages.",
]
ASKED = {"questions": [{"id": "where", "question": WHERE}]}

DECISIONS = {
    "a rule": (["Let's use Postgres for the queue."], ["Let's use Postgres for the queue."]),
    "a guess": (["Maybe we should use Postgres.", "Could be."], []),
    "quoted code": (["Look:\n```\nNever use tabs.\n```"], []),
    "an echo": (["Never log card numbers.", EDIT, "I decided to never log card numbers."], ["Never log card numbers."]),
    "yes": ([*INDEX, "Yes."], ["Agreed: add an index on orders."]),
    "no": ([*INDEX, "No."], ["Declined: add an index on orders."]),
    "yes, but": ([*INDEX, "Yes, but on invoices."], []),
    "yes to this": ([*KEY, "yes"], ["Agreed: Each refund needs its own key."]),
    "yes to that": (
        [SLOW, "The simplest fix is to load stock levels in one query. Shall I do that?", "go ahead"],
        ["Agreed: The simplest fix is to load stock levels in one query."],
    ),
    "yes to a chore": ([SLOW, "Want me to commit and push the receipt template?", "yes"], []),
    "yes to either": ([SLOW, "Should I cache the prices or drop the discount lookup?", "yes"], []),
    "an alternative": (
        [*WORKER, "the worker sounds safer"],
        [
            "Chosen: use a worker (rather than: Cache them). Invoices are rendered on each request. "
            "The worker sounds safer."
        ],
    ),
    "an alternative in doubt": ([*WORKER, "a worker is too risky"], []),
    "an alternative asked about": ([*WORKER, "what does the worker cost?"], []),
    "a question of fact": ([SLOW, "Was it the invoice page or the basket view that hung?", "the basket"], []),
    "a number": ([*LIST, "2"], [POSTGRES]),
    "a condition": ([*LIST, "2. Expire carts after a week"], [f"{POSTGRES} Expire carts after a week."]),
    "a number turned down": ([*LIST, "Option 1 won't do"], ["Declined: Signed cookies."]),
    "a number asked about": ([*LIST, "option 2, how would that work?"], []),
    "a place": ([*LIST, "The second one."], [POSTGRES]),
    "a name": ([*LIST, "postgres please"], [POSTGRES]),
    "a number that is not offered": ([*LIST, "7"], []),
    "a row": ([SLOW, TABLE, "B. It is simpler"], [f"{WHERE} Chosen: Postgres: One query."]),
    "a heading": ([SLOW, HEADINGS, "Let's go with option 2"], [f"{WHERE} Chosen: Postgres. Add a `carts` table."]),
    "a wish that is done": (
        ["Let's replace the substring checks with one comparison.", EDIT, "Done."],
        ["Replace the substring checks with one comparison."],
    ),
    "a wish that is not": (["Let's replace the substring checks with one comparison.", "That breaks coupons."], []),
    "a wish that nothing explains": (["Let's make it stricter for larger amounts.", EDIT, "Done."], []),
    "a wish that leans on the talk": (
        ["can we move it there?", EDIT, "All tests pass. The tax rate now lives in `Region`."],
        ["The tax rate now lives in `Region`."],
    ),
    "a correction": (
        [SLOW, "Capped it.", "Why are totals floats?", EDIT, "Totals are now whole cents in every currency."],
        ["Totals are now whole cents in every currency."],
    ),
    "a design talk": (
        ["Plan coupons.", "Can two coupons be combined?", "only shipping ones", "Got it. Only shipping coupons stack."],
        ["Can two coupons be combined? Only shipping coupons stack."],
    ),
    "a replacement": ([*REDIS, "Use Postgres instead of Redis."], ["Use Postgres instead of Redis."]),
    "an undo": ([*REDIS, "Hmm, revert that.", EDIT, "Reverted."], []),
    "an undo by name": (
        [*REDIS, "Never log card numbers.", "Fine.", "Please undo the Redis locks.", EDIT, "Done."],
        ["Never log card numbers."],
    ),
    "a rewind": (
        [*REDIS, "Use Postgres instead of Redis.", SessionEvent("user", "rewind", back_to=4)],
        ["Use Redis for locks."],
    ),
    "a plan handed over": ([f"Implement the following plan:\n\n{PLAN}", EDIT], PLANNED),
    "a plan approved": ([SLOW, f"<proposed_plan>\n{PLAN}</proposed_plan>", "Implement the plan."], PLANNED),
    "a plan approved in a tool": ([SLOW, *tool("ExitPlanMode", {"plan": PLAN}, "Approved."), EDIT], PLANNED),
    "a plan rejected": ([SLOW, *tool("ExitPlanMode", {"plan": PLAN}, "No.", ok=False), EDIT], []),
    "a plan not answered": ([SLOW, PLAN], []),
    "the agent's list": (
        [SLOW, EDIT, "Faster.\n\n## Key decisions\n- Prices are cached for a minute."],
        ["Prices are cached for a minute."],
    ),
}


@pytest.mark.parametrize("case", DECISIONS)
def test_decisions(case):
    steps, decisions = DECISIONS[case]
    assert list(summary(*steps).decisions) == decisions


@pytest.mark.parametrize(
    "chore",
    [
        "Don't commit yet. Use grep to find it.",
        "Let's commit the refund work and push it.",
        "Let's craft an integration test that covers partial refunds.",
        "Can we debug the refund totals together?",
        "Use shop:release-notes",
        "Can you add tests for the refund limit?",
        "Please remove the lint warnings from the stock module.",
        "Let's cut a new branch for the coupon work.",
        "We should look at the slow invoice export.",
    ],
)
def test_a_chore_is_no_decision(chore):
    assert summary(SLOW, "It is.", chore, EDIT, "Done. All 12 tests now pass.").decisions == ()


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("AskUserQuestion", f'Answers: "{WHERE}"="A Postgres table (Recommended)".'),
        ("request_user_input", '{"answers": {"where": {"answers": ["A Postgres table"]}}}'),
        ("ask_user", '{"answers": {"0": "A Postgres table"}}'),
        ("ask_user", "User selected: A Postgres table"),
    ],
)
def test_an_answer_given_through_a_tool(name, result):
    found = summary(SLOW, *tool(name, ASKED, result))
    assert (found.decisions, found.open_questions) == ((POSTGRES,), ())


ZONE = "Which time zone should dates use?"
EXPORT = ["Add export.", f"Added. {ZONE}"]


@pytest.mark.parametrize(
    ("steps", "questions"),
    [
        (EXPORT, [ZONE]),
        ([*EXPORT, "UTC."], []),
        ([*EXPORT, "Rename the stock module.", EDIT, "Renamed."], []),
        ([*EXPORT, "Not sure, I need to ask finance.", "Fine.", "Commit it.", "Committed."], [ZONE]),
        ([*EXPORT, EDIT], []),
        ([*WORKER, "the worker sounds safer"], []),
        (WORKER, ["Which would you prefer? Invoices are rendered on each request. Cache them, or use a worker."]),
        (KEY, ["Each refund needs its own key. Want me to make this change?"]),
        ([SLOW, *tool("AskUserQuestion", ASKED)], [WHERE]),
        (["Add export.", "Added. Is there anything else you need?"], []),
        (["Add export.", "Added. Want me to commit the CSV export module?"], []),
        (["Why is the export slow?", "It loads every row at once."], []),
        (["Why is the export slow?", "I could not tell from the logs."], ["Why is the export slow?"]),
        (["Why is the export slow?"], ["Why is the export slow?"]),
        (["Can you add an export?"], []),
        (
            ["Add export.", "Added.\n\n## Open questions\n- Whether refunds belong in exports"],
            ["Whether refunds belong in exports"],
        ),
    ],
)
def test_open_questions(steps, questions):
    assert list(summary(*steps).open_questions) == questions


COMMIT = tool("shell", {"command": "git commit"}, "[main 3fa9c1e] Round totals to cents")


@pytest.mark.parametrize(
    ("steps", "title"),
    [
        ([f"Implement the following plan:\n\n{PLAN}"], "Send receipts from a queue"),
        (["Please execute this plan\n# Coupon limits - Implementation Plan\nOne each."], "Coupon limits"),
        (["Hi! Could you split the billing package?"], "Split the billing package"),
        (["Address the PR feedback", *COMMIT], "Round totals to cents"),
        (["Take a look at this", "At what?", "The refund limit is ignored."], "The refund limit is ignored"),
        (["Review this branch", "Looks fine."], "Review this branch (refund-limit)"),
        (["修复重复扣款"], "修复重复扣款"),
    ],
)
def test_titles(steps, title):
    assert summary(*steps, branch="refund-limit").title == title


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize(("leaf", "title"), [("ours", "Refund limits"), ("another", "")])
def test_claude_codes_summary_is_a_title_only_for_its_own_conversation(leaf, title, place, tmp_path):
    records = [{"type": "user", "uuid": "ours", "message": {"content": "Cap refunds."}}]
    records.insert(place, {"type": "summary", "summary": "Refund limits", "leafUuid": leaf})
    records.append({"type": "summary", "summary": "Stock alerts", "leafUuid": "a third"})
    path, position = tmp_path / "session.jsonl", None
    for count in (2, 3):
        path.write_text("".join(f"{json.dumps(record)}\n" for record in records[:count]))
        reader = TranscriptReader(Transcript("claude-code", "session", path), position)
        list(reader)
        position = reader.position
        assert reader.facts.title == title


def test_a_decision_that_is_too_long_is_not_cut():
    assert summary(f"Never ship {'heavy parcels and ' * 18}letters abroad.").decisions == ()


def test_a_long_session_keeps_its_start_and_its_end():
    middle = (text for number in range(1100) for text in (f"Rename module number {number}.", "Renamed the module."))
    found = summary("Please split the billing package.", "Planned the split.", *middle, "Write the changelog entry.")
    assert found.title == "Split the billing package"
    assert found.summary.startswith("User: Split the billing package.") and len(found.summary) <= 1600
    assert found.summary.endswith("User: Write the changelog entry.")
