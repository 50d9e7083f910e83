"""What an editor asks of all the notes without reading them."""

from contextlib import closing

from lore_ls.actor import PERSON
from lore_ls.workspace import reads
from lore_ls.workspace.workspace import Workspace
from tests.workspace.project import NOTED, add_note, lay_out


def test_the_token_changes_when_the_records_do_and_only_then(repo):
    lay_out(repo)
    note, file, text = add_note(repo), repo.root / "shop/pay.py", repo.read("shop/pay.py")
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        steps = [
            (lambda: workspace.set_buffer(file, text), False),
            (lambda: workspace.set_buffer(file, text + "\nLAST = 1\n"), False),
            (lambda: workspace.set_buffer(file, "\n" + text), True),
            (lambda: workspace.set_buffer(file, "\n" + text.replace(NOTED, NOTED.replace("30", "60"))), True),
            (lambda: workspace.set_buffer(file, None), True),
            (lambda: repo.write("shop/pay.py", "\n\n" + text), True),
            (lambda: repo.write(note.file, repo.read(note.file).replace("Keep the key", "Keep that key")), True),
            ((repo.root / note.file).unlink, True),
        ]
        for step, is_change in steps:
            token, records = reads.compute_change_token(workspace), reads.list_records(workspace)
            step()
            workspace.expire_notes()
            assert (reads.compute_change_token(workspace) != token, reads.list_records(workspace) != records) == (
                is_change,
            ) * 2


def test_titles_match_by_every_word_in_any_case(repo):
    lay_out(repo)
    for name, title in enumerate(["STRASSE one", "One Straße", "one"]):
        repo.write(f".lore/notes/{name}.md", f"---\npath: README.md\n---\n# {title}\n")
    repo.write(".lore/notes/d.md", "---\npath: README.md\nstatus: resolved\n---\n# One strasse, resolved\n")
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        assert {one.title for one in reads.find_by_title(workspace, "straße ONE", 9)} == {"STRASSE one", "One Straße"}
        assert len(reads.find_by_title(workspace, "", 2)) == 2


def test_a_lost_note_shows_in_the_unsaved_text_that_its_code_is_pasted_into(repo):
    lay_out(repo)
    repo.commit()
    note, text = add_note(repo), repo.read("shop/pay.py")
    (repo.root / "shop/pay.py").unlink()
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        workspace.set_buffer(repo.root / "shop/stock.py", "LEVELS = {}\n")
        assert reads.read(workspace, "shop/stock.py") == []
        workspace.set_buffer(repo.root / "shop/stock.py", text)
        assert [(one.id, one.line) for one in reads.read(workspace, "shop/stock.py")] == [(note.id, note.line)]
