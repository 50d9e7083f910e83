import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.forking import command
from tests.scratch import Repo
from tests.systems.needs import skip_at_missing_calls

_AGENTS = ("CLAUDE", "CODEX_", "COPILOT_", "CURSOR_", "GEMINI_", "OPENCODE")
# Tests whose subject is the installed executable, or what a process does as it starts and ends. Others run forks.
_INSTALLED = (
    "tests/action/",
    "tests/agents/",
    "tests/editors/",
    "tests/released/",
    "tests/setup/",
    "tests/cli/test_completion.py",
    "tests/cli/test_demo.py",
    "tests/cli/test_gate_",
    "tests/cli/test_main.py",
    "tests/cli/test_review.py",
    "tests/claims/test_review.py",
    "tests/files/test_encodings.py",
    "tests/hooks/test_plugin.py",
    "tests/hooks/test_process.py",
    "tests/lsp/test_process.py",
    "tests/mcp/test_start.py",
    "tests/mcp/test_strain.py",
    "tests/systems/test_windows.py",
    "tests/test_encoding.py",
    "tests/test_walkthrough.py",
)
_ALL_INSTALLED = os.environ.get("LORE_TEST_INSTALLED") == "1" or sys.platform != "linux"

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for an editor or a server."""
    return (yield) + 1


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    command.may_fork = not (_ALL_INSTALLED or item.nodeid.startswith(_INSTALLED))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch HOME and LORE_HOME, which child processes inherit, so no test touches its user's files."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("LORE_", "GIT_", "XDG_", "EDITOR", "VISUAL", "APPDATA", "LOCALAPPDATA", *_AGENTS)):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("LORE_HOME", str(folder / "lore"))
    # No answer may depend on how busy the machine is.
    monkeypatch.setenv("LORE_HOOK_DEADLINE", "600000")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (folder / ".gitconfig").write_text("[user]\nname = tester\nemail = tester@example.com\n[gc]\nauto = 0\n")
    return folder


@pytest.fixture(autouse=True)
def _system_calls(monkeypatch):
    skip_at_missing_calls(monkeypatch)


@pytest.fixture
def repo(tmp_path, home):
    """An empty git repository on the branch `main`."""
    return Repo.create(tmp_path / "repo")
