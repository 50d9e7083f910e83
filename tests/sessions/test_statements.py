"""What a briefing tells of captured sessions, and what it leaves out."""

import pytest

from lore_ls.render.agent_sessions import format_recall
from lore_ls.sessions import links, writes
from lore_ls.sessions.briefing import build_briefing
from lore_ls.sessions.records import EditedCode, Session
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
        ("Totals are now whole cents.", ...),
        ("The release script now signs each archive.", ...),
        ("The script now signs each archive.", None),
        ("Every refund must carry a key.", ...),
        ("The receipt footer should look friendlier.", None),
        ("We chose Postgres over Redis.", ...),
        ("Decision: coupons expire after a month.", ...),
        ("Delete duplicated ledger branches.", None),
        ("Move the handler to the module.", None),
        ("Receipts arrive late. Goal: send receipts from a queue.", "Goal: send receipts from a queue."),
        ("Receipts arrive late. Pass the timeout to `poll`.", None),
        ("Would you like a receipt mockup? Chosen: Draw one.", None),
    ],
)
def test_a_captured_decision_must_stand_alone(decision, line, store):
    add(store, "one", 1, decision, summary="User: fix tests")
    assert told(store) == ([decision] if line is ... else [line] if line else [])


@pytest.mark.parametrize(
    ("title", "edit", "is_told"),
    [
        ("Fix rounding of partial refunds", EditedCode("pay/refunds.py"), True),
        ("Nightly Refund Transfer", EditedCode("pay/jobs.py", "startTransfer"), True),
        ("Fix rounding of partial refunds", EditedCode("stock/levels.py"), False),
        ("Some odd numbers in partial refunds", EditedCode("pay/refunds.py"), False),
        ("Fix rounding of partial refunds when the…", EditedCode("pay/refunds.py"), False),
    ],
)
def test_a_captured_title_must_be_a_headline_of_the_work(title, edit, is_told, store):
    add(store, "one", 1, "Never log card numbers.", title=title, edits=(edit,))
    assert told(store) == [f"# {title}"] * is_told + ["Never log card numbers."]


def test_after_the_first_decision_steps_and_small_corrections_are_left_out(store):
    steps = ("Print the elapsed time in seconds.", "Use `ljust` for column padding.")
    rules = ("Never log card numbers.", "Use Postgres for the job queue.")
    add(store, "one", 1, "Store amounts in cents.", *steps, *rules)
    assert told(store) == ["Store amounts in cents.", *rules]


@pytest.mark.parametrize(
    ("question", "is_told"),
    [
        ("Which time zone should invoices use?", True),
        ("Whether refunds belong in exports", True),
        ("Which invoice layout do you prefer?", False),
        ("Want me to rerun the invoice export?", False),
    ],
)
def test_a_captured_question_must_be_about_the_product(question, is_told, store):
    add(store, "one", 1, open_questions=(question,))
    assert told(store) == [f"Open: {question}"] * is_told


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
    add(store, "plan", 2, "Never log card numbers.", title="Fix card logging in the gateway", open_questions=asked)
    add(store, "work", 1, "Never log card numbers.", "Always sign outgoing webhooks.")
    links.link(store, "work", "plan")
    found = build_briefing(store)
    assert (found.total, [one.session.id for one in found.sessions]) == (1, ["work"])
    assert told(store) == [
        "# Fix card logging in the gateway",
        "Never log card numbers.",
        "Always sign outgoing webhooks.",
    ]
