"""The end of a turn in each agent's own protocol, through the installed command."""

import json
import time

import pytest

from lore_ls.hooks import jobs
from lore_ls.hooks.failures import recent_failures
from tests.hooks.session import Session, ruled, run_hook, titles
from tests.hooks.test_agents import SPEAKERS
from tests.hooks.test_process import after, existing, imported

RULE = ["Never evaluate input"]
STOPS = {
    "claude-code": ({"hook_event_name": "Stop"}, {"stop_hook_active": True}, {"decision": "block"}),
    "codex": ({"hook_event_name": "Stop"}, {"stop_hook_active": True}, {"decision": "block"}),
    "gemini": ({"hook_event_name": "AfterAgent"}, {"stop_hook_active": True}, {"decision": "deny"}),
    "copilot": ({"stopReason": "end_turn"}, {"stop_hook_active": True}, {"decision": "block"}),
    "cursor": ({"hook_event_name": "stop", "status": "completed", "loop_count": 0}, {"status": "aborted"}, {}),
}
STOPS["opencode"] = STOPS["claude-code"]


@pytest.fixture
def started(repo):
    """A session that has seen a rule, and a change that no hook has seen."""
    repo.write("src/a.py", "x = 1\n")
    ruled(repo, "noeval", "src", RULE[0], "forbid: [eval(]")
    repo.commit()
    session = Session(repo, session_id="s")
    session.start()
    repo.write("src/new.py", "y = eval(x)\n")
    return session


@pytest.mark.usefixtures("no_failures")
@pytest.mark.parametrize("name", SPEAKERS)
def test_an_agent_is_sent_back_in_the_protocol_of(repo, started, name):
    speaker, flags, *_ = SPEAKERS[name]
    event, must_stop, decision = STOPS[name]
    payload = speaker(str(repo.root))[0] | event
    assert run_hook(repo, payload | must_stop, *flags) is None
    answer = run_hook(repo, payload, *flags)
    reason = answer.pop("reason" if decision else "followup_message")
    assert answer == decision and titles(reason) == RULE and "At src/new.py:1:" in reason
    assert reason.startswith("<lore-hook>\n") and reason.endswith("\n</lore-hook>")


@pytest.mark.usefixtures("no_failures")
def test_with_no_event_for_prompts_a_change_between_turns_is_the_users(repo, started):
    common, events = SPEAKERS["cursor"][0](str(repo.root))
    repo.write("src/new.py", "y = 1\n")
    assert run_hook(repo, common | STOPS["cursor"][0]) is None
    repo.write("src/new.py", "y = eval(x)\n")
    assert "src/new.py" not in run_hook(repo, common | events["read"])["additional_context"]
    assert run_hook(repo, common | STOPS["cursor"][0]) is None


@pytest.mark.usefixtures("no_failures")
@pytest.mark.parametrize("path", ["src/a.py", "src/b.py", "src/deep/b.py"])
def test_a_change_after_a_quiet_stop_is_seen(repo, started, path):
    repo.write("src/new.py", "")
    time.sleep(0.1)
    assert started.stop() == ""
    (repo.root / "src/deep").mkdir()
    assert started.stop() == ""
    repo.write(path, "eval(x)\n")
    assert f"At {path}:1:" in started.stop()


@pytest.mark.usefixtures("no_failures")
def test_a_setting_turns_it_off(repo, started, monkeypatch):
    file = repo.write(".lore/lore-ls.toml", "[rules]\nsend_back = false\n")
    assert started.stop() == ""
    file.unlink()
    monkeypatch.setenv("LORE_SEND_BACK", "0")
    assert started.stop() == ""
    monkeypatch.delenv("LORE_SEND_BACK")
    assert titles(started.stop()) == RULE


@pytest.mark.parametrize("is_broken", [True, False])
def test_it_fails_open_and_the_session_is_captured_either_way(started, monkeypatch, is_broken):
    monkeypatch.setenv("LORE_AUTO_CAPTURE", "1")
    setup = "from lore_ls import detached\ndetached.sys = type('', (), {'executable': 'true'})\n"
    done = after(setup + "sys.modules['lore_ls.hooks.rules'] = None" * is_broken, started.payload("Stop"))
    assert len(jobs.list_waiting()) == 1 and len(recent_failures()) == is_broken
    assert done.stdout == "" if is_broken else json.loads(done.stdout)["decision"] == "block"


@pytest.mark.usefixtures("no_failures")
def test_without_rules_no_repository_is_opened(rule, session):
    session.start()
    assert not imported(session.payload("Stop")) & existing("lore_ls.workspace", "sqlite3")
    read = session.payload("PreToolUse", tool_name="Read", tool_input={"file_path": "src/pay.py"})
    assert not imported(read) & existing("lore_ls.hooks.rules", "lore_ls.render.agent_rules")


@pytest.mark.usefixtures("no_failures")
def test_while_nothing_changes_nothing_slow_is_imported(started):
    # A status stands for a file only once the file system's clock has moved on.
    time.sleep(0.1)
    assert started.stop()
    slow = existing("tree_sitter", "rapidfuzz", "yaml", "subprocess", "dataclasses", "lore_ls.rules.matching")
    assert not imported(started.payload("Stop")) & (slow | existing("lore_ls.workspace.workspace"))
    assert not imported(started.payload("PreToolUse", tool_name="Read", tool_input={"file_path": "src/a.py"})) & slow
