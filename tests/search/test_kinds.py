"""Notes and sessions in one ranking."""

import shutil

import pytest

from lore_ls.errors import LoreError
from lore_ls.sessions import links
from lore_ls.settings import cache_folder
from tests.mcp.agent import connect

FILLER = "We talked about the office and the weather. " * 8


def test_the_better_match_wins_whatever_its_kind(shop):
    shop.note("n-best", "Webhook signatures", "Verify them on the raw body.")
    shop.note("n-weak", "Deploys", f"{FILLER} A webhook starts them, and the pool is drained.")
    shop.session("s-best", "Connection pool size", "Eight for each pod.")
    shop.session("s-next", "Webhook work", "The signature header changed.")
    shop.session("s-weak", "Stand-up", f"{FILLER} The pool was fine.")
    assert shop.ids("webhook signatures") == ["n-best", "s-next", "n-weak"]
    assert shop.ids("connection pool size") == ["s-best", "s-weak", "n-weak"]


def test_a_word_that_is_rare_only_among_notes_is_not_rare(shop):
    shop.note("billing", "Billing")
    shop.session("ledger", "Ledger")
    for number in range(6):
        shop.note(f"other{number}", "Other")
        shop.session(f"billing{number}", "Billing")
    assert shop.ids("billing ledger")[0] == "ledger"


def test_words_that_stand_together_win(shop):
    shop.note("apart", "One", f"The cache is big. {FILLER} Stampede.")
    shop.note("close", "Two", f"The cache is big. Stampede. {FILLER}")
    assert shop.ids("stampede in the cache") == ["close", "apart"]


def test_among_equals_the_newer_wins_also_beyond_the_shortlist(shop):
    with shop.store.writing():
        for day in (*range(30, 60), *range(30)):
            shop.session(f"day{day}", "Rotate keys", started=f"2020-{day // 28 + 1:02}-{day % 28 + 1:02}")
    hits = shop.hits("rotate", limit=3)
    assert ([one.id for one in hits.records], hits.total) == (["day59", "day58", "day57"], 60)
    assert shop.ids("rotate on 5 January 2020")[0] == "day4"


def test_common_words_still_rank_and_count_in_a_large_store(shop):
    with shop.store.writing():
        for number in range(1100):
            shop.session(f"s{number}", "Alpha" if number < 520 else "Beta")
    shop.session("both", "Beta", "And alpha.", started="2020-01-01")
    shop.note("note", "Beta")
    hits = shop.hits("alpha beta")
    assert (hits.records[0].id, hits.total) == ("both", 1102)
    assert shop.ids("alpha beta", kind="note") == ["note"]


def test_rare_longer_words_do_not_crowd_out_the_word_itself(shop):
    for number in range(60):
        shop.note(f"exact{number}", f"Flow {number}")
    for number in range(48):
        shop.note(f"longer{number}", f"Flow{'bcdfghjk'[number % 8] * 3} {number}")
    hits = shop.hits("flow")
    assert ({record.id[:5] for record in hits.records}, hits.total) == ({"exact"}, 108)


def test_what_no_longer_holds_comes_last(shop):
    shop.note("a-resolved", "Use Redis", status="resolved")
    shop.note("b-open", "Use Redis")
    shop.session("old", "Use Redis")
    shop.session("new", "Drop it", "Redis is gone.")
    links.link(shop.store, "new", "old", "supersedes")
    assert shop.ids("redis", kind="note") == ["b-open", "a-resolved"]
    assert shop.ids("redis", kind="session") == ["new", "old"]


def test_a_date_alone_finds_the_sessions_of_that_day(shop):
    shop.session("then", "Tidy the imports", started="2025-03-03T12:00")
    shop.session("later", "Rename a module", started="2025-06-01")
    assert shop.ids("what happened on 3 March 2025?") == ["then"]


def test_a_pasted_message_with_quotes_still_finds_something(shop):
    shop.note("key", "KeyError in the importer")
    hits = shop.hits('KeyError: "order_total"')
    assert [one.id for one in hits.records] == ["key"] and "taken as plain words" in hits.remarks[0]


@pytest.fixture
def queues(shop):
    shop.note("old-note", "Queue", created="2024-01-05")
    shop.note("new-note", "Queue", created="2025-06-01")
    shop.note("undated", "Queue")
    shop.session("tagged", "Queue", tags=["ops"], started="2024-02-01")
    shop.session("skilled", "Queue", skills=["sql"], personas=["ops:database"], started="2025-07-01")
    shop.session("foreign", "Queue", project="blog", started="2025-07-01")
    return shop


def test_filters(queues):
    notes = {"old-note", "new-note", "undated"}
    for only, expected in [
        ({}, {*notes, "tagged", "skilled"}),
        ({"kind": "note"}, notes),
        ({"kind": "claim"}, set()),
        ({"tags": ["ops", "other"]}, {"tagged"}),
        ({"skills": ["sql"]}, {"skilled"}),
        ({"persona": "ops"}, {"skilled"}),
        ({"project": "blog"}, {"foreign"}),
        ({"project": "repo"}, {*notes, "tagged", "skilled"}),
        ({"project": None}, {*notes, "tagged", "skilled", "foreign"}),
        ({"since": "2025-06-01"}, {"new-note", "skilled"}),
        ({"before": "2025-06-01"}, {"old-note", "tagged"}),
    ]:
        assert set(queues.ids("queue", **only)) == expected, only
    with pytest.raises(LoreError, match="no project 'blgo'"):
        queues.ids("queue", project="blgo")
    with pytest.raises(LoreError, match="since is 'soon', which is no date"):
        queues.ids("queue", kind="note", since="soon")


async def test_the_command_and_the_tool_take_the_same_filters(queues):
    listed = queues.repo.json("search", "queue", "--all-projects", "--since", "2025-06-15")
    assert {one["id"] for one in listed} == {"skilled", "foreign"}
    async with connect(queues.repo.root) as agent:
        reply = await agent.call("lore_search", query="queue", project="*", since="2025-06-15")
        assert reply.startswith("0 Lore note(s) and 2 session(s)") and "foreign" in reply
        reply = await agent.call("lore_search", query="queue", tags=["ops"])
        assert reply.startswith("0 Lore note(s) and 1 session(s)") and "tagged" in reply


def test_an_edit_shows_at_once_and_the_cache_may_go(shop):
    shop.note("note", "Walrus")
    shop.session("session", "Walrus")
    assert len(shop.ids("walrus")) == 2
    shop.note("note", "Narwhal")
    shop.session("session", "Narwhal")
    assert shop.ids("walrus") == []
    shutil.rmtree(cache_folder())
    assert len(shop.repo.json("search", "narwhal")) == 2


async def test_related_records_cross_kinds(shop):
    shop.note("jitter", "Add jitter to the cache expiry", "Product keys expired together and caused a stampede.")
    shop.note("fonts", "Fonts", "They are in the cache too.")
    shop.session("outage", "Cache stampede", "Product keys had one expiry. Added jitter.")
    shop.session("foreign", "Cache stampede", "Product keys had one expiry. Added jitter.", project="blog")
    assert [one["id"] for one in shop.repo.json("show", "jitter")["related"]] == ["outage"]
    assert "On the same subject:\n  jitter" in shop.repo.run("show", "outage").stdout
    async with connect(shop.repo.root) as agent:
        assert "On the same subject:\n- [outage" in await agent.call("lore_get", id="jitter")
        assert "On the same subject:\n- [jitter" in await agent.call("lore_get", id="outage")
