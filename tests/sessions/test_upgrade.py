"""The sessions that 0.1.0 captured get today's summary, in a database that 0.1.0 can still open."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from lore_ls.actor import PERSON
from lore_ls.sessions import reads, writes
from lore_ls.sessions.events import list_events
from lore_ls.sessions.records import Draft
from lore_ls.sessions.resummarising import resummarise_outdated
from lore_ls.sessions.store import Store
from lore_ls.settings import sessions_file
from lore_ls.workspace import briefing
from lore_ls.workspace.workspace import Workspace
from tests.released.stored import FOLDER, REMOTE
from tests.sessions.samples import SESSION

RULE = "Never refund a receipt twice."


def sql(statement, *values):
    with closing(sqlite3.connect(sessions_file())) as database, database:
        return database.execute(statement, values).fetchall()


def session():
    return reads.get(Store(), SESSION).session


@pytest.fixture(autouse=True)
def released(repo):
    """The released database, whose transcript is gone, with a summary that its events do not bear out."""
    sessions_file().parent.mkdir(exist_ok=True)
    shutil.copy(FOLDER / "0.1.0/data/sessions.db", sessions_file())
    repo.git("remote", "add", "origin", REMOTE)
    sql("""UPDATE sessions SET decisions = '["Agreed: do it."]', open_questions = '["Ready?"]' WHERE id = ?""", SESSION)


def test_capture_renews_a_summary_and_keeps_all_else(repo):
    before = writes.update(Store(), SESSION, Draft(title="Mine"))
    writes.update(Store(), SESSION, Draft(summary="The model's."), "model")
    events, schema = list_events(Store(), SESSION), sql("SELECT sql FROM sqlite_master")
    assert repo.json("capture") == []
    after = session()
    assert RULE in after.decisions and not after.open_questions
    assert (after.title, after.summary) == ("Mine", "The model's.")
    assert (after.edits, after.artifacts, after.active) == (before.edits, before.artifacts, before.active)
    assert list_events(Store(), SESSION) == events
    assert sql("PRAGMA user_version") == [(1,)] and set(schema) <= set(sql("SELECT sql FROM sqlite_master"))
    resummarise_outdated()
    assert session().updated == after.updated


def test_a_briefing_has_it_done_in_the_background_once(repo, monkeypatch):
    started = []

    class Watched(subprocess.Popen):
        def __init__(self, command, **options):
            super().__init__(command, **options)
            started.extend([self] * ("-m" in command))

    monkeypatch.setattr(subprocess, "Popen", Watched)
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        briefing.build(workspace)
        assert [process.wait() for process in started] == [0] and RULE in session().decisions
        briefing.build(workspace)
    assert len(started) == 1


@pytest.mark.parametrize(("title", "is_kept"), [("Refund receipts and timeouts", True), ("Dark theme colours", False)])
def test_a_title_from_another_conversation_goes(title, is_kept):
    sql("UPDATE sessions SET agent = 'claude-code', title = ? WHERE id = ?", title, SESSION)
    sql("UPDATE bookmarks SET position = json_set(position, '$.facts.title', ?)", title)
    resummarise_outdated()
    assert (session().title == title) == is_kept


def test_paths_lose_the_prefix_of_a_removed_worktree(repo):
    path = ".worktrees/fix/src/pay.py"
    sql("UPDATE repositories SET folder = ?", str(repo.root))
    sql("UPDATE edits SET path = ? WHERE session = (SELECT number FROM sessions WHERE id = ?)", path, SESSION)
    sql("UPDATE sessions SET artifacts = ? WHERE id = ?", json.dumps([path]), SESSION)
    resummarise_outdated()
    assert ({edit.path for edit in session().edits}, session().artifacts) == ({"src/pay.py"}, ("src/pay.py",))
