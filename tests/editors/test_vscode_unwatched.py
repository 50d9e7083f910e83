"""VS Code with a notes folder that its file watcher does not see, as on Linux after a project's first note."""

from tests.editors.vscode.workbench import until, workbench
from tests.lsp.editor import PAY, note


def test_a_notes_tab_shows_a_rewrite_and_can_be_saved_again(repo, tmp_path_factory):
    repo.write("pay.py", PAY)
    file = note(repo, "pay.py", "for attempt")
    repo.commit()
    with workbench(
        repo.root, tmp_path_factory.mktemp("vscode"), {"files.watcherExclude": {"**/.lore/**": True}}
    ) as code:
        code.icon.click()
        code.menu("Keep it", "Open Note")
        code.shows(file.name)
        code.change_type_to_todo()
        code.type_at_end("Ask first.")
        code.press("Control+S")
        until(lambda: "Ask first." in file.read_text(), True)
        assert "type: todo" in file.read_text()
