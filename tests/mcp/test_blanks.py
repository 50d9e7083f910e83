"""Arguments as models really send them: empty, in the wrong type, or only there to fill a gap."""

import json
import re
from pathlib import Path

import pytest

from tests.mcp.agent import PAY, connect, ids, note_files

EMPTY = {"title": "", "body": "", "also": [], "exclude": [], "require": [], "forbid": []}


@pytest.fixture(autouse=True)
def code(repo):
    repo.write("src/pay.py", PAY)
    repo.write("src/old.py", "def none():\n    pass\n")


def stored(repo):
    [data] = note_files(repo).values()
    return data.decode()


async def test_an_empty_value_clears_a_notes_field_only_without_a_real_change(repo):
    lists = {"also": ["src/pay.py#fee"], "exclude": ["src/old.py"], "require": ["amount"], "forbid": ["eval("]}
    async with connect(repo.root) as agent:
        id = await agent.write("src", "Rate", "Set by the bank.", **lists)
        for change in ({"type": "doc"}, {"verify": True}, {"type": "todo", "body": "null", "also": "[]"}):
            reply = await agent.call("lore_update", id=id, **EMPTY | change)
            assert "Left title, body, also, exclude, require, forbid unchanged" in reply and "kept at" not in reply
            assert all(part in stored(repo) for part in ("# Rate", "the bank", "fee", "old.py", "amount", "eval("))

        for change, gone in [
            ({"title": "Rate", "type": "todo", "path": "src", **lists, "body": ""}, "the bank"),
            ({"forbid": []}, "eval("),
            ({"require": []}, "require"),
            ({"exclude": []}, "old.py"),
            ({"also": []}, "fee"),
            ({"title": "None"}, "# Rate"),
        ]:
            before = stored(repo)
            reply = await agent.call("lore_update", id=id, **change)
            assert gone not in stored(repo)
            assert Path(re.search(r"kept at (.+\.md)\. ", reply)[1]).read_bytes().decode() == before
        assert "Forgot" in await agent.call("lore_update", id=id, forget=True, **EMPTY)


async def test_a_session_keeps_what_is_cleared_or_replaced(repo, home):
    async with connect(repo.root) as agent:
        saved = await agent.call("lore_save_session", title="Fees", summary="Raised.", decisions=["Use zloty"])
        id = saved.split()[2]
        empty = {"title": "", "summary": " ", "decisions": [], "tags": [], "continues": "none"}
        reply = await agent.call("lore_save_session", id=id, open_questions=["When?"], **empty)
        assert "Left title, summary, decisions unchanged" in reply and "earlier" not in reply
        assert "Use zloty" in await agent.call("lore_get", id=id)

        assert "earlier=1" in await agent.call("lore_save_session", id=id, title="Fees", decisions=[])
        assert "zloty" not in await agent.call("lore_get", id=id)
        await agent.call("lore_save_session", id=id, summary="Lowered.")
        assert "> Raised." in await agent.call("lore_get", id=id, earlier=1)
        assert "> - Use zloty" in await agent.call("lore_get", id=id, earlier=2)
        assert "Only 2 changes" in await agent.call("lore_get", id=id, earlier=3)
    assert "Use zloty" in repo.run("export").stdout
    assert repo.run("session", "delete", id, "--yes").returncode == 0
    assert not any(b"zloty" in file.read_bytes() for file in (home / "lore").glob("sessions.db*"))


async def test_loreconvos_tools_keep_text_too(repo):
    async with connect(repo.root, "--tools", "loreconvo") as agent:
        item = json.loads(await agent.call("save_memory_item", item_type="decision", title="T", body="Zloty"))["id"]
        session = {"session_id": "fees", "title": "Fees", "surface": "code", "summary": "Raised."}
        await agent.call("save_session", **session, decisions=["Zloty"])
        await agent.call("create_project", name="shop", instructions="Zloty")
        for tool, same, change, empty, (reader, where) in [
            ("save_session", session, {"tags": ["a"]}, {"decisions": []}, ("lore_get", {"id": "fees", "earlier": 1})),
            (
                "update_memory_item",
                {"item_id": item},
                {"title": "Two"},
                {"body": ""},
                ("lore_get", {"id": item, "earlier": 1}),
            ),
            (
                "create_project",
                {"name": "shop"},
                {"description": "D"},
                {"instructions": ""},
                ("get_project", {"project_name": "shop"}),
            ),
        ]:
            [name] = empty
            assert f"Left {name} unchanged" in await agent.call(tool, **same, **change, **empty)
            assert "Kept the earlier" in await agent.call(tool, **same, **change, **empty)
            assert "Zloty" in await agent.call(reader, **where)

        async def configure(**more):
            return json.loads(await agent.call("configure_agent_context", agent_name="ops", project="shop", **more))

        await configure(topics=["fees"])
        assert (await configure(topics=[], enabled=False))["topics"] == ["fees"]
        assert (await configure(topics=[], enabled=False))["removed_topics"] == ["fees"]


async def test_json_in_a_string_is_read_as_meant_and_text_stays_text(repo):
    async with connect(repo.root) as agent:
        typed = {"line": "6", "end_line": " 8 ", "also": '["src/old.py"]', "forbid": '["rows[0]"]'}
        id = await agent.write("src/pay.py", "12", '["a"]', **typed)
        whole = await agent.call("lore_get", id=id)
        assert all(part in whole for part in ("6-8", "src/old.py", "forbid: rows[0]", '> # 12\n> ["a"]'))
        assert "verified" in await agent.call("lore_update", id=id, verify="True", forget="false")
        assert 'not "[0]"' in await agent.refused("lore_update", id=id, forbid="[0]")


async def test_every_way_to_leave_an_argument_out(repo):
    async with connect(repo.root) as agent:
        id = await agent.write("src/pay.py", "Null", "none", symbol="fee")
        schemas = {tool.name: tool.input_schema for tool in (await agent.client.list_tools()).tools}
        for tool, given in [
            ("lore_read", {"path": "src/pay.py"}),
            ("lore_search", {"query": "null"}),
            ("lore_get", {"id": id}),
            ("lore_check", {}),
            ("lore_update", {"id": id, "verify": True}),
        ]:
            expected = await agent.call(tool, **given)
            for filler in (None, "", 0, "null", "None", "undefined", [], {}):
                reply = await agent.call(tool, **dict.fromkeys(schemas[tool]["properties"], filler) | given)
                assert reply.partition("\nLeft ")[0] == expected, (tool, filler)
        assert "# Null\n\nnone" in stored(repo)

        for symbol, place in [("none", "src/old.py (none, line 1)"), ("null", "src/old.py\n")]:
            written = await agent.write("src/old.py", symbol, symbol=symbol, snippet="undefined", line=0, scope="")
            assert f"--- {place}" in await agent.call("lore_get", id=written)
        repo.write("none/a.py", "")
        assert ids(await agent.call("lore_search", query="null", path="none")) == []
