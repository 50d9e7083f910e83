"""Capture by hooks: the installed command, and the worker that it starts."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from lore_ls import settings
from lore_ls.cli.doctor.checks import check_capture, check_hooks
from lore_ls.hooks import jobs, worker
from lore_ls.hooks.failures import recent_failures
from lore_ls.sessions import reads
from lore_ls.sessions.store import Store
from lore_ls.setup import files
from tests.hooks.session import Session, run_hook
from tests.hooks.test_process import existing, frameworks, imported
from tests.sessions.samples import AGENTS, SESSION, WEBHOOKS, user, write


@pytest.fixture(autouse=True)
def turned_on(home, monkeypatch):
    files.store_setting(settings.AUTO_CAPTURE, True)
    monkeypatch.setattr(worker, "_SETTLE_SECONDS", 0)


def captured():
    """The sessions' ids, once the queue is empty."""
    deadline = time.monotonic() + 60
    while any(file.suffix != ".lock" for file in jobs.folder().glob("*")):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return {one.id for one in reads.list_recent(Store(), limit=None).sessions}


def payloads(name, root, path):
    """At the end of a turn, before compaction, and at the end of the session."""
    if name == "copilot":
        common = {"sessionId": "{id}", "timestamp": 1, "cwd": root}
        named = common | {"transcriptPath": path}
        return [named | {"stopReason": "end_turn"}, named | {"trigger": "auto"}, common | {"reason": "complete"}]
    common = {"session_id": "{id}", "cwd": root, "transcript_path": path}
    events = ["AfterAgent", "PreCompress", "SessionEnd"] if name == "gemini" else ["Stop", "PreCompact", "SessionEnd"]
    if name == "cursor":
        common = {"conversation_id": "{id}", "workspace_roots": [root], "transcript_path": path}
        events = ["stop", "preCompact", "sessionEnd"]
    found = [common | {"hook_event_name": event} for event in events]
    return [*found[:2], found[2] | ({"transcript_path": None} if name in ("codex", "cursor") else {})]


def queue(monkeypatch, folder, path):
    """A job, with no worker."""
    with monkeypatch.context() as patched:
        patched.setattr(jobs, "start_in_background", lambda *_: None)
        jobs.submit(jobs.CaptureJob("codex", str(folder), str(path), ""))


@pytest.mark.usefixtures("no_failures")
def test_each_agents_three_events_at_once(home, repo):
    calls = {}
    for name in AGENTS:
        write(name, home, repo.root, [user("No hook fired for this one.")], session=f"{name}-older")
        for index in range(3):
            id = f"{name}-{index}"
            path = write(name, home, repo.root, [user("Add the export.")], session=id)
            payload = json.dumps(payloads(name, str(repo.root), str(path))[index]).replace("{id}", id)
            calls[id] = (repo, json.loads(payload), "--agent", name)
    with ThreadPoolExecutor(4) as pool:
        # Any answer to a stop event would make the agent carry on.
        assert not any(pool.map(lambda call: run_hook(*call), calls.values()))
    assert captured() == set(calls)


@pytest.mark.usefixtures("no_failures")
def test_the_hook_only_queues(home, repo):
    stop = Session(repo, transcript_path=str(write("codex", home, repo.root, WEBHOOKS))).payload("Stop")
    modules = imported(stop)
    assert not modules & (existing("lore_ls.workspace", "lore_ls.sessions", "filelock") | frameworks())
    assert captured() == {SESSION}


@pytest.mark.usefixtures("no_failures")
def test_nothing_is_queued_until_the_user_turns_it_on(home, repo, monkeypatch):
    stop = Session(repo, transcript_path=str(write("codex", home, repo.root, WEBHOOKS))).payload("Stop")
    repo.write(".lore/lore-ls.toml", "capture.auto = true\n")
    files.store_setting(settings.AUTO_CAPTURE, None)
    run_hook(repo, stop)
    files.store_setting(settings.AUTO_CAPTURE, True)
    monkeypatch.setenv("LORE_AUTO_CAPTURE", "0")
    run_hook(repo, stop)
    assert not jobs.folder().exists()


@pytest.mark.usefixtures("no_failures")
def test_a_repository_turns_it_off_for_its_worktrees_too(home, repo, tmp_path, monkeypatch):
    repo.commit()
    repo.git("worktree", "add", "-q", str(tmp_path / "branch"))
    repo.write(".lore/lore-ls.toml", "capture.auto = false\n")
    places = [(repo.root, repo.root), (tmp_path / "branch", tmp_path / "branch"), (repo.root, home), (home, home)]
    for index, (began, now) in enumerate(places):
        queue(monkeypatch, now, write("codex", home, began, WEBHOOKS, session=f"session-{index}"))
    worker.work()
    assert captured() == set()


@pytest.mark.usefixtures("no_failures")
def test_a_job_queued_while_the_lock_is_held_is_not_lost(home, repo, monkeypatch):
    path = write("codex", home, repo.root, WEBHOOKS[:1])
    queue(monkeypatch, repo.root, path)
    with FileLock(jobs.folder() / "worker.lock"):
        worker.work()
    assert len(jobs.list_waiting()) == 1
    done, do = [], worker._capture

    def overtaken(job):
        do(job)
        done.append(job)
        if len(done) == 1:
            queue(monkeypatch, repo.root, write("codex", home, repo.root, WEBHOOKS))
            worker.work()
            assert len(done) == 1

    monkeypatch.setattr(worker, "_capture", overtaken)
    worker.work()
    assert len(done) == 2 and reads.get(Store(), SESSION).session.decisions


@pytest.mark.usefixtures("no_failures")
@pytest.mark.parametrize(("deaths", "found"), [(1, {SESSION}), (2, set())])
def test_a_killed_workers_job_gets_one_more_try(deaths, found, home, repo, monkeypatch):
    queue(monkeypatch, repo.root, write("codex", home, repo.root, WEBHOOKS))
    for _ in range(deaths):
        next(jobs.take(jobs.CaptureJob))
    (jobs.folder() / "cut-short.job").write_text('{"agent"')
    worker.work()
    assert captured() == found


@pytest.mark.usefixtures("no_failures")
def test_a_session_that_left_no_conversation_is_no_failure(repo, monkeypatch):
    queue(monkeypatch, repo.root, repo.root / "never-written.jsonl")
    queue(monkeypatch, repo.root, repo.write("blank.jsonl", '{"type": "permission-mode"}\n'))
    worker.work()
    assert captured() == set()


def test_doctor_shows_what_failed_and_what_is_stuck(home, repo, monkeypatch):
    Store().file.write_text("not a database" * 100)
    queue(monkeypatch, repo.root, write("codex", home, repo.root, WEBHOOKS))
    os.utime(*jobs.list_waiting(), (0, 0))
    monkeypatch.chdir(repo.root)
    assert [result.status for result in check_capture()] == ["ok", "notice"]
    worker.work()
    [failure], [result] = recent_failures(), check_hooks()
    assert "sessions.db is damaged" in failure.cause
    assert result.status == "fail" and result.message.startswith("codex capture failed")
