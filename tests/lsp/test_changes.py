"""What an editor is told about a change to noted code."""

import pytest

from tests.lsp.editor import PAY, note, until

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_changed_note_names_what_was_removed_and_the_commit(editor, repo, pay):
    note(repo, "pay.py", "cancel", body="`cancel` must come first.")
    repo.commit()
    repo.write("pay.py", PAY.replace("cancel", "void"))
    repo.git("commit", "-qam", "Use *void*, see [why](https://example.com) <b>")
    buffer = editor.open(pay)
    hover = await buffer.hover("void")
    assert "The change removed `cancel`" in hover
    assert r"Use \*void\*, see \[why\]\(https://example.com) &lt;b>" in hover
    assert "-gateway.cancel(receipt.number)\n+gateway.void(receipt.number)" in hover
    await until(lambda: len(buffer.diagnostics()), 1)
    assert all(part in buffer.diagnostics()[0][2] for part in ("removed `cancel`", "Use *void*"))


async def test_a_change_to_an_imported_constant_reaches_the_file_that_reads_it(editor, repo):
    limits = repo.write("limits.py", "RETRIES = 3\n")
    text = "from limits import RETRIES\n" + PAY.replace("range(3)", "range(RETRIES)")
    buffer = editor.open(repo.write("pay.py", text))
    note(repo, "pay.py", "for attempt")
    repo.commit()

    def severities():
        return [severity for _, severity, _ in buffer.diagnostics()]

    await until(severities, ["Information"])
    other = editor.open(limits)
    other.replace("3", "0")
    await until(severities, ["Warning"])
    assert "+RETRIES = 0" in await buffer.hover("for attempt")
    other.close()
    await until(severities, ["Information"])
    repo.write("limits.py", "RETRIES = 10\n")
    await until(severities, ["Warning"])
