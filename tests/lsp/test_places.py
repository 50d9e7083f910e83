"""Ranges, several places and globs in an editor."""

from pathlib import Path

import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from tests.lsp.editor import CAPABILITIES, PAY, editor_with, note, until

pytestmark = pytest.mark.asyncio(loop_scope="module")

POST = """\
import bank


def post(batch):
    audit(batch)
    # The bank wants these steps in this order.
    ledger = bank.open(batch.day)
    ledger.lock(timeout=30)
    ledger.append(batch.entries)
    ledger.release(flush=True)
    return batch.number


def audit(batch):
    print(batch.entries)
"""
STEPS = POST[POST.index("    ledger = ") : POST.index("    return")]
CHANGED = "the code has changed since this was written"


async def add(buffer, **arguments):
    defaults = {"uri": buffer.uri, "title": "Keep it", "type": "warning", "scope": "team"}
    return await buffer.editor.command("add", **defaults | arguments)


async def state(buffer):
    [record] = (await buffer.editor.command("list", uri=buffer.uri))["records"]
    return record["line"], record["end_line"] or record["line"], record["freshness"]


def stored(repo):
    [record] = repo.json("list")
    return record["line"], record["end_line"] or record["line"], record["freshness"]


@pytest_asyncio.fixture(loop_scope="module")
async def post(editor, repo):
    """An open file with a warning on a comment and the four lines below it."""
    file = repo.write("post.py", POST)
    repo.commit()
    buffer = editor.open(file)
    await add(buffer, line=6, endLine=10)
    assert await buffer.hints() == {6: "Keep it"}
    return buffer


@pytest.mark.parametrize(
    ("start", "end", "lines"),
    [
        ("# The bank", "    return batch", (6, 10)),
        ("# The bank", "batch.number", (6, 11)),
        ("\n    ledger = ", ".append", (7, 9)),
        ("    return batch", "def audit", (11, None)),
    ],
)
async def test_a_selection_makes_a_range(editor, repo, start, end, lines):
    buffer = editor.open(repo.write("post.py", POST))
    await buffer.act(start, "Add a team note", to=end)
    draft = Path(to_fs_path(editor.client.shown_documents[0].uri))
    draft.write_text(draft.read_text().replace("\n# ", "\n# In order", 1))
    assert [(one["line"], one["end_line"]) for one in repo.json("list")] == [lines]


async def test_all_of_a_range_has_the_hover_and_its_first_line_the_mark(editor, post):
    for text in ("# The bank", "ledger.lock", "flush"):
        assert "warning · team · fresh · on lines 6-10" in await post.hover(text)
    assert [await post.hover(text) for text in ("audit", "return batch")] == ["", ""]
    assert "Resolve “Keep it”" in await post.actions("flush")
    await until(post.diagnostics, [(6, "Information", "Keep it")])
    assert editor.client.diagnostics[post.uri][0].range.end.line == 5


async def test_a_change_to_the_last_of_five_lines(repo, post):
    post.replace("flush=True", "flush=False")
    await until(lambda: [found[:2] for found in post.diagnostics()], [(6, "Warning")])
    assert "-ledger.release(flush=True)\n+ledger.release(flush=False)" in await post.hover("ledger.lock")
    post.save()
    assert await state(post) == stored(repo) == (6, 10, "changed")
    await post.act("ledger.lock", "Verify")
    assert await state(post) == stored(repo) == (6, 10, "fresh")


async def test_a_comment_whose_four_lines_are_deleted(editor, repo, post):
    post.replace(STEPS, "")
    assert await post.hints() == {6: "Keep it (changed)"}
    post.save()
    assert await state(post) == stored(repo) == (6, 6, "changed")
    post.close()
    again = editor.open(post.file)
    again.insert("\n", before="import")
    assert await again.hints() == {7: "Keep it (changed)"}


async def test_a_range_grows_shrinks_and_is_restored_by_undo(post):
    post.insert("import os\n", before="import bank")
    post.insert("    ledger.check()\n", before="    ledger.append")
    assert await state(post) == (7, 12, "changed")
    post.replace("    ledger.check()\n", "")
    assert await state(post) == (7, 11, "fresh")
    post.replace("    # The bank wants these steps in this order.\n", "")
    post.replace("    ledger.release(flush=True)\n", "")
    assert await state(post) == (7, 9, "changed")
    post.insert("    ledger.release(flush=True)\n", before="    return")
    post.insert("    # The bank wants these steps in this order.\n", before="    ledger = ")
    assert await state(post) == (7, 11, "fresh")


async def test_a_last_line_that_is_deleted_saved_and_put_back(repo, post):
    post.replace("    ledger.release(flush=True)\n", "")
    post.save()
    assert await state(post) == (6, 9, "changed")
    post.insert("    ledger.release(flush=True)\n", before="    return")
    assert await state(post) == (6, 10, "fresh")
    post.save()
    assert await state(post) == stored(repo) == (6, 10, "fresh")


async def test_a_range_moves_with_cut_and_paste(editor, repo, post):
    cut = POST[POST.index("    # The bank") : POST.index("    return")]
    post.replace(cut, "")
    assert "(" in "".join((await post.hints()).values())
    post.insert(cut, before="    audit(batch)")
    assert (await state(post))[:2] == (5, 9)
    post.replace(cut, "")
    post.insert(cut, before="    return")
    assert await state(post) == (6, 10, "fresh")


async def test_both_ends_hold_while_the_file_is_half_typed(post):
    post.insert("x = f(1, [\n", before="def post")
    post.insert("    if (\n", before="    ledger.append")
    assert "fresh · on lines 7-12" in await post.hover("flush")


async def test_a_save_stores_a_range_that_only_tracking_could_follow(repo, post):
    post.replace("The bank wants these steps in this order.", "Queued overnight.")
    for number, line in enumerate(STEPS.splitlines()):
        post.replace(line.strip(), f"queue.push_{number}(job)\n    sleep({number})")
    post.save()
    assert await state(post) == stored(repo) == (6, 14, "changed")


async def test_a_note_is_reattached_to_a_selection(repo, post):
    await post.act("ledger.lock", "Reattach “Keep it” to the selected lines", to="batch.number")
    assert stored(repo) == (8, 11, "changed")


async def test_a_note_shows_at_each_place_and_says_which_have_changed(editor, repo, pay):
    limits = repo.write("my_app/__init__.py", "RETRIES = 3\n")
    buffer, other = editor.open(pay), editor.open(limits)
    await add(buffer, line=5, also=["pay.py:11-13", f"{limits.as_uri()}#L1"])
    assert (await buffer.hints(), await other.hints()) == ({5: "Keep it", 11: "Keep it"}, {1: "Keep it"})
    links = f"Also on [pay.py:5]({buffer.uri}#L5), [my_app/\\_\\_init\\_\\_.py:1]({other.uri}#L1)"
    assert links in await buffer.hover("cancel")

    other.replace("3", "5")
    spread = "Changed: my_app/__init__.py:1. Not changed: pay.py:5, pay.py:11-13"
    await until(buffer.diagnostics, [(line, "Warning", f"Keep it ({CHANGED}. {spread})") for line in (5, 11)])
    assert "Not changed: pay.py:5, pay.py:11-13." in await other.hover("RETRIES")
    related = editor.client.diagnostics[buffer.uri][0].related_information
    assert [(one.location.uri, one.location.range.start.line + 1, "changed" in one.message) for one in related] == [
        (buffer.uri, 11, False),
        (other.uri, 1, True),
    ]
    await buffer.act("cancel", "Verify “Keep it”: it still holds at its 3 places")
    assert await other.hints() == {1: "Keep it"}


async def test_reattaching_moves_the_place_under_the_cursor(editor, pay):
    buffer = editor.open(pay)
    added = await add(buffer, line=5, also=["pay.py:13"])
    moved = await buffer.act("if receipt", "Reattach “Keep it” from pay.py:13", to="(receipt.number")
    assert [(one["line"], one["end_line"]) for one in moved["places"]] == [(5, None), (11, 13)]
    moved = await editor.command("reattach", note=added["id"], uri=buffer.uri, line=5, endLine=6, place=1, also=[])
    assert [(one["line"], one["end_line"]) for one in moved["places"]] == [(5, 6)]


async def test_a_lost_place_is_named_at_the_others_and_reattached_alone(editor, repo, pay):
    buffer, gone = editor.open(pay), repo.write("limits.py", "RETRIES = 3\n")
    await add(buffer, line=5, also=["limits.py:1"])
    gone.unlink()
    lost = "Keep it (lost: its code was not found in limits.py. Lost: limits.py. Not changed: pay.py:5)"
    await until(buffer.diagnostics, [(5, "Warning", lost)])

    async def is_offered():
        return "Reattach “Keep it” from limits.py here" in await buffer.actions("cancel")

    await until(is_offered, True)
    moved = await buffer.act("cancel", "Reattach “Keep it” from limits.py here")
    assert [one["line"] for one in moved["places"]] == [5, 13]


async def test_saving_one_place_does_not_end_the_tracking_of_another(editor, repo):
    one, other = (editor.open(repo.write(name, "a = 0\nlimit = max_retries(3)\nz = 0\n")) for name in ("a.py", "b.py"))
    await add(one, line=2, also=["b.py:2"])
    for buffer in (one, other):
        await buffer.hints()
        for old, new in (
            ("limit", "queue"),
            ("max_retries(3", "open_channel(name"),
            ("a = 0", "import os"),
            ("z", "y"),
        ):
            buffer.replace(old, new)
    one.save()
    other.save()
    await other.hints()
    assert [(place["line"], place["freshness"]) for place in repo.json("list")[0]["places"]] == [(2, "changed")] * 2


async def test_a_glob_shows_in_the_files_that_match(editor, repo):
    files = [repo.write(f"src/{name}", "x = 1\n") for name in ("a/pay.py", "a/pay.js", "old/pay.py")]
    matching, *others = map(editor.open, files)
    await add(matching, uri=(repo.root / "src/**/*.py").as_uri(), exclude=["src/old"])
    unsaved = editor.open(repo.root / "src/new/refund.py", "y = 2\n")
    for buffer in (matching, unsaved):
        assert await buffer.hints() == {1: "Keep it"}
        assert r"on src/\*\*/\*.py except old" in await buffer.hover(" = ")
    assert [(await buffer.hints(), await buffer.hover("x")) for buffer in others] == [({}, "")] * 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"line": 7, "endLine": 5}, "ends before it starts"),
        ({"line": 5, "endLine": 99}, "past the end"),
        ({"endLine": 5}, "needs its first line"),
        ({"also": "pay.py:5"}, "must be a list of strings"),
        ({"also": [5]}, "must be a list of strings"),
        ({"also": ["../pay.py:5"]}, "outside"),
        ({"also": ["**/*.rs"]}, "matches no file"),
    ],
)
async def test_a_bad_place_is_refused(editor, repo, pay, arguments, cause):
    with pytest.raises(JsonRpcException, match=cause):
        await add(editor.open(pay), **arguments)
    assert not (repo.root / ".lore").exists()


def lose_the_line(editor, repo):
    """Returns the note's id, and the buffer in which its line has given way to two that are much alike."""
    note(repo, "pay.py", "cancel")
    repo.commit()
    twins = "gateway.cancel(receipt.first)\n    gateway.cancel(receipt.other)"
    buffer = editor.open(repo.write("pay.py", PAY.replace("gateway.cancel(receipt.number)", twins)))
    return repo.json("list")[0]["id"], buffer


async def test_keeping_the_symbol_of_a_gone_line_is_a_stated_choice(editor, repo, pay):
    _, buffer = lose_the_line(editor, repo)
    offered = await buffer.actions("def refund", trigger_kind=types.CodeActionTriggerKind.Automatic)
    assert next(iter(offered)).startswith("Reattach “Keep it” to pay.py:1")
    assert not any("still holds" in title for title in offered)
    await buffer.act("def refund", "Keep “Keep it” on the whole of refund")
    assert stored(repo) == (10, 10, "fresh")


async def test_a_client_that_cannot_ask_keeps_the_symbol_and_is_told(editor, repo, pay):
    id, buffer = lose_the_line(editor, repo)
    await editor.command("verify", note=id, uri=buffer.uri)
    assert stored(repo) == (10, 10, "fresh")
    [said] = (one.message for one in editor.client.messages)
    assert "refund" in said
    assert "reattach" in said


@pytest.mark.parametrize(("choice", "line"), [("receipt.other", 14), ("whole of refund", 10)])
async def test_a_plain_verify_of_a_gone_line_asks(repo, pay, choice, line):
    async with editor_with(CAPABILITIES | {"window": {"showMessage": {}}}) as editor:
        id, buffer = lose_the_line(editor, repo)
        answers = ["dismissed", choice]

        @editor.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
        def answer(params):
            wanted = answers.pop(0)
            return next((action for action in params.actions if wanted in action.title), None)

        with pytest.raises(JsonRpcException, match=r"gone from refund, so it is not verified; reattach it \(the like"):
            await editor.command("verify", note=id, uri=buffer.uri)
        await editor.command("verify", note=id, uri=buffer.uri)
        assert stored(repo) == (line, line, "fresh")


async def test_slips_in_a_note_file_are_reported_on_their_lines(editor, repo, pay):
    keys = "path: pay.py\nline: 7\nend_line: 5\ntype: warn\nstatus: done\nalso:\n  - ../out.py"
    file = repo.write(".lore/notes/slips.md", f"---\n{keys}\n---\n# Slips\n")
    repo.commit()
    buffer = editor.open(file)
    await until(lambda: [severity for _, severity, _ in buffer.diagnostics()], ["Warning"] * 4)
    found = {line: message for line, _, message in buffer.diagnostics()}
    assert "ends before it starts" in found.pop(4)
    assert "did you mean 'warning'?" in found.pop(5)
    assert "did you mean 'resolved'?" in found.pop(6)
    assert "left out" in found.pop(8)
    buffer.replace("warn", "warning")
    await until(lambda: len(buffer.diagnostics()), 3)


async def test_a_saved_glob_that_matches_nothing_is_reported(editor, repo, pay):
    buffer = editor.open(repo.write(".lore/notes/glob.md", "---\npath: .\nmatch: '*.rs'\n---\n# Glob\n"))
    await until(lambda: [found[:2] for found in buffer.diagnostics()], [(3, "Warning")])
    assert "matches no file" in buffer.diagnostics()[0][2]


@pytest.mark.parametrize(
    "also", ["[pay.py#refund, 'pay.py:7']", "\n- pay.py#refund\n- line: 7\n  path: pay.py", "written by the server"]
)
async def test_a_note_file_links_to_each_place(editor, repo, pay, also):
    if also.startswith("written"):
        file = repo.root / (await add(editor.open(pay), line=5, also=["pay.py#refund", "pay.py:7"]))["file"]
    else:
        file = repo.write(".lore/notes/typed.md", f"---\npath: pay.py\nline: 5\nalso: {also}\n---\n# Typed\n")
        repo.commit()
    buffer = editor.open(file)
    links = await editor.client.text_document_document_link_async(types.DocumentLinkParams(buffer.id))
    assert [link.target for link in links] == [f"{pay.as_uri()}#L{line}" for line in (5, 10, 7)]
    assert len({buffer.offset(link.range.start) for link in links}) == 3
    assert all(buffer.text.startswith("pay.py", buffer.offset(link.range.start)) for link in links)
