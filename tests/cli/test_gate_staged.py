"""`check --staged` and the hooks that run it: they judge what is committed or pushed, and not the working files."""

import shlex
from pathlib import Path

import pytest
import yaml

from lore_ls import Lore
from tests.cli.gate import check, git_with_hooks, install_hook, start_work, write_rule
from tests.cli.shop import CODE, PAY, change_charge, findings, note
from tests.scratch import Repo

[HOOK] = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
ENTRY = shlex.split(HOOK["entry"])[2:]


@pytest.fixture
def retry(shop):
    return start_work(shop)


def verify(repo, written):
    with Lore(repo.root) as lore:
        lore.verify(written.id)


def read_all(repo):
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in repo.root.rglob("*") if file.is_file()}


def test_a_staged_violation_fails_though_the_file_is_restored(shop, retry):
    change_charge(shop)
    usual = check(shop, "--since", "HEAD", cwd="src")
    shop.git("add", PAY)
    shop.write(PAY, CODE)
    before = read_all(shop)
    assert check(shop, "--staged", cwd="src") == usual
    assert usual[0] == 1 and "+    for attempt in range(5):" in usual[1]
    assert read_all(shop) == before


def test_only_what_is_staged_counts_from_one_run_to_the_next(shop, retry, home):
    change_charge(shop)
    shop.write(".lore/notes/bad.md", "---\npath: /abs\n---\n")
    shop.git("add", "--intent-to-add", ".lore/notes/bad.md")
    assert findings(shop, "--staged") == (0, [])
    shop.git("add", PAY)
    verify(shop, retry)
    assert findings(shop, "--staged") == (1, [("changed", "error", retry.id)])
    shop.git("add", retry.file)
    # A cleaner of caches takes a file out of the copy.
    next(home.rglob("pay.py")).unlink()
    assert findings(shop, "--staged") == (0, [("changed", "notice", retry.id)])
    shop.git("rm", "-qr", "--cached", "src")
    assert ("lost", "error", retry.id) in findings(shop, "--staged")[1]


def test_a_rule_is_judged_by_the_staged_part_of_a_file(shop):
    write_rule(shop, "src/")
    shop.commit()
    shop.write(PAY, CODE + "sleep(1)\n")
    shop.git("add", PAY)
    shop.write(PAY, "sleep(2)\nsleep(3)\n" + CODE)
    code, said = check(shop, "--staged")
    assert code == 1 and said.count("broken") == 1 and f"{PAY}:12" in said


def test_the_plain_hook_sees_the_temporary_index_of_a_commit(shop, retry):
    install_hook(shop, "pre-commit", "exec lore-ls check --staged")
    change_charge(shop)
    code, said = git_with_hooks(shop, "commit", "-am", "All")
    assert code == 1 and "changed: Retry" in said
    shop.git("add", PAY)
    shop.write("docs/guide.md", "# Another guide\n")
    assert git_with_hooks(shop, "commit", "-m", "Guide", "docs/guide.md")[0] == 0


def test_the_hook_in_a_worktree_with_crlf(shop, retry, tmp_path):
    install_hook(shop, "pre-commit", "exec lore-ls check --staged")
    shop.git("config", "core.autocrlf", "true")
    shop.git("worktree", "add", "-q", str(tmp_path / "other"))
    other = Repo(tmp_path / "other")
    change_charge(other)
    code, said = git_with_hooks(other, "commit", "-m", "Pay", PAY)
    assert code == 1 and f"{PAY}:1: changed: Retry" in said


def test_the_first_commit(repo):
    repo.write(PAY, CODE)
    written = note(repo, "Retry", "charge", type="warning")
    change_charge(repo)
    repo.git("add", "-A")
    repo.write(PAY, CODE)
    assert findings(repo, "--staged") == (1, [("changed", "error", written.id)])


def test_a_package_folder_does_not_narrow_a_commit(shop, retry):
    shop.write("web/.lore/notes/web.md", "---\ntitle: Web\npath: .\n---\n")
    shop.commit()
    change_charge(shop)
    shop.git("add", PAY)
    code, said = check(shop, "--staged", cwd="web")
    assert code == 1 and f"../{PAY}:1: changed" in said
    code, said = check(shop, "--since", "HEAD", cwd="web")
    assert code == 0 and "1 note outside web/" in said


def test_outside_git_nothing_is_staged(tmp_path):
    code, said = check(Repo(tmp_path / "plain"), "--staged")
    assert code == 1 and "no git repository" in said


def test_the_released_arguments_judge_the_index_at_a_commit(shop, retry):
    install_hook(shop, "pre-commit", f"exec {HOOK['entry']} --since HEAD")
    change_charge(shop)
    shop.git("add", PAY)
    shop.write(PAY, CODE)
    assert "changed: Retry" in git_with_hooks(shop, "commit", "-m", "Pay")[1]


def test_a_push_is_judged_by_its_commits_whatever_is_checked_out(shop, retry):
    change_charge(shop)
    broken = shop.commit()
    shop.write("docs/guide.md", "# Another guide\n")
    later = shop.commit()
    shop.git("switch", "-q", "main")

    def push(start, *args):
        env = {"PRE_COMMIT_LOCAL_BRANCH": "refs/heads/work", "PRE_COMMIT_REMOTE_NAME": "origin"}
        env |= {"PRE_COMMIT_FROM_REF": start, "PRE_COMMIT_TO_REF": later} if start else {}
        return findings(shop, *ENTRY, *args, env=env)

    fails = (1, [("changed", "error", retry.id)])
    assert push("main", "--since", "HEAD") == fails
    assert push(broken, "--staged") == (0, [])
    assert push(None, "--staged") == fails, "the whole history is pushed"
    # As after a rebase on a branch that others broke.
    shop.git("update-ref", "refs/remotes/origin/theirs", broken)
    assert push("main", "--staged") == (0, [])
