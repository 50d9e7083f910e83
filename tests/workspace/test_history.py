"""Branches, merges, clones and worktrees."""

import pytest

from lore_ls import Lore
from lore_ls.actor import PERSON
from lore_ls.workspace import details, edits
from lore_ls.workspace.workspace import Workspace
from tests.scratch import Repo
from tests.workspace.project import NOTED, add_note, clear_cache, lay_out, state, strip_anchor, the_note

FRESH = ("line", "shop/pay.py", NOTED, "fresh")
SLOWER = NOTED.replace("30", "60")


@pytest.fixture(autouse=True)
def shop(repo):
    lay_out(repo)
    repo.commit()


def explain(repo, note):
    workspace = Workspace.open(repo.root, PERSON)
    try:
        return details.explain(workspace, note.file)
    finally:
        workspace.close()


def test_a_branch_without_the_code_and_back(repo):
    note = add_note(repo, scope="personal")
    written = repo.read(note.file)
    repo.git("switch", "-qc", "without")
    repo.git("rm", "-q", "shop/pay.py")
    repo.commit()
    assert state(repo) == ("lost", "shop/pay.py", None, "unknown")
    repo.git("switch", "-q", "main")
    assert state(repo) == FRESH
    assert repo.read(note.file) == written


def test_two_branches_that_edit_around_the_noted_code_merge_cleanly(repo):
    add_note(repo)
    repo.commit()
    for branch, old, new in [("top", "import time\n", "import time\n" + "# more\n" * 10), ("end", "balance", "total")]:
        repo.git("switch", "-qc", branch, "main")
        repo.replace("shop/pay.py", old, new)
        assert state(repo) == FRESH
        assert repo.git("status", "--porcelain", ".lore") == ""
        repo.commit()
    repo.git("merge", "-q", "--no-edit", "top")
    assert state(repo) == FRESH


def test_a_personal_note_outlives_the_worktree_that_it_was_written_in(repo, tmp_path):
    repo.git("worktree", "add", "-q", str(tmp_path / "tree"))
    add_note(Repo(tmp_path / "tree"), scope="personal")
    assert state(Repo(tmp_path / "tree")) == FRESH
    repo.git("worktree", "remove", str(tmp_path / "tree"))
    assert state(repo) == FRESH
    assert repo.git("status", "--porcelain") == ""


def test_a_note_on_work_that_was_never_committed_stands_alone(repo):
    repo.replace("shop/pay.py", "timeout=30", "timeout=60")
    add_note(repo, text=SLOWER)
    repo.replace("shop/pay.py", "import time\n", "import os\nimport time\n")
    repo.commit()
    clear_cache()
    assert state(repo) == ("line", "shop/pay.py", SLOWER, "fresh")


def test_a_plain_note_is_compared_with_the_code_that_it_was_committed_with(repo):
    note = add_note(repo)
    strip_anchor(repo, note)
    repo.commit()
    repo.replace("shop/pay.py", "return True", "return attempt")
    repo.commit()
    # Neither new words nor a new line number say that anyone looked at the code.
    repo.replace(note.file, "a retry safe", "retries safe")
    repo.replace(note.file, f"line: {note.line}", f"line: {note.line + 1}")
    repo.commit()
    assert state(repo) == ("line", "shop/pay.py", NOTED, "changed")
    assert explain(repo, note).diff == (f" {NOTED}", "-    return True", "+    return attempt")


def test_at_the_edge_of_a_shallow_clone_a_plain_note_is_unknown_until_history_comes(repo, tmp_path):
    strip_anchor(repo, add_note(repo))
    repo.commit()
    repo.replace("shop/pay.py", "return True", "return attempt")
    repo.commit()
    clone = Repo(tmp_path / "clone")
    clone.git("clone", "-q", "--depth", "1", repo.root.as_uri(), ".")
    assert state(clone) == ("line", "shop/pay.py", NOTED, "unknown")
    clone.git("fetch", "-q", "--unshallow")
    assert state(clone) == ("line", "shop/pay.py", NOTED, "changed")


def test_lores_fields_win_when_another_tool_has_moved_the_note(repo):
    note = add_note(repo)
    other = "return ledger.balance"
    repo.replace(note.file, f"line: {note.line}", f"line: {repo.line_of('shop/pay.py', other)}")
    repo.replace(note.file, NOTED, other)
    repo.replace(note.file, "Payments.charge", "Payments.refund")
    assert state(repo) == ("line", "shop/pay.py", other, "changed")


def test_the_explanation_of_a_note_whose_old_text_is_gone_claims_no_comparison(repo, tmp_path):
    repo.replace("shop/pay.py", "timeout=30", "timeout=45")
    note = add_note(repo, text="def charge")
    repo.replace("shop/pay.py", "timeout=45", "timeout=60")
    repo.commit()
    clear_cache()
    found = explain(repo, note)
    assert (found.record.freshness, found.diff) == ("changed", ())
    assert "unchanged" not in found.how


def test_the_diff_of_a_changed_note_puts_code_before_comments(repo):
    def with_docstring(word):
        rows = "".join(f"        Rule {number} is {word}.\n" for number in range(20))
        return f'amount):\n        """Charges.\n\n{rows}        """\n'

    repo.replace("shop/pay.py", "amount):\n", with_docstring("old"))
    note = add_note(repo, text="def charge")
    repo.replace("shop/pay.py", with_docstring("old"), with_docstring("new"))
    repo.replace("shop/pay.py", "timeout=30", "timeout=60")
    rows = [" ".join(row.split()) for row in explain(repo, note).diff]
    assert {f"- {NOTED}", f"+ {SLOWER}"} <= set(rows)
    assert len(rows) <= 16


def test_only_verify_makes_a_note_fresh(repo):
    note = add_note(repo)
    repo.replace("shop/pay.py", "timeout=30", "timeout=60")
    repo.commit()
    assert repo.run("reanchor", "--write").returncode == 0
    assert the_note(repo.root).freshness == "changed"
    workspace = Workspace.open(repo.root, PERSON)
    verified = edits.verify(workspace, note.id)
    workspace.close()
    assert verified.freshness == "fresh"
    assert verified.verified.endswith("by tester")


def test_each_package_has_its_own_notes_and_inherits_those_above(repo):
    add_note(repo, ".", None)
    (repo.root / "shop/.lore").mkdir()
    own = add_note(repo)
    assert own.file == "shop/.lore/notes/keep-the-key.md"
    assert "path: pay.py\n" in repo.read(own.file)
    with Lore(repo.root / "shop") as lore:
        assert [one.path for one in lore.read("pay.py")] == ["../", "pay.py"]
    with Lore(repo.root) as lore:
        assert [one.path for one in lore.read("shop/pay.py")] == [".", "shop/pay.py"]
        assert [one.path for one in lore.read("README.md")] == ["."]
