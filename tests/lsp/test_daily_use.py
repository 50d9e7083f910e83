"""Selections, acting at the cursor, moving among notes, the review, and what a sidebar needs."""

import asyncio

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.editor import CAPABILITIES, editor_with, note, until
from tests.lsp.test_clients import PULLING

pytestmark = pytest.mark.asyncio(loop_scope="module")


def select(buffer, text):
    start = buffer.text.index(text)
    ends = {"start": buffer.position(start), "end": buffer.position(start + len(text))}
    selection = {end: {"line": at.line, "character": at.character} for end, at in ends.items()}
    return {"uri": buffer.uri, "selection": selection}


def titles(reply):
    return [one["title"] for one in reply["records"]]


async def test_a_raw_selection_becomes_a_range_for_add_reattach_and_another_place(editor, pay):
    buffer = editor.open(pay)
    added = await editor.command("add", title="T", **select(buffer, "\n    for attempt in range(3):\n        rec"))
    assert (added["line"], added["end_line"]) == (5, 6)
    [label] = (await editor.command("labels", uri=buffer.uri))["labels"]
    assert (label["line"], label["endLine"]) == (5, 6)
    moved = await editor.command("reattach", note=added["id"], **select(buffer, "is None:\n        return None\n"))
    assert (moved["line"], moved["end_line"]) == (11, 12)
    wider = await buffer.act("import", "Add this place to “T”")
    assert [one["line"] for one in wider["places"]] == [11, 1]
    await buffer.act("import", "Go to the next place")
    assert editor.client.shown_documents[-1].selection.start.line == 10
    assert len((await editor.command("edit", note=added["id"], uri=buffer.uri, removePlace=2))["places"]) == 1


async def test_commands_act_on_the_innermost_note_that_covers_the_cursor(editor, repo, pay):
    outer = note(repo, "pay.py", "def charge", title="Function")
    note(repo, "pay.py", "for attempt", title="Loop", last="gateway.send")
    note(repo, "pay.py", None, title="File", forbid=["cancel("])
    note(repo, ".", None, title="Everywhere")
    buffer = editor.open(pay)
    buffer.replace("return receipt", "return receipt.number")
    at = {"uri": buffer.uri}
    found = [titles(await editor.command("list", **at, line=line)) for line in (1, 6, 7, 11, 13)]
    assert found == [["File", "Everywhere"], ["Loop", "Function"], ["Function"], [], ["File"]]
    assert "Verify “Function”: it still holds" in await buffer.actions("return receipt")
    assert (await editor.command("verify", **at, line=6))["title"] == "Function"
    assert (await editor.command("resolve", **at, line=6))["title"] == "Loop"
    with pytest.raises(JsonRpcException, match="no note here"):
        await editor.command("resolve", **at, line=11)
    tab = editor.open(outer)
    assert not any(title.startswith("Add") for title in await tab.actions("path"))
    assert (await tab.act("path", "Change the type to todo"))["type"] == "todo"
    assert (await editor.command("resolve", uri=tab.uri))["title"] == "Function"
    with pytest.raises(JsonRpcException, match="a note's own file"):
        await editor.command("add", uri=tab.uri, line=2)


async def test_two_notes_on_the_same_code_are_not_guessed_between(editor, repo, pay):
    for title in ("One", "Two"):
        note(repo, "pay.py", "cancel", title=title)
    with pytest.raises(JsonRpcException, match="2 notes are here"):
        await editor.command("forget", uri=editor.open(pay).uri, line=13)


async def test_a_selection_becomes_a_rule(editor, repo, pay):
    buffer = editor.open(pay)
    made = await buffer.act("range(3)", "Require `range(3)` in a new team note", to=":\n        receipt")
    assert (made["title"], made["line"], made["type"]) == ("Keep `range(3)`", 4, "warning")
    more = await buffer.act("gateway.send", "Forbid `gateway.send` in “Keep", to="(amount, attempt")
    more = await editor.command("edit", rule="require", **select(buffer, "attempt)\n    return receipt"))
    rules = [(one["kind"], " ".join(one["text"].split())) for one in more["rules"]]
    assert rules == [("require", "range(3)"), ("require", "attempt) return receipt"), ("forbid", "gateway.send")]
    banned = await editor.command("add", rule="forbid", title="No", **select(buffer, "is None"))
    assert (banned["path"], banned["line"]) == ("pay.py", None)


async def test_next_and_previous_wrap_in_the_file_and_the_project(editor, repo, pay):
    repo.write("a.py", "x = 1\ny = 2\n")
    for path, text in (
        ("pay.py", "for attempt"),
        ("pay.py", "cancel"),
        ("pay.py", "cancel"),
        ("a.py", "y ="),
        (".", None),
    ):
        note(repo, path, text)
    buffer = editor.open(pay)
    buffer.insert("\n", before="import")
    for line, options, expected in [
        (1, {}, ("pay.py", 6)),
        (6, {}, ("pay.py", 14)),
        (14, {}, ("pay.py", 6)),
        (6, {"backwards": True}, ("pay.py", 14)),
        (6, {"within": "project"}, ("pay.py", 14)),
        (14, {"within": "project"}, ("a.py", 2)),
        (6, {"within": "project", "backwards": True}, ("a.py", 2)),
    ]:
        target = (await editor.command("next", uri=buffer.uri, line=line, **options))["target"]
        assert (target["uri"].rpartition("/")[2], target["line"]) == expected
        assert editor.client.shown_documents[-1].uri == target["uri"]
    assert await editor.command("next", uri=buffer.uri, line=1, within="attention") == {"target": None}


@pytest.fixture
def troubled(repo, pay):
    note(repo, "pay.py", "for attempt", title="Retries")
    note(repo, "pay.py", "import", title="Fine", type="todo", scope="personal")
    repo.write(".lore/notes/gone.md", "---\npath: gone.py\n---\n# Gone\n")
    repo.commit()
    pay.write_text(pay.read_text().replace("range(3)", "range(9)"))
    return pay


async def test_the_review_gives_each_step_with_its_diff_and_choices(editor, troubled):
    uri = editor.open(troubled).uri
    lost, changed = (await editor.command("review", uri=uri))["steps"]
    assert [one["verb"] for one in lost["choices"]] == ["reattach", "resolve", "skip"]
    assert (changed["reason"], changed["uri"], changed["line"]) == ("changed", uri, 5)
    assert any("range(9)" in line for line in changed["diff"]) and "```diff" in changed["markdown"]
    assert (await editor.command("next", uri=uri, line=5, within="attention"))["target"]["uri"] == lost["uri"]
    await editor.command("verify", **changed["choices"][0]["arguments"])
    assert await editor.command("review", note=changed["record"]["noteUri"]) == {"steps": [], "total": 0}


async def test_a_client_without_a_plugin_is_walked_through_by_questions(troubled):
    asking = CAPABILITIES | {"window": {"showDocument": {"support": True}, "showMessage": {}}}
    async with editor_with(asking) as editor:
        answers, asked = ["Skip", "Verify", "Reattach elsewhere", "doc"], []
        editor.client.protocol.fm.features[types.WINDOW_SHOW_MESSAGE_REQUEST] = lambda params: (
            asked.append(params.message) or types.MessageActionItem(answers.pop(0))
        )
        buffer = editor.open(troubled)
        await buffer.act("for attempt", "Review the notes")
        assert asked[1].startswith("lore-ls: (2 of 2) “Retries”: The code has changed") and "range(9)" in asked[1]
        assert editor.messages() == ["lore-ls: 1 note skipped"]
        await editor.command("review", uri=buffer.uri, ask=True)
        assert (await buffer.act("cancel", "Reattach “Gone” here"))["line"] == 13
        assert (await buffer.act("for attempt", "Change the type"))["type"] == "doc"


async def test_a_sidebar_gets_groups_filters_and_the_count(editor, repo, troubled):
    editor.open(troubled)

    async def listed(**arguments):
        reply = await editor.command("list", uri=repo.root.as_uri(), **arguments)
        assert (reply["attention"], reply["total"]) == (2, 3)
        return {one["key"]: [titles(reply)[item["record"]] for item in one["items"]] for one in reply["groups"]}

    assert await listed(groupBy="state") == {"attention": ["Gone", "Retries"], "personal": ["Fine"]}
    assert await listed(groupBy="file") == {"gone.py": ["Gone"], "pay.py": ["Fine", "Retries"]}
    assert await listed(groupBy="file", types=["todo"]) == {"pay.py": ["Fine"]}
    assert await listed(groupBy="file", text="CHARGE because") == {"pay.py": ["Retries"]}


@pytest.mark.parametrize(
    ("verb", "arguments", "cause"),
    [
        ("add", {"selection": {"start": {"line": -1, "character": 0}}}, "must be a range"),
        ("add", {"line": 1, "rule": "forbid"}, "nothing is selected"),
        ("edit", {"note": "x"}, "nothing to change"),
        ("next", {"within": "world"}, "use one of file"),
        ("list", {"types": ["rule"]}, "there is no type"),
        ("list", {"groupBy": "age"}, "use state or file"),
    ],
)
async def test_bad_arguments_are_refused(editor, pay, verb, arguments, cause):
    with pytest.raises(JsonRpcException, match=cause):
        await editor.command(verb, uri=editor.open(pay).uri, **arguments)


@pytest.mark.parametrize("pulls", [False, True])
async def test_a_verified_warning_goes_from_a_file_that_is_no_longer_shown(repo, troubled, pulls):

    async with editor_with(PULLING if pulls else CAPABILITIES, rootUri=repo.root.as_uri()) as editor:
        client, buffer, shown = editor.client, editor.open(troubled), {}
        if pulls:
            shown[buffer.uri] = (
                await client.text_document_diagnostic_async(types.DocumentDiagnosticParams(buffer.id))
            ).items

        async def codes():
            if pulls:
                report = await client.workspace_diagnostic_async(types.WorkspaceDiagnosticParams([]))
                shown.update({one.uri: one.items for one in report.items})
            return {one.code for one in (shown if pulls else client.diagnostics).get(buffer.uri, ())}

        await until(codes, {"changed", "todo"})
        await editor.command("verify", uri=buffer.uri, line=5)
        await until(codes, {"warning", "todo"})
        troubled.rename(repo.root / "paid.py")
        await until(codes, set())
        if not pulls:
            await client.shutdown_async(None)
            with pytest.raises(JsonRpcException) as refusal:
                await asyncio.wait_for(buffer.hover("import"), 20)
            assert refusal.value.code == -32600
            client.shutdown_async = lambda _: asyncio.sleep(0)
