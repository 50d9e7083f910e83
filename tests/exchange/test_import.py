"""`lore-ls import` on the files of other tools."""

import json
import os
import shutil
from contextlib import closing

import pytest

from lore_ls.actor import PERSON
from lore_ls.errors import LoreError
from lore_ls.exchange.importer import import_path
from lore_ls.sessions import writes
from lore_ls.sessions.records import Session
from lore_ls.sessions.store import Store
from lore_ls.settings import sessions_file
from lore_ls.workspace.workspace import Workspace
from tests.exchange.foreign import SECRET, LoreConvo, envelope, lines, memora, outcomes, session, stored


def imported(repo, path, **options):
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        return {item.name: item.outcome for item in import_path(workspace, path, **options).items}


def test_an_export_is_scrubbed_found_and_taken_once(repo):
    file = repo.write("any.name", envelope(session("a", summary=f"Pottery, {SECRET}", mood={"key": SECRET, "n": 1})))
    assert "Dry run" in repo.run("import", file, "--dry-run").stdout and not sessions_file().exists()
    assert repo.run("import", file).stdout == "Imported a LoreConvo export.\n  Sessions: 1 added\n"
    assert imported(repo, file) == {"a": "unchanged"}
    assert [hit["id"] for hit in repo.json("search", "pottery")] == ["a"]
    assert stored(repo)["a"]["extra"] == {"mood": {"key": "[REDACTED:github-token]", "n": 1}}
    assert SECRET.encode() not in sessions_file().read_bytes()


def test_bad_lines_are_named_and_the_rest_is_taken(repo):
    rows = ['{"id": "cut', session("a"), 3, session("b", tags="x"), session("c", start_date="Tuesday"), {"id": "d"}]
    done = repo.run("import", repo.write("e.jsonl", lines(*rows).encode() + b'{"id": "\xff"}\n'))
    assert done.returncode == 1 and "2 added, 5 failed" in done.stdout
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == [f"line {n}" for n in (1, 3, 4, 6, 7)]
    assert stored(repo)["c"]["extra"] == {"start_date_text": "Tuesday"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_a_windows_shell_wrote(repo, encoding):
    assert imported(repo, repo.write("e.json", envelope(session("a")).encode(encoding))) == {"a": "added"}


@pytest.mark.parametrize("data", [b"", b"[]", b"\0\xff", b"[" * 100_000, envelope(session("a")).encode()[:-9]], ids=len)
def test_what_is_no_export_is_refused(repo, data):
    with pytest.raises(LoreError, match="empty, cut short or of an unknown kind"):
        imported(repo, repo.write("e.json", data))
    assert not sessions_file().exists()


def test_a_slip_in_an_edited_export_is_located(repo):
    with pytest.raises(LoreError, match="fails at line 2, column"):
        imported(repo, repo.write("e.json", b'{"sessions": [\n{"id": "a",}]}'))


def test_a_later_export_updates_only_what_was_not_touched_here(repo):
    first = repo.write("1.json", envelope(*map(session, ["same", "mine", "gone"])))
    later = [session(id, summary="New.", previous_summary="Capped the retries.") for id in ("same", "mine", "gone")]
    second = repo.write("2.json", envelope(*later))
    imported(repo, first)
    writes.pin(Store(repo.root), "mine")
    writes.delete(Store(repo.root), "gone")
    assert imported(repo, second) == {"same": "updated", "mine": "kept", "gone": "deleted"}
    assert imported(repo, first)["same"] == "kept"
    assert imported(repo, second, on_conflict="overwrite") == {"same": "unchanged", "mine": "updated", "gone": "added"}
    assert stored(repo)["mine"]["pinned"]


def test_a_captured_session_gives_way_only_to_a_written_one(repo):
    for id in ("auto", "written"):
        writes.put(
            Store(repo.root), Session(id=id, title="Ours", started="2026-03-01", source="captured", branch="fix")
        )
    file = repo.write("e.json", envelope(session("auto", tags=["auto-captured"]), session("written")))
    assert imported(repo, file) == {"auto": "kept", "written": "updated"}
    assert stored(repo)["written"]["branch"] == "fix"


def test_an_interrupted_import_stores_nothing(repo, monkeypatch):
    file, put = repo.write("e.json", envelope(session("a"), session("b"))), writes.put

    def interrupted(store, one, **options):
        if one.id == "b":
            raise KeyboardInterrupt
        return put(store, one, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writes, "put", interrupted)
        imported(repo, file)
    assert imported(repo, file) == {"a": "added", "b": "added"}


def test_sessions_without_a_project_can_be_given_one(repo):
    file = repo.write("e.json", envelope(session("a", project=None)))
    assert "--project" in repo.run("import", file).stdout
    assert imported(repo, file, project=".") == {"a": "updated"}
    assert imported(repo, file, project="other") == {"a": "unchanged"}
    assert stored(repo)["a"]["project"] == "repo"


@pytest.mark.parametrize("is_new", [False, True])
def test_a_loreconvo_database_in_use(repo, tmp_path, is_new):
    theirs = LoreConvo(tmp_path / "a #1?" / "sessions.db" if os.name != "nt" else tmp_path / "sessions.db", is_new)
    theirs.add("projects", name="repo", instructions="Be brief.", expected_skills=["sql"])
    theirs.add("sessions", **session("old", decisions="not JSON", origin_machine="desk"))
    theirs.add("sessions", **session("new", tags=["pay"], external_tool_session=1, reasoning_notes="Because."))
    theirs.add("session_skills", session_id="new", skill_name="sql", invocation_count=4)
    theirs.add("persona_sessions", session_id="new", persona_name="ops:db", relevance_note="Why")
    theirs.add("session_links", from_session_id="new", to_session_id="old", link_type="supersedes")
    theirs.add("session_links", from_session_id="old", to_session_id="new", link_type="auto:cooccurrence")
    theirs.add("memory_digests", project="repo", disabled=1)
    theirs.db.executescript("CREATE TABLE later (session_id, x); INSERT INTO later VALUES ('old', 1), ('none', 2)")
    if is_new:
        theirs.add("anti_pattern_sessions", session_id="old")
        theirs.add("agent_context_configs", agent_name="dba", project="repo", topics_json=["sql"], enabled=1)
        item = {"project": "repo", "created_at": "2026-03-02T00:00:00Z", "session_id": "new"}
        theirs.add("memory_items", id="cents", item_type="decision", title="Use cents", body="Floats round.", **item)
        theirs.add("memory_items", id="ask", item_type="open_question", title="Which?", closed_at="2026-03-03", **item)
    files = [theirs.file, theirs.file.with_name("sessions.db-wal")]
    before = [file.read_bytes() for file in files]

    report = repo.json("import", theirs.file)
    assert {item["outcome"] for item in report["items"]} == {"added"} and len(report["items"]) == 4 + 5 * is_new
    assert [item["name"] for item in report["items"] if item["instructs"]] == ["repo"]
    assert [remark.split()[0] for remark in report["remarks"]] == ["Rows", "Automatic", "Digests,"]
    assert [file.read_bytes() for file in files] == before
    found = stored(repo)
    old, new = found["old"], found["new"]
    assert (old["decisions"], old["superseded"], old["tags"]) == (["not JSON"], True, ["anti-pattern"] * is_new)
    assert (old["extra"]["origin_machine"], old["extra"]["later"]) == ("desk", [{"x": 1}])
    assert (new["skills"], new["personas"], new["external"]) == (["sql"], [{"name": "ops:db", "note": "Why"}], True)
    if is_new:
        assert (found["cents"]["decisions"], found["ask"]["expired"]) == (["Use cents"], True)

    copy = shutil.copytree(theirs.file.parent, tmp_path / "backup", ignore=shutil.ignore_patterns("*-shm", "repo"))
    assert set(imported(repo, copy / "sessions.db").values()) == {"unchanged"}
    assert imported(repo, repo.write("e.json", envelope(session("new", tags=["pay"])))) == {"new": "unchanged"}
    theirs.db.close()


def test_other_databases_are_refused(repo):
    imported(repo, repo.write("e.json", envelope(session("a"))))
    with pytest.raises(LoreError, match="not LoreConvo's database"):
        imported(repo, sessions_file())
    with pytest.raises(LoreError, match="cannot read"):
        imported(repo, repo.write("cut.db", sessions_file().read_bytes()[:5000]))


def test_a_memora_export(repo):
    repo.git("remote", "add", "origin", "https://git.example/acme/shop.git")
    rows = [
        memora(
            "a", "Redis — port", {"value": "It is 6380.", "cue_indices": "cache port||redis"}, project_key="acme/shop"
        ),
        memora("b", "Tabs", """index='Tabs' value="Don't use\\ntabs." cue_indices='style'""", scope="user"),
        memora("c", "Nested", {"id": "Nested", "metadata": {"value": "Inside."}}),
        memora("d", "Gone from its store", None),
        {"sidecar": {"ulid": "e"}, "memory": None},
    ]
    file = repo.write("m.jsonl", lines(*rows))
    assert imported(repo, file) == dict.fromkeys("abcd", "added") | {"line 5": "failed"}
    assert imported(repo, file) == dict.fromkeys("abcd", "unchanged") | {"line 5": "failed"}
    found = stored(repo)
    assert [found[id]["summary"] for id in "abcd"] == ["It is 6380.", "Don't use\ntabs.", "Inside.", ""]
    assert (found["a"]["cues"], found["a"]["project"], found["b"]["scope"]) == (["cache port", "redis"], "shop", "user")
    assert (found["a"]["started"][:10], found["a"]["extra"]["sidecar"]["usage_shown"]) == ("2026-05-28", 3)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("# Release steps\n\nTag first.", "Release steps"),
        ("\ufeff## Release steps ##\r\nTag first.\r\n", "Release steps"),
        ("Release steps\n===\nTag first.", "Release steps"),
        ("---\ntype: project\n---\n# Release steps\nTag first.", "Release steps"),
        ("Run:\n```sh\n# as root\nmake\n```", "MEMORY"),
    ],
)
def test_a_memory_that_has_no_name_is_titled_by_its_heading(text, title, repo):
    imported(repo, repo.write("memory/MEMORY.md", text.encode()))
    assert [one["title"] for one in stored(repo).values()] == [title]


def test_claude_codes_memory(repo, home, tmp_path):
    def write(project, name, text):
        file = home / ".claude/projects" / project / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    ours = "".join(letter if letter.isalnum() else "-" for letter in str(repo.root))
    head = "---\nname: test_db\ndescription: Tests use a real database\nmetadata:\n  type: feedback\n---\n"
    fact = write(ours, "memory/feedback_db.md", f"{head}No mocks.")
    write(ours, "memory/MEMORY.md", "# Index\n- [Database](feedback_db.md) - no mocks\n")
    write("-far-blog", "memory/MEMORY.md", "Deploy on Fridays.\n")
    turn = {"type": "user", "cwd": str(tmp_path / "blog"), "message": {"role": "user", "content": "Hi"}}
    write("-far-blog", "one.jsonl", json.dumps(turn) + "\n")
    write("-old", "memory/odd_one.md", "---\nname: never closed\n")

    report = repo.json("import", home / ".claude")
    assert list(outcomes(report).values()) == ["added"] * 3 and "1 session" in report["remarks"][0]
    assert {one["title"]: (one["project"], one["summary"], one["tags"]) for one in stored(repo).values()} == {
        "Tests use a real database": ("repo", "No mocks.", ["feedback"]),
        "MEMORY": ("blog", "Deploy on Fridays.", []),
        "odd one": (None, "---\nname: never closed", []),
    }
    os.utime(fact, (2e9, 2e9))
    assert list(imported(repo, fact.parent).values()) == ["unchanged"]
    fact.write_text(f"{head}Mock only the clock.")
    [(id, outcome)] = imported(repo, fact).items()
    now = stored(repo)[id]
    assert (outcome, now["summary"], now["previous_summary"]) == ("updated", "Mock only the clock.", "No mocks.")
    repo.write("memory/design.md", "Not Claude's.")
    with pytest.raises(LoreError, match="unknown kind"):
        imported(repo, repo.root)
