"""Git's failures and a user's settings, bad revisions, and the other ordinary ways round the gate."""

import os
import shutil

import pytest

from tests.cli.gate import check, start_work, write_rule
from tests.cli.shop import CODE, PAY, REFUND, change_charge, delete_refund, findings, note, states
from tests.scratch import Repo
from tests.systems.needs import require

SETTINGS = """\
[submodule]\nrecurse = true
[diff]\nrelative = true\nnoprefix = true\nrenames = false\nrenameLimit = 1\nexternal = false
ignoreSubmodules = all\norderFile = no-such-file
[diff "upper"]\ntextconv = tr a-z A-Z <
[grep]\nlineNumber = true\ncolumn = true\npatternType = perl\nfullName = true
[color]\nui = always\ndiff = always\ngrep = always
[core]\nquotePath = true\nabbrev = 20\nautocrlf = true\nfsmonitor = false
[log]\nshowSignature = true\nfollow = true\nshowRoot = false\ndecorate = full
[status]\nshowUntrackedFiles = no
[i18n]\nlogOutputEncoding = UTF-16
[format]\npretty = oneline
"""
VARIABLES = {
    "GIT_DIR": "elsewhere",
    "GIT_WORK_TREE": "docs",
    "GIT_INDEX_FILE": "no-such-index",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_GLOB_PATHSPECS": "1",
    "GIT_ICASE_PATHSPECS": "1",
    "GIT_NOGLOB_PATHSPECS": "1",
    "GIT_EXTERNAL_DIFF": "false",
    "GIT_FLUSH": "0",
}


@pytest.fixture
def retry(shop):
    return start_work(shop)


def break_git(tmp_path, command):
    """Returns an environment in which one command of git fails."""
    require("posix", "the stand-in for git is a script")
    script = f'case " $* " in *" {command} "*) echo "fatal: out of order" >&2; exit 128;; esac\n'
    programs = Repo(tmp_path / "bin")
    programs.write("git", f'#!/bin/sh\n{script}exec {shutil.which("git")} "$@"\n').chmod(0o755)
    return {"PATH": f"{programs.root}{os.pathsep}{os.environ['PATH']}"}


def test_no_setting_or_variable_changes_the_answer(shop, home, tmp_path):
    shop.write(".gitattributes", "*.py diff=upper\n")
    shop.write(".lore/notes/typed.md", f"---\ntitle: Typed\ntype: warning\npath: {PAY}\nsymbol: charge\n---\n")
    note(shop, "Refund", "refund", type="warning")
    start_work(shop)
    change_charge(shop)
    shop.commit("Try harder")
    delete_refund(shop)
    shop.write("src/reçu.py", REFUND.replace("entry.total", "0"))
    shop.git("add", "-A")
    plain = check(shop, "--since", "main")
    assert plain[0] == 1 and all(text in plain[1] for text in ("3 problems", "Try harder", "src/reçu.py"))
    shop.git("replace", "main", "work")
    (home / ".gitconfig").write_text((home / ".gitconfig").read_text() + SETTINGS)
    env = VARIABLES | {"LORE_HOME": str(tmp_path / "cold")}
    assert check(shop, "--since", "main", env=env) == plain
    assert check(shop, "--since", "main", "--staged", env=env) == plain


@pytest.mark.parametrize("failing", [False, True])
def test_a_copy_of_noted_code_is_seen_whether_or_not_git_can_search(shop, tmp_path, failing):
    shop.write("src/copy.py", REFUND)
    plain = note(shop, "Plain", text="ledger.reverse")
    shop.git("config", "submodule.recurse", "true")
    env = break_git(tmp_path, "grep") if failing else {}
    added = shop.json("add", f"{PAY}:{plain.line}", "--title", "Added", "--team", env=env)
    anchors = [[row for row in shop.read(file).splitlines() if "anchor" in row] for file in (plain.file, added["file"])]
    assert anchors[0] == anchors[1] != []


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_does_not_watch_is_checked(shop, flag):
    write_rule(shop, "src/")
    shop.commit()
    shop.git("update-index", flag, PAY)
    shop.write(PAY, CODE + "sleep(1)\n")
    assert findings(shop, "--since", "HEAD") == (1, [("broken", "error", "rule")])


@pytest.mark.parametrize("command", ["ls-files", "ls-tree", "merge-base", "cat-file", "diff-index"])
def test_a_command_that_fails_is_refused(shop, retry, tmp_path, command):
    shop.git("commit", "-q", "--allow-empty", "-m", "Leave main")
    shop.git("rm", "-q", PAY)
    code, said = check(shop, "--since", "main", env=break_git(tmp_path, command))
    assert code == 1 and "out of order" in said and "Checked" not in said


def test_what_was_read_while_git_failed_is_not_kept(shop, tmp_path):
    shop.write(".lore/notes/typed.md", f"---\ntitle: Typed\ntype: warning\npath: {PAY}\nsymbol: charge\n---\n")
    shop.commit()
    change_charge(shop)
    shop.commit()
    env = break_git(tmp_path, "log")
    assert shop.json("list", env=env)[0]["freshness"] == "unknown"
    code, said = check(shop, env=env)
    assert code == 1 and "out of order" in said
    assert states(shop) == {"typed": ("line", "changed")}


def test_a_repository_of_another_user(shop, retry):
    code, said = check(shop, "--since", "HEAD", env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"})
    assert code == 1 and "safe.directory" in said


def test_a_lost_object(shop, retry):
    blob = shop.git("rev-parse", f"HEAD:{PAY}").strip()
    shop.git("rm", "-q", PAY)
    (shop.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    code, said = check(shop, "--since", "main")
    assert code == 1 and f"lacks the object for {PAY}" in said


@pytest.mark.parametrize(
    ("revision", "words"),
    [
        ("", "variable that is not set"),
        ("main...work", "is a range, and one revision is needed; name 'main' with 'work' checked out"),
        ("--strict", "looks like an option"),
        ("@{upstream}", "no upstream"),
    ],
)
def test_a_bad_revision_is_explained(shop, retry, revision, words):
    code, said = check(shop, "--since", revision)
    assert code and words in said


def test_unrelated_histories_and_paths_that_match_nothing_are_named(shop, retry):
    other = shop.git("commit-tree", "-m", "Another root", "HEAD^{tree}").strip()
    said = check(shop, "--since", other, "scr", "src/*.rs", PAY)[1]
    assert "shares no history" in said and "No file is at scr, src/*.rs;" in said


def test_a_note_that_is_put_out_of_sight_is_a_notice(shop):
    renamed, moved, linked, ignored = (note(shop, title, "charge", type="warning") for title in "ABCD")
    (shop.root / linked.file).rename(shop.root / "linked.md")
    (shop.root / linked.file).symlink_to("../../linked.md")
    shop.commit()
    shop.git("mv", renamed.file, f"{renamed.file}.txt")
    shop.write(".lore/local/moved.md", shop.read(moved.file))
    shop.git("rm", "-q", moved.file, linked.file)
    shop.write(".gitignore", ignored.file)
    shop.git("rm", "-q", "--cached", ignored.file)
    code, said = check(shop, "--since", "HEAD")
    assert code == 0 and all(f"notice: {title}: " in said for title in "ABC")
    assert f"removes {ignored.file} from git" in said
    shop.git("rm", "-qrf", ".lore")
    assert len(findings(shop, "--staged")[1]) == 4


@pytest.mark.parametrize("way", ["symlink", "binary", "ignored"])
def test_noted_code_that_is_put_out_of_sight_fails(shop, retry, tmp_path, way):
    change_charge(shop)
    if way == "symlink":
        (shop.root / PAY).symlink_to((shop.root / PAY).rename(tmp_path / "outside.py"))
    elif way == "binary":
        shop.write(".gitattributes", "*.py binary\n")
    else:
        shop.write(".gitignore", "src/\n")
        shop.git("rm", "-q", "--cached", PAY)
    shop.commit()
    code, found = findings(shop, "--since", "main")
    assert (code, [id for _, _, id in found]) == (1, [retry.id])


def test_a_folder_that_leaves_a_symlink_behind_is_no_problem(shop, retry):
    shop.git("mv", "src", "lib")
    (shop.root / "src").symlink_to("lib")
    shop.git("add", "-A")
    assert findings(shop, "--staged") == (0, [])
