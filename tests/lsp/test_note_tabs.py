"""A note that is moved, rewritten or forgotten while its tab is open, and drafts."""

from contextlib import suppress
from pathlib import Path

import pytest
from pygls.uris import to_fs_path

from lore_ls.notes.markdown import DRAFT_HINT
from lore_ls.notes.merging import merge_notes
from lore_ls.notes.reader import read_note
from tests.lsp.editor import CAPABILITIES, editor_with, note, until

pytestmark = pytest.mark.asyncio(loop_scope="module")


def stored(repo):
    """Each note's body by its file, or None if the server removes one meanwhile."""
    files = repo.root.glob("**/.lore/*/*.md")
    with suppress(FileNotFoundError):
        return {one.relative_to(repo.root).as_posix(): read_note(one.read_bytes(), one.name).body for one in files}


@pytest.mark.parametrize("how", ["command", "outside", "renamed", "package"])
async def test_text_saved_at_the_old_path_goes_to_the_moved_note(editor, repo, pay, how):
    repo.write("pkg/.lore/notes/.gitkeep", "")
    repo.write("pkg/a.py", "x = 1\n")
    tab = editor.open(note(repo, "pkg/a.py", "x =", scope="personal"))
    await tab.actions("path")
    tab.replace("Because.", "Typed.")
    expected = {"package": ".lore/local/keep-it.md", "renamed": "pkg/.lore/local/b.md"}.get(
        how, "pkg/.lore/notes/keep-it.md"
    )
    if how == "command":
        await editor.command("share", uri=tab.uri)
    elif how == "package":
        await editor.command("reattach", note=tab.uri, uri=pay.as_uri(), line=5)
    else:
        tab.file.rename(repo.root / expected)
    if how != "outside":
        await until(
            lambda: [one[2] for one in tab.diagnostics()],
            [f"This note has moved to {expected}. Saving takes your changes there."],
        )
    for text in ("Typed.", "Typed. More."):
        tab.set(tab.text.replace("Typed.", text))
        tab.save()
        await until(lambda: stored(repo), {expected: text})
    await until(lambda: editor.client.shown_documents[-1].uri, (repo.root / expected).as_uri())
    assert ("path: pay.py" in (repo.root / expected).read_text()) == (how == "package")


@pytest.mark.parametrize("home", [".lore/local/b.md", ".lore/notes/keep-it.md"])
async def test_a_note_that_moved_before_the_server_heard_of_its_tab_is_followed(editor, repo, pay, home):
    file = note(repo, "pay.py", "cancel", scope="personal")
    repo.write(".lore/notes/.gitkeep", "")
    tab = editor.open(file, file.rename(repo.root / home).read_text())
    tab.replace("Because.", "Typed.")
    message = f"This note has moved to {home}. Saving takes your changes there."
    await until(lambda: [one[2] for one in tab.diagnostics()], [message])
    tab.save()
    await until(lambda: stored(repo), {home: "Typed."})


@pytest.mark.parametrize("how", ["saved under a new name", "restored with unsaved text"])
async def test_a_tab_that_opens_without_its_file_loses_nothing(editor, repo, pay, how):
    file = note(repo, "pay.py", "cancel")
    text = file.read_text()
    if how == "saved under a new name":
        editor.open(file).close()
    else:
        text = text.replace("Because.", "Because. Typed.")
    tab = editor.open(file.with_name("other.md"), text)
    await editor.command("scan", uri=pay.as_uri())  # any command that writes has the server look at each tab
    tab.replace("Because.", "Mine.")
    tab.save()
    await editor.command("list", uri=pay.as_uri())
    assert (tab.file.read_text(), stored(repo)[".lore/notes/keep-it.md"]) == (tab.text, "Because.")


async def test_a_client_that_renames_files_takes_the_tab_along(repo, pay):
    workspace = {"applyEdit": True, "workspaceEdit": {"documentChanges": True, "resourceOperations": ["rename"]}}
    async with editor_with(CAPABILITIES | {"workspace": workspace}) as editor:
        editor.open(pay)
        editor.open(note(repo, "pay.py", "cancel", scope="personal")).replace("Because.", "Typed.")
        shared = await editor.command("share", uri=pay.as_uri(), line=13)
        assert stored(repo) == {".lore/notes/keep-it.md": "Because."}
        editor.buffers[shared["noteUri"]].save()
        assert (await editor.command("unshare", uri=shared["noteUri"]))["body"] == "Typed."
        assert stored(repo) == {".lore/local/keep-it.md": "Typed."}
        assert (repo.root / ".lore/local/keep-it.md").as_uri() in editor.buffers


@pytest.mark.parametrize("applies_edits", [True, False])
async def test_a_rewrite_and_unsaved_text_both_stay(editor, repo, pay, applies_edits):
    tab = editor.open(note(repo, "pay.py", "cancel"))
    editor.applies_edits = applies_edits
    tab.replace("Because.", "Typed.")
    await editor.command("verify", uri=tab.uri, reason="Checked")
    await until(lambda: "Checked" in tab.text, applies_edits)
    tab.save()
    await until(lambda: "Checked" in tab.file.read_text(), True)
    assert stored(repo) == {".lore/notes/keep-it.md": "Typed."}


async def test_a_change_that_was_reloaded_and_then_undone_stays_undone(editor, repo, pay):
    tab = editor.open(note(repo, "pay.py", "cancel"))
    before = tab.text
    await editor.command("resolve", uri=tab.uri)
    tab.set(tab.file.read_text())
    tab.set(before)
    tab.save()
    assert (await editor.command("list", uri=tab.uri))["records"][0]["status"] == "open"


@pytest.mark.parametrize("kept", [0, 20, -12, None])
async def test_a_save_that_is_seen_half_done_changes_no_note(editor, repo, pay, kept):
    tab = editor.open(note(repo, "pay.py", "cancel"))
    copy = repo.write(".lore/notes/copy.md", tab.text)
    tab.replace("Because.", "Because.\nTyped.")
    await editor.command("resolve", note=copy.as_uri())
    if kept is None:
        tab.file.unlink()
    else:
        tab.file.write_text(tab.text[:kept])
    typed = tab.text
    await editor.command("reopen", note=copy.as_uri())
    tab.save()
    await editor.command("list", uri=tab.uri)
    assert (tab.text, tab.file.read_text(), "Typed" in copy.read_text()) == (typed, typed, False)


async def test_a_forgotten_note_comes_back_if_its_tab_is_saved(editor, repo, pay):
    tab = editor.open(note(repo, "pay.py", "cancel"))
    tab.replace("Because.", "Typed.")
    await editor.command("forget", uri=tab.uri)
    await until(lambda: ["deleted" in one[2] for one in tab.diagnostics()], [True])
    tab.save()
    await until(tab.diagnostics, [])
    assert stored(repo) == {".lore/notes/keep-it.md": "Typed."}


async def test_a_copy_is_never_merged_away_and_check_reports_its_id(editor, repo, pay):
    tab = editor.open(note(repo, "pay.py", "cancel"))
    repo.write(".lore/notes/copy.md", tab.text)
    tab.replace("Because.", "Typed.")
    tab.save()
    findings = (await editor.command("check", uri=pay.as_uri()))["findings"]
    assert stored(repo) == {".lore/notes/keep-it.md": "Typed.", ".lore/notes/copy.md": "Because."}
    assert sorted(one["message"].partition(" has the id")[0] for one in findings) == sorted(stored(repo))


async def test_a_draft_leaves_nothing_or_a_titled_note_without_the_hint(editor, repo, pay):
    async def draft():
        return editor.open(Path(to_fs_path((await editor.command("add", uri=pay.as_uri(), line=5))["noteUri"])))

    (await draft()).close()
    await until(lambda: stored(repo), {})
    tab = await draft()
    tab.set(f"{tab.text}\nCalls get lost, e.g. at\nnight. So retry.\n")
    tab.save()
    await until(lambda: DRAFT_HINT in tab.file.read_text(), False)
    assert await editor.command("forget", note=tab.uri, onlyDraft=True) == {"discarded": False}
    assert tab.file.read_text().endswith(
        "\n# Calls get lost, e.g. at night\n\nCalls get lost, e.g. at\nnight. So retry.\n"
    )


@pytest.mark.parametrize(
    ("typed", "theirs", "merged"),
    [
        (("doc", "a", "B"), ("todo", "a", "B"), ("doc", "a", "B")),
        (("note", "a\n  - b", "B"), ("todo", "a\n  - c", "B"), ("todo", "a\n  - b\n  - c", "B")),
        (("note", "a", "Mine"), ("note", "a", "Theirs"), ("note", "a", "Mine\nTheirs")),
        (("note", "a", "B\nSame"), ("todo", "a", "B\nSame"), ("todo", "a", "B\nSame")),
    ],
)
async def test_both_sides_of_a_merge_stay(typed, theirs, merged):
    text = "---\npath: a.py\ntype: {}\nforbid:\n  - {}\n---\n# T\n\n{}\n".format
    assert merge_notes(text("note", "a", "B"), text(*typed), text(*theirs), "t.md") == text(*merged)
