"""Notes that are followed through the commits in between, and places that are typed without an anchor."""

import pytest

from lore_ls.actor import PERSON
from lore_ls.anchor import trail
from lore_ls.workspace import reads
from lore_ls.workspace.workspace import Workspace
from tests.scratch import Repo
from tests.workspace.project import NOTED, add_note, clear_cache, lay_out, state, the_note

OLD = [f"rate_{number} = lookup('zone {number}')\n" for number in range(20)]
NEW = [f"print(tariffs.item{number}.amount * {number})\n" for number in range(20)]

# Each is a plain edit of the one before, and the last has next to nothing of the first.
STAGES = [
    "total = ledger.sum_entries(account, month, rounded)",
    "total = ledger.sum_entries(customer, period, rounded)",
    "total = books.balance_of(customer, period, rounded)",
    "owed = books.balance_of(customer, period, exact)",
]
REPORT = """\
def report(request):
    check_access(request.user)
    {}
    rows = render_rows(request.layout)
    return Page(rows, title="Report")
"""


def commit_file(repo, path, text, instead_of=None):
    if instead_of:
        repo.git("rm", "-q", instead_of)
    repo.write(path, "".join(text))
    repo.commit()


def rename_and_rewrite(repo):
    commit_file(repo, "rates.py", OLD)
    add_note(repo, "rates.py", None)
    repo.commit()
    commit_file(repo, "tariffs.py", NEW[:9] + OLD[9:], instead_of="rates.py")
    assert state(repo)[:2] == ("path", "tariffs.py")
    repo.write("tariffs.py", "".join(NEW[:11] + OLD[11:]))


def test_a_renamed_and_rewritten_file_is_followed_past_a_later_edit(repo, tmp_path):
    rename_and_rewrite(repo)
    assert state(repo)[:2] == ("path", "tariffs.py")
    repo.commit()
    assert state(repo)[:2] == ("path", "tariffs.py")
    clear_cache()
    assert state(repo)[:2] == ("path", "tariffs.py")
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "clone"))
    assert state(Repo(tmp_path / "clone"))[0] == "lost"
    (repo.root / "tariffs.py").unlink()
    assert state(repo)[:2] == ("lost", "rates.py")


def test_a_file_is_followed_from_the_text_that_it_had_when_it_was_renamed(repo):
    commit_file(repo, "rates.py", OLD)
    add_note(repo, "rates.py", None, scope="personal")
    commit_file(repo, "rates.py", NEW)
    repo.git("mv", "rates.py", "tariffs.py")
    assert state(repo)[:2] == ("path", "tariffs.py")


def edit_in_stages(repo, end_line=None):
    commit_file(repo, "report.py", REPORT.format(STAGES[0]))
    add_note(repo, "report.py", STAGES[0], end_line=end_line)
    repo.commit()
    for stage in STAGES[1:]:
        commit_file(repo, "report.py", REPORT.format(stage))


def test_a_line_is_followed_through_small_edits_and_a_move(repo):
    edit_in_stages(repo)
    commit_file(repo, "pages.py", "import books\n\n\n" + REPORT.format(STAGES[-1]), instead_of="report.py")
    assert state(repo) == ("line", "pages.py", STAGES[-1], "changed")
    assert "followed from report.py through the commits" in repo.run("show", the_note(repo.root).id).stdout


def test_a_range_is_followed_too(repo):
    edit_in_stages(repo, end_line=4)
    pages = REPORT.format(STAGES[-1]).replace("render_rows(request.layout)", "render_rows(request.style)")
    commit_file(repo, "pages.py", "import books\n" + pages, instead_of="report.py")
    note = the_note(repo.root)
    assert (note.path, note.line, note.end_line, note.freshness) == ("pages.py", 4, 5, "changed")


def test_the_hops_are_limited(repo, monkeypatch):
    monkeypatch.setattr(trail, "MAX_HOPS", 0)
    edit_in_stages(repo)
    assert state(repo)[0] == "symbol"


@pytest.mark.parametrize("how", ["merge", "squash"])
def test_a_note_from_a_branch_is_followed(repo, how):
    commit_file(repo, "README.md", "# Shop\n")
    repo.git("switch", "-qc", "topic")
    commit_file(repo, "report.py", REPORT.format(STAGES[0]))
    add_note(repo, "report.py", STAGES[0])
    repo.commit()
    repo.git("switch", "-q", "main")
    commit_file(repo, "README.md", "# The shop\n")
    repo.git("merge", "-q", "--no-commit", "--squash" if how == "squash" else "--no-ff", "topic")
    repo.commit()
    for stage in STAGES[1:]:
        commit_file(repo, "report.py", REPORT.format(stage))
    assert state(repo) == ("line", "report.py", STAGES[-1], "changed")


def test_moved_code_is_told_from_a_copy_that_was_made_later(repo):
    commit_file(repo, "report.py", REPORT.format(STAGES[0]))
    add_note(repo, "report.py", STAGES[0])
    commit_file(repo, "pages.py", REPORT.format(STAGES[0]), instead_of="report.py")
    commit_file(repo, "drafts.py", REPORT.format(STAGES[0]))
    assert state(repo) == ("line", "pages.py", STAGES[0], "fresh")


def test_only_a_commit_on_its_trail_places_a_note_again(repo):
    rename_and_rewrite(repo)
    workspace = Workspace.open(repo.root, PERSON)

    def count_placements():
        before = workspace.index.placed_count
        assert reads.get(workspace, ".lore/notes/keep-the-key.md").path == "tariffs.py"
        return workspace.index.placed_count - before

    assert count_placements() == 1
    repo.commit()
    assert count_placements() == 1
    commit_file(repo, "README.md", "# Shop\n")
    assert count_placements() == 0
    workspace.close()


def type_places(repo, note, *places):
    text = repo.read(note.file).replace("also: [shop/stock.py:5]\n", "")
    repo.write(note.file, text.replace("\npath:", f"\nalso: [{', '.join(places)}]\npath:", 1))


def last_place(repo):
    place = the_note(repo.root).places[-1]
    return place.placement, place.line, place.freshness


def test_a_place_typed_into_an_old_note_is_followed_from_its_own_commit(repo):
    lay_out(repo)
    note = add_note(repo, text=NOTED)
    repo.commit()
    type_places(repo, note, "shop/stock.py:5")
    assert last_place(repo) == ("line", 5, "unknown")
    repo.commit()
    commit_file(repo, "shop/stock.py", "import log\n" + repo.read("shop/stock.py"))
    assert last_place(repo) == ("line", 6, "fresh")
    type_places(repo, note, "README.md", "shop/stock.py:5")
    repo.commit()
    repo.replace("shop/stock.py", "-= count", "-= 2 * count")
    assert last_place(repo) == ("line", 6, "changed")


CHECKED = """\
class Account:
    def __init__(self, name, owner, currency):
        super().__init__(owner, currency)
        if not name:
            raise ValueError("an account needs a name")
        if "/" in name:
            raise ValueError("a slash separates nested accounts")
        self.name = name
        self.entries = []
"""
SUBCLASS = "from core import accounts\n\n\nclass Account(accounts.Account):\n"
OVERRIDE = """\
    def __init__(self, name, owner, currency):
        super().__init__(name, owner, currency)
        self.commands = CommandGroup(self.name)
"""


@pytest.mark.parametrize("noted", ["def __init__(self, name, owner, currency):", "self.name = name"])
def test_a_note_stays_with_moved_code_when_a_namesake_takes_its_old_place(repo, noted):
    commit_file(repo, "accounts.py", CHECKED)
    add_note(repo, "accounts.py", noted)
    repo.commit()
    repo.write("core/accounts.py", CHECKED)
    commit_file(repo, "accounts.py", SUBCLASS + "    pass\n")
    assert state(repo) == ("line", "core/accounts.py", noted, "fresh")
    repo.write("accounts.py", SUBCLASS + OVERRIDE + "        self.name = name\n")
    assert state(repo) == ("line", "core/accounts.py", noted, "fresh")
    repo.commit()
    assert state(repo) == ("line", "core/accounts.py", noted, "fresh")
    repo.replace("core/accounts.py", "    def __init__", "    @deprecated\n    def __init__")
    repo.replace("core/accounts.py", "self.name = name", "self.name = name.lower()")
    assert state(repo)[1::2] == ("core/accounts.py", "changed")


def test_a_rewritten_function_that_never_left_keeps_its_note_from_an_earlier_copy(repo):
    noted = "def __init__(self, name, owner, currency):"
    commit_file(repo, "accounts.py", CHECKED)
    add_note(repo, "accounts.py", noted)
    repo.commit()
    commit_file(repo, "core/accounts.py", CHECKED)
    commit_file(repo, "accounts.py", "class Account:\n" + OVERRIDE)
    assert state(repo) == ("line", "accounts.py", noted, "changed")
