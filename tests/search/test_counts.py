"""What counts as a match, and what is said of the records that only come near."""

import pytest

from lore_ls.render import agent_notes
from tests.search.test_query import ranked

COMMON = [f"Retry limit of Jobs.handler_{number} in src/jobs/handler_{number}.py" for number in range(320)]
OTHERS = ["Mind retry_budget_7421", "The budget is small", "Set retry_limit first"]
BUDGETED, SMALL, LIMITED = range(len(COMMON), len(COMMON) + len(OTHERS))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("retry_budget_7421", [BUDGETED, SMALL]),
        ("RetryBudget7421", [BUDGETED, SMALL]),
        ("`Jobs.handler_7()`", [7]),
        ("src/jobs/handler_7.py", [7]),
        ("retry_limit", [LIMITED]),
        ("retry_budget_742", [BUDGETED, SMALL]),
        ("retry small", [SMALL]),
        ("why is handler_77 slow?", [77]),
    ],
)
def test_a_word_that_most_records_have_finds_none_beside_a_rare_one(query, expected):
    assert ranked([*COMMON, *OTHERS], query) == expected


@pytest.mark.parametrize("query", ["retry", "retry OR budget", "retry zeppelin", "retry_zeppelin"])
def test_it_finds_them_all_by_itself_or_when_asked_to(query):
    assert len(ranked([*COMMON, *OTHERS], query)) >= len(COMMON)


def test_it_finds_them_when_the_filter_leaves_out_the_rare_one(shop):
    with shop.store.writing():
        for number in range(300):
            shop.session(f"s{number}", "Retry", tags=["ops"] if number < 2 else [])
    shop.session("rare", "Retry budget")
    assert shop.ids("retry budget") == ["rare"]
    assert sorted(shop.ids("retry budget", tags=("ops",))) == ["s0", "s1"]


def test_full_and_partial_matches_are_counted_apart(shop):
    shop.note("exact", "Slow path", "It spends retry_budget_7421 at night.")
    shop.note("titled", "Retry budget", "The retry budget of 7421 gateways.")
    shop.note("loop", "Retry loop")
    shop.session("past", "Raise the budget", started="2025-03-03T12:00")
    # The query, how many match in full and in part, and the remark.
    for query, full, partial, remark in [
        ("retry", 3, 0, ""),
        ("retry budget", 2, 2, ""),
        ("what is the retry budget at night?", 1, 3, ""),
        ("retry zeppelin", 0, 3, ""),
        ("loop OR night", 2, 0, ""),
        ('"retry loop" zeppelin', 1, 0, ""),
        ("gat*", 1, 0, ""),
        ("loop on 3 March 2025", 1, 1, ""),
        ("retry_budget_7421", 1, 3, ""),
        ("retry_budget_7421 night", 1, 3, ""),
        ("budget_7421", 1, 2, "within a longer one"),
        ("atewa", 1, 0, "within a longer one"),
        ("retry_budget_9", 0, 4, "the nearest"),
        ("gatewya", 0, 1, "the nearest"),
    ]:
        hits = shop.hits(query)
        assert (hits.total - hits.partial, hits.partial, len(hits.records)) == (full, partial, full + partial), query
        assert [remark in one for one in hits.remarks] == [True] * bool(remark), query
    assert shop.ids("RetryBudget7421")[0] == "exact"

    def reply(query):
        return agent_notes.format_hits(query, shop.hits(query))

    assert reply("retry budget").startswith('2 Lore note(s) match "retry budget":')
    assert reply("retry budget").endswith("Besides those, 2 match only in part.")
    assert reply("raise budget").startswith('0 Lore note(s) and 1 session(s) match "raise budget":')
    assert reply("retry_budget_9").startswith('3 Lore note(s) and 1 session(s) match "retry_budget_9" only in part:')
    assert shop.repo.run("search", "retry_budget_7421").stdout.endswith("1 note, and 3 more with a partial match.\n")
    assert "partial match: 1 of the 1" in shop.repo.run("session", "list", "raise", "zeppelin").stdout
