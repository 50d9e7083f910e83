from pathlib import Path

from tests.scratch import Repo


def test_shows_the_servers_answers_and_touches_nothing(repo, home, tmp_path):
    (home / ".gitconfig").write_text("[commit]\ngpgsign = true\n[user]\nuseConfigOnly = true\n")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    hostile = {"LORE_ROOT": str(repo.root), "GIT_DIR": str(repo.root / ".git"), "TMPDIR": str(scratch)}
    done = repo.run("demo", env=hostile | {"COLUMNS": "120"})
    assert (done.returncode, done.stderr) == (0, "")
    before, after = done.stdout.split("\n2. ")[1].split("\n4. ")
    assert before.count("The gateway drops one request") >= 2
    assert "warning:" not in before and "(nothing)" not in done.stdout
    moved = after.split("hover on pay.py")[0]
    assert "hover on money.py:3" in moved and "int(19.99 * 100)" in moved
    assert "warning:" not in moved and "changed" not in moved.partition("\n")[2]
    assert "warning: Keep the retry loop" in after and "warning: Ask the bank" in after
    assert "freshness: changed" in after.split("agent: lore_read")[1]
    heading, _, hover = after.split("\n5. ")[1].partition("hover on money.py:1")
    assert "reply is recorded" in heading
    assert "Not adopted: Take Decimal prices" in hover and "No, the price feed only gives us floats." in hover
    caught = after.split("\n6. ")[1].partition("which fails")[2]
    assert "refund.py:2" in caught and "Never log the card number" in caught

    assert list(scratch.iterdir()) == []
    assert [file.name for file in home.iterdir()] == [".gitconfig"]
    assert repo.git("status", "--porcelain") == repo.git("rev-list", "--all") == ""


def test_keep_leaves_the_repository_as_the_demo_describes_it(repo, tmp_path):
    kept = Path(repo.run("demo", "--keep", env={"TMPDIR": str(tmp_path)}).stdout.split("kept in ")[1].strip())
    notes = [one for one in Repo(kept).json("list") if one["kind"] == "note" and not one["rules"]]
    assert {one["type"]: (one["path"], one["end_line"], one["placement"], one["freshness"]) for one in notes} == {
        "note": ("money.py", 3, "line", "fresh"),
        "ai-instruction": ("pay.py", None, "line", "changed"),
        "todo": ("pay.py", None, "lost", "unknown"),
    }


def test_says_when_git_is_missing(repo, tmp_path):
    done = repo.run("demo", env={"PATH": str(tmp_path)})
    assert done.returncode == 1
    assert "needs git" in done.stderr
