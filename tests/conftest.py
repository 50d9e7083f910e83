import os

import pytest
from hypothesis import HealthCheck, settings

from tests.scratch import Repo

_AGENTS = ("CLAUDE", "CODEX_", "COPILOT_", "CURSOR_", "GEMINI_", "OPENCODE")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch HOME and LORE_HOME, which child processes inherit, so no test touches its user's files."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("LORE_", "GIT_", "XDG_", "EDITOR", "VISUAL", *_AGENTS)):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("LORE_HOME", str(folder / "lore"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (folder / ".gitconfig").write_text("[user]\nname = tester\nemail = tester@example.com\n[gc]\nauto = 0\n")
    return folder


@pytest.fixture
def repo(tmp_path, home):
    """An empty git repository on the branch `main`."""
    return Repo.create(tmp_path / "repo")
