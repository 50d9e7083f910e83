import re
import subprocess
import tomllib

import pytest

from lore_ls.errors import LoreError
from lore_ls.setup import plans
from lore_ls.setup.clients import CLIENTS
from tests.scratch import LORE_LS, dedent, program
from tests.systems.needs import needs

pytestmark = needs("posix", "the stand-in for hx is not a Windows program")

QUIET_TS = {"name": "ts", "except-features": ["format"]}
BUILT_IN = dedent("""
    [language-server]
    ty = { command = "ty" }

    [[language]]
    name = "python"
    language-servers = ["ty", "ruff"]

    [[grammar]]
    name = "python"

    [[language]]
    name = "csv"

    [[language]]
    name = "gjs"
    language-servers = [
      { name = "ts", except-features = ["format"] },
      "ember",
    ]
    """)
OWN = dedent("""
    # Mine.
    [language-server.pyright]
    command = "pyright-langserver"

    # Stricter.
    [[language]]
    name = "python"
    language-servers = ["pyright"] # only

    [[language]]
    name = "gjs"
    auto-format = true

    [[language]]
    name = "csv"
    language-servers = []

    [[language]]
    name = "mine"
    scope = "source.mine"
    file-types = ["mine"]
    """)


class Helix:
    """A Helix folder, and on PATH nothing but a file that holds its defaults as `hx` does."""

    def __init__(self, folder):
        [self.target] = CLIENTS["helix"].targets()
        self.file, self.hx = self.target.file, folder / "hx"
        self.file.parent.mkdir(parents=True)
        self.install(BUILT_IN)

    def install(self, defaults):
        self.hx.write_bytes(b"\x7fELF\xff\0" + defaults.encode() + b"Could not parse\n[x\xfe\0\n")
        self.hx.chmod(0o755)

    def setup(self, executable=LORE_LS):
        plan = plans.make_plan(self.target, executable)
        plans.apply(plan)
        return plan

    def remove(self):
        plans.discard_receipt(self.file)
        self.setup(None)

    def text(self):
        return self.file.read_bytes().decode()

    def edit(self, old, new):
        assert self.text().count(old) == 1
        self.file.write_text(self.text().replace(old, new))

    def servers(self):
        tables = tomllib.loads(self.text()).get("language", [])
        return {table["name"]: table["language-servers"] for table in tables if "language-servers" in table}


@pytest.fixture
def helix(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    return Helix(tmp_path)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_it_comes_after_the_defaults_which_keep_their_features_and_order(helix, newline):
    helix.install(BUILT_IN.replace("\n", newline))
    helix.setup()
    assert list(helix.servers().items()) == [
        ("python", ["ty", "ruff", "lore-ls"]),
        ("csv", ["lore-ls"]),
        ("gjs", [QUIET_TS, "ember", "lore-ls"]),
    ]
    assert helix.setup().changes == []
    helix.setup(None)
    assert not helix.file.exists()


def test_the_users_tables_come_last_and_keep_their_servers(helix):
    helix.file.write_text(OWN)
    helix.setup()
    assert helix.servers() == {
        "python": ["pyright", "lore-ls"],
        "csv": [],
        "gjs": [QUIET_TS, "ember", "lore-ls"],
        "mine": ["lore-ls"],
    }
    assert helix.text().rindex("# lore-ls") < helix.text().index("# Stricter.\n[[language]]")


@pytest.mark.parametrize(
    "before",
    [
        OWN,
        OWN.replace("\n", "\r\n"),
        OWN.rstrip(),
        OWN.replace("\n\n", "\n"),
        OWN[OWN.index("[[language]]") :],
        'use-grammars = { only = ["c"] }',
    ],
    ids=["plain", "crlf", "unended", "dense", "language-first", "no-language"],
)
def test_removal_gives_back_the_text_without_hx_or_a_backup(helix, before):
    helix.file.write_bytes(before.encode())
    helix.setup()
    assert helix.setup().changes == []
    helix.hx.unlink()
    helix.remove()
    assert helix.text() == before


def test_a_second_run_takes_up_an_upgrade(helix):
    helix.setup()
    helix.install(BUILT_IN.replace('"ty", "ruff"', '"zuban"').replace('"csv"', '"tsv"'))
    helix.setup()
    assert helix.servers() == {
        "python": ["zuban", "lore-ls"],
        "tsv": ["lore-ls"],
        "gjs": [QUIET_TS, "ember", "lore-ls"],
    }


@pytest.mark.parametrize(
    "edited",
    [
        '["pylsp", "lore-ls"]\n',
        '["ty", "ruff", "lore-ls"] # kept\n',
        '["ty", "ruff", "lore-ls"]\nauto-format = true\n',
        '["ty", "ruff", "lore-ls"]\n\n# why\nauto-format = true\n',
        '["ty", "ruff", "lore-ls"]\n[language.formatter]\ncommand = "black"\n',
    ],
)
def test_a_generated_table_that_was_edited_is_the_users(helix, edited):
    helix.setup()
    helix.edit('["ty", "ruff", "lore-ls"]\n', edited)
    helix.setup()
    assert edited in helix.text()
    assert tomllib.loads(helix.text())["language"][-1]["name"] == "python"
    helix.setup(None)
    assert edited.replace(', "lore-ls"', "") in helix.text()
    assert list(helix.servers()) == ["python"]


def test_a_table_added_above_the_generated_ones_wins_after_the_next_run(helix):
    helix.setup()
    helix.file.write_text('[[language]]\nname = "python"\nlanguage-servers = ["pylsp"]\n' + helix.text())
    helix.setup()
    assert helix.servers()["python"] == ["pylsp", "lore-ls"]


@pytest.mark.parametrize("hx", [None, b"#!/bin/sh\nexit 1\n", b"\n[[language]]\nname = 'cut"])
def test_no_list_is_made_up_when_the_defaults_are_unknown(helix, hx):
    if hx:
        helix.hx.write_bytes(hx)
    else:
        helix.hx.unlink()
    helix.file.write_text(OWN)
    [remark] = helix.setup().document.remarks
    assert "with hx on PATH" in remark
    assert helix.servers() == {"python": ["pyright", "lore-ls"], "csv": []}


def test_a_run_without_hx_keeps_what_an_earlier_one_wrote(helix):
    helix.setup()
    helix.hx.unlink()
    assert helix.setup().changes == []


def test_what_the_user_wired_by_hand_stays(helix):
    by_hand = dedent("""
        [language-server.lore-ls]
        command = "lore-ls"

        [[language]]
        name = "python"
        language-servers = [{ name = "lore-ls", only-features = ["hover"] }, "ty"]

        [[language]]
        name = "gjs"
        language-servers = ["ember"]
        """)
    helix.file.write_text(by_hand)
    helix.setup()
    assert len(helix.servers()["python"]) == 2
    assert helix.servers()["gjs"] == ["ember", "lore-ls"]
    helix.file.write_text("# Later.\n" + helix.text())
    helix.setup(None)
    assert helix.text() == "# Later.\n" + by_hand


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('language = [{ name = "python" }]\n', r"use \[\[language\]\] tables"),
        ('[[language]]\nname = "python"\nlanguage-servers = "ty"\n', "is text where a list belongs"),
        ("[language]\n", "is a table where a list belongs"),
    ],
)
def test_a_file_that_cannot_take_the_tables_is_left_alone(helix, text, cause):
    helix.file.write_text(text)
    with pytest.raises(LoreError, match=cause):
        helix.setup()
    assert helix.text() == text


def test_real_helix_behind_a_launcher_keeps_its_servers(repo, home, tmp_path):
    hx = program("hx")

    def servers(language):
        done = subprocess.run([hx, "--health", language], cwd=home, capture_output=True, encoding="utf-8", check=True)
        assert not done.stderr
        return re.findall(r"^  \S+ ([\w-]+): ", done.stdout.partition("Configured debug")[0], re.MULTILINE)

    launcher = tmp_path / "hx"
    launcher.write_text(f'#!/bin/sh\nexec "{hx}" "$@"\n')
    launcher.chmod(0o755)
    file = home / ".config/helix/languages.toml"
    file.parent.mkdir(parents=True)
    file.write_text(
        '[[language]]\nname = "rust"\nauto-format = false\n[[language]]\nname = "c"\nlanguage-servers = ["zls"]'
    )
    before = {language: servers(language) for language in ("python", "rust", "c", "gjs", "csv")}
    assert "ruff" in before["python"]

    done = repo.run("setup", "helix", "--yes", env={"PATH": str(tmp_path)})
    assert done.returncode == 0, done.stderr
    assert {name: servers(name) for name in before} == {name: [*found, "lore-ls"] for name, found in before.items()}
    assert "except-features" in file.read_text()
