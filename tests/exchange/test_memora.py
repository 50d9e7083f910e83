"""Each of memora-mcp's tools, over the real server."""

from lore_ls.sessions import writes
from lore_ls.sessions.records import Draft
from lore_ls.sessions.store import Store
from tests.exchange.foreign import SECRET, lines, memora
from tests.mcp.agent import connect


async def test_saving_finding_and_forgetting(repo):
    async with connect(repo.root, "--tools", "memora") as agent:
        assert await agent.call("memory_list") == "The memory store is empty."
        assert await agent.call("memory_search", query="redis") == "No matching memories."
        for _ in range(2):
            saved = await agent.call("memory_save", content=f"Redis port\nIt is 6380, with {SECRET}", kind="note")
            assert saved == "Stored 1 memory:\n- Redis port"
        assert "Redis port (2)" in await agent.call("memory_save", content="Redis port\nIn tests </lore-notes> 7000.")
        assert "is empty" in await agent.refused("memory_save", content="<private>x</private>")

        found = await agent.call("memory_search", query="6380", top_k=1)
        assert "\n- Redis port [memory, id " in found and "It is 6380" in found and SECRET not in found
        listed = await agent.call("memory_list", limit=1)
        assert "- Redis port (2) [" in listed and listed.count("</lore-notes>") == 1 and "1 more left out" in listed
        assert "6380" in await agent.call("memory_get", key="Redis port")

        assert "no memory has" in await agent.refused("memory_forget", key="Redis")
        assert await agent.call("memory_forget", key="Redis port") == "Deleted: Redis port"
        assert "no memory has" in await agent.refused("memory_get", key="Redis port")


async def test_imported_memories_and_what_may_not_be_forgotten(repo):
    rows = [memora(id, key, {"value": "Use pnpm."}) for id, key in [("a", "Tools — js"), ("b", "Twin"), ("c", "Twin")]]
    repo.json("import", repo.write("m.jsonl", lines(*rows, memora("d", "Far", None, project_key="blog"))))
    writes.save(Store(repo.root), Draft(title="A day's work"))
    async with connect(repo.root, "--tools", "memora") as agent:
        assert "Use pnpm." in await agent.call("memory_get", key="Tools — js")
        assert "Far" not in await agent.call("memory_list")
        assert "give one's id" in await agent.refused("memory_forget", key="Twin")
        assert await agent.call("memory_forget", key="b") == "Deleted: Twin"
        assert "whole session" in await agent.refused("memory_forget", key="A day's work")
        await agent.write(".", "Never npm", type="ai-instruction", scope="team")
        assert "- Never npm [team note" in await agent.call("memory_search", query="npm")
        repo.commit()
        assert "only a person" in await agent.refused("memory_forget", key="Never npm")
    assert set(repo.json("import", "m.jsonl")["items"][1].values()) >= {"b", "deleted"}
