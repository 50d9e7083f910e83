"""The command line, MCP, the language server and the Python interface answer alike on one repository."""

import json
from dataclasses import asdict

import pytest

from lore_ls import Lore
from tests.lsp.editor import editor_with, until
from tests.mcp.agent import PAY, connect, ids


@pytest.fixture
def notes(repo):
    """By title. The code under each is about to change."""
    repo.write("pay.py", PAY)
    places = {"warning": "range(3)", "note": "0.029", "todo": "notify=True"}
    with Lore(repo.root) as lore:
        return {
            type: lore.write("pay.py", type, line=repo.line_of("pay.py", text), type=type, scope="team").id
            for type, text in places.items()
        }


def only(fields, item):
    return {name: item[name] for name in fields}


@pytest.mark.parametrize("has_commit", [True, False])
async def test_check(repo, notes, has_commit):
    if has_commit:
        repo.commit()
    repo.replace("pay.py", "range(3)", "range(5)")
    repo.replace("pay.py", "0.029", "0.031")

    printed = json.loads(repo.run("check", "--since", "HEAD", "--json").stdout)
    assert [(one["id"], one["rule"], one["level"]) for one in printed] == [(notes["warning"], "changed", "error")]
    with Lore(repo.root) as lore:
        assert json.loads(json.dumps(lore.check(since="HEAD"), default=asdict)) == printed
    async with editor_with() as editor:
        found = (await editor.command("check", uri=repo.root.as_uri(), since="HEAD"))["findings"]
    assert [only(printed[0], one) for one in found if not one["minor"]] == printed
    assert [one["id"] for one in found if one["minor"]] == [notes["note"]]
    async with connect(repo.root) as agent:
        assert ids(await agent.call("lore_check")) == [one["id"] for one in found]


async def test_a_broken_rule(repo):
    file = repo.write("pay.py", PAY)
    with Lore(repo.root) as lore:
        rule = lore.write(".", "No printing", scope="team", forbid=["print("])
    repo.commit()
    repo.write("pay.py", f"{PAY}# print(\nprint(1)\nprint(2)  # lore-ls: allow {rule.id}\n")

    printed = json.loads(repo.run("check", "--since", "HEAD", "--json").stdout)
    [error] = [one for one in printed if one["level"] == "error"]
    assert (error["rule"], error["line"]) == ("broken", repo.line_of("pay.py", "print(1)"))
    with Lore(repo.root) as lore:
        assert json.loads(json.dumps(lore.check(since="HEAD"), default=asdict)) == printed
    async with editor_with() as editor:
        found = (await editor.command("check", uri=repo.root.as_uri(), since="HEAD"))["findings"]
        assert [only(error, one) for one in found] == printed
        buffer = editor.open(file)
        await until(buffer.marked, [("print(", "Error")])
        assert buffer.diagnostics()[-1][0] == error["line"]
    async with connect(repo.root) as agent:
        reply = await agent.call("lore_check")
    assert f"pay.py:{error['line']}" in reply, reply


async def test_read(repo, notes):
    repo.replace("pay.py", "import gateway\n", "import time\nimport gateway\n")
    repo.replace("pay.py", "range(3)", "range(5)")

    printed = repo.json("list", "pay.py")
    assert [(one["title"], one["line"], one["freshness"]) for one in printed] == [
        ("warning", 7, "changed"),
        ("todo", 13, "fresh"),
        ("note", 17, "fresh"),
    ]
    with Lore(repo.root) as lore:
        assert json.loads(json.dumps(lore.read("pay.py"), default=asdict)) == printed
    async with editor_with() as editor:
        listed = await editor.command("list", uri=(repo.root / "pay.py").as_uri())
    assert [only(printed[0], one) for one in listed["records"]] == printed
    async with connect(repo.root) as agent:
        assert ids(await agent.call("lore_read", path="pay.py")) == [one["id"] for one in printed]


async def test_write(repo):
    file, text = repo.write("pay.py", PAY), {"title": "Keep it", "body": "Why.", "type": "warning"}
    repo.json("add", "pay.py:6", *(f"--{name}={value}" for name, value in text.items()))
    with Lore(repo.root) as lore:
        lore.write("pay.py", line=6, **text)
    async with editor_with() as editor:
        await editor.command("add", uri=file.as_uri(), line=6, **text)
    async with connect(repo.root) as agent:
        await agent.write("pay.py", line=6, **text)

    written = repo.json("list")
    assert sorted(one["author"] for one in written) == ["test-client (agent)", "tester", "tester", "tester"]
    alike = [one | dict.fromkeys(("id", "file", "author")) for one in written]
    assert alike == [alike[0] | text | {"symbol": "Payments.charge", "freshness": "fresh"}] * 4
