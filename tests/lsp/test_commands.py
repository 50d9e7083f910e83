"""Code actions and the commands behind them, and help inside note files."""

from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from tests.lsp.editor import PAY, note, until

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_draft_opens_at_its_title_and_is_served_once_it_has_one(editor, repo, pay):
    buffer = editor.open(pay)
    await buffer.act("\ndef refund", "Add an AI instruction")
    [shown] = editor.client.shown_documents
    draft = editor.open(Path(to_fs_path(shown.uri)))
    assert draft.file.parent == repo.root / ".lore/notes"
    assert await buffer.hints() == {}
    cursor = draft.offset(shown.selection.start)
    draft.splice(cursor, cursor, "Never twice")
    draft.save()
    assert await buffer.hints() == {10: "Never twice"}
    assert "ai-instruction · team · fresh" in await buffer.hover("def refund")


async def test_a_note_on_unsaved_text(editor, pay):
    buffer = editor.open(pay)
    buffer.insert("LIMIT = 3\n", before="def charge")
    added = await editor.command("add", uri=buffer.uri, line=4, title="Agreed", body="With the bank.", type="todo")
    assert (added["line"], added["scope"], added["uri"]) == (4, "personal", buffer.uri)
    buffer.insert("LIMIT = 3\n\n", before="import")
    assert await buffer.hints() == {6: "Agreed"}


async def test_a_notes_life_by_actions(editor, repo, pay):
    file = note(repo, "pay.py", "for attempt", scope="personal")
    buffer = editor.open(pay)
    await buffer.act("for attempt", "Open")
    assert editor.client.shown_documents[0].uri == file.as_uri()
    shared = await buffer.act("for attempt", "Share")
    assert (shared["scope"], file.exists()) == ("team", False)
    await buffer.act("for attempt", "Resolve")
    assert await buffer.hints() == {}
    await buffer.act("for attempt", "Reopen")
    assert await buffer.hints() == {5: "Keep it"}
    assert (await editor.command("unshare", note=shared["id"]))["noteUri"] == file.as_uri()
    forgotten = await editor.command("forget", note=file.as_uri())
    assert await buffer.hints() == {}
    assert "Keep it" in Path(to_fs_path(forgotten["noteUri"])).read_text()


async def test_a_moving_cursor_lights_no_bulb(editor, pay):
    buffer = editor.open(pay)
    assert await buffer.actions("import", trigger_kind=types.CodeActionTriggerKind.Automatic) == {}
    assert await buffer.actions("import", only=["source.fixAll"]) == {}
    assert len(await buffer.actions("import")) == 3


async def test_a_lost_note_is_reattached_to_a_candidate(editor, repo, pay):
    note(repo, "pay.py", "cancel")
    repo.commit()
    head, refund = PAY.split("def refund")
    for name in ("a.py", "b.py"):
        repo.write(name, f"def refund{refund}")
    buffer = editor.open(repo.write("pay.py", head))
    assert "The closest match is" in await buffer.hover("import")
    assert "Reattach “Keep it” here" in await buffer.actions("return receipt")
    moved = await buffer.act("import", "Reattach “Keep it” to b.py:4 (refund)")
    assert (moved["path"], moved["line"]) == ("b.py", 4)


async def test_a_note_whose_file_is_gone_is_reattached_here(editor, repo, pay):
    file = note(repo, "pay.py", "cancel")
    pay.unlink()
    buffer = editor.open(repo.write("new.py", "x = 1\nvoid()\n"))
    await until(lambda: len(editor.diagnostics(file)), 1)
    await buffer.act("void", "Reattach “Keep it” here")
    assert await buffer.hints() == {2: "Keep it (changed)"}


COMMENTS = {
    "above": (
        "a.py",
        "def f():\n    # lore: Slow\n\n    # other\n    g()\n",
        "def f():\n\n    # other\n    g()\n",
        4,
        "",
    ),
    "trailing": ("a.py", "x = '😀'  # lore: Slow\r\ny = 2\r\n", "x = '😀'\r\ny = 2\r\n", 1, ""),
    "continued": ("a.rs", "// lore: Slow\n//   Very.\n// Mine.\nfn f() {}\n", "// Mine.\nfn f() {}\n", 2, "Very."),
    "block": ("a.js", "/* lore: Slow\n * Very.\n */\nf()\n", "f()\n", 1, "Very."),
    "last": ("a.conf", "size 3\n# Lore: Slow", "size 3\n", 1, ""),
}


@pytest.mark.parametrize(("name", "before", "after", "line", "body"), COMMENTS.values(), ids=COMMENTS)
async def test_a_comment_becomes_a_note(editor, repo, name, before, after, line, body):
    buffer = editor.open(repo.write(name, before))
    made = await buffer.act("Slow", "Turn this comment into a team note")
    assert (buffer.text, made["body"]) == (after, body)
    assert await buffer.hints() == {line: "Slow"}
    assert "lore:" not in (repo.root / made["file"]).read_text().lower()


async def test_a_comment_stays_if_either_step_fails(editor, repo):
    text = "# lore: Slow\ng()\ns = '# lore: no comment'\n"
    buffer = editor.open(repo.write("a.py", text))
    assert not any("comment" in title for title in await buffer.actions("no comment"))
    blocker = repo.write(".lore", "")
    with pytest.raises(JsonRpcException, match="move away the file"):
        await buffer.act("Slow", "Turn this comment into a team note")
    blocker.unlink()
    editor.applies_edits = False
    await buffer.act("Slow", "Turn this comment into a team note")
    assert (buffer.text, await buffer.hints()) == (text, {2: "Slow"})
    assert "did not remove the comment" in editor.messages()[-1]


async def test_list_search_and_check(editor, repo, pay):
    file = note(repo, "pay.py", "for attempt", title="Retries")
    broken = repo.write(".lore/notes/broken.md", "---\n")
    buffer = editor.open(pay)
    buffer.replace("range(3)", "range(9)")
    listed = await editor.command("list", uri=repo.root.as_uri())
    assert [(one["uri"], one["noteUri"], one["line"]) for one in listed["records"]] == [(buffer.uri, file.as_uri(), 5)]
    assert [one["noteUri"] for one in listed["invalid"]] == [broken.as_uri()]
    assert await editor.command("search", query="retry", uri=buffer.uri) == {"records": listed["records"], "total": 1}
    findings = (await editor.command("check", uri=buffer.uri))["findings"]
    assert [(one["rule"], one["uri"]) for one in findings] == [("invalid", broken.as_uri()), ("changed", buffer.uri)]


async def test_a_record_has_an_alarm_until_its_note_is_resolved(editor, repo, pay):
    note(repo, "pay.py", "cancel", title="Untouched")
    troubled = [
        note(repo, "pay.py", "for attempt", title="Edited"),
        repo.write(".lore/notes/gone.md", "---\npath: gone.py\n---\n# Gone\n"),
    ]
    editor.open(pay).replace("range(3)", "range(9)")
    listed = await editor.command("list", uri=repo.root.as_uri())
    alarms = {one["title"]: one["alarm"] for one in listed["records"]}
    assert alarms == {"Untouched": None, "Edited": "changed", "Gone": "lost"}
    assert [(await editor.command("resolve", note=file.as_uri()))["alarm"] for file in troubled] == [None, None]


@pytest.mark.parametrize(
    ("verb", "arguments", "cause"),
    [
        ("add", {"line": "5"}, "must be a whole number"),
        ("add", {"line": 99, "title": "T"}, "has no line 99"),
        ("add", {"type": "rule"}, "there is no type"),
        ("add", {"body": "B"}, "needs a title"),
        ("add", {"titel": "T"}, "has no argument 'titel'"),
        ("add", {"uri": "untitled:1"}, "save the buffer"),
        ("add", {"fromComment": True, "line": 1}, "no `lore: ...` comment"),
        ("verify", {}, "needs the argument 'note'"),
        ("verify", {"note": "nope"}, "no note has the id"),
        ("shred", {}, "there is no command"),
    ],
)
async def test_a_bad_command_says_why_and_writes_nothing(editor, repo, pay, verb, arguments, cause):
    with pytest.raises(JsonRpcException, match=cause):
        await editor.command(verb, **{"uri": pay.as_uri()} | arguments)
    assert cause in editor.messages()[-1]
    assert not (repo.root / ".lore").exists()


async def test_completion_in_a_note_file(editor, repo):
    repo.write("src/pay.py", PAY)
    buffer = editor.open(repo.write(".lore/notes/new.md", ""))

    async def offered(frontmatter):
        buffer.set(f"---\n{frontmatter}\n---\nbody")
        found = await editor.client.text_document_completion_async(
            types.CompletionParams(buffer.id, buffer.at("\n---"))
        )
        return [item.text_edit.new_text for item in found.items]

    of_a_place = ["path", "symbol", "line", "snippet", "end_line", "end_snippet", "match", "exclude"]
    of_a_note = ["also", "status", "require", "forbid", "advisory", "author", "created"]
    assert await offered("type: doc\n") == [f"{key}: " for key in (*of_a_place, *of_a_note)]
    assert await offered("advisory: ") == ["true", "false"]
    assert (await offered("forbid:\n  - {kind: call, n"))[:2] == ["pattern: ", "kind: "]
    assert await offered("forbid:\n- has:\n    stopBy:") == [" neighbor", " end"]
    assert "advisory: " in await offered("forbid:\n  - x\nad")
    assert await offered("also:\n- path: src/pay.py\n  ") == [f"{key}: " for key in of_a_place[1:]]
    assert await offered("also:\n  - sr") == ["src/", "src/pay.py"]
    assert await offered("also:\n  - src/pay.py#ch") == ["src/pay.py#charge"]
    assert await offered("path: x.py\nalso:\n  - path: src/pay.py\n    symbol: ") == ["charge", "refund"]
    assert await offered("path: src/\nexclude:\n  - ") == ["pay.py"]
    assert await offered("type: ") == ["note", "ai-instruction", "warning", "todo", "doc"]
    assert await offered("status:") == [" open", " resolved"]
    assert await offered("path: sr") == ["src/", "src/pay.py"]
    assert await offered("path: 'src/pay.py'\nsymbol: ") == ["charge", "refund"]
    assert await offered("path: ../x\nsymbol: ") == []
    assert (
        await editor.client.text_document_completion_async(types.CompletionParams(buffer.id, buffer.at("ody"))) is None
    )


async def test_a_note_file_links_to_todays_line_and_is_checked_as_it_is_typed(editor, repo, pay):
    buffer = editor.open(note(repo, "pay.py", "for attempt"))
    editor.open(pay).insert("\n\n", before="def charge")
    [link] = await editor.client.text_document_document_link_async(types.DocumentLinkParams(buffer.id))
    assert (link.target, link.range.start) == (f"{pay.as_uri()}#L7", buffer.at("pay.py"))
    buffer.replace("pay.py", "../pay.py")
    await until(lambda: [found[:2] for found in buffer.diagnostics()], [(2, "Error")])
    buffer.replace("../", "")
    await until(buffer.diagnostics, [])


async def test_an_extension_gets_the_labels_and_the_hover_as_data(editor, repo, pay):
    first = note(repo, "pay.py", "for attempt", title="One", body="a\n\n---\n\n[b](command:quit)")
    second = note(repo, "pay.py", "for attempt", title="Two")
    buffer = editor.open(pay)
    buffer.insert("import os\n", before="import gateway")
    [label] = (await editor.command("labels", uri=buffer.uri))["labels"]
    assert {label["line"]: label["text"]} == await buffer.hints()
    assert (label["line"], label["text"]) == (6, f"{label['record']['title']} +1")
    parts = (await editor.command("hover", uri=buffer.uri, line=6))["parts"]
    assert {part["record"]["noteUri"]: part["markdown"] for part in parts} == {
        first.as_uri(): "**One**\n\na\n\n---\n\n[b]\\(command:quit)\n\nwarning · team · fresh",
        second.as_uri(): "**Two**\n\nBecause.\n\nwarning · team · fresh",
    }
    assert await editor.command("hover", uri=buffer.uri, line=999) == {"parts": []}
    assert await editor.command("labels", uri=(repo.root / "closed.py").as_uri()) == {"labels": []}
    with pytest.raises(JsonRpcException, match="both count from 1"):
        await editor.command("hover", uri=buffer.uri, line=0)


async def test_a_refusal_that_quotes_a_note_holds_no_link(editor, repo, pay):
    file = repo.write(".lore/notes/lost.md", "---\npath: gone.py\n---\n# [Fix](command:quit)\n")
    editor.open(pay)
    with pytest.raises(JsonRpcException, match=r"\[Fix\] \(command:quit\)' is lost"):
        await editor.command("verify", note=file.as_uri())
