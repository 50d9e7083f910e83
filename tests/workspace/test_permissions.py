"""What an agent may do to the team's notes, and how it is seen afterwards."""

from contextlib import closing

import pytest

from lore_ls import Lore, LoreError
from lore_ls.actor import PERSON, Actor
from lore_ls.notes.claim import Claim
from lore_ls.workspace import edits, writes
from lore_ls.workspace.edits import Changes
from lore_ls.workspace.workspace import Workspace
from tests.workspace.project import add_note, lay_out


@pytest.fixture
def agent(repo):
    lay_out(repo)
    with closing(Workspace.open(repo.root, Actor("agent", "Codex"))) as workspace:
        yield workspace


def write(workspace, **options):
    new = writes.NewNote("Title", **{"type": "ai-instruction", "scope": "team"} | options)
    return writes.write(workspace, workspace.place("shop/pay.py", symbol="charge"), new).record


@pytest.mark.parametrize("type", ["ai-instruction", "note"])
def test_an_agent_may_only_add_to_the_rules_of_a_team_note(repo, agent, type):
    note = add_note(repo, "shop/", None, type=type, forbid=["eval("], also=["README.md"])
    before = repo.read(note.file)
    for changes in (
        *({"forbid": []}, {"forbid": ["exec("]}, {"advisory": True}, {"type": "doc"}, {"status": "resolved"}),
        *({"exclude": ["shop/pay.py"]}, {"add_excludes": ["shop/pay.py"]}, {"also": []}, {"remove_places": [2]}),
        *({"place": agent.place("shop/pay.py")}, {"verify": True}, {"forbid": ["eval(", "exec("], "body": "No."}),
    ):
        with pytest.raises(LoreError, match="only a person"):
            edits.update(agent, note.id, Changes(**changes))
    with pytest.raises(LoreError, match="only a person"):
        edits.forget(agent, note.id)
    assert repo.read(note.file) == before
    record = edits.update(agent, note.id, Changes(forbid=["eval(", "exec("], title=note.title, advisory=False)).record
    assert len(record.rules) == 2 and record.edited.endswith("Z by Codex (agent)")


def test_a_first_rule_is_refused_where_it_would_stop_changes_from_failing(repo, agent):
    on_code, on_folder = add_note(repo, type="warning"), add_note(repo, "shop/", None, type="warning")
    with pytest.raises(LoreError, match="would no longer fail"):
        edits.update(agent, on_code.id, Changes(forbid=["eval("]))
    assert edits.update(agent, on_folder.id, Changes(forbid=["eval("])).record.rules


@pytest.mark.parametrize("then", ["committed", "verified", "old"])
def test_an_agent_corrects_its_instruction_until_it_is_the_teams(repo, agent, then):
    repo.commit()
    note = write(agent, forbid=["eval("])
    assert edits.update(agent, note.id, Changes(body="Better.", forbid=[])).record.body == "Better."
    if then == "committed":
        repo.commit()
    elif then == "old":
        repo.replace(note.file, note.created, "2020-01-01")
    else:
        with Lore(repo.root) as lore:
            lore.verify(note.id)
    with pytest.raises(LoreError, match="only a person"):
        edits.update(agent, note.id, Changes(body="Worse."))


def test_an_agents_shell_signs_each_change_to_a_note_that_binds_the_team(repo, agent):
    with closing(Workspace.open(repo.root, Actor("agent-shell", "Codex"))) as shell:
        for changes in ({"body": "No."}, {"type": "note"}, {"status": "resolved"}, {"place": shell.place("shop/")}):
            assert edits.update(shell, add_note(repo, type="warning").id, Changes(**changes)).record.edited
        assert not edits.update(shell, add_note(repo).id, Changes(body="No.")).record.edited
        warning = add_note(repo, type="warning")
        assert not edits.update(shell, warning.id, Changes(title=warning.title)).record.edited
        assert not edits.verify(shell, warning.id).edited


def test_an_agents_rules_are_stored_as_given_unless_they_hold_a_secret(repo, agent):
    texts = [r"/PASSWORD=\w+/", '/secret ?= ?"[^"]+"/', "/AKIA[0-9A-Z]{16}/", 'password = "', "token=token"]
    assert [one.text for one in write(agent, forbid=texts).rules] == texts
    secret = "ghp_" + "a1B2" * 9
    for rule in (f'"{secret}"', f"/{secret}/", {"pattern": f"login('{secret}')"}):
        with pytest.raises(LoreError, match="hold a secret") as refusal:
            write(agent, forbid=[rule])
        assert secret not in str(refusal.value)


def test_a_claim_gets_no_rules(repo, agent):
    with pytest.raises(LoreError, match="claim cannot have rules"):
        write(agent, type="note", claim=Claim(), forbid=["eval("])
    with (
        closing(Workspace.open(repo.root, PERSON)) as person,
        pytest.raises(LoreError, match="claim cannot have rules"),
    ):
        edits.update(person, write(agent, type="note", claim=Claim()).id, Changes(forbid=["eval("]))
