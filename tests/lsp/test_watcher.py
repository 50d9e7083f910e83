"""Each way in which the language server learns of changes on disk. On Linux, `tree` stands for macOS and Windows."""

import os
import queue
import sys
import threading
import unicodedata
from contextlib import closing, contextmanager

import pytest
import watchfiles

from lore_ls.disk import inotify, late_events
from lore_ls.lsp import watcher as module
from lore_ls.lsp.watcher import Watcher
from tests.systems.needs import needs

WAYS = [*(pytest.param(way, marks=needs("linux")) for way in ("inotify", "dnotify", "network")), "tree", "polling"]


def refuse(*_, **__):
    raise OSError("OS file watch limit reached")


@contextmanager
def watching(monkeypatch, way, folders, tree):
    """Yields the watcher and a function that waits for its next report. Its threads must end with it."""
    monkeypatch.setattr(late_events, "WATCHES_TREES", way in ("tree", "polling"))
    monkeypatch.setattr(late_events, "BATCH_SECONDS", 0.04)
    monkeypatch.setattr(module, "_POLL_SECONDS", 0.04)
    monkeypatch.setattr(module, "_POLL_LOAD", 0.1)
    if way == "dnotify":
        monkeypatch.setattr(inotify.Inotify, "watch", refuse)
    if way == "network":
        monkeypatch.setattr(inotify, "_LOCAL_FILE_SYSTEMS", {})
    if way == "polling":
        monkeypatch.setattr(watchfiles, "watch", refuse)
    reports, others = queue.Queue(), set(threading.enumerate())
    with closing(Watcher(reports.put)) as watcher:
        watcher.watch(folders, tree)
        while reports.get(timeout=20):
            pass
        yield watcher, lambda: reports.get(timeout=20)
        threads = [one for one in set(threading.enumerate()) - others if one.daemon]
    for thread in threads:
        thread.join(20)
    assert threads and not any(thread.is_alive() for thread in threads)


@pytest.mark.parametrize("way", WAYS)
def test_each_way_reports_what_matters_and_ends(repo, monkeypatch, way):
    file, ignored = repo.write("src/a.py", "1"), repo.write("build/a.py", "1")
    monkeypatch.setattr(module, "_TRUSTED_SECONDS", 0)
    with watching(monkeypatch, way, [repo.root, file.parent], repo.root) as (watcher, next_report):
        for text in ("22", "33"):
            # On a disk with a coarse clock, the second write changes neither the size nor the time.
            before = file.stat()
            for changed in (ignored, file.with_name(".a.py.swp"), file):
                changed.write_text(text)
            if sys.platform != "win32":
                os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
            assert next_report() == {file}
        new = repo.write("src/b.py", "1")
        while new not in next_report():
            pass
        assert watcher.may_have_missed() == (way in ("network", "polling"))


def distort_events(monkeypatch, distort):
    watch = watchfiles.watch

    def distorted(*paths, **options):
        for changes in watch(*paths, **options):
            yield {(change, distort(path)) for change, path in changes if distort(path)}

    monkeypatch.setattr(watchfiles, "watch", distorted)


def test_a_question_makes_up_for_a_lost_event_and_repeats_no_other(repo, monkeypatch):
    lost, heard = repo.write("lost.py", "1"), repo.write("heard.py", "1")
    distort_events(monkeypatch, lambda path: None if path == str(lost) else path)
    monkeypatch.setattr(late_events, "RECHECK_SECONDS", 0)
    monkeypatch.setattr(module, "_UNDER_WAY_NANOSECONDS", 0)
    with watching(monkeypatch, "tree", [repo.root], repo.root) as (watcher, next_report):
        for file in (lost, heard):
            file.write_text("22")
        assert next_report() == {heard}
        assert not watcher.may_have_missed()
        assert next_report() == {lost}


def test_events_count_although_the_disk_spells_case_and_accents_in_another_way(repo, monkeypatch):
    file, top = repo.write("caf\u00e9/a.py", "1"), str(repo.root)
    distort_events(monkeypatch, lambda path: unicodedata.normalize("NFD", path.replace(top, top.upper())))
    with watching(monkeypatch, "tree", [file.parent], repo.root) as (_, next_report):
        file.write_text("22")
        assert next_report() == {file}
