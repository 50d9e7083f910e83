"""What ranks and retires a claim, and what must not."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from lore_ls.actor import Actor
from lore_ls.errors import LoreError
from lore_ls.settings import sessions_file
from lore_ls.workspace import checks, claims, edits, search
from lore_ls.workspace.claims import list_tombstones
from tests.claims.ledger import OUTSIDERS, SAID, claim, now, stocked, within
from tests.cli.shop import PAY, delete_refund, note
from tests.hooks.session import Session, titles
from tests.scratch import Repo


@pytest.fixture(autouse=True)
def code(repo):
    stocked(repo)


def aged(repo, record):
    repo.replace(record.file, record.created, "2020-01-01")
    return record


def say(repo, record, *verdicts):
    for verdict in verdicts:
        within(repo, claims.give_feedback, record.id, verdict)


def told(repo, name="s1"):
    return titles(Session(repo, session_id=name).read(PAY))


def test_authority_grows_with_independent_sources_only(repo):
    made = claim(repo, "Retry thrice.")

    def authority(*citations):
        return within(repo, claims.amend, made.id, citations=citations).standing.authority

    assert authority(replace(SAID, quote="Said again in the same session.")) == 1
    assert authority(OUTSIDERS) == 1
    told(repo)
    say(repo, made, "influential")
    assert authority() == 1
    assert authority(replace(SAID, origin="s2"), replace(OUTSIDERS, login="keeper", association="member")) == 3


def test_the_order_is_notes_accepted_supported_then_doubted(repo):
    within(repo, claims.give_feedback, claim(repo, "A corrected.").id, "corrected", "Not so.")
    say(repo, claim(repo, "B overridden."), "overridden")
    claim(repo, "C plain.")
    say(repo, claim(repo, "D influential."), "influential")
    claim(repo, "E cited thrice.", citations=tuple(replace(SAID, origin=name) for name in "abc"))
    within(repo, claims.accept, claim(repo, "F accepted.").id)
    note(repo, "G note", symbol="charge")
    assert [title[0] for title in told(repo)] == list("GFEDCAB")


def test_feedback_and_use_decide_among_equal_hits(repo):
    first, second, third = (claim(repo, f"Retry the gateway, says {name}.") for name in ("aa", "bb", "cc"))
    say(repo, first, "overridden")
    say(repo, third, "influential")
    assert [one.id for one in within(repo, search.search, "retry gateway").records] == [
        third.id,
        second.id,
        first.id,
    ]


def test_what_agents_needed_more_often_comes_first(repo):
    claim(repo, "Amounts are in cents.")
    claim(repo, "Gateway timeouts mean success.")
    assert titles(Session(repo).prompt("what do gateway timeouts mean")) == ["Gateway timeouts mean success."]
    assert told(repo, "s2") == ["Gateway timeouts mean success.", "Amounts are in cents."]


def test_overriding_retires_a_claim_here_and_changes_no_file(repo):
    made = claim(repo, "Retry thrice.", scope="team")
    repo.commit()
    say(repo, made, "overridden")
    assert now(repo, made).status == "open"
    done = repo.run("feedback", made.id, "--overridden")
    assert f"retired on this machine. To undo that: lore-ls resolve {made.id} --undo" in done.stdout
    assert (now(repo, made).standing.retired, told(repo)) == ("overridden", [])
    assert within(repo, edits.set_status, made.id, status="open").status == "open"
    assert repo.git("status", "--porcelain") == ""


def test_influence_outweighs_as_many_overrides(repo):
    made = claim(repo, "Retry thrice.")
    say(repo, made, "influential", "influential", "overridden", "overridden")
    assert now(repo, made).status == "open"


def test_the_gate_ignores_what_this_machine_retired(repo):
    say(repo, claim(repo, "Refund once.", symbol="refund", scope="team"), "overridden", "overridden")
    delete_refund(repo)
    assert within(repo, checks.check).fails


def test_disuse_retires_only_what_is_personal_unreviewed_and_had_its_chance(repo):
    used = claim(repo, "Used.")
    told(repo)
    unused, team = claim(repo, "Unused."), claim(repo, "Team.", scope="team")
    accepted, withheld = claim(repo, "Accepted.", accepted="2020-01-02"), claim(repo, "W.", citations=(OUTSIDERS,))
    every = [aged(repo, one) for one in (used, unused, team, accepted, withheld)]
    assert [now(repo, one).standing.retired for one in every] == [None, "unused", None, None, None]
    assert "status: open" in repo.read(unused.file)
    assert within(repo, edits.set_status, unused.id, status="open").status == "open"


def test_use_is_counted_outside_git(repo):
    made = claim(repo, "Retry thrice.", scope="team")
    repo.commit()
    for name in ("s1", "s1", "s2"):
        told(repo, name)
    assert now(repo, made).standing.served == 2
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_a_read_goes_on_while_the_database_is_locked(repo):
    made = claim(repo, "Retry thrice.")
    say(repo, made, "influential")
    with closing(sqlite3.connect(sessions_file())) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert told(repo) == ["Retry thrice."]
    assert now(repo, made).standing.served == 0


def test_a_damaged_database_retires_nothing(repo):
    aged(repo, claim(repo, "Retry thrice."))
    sessions_file().write_bytes(b"not a database" * 100)
    assert told(repo) == ["Retry thrice."]
    assert sessions_file().read_bytes() == b"not a database" * 100


def test_a_correction_is_stored_once_and_shown_with_the_claim(repo):
    made = claim(repo, "Retry thrice.")
    for _ in range(2):
        assert repo.run("feedback", made.id, "--corrected", "Five times since May.").returncode == 0
    assert repo.read(made.file).count("Five times since May.") == 1
    assert "> Corrected by tester: Five times since May." in Session(repo).read(PAY)


def test_feedback_that_cannot_be_taken_says_why(repo):
    made, written = claim(repo, "Retry thrice."), note(repo, "A note")
    assert repo.run("feedback", made.id).returncode == 2
    for id, verdict, text, cause in [
        (made.id, "corrected", " ", "must say what is right"),
        (made.id, "influential", "Five.", "goes with the verdict corrected"),
        (written.id, "overridden", None, "only for claims"),
    ]:
        with pytest.raises(LoreError, match=cause):
            within(repo, claims.give_feedback, id, verdict, text)


def test_an_agent_cannot_reword_what_a_person_accepted(repo):
    made = within(repo, claims.accept, claim(repo, "Retry thrice.").id)
    with pytest.raises(LoreError, match="give the feedback corrected"):
        within(repo, edits.update, made.id, edits.Changes(title="Never retry."), actor=Actor("agent"))


def test_a_forgotten_team_claim_leaves_one_small_file_without_quotes(repo):
    made = claim(repo, "Retry thrice.", scope="team", adoption="not_adopted")
    repo.commit()
    assert ".lore/forgotten/" in repo.run("forget", made.id).stdout
    changes = repo.git("status", "--porcelain", "-uall").splitlines()
    assert changes == [f" D {made.file}", f"?? .lore/forgotten/{made.id}.md"]
    assert SAID.quote not in repo.read(f".lore/forgotten/{made.id}.md")
    [left] = within(repo, list_tombstones)
    assert (left.statement, left.claim.adoption, left.path, left.symbol) == (
        "Retry thrice.",
        "not_adopted",
        PAY,
        "charge",
    )
    assert within(repo, claims.list_all) == []


def test_other_tombstones_are_private_to_their_project_or_user(repo, tmp_path):
    within(repo, edits.forget, claim(repo, "Retry thrice.").id)
    within(repo, edits.forget, claim(repo, "Prefer tabs.", ".", None, "user").id)
    assert repo.git("status", "--porcelain") == ""
    assert sorted(one.scope for one in within(repo, list_tombstones)) == ["personal", "user"]
    assert [one.statement for one in within(Repo.create(tmp_path / "other"), list_tombstones)] == ["Prefer tabs."]
