"""`lore-ls capture`, from the agents' folders to the session database."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from lore_ls import settings
from lore_ls.cli.main import cli
from lore_ls.sessions import capture as capturing
from lore_ls.sessions import reads, writes
from lore_ls.sessions.events import list_events
from lore_ls.sessions.records import Draft
from lore_ls.sessions.store import Store
from tests.scratch import Repo
from tests.sessions import samples
from tests.sessions.samples import AGENTS, PAY, SESSION, WEBHOOKS, agent, create, edit, shell, user, write

RANDOM = "q7Zk2Lm9Xw4Rt8Vb1Nc6Hy3Jd5Fg0PsA"
each_agent = pytest.mark.parametrize("name", AGENTS)


@pytest.fixture(autouse=True)
def inside(repo, monkeypatch):
    repo.write("src/pay.py", PAY)
    monkeypatch.chdir(repo.root)


def run(*args, code=0):
    done = CliRunner().invoke(cli, ["capture", *map(str, args)], catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done


def capture(*args, code=0):
    return json.loads(run("--json", *args, code=code).stdout)


def statuses(*args):
    return [(one["status"], one["new_events"]) for one in capture(*args)]


def session(id=SESSION):
    return reads.get(Store(), id).session


def events():
    return list_events(Store(), SESSION)


def stored_bytes():
    return b"".join(file.read_bytes() for file in settings.data_folder().rglob("*") if file.is_file())


@each_agent
def test_a_session_of(name, home, repo):
    path = write(name, home, repo.root, WEBHOOKS, branch="fix/webhook")
    [row] = capture()
    title = "Fix the duplicate charges from the payment webhook"
    assert row == {
        "transcript": str(path),
        "status": "added",
        "agent": name,
        "id": SESSION,
        "title": title,
        "project": "repo",
        "new_events": len(events()),
        "unreadable": 0,
        "error": None,
    }
    found = session()
    assert found.decisions == (
        "Chosen: Add a unique index on `charges.event_id` in Postgres. "
        "A repeated event now hits the unique index and is acknowledged without a second charge.",
        "We're not adding Redis to this service.",
        "I used `ON CONFLICT DO NOTHING` rather than a lookup first, because two deliveries can race.",
        "Declined: retry failed charges automatically.",
        "Never retry a charge without an idempotency key.",
        "Use the standard logging module instead of structlog.",
        "Should refunds get the same protection? Yes, in a later change.",
    )
    assert found.open_questions == ("How long should we keep old event ids?",)
    assert (found.agent, found.source, found.skills) == (name, "captured", ("migrations",))
    assert found.branch == (None if name in ("cursor", "gemini") else "fix/webhook")
    assert found.started.startswith("2026-03-02T09:00") and found.ended > found.started
    # Cursor records no results: it shows no commit, and no edit as failed.
    assert found.artifacts[0] == ("src/pay.py" if name == "cursor" else "commit 3fa9c1e: Charge once per event")
    assert set(found.edits) - ({("src/pay.py", None)} if name == "cursor" else set()) == {
        ("migrations/0042_event_id.sql", None),
        ("src/hooks.py", None),
        ("src/pay.py", "Payments.charge"),
    }


@each_agent
def test_a_resumed_session_of_short_turns_is_captured_once(name, home, repo, monkeypatch):
    monkeypatch.setattr(capturing, "_BATCH_EVENTS", 7)
    steps = [user("ok"), agent("Yes.")] * 20
    write(name, home, repo.root, steps[:15])
    assert statuses() == [("added", 15)]
    before = events()
    path = write(name, home, repo.root, steps)
    assert (statuses(), statuses()) == ([("updated", 25)], [("unchanged", 0)])
    path.unlink()
    assert events()[:15] == before
    assert [(event.number, event.text) for event in events()] == [(n, step.text) for n, step in enumerate(steps, 1)]
    assert list_events(Store(), SESSION, after=15, limit=2) == events()[15:17]


def test_a_rollout_that_is_compressed_archived_and_resumed(home, repo):
    path = write("codex", home, repo.root, WEBHOOKS[:5])
    capture()
    packed = samples.compress(path)
    assert statuses() == statuses(path) == [("unchanged", 0)]
    packed.unlink()
    (home / ".codex/archived_sessions").mkdir()
    packed = samples.compress(write("codex", home, repo.root, [*WEBHOOKS[:5], agent("Later.")]))
    packed.rename(home / ".codex/archived_sessions" / packed.name)
    assert statuses() == [("updated", 1)]


def test_geminis_old_file_is_rewritten_and_then_converted(home, repo):
    steps = [user("One."), agent("Two."), user("Three."), agent("Four.")]
    samples.write_old_gemini(home, repo.root / "src", steps[:2])
    assert statuses() == [("added", 2)]
    samples.write_old_gemini(home, repo.root / "src", steps[:3])
    assert statuses() == [("updated", 1)]
    assert statuses(write("gemini", home, repo.root, steps)) == [("updated", 1)]


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_a_turn_that_is_taken_back_decides_nothing(name, home, repo):
    path = write(name, home, repo.root, [user("Never log card numbers."), agent("Fine."), user("Always use Redis.")])
    capture()
    assert len(session().decisions) == 2
    rewind = {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}
    if name == "gemini":
        rewind = {"$rewindTo": json.loads(path.read_bytes().splitlines()[-2])["id"]}
    path.write_bytes(path.read_bytes() + samples.lines([rewind]))
    capture()
    assert (session().decisions, events()[-1].back_to) == (("Never log card numbers.",), 3)


@each_agent
def test_no_secret_reaches_the_disk(name, home, repo):
    secrets = [prefix + RANDOM for prefix in ("gho_", "ghs_", "sk_" + "live_", "npm_", "glpat-", "SECRET_KEY=")]
    secrets += [f"Authorization: Bearer {RANDOM}", f'"password": "{RANDOM}"', f"ftp://me:{RANDOM}@host/"]
    text = "\n".join([*secrets, f"<private>{RANDOM}</private>"])
    harmless = "task-scheduler-retry-policy.md: token = get_token(request) in " + "9f86d081" * 5
    steps = [user(text), agent(text), shell(text, text), edit("a.py", text, f"{text}\nx"), create("b", text)]
    steps += [samples.mcp("db", "query", {"q": text, "password": RANDOM}, text), samples.title(text), user(harmless)]
    write(name, home, repo.root, steps)
    assert RANDOM not in run().output and RANDOM.encode() not in stored_bytes()
    assert events()[0].text.count("[REDACTED:") == len(secrets) and events()[-1].text == harmless


def test_a_deleted_session_leaves_no_words_and_stays_out(home, repo):
    steps = [user("The zebrafish migration is late."), shell("ls", "zebrafish.sql")]
    write("codex", home, repo.root, steps)
    capture()
    assert b"zebrafish" in stored_bytes()
    writes.delete(Store(), SESSION)
    write("codex", home, repo.root, [*steps, user("More zebrafish.")])
    assert statuses() == [("deleted", 0)]
    assert b"zebrafish" not in stored_bytes()


def test_what_was_written_by_hand_stays(home, repo):
    write("codex", home, repo.root, WEBHOOKS[:2])
    capture()
    writes.update(Store(), SESSION, Draft(title="Mine"))
    write("codex", home, repo.root, [*WEBHOOKS, samples.title("Theirs")])
    capture()
    assert session().title == "Mine" and session().decisions


def test_a_capture_that_is_interrupted_is_completed_by_the_next(home, repo, monkeypatch):
    write("codex", home, repo.root, WEBHOOKS)
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(capturing, "_summarise", lambda *_: 1 / 0)
        capture()
    before = events()
    assert statuses() == [("updated", 0)]
    assert events() == before and ("src/pay.py", "Payments.charge") in session().edits


def test_captures_at_once_store_each_event_once(home, repo):
    write("claude-code", home, repo.root, [user(f"Step {number}.") for number in range(1200)])
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: repo.json("capture"), range(3)))
    assert sum(row["new_events"] for [row] in results) == 1200
    assert [event.text for event in events()] == [f"Step {number}." for number in range(1200)]
    assert session().summary.endswith("Step 1199.")


@each_agent
def test_it_finds_worktrees_and_subfolders_but_no_other_project(name, home, repo, tmp_path):
    repo.commit()
    repo.git("worktree", "add", "-q", str(tmp_path / "branch"))
    others = [Repo.create(tmp_path / "repo-two").root, Repo.create(repo.root / "vendor").root]
    folders = [repo.root / "src", tmp_path / "branch", *others]
    paths = [
        write(name, home, folder, [user("Add a file."), create("new.py", "x")], session=f"session-{index}")
        for index, folder in enumerate(folders)
    ]
    assert {(one["id"], one["project"]) for one in capture()} == {("session-0", "repo"), ("session-1", "repo")}
    assert [session(f"session-{index}").edits for index in (0, 1)] == [(("src/new.py", None),), (("new.py", None),)]
    assert [one["project"] for one in capture(paths[2])] == ["repo-two"]


@pytest.mark.parametrize("folder", ["/gone/checkout", "{root}/.claude/worktrees/gone"])
def test_a_transcript_whose_folder_is_gone_joins_this_project(folder, home, repo):
    [row] = capture(write("claude-code", home, folder.format(root=repo.root), WEBHOOKS[:8]))
    assert (row["project"], session().edits) == ("repo", (("src/pay.py", "Payments.charge"),))


SEND = "        return gateway.send(order, key=order.event_id)"
REFUND = "    def refund(self, order):\n        audit.record(order)"


@pytest.mark.parametrize(
    ("step", "symbols"),
    [
        (edit("src/pay.py", f"x\n\n{REFUND}", f"{SEND}\n\n{REFUND}"), ["Payments.charge"]),
        (edit("src/pay.py", "x", f"{SEND}\n\n{REFUND}"), ["Payments.charge", "Payments.refund"]),
        (edit("src/pay.py", f"{REFUND}\n        print(order)", REFUND), ["Payments.refund"]),
        (edit("src/pay.py", "x", f"        changed_again_since()\n{SEND}"), ["Payments.charge"]),
        (edit("src/pay.py", SEND, "        on_another_branch()"), ["Payments.charge"]),
        (edit("src/pay.py", "x", "        audit.record(order)"), [None]),
        (edit("src/pay.py", "x", "refund"), [None]),
        (create("src/pay.py", PAY), [None]),
        (edit("src/pay.py", "x", SEND, ok=False), []),
        (edit("../outside.py", "x", SEND), []),
        (create(".git/hooks/pre-commit", "x"), []),
    ],
)
def test_the_symbols_of_an_edit(step, symbols, home, repo):
    capture(write("claude-code", home, repo.root, [step]))
    assert list(session().edits) == [("src/pay.py", symbol) for symbol in symbols]


def test_the_folders_are_settings(home, repo, tmp_path):
    write("codex", tmp_path / "backup", repo.root, [user("Hello.")])
    write("copilot", home, repo.root, [user("Hello.")], session="other")
    settings.user_file().parent.mkdir(exist_ok=True)
    settings.user_file().write_text(f"[capture.folders]\ncodex = ['{tmp_path / 'backup'}']\ncopilot = []\n")
    assert [one["agent"] for one in capture()] == ["codex"]


def test_a_bad_file_is_named_and_holds_up_no_other(home, repo):
    good = write("codex", home, repo.root, [user("Add the export.")])
    good.write_bytes(good.read_bytes() + b"broken\n")
    empty = write("copilot", home, repo.root, [], session="empty")
    done = repo.run("capture", "missing.jsonl", "src", "src/pay.py", good, empty)
    assert done.returncode == 1
    for cause in ("No such file", "src is not a file", "pay.py holds no known conversation", "1 broken record"):
        assert cause in done.stderr
    assert "Add the export" in done.stdout and done.stdout.endswith("Transcripts: 1 added, 1 empty, 3 failed.\n")


def test_with_nothing_to_capture_it_says_what_to_do(home, monkeypatch):
    assert "capture.folders" in run().stdout and not Store().file.exists()
    monkeypatch.chdir(home)
    assert "not in a repository" in run(code=1).stderr
