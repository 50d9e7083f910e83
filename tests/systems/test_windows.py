"""The command, the hook and both servers with Windows's own paths, files and programs. `.ci/wine` runs these."""

import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from types import SimpleNamespace

import pytest

from lore_ls import settings
from lore_ls.compiler.models.providers import choose_model
from lore_ls.compiler.prompt import build_schema
from lore_ls.errors import LoreError
from lore_ls.notes import store
from lore_ls.setup.files import store_setting
from tests.cli.shop import PAY, note
from tests.hooks.session import Session, run_hook, titles
from tests.hooks.test_capture import captured
from tests.lsp.editor import editor_with
from tests.mcp.agent import connect
from tests.scratch import LORE_LS
from tests.sessions import samples
from tests.systems.needs import needs

pytestmark = needs("windows")

FOLDERS = [r"{DRIVE}:{back}", "{drive}:{forth}", "/{drive}{forth}", "/{drive}:{forth}", "/cygdrive/{drive}{forth}"]


def spell(template, folder):
    drive, back = folder.drive[0], str(folder)[2:]
    return template.format(DRIVE=drive.upper(), drive=drive.lower(), back=back, forth=back.replace("\\", "/"))


@pytest.mark.parametrize(
    ("typed", "place"),
    [
        (r"{DRIVE}:{back}\src\pay.py:2", (PAY, 2, None, None)),
        ("/{drive}{forth}/src/pay.py:2-4", (PAY, 2, 4, None)),
        (r".\src\pay.py#refund", (PAY, 8, None, None)),
        (r"src\**\*.py", ("src/", None, None, "**/*.py")),
        ("src\\", ("src/", None, None, None)),
    ],
)
def test_a_place_is_stored_with_slashes(shop, typed, place):
    added = shop.json("add", spell(typed, shop.root), "--title", "Aux")
    assert (added["path"], added["line"], added["end_line"], added["places"][0].get("match")) == place
    assert added["file"] == ".lore/local/aux-note.md"


@pytest.mark.parametrize("typed", ["nul", "con:1", r"Q:\other\a.py:3", "Q:a.py"])
def test_a_device_or_another_drive_is_refused(shop, typed):
    done = shop.run("add", typed, "--title", "T")
    assert done.returncode == 1 and done.stderr.startswith("lore-ls: ") and done.stderr.count("\n") == 1


def test_the_current_folder_may_be_on_another_drive(shop):
    note(shop, "Retry", "charge")
    if shop.root.drive == os.environ["SYSTEMDRIVE"]:
        pytest.skip("needs a second drive")
    done = shop.run("list", cwd=os.environ["SYSTEMROOT"], env={"LORE_ROOT": str(shop.root)})
    assert "Retry" in done.stdout, done.stderr


@pytest.mark.parametrize("template", FOLDERS)
def test_the_hook_understands_each_spelling_of_a_folder(shop, template):
    note(shop, "Retry", "charge", type="warning")
    folder = spell(template, shop.root)
    tools = [("Read", "file_path", f"{folder}/src\\pay.py"), ("Bash", "command", f"cd '{folder}/src' && cat pay.py")]
    for number, (tool, key, value) in enumerate([*tools, ("PowerShell", "command", r"Get-Content .\src\pay.py")]):
        session = Session(shop, session_id=str(number))
        assert titles(session.send("PreToolUse", cwd=folder, tool_name=tool, tool_input={key: value})) == ["Retry"], (
            tool
        )


async def test_the_mcp_server_understands_each_spelling_of_a_folder(shop):
    note(shop, "税抜き", "charge")
    async with connect(shop.root) as agent:
        await agent.write(r"src\pay.py", "Refunds", line=8)
        for template in FOLDERS:
            reply = await agent.call("lore_read", path=f"{spell(template, shop.root)}/{PAY}")
            assert "税抜き" in reply and "Refunds" in reply, template


@pytest.mark.parametrize("start", ["file:///{DRIVE}:{forth}", "file:///{drive}%3A{forth}"])
async def test_the_language_server_answers_in_the_editors_spelling(shop, start):
    note(shop, "税抜き", text="range(3)", type="warning")
    async with editor_with(rootUri=spell(start, shop.root)) as editor:
        buffer = editor.open(shop.root / PAY, uri=f"{spell(start, shop.root)}/{PAY}")
        assert "税抜き" in await buffer.hover("range(3)")
        added = await editor.command("add", uri=buffer.uri, line=8, title="Refunds", body="Why.")
        assert added["noteUri"].startswith(spell(start, shop.root))


def test_the_hook_that_setup_writes_runs_and_captures_after_it_has_ended(shop, home):
    note(shop, "税抜き", "charge", type="warning")
    store_setting(settings.AUTO_CAPTURE, True)
    assert shop.run("setup", "claude-code", "--yes").returncode == 0
    hooks = json.loads((home / ".claude/settings.json").read_bytes())["hooks"]
    read = Session(shop).payload("PreToolUse", tool_name="Read", tool_input={"file_path": str(shop.root / PAY)})
    command = hooks["PreToolUse"][0]["hooks"][0]["command"]
    answer = subprocess.check_output(command, shell=True, input=json.dumps(read).encode())
    assert "税抜き" in json.loads(answer)["hookSpecificOutput"]["additionalContext"]

    transcript = samples.write("claude-code", home, shop.root, samples.WEBHOOKS)
    run_hook(shop, Session(shop, session_id=samples.SESSION, transcript_path=str(transcript)).payload("SessionEnd"))
    assert len(captured()) == 1


def test_a_repositorys_own_git_exe_is_not_run(shop):
    shutil.copy(LORE_LS, shop.root / "git.exe")
    assert shop.json("add", f"{PAY}:2", "--title", "T")["author"] == "tester"


@pytest.fixture(params=["replace", "move"])
def change(request, tmp_path):
    """A note's file, and a call that gives it a new text where it is, or in another folder."""
    file = store.create(tmp_path / "notes", "Retry", b"old")
    folder = file.parent if request.param == "replace" else tmp_path / "local"
    return file, lambda: store.move(file, folder, b"old", b"new", tmp_path)


def test_a_write_waits_for_a_reader(change, tmp_path):
    file, write = change
    with file.open("rb") as reader:
        threading.Timer(0.3, reader.close).start()
        write()
    assert [one.read_bytes() for one in tmp_path.glob("*/*")] == [b"new"]


def test_a_read_only_note_leaves_no_copy(change, tmp_path):
    file, write = change
    file.chmod(0o444)
    # Windows refuses to replace such a file, and wine does not.
    with suppress(LoreError):
        write()
    assert list(tmp_path.glob("*/*")) == [file]


def install_script(folder, name, script):
    """Puts a program behind a batch file, as npm and VS Code do."""
    folder.mkdir()
    (folder / f"{name}.py").write_text(f"import json, pathlib, sys\n{script}")
    (folder / f"{name}.cmd").write_text(f'@echo off\n"{sys.executable}" "%~dp0{name}.py" %*\n')
    return folder / f"{name}.cmd"


@pytest.mark.parametrize("spelling", ["code --wait", '"{}" --wait'])
def test_the_editor_may_be_a_batch_file_that_saves_as_notepad_did(shop, tmp_path, spelling):
    script = r"pathlib.Path(sys.argv[2]).write_bytes(b'# \x93New\x94\r\n\r\nText.\r\n')"
    program = install_script(tmp_path / "Program Files", "code", script)
    env = {"EDITOR": spelling.format(program), "PATH": f"{program.parent};{os.environ['PATH']}"}
    edited = shop.json("edit", note(shop, "Old").id, env=env)
    assert (edited["title"], edited["body"]) == ("“New”", "Text.")


def test_the_schema_reaches_a_model_behind_a_batch_file(tmp_path, monkeypatch):
    script = """
if "--json-schema" in sys.argv:
    reply = {"claims": [sys.stdin.buffer.read().decode(), json.loads(sys.argv[sys.argv.index("--json-schema") + 1])]}
    print(json.dumps({"type": "result", "structured_output": reply}))
"""
    program = install_script(tmp_path / "Two Words", "claude", script)
    monkeypatch.setenv("PATH", str(program.parent))
    monkeypatch.setenv("LORE_MODEL_PROVIDER", "claude-cli")
    schema = build_schema(SimpleNamespace(summary=""), "balanced")
    assert json.loads(choose_model().backend.complete("Find.", "税抜き", schema)) == {"claims": ["税抜き", schema]}


def test_the_demo_and_the_doctor_pass(shop):
    for command in ("demo", "doctor"):
        done = shop.run(command)
        assert done.returncode == 0, done.stdout + done.stderr
