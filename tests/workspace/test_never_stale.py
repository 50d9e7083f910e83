"""Whatever happens to a repository, every warm reader answers as one with no cache does."""

import shutil
import sys
import time
from contextlib import ExitStack, closing

import pytest

from lore_ls.actor import PERSON
from lore_ls.anchor import vocabulary
from lore_ls.disk import late_events, stat_keys
from lore_ls.git.commands import Git
from lore_ls.index import catch_up
from lore_ls.workspace import details, reads
from lore_ls.workspace.workspace import IndexProgress, Workspace
from tests.hooks.session import Session, run_hook, titles
from tests.workspace.late import let_a_second_pass, running, running_without_inotify, watch_even_few_notes
from tests.workspace.project import NOTED, PAY, add_note, lay_out
from tests.workspace.upheaval import Upheaval

STEPS = 24


def opened(repo, with_own_cache=False):
    workspace = Workspace.open(repo.root, PERSON)
    if with_own_cache:
        workspace.index.reset(in_memory=True)
    return closing(workspace)


def everything(workspace):
    return details.explain_many(workspace, [record.file for record in reads.list_records(workspace)])


@pytest.mark.parametrize("seed", range(4))
def test_random_changes(repo, monkeypatch, seed):
    if seed % 3 == 2:
        repo.delete_git_folder()
        (repo.root / ".lore").mkdir()
    if seed % 2:
        # So that files enter and leave the shortlists, as they do in a large repository.
        for name, size in (("_SHORTLIST", 3), ("_RESERVE", 4), ("_SEARCHED", 2)):
            monkeypatch.setattr(vocabulary, name, size)
    # A test is quicker than a person, and would otherwise leave nearly every file too new for a stat key.
    monkeypatch.setattr(stat_keys, "_FINE_TICK", 12_000_000)
    upheaval, history = Upheaval(repo, seed), []
    with ExitStack() as stack:
        alone, sharing, seldom = (running(stack.enter_context(opened(repo, own))) for own in (True, False, True))
        if has_late_events := seed > 0 and sys.platform == "linux":
            watch_even_few_notes(monkeypatch)
            monkeypatch.setattr(late_events, "WATCHES_TREES", seed == 2)
        without_inotify = running_without_inotify(stack.enter_context(opened(repo, seed != 3)), monkeypatch)
        for step in range(STEPS):
            history.append(upheaval.step())
            with opened(repo, with_own_cache=True) as cold, opened(repo) as brief:
                truth = everything(cold)
                if has_late_events:
                    let_a_second_pass(without_inotify)
                else:
                    # Which stands for the second that a server may take to see a note edited in place.
                    without_inotify.expire_notes()
                if sys.platform != "linux":
                    for workspace in (alone, sharing, seldom):
                        workspace.expire_notes()
                readers = {"alone": alone, "without inotify": without_inotify}
                readers |= {"sharing": sharing, "brief": brief} if step % 2 else {"brief": brief, "sharing": sharing}
                for name, workspace in (readers | ({"seldom": seldom} if step % 5 == 4 else {})).items():
                    # The first question is about one file, as it is in real use.
                    for path in [one.record.path for one in truth][step % 7 :][:1]:
                        assert reads.read(workspace, path) == reads.read(cold, path), (name, history)
                    assert everything(workspace) == truth, (name, history)


@pytest.mark.parametrize("seed", [10])
def test_the_hook_after_random_changes(repo, seed):
    upheaval, history = Upheaval(repo, seed), []
    for step in range(STEPS // 2):
        history += [upheaval.step(), upheaval.step()]
        with opened(repo, with_own_cache=True) as cold:
            paths = [one.path for one in reads.list_records(cold) if (repo.root / one.path).is_file()]
            path = max(paths, key=lambda one: (repo.root / one).stat().st_ctime_ns)
            truth = reads.read(cold, path)
        # The second call finds nothing changed, and takes the quick way.
        for call in range(2):
            session = Session(repo, session_id=f"{step} {call}")
            answer = run_hook(repo, session.payload("PreToolUse", tool_name="Read", tool_input={"file_path": path}))
            text = answer["hookSpecificOutput"]["additionalContext"] if answer else ""
            assert sorted(titles(text)) == sorted(one.title for one in truth), history
            assert all(f"line {one.line})" in text for one in truth if one.line), history
            assert text.count("freshness: changed") == sum(one.freshness == "changed" for one in truth), history


@pytest.mark.parametrize("is_running", [True, False])
def test_a_note_arrives_in_an_untouched_file_when_its_original_is_deleted(repo, is_running):
    lay_out(repo)
    repo.commit()
    add_note(repo)
    with opened(repo) as server:
        repo.write("shop/billing.py", PAY)
        assert reads.read(running(server), "shop/billing.py") == []
        repo.write("shop/pay.py", "import time\n")
        with opened(repo) as brief:
            [note] = reads.read(server if is_running else brief, "shop/billing.py")
    assert note.line == repo.line_of("shop/billing.py", NOTED)


def test_a_running_server_whose_cache_breaks_reads_every_note_again(repo):
    lay_out(repo)
    note = add_note(repo)
    with opened(repo) as server:
        running(server).index.catalogue.db.executescript("UPDATE notes SET note = '{'")
        assert reads.list_records(server) == [note]


def test_a_branch_switch_places_only_the_notes_of_the_files_that_it_touches(repo):
    def write(number, first_line=""):
        repo.write(f"src/m{number}.py", f"{first_line}def f{number}(x):\n    return x * {number} + g{number}(x)\n")

    for number in range(1100):
        write(number)
    repo.write("guide.md", "# Guide\n\nCall the gateway twice, and never more.\n")
    repo.commit()
    for number in range(1100):
        repo.write(f".lore/notes/n{number}.md", f"---\npath: src/m{number}.py\nsymbol: f{number}\n---\n# N{number}\n")
    gone = add_note(repo, "guide.md", "Call the gateway")
    repo.write("guide.md", "# Guide\n")
    repo.commit()
    repo.git("switch", "-qc", "other")
    for number in range(1000):
        write(number, "import os\n")
    repo.commit()
    with opened(repo) as workspace:
        assert workspace.catch_up().total == workspace.index.placed_count == 1101
        repo.git("switch", "-q", "main")
        assert [note.line for note in reads.read(workspace, "src/m7.py")] == [1]
        assert workspace.index.placed_count == 1101 + 1000
        assert reads.get(workspace, gone.id).placement == "symbol"


def test_indexing_in_steps_serves_the_file_asked_for_first(repo):
    lay_out(repo)
    wanted = add_note(repo)
    for number in range(350):
        repo.write(f".lore/notes/n{number}.md", f"---\npath: shop/stock.py\nsymbol: reserve\n---\n# N{number}\n")
    with opened(repo, with_own_cache=True) as workspace:
        seen = []
        progress = workspace.catch_up([repo.root / "shop/pay.py"], seconds=0, on_progress=seen.append)
        assert not progress.is_finished and workspace.index.placed_count == 1
        assert reads.read(workspace, "shop/pay.py") == [wanted] and workspace.index.placed_count == 1
        written = add_note(repo, "shop/gateway.py", "def send")
        assert reads.get(workspace, written.file) == written
        while not workspace.catch_up(seconds=0, on_progress=seen.append).is_finished:
            pass
        assert [one.stage for one in seen][:: len(seen) - 1] == ["reading", "placing"]
        assert seen[-1] == IndexProgress("placing", 352, 352) and len(reads.read(workspace, "shop/stock.py")) == 350


@pytest.mark.parametrize("is_changed_meanwhile", [False, True])
def test_indexing_in_steps_asks_git_again_only_after_a_change(repo, monkeypatch, is_changed_meanwhile):
    monkeypatch.setattr(catch_up, "_TIMED_PLACE_BATCH", 1)
    paths = [f"old/m{number}.py" for number in range(5)]
    for number, path in enumerate(paths):
        repo.write(path, f"def charge_{number}(order):\n    return gateway_{number}.send(order.total_{number})\n")
    repo.write("new.py", "import os\n")
    repo.commit()
    last, text = [add_note(repo, path, "return") for path in paths][-1], repo.read(paths[-1])
    shutil.rmtree(repo.root / "old")
    time.sleep(0.1)
    asked, changed_since = [], Git.changed_since
    monkeypatch.setattr(Git, "changed_since", lambda *given, **more: asked.append(1) or changed_since(*given, **more))
    with opened(repo, with_own_cache=True) as workspace:
        while not workspace.catch_up(seconds=0).is_finished:
            if is_changed_meanwhile and workspace.index.placed_count == 3:
                repo.write("new.py", text)
        assert reads.get(workspace, last.id).path == ("new.py" if is_changed_meanwhile else last.path)
    assert is_changed_meanwhile or len(asked) <= 2
