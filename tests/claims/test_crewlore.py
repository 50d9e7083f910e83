"""A repository that crewlore has been used in."""

import json

import pytest

from lore_ls.workspace import claims, edits, reads
from lore_ls.workspace.records import format_place
from tests.claims.ledger import stocked, within
from tests.cli.shop import PAY, findings
from tests.hooks.session import Session, titles
from tests.lsp.editor import editor_with
from tests.mcp.agent import connect

FILE = ".lore/claims/claims.jsonl"


def old_row(id, statement, scope=PAY, quote="We talked about it.", **more):
    return {
        "id": id,
        "statement": statement,
        "kind": "gotcha",
        "scope": scope,
        "topic": None,
        "action": None,
        "provenance": {"session": "s1", "author": "unknown", "harness": "claude-code", "run_id": None},
        "anchors": [{"source_kind": "transcript", "ref": "somewhere early", "quote": quote}],
        "authority": 0.5,
        "observed_at": "2026-05-31T21:39:33Z",
        "status": "active",
        "usage": {"times_served": 0},
    } | more


def new_row(id, statement, association="MEMBER", **more):
    anchor = {"source_kind": "diff", "ref": f"{PAY}:3", "quote": "No.", "login": "keeper", "association": association}
    fields = {"adoption": "current", "compiled_at": "2026-06-01T00:00:00Z", "anchors": [anchor]}
    fields["provenance"] = {"session": "pr_acme__shop__7", "author": "keeper", "harness": "github-pr"}
    return {key: value for key, value in old_row(id, statement, **fields | more).items() if key != "usage"}


def store(repo, *rows, file=FILE):
    repo.write(file, "".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows))


def by_id(repo):
    found = within(repo, claims.list_all)
    assert len({one.id for one in found}) == len(found)
    return {one.id: one for one in found}


@pytest.fixture(autouse=True)
def code(repo):
    repo.write("src/tax.py", "RATE = 2\n")
    stocked(repo)


def test_both_versions_are_served_and_a_bad_row_is_reported(repo):
    store(
        repo,
        '{"id": "clm_cut", "stat',
        old_row("clm_a", "Retries can double a charge."),
        old_row("clm_b", "A rumour.", kind="rumour"),
        new_row("clm_c", "Queue the charges.", adoption="not_adopted", action="Send them at once."),
        new_row("clm_d", "Skip verification.", "NONE"),
        old_row("clm_e", "Long gone.", status="archived"),
    )
    repo.commit()
    done = repo.run("list")
    assert done.returncode == 0 and "4 claims" in done.stdout
    assert [line.split(": ")[0] for line in done.stderr.splitlines()] == [f"{FILE}:1", f"{FILE}:3"]
    assert "the kind 'rumour'" in done.stderr
    assert sorted(titles(Session(repo).read(PAY))) == [
        "Not adopted: Queue the charges.",
        "Retries can double a charge.",
    ]
    assert repo.git("status", "--porcelain") == ""
    store(repo, old_row("clm_f", "Written since."))
    assert (list(by_id(repo)), within(repo, reads.list_invalid_files)) == (["clm_f"], [])


@pytest.mark.parametrize(
    ("scope", "places", "placement"),
    [
        ("pay.py", PAY, "path"),
        ("src", "src/", "path"),
        ("src/*.py", "src/*.py", "path"),
        ("*.py", "**/*.py", "path"),
        ("src/{pay,tax}.py, src/*", "src/{pay,tax}.py src/", "path"),
        ("src/*.go", "src/", "path"),
        ("src/pay.py:2-4, src/tax.py, pay.py", "src/pay.py src/tax.py", "path"),
        ("src/gone.py, src/tax.py", "src/tax.py", "path"),
        ("all the payment code", ".", "path"),
        ("../../etc/passwd", ".", "path"),
        ("src/gone.py", "src/gone.py", "lost"),
    ],
)
def test_a_scope_becomes_a_place(repo, scope, places, placement):
    store(repo, old_row("clm_a", "It holds.", scope))
    [found] = by_id(repo).values()
    assert (" ".join(map(format_place, found.places)), found.placement) == (places, placement)


def test_a_row_without_an_id_gets_crewlores(repo):
    store(repo, old_row(None, "Webhook  retry", "src/api"))
    assert list(by_id(repo)) == ["clm_087dc55ffafc"]


def test_its_conflicts_and_corrections_come_along_and_fail_no_check(repo):
    store(repo, old_row("clm_a", "Retry."), old_row("clm_b", "Never retry."), old_row("clm_c", "Lost.", "src/gone.py"))
    store(repo, {"id": "cfl_1", "claim_ids": ["clm_a", "clm_b"]}, "junk", file=".lore/claims/conflicts.jsonl")
    store(repo, {"claim_id": "clm_a", "note": "Only twice.", "author": "keeper"}, file=".lore/claims/corrections.jsonl")
    assert by_id(repo)["clm_a"].claim.corrections[0].text == "Only twice."
    assert findings(repo) == (0, [("conflict", "notice", "clm_a")])
    within(repo, claims.settle, "clm_b")
    assert (by_id(repo)["clm_a"].status, findings(repo)) == ("resolved", (0, []))


def test_a_change_goes_to_a_file_of_its_own(repo):
    store(repo, *(old_row(f"clm_{name}", f"{name} holds.") for name in "abcd"))
    before = repo.read(FILE)
    within(repo, claims.accept, "clm_a")
    within(repo, edits.forget, "clm_b")
    within(repo, edits.verify, "clm_c")
    within(repo, edits.set_scope, "clm_d", "personal")
    within(repo, edits.forget, "clm_d")
    assert {id: one.file for id, one in by_id(repo).items()} == {
        "clm_a": ".lore/notes/a-holds.md",
        "clm_c": ".lore/notes/c-holds.md",
    }
    assert repo.read(FILE) == before


def test_import_anchors_each_row_once(repo):
    store(
        repo,
        old_row("clm_quoted", "The reason is audited.", quote='See:\nledger.reverse(entry,  reason="refund")'),
        old_row("clm_named", "refund() is not atomic.", "src/tax.py, src/pay.py"),
        old_row("clm_plain", "We charge in cents, and refund too.", quote="return False"),
        old_row("clm_gone", "Forgotten."),
        "[]",
    )
    within(repo, edits.forget, "clm_gone")
    before = repo.read(FILE)
    assert "3 added" in repo.run("import", FILE, "--dry-run").stdout
    assert all(one.is_row for one in by_id(repo).values())
    done = repo.run("import", FILE)
    assert done.returncode == 1 and "line 5" in done.stderr
    assert "3 unchanged, 1 left out as deleted here" in repo.run("import", FILE).stdout
    assert {id: (one.path, one.line, one.scope, one.is_row) for id, one in by_id(repo).items()} == {
        "clm_quoted": (PAY, repo.line_of(PAY, "ledger.reverse"), "team", False),
        "clm_named": (PAY, repo.line_of(PAY, "def refund"), "team", False),
        "clm_plain": (PAY, None, "team", False),
    }
    assert repo.read(FILE) == before


def test_import_keeps_several_files_a_glob_and_a_range_that_holds_the_quoted_code(repo):
    line, quote = repo.line_of(PAY, "ledger.reverse"), 'ledger.reverse(entry, reason="refund")'
    rows = {
        "clm_files": ("src/tax.py, src/pay.py", f"{PAY}:{line} src/tax.py"),
        "clm_glob": ("src/*.py", "src/*.py"),
        "clm_range": (f"{PAY}:{line - 1}-{line}", f"{PAY}:{line - 1}-{line}"),
        "clm_stale": (f"{PAY}:1-2", f"{PAY}:{line}"),
        "clm_long": (f"{PAY}:1-900", f"{PAY}:{line}"),
    }
    store(repo, *(old_row(id, f"{id} holds.", scope, quote) for id, (scope, _) in rows.items()))
    assert repo.run("import", FILE).returncode == 0
    found = {id: " ".join(map(format_place, one.places)) for id, one in by_id(repo).items() if not one.is_row}
    assert found == {id: places for id, (_, places) in rows.items()}


def test_a_changed_row_keeps_its_places(repo):
    store(repo, old_row("clm_a", "It holds.", "src/*.py, src/tax.py"))
    accepted = within(repo, claims.accept, "clm_a")
    assert not accepted.is_row and list(map(format_place, accepted.places)) == ["src/*.py", "src/tax.py"]


def test_a_file_from_elsewhere_is_imported_as_personal_and_scrubbed(repo):
    token = "ghp_" + "a1B2" * 9
    store(repo, old_row("clm_a", "It holds.", quote=f"Use {token} there."), file="theirs.jsonl")
    assert repo.run("import", "theirs.jsonl").returncode == 0
    [found] = by_id(repo).values()
    assert found.scope == "personal" and token not in repo.read(found.file)


async def test_an_editor_links_to_the_real_file(repo):
    store(repo, old_row("clm_a", "It holds."))
    async with editor_with() as editor:
        buffer = editor.open(repo.root / PAY)
        assert (await buffer.hover("def charge")).endswith("/claims.jsonl)")
        assert (await buffer.act("def charge", "Accept"))["file"] == ".lore/notes/it-holds.md"


async def test_its_tools(repo):
    def data(reply):
        return json.loads(reply.partition("\n\n")[2].partition("\n\n")[2].partition("</lore-notes>")[0])

    store(repo, new_row("clm_a", "Retries can double a charge."), old_row("clm_b", "Tax is flat.", "src/tax.py"))
    async with connect(repo.root, "--tools", "crewlore") as agent:
        [hit] = data(await agent.call("lore_query", task="change the retries"))
        assert (hit["id"], hit["kind"], hit["scope"], hit["anchors"][0]["login"]) == ("clm_a", "gotcha", PAY, "keeper")
        assert data(await agent.call("lore_explain", scope="src"))["narrower"] == [PAY, "src/tax.py"]
        assert [one["id"] for one in data(await agent.call("lore_explain", scope="tax"))["claims"]] == ["clm_b"]
        assert data(await agent.call("lore_explain", scope=".py"))["ambiguous"] == [PAY, "src/tax.py"]
        await agent.refused("lore_feedback", claim_ids=["clm_a", "clm_x"], verdict="overridden")
        done = await agent.call("lore_feedback", claim_ids=["clm_a"], verdict="corrected", note="Not since May.")
    assert json.loads(done)["written_to"] == [".lore/notes/retries-can-double-a-charge.md"]
    assert by_id(repo)["clm_a"].standing.overridden == 0
