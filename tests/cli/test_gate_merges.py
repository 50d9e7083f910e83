"""In the middle of a git operation, the gate reports what the user's own change caused, and nothing else."""

import pytest

from tests.cli.gate import check, git_with_hooks, install_hook, start_work, write_rule
from tests.cli.shop import CODE, PAY, change_charge, delete_refund, findings, note


@pytest.fixture
def refund(shop):
    """`main` has broken an instruction and a rule and removed a warning. It conflicts with `work` in the guide."""
    written, dropped = note(shop, "Refund", "refund"), note(shop, "Dropped", type="warning")
    write_rule(shop, "src/")
    start_work(shop)
    shop.write("docs/guide.md", "# Ours\n")
    shop.commit()
    shop.git("switch", "-q", "main")
    change_charge(shop)
    shop.write("src/slow.py", "sleep(9)\n")
    shop.write("docs/guide.md", "# Theirs\n")
    (shop.root / dropped.file).unlink()
    shop.commit()
    shop.git("switch", "-q", "work")
    return written


def test_a_merge(shop, refund):
    shop.git("merge", "main", check=False)
    assert findings(shop, "--since", "main") == (0, [])
    code, said = check(shop, "--since", "HEAD")
    assert code == 0 and "already had 2 problems" in said and "Dropped" not in said
    code, said = check(shop, "--staged")
    assert code == 1 and "docs/guide.md has a merge conflict" in said
    delete_refund(shop)
    shop.git("add", "-A")
    assert findings(shop, "--staged") == (1, [("lost", "error", refund.id)])


def test_the_hook_of_a_merge_without_conflicts(shop, refund):
    install_hook(shop, "pre-merge-commit", "exec lore-ls check --staged")
    code, said = git_with_hooks(shop, "merge", "-X", "ours", "--no-edit", "main")
    assert code == 0 and "already had 2 problems" in said


def test_a_rebase(shop, refund):
    shop.git("rebase", "main", check=False)
    delete_refund(shop)
    for since in ("main", "work"):
        assert findings(shop, "--since", since) == (1, [("lost", "error", refund.id)])


def test_a_merge_commit_on_a_runner(shop, refund):
    delete_refund(shop)
    shop.commit()
    shop.git("switch", "-q", "--detach", "main")
    shop.git("merge", "-q", "-X", "ours", "--no-edit", "work")
    assert findings(shop, "--since", "main") == (1, [("lost", "error", refund.id)])


@pytest.mark.parametrize("operation", ["cherry-pick", "revert"])
def test_conflict_markers_are_not_the_users_change(shop, operation):
    change_charge(shop, 4)
    shop.commit()
    change_charge(shop, 5)
    other = shop.commit()
    change_charge(shop, 3)
    written = start_work(shop)
    shop.git(operation, other, check=False)
    assert "<<<<<<<" in shop.read(PAY)
    code, said = check(shop, "--since", "HEAD")
    assert code == 0 and f"{PAY} has a merge conflict" in said
    shop.write(PAY, CODE.replace("range(3)", "range(7)"))
    assert findings(shop, "--since", "HEAD") == (1, [("changed", "error", written.id)])
