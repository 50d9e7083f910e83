"""Resumed sessions, subagents and prompts that no user typed, in the payloads that the real agents send."""

import re
import subprocess

import pytest

from lore_ls.hooks import jobs
from lore_ls.hooks.protocols import PROTOCOLS
from tests.hooks.session import LOOP, NO_LOOP, Agent, note, ruled, titles
from tests.systems.needs import needs

pytestmark = pytest.mark.usefixtures("no_failures")

RULE, GENERAL = ["Keep the retry loop"], ["Money is in cents"]
SUBAGENT = {"sessionId": "a", "agentId": "a", "agentType": "explore", "parentAgentId": "s"}
RESULT = {"toolResult": {"resultType": "success", "textResultForLlm": ""}}
VIEW = {"toolName": "view", "toolArgs": {"path": "src/pay.py"}}
READ_FILE = {"tool_name": "read_file", "tool_input": {"file_path": "src/pay.py"}}


@pytest.fixture
def general(repo, rule):
    note(repo, ".", GENERAL[0])


def test_gemini_is_briefed_with_the_first_prompt_of_each_run(repo, general):
    gemini = Agent(repo, "gemini")
    for source in ("startup", "resume", "resume", "clear"):
        assert gemini.send("SessionStart", source=source) == ""
        assert [titles(gemini.send("BeforeAgent", prompt="go on")) for _ in range(2)] == [GENERAL, []]


def test_gemini_is_briefed_on_the_notes_of_a_package_below_it(repo):
    repo.write("shop/.lore/notes/a.md", "# Retry\n")
    gemini = Agent(repo, "gemini")
    gemini.send("SessionStart", source="startup")
    assert "has 1 open Lore note" in gemini.send("BeforeAgent", prompt="go on")


def test_copilot_is_told_everything_again_when_it_resumes(repo, general):
    copilot = Agent(repo, "copilot")
    for source in ("new", "resume", "resume"):
        assert titles(copilot.send(source=source, initialPrompt="go on")) == GENERAL
        assert [titles(copilot.send(**VIEW)), copilot.send(**VIEW, **RESULT)] == [RULE, ""]


def test_copilots_subagent_has_a_memory_of_its_own(repo, general):
    copilot = Agent(repo, "copilot")
    copilot.send(source="new")
    assert titles(copilot.send(prompt="Why keep the retry loop?")) == RULE
    briefing = copilot.send(**SUBAGENT | {"sessionId": "s"}, agentName="explore")
    assert titles(briefing) == GENERAL
    assert copilot.send(**SUBAGENT, prompt=f"{briefing}\n\nLook around.") == ""
    assert titles(copilot.send(**SUBAGENT, **VIEW)) == RULE


def test_copilots_subagent_is_sent_back_and_is_no_session_to_capture(repo, monkeypatch):
    monkeypatch.setenv("LORE_AUTO_CAPTURE", "1")
    ruled(repo, "noeval", ".", "Never evaluate input", "forbid: [eval(]")
    copilot = Agent(repo, "copilot")
    copilot.send(source="new")
    repo.write("a.py", "eval(x)\n")
    assert "At a.py:1:" in copilot.send(**SUBAGENT, stopReason="end_turn")
    assert jobs.list_waiting() == []


@needs("posix", "the command is run with sh")
def test_a_missing_program_does_not_make_copilot_refuse_its_tools():
    [entry] = PROTOCOLS["copilot"].build_registration("/gone/lore-ls hook")["preToolUse"]
    assert subprocess.run(["sh", "-c", entry["command"]], capture_output=True, check=False).returncode == 0


@pytest.mark.parametrize("prompt", ["<lore-hook>\nKeep the retry loop\n</lore-hook>", "<task-notification>retry loop"])
@pytest.mark.parametrize(
    ("name", "event"), [("gemini", "BeforeAgent"), ("copilot", None), ("claude-code", "UserPromptSubmit")]
)
def test_a_prompt_that_no_user_typed_starts_no_turn_and_is_not_searched(repo, rule, name, event, prompt):
    ruled(repo, "noeval", ".", "Never evaluate input", "forbid: [eval(]")
    agent = Agent(repo, name)
    agent.send(event, prompt="go on")
    repo.write("a.py", "eval(x)\n")
    assert titles(agent.send(event, prompt=prompt)) == ["Never evaluate input"]


@pytest.mark.parametrize(
    ("name", "event", "tool"),
    [
        ("claude-code", "PostToolUse", "Agent"),
        ("claude-code", "PostToolUseFailure", "Task"),
        ("codex", "PostToolUse", "collaborationwait_agent"),
        ("cursor", "postToolUse", "Task"),
        ("cursor", "postToolUseFailure", "Shell"),
        ("copilot", "postToolUse", "task"),
        ("copilot", "postToolUseFailure", "bash"),
    ],
)
def test_what_a_subagent_or_a_failed_command_changed_is_told_on_its_return(repo, rule, name, event, tool):
    [entry] = PROTOCOLS[name].build_registration("x")[event]
    assert re.fullmatch(entry["matcher"], tool)
    agent = Agent(repo, name)
    agent.send("SessionStart")
    repo.replace("src/pay.py", LOOP, NO_LOOP)
    assert [titles(agent.send(event, tool_name=tool, tool_input={"path": "."})) for _ in range(2)] == [RULE, []]


def test_a_subagent_in_the_background_is_reported_with_its_notification(repo, rule):
    ruled(repo, "noeval", "src", "Never evaluate input", "forbid: [eval(]")
    claude, edit = Agent(repo, "claude-code"), {"tool_name": "Edit", "tool_input": {"file_path": "src/pay.py"}}
    claude.send("SessionStart")
    assert claude.send("PostToolUse", tool_name="Agent") == claude.send("Stop") == ""
    claude.send("PreToolUse", agent_id="a", **edit)
    repo.replace("src/pay.py", LOOP, "        return eval(amount)\n")
    told = claude.send("PostToolUse", agent_id="a", **edit)
    notified = claude.send("UserPromptSubmit", prompt="<task-notification>Done</task-notification>")
    assert titles(told) == titles(notified) == ["Never evaluate input", *RULE]


@pytest.mark.parametrize("does_return", [True, False])
def test_what_geminis_subagent_is_told_is_still_news_to_its_parent(repo, rule, does_return):
    gemini = Agent(repo, "gemini")
    gemini.send("SessionStart", source="startup")
    gemini.send("BeforeAgent", prompt="go on")
    assert gemini.send("BeforeTool", tool_name="invoke_agent") == ""
    assert titles(gemini.send("AfterTool", **READ_FILE)) == RULE
    repo.replace("src/pay.py", LOOP, NO_LOOP)
    assert titles(gemini.send("AfterTool", **READ_FILE | {"tool_name": "write_file"})) == RULE
    told = gemini.send("AfterTool", tool_name="invoke_agent") if does_return else gemini.send("BeforeAgent", prompt="?")
    assert titles(told) == RULE
    assert gemini.send("AfterTool", **READ_FILE) == ""


@pytest.mark.parametrize(("is_before", "blame"), [(True, "or by someone else"), (False, "While this command ran")])
def test_gemini_hears_after_a_command_whose_change_it_was(repo, rule, is_before, blame):
    gemini, shell = Agent(repo, "gemini"), {"tool_name": "run_shell_command", "tool_input": {"command": "make"}}
    gemini.send("BeforeAgent", prompt="go on")
    steps = [lambda: gemini.send("BeforeTool", **shell), lambda: repo.replace("src/pay.py", LOOP, NO_LOOP) and ""]
    assert not any(step() for step in (steps[::-1] if is_before else steps))
    told = gemini.send("AfterTool", **shell)
    assert titles(told) == RULE and blame in told
    assert gemini.send("AfterTool", **shell) == ""
