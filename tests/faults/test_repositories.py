"""No git, a merge under way, symlinks that loop or lead out, and one repository inside another."""

import os
import shutil

import pytest

from tests.faults.shop import NOTE_CHANGES, READS, SESSION_CHANGES, contents
from tests.scratch import Repo


@pytest.mark.parametrize("git", [None, "#!/bin/sh\necho 'fatal: detected dubious ownership' >&2\nexit 128\n"])
def test_without_a_git_that_works(shop, tmp_path, git):
    programs = Repo(tmp_path / "bin")
    if git:
        programs.write("git", git).chmod(0o755)
    env = {"PATH": str(programs.root)}
    (shop.root / "shop/pay.py").rename(shop.root / "shop/billing.py")
    found = shop.lore("show {team} --json", env=env).json()
    assert (found["path"], found["line"], found["freshness"]) == ("shop/billing.py", shop.team.line, "fresh")
    (shop.root / "shop/billing.py").rename(shop.root / "shop/pay.py")
    assert "Keep the key" in shop.hook(env=env)
    for command in [*READS, *SESSION_CHANGES[::2], *NOTE_CHANGES[::2]]:
        shop.lore(command, env=env).ok()
    shop.lore("check --since main", env=env).refused("needs git")


@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_conflicts_in_the_code_and_in_a_note(shop, operation):
    other = shop.lore("add shop/pay.py --symbol refund --title Refunds --body Old. --team --json").json()
    shop.commit()
    for branch, seconds in (("theirs", 45), ("ours", 60)):
        shop.git("switch", "-qc", branch, "main")
        shop.replace("shop/pay.py", "timeout=30", f"timeout={seconds}")
        shop.replace(other["file"], "Old.", f"Says {branch}.")
        shop.commit()
    shop.git(operation, "theirs", check=False)
    assert "<<<<<<<" in shop.read("shop/pay.py") and "<<<<<<<" in shop.read(other["file"])
    before = contents(shop.root)

    listed = shop.lore("list --json")
    assert listed.code == 0 and other["file"] in listed.stderr and "conflict" in listed.stderr
    assert shop.lore("show {team} --json").json()["freshness"] != "fresh"
    assert shop.lore("check").code == 1
    shop.lore("resolve", other["file"]).refused("conflict")
    shop.lore("reanchor --write")
    shop.hook()
    assert contents(shop.root) == before

    shop.lore("add README.md --title Meanwhile").ok()
    shop.git(operation, "--abort")
    assert {(one["title"], one["placement"]) for one in shop.lore("list --json").json()} == {
        ("Keep the key", "line"),
        ("Levels can go negative", "line"),
        ("Refunds", "line"),
        ("Meanwhile", "path"),
    }


def test_a_pipe_in_place_of_a_notes_folder_holds_up_nothing(shop):
    shutil.rmtree(shop.root / ".lore/local")
    os.mkfifo(shop.root / ".lore/local")
    for _ in range(3):
        assert "Keep the key" in shop.lore("list").stdout


@pytest.mark.parametrize("in_git", [True, False])
def test_symlinks_that_loop_hold_up_nothing(shop, tmp_path, in_git):
    if not in_git:
        (shop.root / ".git").rename(tmp_path / "git")
    (shop.root / ".lore/local").rename(tmp_path / "local")
    loops = {".lore/local": "local", ".lore/notes/a.md": "a.md", ".lore/lore-ls.toml": "lore-ls.toml"}
    for link, target in (loops | {"shop/up": "..", "shop/a.py": "b.py", "shop/b.py": "a.py"}).items():
        (shop.root / link).symlink_to(target)
    (shop.root / "shop/pay.py").rename(shop.root / "shop/billing.py")

    listed = shop.lore("list")
    assert listed.code == 0 and "shop/billing.py" in listed.stdout
    assert ".lore/local" in listed.stderr and "a.md" in listed.stderr and "symlink" in listed.stderr
    shop.lore("add shop/a.py --title Loop --team").refused("does not exist")
    shop.lore("add README.md --title Personal").refused(".lore/local")
    assert shop.lore("add shop/up/shop/up/README.md --title Round --team --json").json()["path"] == "README.md"


@pytest.mark.parametrize("link", [".lore", ".lore/notes", "shop", "shop/pay.py"])
def test_nothing_is_read_or_written_through_a_symlink_that_leads_out(shop, tmp_path, link):
    outside = Repo(tmp_path / "outside")
    moved = (shop.root / link).rename(outside.root / "moved")
    (shop.root / link).symlink_to(moved)
    for file in outside.root.rglob("*"):
        if file.is_file():
            file.write_text(file.read_text().replace("retry safe", "OUTSIDE").replace("=30", "=OUTSIDE"))
    before = contents(outside.root)
    said = [
        shop.lore(command) for command in [*READS, "show {team} --json", "init", "verify {team}", *NOTE_CHANGES[5:]]
    ]
    assert not [done for done in said if "OUTSIDE" in done.stdout + done.stderr or "Traceback" in done.stderr]
    assert "OUTSIDE" not in shop.hook()
    shop.lore(NOTE_CHANGES[0]).refused("outside the repository")
    assert contents(outside.root) == before


@pytest.mark.parametrize("is_submodule", [False, True])
def test_an_id_from_a_repository_inside_this_one(shop, is_submodule):
    inner = Repo.create(shop.root / "libs/inner")
    inner.write("a.py", "LIMIT = 3\n")
    inner.commit()
    if is_submodule:
        shop.git("add", "libs/inner")
    note = shop.lore("add libs/inner/a.py:1 --title Inner --json").json()
    assert shop.lore("show --json", note["id"]).json()["title"] == "Inner"
    assert shop.lore("resolve --json", note["id"]).json()["status"] == "resolved"
