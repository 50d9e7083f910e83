"""Rules in the editor: on the offending code, and in the note's own file."""

import json

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lore_ls.lsp.rule_completion import complete_rule
from tests.extras import require_rules
from tests.lsp.editor import CAPABILITIES, PAY, editor_with, note, until

pytestmark = pytest.mark.asyncio(loop_scope="module")


def rule(repo, keys, path="./", name="rule", title="No sleeping"):
    text = f"---\nid: {name}-id\npath: {path}\ntype: warning\n{keys}\n---\n# {title}\n\nIt holds the lock.\n\nMore.\n"
    return repo.write(f".lore/notes/{name}.md", text)


def sent(buffer, code="broken"):
    return [one for one in buffer.client.diagnostics.get(buffer.uri, ()) if one.code == code]


async def test_a_match_is_marked_as_it_is_typed_with_its_note(editor, repo, pay):
    file = rule(repo, "forbid:\n  - time.sleep(")
    buffer = editor.open(repo.root / "new/unsaved.py", "import time\n")
    buffer.insert("time.sleep(1); ", before="import")
    await until(buffer.marked, [("time.sleep(", "Error")])
    [found] = sent(buffer)
    assert found.message.startswith("No sleeping: ") and found.message.endswith(" It holds the lock.")
    assert (found.code_description.href, found.data["id"]) == (file.as_uri(), "rule-id")
    assert [one.location.uri for one in found.related_information] == [file.as_uri()]

    buffer.insert("import os\n", before="time.sleep")
    hover = await buffer.hover("sleep")
    assert "It holds the lock." in hover and "**Forbids:** `time.sleep(`" in hover and "⚠" in hover
    assert list(await buffer.actions("sleep", only=["quickfix"])) == [
        "Open “No sleeping”",
        "Allow this despite “No sleeping”",
    ]
    await buffer.act("sleep", "Open")
    assert editor.client.shown_documents[-1].uri == file.as_uri()
    [listed] = (await editor.command("list", uri=repo.root.as_uri()))["records"]
    assert listed["broken"] == [{"uri": buffer.uri, "line": 2}]
    assert listed["rules"] == [{"kind": "forbid", "form": "code", "text": "time.sleep("}]
    buffer.replace("sleep", "time")
    await until(buffer.marked, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_the_range_is_exact(repo, pay, encoding):
    rule(repo, "forbid:\n  - time.sleep(1)")
    async with editor_with(CAPABILITIES | {"general": {"positionEncodings": [encoding]}}) as editor:
        buffer = editor.open(pay, "\ufeffé = '😀'; time.sleep(1)\r\n\r\nif '😀': time.sleep(\r\n\t1)\r\n")
        await until(buffer.marked, [("time.sleep(1)", "Error"), ("time.sleep(\r\n\t1)", "Error")])


async def test_it_follows_the_notes_file_and_git(editor, repo, pay):
    file = rule(repo, "match: '*.py'\nforbid:\n  - gateway.cancel")
    repo.commit()
    buffer = editor.open(pay)
    await until(buffer.marked, [("gateway.cancel", "Warning")])
    repo.git("switch", "-q", "-c", "other")
    rule(repo, "advisory: true\nforbid:\n  - gateway.send")
    await until(buffer.marked, [("gateway.send", "Information")])
    repo.commit()
    repo.git("switch", "-q", "main")
    await until(buffer.marked, [("gateway.cancel", "Warning")])
    file.write_text(file.read_text().replace("forbid:\n  - gateway.cancel\n", ""))
    await until(buffer.marked, [])


async def test_old_violations_are_quieter_and_never_crowd_out_a_new_one(editor, repo):
    old = "".join(f"sleep({number})\n" for number in range(500))
    file, closed = repo.write("old.py", old), repo.write("closed.py", old)
    rule(repo, "forbid:\n  - sleep(")
    repo.commit()
    buffer = editor.open(file)
    buffer.set(old + "sleep(7)\nsleep(-1)\n")

    def errors():
        return len([one for one in sent(buffer) if one.severity == types.DiagnosticSeverity.Error])

    await until(errors, 2)
    assert len(sent(buffer)) == 200 and "302 more violations" in sent(buffer)[-1].message
    assert not editor.diagnostics(closed)
    buffer.save()
    repo.commit()
    await until(errors, 0)
    buffer.replace("sleep(3)", "x = sleep(3); sleep(-2)")
    await until(lambda: errors() > 0, True)
    buffer.replace("x = sleep(3); sleep(-2)", "sleep(3)")
    await until(errors, 0)


async def test_a_missing_require_is_at_the_place_and_a_mere_change_is_a_notice(editor, repo, pay):
    note(repo, "pay.py", "def charge", require=["range(3)"])
    repo.commit()
    buffer = editor.open(pay)
    buffer.replace("amount, attempt", "amount")
    await until(lambda: [found[:2] for found in buffer.diagnostics() if "changed" in found[2]], [(4, "Information")])
    assert [one["alarm"] for one in (await editor.command("list", uri=buffer.uri))["records"]] == [None]

    buffer.insert('"""', before="for attempt")
    assert "required" not in await buffer.hover("def charge")
    buffer.replace('"""', "")
    buffer.replace("range(3)", "range(1)")
    await until(buffer.marked, [("def charge(amount):", "Error")])
    assert not [title for title in await buffer.actions("def charge") if title.startswith("Allow")]
    buffer.replace("range(1)", "range(3)")
    await until(buffer.marked, [])


def notebook(code):
    return json.dumps({"cells": [{"cell_type": "code", "source": [code, "pass"]}], "metadata": {}}, indent=1)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.py", "wait(1)  # noqa\r\n", "wait(1)  # noqa  # ALLOW\r\n"),
        ("a.ts", "wait(1);", "wait(1); // ALLOW"),
        ("a.lua", "wait(1)\n", "wait(1) -- ALLOW\n"),
        ("a.css", "a { top: wait(1); }\n", "a { top: wait(1); } /* ALLOW */\n"),
        ("a.nim", "# Waits.\nwait(1)\n", "# Waits.\nwait(1) # ALLOW\n"),
        (
            "a.vue",
            "<template>\n  <p>{{ wait(1) }}</p>\n</template>\n",
            "<template>\n  <p>{{ wait(1) }}</p> <!-- ALLOW -->\n</template>\n",
        ),
        ("Dockerfile", "RUN wait(1)\n", None),
        ("a.ipynb", notebook("wait(1)\n"), notebook("wait(1)  # ALLOW\n")),
        ("a.py", "x = wait(1) + \\\n    2\n", None),
        ("a.py", 'wait(1, """a\nb""")\n', None),
        ("a.json", '{"a": wait(1)}\n', None),
    ],
)
async def test_a_match_is_allowed_in_the_languages_own_comment(editor, repo, name, before, after):
    rule(repo, "forbid:\n  - wait(1")
    buffer = editor.open(repo.root / name, before)
    await until(buffer.marked, [("wait(1", "Error")])
    if after is None:
        assert list(await buffer.actions("wait", only=["quickfix"])) == ["Open “No sleeping”"]
        return
    await buffer.act("wait", "Allow")
    assert buffer.text == after.replace("ALLOW", "lore-ls: allow rule-id")
    await until(buffer.marked, [])


async def test_a_rule_that_cannot_be_read_does_not_pass_in_silence(editor, repo, pay):
    rule(repo, "symbol: refund\nforbid:\n  - /(/", "pay.py")
    buffer = editor.open(pay)
    await until(lambda: buffer.marked("invalid"), [("def refund(receipt):", "Warning")])


async def test_a_notes_rules_are_checked_on_their_own_lines_as_they_are_typed(editor, repo, pay):
    buffer = editor.open(rule(repo, "symbol: charge\nforbid:\n  - gateway\nrequire:\n  - range(3)", "pay.py"))
    for slip in ("- /(/", "- {patern: x}", "- {kind: [x}"):
        buffer.replace("  - gateway\n", f"  - gateway\n  {slip}\n")
        await until(lambda: buffer.marked("invalid"), [(slip, "Error")])
        buffer.replace(f"  {slip}\n", "")
    await until(buffer.diagnostics, [])
    buffer.replace("range(3)", "range(3)\n  - gateway.cancel")
    await until(buffer.marked, [("- gateway.cancel", "Error")])
    assert "missing from pay.py:4" in buffer.diagnostics()[0][2]
    buffer.replace("charge", "refund")
    await until(buffer.marked, [("- range(3)", "Error")])


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("forbid:\n  - {", "pattern", "example"),
        ("forbid: [{pat", "pattern", "example"),
        ("forbid:\n  - {pattern: 'f({a: 1})', not: {has: {kind: x, ", "pattern", "field"),
        ("forbid:\n  - {has: {kind: x},\n     ", "pattern", "example"),
        ("forbid:\n  - {any: [{kind: x}, {", "pattern", "matches"),
        ("forbid:\n  - {inside: {stopBy: e", "neighbor", "end"),
        ("require:\n- pattern:\n    ", "context", "strictness"),
        ("require:\n- has:\n    kind: x\n\n    st", "pattern", "field"),
        ("require:\n- has:\n    kind: x\n  ", "pattern", "example"),
        ("forbid:\n  - if (x) {\n  - ", "pattern", "example"),
        ("forbid:\n  - time.sl", None, None),
        ("forbid:\n  - {pattern: 'f(a, ", None, None),
        ("forbid:\n  - kind: ca", None, None),
    ],
)
async def test_what_is_offered_inside_a_rule(typed, first, last):
    offers = complete_rule(typed.split("\n"))
    words = list(offers.words) if offers else [None]
    assert (words[0], words[-1]) == (first, last)


async def test_add_takes_rules_and_verify_a_reason(editor, repo, pay):
    require_rules()
    place = {"uri": pay.as_uri(), "line": 4, "title": "Retry", "scope": "team"}
    for bad, cause in (({"require": ["nowhere()"]}, "nowhere"), ({"forbid": "x"}, "must be a list")):
        with pytest.raises(JsonRpcException, match=cause):
            await editor.command("add", **place, **bad)
    added = await editor.command(
        "add", **place, require=["range(3)"], forbid=["gateway.send", {"pattern": "eval($A)"}], advisory=True
    )
    assert [one["form"] for one in added["rules"]] == ["code", "code", "ast-grep"] and added["advisory"]
    assert any("pay.py:6" in one for one in added["remarks"]) and any("pay.py:6" in one for one in editor.messages())

    buffer = editor.open(pay)
    await editor.command("verify", note=added["noteUri"], reason="Still *three* tries")
    hover = await buffer.hover("def charge")
    assert "**Requires:** `range(3)`" in hover and "advisory" in hover and r": Still \*three\* tries" in hover
    assert (await editor.command("verify", note=added["noteUri"], reason=" "))["verified_reason"] is None


async def test_a_rules_text_stays_text_in_the_hover(editor, repo):
    rule(repo, "forbid:\n  - '`a` ![x](https://example.com/x) <b>'")
    hover = await editor.open(repo.write("pay.py", PAY)).hover("import")
    assert "**Forbids:** `` `a` ![x](https://example.com/x) <b> ``" in hover
