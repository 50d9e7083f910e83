"""Changes on disk, and finding each file's project. The client never reports a file's change."""

import shutil
from urllib.parse import quote

import pytest
from lsprotocol import types

from tests.lsp.editor import PAY, editor_with, note, until
from tests.scratch import Repo
from tests.systems.needs import needs

pytestmark = pytest.mark.asyncio(loop_scope="module")

ON_LOOP = [(5, "Information", "Keep it")]


async def test_a_first_note_then_an_edit_by_hand_then_its_removal(editor, repo, pay):
    buffer = editor.open(pay)
    await until(lambda: buffer.uri in editor.client.diagnostics, True)
    for _ in range(2):
        file = note(repo, "pay.py", "for attempt")
        await until(buffer.diagnostics, ON_LOOP)
        file.write_text(file.read_text().replace("Keep it", "Keep this"))
        await until(buffer.diagnostics, [(5, "Information", "Keep this")])
        shutil.rmtree(repo.root / ".lore")
        await until(buffer.diagnostics, [])


async def test_a_note_from_another_lore_ls_shows_in_the_very_next_hover(editor, repo, pay):
    buffer = editor.open(pay)
    assert await buffer.hover("for attempt") == ""
    note(repo, "pay.py", "for attempt", scope="personal")
    assert "Keep it" in await buffer.hover("for attempt")


async def test_switching_to_a_branch_without_the_code_and_back(editor, repo, pay):
    file = note(repo, "pay.py", "def charge")
    repo.commit()
    written = file.read_bytes()
    repo.git("switch", "-qc", "bare")
    repo.write("pay.py", "import os\n")
    repo.commit()
    repo.git("switch", "-q", "main")
    buffer = editor.open(pay)
    for branch, severity in (("bare", "Warning"), ("main", "Information")):
        repo.git("switch", "-q", branch)
        buffer.set(repo.read("pay.py"))
        await until(lambda: [found[1] for found in buffer.diagnostics()], [severity])
    await until(lambda: editor.diagnostics(file), [])
    assert file.read_bytes() == written


async def test_a_commit_that_gives_a_note_its_history_is_noticed(editor, repo):
    buffer = editor.open(repo.write("pay.py", PAY))
    repo.write(".lore/notes/a.md", "---\npath: pay.py\nline: 4\nsnippet: 'def charge(amount):'\ntype: warning\n---\n")
    repo.git("add", "-A")
    buffer.replace("3", "5")
    await until(buffer.diagnostics, [(4, "Information", "a")])
    repo.git("commit", "-qm", "first")
    await until(lambda: [found[1] for found in buffer.diagnostics()], ["Warning"])


async def test_a_note_follows_its_file_although_the_old_buffer_lingers(editor, repo, pay):
    note(repo, "pay.py", "for attempt")
    repo.commit()
    old = editor.open(pay)
    await until(old.diagnostics, ON_LOOP)
    repo.git("mv", "pay.py", "billing.py")
    await until(editor.open(repo.root / "billing.py").diagnostics, ON_LOOP)
    await until(old.diagnostics, [])


async def test_code_that_turns_up_later_in_a_new_folder_is_found(editor, repo, pay):
    file = note(repo, "pay.py", "for attempt")
    repo.commit()
    editor.open(repo.write("other.py", ""))
    (repo.root / "new/deep").mkdir(parents=True)
    pay.unlink()
    await until(lambda: len(editor.diagnostics(file)), 1)
    repo.write("new/deep/billing.py", PAY)
    await until(lambda: editor.diagnostics(file), [])


async def test_a_worktree_sees_the_main_checkouts_personal_notes(editor, repo, pay, tmp_path):
    repo.git("worktree", "add", "-q", str(tmp_path / "tree"))
    buffer = editor.open(Repo(tmp_path / "tree").root / "pay.py")
    await until(lambda: buffer.uri in editor.client.diagnostics, True)
    note(repo, "pay.py", "for attempt", scope="personal")
    await until(buffer.diagnostics, ON_LOOP)
    added = await editor.command("add", uri=buffer.uri, line=4, title="From the worktree")
    assert added["noteUri"].startswith(f"{repo.root.as_uri()}/.lore/local/")


async def test_a_package_has_its_own_notes_and_inherits_the_rest(editor, repo):
    file = repo.write("packages/pay/pay.py", PAY)
    note(repo, ".", title="Top")
    (file.parent / ".lore").mkdir()
    buffer = editor.open(file)
    added = await editor.command("add", uri=buffer.uri, line=5, title="Inner", scope="team")
    assert added["file"] == "packages/pay/.lore/notes/inner.md"
    assert await buffer.hints() == {1: "Top", 5: "Inner"}


@needs("posix", "Windows allows no colon in a name")
async def test_answers_use_the_clients_spelling_of_a_symlinked_root(editor, repo, pay, tmp_path):
    note(repo, "pay.py", "for attempt")
    (tmp_path / "c: link").symlink_to(repo.root)
    root = f"{tmp_path.as_uri()}/c%3a%20link"
    buffer = editor.open(pay, uri=f"{root}/p%61y.py")
    await until(buffer.diagnostics, ON_LOOP)
    assert f"({root}/.lore/notes/keep-it.md)" in await buffer.hover("for attempt")
    buffer.id = types.TextDocumentIdentifier(pay.as_uri())
    assert "Keep it" in await buffer.hover("for attempt")


@pytest.mark.parametrize("uri", ["untitled:Untitled-1", "git:/pay.py?ref", "file://", "file:///%00", "file://[", "x"])
async def test_what_is_no_file_is_harmless(editor, uri):
    buffer = editor.open(None, "x = 1\n", uri=uri)
    buffer.replace("1", "2")
    assert (await buffer.hover("x"), await buffer.hints(), await buffer.actions("x")) == ("", {}, {})
    assert editor.messages() == []


async def test_the_home_folder_is_not_indexed_until_it_has_notes(home):
    folder = Repo(home)
    file = folder.write("deep/pay.py", PAY)
    async with editor_with(rootUri=folder.root.as_uri()) as editor:
        buffer = editor.open(file)
        assert await buffer.hover("for attempt") == ""
        assert await editor.command("list") == {"records": [], "invalid": [], "attention": 0, "total": 0}
        assert not (home / "lore/cache").exists()
        folder.write("deep/.lore/notes/a.md", "---\npath: pay.py\nsymbol: charge\n---\n# By hand\n")
        await until(buffer.diagnostics, [(4, "Hint", "By hand")])


async def test_two_roots_a_plain_folder_and_the_users_notes(repo, pay, tmp_path, home):
    plain = Repo(tmp_path / "plain ü")
    file = plain.write("src/pay.py", PAY)
    note(repo, "pay.py", "for attempt")
    folders = [{"uri": one.root.as_uri(), "name": "root"} for one in (repo, plain)]
    async with editor_with(workspaceFolders=folders, initializationOptions={"notifyNotesChanged": True}) as editor:
        buffer = editor.open(file)
        await buffer.act("def charge", "Add a team note")
        await editor.command("add", uri=buffer.uri, line=4, title="Plain")
        assert await buffer.hints() == {4: "Plain"}
        listed = (await editor.command("list"))["records"]
        assert {(one["root"], one["path"]) for one in listed} == {
            (repo.root.as_uri(), "pay.py"),
            (f"{tmp_path.as_uri()}/{quote('plain ü')}", "src/pay.py"),
        }
        await until(lambda: "lore-ls/notesChanged" in editor.heard, True)
        Repo(home).write("lore/notes/mine.md", "# Tabs, always\n")
        await until(lambda: holds(buffer.hover("import"), "Tabs, always"), True)
        change = types.WorkspaceFoldersChangeEvent([], [types.WorkspaceFolder(repo.root.as_uri(), "root")])
        editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(change))
        assert [one["title"] for one in (await editor.command("list"))["records"]] == ["Tabs, always", "Plain"]


async def holds(answer, text):
    return text in await answer
