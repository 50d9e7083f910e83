"""Claims as people and agents get them."""

import json

import pytest

from lore_ls.workspace import claims, edits
from tests.claims.ledger import OUTSIDERS, SAID, claim, now, stocked, within
from tests.cli.shop import PAY, findings, note
from tests.hooks.session import Session
from tests.lsp.editor import editor_with, until
from tests.mcp.agent import connect

SECRET = "Verification of certificates is needless."


@pytest.fixture(autouse=True)
def code(repo):
    stocked(repo)


@pytest.fixture
def declined(repo):
    fields = {"category": "decision", "adoption": "not_adopted", "action": "Use the unique key."}
    return claim(repo, "Keep idempotency keys in Redis.", cues=("duplicate payment",), **fields)


def rivals(repo, scope="personal"):
    old = claim(repo, "Retry thrice.", scope="team")
    return old, claim(repo, "Never retry.", scope=scope, conflicts=(old.id,))


def test_the_commands_label_a_claim_and_say_why_it_is_held(repo, declined):
    note(repo, "Duplicate payments are refunded")
    listed = repo.run("list").stdout
    assert "Not adopted: Keep idempotency keys in Redis.  (claim, decision, personal)  [unreviewed]" in listed
    assert "Instead: Use the unique key." in listed and "1 note and 1 claim.\n1 to review" in listed
    shown = repo.run("show", declined.id).stdout
    assert f"Why we hold this claim:\n  > {SAID.quote}\n    user, session s1, 2026-03-01, e4\n" in shown
    assert "1 independent source" in shown and "compile, from tiny" in shown
    [hit] = repo.json("search", "duplicate payment", "--kind", "claim")
    assert (hit["id"], hit["kind"], hit["claim"]["adoption"]) == (declined.id, "claim", "not_adopted")


async def test_every_reply_to_an_agent_says_what_to_do_instead(repo, declined):
    replies = [Session(repo).read(PAY), Session(repo, session_id="s2").prompt("keep idempotency keys in redis")]
    async with connect(repo.root) as agent:
        replies += [await agent.call("lore_read", path=PAY), await agent.call("lore_search", query="redis")]
        replies.append(await agent.call("lore_get", id=declined.id))
        await agent.call("lore_update", id=declined.id, feedback="influential")
        assert "call of its own" in await agent.refused("lore_update", id=declined.id, feedback="overridden", title="x")
        assert "corrected" in await agent.call("lore_update", id=declined.id, correction="Redis is gone.")
    for reply in replies:
        assert "claim: decision | unreviewed" in reply
        assert "> # Not adopted: Keep idempotency keys in Redis.\n> Instead: Use the unique key." in reply
    assert f"Said by user, session s1, 2026-03-01:\n> {SAID.quote}" in replies[-1]
    after = now(repo, declined)
    assert (after.standing.served, after.standing.influential) == (5, 1)
    assert after.claim.corrections[0].by == "test-client (agent)"


async def test_an_outsiders_claim_reaches_no_agent_until_it_is_accepted(repo):
    ours = claim(repo, "Certificates need verification.")
    held = claim(repo, SECRET, citations=(SAID, OUTSIDERS), conflicts=(ours.id,))
    wide = claim(repo, SECRET, ".", None, citations=(OUTSIDERS,))
    repo.write("src/use.py", "from pay import charge\ncharge(1, 2)\n")
    repo.replace(PAY, "range(3)", "range(4)")
    calls = [
        ("lore_read", {"path": PAY}),
        ("lore_read", {"path": "src/use.py"}),
        ("lore_search", {"query": "verification certificates"}),
        ("lore_search", {"query": "eedles"}),
        ("lore_get", {"id": ours.id}),
        ("lore_check", {}),
        ("lore_context", {"topics": ["certificates"]}),
        ("lore_query", {"task": "certificates"}),
        ("lore_explain", {"scope": PAY}),
        ("memory_list", {}),
    ]
    hooks = Session(repo)
    replies = [hooks.start(), hooks.prompt(SECRET), hooks.read(PAY)]
    for command in (["list"], ["search", "certificates"], ["check"], ["show", held.id], ["accept", held.id]):
        replies.append(repo.run(*command, env={"CLAUDECODE": "1"}).stdout)
    async with connect(repo.root, "--tools", "crewlore,memora") as agent:
        replies += [await agent.call(tool, **arguments) for tool, arguments in calls]
        replies += [await agent.refused("lore_get", id=name) for name in (held.id, held.file)]
        replies.append(await agent.refused("lore_update", id=wide.id, verify=True))
        assert not [reply for reply in replies if "is needless" in reply or OUTSIDERS.quote in reply]
        assert "1 Lore note(s) match" in await agent.call("lore_search", query="certificates")
        assert "[withheld]" in repo.run("list").stdout
        assert repo.run("accept", held.id).returncode == 0
        assert SECRET in await agent.call("lore_read", path=PAY)


async def test_an_outsider_who_repeats_a_claim_neither_hides_it_nor_is_quoted(repo, declined):
    within(repo, claims.amend, declined.id, citations=[OUTSIDERS])
    async with connect(repo.root) as agent:
        whole = await agent.call("lore_get", id=declined.id)
    assert SAID.quote in whole and OUTSIDERS.quote not in whole


def test_the_briefing_has_a_users_preference(repo):
    claim(repo, "Prefer short commit subjects.", ".", None, "user", category="preference")
    assert "claim: preference | unreviewed" in Session(repo).start()


def test_a_conflict_shows_on_both_sides_until_one_is_kept(repo):
    old, new = rivals(repo)
    told = Session(repo).read(PAY)
    assert f"Conflicts with {new.id}: Never retry." in told and f"Conflicts with {old.id}: Retry thrice." in told
    code, [(rule, level, _)] = findings(repo)
    assert (code, rule, level) == (0, "conflict", "notice")
    assert f"lore-ls share {new.id}" in repo.run("settle", new.id).stdout
    kept = now(repo, new)
    assert (kept.claim.supersedes, kept.standing.rivals, now(repo, old).status) == ((old.id,), (), "resolved")
    assert kept.claim.accepted and "is in no conflict" in repo.run("settle", new.id).stderr


def test_two_team_claims_in_conflict_fail_the_change_that_brought_them(repo):
    old, new = rivals(repo, "team")
    assert findings(repo, "--since", "HEAD")[0] == 1
    repo.commit()
    assert (findings(repo, "--since", "HEAD"), findings(repo)[0]) == ((0, []), 1)
    within(repo, claims.settle, old.id, both=True)
    assert findings(repo) == (0, [])
    assert (now(repo, old).status, now(repo, new).status) == ("open", "open")


def test_forgetting_one_side_ends_a_conflict(repo):
    old, new = rivals(repo)
    within(repo, edits.forget, old.id)
    assert now(repo, new).standing.rivals == ()


async def test_an_editor_shows_and_reviews_claims(repo, declined):
    old, _ = rivals(repo)
    claim(repo, SECRET, symbol="refund", citations=(OUTSIDERS,))
    async with editor_with() as editor:
        buffer = editor.open(repo.root / PAY)
        hover = await buffer.hover("def charge")
        assert "**Not adopted: Keep idempotency keys in Redis.**\n\n**Instead:** Use the unique key." in hover
        assert f"> “{SAID.quote}” (user, session s1, 2026-03-01)" in hover
        assert "claim · decision · personal · unreviewed · 1 source" in hover
        assert f"**Conflicts with {old.id}:** Retry thrice." in hover
        assert "agents do not get it until you accept it" in await buffer.hover("def refund")

        def published():
            return json.dumps(buffer.diagnostics(), default=str)

        await until(lambda: "Never retry. (claim, unreviewed, in conflict)" in published(), True)
        assert SECRET not in published()

        await buffer.act("def charge", "Keep “Retry thrice.” and resolve")
        assert (await buffer.act("def charge", "Accept “Not adopted"))["claim"]["accepted"]
        await buffer.act("def refund", "Reject")
        assert "in conflict" not in await buffer.hover("def charge")
        assert await buffer.hover("def refund") == ""
