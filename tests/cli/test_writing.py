import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.shop import PAY
from tests.cli.terminal import in_terminal
from tests.scratch import LORE_LS, Repo
from tests.systems.needs import needs


def test_init_sets_up_the_git_root_once(shop):
    assert "lore-ls add" in shop.run("init", cwd="src").stdout
    assert (shop.root / ".lore/notes").is_dir() and not (shop.root / "src/.lore").exists()
    shop.write(".lore/.gitignore", "local/\nmine\n")
    assert shop.json("init") == {"root": shop.root.as_posix(), "created": []}
    assert shop.read(".lore/.gitignore") == "local/\nmine\n"


def test_init_gives_a_named_folder_its_own_notes(shop):
    shop.run("init", "src")
    assert shop.json("add", PAY, "--title", "Pay", "--team")["file"] == "src/.lore/notes/pay.md"


def test_init_outside_git_uses_the_current_folder(tmp_path):
    folder = Repo(tmp_path / "plain")
    assert folder.json("init")["root"] == folder.root.as_posix()
    assert Repo(folder.root / "inner").json("init")["root"] == (folder.root / "inner").as_posix()


def test_add_is_personal_by_default_and_shows_the_line(shop):
    text = shop.run("add", "pay.py:2", "--title", "Retry", "--body", "Keep it.", cwd="src").stdout
    [added] = shop.json("list")
    assert (added["scope"], added["path"], added["line"], added["body"]) == ("personal", PAY, 2, "Keep it.")
    assert "2 | for attempt in range(3):" in text and f"lore-ls share {added['id']}" in text
    assert shop.git("status", "--porcelain") == ""


def test_add_takes_a_symbol_type_scope_and_piped_body(shop):
    options = ["--symbol", "refund", "--type", "Warning", "--team", "--body", "-"]
    added = shop.json("add", PAY, "--title", "Refund", *options, stdin="Première\n\nligne\n")
    assert (added["line"], added["type"], added["scope"], added["body"]) == (8, "warning", "team", "Première\n\nligne")


def test_a_user_note_is_written_from_any_folder_and_holds_everywhere(shop, tmp_path):
    shop.json("add", ".", "--title", "Short names", "--user", cwd="src")
    assert [one["scope"] for one in Repo.create(tmp_path / "other").json("list")] == ["user"]


def test_add_without_a_body_does_not_wait_for_stdin(shop):
    with subprocess.Popen([LORE_LS, "add", PAY, "--title", "Bare"], cwd=shop.root, stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0
    assert shop.json("list")[0]["body"] == ""


def test_a_place_may_be_absolute_or_end_in_a_column(shop):
    for place in (f"{shop.root / PAY}:2", f"{PAY}:2:5", "src\\pay.py:2"):
        added = shop.json("add", place, "--title", "T")
        assert (added["path"], added["line"]) == (PAY, 2)


@needs("posix", "Windows allows no colon in a name")
def test_a_name_may_hold_a_colon(shop):
    shop.write("log:12", "one\ntwo\n")
    for place, line in {"log:12": None, "log:12:2": 2}.items():
        added = shop.json("add", place, "--title", "T")
        assert (added["path"], added["line"]) == ("log:12", line)


@pytest.mark.parametrize(
    ("place", "message"),
    [(f"{PAY}:99", "has no line 99"), (f"{PAY}:0", "has no line 0"), ("src/pai.py:1", f"did you mean {PAY}")],
)
def test_a_place_that_is_not_there_is_refused(shop, place, message):
    done = shop.run("add", place, "--title", "T")
    assert done.returncode == 1
    assert message in done.stderr
    assert not (shop.root / ".lore").exists()


@pytest.fixture
def add_with_editor(shop, tmp_path):
    """Runs `add` in a terminal, with an editor that runs the Python given on `file`."""

    def run(script, place=f"{PAY}:1"):
        editor = tmp_path / "editor.py"
        editor.write_text(f"import os, pathlib, sys\nfile = pathlib.Path(sys.argv[1])\n{script}")
        env = {"EDITOR": shlex.join([sys.executable, str(editor)]), "TMPDIR": str(tmp_path)}
        return in_terminal(shop, [LORE_LS, "add", place, "--title", "Retry"], env=env)

    return run


def test_the_editor_supplies_the_body(shop, add_with_editor, tmp_path):
    assert add_with_editor("file.write_text(file.read_text().replace('Retry', 'Retries') + 'Keep it.')")[0] == 0
    assert [(one["title"], one["body"]) for one in shop.json("list")] == [("Retries", "Keep it.")]
    assert not list(tmp_path.glob("*.md"))


def test_the_editor_does_not_open_for_a_bad_place(add_with_editor):
    code, screen = add_with_editor("print('opened')", f"{PAY}:99")
    assert code == 1
    assert "has no line 99" in screen and "opened" not in screen


@pytest.mark.parametrize("script", ["file.write_text('')", "sys.exit(1)"])
def test_the_editor_can_cancel(shop, add_with_editor, tmp_path, script):
    assert add_with_editor(script)[0] == 1
    assert shop.json("list") == []
    assert not list(tmp_path.glob("*.md"))


@pytest.mark.parametrize("mishap", [f"os.remove({PAY!r})", "sys.exit(1)"])
def test_typed_text_outlives_a_failure(add_with_editor, mishap):
    code, screen = add_with_editor(f"file.write_text('An hour of thought.')\n{mishap}")
    assert code == 1
    assert Path(screen.split("kept in ")[1].split("\n")[0]).read_text() == "An hour of thought."
