"""Rules that would check nothing because of how they were typed."""

from contextlib import closing

import pytest

from lore_ls.actor import PERSON
from lore_ls.workspace import checks
from lore_ls.workspace.workspace import Workspace
from tests.workspace.ruled import SLEEP, check, kinds, lay_out, write_note


@pytest.fixture(autouse=True)
def project(repo):
    lay_out(repo)


def make_report(repo):
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        return checks.check(workspace)


@pytest.mark.parametrize(
    ("keys", "fails"),
    [
        ({"forbidden": ["except Exception"]}, True),
        ({"requires": ["idempotency_key=key"]}, True),
        ({"also": [{"path": "tools/", "forbid": [SLEEP]}]}, True),
        ({"deny": SLEEP}, True),
        ({"rules": [{"pattern": "f($A)"}]}, True),
        ({"banned": ["/eval|exec/"]}, True),
        ({"forbidden": [SLEEP], "advisory": True}, False),
        ({"forbidden": [SLEEP], "folder": ".lore/local"}, False),
        ({"requires": ["auth", "python>=3.8", "flask==2.0", "/docs/setup/", "legal review (soon)"]}, False),
        ({"rules": ["no-console"]}, False),
    ],
)
def test_a_rule_under_a_misspelt_key_fails_or_is_said_to_be_unchecked(repo, keys, fails):
    write_note(repo, **keys)
    report = make_report(repo)
    assert (report.fails, bool(report.unchecked), len(report.findings)) == (fails, not fails, 1)


@pytest.mark.parametrize("keys", [{"required": True}, {"forbidden": [SLEEP], "status": "resolved"}])
def test_a_flag_and_a_resolved_note_leave_nothing_unchecked(repo, keys):
    write_note(repo, **keys)
    report = make_report(repo)
    assert not (report.fails or report.unchecked)


def test_a_misspelt_key_stops_only_a_change_that_reaches_its_note(repo):
    repo.commit()
    write_note(repo, forbidden=[SLEEP])
    assert kinds(repo, since="HEAD") == [("invalid", "error")]
    repo.commit()
    repo.write("tools/new.py", "time.sleep(1)\n")
    assert kinds(repo, since="HEAD") == []
    repo.write("src/new.py", "time.sleep(1)\n")
    assert kinds(repo, since="HEAD") == [("invalid", "error")]


@pytest.mark.parametrize(
    ("rule", "spelling"),
    [("use strict", '"use strict"'), ("SELECT *", '"SELECT *'), ("use", None), ("debugger", None), ("run(", None)],
)
def test_quotes_that_were_meant_for_a_string(repo, rule, spelling):
    repo.write("src/a.js", "'use strict';\nq('SELECT * FROM t', 'run(');\n// debugger\n")
    write_note(repo, forbid=[rule])
    said = [one.message.partition("write ")[2] for one in check(repo)]
    assert said == ([f"'{spelling}'"] if spelling else [])
    if spelling:
        write_note(repo, forbid=[spelling])
        assert kinds(repo) == [("broken", "error")]


@pytest.mark.parametrize(("fence", "is_said"), [("", True), ("```yaml\n", False)])
def test_rules_typed_below_the_frontmatter_are_said_not_to_run(repo, fence, is_said):
    repo.write(".lore/notes/a.md", f"---\npath: src/\n---\n# Mind\n\n{fence}forbid:\n  - {SLEEP}\n")
    assert bool(make_report(repo).unchecked) == is_said
