"""The language server, two MCP servers, hooks and the command line, all writing at once."""

import asyncio
import json
import time

from lore_ls import Lore, settings
from lore_ls.hooks import jobs
from lore_ls.hooks.failures import recent_failures
from lore_ls.sessions import reads
from lore_ls.sessions.store import Store
from lore_ls.setup import files
from tests.lsp.editor import editor_with
from tests.mcp.agent import connect, ids
from tests.sessions import samples

ROUNDS = 3


async def test_nothing_that_was_acknowledged_is_lost(shop, home):
    files.store_setting(settings.AUTO_CAPTURE, True)
    file, line = shop.root / "shop/pay.py", shop.team.line
    bodies, sessions = {}, {shop.session}

    async def by_editor(editor, body):
        made = await editor.command("add", uri=file.as_uri(), line=line, title="Same", body=body)
        bodies[made["id"]] = body

    async def by_agent(agent, body):
        bodies[await agent.write(file, "Same", body, line=line)] = body
        await agent.call("lore_save_session", title=body, summary="Why.")
        sessions.add(body)

    def by_command(body):
        bodies[shop.lore(f"add shop/pay.py:{line} --title Same --json --body", body).json()["id"]] = body
        sessions.add(shop.lore("session save --json --title", body).json()["id"])

    def by_hook(id):
        transcript = samples.write("claude-code", home, shop.root, samples.WEBHOOKS, session=id)
        stop = {"hook_event_name": "Stop", "session_id": id, "cwd": str(shop.root), "transcript_path": str(transcript)}
        shop.lore("hook", stdin=json.dumps(stop)).ok()
        sessions.add(id)
        assert "Keep the key" in shop.hook()

    async with editor_with() as editor, connect(shop.root) as one, connect(shop.root) as other:
        editor.open(file)
        rounds = [
            (
                by_editor(editor, f"editor-{number}"),
                by_agent(one, f"one-{number}"),
                by_agent(other, f"other-{number}"),
                asyncio.to_thread(by_command, f"command-{number}"),
                asyncio.to_thread(by_hook, f"hook-{number}"),
            )
            for number in range(ROUNDS)
        ]
        await asyncio.gather(*(write for writes in rounds for write in writes))
        assert len(bodies) == 4 * ROUNDS
        assert set(ids(await one.call("lore_read", path="shop/pay.py"))) == {*bodies, shop.team.id}
        assert {record["id"] for record in (await editor.command("list"))["records"]} >= set(bodies)

    deadline = time.monotonic() + 60
    while jobs.list_waiting() and time.monotonic() < deadline:
        await asyncio.sleep(0.05)
    with Lore(shop.root) as lore:
        assert {record.id: record.body for record in lore.records() if record.title == "Same"} == bodies
    stored = reads.list_recent(Store(), limit=None).sessions
    assert len(stored) == len(sessions) and all({one.id, one.title} & sessions for one in stored)
    assert not recent_failures() and not list(shop.root.glob(".lore/*/.*.tmp"))


async def test_of_changes_to_one_note_at_once_each_lands_or_is_refused(shop):
    changes = {
        "resolve {team}": lambda note: note["status"] == "resolved",
        "verify {team}": lambda note: note["verified"],
        "unshare {team}": lambda note: note["scope"] == "personal",
    }
    said = await asyncio.gather(*(asyncio.to_thread(shop.lore, command) for command in changes))
    note = shop.lore("show {team} --json").json()
    assert any(done.code == 0 for done in said)
    for done, has_landed in zip(said, changes.values(), strict=True):
        if done.code:
            done.refused()
        else:
            assert has_landed(note)
