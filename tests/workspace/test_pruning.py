"""What a deleted checkout leaves in the cache folder goes, and nothing else does."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import closing

import pytest

from lore_ls.actor import PERSON
from lore_ls.api import Lore
from lore_ls.hooks import worker
from lore_ls.index import database
from lore_ls.index.cache_owners import checkout_key, owner_file
from lore_ls.settings import cache_folder, data_folder
from lore_ls.workspace.checks.staged import open_copy
from lore_ls.workspace.workspace import Workspace
from tests.hooks.session import Agent
from tests.scratch import Repo
from tests.systems.needs import needs

HOUR, MONTH = 3700, 30 * 24 * 3600


def noted(root, code):
    repo = Repo.create(root)
    repo.write("a.py", f"def pay():\n    return {code}\n")
    with Lore(repo.root) as lore:
        lore.write("a.py", "Mind this", line=2, type="warning", scope="team")
    return repo


def delete(repo):
    """Moves it away, which Windows allows for git's read-only files too."""
    return repo.root.rename(repo.root.with_name(f"{repo.root.name}-moved"))


def files_in(folder):
    return {file for file in folder.rglob("*") if file.is_file() and file.suffix not in (".lock", ".db-wal", ".db-shm")}


def texts():
    return files_in(cache_folder() / "texts")


def age(seconds):
    for path in cache_folder().rglob("*"):
        os.utime(path, (time.time() - seconds,) * 2)


def use_later(repo, seconds=HOUR):
    age(seconds)
    with Lore(repo.root) as lore:
        return lore.read("a.py")


def as_left_by_0_1_0(repo):
    owner_file(checkout_key(repo.root)).unlink()
    return as_another_build(repo)


def as_another_build(repo, build="0000abcd"):
    file = database.cache_file(repo.root)
    return file.rename(file.with_name(f"{checkout_key(repo.root)}-{build}.db"))


@pytest.fixture
def kept(tmp_path):
    return noted(tmp_path / "kept", "'kept'")


def test_all_that_a_deleted_checkout_left_goes_and_nothing_else(kept, tmp_path):
    Agent(kept, "claude-code").send("SessionStart", session_id="stays")
    strangers = [cache_folder() / "index" / "mine.db", cache_folder() / "texts" / "mine", data_folder() / "sessions.db"]
    for file in strangers:
        file.touch()
    before = files_in(data_folder())

    gone = noted(tmp_path / "gone", "'first'")
    as_another_build(gone)
    gone.replace("a.py", "first", "second")
    assert gone.run("verify", gone.json("list")[0]["id"]).returncode == 0
    gone.commit()
    assert gone.run("check", "--staged").returncode == 0
    Agent(gone, "claude-code").send("SessionStart", session_id="goes")
    added = files_in(data_folder()) - before
    assert {file.relative_to(cache_folder()).parts[0] for file in added} >= {"index", "texts", "copies", "hooks"}

    use_later(kept)
    assert files_in(data_folder()) == before | added
    delete(gone)
    assert kept.run("index").returncode == 0
    assert files_in(data_folder()) == before
    assert not list(cache_folder().rglob(f"*{checkout_key(gone.root)}*"))


def test_a_hook_never_prunes_but_its_worker_does(kept, tmp_path):
    gone = noted(tmp_path / "gone", "1")
    delete(gone)
    Lore(kept.root).close()  # within the hour
    age(HOUR)
    assert Agent(kept, "claude-code").send("SessionStart")
    assert database.cache_file(gone.root).exists()
    worker.work()
    assert not database.cache_file(gone.root).exists()


def test_caches_from_before_there_were_records_go_too(kept, tmp_path):
    before = texts()
    gone, empty = noted(tmp_path / "gone", "1"), Repo.create(tmp_path / "empty")
    Lore(empty.root).close()
    stays, *go = map(as_left_by_0_1_0, (kept, gone, empty))
    go.append(stays.with_name(f"{'0' * 16}-0000abcd.db"))
    go[-1].write_bytes(b"damaged" * 1000)
    (cache_folder() / "texts" / ("0" * 12)).write_bytes(b"of a note that was removed")
    delete(gone)
    age(MONTH)
    Lore(Repo.create(tmp_path / "new").root).close()
    assert stays.exists() and not any(file.exists() for file in go) and texts() == before


def test_texts_stay_for_a_moved_checkout_and_for_a_note_on_another_branch(kept, tmp_path):
    shutil.rmtree(kept.root / ".lore")
    use_later(kept)
    moved = Repo(delete(old := noted(tmp_path / "old", "1")))
    before = texts()
    assert len(before) == 2 and use_later(moved, MONTH)
    assert texts() == before and not database.cache_file(old.root).exists()


def test_an_index_that_is_open_stays_until_it_is_closed(kept, tmp_path):
    gone = noted(tmp_path / "gone", "1")
    file = database.cache_file(gone.root)
    idle = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); print(*db.execute('PRAGMA user_version')); input()"
    delete(gone)
    with subprocess.Popen([sys.executable, "-uc", idle, file], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        use_later(kept, MONTH)
        assert file.exists() and len(texts()) == 2
        other.communicate(b"\n")
    use_later(kept)
    assert not file.exists() and len(texts()) == 1


def test_old_builds_and_copies_of_a_living_checkout_go_once_unused_for_long(kept):
    old = as_another_build(kept)
    kept.commit()
    with closing(Workspace.open(kept.root, PERSON)) as workspace, open_copy(workspace) as copy:
        use_later(kept)
        assert old.exists()
        use_later(kept, MONTH)
        assert not old.exists() and (copy.root / "a.py").exists()
    use_later(kept, MONTH)
    assert not copy.root.exists() and files_in(cache_folder() / "index") == {database.cache_file(kept.root)}


@needs("symlinks")
def test_a_link_in_the_cache_leads_to_no_deletion(kept, tmp_path):
    gone = Repo.create(tmp_path / "gone")
    Lore(gone.root).close()
    (cache_folder() / "copies").mkdir()
    (cache_folder() / "copies" / checkout_key(gone.root)).symlink_to(kept.root)
    delete(gone)
    assert use_later(kept, MONTH) and use_later(kept)
