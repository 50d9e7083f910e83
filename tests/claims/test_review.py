"""`lore-ls review` in a terminal."""

import sys

import pytest

from lore_ls.workspace import claims
from lore_ls.workspace.claims import list_tombstones
from tests.claims.ledger import OUTSIDERS, SAID, claim, now, stocked, within
from tests.cli.terminal import in_terminal
from tests.scratch import LORE_LS

PROMPT = "[q]uit"


@pytest.fixture(autouse=True)
def code(repo):
    stocked(repo)


def review(repo, *answers, env=None):
    code, screen = in_terminal(repo, [LORE_LS, "review"], [(PROMPT, f"{answer}\n") for answer in answers], env)
    assert code == 0, screen
    return screen


def test_accept_share_reject_and_skip(repo):
    accepted, shared, _, skipped = (claim(repo, f"{name} holds.") for name in "ABCD")
    screen = review(repo, "what", "a", "s", "r", "")
    assert f"> {SAID.quote}" in screen and "1 | def charge(gateway, amount):" in screen
    assert "Type one of a, s, e, r, n, q." in screen and "1 claim left to review." in screen
    assert now(repo, accepted).claim.accepted.endswith("by tester")
    assert now(repo, shared).scope == "team" and now(repo, shared).claim.accepted
    assert [one.statement for one in within(repo, list_tombstones)] == ["C holds."]
    assert [one["id"] for one in repo.json("review")] == [skipped.id]


def test_an_edited_claim_is_shown_again(repo, tmp_path):
    made = claim(repo, "Use Redis. It is quick.", adoption="not_adopted", action="Use files.")
    script = tmp_path / "editor.py"
    script.write_text(
        "import pathlib, sys\nfile = pathlib.Path(sys.argv[1])\n"
        "file.write_text(file.read_text().replace('Not adopted: Use', 'Add').replace('files', 'the database'))\n"
    )
    screen = review(repo, "e", "a", env={"EDITOR": f"{sys.executable} {script}"})
    assert "Instead: Use the database." in screen and "All reviewed." in screen
    after = now(repo, made)
    assert (after.body, after.claim.citations) == ("It is quick.", (SAID,))
    assert "# Not adopted: Add Redis." in repo.read(after.file)


def test_keeping_one_side_of_a_conflict_deals_with_the_other(repo):
    old = claim(repo, "Always retry.")
    new = claim(repo, "Never retry.", conflicts=(old.id,))
    assert "All reviewed." in review(repo, "k")
    assert (now(repo, old).status, now(repo, new).status) == ("open", "resolved")


def test_an_outsiders_claim_comes_first_and_quitting_changes_nothing(repo):
    claim(repo, "A holds.")
    claim(repo, "Z holds.", citations=(OUTSIDERS,))
    before = within(repo, claims.list_all)
    screen = review(repo, "q")
    assert "passer (outsider), pull request acme/shop#7" in screen and "A holds." not in screen
    assert within(repo, claims.list_all) == before


def test_outside_a_terminal_it_only_lists(repo):
    made = claim(repo, "A holds.")
    assert "Run this in a terminal" in repo.run("review", stdin="a\n").stdout
    assert not now(repo, made).claim.accepted
    within(repo, claims.accept, made.id)
    assert repo.run("review").stdout == "No claim waits for review.\n"
