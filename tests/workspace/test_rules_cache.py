"""The stored matches: they save the work on unchanged files, and never change an answer."""

import random
import subprocess
import sys
import time

import pytest

from lore_ls.actor import Actor
from lore_ls.index import rule_matches
from lore_ls.workspace import checks
from lore_ls.workspace.violations import list_violations
from lore_ls.workspace.violations.files import compute_rules_token
from lore_ls.workspace.workspace import Workspace
from tests.workspace.ruled import KEY, SLEEP, anchor_note, check, lay_out, write_note

FILES = ["src/pay.py", "src/stock.py", "src/new.py", "src/page.js", "tools/wait.py"]
LINES = ["time.sleep(1)", "time.sleep(2)", "# time.sleep(3)", "time.sleep(4)  # lore-ls: allow rule1234", "eval(x)", ""]


@pytest.fixture
def workspace(repo):
    lay_out(repo)
    write_note(repo, forbid=[SLEEP])
    repo.commit()
    opened = Workspace.open(repo.root, Actor("person", "tester"))
    yield opened
    opened.close()


def take_step(repo, rng):
    path, other = (repo.root / one for one in rng.sample(FILES, 2))
    lines = path.read_text().split("\n") if path.exists() else [""]
    match rng.randrange(8):
        case 0:
            rules = {rng.choice(["forbid", "require"]): rng.sample([SLEEP, "/sleep/", "eval("], 2)}
            write_note(repo, rng.choice([".", "src/", "tools/"]), exclude=rng.sample(["*.js", "new.py"], 1), **rules)
        case 1 if path.exists():
            path.replace(other)
        case 2:
            repo.write(".gitignore", rng.choice(["", "new.py\n"]))
        case 3:
            repo.commit()
        case _:
            lines[rng.randrange(len(lines))] = rng.choice(LINES)
            path.write_text("\n".join(lines) + "\n")


def test_a_warm_cache_answers_as_an_empty_one_does(repo, workspace, tmp_path, monkeypatch):
    anchor_note(repo, f"require: [{KEY}]\nforbid: [eval(]", symbol="charge")
    rng, answers = random.Random(3), set()
    for step in range(16):
        take_step(repo, rng)
        workspace.expire_notes()
        since = "HEAD" if step % 2 else None
        warm = checks.check(workspace, since=since).findings
        with monkeypatch.context() as patch:
            patch.setenv("LORE_HOME", str(tmp_path / f"cold{step}"))
            assert list(warm) == check(repo, since=since)
        answers.add(warm)
    assert len(answers) > 4


def test_rules_run_only_on_what_has_changed(repo, workspace, monkeypatch):
    ran, find = [], rule_matches.find_matches
    monkeypatch.setattr(rule_matches, "find_matches", lambda rule, text: ran.append(text.path) or find(rule, text))

    def run(*paths, **options):
        ran.clear()
        return len(check(repo, *paths, **options)), sorted(ran)

    assert run(since="HEAD") == (0, [])
    assert run() == (1, ["src/pay.py", "src/stock.py"])
    repo.write("src/pay.py", repo.read("src/pay.py"))
    assert run() == (1, [])
    repo.write("src/stock.py", "time.sleep(1)\n")
    assert run() == (2, ["src/stock.py"])
    workspace.set_buffer(repo.root / "src/stock.py", "time.sleep(1)\ntime.sleep(2)\n")
    ran.clear()
    assert ([one.line for one in list_violations(workspace, ["src/stock.py"])], ran) == ([1, 2], ["src/stock.py"])
    assert run() == (2, [])


def test_an_unsaved_new_file_counts_and_an_ignored_one_does_not(repo, workspace):
    repo.write(".gitignore", "out.py\n")
    repo.write("src/out.py", "")
    for name in ("out.py", "new.py"):
        workspace.set_buffer(repo.root / "src" / name, "time.sleep(1)\n")
    assert [one.path for one in list_violations(workspace)] == ["src/new.py", "src/pay.py"]
    assert list_violations(workspace, ["src/out.py"]) == []


def test_the_token_follows_the_rules_and_the_files_that_they_cover(repo, workspace):
    def token():
        # A file counts as unchanged only once the file system's clock has ticked.
        time.sleep(0.06)
        workspace.expire_notes()
        return workspace.index.run(compute_rules_token)

    tokens = [token()]
    repo.write("tools/other.py", "")
    assert token() == tokens[0]
    for change in (
        lambda: repo.write("src/new.py", ""),
        lambda: repo.replace("src/pay.py", "5", "6"),
        (repo.root / "src/stock.py").unlink,
        lambda: write_note(repo, forbid=["eval("]),
    ):
        change()
        tokens.append(token())
    assert len(set(tokens)) == 5


def test_without_rules_a_check_loads_nothing_that_runs_them(repo):
    lay_out(repo)
    write_note(repo)
    script = "import sys, lore_ls; lore_ls.Lore('.').check(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=repo.root, text=True).split()
    assert "lore_ls.workspace.violations" in loaded
    assert not {"lore_ls.rules.matching", "lore_ls.workspace.violations.judge"} & set(loaded)
