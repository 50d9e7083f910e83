"""What the agents' programs put in a transcript besides the conversation, in the shapes that they really write."""

import json

import pytest

from lore_ls.sessions.transcripts.finding import identify
from lore_ls.sessions.transcripts.model import FileEdit
from lore_ls.sessions.transcripts.reader import TranscriptReader
from tests.sessions import samples
from tests.sessions.samples import agent, shell, user, write

REASON = "Always run the linter first."
OUR_REASON = "<lore-hook>\nThis turn would end with a rule broken.\n</lore-hook>"


def read(path, *records):
    """Appends the records one at a time and reads on after each, which must give what one reading does."""
    reader = TranscriptReader(identify(path))
    events = list(reader)
    for record in records:
        with path.open("ab") as file:
            file.write(samples.lines([record]))
        reader = TranscriptReader(identify(path), reader.position)
        events += reader
    assert events == list(TranscriptReader(identify(path)))
    return list({event.ref: event for event in events}.values())


def texts(events, role):
    return [event.text for event in events if event.role == role]


def codex(kind, **payload):
    return {"timestamp": "2026-03-02T10:00:00.000Z", "type": kind, "payload": payload}


def item(type, id="exec-1", **fields):
    return codex("event_msg", type="item_completed", item={"type": type, "id": id, "status": "completed"} | fields)


def command(text, output, id="exec-1", **fields):
    return item("CommandExecution", id, command=["/bin/bash", "-lc", text], aggregated_output=output, **fields)


def script(source, output, *items):
    return [
        codex("response_item", type="custom_tool_call", call_id="c", name="exec", namespace="functions", input=source),
        *items,
        codex("response_item", type="custom_tool_call_output", call_id="c", output=output),
    ]


def test_codex_in_code_mode_is_read_from_what_it_did(home, repo):
    pay, moved, new, old = (str(repo.root / name) for name in ("a.py", "b.py", "c d.py", "e.py"))
    changes = {
        pay: {"type": "update", "unified_diff": "@@ -1 +1 @@\n-x = 1\n+x = 2\n\\ No newline\n", "move_path": moved},
        new: {"type": "add", "content": "*** Delete File: no.py\n"},
        old: {"type": "delete", "content": "y\n"},
    }
    ours = {"content": [{"type": "text", "text": "a stored note"}]}
    records = script(
        "for (const [name, input] of steps) text(await tools[name](input))",
        "Script completed\nOutput:\na stored note",
        item("FileChange", changes=changes, stdout="Success."),
        item("FileChange", changes={"/refused.py": {"type": "add", "content": "z"}}, status="declined"),
        item("McpToolCall", server="lore-ls", tool="lore_read", arguments={"path": "a.py"}, result=ours),
        command("lore-ls list a.py", "a stored note"),
        item("McpToolCall", server="docs", tool="find", result={"content": [{"text": "No page."}], "isError": True}),
        command("git commit -am Two", "[main 3fa9c1e] Two\n", cwd=repo.root.as_uri(), exit_code=0),
        command("typed-by-the-user", "", source="user_shell"),
    )
    path = write("codex", home, repo.root, [user("Go.")])
    events = read(path, item("UserMessage"), *records)
    assert "stored note" not in repr(events) and "steps" not in repr(events)
    calls = [event for event in events if event.kind == "tool_call"]
    assert [call.tool for call in calls] == ["apply_patch", "apply_patch", "mcp__docs__find", "exec_command"]
    assert calls[0].edits == (
        FileEdit(moved, "change", "x = 1", "x = 2", moved_from=pay),
        FileEdit(new, "write", "", "*** Delete File: no.py"),
        FileEdit(old, "delete"),
    )
    results = [(event.target, event.ok) for event in events if event.kind == "tool_result"]
    assert results == list(zip([call.ref for call in calls], [True, False, False, True], strict=True))
    [captured] = repo.json("capture")
    artifacts = repo.json("show", captured["id"])["artifacts"]
    assert "commit 3fa9c1e: Two" in artifacts and not any("refused" in one for one in artifacts)


def test_a_call_that_codex_records_in_both_ways_counts_once(home, tmp_path):
    events = read(
        write("codex", home, tmp_path, [user("Go.")]),
        item("UserMessage"),
        codex("response_item", type="function_call", call_id="c", name="exec_command", arguments='{"cmd": "ls"}'),
        command("ls", "a.py", id="c"),
        codex("response_item", type="function_call_output", call_id="c", output="a.py"),
    )
    assert [event.text for event in events] == ["Go.", "ls", "a.py"]


def test_an_earlier_codexs_script_is_still_read(home, tmp_path):
    source = f"await tools.apply_patch({json.dumps(samples.patch('a.py', 'x = 2', 'x = 1'))})"
    _, call, result = read(write("codex", home, tmp_path, [user("Go.")]), item("Plan"), *script(source, "Done"))
    assert (call.edits, result.ok) == ((FileEdit(str(tmp_path / "a.py"), "change", "x = 1", "x = 2"),), True)


@pytest.mark.parametrize(
    "form",
    [
        "Output: {}\nProcess Group PGID: 18",
        "<untrusted_context>\nOutput: {}\n</untrusted_context>",
        "Command: x\nStdout: {}",
    ],
)
def test_a_commit_in_geminis_shell(form, home, repo):
    write("gemini", home, repo.root, [user("Go."), shell("git commit -m Two", form.format("[main 3fa9c1e] Two"))])
    [captured] = repo.json("capture")
    assert repo.json("show", captured["id"])["artifacts"] == ["commit 3fa9c1e: Two"]


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini", "copilot"])
def test_a_commit_in_one_command_with_lore_ls(name, home, repo):
    pull = "https://example.com/shop/pull/7"
    both = shell("lore-ls list && git commit -am Two && gh pr create", f"a stored note\n[main 3fa9c1e] Two\n{pull}\n")
    assert "stored note" not in repr(read(write(name, home, repo.root, [user("Go."), both])))
    [captured] = repo.json("capture")
    assert repo.json("show", captured["id"])["artifacts"] == ["commit 3fa9c1e: Two", pull]


def test_a_command_that_fails_in_geminis_shell(home, tmp_path):
    *_, result = read(write("gemini", home, tmp_path, [shell("make", "Output: no rule\nExit Code: 2")]))
    assert (result.text, result.ok) == ("no rule\nExit Code: 2", False)


def gemini(type, text, time):
    return {"id": f"{type}{time}", "timestamp": f"2026-03-02T09:{time}Z", "type": type, "content": text}


def copilot(type, **data):
    return {"type": type, "data": data, "id": f"{type}{data}"}


SENT_BACK = {
    "claude-code": lambda reason: [{"type": "user", "message": {"content": f"Stop hook feedback:\n{reason}"}}],
    "codex": lambda reason: [
        codex("response_item", type="message", role="user", content=f'<hook_prompt id="1">{reason}</hook_prompt>')
    ],
    "gemini": lambda reason: [
        gemini("warning", f"Agent execution blocked: {reason}", "01:00"),
        gemini("user", reason, "01:01"),
    ],
    "copilot": lambda reason: [
        copilot("hook.end", hookType="agentStop", output={"decision": "block", "reason": reason}),
        copilot("user.message", content=reason, delivery="queued"),
    ],
    "cursor": lambda reason: [{"role": "user", "message": {"content": f"<user_query>\n{reason}\n</user_query>"}}],
}


@pytest.mark.parametrize(
    ("name", "reason"),
    [(name, one) for name in SENT_BACK for one in (OUR_REASON, REASON) if (name, one) != ("cursor", REASON)],
)
def test_a_stop_hooks_reason_is_not_the_users(name, reason, home, tmp_path):
    path = write(name, home, tmp_path, [user("Go."), agent("Done.")])
    assert texts(read(path, *SENT_BACK[name](reason)), "user") == ["Go."]


def test_the_user_may_say_what_a_hook_said(home, tmp_path):
    path = write("copilot", home, tmp_path, [user("Go."), agent("Done.")])
    events = read(path, *SENT_BACK["copilot"](REASON), copilot("user.message", content=REASON))
    assert texts(events, "user") == ["Go.", REASON]


@pytest.mark.parametrize(
    ("time", "log", "is_kept"),
    [
        ("00:20.050", None, False),
        ("00:20.050", '[{"message": "Go."}]', False),
        ("00:20.050", json.dumps([{"message": REASON}]), True),
        ("00:20.050", "[{", True),
        ("00:23.000", None, True),
    ],
)
def test_geminis_instant_message_is_a_hooks_unless_it_was_typed_ahead(time, log, is_kept, home, tmp_path):
    path = write("gemini", home, tmp_path, [user("Go."), agent("Done.")])
    if log:
        (path.parent.parent / "logs.json").write_text(log)
    assert (REASON in texts(read(path, gemini("user", REASON, time)), "user")) == is_kept
