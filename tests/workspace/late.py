"""A workspace that runs as a server does without inotify, with the system's late events on its note folders."""

import math
import sys
import time

from lore_ls.disk import inotify, late_events
from lore_ls.index import note_folders
from lore_ls.workspace import reads


def running(workspace):
    """It has been asked often enough to rely on events, where there are any."""
    for _ in range(4):
        reads.list_records(workspace)
    return workspace


def running_without_inotify(workspace, monkeypatch):
    def refuse(*_):
        raise inotify.CannotWatch

    with monkeypatch.context() as patched:
        patched.setattr(inotify.Inotify, "watch", refuse)
        return running(workspace)


def watch_even_few_notes(monkeypatch):
    monkeypatch.setattr(note_folders, "_LEAST_WATCHED_NOTES", 0)
    monkeypatch.setattr(late_events, "_START_SECONDS", 0)
    monkeypatch.setattr(late_events, "BATCH_SECONDS", 0.01)


def let_a_second_pass(workspace):
    """On Linux it returns sooner, once the events so far have been taken and the digests read."""
    folders, deadline = workspace.index.note_folders, time.monotonic() + 1
    for _ in range(3):
        begun = time.monotonic()
        while time.monotonic() < deadline and (sys.platform != "linux" or _heard_at(folders) <= begun):
            time.sleep(0.005)
    folders._last_sweep = -math.inf


def _heard_at(folders):
    return folders._watched[1]._heard_at
