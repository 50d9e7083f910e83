"""What keeps a real agent from the user's files, keys, programs and network."""

import pytest

from tests.agents import sandbox as sandboxes


def test_a_command_has_only_what_it_was_given(sandbox, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "the user's")
    assert dict(line.split("=", 1) for line in sandbox.run("env").splitlines()) == sandbox.variables
    assert [line.split()[0] for line in sandbox.run("ip", "-brief", "link", "show", "up").splitlines()] == ["lo"]
    programs = sandbox.run("bash", "-lc", "ls ${PATH//:/ }").split()
    assert "git" in programs and not {"claude", "codex", "gemini", "copilot", "opencode", "npm"} & set(programs)


def test_a_run_waits_for_what_its_command_left_running(sandbox):
    sandbox.run("sh", "-c", "(while kill -0 $$; do :; done; lore-ls list > late) > /dev/null 2>&1 &")
    assert "Money is in cents" in sandbox.repo.read("late")


def test_a_command_that_hangs_is_ended_with_its_children(sandbox, monkeypatch):
    monkeypatch.setattr(sandboxes, "TIMEOUT_SECONDS", 0.5)
    # The child holds the pipes, which would keep the test waiting.
    with pytest.raises(AssertionError):
        sandbox.run("sh", "-c", "tail -f /dev/null & wait")
