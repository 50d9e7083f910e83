from tests.mcp.agent import PAY, connect, ids
from tests.scratch import Repo


async def test_the_root_is_the_argument_then_each_variable_then_the_current_folder(tmp_path):
    folders = {name: Repo.create(tmp_path / name) for name in ("argument", "lore", "claude", "current")}
    for name, repo in folders.items():
        repo.write(".lore/notes/here.md", f"# In {name}\n")
    claude = {"CLAUDE_PROJECT_DIR": str(tmp_path / "claude")}
    both = claude | {"LORE_ROOT": str(tmp_path / "lore")}
    for expected, arguments, env in [
        ("argument", [tmp_path / "argument"], both),
        ("lore", [], both),
        ("claude", [], claude),
        ("current", [], {}),
    ]:
        async with connect(tmp_path / "current", *arguments, env=env) as agent:
            assert f"# In {expected}" in await agent.call("lore_read", path=".")


def test_a_wrong_group_or_root_is_refused_at_the_start(repo):
    for arguments, correction in [(["--tools", "nope"], "the groups are: default"), (["nowhere"], "is not a folder")]:
        done = repo.run("mcp", *arguments)
        assert done.returncode and correction in done.stderr and "Traceback" not in done.stderr


async def test_a_subfolder_and_a_lore_folder_per_package(repo):
    repo.write(".lore/notes/all.md", "# For all\n")
    repo.write("billing/.lore/notes/package.md", "# For billing\n")
    repo.write("billing/pay.py", PAY)
    repo.write("tools/build.py", "print(1)\n")
    async with connect(repo.root / "tools") as agent:
        await agent.write("billing/pay.py", "Rate", symbol="fee", scope="team")
        assert "path: pay.py" in repo.read("billing/.lore/notes/rate.md")
        reply = await agent.call("lore_read", path=str(repo.root / "billing/pay.py"))
        assert reply.index("For all") < reply.index("For billing") < reply.index("# Rate")
        reply = await agent.call("lore_read", path="build.py")
        assert reply.startswith("1 Lore note(s) apply to tools/build.py:")
        assert reply.endswith(f"Paths are relative to {repo.root}.")


async def test_an_agent_that_moves_into_a_worktree(repo, tmp_path):
    repo.write("pay.py", PAY)
    async with connect(repo.root) as agent:
        shared = await agent.write("pay.py", "Rate", symbol="fee", scope="team")
        repo.commit()
        repo.git("worktree", "add", "-q", str(tmp_path / "tree"))
        tree = Repo(tmp_path / "tree")
        tree.replace("pay.py", "0.029", "0.031")

        reply = await agent.call("lore_read", path=str(tree.root / "pay.py"))
        assert "freshness: changed" in reply and reply.endswith(f"Paths are relative to {tree.root}.")
        assert ids(await agent.call("lore_check")) == [shared]
        assert ids(await agent.call("lore_search", query="rate")) == [shared]
        await agent.call("lore_update", id=shared, verify=True)
        assert "verified" in tree.read(".lore/notes/rate.md") and "verified" not in repo.read(".lore/notes/rate.md")
        assert "verified:" not in await agent.call("lore_get", id=str(repo.root / ".lore/notes/rate.md"))

        mine = await agent.write(tree.root / "pay.py", "Mails", symbol="refund")
        repo.git("worktree", "remove", "--force", str(tree.root))
        assert "# Mails" in await agent.call("lore_get", id=mine)
        assert ids(await agent.call("lore_read", path="pay.py")) == [mine, shared]


async def test_a_nested_repository_is_searched_once_it_was_visited(repo):
    inner = Repo.create(repo.root / "vendor/lib")
    async with connect(repo.root) as agent:
        outer_note, inner_note = await agent.write(".", "Outer rate"), await agent.write("vendor/lib", "Inner rate")
        assert (inner.root / ".lore/local/inner-rate.md").exists()
        assert ids(await agent.call("lore_search", query="rate")) == [inner_note, outer_note]
        assert "# Outer rate" in await agent.call("lore_get", id=outer_note)


async def test_without_git_check_gives_all_that_needs_attention(tmp_path):
    folder = Repo(tmp_path / "plain")
    folder.write("pay.py", PAY)
    async with connect(folder.root) as agent:
        note = await agent.write("pay.py", "Rate", symbol="fee")
        assert await agent.call("lore_check") == "No Lore notes need attention (1 checked)."
        folder.replace("pay.py", "0.029", "0.031")
        reply = await agent.call("lore_check")
        assert ids(reply) == [note] and "> +    return amount * 0.031 + 30" in reply


async def test_a_symlink_does_not_lead_outside(repo, tmp_path):
    file = repo.write("pay.py", PAY)
    async with connect(repo.root) as agent:
        note = await agent.write("pay.py", "Rate", symbol="fee")
        file.symlink_to(file.rename(tmp_path / "outside.py"))
        assert "outside the repository" in await agent.refused("lore_read", path="pay.py")
        assert "outside the repository" in await agent.refused("lore_write", path="pay.py", title="T", body="B")
        reply = await agent.call("lore_get", id=note)
        assert "(lost)" in reply and "0.029" not in reply
