"""What the database promises: one project for one repository, no lost write, and no trace of a deleted session."""

import sqlite3
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from lore_ls.git.identity import normalize_remote
from lore_ls.sessions import database, digests, memory_file, reads, writes
from lore_ls.sessions.records import Draft
from lore_ls.sessions.store import Store
from lore_ls.settings import sessions_file
from tests.scratch import Repo
from tests.sessions import history


def project_of(folder):
    return writes.save(Store(folder), Draft(title="Work")).project


def on_disk():
    return b"".join(file.read_bytes() for file in sessions_file().parent.glob("sessions.db*"))


@pytest.mark.parametrize(
    "url",
    ["git@example.com:Acme/Shop.git", "https://me:pass@example.com/acme/shop/", "ssh://git@example.com:22/acme/shop"],
)
def test_a_remote_has_one_spelling(url):
    assert normalize_remote(url) == "example.com/acme/shop"


def test_worktrees_and_clones_are_one_project_and_namesakes_are_not(tmp_path):
    shop, namesake = Repo.create(tmp_path / "shop"), Repo.create(tmp_path / "other" / "shop")
    shop.commit("one")
    namesake.commit("another")
    assert project_of(shop.root) == "shop"
    shop.git("worktree", "add", "-q", "../tree")
    shop.git("clone", "-q", ".", "../copy")
    assert project_of(tmp_path / "tree") == project_of(tmp_path / "copy") == "shop"
    assert project_of(namesake.root) == "other/shop"

    shop.git("remote", "add", "origin", "git@example.com:acme/store.git")
    elsewhere = Repo.create(tmp_path / "elsewhere")
    elsewhere.git("remote", "add", "origin", "https://example.com/acme/store")
    assert project_of(shop.root) == project_of(elsewhere.root) == "shop"


def renamed(tmp_path, fetched):
    shop = Repo.create(tmp_path / "shop")
    shop.commit()
    shop.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    shop.write(".git/FETCH_HEAD", f"{'0' * 40}\t\tbranch 'main' of example.com:acme/{fetched}\n")
    project_of(shop.root)
    shop.git("remote", "set-url", "origin", "git@example.com:acme/store.git")
    return Repo(shop.root.rename(tmp_path / "store"))


def test_a_project_outlives_the_renaming_of_both_its_remote_and_its_folder(tmp_path):
    store = renamed(tmp_path, fetched="shop")
    assert len(store.json("session", "list")) == 1 and project_of(store.root) == "shop"


def test_a_project_that_may_have_been_renamed_is_named_and_can_be_merged(tmp_path):
    store = renamed(tmp_path, fetched="store")
    assert "`lore-ls project set --merge shop`" in store.run("session", "list").stderr
    assert project_of(store.root) == "store" and "--merge shop" in store.run("project", "show").stderr
    for wrong, cause in (("store", "this very project"), ("shpo", "there is no project")):
        assert cause in store.run("project", "set", "--merge", wrong).stderr
    assert store.json("project", "set", "--merge", "shop")["session_count"] == 2
    assert not store.run("session", "list").stderr


def test_a_project_known_by_name_is_the_repository_of_that_name(tmp_path):
    writes.save(Store(), Draft(title="Imported", project="web_shop"))
    assert project_of(Repo.create(tmp_path / "Web-Shop").root) == "web_shop"


def test_first_writes_at_once_all_land_in_a_private_file(repo):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(project_of, [repo.root] * 16)) == {"repo"}
    assert reads.list_recent(Store()).total == 16
    assert sys.platform == "win32" or stat.S_IMODE(sessions_file().stat().st_mode) == 0o600


def test_a_migration_that_fails_leaves_the_data_as_it_was(repo, monkeypatch):
    def broken(connection):
        connection.execute("DELETE FROM sessions")
        connection.execute("not sql")

    project_of(repo.root)
    with monkeypatch.context() as patch, pytest.raises(database.DatabaseProblem):
        patch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, broken])
        reads.list_recent(Store())
    assert reads.list_recent(Store()).total == 1


def test_delete_leaves_no_bytes_in_the_file_or_its_log(tmp_path):
    shop, _ = history.make(tmp_path)
    store = Store(shop.root)
    # An idle connection keeps the write-ahead log from being removed.
    with closing(sqlite3.connect(sessions_file())) as other:
        other.execute("SELECT 1 FROM sessions").fetchall()
        text = "zanzibar " * 3000
        draft = Draft(title=text[:8], summary=text, decisions=[text], tags=["zanzibar"], edits=["zanzibar.py"])
        writes.save(store, draft, "zanzibar-trip")
        writes.save(store, Draft(summary="zanzibar again"), "zanzibar-trip")
        digests.consolidate(store)
        assert b"zanzibar" in sessions_file().with_name("sessions.db-wal").read_bytes()
        assert writes.delete(store, "zanzibar-trip").erased
        assert b"zanzib" not in on_disk() and b"argon2id" in on_disk()
    assert digests.digest_log(store)[0].cause == "delete"


def test_erasing_that_a_reader_held_up_is_done_by_the_next_write(repo, monkeypatch):
    monkeypatch.setattr("lore_ls.sessions.store._ERASE_TIMEOUT_SECONDS", 0)
    store = Store(repo.root)
    id = writes.save(store, Draft(title="zanzibar")).id
    with closing(sqlite3.connect(sessions_file())) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT 1 FROM sessions").fetchall()
        assert not writes.delete(store, id).erased
        reader.rollback()
        project_of(repo.root)
        assert b"zanzib" not in on_disk()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_memory_file_reads_alike_in_each_encoding(encoding, repo):
    file = repo.write("MEMORY.md", "Staging is the café.\r\nAsk first.\r\n".encode(encoding))
    assert memory_file.index_memory_file(Store(repo.root), file).summary == "Staging is the café.\nAsk first."
