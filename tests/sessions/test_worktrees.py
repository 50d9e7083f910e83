"""Sessions whose worktree has been removed, and transcripts in which nothing has been said."""

import json

import pytest

from lore_ls.disk.roots import find_roots
from lore_ls.sessions import reads
from lore_ls.sessions.discovery import capture_all
from lore_ls.sessions.store import Store
from tests.sessions.samples import PAY, SESSION, create, edit, lines, shell, user, write

SEND = "        return gateway.send(order, key=order.event_id)"


@pytest.fixture(autouse=True)
def committed(repo):
    repo.write("src/pay.py", PAY)
    repo.write("README.md", "The shop.")
    repo.commit()


def capture(repo, *files):
    return [one.status for one in capture_all(find_roots(repo.root), files)]


def edited():
    return sorted({edit.path for edit in reads.get(Store(), SESSION).session.edits})


@pytest.mark.parametrize(
    ("name", "top", "began"),
    [
        ("claude-code", "repo/.claude/worktrees/fix", "."),
        ("claude-code", "repo/.worktrees/src", "."),
        ("claude-code", "repo/.worktrees/team/fix", "src"),
        ("claude-code", "repo/fix", "."),
        ("claude-code", "repo-fix", "."),
        ("claude-code", "elsewhere", "src"),
        ("codex", "home/.codex/worktrees/a1b2/repo", "."),
        ("copilot", "repo.worktrees/fix", "."),
        ("gemini", "repo-fix", "."),
    ],
)
def test_a_session_in_a_removed_worktree_has_the_repositorys_paths(name, top, began, home, repo, tmp_path):
    top = tmp_path / top
    repo.git("worktree", "add", "-qb", "fix", str(top))
    steps = [user("Fix it."), edit(str(top / "src/pay.py"), "x", SEND), create(str(top / "src/new.py"), "x")]
    steps += [create(str(top / "docs/new.md"), "x")] * (began == ".")
    write(name, home, top / began, steps, branch="fix")
    repo.git("worktree", "remove", str(top))
    assert capture(repo) == ["added"]
    assert edited() == ["docs/new.md"] * (began == ".") + ["src/new.py", "src/pay.py"]


@pytest.mark.parametrize(
    ("file", "paths"),
    [
        ("repo/.worktrees/fix/src/pay.py", ["src/pay.py"]),
        ("repo/.worktrees/fix/docs/new.md", ["docs/new.md"]),
        ("repo-fix/src/pay.py", ["src/pay.py"]),
        ("repo/deleted/README.md", ["deleted/README.md"]),
        ("blog/src/pay.py", []),
    ],
)
def test_a_session_that_began_in_the_main_checkout(file, paths, home, repo, tmp_path):
    capture(repo, write("claude-code", home, repo.root, [create(str(tmp_path / file), "x")]))
    assert edited() == paths


def test_a_vanished_folder_needs_evidence(home, repo, tmp_path):
    commit = repo.git("rev-parse", "--short", "HEAD").strip()
    sessions = {
        "made-a-commit": [shell("git commit -am Fix", f"[fix {commit}] Fix")],
        "wrote-this-code": [edit("src/pay.py", "x", PAY[:120])],
        "repo-two": [edit("README.md", "a", "b"), edit("src/post.py", "a", "b")],
        "blog": [edit("src/pay.py", "a", "b"), shell("git commit -am Fix", "[main 3fa9c1e] Fix")],
    }
    for id, steps in sessions.items():
        write("claude-code", home, tmp_path / id, steps, session=id)
    assert {one.id for one in capture_all(find_roots(repo.root))} == {"made-a-commit", "wrote-this-code"}


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n \n", "empty"),
        (lines([{"type": "summary", "summary": "Other"}, {"type": "queue-operation", "sessionId": "a"}]), "empty"),
        (json.dumps({"type": "invoice"}).encode(), "failed"),
        (b"Dear diary", "failed"),
    ],
)
def test_an_empty_transcript_is_no_failure(content, status, repo):
    assert capture(repo, repo.write("one.jsonl", content)) == [status]
