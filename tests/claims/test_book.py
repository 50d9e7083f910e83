"""`lore-ls book`."""

import pytest

from lore_ls.workspace import claims, edits
from tests.claims.ledger import OUTSIDERS, claim, stocked, within
from tests.cli.shop import CODE, PAY, note
from tests.scratch import Repo

BOOK = ".lore/knowledge/README.md"


@pytest.fixture(autouse=True)
def code(repo):
    stocked(repo)


def test_it_holds_the_teams_open_records_by_folder(repo):
    wide = note(repo, "Amounts are in cents", path=".", body="# Always\n<img src=x>")
    made = claim(repo, "Use Redis.", scope="team", category="decision", adoption="not_adopted", action="Use files.")
    claim(repo, "Personal.", conflicts=(made.id,))
    claim(repo, "An outsider's.", scope="team", citations=(OUTSIDERS,))
    within(repo, edits.set_status, note(repo, "Done").id, status="resolved")
    assert repo.run("book").stdout == f"Wrote {BOOK}.\n"
    assert repo.read(BOOK).split("\n\n")[2:] == [
        "1 note and 1 claim.",
        "## The repository",
        "### Amounts are in cents",
        f"note · `{wide.id}`",
        "> # Always\n> &lt;img src=x>",
        "## src/",
        "### Not adopted: Use Redis.",
        f"decision · unreviewed · `src/pay.py` · `charge` · `{made.id}`",
        "- **Instead:** Use files.\n- “The gateway drops one request in ten.” (user, session s1, 2026-03-01)\n",
    ]


def test_neither_moved_lines_nor_usage_nor_the_clone_change_it(repo, tmp_path):
    made = claim(repo, "Retry thrice.", scope="team")
    repo.run("book")
    repo.write(PAY, "import os\n" + CODE.replace("3", "4"))
    repo.commit()
    for _ in range(2):
        within(repo, claims.give_feedback, made.id, "overridden")
    assert repo.run("book").stdout == f"{BOOK} is up to date.\n"
    repo.git("clone", "-q", "-c", "core.autocrlf=true", ".", str(tmp_path / "clone"))
    assert Repo(tmp_path / "clone").run("book", "--check", env={"LORE_HOME": str(tmp_path / "other")}).returncode == 0
    note(repo, "New")
    assert "out of date" in repo.run("book", "--check").stderr
    assert "New" not in repo.read(BOOK)


def test_another_tools_book_is_replaced_only_on_request(repo):
    repo.write(BOOK, "# Team knowledge\n")
    done = repo.run("book")
    assert (done.returncode, repo.read(BOOK)) == (1, "# Team knowledge\n") and "--overwrite" in done.stderr
    assert repo.run("book", "--overwrite").returncode == 0
    assert "What the team knows" in repo.read(BOOK)
