"""What a save stores must not keep a note from code that git brings back."""

import pytest

from tests.lsp.editor import PAY, note

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.mark.parametrize("since", ["", "import os\n"], ids=["as it was noted", "with a later commit"])
async def test_a_note_returns_to_its_line_when_a_saved_edit_is_checked_out(editor, repo, pay, since):
    file = note(repo, "pay.py", "cancel")
    repo.write("pay.py", since + PAY)
    repo.commit()
    number = repo.line_of("pay.py", "cancel")
    line = repo.read("pay.py").split("\n")[number - 1]
    buffer = editor.open(pay)
    await buffer.hints()
    end = buffer.text.index(line) + len(line)
    buffer.splice(end, end, f"\n{line}")
    buffer.replace("cancel", "void")
    await buffer.hints()
    buffer.save()
    await buffer.hints()
    assert "void" in file.read_text()
    repo.git("checkout", "pay.py")
    [record] = repo.json("list")
    assert (record["placement"], record["line"], record["freshness"]) == ("line", number, "fresh")
