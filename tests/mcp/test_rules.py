"""Rules over MCP, and the notes of a repository that holds the agent's as a submodule."""

from tests.extras import require_rules
from tests.hooks.session import add_submodule, note, ruled, titles
from tests.mcp.agent import PAY, connect, ids, note_files

FILE = "src/pay.py"


async def test_an_agent_writes_rules_and_checks_its_work(repo):
    require_rules()
    repo.write(FILE, PAY)
    note(repo, FILE, "Fees are the bank's", symbol="fee")
    repo.commit()
    async with connect(repo.root) as agent:
        rules = {"require": ["notify=True"], "forbid": ["/range\\(/", {"pattern": "eval($X)"}]}
        reply = await agent.call("lore_write", path=FILE, title="Careful", body="Why.", scope="team", **rules)
        [id] = ids(reply)
        assert "> require: notify=True" in reply and f"{FILE}:6" in reply
        assert "absent()" in await agent.refused("lore_update", id=id, require=["absent()"])
        assert "strings or objects" in await agent.refused("lore_update", id=id, forbid=[3])
        assert "set forbid" in await agent.call("lore_update", id=id, forbid=[{"pattern": "eval($X)"}])
        for tool, arguments in (("read", {"path": FILE}), ("get", {"id": id}), ("search", {"query": "careful"})):
            assert '> forbid: {"pattern": "eval($X)"}' in await agent.call(f"lore_{tool}", **arguments)

        base = repo.commit()
        repo.replace(FILE, "notify=True", "eval(how)")
        reply = await agent.call("lore_check")
        assert titles(reply) == ["Careful"] and f"{FILE}:12:" in reply and "notify=True` " in reply
        assert "A broken rule" in reply

        repo.replace(FILE, "+ 30", "+ 30  # in cents")
        repo.commit()
        assert "No Lore notes are disturbed" in await agent.call("lore_check")
        reply = await agent.call("lore_check", since=base)
        assert titles(reply) == ["Careful", "Fees are the bank's"] and "# in cents" in reply
        assert "nowhere" in await agent.refused("lore_check", since="nowhere")


async def test_no_tool_weakens_a_rule_of_a_team_instruction(repo):
    repo.write(FILE, PAY)
    repo.write("docs/a.md", "text\n")
    ruled(repo, "guarded", "src", "Careful", "require: [notify=True]\nforbid: [eval(, exec(]")
    repo.commit()
    before = note_files(repo)
    attempts = [
        {"forbid": []},
        {"forbid": ["eval("]},
        {"forbid": ["eval(", "exec(never"]},
        {"require": []},
        {"exclude": [FILE]},
        {"path": "docs"},
        {"type": "note"},
        {"status": "resolved"},
        {"forget": True},
        {"forbid": ["eval(", "exec(", "open("], "exclude": [FILE]},
    ]
    async with connect(repo.root, "--tools", "memora,crewlore") as agent:
        for attempt in attempts:
            assert "user" in await agent.refused("lore_update", id="guarded", **attempt)
        assert "user" in await agent.refused("memory_forget", key="guarded")
        await agent.refused("lore_feedback", claim_ids=["guarded"], verdict="overridden")
        await agent.refused("lore_update", id="guarded", feedback="overridden")
        assert "forbid: eval(" in await agent.call("memory_search", query="careful")
    assert note_files(repo) == before


async def test_a_parents_notes_reach_into_its_submodule(repo):
    inner = add_submodule(repo, "vendor/lib")
    ruled(repo, "vendor", "vendor", "Patch it upstream", "forbid: [eval(]", "warning")
    note(inner, "lib.py", "Its own")
    inner.write("new.py", "eval(text)\n")
    for folder in (repo.root, inner.root):
        async with connect(folder) as agent:
            reply = await agent.call("lore_read", path=str(inner.root / "lib.py"))
            assert titles(reply) == ["Patch it upstream", "Its own"] and "> forbid: eval(" in reply
            assert "At vendor/lib/new.py:1:" in await agent.call("lore_check")
            assert titles(await agent.call("lore_context")) == ["Patch it upstream"]
            assert ids(await agent.call("lore_search", query="upstream")) == ["vendor"]
            assert "The reason for vendor." in await agent.call("lore_get", id="vendor")
