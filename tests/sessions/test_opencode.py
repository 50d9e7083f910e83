"""Capture from opencode's database, while opencode has it open."""

import itertools
import json
import os
import sqlite3
from contextlib import closing

import pytest

from lore_ls.disk.roots import find_roots
from lore_ls.errors import LoreError
from lore_ls.sessions.discovery import capture_all, capture_live
from lore_ls.sessions.transcripts import finding
from lore_ls.sessions.transcripts.model import FileEdit
from lore_ls.sessions.transcripts.reader import TranscriptReader
from tests.sessions import samples
from tests.systems.needs import needs

SESSION = "ses_d3c25029effetYzTjku1udnyp7"
SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, time_updated);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_updated, data);"""


class Opencode:
    def __init__(self, file):
        file.parent.mkdir(parents=True)
        self.file, self.db = file, sqlite3.connect(file, isolation_level=None)
        self.db.executescript(SCHEMA)
        self._times = itertools.count(1_772_442_000_000, 1000)

    def start(self, id, folder, parent=None):
        row = (id, parent, str(folder), "New session - 2026-03-02T09:00:00.000Z", next(self._times))
        self.db.execute("INSERT INTO session VALUES (?, ?, ?, ?, ?)", row)

    def add(self, role, *parts, session=SESSION, **fields):
        time = next(self._times)
        data = json.dumps({"role": role, **fields})
        self.db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (id := f"msg_{time}", session, time, data))
        self.put(id, *parts, session=session)
        return id

    def put(self, message, *parts, session=SESSION):
        for index, part in enumerate(parts):
            row = (f"prt_{message}_{index}", message, session, next(self._times), json.dumps(part))
            self.db.execute("REPLACE INTO part VALUES (?, ?, ?, ?, ?)", row)


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def tool(name, input, output="", status="completed", **fields):
    state = {"status": status, "input": input, "error" if status == "error" else "output": output, **fields}
    return {"type": "tool", "tool": name, "callID": "call_0", "state": state}


def edit(path, **fields):
    return tool("edit", {"filePath": path, "oldString": "x = 1", "newString": "x = 2"}, **fields)


@pytest.fixture
def opencode(home, repo):
    found = Opencode(home / ".local/share/opencode/opencode.db")
    found.start(SESSION, repo.root)
    with closing(found.db):
        yield found


def read(repo):
    [transcript] = finding.find([repo.root])
    return list(TranscriptReader(transcript))


def capture(repo, *files):
    return list(capture_all(find_roots(repo.root), files))


def test_what_was_said_and_done(opencode, repo):
    opencode.add("user", text('"Fix the \\"retry\\"."\n'), text("a stored note", synthetic=True))
    opencode.add(
        "assistant",
        {"type": "reasoning", "text": "Hmm."},
        edit("a.py", output="Done.\n\n<lore-hook>\na stored note\n</lore-hook>"),
        edit("b.py", status="error", output="Not found."),
        tool("apply_patch", {"patchText": samples.patch("c.py", "y")}, "Added."),
        tool("lore-ls_lore_read", {"path": "a.py"}, "a stored note"),
        tool("bash", {"command": "make"}, "No rule.", metadata={"exit": 2}),
        tool("skill", {"name": "migrations"}),
    )
    opencode.add("assistant", text("What happened so far."), summary=True)
    opencode.add("user", text("<lore-hook>\na stored note\n</lore-hook>"))
    opencode.add("assistant", text("Fixed."))
    events = read(repo)
    assert [(one.role, one.text) for one in events if one.kind == "message"] == [
        ("user", 'Fix the "retry".'),
        ("agent", "Fixed."),
    ]
    results = [(one.text, one.ok) for one in events if one.kind == "tool_result"]
    assert results == [("Done.", True), ("Not found.", False), ("Added.", True), ("No rule.", False)]
    assert events[1].edits == (FileEdit(str(repo.root / "a.py"), "change", "x = 1", "x = 2"),)
    [row] = repo.json("capture")
    session = repo.json("show", SESSION)
    assert (row["agent"], row["title"]) == ("opencode", 'Fix the "retry"')
    assert (session["artifacts"], session["skills"]) == (["a.py", "c.py"], ["migrations"])


def test_only_this_repositorys_sessions_with_their_subagents_edits(opencode, repo, tmp_path):
    opencode.add("user", text("Go."))
    opencode.start("ses_elsewhere", tmp_path / "other")
    opencode.add("user", text("Another project."), session="ses_elsewhere")
    for child, parent in (("ses_child", SESSION), ("ses_grandchild", "ses_child")):
        opencode.start(child, repo.root, parent)
        opencode.add("user", text("Never use tabs."), session=child)
        opencode.add("assistant", text("Did it."), tool("bash", {"command": "ls"}), edit(f"{child}.py"), session=child)
    shown = [os.path.basename(one.text) for one in read(repo) if one.text]
    assert shown == ["Go.", "ses_child.py", "ses_grandchild.py"]
    assert [one.id for one in capture(repo, opencode.file)] == [SESSION]


def test_a_part_is_stored_once_when_it_is_finished_and_the_database_stays_as_it_is(opencode, repo):
    opencode.add("user", text("Go."))
    message = opencode.add("assistant", text("Hal", time={"start": 1}), edit("a.py", status="running"))
    opencode.db.execute("BEGIN IMMEDIATE")
    opencode.add("user", text("Not committed."))
    files = [opencode.file, opencode.file.with_name("opencode.db-wal")]
    before = [file.read_bytes() for file in files]
    assert [(one.status, one.new_events) for one in capture(repo)] == [("added", 1)]
    assert [file.read_bytes() for file in files] == before
    opencode.db.execute("ROLLBACK")
    opencode.put(message, text("Half done.", time={"start": 1, "end": 1_772_442_009_000}), edit("a.py"))
    assert [(one.status, one.new_events) for one in capture(repo)] == [("updated", 3)]
    opencode.db.close()
    assert [one.status for one in capture(repo)] == ["unchanged"]


def test_what_the_user_undoes_drops_out(opencode, repo):
    opencode.add("user", text("Add the export."))
    undone = opencode.add("user", text("Let's use Redis for the queue."))
    capture_live(repo.root, None, SESSION)
    assert "Redis" in str(repo.json("show", SESSION)["decisions"])
    opencode.db.executescript(
        f"DELETE FROM message WHERE id = '{undone}'; DELETE FROM part WHERE message_id = '{undone}'"
    )
    opencode.add("user", text("Let's use Postgres for the jobs."))
    capture_live(repo.root, None, SESSION)
    decisions = str(repo.json("show", SESSION)["decisions"])
    assert "Postgres" in decisions and "Redis" not in decisions


def test_a_broken_row_is_counted(opencode, repo):
    opencode.add("user", text("Go."), "no object")
    opencode.db.execute("INSERT INTO message VALUES ('m', ?, 'soon', CAST(x'ff' AS TEXT))", [SESSION])
    assert [(one.new_events, one.unreadable) for one in capture(repo)] == [(1, 2)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("DROP TABLE part", "has no table part"),
        ("ALTER TABLE session RENAME directory TO place", "has no column session.directory"),
        (None, "file is not a database"),
    ],
)
def test_a_surprise_is_named_and_stops_no_other_agent(opencode, repo, home, change, cause):
    samples.write("codex", home, repo.root, [samples.user("Go.")])
    opencode.db.executescript(change or "")
    opencode.db.close()
    if not change:
        opencode.file.write_text("Not SQLite. " * 100)
    other, failed = capture(repo)
    assert (other.status, failed.status) == ("added", "failed") and cause in failed.error
    capture_live(repo.root, None, samples.SESSION)
    with pytest.raises(LoreError, match=cause):
        capture_live(repo.root, None, SESSION)


@pytest.mark.parametrize(
    ("variable", "value", "file"),
    [
        pytest.param("XDG_DATA_HOME", "a?b#c", "a?b#c/opencode/opencode-dev.db", marks=needs("posix", "? in a name")),
        ("OPENCODE_DB", "kept/mine.db", "kept/mine.db"),
    ],
)
def test_a_database_that_was_moved(repo, home, monkeypatch, variable, value, file):
    monkeypatch.setenv(variable, str(home / value))
    moved = Opencode(home / file)
    with closing(moved.db):
        moved.start(SESSION, repo.root)
        moved.add("user", text("Go."))
    assert [one.text for one in read(repo)] == ["Go."]
