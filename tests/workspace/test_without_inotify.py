"""What a server without inotify sees, and what it does not pay for."""

import os
import shutil
import time
from contextlib import closing

import pytest
import watchfiles

from lore_ls.actor import PERSON
from lore_ls.disk import folder_digest, inotify, late_events, scan, stat_keys
from lore_ls.index import load
from lore_ls.workspace import checks, reads
from lore_ls.workspace.workspace import Workspace
from tests.benchmarks.speed.processes import LanguageServer
from tests.systems.needs import needs
from tests.without_inotify import AT_THE_LIMIT, ON_A_NETWORK_DISK
from tests.workspace.late import let_a_second_pass, running_without_inotify, watch_even_few_notes

NOTE = ".lore/notes/a.md"


def text_on(path):
    return f"---\npath: {path}\nsymbol: charge\ntype: warning\n---\n# Keep it\n"


@pytest.fixture(autouse=True)
def _scene(repo):
    for path in ("src/a.py", "src/b.py"):
        repo.write(path, "def charge():\n    return 1\n")
    repo.write(NOTE, text_on("src/a.py"))
    repo.write(".gitignore", "*.log\n")
    repo.write("src/run.log", "")
    repo.commit()
    # A newer file has no stat key, and is always read.
    time.sleep(0.06)


@pytest.fixture
def start(repo, monkeypatch):
    watch_even_few_notes(monkeypatch)
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        yield lambda: let_a_second_pass(running_without_inotify(workspace, monkeypatch)) or workspace


def count_calls(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(given) or function(*given))
    return calls


def lines(server, path):
    return [one.line for one in reads.read(server, path)]


@needs("linux")
@pytest.mark.parametrize("watches_trees", [False, True])
def test_a_read_after_a_pause_stats_no_note_but_sees_one_edited_in_place(repo, start, monkeypatch, watches_trees):
    monkeypatch.setattr(late_events, "WATCHES_TREES", watches_trees)
    server, sweeps = start(), count_calls(monkeypatch, folder_digest, "read_digest")
    assert lines(server, "src/b.py") == [] and not sweeps
    for path in ("src/b.py", "src/a.py"):
        repo.write(NOTE, text_on(path))
        time.sleep(0.06)
        let_a_second_pass(server)
        assert lines(server, path) == [1]
        # The new folder needs a new watch.
        (repo.root / ".lore").rename(repo.root / ".git/old")
        shutil.copytree(repo.root / ".git/old", repo.root / ".lore")
        shutil.rmtree(repo.root / ".git/old")
        time.sleep(0.06)
        assert lines(server, path) == [1]
        let_a_second_pass(server)


def test_a_new_note_and_an_edit_of_the_source_are_seen_at_once(repo, start):
    server = start()
    repo.write(".lore/notes/b.md", text_on("src/b.py"))
    repo.write("src/a.py", "\n" + repo.read("src/a.py"))
    assert (lines(server, "src/a.py"), lines(server, "src/b.py")) == ([2], [1])


def test_a_check_waits_for_no_event_to_see_a_note_edited_in_place(repo, start):
    server = start()
    assert not checks.check(server).findings
    repo.write(NOTE, text_on("src/gone.py").replace("charge", "absent"))
    assert [one.rule for one in checks.check(server).findings] == ["lost"]


def test_a_file_is_followed_into_a_folder_too_new_for_a_stat_key(repo, start, monkeypatch):
    server = start()
    monkeypatch.setattr(stat_keys, "_FINE_TICK", 3600 * 10**9)
    (repo.root / "lib").mkdir()
    (repo.root / "src/a.py").rename(repo.root / "lib/a.py")
    assert lines(server, "lib/a.py") == [1]


@pytest.mark.parametrize("age", [0, 0.06])
def test_a_new_note_costs_one_sweep_and_none_once_it_has_a_stat_key(repo, start, monkeypatch, age):
    server, sweeps = start(), count_calls(monkeypatch, load, "list_note_files")
    repo.write(".lore/notes/b.md", text_on("src/b.py"))
    time.sleep(age)
    assert lines(server, "src/b.py") == [1] and len(sweeps) == 1
    time.sleep(0.06)
    for _ in range(2):
        sweeps.clear()
        server.expire_notes()
        assert lines(server, "src/b.py") == [1]
    assert not sweeps


def test_a_lost_event_is_made_up_for_after_the_next_answer(repo, start, monkeypatch):
    watch = watchfiles.watch
    monkeypatch.setattr(late_events, "WATCHES_TREES", True)
    monkeypatch.setattr(late_events, "RECHECK_SECONDS", 0)
    monkeypatch.setattr(watchfiles, "watch", lambda *paths, **options: (set() for _ in watch(*paths, **options)))
    server = start()
    repo.write(NOTE, text_on("src/b.py"))
    reads.read(server, "src/b.py")
    let_a_second_pass(server)
    assert lines(server, "src/b.py") == [1]


@needs("linux")
def test_on_a_network_disk_no_event_is_waited_for(repo, start, monkeypatch):
    monkeypatch.setattr(inotify, "_LOCAL_FILE_SYSTEMS", {})
    server, sweeps = start(), count_calls(monkeypatch, folder_digest, "read_digest")
    assert lines(server, "src/a.py") == [1] and sweeps == [(str(repo.root / ".lore/notes"),)]


def test_a_save_through_a_temporary_file_keeps_the_listing(repo, start, monkeypatch):
    server, scans = start(), count_calls(monkeypatch, scan, "scan")
    for line in (2, 3):
        os.replace(repo.write("src/a.tmp", "\n" + repo.read("src/a.py")), repo.root / "src/a.py")
        assert lines(server, "src/a.py") == [line] and not scans
    (repo.root / "src/a.py").rename(repo.root / "src/c.py")
    assert reads.list_files(server) == [".gitignore", "src/b.py", "src/c.py"]


def test_changes_within_one_tick_of_a_coarse_clock_are_seen(repo, start, monkeypatch):
    monkeypatch.setattr(stat_keys, "_FINE_TICK", 10**12)
    for module, name in ((stat_keys, "_KEY_FIELDS"), (folder_digest, "_STAT_FIELDS")):
        monkeypatch.setattr(module, name, lambda stat: (0, 0, stat.st_size))
    server = start()
    repo.write(NOTE, text_on("src/b.py"))
    repo.write("src/c.py", "")
    assert lines(server, "src/b.py") == [1] and "src/c.py" in reads.list_files(server)


@needs("linux")
@pytest.mark.parametrize("command", [AT_THE_LIMIT, ON_A_NETWORK_DISK], ids=["limit", "network"])
def test_an_open_editor_is_told_of_a_note_edited_in_place(repo, tmp_path, command):
    def shows(count):
        return lambda one: "publishDiagnostics" in one.get("method", "") and len(one["params"]["diagnostics"]) == count

    with LanguageServer([*command, "serve"], repo.root, tmp_path / "server") as server:
        server.open("src/a.py")
        server.wait_for(shows(1))
        for path, count in (("src/b.py", 0), ("src/a.py", 1)):
            repo.write(NOTE, text_on(path))
            server.wait_for(shows(count))
        assert "Keep it" in server.hover("src/a.py", 1).output
