"""The cache saves work and never changes an answer."""

import os
import time

import pytest

from lore_ls import Lore
from lore_ls.actor import PERSON
from lore_ls.settings import cache_folder
from lore_ls.workspace.workspace import Workspace
from tests.systems.needs import needs
from tests.workspace.project import NOTED, add_note, lay_out, state


@pytest.fixture(autouse=True)
def shop(repo):
    lay_out(repo)
    repo.commit()
    add_note(repo)


def placed(repo):
    workspace = Workspace.open(repo.root, PERSON)
    try:
        return workspace.update_index()[1]
    finally:
        workspace.close()


def test_only_the_notes_of_changed_files_are_placed_again(repo):
    add_note(repo, "shop/stock.py", "def reserve")
    assert placed(repo) == 0
    repo.replace("shop/pay.py", "import time\n", "import os\nimport time\n")
    assert (placed(repo), placed(repo)) == (1, 0)
    repo.write("shop/pay.py", repo.read("shop/pay.py"))
    repo.commit()
    assert placed(repo) == 0


def test_a_lost_note_is_not_placed_again_until_some_file_changes(repo):
    text = repo.read("shop/pay.py")
    (repo.root / "shop/pay.py").unlink()
    # A file's stat stands for its content only once the file system's clock has moved on.
    time.sleep(0.1)
    assert (placed(repo), placed(repo)) == (1, 0)
    repo.write("later/billing.py", text)
    assert state(repo) == ("line", "later/billing.py", NOTED, "fresh")


@needs("posix", "on Windows a file's ctime is when it was made")
def test_an_edit_that_keeps_the_size_and_the_time_is_seen(repo):
    file = repo.root / "shop/pay.py"
    with Lore(repo.root) as lore:
        assert lore.records()[0].freshness == "fresh"
        before = file.stat()
        repo.replace("shop/pay.py", "timeout=30", "timeout=60")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert lore.records()[0].freshness == "changed"


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[::-1]])
def test_a_damaged_cache_is_rebuilt(repo, damage):
    repo.replace("shop/pay.py", "import time\n", "import os\nimport time\n")
    for file in filter(os.path.isfile, cache_folder().rglob("*")):
        file.write_bytes(damage(file.read_bytes()))
    assert state(repo) == ("line", "shop/pay.py", NOTED, "fresh")


def test_a_cache_that_cannot_be_created_is_done_without(repo, home, monkeypatch):
    (home / "elsewhere").mkdir()
    (home / "elsewhere/cache").write_text("a file is in the way")
    monkeypatch.setenv("LORE_HOME", str(home / "elsewhere"))
    assert state(repo) == ("line", "shop/pay.py", NOTED, "fresh")
