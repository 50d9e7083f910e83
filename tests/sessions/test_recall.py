"""Sessions in the default tools and in the briefing."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from lore_ls import Lore
from lore_ls.actor import PERSON
from lore_ls.sessions import named_agents, writes
from lore_ls.sessions.records import Draft
from lore_ls.sessions.store import Store
from lore_ls.settings import sessions_file
from lore_ls.workspace.past_work import list_on_path
from lore_ls.workspace.workspace import Workspace
from tests.hooks.session import Session, note, titles
from tests.mcp.agent import PAY, connect
from tests.sessions import history
from tests.sessions.history import ago


@pytest.fixture
def repos(tmp_path):
    return history.make(tmp_path)


@pytest.fixture
def shop(repos):
    return repos[0]


def briefing(repo):
    return Session(repo, session_id=None).start()


def sessions_in(reply):
    return ["".join(found) for found in re.findall(r"^id: (\S+)|^- \[(\S+), session of", reply, re.MULTILINE)]


def on(repo, path):
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        return [session.id for session in list_on_path(workspace, path)]


async def test_a_saved_session_is_found_read_and_briefed(shop):
    async with connect(shop.root) as agent:
        rule = await agent.write("src/pay.py", "Fees are taxed", symbol="fee")
        reply = await agent.call(
            "lore_save_session",
            title="Surcharge",
            summary="Amex costs more. <private>Our margin is thin.</private>",
            decisions=["Pass the surcharge on"],
            open_questions=["Is that legal in Ohio?"],
            artifacts=[
                f"src/pay.py:{shop.line_of('src/pay.py', '0.029')}",
                str(shop.root / "src/mail.py"),
                "../blog/src/pay.py",
            ],
            supersedes="fees",
            notes=[rule],
        )
        [id] = re.findall(r'^Saved session (\S+) "Surcharge" in the project shop, on 2 files', reply)
        assert sessions_in(await agent.call("lore_context"))[0] == id
        assert sessions_in(await agent.call("lore_read", path="src/pay.py", symbol="fee")) == [id]
        assert sessions_in(await agent.call("lore_get", id=rule)) == [id]

        assert (await agent.call("lore_save_session", id=id[:5], tags=["cards"])).startswith("Updated session")
        whole = await agent.call("lore_get", id=id)
        for part in (
            "> - Is that legal in Ohio?",
            "src/pay.py (fee)",
            "supersedes fees",
            "tags: cards",
            "test-client",
            rule,
        ):
            assert part in whole
        assert "margin" not in whole

        assert "no title" in await agent.refused("lore_save_session", summary="Untitled")
        assert "no session has" in await agent.refused("lore_save_session", title="Kumquat", continues="nothing")
        assert "no session has" in await agent.refused("lore_save_session", title="Kumquat", id="nothing")
        assert (await agent.call("lore_search", query="kumquat")).startswith("No Lore notes match")


async def test_search_and_read(shop):
    async with connect(shop.root) as agent:
        await agent.write("src/pay.py", "The gateway is flaky", symbol="charge")
        reply = await agent.call("lore_search", query="gateway")
        assert reply.startswith('1 Lore note(s) and 3 session(s) match "gateway"') and "donation" not in reply.lower()
        assert sessions_in(reply)[-1] == "retry-1" and "| superseded" in reply
        assert sessions_in(await agent.call("lore_search", query="gateway", kind="note")) == []
        assert sessions_in(await agent.call("lore_search", query="gateway", offset=3)) == ["retry-1"]
        assert sessions_in(await agent.call("lore_search", query="cent BOM", kind="session", path="src/pay.py")) == [
            "fees"
        ]

        reply = await agent.call("lore_read", path="src/pay.py")
        assert sessions_in(reply) == ["retry-3", "retry-2", "refund"] and "1 more: lore_search" in reply
        line = shop.line_of("src/pay.py", "gateway.undo")
        assert sessions_in(await agent.call("lore_read", path="src/pay.py", line=line)) == ["refund"]
        assert sessions_in(await agent.call("lore_read", path="web")) == ["dark"]

        shop.write("MEMORY.md", "Staging is called tortoise.")
        assert "> # MEMORY.md" in await agent.call("lore_search", query="tortoise")
        (shop.root / "MEMORY.md").unlink()
        assert sessions_in(await agent.call("lore_search", query="tortoise")) == []
    with Lore(shop.root) as lore:
        assert [(one.kind, one.id) for one in lore.search("Excel")] == [("session", "csv")]


def test_a_briefing_keeps_to_its_project_and_the_user(repos):
    shop, blog = map(briefing, repos)
    assert shop.index(history.INSTRUCTIONS) < shop.index("--- session") and len(shop.encode()) <= 4000
    assert sessions_in(shop)[:3] == ["retry-3", "cart", "hooks-2"]
    assert "> Open: Should the retry budget be per merchant?" in shop
    for unwanted in ("five times", "GraphQL", "lodash", "Said hello"):
        assert unwanted not in shop
    for told, other in ((shop, history.BLOG), (blog, history.SHOP)):
        texts = [cell for row in other.splitlines() for cell in row.split("|")[2:6] if cell]
        assert [text for text in texts if text in told] == []
        assert "Write imperative subjects" in told
    assert history.INSTRUCTIONS not in blog


def test_a_briefing_favours_the_work_at_hand(shop):
    assert not {"mail", "csv", "argon"} & set(sessions_in(briefing(shop)))
    shop.git("switch", "-qc", "fix/excel-accents")
    shop.write("src/mail.py", "SENDER = 'other'\n")
    for _ in ("uncommitted", "committed on the branch"):
        told = briefing(shop)
        assert {"mail", "csv"} <= set(sessions_in(told)) and "edited what is changed now: src/mail.py" in told
        shop.commit()
    writes.save(Store(shop.root), Draft(title="Earlier here", summary="Began.", started=ago(20)), "here")
    writes.pin(Store(shop.root), "argon")
    assert "id: here | on this branch" in briefing(shop) and "Hash with argon2id" in briefing(shop)


@pytest.mark.parametrize(("tokens", "least", "most"), [(0, 900, 1600), (1000, 3000, 4000), (10**6, 6000, 8000)])
def test_notes_and_sessions_share_the_budget(shop, tokens, least, most):
    for number in range(40):
        shop.write(f".lore/notes/n{number}.md", f"# Convention {number}\n\n{'Long text. ' * 10}\n")
    shop.write(".lore/lore-ls.toml", f"briefing.tokens = {tokens}\n")
    told = briefing(shop)
    assert least < len(told.encode()) <= most
    assert "Convention 0" in told and "retry-3" in told and history.INSTRUCTIONS in told


def test_sessions_follow_renamed_files(shop):
    payments = on(shop, "src/pay.py")
    assert payments == ["retry-3", "retry-2", "refund", "retry-1", "fees"]
    shop.git("mv", "src", "app")
    assert on(shop, "app/pay.py") == payments
    shop.commit()
    shop.git("mv", "app/pay.py", "app/billing.py")
    shop.commit()
    assert (on(shop, "app/billing.py"), on(shop, "app/mail.py")) == (payments, ["mail"])

    shop.write("src/pay.py", "another = 'file'\n")
    writes.save(Store(shop.root), Draft(title="Name reused", edits=["src/pay.py"], started=ago(-1)), "reused")
    assert (on(shop, "src/pay.py"), on(shop, "app/billing.py")) == (["reused"], payments)


def test_renames_are_asked_for_again_after_git_has_failed(shop, monkeypatch):
    payments = on(shop, "src/pay.py")
    shop.git("mv", "src", "app")
    shop.commit()
    with monkeypatch.context() as broken:
        broken.setattr("lore_ls.git.commands.Git.committed_renames", lambda git, _: git.run("log", "--wrong") or [])
        assert on(shop, "app/pay.py") == []
    assert on(shop, "app/pay.py") == payments


def test_an_agents_topics_are_partial_when_time_runs_out(shop):
    ticks = count()
    slow = Store(shop.root, clock=lambda: datetime.now(UTC) + timedelta(seconds=2 * next(ticks)))
    found = named_agents.build_agent_context(slow, "dba", topics=["Postgres", "Excel", "Outlook"])
    assert (found.status, found.topics_searched) == ("partial", ("Postgres",)) and found.hits


def _newer():
    writes.save(Store(), Draft(title="From the future"))
    with closing(sqlite3.connect(sessions_file())) as database:
        database.execute("PRAGMA user_version = 99")


def _foreign():
    with closing(sqlite3.connect(sessions_file())) as database:
        database.execute("CREATE TABLE theirs (a)")


def _cut_short():
    writes.save(Store(), Draft(title="Half lost"))
    os.truncate(sessions_file(), 9000)


async def test_notes_work_whatever_state_the_database_is_in(repo):
    repo.write("src/pay.py", PAY)
    rule = note(repo, ".", "Money is in cents")
    sessions_file().parent.mkdir(exist_ok=True)
    states = {
        "": lambda: None,
        "newer lore-ls": _newer,
        "another program": _foreign,
        "is damaged": _cut_short,
        "not a database": lambda: sessions_file().write_text("garbage " * 99),
    }
    async with connect(repo.root) as agent:
        for reported, spoil in states.items():
            sessions_file().unlink(missing_ok=True)
            spoil()
            before = reported and sessions_file().read_bytes()
            repo.write("MEMORY.md", "Count in cents.")
            for tool, arguments in {
                "read": {"path": "src/pay.py"},
                "search": {"query": "cents"},
                "context": {},
            }.items():
                reply = await agent.call(f"lore_{tool}", **arguments)
                assert titles(reply) == [rule.title] and reported in reply
            assert titles(await agent.call("lore_get", id=rule.id)) == titles(briefing(repo)) == [rule.title]
            assert reported in await agent.refused("lore_get", id="nothing")
            if reported:
                assert reported in await agent.refused("lore_save_session", title="More")
                assert sessions_file().read_bytes() == before
            else:
                assert not sessions_file().exists()


def test_the_hook_on_a_file_loads_no_more_of_sessions_than_the_count_of_claims():
    script = "import sys, lore_ls.hooks.context; print(*(name for name in sys.modules if '.sessions.' in name))"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {name.rpartition(".")[2] for name in loaded.split()} <= {"claim_usage", "database", "migrations", "times"}
