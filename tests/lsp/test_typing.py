"""Notes while someone types, and what a save stores."""

import pytest
from lsprotocol import types

from tests.lsp.editor import CAPABILITIES, PAY, editor_with, note, until

pytestmark = pytest.mark.asyncio(loop_scope="module")

REFUND = PAY[PAY.index("def refund") :]


def rewrite_beyond_recognition(buffer):
    for old, new in (("gateway.cancel", "ledger.write_off"), ("receipt.number", "account, why='fraud'")):
        buffer.replace(old, new)
    buffer.replace("refund(receipt):\n    if receipt is None:\n        return None", "dispute(account):\n    audit()")
    buffer.replace("fraud')\n    return None", "fraud')\n    return account.total")


async def test_lines_added_above_move_the_note_at_once_and_leave_its_file_alone(editor, repo, pay):
    file = note(repo, "pay.py", "for attempt")
    written = file.read_bytes()
    buffer = editor.open(pay)
    buffer.insert("# padding\n" * 10, before="import")
    assert "Keep it" in await buffer.hover("for attempt")
    buffer.save()
    assert await buffer.hints() == {15: "Keep it"}
    await until(buffer.diagnostics, [(15, "Information", "Keep it")])
    assert file.read_bytes() == written


async def test_a_deleted_lines_note_does_not_go_to_its_twin_and_undo_brings_it_back(editor, repo, pay):
    note(repo, "pay.py", 14)
    buffer = editor.open(pay)
    buffer.replace("number)\n    return None\n", "number)\n")
    assert await buffer.hints() == {10: "Keep it (line gone)"}
    assert "The noted line is gone from refund" in await buffer.hover("def refund")
    buffer.set(PAY)
    assert await buffer.hints() == {14: "Keep it"}


async def test_cut_and_paste_within_and_between_files(editor, repo, pay):
    note(repo, "pay.py", "cancel")
    buffer, other = editor.open(pay), editor.open(repo.write("back.py", "import gateway\n"))
    buffer.replace(REFUND, "")
    assert await buffer.hints() == {1: "Keep it (lost)"}
    buffer.insert(f"{REFUND}\n\n", before="def charge")
    assert await buffer.hints() == {7: "Keep it"}
    buffer.replace(REFUND, "")
    other.set(f"import gateway\n{REFUND}")
    assert (await buffer.hints(), await other.hints()) == ({}, {5: "Keep it"})
    buffer.set(PAY)
    assert (await other.hints(), await buffer.hints()) == ({}, {13: "Keep it"})


async def test_a_save_stores_a_line_that_only_tracking_could_follow(editor, repo, pay):
    file = note(repo, "pay.py", "cancel")
    buffer = editor.open(pay)
    rewrite_beyond_recognition(buffer)
    assert await buffer.hints() == {12: "Keep it (changed)"}
    assert "write_off" not in file.read_text()
    buffer.save()
    assert await buffer.hints() == {12: "Keep it (changed)"}
    [record] = repo.json("list")
    assert (record["line"], record["symbol"], record["freshness"]) == (12, "dispute", "changed")


async def test_a_save_stores_it_also_when_the_file_is_written_first(editor, repo, pay):
    file = note(repo, "pay.py", "cancel")
    buffer = editor.open(pay)
    rewrite_beyond_recognition(buffer)
    pay.write_bytes(buffer.text.encode())
    await buffer.hints()
    editor.client.text_document_did_save(types.DidSaveTextDocumentParams(buffer.id))
    assert await buffer.hints() == {12: "Keep it (changed)"}
    assert "write_off" in file.read_text()


async def test_nothing_is_stored_during_a_merge(editor, repo, pay):
    file = note(repo, "pay.py", "cancel")
    written = file.read_bytes()
    repo.write(".git/MERGE_HEAD", repo.commit())
    buffer = editor.open(pay)
    rewrite_beyond_recognition(buffer)
    buffer.save()
    await buffer.hints()
    assert file.read_bytes() == written


async def test_a_note_that_is_moved_from_outside_is_no_longer_tracked(editor, repo, pay):
    file = note(repo, "pay.py", "cancel")
    buffer = editor.open(pay)
    buffer.insert("\n", before="import")
    assert await buffer.hints() == {14: "Keep it"}
    assert repo.run("reattach", file, "pay.py:5").returncode == 0
    assert list(await buffer.hints()) == [6]


@pytest.mark.parametrize(
    ("typed", "before"),
    [('"""', "import gateway"), ("x = f(1, [\n", "def charge"), ("if (\n    ", "return receipt"), ("(", "amount):")],
)
async def test_nothing_flickers_while_the_file_is_half_typed(editor, repo, pay, typed, before):
    for text in ("def charge", "for attempt", "cancel"):
        note(repo, "pay.py", text)
    buffer = editor.open(pay)
    buffer.insert(typed, before=before)
    expected = {buffer.line_of(text): "Keep it" for text in ("def charge", "for attempt", "cancel")}
    assert await buffer.hints() == expected
    buffer.save(types.TextDocumentSaveReason.AfterDelay)
    assert await buffer.hints() == expected
    await until(buffer.diagnostics, [(line, "Information", "Keep it") for line in expected])
    assert all(len(params.diagnostics) == 3 for params in editor.published if params.uri == buffer.uri)


async def test_nothing_flickers_when_an_automatic_save_is_on_disk_before_its_notice(editor, repo, pay):
    file = note(repo, "pay.py", "def charge")
    written, buffer = file.read_bytes(), editor.open(pay)
    buffer.insert("abs(", before="receipt\n")
    assert await buffer.hints() == {4: "Keep it"}
    pay.write_bytes(buffer.text.encode())
    assert [one["freshness"] for one in (await editor.command("list", uri=buffer.uri, line=4))["records"]] == ["fresh"]
    buffer.save(types.TextDocumentSaveReason.AfterDelay)
    assert await buffer.hints() == {4: "Keep it"}
    assert file.read_bytes() == written
    buffer.save()
    assert await buffer.hints() == {4: "Keep it (changed)"}


async def test_a_change_shows_once_the_text_parses_again(editor, repo, pay):
    note(repo, "pay.py", "def charge")
    buffer = editor.open(pay)
    buffer.insert("abs(", before="receipt\n")
    assert await buffer.hints() == {4: "Keep it"}
    buffer.replace("abs(receipt", "abs(receipt)")
    assert await buffer.hints() == {4: "Keep it (changed)"}


async def test_an_error_that_the_saved_file_has_does_not_hide_changes(editor, repo):
    file = repo.write("pay.py", f"{PAY}\n\nx = $\n")
    note(repo, "pay.py", "for attempt")
    buffer = editor.open(file)
    buffer.replace("3", "5")
    assert await buffer.hints() == {5: "Keep it (changed)"}


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 18), ("utf-16", 13), ("utf-32", 12)])
async def test_odd_characters_in_each_position_encoding(repo, encoding, width):
    odd = repo.write("odd.py", "a = 1\n\f\nb = '\u2028'\rc = 2\r\nddd = 'é😀\u2028'\ne = 5\n")
    latin = repo.write("latin.py", "# café\nname = 'thé'\n".encode("latin-1"))
    note(repo, "odd.py", 5)
    note(repo, "latin.py", 2)
    async with editor_with(CAPABILITIES | {"general": {"positionEncodings": [encoding]}}) as editor:
        buffer, other = editor.open(odd), editor.open(latin, "# café\nname = 'thé'\n")
        buffer.insert("!", before="\u2028'\ne")
        buffer.insert("z = '😀'\n", before="c = 2")
        assert await buffer.hints() == {6: "Keep it (changed)"}
        await until(lambda: [line for line, _, _ in buffer.diagnostics()], [6])
        assert editor.client.diagnostics[buffer.uri][0].range.end == types.Position(5, width)
        buffer.replace("!", "")
        assert await buffer.hints() == {6: "Keep it"}
        await until(other.diagnostics, [(2, "Information", "Keep it")])
        assert editor.client.diagnostics[other.uri][0].range.end == other.position(len(other.text) - 1)
