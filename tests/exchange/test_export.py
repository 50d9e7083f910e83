"""`lore-ls export`, and importing what it wrote in a teammate's clone."""

import json
import sys
from contextlib import closing

import pytest

from lore_ls.actor import PERSON
from lore_ls.sessions import links, named_agents, projects, writes
from lore_ls.sessions.records import Draft, EditedCode, Persona
from lore_ls.sessions.store import Store
from lore_ls.text.place import Place
from lore_ls.workspace.workspace import Workspace
from lore_ls.workspace.writes import NewNote, write
from tests.exchange.foreign import SECRET, outcomes, stored
from tests.mcp.agent import PAY
from tests.scratch import Repo
from tests.systems.needs import needs

EVERY_SCOPE = ("--scope", "team", "--scope", "personal", "--scope", "user")


@pytest.fixture
def shop(repo):
    repo.write("src/pay.py", PAY)
    repo.commit()
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        rule = write(
            workspace, Place("src/pay.py", 6), NewNote("Keep the loop", "It drops.", "ai-instruction", "team")
        ).record
        write(workspace, Place("."), NewNote("Short commits", "Always.", scope="user"))
    repo.write(".lore/local/My Note.md", b"---\r\npath: src/\r\nreviewer: ops # kept\r\n---\r\nOnly a body.\r\n")
    store = Store(repo.root)
    with store.writing():
        writes.save(store, Draft(title="Gateway outage", summary="It timed out.", started="2026-01-01"), "first")
        more = {"edits": [EditedCode("src/pay.py", "fee")], "personas": [Persona("ops", "Why")], "tags": ["pay"]}
        writes.save(store, Draft(title="Cap retries ü", decisions=["Three tries"], **more), "second")
        writes.save(store, Draft(title="Elsewhere", project="blog"), "blog")
        links.link(store, "second", "first")
        links.link_record(store, "second", rule.id)
        projects.save_project(store, instructions="Be brief.")
        named_agents.configure_agent(store, "dba", ".", ["sql"])
    return repo


class Teammate(Repo):
    def __init__(self, origin, folder):
        origin.git("clone", "-q", ".", str(folder / "clone"))
        super().__init__(folder / "clone")
        self.home = folder / "their-home"

    def run(self, *args, **options):
        return super().run(*args, **options, env={"LORE_HOME": str(self.home)})


def exported(repo, *arguments):
    done = repo.run("export", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_export_then_import_gives_the_same_records(shop, tmp_path):
    mate, file = Teammate(shop, tmp_path), tmp_path / "out.json"
    exported(shop, *EVERY_SCOPE, "-o", file)
    assert "would be told" in mate.run("import", file, "--dry-run").stdout
    assert not (mate.root / ".lore").exists() and not (mate.home / "sessions.db").exists()
    said = mate.run("import", file).stdout
    assert "team ai-instruction on src/pay.py: Keep the loop" in said and "Be brief." in said

    def notes(repo):
        return {one["id"]: one | {"file": None} for one in repo.json("list")}

    assert notes(mate) == notes(shop) and len(notes(mate)) == 3
    assert mate.read(".lore/notes/keep-the-loop.md") == shop.read(".lore/notes/keep-the-loop.md")
    assert "reviewer: ops # kept" in mate.read(".lore/local/my-note.md") and ".lore/local" not in mate.git(
        "status", "-u"
    )
    ours, theirs = json.loads(file.read_text()), json.loads(exported(mate))
    assert [len(ours[part]) for part in ("sessions", "links", "note_links", "projects", "agents")] == [2, 1, 1, 1, 1]
    assert theirs | {"notes": None} == ours | {"notes": None}
    for repo in (mate, shop):
        assert {item["outcome"] for item in repo.json("import", file)["items"]} == {"unchanged"}


def test_local_changes_survive_an_import(shop, tmp_path):
    file = tmp_path / "out.json"
    exported(shop, "-o", file)
    shop.replace(".lore/notes/keep-the-loop.md", "It drops.", "Mine.")
    assert shop.run("forget", ".lore/local/My Note.md").returncode == 0
    store = Store(shop.root)
    writes.update(store, "second", Draft(summary="Mine."))
    projects.save_project(store, instructions="Mine.")
    document = json.loads(file.read_text())
    document["sessions"][1] |= {"summary": "Theirs.", "updated": "2999-01-01", "weather": "rain"}
    file.write_text(json.dumps(document))

    report = shop.json("import", file)
    assert outcomes(report) == {"second": "kept", "first": "updated"} and outcomes(report, "project") == {
        "repo": "kept"
    }
    assert sorted(outcomes(report, "note").values()) == ["deleted", "kept"]
    first = stored(shop)["first"]
    assert (first["previous_summary"], first["extra"]) == ("It timed out.", {"weather": "rain"})
    assert "Mine." in shop.read(".lore/notes/keep-the-loop.md")

    assert sorted(outcomes(shop.json("import", file, "--overwrite"), "note").values()) == ["added", "updated"]
    assert "It drops." in shop.read(".lore/notes/keep-the-loop.md")
    assert "Mine." in next(store.file.parent.glob("trash/repo/replaced/*.md")).read_text()


def test_bad_notes_are_reported_and_stay_inside(repo, tmp_path):
    good = {"scope": "team", "name": "../../a.md", "text": f"# Token\n\nIt is {SECRET}.\n"}
    faults = [
        {"base": ".."},
        {"base": ".git"},
        {"base": "absent"},
        {"scope": "all"},
        {"text": "---\npath: /x\n---\n# A"},
    ]
    document = {"lore_ls_export": 1, "notes": [*(good | fault for fault in faults), good], "links": [{}], "later": 1}
    done = repo.run("import", repo.write("e.json", json.dumps(document)))
    assert done.returncode == 1 and "Notes: 1 added, 5 failed" in done.stdout and "know them: later" in done.stdout
    assert list(tmp_path.rglob("*.md")) == [repo.root / ".lore/notes/a.md"] and SECRET not in repo.read(
        ".lore/notes/a.md"
    )
    assert "upgrade" in repo.run("import", repo.write("e.json", '{"lore_ls_export": 2}')).stderr


def test_notes_do_not_land_in_another_repository(shop, tmp_path):
    other, file = Repo.create(tmp_path / "other"), tmp_path / "out.json"
    shop.git("remote", "add", "origin", "https://git.example/acme/shop")
    other.git("remote", "add", "origin", "https://git.example/acme/wiki")
    exported(shop, "--scope", "team", "-o", file)
    assert json.loads(file.read_text())["sessions"] == []
    assert "is about git.example/acme/shop" in other.run("import", file).stderr and not (other.root / ".lore").exists()
    assert "exists" in shop.run("export", "-o", file).stderr


def test_markdown_for_a_chat(shop):
    last = exported(shop, "--format", "markdown")
    assert "# Cap retries ü" in last and "- Three tries" in last and "outage" not in last and "loop" not in last
    shop.replace(".lore/notes/keep-the-loop.md", "It drops.", f"The gateway takes {SECRET}.")
    found = exported(shop, "gateway", "--format", "markdown")
    assert "# Gateway outage" in found and "ai-instruction on src/pay.py:6" in found and SECRET not in found
    assert "nothing to export" in shop.run("export", "xylophone", "--format", "markdown").stderr


@needs("posix", "the stand-in for the clipboard is a script")
def test_the_clipboard(shop, tmp_path):
    copier, pasted = tmp_path / "bin/xclip", tmp_path / "pasted"
    copier.parent.mkdir()

    def copy():
        env = {"PATH": str(copier.parent), "DISPLAY": "unused"}
        return shop.run("export", "--format", "markdown", "--id", "first", "--copy", env=env)

    done = copy()
    assert done.returncode == 1 and "no clipboard" in done.stderr and "# Gateway outage" in done.stdout
    copier.write_text(f"#!{sys.executable}\nopen({str(pasted)!r}, 'w').write(open(0).read())\n")
    copier.chmod(0o755)
    assert copy().stdout == pasted.read_text()
    copier.write_text(f"#!{sys.executable}\nraise SystemExit(1)\n")
    assert "xclip failed" in copy().stderr


def test_memory_files(shop, tmp_path):
    folder = tmp_path / "memories"
    exported(shop, "--format", "memory", "-o", folder)
    files = {file.name: file.read_text(encoding="utf-8") for file in folder.iterdir()}
    index = files.pop("MEMORY.md")
    assert len(files) == 4 and all(f"]({name})" in index for name in files)
    assert 'description: "Gateway outage"' in files["gateway-outage-first.md"]
    assert "exists" in shop.run("export", "--format", "memory", "-o", folder).stderr
