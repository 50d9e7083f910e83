"""Which repository is served when the client starts the server somewhere else."""

import pytest

from tests.mcp.agent import PAY, connect
from tests.mcp.raw import connect_raw
from tests.scratch import Repo

NEW = {"title": "Rate", "body": "Why."}


@pytest.fixture
def repos(tmp_path):
    made = [Repo.create(tmp_path / name) for name in ("the shop", "blog")]
    for one, file in zip(made, ("pay.py", "post.py"), strict=True):
        one.write(file, PAY)
        one.write(".lore/notes/here.md", f"# In {one.root.name}\n")
    return made


async def test_a_home_folder_is_not_served_and_a_full_path_finds_the_repository(home, repos):
    shop, blog = repos
    Repo(home).git("init", "-q")
    Repo(home).write(".lore/notes/old.md", "# In the home folder\n")
    plain = Repo(home).write("plain/a.py", PAY)
    env = {"LORE_ROOT": "$PROJECT", "CLAUDE_PROJECT_DIR": str(home)}
    async with connect(home, "${workspaceFolder}", "--tools", "loreconvo,memora", env=env) as agent:
        for tool, arguments in [
            ("lore_read", {"path": "pay.py"}),
            ("lore_write", {"path": ".", **NEW}),
            ("lore_search", {"query": "home"}),
            ("lore_context", {}),
            ("lore_check", {}),
            ("lore_save_session", {"title": "Work"}),
            ("memory_list", {}),
        ]:
            assert "no repository is known" in await agent.refused(tool, **arguments)
        assert "in no repository" in await agent.refused("lore_write", path=str(plain), **NEW)
        await agent.call("save_session", title="Zeppelins", surface="chat", summary="Talked.")
        assert '"project": null' in await agent.call("search_sessions", query="zeppelins")

        assert "# In the shop" in await agent.call("lore_read", path=str(shop.root / "pay.py"))
        await agent.write("pay.py", "Rate", symbol="fee")
        assert "# In blog" in await agent.call("lore_read", path=str(blog.root / "post.py"))
    assert (shop.root / ".lore/local/rate.md").exists()
    assert [file.name for file in (home / ".lore").rglob("*.md")] == ["old.md"]


async def test_a_home_folder_is_served_if_the_command_names_it(home):
    Repo(home).write(".lore/notes/old.md", "# In the home folder\n")
    async with connect(home, "~") as agent:
        assert "# In the home folder" in await agent.call("lore_read", path=".")


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_clients_roots_come_before_the_current_folder(repo, home, repos, mode):
    shop, blog = repos
    async with connect(repo.root, mode=mode, roots=[home, shop.root, blog.root]) as agent:
        briefing = await agent.call("lore_context")
        assert "In the shop" in briefing and "In blog" in briefing
        assert "# In blog" in await agent.call("lore_read", path="post.py:5")
        await agent.write("pay.py#fee", "Rate", also=["pay.py:5"])
        assert (shop.root / ".lore/local/rate.md").exists()
        assert "give its full path" in await agent.refused("lore_write", path=".", **NEW)
        assert "outside the repository" in await agent.refused("lore_read", path=str(repo.root))


def test_roots_that_come_late_change_or_fail(repos):
    with connect_raw(repos[0].root.anchor) as client:
        client.initialize(roots={"listChanged": True})
        client.receive()
        client.call("lore_read", path=".")
        question = client.receive()
        assert question["method"] == "roots/list"
        assert "no repository is known" in client.receive_text()

        def answer(question, one):
            client.send(id=question["id"], result={"roots": [{"uri": one.root.as_uri()}]})

        def change_roots():
            client.send(method="notifications/roots/list_changed")
            client.call("lore_read", path=".")
            return client.receive()

        answer(question, repos[0])
        client.send(id="ping", method="ping")
        client.receive()
        client.call("lore_read", path=".")
        assert "# In the shop" in client.receive_text()
        answer(change_roots(), repos[1])
        assert "# In blog" in client.receive_text()
        client.send(id=change_roots()["id"], error={"code": -32601, "message": "Method not found"})
        assert "no repository is known" in client.receive_text()
