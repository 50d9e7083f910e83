"""On macOS and Windows, every front end knows a file by its real name, however it is asked for."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from lore_ls import Lore
from lore_ls.settings import cache_folder, sessions_file
from tests.hooks.session import Session, titles
from tests.lsp.editor import editor_with, until
from tests.mcp.agent import connect, ids
from tests.names.mac_disk import finds_as
from tests.names.shop import (
    COMPOSED,
    DECOMPOSED,
    OTHER,
    PAY,
    misspell,
    places,
    places_warm_and_cold,
    stored_paths,
    write,
)
from tests.scratch import Repo
from tests.sessions import samples


def shouted(repo):
    """The repository's root, spelt in another case."""
    return repo.root.with_name("SHOP")


def lay_out(repo):
    repo.write("Src/Pay.py", PAY)
    repo.commit()
    return write(repo.root, "Src/Pay.py", "Line", 3)


def rename(repo, with_git):
    """Turns `Src/Pay.py` into `src/pay.py`."""
    if with_git:
        repo.git("mv", "Src/Pay.py", "Src/pay.py")
        repo.git("mv", "Src", "between")
        repo.git("mv", "between", "src")
    else:
        os.rename(repo.root / "Src/Pay.py", repo.root / "Src/pay.py")
        os.rename(repo.root / "Src", repo.root / "src")


def clone(repo, tmp_path):
    """A teammate's checkout, on Linux if the tests run there."""
    repo.commit()
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    return Repo(tmp_path / "clone")


@pytest.mark.parametrize("with_git", [True, False])
def test_notes_follow_a_rename_that_changes_only_the_case(mac, tmp_path, with_git):
    lay_out(mac)
    folder = write(mac.root, "Src", "Folder")
    mac.write("AGENTS.md", "Charges are made in `Src/Pay.py`.\n")
    mac.commit()
    assert places(mac.root)["Line"] == ("Src/Pay.py", 3, "line")

    rename(mac, with_git)
    expected = {"Line": ("src/pay.py", 3, "line"), "Folder": ("src/", None, "path")}
    assert places_warm_and_cold(mac.root, "Src/Pay.py") == expected

    write(mac.root, "src/pay.py", "New", 2)
    assert mac.run("edit", folder.id, "--body", "Because.").returncode == 0
    assert stored_paths(mac) == sorted(["Src/Pay.py", "src/pay.py", "src/" if with_git else "Src/"])
    teammate, in_git = clone(mac, tmp_path), "src/pay.py" if with_git else "Src/Pay.py"
    found = places(teammate.root, in_git)
    assert (found["Line"], found["New"]) == ((in_git, 3, "line"), (in_git, 2, "line"))

    mac.replace("src/pay.py", "amount, attempt", "amount")
    with Lore(mac.root) as lore:
        assert [(one.rule, one.path) for one in lore.check(since="HEAD")] == [("changed", "src/pay.py")] * 2
        stale = [one.message for one in lore.check(docs=True) if one.rule == "reference"]
    assert ["src/pay.py" in message for message in stale] == [True] * with_git


def test_the_command_stores_real_names_and_keeps_one_cache(mac):
    for path in ("Src/Refund.py", "Src/Api/Cards.py", "Src/Api/Old/Cards.py"):
        mac.write(path, PAY)
    (mac.root.parent / "link").symlink_to("SHOP")
    places_typed = ["refund.py:2", "--also", "API/**/*.py", "--exclude", "api/OLD"]
    note = mac.json("add", *places_typed, "--title", "Keep", "--team", cwd=shouted(mac) / "SRC")
    assert stored_paths(mac) == ["Src/Api/", "Src/Refund.py"]
    assert [(one["match"], one["exclude"]) for one in note["places"]] == [(None, []), ("**/*.py", ["Old"])]

    through_link = mac.root.parent / "LINK"
    moved = [through_link / ".LORE/Notes/KEEP.md", "src/api/cards.py#charge", "--place", "1"]
    assert mac.json("reattach", *map(str, moved), cwd=through_link)["path"] == "Src/Api/Cards.py"
    assert places(shouted(mac), mac.root / "SRC/API/CARDS.PY") == {"Keep": ("Src/Api/Cards.py", 1, "line")}
    assert len(list(cache_folder().glob("index/*.db"))) == 1


@pytest.mark.parametrize(("git_composes", "real"), [("true", COMPOSED), ("false", DECOMPOSED)])
def test_accents_are_stored_as_git_stores_them(mac, tmp_path, git_composes, real):
    if not finds_as(mac.root, COMPOSED, DECOMPOSED):
        pytest.skip("this disk minds Unicode form")
    mac.git("config", "core.precomposeunicode", git_composes)
    mac.write(f"{DECOMPOSED}/{DECOMPOSED}.py", PAY)
    mac.write(f"{DECOMPOSED}/.lore/notes/all.md", "---\npath: '*.py'\n---\n# Package\n")
    mac.commit()
    path = f"{real}/{real}.py"
    for title, name in (("Composed", COMPOSED), ("Decomposed", DECOMPOSED.upper())):
        note = write(mac.root, f"{name}/{name}.py", title, 3)
        assert (note.path, f"path: {real}.py" in mac.read(note.file)) == (path, True)
    for name in (COMPOSED, DECOMPOSED):
        assert places(mac.root, f"{name}/{name}.py").keys() == {"Composed", "Decomposed", "Package"}
    assert places(clone(mac, tmp_path).root)["Decomposed"][1:] == (3, "line")


def test_a_misspelt_note_stays_on_a_file_that_git_ignores_or_that_was_rewritten(mac):
    mac.write(".gitignore", "Local.env\n")
    for path in ("Local.env", "Pay.py"):
        mac.write(path, PAY)
        misspell(mac, write(mac.root, path, path), path.lower())
        mac.write(path, OTHER)
    assert places(mac.root) == {path: (path, None, "path") for path in ("Local.env", "Pay.py")}


def test_a_note_file_that_is_renamed_by_case_is_one_note(mac):
    note = lay_out(mac)
    os.rename(mac.root / note.file, mac.root / ".lore/notes/LINE.md")
    with Lore(mac.root) as lore:
        assert [one.file for one in lore.records()] == [".lore/notes/LINE.md"]
    assert write(mac.root, "Src", "Line").file == ".lore/notes/line-2.md"


def test_the_hook_knows_a_file_by_any_spelling(mac):
    lay_out(mac)
    assert titles(Session(mac, shouted(mac)).read(shouted(mac) / "src/PAY.py")) == ["Line"]
    session = Session(mac, shouted(mac) / "SRC", session_id="s2")
    assert titles("".join(session.shell("cat pay.py"))) == ["Line"]
    assert "Src/Pay.py" in session.edit(shouted(mac) / "src/pay.py", "amount, attempt", "amount")


async def test_the_mcp_server_knows_a_file_by_any_spelling(mac):
    note = lay_out(mac)
    async with connect(shouted(mac)) as agent:
        assert ids(await agent.call("lore_read", path=str(shouted(mac) / "SRC/pay.py"))) == [note.id]
        await agent.write("src/PAY.py", "Second", line=2, scope="team")
        rename(mac, with_git=True)
        assert len(ids(reply := await agent.call("lore_read", path="Src/Pay.py"))) == 2
    assert "Pay.py" not in reply
    assert stored_paths(mac) == ["Src/Pay.py"] * 2


async def test_an_editor_is_answered_under_the_uri_that_it_opened(mac):
    lay_out(mac)
    async with editor_with(rootUri=shouted(mac).as_uri()) as editor:
        buffer = editor.open(shouted(mac) / "src/PAY.py")
        await until(lambda: [line for line, *_ in buffer.diagnostics()], [3])
        buffer.insert("import gateway\n", before="def charge")
        assert "Line" in await buffer.hover("receipt =")

        rename(mac, with_git=True)
        buffer.insert("import time\n", before="def charge")
        await until(lambda: [line for line, *_ in buffer.diagnostics()], [5])
        assert "Line" in await buffer.hover("receipt =")
        assert [uri for uri, found in editor.client.diagnostics.items() if found] == [buffer.uri]


def test_sessions_have_one_project_and_real_names(mac, home):
    lay_out(mac)
    steps = [
        samples.user("Retry less."),
        samples.edit("src/pay.py", "while True:", "for attempt in range(3):"),
        samples.agent("Done."),
    ]
    samples.write("claude-code", home, shouted(mac), steps)
    assert mac.run("capture").returncode == 0
    [session] = mac.json("session", "list", cwd=shouted(mac))
    assert (session["project"], session["edits"]) == ("Shop", [{"path": "Src/Pay.py", "symbol": "charge"}])
    rename(mac, with_git=False)
    assert session["id"] in [one["id"] for one in mac.json("list", "src/pay.py", "--sessions")]


def test_projects_that_were_begun_under_two_spellings_become_one(folding_disk, tmp_path):
    plain, other = Repo(Path(tempfile.mkdtemp(dir=folding_disk), "Shop")), Repo(tmp_path / "other")
    for folder in (plain, other):
        folder.write(".lore/notes/.gitkeep", "")
        folder.json("session", "save", "--title", "Before", "--summary", folder.root.name)
    with closing(sqlite3.connect(sessions_file())) as db, db:
        db.execute("UPDATE repositories SET folder = ? WHERE project = 2", [str(shouted(plain))])
    plain.json("session", "save", "--title", "After", "--summary", "Later.")
    assert len(plain.json("session", "list")) == 3
    assert [one["name"] for one in plain.json("project", "list")] == ["Shop"]


def test_check_names_the_note_that_the_disk_cannot_hold(mac):
    note = lay_out(mac)
    mac.commit()
    assert "for one file" not in mac.run("check").stdout
    blob = mac.git("rev-parse", f"HEAD:{note.file}").strip()
    mac.git("-c", "core.ignorecase=false", "update-index", "--add", "--cacheinfo", f"100644,{blob},.lore/notes/Line.md")
    assert "takes .lore/notes/Line.md and .lore/notes/line.md for one file" in mac.run("check").stdout


def test_what_is_staged_is_checked_under_its_new_names(mac, monkeypatch):
    monkeypatch.setenv("LORE_HOME", str(mac.root.parent / "lore"))
    lay_out(mac)
    mac.commit()
    assert mac.run("check", "--staged").returncode == 0
    rename(mac, with_git=True)
    mac.replace("src/pay.py", "amount, attempt", "amount")
    mac.git("add", "-A")
    done = mac.run("check", "--staged", cwd=shouted(mac))
    assert (done.returncode, done.stdout.partition(":")[0]) == (1, "src/pay.py")
