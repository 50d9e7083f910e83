"""A call that runs out of time says so, and later calls tell what it could not. No test here reads a real clock."""

import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from lore_ls import deadline
from lore_ls.disk import stat_keys
from lore_ls.frozen import replace
from lore_ls.hooks import context, handover, jobs, payloads, worker
from lore_ls.hooks.failures import recent_failures
from lore_ls.hooks.memory import open_memory
from lore_ls.hooks.protocols import DEFAULT_PROTOCOL
from lore_ls.index import history_cache, stored_words
from lore_ls.index.database import cache_file
from lore_ls.settings import cache_folder
from tests.hooks.session import LOOP, NO_LOOP, Session, ruled, run_hook, titles

pytestmark = pytest.mark.usefixtures("no_failures")

UNCHECKED, ALARM = "Not checked yet", "was changed or removed"
NAMES = ("alpha", "bravo", "charlie", "delta", "echo")


def function(name):
    return f"def {name}(order):\n    total = {name}_price(order) * {name}_rate\n    return {name}_round(total)\n"


def warn(repo, name, path=None):
    keys = f"id: {name}\npath: {path or name + '.py'}\nline: 2\nsnippet: '{function(name).splitlines()[1].strip()}'"
    repo.write(f".lore/notes/{name}.md", f"---\n{keys}\ntype: warning\n---\n# On {name}\n")


@pytest.fixture
def noted(repo):
    """A committed warning in a file for each of `NAMES`."""
    for name in NAMES:
        repo.write(f"{name}.py", function(name))
        warn(repo, name)
    repo.commit()


@pytest.fixture
def hurry(monkeypatch):
    """Sets the deadline, on a clock that moves by a millisecond each time that it is read.

    No worker starts by itself, and only a call that gets nowhere leaves a job for one.
    """

    def read(clock):
        clock.reads = getattr(clock, "reads", 0) + 1
        return clock.reads / 1000, 10_000

    monkeypatch.setattr(deadline._Clock, "read", read)
    monkeypatch.setattr(jobs, "start_in_background", lambda *_: None)
    monkeypatch.setattr(handover, "_MOST_LATE_CALLS", 1000)
    return lambda milliseconds=0: monkeypatch.setenv("LORE_HOOK_DEADLINE", str(milliseconds))


@pytest.fixture
def settled(monkeypatch):
    """Makes every file old enough for its times to stand for its content."""
    monkeypatch.setattr(stat_keys, "_FINE_TICK", 0)


def finish(session, *answers):
    """Returns the answers, and those of further calls until one has checked everything."""
    answers = [*answers]
    while not answers or UNCHECKED in answers[-1]:
        assert len(answers) < 60
        if jobs.list_waiting(jobs.BacklogJob):
            worker.work()
        answers.append(session.read("README.md"))
    return answers


def finish_by_worker(session):
    """Returns the one answer that it takes once the worker has ended."""
    assert jobs.list_waiting(jobs.BacklogJob)
    worker.work()
    answer = session.read("README.md")
    assert UNCHECKED not in answer
    return [answer]


def alarms(answers):
    sections = (part for answer in answers for part in re.findall(rf"(?s){ALARM}.*?</lore-notes>", answer))
    return sorted(title for section in sections for title in titles(section))


def test_the_first_call_gives_the_files_notes_before_all_others(repo, noted, session, hurry):
    for number in range(120):
        repo.write(f".lore/notes/other-{number}.md", f"---\npath: alpha.py\n---\n# Other {number}\n")
    hurry()
    first = session.read("echo.py")
    assert titles(first) == ["On echo"] and f"{UNCHECKED}, for lack of time: the code under 12" in first
    assert "has at least" in Session(repo, session_id="other").start()
    hurry(100_000)
    assert session.read("echo.py") == ""


def test_a_start_that_takes_no_text_owes_a_briefing_for_notes_not_loaded_yet(repo, noted, hurry):
    hurry(1)
    call = payloads.parse_call(Session(repo).payload("SessionStart"), DEFAULT_PROTOCOL)
    with open_memory(call.session_key) as memory:
        context.build_context(replace(call, event=replace(call.event, takes_text=False)), memory)
    hurry(100_000)
    assert "5 open Lore notes" in Session(repo).read("README.md")


@pytest.mark.parametrize(("milliseconds", "is_warm"), [(0, True), (0, False), (30, True), (12, False)])
def test_each_alarm_is_told_once_in_the_end(repo, noted, session, hurry, milliseconds, is_warm):
    def change():
        repo.replace("alpha.py", "* alpha_rate", "+ alpha_rate")
        (repo.root / "delta.py").unlink()
        (repo.root / "echo.py").rename(repo.root / "moved.py")

    repo.replace("charlie.py", "* charlie_rate", "- charlie_rate")
    if is_warm:
        session.start()
    hurry(milliseconds)
    answers = finish(session, *session.shell("make", change))
    assert len(answers) > 2 and alarms(answers) == ["On alpha", "On delta"]
    assert not any("While this command ran" in answer for answer in answers[2:])
    assert session.read("README.md") == ""
    assert "--- moved.py (echo, line 2)" in session.read("moved.py")


def test_an_edit_before_the_first_call_is_not_passed_in_silence(repo, rule, noted, session, hurry):
    repo.write(".lore/notes/root.md", "---\npath: .\n---\n# First in line\n")
    hurry()
    told = session.edit("src/pay.py", LOOP, NO_LOOP, has_before=False)
    assert UNCHECKED in told and ALARM not in told
    assert alarms(finish(session)) == ["Keep the retry loop"]


def test_an_unplaced_note_has_no_line_and_one_that_moved_in_comes_later(repo, noted, hurry):
    (repo.root / "echo.py").rename(repo.root / "moved.py")
    repo.write(".lore/notes/root.md", "---\npath: .\n---\n# First in line\n")
    Session(repo, session_id="earlier").start()
    for path in ("moved.py", "alpha.py", "delta.py"):
        repo.write(path, "import os\n" * 5 + repo.read(path))
    hurry()
    session = Session(repo)
    first, second = session.shell("cat alpha.py delta.py moved.py")
    assert "--- delta.py\n" in first and "line 2" not in first and "echo" not in first
    later = "".join(finish(session, second))
    assert titles(later) == ["On echo"] and "--- moved.py (echo, line 7)" in later


def test_one_costly_note_is_placed_over_several_calls_as_in_one(repo, session, hurry, monkeypatch):
    repo.write("old.py", function("alpha"))
    warn(repo, "alpha", "old.py")
    repo.commit()
    for old, new in (("alpha_price(order)", "quote(cart)"), ("alpha_rate", "tax.factor"), ("total", "due")):
        repo.write("old.py", repo.read("old.py").replace(old, new))
        repo.commit()
    for name in NAMES[1:]:
        repo.write(f"{name}.py", function(name))
    whole = repo.json("list")
    shutil.rmtree(cache_folder() / "index")
    monkeypatch.setattr(stored_words, "_BATCH", 1)
    hurry()
    finish(session)
    with closing(sqlite3.connect(cache_file(repo.root))) as db:
        keys = [key for (key,) in db.execute("SELECT question FROM answers")]
    assert sum(key.startswith("words") for key in keys) >= 4 and any("alpha.md" in key for key in keys)
    assert repo.json("index")["placed"] == 0 and repo.json("list") == whole and whole[0]["line"] == 2


@pytest.mark.parametrize("before", ["fresh", "changed", "unseen"])
def test_the_worker_does_the_steps_that_fit_no_call(repo, noted, session, hurry, before):
    if before == "changed":
        repo.replace("alpha.py", "alpha_price", "quote")
    if before != "unseen":
        session.start()
    hurry(1)
    assert UNCHECKED in session.edit("alpha.py", "* alpha_rate", "+ alpha_rate", has_before=False)
    stuck = [session.read("README.md") + session.stop() for _ in range(3)]
    assert all(UNCHECKED in answer and ALARM not in answer for answer in stuck)
    assert alarms(finish_by_worker(session)) == ["On alpha"]
    assert session.read("README.md") == "" and not jobs.list_waiting(jobs.BacklogJob)


def test_only_a_long_backlog_is_handed_over_while_calls_advance(repo, noted, session, hurry, monkeypatch):
    monkeypatch.setattr(handover, "_MOST_LATE_CALLS", 3)
    hurry()
    queued = [UNCHECKED in session.read("README.md") and len(jobs.list_waiting(jobs.BacklogJob)) for _ in range(3)]
    assert queued == [0, 0, 1]
    assert finish_by_worker(session) == [""]


def test_the_worker_ends_quietly_if_the_repository_has_gone(repo, noted, session, hurry):
    session.start()
    hurry(1)
    session.edit("alpha.py", "* alpha_rate", "+ alpha_rate")
    assert jobs.list_waiting(jobs.BacklogJob)
    repo.root.rename(repo.root.with_name("elsewhere"))
    worker.work()
    assert not jobs.list_waiting(jobs.BacklogJob) and not repo.root.exists()


def test_a_locked_cache_delays_no_alarm_and_is_kept(repo, noted, session):
    session.start()
    repo.replace("alpha.py", "* alpha_rate", "+ alpha_rate")
    with closing(sqlite3.connect(cache_file(repo.root))) as other:
        other.execute("BEGIN IMMEDIATE")
        assert alarms([session.read("README.md")]) == ["On alpha"]
    assert session.read("README.md") == "" and repo.json("index")["placed"] == 0


@pytest.fixture
def forbidding(repo, session, hurry):
    ruled(repo, "noeval", ".", "Never evaluate input", "forbid: [eval(]")
    repo.commit()
    session.start()
    hurry()
    return lambda *names: [repo.write(f"{name}.py", f"eval({name})\n") for name in names]


def broken(answers):
    return sorted(re.findall(r"^At (\w+)\.py", "\n".join(answers), re.MULTILINE))


def test_a_late_violation_is_the_sessions_only_if_it_came_in_its_turn(session, forbidding):
    answers = [*session.shell("make", lambda: forbidding("a", "b", "c", "d"))]
    assert f"{UNCHECKED}, for lack of time: Lore's rules." in answers[-1]
    forbidding("users")
    answers.append(session.prompt("go on"))
    assert UNCHECKED in answers[-1]
    assert broken(finish(session, *answers)) == ["a", "b", "c", "d"]


def test_what_the_user_broke_before_a_late_prompt_is_passed_over(session, forbidding):
    forbidding("a", "b", "c")
    assert UNCHECKED in session.prompt("go on")
    forbidding("own")
    assert broken(finish(session)) == ["own"]


def test_old_violations_in_many_reformatted_files_stay_old(repo, session, forbidding, monkeypatch):
    forbidding("a", "b", "c")
    repo.commit()
    finish(session, session.prompt("go on"))
    monkeypatch.setattr(history_cache, "_FILES_PER_STEP", 2)
    for name in "abc":
        repo.write(f"{name}.py", f"eval(\n    {name},\n)\n" + "eval(more)\n" * (name == "b"))
    answers = finish(session)
    assert len(answers) > 9 and broken(answers) == ["b"] and "At b.py:4:" in answers[-1]


@pytest.mark.usefixtures("settled")
@pytest.mark.parametrize("agent", [{}, {"agent_id": "sub"}])
def test_the_worker_finds_violations_and_the_call_tells_them(repo, session, forbidding, hurry, agent):
    hurry(100_000)
    assert broken(session.shell("make", lambda: forbidding("a"))) == ["a"]
    caller = Session(repo, **agent)
    hurry(1)
    repo.write("a.py", "import os\n" + repo.read("a.py"))
    assert broken(caller.shell("make", lambda: forbidding("b", "c"))) == []
    assert broken(finish_by_worker(caller)) == ["b", "c"]


def test_a_turn_does_not_end_on_unchecked_rules(session, forbidding):
    forbidding("a", "b", "c")
    assert session.stop(stop_hook_active=True) == ""
    reasons = [session.stop()]
    assert "`lore-ls check --since HEAD` finishes that" in reasons[0]
    while UNCHECKED in reasons[-1]:
        assert len(reasons) < 20
        reasons.append(session.stop())
    assert broken(reasons) == ["a", "b", "c"] and session.stop() == ""


def test_rules_that_are_not_loaded_yet_hold_the_turn_too(repo, session, hurry):
    for number in range(120):
        ruled(repo, f"no{number}", "src", "Avoid", f"forbid: [call{number}(]")
    hurry()
    assert UNCHECKED in session.start() and UNCHECKED in session.stop()


@pytest.mark.usefixtures("settled")
def test_a_stale_reference_is_told_once_the_worker_has_found_it(repo, noted, session, hurry, monkeypatch):
    monkeypatch.setenv("LORE_CHECK_DOCS", "1")
    repo.write("docs/setup.md", "Text.\n")
    repo.write("AGENTS.md", "Read `docs/setup.md` first.\n")
    repo.commit()
    session.start()
    hurry(1)
    _, after = session.shell("make clean", (repo.root / "docs/setup.md").unlink)
    assert "the references in instruction files" in after and "docs/setup.md" not in after
    assert sum("docs/setup.md" in answer for answer in finish_by_worker(session)) == 1


def test_the_command_reads_the_setting(repo, noted, session, monkeypatch):
    monkeypatch.setenv("LORE_HOOK_DEADLINE", "0")
    assert UNCHECKED in run_hook(repo, session.payload("SessionStart"))["hookSpecificOutput"]["additionalContext"]
    monkeypatch.setenv("LORE_HOOK_DEADLINE", "1s")
    assert run_hook(repo, session.payload("SessionStart")) is None
    [failure] = recent_failures()
    assert "LORE_HOOK_DEADLINE must be a whole number of milliseconds" in failure.cause
    (cache_folder() / "hook-failures.jsonl").unlink()
