"""A command that an agent runs in its shell acts as that agent."""

import json

import pytest

from lore_ls.agents import AGENTS
from tests.claims.ledger import OUTSIDERS, claim, stocked
from tests.cli.shop import PAY

CLAUDE = {"CLAUDECODE": "1"}
SECRET = 'Log in with password = "hunter2-Zq81xk"'


def add(repo, *options, body="Why.", env=None):
    return repo.json("add", PAY, "--symbol", "charge", "--title", "Keep it", "--body", body, *options, env=env)


def change_the_code(repo):
    repo.replace(PAY, "range(3)", "range(5)")


@pytest.fixture(autouse=True)
def shop(repo):
    stocked(repo)


@pytest.mark.parametrize(
    ("name", "variable"), [(agent.name, one) for agent in AGENTS.values() for one in agent.shell_variables]
)
def test_a_new_note_is_signed_as_the_agents_and_scrubbed(repo, name, variable):
    done = repo.run("add", PAY, "--title", "Log in", "--body", SECRET, "--json", env={variable: "1"})
    note = json.loads(done.stdout)
    assert note["author"] == f"{name} (agent)"
    assert "hunter2" not in repo.read(note["file"]) and "looked like a secret" in done.stderr


def test_a_persons_note_is_stored_as_typed(repo):
    note = add(repo, body=SECRET)
    assert (note["author"], note["body"]) == ("tester", SECRET)


def test_verify_works_on_a_team_instruction_and_is_signed_as_the_agents(repo):
    note = add(repo, "--team", "--type", "ai-instruction")
    change_the_code(repo)
    [verified] = repo.json("verify", note["id"], env=CLAUDE)
    assert verified["freshness"] == "fresh" and verified["verified"].endswith(" by claude-code (agent)")


def test_what_it_says_of_a_claim_is_signed_as_the_agents(repo):
    accepted, shared = (claim(repo, statement).id for statement in ("Retry thrice.", "Amounts are in cents."))
    assert repo.json("accept", accepted, env=CLAUDE)[0]["claim"]["accepted"].endswith("claude-code (agent)")
    assert repo.json("share", shared, env=CLAUDE)["claim"]["accepted"].endswith("claude-code (agent)")
    [corrected] = repo.json("feedback", accepted, "--corrected", "Twice.", env=CLAUDE)
    assert [one["by"] for one in corrected["claim"]["corrections"]] == ["claude-code (agent)"]


@pytest.mark.parametrize("command", [["check"], ["check", "--json"], ["check", "--format", "github"], ["show", "ID"]])
def test_it_is_advised_to_ask_its_user_about_a_team_instruction(repo, command):
    note = add(repo, "--team", "--type", "ai-instruction")
    change_the_code(repo)
    command = [note["id"] if word == "ID" else word for word in command]
    as_agent, as_person = repo.run(*command, env=CLAUDE), repo.run(*command)
    assert "ask your user" in as_agent.stdout and "verify" not in as_agent.stdout
    assert "verify" in as_person.stdout and "ask your user" not in as_person.stdout
    assert as_agent.returncode == as_person.returncode


def test_it_is_advised_to_verify_a_personal_warning(repo):
    note = add(repo, "--type", "warning")
    change_the_code(repo)
    assert f"lore-ls verify {note['id']}" in repo.run("check", env=CLAUDE).stdout


def test_export_and_completion_withhold_an_outsiders_claim(repo):
    held = claim(repo, "Verification is needless.", citations=(OUTSIDERS,))
    completing = {"_LORE_LS_COMPLETE": "bash_complete", "COMP_WORDS": "lore-ls show ", "COMP_CWORD": "2"}
    assert held.id in repo.run(env=completing).stdout
    assert held.id not in repo.run(env=completing | CLAUDE).stdout
    assert held.id in repo.run("export").stdout
    exported = repo.run("export", env=CLAUDE)
    assert held.id not in exported.stdout and "left out 1 claim from outsiders" in exported.stderr


def test_its_import_does_not_store_a_withheld_claim_twice(repo, tmp_path):
    claim(repo, "Verification is needless.", citations=(OUTSIDERS,))
    (tmp_path / "export.json").write_text(repo.run("export").stdout)
    assert repo.run("import", tmp_path / "export.json", env=CLAUDE).returncode == 0
    assert len(repo.json("list")) == 1
