"""New claims among known ones: merging, conflicts, tombstones and scopes."""

from datetime import UTC, datetime

import pytest

from lore_ls.text.place import Place
from lore_ls.workspace import edits, writes
from tests.claims.shop import NEVER_RETRY, Shop, claim
from tests.scratch import Repo
from tests.sessions.samples import agent, user

REWORDED = "After a timeout, do not retry charges."
ON_CHARGE = {"path": "src/pay.py", "symbol": "charge"}


def learn(shop, statement=NEVER_RETRY, **fields):
    shop.session(user(f"This is request {len(shop.server.requests)}."), user(statement))
    return shop.compile(claim(statement, **fields))


def test_a_duplicate_adds_its_citation_and_only_another_session_adds_authority(shop):
    id = shop.session(user(NEVER_RETRY))
    shop.compile(claim())
    shop.session(user(NEVER_RETRY), user(REWORDED), id=id)
    assert shop.compile(claim(REWORDED)).merged == 1
    assert [(len(one.claim.citations), one.claim.authority) for one in shop.claims()] == [(2, 1)]
    learn(shop, REWORDED)
    assert [(one.title, len(one.claim.citations), one.claim.authority) for one in shop.claims()] == [
        (NEVER_RETRY, 3, 2)
    ]


def test_an_agent_that_repeats_a_claim_or_a_note_teaches_nothing(shop):
    learn(shop)
    shop.call(writes.write, Place("src/pay.py"), writes.NewNote("Keep the audit call first"))
    shop.session(agent(f"{REWORDED} Keep the audit call first."), start=datetime.now(UTC))
    assert shop.compile(claim(REWORDED), claim("Keep the audit call first.")).known == 2
    assert [one.claim.authority for one in shop.claims()] == [1]


@pytest.mark.parametrize("other", [{"statement": "Retry the charge after a timeout."}, {"adoption": "not_adopted"}])
def test_a_disagreement_is_a_conflict(shop, other):
    [old] = learn(shop, NEVER_RETRY if "statement" in other else "Retry the charge after a timeout.").added
    report = learn(shop, **{"statement": "Retry the charge after a timeout."} | other)
    assert (report.conflicts, report.added[0].claim.conflicts) == (1, (old.id,))


def test_the_same_words_on_two_functions_are_two_claims(shop):
    shop.session(user("Never retry it. That goes for charge and for refund."))
    report = shop.compile(*(claim("Never retry it.", path="src/pay.py", symbol=name) for name in ("charge", "refund")))
    assert [one.symbol for one in report.added] == ["Payments.charge", "Payments.refund"]


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_forgotten_claim_does_not_come_back_reworded(shop, variables, is_shared):
    [made] = learn(shop, **ON_CHARGE).added
    if is_shared:
        shop.repo.run("share", made.id)
    shop.call(edits.forget, made.id)
    variables(LORE_MODEL="another")
    assert shop.compile(claim("Repeating timed-out payments is off limits.", NEVER_RETRY), rebuild=True).forgotten == 1
    assert learn(shop, REWORDED).forgotten == 1
    assert learn(shop, "A charge that hit a gateway timeout must not be retried.", **ON_CHARGE).forgotten == 1
    assert shop.claims() == []
    assert learn(shop, "Every charge is written to the audit log.", **ON_CHARGE).added
    assert learn(shop, "Retry the charge after a timeout.", **ON_CHARGE).added


def test_another_models_wording_of_the_same_sentence_is_no_new_claim(shop, variables):
    learn(shop)
    variables(LORE_MODEL="another")
    assert shop.compile(claim("Repeating timed-out payments is off limits.", NEVER_RETRY), rebuild=True).known == 1


def test_a_fresh_clone_compiles_twice_and_nothing_committed_changes(shop, variables, tmp_path):
    [made] = learn(shop, **ON_CHARGE).added
    assert shop.repo.run("share", made.id).returncode == 0
    shop.repo.commit()
    shop.repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    variables(LORE_HOME=tmp_path / "teammate")
    clone = Shop(Repo(tmp_path / "clone"), shop.home, shop.server)
    clone.session(user(REWORDED), user("Retry the charge after a timeout."), id="theirs")
    for _ in range(2):
        clone.compile(claim(REWORDED), claim("Retry the charge after a timeout."), rebuild=True)
        found = sorted((one.scope, one.status, one.claim.authority) for one in clone.claims())
        assert found == [("personal", "open", 1), ("team", "open", 1)]
        assert clone.repo.git("status", "--porcelain") == ""


def test_only_the_users_own_words_make_a_preference(shop):
    shop.session(user("I like short commit messages."), agent("Long variable names are best."))
    found = [
        claim(text, category="preference")
        for text in ("I like short commit messages.", "Long variable names are best.")
    ]
    assert [(one.scope, one.claim.category) for one in shop.compile(*found).added] == [
        ("user", "preference"),
        ("personal", "style"),
    ]
