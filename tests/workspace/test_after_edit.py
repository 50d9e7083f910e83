"""The work that a read after an edit leaves out, and that its answer is still that of an empty cache."""

from contextlib import closing

import pytest

from lore_ls import Lore
from lore_ls.actor import PERSON
from lore_ls.anchor import vocabulary
from lore_ls.git.process import GitProcesses
from lore_ls.workspace import reads
from lore_ls.workspace.workspace import Workspace
from tests.workspace.project import NOTED, PAY, add_note, lay_out, strip_anchor

CREDIT = 'ledger.credit(receipt.amount, reason="refund")'
REFUND = f"def refund(receipt):\n    ledger = receipt.ledger()\n    {CREDIT}\n    return ledger.balance\n"


@pytest.fixture(autouse=True)
def shop(repo):
    lay_out(repo)
    repo.write("shop/trial.py", PAY.replace("Payments", "Trial"))
    repo.commit()


@pytest.fixture
def read(repo, monkeypatch):
    """Reads as a new process would. Returns the notes, how many it placed, and the git commands that it ran."""
    ran, start = [], GitProcesses._start
    monkeypatch.setattr(
        GitProcesses, "_start", lambda git, words, *more: ran.append(words[0]) or start(git, words, *more)
    )

    def read(path):
        with closing(Workspace.open(repo.root, PERSON)) as warm, closing(Workspace.open(repo.root, PERSON)) as cold:
            reads.list_files(warm)
            ran.clear()
            found, commands = reads.read(warm, path), set(ran)
            cold.index.reset(in_memory=True)
            assert reads.list_records(warm) == reads.list_records(cold)
            return found, warm.index.placed_count, commands

    return read


def remove_refund(repo):
    repo.write("shop/pay.py", repo.read("shop/pay.py").partition("    def refund")[0])


def test_a_note_whose_code_is_untouched_needs_no_old_text(repo, read, monkeypatch):
    note = add_note(repo)
    repo.write("shop/pay.py", "import os\n" + repo.read("shop/pay.py"))
    monkeypatch.delattr("lore_ls.index.history.History.find_origin")
    [found], placed, _ = read("shop/pay.py")
    assert (found.line, found.freshness, placed) == (note.line + 1, "fresh", 1)


def test_a_lost_note_is_sought_only_in_a_file_that_has_gained_something_like_its_code(repo, read):
    add_note(repo, text=CREDIT)
    remove_refund(repo)
    assert read("shop/pay.py")[0][0].placement == "lost"
    repo.replace("shop/trial.py", "import time\n", "import os\nimport time\n")
    assert read("shop/trial.py")[:2] == ([], 0)
    repo.write("shop/stock.py", "import os\n" + repo.read("shop/stock.py"))
    assert read("shop/stock.py")[:2] == ([], 0)
    repo.write("shop/stock.py", f"{repo.read('shop/stock.py')}\n\n{REFUND}")
    assert [one.line for one in read("shop/stock.py")[0]] == [repo.line_of("shop/stock.py", CREDIT)]


@pytest.mark.parametrize("has_note", [False, True])
def test_git_is_asked_about_filters_only_for_a_text_that_no_note_was_anchored_on(repo, read, has_note):
    add_note(repo, text=CREDIT)
    if has_note:
        add_note(repo, path="shop/trial.py")
    remove_refund(repo)
    read("shop/pay.py")
    repo.replace("shop/trial.py", "import time\n", "import os\nimport time\n")
    assert ("check-attr" in read("shop/trial.py")[2]) != has_note


def test_a_file_that_git_stores_in_another_encoding_is_compared_by_its_text(repo, read):
    repo.write(".gitattributes", "shop/wide.py working-tree-encoding=UTF-16\n")
    (file := repo.root / "shop/wide.py").write_text(PAY, "utf-16")
    repo.commit()
    with Lore(repo.root) as lore:
        note = lore.write("shop/wide.py", "Keep the key", "It is safe.", line=repo.line_of("shop/pay.py", NOTED))
    for text, differs in ((PAY.replace("timeout=30", "timeout=60"), True), (PAY, False)):
        file.write_text(text, "utf-16")
        [found] = read("shop/wide.py")[0]
        assert (found.line, found.freshness) == (note.line, "changed" if differs else "fresh")
        with closing(Workspace.open(repo.root, PERSON)) as workspace:
            assert workspace.index.run(lambda snap: snap.history.files_at("HEAD").differs("shop/wide.py")) == differs


def test_files_that_are_rated_later_still_push_a_searched_one_off_the_shortlist(repo, read, monkeypatch):
    monkeypatch.setattr(vocabulary, "_SHORTLIST", 3)
    for number in range(3):
        repo.write(f"shop/trial{number}.py", repo.read("shop/trial.py"))
    repo.commit()
    add_note(repo, text=CREDIT)
    remove_refund(repo)
    repo.write("shop/refunds.py", REFUND)
    counts = [len(read("shop/refunds.py")[0])]
    for number in range(3):
        repo.write(f"shop/trial{number}.py", "import os\n" + repo.read("shop/trial.py"))
        counts.append(len(read("shop/refunds.py")[0]))
    assert counts == [1, 1, 1, 0]


def test_git_compares_every_file_only_until_its_answer_is_stored(repo, read):
    add_note(repo, text=CREDIT)
    add_note(repo)
    for line in (NOTED, "time.sleep(2**attempt)"):
        repo.replace("shop/pay.py", line, "")
        read("shop/pay.py")
    repo.write("shop/stock.py", f"{repo.read('shop/stock.py')}\n\n{REFUND}")
    remove_refund(repo)
    [found], _, commands = read("shop/stock.py")
    assert found.line == repo.line_of("shop/stock.py", CREDIT) and "diff-index" not in commands


def test_the_commit_that_placed_a_note_without_an_anchor_is_looked_up_once(repo, read):
    note = add_note(repo)
    strip_anchor(repo, note)
    repo.commit()
    assert "log" in read("shop/pay.py")[2]
    repo.replace("shop/pay.py", "timeout=30", "timeout=60")
    [found], _, commands = read("shop/pay.py")
    assert (found.line, found.freshness) == (note.line, "changed") and "log" not in commands
