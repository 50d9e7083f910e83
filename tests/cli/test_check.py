import json
import shlex

import pytest
import yaml

from tests.cli.reference import PROJECT
from tests.cli.shop import CODE, PAY, change_charge, delete_refund, findings, note
from tests.scratch import Repo

BAD = "---\npath: [a, b]\n---\n# Bad\n"


def test_passes_when_code_only_moves_or_is_reformatted(shop):
    note(shop, "Refund", "refund", type="ai-instruction")
    shop.write(PAY, "import os\n\n\n" + CODE.replace('"refund"', "'refund'"))
    shop.commit()
    done = shop.run("check", "--strict")
    assert (done.returncode, done.stdout) == (0, "Checked 1 note: no problems.\n")
    assert shop.git("status", "--porcelain") == ""


def test_which_changed_notes_fail(shop):
    ids = {
        (type, scope): note(shop, f"{type} {scope}", "charge", type=type, scope=scope).id
        for type in ("note", "todo", "doc", "warning", "ai-instruction")
        for scope in ("team", "personal")
    }
    change_charge(shop)
    binding = [id for (type, _), id in ids.items() if type in ("warning", "ai-instruction")]
    for args, failing in ([], binding), (["--strict"], ids.values()):
        code, found = findings(shop, *args)
        assert (code, sorted(found)) == (1, sorted(("changed", "error", id) for id in failing))


def test_lost_and_invalid_notes_fail_only_for_the_team(shop):
    note(shop, "Mine", "refund", scope="personal")
    note(shop, "Plain", "charge")
    team = note(shop, "Ours", "refund")
    shop.write(".lore/local/bad.md", BAD)
    shop.write(".lore/notes/bad.md", BAD)
    delete_refund(shop)
    change_charge(shop)
    assert findings(shop) == (1, [("invalid", "error", None), ("lost", "error", team.id)])

    shop.run("forget", team.id)
    (shop.root / ".lore/notes/bad.md").unlink()
    done = shop.run("check")
    assert done.returncode == 0
    assert "Not failing the check: 1 changed, 1 invalid, 1 lost." in done.stdout


def test_resolved_and_user_notes_never_fail(shop):
    for written in note(shop, "Retry", "charge", type="warning"), note(shop, "Refund", "refund"):
        shop.run("resolve", written.id)
    note(shop, "Mine", path=".", type="ai-instruction", scope="user")
    change_charge(shop)
    delete_refund(shop)
    assert findings(shop, "--strict") == (0, [])


def test_an_instruction_whose_line_is_gone_fails(shop):
    written = note(shop, "Reverse", text="ledger.reverse", type="ai-instruction")
    shop.replace(PAY, '    ledger.reverse(entry, reason="refund")\n', "")
    assert findings(shop) == (1, [("changed", "error", written.id)])
    assert 'ledger.reverse(entry, reason="refund")' in shop.run("check").stdout


def test_text_shows_the_diff_and_the_command_that_settles_it(shop):
    note(shop, "Retry", "charge", type="ai-instruction")
    change_charge(shop)
    text = shop.run("check").stdout
    assert text.startswith(f"{PAY}:1: changed: Retry: ")
    assert "| +    for attempt in range(5):" in text
    shop.run(*text.split("lore-ls ")[1].split("\n")[0].split())
    assert shop.run("check").returncode == 0


def test_paths_narrow_the_check(shop):
    shop.write("lib/other.py", "other = 1\n")
    retry, other = note(shop, "Retry", "charge", type="warning"), note(shop, "Other", path="lib/other.py")
    change_charge(shop)
    assert findings(shop, "lib") == (0, [])
    assert findings(shop, "pay.py", cwd="src") == (1, [("changed", "error", retry.id)])
    (shop.root / "lib/other.py").unlink()
    assert findings(shop, "lib/other.py") == (1, [("lost", "error", other.id)])
    assert len(findings(shop, "lib", "src")[1]) == 2
    assert "typo.py does not exist" in shop.run("check", "typo.py").stderr


def test_paths_in_two_repositories_are_refused(shop):
    Repo.create(shop.root / "vendor")
    done = shop.run("check", "src", "vendor")
    assert done.returncode == 1
    assert "different repositories" in done.stderr


def test_json_has_the_documented_keys(shop):
    written = note(shop, "Retry", "charge", type="warning")
    change_charge(shop)
    [finding] = json.loads(shop.run("check", "--format", "json").stdout)
    assert finding.pop("message").startswith("Retry: ")
    assert finding == {
        "rule": "changed",
        "id": written.id,
        "file": written.file,
        "path": PAY,
        "line": 1,
        "level": "error",
        "end_line": None,
        "pattern": None,
        "code": None,
        "column": None,
        "end_column": None,
        "key": None,
        "edits": [],
        "commit": None,
        "replacement": None,
    }


@pytest.fixture
def package(repo):
    """A package with its own `.lore/`, one changed warning in an oddly named file and one note on a deleted file."""
    repo.write("pkg/a, 100%.py", CODE)
    repo.write("pkg/gone.py", "gone = 1\n")
    repo.run("init", "pkg")
    note(repo, "50% [of] {0}", "charge", path="pkg/a, 100%.py", type="warning")
    note(repo, "Gone", path="pkg/gone.py")
    repo.commit()
    repo.replace("pkg/a, 100%.py", "range(3)", "range(4)")
    (repo.root / "pkg/gone.py").unlink()
    return repo


def test_github_annotations_are_escaped_and_start_at_the_git_root(package):
    done = package.run("check", "--format", "github", cwd="pkg")
    changed, lost = done.stdout.splitlines()
    assert done.returncode == 1
    assert changed.startswith("::error file=pkg/a%2C 100%25.py,line=1,title=lore-ls changed::50%25 [of] {0}: ")
    assert lost.startswith("::error file=pkg/.lore/notes/gone.md,title=lore-ls lost::Gone: ")


def test_sarif(package):
    done = package.run("check", "--format", "sarif", cwd="pkg")
    log = json.loads(done.stdout)
    [run] = log["runs"]
    assert (done.returncode, log["version"]) == (1, "2.1.0")
    assert {one["ruleId"] for one in run["results"]} <= {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert run["results"][0]["message"]["text"].startswith("50% \\[of\\] {{0}}: ")
    places = [one["locations"][0]["physicalLocation"] for one in run["results"]]
    assert [place["artifactLocation"]["uri"] for place in places] == ["pkg/a%2C%20100%25.py", "pkg/.lore/notes/gone.md"]


def test_formats_with_nothing_to_report(shop):
    assert shop.run("check", "--format", "github").stdout == ""
    assert json.loads(shop.run("check", "--format", "sarif").stdout)["runs"][0]["results"] == []


def test_the_pre_commit_hook_runs_the_check(shop):
    [hook] = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    note(shop, "Refund", "refund")
    delete_refund(shop)
    done = shop.run(*shlex.split(hook["entry"])[1:])
    assert done.returncode == 1
    assert "lost: Refund" in done.stdout
