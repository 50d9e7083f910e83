"""What the hook learns of the violations between two of its calls."""

import json

import pytest

from lore_ls.actor import Actor
from lore_ls.workspace.rule_watch import watch_rules
from lore_ls.workspace.workspace import Workspace
from tests.scratch import Repo
from tests.workspace.ruled import SLEEP, lay_out, write_note

PAY, SUM = "src/pay.py", "    totals = summarise(rows)\n"


class Watcher:
    def __init__(self, repo):
        self.repo, self.stored, self.keys = repo, None, set()

    def call(self, *edited):
        """The added violations. `standing` has those still there of all that were ever added."""
        workspace = Workspace.open(self.repo.root, Actor("agent", "test"))
        watch = watch_rules(workspace, self.stored, [self.repo.root / one for one in edited], self.keys)
        workspace.close()
        self.stored, self.standing = json.loads(json.dumps(watch.checkpoint)), [one.code for one in watch.standing]
        self.keys |= {one.key for one in watch.added}
        return [(one.state, one.code) for one in watch.added]


@pytest.fixture
def watcher(repo):
    lay_out(repo)
    write_note(repo, forbid=[SLEEP])
    repo.commit()
    return Watcher(repo)


def test_reports_a_match_once_and_follows_it_until_it_is_gone(repo, watcher):
    repo.write("src/mine.py", "time.sleep(1)\n")
    assert watcher.call() == []
    repo.replace(PAY, SUM, SUM + "    time.sleep(7)\n")
    repo.commit()
    assert watcher.call() == [("matched", "time.sleep(7)")]
    repo.replace(PAY, "sleep(7)", "sleep(8)")
    repo.git("mv", PAY, "src/payments.py")
    assert (watcher.call(), watcher.standing) == ([], ["time.sleep(8)"])
    repo.replace("src/payments.py", "    time.sleep(8)\n", "")
    assert (watcher.call(), watcher.standing) == ([], [])


def test_a_first_call_reports_only_in_the_edited_files(repo, watcher):
    repo.write("src/mine.py", "time.sleep(1)\n")
    repo.write("src/new.py", "time.sleep(2)\n")
    assert watcher.call("src/new.py") == [("matched", "time.sleep(2)")]


def test_what_a_switch_a_reset_or_a_new_rule_brings_is_not_added(repo, watcher):
    repo.git("switch", "-qc", "theirs")
    repo.write("src/theirs.py", "time.sleep(3)\n")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.write("src/mine.py", "print(1)\n")
    assert watcher.call() == []
    for command in ("switch -q theirs", "reset -q main"):
        repo.git(*command.split())
        assert watcher.call(".") == []
    write_note(repo, id="rule5678", forbid=["print("])
    assert watcher.call(".") == []


def test_a_file_in_a_nested_repository_is_judged_once_it_is_edited(repo, watcher):
    inner = Repo.create(repo.root / "src/vendor")
    inner.write("lib.py", "def old():\n    time.sleep(1)\n")
    inner.commit()
    assert watcher.call() == []
    inner.write("lib.py", "def old():\n    time.sleep(1)\n\n\ndef new():\n    time.sleep(2)\n")
    assert watcher.call("src/vendor/lib.py") == [("matched", "time.sleep(2)")]
    assert (watcher.call(), watcher.standing) == ([], ["time.sleep(2)"])
