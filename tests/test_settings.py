import re
import subprocess
import sys
from pathlib import Path

import platformdirs
import pytest
from click.testing import CliRunner

from lore_ls import settings
from lore_ls.cli.main import cli
from lore_ls.errors import LoreError
from lore_ls.settings import COUNT, FLAG, FOLDER, TEXT, define, get, one_of, resolve
from lore_ls.setup.files import store_setting
from tests.systems.needs import needs

SHARED = ".lore/lore-ls.toml"


@pytest.fixture(autouse=True)
def _own_table(monkeypatch):
    monkeypatch.setattr(settings, "SETTINGS", dict(settings.SETTINGS))


@pytest.fixture
def own(home):
    (home / "lore").mkdir()
    return home / "lore" / "config.toml"


def test_a_variable_beats_the_repository_which_beats_the_user(repo, own, monkeypatch):
    size = define("trial.size", COUNT, 1, "LORE_TRIAL", "repository")
    assert resolve(size, repo.root) == (1, "default", None)
    own.write_bytes(b"\xef\xbb\xbf[trial]\r\nsize = 2\r\n")
    assert resolve(size, repo.root) == (2, "user", str(own))
    shared = repo.write(SHARED, "trial.size = 0\n")
    assert resolve(size, repo.root / "inner", repo.root) == (0, "repository", str(shared))
    assert get(size) == 2
    monkeypatch.setenv("LORE_TRIAL", "")
    assert get(size, repo.root) == 0
    monkeypatch.setenv("LORE_TRIAL", " 4 ")
    assert resolve(size, repo.root) == (4, "variable", "LORE_TRIAL")


def test_a_repository_can_never_choose_a_command_endpoint_or_folder(repo):
    for kind in (TEXT, FOLDER):
        with pytest.raises(ValueError, match="a repository may not set it"):
            define("trial.url", kind, None, reach="repository")
    url = define("trial.url", TEXT, "ours")
    repo.write(SHARED, 'home = "/x"\n[trial]\nurl = "theirs"\nurll = 1\n')
    assert get(url, repo.root) == "ours"
    reasons = [reason.split(".toml ")[1] for reason in settings.explain_ignored(repo.root)]
    assert reasons == [
        "is ignored: only LORE_HOME sets it",
        "is ignored: only your own settings may set it",
        "is not a setting of this version",
    ]


def test_a_repository_can_turn_off_but_not_on(repo, monkeypatch):
    switch = define("trial", FLAG, False, "LORE_TRIAL", "repository-off")
    repo.write(SHARED, "trial = true\n")
    assert get(switch, repo.root) is False
    assert "may only turn it off" in settings.explain_ignored(repo.root)[0]
    monkeypatch.setenv("LORE_TRIAL", "Yes")
    assert get(switch, repo.root) is True
    repo.write(SHARED, "trial = false\n")
    repo.write(f"inner/{SHARED}", "trial = true\n")
    assert get(switch, repo.root / "inner", repo.root) is False


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        (FLAG, b"trial = 'maybe'", "must be true or false, not 'maybe'"),
        (COUNT, b"trial = -1", "must be a whole number, 0 or more, not -1"),
        (COUNT, b"trial = true", "must be a whole number"),
        (COUNT, b"trial = 1.5", "must be a whole number"),
        (TEXT, b"[trial]\na = 1", "must be text"),
        (FOLDER, b"trial = ''", "must be a folder's path"),
        (one_of("lean", "rich"), b"trial = ['lean']", "must be one of lean, rich"),
        (FLAG, b"\ntrial = yes", "is not valid TOML .*line 2"),
        (FLAG, "trial = true".encode("utf-16"), "is not UTF-8"),
    ],
)
def test_a_bad_value_names_the_file_and_what_belongs_there(own, kind, content, message):
    own.write_bytes(content)
    with pytest.raises(LoreError, match=f"{re.escape(str(own))} {message}"):
        get(define("trial", kind, None))


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("LORE_TRIAL", "2")
    with pytest.raises(LoreError, match="LORE_TRIAL must be true or false, not '2'"):
        get(define("trial", FLAG, False, "LORE_TRIAL"))


def test_a_repositorys_file_cannot_lead_outside_it(repo, own):
    own.write_text("trial = true")
    (repo.root / ".lore").mkdir()
    (repo.root / SHARED).symlink_to(own)
    with pytest.raises(LoreError, match="not a file of its own"):
        get(define("trial", FLAG, False, reach="repository"), repo.root)


def test_storing_keeps_the_rest_of_the_file(own):
    switch, size, name = define("trial.on", FLAG, False), define("trial.size", COUNT, 1), define("nick", TEXT, "")
    store_setting(switch, True)
    assert own.read_text() == "[trial]\non = true\n"
    own.write_text("# mine\n[trial]\non = true  # why\n\n# next\n[other]\n")
    store_setting(switch, False)
    store_setting(size, 0)
    store_setting(name, "x")
    assert own.read_text() == 'nick = "x"\n# mine\n[trial]\non = false  # why\nsize = 0\n\n# next\n[other]\n'
    store_setting(size, None)
    assert (get(switch), get(size), get(name)) == (False, 1, "x")


def test_storing_refuses_a_bad_value_and_a_bad_file(own):
    size = define("trial", COUNT, 1)
    with pytest.raises(LoreError, match="must be a whole number"):
        store_setting(size, "many")
    with pytest.raises(LoreError, match="set LORE_HOME"):
        store_setting(settings.HOME, "/x")
    own.write_text("[")
    with pytest.raises(LoreError, match="not valid TOML"):
        store_setting(size, 2)
    assert own.read_text() == "["


def test_config_says_where_each_value_came_from(repo, own, monkeypatch):
    define("trial.mine", FLAG, False), define("trial.ours", COUNT, 1, reach="repository")
    own.write_text("trial.mine = true\ntrial.typo = 1")
    shared = repo.write(SHARED, "trial.ours = 5")
    monkeypatch.chdir(repo.root)
    done = CliRunner().invoke(cli, ["config"])
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    expected = ["root none (default)", "trial.mine true (your file)", f"trial.ours 5 ({shared})"]
    assert {f"home {own.parent} (variable LORE_HOME)", *expected} <= set(lines)
    assert "trial.typo" in done.stderr


def test_config_as_json(repo, own):
    found = repo.json("config", cwd="..", env={"LORE_ROOT": str(repo.root)})
    assert found["settings"]["root"] == {"value": str(repo.root), "source": "variable", "origin": "LORE_ROOT"}
    assert found["paths"] == {
        "repository": str(repo.root),
        "repository_settings": str(repo.root / SHARED),
        "user_settings": str(own),
        "data": str(own.parent),
        "cache": str(own.parent / "cache"),
    }


@needs("linux", "the usual places differ")
def test_the_usual_places(home, monkeypatch):
    monkeypatch.delenv("LORE_HOME")
    assert settings.user_file() == home / ".config/lore-ls/config.toml"
    assert settings.data_folder() == home / ".local/share/lore-ls"
    assert settings.cache_folder() == home / ".cache/lore-ls"


def test_reading_a_default_loads_no_library():
    script = "import sys; from lore_ls import settings as s; s.get(s.define('a', s.FLAG, True)); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"tomllib", "tomlkit", "platformdirs", "click", "yaml"} & set(loaded)


def test_every_setting_is_documented():
    page = (Path(__file__).parents[1] / "docs" / "setup.md").read_text(encoding="utf-8")
    assert [name for name in settings.SETTINGS if f"| `{name}` |" not in page] == []


@pytest.mark.parametrize("chosen", [None, "", "relative", "{home}/elsewhere"])
def test_the_usual_folders_are_those_of_platformdirs(home, monkeypatch, chosen):
    monkeypatch.delenv("LORE_HOME", raising=False)
    for kind in ("CONFIG", "DATA", "CACHE"):
        monkeypatch.delenv(f"XDG_{kind}_HOME", raising=False)
        if chosen is not None:
            monkeypatch.setenv(f"XDG_{kind}_HOME", chosen.format(home=home))
    usual = platformdirs.PlatformDirs("lore-ls", appauthor=False)
    found = (settings.user_file().parent, settings.data_folder(), settings.cache_folder())
    assert found == (usual.user_config_path, usual.user_data_path, usual.user_cache_path)
