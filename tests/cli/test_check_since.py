import json

import pytest

from tests.cli.shop import CODE, PAY, change_charge, delete_refund, findings, note
from tests.scratch import Repo


@pytest.fixture
def retry(shop):
    """An instruction that is committed on `main`, with the branch `work` checked out."""
    written = note(shop, "Retry", "charge", type="ai-instruction")
    shop.commit()
    shop.git("switch", "-qc", "work")
    return written


def test_old_trouble_is_not_reported_until_it_gets_worse(shop, retry):
    note(shop, "Refund", "refund")
    shop.write(".lore/notes/bad.md", "---\npath: /abs\n---\n")
    shop.commit()
    change_charge(shop)
    delete_refund(shop)
    base = shop.commit()
    shop.write(PAY, "import os\n\n\n" + shop.read(PAY))
    assert len(findings(shop)[1]) == 3
    assert findings(shop, "--since", base) == (0, [])
    change_charge(shop, attempts=9)
    assert findings(shop, "--since", base) == (1, [("changed", "error", retry.id)])


def test_new_trouble_is_reported_committed_or_not(shop, retry):
    refund = note(shop, "Refund", "refund")
    change_charge(shop)
    shop.commit()
    delete_refund(shop)
    shop.write(".lore/notes/bad.md", "---\npath: /abs\n---\n")
    uncommitted = {("lost", "error", refund.id), ("invalid", "error", None)}
    assert set(findings(shop, "--since", "HEAD")[1]) == uncommitted
    assert set(findings(shop, "--since", "main")[1]) == {*uncommitted, ("changed", "error", retry.id)}


@pytest.mark.parametrize(
    ("command", "rule", "words"),
    [
        ("forget", "lost", "was removed"),
        ("unshare", "lost", "was removed"),
        ("resolve", "lost", "it was resolved"),
        ("verify", "changed", "was re-verified"),
    ],
)
def test_a_settled_instruction_is_a_notice_that_does_not_fail(shop, retry, command, rule, words):
    if command != "unshare":
        change_charge(shop)
    shop.run(command, retry.id)
    shop.commit()
    assert findings(shop, "--since", "main") == (0, [(rule, "notice", retry.id)])
    text = shop.run("check", "--since", "main").stdout
    assert "notice: Retry" in text and words in text


def test_a_notice_keeps_its_level_in_every_format(shop, retry):
    shop.run("forget", retry.id)
    assert shop.run("check", "--since", "main", "--format", "github").stdout.startswith(f"::notice file={PAY},")
    [run] = json.loads(shop.run("check", "--since", "main", "--format", "sarif").stdout)["runs"]
    assert [one["level"] for one in run["results"]] == ["note"]


def test_removing_a_plain_note_is_not_mentioned(shop):
    written = note(shop, "Plain", "charge")
    shop.commit()
    shop.run("forget", written.id)
    assert findings(shop, "--since", "HEAD") == (0, [])


def test_reanchoring_is_not_taken_for_verifying(shop, retry):
    shop.git("mv", PAY, "src/billing.py")
    assert shop.json("reanchor", "--write")[0]["written"]
    assert findings(shop, "--since", "main") == (0, [])


def test_what_the_base_branch_did_meanwhile_does_not_count(shop, retry):
    shop.write("README.md", "Shop\n")
    shop.commit()
    shop.git("switch", "-q", "main")
    change_charge(shop)
    shop.run("verify", retry.id)
    note(shop, "Newer", "refund", type="warning")
    shop.commit()
    shop.git("switch", "-q", "work")
    assert findings(shop, "--since", "main") == (0, [])
    change_charge(shop)
    assert findings(shop, "--since", "main") == (1, [("changed", "error", retry.id)])


def test_strict_combines_with_since(shop):
    written = note(shop, "Plain", "charge")
    shop.commit()
    change_charge(shop)
    assert findings(shop, "--since", "HEAD") == (0, [])
    assert findings(shop, "--since", "HEAD", "--strict") == (1, [("changed", "error", written.id)])


@pytest.mark.parametrize("revision", ["origin/nonsense", "--all", "HEAD~5"])
def test_an_unknown_revision_is_an_error(shop, revision):
    done = shop.run("check", f"--since={revision}", "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert f"no revision {revision!r}" in done.stderr


def test_since_head_works_before_the_first_commit(repo):
    repo.write(PAY, CODE)
    written = note(repo, "Retry", "charge", type="warning")
    change_charge(repo)
    assert findings(repo, "--since", "HEAD") == (1, [("changed", "error", written.id)])


def test_a_shallow_clone_without_the_fork_point_is_refused(shop, retry, tmp_path):
    shop.commit("on work")
    shop.git("switch", "-q", "main")
    note(shop, "Newer", "refund", type="warning")
    shop.commit()
    shop.git("clone", "-q", "--depth=1", "--no-single-branch", "-b", "work", shop.root.as_uri(), str(tmp_path / "ci"))
    done = Repo(tmp_path / "ci").run("check", "--since", "origin/main")
    assert done.returncode == 1
    assert "git fetch --unshallow" in done.stderr


def test_a_commit_from_before_the_change_is_not_named(shop):
    note(shop, "Retry", "charge", type="warning")
    shop.commit()
    change_charge(shop, 5)
    shop.commit("Try five times")
    assert "Try five times" in shop.run("check", "--since", "HEAD~").stdout
    change_charge(shop, 7)
    said = shop.run("check", "--since", "HEAD").stdout
    assert "has changed" in said and "Try five times" not in said
