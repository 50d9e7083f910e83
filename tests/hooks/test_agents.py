"""Each agent's own payloads, through the installed command."""

import json
import re

import pytest

from lore_ls.hooks.protocols import PROTOCOLS
from tests.hooks.session import LOOP, NO_LOOP, Session, note, run_hook, titles

pytestmark = pytest.mark.usefixtures("no_failures")

PATCH = "*** Begin Patch\n*** Update File: src/pay.py\n@@\n-old\n+new\n*** End Patch\n"


def claude_code(root):
    common = {"session_id": "s", "transcript_path": "t.jsonl", "cwd": root, "permission_mode": "default"}
    file = {"file_path": f"{root}/src/pay.py"}
    edit = file | {"old_string": LOOP, "new_string": NO_LOOP}
    return common, {
        "start": {"hook_event_name": "SessionStart", "source": "startup"},
        "read": {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": file},
        "edit": {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": edit, "tool_response": {}},
        "compact": {"hook_event_name": "PreCompact", "trigger": "auto", "custom_instructions": ""},
        "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "Why keep the retry loop?"},
    }


def codex(root):
    common = {"session_id": "s", "transcript_path": None, "cwd": root, "model": "m", "turn_id": "1"}
    command = {"command": "sed -n '1,200p' src/pay.py"}
    return common, claude_code(root)[1] | {
        "read": {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": command},
        "edit": {"hook_event_name": "PostToolUse", "tool_name": "apply_patch", "tool_input": {"command": PATCH}},
    }


def cursor(root):
    common = {"conversation_id": "s", "generation_id": "g", "cursor_version": "3.0", "workspace_roots": [root]}
    tool = {"hook_event_name": "postToolUse", "tool_input": {"file_path": f"{root}/src/pay.py"}, "tool_output": "{}"}
    return common, {
        "start": {"hook_event_name": "sessionStart", "session_id": "s", "is_background_agent": False},
        "read": tool | {"tool_name": "Read", "cwd": root},
        "edit": tool | {"tool_name": "Write", "cwd": ""},
        "compact": {"hook_event_name": "preCompact", "trigger": "auto"},
    }


def gemini(root):
    common = {"session_id": "s", "transcript_path": "t.jsonl", "cwd": root, "timestamp": "2026-01-01T00:00:00Z"}
    edit = {"file_path": "src/pay.py", "old_string": LOOP, "new_string": NO_LOOP}
    return common, {
        "start": {"hook_event_name": "SessionStart", "source": "startup"},
        "read": {"hook_event_name": "AfterTool", "tool_name": "read_file", "tool_input": {"file_path": "src/pay.py"}},
        "edit": {"hook_event_name": "AfterTool", "tool_name": "replace", "tool_input": edit, "tool_response": {}},
        "compact": {"hook_event_name": "PreCompress", "trigger": "manual"},
        "prompt": {"hook_event_name": "BeforeAgent", "prompt": "Why keep the retry loop?"},
    }


def copilot(root):
    file, result = {"path": f"{root}/src/pay.py"}, {"resultType": "success", "textResultForLlm": ""}
    return {"sessionId": "s", "timestamp": 1767225600000, "cwd": root}, {
        "start": {"source": "new"},
        "read": {"toolName": "view", "toolArgs": json.dumps(file), "toolResult": result},
        "edit": {"toolName": "edit", "toolArgs": file | {"old_str": LOOP, "new_str": NO_LOOP}, "toolResult": result},
        "prompt": {"prompt": "Why keep the retry loop?"},
        "compact": {"transcriptPath": "t.jsonl", "trigger": "auto", "customInstructions": ""},
    }


SPEAKERS = {
    "claude-code": (claude_code, [], None, "This edit changed"),
    "codex": (codex, ["--agent", "codex"], None, "This edit changed"),
    "cursor": (cursor, ["--agent", "cursor"], "additional_context", "by a recent tool call"),
    "gemini": (gemini, ["--agent=gemini"], None, "This edit changed"),
    "copilot": (copilot, ["--agent", "copilot"], "additionalContext", "This edit changed"),
}
SPEAKERS["opencode"] = (SPEAKERS["claude-code"][0], ["--agent", "opencode"], *SPEAKERS["claude-code"][2:])


@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_session_of(repo, rule, name):
    note(repo, ".", "Money is in cents")
    speaker, flags, key, blame = SPEAKERS[name]
    common, events = speaker(str(repo.root))

    def told(step):
        answer = run_hook(repo, common | events[step], *flags)
        if answer is None:
            return ""
        text = answer[key] if key else answer["hookSpecificOutput"]["additionalContext"]
        nested = {"hookEventName": events[step].get("hook_event_name"), "additionalContext": text}
        # Any other key could grant, deny or stop something.
        assert answer == ({key: text} if key else {"hookSpecificOutput": nested})
        assert text.startswith("<lore-hook>\n") and text.endswith("\n</lore-hook>")
        return text

    briefing = told("start")
    if name == "gemini":
        assert briefing == ""
        events["hello"] = events["prompt"] | {"prompt": "hello"}
        briefing = told("hello")
    assert titles(briefing) == ["Money is in cents"]
    assert titles(told("read")) == ["Keep the retry loop"]
    repo.replace("src/pay.py", LOOP, NO_LOOP)
    alarm = told("edit")
    assert titles(alarm) == ["Keep the retry loop"] and blame in alarm and "> -    for attempt in range(3):" in alarm
    assert told("compact") == ""
    assert titles(told("prompt" if "prompt" in events else "read")) == ["Money is in cents", "Keep the retry loop"]


@pytest.mark.parametrize("name", PROTOCOLS)
def test_what_is_registered_reaches_the_tools_of(name):
    registered = PROTOCOLS[name].build_registration("lore-ls hook")
    for payload in SPEAKERS[name][0]("/repo")[1].values():
        if tool := payload.get("tool_name", payload.get("toolName")):
            [entry] = registered[payload.get("hook_event_name", "postToolUse")]
            assert re.fullmatch(entry["matcher"], tool)


def test_timeouts_are_in_each_agents_unit():
    starts = {name: next(iter(agent.build_registration("x").values())) for name, agent in PROTOCOLS.items()}
    command = {"type": "command", "command": "x"}
    assert starts["claude-code"] == starts["codex"] == [{"hooks": [command | {"timeout": 30}]}]
    assert starts["gemini"] == [{"hooks": [command | {"timeout": 30_000}]}]
    assert starts["cursor"] == [command | {"timeout": 30}]
    assert starts["copilot"] == [command | {"timeoutSec": 30}]


def test_copilot_running_claudes_settings_beside_its_own(repo, rule):
    common, events = copilot(str(repo.root))
    tool = {"tool_name": "Read", "tool_input": {"path": "src/pay.py"}}
    claudes = {"session_id": "s", "timestamp": "2026-01-01T00:00:00Z", "cwd": str(repo.root), **tool}
    answer = run_hook(repo, claudes | {"hook_event_name": "PreToolUse"}, "--agent", "claude-code")
    assert titles(answer["additionalContext"]) == ["Keep the retry loop"]
    assert run_hook(repo, common | events["read"], "--agent", "copilot") is None


def test_cursor_running_claudes_settings_beside_its_own(repo, rule):
    common, events = cursor(str(repo.root))
    assert run_hook(repo, common | events["read"] | {"hook_event_name": "preToolUse"}) is None
    assert titles(run_hook(repo, common | events["read"])["additional_context"]) == ["Keep the retry loop"]
    assert run_hook(repo, common | events["read"], "--agent", "cursor") is None


def test_ten_lines_added_above_line_100(repo):
    text = "".join(f"value_{number} = {number}\n" for number in range(1, 121))
    repo.write("values.py", text)
    file = note(repo, "values.py", "A hundred", line=100).file
    stored = repo.read(file)
    repo.write("values.py", "# added\n" * 10 + text)
    answer = run_hook(
        repo, Session(repo).payload("PreToolUse", tool_name="Read", tool_input={"file_path": "values.py"})
    )
    assert "line 110)" in answer["hookSpecificOutput"]["additionalContext"]
    assert repo.read(file) == stored
