"""The installed commands, the hook and its worker."""

import json
import signal
import subprocess
import time

import pytest
from filelock import FileLock

from lore_ls import settings
from lore_ls.cli.doctor.checks import check_model
from lore_ls.hooks import jobs, worker
from lore_ls.hooks.failures import recent_failures
from tests.claims.model_server import failure
from tests.claims.shop import NEVER_RETRY, claim
from tests.cli.terminal import in_terminal
from tests.hooks.session import Session, note, run_hook
from tests.lsp.editor import editor_with
from tests.scratch import LORE_LS
from tests.sessions.samples import agent, user, write
from tests.systems.needs import needs


async def test_from_a_transcript_to_a_hover_that_survives_a_rename(shop):
    repo = shop.repo
    steps = [agent("I could retry in `Payments.charge`."), user("No, the bank bills twice. Report the timeout.")]
    transcript = write("codex", shop.home, repo.root, steps)
    declined = {"adoption": "not_adopted", "action": "Report the timeout.", "path": "src/pay.py", "symbol": "charge"}
    shop.server.replies = [{"claims": [claim("Retry after a timeout.", "the bank bills twice", **declined)]}]
    assert repo.run("capture", transcript).returncode == 0
    code, screen = in_terminal(repo, [LORE_LS, "compile"])
    assert code == 0 and "Using loopback" in screen and "1/1" in screen and "src/pay.py:2 (Payments.charge)" in screen
    repo.replace("src/pay.py", "class Payments:\n    def charge", "import audit\n\n\nclass Payments:\n    def bill")
    async with editor_with() as editor:
        buffer = editor.open(repo.root / "src/pay.py")
        hover = await buffer.hover("bill")
        assert "Not adopted" in hover and "Report the timeout" in hover and "the bank bills twice" in hover
        assert not await buffer.hover("refund")


def test_a_dry_run_and_a_missing_model_change_nothing(shop, variables, tmp_path):
    id = shop.session(user(NEVER_RETRY))
    before = settings.sessions_file().read_bytes()
    [source] = shop.repo.json("compile", "--dry-run")["sources"]
    assert (source["id"], source["parts"], source["status"]) == (id, 1, "waiting")
    variables(LORE_MODEL_PROVIDER="auto", LORE_MODEL_BASE_URL=None, LORE_MODEL=None)
    done = shop.repo.run("compile", env={"PATH": str(tmp_path)})
    assert done.returncode == 1 and "To get a model" in done.stderr
    assert (shop.server.requests, settings.sessions_file().read_bytes()) == ([], before)
    assert shop.repo.git("status", "--porcelain", "--ignored") == ""


def test_one_runs_at_a_time_and_a_failure_exits_with_its_cause(shop):
    shop.session(user(NEVER_RETRY))
    with FileLock(settings.cache_folder() / "compile.lock"):
        done = shop.repo.run("compile")
    assert done.returncode == 1 and "another lore-ls is compiling" in done.stderr
    shop.server.replies = [failure(401, "bad key")]
    done = shop.repo.run("compile", "--json")
    assert done.returncode == 1 and "bad key" in done.stderr and "bad key" in json.loads(done.stdout)["error"]


@needs("posix", "Ctrl-C is sent as a signal")
def test_watch_captures_outlives_a_failure_and_stops_at_ctrl_c(shop):
    write("claude-code", shop.home, shop.repo.root, [user(NEVER_RETRY)])
    shop.server.replies = [failure(401, "bad key"), {"claims": [claim()]}]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A test run that was started in the background ignores SIGINT, and would pass that on.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([LORE_LS, "watch", "--interval", "1"], cwd=shop.repo.root, **options) as process:
        try:
            deadline = time.monotonic() + 60
            while not shop.claims() and time.monotonic() < deadline:
                time.sleep(0.2)
            process.send_signal(signal.SIGINT)
            assert "bad key" in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, len(shop.claims())) == (0, 1)


@pytest.fixture
def hook_fires(shop, monkeypatch):
    """Does what the worker would after a hook, with the session as it is by then."""
    monkeypatch.setattr(worker, "_SETTLE_SECONDS", 0)

    def fire(*steps, has_ended=False):
        path = write("claude-code", shop.home, shop.repo.root, steps)
        with monkeypatch.context() as patched:
            patched.setattr(jobs, "start_in_background", lambda *_: None)
            jobs.submit(jobs.CaptureJob("claude-code", str(shop.repo.root), str(path), "", has_ended))
        worker.work()
        return len(shop.server.requests)

    return fire


def test_the_worker_compiles_only_for_a_user_who_asked_and_not_at_each_turn(shop, hook_fires, variables):
    steps = [user("Hello there."), user("One more thing."), user(NEVER_RETRY)]
    shop.server.replies = [{"claims": [claim()]}]
    shop.repo.write(".lore/lore-ls.toml", "compile.auto = true\n")
    assert hook_fires(*steps[:1]) == 0
    variables(LORE_AUTO_COMPILE=1)
    assert hook_fires(*steps[:1]) == 1
    assert hook_fires(*steps[:2]) == 1
    assert hook_fires(*steps, has_ended=True) == 2
    assert (len(shop.claims()), recent_failures()) == (1, [])


def test_doctor_tells_of_a_background_compile_that_has_no_model(hook_fires, variables):
    assert [result.status for result in check_model()] == ["ok"]
    variables(LORE_MODEL_PROVIDER="none")
    assert [result.status for result in check_model()] == ["notice"]
    variables(LORE_AUTO_COMPILE=1)
    hook_fires(user(NEVER_RETRY))
    assert [result.status for result in check_model()] == ["fail"]
    assert [one.event for one in recent_failures()] == ["compile"]


def test_the_hook_is_silent_and_captures_nothing_inside_our_own_model_call(repo, variables):
    repo.write("pay.py", "x = 1\n")
    note(repo, "pay.py", "Keep it")
    read = Session(repo).payload("PreToolUse", tool_name="Read", tool_input={"file_path": str(repo.root / "pay.py")})
    variables(LORE_MODEL_CALL=1, LORE_AUTO_CAPTURE=1)
    assert run_hook(repo, read) is None and run_hook(repo, Session(repo).payload("Stop")) is None
    assert not jobs.folder().exists()
    variables(LORE_MODEL_CALL=None)
    assert run_hook(repo, read)
