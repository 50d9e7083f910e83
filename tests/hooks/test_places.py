"""What a hook tells of ranges, several places and globs."""

import pytest

from tests.hooks.session import Session, run_hook, titles, warning_at
from tests.mcp.agent import PAY
from tests.scratch import Repo

pytestmark = pytest.mark.usefixtures("no_failures")

FILE, WEB = "src/pay.py", "web/pay.js"
OWN = "This edit changed or removed the code under a Lore warning:"


@pytest.fixture(autouse=True)
def code(repo):
    repo.write(FILE, PAY)
    repo.write(WEB, "export function fee(amount) {\n  return amount * 0.029 + 30;\n}\n")
    repo.write("docs/fees.md", "# Fees\n")
    repo.commit()


@pytest.fixture
def fees(repo):
    return warning_at(repo, "Equal fees", f"{FILE}#fee", f"{WEB}#fee", "docs/fees.md")


@pytest.mark.parametrize("first", [FILE, WEB, "docs/fees.md"])
def test_a_note_is_told_once_at_whichever_place_is_opened_first(fees, session, first):
    told = session.read(first)
    assert titles(told) == ["Equal fees"] and f"--- {first}" in told
    assert "3 places: src/pay.py:15, web/pay.js:1, docs/fees.md" in told
    assert [session.read(path) for path in (FILE, "docs/fees.md", WEB)] == ["", "", ""]


def test_an_edit_of_one_place_names_those_that_have_not_changed(repo, fees, session):
    edit = {"tool_name": "Edit", "tool_input": {"file_path": WEB, "old_string": "0.029", "new_string": "0.031"}}
    assert run_hook(repo, session.payload("PreToolUse", **edit))
    repo.replace(WEB, "0.029", "0.031")
    told = run_hook(repo, session.payload("PostToolUse", **edit))["hookSpecificOutput"]["additionalContext"]
    assert OWN in told and titles(told) == ["Equal fees"] and "may need the same change" in told
    assert "Changed: web/pay.js:1. Not changed: src/pay.py:15" in told
    assert session.read(FILE) == session.read("docs/fees.md") == ""
    told = session.edit(FILE, "0.029", "0.031")
    assert "Changed: src/pay.py:15, web/pay.js:1." in told and "Place 1" in told and "Place 2" not in told


def test_a_command_that_changes_two_places_gives_one_note_with_two_diffs(repo, fees, session):
    _, told = session.shell("make fees", lambda: [repo.replace(path, "+ 30", "+ 25") for path in (FILE, WEB)])
    assert "under a Lore warning" in told and titles(told) == ["Equal fees"]
    assert told.count("Diff of the noted code:") == 2


def test_many_changed_places_do_not_hide_the_one_that_is_left(repo, session):
    paths = [f"services/billing/regions/rates_{number}.py" for number in range(20)]
    for number, path in enumerate(paths):
        repo.write(path, f"def rate_{number}(amount):\n    return amount * 1000\n")
    warning_at(repo, "Equal rates", *(f"{path}:2" for path in paths))
    _, told = session.shell("make rates", lambda: [repo.replace(path, "1000", "2000") for path in paths[:-1]])
    assert titles(told) == ["Equal rates"] and f"Not changed: {paths[-1]}:2. (14 more in lore_get)" in told


def test_only_an_edit_inside_a_range_is_an_alarm(repo, session):
    warning_at(repo, "Retries", f"{FILE}:7-9")
    assert "lines 7-9" in session.read(FILE)
    assert session.edit(FILE, "import gateway\n", "import os\nimport gateway\n") == ""
    assert session.edit(FILE, "notify=True", "notify=False") == ""
    told = session.edit(FILE, "return False", "return None")
    assert OWN in told and "lines 8-10" in told
    assert OWN in session.edit(FILE, "return True", "return 1")


def test_a_glob_is_told_before_a_matching_file_is_created(repo, session):
    warning_at(repo, "Typed", "**/*.py", exclude=["src/gen"])
    assert titles(session.start()) == []

    def create(path):
        answer = run_hook(repo, session.payload("PreToolUse", tool_name="Write", tool_input={"file_path": path}))
        return answer and answer["hookSpecificOutput"]["additionalContext"]

    assert create("src/gen/api.py") is None
    assert session.read(WEB) == ""
    assert "--- **/*.py (except src/gen)\n" in create("tools/new/run.py")
    assert session.read(FILE) == ""


def test_a_folder_with_excludes_alone_is_in_the_briefing(repo, session):
    warning_at(repo, "Ours", ".", exclude=["web"])
    assert session.read(WEB) == ""
    assert titles(session.start()) == ["Ours"]


def test_the_places_of_another_repositorys_note_are_absolute(repo, tmp_path):
    warning_at(repo, "Linted", "**/*.js", f"{FILE}:15")
    told = Session(Repo.create(tmp_path / "other")).read(repo.root / WEB)
    root = repo.root.as_posix()
    assert f"--- {root}/**/*.js\n" in told and f"2 places: {root}/**/*.js, {root}/src/pay.py:15" in told


def test_a_harmless_edit_raises_no_alarm_even_after_a_real_one(repo, session):
    warning_at(repo, "Never round", f"{FILE}#fee")
    assert session.edit(FILE, "def fee(amount):", "def fee(amount: int):") == ""
    assert OWN in session.edit(FILE, "0.029", "0.031")
    assert session.edit(FILE, "def fee(amount: int):", "def fee(amount: int) -> float:") == ""
    assert OWN in session.edit(FILE, "+ 30", "+ 25")


@pytest.mark.parametrize("has_before", [True, False])
def test_an_edit_of_a_constant_is_reported_for_the_code_that_reads_it(repo, session, has_before):
    repo.write("src/limits.py", "TRIES = 3\nOTHER = 1\n")
    repo.write("src/send.py", "from limits import TRIES\n\n\ndef send(mail):\n    return post(mail, TRIES)\n")
    warning_at(repo, "Three at most", "src/send.py#send")
    repo.commit()
    assert session.edit("src/limits.py", "OTHER = 1", "OTHER = 2", has_before) == ""
    told = session.edit("src/limits.py", "TRIES = 3", "TRIES = 9", has_before)
    assert OWN in told and "--- src/send.py (send, line 4)" in told and "> +TRIES = 9" in told
    assert session.read("src/send.py") == ""
