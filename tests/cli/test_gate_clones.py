"""Partial, shallow, sparse and filtered checkouts and submodules: a plain clone's answer, or what was not checked."""

import re
import shutil

import pytest

from lore_ls.cli.doctor.checks import check_index
from tests.cli.gate import check, clone, start_work, write_rule
from tests.cli.shop import CODE, PAY, REFUND, change_charge, delete_refund, findings, note, states
from tests.scratch import Repo

ROT13 = "tr A-Za-z N-ZA-Mn-za-m"


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_names_what_it_lacks_and_the_fix_works(shop, kind):
    retry = start_work(shop)
    shop.git("rm", "-q", PAY)
    shop.commit()
    partial = clone(shop, f"--filter={kind}")
    packs = sorted((partial.root / ".git/objects/pack").iterdir())
    code, said = check(partial, "--since", "origin/main")
    assert code == 1 and "partial clone lacks" in said
    assert sorted((partial.root / ".git/objects/pack").iterdir()) == packs
    partial.git(*re.search(r"run `git (.*?)`", said)[1].split())
    shop.root.rename(shop.root.with_name("out of reach"))
    assert findings(partial, "--since", "origin/main") == (1, [("lost", "error", retry.id)])


@pytest.mark.parametrize("option", ["--filter=blob:none", "--depth=1"])
def test_a_note_that_needs_history_is_named_until_that_is_fetched(shop, option):
    shop.write(".lore/notes/typed.md", f"---\nid: typed\ntitle: T\ntype: warning\npath: {PAY}\nsymbol: charge\n---\n")
    shop.commit()
    change_charge(shop)
    shop.commit()
    thin = clone(shop, option)
    code, said = check(thin)
    assert code == 0 and "clone lacks the history of 1 note" in said
    thin.git(*re.search(r"run `git (.*?)`", said)[1].split())
    code, said = check(thin)
    assert code == 1 and "lacks the history" not in said


def test_old_files_are_read_through_their_filter(repo):
    repo.write(".gitattributes", "*.py filter=hide\n*.md filter=hide\n")
    for step in ("clean", "smudge"):
        repo.git("config", f"filter.hide.{step}", ROT13)
    repo.write(PAY, CODE)
    retry = start_work(repo)
    assert "charge" not in repo.git("show", f"HEAD:{PAY}")
    assert findings(repo, "--staged") == (0, [])
    repo.git("rm", "-q", PAY)
    assert findings(repo, "--since", "main") == (1, [("lost", "error", retry.id)])
    repo.git("config", "filter.hide.smudge", "false")
    code, said = check(repo, "--since", "main")
    assert code == 1 and "filter" in said and "needs git" in said


def test_a_pointer_of_git_lfs_is_not_the_code(shop):
    note(shop, "Retry", "charge", type="warning")
    shop.write(PAY, f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 300\n")
    code, said = check(shop)
    assert code == 0 and "Checked 0 notes" in said and "git lfs pull" in said


def test_code_that_a_sparse_checkout_leaves_out_is_counted_and_fails_nothing(shop):
    note(shop, "Folder", path="src")
    write_rule(shop, ".")
    retry = start_work(shop)
    change_charge(shop)
    shop.commit()
    shutil.rmtree(shop.root / "src")
    assert states(shop)["Retry"][0] == "lost"
    shop.git("sparse-checkout", "set", ".lore", "docs")
    assert states(shop)["Retry"] == ("path", "unknown")
    assert "outside this sparse checkout" in shop.run("verify", retry.id).stderr
    assert shop.git("status", "--short") == ""
    for args in ((), ("--staged", "--since", "main")):
        code, said = check(shop, *args)
        assert code == 0 and "Checked 1 note" in said, said
        assert "The code of 2 notes is outside this sparse checkout" in said and "Rules cover 1 file" in said
    shop.git("sparse-checkout", "disable")
    assert states(shop)["Retry"] == ("line", "changed")


def test_a_sparse_checkout_tells_deleted_code_from_code_that_moved_out_of_it(shop):
    note(shop, "Refund", "refund")
    start_work(shop)
    delete_refund(shop)
    shop.write("ledger/refunds.py", REFUND)
    shop.commit()
    shop.git("sparse-checkout", "set", "--sparse-index", ".lore", "src")
    (shop.root / PAY).unlink()
    assert states(shop) == {"Refund": ("path", "unknown"), "Retry": ("lost", "unknown")}


def test_a_sparse_checkout_without_the_notes(shop, monkeypatch):
    retry = start_work(shop)
    shop.git("sparse-checkout", "set", "src")
    change_charge(shop)
    code, said = check(shop, "--since", "main")
    assert code == 1 and "git sparse-checkout add .lore" in said and "removed" not in said
    assert "git sparse-checkout add .lore" in shop.run("list").stderr
    # The whole of `doctor` takes seconds.
    monkeypatch.chdir(shop.root)
    assert any("git sparse-checkout add .lore" in (result.fix or "") for result in check_index())
    shop.git("add", PAY)
    assert findings(shop, "--staged") == (1, [("changed", "error", retry.id)])


def test_the_notes_of_a_package_that_is_left_out_are_not_removed(shop):
    shop.write("web/app.py", "LIMIT = 3\n")
    shop.write("web/.lore/notes/limit.md", "---\ntitle: Limit\ntype: warning\npath: app.py\n---\n")
    start_work(shop)
    sparse = clone(shop, "--filter=blob:none", "--sparse")
    sparse.git("sparse-checkout", "set", ".lore", "src")
    for args in (("--since", "origin/main"), ("--staged",)):
        code, said = check(sparse, *args)
        assert code == 0 and "leaves out 1 note, in web/.lore" in said and "removed" not in said


def test_submodules(shop, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.write("limits.py", "LIMIT = 3\n")
    library.commit()
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "vendor/lib")
    shop.write(".lore/notes/folder.md", "---\nid: folder\ntitle: Vendored\npath: vendor/lib/\n---\n")
    shop.write(".lore/notes/inner.md", "---\nid: inner\ntitle: Limit\npath: vendor/lib/limits.py\n---\n")
    write_rule(shop, "vendor/")
    shop.commit()
    bare = clone(shop)
    code, said = check(bare)
    assert code == 0 and "The code of 1 note is in a submodule" in said and "Rules do not reach" in said
    (shop.root / "vendor/lib/limits.py").unlink()
    assert findings(shop, "--since", "HEAD") == (1, [("lost", "error", "inner")])
    bare.git("rm", "-q", "vendor/lib")
    assert {("lost", "error", "folder"), ("lost", "error", "inner")} <= set(findings(bare, "--since", "HEAD")[1])
