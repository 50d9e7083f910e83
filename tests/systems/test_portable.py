"""What is likeliest to break on Windows, in tests that run everywhere."""

import os
import sys
from contextlib import closing

import pytest

from lore_ls.compiler.models import subprocesses
from lore_ls.compiler.models.failures import ModelError
from lore_ls.git.commands import Git
from tests.cli.shop import CODE, PAY, change_charge, findings, note
from tests.scratch import Repo


def test_arguments_are_not_expanded(shop):
    added = shop.json("add", "src/*.py", "--title", "%PATH% ~ *")
    assert (added["title"], added["path"], added["places"][0]["match"]) == ("%PATH% ~ *", "src/", "*.py")


def test_a_clone_with_crlf_is_judged_as_its_origin(shop, tmp_path):
    written = note(shop, "Retry", text="range(3)", type="warning")
    shop.commit()
    shop.git("clone", "-q", "-c", "core.autocrlf=true", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    assert clone.read(PAY) == CODE.replace("\n", "\r\n")
    assert findings(clone) == (0, [])

    change_charge(clone)
    clone.git("add", "-A")
    assert findings(clone, "--staged") == (1, [("changed", "error", written.id)])
    clone.json("verify", written.id)
    assert "\n" not in clone.read(written.file).replace("\r\n", "")
    clone.commit()
    shop.git("pull", "-q", str(clone.root))
    assert findings(shop) == (0, [])


def test_many_long_paths_fit_the_command_line(repo, monkeypatch):
    # 200 of them are more than Windows takes, and each is within its limit for a path.
    names = [f"{number:03}".ljust(250 - len(str(repo.root)), "x")[:180] for number in range(300)]
    for name in names:
        repo.write(name, "old")
    head = repo.commit()
    for name in names:
        os.utime(repo.root / name, (1, 1))
    repo.write(names[-1], "new")
    with closing(Git(repo.root)) as git:
        lengths, run = [], git.run
        monkeypatch.setattr(
            git, "run", lambda *words, **more: lengths.append(len(" ".join(words))) or run(*words, **more)
        )
        assert (git.changed_since(head), git.lacks_history(names[:200], 1), git.failures) == ([names[-1]], False, [])
    assert max(lengths) < 30_000


@pytest.mark.parametrize("word", ["a&calc", "%PATH%", "a|b"])
def test_a_batch_file_is_given_nothing_that_cmd_would_run(tmp_path, word):
    with pytest.raises(ModelError, match="is a batch file"):
        subprocesses.run([str(tmp_path / "claude.CMD"), "--model", word], tmp_path, {}, "", 60)
    echo = [sys.executable, "-ISc", "import sys; print(end=sys.argv[1])", word]
    assert subprocesses.run(echo, tmp_path, {}, "", 60).stdout == word
